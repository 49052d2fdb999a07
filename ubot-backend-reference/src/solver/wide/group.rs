//! A group of islands, and the order of the passes over it.
//!
//! A large group is cut into parts that each fit the cache and can go to different threads. Their
//! interface is one more part, with the contacts that join them and copies of those contacts'
//! bodies. The cut depends on the group's size alone, so the result does not depend on threads.

use std::iter::{once, repeat_n};

use super::{
    colouring::Contact,
    input::{Context, IslandBody},
    lanes::slot_of,
    part::Part,
    passes::Pass,
    prepare::Needs,
    softness::Softness,
};
use crate::{
    parallel::{Split, Workers},
    tuning::{HALVED_BODIES, PART_BODIES, RESTITUTION_PASSES, SEPARATION_PASSES},
};

/// How a group of so many bodies is cut into parts.
pub(crate) fn parts_of(bodies: usize) -> Split {
    let least = if bodies < HALVED_BODIES { 1 } else { 2 };
    Split::new(bodies, bodies.div_ceil(PART_BODIES).max(least))
}

#[derive(Debug, Default)]
pub(crate) struct Group {
    /// Those beyond the present group's keep their buffers for a later one.
    parts: Vec<Part>,
    split: Split,
    interface: Part,
    /// By member: its slot in the interface, if it has one.
    interface_slots: Vec<Option<u32>>,
}

impl Group {
    /// Solves one tick for `members`, the first of which has the island index `first`.
    pub(crate) fn solve(&mut self, members: &mut [IslandBody], first: usize, context: &Context) {
        let (softness, workers) = (Softness::new(context.params), context.workers);
        self.load(members, first, context, &softness);

        let substeps = (0..context.params.substeps).map(|number| number == 0);
        let substeps = substeps.flat_map(|is_first| [Pass::Solve { is_first }, Pass::Relax]);
        self.run(once(Pass::WarmStart).chain(substeps), &softness, workers);
        if self.needs().restitution {
            self.run([Pass::PrepareRestitution], &softness, workers);
        }
        if self.needs().bounce {
            let passes = repeat_n(Pass::Restitution, RESTITUTION_PASSES);
            self.run(
                passes.chain([Pass::AccumulateRestitution]),
                &softness,
                workers,
            );
        }
        if self.needs().split_impulse {
            let passes = repeat_n(Pass::SplitImpulse, SEPARATION_PASSES);
            let passes = once(Pass::PrepareSplitImpulse).chain(passes);
            self.run(passes.chain([Pass::UpdateGaps]), &softness, workers);
        }
        self.store(members, context);
    }

    fn load(
        &mut self,
        members: &mut [IslandBody],
        first: usize,
        context: &Context,
        softness: &Softness,
    ) {
        let split = parts_of(members.len());
        self.split = split;
        self.parts
            .resize_with(split.count().max(self.parts.len()), Part::default);
        let parts = &mut self.parts[..split.count()];
        context
            .workers
            .for_each_part(parts, members, split, |part, members, start| {
                part.load(members, first + start, context, softness);
            });
        if split.count() > 1 {
            self.load_interface(members, first, context, softness);
        }
    }

    fn load_interface(
        &mut self,
        members: &[IslandBody],
        first: usize,
        context: &Context,
        softness: &Softness,
    ) {
        let (parts, slots) = (
            &mut self.parts[..self.split.count()],
            &mut self.interface_slots,
        );
        slots.clear();
        slots.resize(members.len(), None);
        for crossing in parts.iter().flat_map(|part| &part.crossings) {
            crossing
                .members
                .iter()
                .for_each(|member| slots[member - first] = Some(0));
        }

        let interface = &mut self.interface;
        interface.bodies.clear();
        for (number, part) in parts.iter_mut().enumerate() {
            for (index, slot) in slots[self.split.range(number)].iter_mut().enumerate() {
                if let Some(copy) = slot {
                    *copy = interface.bodies.add_copy(&part.bodies, slot_of(index));
                    part.border.push((slot_of(index), *copy));
                }
            }
        }

        interface.colouring.begin(interface.bodies.masses.len());
        for crossing in parts.iter().flat_map(|part| &part.crossings) {
            let [own, other] = crossing.members.map(|member| member - first);
            if let (Some(a), Some(b)) = (slots[own], slots[other]) {
                let manifold = &members[own].manifolds[crossing.manifold];
                interface.colouring.add_pair(Contact::new(
                    [a, b],
                    own,
                    crossing.manifold,
                    manifold,
                ));
            }
        }
        interface.load_batches(members, context, softness);
    }

    /// Runs each of `passes` over all contacts.
    #[inline]
    fn run(
        &mut self,
        passes: impl IntoIterator<Item = Pass>,
        softness: &Softness,
        workers: &Workers,
    ) {
        let mut passes = passes.into_iter();
        if let [part] = &mut self.parts[..self.split.count()] {
            return passes.for_each(|pass| part.integrate_and_run(pass, softness));
        }
        while let Some(first) = passes.next() {
            self.run_two(first, passes.next(), softness, workers);
        }
    }

    /// The interface goes first in one pass and last in the next, so that a part runs both while it is
    /// in the cache. Between calls, the interface's copies hold their bodies' true motion.
    fn run_two(
        &mut self,
        first: Pass,
        second: Option<Pass>,
        softness: &Softness,
        workers: &Workers,
    ) {
        let (parts, interface) = (&mut self.parts[..self.split.count()], &mut self.interface);
        interface.integrate_and_run(first, softness);
        workers.for_each_item(parts, |part| {
            part.integrate_for(first, softness);
            part.bodies
                .take_motion(&interface.bodies, part.border.iter().copied());
            part.run(first, softness);
            if let Some(second) = second {
                part.integrate_and_run(second, softness);
            }
        });
        for part in parts {
            let border = part.border.iter().map(|&(slot, copy)| (copy, slot));
            interface.bodies.take_motion(&part.bodies, border);
        }
        if let Some(second) = second {
            interface.run(second, softness);
        }
    }

    fn needs(&self) -> Needs {
        match &self.parts[..self.split.count()] {
            [part] => part.needs,
            parts => parts
                .iter()
                .fold(self.interface.needs, |all, part| all | part.needs),
        }
    }

    fn store(&mut self, members: &mut [IslandBody], context: &Context) {
        let (parts, interface) = (&mut self.parts[..self.split.count()], &mut self.interface);
        if parts.len() > 1 {
            interface.store_contacts(members, context);
        }
        context
            .workers
            .for_each_part(parts, members, self.split, |part, members, _| {
                part.bodies
                    .take_motion(&interface.bodies, part.border.iter().copied());
                part.store_contacts(members, context);
                part.bodies.store(members);
            });
    }
}
