//! Faults against the DRIVE rules.

use std::f64::consts::{PI, TAU};

use ubot_conformance::Suite;
use ubot_physics_api::ext::{Base, Drive};

use super::fault::{Fault, assert_all_are_caught};
use super::rig::{Rig, SOUND};

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "drives",
        Suite::new,
        &[EFFORTS, GAINS, LIMITS, STABILITY].concat(),
    );
}

const EFFORTS: &[Fault] = &[
    (
        "effort_holds_until_replaced",
        "one step only",
        Rig {
            after_step: |engine, model| engine.drive(model, vec![Drive::new()]).unwrap(),
            ..SOUND
        },
    ),
    (
        "effort_holds_until_replaced",
        "sign is reversed",
        Rig {
            drive: |it, _, _| it.effort = -it.effort,
            ..SOUND
        },
    ),
    (
        "effort_holds_until_replaced",
        "added to the old one",
        Rig {
            drives: |engine, model, drives| {
                engine.noted_drives.extend(drives);
                let sum = engine.noted_drives.iter().map(|it| it.effort).sum();
                engine.drive(model, vec![Drive::from_effort(sum)])
            },
            ..SOUND
        },
    ),
    (
        "parent_gets_the_reaction",
        "child alone",
        Rig {
            desc: |it| it.base = Base::Fixed,
            ..SOUND
        },
    ),
    (
        "terms_add_up",
        "`effort` is dropped",
        Rig {
            drive: |it, _, _| it.effort = 0.0,
            ..SOUND
        },
    ),
    (
        "terms_add_up",
        "target velocity is dropped",
        Rig {
            drive: |it, _, _| it.velocity = 0.0,
            ..SOUND
        },
    ),
    (
        "velocity_drive_reaches_its_speed",
        "replaces the joint's own",
        Rig {
            joint: |it| it.damping = 0.0,
            ..SOUND
        },
    ),
    (
        "each_joint_gets_its_own",
        "engine's order",
        Rig {
            drives: |engine, model, it| engine.drive(model, vec![it[0], it[2], it[1], it[3]]),
            ..SOUND
        },
    ),
    (
        "drive_wakes_the_model",
        "does not wake",
        Rig {
            drives: |engine, model, drives| {
                if engine.steps > 240 {
                    Ok(())
                } else {
                    engine.drive(model, drives)
                }
            },
            ..SOUND
        },
    ),
];

const GAINS: &[Fault] = &[
    (
        "stiffness_is_in_si_units",
        "Degrees",
        Rig {
            drive: |it, _, _| it.stiffness = it.stiffness.to_degrees(),
            ..SOUND
        },
    ),
    (
        "stiffness_is_in_si_units",
        "rod has 100 kg",
        Rig {
            drive: |it, _, link| it.stiffness *= link.mass,
            ..SOUND
        },
    ),
    (
        "stiffness_is_in_si_units",
        "step is 0.001 s",
        Rig {
            drives: |engine, model, mut drives| {
                drives[0].stiffness /= 240.0 * engine.solver.step_seconds();
                engine.drive(model, drives)
            },
            ..SOUND
        },
    ),
    (
        "step_response_is_the_textbooks",
        "as a ratio",
        Rig {
            drive: |it, _, _| it.damping *= 2.0,
            ..SOUND
        },
    ),
    (
        "target_is_absolute",
        "wrapped",
        Rig {
            drive: |it, _, _| it.position = (it.position + PI).rem_euclid(TAU) - PI,
            ..SOUND
        },
    ),
];

const LIMITS: &[Fault] = &[
    (
        "max_effort_limits_every_term",
        "limit is ignored",
        Rig {
            joint: |it| it.max_effort = None,
            ..SOUND
        },
    ),
    (
        "max_effort_limits_every_term",
        "impulse are mixed up",
        Rig {
            joint: |it| it.max_effort = it.max_effort.map(|it| it / 240.0),
            ..SOUND
        },
    ),
    (
        "max_effort_limits_the_sum",
        "one by one",
        Rig {
            drive: |it, _, _| it.effort = it.effort.clamp(-2.0, 2.0),
            ..SOUND
        },
    ),
    (
        "max_effort_leaves_damping_alone",
        "shares its limit",
        Rig {
            joint: |it| it.damping = 0.0,
            drive: |it, _, _| it.damping += 1.0,
            ..SOUND
        },
    ),
    (
        "reported_effort_is_the_drives",
        "joint's damping",
        Rig {
            reading: |it| it.effort = it.effort.map(|effort| effort - 2.0 * it.velocity),
            ..SOUND
        },
    ),
    (
        "reported_effort_is_the_drives",
        "before the limit",
        Rig {
            joints: |engine, model| {
                let (joint, drive) = (engine.joints(model)?[0], engine.models[&model].drives[0]);
                Some(vec![joint.with_effort(
                    drive.effort_at(joint.position, joint.velocity),
                )])
            },
            ..SOUND
        },
    ),
];

/// Applies a drive and a damping as one effort, from the state before the step.
const EXPLICIT: Rig = Rig {
    add: |engine, mut desc| {
        let damping =
            std::mem::take(&mut std::sync::Arc::make_mut(&mut desc.model).joints[0].damping);
        engine.noted_drives = vec![Drive::to_velocity(0.0, damping)];
        engine.add(desc)
    },
    before_step: |engine, model| {
        let joint = engine.joints_now(model)[0];
        let drives = [engine.models[&model].drives[0], engine.noted_drives[0]];
        let effort: f64 = drives
            .iter()
            .map(|it| it.effort_at(joint.position, joint.velocity))
            .sum();
        engine
            .drive(model, vec![Drive::from_effort(effort.clamp(-1e6, 1e6))])
            .unwrap();
    },
    ..SOUND
};

const STABILITY: &[Fault] = &[
    ("stiff_gains_are_stable", "explicitly", EXPLICIT),
    ("strong_damping_is_stable", "explicitly", EXPLICIT),
];
