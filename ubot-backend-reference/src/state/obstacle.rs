//! A static or kinematic body: it pushes, and is never pushed back (SCENE-6).

use std::sync::Arc;

use ubot_physics_api::{DVec3, Material, Pose};

use super::{
    BodyRef,
    rotation::{renormalized, rotation_between},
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
        }
    }

    #[inline]
    pub(super) fn set_motion(&mut self, start: Pose, end: Pose) {
        self.start = Pose::new(start.position, renormalized(start.rotation));
        self.pose = Pose::new(end.position, renormalized(end.rotation));
        self.odometer += self.travel;
        self.travel = start.position.distance(end.position);
        if start.rotation != end.rotation {
            self.travel += self.turn().length() * self.collider.bounds.reach_from(DVec3::ZERO);
        }
    }

    /// The displacement in this tick of its material point at `point`.
    ///
    /// This is the chord, not the tangent: a rider that followed the tangent would spiral off a
    /// turntable.
    #[inline]
    pub(crate) fn displacement_at(&self, point: DVec3) -> DVec3 {
        if self.travel == 0.0 {
            return DVec3::ZERO;
        }
        let arm = point - self.start.position;
        let turned = self.pose.rotation * (self.start.rotation.conjugate() * arm);
        (self.pose.position - self.start.position) + (turned - arm)
    }

    /// Its rotation vector in this tick.
    #[inline]
    pub(crate) fn turn(&self) -> DVec3 {
        rotation_between(self.start.rotation, self.pose.rotation)
    }
}
