//! Calls and neighbours that must change nothing in the busy scene, each against a control run.

use std::sync::Barrier;
use std::thread;

use ubot_physics_api::{
    BodyDesc, BodyHandle, DQuat, DVec3, KinematicPose, Pose, SceneId, SceneUpdate, Shape,
};

use super::busy::Busy;
use crate::checks::Check;
use crate::checks::calls::{illegal_variants, refusable_bodies};
use crate::checks::neighbours::{joined, refusal_fails};
use crate::contract::{Because, Outcome, Stop};
use crate::lab::assortment::every_shape;
use crate::lab::props::{self, GRIPPY, Place, SPOT};
use crate::lab::{Body, Kind, Lab, only_when};
use crate::subject::Subject;

/// Where visitors come and go, clear of the scene.
const ASIDE: DVec3 = DVec3::new(SPOT.x - 6.0, SPOT.y + 8.0, SPOT.z);

/// What happens, as a clause, and its calls. They are made in each phase, after its additions.
type Disturbance = (&'static str, fn(&mut Lab, &mut Visit) -> Outcome);

/// What a disturbance knows and keeps from phase to phase.
#[derive(Default)]
struct Visit {
    phase: usize,
    bodies: Vec<Body>,
    scenery: Vec<SceneId>,
    /// Legal bodies that the backend refuses.
    refused: Vec<BodyDesc>,
}

pub(super) fn list(checks: &mut Vec<Check>) {
    let check = |rule: &'static str,
                 name,
                 calls: &str,
                 mistake: &'static str,
                 all: &'static [Disturbance]| {
        let scene = format!(
            "Bodies of every kind rest, sleep, ride and fly, while {calls}. They are compared with \
             an undisturbed run."
        );
        Check::new(rule, name, scene, move |subject| {
            expect_undisturbed(subject, all, mistake, rule != "CALL-11")
        })
    };
    checks.extend([
        check(
            "CALL-2",
            "calls::refusal_does_not_change_a_busy_scene",
            "the solver is offered bodies that it refuses",
            "A refusal changes the other bodies, or drops work that waits for the next step.",
            &[("`add_body` refuses a body", offer_refused),
("`add_body` refuses a component that is in the scene", offer_refused_scenery)],
        ),
        check(
            "CALL-4",
            "calls::reading_does_not_change_a_busy_scene",
            "states are read at every chance",
            "`body_state` changes the solver, or the solver relies on being read.",
            READINGS,
        ),
        check(
            "CALL-5",
            "calls::end_times_do_not_change_a_busy_scene",
            "the end time jumps",
            "The step depends on `end_time`. It is always `step_seconds`.",
            JUMPS,
        ),
        check(
            "CALL-6",
            "calls::busy_scene_goes_on_as_bodies_come_and_go",
            "others are added and removed well away from them",
            "The other bodies lose a part of their state, as in a rebuild or a compacted array.",
            VISITS,
        ),
        check(
            "CALL-11",
            "calls::illegal_input_does_not_harm_a_busy_scene",
            "the solver gets illegal bodies, unknown handles and unknown ids",
            "The call reaches another body, or leaves the solver changed.",
            MISUSES,
        )
        .beyond_the_must_rules(),
        Check::new(
            "FACTORY-4",
            "factory::busy_solvers_are_independent",
            "Bodies of every kind rest, sleep, ride and fly in solvers that have the same ids for \
             other shapes and motions. One is dropped on the way. Each is compared with a run alone.",
            independent,
        ),
        Check::new(
            "FACTORY-5",
            "factory::busy_solvers_run_on_several_threads",
            "Bodies of every kind rest, sleep, ride and fly in solvers on three threads at once. \
             Each is compared with a run alone.",
            on_threads,
        )
        .beyond_the_must_rules(),
    ]);
}

/// The run reads no state until its end, unless a disturbance does.
fn disturbed(
    subject: &Subject,
    disturbances: &[Disturbance],
    refused: &[BodyDesc],
) -> Outcome<Busy> {
    let mut busy = Busy::new(subject, false)?;
    busy.lab.set_reading(false);
    let mut visits = Vec::from_iter(disturbances.iter().map(|_| Visit {
        refused: refused.to_vec(),
        ..Visit::default()
    }));
    for phase in 0..Busy::PHASES {
        busy.begin(phase)?;
        for ((_, disturb), visit) in disturbances.iter().zip(&mut visits) {
            visit.phase = phase;
            disturb(&mut busy.lab, visit)?;
        }
        busy.advance(phase)?;
    }
    Ok(busy)
}

/// Applies all disturbances at once, and after a failure each alone.
fn expect_undisturbed(
    subject: &Subject,
    all: &[Disturbance],
    mistake: &str,
    is_legal: bool,
) -> Outcome {
    let mut refused = Vec::new();
    for (_, body) in refusable_bodies() {
        let body = body.at(ASIDE);
        let is_refused = Lab::for_flight(subject)?.offer(body.clone())?.is_err();
        refused.extend(is_refused.then_some(body));
    }
    let twins = disturbed(subject, &[], &[])?.states()?;
    let run = |some: &[Disturbance]| {
        let outcome = disturbed(subject, some, &refused).and_then(|mut it| it.expect_like(&twins));
        // The control has made the same legal calls with no error.
        if is_legal {
            outcome
        } else {
            outcome.blaming_only_this_rule()
        }
    };
    let outcome = run(all);
    if !matches!(outcome, Err(Stop::Failed(_))) {
        return outcome;
    }
    // Two undisturbed runs that differ show something that outlives a solver.
    run(&[])
        .because("Two equal runs differ, so something is carried from one solver to the next.")
        .blaming("FACTORY-4")?;
    let alone = all.iter().map(|it| (it.0, run(&[*it])));
    let (clauses, failures): (Vec<_>, Vec<_>) = alone.filter(|(_, it)| it.is_err()).unzip();
    let Some(first) = failures.into_iter().next() else {
        return outcome.because(mistake);
    };
    only_when(first, &clauses.join(", or "), mistake)
}

fn offer_refused(lab: &mut Lab, visit: &mut Visit) -> Outcome {
    for body in &visit.refused {
        if let Ok(taken) = lab.offer(body.clone())? {
            lab.remove(taken)?;
        }
    }
    Ok(())
}

fn offer_refused_scenery(lab: &mut Lab, visit: &mut Visit) -> Outcome {
    let components = lab.scene_components().into_iter();
    for (component, body) in components.zip(visit.refused.iter().cycle()) {
        if let Ok(taken) = lab.offer(body.clone().with_component(component))? {
            lab.remove(taken)?;
        }
    }
    Ok(())
}

const READINGS: &[Disturbance] = &[
    ("states are read after each step", |lab, _| {
        lab.set_reading(true);
        Ok(())
    }),
    ("states are read between an update and a step", |lab, _| {
        lab.read_after_updates();
        Ok(())
    }),
    ("a body is read before its first step", |lab, _| {
        let new = lab.live_bodies().into_iter();
        for body in new.filter(|body| lab.age(*body) == 0.0) {
            lab.peek(lab.handle(body));
        }
        Ok(())
    }),
    ("a body is read many times between two steps", |lab, _| {
        let old = lab.live_bodies().into_iter();
        for body in old.filter(|body| lab.age(*body) > 0.0) {
            (0..20).for_each(|_| _ = lab.peek(lab.handle(body)));
        }
        Ok(())
    }),
    ("an unknown handle is read", |lab, _| {
        unknown_handles(lab).for_each(|handle| _ = lab.peek(handle));
        Ok(())
    }),
];

fn unknown_handles(lab: &Lab) -> impl Iterator<Item = BodyHandle> + use<> {
    let handles = (0..40).chain([1 << 16, u32::MAX]).map(BodyHandle);
    Vec::from_iter(handles.filter(|it| !lab.is_live(*it))).into_iter()
}

/// No two fall in one phase, where the longer would hide the shorter.
const JUMPS: &[Disturbance] = &[
    ("the end time jumps by a few steps", |lab, visit| {
        lab.skip_clock([0.0, 0.0, 6.0, 1.0, 0.0][visit.phase] * lab.step);
        Ok(())
    }),
    ("the end time jumps by seconds or days", |lab, visit| {
        lab.skip_clock([0.0, 0.7, 0.0, 0.0, 3e5][visit.phase]);
        Ok(())
    }),
];

/// Visitors fall freely, or stay for too short a time to fall far.
fn visitors(row: f64) -> impl Iterator<Item = BodyDesc> {
    let place = move |index: usize| ASIDE + DVec3::new(1.5 * index as f64, 1.5 * row, 0.0);
    let shapes = every_shape().into_iter().enumerate();
    shapes.map(move |(index, (_, shapes))| props::body(shapes).at(place(index)).with_mass(9.0))
}

const VISITS: &[Disturbance] = &[
    ("bodies are added", |lab, visit| {
        if visit.phase >= 3 {
            let row = visit.phase as f64 - 3.0;
            visitors(row).try_for_each(|body| lab.add(body).map(drop))?;
        }
        Ok(())
    }),
    ("an older body is removed", |lab, visit| {
        let (Some(kind), true) = (lab.scene_kind(), lab.resolves_contacts()) else {
            return Ok(());
        };
        if visit.phase > 0 {
            return visit.bodies.pop().map_or(Ok(()), |body| lab.remove(body));
        }
        // They lie on a floor, so that those that leave last have slept.
        let top = ASIDE + DVec3::new(3.0, 6.0, 0.0);
        let floor = props::slab(kind, DVec3::new(4.0, 1.0, 0.25), Pose::from_position(top));
        lab.add_scene(floor.with_material(GRIPPY));
        for x in [-2.4, -0.8, 0.8, 2.4] {
            let place = top + DVec3::new(x, 0.0, lab.underside);
            visit.bodies.push(lab.add(lab.stable_test_body(place)?)?);
        }
        Ok(())
    }),
    ("a body comes and goes between two steps", |lab, visit| {
        let body = visitors(2.0).nth(visit.phase);
        body.map_or(Ok(()), |body| lab.add(body).and_then(|it| lab.remove(it)))
    }),
    ("scene bodies are added and removed", |lab, visit| {
        for id in visit.scenery.drain(..) {
            lab.remove_scene(id);
        }
        let shapes = every_shape().map(|(_, shapes)| shapes).into_iter();
        let shapes = shapes.chain([props::grid(1, 1.0).into()]);
        for (index, shapes) in shapes.enumerate() {
            let kind = Kind::ALL[(index + visit.phase) % 2];
            if kind.capability().is_declared(lab.declared) {
                let place = ASIDE + DVec3::new(1.5 * index as f64, 0.0, 6.0);
                let body = props::scenery(kind, shapes).at(place);
                visit.scenery.push(lab.add_scene(body));
            }
        }
        match lab.scene_kind() {
            Some(_) => lab.send_update(),
            None => Ok(()),
        }
    }),
];

/// Sends what is due, and then an update of the same time that `spoil` has made illegal.
fn misuse_update(lab: &mut Lab, spoil: impl FnOnce(&mut SceneUpdate)) -> Outcome {
    if lab.scene_kind().is_some() {
        lab.send_update()?;
        let mut update = lab.take_update();
        spoil(&mut update);
        let _refused_or_ignored = lab.solver.unchecked_mut().update_scene(&update);
    }
    Ok(())
}

const UNKNOWN_ID: SceneId = SceneId(999);

const MISUSES: &[Disturbance] = &[
    ("an unknown handle is removed", |lab, _| {
        for handle in unknown_handles(lab) {
            let _refused_or_ignored = lab.solver.unchecked_mut().remove_body(handle);
        }
        Ok(())
    }),
    ("an illegal body is offered", |lab, visit| {
        if visit.phase != 2 {
            return Ok(());
        }
        let usual = props::body(Shape::cuboid(props::CRATE)).at(ASIDE);
        let long = DQuat::from_xyzw(0.0, 0.0, 0.0, 2.0);
        let variants = illegal_variants(&usual).into_iter().map(|(_, body)| body);
        for body in variants.chain([usual.clone().turned(long)]) {
            if let Ok(taken) = lab.offer(body)? {
                lab.remove(taken)?;
            }
        }
        Ok(())
    }),
    ("an unknown scene id is removed", |lab, _| {
        misuse_update(lab, |update| update.removed.push(UNKNOWN_ID))
    }),
    ("an unknown scene id gets a pose", |lab, _| {
        let pose = KinematicPose::new(UNKNOWN_ID, Pose::from_position(ASIDE));
        misuse_update(lab, |update| update.kinematic_poses.push(pose))
    }),
];

const SHARED: &str = "Solvers share something, such as a cache of shapes or poses that is keyed on \
                      scene ids, components or handles.";

fn independent(subject: &Subject) -> Outcome {
    let twins = Busy::new(subject, false)?.run()?.states()?;
    // Under ids of its own, so that nothing that has outlived the first solver applies to it.
    let mut other = Busy::new(subject, true)?;
    other.lab.skip_ids(1000);
    let other_twins = other.run()?.states()?;

    let beside = || {
        let mut older = Some(Busy::new(subject, true)?);
        let (mut busy, mut younger) = (Busy::new(subject, false)?, Busy::new(subject, true)?);
        for phase in 0..Busy::PHASES {
            older.take_if(|_| phase == 3);
            for solver in older.iter_mut().chain([&mut busy, &mut younger]) {
                solver.begin(phase)?;
            }
            for solver in older.iter_mut().chain([&mut busy, &mut younger]) {
                solver.advance(phase)?;
            }
        }
        busy.expect_like(&twins)?;
        younger.expect_like(&other_twins)
    };
    refusal_fails(beside(), "solvers work beside each other".to_owned())
        .blaming_only_this_rule()
        .measured(format!(
            "It fails only beside or after another solver. {SHARED}"
        ))
}

fn on_threads(subject: &Subject) -> Outcome {
    const THREADS: usize = 3;
    let twins = Busy::new(subject, false)?.run()?.states()?;
    let start = Barrier::new(THREADS);
    // No thread yields, so that even on one core a thread is interrupted inside a callback.
    let work = || {
        start.wait();
        (0..2).try_for_each(|_| {
            let mut busy = Busy::new(subject, false)?;
            busy.lab.set_reading(false);
            busy.run()?.expect_like(&twins)
        })
    };
    let outcome = thread::scope(|scope| {
        let threads = [(); THREADS].map(|()| scope.spawn(work));
        threads.map(joined).into_iter().collect::<Outcome>()
    });
    refusal_fails(outcome, "a solver on each thread".to_owned())
        .blaming_only_this_rule()
        .measured(
            "It fails only while other threads run solvers. They share something without a lock, \
             such as scratch memory, or the engine works on one thread only.",
        )
}
