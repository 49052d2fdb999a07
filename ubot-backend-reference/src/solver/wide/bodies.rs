//! The solver bodies of one part, as a structure of arrays, and their integration.

use ubot_physics_api::{DVec3, glam::Vec3};

use super::{
    input::{Context, IslandBody},
    lanes::{Packed, STATIC, slot_of},
};
use crate::{
    parallel::{AHEAD, prefetch},
    state::{BodyId, Manifold},
};

/// Each list is indexed by slot.
#[derive(Debug, Default)]
pub(super) struct SolverBodies {
    pub(super) masses: Vec<Packed>,
    /// The velocities when the tick starts.
    pub(super) initial: Vec<Packed>,
    /// What external forces add to them in one substep.
    pub(super) velocity_increments: Vec<Packed>,
    pub(super) velocities: Vec<Packed>,
    /// Since the tick started.
    pub(super) displacements: Vec<Packed>,
    /// What the split impulse adds to those.
    pub(super) corrections: Vec<Packed>,
    /// The velocities one substep ago.
    previous: Vec<Packed>,
}

impl SolverBodies {
    /// Leaves only the two slots that are no body's.
    pub(super) fn clear(&mut self) {
        for values in [
            &mut self.masses,
            &mut self.initial,
            &mut self.velocity_increments,
        ] {
            values.clear();
            values.extend([Packed::ZERO; 2]);
        }
    }

    pub(super) fn load(&mut self, members: &mut [IslandBody], context: &Context) {
        let params = context.params;
        let substep = params.substep;
        self.clear();
        for index in 0..members.len() {
            if let Some(later) = members.get(index + AHEAD) {
                context.bodies.dynamic.prefetch(later.body);
                prefetch(later.manifolds.as_slice());
            }
            let member = &mut members[index];
            let body = &context.bodies.dynamic[member.body];
            member.start = body.pose;
            let inverse = body.inverse_inertia();
            let (x, y, z) = (inverse.x_axis, inverse.y_axis, inverse.z_axis);
            let mass = [body.mass.inverse, x.x, x.y, x.z, y.y, y.z, z.z, 0.0];
            self.masses.push(Packed(mass.map(|term| term as f32)));
            self.initial.push(Packed::new(
                body.velocity,
                body.gyroscopic_velocity(params.tick),
            ));
            let angular = body.torque().map_or(DVec3::ZERO, |torque| inverse * torque);
            let linear = body.acceleration(params.gravity);
            self.velocity_increments
                .push(Packed::new(linear * substep, angular * substep));
        }
    }

    /// The slot of the scene body that `body` touches in `manifold`. Where that moves, the contact
    /// gets a slot of its own: a body of infinite mass with the velocity that it has there.
    #[inline]
    pub(super) fn add_scene(
        &mut self,
        id: BodyId,
        body: u32,
        manifold: &Manifold,
        context: &Context,
    ) -> u32 {
        let obstacle = match id {
            BodyId::Kinematic(index) if context.bodies.kinematics[index].travel > 0.0 => {
                &context.bodies.kinematics[index]
            }
            _ => return STATIC,
        };
        let points = manifold.points();
        let arm = points
            .iter()
            .map(|point| point.arm)
            .sum::<Vec3>()
            .as_dvec3()
            / points.len() as f64;
        let (turn, tick) = (obstacle.turn(), context.params.tick);
        let (point, normal) = (
            context.bodies.dynamic[body].center + arm,
            manifold.normal.as_dvec3().normalize(),
        );
        let (velocity, angular) = (
            obstacle.surface_velocity(point, normal, 0.0, tick, tick),
            turn / tick,
        );
        self.initial
            .push(Packed::new(velocity - angular.cross(arm), angular));
        self.masses.push(Packed::ZERO);
        self.velocity_increments.push(Packed::ZERO);
        self.masses.len() as u32 - 1
    }

    /// Position integration: Δx += h v.
    #[inline]
    pub(super) fn integrate_positions(&mut self, substep: f32) {
        add_all(&mut self.displacements, &self.velocities, substep);
    }

    #[inline]
    pub(super) fn apply_corrections(&mut self) {
        add_all(&mut self.displacements, &self.corrections, 1.0);
    }

    /// Velocity integration in the first substep.
    pub(super) fn integrate_velocities(&mut self) {
        self.previous.clone_from(&self.initial);
        self.velocities.clone_from(&self.initial);
        add_all(&mut self.velocities, &self.velocity_increments, 1.0);
        for values in [&mut self.displacements, &mut self.corrections] {
            values.clear();
            values.resize(self.initial.len(), Packed::ZERO);
        }
    }

    /// Velocity integration in a later substep. Gravity and the last substep's impulses would change each velocity
    /// just as they did then, so this warm start needs no pass over the contacts.
    pub(super) fn repeat_last_substep(&mut self) {
        for (velocity, previous) in self.velocities.iter_mut().zip(&mut self.previous) {
            let mut change = *velocity;
            change.add_scaled(previous, -1.0);
            *previous = *velocity;
            velocity.add_scaled(&change, 1.0);
        }
    }

    /// Adds a copy of a body of `other`, and returns the copy's slot.
    pub(super) fn add_copy(&mut self, other: &Self, slot: u32) -> u32 {
        self.masses.push(other.masses[slot as usize]);
        self.initial.push(other.initial[slot as usize]);
        self.velocity_increments
            .push(other.velocity_increments[slot as usize]);
        self.masses.len() as u32 - 1
    }

    /// Takes the present motion of some bodies, each given by its slot here and in `other`.
    pub(super) fn take_motion(&mut self, other: &Self, slots: impl Iterator<Item = (u32, u32)>) {
        for (own, theirs) in slots {
            let (own, theirs) = (own as usize, theirs as usize);
            self.velocities[own] = other.velocities[theirs];
            self.previous[own] = other.previous[theirs];
            self.displacements[own] = other.displacements[theirs];
            self.corrections[own] = other.corrections[theirs];
        }
    }

    pub(super) fn store(&self, members: &mut [IslandBody]) {
        for (member, slot) in members.iter_mut().zip(slot_of(0) as usize..) {
            (member.velocity, member.displacement) =
                (self.velocities[slot], self.displacements[slot]);
        }
    }
}

#[inline]
fn add_all(values: &mut [Packed], more: &[Packed], scale: f32) {
    values
        .iter_mut()
        .zip(more)
        .for_each(|(value, more)| value.add_scaled(more, scale));
}
