//! Runs faulty backends, each on the check that has to catch it.

use std::collections::BTreeSet;

use ubot_conformance::{CheckOutcome, CheckReport, Suite};
use ubot_physics_api::ext::Extensions;

use super::rig::{Rig, SOUND};

/// A check's name after its family, words that its failure has to hold, and a backend with one
/// mistake.
pub(super) type Fault = (&'static str, &'static str, Rig);

/// Asserts that each fault is caught and named, and that each check of `family` catches one.
pub(super) fn assert_all_are_caught(family: &str, suite: fn(Rig) -> Suite, faults: &[Fault]) {
    let run = |rig, filter: &str| suite(rig).filter(filter).in_process(true).run().unwrap();
    let (mut catchers, mut problems) = (BTreeSet::new(), Vec::new());
    for (number, &(name, words, rig)) in faults.iter().enumerate() {
        let report = run(rig, &format!("{family}::{name}"));
        for check in report.checks() {
            let message = check.message().unwrap_or_default();
            let is_advice = ["MODEL-9", "DRIVE-4"].contains(&check.rules()[0]);
            let is_caught =
                check.outcome() == CheckOutcome::Failed && check.fails_the_run() != is_advice;
            if !is_caught || !message.contains(words) {
                problems.push(format!(
                    "fault {number}: no {words:?} in {}: {message}",
                    check.name()
                ));
            }
            catchers.insert(check.name().to_owned());
        }
    }
    let listing = run(
        Rig {
            offer: Extensions::NONE,
            ..SOUND
        },
        &format!("{family}::"),
    );
    let names = listing.checks().iter().map(CheckReport::name);
    let idle = names.filter(|name| name.starts_with(family) && !catchers.contains(*name));
    problems.extend(idle.map(|name| format!("{name} has caught nothing")));
    assert!(problems.is_empty(), "\n{}", problems.join("\n\n"));
}
