//! A free-flight solver that shares no code with the reference, and is as crude as the rules allow.

use ubot_physics_api::{BodyDesc, BodyHandle, BodyState, DQuat, DVec3, Pose, Solver, StepInfo};

use crate::rig::{Answer, Rig, centre_of_mass, error, rig};

#[derive(Clone, Copy)]
pub(crate) struct Toy {
    /// It ignores any request for another.
    pub(crate) step_seconds: f64,
    /// The share of a step's gain in velocity that already moves the body in that step: 0 for plain
    /// Euler, 1 for semi-implicit Euler.
    pub(crate) implicitness: f64,
    pub(crate) is_f32: bool,
}

impl Toy {
    pub(crate) fn backend(self) -> Rig {
        let capabilities = ubot_physics_api::Capabilities::NONE.with_rigid_bodies();
        rig()
            .declaring(capabilities.with_deterministic())
            .on_create(move |world| {
                Ok(Box::new(ToySolver {
                    toy: self,
                    gravity: world.gravity,
                    slots: Vec::new(),
                }))
            })
    }
}

struct Flyer {
    /// In the body's frame.
    centre: DVec3,
    /// Of the centre of mass.
    pose: Pose,
    velocity: DVec3,
    spin: DVec3,
    is_stepped: bool,
}

struct ToySolver {
    toy: Toy,
    gravity: DVec3,
    slots: Vec<Option<Flyer>>,
}

/// Handles count down from the largest, and a freed one is given out again at once.
fn slot(handle: BodyHandle) -> usize {
    (u32::MAX - handle.0) as usize
}

impl Solver for ToySolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Answer<BodyHandle> {
        desc.validate()?;
        let free = self
            .slots
            .iter()
            .position(Option::is_none)
            .unwrap_or(self.slots.len());
        if free == 64 {
            return error("64 bodies are all that this backend holds");
        }
        let (origin, centre, spin) = (
            desc.transform.to_pose(),
            centre_of_mass(desc),
            desc.angular_velocity,
        );
        self.slots
            .resize_with(self.slots.len().max(free + 1), || None);
        self.slots[free] = Some(Flyer {
            centre,
            pose: Pose::new(origin.transform_point(centre), origin.rotation),
            velocity: desc.linear_velocity + spin.cross(origin.rotation * centre),
            spin,
            is_stepped: false,
        });
        Ok(BodyHandle(u32::MAX - free as u32))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Answer<()> {
        self.slots.get_mut(slot(handle)).and_then(Option::take);
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        self.toy.step_seconds
    }

    fn step(&mut self, _: &StepInfo) -> Answer<()> {
        let Toy {
            step_seconds,
            implicitness,
            is_f32,
        } = self.toy;
        let round = |value: f64| {
            if is_f32 {
                f64::from(value as f32)
            } else {
                value
            }
        };
        for flyer in self.slots.iter_mut().flatten() {
            let gain = self.gravity * step_seconds;
            let moved = (flyer.velocity + gain * implicitness) * step_seconds;
            let turned = (DQuat::from_scaled_axis(flyer.spin * step_seconds) * flyer.pose.rotation)
                .normalize();
            flyer.pose.position = (flyer.pose.position + moved).map(round);
            flyer.pose.rotation = DQuat::from_array(turned.to_array().map(round));
            flyer.velocity = (flyer.velocity + gain).map(round);
            flyer.is_stepped = true;
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let flyer = self
            .slots
            .get(slot(handle))?
            .as_ref()
            .filter(|it| it.is_stepped)?;
        let arm = flyer.pose.rotation * flyer.centre;
        let origin = Pose::new(flyer.pose.position - arm, flyer.pose.rotation);
        Some(BodyState::new(
            origin,
            flyer.velocity - flyer.spin.cross(arm),
            flyer.spin,
        ))
    }
}
