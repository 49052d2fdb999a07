//! A group of islands as the passes see it: one part, or several and the bridge between them.
//!
//! The parts of a large island each fit the cache, and can go to different threads. The bridge
//! holds the contacts that join them, and copies of those contacts' bodies. A group is cut by its
//! size alone, so the order of the contacts, and with it the result, does not depend on threads.

use super::{
    Context, Member, batch::Needs, part::Part, passes::Pass, rows::slot_of, softness::Softness,
};
use crate::{
    collision::Shares,
    dynamics::Workers,
    tuning::{HALVED_BODIES, PART_BODIES},
};

/// How a group of so many bodies is cut into parts.
pub(crate) fn parts_of(bodies: usize) -> Shares {
    let least = if bodies < HALVED_BODIES { 1 } else { 2 };
    Shares::new(bodies, bodies.div_ceil(PART_BODIES).max(least))
}

#[derive(Debug, Default)]
pub(crate) struct Group {
    /// Those beyond the present group's keep their buffers for a later one.
    parts: Vec<Part>,
    shares: Shares,
    bridge: Part,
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
        let shares = parts_of(members.len());
        self.shares = shares;
        (self.parts).resize_with(shares.count().max(self.parts.len()), Part::default);
        let parts = &mut self.parts[..shares.count()];
        (context.workers).for_each_share(parts, members, shares, |part, members, start| {
            part.load(members, first + start, context, softness);
        });
        if shares.count() > 1 {
            self.load_bridge(members, first, context, softness);
        }
    }

    fn load_bridge(
        &mut self,
        members: &[Member],
        first: usize,
        context: &Context,
        softness: &Softness,
    ) {
        let (parts, slots) = (
            &mut self.parts[..self.shares.count()],
            &mut self.bridge_slots,
        );
        slots.clear();
        slots.resize(members.len(), None);
        for crossing in parts.iter().flat_map(|part| &part.crossings) {
            (crossing.places.iter()).for_each(|place| slots[place - first] = Some(0));
        }

        let bridge = &mut self.bridge;
        bridge.rows.clear();
        for (number, part) in parts.iter_mut().enumerate() {
            for (index, slot) in slots[self.shares.range(number)].iter_mut().enumerate() {
                if let Some(copy) = slot {
                    *copy = bridge.rows.add_copy(&part.rows, slot_of(index));
                    part.border.push((slot_of(index), *copy));
                }
            }
        }

        bridge.colouring.begin(bridge.rows.masses.len());
        for crossing in parts.iter().flat_map(|part| &part.crossings) {
            let [own, other] = crossing.places.map(|place| place - first);
            if let (Some(a), Some(b)) = (slots[own], slots[other]) {
                let manifold = &members[own].manifolds[crossing.manifold];
                (bridge.colouring).add_pair([a, b], (own, crossing.manifold, manifold));
            }
        }
        bridge.load_batches(members, context, softness);
    }

    /// Runs each of `passes` over all contacts.
    #[inline]
    pub(super) fn run(
        &mut self,
        passes: impl IntoIterator<Item = Pass>,
        softness: &Softness,
        workers: &Workers,
    ) {
        let mut passes = passes.into_iter();
        if let [part] = &mut self.parts[..self.shares.count()] {
            return passes.for_each(|pass| part.prepare_and_run(pass, softness));
        }
        while let Some(first) = passes.next() {
            self.run_two(first, passes.next(), softness, workers);
        }
    }

    /// The bridge goes first in one pass and last in the next, so that a part runs both while it is
    /// in the cache. Between calls, the bridge's copies hold their bodies' true motion.
    fn run_two(
        &mut self,
        first: Pass,
        second: Option<Pass>,
        softness: &Softness,
        workers: &Workers,
    ) {
        let (parts, bridge) = (&mut self.parts[..self.shares.count()], &mut self.bridge);
        bridge.prepare_and_run(first, softness);
        workers.for_each_item(parts, |part| {
            part.rows.prepare_for(first, softness.substep);
            (part.rows).take_motion(&bridge.rows, part.border.iter().copied());
            part.run(first, softness);
            if let Some(second) = second {
                part.prepare_and_run(second, softness);
            }
        });
        for part in parts {
            let border = part.border.iter().map(|&(slot, copy)| (copy, slot));
            bridge.rows.take_motion(&part.rows, border);
        }
        if let Some(second) = second {
            bridge.run(second, softness);
        }
    }

    pub(super) fn needs(&self) -> Needs {
        match &self.parts[..self.shares.count()] {
            [part] => part.needs,
            parts => (parts.iter()).fold(self.bridge.needs, |all, part| all | part.needs),
        }
    }

    pub(super) fn store(&mut self, members: &mut [Member], workers: &Workers) {
        let (parts, bridge) = (&mut self.parts[..self.shares.count()], &mut self.bridge);
        if parts.len() > 1 {
            bridge.store_contacts(members);
        }
        workers.for_each_share(parts, members, self.shares, |part, members, _| {
            (part.rows).take_motion(&bridge.rows, part.border.iter().copied());
            part.store_contacts(members);
            part.rows.store(members);
        });
    }
}
