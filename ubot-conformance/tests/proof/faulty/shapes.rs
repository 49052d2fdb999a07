//! Faults against the SHAPE rules, but for SHAPE-6 and SHAPE-7.

use std::sync::Arc;

use ubot_physics_api::{DQuat, DVec3, Geometry, Pose, SceneBodyKind, Shape};

use super::narrow::haunted;
use super::{Fault, fault};
use crate::loners::Loners;
use crate::probes::multirotor;
use crate::rig::{Rig, edit_shapes, has_capsule, has_mesh, rig};

pub(super) fn faults() -> Vec<Fault> {
    [primitives(), hulls(), meshes(), own_bodies()]
        .into_iter()
        .flatten()
        .collect()
}

fn spheres(change: fn(f64) -> f64) -> Rig {
    rig().map_shapes(move |shape| {
        if let Geometry::Sphere { radius } = &mut shape.geometry {
            *radius = change(*radius);
        }
    })
}

fn edit_box(change: fn(DVec3) -> DVec3) -> impl Fn(&mut Shape) + Clone {
    move |shape| {
        if let Geometry::Box { half_extents } = &mut shape.geometry {
            *half_extents = change(*half_extents);
        }
    }
}

fn is_thin_box(shape: &Shape) -> bool {
    matches!(shape.geometry, Geometry::Box { half_extents } if half_extents.min_element() < 0.01)
}

fn capsules(change: fn(f64, f64) -> Shape) -> Rig {
    rig().map_shapes(move |shape| {
        if let Geometry::Capsule {
            radius,
            half_segment,
        } = shape.geometry
        {
            let changed = change(radius, half_segment);
            *shape =
                Shape::new(changed.geometry).with_local_pose(shape.local_pose * changed.local_pose);
        }
    })
}

fn primitives() -> Vec<Fault> {
    let (drone, probe) = multirotor();
    let boxes = |change| rig().map_shapes(edit_box(change));
    vec![
        fault(
            "SHAPE-2",
            "half extents as full ones",
            boxes(|half| half / 2.0),
        )
        .diagnosed("halved"),
        fault(
            "SHAPE-2",
            "full extents as half ones",
            boxes(|half| half * 2.0),
        )
        .diagnosed("doubled"),
        fault(
            "SHAPE-2",
            "X and Y swapped",
            boxes(|half| DVec3::new(half.y, half.x, half.z)),
        )
        .diagnosed("swapped"),
        fault(
            "SHAPE-2",
            "the same in kinematic bodies alone, by probe",
            drone.map_scenery(|body| {
                if body.kind == SceneBodyKind::Kinematic {
                    edit_shapes(
                        &mut body.shapes,
                        edit_box(|half| DVec3::new(half.y, half.x, half.z)),
                    );
                }
            }),
        )
        .with_probe(probe),
        fault(
            "SHAPE-2",
            "a margin of 5 cm on own boxes",
            rig().map_body(|desc| edit_shapes(&mut desc.shapes, edit_box(|half| half + 0.05))),
        ),
        fault(
            "SHAPE-2",
            "thin boxes are thickened",
            boxes(|half| half.max(DVec3::splat(0.08))),
        ),
        fault(
            "SHAPE-2",
            "a thin scene box fails to build",
            rig().map_update(|_, update| {
                update
                    .added
                    .retain(|body| !body.shapes.iter().any(is_thin_box));
            }),
        ),
        fault(
            "SHAPE-2",
            "the radius as a diameter",
            spheres(|radius| radius / 2.0),
        ),
        fault(
            "SHAPE-2",
            "spheres 10% too large",
            spheres(|radius| radius * 1.1),
        ),
        fault(
            "SHAPE-3",
            "capsules lie along Y",
            capsules(|radius, half| {
                let lying = Pose::new(DVec3::ZERO, DQuat::from_rotation_x(90_f64.to_radians()));
                Shape::capsule(radius, half).with_local_pose(lying)
            }),
        )
        .diagnosed("lying along X or Y"),
        fault(
            "SHAPE-3",
            "the caps are counted in",
            capsules(|radius, half| Shape::capsule(radius, (half - radius).max(0.001))),
        )
        .diagnosed("caps seem to be counted"),
        fault(
            "SHAPE-3",
            "the radius as a diameter",
            capsules(|radius, half| Shape::capsule(radius / 2.0, half)),
        ),
        fault(
            "SHAPE-3",
            "a box stands in",
            capsules(|radius, half| Shape::cuboid(DVec3::new(radius, radius, half + radius))),
        )
        .diagnosed("cylinder or a box"),
    ]
}

fn hull_points(change: fn(&[DVec3]) -> Vec<DVec3>) -> Rig {
    rig().map_shapes(move |shape| {
        if let Geometry::Convex { points } = &mut shape.geometry {
            *points = change(points).into();
        }
    })
}

fn mean(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

fn bounding_box(points: &[DVec3]) -> Vec<DVec3> {
    let [low, high] =
        [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
    let corner =
        |bits: usize| DVec3::from_array([0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]));
    (0..8).map(corner).collect()
}

fn hulls() -> Vec<Fault> {
    vec![
        fault(
            "SHAPE-4",
            "a margin of 4 cm",
            hull_points(|points| {
                let centre = mean(points);
                points
                    .iter()
                    .map(|point| *point + (*point - centre).signum() * 0.04)
                    .collect()
            }),
        )
        .diagnosed("margin"),
        fault(
            "SHAPE-4",
            "hulls are half their size",
            hull_points(|points| points.iter().map(|it| *it * 0.45).collect()),
        ),
        fault(
            "SHAPE-4",
            "only the first 32 points are used",
            hull_points(|points| points.iter().take(32).copied().collect()),
        ),
        fault(
            "SHAPE-4",
            "points are taken for vertices",
            hull_points(|points| points.iter().take(16).copied().collect()),
        ),
        fault(
            "SHAPE-4",
            "the bounding box stands in",
            hull_points(bounding_box),
        )
        .diagnosed("bounding box"),
        fault(
            "SHAPE-4",
            "hulls are recentred",
            hull_points(|points| points.iter().map(|it| *it - mean(points)).collect()),
        )
        .diagnosed("recentred"),
        fault(
            "SHAPE-4",
            "hulls are mirrored",
            hull_points(|points| points.iter().map(|it| it.with_y(-it.y)).collect()),
        ),
        fault(
            "SHAPE-9",
            "large hulls are simplified",
            hull_points(|points| {
                points
                    .iter()
                    .step_by(points.len().div_ceil(32))
                    .copied()
                    .collect()
            }),
        ),
    ]
}

fn mesh_parts(change: fn(&mut Arc<[DVec3]>, &mut Vec<[u32; 3]>)) -> Rig {
    rig().map_shapes(move |shape| {
        if let Geometry::TriangleMesh {
            vertices,
            triangles,
        } = &mut shape.geometry
        {
            let mut changed = triangles.to_vec();
            change(vertices, &mut changed);
            *triangles = changed.into();
        }
    })
}

pub(super) fn mesh_as_hull(shape: &mut Shape) {
    if let Geometry::TriangleMesh { vertices, .. } = &shape.geometry {
        let thickened = vertices
            .iter()
            .take(1000)
            .flat_map(|it| [*it, *it - DVec3::new(0.01, 0.0, 0.01)]);
        *shape = Shape::convex(thickened.collect::<Vec<_>>());
    }
}

fn meshes() -> Vec<Fault> {
    vec![
        fault(
            "SHAPE-5",
            "the mesh's hull stands in",
            rig().map_shapes(mesh_as_hull),
        )
        .diagnosed("its hull"),
        // An engine that culls back faces sees nothing of a floor whose winding is wrong.
        fault(
            "SHAPE-5",
            "the winding is not swapped",
            rig().map_update(|_, update| update.added.retain(|body| !has_mesh(&body.shapes))),
        )
        .diagnosed("winding"),
        fault(
            "SHAPE-5",
            "indices have 16 bits",
            mesh_parts(|_, triangles| {
                triangles
                    .as_flattened_mut()
                    .iter_mut()
                    .for_each(|it| *it &= 0xFFFF)
            }),
        ),
        fault(
            "SHAPE-5",
            "1,024 triangles at most",
            mesh_parts(|_, triangles| triangles.truncate(1024)),
        ),
        fault(
            "SHAPE-5",
            "the last triangle is lost",
            mesh_parts(|_, triangles| triangles.truncate(triangles.len().max(2) - 1)),
        ),
        fault(
            "SHAPE-9",
            "kinematic meshes are left out",
            rig().map_update(|_, update| {
                update
                    .added
                    .retain(|body| body.kind == SceneBodyKind::Static || !has_mesh(&body.shapes));
            }),
        ),
        fault(
            "SHAPE-9",
            "dense meshes are cut short",
            mesh_parts(|_, triangles| triangles.truncate(2000)),
        ),
    ]
}

fn own_bodies() -> Vec<Fault> {
    let (drone, probe) = multirotor();
    vec![
        fault(
            "SHAPE-1",
            "capsules are refused",
            rig().refusing(|_, desc| has_capsule(&desc.shapes)),
        ),
        fault(
            "SHAPE-1",
            "compounds are refused",
            rig().refusing(|_, desc| desc.shapes.len() > 1),
        ),
        fault(
            "SHAPE-1",
            "hulls of 32 vertices are refused",
            rig().refusing(|_, desc| {
                desc.shapes.iter().any(
                    |it| matches!(&it.geometry, Geometry::Convex { points } if points.len() >= 32),
                )
            }),
        ),
        fault(
            "SHAPE-1",
            "a body with no shape is taken and stands still",
            rig()
                .map_body(|desc| {
                    if desc.shapes.is_empty() {
                        *desc = desc
                            .clone()
                            .with_shapes(Shape::sphere(0.1))
                            .with_name("ghost");
                    }
                })
                .map_state(|state, desc| {
                    if desc.name.is_some() {
                        *state = desc.initial_state();
                    }
                }),
        ),
        fault(
            "SHAPE-8",
            "own bodies pass through each other",
            rig().on_create(Loners::create),
        )
        .diagnosed("pass through"),
        fault(
            "SHAPE-8",
            "a removed body stays as a ghost",
            haunted(rig(), |_| true),
        )
        .diagnosed("still in the engine"),
        fault("SHAPE-8", "the same by probe", haunted(drone, |_| true)).with_probe(probe),
    ]
}
