//! What a solver is told about its world and its clock.

use std::{any::Any, sync::Arc};

use glam::DVec3;

use super::{
    error::BackendError,
    settings::{STEP_SECONDS_SETTING, Settings},
    validate::{InvalidInput, finite, finite_time, validate_step_seconds},
};

/// The world that a solver is made for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldDesc {
    /// A name for messages.
    pub name: String,
    /// In m/s². It may point any way (UNIT-3).
    pub gravity: DVec3,
    /// Options for the backends. Each reads the keys that it knows.
    pub settings: Settings,
    /// Typed data for a backend that knows the type.
    pub extension: Option<Arc<dyn Any + Send + Sync>>,
}

/// No name, no settings, and a gravity of (0, 0, -9.8).
impl Default for WorldDesc {
    fn default() -> Self {
        Self {
            name: String::new(),
            gravity: DVec3::new(0.0, 0.0, -9.8),
            settings: Settings::new(),
            extension: None,
        }
    }
}

impl WorldDesc {
    setters! {
        with_name => name: impl Into<String>,
        with_gravity => gravity: DVec3,
        with_settings => settings: Settings,
        with_extension => extension: Arc<dyn Any + Send + Sync>,
    }

    /// Sets one of the [`settings`](Self::settings).
    #[must_use]
    pub fn with_setting(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.settings.set(key, value);
        self
    }

    /// The step that the [`STEP_SECONDS_SETTING`] asks for, if it is set.
    ///
    /// # Errors
    ///
    /// The value is not a number in [0.0001, 100].
    pub fn requested_step_seconds(&self) -> Result<Option<f64>, BackendError> {
        let requested = self.settings.parse(STEP_SECONDS_SETTING)?;
        requested.map(validate_step_seconds).transpose()?;
        Ok(requested)
    }

    /// Checks that gravity is finite. Settings are for each backend to judge.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        finite("gravity", self.gravity)
    }
}

/// One step of a solver.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StepInfo {
    /// When the step ends on the host's clock, in seconds.
    ///
    /// It rises, but it may be large and it may jump, so it never sets the step's length (CALL-5).
    pub end_time: f64,
}

impl StepInfo {
    /// A step that ends at `end_time`.
    pub const fn new(end_time: f64) -> Self {
        Self { end_time }
    }

    setters! { with_end_time => end_time: f64 }

    /// Checks that the end time is finite.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        finite_time("the step's end time", self.end_time)
    }
}
