//! The character controller's view of the world.

use ubot_physics_api::{DQuat, DVec3, Pose};

use crate::{
    collision::{Aabb, Piece},
    state::{BodyId, BodyRef, rotation_between},
};

/// Takes a piece, the pose of its body, and that body.
pub(crate) type PieceVisitor<'a> = dyn FnMut(&Piece, &Pose, BodyInfo) + 'a;

/// Every body but the character that is being moved.
pub(crate) trait Scene {
    /// Visits at least the pieces that are in `bounds` at `time`, which runs from 0 at the tick's
    /// start to 1 at its end.
    fn for_each_piece(&self, bounds: &Aabb, time: f64, visit: &mut PieceVisitor);

    /// Visits at least the bodies that are in `bounds` at some time of the tick.
    fn for_each_body(&self, bounds: &Aabb, visit: &mut dyn FnMut(MotionType, Motion));

    /// `None` if the body is gone.
    fn motion(&self, body: BodyKey) -> Option<Motion>;
}

/// The body that a piece belongs to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyInfo {
    pub(crate) key: BodyKey,
    pub(crate) motion_type: MotionType,
}

/// A body's slot, and its name, which tells it from a later body in that slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BodyKey {
    pub(crate) id: BodyId,
    pub(crate) name: BodyRef,
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MotionType {
    Static,
    Kinematic,
    Dynamic { mass: f64, center_of_mass: DVec3 },
    Character,
}

/// A body's motion through one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub(crate) start: Pose,
    pub(crate) end: Pose,
}

impl Motion {
    pub(crate) fn at(&self, time: f64) -> Pose {
        if time >= 1.0 || self.start == self.end {
            return self.end;
        }
        let travel = self.end.position - self.start.position;
        let turn = DQuat::from_scaled_axis(self.turn() * time);
        Pose::new(
            self.start.position + travel * time,
            turn * self.start.rotation,
        )
    }

    /// The rotation of the whole tick, the short way round, as axis times angle.
    #[inline]
    pub(crate) fn turn(&self) -> DVec3 {
        rotation_between(self.start.rotation, self.end.rotation)
    }

    /// Returns the displacement, until time `to`, of the material point at `point` at time `from`.
    pub(super) fn travel(&self, point: DVec3, from: f64, to: f64) -> DVec3 {
        let (from_pose, to_pose) = (self.at(from), self.at(to));
        let arm = point - from_pose.position;
        let turn = DQuat::from_scaled_axis(self.turn() * (to - from));
        (to_pose.position - from_pose.position) + (turn * arm - arm)
    }
}
