//! DET-1: equal calls give equal bits.

mod pile;
mod record;

use self::pile::{CROWD, PARTS, Pile, add_crowd};
pub(crate) use self::record::FIRST_DIFFERENCE;
use self::record::Record;
use super::Check;
use super::mixed::Busy;
use crate::contract::{Capability, Outcome, Stop};
use crate::lab::{Lab, Sweep};
use crate::subject::Subject;

const UNSTABLE_ORDER: &str =
    "A global random generator, a hash map's order, an address, the clock or a race may do this.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([second_solver(), beside_other_solvers(), other_process()]);
    let crowd = Check::new(
        "DET-1",
        "determinism::large_crowd_gives_the_same_bits",
        "Up to 4,200 balls press together in rows, or fly freely, for four steps. This is run in \
         two solvers.",
        large_crowd,
    );
    checks.push(crowd.with_plain_bodies());
}

fn large_crowd(subject: &Subject) -> Outcome {
    let record = |count: u32| {
        let mut lab = Lab::for_flight(subject)?;
        add_crowd(&mut lab, count, 1.0)?;
        (0..4).try_for_each(|_| lab.step())?;
        let mut record = Record::default();
        record.read_in(&mut lab, "within four steps")?;
        Outcome::Ok(record)
    };
    let mistake = "For many bodies the engine may start racing threads, or draw on a hash map's \
                   order or a global random generator.";
    let sweep = Sweep::of_count("the number of bodies", 30).up_to(&[1_100, 4_200], mistake);
    sweep.run_counts(|count| record(count)?.expect(&record(count)?.hashes, UNSTABLE_ORDER))
}

fn record_both_scenes(subject: &Subject) -> Outcome<Record> {
    let mut record = Pile::new(subject, 1)?.run()?;
    if subject.factory().capabilities().rigid_bodies {
        let mut busy = Busy::new(subject, false)?.run()?;
        // Sleepers wake, in an order that may matter.
        busy.lab.clear_scene();
        busy.lab.run_for(0.1)?;
        record.read_in(
            &mut busy.lab,
            "in the scene where bodies rest, sleep and wake",
        )?;
    }
    Ok(record)
}

/// Runs fixed scenes, and hashes the bits of their states, frame by frame.
pub(crate) fn state_digest(subject: &Subject) -> Outcome<Vec<u64>> {
    record_both_scenes(subject).map(|record| record.hashes)
}

/// Describes the scene, and where it is run.
fn pile_in(solvers: &str) -> String {
    format!(
        "A pile of bodies falls and is agitated, and then up to {CROWD} more join it. This \
         is run {solvers}."
    )
}

fn second_solver() -> Check {
    let scene =
        pile_in("in one solver, and then in two more, as is a scene with bodies of every kind");
    let name = "determinism::second_solver_gives_the_same_bits";
    Check::new("DET-1", name, scene, |subject| {
        let first = record_both_scenes(subject)?;
        (0..2).try_for_each(|_| first.expect(&state_digest(subject)?, UNSTABLE_ORDER))
    })
    .witness_of(Capability::Deterministic)
}

fn beside_other_solvers() -> Check {
    let scene = pile_in(
        "in a solver that is alone, and in one that takes turns with another beside 14 idle ones",
    );
    let name = "determinism::other_solvers_change_no_bit";
    Check::new("DET-1", name, scene, |subject| {
        let alone = Pile::new(subject, 1)?.run()?;
        // An engine may share out its threads among the solvers that live.
        let _idle: Vec<Lab> = (0..14)
            .map_while(|_| Lab::for_flight(subject).ok())
            .collect();
        let (mut other, mut pile) = (Pile::new(subject, 2)?, Pile::new(subject, 1)?);
        for part in 0..PARTS {
            other.run_part(part)?;
            pile.run_part(part)?;
        }
        let differs = other.record.hashes != pile.record.hashes;
        pile.lab.require(
            differs,
            "another pile gives other states",
            "the same states",
        )?;
        alone.expect(
            &pile.record.hashes,
            "Solvers may share a counter, a cache, a pool of threads or a random generator.",
        )
    })
}

fn other_process() -> Check {
    let scene = pile_in("in this process and in another, as is a scene with bodies of every kind");
    let name = "determinism::other_process_gives_the_same_bits";
    Check::new("DET-1", name, scene, |subject| {
        let here = record_both_scenes(subject)?;
        let there = subject.digest_in_other_process().map_err(Stop::NotRun)?;
        here.expect(
            &there,
            "A seed of the process, such as a hash map's, an address or the wall clock may reach \
             the result.",
        )
    })
}
