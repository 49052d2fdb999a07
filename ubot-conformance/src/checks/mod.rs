//! Every check, one module for each family of rules.

mod check;

pub(crate) use check::Check;

use crate::outcome::{Failure, Outcome, Stop};
use crate::subject::Subject;

/// All checks, whatever the backend, from the most basic to the least.
pub(crate) fn catalogue() -> Vec<Check> {
    let mut checks = vec![Check::new(
        "FACTORY-3",
        "factory::creates_a_solver",
        "The factory makes a solver for an ordinary world.",
        |subject| match subject.factory().create_solver(&subject.world) {
            Ok(_) => Ok(()),
            Err(error) => Err(Failure::new(
                "FACTORY-3",
                "A solver was asked for.",
                "a solver",
                error.to_string(),
            )
            .into()),
        },
    )];
    checks.extend(crate::sequences::checks());
    for (order, check) in checks.iter_mut().enumerate() {
        check.order = order;
    }
    checks
}

/// Runs a fixed scene and hashes the bits of its states. DET-1 compares it between processes.
pub(crate) fn state_digest(_subject: &Subject) -> Outcome<u64> {
    Err(Stop::NotRun("no scene is defined".to_owned()))
}
