//! Two backends in one world: `cargo run -p ubot-physics-host --example two_backends`.
//!
//! The reference backend has a crate that rides a lift. A second backend flies a drone, and prints
//! what it is told of the scene. It is unregistered half way, and later registered again.

use std::{collections::HashMap, error::Error};

use ubot_backend_reference as _;
use ubot_physics_api::*;
use ubot_physics_host::{ComponentDesc, Mobility, World};

const FRAME_SECONDS: f64 = 1.0 / 64.0;
const LIFT_SPEED: f64 = 0.5;

/// Flies each body straight on, at its hand-over velocity.
#[derive(Default)]
struct Glider {
    bodies: Vec<Option<BodyState>>,
    scene: HashMap<SceneId, String>,
    has_stepped: bool,
}

struct GliderFactory;

impl BackendFactory for GliderFactory {
    fn name(&self) -> &str {
        "glider"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    // Only so that it is sent the scene. It collides with nothing, so it would not conform.
    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE
            .with_static_scene_geometry()
            .with_kinematic_foreign_bodies()
    }

    fn create_solver(&self, _: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        println!("  glider: a new solver");
        Ok(Box::new(Glider::default()))
    }
}

impl Solver for Glider {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        println!("  glider: takes `{}`", desc.component_name);
        let handle = BodyHandle(self.bodies.len().try_into()?);
        self.bodies.push(Some(desc.initial_state()));
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        println!("  glider: gives a body back");
        self.bodies.get_mut(handle.0 as usize).map(Option::take);
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        0.001
    }

    fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
        let seconds = self.step_seconds();
        for body in self.bodies.iter_mut().flatten() {
            body.pose.position += body.linear_velocity * seconds;
        }
        self.has_stepped = true;
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let state = self.bodies.get(handle.0 as usize)?.clone();
        state.filter(|_| self.has_stepped)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        for body in &update.added {
            println!("  glider: sees `{}`, {:?}", body.component_name, body.kind);
            self.scene.insert(body.id, body.component_name.clone());
        }
        if update.sim_time.fract() == 0.0 {
            for moved in &update.kinematic_poses {
                let (name, height) = (&self.scene[&moved.id], moved.pose.position.z);
                println!("  glider: `{name}` is at z = {height:.2} m");
            }
        }
        Ok(SceneReport::default())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let registry = Registry::global();
    registry.register("aviation", GliderFactory)?;

    let mut world = World::new(WorldDesc::default())?;
    let mut add = |name: &str, mobility, size_cm: [f64; 3], height_cm: f64| {
        let actor = world.add_actor(name);
        let desc = ComponentDesc::new(name, mobility)
            .with_translation_cm(height_cm * DVec3::Z)
            .with_collision(CollisionSetup::cuboid(size_cm.into()));
        world.add_component(actor, desc)
    };
    add("floor", Mobility::Static, [2000.0, 2000.0, 100.0], -70.0)?;
    let lift = add("lift", Mobility::Movable, [300.0, 300.0, 20.0], -10.0)?;
    let cargo = add("crate", Mobility::Movable, [100.0; 3], 50.0)?;
    let drone = add("drone", Mobility::Movable, [40.0, 40.0, 10.0], 500.0)?;
    world.set_velocity(drone, DVec3::X, DVec3::ZERO)?;

    world.bind("reference", [cargo])?;
    let flight = world.bind("glider", [drone])?;

    for frame in 0..=4 * 64 {
        let time = f64::from(frame) * FRAME_SECONDS;
        if time == 1.5 {
            println!("1.5 s: the glider is unregistered");
            registry.unregister_package("aviation")?;
        } else if time == 2.5 {
            println!("2.5 s: it is registered again");
            registry.register("aviation", GliderFactory)?;
            world.rebind(flight)?;
        }
        let lift_height = LIFT_SPEED * time - 0.1;
        world.set_pose(lift, Pose::from_position(lift_height * DVec3::Z))?;
        world.advance_to(time)?;

        if time.fract() == 0.0 {
            println!(
                "{time:.1} s: crate at z = {:.2} m, drone at x = {:.2} m ({:?})",
                world.component(cargo)?.pose().position.z,
                world.component(drone)?.pose().position.x,
                world.binding_status(flight),
            );
            for backend in world.backends() {
                let scene = world.scene_stats(backend).unwrap_or_default();
                let (fixed, moving) = (scene.static_bodies, scene.kinematic_bodies);
                println!("  {backend} has a scene of {fixed} static and {moving} kinematic bodies");
            }
        }
    }
    Ok(())
}
