//! The list of outcomes that users commit as a snapshot.

use super::{CheckReport, Report};

/// The checks of release 0.1, one name on each line. Never add to it: users' snapshots hold
/// exactly these.
const RELEASED_CHECKS: &str = include_str!("released_checks.txt");

impl Report {
    /// The verdict and the checks' outcomes, one to a line, with nothing that varies between runs.
    /// This is what [`assert_outcomes_snapshot!`](crate::assert_outcomes_snapshot) keeps.
    ///
    /// A check that was added after release 0.1 is listed only if it applies and did not pass, so
    /// a newer kit changes a snapshot only when it has found something.
    pub fn outcomes(&self) -> String {
        let mut checks: Vec<&CheckReport> = self.checks.iter().filter(|it| is_listed(it)).collect();
        checks.sort_by_key(|check| &check.name);
        let line = |check: &CheckReport| format!("{:<12} {}\n", check.outcome, check.name);
        let lines: String = checks.into_iter().map(line).collect();
        format!("verdict: {}\n\n{lines}", self.verdict_text())
    }
}

fn is_listed(check: &CheckReport) -> bool {
    check.is_miss() || RELEASED_CHECKS.lines().any(|name| name == check.name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Check;
    use crate::report::CheckOutcome::{self, NotDeclared, Passed};

    #[test]
    fn a_later_check_is_listed_only_if_it_applies_and_did_not_pass() {
        for outcome in CheckOutcome::ALL {
            let listed = |name| {
                let mut result = CheckReport::passed(&Check::new("CALL-1", name, "", |_| Ok(())));
                result.outcome = outcome;
                is_listed(&result)
            };
            assert!(listed("factory::creates_a_solver"));
            assert_eq!(
                listed("added::later"),
                !matches!(outcome, Passed | NotDeclared)
            );
        }
    }
}
