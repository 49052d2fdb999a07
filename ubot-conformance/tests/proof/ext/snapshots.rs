//! Faults in `snapshots`.

use std::collections::BTreeMap;

use ubot_physics_api::ext::Snapshot;
use ubot_physics_api::{BodyHandle, BodyState, DVec3};

use super::engine::Engine;
use super::fault::{Fault, assert_all_are_caught, fault};
use super::pair_filter::{noting_pairs, set_noted_pairs};
use super::rig::{Rig, jointed, rig};
use crate::rig::error;

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "snapshots::",
        [rewinding(), refusals()].into_iter().flatten(),
    );
}

/// Restores, and then changes each body's state, given the one that it had before.
pub(super) fn restoring(change: fn(&mut BodyState, &BodyState)) -> Rig {
    rig().on_restore(move |engine, snapshot| {
        let before = engine.states();
        engine.restore(snapshot)?;
        for (body, mut state) in engine.states() {
            change(&mut state, &before[&body]);
            engine.place(body, state)?;
        }
        Ok(())
    })
}

fn rewinding() -> Vec<Fault> {
    let by =
        |filter, what, cause, backend| fault("SNAPSHOT-1", what, cause, backend).found_by(filter);
    let one_buffer = rig()
        .on_save(|engine| {
            engine
                .save()
                .inspect(|it| engine.memo.snapshots = vec![it.clone()])
        })
        .on_restore(|engine, _| engine.restore(&engine.memo.snapshots[0].clone()));
    let once = rig().on_restore(|engine, snapshot| {
        engine.memo.count += 1;
        if engine.memo.count > 2 {
            error("used up")
        } else {
            engine.restore(snapshot)
        }
    });
    let sleeping_on = rig().frozen_as_noted().on_restore(|engine, snapshot| {
        let sleepers: Vec<_> = engine
            .handles()
            .into_iter()
            .filter(|it| engine.is_asleep(*it))
            .collect();
        engine.restore(snapshot)?;
        engine.memo.states = sleepers
            .into_iter()
            .map(|body| (body, engine.now(body)))
            .collect();
        Ok(())
    });
    let keeping_wrenches = rig()
        .on_wrench(|engine, body, wrench| {
            engine.memo.wrenches.insert(body, wrench);
            engine.wrench(body, wrench)
        })
        .on_restore(|engine, snapshot| {
            engine.restore(snapshot)?;
            engine
                .memo
                .wrenches
                .clone()
                .into_iter()
                .try_for_each(|(body, wrench)| engine.wrench(body, wrench))
        });
    let keeping_filters = noting_pairs().on_restore(|engine, snapshot| {
        engine
            .restore(snapshot)
            .map(|()| set_noted_pairs(engine, false))
    });
    // Updates wait until the rewound clock has caught up with them.
    let rewound_clock = rig()
        .on_restore(|engine, snapshot| {
            engine.memo.seconds = engine.end_time + 2.0;
            engine.restore(snapshot)
        })
        .on_update(|engine, mut update| {
            update
                .kinematic_poses
                .retain(|it| it.teleported || update.sim_time >= engine.memo.seconds);
            engine.update(update)
        });
    vec![
        by(
            "flight_is",
            "nothing is restored",
            "poses are not restored",
            rig().on_restore(|_, _| Ok(())),
        ),
        by(
            "flight_is",
            "poses only",
            "linear velocities",
            restoring(|new, old| new.linear_velocity = old.linear_velocity),
        ),
        by(
            "flight_is",
            "no spin",
            "angular velocities",
            restoring(|new, _| new.angular_velocity = DVec3::ZERO),
        ),
        by("any_snapshot", "one buffer", "share one buffer", one_buffer),
        by("any_snapshot", "twice at most", "used up", once),
        by("sleep_are", "bodies sleep on", "stay asleep", sleeping_on),
        by(
            "snapshots::restored_run",
            "no warm start or sleep state",
            "is the first that differs",
            restoring(|_, _| {}),
        ),
        by(
            "wrenches_and",
            "wrenches stay",
            "present wrench",
            keeping_wrenches,
        ),
        by(
            "filters_are",
            "filters stay",
            "filters are not saved",
            keeping_filters,
        ),
        by(
            "rising_clock",
            "the clock is rewound",
            "clock is restored",
            rewound_clock,
        ),
    ]
}

/// A snapshot that any solver can apply.
struct Portable {
    inner: Snapshot,
    states: BTreeMap<BodyHandle, BodyState>,
    scene_bodies: usize,
}

/// Sets the saved states where the reference refuses and `accepts` does not. `is_refused_late`
/// returns the error all the same.
fn lenient(accepts: fn(&Engine, &Portable) -> bool, is_refused_late: bool) -> Rig {
    rig()
        .on_save(|engine| {
            Ok(Snapshot::new(Portable {
                inner: engine.save()?,
                states: engine.states(),
                scene_bodies: engine.scene.len(),
            }))
        })
        .on_restore(move |engine, snapshot| {
            let Some(saved) = snapshot.downcast_ref::<Portable>() else {
                return error("not a snapshot of this backend");
            };
            let answer = engine.restore(&saved.inner);
            if answer.is_ok() || !accepts(engine, saved) {
                return answer;
            }
            for (body, state) in saved.states.clone() {
                engine.place(body, state).ok();
            }
            if is_refused_late { answer } else { Ok(()) }
        })
}

pub(super) fn never_refusing() -> Rig {
    jointed().on_restore(|engine, snapshot| engine.restore(snapshot).or(Ok(())))
}

fn refusals() -> Vec<Fault> {
    let by =
        |filter, what, cause, backend| fault("SNAPSHOT-2", what, cause, backend).found_by(filter);
    let counting = || {
        lenient(
            |e, it| (e.handles().len(), e.scene.len()) == (it.states.len(), it.scene_bodies),
            false,
        )
    };
    let outdated_by_updates = rig()
        .on_save(|engine| engine.save().inspect(|_| engine.memo.count = 0))
        .on_update(|engine, update| engine.update(update).inspect(|_| engine.memo.count += 1))
        .on_restore(|engine, snapshot| {
            if engine.memo.count > 0 {
                error("outdated")
            } else {
                engine.restore(snapshot)
            }
        });
    vec![
        by("another_solver", "any solver's", "which solver", counting()),
        by(
            "change_of_bodies",
            "bodies are counted",
            "Only the number",
            counting(),
        ),
        by(
            "scene_change",
            "scene bodies are counted",
            "Only the number",
            counting(),
        ),
        by(
            "change_of_bodies",
            "additions are overlooked",
            "Adding a body",
            lenient(|e, it| e.handles().len() > it.states.len(), false),
        ),
        by(
            "scene_change",
            "the scene is overlooked",
            "Adding a scene body",
            lenient(|e, it| e.scene.len() != it.scene_bodies, false),
        ),
        fault(
            "EXT-2",
            "refused too late",
            "before it refuses",
            lenient(|_, _| true, true),
        )
        .found_by("change_of_bodies"),
        fault(
            "SNAPSHOT-1",
            "any update outdates",
            "adds and removes nothing",
            outdated_by_updates,
        )
        .found_by("scene_change"),
    ]
}
