//! Runs each pass over all batches of a part, with the instruction set found at run time.

use std::fmt::Debug;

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
    dispatch!(level, simd => Box::new(Batches { simd, all: Vec::new(), used: 0 }))
}

#[derive(Debug)]
struct Batches<S: Simd> {
    simd: S,
    all: Vec<Batch<S>>,
    /// How many of them the present part fills.
    used: usize,
}

/// Runs an expression on each batch in use, compiled for the instruction set.
macro_rules! for_each {
    ($batch:ident in $batches:ident => $work:expr) => {
        $batches.simd.vectorize(
            #[inline(always)]
            || {
                for $batch in &mut $batches.all[..$batches.used] {
                    $work;
                }
            },
        )
    };
}

impl<S: Simd> Passes for Batches<S> {
    fn load(
        &mut self,
        contacts: &[Contact],
        members: &[Member],
        masses: &[Row],
        softness: &Softness,
    ) -> Needs {
        let (simd, mut first) = (self.simd, 0);
        self.used = 0;
        for colour in contacts.chunk_by(|a, b| a.rank() == b.rank()) {
            for lanes in colour.chunks(Wide::<S>::LEN) {
                if self.used == self.all.len() {
                    self.all.push(Batch::empty(simd));
                }
                self.all[self.used].contacts = first..first + lanes.len();
                (self.used, first) = (self.used + 1, first + lanes.len());
            }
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
