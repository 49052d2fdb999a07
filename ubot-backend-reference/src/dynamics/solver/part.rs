//! Some bodies and the contacts among them: as much as one thread solves.

use super::{
    Context, Level, Member,
    batch::Needs,
    colouring::{Colouring, Crossing},
    passes::{self, Pass, Passes},
    rows::{Rows, slot_of},
    softness::Softness,
};
use crate::dynamics::Key;

/// A part with fewer contacts than this would leave most of a wide vector empty.
const FEW_CONTACTS: usize = 12;

#[derive(Debug, Default)]
pub(super) struct Part {
    pub(super) rows: Rows,
    pub(super) colouring: Colouring,
    /// The contacts that its bodies keep with bodies of another part.
    pub(super) crossings: Vec<Crossing>,
    /// Its bodies that the bridge has a copy of: the slot here, and the copy's.
    pub(super) border: Vec<(u32, u32)>,
    /// What the passes so far have found to be needed.
    pub(super) needs: Needs,
    /// The narrow and the wide vectors, and which of the two are in use.
    widths: [Option<Box<dyn Passes>>; 2],
    is_wide: bool,
}

impl Part {
    /// Takes `members`, the first of which has the place `first`, and their contacts.
    pub(super) fn load(
        &mut self,
        members: &mut [Member],
        first: usize,
        context: &Context,
        softness: &Softness,
    ) {
        self.rows.load(members, context);
        self.colouring.begin(members.len());
        self.crossings.clear();
        self.border.clear();
        for (index, member) in members.iter().enumerate() {
            for (number, manifold) in member.manifolds.iter().enumerate() {
                let (own, address) = (slot_of(index), (index, number, manifold));
                match manifold.other {
                    Key::Body(other) => {
                        let place = context.places[other as usize] as usize;
                        match place
                            .checked_sub(first)
                            .filter(|&other| other < members.len())
                        {
                            Some(other) => self.colouring.add_pair([own, slot_of(other)], address),
                            None => self.crossings.push(Crossing {
                                places: [first + index, place],
                                manifold: number,
                            }),
                        }
                    }
                    scene => {
                        let other = self.rows.add_scene(scene, member.body, manifold, context);
                        self.colouring.add_scene([own, other], address);
                    }
                }
            }
        }
        self.load_batches(members, context, softness);
    }

    /// Packs the contacts that were given to `colouring` into vectors.
    pub(super) fn load_batches(
        &mut self,
        members: &[Member],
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
        self.needs = passes.load(contacts, members, &self.rows.masses, softness);
    }

    #[inline]
    pub(super) fn prepare_and_run(&mut self, pass: Pass, softness: &Softness) {
        self.rows.prepare_for(pass, softness.substep);
        self.run(pass, softness);
    }

    /// Runs a pass over the contacts. The rows must be ready for it.
    #[inline]
    pub(super) fn run(&mut self, pass: Pass, softness: &Softness) {
        if let Some(passes) = &mut self.widths[usize::from(self.is_wide)] {
            passes.run(pass, &mut self.rows, softness, &mut self.needs);
        }
    }

    /// Gives the manifolds what the next tick starts from.
    pub(super) fn store_contacts(&mut self, members: &mut [Member]) {
        if let Some(passes) = &mut self.widths[usize::from(self.is_wide)] {
            passes.store(self.colouring.sorted(), members);
        }
    }
}
