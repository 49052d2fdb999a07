//! MODEL-5 and MODEL-7: what links collide with.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::ext::{Drive, JointKind, Model, ModelDesc};
use ubot_physics_api::{DQuat, DVec3, Shape};

use super::specimens::*;
use super::trial::{Reading, Trial};
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, GRIPPY, Place, SLIPPERY, SPOT};
use crate::lab::tolerance::{RESTS_DEEP, RESTS_HIGH};
use crate::lab::{Band, GRAVITY, Kind, Lab, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    let scene = "A floating model of two 2 kg links lands on a {kind} floor with the one shape of its \
                 child. The root rides on a vertical spring of 200 N/m.";
    checks.extend(Check::for_each_kind(
        "MODEL-5",
        "models::link_carries_the_model",
        scene,
        link_carries_the_model,
    ));
    checks.extend([
        cylinder_is_round(),
        each_link_has_its_material(),
        link_meets_a_body(),
        models_meet_each_other(),
        own_links_do_not_collide(),
        self_collision_stops_links(),
        self_collision_spares_a_parent(),
    ]);
}

pub(super) fn resting_at(height: f64) -> Band {
    Band::lopsided(height, RESTS_DEEP, RESTS_HIGH)
}

/// A trial over a floor whose top is at [`SPOT`], with the model's root `height` above it.
pub(super) fn over_floor(
    subject: &Subject,
    kind: Kind,
    mut desc: ModelDesc,
    height: f64,
) -> Outcome<Trial> {
    let mut lab = Lab::for_models(subject, GRAVITY)?;
    lab.add_scene(props::floor(kind));
    lab.send_update()?;
    desc.state.pose.position.z += height;
    Trial::in_lab(lab, &desc)
}

pub(super) fn height_of(link: usize) -> Quantity<Reading> {
    Quantity::reading("height above the floor", "m", move |it: &Reading| {
        it.links[link].pose.position.z - SPOT.z
    })
}

fn link_carries_the_model(subject: &Subject, kind: Kind) -> Outcome {
    // Each shape is above the links' centres of mass and reaches 0.2 m below them, so none tips.
    let (above, lying) = (0.1 * DVec3::Z, DQuat::from_rotation_x(FRAC_PI_2));
    let half = DVec3::new(0.5, 0.5, 0.3);
    let hull: Vec<DVec3> = props::corners(half)
        .into_iter()
        .map(|it| it + above)
        .collect();
    let shapes = [
        (
            "box",
            Shape::cuboid(DVec3::new(0.5, 0.3, 0.5))
                .at(above)
                .turned(lying),
        ),
        ("sphere", Shape::sphere(0.3).at(above)),
        ("capsule", Shape::capsule(0.3, 0.4).at(above).turned(lying)),
        ("hull", Shape::convex(hull)),
        ("cylinder", Shape::cylinder(0.6, 0.3).at(above)),
    ];
    for (name, shape) in shapes {
        let foot = flywheel().with_shapes(shape).with_material(GRIPPY);
        let desc = floating(pair(JointKind::Slide, DVec3::Z, foot));
        let mut trial =
            over_floor(subject, kind, desc, 0.25)?.noted(format!("The shape is a {name}."));
        trial.drive(&[Drive::to_position(0.0, 200.0, 40.0)])?;
        trial.run(1.2)?;
        trial.expect(&height_of(1), resting_at(0.2))
            .because("Links do not collide with the scene, or this shape has the wrong size, axis or local pose.")?;
        trial.expect_position(0, 2.0 * 9.8 / 200.0, 0.01).because(
            "The contact stops the link, but its force does not reach the rest of the model.",
        )?;
    }
    Ok(())
}

/// One floating link: a solid cylinder of 2 kg along Y, which rolls along X at `speed`.
pub(super) fn rolling_wheel(radius: f64, speed: f64) -> ModelDesc {
    let shape = Shape::cylinder(radius, 0.6 * radius).turned(DQuat::from_rotation_x(FRAC_PI_2));
    let moment = radius * radius;
    let wheel = link(2.0, [0.74 * moment, moment, 0.74 * moment]);
    let mut desc = floating(Model::new(
        "wheel",
        wheel.with_shapes(shape).with_material(GRIPPY),
    ));
    desc.state.pose.position.x -= 1.5;
    desc.state.linear_velocity = speed * DVec3::X;
    desc.state.angular_velocity = speed / radius * DVec3::Y;
    desc
}

fn cylinder_is_round() -> Check {
    let scene = "A cylinder rolls on a floor at 2 m/s for 1.5 s.";
    Check::new("MODEL-5", "models::cylinder_is_round", scene, |subject| {
        // The flats of the large one show how many sides a prism has.
        for radius in [0.5, 4.0] {
            let mut trial = over_floor(subject, Kind::Static, rolling_wheel(radius, 2.0), radius)?
                .noted(format!("Its radius is {radius} m."));
            trial.run(1.5)?;
            let flat = radius * (1.0 - (std::f64::consts::PI / 32.0).cos());
            let cause =
                "The cylinder has become a box, a capsule or a coarse prism. See `cylinder_prism`.";
            trial
                .expect_curve(0.0, &height_of(0), |_| {
                    resting_at(radius).widened(flat, flat)
                })
                .because(cause)?;
            let travel = Quantity::reading("travel", "m", |it: &Reading| {
                it.links[0].pose.position.x - SPOT.x + 1.5
            });
            trial.expect(&travel, Band::at_least(1.5)).because(cause)?;
        }
        Ok(())
    })
    .needing(&[Capability::StaticSceneGeometry])
}

fn each_link_has_its_material() -> Check {
    let scene = "A model stands on its child's box on a slope of 30°. The slope and the child have the \
                 same friction, and the root has the other of 0 and 1.";
    Check::new(
        "MODEL-5",
        "models::each_link_has_its_material",
        scene,
        |subject| {
            for (material, other) in [(SLIPPERY, GRIPPY), (GRIPPY, SLIPPERY)] {
                let foot = flywheel()
                    .with_shapes(Shape::cuboid(props::CRATE))
                    .with_material(material);
                let mut model = pair(JointKind::Hinge, DVec3::Z, foot);
                model.links[0].material = other;
                let (slope, mut desc) = (props::slope(30.0), floating(model));
                desc.state.pose =
                    slope * ubot_physics_api::Pose::from_position(props::CRATE.z * DVec3::Z);
                let mut lab = Lab::for_models(subject, GRAVITY)?;
                lab.add_scene(props::ramp(Kind::Static, slope).with_material(material));
                lab.send_update()?;
                let mut trial = Trial::in_lab(lab, &desc)?
                    .noted(format!("The friction is {}.", material.friction));
                let time = trial.run(0.8)?;
                let speed = Quantity::reading("speed", "m/s", |it: &Reading| {
                    it.links[1].linear_velocity.length()
                });
                let band = match material == SLIPPERY {
                    true => Band::around(4.9 * time, 0.49 * time),
                    false => Band::at_most(0.05),
                };
                trial
                    .expect(&speed, band)
                    .because("The link's material is dropped, or is taken from another link.")?;
            }
            Ok(())
        },
    )
    .needing(&[Capability::StaticSceneGeometry])
}

/// A slider of 1 kg along X, whose shape is a cube of 0.5 m.
fn ram() -> Model {
    let mut model = slider();
    model.links[1].shapes = Shape::cuboid(DVec3::splat(0.25)).into();
    model
}

/// Expects a [`ram`] that came at 1.5 m/s to have shared its momentum with a mass that was at rest.
fn expect_shared_momentum(trial: &Trial, other_mass: f64, other_speed: f64) -> Outcome {
    let (link, speed) = (trial.instance.links[1], trial.last().joints[0].velocity);
    let closing = Band::at_most(0.05);
    trial
        .lab
        .expect_value(link, "closing speed", "m/s", speed - other_speed, closing)
        .because("The two pass through each other.")?;
    let momentum = speed + other_mass * other_speed;
    trial
        .lab
        .expect_value(
            link,
            "momentum",
            "kg·m/s",
            momentum,
            Band::around(1.5, 0.075),
        )
        .because("The contact acts one way only, as if one side were kinematic.")
}

fn link_meets_a_body() -> Check {
    let scene =
        "A link of 1 kg on a slide runs at 1.5 m/s into a free ball of 2 kg, without gravity.";
    Check::new("MODEL-5", "models::link_meets_a_body", scene, |subject| {
        let mut trial = Trial::weightless(subject, &moving(fixed(ram()), &[1.5]))?;
        let ball = trial.lab.add(props::ball().at(SPOT + 0.8 * DVec3::X))?;
        trial.run(0.7)?;
        let speed = trial.lab.state(ball)?.linear_velocity.x;
        expect_shared_momentum(&trial, 2.0, speed)
    })
    .with_plain_bodies()
    .needing(&[Capability::Contacts])
}

fn models_meet_each_other() -> Check {
    let scene =
        "A link of 1 kg on a slide runs at 1.5 m/s into that of a second instance of its model.";
    Check::new(
        "MODEL-5",
        "models::models_meet_each_other",
        scene,
        |subject| {
            let desc = fixed(ram());
            let mut trial = Trial::weightless(subject, &moving(desc.clone(), &[1.5]))?;
            let other = trial.lab.add_model(&posed(desc, &[0.8]))?;
            trial.run(0.7)?;
            let speed = trial.lab.joint_states(&other)?[0].velocity;
            expect_shared_momentum(&trial, 1.0, speed)
        },
    )
    .needing(&[Capability::Contacts])
}

/// A disc whose box is deep inside its root's.
fn jammed_disc() -> Model {
    let mut model = disc();
    model.links[0].shapes = Shape::cuboid(DVec3::splat(0.3))
        .at(DVec3::new(0.5, 0.2, 0.0))
        .into();
    model.links[1].shapes = Shape::cuboid(DVec3::new(0.6, 0.1, 0.1)).into();
    model
}

/// Two [`ram`]s on one root.
fn siblings() -> Model {
    with_child(ram(), JointKind::Slide, 0, DVec3::X, ram().links[1].clone())
}

fn expect_no_jam(subject: &Subject, model: Model) -> Outcome {
    let mut trial = Trial::weightless(subject, &fixed(model))?
        .noted("A disc overlaps its parent, and gets 1 N·m.");
    trial.drive(&[Drive::from_effort(1.0)])?;
    let time = trial.run(1.0)?;
    trial
        .expect_speed(0, time)
        .because("A link collides with its parent.")
}

fn own_links_do_not_collide() -> Check {
    let scene = "Links of one model overlap, or run into each other.";
    Check::new(
        "MODEL-5",
        "models::own_links_do_not_collide",
        scene,
        |subject| {
            expect_no_jam(subject, jammed_disc())?;
            let desc = moving(posed(fixed(siblings()), &[0.0, 0.8]), &[1.5, 0.0]);
            let mut trial =
                Trial::weightless(subject, &desc)?.noted("One slider runs through its sibling.");
            trial.run(0.7)?;
            trial.expect_speed(0, 1.5).because(
                "Only a parent and its child are kept from colliding. All links of a model are.",
            )
        },
    )
}

fn self_collision_stops_links() -> Check {
    let scene =
        "In a model with `self_collision`, a slider of 1 kg runs into another link at 1.5 m/s.";
    Check::new(
        "MODEL-7",
        "models::self_collision_stops_links",
        scene,
        |subject| {
            let desc = fixed(siblings().with_self_collision(true));
            let desc = moving(posed(desc, &[0.0, 0.8]), &[1.5, 0.0]);
            let mut trial = Trial::weightless(subject, &desc)?.noted("That is its sibling.");
            trial.run(0.7)?;
            expect_shared_momentum(&trial, 1.0, trial.last().joints[1].velocity)?;

            let mut model = with_child(
                disc(),
                JointKind::Slide,
                1,
                DVec3::X,
                ram().links[1].clone(),
            );
            model.links[0].shapes = Shape::cuboid(DVec3::new(0.25, 1.0, 1.0))
                .at(0.8 * DVec3::X)
                .into();
            let desc = moving(fixed(model.with_self_collision(true)), &[0.0, 1.5]);
            let mut trial = Trial::weightless(subject, &desc)?
                .noted("That is the fixed root, its grandparent.");
            trial.run(0.7)?;
            trial
                .expect(&trial.position(1), Band::at_most(0.3 + RESTS_DEEP))
                .because("The fixed root is left out of the model's self-collision.")
        },
    )
    .witness_of(Capability::SelfCollision)
}

fn self_collision_spares_a_parent() -> Check {
    let scene = "The model has `self_collision`.";
    Check::new(
        "MODEL-7",
        "models::self_collision_spares_a_parent",
        scene,
        |subject| expect_no_jam(subject, jammed_disc().with_self_collision(true)),
    )
}
