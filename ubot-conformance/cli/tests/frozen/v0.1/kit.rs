//! Tests as their authors wrote them with release 0.1 of the kit.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use ubot_conformance::bench::{self, BenchError, Job, Measurement, Scene};
use ubot_conformance::{CheckOutcome, CheckReport, Error, Probe, Report, Suite, Verdict};
use ubot_physics_api::DVec3;

use crate::backend::{FrozenFactory, FrozenSolver};

#[test]
fn every_option_of_the_builder_is_taken() -> Result<(), Error> {
    let _main: fn(Suite) -> ExitCode = Suite::main;
    let folder = tempfile::tempdir().unwrap();
    let probe = Probe::driven(0.1, DVec3::X)
        .with_name("rover")
        .with_setting("wheels", 4)
        .with_extension(Arc::new(7))
        .with_max_bodies(2)
        .with_start(|solver, handle| {
            let solver = solver.downcast_mut::<FrozenSolver>().unwrap();
            solver.set_velocity(handle, DVec3::X);
        });
    let report: Report = Suite::deferred(FrozenFactory::default)
        .setting("step_seconds", 0.005)
        .world_extension(Arc::new("model"))
        .probe(Probe::falling(0.1))
        .probe(probe)
        .waive("physics::speed_is_not_limited", "a reason")
        .strict(true)
        .time_limit(Duration::from_secs(300))
        .in_process(false)
        .filter("factory::name_is_legal")
        .json_report(folder.path().join("report.json"))
        .junit_report(folder.path().join("report.xml"))
        .html_report(folder.path().join("report.html"))
        .run()?;
    assert!(report.is_success(), "{report}");
    assert_eq!(report.verdict(), None::<Verdict>);
    assert_eq!(
        report.outcomes(),
        "verdict: none (filtered run)\n\npassed       factory::name_is_legal\n"
    );

    let check: &CheckReport = &report.checks()[0];
    assert_eq!(check.name(), "factory::name_is_legal");
    assert_eq!(check.rules(), ["FACTORY-1"]);
    assert_eq!((check.outcome(), check.message()), (CheckOutcome::Passed, None));
    assert!(!check.fails_the_run() && !check.is_warning());
    Ok(())
}

#[test]
fn verdicts_and_outcomes_keep_their_names() {
    use CheckOutcome::*;
    use Verdict::*;
    assert_eq!(
        [Conformant, ConformantWithWaivers, NotConformant, Unproven].map(|it| it.to_string()),
        ["conformant", "conformant-with-waivers", "not-conformant", "unproven"]
    );
    assert_eq!(
        [Passed, Failed, Crashed, TimedOut, NotDeclared, NotRun, Waived].map(|it| it.to_string()),
        ["passed", "failed", "crashed", "timed-out", "not-declared", "not-run", "waived"]
    );
}

#[test]
fn a_scene_is_measured() -> Result<(), BenchError> {
    let job = Job::new("drones".parse()?)
        .with_scale(0.01)
        .with_length(0.01)
        .with_setting("colour", "red");
    let Measurement { scene, bodies, steps, within_bounds, .. } =
        bench::measure(&FrozenFactory, &job)?;
    assert_eq!((scene, bodies, steps, within_bounds), (Scene::Drones, 10, 20, true));
    assert!(matches!(
        bench::measure(&FrozenFactory, &Job::new(Scene::Tiny)),
        Err(BenchError::NotDeclared(_))
    ));
    Ok(())
}
