//! Faults against the JOINT rules.

use std::f64::consts::{PI, TAU};

use ubot_conformance::Suite;
use ubot_physics_api::ext::Drive;

use super::fault::{Fault, assert_all_are_caught};
use super::rig::{Rig, SOUND};

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught("joints", Suite::new, &[STATES, RANGES, FORCES].concat());
}

const STATES: &[Fault] = &[
    (
        "states_are_in_the_models_order",
        "its own order",
        Rig {
            joints: |engine, model| {
                engine
                    .joints(model)
                    .map(|it| vec![it[0], it[2], it[1], it[3]])
            },
            ..SOUND
        },
    ),
    (
        "states_are_in_the_models_order",
        "Degrees",
        Rig {
            reading: |it| it.position = it.position.to_degrees(),
            ..SOUND
        },
    ),
    (
        "states_are_in_the_models_order",
        "returned false",
        Rig {
            joints: |_, _| None,
            ..SOUND
        },
    ),
    (
        "states_are_signed_by_the_axis",
        "sign is reversed",
        Rig {
            joint: |it| it.axis = it.axis.abs(),
            ..SOUND
        },
    ),
    (
        "states_are_signed_by_the_axis",
        "Degrees",
        Rig {
            reading: |it| it.velocity = it.velocity.to_degrees(),
            ..SOUND
        },
    ),
    (
        "hinge_counts_its_turns",
        "whole turns",
        Rig {
            reading: |it| it.position = (it.position + PI).rem_euclid(TAU) - PI,
            ..SOUND
        },
    ),
    (
        "hinge_counts_its_turns",
        "starts at -40",
        Rig {
            desc: |it| it.state.positions[0] %= TAU,
            ..SOUND
        },
    ),
    (
        "hinge_counts_its_turns",
        "default range",
        Rig {
            joint: |it| it.range = it.range.or(Some([-PI, PI])),
            ..SOUND
        },
    ),
    (
        "no_state_before_the_first_step",
        "has been stepped",
        Rig {
            joints: |engine, model| (engine.steps > 0).then(|| engine.joints_now(model)),
            ..SOUND
        },
    ),
];

const RANGES: &[Fault] = &[
    (
        "range_stops_the_joint",
        "missing or too soft",
        Rig {
            joint: |it| it.range = None,
            ..SOUND
        },
    ),
    (
        "range_stops_the_joint",
        "mirrored",
        Rig {
            joint: |it| it.range = it.range.map(|[low, high]| [-high, -low]),
            ..SOUND
        },
    ),
    (
        "range_stops_the_joint",
        "symmetric",
        Rig {
            joint: |it| it.range = it.range.map(|[_, high]| [-high.abs(), high.abs()]),
            ..SOUND
        },
    ),
    (
        "range_stops_the_joint",
        "sticks",
        Rig {
            after_step: |engine, model| {
                if engine.joints_now(model)[0].position > 0.99 {
                    engine.noted_drives = vec![Drive::from_effort(1.0)];
                }
            },
            drives: |engine, model, drives| {
                engine.drive(
                    model,
                    engine.noted_drives.first().map_or(drives, |&it| vec![it]),
                )
            },
            ..SOUND
        },
    ),
    (
        "wide_range_stops_the_joint",
        "stops early",
        Rig {
            joint: |it| {
                it.range = it
                    .range
                    .map(|range| range.map(|end| end.clamp(-3.11, 3.11)))
            },
            ..SOUND
        },
    ),
];

const FORCES: &[Fault] = &[
    (
        "free_joint_keeps_its_speed",
        "by default",
        Rig {
            joint: |it| it.damping += 0.02,
            ..SOUND
        },
    ),
    (
        "free_joint_keeps_its_speed",
        "velocity of -0.3",
        Rig {
            joint: |it| it.friction += 0.01,
            ..SOUND
        },
    ),
    (
        "damping_is_viscous",
        "dropped",
        Rig {
            joint: |it| it.damping = 0.0,
            ..SOUND
        },
    ),
    (
        "damping_is_viscous",
        "damping of 50",
        Rig {
            model: |it| it.joints[0].damping *= it.links[1].inertia.tensor.z_axis.z,
            ..SOUND
        },
    ),
    (
        "friction_slows_the_joint",
        "dropped",
        Rig {
            joint: |it| it.friction = 0.0,
            ..SOUND
        },
    ),
    (
        "friction_slows_the_joint",
        "viscous",
        Rig {
            joint: |it| (it.damping, it.friction) = (it.friction, 0.0),
            ..SOUND
        },
    ),
    (
        "friction_holds_the_joint",
        "only on a joint that moves",
        Rig {
            joint: |it| (it.damping, it.friction) = (50.0 * it.friction, 0.0),
            ..SOUND
        },
    ),
    (
        "armature_adds_inertia",
        "dropped",
        Rig {
            joint: |it| it.armature = 0.0,
            ..SOUND
        },
    ),
    (
        "armature_is_not_in_the_links",
        "child's tensor",
        Rig {
            model: |it| {
                it.links[1].inertia.tensor *= 1.0 + std::mem::take(&mut it.joints[0].armature)
            },
            ..SOUND
        },
    ),
    (
        "mimic_follows_its_leader",
        "is dropped",
        Rig {
            joint: |it| it.mimic = None,
            ..SOUND
        },
    ),
    (
        "mimic_follows_its_leader",
        "is dropped",
        Rig {
            joint: |it| it.mimic.iter_mut().for_each(|mimic| mimic.offset = 0.0),
            ..SOUND
        },
    ),
    (
        "mimic_follows_its_leader",
        "only moved along",
        Rig {
            model: |it| it.links[2].inertia.tensor *= 1e-3,
            ..SOUND
        },
    ),
    (
        "mimic_passes_its_load_on",
        "one way only",
        Rig {
            drive: |it, joint, _| *it = joint.mimic.map_or(*it, |_| Drive::new()),
            ..SOUND
        },
    ),
];
