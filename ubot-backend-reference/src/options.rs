//! The reference's options, as types and as world settings.

use std::{fmt, str::FromStr};

use ubot_physics_api::{BackendError, STEP_SECONDS_SETTING, Settings, validate_step_seconds};

const MAX_SUBSTEPS: u32 = 1000;
const MAX_THREADS: usize = 256;

/// How a reference solver works.
///
/// Give them to [`ReferenceFactory::new`](crate::ReferenceFactory::new). A world setting with the
/// name of a field overrides that field for its world.
///
/// ```
/// use ubot_backend_reference::{Combine, ReferenceFactory, ReferenceOptions};
/// use ubot_physics_api::{BackendFactory, WorldDesc};
///
/// let options = ReferenceOptions::default().with_friction_combine(Combine::Min);
/// let world = WorldDesc::default().with_setting("step_seconds", 0.001);
/// let solver = ReferenceFactory::new(options).create_solver(&world)?;
/// assert_eq!(solver.step_seconds(), 0.001);
/// # Ok::<(), ubot_physics_api::BackendError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReferenceOptions {
    /// The step, from 0.0001 to 100 s. The default is 1/60 s. A longer one is divided into equal
    /// ticks of at most 1/60 s.
    pub step_seconds: f64,
    /// The contact solver's substeps in each tick, from 1 to 1,000. More are more accurate.
    /// The default, `None`, takes the fewest that keep a substep within 1/360 s, or 1/240 s in the
    /// scalar solver.
    pub substeps: Option<u32>,
    /// Whether bodies at rest stop being simulated until something disturbs them. The default is
    /// true.
    pub sleeping: bool,
    /// How the friction of two bodies is combined. The default is the average.
    pub friction_combine: Combine,
    /// How the restitution of two bodies is combined. The default is the average.
    pub restitution_combine: Combine,
    /// Which contact solver islands get. The default chooses for each island.
    pub contact_solver: ContactSolver,
    /// The threads that a step may use, from 1 to 256. The default is 1. The motion is the same to
    /// the bit for any number.
    pub threads: usize,
}

impl Default for ReferenceOptions {
    fn default() -> Self {
        Self {
            step_seconds: 1.0 / 60.0,
            substeps: None,
            sleeping: true,
            friction_combine: Combine::Average,
            restitution_combine: Combine::Average,
            contact_solver: ContactSolver::Auto,
            threads: 1,
        }
    }
}

impl ReferenceOptions {
    /// Sets [`step_seconds`](Self::step_seconds).
    #[must_use]
    pub fn with_step_seconds(self, step_seconds: f64) -> Self {
        Self {
            step_seconds,
            ..self
        }
    }

    /// Sets [`substeps`](Self::substeps).
    #[must_use]
    pub fn with_substeps(self, substeps: u32) -> Self {
        let substeps = Some(substeps);
        Self { substeps, ..self }
    }

    /// Sets [`sleeping`](Self::sleeping).
    #[must_use]
    pub fn with_sleeping(self, sleeping: bool) -> Self {
        Self { sleeping, ..self }
    }

    /// Sets [`friction_combine`](Self::friction_combine).
    #[must_use]
    pub fn with_friction_combine(mut self, combine: Combine) -> Self {
        self.friction_combine = combine;
        self
    }

    /// Sets [`restitution_combine`](Self::restitution_combine).
    #[must_use]
    pub fn with_restitution_combine(mut self, combine: Combine) -> Self {
        self.restitution_combine = combine;
        self
    }

    /// Sets [`contact_solver`](Self::contact_solver).
    #[must_use]
    pub fn with_contact_solver(mut self, solver: ContactSolver) -> Self {
        self.contact_solver = solver;
        self
    }

    /// Sets [`threads`](Self::threads).
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Unknown keys are ignored, and a bad value under a known one is an error.
    pub(crate) fn overridden_by(&self, settings: &Settings) -> Result<Self, BackendError> {
        let options = Self {
            step_seconds: settings
                .parse(STEP_SECONDS_SETTING)?
                .unwrap_or(self.step_seconds),
            substeps: settings.parse("substeps")?.or(self.substeps),
            sleeping: settings.parse("sleeping")?.unwrap_or(self.sleeping),
            friction_combine: settings
                .parse("friction_combine")?
                .unwrap_or(self.friction_combine),
            restitution_combine: settings
                .parse("restitution_combine")?
                .unwrap_or(self.restitution_combine),
            contact_solver: settings
                .parse("contact_solver")?
                .unwrap_or(self.contact_solver),
            threads: settings.parse("threads")?.unwrap_or(self.threads),
        };
        validate_step_seconds(options.step_seconds)?;
        count_up_to(
            "substeps",
            options.substeps.unwrap_or(1) as usize,
            MAX_SUBSTEPS as usize,
        )?;
        count_up_to("threads", options.threads, MAX_THREADS)?;
        Ok(options)
    }
}

fn count_up_to(name: &str, count: usize, most: usize) -> Result<(), BackendError> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(BackendError::new(format!(
        "{name} must be 1 to {most}, but is {count}"
    )))
}

/// Which of the two contact solvers an island gets.
///
/// As a setting it is written `auto`, `scalar` or `wide`, in any letter case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContactSolver {
    /// The scalar one where it is needed or affordable, and otherwise the wide one.
    #[default]
    Auto,
    /// Rigid contacts in `f64`, solved to convergence. It is slow for a large pile.
    Scalar,
    /// Soft contacts on `f32` SIMD lanes, for crowds of large bodies of similar mass.
    Wide,
}

impl fmt::Display for ContactSolver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Auto => "auto",
            Self::Scalar => "scalar",
            Self::Wide => "wide",
        })
    }
}

impl FromStr for ContactSolver {
    type Err = BackendError;

    fn from_str(text: &str) -> Result<Self, BackendError> {
        [Self::Auto, Self::Scalar, Self::Wide]
            .into_iter()
            .find(|solver| solver.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| BackendError::new("expected auto, scalar or wide"))
    }
}

/// How the material values of two bodies give that of their contact.
///
/// As a setting it is written `average`, `min`, `max` or `multiply`, in any letter case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Combine {
    /// Half the sum.
    #[default]
    Average,
    /// The smaller.
    Min,
    /// The larger.
    Max,
    /// The product.
    Multiply,
}

impl Combine {
    pub(crate) fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Average => a.midpoint(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Multiply => a * b,
        }
    }
}

impl fmt::Display for Combine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Average => "average",
            Self::Min => "min",
            Self::Max => "max",
            Self::Multiply => "multiply",
        })
    }
}

impl FromStr for Combine {
    type Err = BackendError;

    fn from_str(text: &str) -> Result<Self, BackendError> {
        [Self::Average, Self::Min, Self::Max, Self::Multiply]
            .into_iter()
            .find(|combine| combine.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| BackendError::new("expected average, min, max or multiply"))
    }
}
