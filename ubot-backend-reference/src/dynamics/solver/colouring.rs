//! Orders a group's contacts by colour. No two contacts of one colour share a body, so they can be
//! solved side by side, and how many at a time changes no bit of the result.

use ubot_physics_api::glam::Vec3;

use super::{
    Context, Member,
    rows::{FIRST_MEMBER, Rows, STILL},
};
use crate::dynamics::Key;

/// The colours that a body's mask can hold.
const MASKED: u32 = u64::BITS;

/// One manifold, as the solver addresses it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contact {
    colour: u32,
    /// The slots of the body that keeps the manifold, and of the other.
    pub(super) slots: [u32; 2],
    /// Which of that body's manifolds it is.
    pub(super) manifold: u32,
    pub(super) point_count: u8,
}

impl Contact {
    #[inline]
    pub(super) fn member(&self) -> usize {
        (self.slots[0] - FIRST_MEMBER) as usize
    }

    /// Contacts of one rank may share a vector: one colour, and all with one point or all with more.
    #[inline]
    pub(super) fn rank(&self) -> usize {
        2 * self.colour as usize + usize::from(self.point_count > 1)
    }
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
    /// Also gives each contact with a moving obstacle a slot in `rows`.
    pub(super) fn order(
        &mut self,
        members: &[Member],
        first: usize,
        context: &Context,
        rows: &mut Rows,
    ) -> &[Contact] {
        self.used.clear();
        self.used
            .resize(members.len() + FIRST_MEMBER as usize, (0, 0));
        self.unsorted.clear();
        for (slot, member) in (FIRST_MEMBER..).zip(members) {
            for (number, manifold) in (0..).zip(&member.manifolds) {
                let (other, colour) = match manifold.other {
                    Key::Body(other) => {
                        let other = context.places[other as usize] - first as u32 + FIRST_MEMBER;
                        (other, self.take_colour(slot, Some(other)))
                    }
                    Key::Kinematic(other) if context.layers.kinematics[other].travel > 0.0 => {
                        let points = manifold.points();
                        let arm = points.iter().map(|point| point.arm).sum::<Vec3>();
                        let arm = arm.as_dvec3() / points.len() as f64;
                        let center = context.layers.bodies[member.body].center;
                        let obstacle = &context.layers.kinematics[other];
                        let other = rows.add_obstacle(obstacle, center, arm, context.physics.tick);
                        (other, self.take_colour(slot, None))
                    }
                    _ => (STILL, self.take_colour(slot, None)),
                };
                self.unsorted.push(Contact {
                    colour,
                    slots: [slot, other],
                    manifold: number,
                    point_count: manifold.point_count,
                });
            }
        }
        self.sort();
        &self.sorted
    }

    /// The first colour that both slots have free. Contacts with the scene take the last instead:
    /// what is solved last is met best, and a body had better sink into another than into a wall.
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
    fn sort(&mut self) {
        self.sorted.clone_from(&self.unsorted);
        if self.sorted.len() < 16 {
            return self.sorted.sort_by_key(Contact::rank);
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
    }
}
