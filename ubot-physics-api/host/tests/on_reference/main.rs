//! The extensions, from the world down to the reference backend, against closed forms.

mod bumper;
mod control;
mod pile;

use ubot_backend_reference as _;
use ubot_physics_api::*;
use ubot_physics_host::*;

const GRAVITY: f64 = 9.8;
const RATES: [f64; 3] = [60.0, 240.0, 1000.0];

fn world_at(rate: f64, gravity: f64) -> (World, ActorId) {
    world_from(WorldDesc::default(), rate, gravity)
}

fn world_from(desc: WorldDesc, rate: f64, gravity: f64) -> (World, ActorId) {
    let desc = desc
        .with_gravity(-gravity * DVec3::Z)
        .with_setting(STEP_SECONDS_SETTING, 1.0 / rate);
    let mut world = World::new(desc).unwrap();
    let actor = world.add_actor("all");
    (world, actor)
}

/// A box, by its centre and its full size in metres.
fn cuboid(mobility: Mobility, center: DVec3, size: DVec3) -> ComponentDesc {
    ComponentDesc::new("box", mobility)
        .with_translation_cm(100.0 * center)
        .with_collision(CollisionSetup::cuboid(100.0 * size))
}

/// Its top is at z = 0.
fn floor() -> ComponentDesc {
    cuboid(
        Mobility::Static,
        -0.5 * DVec3::Z,
        DVec3::new(20.0, 20.0, 1.0),
    )
}
