//! Runs each pass over all batches of a part, with the instruction set found at run time.

use std::{fmt::Debug, ops::Range};

use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    batch::Batch,
    bodies::SolverBodies,
    colouring::Contact,
    input::IslandBody,
    lanes::{Packed, Wide},
    prepare::Needs,
    softness::Softness,
};

/// One pass over the contacts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pass {
    WarmStart,
    Solve { is_first: bool },
    Relax,
    PrepareRestitution,
    Restitution,
    AccumulateRestitution,
    PrepareSplitImpulse,
    SplitImpulse,
    UpdateGaps,
}

/// A part's contacts, packed into vectors of some width.
pub(super) trait Passes: Debug + Send {
    fn load(
        &mut self,
        contacts: &[Contact],
        members: &[IslandBody],
        masses: &[Packed],
        softness: &Softness,
    ) -> Needs;
    fn run(
        &mut self,
        pass: Pass,
        bodies: &mut SolverBodies,
        softness: &Softness,
        needs: &mut Needs,
    );
    fn store(&mut self, contacts: &[Contact], members: &mut [IslandBody], is_first_tick: bool);
}

pub(super) fn at(level: Level) -> Box<dyn Passes> {
    dispatch!(level, simd => Box::new(Batches {
        simd,
        singles: Vec::new(),
        multiples: Vec::new(),
        colours: Vec::new(),
    }))
}

/// The lists may be longer than the present part needs.
#[derive(Debug)]
struct Batches<S: Simd> {
    simd: S,
    /// Those with one point in each lane, which are half the size, and the others.
    singles: Vec<Batch<S, 1>>,
    multiples: Vec<Batch<S, 4>>,
    /// By colour: its batches in each of the two lists.
    colours: Vec<[Range<usize>; 2]>,
}

/// Runs an expression on each batch, colour by colour, compiled for the instruction set.
macro_rules! for_each {
    ($batch:ident in $batches:ident => $work:expr) => {
        $batches.simd.vectorize(
            #[inline(always)]
            || {
                for [singles, multiples] in &$batches.colours {
                    for $batch in &mut $batches.singles[singles.clone()] {
                        $work;
                    }
                    for $batch in &mut $batches.multiples[multiples.clone()] {
                        $work;
                    }
                }
            },
        )
    };
}

/// Assigns `contacts` to the batches of `list` from `first` on, and returns those batches.
fn assign<S: Simd, const N: usize>(
    simd: S,
    contacts: Range<usize>,
    list: &mut Vec<Batch<S, N>>,
    first: usize,
) -> Range<usize> {
    let lanes = Wide::<S>::LEN;
    let end = first + contacts.len().div_ceil(lanes);
    list.resize_with(end.max(list.len()), || Batch::empty(simd));
    for (batch, start) in list[first..end]
        .iter_mut()
        .zip(contacts.clone().step_by(lanes))
    {
        batch.contacts = start..contacts.end.min(start + lanes);
    }
    first..end
}

impl<S: Simd> Passes for Batches<S> {
    fn load(
        &mut self,
        contacts: &[Contact],
        members: &[IslandBody],
        masses: &[Packed],
        softness: &Softness,
    ) -> Needs {
        let (simd, mut first, mut used) = (self.simd, 0, [0, 0]);
        self.colours.clear();
        for colour in contacts.chunk_by(|a, b| a.colour == b.colour) {
            let middle = first + colour.partition_point(|contact| contact.point_count == 1);
            let end = first + colour.len();
            let singles = assign(simd, first..middle, &mut self.singles, used[0]);
            let multiples = assign(simd, middle..end, &mut self.multiples, used[1]);
            (first, used) = (end, [singles.end, multiples.end]);
            self.colours.push([singles, multiples]);
        }
        let mut needs = Needs::default();
        for_each!(batch in self => needs = needs | batch.load(simd, contacts, members, masses, softness));
        needs
    }

    fn run(
        &mut self,
        pass: Pass,
        bodies: &mut SolverBodies,
        softness: &Softness,
        needs: &mut Needs,
    ) {
        let (simd, velocities, displacements) = (
            self.simd,
            &mut bodies.velocities[..],
            &bodies.displacements[..],
        );
        match pass {
            Pass::WarmStart => for_each!(batch in self => batch.warm_start(simd, velocities)),
            Pass::Solve { .. } => {
                for_each!(batch in self => batch.solve(simd, velocities, softness))
            }
            Pass::Relax => {
                for_each!(batch in self => batch.relax(simd, velocities, displacements, softness))
            }
            Pass::PrepareRestitution => {
                let (initial, increments) = (&bodies.initial, &bodies.velocity_increments);
                for_each!(batch in self => needs.bounce |= batch.prepare_restitution(simd, initial, increments, softness));
            }
            Pass::Restitution | Pass::SplitImpulse => {
                let values = if let Pass::Restitution = pass {
                    velocities
                } else {
                    &mut bodies.corrections
                };
                for_each!(batch in self => batch.solve_targets(simd, values));
            }
            Pass::AccumulateRestitution => {
                for_each!(batch in self => batch.accumulate_restitution())
            }
            Pass::PrepareSplitImpulse => for_each!(batch in self => {
                batch.prefetch_next(2..4);
                batch.prepare_split_impulse(simd, softness)
            }),
            Pass::UpdateGaps => for_each!(batch in self => batch.update_gaps(simd, displacements)),
        }
    }

    fn store(&mut self, contacts: &[Contact], members: &mut [IslandBody], is_first_tick: bool) {
        for_each!(batch in self => batch.store(contacts, members, is_first_tick));
    }
}
