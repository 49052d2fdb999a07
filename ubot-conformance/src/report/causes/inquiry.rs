//! The experiments on one failed check.

use crate::contract::{Failure, Stop};
use crate::report::CheckReport;
use crate::subject::{Experiment, Restatement, Survey, Trial};

const OPPOSITES: [[Restatement; 2]; 3] = [
    [Restatement::Heavier, Restatement::Lighter],
    [Restatement::Larger, Restatement::Smaller],
    [Restatement::Slower, Restatement::Faster],
];

/// Runs experiments, each in a new process.
pub(crate) trait Experimenter {
    /// Returns `None` if the process died, and for every call once the time is up.
    fn run(&self, check: &str, experiment: Experiment) -> Option<Trial>;
}

/// How the control, the same check in a new process, compares with the failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Control {
    /// It crashed again, or could not be run.
    #[default]
    Unknown,
    SameNumbers,
    OtherNumbers,
    Passed,
}

#[derive(Default)]
pub(super) struct Inquiry {
    pub(super) control: Control,
    /// Absent after a crash.
    pub(super) survey: Option<Survey>,
    /// The restatements under which the failing case passes, and those under which it still fails.
    pub(super) cures: Vec<Restatement>,
    pub(super) no_cures: Vec<Restatement>,
    /// The solver of the failing case, if the failure names one.
    solver: Option<usize>,
}

impl Inquiry {
    pub(super) fn run(result: &CheckReport, experimenter: &dyn Experimenter) -> Self {
        let mut inquiry = Self::with_control(result, experimenter);
        for &restatement in Restatement::ALL {
            match inquiry.attempt(result, restatement, experimenter) {
                Some(true) => inquiry.cures.push(restatement),
                Some(false) => inquiry.no_cures.push(restatement),
                None => {}
            }
            // If a change that takes nothing away is a cure, other cures mean nothing.
            if inquiry.is_marginal() {
                break;
            }
        }
        // A limit lies on one side. A change of scale that cures in both directions does so by chance.
        for pair in OPPOSITES {
            if pair.iter().all(|it| inquiry.cures.contains(it)) {
                inquiry.cures.retain(|it| !pair.contains(it));
            }
        }
        inquiry
    }

    /// Whether one restatement makes the failing case pass.
    pub(super) fn cures(
        result: &CheckReport,
        restatement: Restatement,
        experimenter: &dyn Experimenter,
    ) -> bool {
        Self::with_control(result, experimenter).attempt(result, restatement, experimenter)
            == Some(true)
    }

    pub(super) fn is_marginal(&self) -> bool {
        self.cures.contains(&Restatement::Shifted)
    }

    fn with_control(result: &CheckReport, experimenter: &dyn Experimenter) -> Self {
        let control = |solver| {
            let experiment = Experiment {
                solver,
                restatement: None,
            };
            experimenter.run(&result.name, experiment)
        };
        // A sequence's failure is that of its shrunk form, and the check runs the original.
        let unshrunk = is_sequence(result).then(|| control(None)).flatten();
        let failure = match unshrunk.as_ref().map(|trial| &trial.outcome) {
            Some(Err(Stop::Failed(failure))) => Some(&**failure),
            _ => result.failure.as_ref(),
        };
        let solver = failure.and_then(|failure| failure.solver);
        let trial = control(solver);
        let control = match (trial.as_ref().map(|trial| &trial.outcome), failure) {
            (Some(Ok(())), _) => Control::Passed,
            (Some(Err(Stop::Failed(again))), Some(first)) => match has_same_numbers(first, again) {
                true => Control::SameNumbers,
                false => Control::OtherNumbers,
            },
            _ => Control::Unknown,
        };
        Self {
            control,
            survey: trial.map(|trial| trial.survey),
            solver,
            ..Self::default()
        }
    }

    /// Returns whether the failing case passes, or `None` if the experiment shows nothing.
    fn attempt(
        &self,
        result: &CheckReport,
        restatement: Restatement,
        experimenter: &dyn Experimenter,
    ) -> Option<bool> {
        let suits = match &self.survey {
            Some(survey) => self.control != Control::Passed && survey.suits(restatement),
            None => result.failure.is_none(),
        };
        let experiment = Experiment {
            solver: self.solver,
            restatement: Some(restatement),
        };
        let trial = suits.then(|| experimenter.run(&result.name, experiment))??;
        // A check may excuse a refusal, and then passes without having tested anything.
        let refusals = self.survey.as_ref().map_or(0, |survey| survey.refusals);
        if trial.survey.refusals > refusals || !trial.survey.suits(restatement) {
            return None;
        }
        match trial.outcome {
            Ok(()) => Some(true),
            // A later case, which was not restated, may show the same mistake.
            Err(Stop::Failed(failure)) => {
                Some(self.solver.is_some() && failure.solver > self.solver)
            }
            Err(Stop::NotRun(_)) => None,
        }
    }
}

pub(super) fn is_sequence(result: &CheckReport) -> bool {
    result.name.starts_with("sequences::")
}

fn has_same_numbers(first: &Failure, second: &Failure) -> bool {
    first.expected == second.expected && first.observed == second.observed
}
