//! A parallel gripper that pinches a cube of 100 g with 70 N, lifts it off the floor and shakes it.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use ubot_physics_api::ext::{Base, Drive, Joint, JointKind, Model};
use ubot_physics_api::glam::DVec2;
use ubot_physics_api::{BodyState, DQuat, DVec3, Pose, Shape};

use super::links::{at, instance, link};
use super::setup::{Part, Setup, grid_point, largest, scaled, side_for};
use crate::bench::Figure;

/// Half the cube's edge, and a pad's half extents, in metres.
const CUBE: f64 = 0.02;
const PAD: DVec3 = DVec3::new(0.01, 0.005, 0.012);
/// The base, a carriage that lifts, the hand that it shakes, and two fingers.
const LINKS: usize = 5;
/// The gripper's mass, in kilograms, without its base.
const MASS: f64 = 1.0 + 0.73 + 2.0 * 0.1;

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(5000, 1000.0, judge);
    setup.bodies_collide = true;
    let (model, count) = (Arc::new(model()), scaled(1, scale));
    let side = side_for(count);
    setup.add_ground(DVec2::splat(side as f64 + 1.0));
    let cube = Part::cuboid(DVec3::splat(CUBE));
    for index in 0..count {
        let center = grid_point(index, side, 2.0) + CUBE * DVec3::Z;
        setup.add_body(&cube, center, DQuat::IDENTITY);
        setup.bodies[index].mass = 0.1;
        let start = [0.0, 0.0, CUBE, CUBE];
        let gripper = instance(&model, Base::Fixed, Pose::from_position(center), &start);
        setup.robots.push(gripper);
    }
    setup.control = Some(control);
    setup
}

/// Each link's origin is at the cube's centre, and a finger's on the face of its pad.
fn model() -> Model {
    let block = |height: f64| {
        [at(
            height * DVec3::Z,
            Shape::cuboid(DVec3::new(0.03, 0.1, 0.03)),
        )]
    };
    let slide = |name: &str, parent: usize, axis: DVec3, range: [f64; 2], effort: f64| {
        Joint::new(name, JointKind::Slide, parent, axis)
            .with_range(range)
            .with_max_effort(effort)
    };
    let mut model = Model::new("gripper", link("base", 2.0, &block(0.6)))
        .with_child(
            slide("lift", 0, DVec3::Z, [-0.1, 0.4], 500.0),
            link("carriage", 1.0, &block(0.16)),
        )
        .with_child(
            slide("shake", 1, DVec3::X, [-0.2, 0.2], 500.0),
            link("hand", 0.73, &block(0.09)),
        );
    for (name, axis) in [("right finger", DVec3::Y), ("left finger", DVec3::NEG_Y)] {
        let pad = [at(PAD.y * axis, Shape::cuboid(PAD))];
        model = model.with_child(
            slide(name, 2, axis, [0.0, 0.04], 100.0),
            link(name, 0.1, &pad),
        );
    }
    model
}

/// It lifts by 0.2 m from 0.1 s to 0.6 s, and then shakes with about 3 g, across the pads and upwards.
fn control(seconds: f64, drives: &mut [Drive]) {
    let lift = 0.1 * (1.0 - (PI * (2.0 * seconds - 0.2).clamp(0.0, 1.0)).cos());
    let shake = 0.02 * (1.0 - (TAU * 5.2 * (seconds - 0.6).max(0.0)).cos());
    // At the cube's face, each finger is 70 N from its target.
    let finger = Drive::to_position(0.0, 70.0 / CUBE, 50.0);
    drives.copy_from_slice(&[
        Drive::to_position(lift + shake, 2e4, 200.0).with_effort(9.81 * MASS),
        Drive::to_position(shake, 2e4, 200.0),
        finger,
        finger,
    ]);
}

fn judge(setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    let (cubes, links) = states.split_at(setup.bodies.len());
    // Where the centre of each pad is in its cube's frame.
    let pads = || {
        let grasps = cubes.iter().zip(links.chunks(LINKS));
        grasps.flat_map(|(cube, links)| {
            [3, 4].map(|finger| {
                cube.pose
                    .inverse_transform_point(links[finger].pose.position)
            })
        })
    };
    let slip = largest(pads().map(|pad| pad.with_y(0.0).length()));
    let depth = largest(pads().map(|pad| (CUBE - pad.y.abs()).abs()));
    vec![
        Figure::new("slip", 1e3 * slip, 5.0, "mm"),
        Figure::new("depth", 1e3 * depth, 2.0, "mm"),
    ]
}
