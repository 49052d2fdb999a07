//! What a run of a scene gives.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Scene;

/// The cost and the quality of one backend in one scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The scene that ran.
    pub scene: Scene,
    /// The factory's name.
    pub backend: String,
    /// The number of own bodies.
    pub bodies: usize,
    /// The number of timed steps, which follow the first.
    pub steps: u64,
    /// The solver's step, in simulated seconds.
    pub step_seconds: f64,
    /// Mean CPU time, over all threads, to send the scene's update, step and read every state.
    pub seconds_per_step: f64,
    /// The same by the wall clock, which is the figure that threads improve.
    pub wall_seconds_per_step: f64,
    /// CPU time to make the solver, hand everything over and run the first step.
    pub load_seconds: f64,
    /// How far resident memory rose above that of the scene's description.
    /// Known on Linux, and only from the program's `bench` command.
    pub peak_memory_bytes: Option<u64>,
    /// The scene's quality figures, taken from the last states.
    pub quality: Vec<Figure>,
    /// Whether every quality figure keeps its bound. Speed means little otherwise.
    pub within_bounds: bool,
    /// A digest of every bit of the last states. Compare it only within one build of the kit.
    pub state_digest: String,
}

impl Measurement {
    /// The headings of the columns that `Display` writes.
    #[doc(hidden)]
    pub const HEADINGS: &'static str = "  CPU/step  wall/step    loading     memory  quality";
}

/// One row of a table, without the scene or the backend. It is for people, and may change.
impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for seconds in [
            self.seconds_per_step,
            self.wall_seconds_per_step,
            self.load_seconds,
        ] {
            write!(
                f,
                "{:>10.2?} ",
                Duration::try_from_secs_f64(seconds).unwrap_or_default()
            )?;
        }
        match self.peak_memory_bytes {
            Some(bytes) => write!(f, "{:>7.1} MB", bytes as f64 / 1e6)?,
            None => write!(f, "{:>10}", "unknown")?,
        }
        let figures: Vec<String> = self.quality.iter().map(Figure::to_string).collect();
        write!(f, "  {}", figures.join(", "))
    }
}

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
