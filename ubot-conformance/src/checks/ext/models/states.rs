//! MODEL-2, MODEL-3 and MODEL-6: the starting state, the links' states, and setting the state.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::ext::{Base, Drive, JointKind, ModelState};
use ubot_physics_api::{DQuat, DVec3, Shape};

use super::instances::loaded_table;
use super::specimens::*;
use super::trial::{Slack, Trial};
use crate::checks::Check;
use crate::contract::{Because, Capability};
use crate::dynamics::{center_of_mass, link_states, particles};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, GRAVITY, Near, Quantity};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        axis_is_in_the_childs_frame(),
        links_follow_the_joints(),
        links_do_not_lag(),
        starts_in_the_given_state(),
        fixed_base_stays(),
        center_of_mass_falls_freely(),
        set_state_is_the_next_start(),
        set_state_keeps_the_drives(),
        set_state_does_not_sweep(),
    ]);
}

fn axis_is_in_the_childs_frame() -> Check {
    let scene = "A slide along X has an origin that is yawed by 90°, and stands at 0.3 m. So its \
                 child is 0.3 m along Y.";
    Check::new("MODEL-3", "models::axis_is_in_the_childs_frame", scene, |subject| {
        let mut model = slider();
        model.joints[0].origin.rotation = DQuat::from_rotation_z(FRAC_PI_2);
        let desc = posed(fixed(model), &[0.3]);
        let mut trial = Trial::weightless(subject, &desc)?;
        trial.step()?;
        let outcome = trial.expect_links_at(&desc.state, Slack::JOINED_BODIES);
        match trial.last().links[1].pose.position.distance(SPOT + 0.3 * DVec3::X) < 0.01 {
            true => outcome.measured("The axis is taken in the parent's frame. It is in the child's, after `origin`."),
            false => outcome,
        }
    })
    .foundation()
}

fn links_follow_the_joints() -> Check {
    let scene = "A tree of hinges and slides, askew in every way, moves without gravity for 0.5 s. \
                 Each link is compared with the kinematics of the reported root and joints.";
    Check::new("MODEL-3", "models::links_follow_the_joints", scene, |subject| {
        for base in [Base::Fixed, Base::Floating] {
            let desc = fixed(tree()).with_base(base).with_state(tree_in_motion());
            let mut trial = Trial::weightless(subject, &desc)?.noted(format!("The base is {base:?}."));
            for _ in 0..10 {
                trial.run(0.05)?;
                trial.expect_links_at(&trial.last().state(), Slack::JOINED_BODIES).or_because(Some(
                    "A link's state is that of its origin, in world axes. Check the joint's \
                     origin and axis, and that the centre of mass is not reported instead.",
                ))?;
            }
        }
        Ok(())
    })
    .foundation()
}

fn links_do_not_lag() -> Check {
    let scene = "A disc spins at 20 rad/s. After each step its link is compared with its joint.";
    Check::new("MODEL-3", "models::links_do_not_lag", scene, |subject| {
        let mut trial = Trial::weightless(subject, &moving(fixed(disc()), &[20.0]))?;
        let radians = 0.3 * 20.0 * trial.lab.step + 5e-4;
        for _ in 0..10 {
            trial.step()?;
            let slack = Slack {
                radians,
                ..Slack::JOINED_BODIES
            };
            trial.expect_links_at(&trial.last().state(), slack).because(
                "The links and the joints are from different steps. Run the engine's kinematics \
                 again after it has integrated.",
            )?;
        }
        Ok(())
    })
}

fn starts_in_the_given_state() -> Check {
    let scene = "A floating tree is added with its root turned and moving, and with every joint \
                 moving. It is read after one step without gravity.";
    Check::new("MODEL-2", "models::starts_in_the_given_state", scene, |subject| {
        let state = tree_in_motion();
        let mut trial = Trial::weightless(subject, &floating(tree()).with_state(state.clone()))?;
        trial.step()?;
        let (spin, given) = (trial.last().links[0].angular_velocity, state.angular_velocity);
        let turns = [state.pose.rotation, state.pose.rotation.inverse()];
        let outcome = trial.expect_one_step_from(&state);
        match turns.iter().any(|turn| spin.distance(*turn * given) < 0.1) {
            true => outcome.measured("The base's angular velocity is taken in its own axes. It is in world axes."),
            false => outcome.or_because(Some(
                "A part of the state is dropped. The base's velocity is that of the root's origin, \
                 not of its centre of mass.",
            )),
        }
    })
    .foundation()
}

/// Soft servos that throw the [`tree`] about.
fn flailing() -> [Drive; 4] {
    [1.5, 0.3, -0.3, -1.5].map(|target| Drive::to_position(target, 20.0, 1.0))
}

fn fixed_base_stays() -> Check {
    let scene = "A tree with a fixed, turned base is driven under gravity for 0.5 s. Its state gives \
                 the base velocities, which a fixed base ignores.";
    Check::new("MODEL-2", "models::fixed_base_stays", scene, |subject| {
        let state = tree_in_motion();
        let mut trial = Trial::new(subject, GRAVITY, &fixed(tree()).with_state(state.clone()))?;
        trial.drive(&flailing())?;
        trial.run(0.5)?;
        let (root, seen) = (trial.instance.links[0], trial.last().links[0].clone());
        let angle = seen.pose.rotation.angle_between(state.pose.rotation);
        let lab = &trial.lab;
        lab.expect_vector(
            root,
            "the base's position",
            "m",
            seen.pose.position,
            Near::new(SPOT, 0.005),
        )
        .and_then(|()| lab.expect_value(root, "the base's turn", "rad", angle, Band::at_most(0.01)))
        .because("The base is not fixed, or is fixed at another pose than the state's.")
    })
}

fn center_of_mass_falls_freely() -> Check {
    let scene = "A floating tree falls from rest for 0.6 s while its drives throw its links about.";
    Check::new(
        "MODEL-2",
        "models::centre_of_mass_falls_freely",
        scene,
        |subject| {
            let desc = floating(tree());
            let start = center_of_mass(&desc.model, &link_states(&desc.model, &desc.state));
            let mut trial = Trial::new(subject, GRAVITY, &desc)?;
            trial.drive(&flailing())?;
            let time = trial.run(0.6)?;
            // Good engines lose 2.8% of the momentum that the links exchange.
            let exchanged = trial.readings().iter().map(|(time, reading)| {
                let links = particles(&trial.model, &reading.links);
                links
                    .iter()
                    .map(|it| it.mass * it.velocity.distance(GRAVITY * *time))
                    .sum::<f64>()
            });
            let slack = 0.05 * exchanged.fold(0.0, f64::max) / start.mass + 0.005 * 9.8 * time;
            let (seen, root) = (
                center_of_mass(&trial.model, &trial.last().links),
                trial.instance.links[0],
            );
            let velocity = Near::new(GRAVITY * time, slack);
            let position = start.position + 0.5 * GRAVITY * time * time;
            let position = Near::new(position, (slack + 0.55 * 9.8 * trial.lab.step) * time);
            let lab = &trial.lab;
            lab.expect_vector(root, "velocity of the centre of mass", "m/s", seen.velocity, velocity)
            .and_then(|()| lab.expect_vector(root, "centre of mass", "m", seen.position, position))
            .because("The base is held or damped, a link has no gravity, or a drive has no reaction on its parent.")
        },
    )
}

fn set_state_is_the_next_start() -> Check {
    let scene = "A tree rests without gravity, and is then given a new state, with one hinge past \
                 three turns. It is read after one step.";
    Check::new(
        "MODEL-6",
        "models::set_state_is_the_next_start",
        scene,
        |subject| {
            for (base, is_stepped) in [
                (Base::Floating, true),
                (Base::Fixed, true),
                (Base::Floating, false),
            ] {
                let when = if is_stepped {
                    "after a long rest"
                } else {
                    "before the first step"
                };
                let mut desc = fixed(tree()).with_base(base);
                desc.state.pose.position -= DVec3::ONE;
                let mut trial = Trial::weightless(subject, &desc)?.noted(format!(
                    "The base is {base:?}, and the state is set {when}."
                ));
                if is_stepped {
                    trial.rest()?;
                }
                let mut state = tree_in_motion();
                state.positions[3] = -20.0;
                trial.set_state(&state)?;
                trial.step()?;
                if base == Base::Fixed {
                    (state.linear_velocity, state.angular_velocity) = (DVec3::ZERO, DVec3::ZERO);
                }
                trial.expect_one_step_from(&state).or_because(Some(
                "A part of the state is dropped, the model sleeps on, the count of turns is not \
                 reset, or the links are not placed again.",
            ))?;
            }
            Ok(())
        },
    )
    .foundation()
}

fn set_state_keeps_the_drives() -> Check {
    let scene = "A disc under 2 N·m is put back to rest, and runs on with no new drive.";
    Check::new(
        "MODEL-6",
        "models::set_state_keeps_the_drives",
        scene,
        |subject| {
            let desc = fixed(disc());
            let mut trial = Trial::weightless(subject, &desc)?;
            trial.drive(&[Drive::from_effort(2.0)])?;
            let time = trial.run(0.25)?;
            trial.expect_speed(0, 2.0 * time).blaming("DRIVE-1")?;
            trial.set_state(&desc.state)?;
            let time = trial.run(0.5)?;
            trial
                .expect_speed(0, 2.0 * time)
                .because("Setting the state clears the drives, or keeps the old velocity.")
        },
    )
    .also("DRIVE-1")
}

fn set_state_does_not_sweep() -> Check {
    let scene = "A link is moved by `set_model_state`: past a ball that floats in its way, and out \
                 from under a box that has long rested on it.";
    Check::new(
        "MODEL-6",
        "models::set_state_does_not_sweep",
        scene,
        |subject| {
            let ram = flywheel().with_shapes(Shape::cuboid(DVec3::splat(0.3)));
            let desc = fixed(pair(JointKind::Slide, DVec3::X, ram));
            let mut trial = Trial::weightless(subject, &desc)?;
            let place = SPOT + 1.5 * DVec3::X;
            let ball = trial.lab.add(props::ball().at(place))?;
            trial.run(0.05)?;
            trial.set_state(&desc.state.clone().with_positions([3.0]))?;
            trial.run(0.25)?;
            let moved = Quantity::distance_from("the ball's displacement", place);
            trial
                .lab
                .expect(ball, &moved, Band::at_most(0.005))
                .because("The link sweeps to its new pose.")?;
            trial.expect_position(0, 3.0, 0.005)?;

            let (mut trial, load) = loaded_table(subject)?;
            let state = ModelState::new(&trial.model).with_pose(desc.state.pose);
            trial.set_state(&state.with_positions([3.0]))?;
            trial
                .lab
                .expect_to_fall(load)
                .because("The bodies that rested on the model are not woken.")
        },
    )
    .with_plain_bodies()
    .needing(&[Capability::Contacts])
}
