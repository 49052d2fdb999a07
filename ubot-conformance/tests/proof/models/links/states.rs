//! Faults against MODEL-2, MODEL-3 and MODEL-6: starting, reading and setting states.

use std::f64::consts::TAU;

use ubot_physics_api::ext::{Base, Drive};

use crate::models::fault::Fault;
use crate::models::rig::{Engine, Rig, SOUND};

pub(super) const FAULTS: &[Fault] = &[
    (
        "axis_is_in_the_childs_frame",
        "parent's frame",
        Rig {
            joint: |it| it.axis = it.origin.rotation.inverse() * it.axis,
            ..SOUND
        },
    ),
    (
        "links_follow_the_joints",
        "position of link",
        Rig {
            state: |engine, body| {
                let (mut state, center) = (
                    engine.solver.body_state(body)?,
                    engine.link(body)?.inertia.center_of_mass,
                );
                state.pose.position = state.pose.transform_point(center);
                Some(state)
            },
            ..SOUND
        },
    ),
    (
        "links_follow_the_joints",
        "angular velocity of link",
        Rig {
            state: |engine, body| {
                let state = engine.solver.body_state(body)?;
                Some(
                    state.clone().with_angular_velocity(
                        state.pose.rotation.inverse() * state.angular_velocity,
                    ),
                )
            },
            ..SOUND
        },
    ),
    (
        "links_do_not_lag",
        "different steps",
        Rig {
            before_step: |engine, model| engine.note_states(engine.models[&model].links.clone()),
            state: Engine::state_as_noted,
            ..SOUND
        },
    ),
    (
        "starts_in_the_given_state",
        "its own axes",
        Rig {
            desc: |it| {
                it.state.angular_velocity = it.state.pose.rotation * it.state.angular_velocity
            },
            ..SOUND
        },
    ),
    (
        "starts_in_the_given_state",
        "velocity of `joint_0`",
        Rig {
            desc: |it| it.state.velocities.fill(0.0),
            ..SOUND
        },
    ),
    (
        "starts_in_the_given_state",
        "velocity of link 0",
        Rig {
            desc: |it| {
                let (state, center) = (&mut it.state, it.model.links[0].inertia.center_of_mass);
                state.linear_velocity = state.pose.origin_velocity(
                    center,
                    state.linear_velocity,
                    state.angular_velocity,
                );
            },
            ..SOUND
        },
    ),
    (
        "fixed_base_stays",
        "not fixed",
        Rig {
            desc: |it| it.base = Base::Floating,
            ..SOUND
        },
    ),
    (
        "centre_of_mass_falls_freely",
        "held or damped",
        Rig {
            desc: |it| it.base = Base::Fixed,
            ..SOUND
        },
    ),
    (
        "set_state_is_the_next_start",
        "velocity of `joint_0`",
        Rig {
            set_state: |engine, model, state| {
                engine.set_state(model, state.with_velocities([0.0; 4]))
            },
            ..SOUND
        },
    ),
    (
        "set_state_is_the_next_start",
        "count of turns",
        Rig {
            set_state: |engine, model, mut state| {
                state.positions[3] %= TAU;
                engine.set_state(model, state)
            },
            ..SOUND
        },
    ),
    (
        "set_state_is_the_next_start",
        "position of link 0",
        Rig {
            set_state: |engine, model, state| {
                engine.note_states(engine.models[&model].links.clone());
                engine.set_state(model, state)
            },
            state: Engine::state_as_noted,
            ..SOUND
        },
    ),
    (
        "set_state_keeps_the_drives",
        "clears the drives",
        Rig {
            set_state: |engine, model, state| {
                engine
                    .drive(model, vec![Drive::new()])
                    .and(engine.set_state(model, state))
            },
            ..SOUND
        },
    ),
    (
        "set_state_does_not_sweep",
        "sweeps",
        Rig {
            set_state: |engine, model, state| {
                engine.drive(
                    model,
                    vec![Drive::to_position(state.positions[0], 1e3, 1e2)],
                )
            },
            ..SOUND
        },
    ),
    (
        "set_state_does_not_sweep",
        "not woken",
        Rig {
            set_state: |engine, model, state| {
                engine.note_states(engine.bodies.clone());
                engine.set_state(model, state)
            },
            state: Engine::state_as_noted,
            ..SOUND
        },
    ),
];
