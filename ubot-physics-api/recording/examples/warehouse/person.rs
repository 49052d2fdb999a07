//! A person who walks along the aisle: the reference's character mover, with limbs for show.

use std::f64::consts::TAU;

use ubot_backend_reference::ReferenceSolver;
use ubot_physics_api::{CapsuleCollider, CollisionSetup, ComponentId, DQuat, DVec3, Pose};
use ubot_physics_host::{BodySpec, ComponentDesc, Mobility, World};
use ubot_physics_recording::Recording;

use crate::{BACKEND, Result, cm};

/// The place of the hips, in metres.
pub(crate) const START: DVec3 = DVec3::new(-1.9, -1.05, 0.91);
const SPEED: f64 = 0.48;
const STRIDES_PER_SECOND: f64 = 0.55;

pub(crate) struct Person {
    pub(crate) body: ComponentId,
    limbs: Vec<Limb>,
}

struct Limb {
    id: ComponentId,
    joint: DVec3,
    /// The amplitude of its swing, in radians. The sign sets its phase.
    swing: f64,
}

impl Person {
    pub(crate) fn spawn(world: &mut World, recording: &mut Recording) -> Result<Self> {
        let actor = world.add_actor("person");
        let body = ComponentDesc::new("torso", Mobility::Movable)
            .with_transform(Pose::from_position(START))
            .with_collision(capsule(0.16, 0.32, 0.27));
        let body = world.add_component(actor, body)?;
        recording.set_color(body, [200, 240, 40]);
        // Only the torso collides, so the character has no gravity, and keeps its height.
        let character = BodySpec::new(body)
            .with_setting("character", true)
            .with_setting("character.gravity_scale", 0);
        world.bind(BACKEND, [character])?;
        let (solver, handle) = world.body_mut::<ReferenceSolver>(body)?;
        solver.character_mut(handle)?.set_velocity(SPEED * DVec3::X);

        let mut add = |name: &str, collision, color| -> Result<ComponentId> {
            let desc = ComponentDesc::new(name, Mobility::Movable).with_parent(body);
            let desc = desc.with_collision(collision).with_physics_collision(false);
            let id = world.add_component(actor, desc)?;
            recording.set_color(id, color);
            Ok(id)
        };
        let overalls = [40, 58, 98];
        add("head", capsule(0.105, 0.03, 0.71), [226, 178, 146])?;
        add("helmet", capsule(0.112, 0.005, 0.76), [250, 250, 250])?;
        let mut limbs = Vec::new();
        for (side, y) in [("left", -1.0), ("right", 1.0)] {
            limbs.push(Limb {
                id: add(
                    &format!("{side} leg"),
                    capsule(0.075, 0.78, -0.44),
                    overalls,
                )?,
                joint: DVec3::new(0.0, 0.085 * y, 0.0),
                swing: 0.3 * y,
            });
            limbs.push(Limb {
                id: add(&format!("{side} arm"), capsule(0.05, 0.52, -0.26), overalls)?,
                joint: DVec3::new(0.0, 0.21 * y, 0.48),
                swing: -0.4 * y,
            });
        }
        Ok(Self { body, limbs })
    }

    pub(crate) fn swing_limbs(&self, world: &mut World, time: f64) -> Result<()> {
        let phase = (TAU * STRIDES_PER_SECOND * time).sin();
        for limb in &self.limbs {
            let pose = Pose::new(limb.joint, DQuat::from_rotation_y(limb.swing * phase));
            world.set_relative_transform(limb.id, pose.into())?;
        }
        Ok(())
    }
}

/// An upright capsule with its centre at `z`. All three are in metres.
fn capsule(radius: f64, length: f64, z: f64) -> CollisionSetup {
    let mut collision = CollisionSetup::new();
    let capsule = CapsuleCollider::new(100.0 * radius, 100.0 * length);
    collision
        .capsules
        .push(capsule.with_center_cm(cm(0.0, 0.0, z)));
    collision
}
