//! Faults in `body_inputs`.

use ubot_conformance::Probe;
use ubot_physics_api::ext::{BodyRef, Wrench};
use ubot_physics_api::{BodyHandle, BodyState, DQuat, DVec3, Pose};

use super::engine::Engine;
use super::fault::{Fault, assert_all_are_caught, fault};
use super::rig::{Rig, rig};
use crate::rig::{STATIC, error};

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "inputs::",
        [wrenches(), lifetimes(), states(), teleports()]
            .into_iter()
            .flatten(),
    );
}

/// Changes each wrench when it is set.
fn when_set(change: fn(&Engine, BodyHandle, Wrench) -> Wrench) -> Rig {
    rig().on_wrench(move |engine, body, wrench| engine.wrench(body, change(engine, body, wrench)))
}

fn scaled(wrench: Wrench, force: f64, torque: f64) -> Wrench {
    Wrench::new(wrench.force * force, wrench.torque * torque)
}

/// Stores each wrench, and gives the engine a changed one before every step.
fn each_step(change: fn(&Engine, BodyHandle, Wrench) -> Wrench) -> Rig {
    storing().before_step(move |engine| {
        for (body, wrench) in engine.memo.wrenches.clone() {
            engine.wrench(body, change(engine, body, wrench)).ok();
        }
    })
}

fn storing() -> Rig {
    let forgetting = rig().on_remove(|engine, body| {
        engine.memo.wrenches.remove(&body);
        engine.remove(body)
    });
    forgetting.on_wrench(|engine, body, wrench| {
        engine.memo.wrenches.insert(body, wrench);
        engine.wrench(body, wrench)
    })
}

fn clear_wrenches(engine: &mut Engine) {
    for body in std::mem::take(&mut engine.memo.wrenches).into_keys() {
        engine.wrench(body, Wrench::ZERO).unwrap();
    }
}

fn lever(engine: &Engine, body: BodyHandle) -> DVec3 {
    engine.now(body).pose.rotation * engine.centre(body)
}

/// Moves the force from the origin to `offset`.
fn applied_at(wrench: Wrench, offset: DVec3) -> Wrench {
    wrench.with_torque(wrench.torque + offset.cross(wrench.force))
}

fn wrenches() -> Vec<Fault> {
    let simple = |what, cause, backend| {
        fault("INPUT-1", what, cause, backend).found_by("inputs::force_accel")
    };
    let units = |what, cause, backend| {
        fault("INPUT-1", what, cause, backend).found_by("inputs::wrench_is_in")
    };
    let origin = |what, cause, backend| {
        fault("INPUT-1", what, cause, backend).found_by("inputs::force_acts")
    };
    let probing = |what, cause, backend: Rig| {
        simple(what, cause, backend.on_capabilities(|| STATIC)).with_probe(Probe::falling(0.25))
    };
    vec![
        simple(
            "dropped",
            "has no effect",
            rig().on_wrench(|_, _, _| Ok(())),
        ),
        simple(
            "refused",
            "the error",
            rig().on_wrench(|_, _, _| error("not yet")),
        ),
        simple(
            "an impulse",
            "as an impulse",
            when_set(|e, _, w| scaled(w, 1.0 / e.dt(), 1.0 / e.dt())),
        ),
        simple(
            "times the step",
            "multiplied by the step",
            when_set(|e, _, w| scaled(w, e.dt(), e.dt())),
        ),
        simple(
            "an acceleration",
            "not divided by the mass",
            when_set(|e, b, w| scaled(w, e.desc(b).mass, 1.0)),
        ),
        simple(
            "centimetres",
            "lengths were centimetres",
            when_set(|_, _, w| scaled(w, 0.01, 1e-4)),
        ),
        simple(
            "one substep of four",
            "one of 4 substeps",
            when_set(|_, _, w| scaled(w, 0.25, 0.25)),
        ),
        simple(
            "5% weak",
            "acceleration by the wrench",
            when_set(|_, _, w| scaled(w, 0.95, 0.95)),
        ),
        simple(
            "Y flipped",
            "Y flipped",
            when_set(|_, _, w| w.with_force(w.force * DVec3::new(1.0, -1.0, 1.0))),
        ),
        simple(
            "one step only",
            "one step only",
            storing().after_step(clear_wrenches),
        ),
        probing(
            "dropped, on a probe",
            "does not reach",
            rig().on_wrench(|_, _, _| Ok(())),
        ),
        probing(
            "reversed, on a probe",
            "wrong sign",
            when_set(|_, _, w| scaled(w, -1.0, 1.0)),
        ),
        units(
            "no torque",
            "has no effect",
            when_set(|_, _, w| scaled(w, 1.0, 0.0)),
        ),
        units(
            "torque in N·cm",
            "torque is 100 times",
            when_set(|_, _, w| scaled(w, 1.0, 0.01)),
        ),
        units(
            "torque mirrored as a vector",
            "torque has the wrong sign",
            when_set(|_, _, w| scaled(w, 1.0, -1.0)),
        ),
        units(
            "body axes",
            "in the body's axes",
            each_step(|e, b, w| {
                let rotation = e.now(b).pose.rotation;
                Wrench::new(rotation * w.force, rotation * w.torque)
            }),
        ),
        units(
            "small forces dropped",
            "threshold",
            when_set(|_, _, w| scaled(w, f64::from(w.force.length() > 1e-3), 1.0)),
        ),
        units(
            "large forces limited",
            "limit on wrenches",
            when_set(|_, _, w| w.with_force(w.force.clamp_length_max(1e4))),
        ),
        origin(
            "at the centre of mass",
            "applied at the centre of mass",
            each_step(|e, b, w| applied_at(w, lever(e, b))),
        ),
        origin(
            "lever's sign",
            "wrong sign",
            each_step(|e, b, w| applied_at(w, 2.0 * lever(e, b))),
        ),
        origin(
            "lever in body axes",
            "lever arm is in the body's axes",
            each_step(|e, b, w| applied_at(w, lever(e, b) - e.centre(b))),
        ),
        origin(
            "lever computed once",
            "computed once",
            each_step(|e, b, w| {
                applied_at(w, lever(e, b) - e.desc(b).transform.rotation * e.centre(b))
            }),
        ),
    ]
}

fn lifetimes() -> Vec<Fault> {
    let holds = |what, cause, backend| {
        fault("INPUT-1", what, cause, backend).found_by("inputs::wrench_holds")
    };
    let adding = rig().on_wrench(|engine, body, wrench| {
        let sum = engine.memo.wrenches.entry(body).or_default();
        *sum = *sum + wrench;
        let sum = *sum;
        engine.wrench(body, sum)
    });
    let skipping = |skips: fn(&Engine, BodyHandle, Wrench) -> bool| {
        rig().on_wrench(move |e, body, wrench| {
            if skips(e, body, wrench) {
                Ok(())
            } else {
                e.wrench(body, wrench)
            }
        })
    };
    let inheriting = storing().on_remove(Engine::remove).on_add(|engine, desc| {
        let body = engine.add(desc)?;
        let old = engine.memo.wrenches.get(&body).copied().unwrap_or_default();
        engine.wrench(body, old).map(|()| body)
    });
    vec![
        holds("wrenches add up", "added to the old one", adding),
        holds(
            "zero is skipped",
            "previous wrench still acts",
            skipping(|_, _, w| w == Wrench::ZERO),
        ),
        holds(
            "lost before the first step",
            "has no effect",
            skipping(|e, b, _| e.state(b).is_none()),
        ),
        holds(
            "lost in a rebuild",
            "another body is added",
            storing().on_add(|engine, desc| {
                clear_wrenches(engine);
                engine.add(desc)
            }),
        ),
        holds(
            "lost when the state is set",
            "state is set",
            storing().on_place(|engine, body, state| {
                clear_wrenches(engine);
                engine.place(body, state)
            }),
        ),
        fault(
            "INPUT-1",
            "expires",
            "expires",
            storing().after_step(|engine| {
                if engine.steps == 600 {
                    clear_wrenches(engine);
                }
            }),
        )
        .found_by("does_not_expire"),
        fault(
            "INPUT-1",
            "32 bodies at most",
            "number is limited",
            skipping(|_, body, _| body.0 >= 32),
        )
        .found_by("own_wrench"),
        fault(
            "INPUT-1",
            "no waking",
            "force does not wake",
            skipping(|e, b, _| e.is_asleep(b)),
        )
        .found_by("wrench_wakes"),
        fault(
            "INPUT-1",
            "a torque does not wake",
            "torque does not wake",
            skipping(|e, b, w| e.is_asleep(b) && w.force == DVec3::ZERO),
        )
        .found_by("wrench_wakes"),
        fault(
            "INPUT-1",
            "lost in a long rest",
            "rests or sleeps",
            storing().after_step(|engine| {
                if engine.steps == 900 {
                    clear_wrenches(engine);
                }
            }),
        )
        .found_by("outlasts_sleep"),
        fault(
            "EXT-2",
            "a wrench passes to the next body",
            "passes to the next body",
            inheriting,
        )
        .found_by("leaves_no_input"),
    ]
}

/// Changes each state when it is set, given the body's present one and its centre of mass.
fn placing(change: fn(&mut BodyState, BodyState, DVec3)) -> Rig {
    rig().on_place(move |engine, body, mut state| {
        change(&mut state, engine.now(body), engine.centre(body));
        engine.place(body, state)
    })
}

fn states() -> Vec<Fault> {
    let state =
        |what, cause, backend| fault("INPUT-2", what, cause, backend).found_by("inputs::state_is");
    let special =
        |what, case, backend| fault("INPUT-2", what, case, backend).found_by("inputs::any_state");
    vec![
        state("dropped", "no effect", rig().on_place(|_, _, _| Ok(()))),
        state(
            "centimetres",
            "as if it were in centimetres",
            placing(|new, _, _| new.pose.position *= 0.01),
        ),
        state(
            "centimetres, on a probe",
            "100 times too small",
            placing(|new, _, _| new.pose.position *= 0.01).on_capabilities(|| STATIC),
        )
        .with_probe(Probe::falling(0.25)),
        state(
            "velocities kept",
            "keeps its old velocities",
            placing(|new, old, _| {
                *new = BodyState::new(new.pose, old.linear_velocity, old.angular_velocity)
            }),
        ),
        state(
            "velocities zeroed",
            "zeroed",
            placing(|new, _, _| *new = BodyState::new(new.pose, DVec3::ZERO, DVec3::ZERO)),
        ),
        state(
            "no rotation",
            "rotation is not set",
            placing(|new, old, _| new.pose.rotation = old.pose.rotation),
        ),
        state(
            "pose of the centre of mass",
            "position is taken for",
            placing(|new, _, centre| new.pose.position -= new.pose.rotation * centre),
        ),
        state(
            "velocity of the centre of mass",
            "velocity is taken for",
            placing(|new, _, centre| {
                new.linear_velocity =
                    new.pose
                        .origin_velocity(centre, new.linear_velocity, new.angular_velocity);
            }),
        ),
        state(
            "spin in body axes",
            "in the body's axes",
            placing(|new, _, _| new.angular_velocity = new.pose.rotation * new.angular_velocity),
        ),
        state(
            "spin in degrees",
            "57.3",
            placing(|new, _, _| new.angular_velocity *= 1_f64.to_radians()),
        ),
        state(
            "w first",
            "(w, x, y, z)",
            placing(|new, _, _| {
                let [x, y, z, w] = new.pose.rotation.to_array();
                new.pose.rotation = DQuat::from_xyzw(y, z, w, x);
            }),
        ),
        special(
            "skipped for an unchanged pose",
            "only the velocities change",
            placing(|new, old, _| {
                if new.pose.position == old.pose.position {
                    *new = old;
                }
            }),
        ),
        special(
            "zero velocities are skipped",
            "velocities are zero",
            placing(|new, old, _| {
                if new.linear_velocity == DVec3::ZERO {
                    new.linear_velocity = old.linear_velocity;
                }
            }),
        ),
    ]
}

fn teleports() -> Vec<Fault> {
    // The first step goes to the target at the speed that gets there.
    let sweeping = rig().on_place(|engine, body, state| {
        let from = engine.now(body).pose;
        let velocity = (state.pose.position - from.position) / engine.dt();
        engine.place(body, BodyState::new(from, velocity, DVec3::ZERO))
    });
    let not_waking =
        |frozen: fn(&mut Engine, BodyHandle, BodyState) -> Vec<(BodyHandle, BodyState)>| {
            rig()
                .frozen_as_noted()
                .on_place(move |engine, body, state| {
                    if engine.is_asleep(body) {
                        engine.memo.states =
                            frozen(engine, body, state.clone()).into_iter().collect();
                    }
                    engine.place(body, state)
                })
        };
    let touching = |engine: &mut Engine, body: BodyHandle, _| {
        let contacts = engine.contacts().into_iter();
        let others = contacts.filter_map(|it| match it.other {
            BodyRef::Own(other) => Some(if other == body { it.body } else { other }),
            _ => None,
        });
        others.map(|other| (other, engine.now(other))).collect()
    };
    let remembering = rig().on_place(|engine, body, mut state| {
        state.pose =
            Pose::from_position(DVec3::X * 0.003 * f64::from(engine.steps > 0)) * state.pose;
        engine.place(body, state)
    });
    vec![
        fault("INPUT-2", "a sweep", "sweeps", sweeping).found_by("touches_nothing"),
        fault(
            "INPUT-2",
            "no waking",
            "does not wake the body",
            not_waking(|_, body, state| vec![(body, state)]),
        )
        .found_by("set_state_wakes"),
        fault(
            "INPUT-2",
            "the load sleeps on",
            "are not woken",
            not_waking(touching),
        )
        .found_by("what_rested"),
        fault("INPUT-3", "the past shifts a body", "outlive", remembering),
    ]
}
