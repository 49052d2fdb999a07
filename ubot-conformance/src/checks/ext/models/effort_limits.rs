//! DRIVE-3: the limit on a drive's effort, and the effort that is reported.

use ubot_physics_api::DVec3;
use ubot_physics_api::ext::Drive;

use super::drives::TWO_STEPS;
use super::specimens::*;
use super::trial::{Reading, Trial};
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::{Band, Lab, Quantity, number};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        max_effort_limits_every_term(),
        max_effort_limits_the_sum(),
        max_effort_leaves_damping_alone(),
        reported_effort_is_the_drives(),
    ]);
}

fn max_effort_limits_every_term() -> Check {
    let scene =
        "A joint of unit inertia with a `max_effort` of 2 is asked for far more, for 0.5 s.";
    Check::new(
        "DRIVE-3",
        "drives::max_effort_limits_every_term",
        scene,
        |subject| {
            let servo = Drive::to_position(2.5, 100.0, 1.0);
            let cases = [
                ("an effort", Drive::from_effort(100.0), 1.0),
                ("a negative effort", Drive::from_effort(-100.0), -1.0),
                ("a position", servo, 1.0),
                ("a velocity", Drive::to_velocity(-10.0, 10.0), -1.0),
                ("a position and an effort", servo.with_effort(1.5), 1.0),
            ];
            for ((name, model), step) in disc_and_slider().into_iter().zip(TWO_STEPS) {
                let desc = fixed(with_joint(model, |joint| joint.with_max_effort(2.0)));
                for (what, drive, sign) in cases {
                    let lab = Lab::for_models_at(subject, DVec3::ZERO, step)?;
                    let case = format!(
                        "The {name} is asked for {what}, at a step of {} s.",
                        number(lab.step)
                    );
                    let mut trial = Trial::in_lab(lab, &desc)?.noted(case);
                    trial.drive(&[drive])?;
                    let speed = 2.0 * sign * trial.run(0.5)?;
                    let outcome = trial.expect_speed(0, speed).because(
                        "The limit is ignored, is used as an impulse, or misses this term. If the \
                     engine limits its motor alone, see `Drive::fold_effort`.",
                    );
                    trial.diagnose(outcome, trial.last().joints[0].velocity / speed)?;
                }
            }
            Ok(())
        },
    )
    .foundation()
}

fn max_effort_limits_the_sum() -> Check {
    let scene = "A disc with a `max_effort` of 2 N·m has a drive of 50 N·m, and a spring that balances \
                 it at 0.1 rad. Each term is over the limit there, but their sum is not.";
    Check::new(
        "DRIVE-3",
        "drives::max_effort_limits_the_sum",
        scene,
        |subject| {
            let desc = fixed(with_joint(disc(), |joint| joint.with_max_effort(2.0)));
            let mut trial = Trial::weightless(subject, &desc)?;
            trial.drive(&[Drive::to_position(-0.4, 100.0, 20.0).with_effort(50.0)])?;
            trial.run(1.5)?;
            trial.expect_position(0, 0.1, 0.016).because(
                "The terms are limited one by one. Limit their sum: see `Drive::fold_effort`.",
            )
        },
    )
}

fn max_effort_leaves_damping_alone() -> Check {
    let scene = "A disc with a damping of 1 and a `max_effort` of 0.5 N·m starts at 5 rad/s, and a \
                 drive brakes it at the limit. So its velocity is 5.5 exp(-t) - 0.5.";
    Check::new("DRIVE-3", "drives::max_effort_leaves_damping_alone", scene, |subject| {
        let model = with_joint(disc(), |joint| joint.with_damping(1.0).with_max_effort(0.5));
        let mut trial = Trial::weightless(subject, &moving(fixed(model), &[5.0]))?;
        trial.drive(&[Drive::to_velocity(0.0, 10.0)])?;
        let speed = 5.5 * (-trial.run(1.0)?).exp() - 0.5;
        trial.expect(&trial.velocity(0), Band::around(speed, 0.04))
            .because("The joint's damping runs through the same motor as the drive, and shares its limit.")
    })
    .also("JOINT-3")
}

/// Judges the last reported effort, if there is one.
fn expect_effort(trial: &Trial, effort: f64, cause: &str) -> Outcome {
    if trial.last().joints[0].effort.is_none() {
        return Ok(());
    }
    let reported = Quantity::reading("reported effort", "N·m", |it: &Reading| {
        it.joints[0].effort.unwrap_or(f64::NAN)
    });
    let outcome = trial
        .expect(&reported, Band::around(effort, 0.03 * effort.abs()))
        .because(cause);
    trial.diagnose(outcome, reported.of(trial.last()) / effort)
}

fn reported_effort_is_the_drives() -> Check {
    let scene = "A damped disc with a range and a `max_effort` of 4 N·m is driven by an effort, at \
                 the limit, and by a servo against the end of its range.";
    Check::new(
        "DRIVE-3",
        "drives::reported_effort_is_the_drives",
        scene,
        |subject| {
            let model = with_joint(disc(), |joint| {
                joint
                    .with_damping(2.0)
                    .with_max_effort(4.0)
                    .with_range([-3.0, 0.5])
            });
            let mut trial = Trial::weightless(subject, &fixed(model))?;
            trial.drive(&[Drive::from_effort(-1.5)])?;
            trial.run(0.4)?;
            expect_effort(
                &trial,
                -1.5,
                "It leaves out `effort`, includes the joint's damping, or is one substep's impulse.",
            )?;
            trial.drive(&[Drive::to_velocity(50.0, 10.0)])?;
            trial.run(0.3)?;
            expect_effort(
                &trial,
                4.0,
                "It is reported before the limit, or is one substep's impulse.",
            )?;
            trial.drive(&[Drive::to_position(1.5, 3.0, 0.0)])?;
            trial.run(2.0)?;
            expect_effort(
                &trial,
                3.0,
                "It leaves out the gains' share, or includes the range's reaction.",
            )
        },
    )
}
