//! A static or kinematic body: it pushes, and is never pushed back (SCENE-6).

use std::sync::Arc;

use ubot_physics_api::{DVec3, Material, Pose};

use crate::{BodyRef, collision::Collider, movement::Motion};

#[derive(Debug)]
pub(crate) struct Obstacle {
    /// Where it is when the present tick starts.
    pub(crate) start: Pose,
    /// Where it is when the present tick ends, and between steps.
    pub(crate) pose: Pose,
    pub(crate) collider: Arc<Collider>,
    /// What queries and contact reports call it.
    pub(crate) name: BodyRef,
    pub(super) material: Material,
    /// For a character, the body that it stands on. The two make no contacts.
    pub(super) carrier: Option<u32>,
    /// A bound on how far its surface has moved, up to the present tick's start, in metres.
    pub(super) odometer: f64,
    /// What the present tick adds to that. Zero if it stands still.
    pub(super) travel: f64,
}

impl Obstacle {
    pub(crate) fn new(
        name: BodyRef,
        collider: Arc<Collider>,
        material: Material,
        pose: Pose,
    ) -> Self {
        let pose = Pose::new(pose.position, super::rotation::renormalized(pose.rotation));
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

    /// How far the part of it at `point` moves in this tick.
    ///
    /// This is the chord, not the tangent: a rider that followed the tangent would spiral off a
    /// turntable.
    #[inline]
    pub(crate) fn shift_at(&self, point: DVec3) -> DVec3 {
        if self.travel == 0.0 {
            return DVec3::ZERO;
        }
        let arm = point - self.start.position;
        let turned = self.pose.rotation * (self.start.rotation.conjugate() * arm);
        (self.pose.position - self.start.position) + (turned - arm)
    }

    /// Its turn in this tick, as axis times angle.
    #[inline]
    pub(crate) fn turn(&self) -> DVec3 {
        let (start, end) = (self.start, self.pose);
        Motion { start, end }.turn()
    }
}
