//! A static or kinematic body: it pushes, and is never pushed back (SCENE-6).

use std::sync::Arc;

use ubot_physics_api::{DVec3, Material, Pose};

use super::{
    BodyRef,
    rotation::{exp, renormalized, rotation_between},
};
use crate::collision::Collider;

#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    /// Where it is when the present tick starts.
    pub(crate) start: Pose,
    /// Where it is when the present tick ends, and between steps.
    pub(crate) pose: Pose,
    pub(crate) collider: Arc<Collider>,
    /// Its name in queries and contact reports.
    pub(crate) name: BodyRef,
    pub(crate) material: Material,
    /// For a character, the body that it stands on. The two make no contacts.
    pub(crate) carrier: Option<u32>,
    /// A bound on the path length of any of its points, up to the present tick's start, in metres.
    pub(crate) odometer: f64,
    /// What the present tick adds to that. Zero if it stands still.
    pub(crate) travel: f64,
    /// How much further it can go, without turning, before it may leave its proxy.
    pub(crate) clearance: f64,
}

impl Obstacle {
    pub(crate) fn new(
        name: BodyRef,
        collider: Arc<Collider>,
        material: Material,
        pose: Pose,
    ) -> Self {
        let pose = Pose::new(pose.position, renormalized(pose.rotation));
        Self {
            start: pose,
            pose,
            collider,
            name,
            material,
            carrier: None,
            odometer: 0.0,
            travel: 0.0,
            clearance: 0.0,
        }
    }

    #[inline]
    pub(super) fn set_motion(&mut self, start: Pose, end: Pose) {
        let last = self.pose;
        self.start = Pose::new(start.position, renormalized(start.rotation));
        self.pose = Pose::new(end.position, renormalized(end.rotation));
        self.clearance -= (end.position - last.position).abs().max_element();
        if self.pose.rotation != last.rotation {
            self.clearance = 0.0;
        }
        self.odometer += self.travel;
        self.travel = start.position.distance(end.position);
        if start.rotation != end.rotation {
            self.travel += self.turn().length() * self.collider.bounds.reach_from(DVec3::ZERO);
        }
    }

    /// Its pose after `fraction` of the present tick.
    #[inline]
    pub(crate) fn pose_at(&self, fraction: f64) -> Pose {
        if fraction >= 1.0 {
            return self.pose;
        }
        let position = self.start.position + (self.pose.position - self.start.position) * fraction;
        Pose::new(position, exp(self.turn() * fraction) * self.start.rotation)
    }

    /// The velocity with which its surface carries a contact at `point` for `seconds`, from
    /// `fraction` of the tick on.
    ///
    /// The rotation about the normal moves the contact along, so that part is the chord: a rider
    /// that followed the tangent would spiral off a turntable. The rest, as in a roller, is the tangent.
    pub(crate) fn surface_velocity(
        &self,
        point: DVec3,
        normal: DVec3,
        fraction: f64,
        seconds: f64,
        tick: f64,
    ) -> DVec3 {
        if self.travel == 0.0 {
            return DVec3::ZERO;
        }
        let shift = self.pose.position - self.start.position;
        let (arm, angular) = (
            point - (self.start.position + shift * fraction),
            self.turn() / tick,
        );
        let twist = angular.project_onto_normalized(normal);
        shift / tick + (angular - twist).cross(arm) + (exp(twist * seconds) * arm - arm) / seconds
    }

    /// Its rotation vector in this tick.
    #[inline]
    pub(crate) fn turn(&self) -> DVec3 {
        rotation_between(self.start.rotation, self.pose.rotation)
    }
}
