//! A character's shape, as the queries need it.

use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::Pose as Placement;
use parry3d_f64::query::sweep_toi::ToiProxy;
use parry3d_f64::shape::Shape;
use ubot_physics_api::{DQuat, DVec3, Pose};

use super::tuning::MIN_ROUNDING;

/// Convex parts with the skin in their radii, placed about the character's origin.
#[derive(Clone, Debug)]
pub(super) struct Figure {
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
struct Part {
    core: Vec<DVec3>,
    radius: f64,
}

impl Figure {
    /// Nothing if there is no shape, or one is not convex.
    pub(super) fn new<'a>(
        shapes: impl IntoIterator<Item = (&'a dyn Shape, Pose)>,
        skin: f64,
    ) -> Option<Self> {
        let part = |(shape, pose): (&dyn Shape, Pose)| {
            let proxy = ToiProxy::from_shape(shape)?;
            Some(Part {
                core: proxy
                    .points()
                    .iter()
                    .map(|&p| pose.transform_point(p))
                    .collect(),
                radius: (proxy.radius + skin).max(MIN_ROUNDING),
            })
        };
        let parts: Vec<Part> = shapes.into_iter().map(part).collect::<Option<_>>()?;
        (!parts.is_empty()).then_some(Self { parts })
    }

    pub(super) fn ball(radius: f64) -> Self {
        let core = vec![DVec3::ZERO];
        Self {
            parts: vec![Part { core, radius }],
        }
    }

    pub(super) fn turned(&self, rotation: DQuat) -> Self {
        let mut turned = self.clone();
        for point in turned.parts.iter_mut().flat_map(|part| &mut part.core) {
            *point = rotation * *point;
        }
        turned
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = ToiProxy<'_>> {
        self.parts
            .iter()
            .map(|part| ToiProxy::from_points(&part.core, part.radius))
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.parts()
            .map(|part| part.compute_aabb(&Placement::IDENTITY))
            .fold(Aabb::new_invalid(), |all, part| all.merged(&part))
    }

    /// How far the figure reaches from its origin along the unit `direction`.
    pub(super) fn reach(&self, direction: DVec3) -> f64 {
        let reach = |part: ToiProxy| {
            part.points()[part.support(direction) as usize].dot(direction) + part.radius
        };
        self.parts().map(reach).fold(f64::MIN, f64::max)
    }

    /// No point of the figure is farther than this from the origin.
    pub(super) fn outer_radius(&self) -> f64 {
        let bounds = self.bounds();
        bounds.mins.abs().max(bounds.maxs.abs()).length()
    }
}
