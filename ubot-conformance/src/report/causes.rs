//! Finds the failures that only repeat another, so that one cause is told once.

use std::cmp::Reverse;

use super::{CheckOutcome, CheckReport, Report};
use crate::checks::Check;

/// Sets `follows` in each fault that probably has the cause of a more basic one. `results` is in
/// the order of the catalogue.
pub(crate) fn link_consequences(catalogue: &[Check], results: &mut [Option<CheckReport>]) {
    let faults = catalogue.iter().zip(results).filter_map(|(check, result)| {
        Some((
            check,
            result.as_mut().filter(|result| result.outcome.is_fault())?,
        ))
    });
    let mut faults: Vec<(&Check, &mut CheckReport)> = faults.collect();
    // The best to tell comes first: a breach, which others rest on, and which names its cause.
    faults.sort_by_cached_key(|(check, result)| {
        let is_foundation = catalogue.iter().any(|other| other.rests_on(check));
        let has_cause = result
            .failure
            .as_ref()
            .is_some_and(|failure| failure.cause.is_some());
        (
            !result.is_binding,
            !is_foundation,
            check.needs.len(),
            !has_cause,
        )
    });

    let mut roots: Vec<(&Check, &CheckReport)> = Vec::new();
    for (check, result) in faults {
        match roots
            .iter()
            .find(|root| share_a_cause(**root, (check, result)))
        {
            Some((_, root)) => result.follows = Some(root.name.clone()),
            None => roots.push((check, result)),
        }
    }
}

fn share_a_cause(
    (root_check, root): (&Check, &CheckReport),
    (check, result): (&Check, &CheckReport),
) -> bool {
    match (&root.failure, &result.failure) {
        (None, None) => root.outcome == result.outcome && root.callback == result.callback,
        (Some(first), Some(second)) => {
            let are_peers = root_check.rests_on(check) && root_check.needs == check.needs;
            let are_variants = stem(&root.name) == stem(&result.name);
            check.rests_on(root_check)
                || are_peers
                || (first.cause == second.cause && (first.cause.is_some() || are_variants))
                || (first.rule == second.rule
                    && (first.observed == second.observed || second.cause.is_none()))
        }
        // A crash and a wrong number are two faults.
        _ => false,
    }
}

/// A name without the parts that tell generated checks apart.
fn stem(name: &str) -> &str {
    name.match_indices("::")
        .nth(1)
        .map_or(name, |(end, _)| &name[..end])
}

impl Report {
    /// The breaches, or the warnings, that follow from no other. The one that explains most is first.
    pub(super) fn roots(&self, binding: bool) -> Vec<&CheckReport> {
        let mut roots: Vec<&CheckReport> = self.checks.iter().collect();
        roots.retain(|c| c.outcome.is_fault() && c.follows.is_none() && c.is_binding == binding);
        roots.sort_by_cached_key(|root| Reverse(self.consequences(root).len()));
        roots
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
            .filter(|c| c.outcome == CheckOutcome::NotRun)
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
