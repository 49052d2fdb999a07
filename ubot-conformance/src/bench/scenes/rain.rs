//! Shapes of every kind dropped on rolling terrain, which loads the narrow phase.

use std::f64::consts::PI;

use ubot_physics_api::glam::{DVec2, DVec3};
use ubot_physics_api::{BodyState, Geometry, SceneBodyKind};

use super::setup::{Part, Setup, grid_point, random_rotation, random_vector, scaled, side_for};
use super::terrain::{CELL, terrain};
use crate::bench::Figure;
use crate::random::Random;

const COUNT: usize = 4000;
const LAYERS: usize = 10;
/// Between bodies as they start, in metres: more than the largest box's diagonal.
const SPACING: f64 = 1.75;

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(400, 60.0, judge);
    setup.bodies_collide = true;
    let count = scaled(COUNT, scale);
    setup.add_scenery(
        SceneBodyKind::Static,
        &terrain(cells(count), height),
        DVec3::ZERO,
    );

    let side = side_for(count.div_ceil(LAYERS));
    let mut random = Random::new(2);
    for index in 0..count {
        let position = grid_point(index, side, SPACING) + 3.0 * DVec3::Z;
        setup.add_body(
            &random_part(&mut random),
            position,
            random_rotation(&mut random),
        );
    }
    setup
}

fn random_part(random: &mut Random) -> Part {
    let [a, b, c] = [(); 3].map(|()| random.between(0.25, 0.5));
    match random.below(4) {
        0 => Part::ball(a),
        1 => Part::cuboid(DVec3::new(a, b, c)),
        2 => Part::capsule(0.25, a),
        _ => rock(a, random),
    }
}

/// 8 to 16 points on a sphere. A jittered spiral spreads them, so the hull is never a sliver.
fn rock(radius: f64, random: &mut Random) -> Part {
    let golden_angle = PI * (3.0 - 5_f64.sqrt());
    let count = 8 + random.below(9);
    let points = (0..count).map(|index| {
        let z = 1.0 - (2 * index + 1) as f64 / count as f64;
        let on_spiral =
            (DVec2::from_angle(golden_angle * index as f64) * (1.0 - z * z).sqrt()).extend(z);
        (on_spiral + random_vector(random, 0.15)).normalize() * radius
    });
    // Such a hull fills about half of its sphere.
    Part::new(
        Geometry::Convex {
            points: points.collect(),
        },
        2.0 * radius.powi(3),
    )
}

/// Cells along each side of the terrain. Even for few bodies it is too wide to roll off.
fn cells(count: usize) -> usize {
    scaled(256, (count as f64 / COUNT as f64).sqrt()).max(128)
}

fn height(at: DVec2) -> f64 {
    (0.3 * at.x).sin() * (0.3 * at.y).cos()
}

fn judge(_setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    let half_width = cells(states.len()) as f64 * CELL / 2.0;
    let on_terrain =
        |at: DVec3| at.truncate().abs().max_element() < half_width && at.z > height(at.truncate());
    let lost = states
        .iter()
        .filter(|state| !on_terrain(state.pose.position))
        .count();
    vec![Figure::none_of("fell through", lost)]
}
