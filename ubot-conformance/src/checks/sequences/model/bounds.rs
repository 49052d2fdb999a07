//! Axis-aligned bounds on a vector: interval arithmetic for the model.

use std::fmt;

use ubot_physics_api::glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub(super) low: DVec3,
    pub(super) high: DVec3,
}

impl Bounds {
    pub(super) const ZERO: Self = Self::at(DVec3::ZERO);

    pub(super) const fn at(point: DVec3) -> Self {
        Self {
            low: point,
            high: point,
        }
    }

    pub(super) fn grown(self, margin: f64) -> Self {
        self.grown_by(DVec3::splat(margin))
    }

    pub(super) fn grown_by(self, margins: DVec3) -> Self {
        Self {
            low: self.low - margins,
            high: self.high + margins,
        }
    }

    /// The smallest range that holds both.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// The part that lies within `other`, or the side that is nearest to it.
    pub(super) fn narrowed_to(self, other: Self) -> Self {
        Self {
            low: other.low.max(self.low).min(self.high),
            high: other.high.max(self.low).min(self.high),
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            low: self.low + other.low,
            high: self.high + other.high,
        }
    }

    /// `factor` is not negative.
    pub(super) fn times(self, factor: f64) -> Self {
        Self {
            low: self.low * factor,
            high: self.high * factor,
        }
    }

    /// The largest magnitude along each axis.
    pub(super) fn magnitudes(self) -> DVec3 {
        self.low.abs().max(self.high.abs())
    }

    pub(super) fn touches(self, other: Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    pub(super) fn holds(self, point: DVec3) -> bool {
        self.touches(Self::at(point))
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (middle, margins) = ((self.high + self.low) / 2.0, (self.high - self.low) / 2.0);
        write!(formatter, "{middle:.3} ± {margins:.3}")
    }
}
