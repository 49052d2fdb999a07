//! Faults against the CALL rules, but for those of handles and states.

use ubot_physics_api::{BodyState, DVec3, Registry};

use super::{Fault, fault};
use crate::probes::multirotor;
use crate::rig::{Rig, error, has_large_hull, reference, rig};

pub(super) fn faults() -> Vec<Fault> {
    [steps(), orders(), failures(), illegal_input()]
        .into_iter()
        .flatten()
        .collect()
}

fn stating(step: f64) -> Rig {
    rig().on_step_seconds(move |_, ()| step)
}

/// Reports, of the state before the last step, what `keep` copies.
fn late(backend: Rig, keep: fn(&mut BodyState, &BodyState)) -> Rig {
    let remembering = backend.before_step(|engine| engine.memo.states = engine.states());
    remembering.on_state(move |engine, handle| {
        let mut state = engine.state(handle)?;
        engine
            .memo
            .states
            .get(&handle)
            .inspect(|before| keep(&mut state, before));
        Some(state)
    })
}

fn steps() -> Vec<Fault> {
    let (drone, probe) = multirotor();
    vec![
        fault("CALL-1", "a step of zero", stating(0.0)),
        fault("CALL-1", "a step in milliseconds", stating(250.0)),
        fault("CALL-1", "a step of NaN", stating(f64::NAN)),
        fault(
            "CALL-1",
            "the step shrinks with many bodies",
            rig().on_step_seconds(|engine, ()| {
                engine.step_seconds() / if engine.bodies.len() > 8 { 2.0 } else { 1.0 }
            }),
        ),
        fault(
            "CALL-4",
            "reading damps the body",
            rig().on_state(|engine, handle| {
                if engine.memo.count != engine.steps as u32 {
                    engine.memo.count = engine.steps as u32;
                    engine.meddle(|_, state| state.linear_velocity *= 0.995);
                }
                engine.state(handle)
            }),
        ),
        fault(
            "CALL-4",
            "reading takes the state away",
            rig()
                .after_step(|engine| engine.memo.ids.clear())
                .on_state(|engine, handle| {
                    engine
                        .state(handle)
                        .filter(|_| engine.memo.ids.insert(handle.0.into()))
                }),
        ),
        fault(
            "CALL-5",
            "the engine steps 1/50 s for 1/60 s",
            stating(1.0 / 60.0).with_fixed_step(0.02),
        )
        .diagnosed("1.2 times"),
        fault(
            "CALL-5",
            "the engine's step is 3% short",
            stating(1.0 / 60.0).with_fixed_step(0.97 / 60.0),
        ),
        fault(
            "CALL-5",
            "a probe's step is 6% long",
            drone
                .on_step_seconds(|_, ()| 1.0 / 64.0)
                .with_fixed_step(1.0 / 60.0),
        )
        .with_probe(probe),
        fault(
            "CALL-5",
            "the requested step is stated and not used",
            rig()
                .with_fixed_step(1.0 / 60.0)
                .on_step_seconds(|engine, ()| {
                    engine
                        .world
                        .requested_step_seconds()
                        .ok()
                        .flatten()
                        .unwrap_or(1.0 / 60.0)
                }),
        ),
        fault(
            "CALL-5",
            "dropped steps are made up",
            rig().on_step(|engine, end_time| {
                let due = (end_time - engine.end_time) / engine.step_seconds();
                let count = if engine.steps == 0 {
                    1.0
                } else {
                    due.round().clamp(1.0, 4.0)
                };
                (0..count as u32).rev().try_for_each(|left| {
                    engine.step(end_time - f64::from(left) * engine.step_seconds())
                })
            }),
        )
        .diagnosed("`end_time`"),
        fault(
            "CALL-5",
            "the clock is kept in f32",
            rig().on_step(|engine, end_time| {
                match engine.steps > 0 && end_time as f32 <= engine.end_time as f32 {
                    true => Ok(()),
                    false => engine.step(end_time),
                }
            }),
        ),
        fault(
            "CALL-5",
            "the pose is a step old",
            late(rig(), |state, before| state.pose = before.pose),
        )
        .diagnosed("one step before"),
        fault(
            "CALL-5",
            "the velocity is a step old",
            late(rig(), |state, before| {
                state.linear_velocity = before.linear_velocity
            }),
        )
        .diagnosed("velocity is that of one step before"),
        fault(
            "CALL-5",
            "one step in 500 is lost",
            rig().on_step(|engine, end_time| {
                engine.memo.count += 1;
                if engine.memo.count % 500 == 0 {
                    Ok(())
                } else {
                    engine.step(end_time)
                }
            }),
        ),
    ]
}

fn orders() -> Vec<Fault> {
    vec![
        fault(
            "CALL-6",
            "adding a body stops the others",
            rig().on_add(|engine, desc| {
                engine.meddle(|_, state| state.linear_velocity = DVec3::ZERO);
                engine.add(desc)
            }),
        ),
        fault(
            "CALL-6",
            "removing a body takes the others' spin",
            rig().on_remove(|engine, handle| {
                engine.meddle(|_, state| state.angular_velocity = DVec3::ZERO);
                engine.remove(handle)
            }),
        ),
        fault(
            "CALL-6",
            "a rebuild puts bodies back where they began",
            rig().on_add(|engine, desc| {
                let bodies = engine.bodies.clone();
                engine.meddle(|handle, state| state.pose = bodies[&handle].transform.to_pose());
                engine.add(desc)
            }),
        ),
        fault(
            "CALL-7",
            "a step with no bodies fails",
            rig().on_step(|engine, end_time| {
                if engine.bodies.is_empty() {
                    error("the model is empty")
                } else {
                    engine.step(end_time)
                }
            }),
        ),
        fault(
            "CALL-7",
            "reading before the deferred rebuild panics",
            rig()
                .on_add(|engine, desc| engine.add(desc).inspect(|_| engine.memo.count = 1))
                .after_step(|engine| engine.memo.count = 0)
                .on_state(|engine, handle| {
                    assert!(
                        engine.steps == 0 || engine.memo.count == 0,
                        "the model is stale"
                    );
                    engine.state(handle)
                }),
        ),
        fault(
            "CALL-7",
            "a removal misses a body that waits to be added",
            rig()
                .after_step(|engine| engine.memo.states = engine.states())
                .on_remove(|engine, handle| {
                    if engine.memo.states.remove(&handle).is_some() {
                        engine.remove(handle)
                    } else {
                        Ok(())
                    }
                }),
        ),
        fault(
            "CALL-7",
            "63 bodies at most",
            rig().refusing(|engine, _| engine.bodies.len() >= 63),
        ),
        fault(
            "CALL-7",
            "bodies past 512 are taken and stand still",
            rig().map_state(|state, desc| {
                if desc.component.0 > 512 {
                    *state = desc.initial_state();
                }
            }),
        ),
    ]
}

fn failures() -> Vec<Fault> {
    vec![
        fault(
            "CALL-8",
            "a step unregisters the backend",
            rig().after_step(|_| _ = Registry::global().unregister_package("mine")),
        )
        .diagnosed("`step`"),
        fault(
            "CALL-8",
            "a dropped solver registers a backend",
            rig().on_drop(|_, ()| _ = Registry::global().register("mine", rig())),
        ),
        fault(
            "CALL-9",
            "a step panics",
            rig().after_step(|engine| assert!(engine.steps < 200)),
        ),
        fault(
            "CALL-9",
            "a step fails",
            rig().on_step(|engine, end_time| {
                if engine.steps < 200 {
                    engine.step(end_time)
                } else {
                    error("diverged")
                }
            }),
        ),
        fault(
            "CALL-9",
            "a far body fails the step",
            rig().on_step(|engine, end_time| {
                match engine
                    .states()
                    .values()
                    .any(|state| state.pose.position.length() > 1e8)
                {
                    true => error("out of the broad phase"),
                    false => engine.step(end_time),
                }
            }),
        ),
        fault(
            "CALL-9",
            "a large scene hull panics",
            rig().map_scenery(|body| assert!(!has_large_hull(&body.shapes))),
        ),
        fault(
            "CALL-10",
            "bodies cannot be taken back",
            rig().on_remove(|_, _| error("the engine is shut down")),
        ),
    ]
}

fn illegal_input() -> Vec<Fault> {
    vec![
        fault(
            "CALL-11",
            "a hull of one point panics",
            rig().map_body(|desc| desc.shapes.iter().for_each(|it| it.validate().unwrap())),
        ),
        fault(
            "CALL-11",
            "an unknown handle removes another body",
            rig().on_remove(|engine, handle| {
                let first = engine.bodies.keys().next().copied();
                engine
                    .remove(handle)
                    .or_else(|error| first.map_or(Err(error), |first| engine.remove(first)))
            }),
        ),
        fault(
            "CALL-11",
            "an end time of NaN stops the solver for good",
            rig().on_step(|engine, end_time| {
                engine.memo.count |= u32::from(end_time.is_nan());
                if engine.memo.count == 0 {
                    engine.step(end_time)
                } else {
                    Ok(())
                }
            }),
        ),
        fault(
            "CALL-11",
            "any requested step is granted",
            rig()
                .on_create(|mut world| {
                    world.settings.remove("step_seconds");
                    reference(&world)
                })
                .on_step_seconds(|engine, ()| {
                    engine
                        .world
                        .settings
                        .parse("step_seconds")
                        .ok()
                        .flatten()
                        .unwrap_or(engine.step_seconds())
                }),
        ),
        fault(
            "CALL-11",
            "an illegal scene body panics",
            rig().map_scenery(|body| body.validate().unwrap()),
        ),
        fault(
            "CALL-11",
            "an unknown scene id panics",
            rig().map_update(|engine, update| {
                assert!(
                    update
                        .removed
                        .iter()
                        .all(|id| engine.scene.contains_key(id))
                );
            }),
        ),
    ]
}
