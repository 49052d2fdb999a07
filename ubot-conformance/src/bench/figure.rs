//! A figure of a simulation's quality.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An error of the simulation, and the most that it may be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// What was measured.
    pub name: String,
    /// The measured size, which is finite. Less is better.
    pub value: f64,
    /// The largest value that is acceptable.
    pub bound: f64,
    /// The unit of both numbers. Counts and ratios have none.
    pub unit: String,
}

impl Figure {
    pub(super) fn new(name: &str, value: f64, bound: f64, unit: &str) -> Self {
        // JSON holds no infinity or NaN, and `min` turns both into a miss of any bound.
        Self {
            name: name.into(),
            value: value.min(f64::MAX),
            bound,
            unit: unit.into(),
        }
    }

    /// A count of bodies, of which there may be none.
    pub(super) fn none_of(name: &str, count: usize) -> Self {
        Self::new(name, count as f64, 0.0, "")
    }

    /// Whether the value is at most the bound.
    #[must_use]
    pub fn within_bound(&self) -> bool {
        self.value <= self.bound
    }
}

/// As in `sag 21.3 mm`, followed by `(over 30)` for a miss.
impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            name,
            value,
            bound,
            unit,
        } = self;
        if value.fract() == 0.0 && *value < 1e9 {
            write!(f, "{name} {value}")?;
        } else if (1e-3..1e6).contains(value) {
            let decimals = (2.0 - value.log10().floor()).max(0.0) as usize;
            write!(f, "{name} {value:.decimals$}")?;
        } else {
            write!(f, "{name} {value:.1e}")?;
        }
        if !unit.is_empty() {
            write!(f, " {unit}")?;
        }
        if !self.within_bound() {
            write!(f, " (over {bound})")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_shows_three_digits_and_a_missed_bound() {
        assert_eq!(
            Figure::new("sag", 21.347, 30.0, "mm").to_string(),
            "sag 21.3 mm"
        );
        assert_eq!(
            Figure::new("sag", 0.000_021_3, 30.0, "mm").to_string(),
            "sag 2.1e-5 mm"
        );
        assert_eq!(Figure::none_of("lost", 2).to_string(), "lost 2 (over 0)");
    }

    #[test]
    fn a_figure_that_is_not_a_number_misses_its_bound() {
        assert!(!Figure::new("sag", f64::NAN, 30.0, "mm").within_bound());
    }
}
