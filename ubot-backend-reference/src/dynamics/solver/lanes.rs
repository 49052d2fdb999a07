//! Vectors and matrices with one contact in each lane, for any instruction set `S`.
//!
//! Every operation rounds as IEEE 754 says, and none is fused, so all widths give the same bits.
//! All is `#[inline(always)]`, since only code inlined into a dispatched function may use `S`.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use ubot_physics_api::glam::Vec3;

use super::rows::{DISCARDED, Row};

/// The lanes of the widest instruction set, AVX-512.
pub(super) const MAX_LANES: usize = 16;

/// One `f32` in each lane.
pub(super) type Wide<S> = <S as Simd>::f32s;

/// A body's slot in each lane.
pub(super) type Slots = [u32; MAX_LANES];

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, value: f32) -> Wide<S> {
    Wide::<S>::splat(simd, value)
}

/// `1 / value`, or 0 where the value is 0, as it is in empty lanes.
#[inline(always)]
pub(super) fn inverse<S: Simd>(simd: S, value: Wide<S>) -> Wide<S> {
    (value.simd_gt(0.0)).select(splat(simd, 1.0) / value, splat(simd, 0.0))
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Vector<S: Simd>(pub(super) Wide<S>, pub(super) Wide<S>, pub(super) Wide<S>);

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self(zero, zero, zero)
    }

    #[inline(always)]
    pub(super) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[lane], self.1[lane], self.2[lane])
    }

    #[inline(always)]
    pub(super) fn set_lane(&mut self, lane: usize, value: Vec3) {
        (self.0[lane], self.1[lane], self.2[lane]) = value.into();
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> Wide<S> {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> Self {
        Self(
            self.1 * other.2 - self.2 * other.1,
            self.2 * other.0 - self.0 * other.2,
            self.0 * other.1 - self.1 * other.0,
        )
    }

    #[inline(always)]
    pub(super) fn times(self, scale: Wide<S>) -> Self {
        Self(self.0 * scale, self.1 * scale, self.2 * scale)
    }

    /// A unit vector across this unit vector, with no branch (Duff and others, 2017).
    #[inline(always)]
    pub(super) fn any_across(self, simd: S) -> Self {
        let sign = self
            .2
            .simd_lt(0.0)
            .select(splat(simd, -1.0), splat(simd, 1.0));
        let a = splat(simd, -1.0) / (sign + self.2);
        Self(self.0 * self.1 * a, sign + self.1 * self.1 * a, -self.1)
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

/// How a body yields: its inverse mass, and the upper half of its inverse inertia.
#[derive(Clone, Copy, Debug)]
pub(super) struct Yield<S: Simd> {
    pub(super) linear: Wide<S>,
    angular: [Wide<S>; 6],
}

impl<S: Simd> Yield<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self {
            linear: splat(simd, 0.0),
            angular: [splat(simd, 0.0); 6],
        }
    }

    #[inline(always)]
    pub(super) fn gather(simd: S, rows: &[Row], slots: &Slots) -> Self {
        let [linear, angular @ .., _] = gather(simd, rows, slots);
        Self { linear, angular }
    }
}

/// The change of spin that an angular impulse gives.
impl<S: Simd> Mul<Vector<S>> for &Yield<S> {
    type Output = Vector<S>;

    #[inline(always)]
    fn mul(self, impulse: Vector<S>) -> Vector<S> {
        let [xx, xy, xz, yy, yz, zz] = self.angular;
        Vector(
            Vector::<S>(xx, xy, xz).dot(impulse),
            Vector::<S>(xy, yy, yz).dot(impulse),
            Vector::<S>(xz, yz, zz).dot(impulse),
        )
    }
}

/// A body's velocity and spin, or its shift and turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion<S: Simd> {
    pub(super) linear: Vector<S>,
    pub(super) angular: Vector<S>,
}

impl<S: Simd> Motion<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self {
            linear: Vector::zero(simd),
            angular: Vector::zero(simd),
        }
    }

    #[inline(always)]
    pub(super) fn gather(simd: S, rows: &[Row], slots: &Slots) -> Self {
        let [x, y, z, p, q, r, ..] = gather(simd, rows, slots);
        Self {
            linear: Vector(x, y, z),
            angular: Vector(p, q, r),
        }
    }

    #[inline(always)]
    pub(super) fn scatter(self, simd: S, rows: &mut [Row], slots: &Slots) {
        let (Vector(x, y, z), Vector(p, q, r), zero) =
            (self.linear, self.angular, splat(simd, 0.0));
        let mut vectors = [x, y, z, p, q, r, zero, zero];
        for _ in 0..3 {
            let before = vectors;
            for i in 0..4 {
                (vectors[2 * i], vectors[2 * i + 1]) = before[i].interleave(before[i + 4]);
            }
        }
        let (lanes, mut flat) = (Wide::<S>::LEN, [0.0; 8 * MAX_LANES]);
        for (i, vector) in vectors.iter().enumerate() {
            vector.store_slice(&mut flat[i * lanes..][..lanes]);
        }
        for (lane, &slot) in slots[..lanes].iter().enumerate() {
            rows[slot.max(DISCARDED) as usize]
                .0
                .copy_from_slice(&flat[8 * lane..][..8]);
        }
    }
}

/// Turns one row per lane into one vector per column, by three rounds of unshuffling.
#[inline(always)]
fn gather<S: Simd>(simd: S, rows: &[Row], slots: &Slots) -> [Wide<S>; 8] {
    let (lanes, mut flat) = (Wide::<S>::LEN, [0.0; 8 * MAX_LANES]);
    for (lane, &slot) in slots[..lanes].iter().enumerate() {
        flat[8 * lane..][..8].copy_from_slice(&rows[slot as usize].0);
    }
    let mut vectors = [splat(simd, 0.0); 8];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = Wide::<S>::from_slice(simd, &flat[i * lanes..][..lanes]);
    }
    for _ in 0..3 {
        let before = vectors;
        for i in 0..4 {
            (vectors[i], vectors[i + 4]) = before[2 * i].deinterleave(before[2 * i + 1]);
        }
    }
    vectors
}
