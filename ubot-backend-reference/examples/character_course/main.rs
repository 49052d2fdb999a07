//! Walks a character up a ramp, down stairs, into an acute corner and onto a lift, through the
//! host, and draws its path with the normals of what it touched.
//!
//! ```text
//! cargo run -p ubot-backend-reference --example character_course -- course.svg
//! ```

mod picture;
mod scenery;

use std::error::Error;

use ubot_backend_reference::ReferenceSolver;
use ubot_backend_reference::movement::CharacterReport;
use ubot_physics_api::{CollisionSetup, DVec3, Pose, WorldDesc};
use ubot_physics_host::{BodySpec, ComponentDesc, Mobility, World};

use crate::scenery::Solid;

const FRAMES_PER_SECOND: u32 = 60;
const SPEED: f64 = 2.0;

/// Until when to head for which point, in seconds and metres. The second lies beyond the corner.
const ROUTE: [(f64, [f64; 2]); 6] = [
    (4.0, [7.6, 0.3]),
    (6.5, [14.0, -0.3]),
    (8.0, [8.3, 0.8]),
    (9.1, [8.3, -1.3]),
    (14.0, [13.2, -1.3]),
    (15.2, [15.2, -1.3]),
];

/// Where the character's centre was after a frame, and what it touched.
struct Sample {
    position: DVec3,
    report: CharacterReport,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("course.svg".into());
    let samples = walk()?;
    std::fs::write(&path, picture::draw(&samples))?;
    println!("wrote {}", path.display());
    Ok(())
}

fn walk() -> Result<Vec<Sample>, Box<dyn Error>> {
    let mut world = World::new(WorldDesc::default())?;
    let course = world.add_actor("course");
    let describe = |solid: &Solid, mobility| {
        ComponentDesc::new("solid", mobility).with_collision(solid.collision())
    };
    for solid in scenery::fixed() {
        world.add_component(course, describe(&solid, Mobility::Static))?;
    }
    let lift = world.add_component(course, describe(&scenery::lift(), Mobility::Movable))?;

    let actor = world.add_actor("walker");
    let capsule = ComponentDesc::new("capsule", Mobility::Movable)
        .with_translation_cm(DVec3::new(0.0, 0.0, 90.0))
        .with_collision(CollisionSetup::capsule(30.0, 120.0));
    let walker = world.add_component(actor, capsule)?;
    world.bind(
        "reference",
        [BodySpec::new(walker).with_setting("character", true)],
    )?;

    let mut samples = Vec::new();
    for frame in 0.. {
        let time = f64::from(frame) / f64::from(FRAMES_PER_SECOND);
        let Some(&(_, [x, y])) = ROUTE.iter().find(|(until, _)| time < *until) else {
            break;
        };
        world.set_pose(
            lift,
            Pose::from_position(DVec3::Z * scenery::lift_height(time)),
        )?;
        world.advance_to(time)?;

        let position = world.component(walker)?.pose().position;
        let (solver, handle) = world.body_mut::<ReferenceSolver>(walker)?;
        let character = solver.character_mut(handle)?;
        let way = DVec3::new(x, y, position.z) - position;
        character.set_velocity((way * 10.0).clamp_length_max(SPEED));
        samples.push(Sample {
            position,
            report: character.report().clone(),
        });
    }
    Ok(samples)
}
