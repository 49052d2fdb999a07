//! Axis-aligned bounding boxes (AABBs).

use ubot_physics_api::{DMat3, DVec3, Pose, glam::BVec3};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
}

impl Aabb {
    /// Overlaps no finite box, and changes no union.
    pub(crate) const EMPTY: Self = Self {
        min: DVec3::MAX,
        max: DVec3::MIN,
    };

    pub(crate) fn around(center: DVec3, half_size: DVec3) -> Self {
        Self {
            min: center - half_size,
            max: center + half_size,
        }
    }

    pub(crate) fn of_points(points: &[DVec3]) -> Self {
        let add = |all: Self, &point| all.union(&Self::around(point, DVec3::ZERO));
        points.iter().fold(Self::EMPTY, add)
    }

    pub(crate) fn center(&self) -> DVec3 {
        0.5 * self.min + 0.5 * self.max
    }

    pub(crate) fn half_extents(&self) -> DVec3 {
        0.5 * self.max - 0.5 * self.min
    }

    pub(crate) fn translated(&self, offset: DVec3) -> Self {
        Self {
            min: self.min + offset,
            max: self.max + offset,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub(crate) fn expanded(&self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// All that the box covers as it moves by `motion`.
    pub(crate) fn swept(&self, motion: DVec3) -> Self {
        Self {
            min: self.min + motion.min(DVec3::ZERO),
            max: self.max + motion.max(DVec3::ZERO),
        }
    }

    /// A box around this one, placed at `pose`.
    pub(crate) fn placed(&self, pose: &Pose) -> Self {
        if self.is_empty() {
            return *self;
        }
        let axes = DMat3::from_quat(pose.rotation);
        let half_size = axes.abs() * self.half_extents();
        Self::around(pose.position + axes * self.center(), half_size)
    }

    /// The distance from `point` to the furthest corner.
    pub(crate) fn reach_from(&self, point: DVec3) -> f64 {
        if self.is_empty() {
            return 0.0;
        }
        (point - self.min).max(self.max - point).length()
    }

    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// How far `inner` can move along any axis before it leaves this box.
    #[inline]
    pub(crate) fn clearance_around(&self, inner: &Self) -> f64 {
        (inner.min - self.min)
            .min(self.max - inner.max)
            .min_element()
    }

    #[inline]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }
}

/// What can be cast through a BVH.
pub(crate) trait Cast {
    /// Returns how far it moves until it touches `aabb`, if that is at most `limit`. The test is
    /// conservative: rounding never turns a touch into a miss.
    fn entry(&self, aabb: &Aabb, limit: f64) -> Option<f64>;
}

/// A box that moves along a line, prepared for slab tests against many others. A ray is a box of no
/// size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AabbCast {
    /// The corners of the moving box that come first and last.
    leading: DVec3,
    trailing: DVec3,
    inverse_direction: DVec3,
    is_negative: BVec3,
}

impl AabbCast {
    /// The padding against rounding: in metres, and as a share of coordinates and distances.
    const PADDING: f64 = 1e-9;
    const RELATIVE_PADDING: f64 = 1e-14;
    /// Stands in for 1 / 0, whose product with 0 would be NaN.
    const HUGE: f64 = 1e150;

    #[inline]
    pub(crate) fn new(start: &Aabb, direction: DVec3) -> Self {
        let magnitude = start.max.max(-start.min).max_element();
        let start = start.expanded(Self::PADDING + Self::RELATIVE_PADDING * magnitude);
        let huge = DVec3::splat(Self::HUGE);
        let inverse_direction = direction.recip().min(huge).max(-huge);
        let is_negative = inverse_direction.cmplt(DVec3::ZERO);
        Self {
            leading: DVec3::select(is_negative, start.min, start.max),
            trailing: DVec3::select(is_negative, start.max, start.min),
            inverse_direction,
            is_negative,
        }
    }

    /// The same cast for a box that is larger by `margin` on every side.
    #[inline]
    pub(crate) fn expanded(&self, margin: f64) -> Self {
        let ahead = DVec3::splat(margin).copysign(self.inverse_direction);
        Self {
            leading: self.leading + ahead,
            trailing: self.trailing - ahead,
            ..*self
        }
    }
}

impl Cast for AabbCast {
    #[inline]
    fn entry(&self, other: &Aabb, limit: f64) -> Option<f64> {
        let near = DVec3::select(self.is_negative, other.max, other.min);
        let far = DVec3::select(self.is_negative, other.min, other.max);
        let enter = ((near - self.leading) * self.inverse_direction).max_element();
        let exit = ((far - self.trailing) * self.inverse_direction).min_element();
        let enter = enter.max(0.0) * (1.0 - Self::RELATIVE_PADDING);
        (enter <= exit.min(limit)).then_some(enter)
    }
}
