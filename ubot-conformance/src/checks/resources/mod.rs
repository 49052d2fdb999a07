//! FACTORY-4 and CALL-9: memory, threads and open files do not grow with use.
//!
//! A `workload` repeats one cycle of calls that should leave the process as it was. The `meter` reads
//! the process's resources meanwhile, and `growth` tells a leak from a pool that fills.

mod growth;
mod meter;
mod workload;

use self::meter::Leak;
use self::workload::{Workload, shape_kinds};
use crate::checks::Check;
use crate::contract::{Because, Failure, Outcome, THIS_RULE};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(Check::new(
        "CALL-9",
        "resources::steps_leak_nothing",
        "One body is stepped and read thousands of times beside a moving one, while the process's memory, threads and \
         open files are measured.",
        |subject| expect_no_leak(subject, Workload::Poses),
    ));
    checks.push(Check::new(
        "CALL-9",
        "resources::bodies_leak_nothing",
        "Thousands of bodies are added, stepped and removed in turn, while the process's memory, \
         threads and open files are measured.",
        |subject| expect_no_leak(subject, Workload::Bodies),
    ));
    checks.extend(Check::for_each_kind(
        "CALL-9",
        "resources::scene_bodies_leak_nothing",
        "Thousands of {kind} bodies replace one another, with a step for each, while the process's \
         memory, threads and open files are measured.",
        |subject, kind| expect_no_leak(subject, Workload::SceneBodies(kind)),
    ));
    checks.push(Check::new(
        "FACTORY-4",
        "resources::solvers_leak_nothing",
        "Hundreds of solvers are created, given a body, stepped and dropped in turn, while the \
         process's memory, threads and open files are measured.",
        |subject| expect_no_leak(subject, Workload::Solvers),
    ));
}

fn expect_no_leak(subject: &Subject, workload: Workload) -> Outcome {
    let Some(leak) = meter::find_leak(subject, workload, None)? else {
        return Ok(());
    };
    // A solver's life holds bodies, and a body's holds steps. The smallest part that leaks alone is
    // the cause.
    for part in workload.parts() {
        if let Ok(Some(smaller)) = meter::find_leak(subject, *part, None)
            && smaller.shares_a_resource_with(&leak)
        {
            return fail(subject, *part, &smaller).blaming("CALL-9");
        }
    }
    fail(subject, workload, &leak)
}

/// The simplest kind of shape that leaks, unless that is a sphere.
fn leaking_kind(subject: &Subject, workload: Workload, leak: &Leak) -> Option<&'static str> {
    if matches!(workload, Workload::Steps | Workload::Poses) || !leak.is_repeatable() {
        return None;
    }
    let leaks = |only| matches!(meter::find_leak(subject, workload, Some(only)), Ok(Some(_)));
    let kinds = shape_kinds();
    let first = (0..kinds.len()).position(leaks)?;
    (first > 0).then(|| kinds[first].0)
}

fn fail(subject: &Subject, workload: Workload, leak: &Leak) -> Outcome {
    let kind = leaking_kind(subject, workload, leak);
    let kind = kind.map(|it| format!(" It takes {it}: with spheres alone nothing leaks."));
    let unit = workload.unit();
    let observed = format!(
        "{} more after {} {}, and still growing",
        leak.totals(),
        leak.cycles,
        workload.units()
    );
    let expected = "memory, threads and open files level off";
    let cause = format!(
        "A leak of {} with each {unit}.{} {}",
        leak.rates(),
        kind.unwrap_or_default(),
        workload.advice()
    );
    Err(Failure::new(THIS_RULE, "", expected, observed).into()).measured(cause)
}
