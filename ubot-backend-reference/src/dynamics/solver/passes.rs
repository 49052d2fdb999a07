//! Runs each pass over all batches of a part, with the instruction set found at run time.

use std::{fmt::Debug, ops::Range};

use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    Member,
    batch::{Batch, Needs},
    colouring::Contact,
    lanes::Wide,
    rows::{Row, Rows},
    softness::Softness,
};

/// One pass over the contacts. Each is described in `equations`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pass {
    WarmStart,
    Push { is_first: bool },
    Relax,
    AimBounces,
    Bounce,
    CountBounces,
    AimSeparation,
    Separate,
    Measure,
}

/// A part's contacts, packed into vectors of some width.
pub(super) trait Passes: Debug + Send {
    fn load(
        &mut self,
        contacts: &[Contact],
        members: &[Member],
        masses: &[Row],
        softness: &Softness,
    ) -> Needs;
    fn run(&mut self, pass: Pass, rows: &mut Rows, softness: &Softness, needs: &mut Needs);
    fn store(&mut self, contacts: &[Contact], members: &mut [Member]);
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

/// Gives `contacts` to the batches of `list` from `first` on, and tells which those are.
fn deal<S: Simd, const N: usize>(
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
        members: &[Member],
        masses: &[Row],
        softness: &Softness,
    ) -> Needs {
        let (simd, mut first, mut used) = (self.simd, 0, [0, 0]);
        self.colours.clear();
        for colour in contacts.chunk_by(|a, b| a.colour == b.colour) {
            let middle = first + colour.partition_point(|contact| contact.point_count == 1);
            let end = first + colour.len();
            let singles = deal(simd, first..middle, &mut self.singles, used[0]);
            let multiples = deal(simd, middle..end, &mut self.multiples, used[1]);
            (first, used) = (end, [singles.end, multiples.end]);
            self.colours.push([singles, multiples]);
        }
        let mut needs = Needs::default();
        for_each!(batch in self => needs = needs | batch.load(simd, (contacts, members), masses, softness));
        needs
    }

    fn run(&mut self, pass: Pass, rows: &mut Rows, softness: &Softness, needs: &mut Needs) {
        let (simd, velocities, moves) =
            (self.simd, &mut rows.velocities[..], &rows.displacements[..]);
        match pass {
            Pass::WarmStart => for_each!(batch in self => batch.warm_start(simd, velocities)),
            Pass::Push { .. } => for_each!(batch in self => batch.push(simd, velocities, softness)),
            Pass::Relax => {
                for_each!(batch in self => batch.relax(simd, velocities, moves, softness))
            }
            Pass::AimBounces => {
                let (initial, gains) = (&rows.initial, &rows.gains);
                for_each!(batch in self => needs.bounce |= batch.aim_bounces(simd, initial, gains, softness));
            }
            Pass::Bounce | Pass::Separate => {
                let rows = if let Pass::Bounce = pass {
                    velocities
                } else {
                    &mut rows.corrections
                };
                for_each!(batch in self => batch.reach_aims(simd, rows));
            }
            Pass::CountBounces => for_each!(batch in self => batch.count_bounces()),
            Pass::AimSeparation => for_each!(batch in self => batch.aim_separation(simd, softness)),
            Pass::Measure => for_each!(batch in self => batch.measure(simd, moves)),
        }
    }

    fn store(&mut self, contacts: &[Contact], members: &mut [Member]) {
        for_each!(batch in self => batch.store(contacts, members));
    }
}
