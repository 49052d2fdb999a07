//! Vectors and matrices with one contact in each lane, for any instruction set `S`.
//!
//! Every operation rounds as IEEE 754 says, and none is fused, so all widths diagonal the same bits.
//! All is `#[inline(always)]`, since only code inlined into a dispatched function may use `S`.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use ubot_physics_api::{DVec3, glam::Vec3};

/// The lanes of the widest instruction set, AVX-512.
pub(super) const MAX_LANES: usize = 16;

/// One `f32` in each lane.
pub(super) type Wide<S> = <S as Simd>::f32s;

/// A body's slot in each lane.
pub(super) type Slots = [u32; MAX_LANES];

/// The slot that static bodies and empty lanes read. It is never written.
pub(super) const STATIC: u32 = 0;
/// The slot that they write to instead.
pub(super) const SINK: u32 = 1;

/// The slot of a part's body.
#[inline]
pub(super) fn slot_of(index: usize) -> u32 {
    index as u32 + 2
}

/// Eight `f32` of one body, which load as one vector: a linear and an angular vector, or
/// an inverse mass and the six terms of an inverse inertia.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Packed(pub(super) [f32; 8]);

impl Packed {
    pub(super) const ZERO: Self = Self([0.0; 8]);

    #[inline]
    pub(super) fn new(linear: DVec3, angular: DVec3) -> Self {
        let (l, a) = (linear.as_vec3(), angular.as_vec3());
        Self([l.x, l.y, l.z, a.x, a.y, a.z, 0.0, 0.0])
    }

    /// The linear and the angular part.
    #[inline]
    pub(crate) fn unpack(&self) -> (DVec3, DVec3) {
        // An unused point of a wide vector can turn -0 into +0. Adding zero does so for all widths.
        let half = |from: usize| Vec3::from_slice(&self.0[from..]).as_dvec3() + 0.0;
        (half(0), half(3))
    }

    #[inline]
    pub(super) fn add_scaled(&mut self, other: &Self, scale: f32) {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(own, other)| *own += other * scale);
    }
}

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
    pub(super) fn scaled(self, scale: Wide<S>) -> Self {
        Self(self.0 * scale, self.1 * scale, self.2 * scale)
    }

    /// A unit vector perpendicular to this unit vector, with no branch (Duff and others, 2017).
    #[inline(always)]
    pub(super) fn any_orthonormal(self, simd: S) -> Self {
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

/// A body's M⁻¹: its inverse mass, and the upper triangle of its inverse inertia.
#[derive(Clone, Copy, Debug)]
pub(super) struct InverseMass<S: Simd> {
    pub(super) linear: Wide<S>,
    angular: [Wide<S>; 6],
}

impl<S: Simd> InverseMass<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self {
            linear: splat(simd, 0.0),
            angular: [splat(simd, 0.0); 6],
        }
    }

    #[inline(always)]
    pub(super) fn gather(simd: S, values: &[Packed], slots: &Slots) -> Self {
        let [linear, angular @ .., _] = gather(simd, values, slots);
        Self { linear, angular }
    }
}

/// The change of angular velocity by an angular impulse.
impl<S: Simd> Mul<Vector<S>> for &InverseMass<S> {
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

/// A body's linear and angular velocity, or its displacement and rotation vector.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twist<S: Simd> {
    pub(super) linear: Vector<S>,
    pub(super) angular: Vector<S>,
}

impl<S: Simd> Twist<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self {
            linear: Vector::zero(simd),
            angular: Vector::zero(simd),
        }
    }

    #[inline(always)]
    pub(super) fn gather(simd: S, values: &[Packed], slots: &Slots) -> Self {
        let [x, y, z, p, q, r, ..] = gather(simd, values, slots);
        Self {
            linear: Vector(x, y, z),
            angular: Vector(p, q, r),
        }
    }

    #[inline(always)]
    pub(super) fn scatter(self, simd: S, values: &mut [Packed], slots: &Slots) {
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
            values[slot.max(SINK) as usize]
                .0
                .copy_from_slice(&flat[8 * lane..][..8]);
        }
    }
}

/// Transposes one body per lane into one vector per component, by three rounds of deinterleaving.
#[inline(always)]
fn gather<S: Simd>(simd: S, values: &[Packed], slots: &Slots) -> [Wide<S>; 8] {
    let (lanes, mut flat) = (Wide::<S>::LEN, [0.0; 8 * MAX_LANES]);
    for (lane, &slot) in slots[..lanes].iter().enumerate() {
        flat[8 * lane..][..8].copy_from_slice(&values[slot as usize].0);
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
