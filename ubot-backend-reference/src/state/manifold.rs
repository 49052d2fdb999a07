//! A persistent contact manifold, with the impulses for warm starting.

use ubot_physics_api::glam::Vec3;

use super::BodyId;

/// Up to four contact points with one normal. All vectors are in world axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Manifold {
    pub(crate) other: BodyId,
    /// From the other body towards the one that owns the manifold.
    pub(crate) normal: Vec3,
    /// From the other body's centre of mass to the owner's. Zero for the scene.
    pub(crate) offset: Vec3,
    /// How far the two surfaces lie outside their cores, in metres.
    pub(crate) radii: [f32; 2],
    /// Whether each is a cylinder, which rolls without being round in every direction.
    pub(crate) is_cylinder: [bool; 2],
    pub(crate) points: [ContactPoint; 4],
    pub(crate) point_count: u8,
    pub(crate) friction: f32,
    pub(crate) restitution: f32,
    /// The friction impulses of the last substep: tangential in N·s, about the normal in N·m·s.
    pub(crate) sliding: Vec3,
    pub(crate) twisting: f32,
    /// The impulse of the present step so far, less the points' totals along the normal, in N·s.
    pub(crate) friction_total: Vec3,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactPoint {
    /// From the owner's centre of mass, in metres.
    pub(crate) arm: Vec3,
    /// The signed distance in metres, negative for a penetration. The solver keeps it up to date.
    pub(crate) gap: f32,
    /// The normal impulse of the last substep, in N·s.
    pub(crate) impulse: f32,
    /// The normal impulse of the present step so far, in N·s.
    pub(crate) total: f32,
}

impl Manifold {
    /// The normal impulse of the present step so far, in N·s.
    #[inline]
    pub(crate) fn total(&self) -> f32 {
        self.points().iter().map(|point| point.total).sum()
    }

    /// Converts the warm start to a substep that is `ratio` times as long.
    pub(crate) fn scale_impulses(&mut self, ratio: f32) {
        self.points
            .iter_mut()
            .for_each(|point| point.impulse *= ratio);
        self.sliding *= ratio;
        self.twisting *= ratio;
    }

    #[inline]
    pub(crate) fn clear_totals(&mut self) {
        self.points.iter_mut().for_each(|point| point.total = 0.0);
        self.friction_total = Vec3::ZERO;
    }

    #[inline]
    pub(crate) fn points(&self) -> &[ContactPoint] {
        &self.points[..usize::from(self.point_count)]
    }

    #[inline]
    pub(crate) fn points_mut(&mut self) -> &mut [ContactPoint] {
        &mut self.points[..usize::from(self.point_count)]
    }
}
