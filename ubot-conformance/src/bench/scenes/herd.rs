//! Many quadrupeds that squat and rise on rolling ground.

use std::sync::Arc;

use ubot_physics_api::glam::DVec2;
use ubot_physics_api::{BodyState, DQuat, DVec3, Pose, SceneBodyKind};

use super::quadruped::{self, FOOT_RADIUS, LINKS, feet};
use super::setup::{Setup, grid_point, scaled, side_for};
use super::terrain::{CELL, terrain};
use crate::bench::Figure;
use crate::random::Random;

/// Between robots, in metres.
const SPACING: f64 = 2.0;
/// Each starts this far above the ground's tangent plane, in metres, which clears the curved ground.
const DROP: f64 = 0.015;

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(400, 500.0, judge);
    let (model, count) = (Arc::new(quadruped::model()), scaled(256, scale));
    let side = side_for(count);
    let cells = ((side + 1) as f64 * SPACING / CELL) as usize;
    setup.add_scenery(SceneBodyKind::Static, &terrain(cells, height), DVec3::ZERO);
    let mut random = Random::new(4);
    for index in 0..count {
        let spot = grid_point(index, side, SPACING).truncate();
        let rise = |along: DVec2| height(spot + 0.5 * along) - height(spot - 0.5 * along);
        let up = DVec3::new(-rise(DVec2::X), -rise(DVec2::Y), 1.0).normalize();
        let heading = DQuat::from_rotation_z(random.between(0.0, std::f64::consts::TAU));
        let rotation = DQuat::from_rotation_arc(DVec3::Z, up) * heading;
        let ground = Pose::new(spot.extend(height(spot) + DROP), rotation);
        setup.robots.push(quadruped::standing(&model, ground));
    }
    setup.control = Some(quadruped::control);
    setup
}

/// The slope is at most 0.12, and the mesh is within 3 mm of this.
fn height(at: DVec2) -> f64 {
    0.3 * (0.4 * at.x).sin() * (0.4 * at.y).cos()
}

fn judge(_setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    let clearance = |pose: Pose| pose.position.z - height(pose.position.truncate());
    let has_fallen = |links: &&[BodyState]| {
        let base = links[0].pose;
        !(0.25..0.7).contains(&clearance(base)) || (base.rotation * DVec3::Z).z < 0.9
    };
    let has_sunk = |links: &&[BodyState]| feet(links).any(|it| clearance(it) < 0.5 * FOOT_RADIUS);
    vec![
        Figure::none_of("fallen", states.chunks(LINKS).filter(has_fallen).count()),
        Figure::none_of("sunk", states.chunks(LINKS).filter(has_sunk).count()),
    ]
}
