//! Ray packets: neighbouring rays from one origin, which go through a BVH together as a frustum.
//!
//! The tests here are conservative, and only choose the shapes that get an exact one. So no hit
//! depends on the other rays of its packet.

use std::iter::once;

use smallvec::SmallVec;
use ubot_physics_api::{
    DVec3, Pose,
    glam::{BVec4A, Vec3A, Vec4},
};

use super::{Aabb, Cast, Ray};

/// The most rays in a packet.
pub(crate) const PACKET: usize = 16;
/// The cosine of 3°. A wider frustum would hold many nodes that none of its rays enters.
const COHERENT: f64 = 0.998_629_535;
/// The padding against the rounding of `f32`, in radians, and against that of `f64`, as a share of
/// a coordinate.
const SPREAD: f32 = 1e-6;
const ROUNDING: f64 = 1e-13;

/// The tests are in `f32` and relative to the origin, so they are as precise anywhere in the world.
#[derive(Debug)]
pub(crate) struct RayPacket {
    origin: DVec3,
    /// Of unit length.
    directions: SmallVec<[DVec3; PACKET]>,
    /// The same, four at a time and by axis.
    lanes: [[Vec4; 3]; PACKET / 4],
    /// How much larger every box counts, in metres.
    margin: f64,
    /// By axis: 1 / the least and 1 / the greatest component of a direction.
    inverse_low: Vec3A,
    inverse_high: Vec3A,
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
        let mut lanes = [[Vec4::ZERO; 3]; PACKET / 4];
        let (mut low, mut high) = (Vec3A::ONE, Vec3A::NEG_ONE);
        for (index, direction) in directions.iter().map(|it| it.as_vec3a()).enumerate() {
            (low, high) = (low.min(direction), high.max(direction));
            (0..3).for_each(|axis| lanes[index / 4][axis][index % 4] = direction[axis]);
        }
        // The product of 0 and infinity would be NaN.
        let invert = |bound: Vec3A| bound.recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        Self {
            origin,
            directions,
            lanes,
            margin: margin + ROUNDING * (1.0 + origin.abs().max_element()),
            inverse_low: invert(low - SPREAD),
            inverse_high: invert(high + SPREAD),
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
            ROUNDING * self.origin.abs().max_element(),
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
    pub(super) fn near_ball(&self, center: DVec3, radius: f64, limits: &[f64]) -> Chosen {
        let offset = (center - self.origin).as_vec3a();
        let radius = (radius + self.margin) as f32 + SPREAD * (radius as f32 + offset.length());
        let mut near = self.choose(|directions| {
            let along = dot(directions, offset).max(Vec4::ZERO);
            let miss = |axis: usize| directions[axis] * along - offset[axis];
            let square = miss(0) * miss(0) + miss(1) * miss(1) + miss(2) * miss(2);
            square.cmple(Vec4::splat(radius * radius))
        });
        let nearest = f64::from(offset.length() - radius);
        for (index, &limit) in limits.iter().enumerate() {
            near.0 &= !(u32::from(limit < nearest) << index);
        }
        near
    }

    /// The rays that may meet the front of a triangle: those within the planes through its edges.
    #[inline]
    pub(super) fn near_triangle(&self, [a, b, c]: [DVec3; 3]) -> Chosen {
        let (a, b, c) = (a - self.origin, b - self.origin, c - self.origin);
        let (ab, bc, ca) = (
            a.cross(b).as_vec3a(),
            b.cross(c).as_vec3a(),
            c.cross(a).as_vec3a(),
        );
        let of_f64 = ROUNDING * a.abs().max(b.abs()).max(c.abs()).length_squared();
        let rounding = SPREAD * (ab.abs() + bc.abs() + ca.abs()).element_sum() + of_f64 as f32;
        self.choose(|directions| {
            let outside = dot(directions, ab)
                .max(dot(directions, bc))
                .max(dot(directions, ca));
            outside.cmple(Vec4::splat(rounding))
        })
    }

    #[inline(always)]
    fn choose(&self, test: impl Fn(&[Vec4; 3]) -> BVec4A) -> Chosen {
        let used = self.lanes.iter().take(self.len().div_ceil(4)).zip(0..);
        let mask = used.fold(0, |mask, (lanes, i)| {
            mask | test(lanes).bitmask() << (4 * i)
        });
        Chosen(mask & !(u32::MAX << self.len()))
    }
}

impl Cast for RayPacket {
    /// The slab test in interval arithmetic. At the distance t the rays lie between t low and t high,
    /// so each of the box's six planes bounds t from one side.
    #[inline(always)]
    fn entry(&self, aabb: &Aabb, limit: f64) -> Option<f64> {
        let to_min = (aabb.min - (self.origin + self.margin)).as_vec3a() * self.inverse_high;
        let to_max = (aabb.max - (self.origin - self.margin)).as_vec3a() * self.inverse_low;
        let (zero, never) = (Vec3A::ZERO, Vec3A::INFINITY);
        let (rises, falls) = (self.inverse_high.cmpgt(zero), self.inverse_low.cmplt(zero));
        let enter = Vec3A::select(rises, to_min, zero).max(Vec3A::select(falls, to_max, zero));
        let exit = Vec3A::select(rises, never, to_min).min(Vec3A::select(falls, never, to_max));
        let enter = enter.max(zero).max_element();
        ((enter <= exit.min_element()) & (f64::from(enter) <= limit)).then_some(enter.into())
    }
}

#[inline(always)]
fn dot([x, y, z]: &[Vec4; 3], vector: Vec3A) -> Vec4 {
    *x * vector.x + *y * vector.y + *z * vector.z
}

/// The indices of some rays, as a bit set.
pub(super) struct Chosen(u32);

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
