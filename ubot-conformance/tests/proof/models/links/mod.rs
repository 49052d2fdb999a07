//! Faults against the MODEL rules, one module for each group of them.

mod collisions;
mod inertia;
mod instances;
mod quality;
mod states;

use ubot_conformance::Suite;

pub(super) use self::collisions::PRISMS;
use super::fault::assert_all_are_caught;

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    let faults = [
        instances::FAULTS,
        states::FAULTS,
        inertia::FAULTS,
        collisions::FAULTS,
        quality::FAULTS,
    ];
    assert_all_are_caught("models", Suite::new, &faults.concat());
}
