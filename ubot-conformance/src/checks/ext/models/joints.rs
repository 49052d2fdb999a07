//! JOINT-1 and JOINT-2: joint states, and ranges.

use std::f64::consts::{PI, TAU};

use ubot_physics_api::DVec3;
use ubot_physics_api::ext::{Drive, JointKind, Model};

use super::specimens::*;
use super::trial::Trial;
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::{Band, Lab};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        states_are_in_the_models_order(),
        states_are_signed_by_the_axis(),
        hinge_counts_its_turns(),
        no_state_before_the_first_step(),
        range_stops_the_joint(),
        wide_range_stops_the_joint(),
    ]);
}

fn states_are_in_the_models_order() -> Check {
    let scene = "Two branches of two joints, listed breadth first, start at four different \
                 positions without gravity. They are read after one step.";
    Check::new("JOINT-1", "joints::states_are_in_the_models_order", scene, |subject| {
        let positions = tree_in_motion().positions;
        let mut trial = Trial::weightless(subject, &posed(fixed(tree()), &positions))?;
        trial.step()?;
        for (joint, &position) in positions.iter().enumerate() {
            let outcome = trial.expect_position(joint, position, 0.005);
            let seen = trial.last().joints[joint].position;
            match positions.iter().position(|other| (other - seen).abs() < 0.005) {
                Some(other) => outcome.measured(format!(
                    "That is the position of joint {other}. The engine has its own order of joints, \
                     often depth first: map it back."
                )),
                None => trial.diagnose(outcome, seen / position),
            }?;
        }
        Ok(())
    })
    .also("MODEL-2")
    .foundation()
}

fn states_are_signed_by_the_axis() -> Check {
    let scene = "Gravity along +X pulls a slider, and a hanging rod, from rest. Each is tried with \
                 its axis either way.";
    Check::new(
        "JOINT-1",
        "joints::states_are_signed_by_the_axis",
        scene,
        |subject| {
            // The rod's torque is r × F = (-0.5 Z) × (2 X) = -Y, over an inertia of 1/3.
            for (name, model, acceleration) in
                [("slider", slider(), 2.0), ("rod", chain(&[1.0]), -3.0)]
            {
                for sign in [1.0, -1.0] {
                    let axis = model.joints[0].axis * sign;
                    let desc = fixed(with_joint(model.clone(), |joint| joint.with_axis(axis)));
                    let mut trial = Trial::new(subject, 2.0 * DVec3::X, &desc)?
                        .noted(format!("This is the {name}, with the axis {axis}."));
                    let time = trial.run(0.3)?;
                    let (velocity, joint) = (sign * acceleration * time, trial.last().joints[0]);
                    let position = 0.5 * velocity * time;
                    let outcome = trial.expect_position(0, position, 0.2 * position.abs());
                    trial.diagnose(outcome, joint.position / position)?;
                    let outcome = trial.expect(
                        &trial.velocity(0),
                        Band::around(velocity, 0.2 * velocity.abs()),
                    );
                    trial.diagnose(outcome, joint.velocity / velocity)?;
                }
            }
            Ok(())
        },
    )
    .foundation()
}

fn hinge_counts_its_turns() -> Check {
    let scene = "A disc with no range spins at 10 rad/s for 2 s, and is read only then.";
    Check::new(
        "JOINT-1",
        "joints::hinge_counts_its_turns",
        scene,
        |subject| {
            for (start, speed) in [(0.0, 10.0), (-40.0, -10.0)] {
                let desc = moving(posed(fixed(disc()), &[start]), &[speed]);
                let mut trial = Trial::weightless(subject, &desc)?
                    .noted(format!("It starts at {start} rad, with {speed} rad/s."));
                let expected = start + speed * trial.run_unread(2.0)?;
                let joint = trial.last().joints[0];
                let is_wrapped =
                    ((joint.position - expected + PI).rem_euclid(TAU) - PI).abs() < 0.4;
                let outcome = trial.expect_position(0, expected, 0.4);
                match is_wrapped {
                true => outcome.measured(
                    "The angle is off by whole turns. Count them after every step, from the given \
                     position on: see `TurnCounter`.",
                ),
                false if joint.velocity.abs() < 5.0 => {
                    outcome.because("The hinge was stopped, as if by a default range or a motor.")
                }
                false => outcome,
            }?;
            }
            Ok(())
        },
    )
    .also("JOINT-3")
}

fn no_state_before_the_first_step() -> Check {
    let scene =
        "A model is read as soon as it is added: to a new solver, and to one that has stepped.";
    Check::new(
        "JOINT-1",
        "joints::no_state_before_the_first_step",
        scene,
        |subject| {
            let mut lab = Lab::for_models(subject, DVec3::ZERO)?;
            for _ in 0..2 {
                let model = lab.add_model(&fixed(disc()))?;
                let answers = lab.call(|solver| solver.has_joint_states(model.handle, 1))?;
                lab.require(!answers, "`joint_states` returns false", "true")
                    .because("Keep a flag for each model that says whether it has been stepped.")?;
                lab.step()?;
                lab.joint_states(&model)?;
            }
            Ok(())
        },
    )
}

/// Pushes a joint of unit inertia to its upper end, then to its lower one, and then back in.
fn push_to_both_ends(subject: &Subject, name: &str, model: Model, range: [f64; 2]) -> Outcome {
    // Good engines rest 0.44 mrad and 0.37 mm past an end.
    let rest = if model.joints[0].kind == JointKind::Hinge {
        0.01
    } else {
        0.002
    };
    let [lower, upper] = range;
    let desc = fixed(with_joint(model, |joint| joint.with_range(range)));
    let mut trial = Trial::weightless(subject, &desc)?.noted(format!(
        "This is the {name}, with the range {lower} to {upper}."
    ));
    let (effort, length) = (1.0, upper - lower);
    let (travel_time, speed) = (
        (2.0 * length / effort).sqrt(),
        (2.0 * length * effort).sqrt(),
    );
    for (end, sign) in [(upper, 1.0), (lower, -1.0)] {
        trial.drive(&[Drive::from_effort(sign * effort)])?;
        // A rebound of 25% is over after 2/3 of the travel time.
        trial.run(1.7 * travel_time + 0.3)?;
        let position = trial.last().joints[0].position;
        let cause = match position {
            _ if [-lower, -upper]
                .iter()
                .any(|it| (position - it).abs() < rest) =>
            {
                "The range is mirrored, or made symmetric."
            }
            _ if (position - end) * sign > 0.0 => "This end of the range is missing or too soft.",
            _ => "The joint stops early, sticks at the other end, or keeps bouncing.",
        };
        trial.expect_position(0, end, rest).because(cause)?;
    }
    // Soft limits give way for about 9 ms.
    let overshoot = rest + speed * (trial.lab.step + 0.01);
    let band = Band::around(0.5 * (lower + upper), 0.5 * length + overshoot);
    trial
        .expect_curve(0.0, &trial.position(0), |_| band)
        .because("The limit is too soft.")?;

    trial.drive(&[Drive::from_effort(effort)])?;
    let time = trial.run(0.4)?;
    let band = Band::around(effort * time, 0.1 * effort * time + 0.05);
    trial
        .expect(&trial.velocity(0), band)
        .because("The limit pulls as well as pushes.")
}

fn range_stops_the_joint() -> Check {
    let scene = "A constant effort of 1 pushes a joint of unit inertia to each end of its range in \
                 turn, and then away from the last.";
    Check::new(
        "JOINT-2",
        "joints::range_stops_the_joint",
        scene,
        |subject| {
            push_to_both_ends(subject, "disc", disc(), [-0.2, 1.0])?;
            push_to_both_ends(subject, "slider", slider(), [-0.3, 0.1])?;
            push_to_both_ends(subject, "disc", disc(), [-3.1, -2.5])?;
            push_to_both_ends(subject, "disc", disc(), [-1.0, 3.1])
        },
    )
}

fn wide_range_stops_the_joint() -> Check {
    let scene = "A constant effort of 1 pushes a disc to each end of a range that reaches past ±π.";
    Check::new(
        "JOINT-2",
        "joints::wide_range_stops_the_joint",
        scene,
        |subject| {
            push_to_both_ends(subject, "disc", disc(), [-0.5, 3.8])?;
            push_to_both_ends(subject, "disc", disc(), [-7.5, 0.5])
        },
    )
    .witness_of(Capability::WideRanges)
}
