//! Faults that show only in a part of a quantity's range: floors, caps, dead zones and rounding.

use ubot_physics_api::glam::EulerRot;
use ubot_physics_api::{
    BodyDesc, DMat3, DQuat, DVec3, Geometry, Inertia, Pose, STEP_SECONDS_SETTING, Shape,
};

use super::scene::materials_of_both;
use super::{Fault, fault};
use crate::rig::{Engine, Rig, edit_shapes, reference, rig};

pub(super) fn faults() -> Vec<Fault> {
    [steps(), flights(), masses(), tensors(), sizes(), scenes()]
        .into_iter()
        .flatten()
        .collect()
}

/// States the requested step, and runs `real` of it.
fn stepping_by(real: fn(f64) -> f64) -> Rig {
    let requested = |engine: &Engine| engine.world.requested_step_seconds().unwrap();
    rig()
        .on_create(move |world| {
            let step = world.requested_step_seconds()?.unwrap_or(1.0 / 60.0);
            reference(&world.with_setting(STEP_SECONDS_SETTING, real(step)))
        })
        .on_step_seconds(move |engine, ()| requested(engine).unwrap_or(1.0 / 60.0))
}

fn steps() -> Vec<Fault> {
    let any_step = rig()
        .on_create(|_| reference(&Default::default()))
        .on_step_seconds(|engine, ()| {
            let asked = engine.world.settings.parse(STEP_SECONDS_SETTING);
            asked.unwrap().unwrap_or(1.0 / 60.0)
        });
    let wraps = rig().on_step(|engine, end_time| match engine.steps {
        ..65_536 => engine.step(end_time),
        _ => engine.step(end_time).and_then(|()| engine.step(end_time)),
    });
    let sweep = "calls::every_requested_step";
    vec![
        fault("CALL-1", "any requested step is adopted", any_step).found_by("calls::step_out_of"),
        fault(
            "CALL-5",
            "a step under 1 ms runs as 1 ms",
            stepping_by(|step| step.max(0.001)),
        )
        .found_by(sweep)
        .diagnosed("minimum step"),
        fault(
            "CALL-5",
            "a step runs for at most 5 s",
            stepping_by(|step| step.min(5.0)),
        )
        .found_by(sweep)
        .diagnosed("maximum step"),
        fault("CALL-5", "a 16-bit step counter", wraps)
            .found_by("calls::old_solver")
            .diagnosed("counter may overflow"),
    ]
}

/// Turns each body by at most `most` radians in a step, and keeps its spin.
fn turn_capped(most: f64) -> Rig {
    rig()
        .before_step(|engine| engine.memo.states = engine.states())
        .after_step(move |engine| {
            let (before, seconds) = (engine.memo.states.clone(), engine.step_seconds());
            engine.meddle(|handle, state| {
                let turn = (state.angular_velocity * seconds).clamp_length_max(most);
                state.pose.rotation = DQuat::from_scaled_axis(turn) * before[&handle].pose.rotation;
            });
        })
}

fn flights() -> Vec<Fault> {
    let through_euler_angles = rig().map_body(|desc| {
        let (yaw, pitch, roll) = desc.transform.rotation.to_euler(EulerRot::ZYX);
        let pitch = pitch.clamp(-1.56, 1.56);
        desc.transform.rotation = DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll);
    });
    let bounded = rig().meddling(|state, _| {
        state.pose.position = state.pose.position.map(|it| it.clamp(-2e3, 2e3))
    });
    let dead_zone = rig().map_state(|state, _| {
        state.linear_velocity *= f64::from(state.linear_velocity.length() > 0.02);
    });
    let slow_hand_over =
        rig().map_body(|desc| desc.linear_velocity = desc.linear_velocity.clamp_length_max(200.0));
    let clamped = rig().map_state(|state, _| {
        state.linear_acceleration = state
            .linear_acceleration
            .map(|it| it.clamp_length_max(157.0));
    });
    vec![
        fault("UNIT-1", "the world ends at 2 km", bounded)
            .found_by("units::position_is_kept")
            .diagnosed("world bounds"),
        fault("UNIT-1", "pitch is limited", through_euler_angles)
            .found_by("units::every_rotation")
            .diagnosed("gimbal lock"),
        fault("UNIT-2", "slow motion is reported as none", dead_zone)
            .found_by("pose_at_any_speed")
            .diagnosed("dead zone"),
        fault(
            "UNIT-2",
            "the turn in a step is capped",
            turn_capped(1.4417),
        )
        .found_by("pose_at_any_rate")
        .diagnosed("turn in a step may be capped"),
        fault(
            "UNIT-3",
            "the hand-over is clamped to 200 m/s",
            slow_hand_over,
        )
        .found_by("units::any_hand_over")
        .diagnosed("may be clamped"),
        fault(
            "UNIT-3",
            "gravity is clamped to 5 g",
            rig().map_world(|world| world.gravity = world.gravity.clamp_length_max(49.0)),
        )
        .found_by("units::any_gravity")
        .diagnosed("strength of gravity is large"),
        fault("UNIT-6", "accelerations are clamped to 16 g", clamped)
            .found_by("units::acceleration_of_any")
            .diagnosed("clamped"),
    ]
}

fn with_inertia(change: impl Fn(&mut Inertia, &BodyDesc) + Send + Sync + 'static) -> Rig {
    rig().map_body(move |desc| {
        if let Ok(mut inertia) = desc.effective_inertia() {
            change(&mut inertia, desc);
            desc.inertia = Some(inertia);
        }
    })
}

fn masses() -> Vec<Fault> {
    let sweep = "units::momentum_is_shared_at_any";
    let snapped = with_inertia(|inertia, _| {
        inertia.center_of_mass *= f64::from(inertia.center_of_mass.length() > 0.005);
    });
    vec![
        fault(
            "UNIT-4",
            "the least mass is 1 g",
            rig().map_body(|desc| desc.mass = desc.mass.max(0.001)),
        )
        .found_by(sweep)
        .diagnosed("raised to a minimum"),
        fault(
            "UNIT-4",
            "the greatest mass is 1,000 t",
            rig().map_body(|desc| desc.mass = desc.mass.min(1e6)),
        )
        .found_by(sweep)
        .diagnosed("lighter mass is large"),
        fault("UNIT-5", "an offset under 5 mm is dropped", snapped)
            .found_by("centre_of_mass_at_any")
            .diagnosed("taken for none"),
    ]
}

/// Gives a body of one such shape the inertia of a box with the half extents that `bounds` returns.
fn as_bounding_box(bounds: fn(&Geometry) -> Option<DVec3>) -> Rig {
    with_inertia(move |inertia, desc| {
        if let (None, [shape]) = (desc.inertia, &desc.shapes[..])
            && let Some(half) = bounds(&shape.geometry)
        {
            let block = Shape::cuboid(half).with_local_pose(shape.local_pose);
            inertia.tensor = Inertia::from_shapes(&[block], desc.mass).unwrap().tensor;
        }
    })
}

fn tensors() -> Vec<Fault> {
    let about_the_origin = with_inertia(|inertia, desc| {
        let arm = inertia.center_of_mass * f64::from(desc.inertia.is_none());
        let outer = DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        inertia.tensor += (DMat3::IDENTITY * arm.length_squared() - outer) * desc.mass;
    });
    let hull_as_box = as_bounding_box(|geometry| match geometry {
        Geometry::Convex { points } => points.iter().map(|it| it.abs()).reduce(DVec3::max),
        _ => None,
    });
    let capsule_as_box = as_bounding_box(|geometry| match *geometry {
        Geometry::Capsule {
            radius,
            half_segment,
        } => Some(DVec3::splat(radius) + DVec3::Z * half_segment),
        _ => None,
    });
    let scaled = |factor: f64| {
        with_inertia(move |inertia, desc| {
            inertia.tensor *= if desc.inertia.is_none() { factor } else { 1.0 };
        })
    };
    let replaced = || {
        with_inertia(|inertia, desc| {
            if inertia.tensor.diagonal().length() < 1e-6 {
                inertia.tensor = DMat3::IDENTITY * 0.4 * desc.mass;
            }
        })
    };
    let from_shapes = |what, backend, cause| {
        fault("UNIT-5", what, backend)
            .found_by("units::tensor_follows")
            .diagnosed(cause)
    };
    vec![
        from_shapes(
            "the shapes' tensor is about the origin",
            about_the_origin,
            "about the origin",
        ),
        from_shapes(
            "a hull has its bounding box's tensor",
            hull_as_box,
            "A hull's inertia seems to be that of its bounding box",
        ),
        from_shapes(
            "a capsule has its bounding box's tensor",
            capsule_as_box,
            "A capsule's inertia",
        ),
        from_shapes(
            "every tensor is 3 times too large",
            scaled(3.0),
            "off by one factor",
        ),
        from_shapes(
            "every tensor is 0.4 of the right one",
            scaled(0.4),
            "off by one factor",
        ),
        fault("UNIT-5", "a small ball's tensor is replaced", replaced())
            .found_by("units::ball_of_any_size")
            .diagnosed("small tensor may be raised"),
        fault("UNIT-5", "a light body's tensor is replaced", replaced())
            .found_by("units::tensor_is_right_at_any")
            .diagnosed("mass is small"),
    ]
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

/// Each scene body that is rotated turns at 0.04 rad/s about the vertical, as far as its riders feel.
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
        if matches!(desc.shapes[0].geometry, Geometry::Box { half_extents } if half_extents.z < 0.03) {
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
