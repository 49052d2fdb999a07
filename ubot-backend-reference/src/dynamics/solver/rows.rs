//! The bodies of one part, as rows of eight `f32` that load as one vector.

use ubot_physics_api::{DVec3, glam::Vec3};

use super::{Context, Member, passes::Pass};
use crate::dynamics::{Key, contact::Manifold};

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
    pub(super) fn load(&mut self, members: &mut [Member], context: &Context) {
        let physics = context.physics;
        let substep = physics.tick / f64::from(physics.substeps);
        for rows in [&mut self.masses, &mut self.initial, &mut self.gains] {
            rows.clear();
            rows.extend([Row::ZERO; 2]);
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

    /// Becomes a copy of the `border` bodies, each given by its half and slot.
    pub(super) fn copy_bodies(&mut self, halves: [&Self; 2], border: &[(usize, u32)]) {
        copy(
            &mut self.masses,
            halves.map(|half| &half.masses[..]),
            border,
        );
        copy(
            &mut self.initial,
            halves.map(|half| &half.initial[..]),
            border,
        );
        copy(&mut self.gains, halves.map(|half| &half.gains[..]), border);
    }

    /// Takes the present motion of the `border` bodies.
    pub(super) fn copy_motion(&mut self, halves: [&Self; 2], border: &[(usize, u32)]) {
        copy(
            &mut self.velocities,
            halves.map(|half| &half.velocities[..]),
            border,
        );
        copy(
            &mut self.displacements,
            halves.map(|half| &half.displacements[..]),
            border,
        );
        copy(
            &mut self.corrections,
            halves.map(|half| &half.corrections[..]),
            border,
        );
    }

    /// Gives back what a pass can change of it.
    pub(super) fn return_motion(&self, halves: [&mut Self; 2], border: &[(usize, u32)]) {
        for (index, &(half, slot)) in border.iter().enumerate() {
            halves[half].velocities[slot as usize] = self.velocities[slot_of(index) as usize];
            halves[half].corrections[slot as usize] = self.corrections[slot_of(index) as usize];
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

fn copy(rows: &mut Vec<Row>, halves: [&[Row]; 2], border: &[(usize, u32)]) {
    rows.clear();
    rows.extend([Row::ZERO; 2]);
    rows.extend(
        border
            .iter()
            .map(|&(half, slot)| halves[half][slot as usize]),
    );
}
