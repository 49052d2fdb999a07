//! The suite inside ordinary `#[test]` functions.

use ubot_backend_reference::ReferenceFactory;
use ubot_conformance::{CheckOutcome, Probe, Suite, assert_outcomes_snapshot};

fn one_check() -> Suite {
    Suite::new(ReferenceFactory::default()).filter("factory::creates_a_solver")
}

#[test]
fn the_snapshot_is_kept_beside_the_caller() {
    assert_outcomes_snapshot!(one_check());
}

#[test]
#[should_panic(expected = "verdict: none (filtered run)")]
fn a_failure_panics_before_a_snapshot_could_accept_it() {
    assert_outcomes_snapshot!("never_kept", one_check().setting("step_seconds", "soon"));
}

#[test]
fn a_probe_does_not_start_the_plain_bodies_of_a_backend_that_takes_them() {
    let probe = Probe::falling(0.1).with_start(|_, _| panic!("a plain body is started"));
    let suite = Suite::new(ReferenceFactory::default()).probe(probe);
    let report = suite.filter("units::body_moves_in_metres").run().unwrap();
    assert!(report.is_success(), "{report}");
}

#[test]
fn later_suites_of_a_test_run_only_in_process() {
    let first = one_check().run().unwrap();
    assert_eq!(
        (first.verdict(), first.checks()[0].outcome()),
        (None, CheckOutcome::Passed)
    );
    assert!(
        one_check()
            .run()
            .unwrap_err()
            .to_string()
            .contains("only the first suite")
    );
    assert!(one_check().in_process(true).run().unwrap().is_success());
}
