//! The Newton-Euler equations for one step, as they should be and as adapters get them wrong.
//!
//! With r from the origin to the centre of mass: m a = F, and I α = τ - r × F.

use ubot_physics_api::ext::Wrench;
use ubot_physics_api::{DMat3, DQuat, DVec3};

/// What a body has been told.
#[derive(Clone, Copy, Default)]
pub(super) struct Input {
    pub(super) wrench: Wrench,
    /// The one that it replaced.
    pub(super) previous: Wrench,
    /// The sum of all that were ever set.
    pub(super) sum: Wrench,
    /// The steps since it was set.
    pub(super) age: u64,
    pub(super) rotation_when_set: DQuat,
}

/// All that decides a body's acceleration in one step.
#[derive(Clone, Copy)]
pub(super) struct Situation {
    pub(super) input: Input,
    pub(super) seconds: f64,
    pub(super) mass: f64,
    /// In the body's frame.
    pub(super) centre: DVec3,
    /// In the body's axes.
    pub(super) tensor: DMat3,
    /// At the middle of the step.
    pub(super) rotation: DQuat,
}

/// The linear acceleration of the centre of mass, without gravity, and the angular acceleration.
pub(super) type Accelerations = [DVec3; 2];

impl Situation {
    pub(super) fn right(&self) -> Accelerations {
        self.under(self.input.wrench)
    }

    /// I⁻¹ τ, in world axes.
    pub(super) fn angular_acceleration(&self, torque: DVec3) -> DVec3 {
        self.rotation * (self.tensor.inverse() * (self.rotation.inverse() * torque))
    }

    fn under(&self, wrench: Wrench) -> Accelerations {
        self.with_lever(wrench, self.rotation * self.centre)
    }

    fn with_lever(&self, wrench: Wrench, lever: DVec3) -> Accelerations {
        let torque = wrench.torque - lever.cross(wrench.force);
        [wrench.force / self.mass, self.angular_acceleration(torque)]
    }

    fn mapped(&self, change: impl Fn(DVec3) -> DVec3) -> Accelerations {
        let Wrench { force, torque } = self.input.wrench;
        self.under(Wrench::new(change(force), change(torque)))
    }

    fn moved_lever(&self, lever: DVec3) -> Accelerations {
        self.with_lever(self.input.wrench, lever)
    }
}

pub(super) type Mistake = (fn(&Situation) -> Accelerations, &'static str);

/// Of those that explain a motion equally well, the first is told.
pub(super) const MISTAKES: &[Mistake] = &[
    (
        |it| it.under(Wrench::ZERO),
        "The wrench has no effect in this step. It may be dropped, applied a step late, or \
         cleared by the engine or by another call.",
    ),
    (
        |it| it.mapped(|part| part * f64::from(it.input.age == 0)),
        "The wrench acts for one step only. The engine clears its forces after each step: store \
         the wrench, and apply it before every step.",
    ),
    (
        |it| it.mapped(|part| part * (it.input.age + 1) as f64),
        "The wrench grows with each step. It is added before every step to an engine that keeps \
         its forces: reset them first.",
    ),
    (
        |it| it.under(it.input.sum),
        "A new wrench is added to the old one. It has to replace it.",
    ),
    (
        |it| it.under(it.input.previous),
        "The previous wrench still acts. The new one may be applied a step late, or be skipped \
         because it is zero.",
    ),
    (
        |it| it.mapped(|part| part / it.seconds),
        "The wrench is applied as an impulse. It is a force: an impulse would be the force times \
         the step.",
    ),
    (
        |it| it.mapped(|part| part * it.seconds),
        "The wrench is multiplied by the step, and then applied as a force.",
    ),
    (
        |it| it.mapped(|part| part * it.mass),
        "The force is applied as an acceleration: it is not divided by the mass.",
    ),
    (
        |it| it.mapped(|part| it.rotation * part),
        "The wrench is taken to be in the body's axes. It is in world axes.",
    ),
    (
        |it| it.mapped(|part| it.rotation.inverse() * part),
        "The wrench is converted to the body's axes, but the engine takes world axes.",
    ),
    (
        |it| it.mapped(|part| it.rotation * (it.input.rotation_when_set.inverse() * part)),
        "The wrench turns with the body. It is fixed in world axes.",
    ),
    (
        |it| it.under(Wrench::new(it.input.wrench.torque, it.input.wrench.force)),
        "Force and torque are swapped.",
    ),
    (
        |it| it.moved_lever(DVec3::ZERO),
        "The force is applied at the centre of mass. It acts at the body's origin: apply it \
         there, or use `Wrench::torque_about`.",
    ),
    (
        |it| it.moved_lever(-(it.rotation * it.centre)),
        "The lever arm has the wrong sign. With r from the origin to the centre of mass, the \
         torque about the centre of mass is τ - r × F.",
    ),
    (
        |it| it.moved_lever(it.input.rotation_when_set * it.centre),
        "The lever arm is computed once, when the wrench is set. It turns with the body, so \
         compute it again before every step.",
    ),
    (
        |it| it.moved_lever(it.centre),
        "The lever arm is in the body's axes. Turn it to the world's before the cross product.",
    ),
    (
        |it| [it.right()[0], it.input.wrench.torque],
        "The torque is applied as an angular acceleration: the inertia is left out.",
    ),
    (
        |it| [it.right()[0], it.tensor.inverse() * it.input.wrench.torque],
        "The torque is divided by the inertia in the body's axes, without turning that to the \
         world's.",
    ),
    (
        |it| it.under(it.input.wrench.with_torque(it.input.wrench.torque * 0.01)),
        "The torque is 100 times too small: it may be taken to be in N·cm.",
    ),
    (
        |it| {
            it.under(Wrench::new(
                it.input.wrench.force * 0.01,
                it.input.wrench.torque * 1e-4,
            ))
        },
        "The wrench is converted as if its lengths were centimetres. It is in N and N·m.",
    ),
];
