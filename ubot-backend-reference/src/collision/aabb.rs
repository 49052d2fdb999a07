//! Axis-aligned boxes.

use parry3d_f64::bounding_volume;
use ubot_physics_api::{DMat3, DVec3, Pose};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
}

impl From<&bounding_volume::Aabb> for Aabb {
    fn from(aabb: &bounding_volume::Aabb) -> Self {
        Self {
            min: aabb.mins,
            max: aabb.maxs,
        }
    }
}

impl Aabb {
    /// Overlaps nothing that has an end, and changes no union.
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
        let half_size = axes.abs() * (0.5 * self.max - 0.5 * self.min);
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

    #[inline]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// A test of whether this box, moving by `motion`, meets another.
    pub(crate) fn sweep_test(self, motion: DVec3) -> impl Fn(&Self) -> bool + Copy {
        let (path, half_size) = (self.swept(motion), 0.5 * (self.max - self.min));
        move |other| {
            let (min, max) = (other.min - half_size, other.max + half_size);
            path.overlaps(other) && Self { min, max }.is_crossed(self.center(), motion)
        }
    }

    /// Whether `point` enters the box on its way to `point + motion`.
    fn is_crossed(&self, point: DVec3, motion: DVec3) -> bool {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for axis in 0..3 {
            let (low, high) = (self.min[axis] - point[axis], self.max[axis] - point[axis]);
            if motion[axis] == 0.0 {
                if low > 0.0 || high < 0.0 {
                    return false;
                }
            } else {
                let (a, b) = (low / motion[axis], high / motion[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            }
        }
        enter <= leave
    }
}
