//! Greedy graph colouring. No two contacts of one colour share a body, so they can be solved in
//! the lanes of one vector, and its width changes no bit of the result.

use super::lanes::slot_of;
use crate::state::Manifold;

/// The colours that a body's mask can hold.
const MASKED: u32 = u64::BITS;

/// One manifold, as the solver addresses it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contact {
    pub(super) colour: u32,
    /// The slots of the body that owns the manifold, and of the other.
    pub(super) slots: [u32; 2],
    /// Which member that body is, and which of its manifolds this is.
    pub(super) member: u32,
    pub(super) manifold: u32,
    pub(super) point_count: u8,
}

impl Contact {
    /// Manifold number `number` of a member, not yet coloured.
    #[inline]
    pub(super) fn new(slots: [u32; 2], member: usize, number: usize, manifold: &Manifold) -> Self {
        Self {
            colour: 0,
            slots,
            member: member as u32,
            manifold: number as u32,
            point_count: manifold.point_count,
        }
    }

    /// Contacts of one rank may share a vector: one colour, and all with one point or all with more.
    #[inline]
    fn rank(&self) -> usize {
        2 * self.colour as usize + usize::from(self.point_count > 1)
    }
}

/// A manifold between bodies of two parts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    /// The island indices of the body that owns it, and of the other.
    pub(super) members: [usize; 2],
    /// Which of that body's manifolds it is.
    pub(super) manifold: usize,
}

#[derive(Debug, Default)]
pub(super) struct Colouring {
    /// By slot: the colours that it has, and how many beyond the masked ones it has passed.
    used: Vec<(u64, u32)>,
    unsorted: Vec<Contact>,
    sorted: Vec<Contact>,
    /// By rank: where its next contact goes.
    next: Vec<u32>,
}

impl Colouring {
    /// Starts anew, for at most so many bodies.
    pub(super) fn begin(&mut self, bodies: usize) {
        self.used.clear();
        self.used.resize(slot_of(bodies) as usize, (0, 0));
        self.unsorted.clear();
    }

    #[inline]
    pub(super) fn add_pair(&mut self, contact: Contact) {
        let colour = self.take_colour(contact.slots[0], Some(contact.slots[1]));
        self.unsorted.push(Contact { colour, ..contact });
    }

    /// No impulse changes a scene body, so any number of contacts with it can share a colour.
    #[inline]
    pub(super) fn add_scene(&mut self, contact: Contact) {
        let colour = self.take_colour(contact.slots[0], None);
        self.unsorted.push(Contact { colour, ..contact });
    }

    pub(super) fn sorted(&self) -> &[Contact] {
        &self.sorted
    }

    /// The first colour that both slots have free. Contacts with the scene take the last instead:
    /// Gauss-Seidel satisfies the last constraint best, and penetrating a wall is worse than a body.
    #[inline]
    fn take_colour(&mut self, slot: u32, other: Option<u32>) -> u32 {
        let slots = [slot, other.unwrap_or(slot)].map(|slot| slot as usize);
        let (a, b) = (self.used[slots[0]], self.used[slots[1]]);
        let taken = a.0 | b.0;
        if taken == u64::MAX {
            let beyond = a.1.max(b.1);
            slots
                .into_iter()
                .for_each(|slot| self.used[slot].1 = beyond + 1);
            return MASKED + beyond;
        }
        let colour = other.map_or(MASKED - 1 - taken.leading_ones(), |_| taken.trailing_ones());
        slots
            .into_iter()
            .for_each(|slot| self.used[slot].0 |= 1 << colour);
        colour
    }

    /// A counting sort by rank, unless there are too few contacts to pay for its table.
    pub(super) fn sort(&mut self) -> &[Contact] {
        self.sorted.clone_from(&self.unsorted);
        if self.sorted.len() < 16 {
            self.sorted.sort_by_key(Contact::rank);
            return &self.sorted;
        }
        let ranks = self.unsorted.iter().map(Contact::rank);
        self.next.clear();
        self.next.resize(ranks.clone().max().unwrap_or(0) + 1, 0);
        ranks.for_each(|rank| self.next[rank] += 1);
        let mut start = 0;
        for next in &mut self.next {
            (*next, start) = (start, start + *next);
        }
        for contact in &self.unsorted {
            let next = &mut self.next[contact.rank()];
            self.sorted[*next as usize] = *contact;
            *next += 1;
        }
        &self.sorted
    }
}
