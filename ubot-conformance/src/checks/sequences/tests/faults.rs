//! The suite's seeds find each fault, and shrinking leaves only the calls that it needs.

use super::toy::Fault::{self, *};
use super::toy::{Oddity, Toy};
use super::{sequences, subject};
use crate::checks::sequences::SUITE_SEEDS;
use crate::checks::sequences::player::play;
use crate::checks::sequences::sequence::{Call, Sequence};
use crate::contract::Stop;
use crate::fuzz::shrink::shrink;

/// One letter for each call: Add, remove (X), Step or run, Idle, Read, Update, Extension.
pub(crate) fn outline(sequence: &Sequence) -> String {
    let letter = |call: &Call| match call {
        Call::AddBody(_) => 'A',
        Call::RemoveBody { .. } => 'X',
        Call::Step { .. } | Call::Run { .. } => 'S',
        Call::Idle { .. } => 'I',
        Call::Read { .. } | Call::ReadHandle { .. } => 'R',
        Call::UpdateScene(_) => 'U',
        _ => 'E',
    };
    sequence.calls.iter().map(letter).collect()
}

/// The broken rule, and the shrunk sequence.
fn find(toy: Toy) -> (String, Sequence) {
    let subject = subject(toy.clone());
    let failure = |sequence: &Sequence| match play(&subject, sequence) {
        Err(Stop::Failed(failure)) => Some(failure),
        _ => None,
    };
    let found = sequences(&subject, SUITE_SEEDS.end).find(|sequence| failure(sequence).is_some());
    let found = found.unwrap_or_else(|| panic!("{toy:?} passes"));
    let least = shrink(found, |sequence| failure(sequence).is_some());
    (failure(&least).unwrap().rule, least)
}

#[test]
fn order_dependent_faults_are_named_and_shrunk() {
    // The number is the fewest calls that show the fault, by reasoning about it.
    let cases: [(Fault, &[&str], usize); 14] = [
        (RemovalCopiesTheBodyOverTheLast, &["CALL-6"], 5),
        (AddStopsOtherBodies, &["CALL-6"], 4),
        (RefusalStopsOtherBodies, &["CALL-2"], 4),
        (ReusedSlotKeepsItsVelocity, &["CALL-2"], 5),
        (BodyRemovedBeforeItsFirstStepStays, &["CALL-3"], 4),
        (ReusedSlotDriftsBySolver, &["DET-1"], 5),
        (StepFollowsEndTimes, &["CALL-5"], 4),
        (ReadTwiceStopsTheBody, &["CALL-4"], 5),
        (AddedBeforeRemoved, &["SCENE-3"], 5),
        (SecondUpdateReplacesTheFirst, &["SCENE-1", "SCENE-2"], 5),
        (SleeperStaysWhenItsFloorGoes, &["SCENE-2"], 6),
        (IdsCutTo32Bits, &["SCENE-1", "SCENE-3"], 4),
        (KnownComponentIsIgnored, &["SCENE-4"], 5),
        (TeleportIsIgnored, &["SCENE-5"], 6),
    ];
    let mut wrong = String::new();
    for (fault, rules, fewest) in cases {
        let (rule, least) = find(Toy::faulty(fault));
        // Shrinking never reorders calls, so it may need a step or an update more.
        if !rules.contains(&rule.as_str()) || least.calls.len() > fewest + 1 {
            wrong += &format!("{fault:?} broke {rule}:\n{}\n", least.to_toml());
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn faults_of_a_backend_with_its_own_model_are_found() {
    for (fault, rule, calls) in [
        (SlotsAreNeverFreed, "CALL-7", 4),
        (RemovalCopiesTheBodyOverTheLast, "CALL-6", 5),
    ] {
        let (broken, least) = find(Toy {
            fault: Some(fault),
            ..Toy::odd(&[Oddity::OwnModel])
        });
        assert_eq!(broken, rule, "{fault:?}");
        assert!(least.calls.len() <= calls + 1, "{}", least.to_toml());
    }
}
