//! Finds the failures that only repeat an earlier one, so that one cause is told once.

use super::{CheckReport, Report};
use crate::checks::Check;

/// Sets `follows` in each result that has the same cause as an earlier one. `results` is in the
/// order of the catalogue, which runs from the most basic check to the least.
pub(crate) fn link_consequences(catalogue: &[Check], results: &mut [Option<CheckReport>]) {
    let mut roots: Vec<(&Check, &CheckReport)> = Vec::new();
    for (check, result) in catalogue.iter().zip(results) {
        let Some(result) = result.as_mut().filter(|result| result.outcome.is_fault()) else {
            continue;
        };
        // A warning must not hide a breach, nor be counted as one.
        let mut peers = roots
            .iter()
            .filter(|(_, root)| root.is_binding == result.is_binding);
        let root = peers.find(
            |(root_check, root)| match (&root.failure, &result.failure) {
                (None, None) => root.outcome == result.outcome && root.callback == result.callback,
                (Some(first), Some(second)) => {
                    let same_cause = first.cause == second.cause;
                    check.rests_on(root_check)
                        || (same_cause
                            && (first.cause.is_some() || stem(&root.name) == stem(&result.name)))
                        || (first.rule == second.rule && first.observed == second.observed)
                }
                // A crash and a wrong number are two faults.
                _ => false,
            },
        );
        match root {
            Some((_, root)) => result.follows = Some(root.name.clone()),
            None => roots.push((check, result)),
        }
    }
}

/// A name without the parts that tell generated checks apart.
fn stem(name: &str) -> &str {
    name.match_indices("::")
        .nth(1)
        .map_or(name, |(end, _)| &name[..end])
}

impl Report {
    /// The faults that follow from no other.
    pub(super) fn roots(&self) -> impl Iterator<Item = &CheckReport> {
        let is_root = |check: &&CheckReport| check.outcome.is_fault() && check.follows.is_none();
        self.checks.iter().filter(is_root)
    }

    pub(super) fn consequences<'a>(&'a self, root: &CheckReport) -> Vec<&'a CheckReport> {
        let follows = |check: &&CheckReport| check.follows.as_ref() == Some(&root.name);
        self.checks.iter().filter(follows).collect()
    }

    /// The checks that were not run, gathered by their reason.
    pub(super) fn not_run(&self) -> Vec<Vec<&CheckReport>> {
        let mut groups: Vec<Vec<&CheckReport>> = Vec::new();
        for check in self
            .checks
            .iter()
            .filter(|c| c.outcome == super::CheckOutcome::NotRun)
        {
            match groups
                .iter_mut()
                .find(|group| group[0].message == check.message)
            {
                Some(group) => group.push(check),
                None => groups.push(vec![check]),
            }
        }
        groups
    }
}
