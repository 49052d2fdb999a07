//! Records worlds, reads the files back, and compares what a viewer would show with closed forms.

mod axes;
mod limits;
mod motion;
mod shapes;
mod viewer;

use ubot_backend_reference as _;
use ubot_physics_api::{CollisionSetup, ComponentId, DVec3, Pose, WorldDesc};
use ubot_physics_host::{ComponentDesc, Mobility, World};
use ubot_physics_recording::Recording;

const FRAME: f64 = 1.0 / 60.0;

/// A world without gravity, and its recording.
struct Rig {
    world: World,
    recording: Recording,
    frames: u32,
}

impl Rig {
    fn new() -> Self {
        Self {
            world: World::new(WorldDesc::default().with_gravity(DVec3::ZERO)).unwrap(),
            recording: Recording::new(),
            frames: 0,
        }
    }

    /// Adds a movable component in an actor of its own.
    fn add(&mut self, name: &str, pose: Pose, collision: CollisionSetup) -> ComponentId {
        let actor = self.world.add_actor(format!("actor of {name}"));
        let desc = ComponentDesc::new(name, Mobility::Movable).with_transform(pose);
        let desc = desc.with_collision(collision);
        self.world.add_component(actor, desc).unwrap()
    }

    fn add_ball(&mut self, name: &str, position: DVec3) -> ComponentId {
        let pose = Pose::from_position(position);
        self.add(name, pose, CollisionSetup::sphere(10.0))
    }

    /// The world's clock starts late, and the file's at zero.
    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            let time = 1000.0 + f64::from(self.frames) * FRAME;
            self.world.advance_to(time).unwrap();
            self.recording.capture(&self.world);
            self.frames += 1;
        }
    }
}

#[track_caller]
fn assert_near(found: DVec3, expected: DVec3, tolerance: f64) {
    assert!(
        found.abs_diff_eq(expected, tolerance),
        "{found} is not {expected}"
    );
}
