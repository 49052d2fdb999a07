//! Chooses the failures to experiment on, and moves each root to where the experiments point.

use std::collections::BTreeSet;

use super::findings::{self, Strength};
use super::fold::{Fault, Groups};
use super::inquiry::{Experimenter, Inquiry};
use crate::report::CheckReport;

/// How many roots are examined. A backend with more mistakes shows them in its next run.
const MOST_ROOTS: usize = 6;

/// How many other failures are tried as a better root.
const MOST_CANDIDATES: usize = 3;

pub(super) struct Search<'a, 'checks> {
    pub(super) faults: &'a mut [Fault<'checks>],
    pub(super) groups: &'a mut Groups,
    /// Of the whole run, the passed checks included.
    pub(super) results: &'a [CheckReport],
    pub(super) experimenter: &'a dyn Experimenter,
}

impl Search<'_, '_> {
    /// Goes in the order of the report. A failure that takes over as a root is examined in turn.
    pub(super) fn examine_roots(&mut self) {
        for _ in 0..MOST_ROOTS {
            let mut roots = self.groups.ranked_roots(self.faults).into_iter();
            let Some(mut root) = roots.find(|it| self.is_open(*it)) else {
                return;
            };
            self.examine(root);
            if let Some(follower) = self.named_by_a_follower(root) {
                self.groups.replace_root(root, follower);
                root = follower;
            }
            if let Some(other) = self.with_the_same_finding(root) {
                self.groups.attach(root, self.groups.root_of(other));
            } else if let Some(better) = self.more_direct(root) {
                self.groups.replace_root(root, better);
            }
        }
    }

    /// A backend that passes pays nothing, so a warning is examined only when it is run alone.
    fn is_open(&self, at: usize) -> bool {
        let fault = &self.faults[at];
        fault.inquiry.is_none()
            && fault.is_repeatable()
            && (fault.result.is_binding || self.results.len() == 1)
    }

    fn examine(&mut self, at: usize) {
        let inquiry = Inquiry::run(&self.faults[at].result, self.experimenter);
        self.faults[at].finding = findings::best(self.faults[at].rule(), &inquiry, self.results);
        self.faults[at].inquiry = Some(inquiry);
    }

    /// If the root has shown little, a folded failure of its rule whose experiments name the mistake.
    fn named_by_a_follower(&mut self, root: usize) -> Option<usize> {
        let fault = &self.faults[root];
        if fault.is_measured() || fault.strength().is_some_and(|it| it != Strength::Hints) {
            return None;
        }
        // One for each other guess, since checks with one guess have much the same scene.
        let mut guesses = BTreeSet::from([None, fault.result.cause()]);
        let candidates = self.groups.followers(root).filter(|&at| {
            let other = &self.faults[at];
            other.rule() == fault.rule() && self.is_open(at) && guesses.insert(other.result.cause())
        });
        let candidates: Vec<usize> = candidates.take(MOST_CANDIDATES).collect();
        candidates.into_iter().find(|&at| {
            self.examine(at);
            self.faults[at].strength() == Some(Strength::Names)
        })
    }

    /// A failure in another group.
    fn with_the_same_finding(&self, root: usize) -> Option<usize> {
        let cause = self.faults[root].finding?.cause;
        (0..self.faults.len()).find(|&at| {
            self.groups.root_of(at) != root
                && self.faults[at].finding.is_some_and(|it| it.cause == cause)
        })
    }

    /// A failure under the rule that the root's finding points to, which the same change cures.
    fn more_direct(&self, root: usize) -> Option<usize> {
        let finding = self.faults[root].finding?;
        let is_direct = |at: usize| finding.rules.contains(&self.faults[at].rule());
        if is_direct(root) {
            return None;
        }
        let mut candidates: Vec<usize> = (0..self.faults.len())
            .filter(|&at| is_direct(at) && self.is_open(at))
            .collect();
        candidates.sort_by_key(|&at| (self.faults[at].is_broad(), self.groups.root_of(at) != at));
        let is_cured = |at: &usize| {
            let cure = finding.cures.first();
            cure.is_none_or(|cure| {
                Inquiry::cures(&self.faults[*at].result, *cure, self.experimenter)
            })
        };
        let cured = candidates.into_iter().take(MOST_CANDIDATES).find(is_cured);
        // A kind of shape may be wrong only under a condition, which one of its checks has measured.
        let is_conditional = |at: &usize| {
            finding.strength != Strength::Narrows
                && is_direct(*at)
                && self.faults[*at].is_examined()
        };
        let mut conditional = (0..self.faults.len()).filter(is_conditional);
        let is_own = |at: &usize| self.faults[*at].check.rules[0].name == self.faults[*at].rule();
        cured.or_else(|| conditional.find(is_own))
    }
}
