//! Stage 6: the last guard against passing through a wall (PHYS-8).
//!
//! Contacts already look ahead along each body's path. But the solver can give a body a new path,
//! or fail to stop it in the passes that it has. So the middle of each fast shape is swept along
//! the path that it really took, and the body is put back where that meets the scene.

use parry3d_f64::shape::Ball;
use ubot_physics_api::{DVec3, Pose};

use super::{Activity, Body, Layer, Obstacle, World};
use crate::{
    collision::{Bounds, Convex, Piece},
    tuning::SWEPT_CORE,
};

impl World {
    pub(super) fn sweep_fast_bodies(&mut self) {
        let (islands, layers) = (&self.islands, &mut self.layers);
        let scene = [&layers.statics, &layers.kinematics];
        let may_be_fast =
            |body: &Body| body.moved + self.fastest_kinematic > SWEPT_CORE * body.thinnest;
        self.workers.for_each(
            &islands.touching,
            &mut layers.bodies.slots,
            |index, slot| {
                if let Some(body) = slot
                    .as_mut()
                    .filter(|body| body.activity == Activity::Awake && may_be_fast(body))
                {
                    let member = &islands.members[islands.places[index as usize] as usize];
                    if let Some(back) = body.overshoot(&member.start, scene) {
                        body.displace(back, DVec3::ZERO);
                    }
                }
            },
        );
    }
}

impl Body {
    /// The way back to where the first of its shapes met the scene since it was at `start`.
    #[inline]
    fn overshoot(&self, start: &Pose, scene: [&Layer<Obstacle>; 2]) -> Option<DVec3> {
        let mut first: Option<(f64, DVec3)> = None;
        for piece in &self.collider.pieces {
            let (middle, inner_radius) = piece.convex.inner_ball();
            let (middle, radius) = (
                piece.pose.transform_point(middle),
                SWEPT_CORE * inner_radius,
            );
            let (from, to) = (
                start.transform_point(middle),
                self.pose.transform_point(middle),
            );
            let path = Bounds::of_points(&[from, to]).grown(radius);
            // A slow body can be overrun only by something that moves.
            let is_fast = from.distance_squared(to) > radius * radius;
            for layer in &scene[usize::from(!is_fast)..] {
                layer.rooms.overlapping(&path, |index| {
                    let hit = layer[index].sweep(from, to, radius);
                    first = hit
                        .filter(|hit| first.is_none_or(|first| hit.0 < first.0))
                        .or(first);
                });
            }
        }
        first.map(|(_, back)| back)
    }
}

impl Obstacle {
    /// Sweeps a ball through this tick, as the obstacle sees it. Gives the share of the tick after
    /// which they meet, and the way from `to` back to there.
    fn sweep(&self, from: DVec3, to: DVec3, radius: f64) -> Option<(f64, DVec3)> {
        let from = self.start.inverse_transform_point(from);
        let motion = self.pose.inverse_transform_point(to) - from;
        if motion.length_squared() <= radius * radius {
            return None;
        }
        let ball = Piece {
            pose: Pose::from_position(from),
            convex: Convex::Ball(Ball::new(radius)),
        };
        let hit = self.collider.cast_piece(&ball, motion)?;
        // A body that starts deep inside is on its way out, unless it goes much deeper.
        let depth = -hit.normal.dot(motion) * (1.0 - hit.share);
        (depth > 0.5 * radius).then(|| (hit.share, self.pose.rotation * motion * (hit.share - 1.0)))
    }
}
