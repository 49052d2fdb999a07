//! Faults against the UNIT rules, but for those of mass.

use ubot_physics_api::{DQuat, DVec3, Pose};

use super::{Fault, fault};
use crate::probes::multirotor;
use crate::rig::{CONTACTS, RIGID, Rig, centre_of_mass, rig};
use crate::toy::Toy;

pub(super) const MIRROR: DVec3 = DVec3::new(1.0, -1.0, 1.0);

pub(super) fn faults() -> Vec<Fault> {
    [poses(), velocities(), hand_over(), accelerations()]
        .into_iter()
        .flatten()
        .collect()
}

fn w_first(rotation: DQuat) -> DQuat {
    DQuat::from_xyzw(rotation.w, rotation.x, rotation.y, rotation.z)
}

fn w_last(rotation: DQuat) -> DQuat {
    DQuat::from_xyzw(rotation.y, rotation.z, rotation.w, rotation.x)
}

/// Own bodies' rotations are in the wrong order in the engine, and right again when read.
fn w_first_both_ways(backend: Rig) -> Rig {
    backend
        .map_body(|desc| desc.transform.rotation = w_first(desc.transform.rotation))
        .map_state(|state, _| state.pose.rotation = w_last(state.pose.rotation))
}

fn centimetres_both_ways(backend: Rig) -> Rig {
    backend
        .map_body(|desc| desc.transform.translation_cm *= 100.0)
        .map_state(|state, _| state.pose.position /= 100.0)
}

fn toy(step_seconds: f64) -> Rig {
    Toy {
        step_seconds,
        implicitness: 0.0,
        is_f32: false,
    }
    .backend()
}

fn poses() -> Vec<Fault> {
    let (drone, probe) = multirotor();
    let centimetres_in =
        |backend: Rig| backend.map_body(|desc| desc.transform.translation_cm *= 100.0);
    vec![
        fault(
            "UNIT-1",
            "centimetres as metres going in",
            centimetres_in(rig()),
        )
        .diagnosed("100 times too large"),
        fault(
            "UNIT-1",
            "the same at a step of 100 s",
            centimetres_in(toy(100.0)),
        ),
        fault(
            "UNIT-1",
            "centimetres coming out",
            rig().map_state(|state, _| state.pose.position *= 100.0),
        )
        .diagnosed("centimetres"),
        fault(
            "UNIT-1",
            "centimetres both ways",
            centimetres_both_ways(rig()),
        )
        .diagnosed("100 times too small"),
        fault(
            "UNIT-1",
            "the same with no scene",
            centimetres_both_ways(toy(0.001)),
        ),
        fault("UNIT-1", "the same by probe", centimetres_both_ways(drone)).with_probe(probe),
        fault(
            "UNIT-1",
            "the centre of mass as the origin",
            rig().map_state(|state, desc| {
                state.pose.position = state.pose.transform_point(centre_of_mass(desc));
            }),
        )
        .diagnosed("centre of mass"),
        fault(
            "UNIT-1",
            "the principal axes as the body's",
            rig().map_state(|state, desc| {
                state.pose.rotation *= desc
                    .inertia
                    .map_or(DQuat::IDENTITY, |it| it.principal_axes().1);
            }),
        ),
        fault(
            "UNIT-1",
            "w first coming out",
            rig().map_state(|state, _| state.pose.rotation = w_first(state.pose.rotation)),
        )
        .diagnosed("w comes last"),
        fault("UNIT-1", "w first for own bodies", w_first_both_ways(rig())),
        fault(
            "UNIT-1",
            "the same with no scene",
            w_first_both_ways(toy(0.01)),
        ),
        fault(
            "UNIT-1",
            "w first everywhere",
            w_first_both_ways(rig()).map_scene_poses(|pose| pose.rotation = w_first(pose.rotation)),
        ),
        fault(
            "UNIT-1",
            "positions mirrored and rotations not",
            rig()
                .map_body(|desc| {
                    desc.transform.translation_cm *= MIRROR;
                    desc.linear_velocity *= MIRROR;
                })
                .map_scene_poses(|pose| pose.position *= MIRROR)
                .map_state(|state, _| {
                    state.pose.position *= MIRROR;
                    state.linear_velocity *= MIRROR;
                }),
        )
        .diagnosed("mirrored"),
        fault(
            "UNIT-1",
            "the rotation is dropped",
            rig().map_body(|desc| desc.transform.rotation = DQuat::IDENTITY),
        )
        .diagnosed("dropped"),
        fault(
            "UNIT-1",
            "the pose is never updated",
            rig().map_state(|state, desc| state.pose = desc.transform.to_pose()),
        )
        .diagnosed("no step updates"),
        fault(
            "UNIT-1",
            "the translation is scaled",
            rig().map_body(|desc| desc.transform.translation_cm *= desc.transform.scale),
        ),
        fault(
            "UNIT-7",
            "positions in f32",
            rig().map_state(|state, _| {
                state.pose.position = state.pose.position.map(|it| f64::from(it as f32))
            }),
        )
        .diagnosed("`f32`"),
    ]
}

fn velocities() -> Vec<Fault> {
    let (drone, probe) = multirotor();
    let spin_out = |change: fn(DVec3, Pose) -> DVec3| {
        rig().map_state(move |state, _| {
            state.angular_velocity = change(state.angular_velocity, state.pose)
        })
    };
    let velocity_out = |change: fn(DVec3, Pose) -> DVec3| {
        rig().map_state(move |state, _| {
            state.linear_velocity = change(state.linear_velocity, state.pose)
        })
    };
    vec![
        fault(
            "UNIT-2",
            "spin mirrored like a position",
            spin_out(|spin, _| -spin).map_body(|desc| desc.angular_velocity *= -1.0),
        )
        .diagnosed("wrong sign"),
        fault(
            "UNIT-2",
            "degrees per second",
            spin_out(|spin, _| spin.map(f64::to_degrees)),
        )
        .diagnosed("57.3"),
        fault(
            "UNIT-2",
            "spin in body axes",
            spin_out(|spin, pose| pose.rotation.inverse() * spin),
        )
        .diagnosed("body's axes"),
        fault(
            "UNIT-2",
            "spin never filled in",
            spin_out(|_, _| DVec3::ZERO),
        )
        .diagnosed("never filled in"),
        fault(
            "UNIT-2",
            "velocities swapped",
            rig().map_state(|state, _| {
                std::mem::swap(&mut state.linear_velocity, &mut state.angular_velocity);
            }),
        ),
        fault(
            "UNIT-2",
            "velocity never filled in",
            velocity_out(|_, _| DVec3::ZERO),
        )
        .diagnosed("never filled in"),
        fault(
            "UNIT-2",
            "velocity in cm/s",
            velocity_out(|velocity, _| velocity * 100.0),
        )
        .diagnosed("centimetres"),
        fault(
            "UNIT-2",
            "the same by probe",
            drone.map_state(|state, _| state.linear_velocity *= 100.0),
        )
        .with_probe(probe),
        fault(
            "UNIT-2",
            "velocity with the origin's offset",
            velocity_out(|velocity, pose| velocity + pose.position.with_z(0.0)),
        ),
        fault(
            "UNIT-2",
            "velocity in body axes",
            velocity_out(|velocity, pose| pose.rotation.inverse() * velocity),
        ),
        fault(
            "UNIT-2",
            "velocity of the centre of mass",
            rig().map_state(|state, desc| {
                let (linear, angular) = (state.linear_velocity, state.angular_velocity);
                state.linear_velocity =
                    state
                        .pose
                        .center_of_mass_velocity(centre_of_mass(desc), linear, angular);
            }),
        )
        .diagnosed("centre of mass"),
    ]
}

fn hand_over() -> Vec<Fault> {
    let fixed_gravity =
        |backend: Rig| backend.map_world(|world| world.gravity = DVec3::NEG_Z * 9.8);
    vec![
        fault(
            "UNIT-3",
            "Y is up",
            rig().map_world(|world| {
                world.gravity = DVec3::new(world.gravity.x, world.gravity.z, world.gravity.y)
            }),
        )
        .diagnosed("Y as up"),
        fault("UNIT-3", "gravity is fixed", fixed_gravity(rig())).diagnosed("fixed in the code"),
        fault(
            "UNIT-3",
            "the same at a step of 100 s",
            fixed_gravity(toy(100.0)),
        ),
        fault(
            "UNIT-3",
            "only gravity's Z is used",
            rig().map_world(|world| world.gravity *= DVec3::Z),
        ),
        fault(
            "UNIT-3",
            "gravity is not mirrored",
            rig().map_world(|world| world.gravity *= MIRROR),
        )
        .diagnosed("Y flipped"),
        fault(
            "UNIT-3",
            "gravity in cm/s²",
            rig().map_world(|world| world.gravity *= 100.0),
        )
        .diagnosed("centimetres"),
        fault(
            "UNIT-3",
            "gravity is 2% strong",
            rig().map_world(|world| world.gravity *= 1.02),
        ),
        fault(
            "UNIT-3",
            "velocity is dropped",
            rig().map_body(|desc| desc.linear_velocity = DVec3::ZERO),
        )
        .diagnosed("hand-over velocity is zero"),
        fault(
            "UNIT-3",
            "velocity taken as cm/s",
            rig().map_body(|desc| desc.linear_velocity /= 100.0),
        )
        .diagnosed("100 times too small"),
        fault(
            "UNIT-3",
            "spin is dropped",
            rig().map_body(|desc| desc.angular_velocity = DVec3::ZERO),
        ),
        fault(
            "UNIT-3",
            "spin in body axes",
            rig().map_body(|desc| {
                desc.angular_velocity = desc.transform.rotation * desc.angular_velocity
            }),
        ),
        fault(
            "UNIT-3",
            "velocity taken for the centre of mass",
            rig().map_body(|desc| {
                let (linear, angular) = (desc.linear_velocity, desc.angular_velocity);
                desc.linear_velocity =
                    desc.transform
                        .to_pose()
                        .origin_velocity(centre_of_mass(desc), linear, angular);
            }),
        )
        .diagnosed("centre of mass"),
    ]
}

fn accelerations() -> Vec<Fault> {
    let gravity = DVec3::NEG_Z * 9.8;
    vec![
        fault(
            "UNIT-6",
            "an accelerometer's reading",
            rig().map_state(move |state, _| {
                state.linear_acceleration = state.linear_acceleration.map(|it| it - gravity);
            }),
        )
        .diagnosed("accelerometer"),
        fault(
            "UNIT-6",
            "always gravity",
            rig().map_state(move |state, _| state.linear_acceleration = Some(gravity)),
        ),
        fault(
            "UNIT-6",
            "collisions are left out, with no scene",
            rig()
                .declaring(RIGID.union(CONTACTS).with_accelerations())
                .on_state(|engine, handle| {
                    let mut state = engine.state(handle)?;
                    if engine.reference().contacts().next().is_some() {
                        state.linear_acceleration = Some(engine.world.gravity);
                    }
                    Some(state)
                }),
        ),
        fault(
            "UNIT-6",
            "no angular acceleration",
            rig().map_state(|state, _| state.angular_acceleration = None),
        ),
        fault(
            "UNIT-6",
            "an angular acceleration of zero",
            rig().map_state(|state, _| state.angular_acceleration = Some(DVec3::ZERO)),
        ),
        fault(
            "UNIT-6",
            "the change between two readings",
            rig().on_state(|engine, handle| {
                let state = engine.state(handle)?;
                let before = engine
                    .memo
                    .states
                    .insert(handle, state.clone())
                    .unwrap_or(engine.bodies[&handle].initial_state());
                let change =
                    (state.linear_velocity - before.linear_velocity) / engine.step_seconds();
                Some(state.with_linear_acceleration(change))
            }),
        )
        .diagnosed("between readings"),
    ]
}
