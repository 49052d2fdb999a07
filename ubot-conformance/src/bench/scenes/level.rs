//! A large game level with few own bodies, where the cost is that of mirroring the scene.

use ubot_physics_api::glam::{DQuat, DVec3};
use ubot_physics_api::{BodyState, SceneBodyKind};

use super::setup::{Part, Setup, grid_point, scaled, side_for};
use crate::bench::Figure;

/// The edge of a tile, in metres.
const TILE: f64 = 2.0;
/// Between kinematic boxes, in metres. They cover less than the tiles do, so no ball reaches the edge.
const BOX_SPACING: f64 = 8.0;

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(300, 60.0, judge);
    let tiles = scaled(100_000, scale);
    // Growing would leave freed memory behind, which a backend could use without being charged.
    setup.scenery.added.reserve(tiles + scaled(1000, scale));
    let tile = Part::cuboid(DVec3::new(TILE / 2.0, TILE / 2.0, 0.25));
    for index in 0..tiles {
        let centre = grid_point(index, side_for(tiles), TILE) - 0.25 * DVec3::Z;
        setup.add_scenery(SceneBodyKind::Static, &tile, centre);
    }

    let boxes = scaled(1000, scale);
    let (cube, ball) = (Part::cuboid(DVec3::splat(0.5)), Part::ball(0.5));
    for index in 0..boxes {
        let spot = grid_point(index, side_for(boxes), BOX_SPACING);
        setup.add_scenery(SceneBodyKind::Kinematic, &cube, spot + 0.6 * DVec3::Z);
        // Every tenth box finds a ball in its way.
        if index % 10 == 0 {
            setup.add_body(&ball, spot + DVec3::new(1.5, 1.0, 1.5), DQuat::IDENTITY);
        }
    }
    setup.kinematic_offset = Some(circle);
    setup
}

/// Round a circle of 1 m at 1 m/s.
fn circle(seconds: f64) -> DVec3 {
    DVec3::new(seconds.sin(), 1.0 - seconds.cos(), 0.0)
}

fn judge(_setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    vec![Figure::none_of(
        "fell through",
        states
            .iter()
            .filter(|state| state.pose.position.z < 0.0)
            .count(),
    )]
}
