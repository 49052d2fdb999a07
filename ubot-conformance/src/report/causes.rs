//! Finds the failures that only repeat another, so that one cause is told once.

use std::cmp::Reverse;

use super::{CheckOutcome, CheckReport, Report};
use crate::checks::Check;
use crate::contract::{Level, Rule};

type Fault<'a> = (&'a Check, &'a CheckReport);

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

    link(&mut faults, have_one_symptom);

    // Of those that are left, the best to tell shows the most basic rule in the most direct way.
    let shown = faults
        .iter()
        .filter(|(check, result)| result.follows.is_none() && !is_indirect((check, result)));
    let shown: Vec<&str> = shown.map(|(_, result)| result.rules[0]).collect();
    faults.sort_by_cached_key(|(check, result)| {
        let has_basis = shown.iter().any(|rule| is_basis_of(rule, result.rules[0]));
        (!result.is_binding, is_indirect((check, result)), has_basis)
    });
    link(&mut faults, rule_explains);
}

/// Lays each fault that follows none, with those that follow it, to an earlier one that explains it.
fn link(faults: &mut [(&Check, &mut CheckReport)], explains: fn(Fault, Fault) -> bool) {
    for index in 0..faults.len() {
        let (check, result) = &faults[index];
        let root = faults[..index]
            .iter()
            .filter(|(_, root)| root.follows.is_none() && result.follows.is_none())
            .filter(|(root_check, root)| explains((root_check, root), (check, result)))
            .min_by_key(|(_, root)| root.rules[0] != result.rules[0]);
        let Some((_, root)) = root else {
            continue;
        };
        let (name, root) = (result.name.clone(), root.name.clone());
        for (_, other) in faults.iter_mut() {
            if other.name == name || other.follows.as_ref() == Some(&name) {
                other.follows = Some(root.clone());
            }
        }
    }
}

/// Warnings are left apart: each takes one line, and an engine often has several for one rule.
fn rule_explains((_, root): Fault, (check, result): Fault) -> bool {
    let is_must_failure = |it: &CheckReport| it.failure.is_some() && it.level == Level::Must;
    let (basis, rule) = (root.rules[0], result.rules[0]);
    // A witness is the simplest check of its capability, so nothing but its like stands before it.
    let is_secondary =
        check.witness.is_none() && (is_basis_of(basis, rule) || is_indirect((check, result)));
    is_must_failure(root) && is_must_failure(result) && (basis == rule || is_secondary)
}

/// Whether the checks of `rule` take `basis` for granted.
fn is_basis_of(basis: &str, rule: &str) -> bool {
    Rule::find(rule).is_some_and(|rule| rule.rests_on.contains(&basis))
}

/// Whether the check uses much of the contract at once, or failed before it came to its own rule.
fn is_indirect((check, result): Fault) -> bool {
    let is_broad = check.name.starts_with("host::") || check.name.starts_with("sequences::");
    // A core rule is broken in whatever check it shows.
    let is_aside = |rule: &Rule| rule != check.rules[0] && !rule.is_core();
    is_broad || Rule::find(result.rules[0]).is_some_and(is_aside)
}

fn have_one_symptom((root_check, root): Fault, (check, result): Fault) -> bool {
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
