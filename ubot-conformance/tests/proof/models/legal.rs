//! Backends whose models are unusual but legal.

use ubot_conformance::{CheckOutcome, Probe, Report, Suite};
use ubot_physics_api::ext::Extensions;
use ubot_physics_api::{Capabilities, DVec3};

use super::links::PRISMS;
use super::rig::{Rig, SOUND};
use crate::legal::complaints;
use crate::rig::error;

const ALL: [&str; 3] = ["models::", "joints::", "drives::"];

#[track_caller]
fn passing(suite: Suite, filters: &[&str]) -> Report {
    let report = filters
        .iter()
        .copied()
        .fold(suite, Suite::filter)
        .in_process(true)
        .run()
        .unwrap();
    assert!(report.is_success(), "{}", complaints(&report));
    report
}

#[test]
fn a_backend_may_offer_models_alone() {
    let rig = Rig {
        capabilities: |_| Capabilities::NONE,
        offer: Extensions::NONE.with_models(),
        reading: |it| it.effort = None,
        add: |engine, desc| {
            if desc.model.links.len() > 64 {
                error("too many links")
            } else {
                engine.add(desc)
            }
        },
        ..SOUND
    };
    // A probe that drives sideways turns the lab's axes, which must not reach a model.
    let report = passing(
        Suite::new(rig)
            .probe(Probe::driven(0.1, DVec3::X))
            .strict(true),
        &ALL,
    );
    let outcome = |name| {
        report
            .checks()
            .iter()
            .find(|it| it.name() == name)
            .unwrap()
            .outcome()
    };
    assert_eq!(outcome("models::pendulum_swings"), CheckOutcome::Passed);
    assert_eq!(
        outcome("models::accelerations_are_exact"),
        CheckOutcome::NotDeclared
    );
}

#[test]
fn a_cylinder_may_be_a_prism() {
    assert!(passing(Suite::new(PRISMS), &["MODEL-5"]).checks().len() > 1);
}

#[test]
fn a_step_that_is_too_long_proves_nothing() {
    let rig = Rig {
        world: |world| world.with_setting("step_seconds", 0.01),
        ..SOUND
    };
    let report = Suite::new(rig)
        .filter("pendulum_swings")
        .in_process(true)
        .run()
        .unwrap();
    assert_eq!(report.checks()[0].outcome(), CheckOutcome::NotRun);
}
