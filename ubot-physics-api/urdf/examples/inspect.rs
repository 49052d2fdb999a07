//! Prints the model and the notes of each URDF file, and exits with 1 if one is refused.
//!
//! `cargo run -p ubot-physics-urdf --example inspect -- robot.urdf`

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use ubot_physics_urdf::Robot;

fn main() -> io::Result<ExitCode> {
    if env::args_os().len() < 2 {
        eprintln!("usage: inspect FILE...");
        return Ok(ExitCode::from(2));
    }
    let mut status = ExitCode::SUCCESS;
    for path in env::args_os().skip(1) {
        match ubot_physics_urdf::load(path) {
            Ok(robot) => print(&robot, &mut io::stdout().lock())?,
            Err(error) => {
                eprintln!("error: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

fn print(robot: &Robot, out: &mut impl Write) -> io::Result<()> {
    let model = &robot.model;
    let mass: f64 = model.links.iter().map(|link| link.mass).sum();
    let (joints, frames) = (model.joints.len(), model.frames.len());
    let name = &model.name;
    writeln!(
        out,
        "robot {name:?}: {joints} joints, {frames} frames, {mass:.3} kg"
    )?;
    for (joint, link) in model.joints.iter().zip(&model.links[1..]) {
        let range = joint
            .range
            .map_or("unlimited".to_owned(), |[lower, upper]| {
                format!("{lower} to {upper}")
            });
        let (name, kind, shapes) = (&joint.name, joint.kind, link.shapes.len());
        let child = format!("{:?} ({:.3} kg, {shapes} shapes)", link.name, link.mass);
        writeln!(out, "  {kind:?} {name:?}, {range}, moves {child}")?;
    }
    for note in &robot.notes {
        writeln!(out, "  {:?}, {note}", note.kind)?;
    }
    Ok(())
}
