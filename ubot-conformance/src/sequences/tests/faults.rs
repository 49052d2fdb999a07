//! The suite's seeds find each fault, and shrinking leaves only the calls that it needs.

use std::path::Path;
use std::time::Duration;

use super::toy::Fault::{self, *};
use super::toy::{Oddity, Toy};
use super::{sequences, subject};
use crate::outcome::Stop;
use crate::sequences::player::play;
use crate::sequences::sequence::{Call, Sequence};
use crate::sequences::shrink::shrink;
use crate::sequences::{Fuzz, SUITE_SEEDS, replay};
use crate::{CheckOutcome, CheckReport, Suite};

/// One letter for each call: Add, remove (X), Step or run, Idle, Read, Update.
fn outline(sequence: &Sequence) -> String {
    let letter = |call: &Call| match call {
        Call::AddBody(_) => 'A',
        Call::RemoveBody { .. } => 'X',
        Call::Step { .. } | Call::Run { .. } => 'S',
        Call::Idle { .. } => 'I',
        Call::Read { .. } | Call::ReadHandle { .. } => 'R',
        Call::UpdateScene(_) => 'U',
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

/// Runs a check of the suite in its own process, and reads the file that its message names.
fn saved_by(suite: Suite, check: &str) -> (CheckReport, Sequence) {
    let result = suite.filter(check).run().unwrap().checks()[0].clone();
    let mut lines = result.message().unwrap().lines();
    let path = lines
        .find_map(|line| line.strip_prefix("Saved as "))
        .expect("it is saved");
    let sequence = Sequence::read(Path::new(path.trim_matches('\''))).unwrap();
    (result, sequence)
}

#[test]
fn the_suite_shrinks_and_saves_a_panic() {
    let suite = Suite::new(Toy::faulty(PanicsOnReadBetweenAddAndStep));
    let (result, sequence) = saved_by(suite, "sequences::bodies");
    assert_eq!(
        (result.outcome(), result.rules()[0]),
        (CheckOutcome::Crashed, "CALL-9")
    );
    assert!(result.message().unwrap().contains("body_state"));
    assert_eq!(outline(&sequence), "SAR");
}

#[test]
fn the_suite_shrinks_and_saves_an_abort() {
    let suite = Suite::new(Toy::faulty(AbortsWhenAnIdComesBack));
    let (result, sequence) = saved_by(suite, "sequences::static_scene");
    assert_eq!(result.outcome(), CheckOutcome::Crashed);
    assert!(
        ["UUS", "UUUS"].contains(&outline(&sequence).as_str()),
        "{}",
        sequence.to_toml()
    );
}

#[test]
fn the_suite_shrinks_and_saves_a_hang() {
    let suite = Suite::new(Toy::faulty(HangsInStepAfterLastBodyGoes));
    let (result, sequence) = saved_by(
        suite.time_limit(Duration::from_secs(2)),
        "sequences::bodies",
    );
    assert_eq!(result.outcome(), CheckOutcome::TimedOut);
    assert_eq!(outline(&sequence), "AXS");
}

#[test]
fn what_fuzzing_saves_fails_again_and_passes_once_mended() {
    let suite = |toy| Suite::new(toy).in_process(true);
    let folder = tempfile::tempdir().unwrap();
    let fuzz = Fuzz {
        seed: 1_000,
        seeds: 40.try_into().ok(),
        time: None,
        folder: folder.path().join("new folder"),
        jobs: None,
    };
    let found = fuzz
        .run(suite(Toy::faulty(AddStopsOtherBodies)), &|_| {})
        .unwrap();
    assert!(
        !found.is_success && found.text.contains("CALL-6"),
        "{}",
        found.text
    );

    let file = fuzz
        .folder
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let again = replay(suite(Toy::faulty(AddStopsOtherBodies)), &file).unwrap();
    assert!(
        !again.is_success && again.text.contains("CALL-6"),
        "{}",
        again.text
    );
    assert!(replay(suite(Toy::default()), &file).unwrap().is_success);

    let unfit = replay(suite(Toy::odd(&[Oddity::OwnModel])), &file).unwrap();
    assert!(
        !unfit.is_success && unfit.text.contains("needs `rigid_bodies`"),
        "{}",
        unfit.text
    );

    let clean = fuzz.run(suite(Toy::default()), &|_| {}).unwrap();
    assert!(
        clean.is_success && clean.text.contains("40 seeds"),
        "{}",
        clean.text
    );
}
