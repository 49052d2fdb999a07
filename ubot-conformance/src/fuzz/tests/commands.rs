//! Failing sequences are shrunk, saved and replayed.

use std::path::Path;
use std::time::Duration;

use crate::checks::sequences::sequence::Sequence;
use crate::checks::sequences::tests::faults::outline;
use crate::checks::sequences::tests::subject;
use crate::checks::sequences::tests::toy::Fault::*;
use crate::checks::sequences::tests::toy::{Oddity, Toy};
use crate::checks::sequences::{Task, Theme};
use crate::contract::Stop;
use crate::program::{Fuzz, replay};
use crate::{CheckOutcome, CheckReport, Suite};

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

#[test]
fn fuzzing_passes_a_seed_that_happens_to_read_no_body() {
    let subject = subject(Toy::default());
    let reads_none = |&seed: &u64| {
        let outcome = Task::Seeds(Theme::StaticScene, seed..seed + 1).run(&subject);
        matches!(outcome, Err(Stop::NotRun(_)))
    };
    let fuzz = Fuzz {
        seed: (0..10_000).find(reads_none).unwrap(),
        seeds: 1.try_into().ok(),
        ..Fuzz::lasting(Duration::MAX)
    };
    let suite = Suite::new(Toy::default()).in_process(true);
    let summary = fuzz.run(suite, &|_| {}).unwrap();
    assert!(summary.is_success, "{}", summary.text);
}
