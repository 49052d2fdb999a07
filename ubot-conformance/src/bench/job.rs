//! What to measure.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{BenchError, Scene};

/// At the largest, the level has ten million tiles and the rain's mesh is still legal input.
const SCALES: RangeInclusive<f64> = 0.001..=100.0;
const LENGTHS: RangeInclusive<f64> = 0.001..=100.0;

/// For loading a scene or for one step, at a scale up to 1.
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// At a scale up to 1.
const MEMORY_LIMIT_MIB: f64 = 4096.0;

/// One run of one scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub(super) scene: Scene,
    pub(super) scale: f64,
    pub(super) length: f64,
    pub(super) settings: Vec<(String, String)>,
    #[serde(skip)]
    time_limit: Option<Duration>,
    #[serde(skip)]
    memory_limit_mib: Option<u64>,
}

impl Job {
    /// The scene at its usual size and length, with sleeping off.
    #[must_use]
    pub fn new(scene: Scene) -> Self {
        Self {
            scene,
            scale: 1.0,
            length: 1.0,
            settings: Vec::new(),
            time_limit: None,
            memory_limit_mib: None,
        }
    }

    /// Multiplies the number of bodies, by 0.001 to 100. The scene grows wider, not taller.
    #[must_use]
    pub fn with_scale(mut self, scale: f64) -> Self {
        self.scale = scale;
        self
    }

    /// Multiplies the simulated time, by 0.001 to 100. The bounds are meant for the usual length.
    #[must_use]
    pub fn with_length(mut self, length: f64) -> Self {
        self.length = length;
        self
    }

    /// Adds a world setting. It wins over the scene's own `step_seconds` and `sleeping`.
    #[must_use]
    pub fn with_setting(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.settings.push((key.into(), value.to_string()));
        self
    }

    /// Replaces the default limits of a job that runs in a process of its own.
    #[doc(hidden)]
    #[must_use]
    pub fn with_limits(mut self, time: Option<Duration>, memory_mib: Option<u64>) -> Self {
        self.time_limit = time;
        self.memory_limit_mib = memory_mib;
        self
    }

    /// How long loading, or one turn of steps, may take.
    pub(super) fn time_limit(&self) -> Duration {
        self.time_limit
            .unwrap_or_else(|| TIME_LIMIT.mul_f64(self.scale.max(1.0)))
    }

    pub(super) fn memory_limit_mib(&self) -> u64 {
        self.memory_limit_mib
            .unwrap_or((MEMORY_LIMIT_MIB * self.scale.max(1.0)) as u64)
    }

    /// Checks the scale and the length. Running a job does so too.
    ///
    /// # Errors
    /// [`BenchError::BadJob`] if either is out of range.
    pub fn validate(&self) -> Result<(), BenchError> {
        for (name, value, range) in [
            ("scale", self.scale, SCALES),
            ("length", self.length, LENGTHS),
        ] {
            if !range.contains(&value) {
                let (least, most) = range.into_inner();
                return Err(BenchError::BadJob(format!(
                    "the {name} must be from {least} to {most}, not {value}"
                )));
            }
        }
        Ok(())
    }
}
