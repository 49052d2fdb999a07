//! MODEL-1: adding and removing models.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::ext::{Drive, JointKind, Model};
use ubot_physics_api::{DVec3, Shape};

use super::specimens::*;
use super::trial::{Slack, Trial};
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{Place, SPOT};
use crate::lab::{Body, GRAVITY, Lab, PROMISED_LINKS};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        pendulum_swings(),
        models_of_any_size_are_whole(),
        remove_body_refuses_a_link(),
        instances_are_independent(),
        removed_model_supports_nothing(),
    ]);
}

fn pendulum_swings() -> Check {
    let scene = "A rod of 1 m hangs from a hinge on a fixed base, and is released at 0.5 rad. It \
                 is read after a quarter of its period.";
    Check::new("MODEL-1", "models::pendulum_swings", scene, |subject| {
        let mut trial = Trial::new(subject, GRAVITY, &posed(fixed(chain(&[1.0])), &[0.5]))?;
        trial.step()?;
        let outcome = trial
            .expect_position(0, 0.5, 0.01)
            .because("The joint's starting position is not used.");
        trial.diagnose(outcome, trial.last().joints[0].position / 0.5)?;
        // ω² = m g (L / 2) / (m L² / 3), and the period grows by θ² / 16.
        trial.run(FRAC_PI_2 / 14.7_f64.sqrt() * (1.0 + 0.25 / 16.0))?;
        trial.expect_position(0, 0.0, 0.1).because(
            "The rod does not swing as it should. Check that the model is stepped under the \
             world's gravity, with its centre of mass, and that no motor holds the joint.",
        )
    })
    .also("JOINT-1")
    .also("MODEL-4")
    .witness_of(Capability::Models)
}

/// A root and `links - 1` hinges, each on the last link or, for a star, on the root.
fn many_links(links: usize, is_star: bool) -> Model {
    let mut model = Model::new("many", flywheel());
    for index in 0..links - 1 {
        let parent = if is_star { 0 } else { index };
        model = with_child(
            model,
            JointKind::Hinge,
            parent,
            DVec3::AXES[index % 3],
            flywheel(),
        );
        model.joints[index].origin.position = DVec3::new(0.05, 0.02, 0.0);
    }
    model
}

fn models_of_any_size_are_whole() -> Check {
    let scene = "Chains and stars of 1 to 64 links, and a star of 66 that may be refused, are \
                 added without gravity. Every link is read after a step.";
    Check::new("MODEL-1", "models::every_link_is_there", scene, |subject| {
        let cases = [
            (1, false),
            (2, false),
            (PROMISED_LINKS, false),
            (PROMISED_LINKS, true),
            (PROMISED_LINKS + 2, true),
        ];
        for (links, is_star) in cases {
            for place in [fixed, floating] {
                let positions: Vec<f64> = (1..links).map(|index| (index as f64).sin()).collect();
                let desc = posed(place(many_links(links, is_star)), &positions);
                let mut lab = Lab::for_models(subject, DVec3::ZERO)?;
                let form = if is_star { "star" } else { "chain" };
                lab.note(format!(
                    "This is a {form} of {links} links, and its base is {:?}.",
                    desc.base
                ));
                let instance = match links > PROMISED_LINKS {
                    true => lab.offer_model(&desc)?.ok(),
                    false => Some(lab.add_model(&desc)?),
                };
                let Some(instance) = instance else { continue };
                let mut trial = Trial::of(lab, instance, &desc);
                trial.step()?;
                trial.expect_links_at(&desc.state, Slack::JOINED_BODIES)?;
            }
        }
        Ok(())
    })
    .also("MODEL-3")
}

fn remove_body_refuses_a_link() -> Check {
    let scene = "`remove_body` is called for each link of a spinning disc.";
    Check::new(
        "MODEL-1",
        "models::remove_body_refuses_a_link",
        scene,
        |subject| {
            let mut trial = Trial::weightless(subject, &moving(fixed(disc()), &[2.0]))?;
            trial.step()?;
            for link in trial.instance.links.clone() {
                let handle = trial.lab.handle(link);
                let answer = trial.lab.solver.unchecked_mut().remove_body(handle);
                trial.lab.require(answer.is_err(), "an error", "`Ok`").because(
                "`remove_body` does not tell a link from a body. Only `remove_model` removes links.",
            )?;
            }
            trial.run(0.1)?;
            trial
                .expect_speed(0, 2.0)
                .because("The refused call has changed the model.")
        },
    )
}

fn instances_are_independent() -> Check {
    let scene = "Three instances of one disc get efforts of 1, 2 and 3 N·m. The first is removed, \
                 and later a fourth is added with no drive.";
    Check::new("MODEL-1", "models::instances_are_independent", scene, |subject| {
        let desc = fixed(disc());
        let mut lab = Lab::for_models(subject, DVec3::ZERO)?;
        let (first, second) = (lab.add_model(&desc)?, lab.add_model(&desc)?);
        let mut trial = Trial::in_lab(lab, &desc)?;
        trial.lab.set_drives(&first, &[Drive::from_effort(1.0)])?;
        trial.lab.set_drives(&second, &[Drive::from_effort(2.0)])?;
        trial.drive(&[Drive::from_effort(3.0)])?;
        let mut time = trial.run(0.25)?;
        trial.expect_speed(0, 3.0 * time).because("The instances share their drives or state.")?;

        trial.lab.remove_model(&first)?;
        trial.lab.note("The first instance has been removed.");
        time += trial.run(0.25)?;
        let lab = &mut trial.lab;
        let answers = lab.call(|solver| solver.has_joint_states(first.handle, 1))?;
        lab.require(!answers, "no joint states for the removed model", "`joint_states` returned true")?;
        for &link in &first.links {
            let handle = lab.handle(link);
            lab.call(|solver| solver.read(handle)).blaming("MODEL-1")?;
        }
        let cause = "Removing or adding a model disturbs another. The engine's indices may have \
                     shifted, or it may be rebuilt without the drives or velocities.";
        trial.expect_speed(0, 3.0 * time).because(cause)?;

        let fourth = trial.lab.add_model(&desc)?;
        trial.lab.note("The fourth instance has been added.");
        time += trial.run(0.25)?;
        trial.expect_speed(0, 3.0 * time).because(cause)?;
        let mut trial = Trial::of(trial.lab, second, &desc);
        time += trial.run(0.0)?;
        trial.expect_speed(0, 2.0 * time).because(cause)?;
        let mut trial = Trial::of(trial.lab, fourth, &desc);
        trial.step()?;
        trial.expect_position(0, 0.0, 0.005).because("A new model inherits a removed one's drive or state.")
    })
    .also("DRIVE-1")
}

/// A box that has rested for long on the child link of a fixed model, with its top at [`SPOT`].
pub(super) fn loaded_table(subject: &Subject) -> Outcome<(Trial, Body)> {
    let top = Shape::cuboid(DVec3::new(1.0, 1.0, 0.1)).at(-0.1 * DVec3::Z);
    let table = pair(JointKind::Slide, DVec3::X, flywheel().with_shapes(top));
    let mut trial = Trial::new(subject, GRAVITY, &fixed(table))?;
    let load = trial.lab.land_test_body_on(SPOT)?;
    trial.rest()?;
    let cause = "The box does not rest on the link in the first place.";
    trial
        .lab
        .expect_resting_on(load, SPOT.z)
        .because(cause)
        .blaming("MODEL-5")?;
    Ok((trial, load))
}

fn removed_model_supports_nothing() -> Check {
    let scene = "A box rests for long on a link, whose model is then removed.";
    Check::new("MODEL-1", "models::removed_model_supports_nothing", scene, |subject| {
        let (mut trial, load) = loaded_table(subject)?;
        trial.lab.remove_model(&trial.instance)?;
        trial.lab.expect_to_fall(load).because(
            "A link's collider is left in the engine, or the bodies that rested on it are not woken.",
        )
    })
    .also("MODEL-5")
    .with_plain_bodies()
    .needing(&[Capability::Contacts])
}
