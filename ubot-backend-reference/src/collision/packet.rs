//! Ray packets: neighbouring rays from one origin, which go through a BVH together as a frustum.
//!
//! The tests here are conservative, and only choose the shapes that get an exact one. So no hit
//! depends on the other rays of its packet.

use std::iter::once;

use smallvec::SmallVec;
use ubot_physics_api::{DVec3, Pose};

use super::{Aabb, Cast, Ray};

/// The most rays in a packet.
pub(crate) const PACKET: usize = 16;
/// The cosine of 3°. A wider frustum would hold many nodes that none of its rays enters.
const COHERENT: f64 = 0.998_629_535;
/// The padding against rounding, as a share of distances and of coordinates.
const PADDING: f64 = 1e-13;

#[derive(Debug)]
pub(crate) struct RayPacket {
    origin: DVec3,
    /// Of unit length.
    directions: SmallVec<[DVec3; PACKET]>,
    /// How much larger every box counts, in metres.
    margin: f64,
    /// By axis: 1 / the least and 1 / the greatest component of a direction.
    inverse_low: DVec3,
    inverse_high: DVec3,
}

impl RayPacket {
    /// Takes the first of `rays`, and those that follow while they are close to it. Every box counts
    /// as larger by `margin`.
    #[inline]
    pub(crate) fn from_leading(first: Ray, rays: impl Iterator<Item = Ray>, margin: f64) -> Self {
        let is_close =
            |ray: &Ray| ray.origin == first.origin && ray.direction.dot(first.direction) > COHERENT;
        let others = rays
            .take(PACKET - 1)
            .take_while(is_close)
            .map(|ray| ray.direction);
        Self::new(
            first.origin,
            once(first.direction).chain(others).collect(),
            margin,
        )
    }

    #[inline]
    fn new(origin: DVec3, directions: SmallVec<[DVec3; PACKET]>, margin: f64) -> Self {
        let all = Aabb::of_points(&directions).expanded(PADDING);
        let invert = |bound: DVec3| bound.recip().clamp(DVec3::splat(-1e30), DVec3::splat(1e30));
        Self {
            origin,
            directions,
            margin: margin + PADDING * (1.0 + origin.abs().max_element()),
            inverse_low: invert(all.min),
            inverse_high: invert(all.max),
        }
    }

    /// The same rays in the local frame of `pose`.
    #[inline]
    pub(super) fn in_frame(&self, pose: &Pose) -> Self {
        let to_local = pose.rotation.conjugate();
        let directions = self
            .directions
            .iter()
            .map(|&direction| to_local * direction);
        Self::new(
            to_local * (self.origin - pose.position),
            directions.collect(),
            PADDING * self.origin.abs().max_element(),
        )
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.directions.len()
    }

    #[inline]
    pub(super) fn ray(&self, index: usize) -> Ray {
        Ray {
            origin: self.origin,
            direction: self.directions[index],
        }
    }

    /// The rays that may meet a bounding sphere within their `limits`.
    #[inline]
    pub(super) fn near_ball(
        &self,
        center: DVec3,
        radius: f64,
        limits: &[f64],
    ) -> impl Iterator<Item = usize> + use<> {
        let offset = center - self.origin;
        let radius = radius + self.margin + PADDING * (radius + offset.abs().element_sum());
        chosen(
            self.directions
                .iter()
                .zip(limits)
                .map(|(direction, &limit)| {
                    let along = offset.dot(*direction);
                    let is_in_reach = (along >= -radius) & (along <= limit + radius);
                    is_in_reach & (offset.distance_squared(direction * along) <= radius * radius)
                }),
        )
    }

    /// The rays that may meet the front of a triangle: those within the planes through its edges.
    #[inline]
    pub(super) fn near_triangle(
        &self,
        [a, b, c]: [DVec3; 3],
    ) -> impl Iterator<Item = usize> + use<> {
        let (a, b, c) = (a - self.origin, b - self.origin, c - self.origin);
        let (ab, bc, ca) = (a.cross(b), b.cross(c), c.cross(a));
        let rounding = PADDING * (a.length_squared() + b.length_squared() + c.length_squared());
        chosen(self.directions.iter().map(|direction| {
            DVec3::new(direction.dot(ab), direction.dot(bc), direction.dot(ca)).max_element()
                <= rounding
        }))
    }
}

impl Cast for RayPacket {
    /// The slab test in interval arithmetic. At the distance t the rays lie between t low and t high,
    /// so each of the box's six planes bounds t from one side.
    #[inline(always)]
    fn entry(&self, aabb: &Aabb, limit: f64) -> Option<f64> {
        let to_min = (aabb.min - (self.origin + self.margin)) * self.inverse_high;
        let to_max = (aabb.max - (self.origin - self.margin)) * self.inverse_low;
        let (rises, falls) = (
            self.inverse_high.cmpgt(DVec3::ZERO),
            self.inverse_low.cmplt(DVec3::ZERO),
        );
        let enter = DVec3::select(rises, to_min, DVec3::ZERO).max(DVec3::select(
            falls,
            to_max,
            DVec3::ZERO,
        ));
        let exit = DVec3::select(rises, DVec3::INFINITY, to_min).min(DVec3::select(
            falls,
            DVec3::INFINITY,
            to_max,
        ));
        let (enter, exit) = (enter.max(DVec3::ZERO).max_element(), exit.min_element());
        ((enter <= exit) & (enter <= limit)).then_some(enter)
    }
}

/// The indices at which `tests` holds. All are evaluated first, which saves a branch for each.
#[inline(always)]
fn chosen<T: Iterator<Item = bool>>(tests: T) -> Chosen {
    Chosen(
        tests
            .zip(0..)
            .fold(0, |mask, (holds, index)| mask | u32::from(holds) << index),
    )
}

struct Chosen(u32);

impl Iterator for Chosen {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        index
    }
}

/// A key by which directions that are close sort close: the Morton code of the octahedral map.
#[inline]
pub(crate) fn direction_key(direction: DVec3) -> u32 {
    let spread = |coordinate: f64| {
        let mut bits = ((coordinate + 1.0) * 16_383.0) as u32;
        for (shift, mask) in [
            (8, 0x00ff_00ff),
            (4, 0x0f0f_0f0f),
            (2, 0x3333_3333),
            (1, 0x5555_5555),
        ] {
            bits = (bits | bits << shift) & mask;
        }
        bits
    };
    let on_octahedron = direction * direction.abs().element_sum().recip();
    u32::from(direction.z < 0.0) << 30 | spread(on_octahedron.x) << 1 | spread(on_octahedron.y)
}
