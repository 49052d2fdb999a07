//! Flies a quadrotor by its rotors' forces, through the host, and lands it on a moving platform.
//!
//! `cargo run --release -p ubot-backend-reference --example quadrotor`

use std::error::Error;

use ubot_backend_reference::{BodyRef, ReferenceSolver};
use ubot_physics_api::{
    BodyState, CollisionSetup, ComponentId, DMat3, DQuat, DVec3, Inertia, Material, Pose, WorldDesc,
};
use ubot_physics_host::{BodySpec, ComponentDesc, Mobility, World};

/// The controller runs once per frame, and the solver takes four steps in each.
const FRAME: f64 = 1.0 / 250.0;
const STEP: f64 = 0.001;

const MASS: f64 = 1.2;
/// In kg·m².
const MOMENTS: DVec3 = DVec3::new(0.012, 0.012, 0.022);
/// From the centre to a rotor along X and along Y, in metres.
const ARM: f64 = 0.16;
/// Each rotor's corner, and in `z` the sense of its drag.
const ROTORS: [DVec3; 4] = [
    DVec3::new(1.0, 1.0, 1.0),
    DVec3::new(-1.0, 1.0, -1.0),
    DVec3::new(-1.0, -1.0, 1.0),
    DVec3::new(1.0, -1.0, -1.0),
];
/// A rotor's drag torque per newton of thrust, in metres.
const DRAG: f64 = 0.016;
/// Per rotor, in newtons.
const MAX_THRUST: f64 = 7.0;

/// The height of the quadrotor's origin when it stands on the platform, in metres.
const LANDED: f64 = 0.35;
const PLATFORM_VELOCITY: DVec3 = DVec3::new(0.8, 0.3, 0.0);

fn platform_at(time: f64) -> DVec3 {
    DVec3::new(2.0, -1.0, 0.2) + PLATFORM_VELOCITY * time
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::new(WorldDesc::default().with_setting("step_seconds", STEP))?;
    let gravity = world.desc().gravity;
    // The host's sizes are in centimetres.
    let mut add = |name: &str, mobility, size_cm: DVec3, position: DVec3| {
        let actor = world.add_actor(name);
        let desc = ComponentDesc::new(name, mobility)
            .with_collision(CollisionSetup::cuboid(size_cm))
            .with_material(Material::new(0.9, 0.0))
            .with_transform(Pose::from_position(position));
        world.add_component(actor, desc)
    };
    add(
        "ground",
        Mobility::Static,
        DVec3::new(4000.0, 4000.0, 100.0),
        DVec3::Z * -0.5,
    )?;
    let platform = add(
        "platform",
        Mobility::Movable,
        DVec3::new(120.0, 120.0, 20.0),
        platform_at(0.0),
    )?;
    let drone = add(
        "quadrotor",
        Mobility::Movable,
        DVec3::new(36.0, 36.0, 10.0),
        DVec3::Z * 0.05,
    )?;
    let inertia = Inertia::new(DVec3::ZERO, DMat3::from_diagonal(MOMENTS));
    world.bind(
        "reference",
        [BodySpec::new(drone).with_mass(MASS).with_inertia(inertia)],
    )?;

    println!("time   height  to platform   accelerometer, m/s²      gyroscope, rad/s");
    let mut has_landed = false;
    for frame in 0..=3000 {
        let time = f64::from(frame) * FRAME;
        world.set_pose(platform, Pose::from_position(platform_at(time)))?;
        world.advance_to(time)?;
        let Some(state) = world.body_state(drone) else {
            continue;
        };

        has_landed |= touches(&world, platform)?;
        let thrusts = if has_landed {
            [0.0; 4]
        } else {
            control(&state, time, gravity)
        };
        let (force, torque) = wrench(thrusts, state.pose.rotation);
        let (solver, handle) = world.body_mut::<ReferenceSolver>(drone)?;
        solver.hold_force(handle, force, torque)?;

        if frame % 250 == 0 {
            let (accelerometer, gyroscope) = imu(&state, gravity).ok_or("no accelerations")?;
            let height = state.pose.position.z;
            let distance = (state.pose.position - platform_at(time))
                .truncate()
                .length();
            println!(
                "{time:2.0} s  {height:5.2} m  {distance:9.2} m   {accelerometer:<5.2}    {gyroscope:.2}"
            );
        }
    }

    let state = world.body_state(drone).ok_or("no state")?;
    let slip = state.linear_velocity.distance(PLATFORM_VELOCITY);
    if !has_landed || slip > 0.001 {
        return Err(format!("it does not ride the platform: {state:?}").into());
    }
    println!(
        "landed, and riding the platform at {:.3} m/s",
        state.linear_velocity
    );
    Ok(())
}

/// What an IMU at the body's origin reads, in body axes.
///
/// A state's acceleration is the change of velocity. An accelerometer feels all of that but
/// gravity, so it reads 9.8 m/s² upwards at rest, and nothing in free fall.
fn imu(state: &BodyState, gravity: DVec3) -> Option<(DVec3, DVec3)> {
    let to_body = state.pose.rotation.inverse();
    Some((
        to_body * (state.linear_acceleration? - gravity),
        to_body * state.angular_velocity,
    ))
}

/// The rotors' thrusts that climb, chase the platform and sink onto it.
fn control(state: &BodyState, time: f64, gravity: DVec3) -> [f64; 4] {
    let height = LANDED + 1.5 - 0.4 * (time - 5.0).max(0.0);
    let error = platform_at(time).with_z(height) - state.pose.position;
    let wanted =
        (4.0 * error + 3.5 * (PLATFORM_VELOCITY - state.linear_velocity)).clamp_length_max(5.0);
    let force = MASS * (wanted - gravity);

    // Lean so that the rotors push that way.
    let to_body = state.pose.rotation.inverse();
    let lean = to_body * DQuat::from_rotation_arc(DVec3::Z, force.normalize());
    let torque =
        MOMENTS * (150.0 * lean.to_scaled_axis() - 22.0 * (to_body * state.angular_velocity));
    ROTORS.map(|rotor| {
        let turning = (rotor.y * torque.x - rotor.x * torque.y) / ARM + rotor.z * torque.z / DRAG;
        (((to_body * force).z + turning) / 4.0).clamp(0.0, MAX_THRUST)
    })
}

/// The force and torque of the rotors, in world axes.
fn wrench(thrusts: [f64; 4], rotation: DQuat) -> (DVec3, DVec3) {
    let (mut force, mut torque) = (DVec3::ZERO, DVec3::ZERO);
    for (rotor, thrust) in ROTORS.into_iter().zip(thrusts) {
        let lift = DVec3::Z * thrust;
        force += lift;
        torque += (rotor.with_z(0.0) * ARM).cross(lift) + lift * rotor.z * DRAG;
    }
    (rotation * force, rotation * torque)
}

fn touches(world: &World, platform: ComponentId) -> Result<bool, Box<dyn Error>> {
    let platform = BodyRef::Scene(world.component(platform)?.scene_id());
    let solver = world.solver::<ReferenceSolver>("reference")?;
    Ok(solver.contacts().any(|contact| contact.other == platform))
}

#[test]
fn it_lands() {
    main().unwrap();
}
