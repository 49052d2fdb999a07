//! Spatial vectors, as in Featherstone's *Rigid Body Dynamics Algorithms*. All are in world axes and
//! refer to one origin, so none needs a transform.

use std::ops::{Add, AddAssign, Mul, Sub};

use ubot_physics_api::{DMat3, DVec3};

/// A twist (ω, and the velocity at the origin) or a wrench (the torque about it, and the force).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spatial {
    pub(crate) angular: DVec3,
    pub(crate) linear: DVec3,
}

impl Spatial {
    /// Three translations along the axes, and then three rotations about them.
    pub(crate) const UNITS: [Self; 6] = [
        Self::new(DVec3::ZERO, DVec3::X),
        Self::new(DVec3::ZERO, DVec3::Y),
        Self::new(DVec3::ZERO, DVec3::Z),
        Self::new(DVec3::X, DVec3::ZERO),
        Self::new(DVec3::Y, DVec3::ZERO),
        Self::new(DVec3::Z, DVec3::ZERO),
    ];

    #[inline]
    pub(crate) const fn new(angular: DVec3, linear: DVec3) -> Self {
        Self { angular, linear }
    }

    /// Its dot product with one of the [`UNITS`](Self::UNITS).
    #[inline]
    pub(super) fn component(&self, index: usize) -> f64 {
        match index {
            0..3 => self.linear[index],
            _ => self.angular[index - 3],
        }
    }

    /// The velocity of a twist at `point`.
    #[inline]
    pub(crate) fn at(self, point: DVec3) -> DVec3 {
        self.linear + self.angular.cross(point)
    }

    /// The same twist, referred to `point`.
    #[inline]
    pub(crate) fn shifted(self, point: DVec3) -> Self {
        Self::new(self.angular, self.at(point))
    }

    /// The power of a wrench on a twist.
    #[inline]
    pub(super) fn dot(self, other: Self) -> f64 {
        self.angular.dot(other.angular) + self.linear.dot(other.linear)
    }

    /// v × m: how a twist m changes when it is carried along by this one.
    #[inline]
    pub(super) fn cross_twist(self, m: Self) -> Self {
        Self::new(
            self.angular.cross(m.angular),
            self.angular.cross(m.linear) + self.linear.cross(m.angular),
        )
    }

    /// v ×* f: the same for a wrench or a momentum.
    #[inline]
    pub(super) fn cross_wrench(self, f: Self) -> Self {
        Self::new(
            self.angular.cross(f.angular) + self.linear.cross(f.linear),
            self.angular.cross(f.linear),
        )
    }
}

impl Add for Spatial {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.angular + other.angular, self.linear + other.linear)
    }
}

impl Sub for Spatial {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.angular - other.angular, self.linear - other.linear)
    }
}

impl Mul<f64> for Spatial {
    type Output = Self;

    #[inline]
    fn mul(self, scale: f64) -> Self {
        Self::new(self.angular * scale, self.linear * scale)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SpatialInertia {
    mass: f64,
    /// The mass times the centre of mass.
    moment: DVec3,
    /// About the origin.
    tensor: DMat3,
}

impl SpatialInertia {
    /// `tensor` is about the centre of mass, and is moved by the parallel axis theorem.
    #[inline]
    pub(super) fn new(mass: f64, center: DVec3, tensor: DMat3) -> Self {
        let moment = center * mass;
        let outer = DMat3::from_cols(moment * center.x, moment * center.y, moment * center.z);
        let tensor = tensor + DMat3::from_diagonal(DVec3::splat(moment.dot(center))) - outer;
        Self {
            mass,
            moment,
            tensor,
        }
    }
}

/// The momentum at a twist.
impl Mul<Spatial> for &SpatialInertia {
    type Output = Spatial;

    #[inline]
    fn mul(self, twist: Spatial) -> Spatial {
        Spatial::new(
            self.tensor * twist.angular + self.moment.cross(twist.linear),
            twist.linear * self.mass + twist.angular.cross(self.moment),
        )
    }
}

impl AddAssign for SpatialInertia {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.mass += other.mass;
        self.moment += other.moment;
        self.tensor += other.tensor;
    }
}
