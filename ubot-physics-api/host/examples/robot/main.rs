//! A SCARA arm picks a cube up with a suction cup and puts it down elsewhere. In mid-swing, the arm
//! and the cube move to another backend. It checks each result, and exits with an error if one is
//! wrong.
//!
//! ```text
//! cargo run -p ubot-physics-host --example robot -- [FIRST_BACKEND [SECOND_BACKEND]]
//! ```
//!
//! Each is a name or a library's path, and needs `models` and `constraints`.

#[path = "../support/mod.rs"]
mod support;

use std::{env, process::ExitCode};

use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use support::{Result, check, exit_code, find_backend};

const FRAME_RATE: f64 = 60.0;
/// Each joint's name, stiffness and damping.
const SERVOS: [(&str, f64, f64); 3] = [
    ("shoulder", 2000.0, 60.0),
    ("elbow", 1000.0, 20.0),
    ("lift", 10_000.0, 200.0),
];
/// The lift that brings the cup to 5 mm above the cube, in metres.
const DOWN: f64 = 0.195;
/// The shoulder's and the elbow's angles at the drop-off, in radians.
const DROP_OFF: [f64; 2] = [1.5, 0.8];
/// Times, and the joints' positions then.
const WAYPOINTS: [(f64, [f64; 3]); 8] = [
    (0.0, [0.0, 0.0, 0.0]),
    (1.0, [0.0, 0.0, DOWN]),
    (1.25, [0.0, 0.0, DOWN]),
    (2.0, [0.0, 0.0, 0.0]),
    (4.0, [DROP_OFF[0], DROP_OFF[1], 0.0]),
    (5.0, [DROP_OFF[0], DROP_OFF[1], DOWN]),
    (5.25, [DROP_OFF[0], DROP_OFF[1], DOWN]),
    (6.0, [DROP_OFF[0], DROP_OFF[1], 0.0]),
];

fn main() -> ExitCode {
    let first = env::args().nth(1).unwrap_or("reference".to_owned());
    exit_code(run(&first, &env::args().nth(2).unwrap_or(first.clone())))
}

fn run(first: &str, second: &str) -> Result<()> {
    let (first, second) = (find_backend(first)?, find_backend(second)?);
    let mut world = World::new(WorldDesc::default().with_setting(STEP_SECONDS_SETTING, 0.001))?;
    let cell = world.add_actor("cell");
    let cuboid = |name: &str, mobility, center_cm, size_cm| {
        ComponentDesc::new(name, mobility)
            .with_translation_cm(center_cm)
            .with_collision(CollisionSetup::cuboid(DVec3::splat(size_cm)))
    };
    world.add_component(
        cell,
        cuboid("floor", Mobility::Static, -200.0 * DVec3::Z, 400.0),
    )?;
    let cube = world.add_component(
        cell,
        cuboid("cube", Mobility::Movable, DVec3::new(70.0, 0.0, 5.0), 10.0),
    )?;
    let cube_binding = world.bind(&first, [BodySpec::new(cube).with_mass(0.2)])?;

    let scara =
        ubot_physics_urdf::Loader::new().load_str(include_str!("scara.urdf"), "scara.urdf")?;
    let arm = world.spawn(&first, ModelSpec::new(scara.model, Base::Fixed))?;
    let cup = world.model(arm)?.frame("cup")?;
    world.advance_to(0.0)?;

    follow_plan(&mut world, arm, 1.2)?;
    let suction = world.add_constraint(ConstraintSpec::weld(cup, cube))?;
    follow_plan(&mut world, arm, 2.5)?;
    let error = follow_plan(&mut world, arm, 3.0)?;
    check(
        &format!("{first}: worst joint error, rad or m"),
        error,
        0.0,
        0.002,
    )?;
    let speed = world.model(arm)?.joint_state("shoulder")?.velocity;
    check(
        "shoulder speed in mid-swing, rad/s",
        speed,
        plan(3.0, 0)[1],
        0.02,
    )?;

    // The joints' states, the drives and the suction all go along.
    let bindings = [world.model(arm)?.binding(), cube_binding];
    for binding in bindings {
        world.unbind(binding)?;
    }
    for binding in bindings {
        world.rebind_to(binding, &second)?;
    }
    // This starts the second solver's clock, so that the next frame is stepped in full.
    world.advance_to(3.0)?;

    // A pause of one frame, or a restart from rest, would be an error of about 0.02 rad.
    let error = follow_plan(&mut world, arm, 3.5)?;
    check(
        &format!("{second}: worst joint error, rad or m"),
        error,
        0.0,
        0.002,
    )?;
    let hang = world
        .component(cup)?
        .pose()
        .position
        .distance(world.component(cube)?.pose().position);
    check("from the cup to the cube's centre, m", hang, 0.055, 0.002)?;

    follow_plan(&mut world, arm, 5.2)?;
    world.remove_constraint(suction)?;
    follow_plan(&mut world, arm, 6.0)?;

    // The file's Y points left, and the world's right.
    let [shoulder, elbow] = DROP_OFF;
    let link = |length: f64, angle: f64| length * DVec3::new(angle.cos(), -angle.sin(), 0.0);
    let target = link(0.4, shoulder) + link(0.3, shoulder + elbow) + 0.05 * DVec3::Z;
    let miss = world.component(cube)?.pose().position.distance(target);
    check("from the cube to its target, m", miss, 0.0, 0.003)
}

/// Runs frames up to `end`, and returns the greatest error of any joint in any step.
fn follow_plan(world: &mut World, arm: ModelId, end: f64) -> Result<f64> {
    let frame_at = |time: f64| (time * FRAME_RATE).round() as u32;
    let root = world.model(arm)?.root();
    let mut worst = 0.0_f64;
    for frame in frame_at(world.time().unwrap_or_default()) + 1..=frame_at(end) {
        world.advance_to_with(f64::from(frame) / FRAME_RATE, |step| {
            if !step.moves(root) {
                return Ok(());
            }
            for (joint, (name, stiffness, damping)) in SERVOS.into_iter().enumerate() {
                let error = step.joint_state(arm, name)?.position - plan(step.time(), joint)[0];
                worst = worst.max(error.abs());
                let [position, velocity] = plan(step.time() + step.step_seconds(), joint);
                let drive =
                    Drive::to_position(position, stiffness, damping).with_velocity(velocity);
                step.set_drive(arm, name, drive)?;
            }
            Ok(())
        })?;
    }
    Ok(worst)
}

/// A joint's planned position and velocity: a cubic that comes to rest at each waypoint.
fn plan(time: f64, joint: usize) -> [f64; 2] {
    let next = WAYPOINTS
        .partition_point(|&(at, _)| at <= time)
        .clamp(1, WAYPOINTS.len() - 1);
    let ((start, from), (end, to)) = (WAYPOINTS[next - 1], WAYPOINTS[next]);
    let s = ((time - start) / (end - start)).clamp(0.0, 1.0);
    let distance = to[joint] - from[joint];
    [
        from[joint] + distance * s * s * (3.0 - 2.0 * s),
        distance * 6.0 * s * (1.0 - s) / (end - start),
    ]
}

#[test]
fn it_runs_on_the_reference() -> Result<()> {
    run("reference", "reference")
}
