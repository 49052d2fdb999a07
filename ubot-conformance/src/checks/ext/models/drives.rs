//! DRIVE-1 and DRIVE-2: what a drive applies, and what its gains mean.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::DVec3;
use ubot_physics_api::ext::Drive;

use super::specimens::*;
use super::trial::{Reading, Trial};
use crate::checks::Check;
use crate::contract::Because;
use crate::lab::{Band, GRAVITY, Lab, MODEL_STEP, Quantity, number};

/// Gains and limits have to mean the same at both of these steps, in seconds.
pub(super) const TWO_STEPS: [f64; 2] = [MODEL_STEP, 1e-3];

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        effort_holds_until_replaced(),
        parent_gets_the_reaction(),
        terms_add_up(),
        velocity_drive_reaches_its_speed(),
        each_joint_gets_its_own(),
        drive_wakes_the_model(),
        stiffness_is_in_si_units(),
        step_response_is_the_textbooks(),
        target_is_absolute(),
    ]);
}

fn effort_holds_until_replaced() -> Check {
    let scene = "A joint of unit inertia gets an effort of 2, set once. After 0.5 s that is replaced \
                 by -1, and after 0.5 s more by none.";
    Check::new(
        "DRIVE-1",
        "drives::effort_holds_until_replaced",
        scene,
        |subject| {
            for (name, model) in disc_and_slider() {
                let mut trial = Trial::weightless(subject, &fixed(model))?
                    .noted(format!("This is the {name}."));
                trial.drive(&[Drive::from_effort(2.0)])?;
                let time = trial.run(0.5)?;
                let (step, speed) = (trial.lab.step, trial.last().joints[0].velocity);
                let outcome = trial.expect_speed(0, 2.0 * time);
                match (speed / (2.0 * step) - 1.0).abs() < 0.05 {
                    true => outcome.measured(
                        "The effort acts for one step only. Apply it again at every step.",
                    ),
                    false => trial.diagnose(outcome, speed / (2.0 * time)),
                }?;
                // Either kind of Euler is a t dt / 2 off.
                trial.expect_position(0, time * time, 1.1 * time * step + 0.01 * time * time)?;

                let cause = "A new drive is added to the old one, or does not replace it.";
                trial.drive(&[Drive::from_effort(-1.0)])?;
                let speed = speed - trial.run(0.5)?;
                trial
                    .expect(&trial.velocity(0), Band::around(speed, 0.01))
                    .because(cause)?;
                trial.drive(&[Drive::new()])?;
                trial.run(0.25)?;
                trial
                    .expect(&trial.velocity(0), Band::around(speed, 0.015))
                    .because(cause)?;
            }
            Ok(())
        },
    )
    .also("MODEL-4")
    .foundation()
}

fn parent_gets_the_reaction() -> Check {
    let scene =
        "An effort of 2 acts for 0.5 s between a child of unit inertia and a floating root.";
    Check::new(
        "DRIVE-1",
        "drives::parent_gets_the_reaction",
        scene,
        |subject| {
            let turn = Quantity::reading("the root's angular velocity", "rad/s", |it: &Reading| {
                it.links[0].angular_velocity.z
            });
            let push = Quantity::reading("the root's velocity", "m/s", |it: &Reading| {
                it.links[0].linear_velocity.x
            });
            // The root has 1 kg·m² and 2 kg.
            for (model, quantity, acceleration) in [(disc(), turn, -2.0), (slider(), push, -1.0)] {
                let mut trial = Trial::weightless(subject, &floating(model))?;
                trial.drive(&[Drive::from_effort(2.0)])?;
                let speed = acceleration * trial.run(0.5)?;
                trial
                    .expect(&quantity, Band::around(speed, -0.02 * speed))
                    .because(
                        "The effort is applied to the child alone, or the root's inertia is wrong.",
                    )?;
            }
            Ok(())
        },
    )
}

fn terms_add_up() -> Check {
    let scene = "A drive has an effort of 10, a position of 0.3 with a stiffness of 100, and a \
                 velocity of 1 with a damping of 20. The three balance at 0.6.";
    Check::new("DRIVE-1", "drives::terms_add_up", scene, |subject| {
        for (name, model) in disc_and_slider() {
            let mut trial =
                Trial::weightless(subject, &fixed(model))?.noted(format!("This is the {name}."));
            trial.drive(&[Drive::to_position(0.3, 100.0, 20.0)
                .with_effort(10.0)
                .with_velocity(1.0)])?;
            trial.run(1.2)?;
            let outcome = trial.expect_position(0, 0.6, 0.01);
            let is_at = |position: f64| (trial.last().joints[0].position - position).abs() < 0.01;
            match [0.5, 0.4, 0.3].map(is_at) {
                [true, ..] => outcome.measured("`effort` is dropped when there are gains."),
                [_, true, _] => outcome.measured("The target velocity is dropped."),
                [.., true] => outcome.measured("`effort` and the target velocity are dropped."),
                _ => outcome,
            }?;
        }
        Ok(())
    })
    .also("DRIVE-2")
}

fn velocity_drive_reaches_its_speed() -> Check {
    let scene = "A joint with a damping of 10 has a drive with a velocity of -3 and a damping of 20. \
                 They balance at -2.";
    Check::new(
        "DRIVE-1",
        "drives::velocity_drive_reaches_its_speed",
        scene,
        |subject| {
            for (name, model) in disc_and_slider() {
                let desc = fixed(with_joint(model, |joint| joint.with_damping(10.0)));
                let mut trial =
                    Trial::weightless(subject, &desc)?.noted(format!("This is the {name}."));
                trial.drive(&[Drive::to_velocity(-3.0, 20.0)])?;
                trial.run(0.4)?;
                let start = trial.last().joints[0].position;
                let travel = -2.0 * trial.run(0.5)?;
                let cause =
                    "The drive's damping is not effort per velocity, or replaces the joint's own.";
                trial
                    .expect_position(0, start + travel, -0.01 * travel)
                    .because(cause)?;
                // Some engines report the velocity of their last substep, 6% off.
                trial
                    .expect(&trial.velocity(0), Band::around(-2.0, 0.2))
                    .because(cause)?;
            }
            Ok(())
        },
    )
    .also("DRIVE-2")
    .also("JOINT-3")
}

fn each_joint_gets_its_own() -> Check {
    let scene = "Two branches of two joints, listed breadth first, are driven to four targets \
                 without gravity.";
    Check::new(
        "DRIVE-1",
        "drives::each_joint_gets_its_own",
        scene,
        |subject| {
            let targets = tree_in_motion().positions;
            let mut trial = Trial::weightless(subject, &fixed(tree()))?;
            let drives: Vec<_> = targets
                .iter()
                .map(|&it| Drive::to_position(it, 200.0, 40.0))
                .collect();
            trial.drive(&drives)?;
            trial.run(2.0)?;
            let cause =
                "The drives are applied in the engine's order of joints, not in the model's.";
            (0..4).try_for_each(|joint| {
                trial
                    .expect_position(joint, targets[joint], 0.02)
                    .because(cause)
            })
        },
    )
}

fn drive_wakes_the_model() -> Check {
    let scene = "A disc rests for long under a servo, and then gets a new target or an effort.";
    Check::new(
        "DRIVE-1",
        "drives::drive_wakes_the_model",
        scene,
        |subject| {
            let hold = Drive::to_position(0.0, 100.0, 20.0);
            for drive in [hold.with_position(0.5), hold.with_effort(50.0)] {
                let mut trial = Trial::weightless(subject, &fixed(disc()))?;
                trial.drive(&[hold])?;
                trial.rest()?;
                trial.drive(&[drive])?;
                trial.run(1.0)?;
                trial
                    .expect_position(0, 0.5, 0.02)
                    .because("`set_drives` does not wake the model.")?;
            }
            Ok(())
        },
    )
}

fn stiffness_is_in_si_units() -> Check {
    let scene = "A servo holds a rod of 1 m level against gravity, with a stiffness of 100 N·m/rad \
                 for each of its kilograms. The sag s solves 100 s = 4.9 cos s.";
    Check::new("DRIVE-2", "drives::stiffness_is_in_si_units", scene, |subject| {
        const SAG: f64 = 0.048_941;
        for (step, mass) in [(TWO_STEPS[0], 1.0), (TWO_STEPS[1], 1.0), (TWO_STEPS[0], 100.0), (TWO_STEPS[0], 0.01)] {
            let lab = Lab::for_models_at(subject, GRAVITY, step)?;
            let case = format!("The rod has {mass} kg, and the step is {} s.", number(lab.step));
            let mut trial = Trial::in_lab(lab, &posed(fixed(chain(&[mass])), &[FRAC_PI_2]))?.noted(case);
            trial.drive(&[Drive::to_position(FRAC_PI_2, 100.0 * mass, 10.0 * mass)])?;
            trial.run(1.0)?;
            let sag = Quantity::reading("sag", "rad", |it: &Reading| FRAC_PI_2 - it.joints[0].position);
            let outcome = trial.expect(&sag, Band::around(SAG, 0.03 * SAG + 0.001)).because(
                "The engine's gain is not effort per radian: it may be per unit of inertia, in hertz, \
                 or a share of the error in each step.",
            );
            trial.diagnose(outcome, sag.of(trial.last()) / SAG)?;
        }
        Ok(())
    })
    .foundation()
}

fn step_response_is_the_textbooks() -> Check {
    let scene = "A joint with an inertia of 4 is driven from 0 to 0.5, with a stiffness of 400 and a \
                 damping of 40. That is a spring of 10 rad/s with a damping ratio of 0.5.";
    Check::new(
        "DRIVE-2",
        "drives::step_response_is_the_textbooks",
        scene,
        |subject| {
            for ((name, mut model), step) in disc_and_slider().into_iter().zip(TWO_STEPS) {
                model.links[1].mass *= 4.0;
                model.links[1].inertia.tensor *= 4.0;
                let lab = Lab::for_models_at(subject, DVec3::ZERO, step)?;
                let mut trial =
                    Trial::in_lab(lab, &fixed(model))?.noted(format!("This is the {name}."));
                trial.drive(&[Drive::to_position(0.5, 400.0, 40.0)])?;
                trial.run(0.8)?;
                // Implicit Euler is off by 0.49 ω dt of the jump.
                let (tolerance, damped) = (0.5 * (10.0 * trial.lab.step + 0.005), 75_f64.sqrt());
                let band = |time: f64| {
                    let (sin, cos) = (damped * time).sin_cos();
                    Band::around(
                        0.5 - 0.5 * (-5.0 * time).exp() * (cos + 5.0 / damped * sin),
                        tolerance,
                    )
                };
                trial.expect_curve(0.0, &trial.position(0), band)
                .because("A gain is scaled by the inertia or the step, or the damping is used as a ratio.")?;
            }
            Ok(())
        },
    )
}

fn target_is_absolute() -> Check {
    let scene = "A disc is driven from 0 to 7 rad, and then to 2 rad.";
    Check::new("DRIVE-2", "drives::target_is_absolute", scene, |subject| {
        let mut trial = Trial::weightless(subject, &fixed(disc()))?;
        for target in [7.0, 2.0] {
            trial.drive(&[Drive::to_position(target, 64.0, 16.0)])?;
            trial.run(1.5)?;
            trial.expect_position(0, target, 0.02).because(
                "The error is wrapped to ±π. Take it from the position with its turns counted.",
            )?;
        }
        Ok(())
    })
}
