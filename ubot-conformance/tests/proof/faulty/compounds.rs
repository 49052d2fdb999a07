//! Faults against SHAPE-6 and SHAPE-7: where a body's shapes are, and whether all are there.

use std::mem::discriminant;

use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::{Fault, fault};
use crate::rig::{Rig, edit_shapes, has_capsule, has_mesh, is_mesh, rig, scale_shape};

/// In a body that `has` such shapes, keeps only the first of each run of one kind.
fn first_of_each_run(has: fn(&[Shape]) -> bool) -> Rig {
    rig().map_shape_lists(move |shapes| {
        shapes.dedup_by(|next, kept| {
            discriminant(&next.geometry) == discriminant(&kept.geometry)
                && has(std::slice::from_ref(next))
        });
    })
}

pub(super) fn faults() -> Vec<Fault> {
    let first = |count: usize| rig().map_shape_lists(move |shapes| shapes.truncate(count));
    let unturn = |shape: &mut Shape| shape.local_pose.rotation = DQuat::IDENTITY;
    let wrong_order = rig().map_scenery(|body| {
        let turn = Pose::new(DVec3::ZERO, body.pose.rotation);
        edit_shapes(&mut body.shapes, |shape| {
            if shape.local_pose != Pose::IDENTITY {
                shape.local_pose = turn.inverse() * shape.local_pose * turn;
            }
        });
    });
    let unturned_in_compounds = rig().map_shape_lists(move |shapes| {
        if shapes.len() > 1 {
            shapes.iter_mut().for_each(unturn);
        }
    });
    let unturned_at_the_origin = rig().map_scenery(move |body| {
        edit_shapes(&mut body.shapes, |shape| {
            if shape.local_pose.position == DVec3::ZERO {
                unturn(shape);
            }
        });
    });
    let own_meshes_vanish = rig().map_body(|desc| {
        edit_shapes(&mut desc.shapes, |shape| {
            if is_mesh(shape) {
                *shape = Shape::sphere(0.01);
            }
        });
    });
    let scaled_twice = rig().map_body(|desc| {
        let scale = desc.transform.scale;
        edit_shapes(&mut desc.shapes, |shape| scale_shape(shape, scale));
    });
    vec![
        fault(
            "SHAPE-6",
            "local poses are dropped",
            rig().map_shapes(|shape| shape.local_pose = Pose::IDENTITY),
        )
        .diagnosed("local pose"),
        fault(
            "SHAPE-6",
            "local rotations are dropped",
            rig().map_shapes(unturn),
        ),
        fault(
            "SHAPE-6",
            "the same among several shapes",
            unturned_in_compounds,
        ),
        fault(
            "SHAPE-6",
            "the same for a scene shape with no offset",
            unturned_at_the_origin,
        ),
        fault(
            "SHAPE-6",
            "poses are composed in the wrong order",
            wrong_order,
        ),
        fault("SHAPE-6", "only the first shape collides", first(1)),
        fault("SHAPE-6", "only 32 shapes collide", first(32)),
        fault(
            "SHAPE-6",
            "a mesh after a mesh is lost",
            first_of_each_run(has_mesh),
        ),
        fault(
            "SHAPE-6",
            "a capsule after a capsule is lost",
            first_of_each_run(has_capsule),
        ),
        fault(
            "SHAPE-6",
            "an own mesh is taken and left out",
            own_meshes_vanish,
        ),
        fault("SHAPE-7", "the scale is applied twice", scaled_twice).diagnosed("already hold it"),
    ]
}
