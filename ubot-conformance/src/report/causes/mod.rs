//! Finds the mistake behind a run's failures, so that the first cause shown is the one to fix.
//!
//! `fold` attaches each failure to a more basic one that explains it. The roots that remain get an
//! `inquiry`, which reruns the check with one feature of its scene taken away at a time. `findings`
//! says what each result means, and `wording` writes that into the report. No outcome changes.

mod findings;
mod fold;
mod inquiry;
mod wording;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use self::findings::Strength;
use self::fold::{Fault, Groups};
pub(crate) use self::inquiry::Experimenter;
use self::inquiry::Inquiry;
use super::{CheckOutcome, CheckReport, Report};
use crate::checks::Check;

/// How many failures get an inquiry. A backend with more mistakes shows them in its next run.
const MOST_INQUIRIES: usize = 6;

/// How many failures are tried in the search for one that shows a finding more directly.
const MOST_CANDIDATES: usize = 3;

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
        // A backend that passes pays nothing: a warning is examined only when it is rerun alone.
        let is_wanted = |fault: &Fault| fault.result.is_binding || results.len() == 1;
        investigate(&mut faults, &mut groups, experimenter, is_wanted);
    }

    let roots = groups.ranked_roots(&faults);
    for (at, fault) in faults.iter().enumerate() {
        let root = groups.root_of(at);
        let followers: Vec<&Fault> = groups.followers(at).map(|it| &faults[it]).collect();
        let (cause, mut evidence) = wording::conclusion(fault, &followers);
        if root == at {
            evidence.extend(wording::passing_variants(fault, results));
            evidence.extend(wording::other_causes(cause.as_deref(), &followers));
        }
        let result = &mut results[fault.index];
        result.follows = (root != at).then(|| faults[root].result.name.clone());
        result.rank = roots.iter().position(|it| *it == root).unwrap_or_default();
        result.conclude(cause, evidence);
    }
}

/// Examines the roots, the first one first. Where an experiment points to another rule, a failure
/// of that rule takes over as the root, and is examined in turn.
fn investigate(
    faults: &mut [Fault],
    groups: &mut Groups,
    experimenter: &dyn Experimenter,
    is_wanted: impl Fn(&Fault) -> bool,
) {
    for _ in 0..MOST_INQUIRIES {
        let is_open =
            |fault: &Fault| fault.inquiry.is_none() && fault.is_repeatable() && is_wanted(fault);
        let mut roots = groups.ranked_roots(faults).into_iter();
        let Some(root) = roots.find(|it| is_open(&faults[*it])) else {
            return;
        };
        examine(faults, root, experimenter);
        let root = match named_by_a_follower(faults, groups, root, experimenter) {
            Some(follower) => {
                groups.replace_root(root, follower);
                follower
            }
            None => root,
        };

        let cause = |fault: &Fault| fault.finding().map(|finding| finding.cause);
        let mut others = (0..faults.len()).filter(|it| groups.root_of(*it) != root);
        if let Some(same) = others
            .find(|it| cause(&faults[root]).is_some_and(|own| cause(&faults[*it]) == Some(own)))
        {
            groups.attach(root, groups.root_of(same));
        } else if let Some(better) = more_direct(faults, groups, root, experimenter) {
            groups.replace_root(root, better);
        }
    }
}

fn examine(faults: &mut [Fault], at: usize, experimenter: &dyn Experimenter) {
    let mut inquiry = Inquiry::run(&faults[at].result, experimenter);
    let is_broken = |rule: &str| faults.iter().any(|fault| fault.rule() == rule);
    inquiry.finding = findings::best(&inquiry, is_broken);
    faults[at].inquiry = Some(inquiry);
}

/// If the root has shown little, a folded failure of its rule whose experiments name the mistake.
fn named_by_a_follower(
    faults: &mut [Fault],
    groups: &Groups,
    root: usize,
    experimenter: &dyn Experimenter,
) -> Option<usize> {
    if faults[root].is_measured()
        || faults[root]
            .strength()
            .is_some_and(|it| it != Strength::Hints)
    {
        return None;
    }
    let is_candidate = |fault: &Fault| {
        fault.rule() == faults[root].rule() && fault.inquiry.is_none() && fault.is_repeatable()
    };
    // One for each other guess, since checks with one guess have much the same scene.
    let mut guesses = BTreeSet::from([None, faults[root].result.cause()]);
    let candidates = groups
        .followers(root)
        .filter(|it| is_candidate(&faults[*it]) && guesses.insert(faults[*it].result.cause()));
    let candidates: Vec<usize> = candidates.take(MOST_CANDIDATES).collect();
    candidates.into_iter().find(|&at| {
        examine(faults, at, experimenter);
        faults[at].strength() == Some(Strength::Names)
    })
}

/// A failure under the rule that the root's finding points to, which the same change cures.
fn more_direct(
    faults: &[Fault],
    groups: &Groups,
    root: usize,
    experimenter: &dyn Experimenter,
) -> Option<usize> {
    let finding = faults[root].finding()?;
    if finding.rules.contains(&faults[root].rule()) {
        return None;
    }
    let is_candidate = |fault: &Fault| {
        finding.rules.contains(&fault.rule())
            && fault.inquiry.is_none()
            && fault.result.is_binding == faults[root].result.is_binding
            && fault.is_repeatable()
    };
    let mut candidates: Vec<usize> = (0..faults.len())
        .filter(|it| is_candidate(&faults[*it]))
        .collect();
    candidates.sort_by_key(|it| {
        (
            groups.root_of(*it) != *it,
            Reverse(faults[*it].is_measured()),
        )
    });
    let is_cured = |at: &usize| {
        let cure = finding.cures.first();
        cure.is_none_or(|cure| Inquiry::cures(&faults[*at].result, *cure, experimenter))
    };
    candidates.into_iter().take(MOST_CANDIDATES).find(is_cured)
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
