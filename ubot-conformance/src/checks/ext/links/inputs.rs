//! Wrenches, states and constraints on links.

use ubot_physics_api::ext::{ConstraintKind, Drive, JointKind, Wrench};
use ubot_physics_api::{DQuat, DVec3, Pose};

use super::{check, link_lab};
use crate::checks::Check;
use crate::checks::ext::constraints::Joint;
use crate::checks::ext::fixtures::{advance, at_rest};
use crate::checks::ext::models::specimens;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Instance, Lab, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        check("INPUT-1", "wrench_acts_on_a_link", "A wrench is set on a link whose joint has a known inertia, after a long rest.", wrench_on_a_link),
        check("INPUT-2", "state_of_a_link_is_refused", "`set_body_state` is called for each link of a model.", state_is_refused),
        check(
            "CONSTRAINT-1",
            "constraint_holds_a_link",
            "A slider is pushed with 3 N. A ball of 2 kg is welded to it, and later the model is removed.",
            constraint_on_a_link,
        )
        .with_plain_bodies(),
    ]);
}

/// Expects the first joint to gain this acceleration for a quarter of a second.
fn expect_acceleration(lab: &mut Lab, model: &Instance, acceleration: f64) -> Outcome {
    let (before, steps) = (lab.joint_states(model)?[0].velocity, lab.steps_in(0.25, 1));
    advance(lab, steps)?;
    let observed = (lab.joint_states(model)?[0].velocity - before) / (steps as f64 * lab.step);
    let band = Band::around(acceleration, 0.05 * acceleration.abs().max(1.0));
    lab.expect_value(
        model.links[1],
        "joint's acceleration",
        "rad/s² or m/s²",
        observed,
        band,
    )
}

fn wrench_on_a_link(subject: &Subject) -> Outcome {
    let mut lopsided = specimens::flywheel();
    lopsided.inertia.center_of_mass = DVec3::X * 0.5;
    let lopsided = specimens::pair(JointKind::Hinge, DVec3::Z, lopsided);
    let none = DVec3::ZERO;
    // The models are turned by 90° about Z, so that the slider's X is the world's Y.
    let dropped = "The wrench does not reach a link, does not wake its model, or lasts one step.";
    let cases = [
        (
            "a torque of 3 N·m on a disc",
            specimens::disc(),
            Wrench::new(none, DVec3::Z * 3.0),
            3.0,
            dropped,
        ),
        (
            "a force of 2 N along a slide",
            specimens::slider(),
            Wrench::new(DVec3::Y * 2.0, none),
            2.0,
            "The force on a link is dropped, or is taken to be in the link's axes.",
        ),
        (
            "a force through the hinge of a link whose centre of mass is beside it",
            lopsided,
            Wrench::new(DVec3::X * 6.0, none),
            0.0,
            "The force is applied at the link's centre of mass. It acts at its origin.",
        ),
    ];
    for (what, model, wrench, acceleration, cause) in cases {
        let mut lab = link_lab(subject)?;
        lab.note(format!("It is {what}."));
        let mut desc = specimens::fixed(model);
        desc.state.pose.rotation = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
        let model = lab.add_model(&desc)?;
        lab.run_for(4.0)?;
        lab.set_wrench(model.links[1], wrench)?;
        expect_acceleration(&mut lab, &model, acceleration).because(cause)?;
        lab.note(format!(
            "It is {what}, and the model's state and drives have been set since."
        ));
        lab.set_model_state(&model, &desc.state)?;
        lab.set_drives(&model, &[Drive::new()])?;
        advance(&mut lab, 1)?;
        expect_acceleration(&mut lab, &model, acceleration)
            .because("`set_model_state` or `set_drives` clears the links' wrenches.")?;

        lab.remove_model(&model)?;
        let next = lab.add_model(&desc)?;
        advance(&mut lab, 1)?;
        lab.note("The model has been removed, and another added.");
        expect_acceleration(&mut lab, &next, 0.0)
            .because("A removed link's wrench passes to the next body with its handle.")
            .blaming("EXT-2")?;
    }
    Ok(())
}

fn state_is_refused(subject: &Subject) -> Outcome {
    let mut lab = link_lab(subject)?;
    let model = lab.add_model(&specimens::floating(specimens::disc()))?;
    advance(&mut lab, 1)?;
    let state = at_rest(Pose::from_position(SPOT + DVec3::X * 3.0));
    for (index, &link) in model.links.iter().enumerate() {
        lab.note(format!("It is link {index}."));
        let handle = lab.handle(link);
        let answer = lab.call(|monitor| {
            monitor.try_extension("set_body_state", |solver| {
                Some(solver.ext_body_inputs()?.set_body_state(handle, &state))
            })
        })?;
        lab.require(answer.is_err(), "an error", "it succeeds")
            .because("A link is placed by `set_model_state` alone. Refuse it here.")?;
        advance(&mut lab, 1)?;
        lab.expect(link, &Quantity::position(0), Band::around(SPOT.x, 0.005))
            .because("The link is moved before the call is refused.")
            .blaming("EXT-2")?;
    }
    Ok(())
}

fn constraint_on_a_link(subject: &Subject) -> Outcome {
    for is_link_first in [false, true] {
        let mut lab = link_lab(subject)?;
        lab.note(if is_link_first {
            "The link is `body`."
        } else {
            "The link is `other`."
        });
        let model = lab.add_model(&specimens::fixed(specimens::slider()))?;
        let place = SPOT + DVec3::new(0.1, 0.0, -0.1);
        let ball = lab.add(props::ball().at(place))?;
        let (body, other) = if is_link_first {
            (model.links[1], ball)
        } else {
            (ball, model.links[1])
        };
        let weld = Joint::join(
            &mut lab,
            ConstraintKind::Weld,
            body,
            Some(other),
            Pose::new(place, props::askew()),
        )?;
        lab.set_drives(&model, &[Drive::from_effort(3.0)])?;
        lab.run_for(0.1)?;
        let pushed = expect_acceleration(&mut lab, &model, 1.0);
        weld.expect_closed(&lab)?;
        pushed.because("The model does not feel the body that is joined to its link.")?;
        lab.remove_model(&model)?;
        lab.expect_to_fall(ball)
            .because("`remove_model` leaves the constraints of its links.")
            .blaming("CONSTRAINT-2")?;
    }
    Ok(())
}
