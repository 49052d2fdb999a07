//! Backends with one fault each. Only the checks of the rule that it breaks are run on one.

mod caches;
mod calls;
mod cases;
mod compounds;
mod conditions;
mod contact_ranges;
mod crowds;
mod encounters;
mod factory;
mod first_causes;
mod handles;
mod isolated;
mod mass;
mod mixed;
mod motion;
mod narrow;
mod paths;
mod physics;
mod ranges;
mod reports;
mod scene;
mod shapes;
mod units;
mod variations;

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use ubot_conformance::{CheckOutcome, CheckReport, Probe, Report, Suite};
use ubot_physics_api::Capabilities;

use crate::rig::{Rig, rig};

const SHOULD_RULES: [&str; 7] = [
    "FACTORY-5",
    "CALL-11",
    "UNIT-7",
    "SHAPE-9",
    "SCENE-8",
    "SCENE-9",
    "SCENE-11",
];

/// For a fault that breaks whichever rule is being checked.
const ANY_RULE: &str = "any rule";

struct Fault {
    rule: &'static str,
    what: &'static str,
    backend: Rig,
    probe: Option<Probe>,
    /// Which checks to run, if not those of the rule.
    filter: Option<&'static str>,
    /// Words that a failure has to hold.
    diagnosis: &'static str,
}

fn fault(rule: &'static str, what: &'static str, backend: Rig) -> Fault {
    Fault {
        rule,
        what,
        backend,
        probe: None,
        filter: None,
        diagnosis: "",
    }
}

impl Fault {
    fn diagnosed(self, diagnosis: &'static str) -> Self {
        Self { diagnosis, ..self }
    }

    fn found_by(self, filter: &'static str) -> Self {
        Self {
            filter: Some(filter),
            ..self
        }
    }

    fn with_probe(self, probe: Probe) -> Self {
        Self {
            probe: Some(probe),
            ..self
        }
    }

    fn suite(&self) -> Suite {
        self.suite_of(vec![self.filter.unwrap_or(self.rule)])
    }

    /// Leaves out the rule's sweeps, which are slow and have faults of their own.
    fn quick_suite(&self, catalogue: &Report) -> Suite {
        let sweeps = ["_any_", "::any_", "_in_every_form", "busy", "no_body_is"];
        let checks = catalogue.checks().iter();
        let names = checks
            .filter(|it| it.rules().contains(&self.rule))
            .map(CheckReport::name);
        let names = names.filter(|name| !sweeps.iter().any(|it| name.contains(it)));
        self.suite_of(self.filter.map_or_else(|| names.collect(), |it| vec![it]))
    }

    fn suite_of(&self, filters: Vec<&str>) -> Suite {
        let suite = filters
            .into_iter()
            .fold(Suite::new(self.backend.clone()), Suite::filter);
        self.probe.iter().cloned().fold(suite, Suite::probe)
    }

    /// The names of the checks that caught the fault, or why that is not good enough.
    fn caught_by(&self, report: &Report) -> Result<Vec<String>, String> {
        let Self {
            rule,
            what,
            diagnosis,
            ..
        } = self;
        let is_must = !SHOULD_RULES.contains(rule) && !rule.starts_with("PHYS");
        let failures: Vec<_> = report
            .checks()
            .iter()
            .filter(|check| {
                has_failed(check) && (*rule == ANY_RULE || check.rules().contains(rule))
            })
            .collect();
        let messages: Vec<_> = failures
            .iter()
            .filter_map(|check| check.message())
            .collect();
        if failures.is_empty() {
            Err(format!("{rule}, {what}: not caught"))
        } else if failures.iter().any(|check| check.fails_the_run()) != is_must {
            Err(format!(
                "{rule}, {what}: caught at the wrong level: {}",
                messages[0]
            ))
        } else if !messages.iter().any(|message| message.contains(diagnosis)) {
            Err(format!(
                "{rule}, {what}: no {diagnosis:?} in: {}",
                messages[0]
            ))
        } else {
            Ok(failures
                .iter()
                .map(|check| check.name().to_owned())
                .collect())
        }
    }
}

fn has_failed(check: &CheckReport) -> bool {
    matches!(
        check.outcome(),
        CheckOutcome::Failed | CheckOutcome::Crashed | CheckOutcome::TimedOut
    )
}

fn all_faults() -> Vec<Fault> {
    let families = [
        factory::faults,
        calls::faults,
        handles::faults,
        units::faults,
        mass::faults,
        shapes::faults,
        compounds::faults,
        scene::faults,
        reports::faults,
        motion::faults,
        paths::faults,
        physics::faults,
        narrow::faults,
        caches::faults,
        crowds::faults,
        ranges::faults,
        contact_ranges::faults,
        variations::faults,
        cases::faults,
        encounters::faults,
        mixed::faults,
        conditions::faults,
    ];
    families.into_iter().flat_map(|faults| faults()).collect()
}

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    let declaring_nothing = Suite::new(rig().declaring(Capabilities::NONE));
    let catalogue = declaring_nothing.in_process(true).run().unwrap();
    let queue = Mutex::new(all_faults());
    let next = || queue.lock().unwrap().pop();
    let work = || {
        let try_one = |fault: Fault| {
            fault.caught_by(
                &fault
                    .quick_suite(&catalogue)
                    .in_process(true)
                    .run()
                    .unwrap(),
            )
        };
        std::iter::from_fn(next).map(try_one).collect::<Vec<_>>()
    };
    let results =
        thread::scope(|scope| [scope.spawn(work), scope.spawn(work)].map(|it| it.join().unwrap()));

    let (mut catchers, mut problems) = (
        BTreeSet::from(isolated::CATCHERS.map(str::to_owned)),
        Vec::new(),
    );
    for result in results.into_iter().flatten() {
        result.map_or_else(
            |problem| problems.push(problem),
            |names| catchers.extend(names),
        );
    }
    let names = catalogue.checks().iter().map(CheckReport::name);
    // The random sequences and the extensions have faulty backends of their own.
    let families = || crate::ext::FAMILIES.iter().chain(&["sequences::"]);
    let is_proven_elsewhere = |name: &str| families().any(|family| name.starts_with(family));
    let idle = names.filter(|name| !catchers.contains(*name) && !is_proven_elsewhere(name));
    problems.extend(idle.map(|name| format!("{name} has caught nothing")));
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}
