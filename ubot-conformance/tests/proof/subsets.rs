//! The reference under each of the 64 subsets of the flags that the kit checks.

use ubot_conformance::{Probe, Suite};
use ubot_physics_api::Capabilities;

use crate::legal::complaints;
use crate::rig::{CONTACTS, KINEMATIC, RIGID, STATIC, rig};

const FLAGS: [Capabilities; 6] = [
    RIGID,
    CONTACTS,
    STATIC,
    KINEMATIC,
    Capabilities::NONE.with_accelerations(),
    Capabilities::NONE.with_deterministic(),
];

/// Runs the checks that `select` leaves, under each subset. The probe serves where it is needed.
fn assert_every_subset_passes(select: fn(Suite) -> Suite) {
    for bits in 0..1_u32 << FLAGS.len() {
        let chosen = (0..FLAGS.len()).filter(|index| bits >> index & 1 == 1);
        let declared = chosen.fold(Capabilities::NONE, |all, index| all.union(FLAGS[index]));
        let suite = Suite::new(rig().declaring_only(declared)).probe(Probe::falling(0.25));
        // A test can start processes for only one suite.
        let report = select(suite.in_process(true)).run().unwrap();
        let needs_a_process = |name: &str| name.starts_with("determinism::other_process");
        let mut failing = report.checks().iter().filter(|check| check.fails_the_run());
        let passes = failing.all(|check| needs_a_process(check.name()));
        assert!(passes, "{declared:?}\n{}", complaints(&report));
    }
}

/// The checks whose scenes depend on flags that they do not need.
#[test]
fn checks_that_adapt_to_the_flags_pass_under_every_subset() {
    assert_every_subset_passes(|suite| {
        let adaptive = [
            "calls::step_never_changes",
            "calls::no_state",
            "calls::every_callback_succeeds",
            "shapes::own_bodies_stop_each_other",
        ];
        adaptive.into_iter().fold(suite, Suite::filter)
    });
}

#[test]
#[ignore = "takes minutes unless it is built with --release"]
fn every_check_passes_under_every_subset() {
    assert_every_subset_passes(|suite| suite.strict(true));
}
