//! Flat pyramids of cubes, which stand still if the contact solver converges.

use ubot_physics_api::BodyState;
use ubot_physics_api::glam::{DQuat, DVec2, DVec3};

use super::setup::{Part, Setup, largest, scaled, side_for};
use crate::bench::Figure;

/// Cubes in the lowest row.
const BASE: usize = 20;
/// From one pyramid to the next, in metres.
const SPACING: DVec2 = DVec2::new(24.0, 4.0);

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(300, 60.0, judge);
    setup.bodies_collide = true;
    let pyramids = scaled(20, scale);
    // Pyramids are wide and thin, so few columns and many rows keep all near the origin.
    let columns = side_for(pyramids.div_ceil(6));
    let cells = DVec2::new(columns as f64, pyramids.div_ceil(columns) as f64);
    setup.add_ground(cells * SPACING / 2.0);

    let cube = Part::cuboid(DVec3::splat(0.5));
    for pyramid in 0..pyramids {
        let cell = DVec2::new((pyramid % columns) as f64, (pyramid / columns) as f64);
        let centre = (cell - (cells - 1.0) / 2.0) * SPACING;
        for row in 0..BASE {
            let width = BASE - row;
            for place in 0..width {
                let x = centre.x + place as f64 - (width - 1) as f64 / 2.0;
                setup.add_body(
                    &cube,
                    DVec3::new(x, centre.y, row as f64 + 0.5),
                    DQuat::IDENTITY,
                );
            }
        }
    }
    setup
}

/// The worst of the top cubes.
fn judge(setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    let cubes = BASE * (BASE + 1) / 2;
    let tops = || setup.displacements(states).skip(cubes - 1).step_by(cubes);
    vec![
        Figure::new(
            "sag",
            1e3 * largest(tops().map(|moved| moved.z.abs())),
            30.0,
            "mm",
        ),
        Figure::new(
            "drift",
            1e3 * largest(tops().map(|moved| moved.truncate().length())),
            15.0,
            "mm",
        ),
    ]
}
