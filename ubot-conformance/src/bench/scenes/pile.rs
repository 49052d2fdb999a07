//! Cubes and balls poured into one bin, where all end in a single island.

use ubot_physics_api::glam::{DVec2, DVec3};
use ubot_physics_api::{BodyState, Geometry, SceneBodyKind};

use super::setup::{
    Part, Setup, grid_point, largest, random_rotation, random_vector, scaled, side_for,
};
use crate::bench::Figure;
use crate::bench::overlap::{self, Solid};
use crate::random::Random;

/// The radius of a ball and half the edge of a cube, in metres.
const HALF: f64 = 0.25;
/// Between bodies as they start, in metres: more than a cube's diagonal, so that none touch.
const SPACING: f64 = 1.0;
const LAYERS: usize = 28;
/// Above the highest body, in metres.
const WALL_HEIGHT: f64 = 32.0;

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(400, 60.0, judge);
    setup.bodies_collide = true;
    let count = scaled(4000, scale);
    add_bin(&mut setup, half_width(count));

    let parts = [Part::cuboid(DVec3::splat(HALF)), Part::ball(HALF)];
    let mut random = Random::new(1);
    for index in 0..count {
        let position =
            grid_point(index, side(count), SPACING) + DVec3::Z + random_vector(&mut random, 0.05);
        setup.add_body(
            &parts[random.below(2)],
            position,
            random_rotation(&mut random),
        );
    }
    setup
}

fn side(count: usize) -> usize {
    side_for(count.div_ceil(LAYERS))
}

fn half_width(count: usize) -> f64 {
    side(count) as f64 * SPACING / 2.0
}

fn add_bin(setup: &mut Setup, half_width: f64) {
    setup.add_ground(DVec2::splat(half_width + 2.0));
    for outward in [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y] {
        let half_size = outward.abs() + outward.perp().abs() * (half_width + 2.0);
        let wall = Part::cuboid(half_size.extend(WALL_HEIGHT / 2.0));
        let centre = (outward * (half_width + 1.0)).extend(WALL_HEIGHT / 2.0);
        setup.add_scenery(SceneBodyKind::Static, &wall, centre);
    }
}

/// The bounds on overlap and speed are the worst that two established engines gave in four pours
/// each, rounded up.
fn judge(setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    let half_width = half_width(states.len());
    let in_bin = |at: DVec3| {
        at.truncate().abs().max_element() < half_width && (0.0..WALL_HEIGHT).contains(&at.z)
    };
    let escaped = states
        .iter()
        .filter(|state| !in_bin(state.pose.position))
        .count();

    let solids =
        setup
            .bodies
            .iter()
            .zip(states)
            .map(|(body, state)| match body.shapes[0].geometry {
                Geometry::Sphere { .. } => Solid::Ball(state.pose),
                _ => Solid::Cube(state.pose),
            });
    let depths = overlap::depths(solids.collect(), HALF);
    let mean_depth = depths.iter().sum::<f64>() / depths.len().max(1) as f64;
    let mean_speed = states
        .iter()
        .map(|state| state.linear_velocity.length())
        .sum::<f64>()
        / states.len() as f64;
    vec![
        Figure::none_of("escaped", escaped),
        Figure::new("mean overlap", 1e3 * mean_depth, 4.5, "mm"),
        Figure::new(
            "deepest overlap",
            1e3 * largest(depths.into_iter()),
            70.0,
            "mm",
        ),
        Figure::new("mean speed", 1e3 * mean_speed, 0.7, "mm/s"),
    ]
}
