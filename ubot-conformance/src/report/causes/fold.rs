//! Groups the failures that probably have one cause, so that it is reported once.

use std::cmp::Reverse;

use super::findings::{Finding, Strength};
use super::inquiry::{Inquiry, is_sequence};
use crate::checks::Check;
use crate::contract::{Level, Rule};
use crate::report::{CheckOutcome, CheckReport};
use crate::subject::Restatement;

/// A check that failed, crashed or timed out.
pub(super) struct Fault<'a> {
    /// Its place among the run's results.
    pub(super) index: usize,
    pub(super) check: &'a Check,
    pub(super) result: CheckReport,
    pub(super) inquiry: Option<Inquiry>,
    pub(super) finding: Option<&'static Finding>,
}

impl<'a> Fault<'a> {
    pub(super) fn new(index: usize, check: &'a Check, result: CheckReport) -> Self {
        Self {
            index,
            check,
            result,
            inquiry: None,
            finding: None,
        }
    }

    /// The rule that was broken.
    pub(super) fn rule(&self) -> &'static str {
        self.result.rules[0]
    }

    pub(super) fn strength(&self) -> Option<Strength> {
        self.finding.map(|finding| finding.strength)
    }

    pub(super) fn is_measured(&self) -> bool {
        self.result
            .failure
            .as_ref()
            .is_some_and(|it| it.is_measured)
    }

    /// Whether the check has found its cause by a sweep or a variation of its own.
    pub(super) fn is_examined(&self) -> bool {
        self.result
            .failure
            .as_ref()
            .is_some_and(|it| it.is_examined)
    }

    /// Whether the check was written for the rule that it found broken.
    fn is_on_topic(&self) -> bool {
        !self.is_broad() && self.check.rules.iter().any(|rule| rule.name == self.rule())
    }

    /// Whether experiments can say something. A sweep has made its own, the host's solvers are not
    /// monitored, illegal input has no other legal form, and a hang would use up the time.
    pub(super) fn is_repeatable(&self) -> bool {
        !self.is_examined()
            && !self.check.name.starts_with("host::")
            && !self.check.sends_illegal_input
            && self.result.outcome != CheckOutcome::TimedOut
    }

    /// Whether the check uses much of the contract at once.
    pub(super) fn is_broad(&self) -> bool {
        let name = &self.check.name;
        let is_leak = name.starts_with("resources::") && self.is_measured();
        name.starts_with("host::")
            || name.contains("_in_every_form")
            || name.contains("first_64_bodies")
            || is_sequence(&self.result)
            || name.starts_with("resources::") && !is_leak
            // These are aimed at one rule, and meet many others on the way.
            || (name.starts_with("determinism::") || name.contains("busy"))
                && self.rule() != self.check.rules[0].name
    }

    /// Whether the failure needs no collision, so that no mistake in collisions explains it. Any
    /// mistake in a shape changes the inertia, and leaks come with any mistake that keeps something.
    fn is_isolated(&self) -> bool {
        self.is_on_topic()
            && self.result.failure.is_some()
            && !self.check.collides()
            && !self.check.name.contains("busy")
            && !matches!(self.rule(), "UNIT-5" | "CALL-9" | "DET-1")
    }

    /// Whether the check has measured a condition that its own rule's failure needs.
    pub(super) fn has_its_condition(&self) -> bool {
        self.is_examined() && self.is_on_topic()
    }

    /// Whether the check is broad, or failed before it came to its own rule.
    fn is_indirect(&self) -> bool {
        // A core rule is broken in whatever check it shows.
        let is_aside = |rule: &Rule| rule != self.check.rules[0] && !rule.is_core();
        self.is_broad() || Rule::find(self.rule()).is_some_and(is_aside)
    }

    fn rests_on(&self, basis: &str) -> bool {
        // A new body's state shows any mistake in the hand-over, which has rules of its own.
        let is_of_a_new_body = self.rule() == "CALL-3"
            && ["new_body_has", "any_body_has"]
                .iter()
                .any(|it| self.check.name.contains(it));
        // On wrong shapes or floors bodies topple in the busy scene, and its runs differ by chance.
        let is_busy = self.check.name.contains("busy");
        is_of_a_new_body && matches!(basis, "UNIT-1" | "UNIT-2" | "UNIT-3")
            || is_busy && matches!(basis, "SHAPE-2" | "SHAPE-3" | "SHAPE-4" | "SHAPE-6")
            || is_busy && matches!(basis, "SCENE-1" | "SCENE-5" | "SCENE-6")
            || Rule::find(self.rule()).is_some_and(|rule| rule.rests_on.contains(&basis))
    }
}

/// The root of each fault, by their indices. A root is its own.
pub(super) struct Groups(Vec<usize>);

impl Groups {
    pub(super) fn root_of(&self, fault: usize) -> usize {
        self.0[fault]
    }

    pub(super) fn followers(&self, root: usize) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |it| *it != root && self.0[*it] == root)
    }

    /// Puts a root and its followers under another root.
    pub(super) fn attach(&mut self, root: usize, to: usize) {
        self.0
            .iter_mut()
            .filter(|it| **it == root)
            .for_each(|it| *it = to);
    }

    /// Makes `new` the root of the group of `old`. If it is in another group, the two merge.
    pub(super) fn replace_root(&mut self, old: usize, new: usize) {
        self.attach(self.root_of(new), new);
        self.attach(old, new);
    }

    /// The roots in the order of the report: first a mistake that an experiment has named, then a
    /// failure that needs no collision, and then
    /// the one that explains most. A failure at ordinary values counts for more than any number at
    /// the end of a range, since a mistake of the first kind gives those too.
    pub(super) fn ranked_roots(&self, faults: &[Fault]) -> Vec<usize> {
        let mut roots: Vec<usize> = (0..faults.len()).filter(|it| self.0[*it] == *it).collect();
        roots.sort_by_cached_key(|&root| {
            let fault = &faults[root];
            let group = || self.followers(root).chain([root]).map(|it| &faults[it]);
            let ordinary = group().filter(|it| !it.is_examined() && !it.is_broad());
            (
                !fault.result.is_binding,
                fault.strength() != Some(Strength::Names),
                !fault.result.is_binding && faults.iter().any(|it| fault.rests_on(it.rule())),
                !fault.is_isolated(),
                Reverse(ordinary.count()),
                fault.is_broad(),
                !fault.is_measured(),
                Reverse(group().count()),
            )
        });
        roots
    }

    /// Where a root has only a guess, a failure of its rule whose condition is measured takes over.
    pub(super) fn prefer_measured_conditions(&mut self, faults: &[Fault]) {
        for root in self.ranked_roots(faults) {
            let fault = &faults[root];
            // If another kind of shape is a cure too, a measured condition tells which matters.
            let cures = fault.inquiry.iter().flat_map(|it| &it.cures);
            let is_ambiguous = cures.copied().any(Restatement::replaces_a_shape);
            let is_explained = fault.is_measured()
                || fault.finding.is_some_and(|it| match it.strength {
                    Strength::Names => true,
                    Strength::Narrows => !(it.rules.is_empty() && is_ambiguous),
                    Strength::Hints => false,
                });
            // A failure in a check of another rule, or in a sequence, yields to any such check too.
            let yields = !fault.is_on_topic()
                && !fault.is_examined()
                && fault.strength() != Some(Strength::Names);
            let has_condition = |it: &Fault| {
                it.has_its_condition()
                    || yields && it.is_examined() && (fault.is_broad() || !it.is_broad())
            };
            let is_better =
                |at: &usize| faults[*at].rule() == fault.rule() && has_condition(&faults[*at]);
            let is_silent = fault.result.cause().is_none() && fault.finding.is_none();
            let explains = |at: &usize| is_silent && faults[*at].is_examined();
            let better = (self.followers(root).find(is_better))
                .or_else(|| self.followers(root).find(explains));
            if let Some(better) = better.filter(|_| !is_explained || fault.is_broad()) {
                self.replace_root(root, better);
            }
        }
    }

    /// Attaches each root, with its followers, to an earlier root in `order` that explains it.
    fn link(&mut self, faults: &[Fault], order: &[usize], explains: fn(&Fault, &Fault) -> bool) {
        for (place, &at) in order.iter().enumerate() {
            let is_root = |fault: usize| self.0[fault] == fault;
            let earlier = order[..place].iter().copied();
            let root = earlier
                .filter(|&root| {
                    is_root(root) && is_root(at) && explains(&faults[root], &faults[at])
                })
                .min_by_key(|&root| faults[root].rule() != faults[at].rule());
            if let Some(root) = root {
                self.attach(at, root);
            }
        }
    }
}

/// `faults` is in the order of the catalogue.
pub(super) fn fold(catalogue: &[Check], faults: &[Fault]) -> Groups {
    let mut order: Vec<usize> = (0..faults.len()).collect();
    let mut groups = Groups(order.clone());
    // The best root is a breach, in a simple check that others rest on, at ordinary values.
    order.sort_by_cached_key(|&at| {
        let fault = &faults[at];
        let is_foundation = catalogue.iter().any(|other| other.rests_on(fault.check));
        (
            !fault.result.is_binding,
            !is_foundation || fault.is_broad(),
            fault.is_broad(),
            fault.is_broad() && faults.iter().any(|basis| fault.rests_on(basis.rule())),
            !is_about_its_crash(fault),
            fault.is_examined(),
            fault.check.needs.len(),
            fault.result.cause().is_none(),
        )
    });
    groups.link(faults, &order, have_one_symptom);

    // Of the roots that remain, the best shows the most basic rule in the most direct way.
    let is_shown = |at: &usize| groups.root_of(*at) == *at && !faults[*at].is_indirect();
    let shown: Vec<usize> = order.iter().copied().filter(is_shown).collect();
    order.sort_by_cached_key(|&at| {
        let fault = &faults[at];
        let has_basis = shown
            .iter()
            .any(|basis| fault.rests_on(faults[*basis].rule()));
        (!fault.result.is_binding, fault.is_indirect(), has_basis)
    });
    groups.link(faults, &order, rule_explains);

    // A repeated handle, for one, ends any check. The check of its own rule describes it best.
    for root in 0..faults.len() {
        let fault = &faults[root];
        let is_better =
            |at: &usize| faults[*at].rule() == fault.rule() && faults[*at].is_on_topic();
        let better = groups
            .followers(root)
            .filter(is_better)
            .min_by_key(|at| faults[*at].is_examined());
        if let Some(better) = better.filter(|_| !fault.is_on_topic() && !fault.is_measured()) {
            groups.replace_root(root, better);
        }
    }
    groups
}

/// Whether the check is one of the callback that crashed, or did not crash.
fn is_about_its_crash(fault: &Fault) -> bool {
    let in_the_factory = fault.result.callback.as_deref() == Some("create_solver");
    !in_the_factory || fault.check.rules[0].name == "FACTORY-3"
}

fn have_one_symptom(root: &Fault, fault: &Fault) -> bool {
    match (&root.result.failure, &fault.result.failure) {
        (None, None) => {
            root.result.outcome == fault.result.outcome
                && root.result.callback == fault.result.callback
        }
        (Some(first), Some(second)) => {
            let are_peers =
                root.check.rests_on(fault.check) && root.check.needs == fault.check.needs;
            let are_variants = stem(&root.check.name) == stem(&fault.check.name);
            fault.check.rests_on(root.check)
                || are_peers
                || (first.cause == second.cause && (first.cause.is_some() || are_variants))
                || (first.rule == second.rule
                    && (first.observed == second.observed || second.cause.is_none()))
        }
        // A crash and a wrong number are two faults.
        _ => false,
    }
}

/// Warnings are left apart: each takes few lines, and an engine often has several for one rule.
fn rule_explains(root: &Fault, fault: &Fault) -> bool {
    let is_must_failure =
        |it: &Fault| it.result.failure.is_some() && it.result.level == Level::Must;
    // A witness is the simplest check of its capability, so only its own rule can explain it.
    let is_secondary =
        fault.check.witness.is_none() && (fault.rests_on(root.rule()) || fault.is_indirect());
    is_must_failure(root) && is_must_failure(fault) && (root.rule() == fault.rule() || is_secondary)
}

/// A check's name without its variant.
pub(super) fn stem(name: &str) -> &str {
    name.match_indices("::")
        .nth(1)
        .map_or(name, |(end, _)| &name[..end])
}
