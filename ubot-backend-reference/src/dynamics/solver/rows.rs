//! The bodies of one group, as rows of eight `f32` that load as one vector.

use ubot_physics_api::{DVec3, glam::Vec3};

use super::{Context, Member};
use crate::dynamics::Obstacle;

/// The slot that static bodies and empty lanes read. It is never written.
pub(super) const STILL: u32 = 0;
/// The slot that they write to instead.
pub(super) const DISCARDED: u32 = 1;
/// The slot of the group's first member.
pub(super) const FIRST_MEMBER: u32 = 2;

/// A linear and an angular vector, or an inverse mass and the six terms of an inverse inertia.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Row(pub(super) [f32; 8]);

impl Row {
    const ZERO: Self = Self([0.0; 8]);

    #[inline]
    fn new(linear: DVec3, angular: DVec3) -> Self {
        let (l, a) = (linear.as_vec3(), angular.as_vec3());
        Self([l.x, l.y, l.z, a.x, a.y, a.z, 0.0, 0.0])
    }

    /// The linear and the angular part.
    #[inline]
    pub(crate) fn halves(&self) -> (DVec3, DVec3) {
        // An unused point of a wide vector can turn -0 into +0. Adding zero does so for all widths.
        let half = |from: usize| Vec3::from_slice(&self.0[from..]).as_dvec3() + 0.0;
        (half(0), half(3))
    }

    #[inline]
    fn add_scaled(&mut self, other: &Self, scale: f32) {
        (self.0.iter_mut().zip(other.0)).for_each(|(own, other)| *own += other * scale);
    }
}

/// Each list is indexed by slot.
#[derive(Debug, Default)]
pub(super) struct Rows {
    pub(super) masses: Vec<Row>,
    /// The velocities when the tick starts.
    pub(super) initial: Vec<Row>,
    /// What gravity and loads add to them in one substep.
    pub(super) gains: Vec<Row>,
    pub(super) velocities: Vec<Row>,
    /// Since the tick started.
    pub(super) displacements: Vec<Row>,
    /// The velocities one substep ago.
    previous: Vec<Row>,
}

impl Rows {
    pub(super) fn load(&mut self, members: &mut [Member], context: &Context) {
        let physics = context.physics;
        let substep = physics.tick / f64::from(physics.substeps);
        for rows in [&mut self.masses, &mut self.initial, &mut self.gains] {
            rows.clear();
            rows.extend([Row::ZERO; FIRST_MEMBER as usize]);
        }
        for member in members {
            let body = &context.layers.bodies[member.body];
            member.start = body.pose;
            let inverse = body.inverse_inertia();
            let (x, y, z) = (inverse.x_axis, inverse.y_axis, inverse.z_axis);
            let mass = [body.mass.inverse, x.x, x.y, x.z, y.y, y.z, z.z, 0.0];
            self.masses.push(Row(mass.map(|term| term as f32)));
            (self.initial).push(Row::new(
                body.velocity,
                body.spin_after_tumbling(physics.tick),
            ));
            let angular = body
                .load()
                .map_or(DVec3::ZERO, |load| inverse * load.torque);
            let linear = body.acceleration(physics.gravity);
            self.gains
                .push(Row::new(linear * substep, angular * substep));
        }
    }

    /// Gives a slot to the part of a moving obstacle that is at `center`, as a body of endless mass.
    pub(super) fn add_obstacle(
        &mut self,
        obstacle: &Obstacle,
        center: DVec3,
        arm: DVec3,
        tick: f64,
    ) -> u32 {
        // It matches the obstacle's true path at the contact, which is `arm` away.
        let turn = obstacle.turn();
        let shift = obstacle.shift_at(center + arm) - turn.cross(arm);
        self.initial.push(Row::new(shift / tick, turn / tick));
        self.masses.push(Row::ZERO);
        self.gains.push(Row::ZERO);
        self.masses.len() as u32 - 1
    }

    /// Starts the first substep.
    pub(super) fn accelerate(&mut self) {
        self.previous.clone_from(&self.initial);
        self.velocities.clone_from(&self.initial);
        (self.velocities.iter_mut().zip(&self.gains)).for_each(|(v, gain)| v.add_scaled(gain, 1.0));
        self.displacements.clear();
        self.displacements.resize(self.initial.len(), Row::ZERO);
    }

    /// Starts a later substep. Gravity and the last substep's impulses would change each velocity
    /// just as they did then, so this warm start needs no pass over the contacts.
    pub(super) fn repeat_last_substep(&mut self) {
        for (velocity, previous) in self.velocities.iter_mut().zip(&mut self.previous) {
            let mut change = *velocity;
            change.add_scaled(previous, -1.0);
            *previous = *velocity;
            velocity.add_scaled(&change, 1.0);
        }
    }

    pub(super) fn displace(&mut self, seconds: f32) {
        for (displacement, velocity) in self.displacements.iter_mut().zip(&self.velocities) {
            displacement.add_scaled(velocity, seconds);
        }
    }

    /// Adds the moves that `find` makes out of rows of zeros. The substeps must be over.
    pub(super) fn displace_by(&mut self, find: impl FnOnce(&mut [Row])) {
        self.previous.fill(Row::ZERO);
        find(&mut self.previous);
        for (displacement, more) in self.displacements.iter_mut().zip(&self.previous) {
            displacement.add_scaled(more, 1.0);
        }
    }

    pub(super) fn store(&self, members: &mut [Member]) {
        for (member, slot) in members.iter_mut().zip(FIRST_MEMBER as usize..) {
            (member.velocity, member.displacement) =
                (self.velocities[slot], self.displacements[slot]);
        }
    }
}
