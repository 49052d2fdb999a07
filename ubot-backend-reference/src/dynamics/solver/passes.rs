//! Runs each pass over all batches of a group, with the instruction set found at run time.

use std::fmt::Debug;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    Member,
    batch::{Batch, Needs},
    colouring::Contact,
    lanes::Wide,
    rows::Row,
    softness::Softness,
};
use crate::dynamics::Workers;

/// Batches that one thread loads at a time.
const LOADED_TOGETHER: usize = 64;

/// The passes at some vector width. Each is described at its namesake in `equations`.
pub(super) trait Passes: Debug + Send {
    fn load(
        &mut self,
        contacts: &[Contact],
        members: &[Member],
        masses: &[Row],
        softness: &Softness,
        workers: &Workers,
    ) -> Needs;
    fn warm_start(&mut self, velocities: &mut [Row]);
    fn push(&mut self, velocities: &mut [Row], softness: &Softness);
    fn relax(&mut self, velocities: &mut [Row], displacements: &[Row], softness: &Softness);
    fn aim_bounces(&mut self, initial: &[Row], gains: &[Row], softness: &Softness) -> bool;
    fn count_bounces(&mut self);
    fn aim_separation(&mut self, softness: &Softness);
    fn reach_aims(&mut self, rows: &mut [Row]);
    fn measure(&mut self, displacements: &[Row]);
    fn store(&mut self, contacts: &[Contact], members: &mut [Member]);
}

pub(super) fn at(level: Level) -> Box<dyn Passes> {
    dispatch!(level, simd => Box::new(Batches { simd, all: Vec::new(), used: 0 }))
}

#[derive(Debug)]
struct Batches<S: Simd> {
    simd: S,
    all: Vec<Batch<S>>,
    /// How many of them the present group fills.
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
        workers: &Workers,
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
        load_all(&mut self.all[..self.used], workers, &|batch| {
            simd.vectorize(
                #[inline(always)]
                || batch.load(simd, (contacts, members), masses, softness),
            )
        })
    }

    fn warm_start(&mut self, velocities: &mut [Row]) {
        for_each!(batch in self => batch.warm_start(self.simd, velocities));
    }

    fn push(&mut self, velocities: &mut [Row], softness: &Softness) {
        for_each!(batch in self => batch.push(self.simd, velocities, softness));
    }

    fn relax(&mut self, velocities: &mut [Row], displacements: &[Row], softness: &Softness) {
        for_each!(batch in self => batch.relax(self.simd, velocities, displacements, softness));
    }

    fn aim_bounces(&mut self, initial: &[Row], gains: &[Row], softness: &Softness) -> bool {
        let mut any = false;
        for_each!(batch in self => any |= batch.aim_bounces(self.simd, initial, gains, softness));
        any
    }

    fn count_bounces(&mut self) {
        for_each!(batch in self => batch.count_bounces());
    }

    fn aim_separation(&mut self, softness: &Softness) {
        for_each!(batch in self => batch.aim_separation(self.simd, softness));
    }

    fn reach_aims(&mut self, rows: &mut [Row]) {
        for_each!(batch in self => batch.reach_aims(self.simd, rows));
    }

    fn measure(&mut self, displacements: &[Row]) {
        for_each!(batch in self => batch.measure(self.simd, displacements));
    }

    fn store(&mut self, contacts: &[Contact], members: &mut [Member]) {
        for_each!(batch in self => batch.store(contacts, members));
    }
}

fn load_all<B: Send>(
    batches: &mut [B],
    workers: &Workers,
    load: &(impl Fn(&mut B) -> Needs + Sync),
) -> Needs {
    let either = |a: Needs, b: Needs| Needs {
        bounce: a.bounce || b.bounce,
        separation: a.separation || b.separation,
    };
    if batches.len() <= LOADED_TOGETHER {
        return batches.iter_mut().map(load).fold(Needs::default(), either);
    }
    let (low, high) = batches.split_at_mut(batches.len() / 2);
    let mut needs = (Needs::default(), Needs::default());
    workers.join(
        || needs.0 = load_all(low, workers, load),
        || needs.1 = load_all(high, workers, load),
    );
    either(needs.0, needs.1)
}
