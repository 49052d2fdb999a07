//! Finds the mistake behind a run's failures, so that the first cause shown is the one to fix.
//!
//! `fold` attaches each failure to a more basic one that explains it. `search` gives the roots an
//! `inquiry`, which reruns the check with one feature of its scene taken away at a time. `findings`
//! says what each result means, and `wording` writes that into the report. No outcome changes.

mod findings;
mod fold;
mod inquiry;
mod search;
mod wording;

use self::fold::Fault;
pub(crate) use self::inquiry::Experimenter;
use self::search::Search;
use super::{CheckOutcome, CheckReport, Report};
use crate::checks::Check;

/// Sets the cause, the evidence, `follows` and `rank` of each fault in `results`.
pub(crate) fn explain(
    catalogue: &[Check],
    results: &mut [CheckReport],
    experimenter: Option<&dyn Experimenter>,
) {
    let check_of = |result: &CheckReport| catalogue.iter().find(|check| check.name == result.name);
    for result in results.iter_mut().filter(|it| it.outcome.is_fault()) {
        wording::quote_the_backend(result);
    }
    let mut faults: Vec<Fault> = Vec::new();
    for (index, result) in results.iter().enumerate() {
        if let Some(check) = check_of(result).filter(|_| result.outcome.is_fault()) {
            faults.push(Fault::new(index, check, result.clone()));
        }
    }
    let mut groups = fold::fold(catalogue, &faults);
    if let Some(experimenter) = experimenter {
        let mut search = Search {
            faults: &mut faults,
            groups: &mut groups,
            results,
            experimenter,
        };
        search.examine_roots();
    }

    groups.prefer_measured_conditions(&faults);
    let roots = groups.ranked_roots(&faults);
    for (at, fault) in faults.iter().enumerate() {
        let root = groups.root_of(at);
        let followers: Vec<&Fault> = groups.followers(at).map(|it| &faults[it]).collect();
        let (cause, mut evidence) = wording::conclusion(fault, &followers);
        if root == at {
            evidence.extend(wording::passing_variants(fault, results));
            evidence.extend(wording::other_causes(fault, cause.as_deref(), &followers));
        }
        let result = &mut results[fault.index];
        result.follows = (root != at).then(|| faults[root].result.name.clone());
        result.rank = roots.iter().position(|it| *it == root).unwrap_or_default();
        result.conclude(wording::with_the_case(fault, cause), evidence);
    }
}

impl Report {
    /// The breaches, or the warnings, that follow from no other. The likeliest cause is first.
    pub(super) fn roots(&self, binding: bool) -> Vec<&CheckReport> {
        let mut roots: Vec<&CheckReport> = self.checks.iter().collect();
        roots.retain(|c| c.outcome.is_fault() && c.follows.is_none() && c.is_binding == binding);
        roots.sort_by_key(|root| root.rank);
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
