//! `rays`: ray casts, for lidars and range sensors.

use glam::DVec3;

use super::body_ref::BodyRef;
use crate::{
    BackendError, BodyHandle, InvalidInput,
    limits::UNIT_LENGTH_TOLERANCE,
    types::validate::{in_range, require},
};

/// Casts rays against a solver's own bodies and its scene.
pub trait Rays {
    /// Writes each ray's nearest hit within its `max_distance`, or `None`, to the same index of
    /// `hits` (RAY-1).
    ///
    /// Every shape of every own body and scene body counts, at its local pose, except those of the
    /// bodies in `ignore`. Whether a ray hits the back of a triangle, or a shape that it starts
    /// inside, is the backend's choice.
    ///
    /// Rays see the world as the last step left it. A change since then may or may not show, but no
    /// hit names a removed body (RAY-2). Casting changes no motion (EXT-2): `&mut self` is there so
    /// that an engine can update its broad phase.
    ///
    /// # Errors
    ///
    /// The input fails [`validate_rays`] (EXT-3). An unknown handle in `ignore` is refused or
    /// ignored.
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError>;
}

/// A ray in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts, in metres.
    pub origin: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    /// How far it reaches, in metres.
    pub max_distance: f64,
}

impl Ray {
    /// A ray from its three parts. `direction` must already have unit length.
    #[inline]
    pub const fn new(origin: DVec3, direction: DVec3, max_distance: f64) -> Self {
        Self {
            origin,
            direction,
            max_distance,
        }
    }

    setters! {
        with_origin => origin: DVec3,
        with_direction => direction: DVec3,
        with_max_distance => max_distance: f64,
    }

    /// The point at `distance` along the ray, such as that of a hit.
    #[inline]
    pub fn point_at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// Checks that the origin is within [`MAX_DISTANCE`](crate::limits::MAX_DISTANCE), the
    /// direction has unit length, and `max_distance` is finite and at least 0.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        in_range("the ray's origin", self.origin)?;
        require!(
            (self.direction.length_squared() - 1.0).abs() <= 2.0 * UNIT_LENGTH_TOLERANCE,
            "the ray's direction must be a finite vector of unit length, but is {}",
            self.direction
        );
        require!(
            self.max_distance.is_finite() && self.max_distance >= 0.0,
            "the ray's max_distance must be finite and at least 0, but is {:?}",
            self.max_distance
        );
        Ok(())
    }
}

/// Where a ray first meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The body that was hit.
    pub body: BodyRef,
    /// From the ray's origin, in metres.
    pub distance: f64,
    /// The surface's outward unit normal, in world axes.
    pub normal: DVec3,
}

impl RayHit {
    /// A hit from its three parts.
    #[inline]
    pub const fn new(body: BodyRef, distance: f64, normal: DVec3) -> Self {
        Self {
            body,
            distance,
            normal,
        }
    }

    setters! {
        with_body => body: BodyRef,
        with_distance => distance: f64,
        with_normal => normal: DVec3,
    }
}

/// Checks the input of [`Rays::cast_rays`]: every ray is legal, and `hits` has one slot for each.
pub fn validate_rays<Hit>(rays: &[Ray], hits: &[Option<Hit>]) -> Result<(), InvalidInput> {
    require!(
        rays.len() == hits.len(),
        "`hits` must have one slot for each of the {} rays, but has {}",
        rays.len(),
        hits.len()
    );
    rays.iter().enumerate().try_for_each(|(number, ray)| {
        ray.validate()
            .map_err(|error| error.within(format_args!("ray {number}")))
    })
}
