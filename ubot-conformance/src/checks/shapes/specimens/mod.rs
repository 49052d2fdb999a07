//! Asymmetric shapes, and the points at which each shows a known mistake.

mod compounds;
mod hulls;
mod meshes;
mod primitives;

pub(crate) use compounds::box_behind_a_sphere;
pub(super) use compounds::{compounds, offset_shapes, scaled_bodies};
pub(super) use hulls::{cluttered_hulls, hulls, simplified_large_hulls, twin_cubes};
pub(crate) use hulls::{exact_large_hulls, large_hull_beside_a_sphere};
pub(crate) use meshes::{coarse_mesh, mesh_compounds, mesh_hollows};
pub(super) use meshes::{large_meshes, mesh_floors, mesh_topologies, own_meshes};
pub(super) use primitives::{boxes, capsules, spheres, thin_boxes};
use ubot_physics_api::{DVec3, Shape};

use super::Specimen;
use crate::lab::props;

/// One specimen of each kind that an own body can have, with the rule that describes the kind.
pub(crate) fn one_of_each_kind() -> [(&'static str, &'static str, Specimen); 4] {
    let half = DVec3::new(0.45, 0.35, 0.2);
    let frustum: Vec<_> = props::corners(half)
        .into_iter()
        .map(|it| {
            it * if it.z < 0.0 {
                DVec3::new(0.6, 0.6, 1.0)
            } else {
                DVec3::ONE
            }
        })
        .collect();
    [
        (
            "sphere",
            "SHAPE-2",
            Specimen::new("a sphere", Shape::sphere(0.4), DVec3::Z * 0.4, DVec3::Z),
        ),
        (
            "box",
            "SHAPE-2",
            Specimen::new(
                "a box's face",
                Shape::cuboid(half),
                DVec3::Z * half,
                DVec3::Z,
            ),
        ),
        (
            "capsule",
            "SHAPE-3",
            Specimen::new(
                "a capsule's side",
                Shape::capsule(0.25, 0.5),
                DVec3::X * 0.25,
                DVec3::X,
            ),
        ),
        (
            "hull",
            "SHAPE-4",
            Specimen::new(
                "a hull's face",
                Shape::convex(frustum),
                DVec3::Z * half,
                DVec3::Z,
            ),
        ),
    ]
}
