//! The result of running a scene.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Figure, Scene};

/// The cost and the quality of one backend in one scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The scene that ran.
    pub scene: Scene,
    /// The factory's name.
    pub backend: String,
    /// The number of own bodies and links.
    pub bodies: usize,
    /// The number of timed steps, which follow the first. In the lidar scene a step is one scan.
    pub steps: u64,
    /// The solver's step, in simulated seconds.
    pub step_seconds: f64,
    /// Mean CPU time, over all threads, to send the scene's update and the drives, step, and read
    /// the state of every body and joint.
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
