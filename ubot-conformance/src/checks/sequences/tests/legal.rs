//! No false alarms, and no passes that prove nothing.

use std::sync::Arc;

use ubot_physics_api::WorldDesc;

use super::toy::Oddity::{self, *};
use super::toy::Toy;
use super::{sequences, subject};
use crate::checks::sequences::player::{Tally, play};
use crate::checks::sequences::sequence::Call;
use crate::checks::sequences::{Task, Theme};
use crate::contract::Stop;
use crate::fuzz::shrink::shrink;
use crate::subject::Probe;
use crate::subject::Subject;

fn passes(oddities: &[Oddity], seeds: u64) -> Tally {
    let subject = subject(Toy::odd(oddities));
    let mut total = Tally::default();
    for sequence in sequences(&subject, seeds) {
        let tally = play(&subject, &sequence).unwrap_or_else(|_| {
            let least = shrink(sequence, |sequence| play(&subject, sequence).is_err());
            panic!(
                "{oddities:?}: {:#?}\n{}",
                play(&subject, &least),
                least.to_toml()
            );
        });
        total.states += tally.states;
        total.judged += tally.judged;
    }
    total
}

#[test]
fn generated_sequences_are_legal() {
    for oddities in [&[][..], &[OwnModel]] {
        for sequence in sequences(&subject(Toy::odd(oddities)), 500) {
            assert_eq!(sequence.check(), Ok(()), "{}", sequence.to_toml());
            for call in &sequence.calls {
                if let Call::AddBody(body) = call {
                    body.desc().validate().unwrap();
                }
            }
        }
    }
}

#[test]
fn the_motion_of_most_states_is_judged() {
    let Tally { states, judged, .. } = passes(&[], 40);
    assert!(judged * 3 > states * 2, "{judged} of {states}");
}

#[test]
fn rough_engines_pass() {
    passes(&[PlainEuler, HandlesVary, KinematicsLagAFrame], 30);
    passes(&[SinglePrecision, Damping, SoftContacts, SpeedLimit], 30);
}

#[test]
fn every_step_size_passes() {
    for step in [0.0001, 0.001, 1.0 / 30.0, 0.05, 1.0, 100.0] {
        let seeds = if step < 0.01 { 2 } else { 30 };
        passes(
            &[FixedStep(step), PlainEuler, SinglePrecision, Damping],
            seeds,
        );
    }
}

#[test]
fn a_backend_with_its_own_model_passes_through_its_probe() {
    assert!(passes(&[OwnModel], 30).states > 0);
}

#[test]
fn without_a_probe_such_a_backend_proves_nothing() {
    let subject = Subject::new(
        Arc::new(Toy::odd(&[OwnModel])),
        WorldDesc::default(),
        None,
        Arc::default(),
    );
    let outcome = Task::Seeds(Theme::Bodies, 0..4).run(&subject);
    assert!(matches!(outcome, Err(Stop::NotRun(_))), "{outcome:?}");
}

#[test]
fn a_probe_promises_only_what_it_states() {
    let outcome = |probe| {
        let toy = Arc::new(Toy::odd(&[OwnModel]));
        let subject = Subject::new(toy, WorldDesc::default(), Some(probe), Arc::default());
        Task::Seeds(Theme::Bodies, 0..8).run(&subject)
    };
    let nameless = Probe::driven(0.3, Toy::DRIVE);
    let named = nameless.clone().with_name("rover");
    assert!(matches!(outcome(nameless), Err(Stop::NotRun(_))));
    assert_eq!(outcome(named.clone()), Ok(()));
    assert!(matches!(
        outcome(named.with_max_bodies(3)),
        Err(Stop::Failed(_))
    ));
}
