//! Faults of steps, flight and mass that show only in a part of a quantity's range: floors, caps
//! and dead zones.

use ubot_physics_api::glam::EulerRot;
use ubot_physics_api::{
    BodyDesc, DMat3, DQuat, DVec3, Geometry, Inertia, STEP_SECONDS_SETTING, Shape,
};

use super::{Fault, fault};
use crate::rig::{Engine, Rig, error, reference, rig};

pub(super) fn faults() -> Vec<Fault> {
    [steps(), flights(), masses(), tensors()]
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
    let wraps = rig().on_step(|engine, end_time| match engine.steps {
        ..65_536 => engine.step(end_time),
        _ => engine.step(end_time).and_then(|()| engine.step(end_time)),
    });
    let sweep = "calls::every_requested_step";
    vec![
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
    let kill_plane = rig().on_remove(|engine, handle| match engine.state(handle) {
        Some(state) if state.pose.position.z < -1e3 => error("the body has left the world"),
        _ => engine.remove(handle),
    });
    vec![
        fault("CALL-9", "a lost body cannot be removed", kill_plane)
            .found_by("calls::bodies_fly_past")
            .diagnosed("has left the world"),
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
    let mirrored_yz = with_inertia(|inertia, desc| {
        if desc.inertia.is_some() {
            inertia.tensor.y_axis.z *= -1.0;
            inertia.tensor.z_axis.y *= -1.0;
        }
    });
    let solid_ball = with_inertia(|inertia, desc| {
        if let [shape] = &desc.shapes[..]
            && let Geometry::Sphere { radius } = shape.geometry
        {
            inertia.tensor = DMat3::IDENTITY * (0.4 * desc.mass * radius * radius);
        }
    });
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
        fault("UNIT-5", "the yz product has the wrong sign", mirrored_yz)
            .found_by("units::spin_about_a_given_principal")
            .diagnosed("other sign"),
        fault("UNIT-5", "a ball ignores a given tensor", solid_ball)
            .found_by("units::given_tensor_sets_the_spin_after_a_blow::own_on_static")
            .diagnosed("solid ball's tensor"),
        fault("UNIT-5", "a small ball's tensor is replaced", replaced())
            .found_by("units::ball_of_any_size")
            .diagnosed("small tensor may be raised"),
        fault("UNIT-5", "a light body's tensor is replaced", replaced())
            .found_by("units::tensor_is_right_at_any")
            .diagnosed("mass is small"),
    ]
}
