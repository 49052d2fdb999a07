//! Moves a ray or a convex shape along a line until it meets a collider.

use parry3d_f64::query::{Ray, ShapeCastOptions, cast_shapes};
use ubot_physics_api::{DVec3, Pose};

use super::{Aabb, Collider, Convex, Piece, to_parry};

/// Where a cast first met a surface, in the collider's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    /// The share of the motion that was free.
    pub(crate) share: f64,
    pub(crate) point: DVec3,
    /// Out of the collider. Zero for a ray that starts inside.
    pub(crate) normal: DVec3,
}

impl Collider {
    /// The first hit of the ray from `origin` to `origin + motion`.
    pub(crate) fn cast_ray(&self, origin: DVec3, motion: DVec3) -> Option<Hit> {
        let ray = Ray::new(origin, motion);
        self.first_hit(Aabb::around(origin, DVec3::ZERO), motion, |piece| {
            let shape = piece.convex.as_parry();
            let hit = shape.cast_ray_and_get_normal(&to_parry(&piece.pose), &ray, 1.0, true)?;
            Some(Hit {
                share: hit.time_of_impact,
                point: ray.point_at(hit.time_of_impact),
                normal: hit.normal,
            })
        })
    }

    /// The first hit of `moving` as it goes by `motion`. What it overlaps and leaves is no hit.
    pub(crate) fn cast_piece(&self, moving: &Piece, motion: DVec3) -> Option<Hit> {
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let (pose, shape) = (to_parry(&moving.pose), moving.convex.as_parry());
        self.first_hit(moving.convex.bounds(&moving.pose), motion, |piece| {
            let (at, fixed) = (to_parry(&piece.pose), piece.convex.as_parry());
            let hit =
                cast_shapes(&at, DVec3::ZERO, fixed, &pose, motion, shape, options).ok()??;
            Some(Hit {
                share: hit.time_of_impact,
                point: piece.pose.transform_point(hit.witness1),
                normal: piece.pose.rotation * hit.normal1,
            })
        })
    }

    fn first_hit(
        &self,
        start: Aabb,
        motion: DVec3,
        cast: impl Fn(&Piece) -> Option<Hit>,
    ) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.search(start.sweep_test(motion), |piece| {
            if piece.turns_its_back_on(motion) {
                return;
            }
            let is_first = |hit: &Hit| first.is_none_or(|first| hit.share < first.share);
            first = cast(piece).filter(is_first).or(first);
        });
        first
    }
}

impl Piece {
    /// Triangles stop only what comes from the front.
    fn turns_its_back_on(&self, motion: DVec3) -> bool {
        matches!(&self.convex, Convex::Facet(facet)
            if (self.pose.rotation * facet.normal).dot(motion) >= 0.0)
    }
}

impl Hit {
    pub(crate) fn placed(self, pose: &Pose) -> Self {
        Self {
            point: pose.transform_point(self.point),
            normal: pose.rotation * self.normal,
            ..self
        }
    }
}
