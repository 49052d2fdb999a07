//! Runs faulty backends, each on the checks of the rule that it breaks.

use std::collections::BTreeSet;

use ubot_conformance::{CheckOutcome, CheckReport, Probe, Suite};
use ubot_physics_api::ext::Extensions;

use super::rig::{Rig, rig};

const SHOULD_RULES: [&str; 4] = ["EXT-3", "CONSTRAINT-3", "INPUT-3", "CONTACT-3"];

pub(super) struct Fault {
    rule: &'static str,
    what: &'static str,
    /// Words that the first failure's message has to hold.
    diagnosis: &'static str,
    backend: Rig,
    filter: &'static str,
    probe: Option<Probe>,
}

pub(super) fn fault(
    rule: &'static str,
    what: &'static str,
    diagnosis: &'static str,
    backend: Rig,
) -> Fault {
    Fault {
        rule,
        what,
        diagnosis,
        backend,
        filter: rule,
        probe: None,
    }
}

impl Fault {
    /// Runs only the checks with this text in their name, to save time.
    pub(super) fn found_by(self, filter: &'static str) -> Self {
        Self { filter, ..self }
    }

    pub(super) fn with_probe(self, probe: Probe) -> Self {
        Self {
            probe: Some(probe),
            ..self
        }
    }

    /// The names of the checks that caught the fault, or why that is not good enough.
    fn catchers(self) -> Result<Vec<String>, String> {
        let Self {
            rule,
            what,
            diagnosis,
            ..
        } = self;
        let suite = Suite::new(self.backend)
            .filter(self.filter)
            .in_process(true);
        let report = self
            .probe
            .into_iter()
            .fold(suite, Suite::probe)
            .run()
            .unwrap();
        let has_failed = |check: &&CheckReport| {
            matches!(
                check.outcome(),
                CheckOutcome::Failed | CheckOutcome::Crashed
            )
        };
        let failures: Vec<_> = report.checks().iter().filter(has_failed).collect();
        let first = failures
            .first()
            .ok_or(format!("{rule}, {what}: not caught"))?;
        let message = first.message().unwrap_or_default();
        let is_rule_right = first.rules()[0] == rule || first.outcome() == CheckOutcome::Crashed;
        if !is_rule_right || first.fails_the_run() == SHOULD_RULES.contains(&rule) {
            return Err(format!(
                "{rule}, {what}: caught as {:?}: {message}",
                first.rules()
            ));
        }
        if !message.contains(diagnosis) {
            return Err(format!(
                "{rule}, {what}: no {diagnosis:?} in {}: {message}",
                first.name()
            ));
        }
        Ok(failures
            .iter()
            .map(|check| check.name().to_owned())
            .collect())
    }
}

/// Asserts that each fault is caught and named, and that each check whose name starts with `family`
/// catches one.
pub(super) fn assert_all_are_caught(family: &str, faults: impl IntoIterator<Item = Fault>) {
    let (mut catchers, mut problems) = (BTreeSet::new(), Vec::new());
    for fault in faults {
        match fault.catchers() {
            Ok(names) => catchers.extend(names),
            Err(problem) => problems.push(problem),
        }
    }
    let listing = Suite::new(rig().on_offer(|| Extensions::NONE))
        .filter(family)
        .in_process(true)
        .run()
        .unwrap();
    let names = listing.checks().iter().map(CheckReport::name);
    let idle = names.filter(|name| name.starts_with(family) && !catchers.contains(*name));
    problems.extend(idle.map(|name| format!("{name} has caught nothing")));
    assert!(problems.is_empty(), "\n{}", problems.join("\n\n"));
}
