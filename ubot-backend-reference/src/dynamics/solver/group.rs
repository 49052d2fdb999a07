//! A group of islands as the passes see it: one part, or two halves and the bridge between them.
//!
//! The halves of one large island can be solved on two threads. After each pass, one thread solves
//! the few contacts that join them. A group is cut by its size alone, with threads or without, so
//! the order of the contacts, and with it the result, does not depend on them.

use super::{
    Context, Member, batch::Needs, part::Part, passes::Pass, rows::slot_of, softness::Softness,
};
use crate::{dynamics::Workers, tuning::HALVED_BODIES};

/// Where a group of so many bodies is cut in two, if it is.
pub(crate) fn cut(bodies: usize) -> Option<usize> {
    (bodies >= HALVED_BODIES).then_some(bodies / 2)
}

#[derive(Debug, Default)]
pub(crate) struct Group {
    halves: [Part; 2],
    cut: Option<usize>,
    bridge: Part,
    /// The half and slot that each of the bridge's bodies is a copy of.
    border: Vec<(usize, u32)>,
    /// By member: its slot in the bridge, if it has one.
    bridge_slots: Vec<Option<u32>>,
}

impl Group {
    pub(super) fn load(
        &mut self,
        members: &mut [Member],
        first: usize,
        context: &Context,
        softness: &Softness,
    ) {
        self.cut = cut(members.len());
        let [low, high] = &mut self.halves;
        let Some(cut) = self.cut else {
            return low.load(members, first, context, softness);
        };
        let (low_members, high_members) = members.split_at_mut(cut);
        context.workers.join(
            || low.load(low_members, first, context, softness),
            || high.load(high_members, first + cut, context, softness),
        );

        self.border.clear();
        self.bridge_slots.clear();
        self.bridge_slots.resize(members.len(), None);
        self.bridge.colouring.begin(members.len());
        for crossing in low.crossings.iter().chain(&high.crossings) {
            let indices = crossing.places.map(|place| place - first);
            let slots = indices.map(|index| {
                *self.bridge_slots[index].get_or_insert_with(|| {
                    let half = usize::from(index >= cut);
                    self.border.push((half, slot_of(index - half * cut)));
                    slot_of(self.border.len() - 1)
                })
            });
            let manifold = &members[indices[0]].manifolds[crossing.manifold];
            (self.bridge.colouring).add_pair(slots, (indices[0], crossing.manifold, manifold));
        }
        self.bridge
            .rows
            .copy_bodies([&low.rows, &high.rows], &self.border);
        self.bridge.load_batches(members, context, softness);
    }

    /// Runs a pass over all contacts.
    #[inline]
    pub(super) fn run(&mut self, pass: Pass, softness: &Softness, workers: &Workers) {
        let run = |part: &mut Part| {
            part.rows.prepare_for(pass, softness.substep);
            part.run(pass, softness);
        };
        let [low, high] = &mut self.halves;
        if self.cut.is_none() {
            return run(low);
        }
        workers.join(|| run(low), || run(high));
        self.bridge
            .rows
            .copy_motion([&low.rows, &high.rows], &self.border);
        self.bridge.run(pass, softness);
        self.bridge
            .rows
            .return_motion([&mut low.rows, &mut high.rows], &self.border);
    }

    pub(super) fn needs(&self) -> Needs {
        let [low, high] = &self.halves;
        self.cut
            .map_or(low.needs, |_| low.needs | high.needs | self.bridge.needs)
    }

    pub(super) fn store(&mut self, members: &mut [Member], workers: &Workers) {
        let store = |part: &mut Part, members: &mut [Member]| {
            part.store_contacts(members);
            part.rows.store(members);
        };
        let [low, high] = &mut self.halves;
        let Some(cut) = self.cut else {
            return store(low, members);
        };
        self.bridge.store_contacts(members);
        let (low_members, high_members) = members.split_at_mut(cut);
        workers.join(|| store(low, low_members), || store(high, high_members));
    }
}
