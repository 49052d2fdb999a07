//! Some bodies and the contacts among them: as much as one thread solves.

use fearless_simd::Level;

use super::{
    bodies::SolverBodies,
    colouring::{Colouring, Contact, Crossing},
    input::{Context, IslandBody},
    lanes::slot_of,
    passes::{self, Pass, Passes},
    prepare::Needs,
    softness::Softness,
};
use crate::state::BodyId;

/// A part with fewer contacts than this would leave most of a wide vector empty.
const FEW_CONTACTS: usize = 12;

#[derive(Debug, Default)]
pub(super) struct Part {
    pub(super) bodies: SolverBodies,
    pub(super) colouring: Colouring,
    /// The contacts that its bodies own with bodies of another part.
    pub(super) crossings: Vec<Crossing>,
    /// Its bodies that the interface has a copy of: the slot here, and the copy's.
    pub(super) border: Vec<(u32, u32)>,
    /// What the passes so far have found to be needed.
    pub(super) needs: Needs,
    /// The narrow and the wide vectors, and which of the two are in use.
    widths: [Option<Box<dyn Passes>>; 2],
    is_wide: bool,
}

impl Part {
    /// Takes `members`, the first of which has the island index `first`, and their contacts.
    pub(super) fn load(
        &mut self,
        members: &mut [IslandBody],
        first: usize,
        context: &Context,
        softness: &Softness,
    ) {
        self.bodies.load(members, context);
        self.colouring.begin(members.len());
        self.crossings.clear();
        self.border.clear();
        for (index, member) in members.iter().enumerate() {
            for (number, manifold) in member.manifolds.iter().enumerate() {
                let contact =
                    |other| Contact::new([slot_of(index), other], index, number, manifold);
                match manifold.other {
                    BodyId::Dynamic(other) => {
                        let position = context.island_index[other as usize] as usize;
                        match position
                            .checked_sub(first)
                            .filter(|&other| other < members.len())
                        {
                            Some(other) => self.colouring.add_pair(contact(slot_of(other))),
                            None => self.crossings.push(Crossing {
                                members: [first + index, position],
                                manifold: number,
                            }),
                        }
                    }
                    scene => {
                        let other = self.bodies.add_scene(scene, member.body, manifold, context);
                        self.colouring.add_scene(contact(other));
                    }
                }
            }
        }
        self.load_batches(members, context, softness);
    }

    /// Packs the contacts that were given to `colouring` into vectors.
    pub(super) fn load_batches(
        &mut self,
        members: &[IslandBody],
        context: &Context,
        softness: &Softness,
    ) {
        let contacts = self.colouring.sort();
        self.is_wide = contacts.len() >= FEW_CONTACTS;
        let level = if self.is_wide {
            context.level
        } else {
            Level::baseline()
        };
        let passes =
            self.widths[usize::from(self.is_wide)].get_or_insert_with(|| passes::at(level));
        self.needs = passes.load(contacts, members, &self.bodies.masses, softness);
    }

    #[inline]
    pub(super) fn integrate_and_run(&mut self, pass: Pass, softness: &Softness) {
        self.integrate_for(pass, softness);
        self.run(pass, softness);
    }

    /// Runs the integration that precedes `pass`.
    #[inline]
    pub(super) fn integrate_for(&mut self, pass: Pass, softness: &Softness) {
        match pass {
            Pass::WarmStart => self.bodies.integrate_velocities(),
            Pass::Solve { is_first: false } => self.bodies.repeat_last_substep(),
            Pass::Relax => self.bodies.integrate_positions(softness.substep),
            Pass::UpdateGaps => self.bodies.apply_corrections(),
            _ => {}
        }
    }

    /// Runs a pass over the contacts, after [`integrate_for`](Self::integrate_for).
    #[inline]
    pub(super) fn run(&mut self, pass: Pass, softness: &Softness) {
        if let Some(passes) = &mut self.widths[usize::from(self.is_wide)] {
            passes.run(pass, &mut self.bodies, softness, &mut self.needs);
        }
    }

    /// Stores the impulses in the manifolds, for the next tick's warm start.
    pub(super) fn store_contacts(&mut self, members: &mut [IslandBody], context: &Context) {
        if let Some(passes) = &mut self.widths[usize::from(self.is_wide)] {
            passes.store(self.colouring.sorted(), members, context.is_first_tick);
        }
    }
}
