//! Records a small warehouse. An arm loads a parcel onto a wheeled robot, which drives off with it
//! while a person walks past. It exits with an error if any of that does not happen.
//!
//! ```text
//! cargo run -p ubot-physics-recording --example warehouse -- warehouse.glb
//! ```

mod arm;
mod building;
mod cart;
mod person;

use std::{env, process::ExitCode};

use ubot_physics_api::ext::Link;
use ubot_physics_api::{DVec3, Inertia, STEP_SECONDS_SETTING, Shape, WorldDesc};
use ubot_physics_host::World;
use ubot_physics_recording::Recording;

use crate::{arm::Arm, cart::Cart, person::Person};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const BACKEND: &str = "reference";
const FRAME_RATE: u32 = 30;
const SECONDS: u32 = 12;
const DARK: [u8; 3] = [52, 56, 64];

fn main() -> ExitCode {
    let path = env::args().nth(1).unwrap_or("warehouse.glb".to_owned());
    match run(&path) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(path: &str) -> Result<()> {
    let desc = WorldDesc::default().with_setting(STEP_SECONDS_SETTING, 1.0 / 240.0);
    let mut world = World::new(desc)?;
    let mut recording = Recording::new();
    let parcel = building::build(&mut world, &mut recording)?;
    let mut arm = Arm::spawn(&mut world, &mut recording)?;
    let cart = Cart::spawn(&mut world, &mut recording)?;
    let person = Person::spawn(&mut world, &mut recording)?;

    for frame in 0..=SECONDS * FRAME_RATE {
        let time = f64::from(frame) / f64::from(FRAME_RATE);
        arm.control(&mut world, time, parcel)?;
        cart.control(&mut world, time)?;
        person.swing_limbs(&mut world, time)?;
        world.advance_to(time)?;
        recording.capture(&world);
    }
    recording.save(path)?;
    println!("Recorded {SECONDS} s to {path}");

    let position = |id| world.component(id).map(|it| it.pose().position);
    let (parcel, chassis) = (position(parcel)?, position(cart.chassis)?);
    let walked = position(person.body)?.distance(person::START);
    if chassis.distance(cart::START) < 2.0 || parcel.distance(chassis) > 0.4 || walked < 5.0 {
        let places = format!("the cart is at {chassis:.2} and the parcel at {parcel:.2}");
        return Err(format!("{places}, and the person walked {walked:.2} m").into());
    }
    Ok(())
}

/// A link of uniform density.
fn link(name: &str, mass: f64, shapes: &[Shape]) -> Result<Link> {
    let inertia = Inertia::from_shapes(shapes, mass)?;
    Ok(Link::new(name, mass, inertia).with_shapes(shapes))
}

/// A vector in metres, for the host's types that take centimetres.
fn cm(x: f64, y: f64, z: f64) -> DVec3 {
    100.0 * DVec3::new(x, y, z)
}
