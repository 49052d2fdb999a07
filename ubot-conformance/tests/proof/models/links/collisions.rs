//! Faults against MODEL-5 and MODEL-7: what links collide with.

use ubot_physics_api::ext::{Link, Model, cylinder_prism};
use ubot_physics_api::{DVec3, Geometry, Shape};

use crate::models::fault::Fault;
use crate::models::rig::{Rig, SOUND};

const NO_SHAPES: Rig = Rig {
    link: |it| it.shapes = Default::default(),
    ..SOUND
};

fn replace_cylinders(link: &mut Link, by: fn(f64, f64, &Shape) -> Shape) {
    let replace = |shape: &Shape| match shape.geometry {
        Geometry::Cylinder {
            radius,
            half_height,
        } => by(radius, half_height, shape),
        _ => shape.clone(),
    };
    link.shapes = link.shapes.iter().map(replace).collect();
}

pub(in crate::models) const PRISMS: Rig = Rig {
    link: |it| {
        replace_cylinders(it, |radius, half, shape| {
            cylinder_prism(radius, half, shape.local_pose)
        })
    },
    ..SOUND
};

/// A parent and a child that both have shapes rub on each other.
fn jam(model: &mut Model) {
    if model.links.iter().all(|link| !link.shapes.is_empty()) {
        model.joints[0].friction = 0.5;
    }
}

pub(super) const FAULTS: &[Fault] = &[
    (
        "link_carries_the_model",
        "do not collide with the scene",
        NO_SHAPES,
    ),
    (
        "link_carries_the_model::static",
        "is a cylinder",
        Rig {
            link: |it| {
                replace_cylinders(it, |radius, half, shape| {
                    Shape::capsule(radius, half).with_local_pose(shape.local_pose)
                })
            },
            ..SOUND
        },
    ),
    (
        "link_carries_the_model::static",
        "does not reach",
        Rig {
            model: |it| it.links[0].mass *= 0.1,
            ..SOUND
        },
    ),
    (
        "cylinder_is_round",
        "a box",
        Rig {
            link: |it| {
                replace_cylinders(it, |r, half, shape| {
                    Shape::cuboid(DVec3::new(r, r, half)).with_local_pose(shape.local_pose)
                })
            },
            ..SOUND
        },
    ),
    (
        "cylinder_is_round",
        "coarse prism",
        Rig {
            link: |it| {
                replace_cylinders(it, |radius, half, shape| {
                    let Geometry::Convex { points } =
                        cylinder_prism(radius, half, shape.local_pose).geometry
                    else {
                        unreachable!()
                    };
                    Shape::convex(
                        points
                            .chunks(2)
                            .step_by(2)
                            .flatten()
                            .copied()
                            .collect::<Vec<_>>(),
                    )
                })
            },
            ..SOUND
        },
    ),
    (
        "each_link_has_its_material",
        "another link",
        Rig {
            model: |it| it.links[1].material = it.links[0].material,
            ..SOUND
        },
    ),
    ("link_meets_a_body", "pass through", NO_SHAPES),
    (
        "link_meets_a_body",
        "one way only",
        Rig {
            joint: |it| it.armature = 1e3,
            ..SOUND
        },
    ),
    ("models_meet_each_other", "pass through", NO_SHAPES),
    (
        "own_links_do_not_collide",
        "collides with its parent",
        Rig {
            model: jam,
            ..SOUND
        },
    ),
    (
        "own_links_do_not_collide",
        "All links",
        Rig {
            model: |it| it.self_collision = true,
            ..SOUND
        },
    ),
    (
        "self_collision_stops_links",
        "pass through",
        Rig {
            model: |it| it.self_collision = false,
            ..SOUND
        },
    ),
    (
        "self_collision_stops_links",
        "fixed root",
        Rig {
            model: |it| it.links[0].shapes = Default::default(),
            ..SOUND
        },
    ),
    (
        "self_collision_spares_a_parent",
        "collides with its parent",
        Rig {
            model: jam,
            ..SOUND
        },
    ),
];
