//! Rolling ground, as a triangle mesh.

use ubot_physics_api::Geometry;
use ubot_physics_api::glam::DVec2;

use super::setup::{Part, grid_point};

/// The edge of a cell, in metres.
pub(super) const CELL: f64 = 0.5;

/// A square of `cells` by `cells`, centred on the Z axis.
pub(super) fn terrain(cells: usize, height: fn(DVec2) -> f64) -> Part {
    let side = cells + 1;
    let vertices = (0..side * side).map(|index| {
        let at = grid_point(index, side, CELL).truncate();
        at.extend(height(at))
    });
    let triangles = (0..2 * cells * cells).map(|index| {
        let cell = index / 2;
        let (corner, above) = ((cell / cells * side + cell % cells) as u32, side as u32);
        [
            [corner, corner + 1, corner + above + 1],
            [corner, corner + above + 1, corner + above],
        ][index % 2]
    });
    Part::new(
        Geometry::TriangleMesh {
            vertices: vertices.collect(),
            triangles: triangles.collect(),
        },
        0.0,
    )
}
