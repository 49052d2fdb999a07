//! Bodies and scene bodies of every kind, for checks whose rule no kind may escape.

use std::sync::Arc;

use ubot_physics_api::{DVec3, Shape};

use super::props::{self, Place, SPOT};
use super::{Kind, Lab};
use crate::contract::Outcome;

/// One body of each kind of shape, none of which may be refused, about 0.5 m in size.
pub(crate) fn every_shape() -> [(&'static str, Arc<[Shape]>); 5] {
    let half = DVec3::new(0.25, 0.2, 0.15);
    let compound = [
        Shape::sphere(0.15).at(DVec3::X * 0.2),
        Shape::cuboid(half * 0.7).at(DVec3::NEG_X * 0.1),
        Shape::convex(props::corners(half * 0.6)),
    ];
    [
        ("a sphere", Shape::sphere(0.25).into()),
        ("a box", Shape::cuboid(half).at(DVec3::Y * 0.1).into()),
        ("a capsule", Shape::capsule(0.12, 0.2).into()),
        ("a hull", Shape::convex(props::globe(7, 0.25)).into()),
        ("a compound", compound.into()),
    ]
}

/// Sends scene bodies of each declared kind, a mesh among them, well above all that flies.
pub(crate) fn add_distant_scenery(lab: &mut Lab) -> Outcome {
    let [.., (_, compound)] = every_shape();
    let above = SPOT + DVec3::Z * (30.0 + 4.0 * lab.clearance());
    if lab.declared.static_scene_geometry {
        let mesh = props::scenery(Kind::Static, props::grid(1, 1.0));
        lab.add_scene(mesh.at(above + DVec3::X * 2.0));
    }
    for (kind, y) in Kind::ALL.into_iter().zip([-2.0, 2.0]) {
        if kind.capability().is_declared(lab.declared) {
            lab.add_scene(props::scenery(kind, compound.clone()).at(above + DVec3::Y * y));
        }
    }
    match lab.scene_kind() {
        Some(_) => lab.send_update(),
        None => Ok(()),
    }
}
