//! Runs a scene in its ordinary case, and then with one thing changed at a time.

use super::with_measured_cause;
use crate::contract::{Outcome, Stop, THIS_RULE};

/// What a case changes, as a clause, and the change.
pub(crate) type Departure<Case> = (&'static str, fn(&mut Case));

/// A failure in the `ordinary` case is returned as it is. Any other has its change as its cause,
/// and then `mistake`.
pub(crate) fn for_each_departure<Case: Clone>(
    ordinary: Case,
    departures: &[Departure<Case>],
    mistake: &str,
    scene: impl Fn(Case) -> Outcome,
) -> Outcome {
    scene(ordinary.clone())?;
    departures.iter().try_for_each(|(clause, change)| {
        let mut case = ordinary.clone();
        change(&mut case);
        only_when(scene(case), clause, mistake)
    })
}

/// Sets the condition that a failure needs as its cause. `mistake` is about the running check's
/// rule, so the breach of another keeps its own explanation.
pub(crate) fn only_when(outcome: Outcome, condition: &str, mistake: &str) -> Outcome {
    let own = match &outcome {
        Err(Stop::Failed(failure)) if failure.rule != THIS_RULE => failure.cause.as_deref(),
        _ => None,
    };
    let cause = format!("It fails only when {condition}. {}", own.unwrap_or(mistake));
    with_measured_cause(outcome, &cause)
}
