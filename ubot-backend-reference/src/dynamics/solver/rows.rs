//! The bodies of one part, as rows of eight `f32` that load as one vector.

use ubot_physics_api::{DVec3, glam::Vec3};

use super::{Context, Member, passes::Pass};
use crate::dynamics::{
    Key,
    contact::Manifold,
    prefetch::{AHEAD, prefetch},
};

/// The slot that static bodies and empty lanes read. It is never written.
pub(super) const STILL: u32 = 0;
/// The slot that they write to instead.
pub(super) const DISCARDED: u32 = 1;

/// The slot of a part's body.
#[inline]
pub(super) fn slot_of(index: usize) -> u32 {
    index as u32 + 2
}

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
    /// What the correction of overlaps adds to those.
    pub(super) corrections: Vec<Row>,
    /// The velocities one substep ago.
    previous: Vec<Row>,
}

impl Rows {
    /// Leaves only the two slots that are no body's.
    pub(super) fn clear(&mut self) {
        for rows in [&mut self.masses, &mut self.initial, &mut self.gains] {
            rows.clear();
            rows.extend([Row::ZERO; 2]);
        }
    }

    pub(super) fn load(&mut self, members: &mut [Member], context: &Context) {
        let physics = context.physics;
        let substep = physics.tick / f64::from(physics.substeps);
        self.clear();
        for index in 0..members.len() {
            if let Some(later) = members.get(index + AHEAD) {
                context.layers.bodies.prefetch(later.body);
                prefetch(later.manifolds.as_slice());
            }
            let member = &mut members[index];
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

    /// The slot of the scene body that `body` touches in `manifold`. Where that moves, the contact
    /// gets a slot of its own: a body of endless mass with the velocity that it has there.
    #[inline]
    pub(super) fn add_scene(
        &mut self,
        key: Key,
        body: u32,
        manifold: &Manifold,
        context: &Context,
    ) -> u32 {
        let obstacle = match key {
            Key::Kinematic(index) if context.layers.kinematics[index].travel > 0.0 => {
                &context.layers.kinematics[index]
            }
            _ => return STILL,
        };
        let points = manifold.points();
        let arm = points
            .iter()
            .map(|point| point.arm)
            .sum::<Vec3>()
            .as_dvec3()
            / points.len() as f64;
        let (turn, tick) = (obstacle.turn(), context.physics.tick);
        let shift = obstacle.shift_at(context.layers.bodies[body].center + arm) - turn.cross(arm);
        self.initial.push(Row::new(shift / tick, turn / tick));
        self.masses.push(Row::ZERO);
        self.gains.push(Row::ZERO);
        self.masses.len() as u32 - 1
    }

    /// Does to the bodies what must be done before `pass` runs over their contacts.
    #[inline]
    pub(super) fn prepare_for(&mut self, pass: Pass, substep: f32) {
        match pass {
            Pass::WarmStart => self.accelerate(),
            Pass::Push { is_first: false } => self.repeat_last_substep(),
            Pass::Relax => add_all(&mut self.displacements, &self.velocities, substep),
            Pass::Measure => add_all(&mut self.displacements, &self.corrections, 1.0),
            _ => {}
        }
    }

    /// Starts the first substep.
    fn accelerate(&mut self) {
        self.previous.clone_from(&self.initial);
        self.velocities.clone_from(&self.initial);
        add_all(&mut self.velocities, &self.gains, 1.0);
        for rows in [&mut self.displacements, &mut self.corrections] {
            rows.clear();
            rows.resize(self.initial.len(), Row::ZERO);
        }
    }

    /// Starts a later substep. Gravity and the last substep's impulses would change each velocity
    /// just as they did then, so this warm start needs no pass over the contacts.
    fn repeat_last_substep(&mut self) {
        for (velocity, previous) in self.velocities.iter_mut().zip(&mut self.previous) {
            let mut change = *velocity;
            change.add_scaled(previous, -1.0);
            *previous = *velocity;
            velocity.add_scaled(&change, 1.0);
        }
    }

    /// Adds a copy of a body of `other`, and gives the copy's slot.
    pub(super) fn add_copy(&mut self, other: &Self, slot: u32) -> u32 {
        self.masses.push(other.masses[slot as usize]);
        self.initial.push(other.initial[slot as usize]);
        self.gains.push(other.gains[slot as usize]);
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

    pub(super) fn store(&self, members: &mut [Member]) {
        for (member, slot) in members.iter_mut().zip(slot_of(0) as usize..) {
            (member.velocity, member.displacement) =
                (self.velocities[slot], self.displacements[slot]);
        }
    }
}

#[inline]
fn add_all(rows: &mut [Row], more: &[Row], scale: f32) {
    (rows.iter_mut().zip(more)).for_each(|(row, more)| row.add_scaled(more, scale));
}
