//! Faults of shapes, scene bodies and materials that show only in a part of a quantity's range.

use ubot_physics_api::{DQuat, DVec3, Geometry, Pose, Shape};

use super::scene::materials_of_both;
use super::{Fault, fault};
use crate::rig::{Rig, edit_shapes, rig};

pub(super) fn faults() -> Vec<Fault> {
    sizes().into_iter().chain(scenes()).collect()
}

fn geometry(change: fn(&mut Geometry)) -> Rig {
    rig().map_shapes(move |shape| change(&mut shape.geometry))
}

fn sizes() -> Vec<Fault> {
    let least_radius = geometry(|geometry| {
        if let Geometry::Sphere { radius } = geometry {
            *radius = radius.max(0.01);
        }
    });
    let ground_plane = geometry(|geometry| {
        if let Geometry::Box { half_extents: half } = geometry
            && half.x.min(half.y) >= 5.0
            && half.z <= 1.0
        {
            *half = DVec3::new(1000.0, 1000.0, half.z);
        }
    });
    let longest_capsule = geometry(|geometry| {
        if let Geometry::Capsule { half_segment, .. } = geometry {
            *half_segment = half_segment.min(10.0);
        }
    });
    let first_points = geometry(|geometry| {
        if let Geometry::Convex { points } = geometry {
            *points = points.iter().take(1024).copied().collect();
        }
    });
    let thickened = geometry(|geometry| {
        if let Geometry::Convex { points } = geometry
            && points.iter().all(|point| point.z.abs() < 0.01)
        {
            *points = points
                .iter()
                .map(|it| it.with_z(0.01_f64.copysign(it.z)))
                .collect();
        }
    });
    let few_triangles = geometry(|geometry| {
        if let Geometry::TriangleMesh { triangles, .. } = geometry {
            *triangles = triangles.iter().take(65_535).copied().collect();
        }
    });
    let snapped = rig().map_shapes(|shape| {
        shape.local_pose.position *= f64::from(shape.local_pose.position.length() > 0.01);
    });
    let no_thin_hulls = rig().refusing(|_, desc| {
        matches!(&desc.shapes[0].geometry, Geometry::Convex { points } if points[0].x <= -5.0)
    });
    vec![
        fault("SHAPE-1", "a thin rod's hull is refused", no_thin_hulls)
            .found_by("shapes::degenerate_hulls_are_taken"),
        fault("SHAPE-2", "the least radius is 1 cm", least_radius)
            .found_by("shapes::sphere_and_box_of_any")
            .diagnosed("sphere's radius is small"),
        fault("SHAPE-2", "a wide box is a ground plane", ground_plane)
            .found_by("shapes::sphere_and_box_of_any_size::static")
            .diagnosed("ground plane"),
        fault("SHAPE-3", "a half segment is at most 10 m", longest_capsule)
            .found_by("shapes::capsule_of_any")
            .diagnosed("half segment is large"),
        fault("SHAPE-4", "thin hulls are thickened to 2 cm", thickened)
            .found_by("shapes::hull_of_any")
            .diagnosed("is small"),
        fault("SHAPE-4", "a hull has 1,024 points at most", first_points)
            .found_by("shapes::hull_of_any_size::own_on_static")
            .diagnosed("Only the first points"),
        fault(
            "SHAPE-5",
            "a mesh has 65,535 triangles at most",
            few_triangles,
        )
        .found_by("shapes::mesh_of_any")
        .diagnosed("number of triangles is large"),
        fault("SHAPE-6", "an offset under 1 cm is dropped", snapped)
            .found_by("shapes::any_local_pose")
            .diagnosed("taken for none"),
        fault(
            "SHAPE-6",
            "a body has 64 shapes at most",
            rig().map_shape_lists(|shapes| shapes.truncate(64)),
        )
        .found_by("number_of_shapes::static")
        .diagnosed("only so many shapes"),
    ]
}

/// Each scene body that is rotated turns at 0.04 rad/s about the vertical, as far as its riders
/// feel.
fn with_residual_spin() -> Rig {
    rig().after_step(|engine| {
        let is_rotated = |pose: &Pose| pose.rotation.w.abs() < 0.99;
        let pose = engine.scene.values().map(|body| body.pose).find(is_rotated);
        if let Some(Pose { position, .. }) = pose {
            let turn = DQuat::from_rotation_z(0.04 * engine.step_seconds());
            engine.meddle(|_, state| {
                state.pose.position = position + turn * (state.pose.position - position);
                state.pose.rotation = turn * state.pose.rotation;
            });
        }
    })
}

/// An overlap of up to 20 mm with a level floor stays as it is.
fn with_slop() -> Rig {
    rig().map_update(|engine, update| {
        let face = |shapes: &[Shape], pose: Pose, side: f64| match shapes[0].geometry {
            Geometry::Box { half_extents } => pose.position.z + side * half_extents.z,
            _ => f64::NAN,
        };
        for (floor, desc) in update.added.iter_mut().zip(engine.bodies.values()) {
            let top = face(&floor.shapes, floor.pose, 1.0);
            let depth = top - face(&desc.shapes, desc.transform.to_pose(), -1.0);
            let sunk = DVec3::NEG_Z * depth.clamp(0.0, 0.02);
            edit_shapes(&mut floor.shapes, |shape| shape.local_pose.position += sunk);
        }
    })
}

fn scenes() -> Vec<Fault> {
    let bounded = rig().map_update(|_, update| {
        update
            .added
            .retain(|body| body.pose.position.abs().max_element() < 1000.0);
    });
    let dropping_moves = |is_dropped: fn(f64, f64) -> bool| {
        rig().map_update(move |engine, update| {
            let seconds = update.sim_time - engine.update_time;
            for new in &mut update.kinematic_poses {
                let old = engine.scene.get(&new.id).map_or(new.pose, |body| body.pose);
                let distance = old.position.distance(new.pose.position);
                if distance > 0.0 && is_dropped(distance / seconds, seconds) {
                    new.pose.position = old.position;
                }
            }
        })
    };
    let slippery_when_small = rig().map_body(|desc| {
        if let Geometry::Box { half_extents } = desc.shapes[0].geometry
            && half_extents.z < 0.03
        {
            desc.material.friction = 0.0;
        }
    });
    let squared = || materials_of_both(|it| it.friction *= it.friction);
    vec![
        fault("SCENE-1", "the broad phase ends at 1 km", bounded)
            .found_by("scene::floor_holds_at_any")
            .diagnosed("fixed bounds"),
        fault(
            "SCENE-5",
            "moves over 8 m/s are dropped",
            dropping_moves(|speed, _| speed > 8.0),
        )
        .found_by("scene::wall_pushes_at_any_speed")
        .diagnosed("speed is large"),
        fault(
            "SCENE-5",
            "moves in frames over 0.25 s are dropped",
            dropping_moves(|_, seconds| seconds > 0.25),
        )
        .found_by("scene::wall_pushes_at_any_step")
        .diagnosed("steps in a frame is large"),
        fault(
            "SCENE-6",
            "a rotated body keeps a spin",
            with_residual_spin(),
        )
        .found_by("scene::rotated_scene_body")
        .diagnosed("stands still but has a velocity"),
        fault(
            "SCENE-7",
            "small boxes have no friction",
            slippery_when_small,
        )
        .found_by("scene::friction_acts_at_any")
        .diagnosed("width of the box is small"),
        fault(
            "SCENE-8",
            "restitutions are multiplied",
            materials_of_both(|it| it.restitution *= it.restitution),
        )
        .found_by("scene::ball_bounces_by_any")
        .diagnosed("multiplied"),
        fault(
            "SCENE-9",
            "moves under 5 cm/s are dropped",
            dropping_moves(|speed, _| speed < 0.05),
        )
        .found_by("scene::platform_carries_at_any")
        .diagnosed("slow platform"),
        fault("PHYS-3", "frictions are multiplied", squared())
            .found_by("physics::box_slides_by_any")
            .diagnosed("frictions are multiplied"),
        fault("PHYS-3", "own frictions are multiplied", squared())
            .found_by("physics::own_bodies_have"),
        fault(
            "PHYS-3",
            "friction is clamped to 1",
            materials_of_both(|it| it.friction = it.friction.min(1.0)),
        )
        .found_by("physics::box_slides_by_any")
        .diagnosed("clamped to 1"),
        fault("PHYS-4", "a slop of 20 mm", with_slop())
            .found_by("physics::body_rests_near")
            .diagnosed("slop"),
    ]
}
