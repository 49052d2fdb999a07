//! Reruns a failed check with one feature of its scene taken away.
//!
//! A [`Restatement`] is a layer between the monitor and the backend. It sends the same physical
//! scene in another legal form, and maps the states back, so the check itself needs no change. If
//! the check then passes, the mistake is in the handling of what was taken away.

mod pivot;
mod restatement;
mod survey;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use ubot_physics_api::{BackendError, BackendFactory, Solver, WorldDesc};

pub(crate) use self::restatement::Restatement;
pub(crate) use self::survey::Survey;
use self::survey::{SharedSurvey, Surveyor};
use super::forms::layer::over;
use crate::contract::Outcome;

/// One rerun of a check.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Experiment {
    /// The solver to restate and survey, by its order of creation. `None` takes them all.
    pub(crate) solver: Option<usize>,
    /// `None` is the control, which only surveys.
    pub(crate) restatement: Option<Restatement>,
}

/// What an experiment has shown.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Trial {
    pub(crate) outcome: Outcome,
    pub(crate) survey: Survey,
}

/// Numbers the solvers of a check, and puts the layers of an experiment over them.
#[derive(Default)]
pub(super) struct Rig {
    solvers: AtomicUsize,
    experiment: OnceLock<Experiment>,
    survey: Arc<SharedSurvey>,
}

impl Rig {
    pub(super) fn run(&self, experiment: Experiment, check: impl FnOnce() -> Outcome) -> Trial {
        self.experiment.get_or_init(|| experiment);
        Trial {
            outcome: check(),
            survey: self.survey.lock().clone(),
        }
    }

    /// Returns the solver with its number.
    pub(super) fn create_solver(
        &self,
        factory: &dyn BackendFactory,
        world: &WorldDesc,
    ) -> Result<(usize, Box<dyn Solver>), BackendError> {
        let number = self.solvers.fetch_add(1, Relaxed);
        let experiment = self.experiment.get();
        let Some(experiment) = experiment.filter(|it| it.solver.is_none_or(|it| it == number))
        else {
            return Ok((number, factory.create_solver(world)?));
        };
        let solver = match experiment.restatement {
            Some(restatement) => restatement.create_solver(factory, world, number),
            None => factory.create_solver(world),
        };
        let solver = solver.inspect_err(|_| self.survey.lock().refusals += 1)?;
        let surveyor = Surveyor::new(Arc::clone(&self.survey), world, solver.step_seconds());
        Ok((number, over(solver, surveyor)))
    }
}
