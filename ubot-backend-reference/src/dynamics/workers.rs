//! Threads. Work is only ever split between parts that do not affect each other, so the result is
//! the same to the bit for any number of them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::World;
use crate::{collision::Shares, tuning::MIN_THREADED_BODIES};

/// Bodies that one thread takes at a time.
const CHUNK: usize = 64;

/// A world's threads, if it has any.
#[derive(Debug, Default)]
pub(crate) struct Workers {
    pool: Option<Arc<ThreadPool>>,
    /// Whether the present tick runs in the pool.
    is_active: bool,
}

impl World {
    /// Runs `tick` in the pool if the world is large enough to gain by it.
    #[inline]
    pub(super) fn on_threads(&mut self, tick: impl FnOnce(&mut Self) + Send) {
        let pool = (self.workers.pool.as_ref()).filter(|_| self.work() >= MIN_THREADED_BODIES);
        self.workers.is_active = pool.is_some();
        match pool.cloned() {
            Some(pool) => pool.install(|| tick(self)),
            None => tick(self),
        }
    }

    /// In bodies with contacts. A body in free flight costs a small share of one.
    fn work(&self) -> usize {
        self.islands.touching.len() + self.awake.len() / 8
    }
}

impl Workers {
    pub(crate) fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let build = || {
            ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .map(Arc::new)
        };
        Ok(Self {
            pool: (threads > 1).then(build).transpose()?,
            is_active: false,
        })
    }

    /// Runs both, at the same time if there are threads.
    #[inline]
    pub(super) fn join(&self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        if self.is_active {
            rayon::join(first, second);
        } else {
            first();
            second();
        }
    }

    /// Calls `work` with each of a few large `items`.
    pub(super) fn for_each_item<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let shares = Shares::new(0, items.len());
        self.for_each_share(items, &mut [(); 0], shares, |item, _, _| work(item));
    }

    /// Calls `work` with each of the `owners`, its share of the `items`, and where that starts.
    #[inline]
    pub(super) fn for_each_share<O: Send, T: Send>(
        &self,
        owners: &mut [O],
        items: &mut [T],
        shares: Shares,
        work: impl Fn(&mut O, &mut [T], usize) + Sync,
    ) {
        self.share_out(owners, items, (shares, 0), &work);
    }

    fn share_out<O: Send, T: Send>(
        &self,
        owners: &mut [O],
        items: &mut [T],
        (shares, first): (Shares, usize),
        work: &(impl Fn(&mut O, &mut [T], usize) + Sync),
    ) {
        if let [owner] = owners {
            return work(owner, items, shares.start(first));
        }
        let (low, high) = owners.split_at_mut(owners.len() / 2);
        let middle = first + low.len();
        let (low_items, high_items) =
            items.split_at_mut(shares.start(middle) - shares.start(first));
        self.join(
            || self.share_out(low, low_items, (shares, first), work),
            || self.share_out(high, high_items, (shares, middle), work),
        );
    }

    /// Calls `work` with each of the sorted `indices` and the item at it.
    #[inline]
    pub(super) fn for_each<T: Send>(
        &self,
        indices: &[u32],
        items: &mut [T],
        work: impl Fn(u32, &mut T) + Sync,
    ) {
        self.for_each_chunk(indices, items, 0, &|chunk, items, first| {
            chunk
                .iter()
                .for_each(|&index| work(index, &mut items[index as usize - first]));
        });
    }

    /// Calls `work` with runs of the sorted `indices`, the items that each run spans, and the
    /// index of the first of those items. `items` itself starts at `first`.
    pub(super) fn for_each_chunk<T: Send>(
        &self,
        indices: &[u32],
        items: &mut [T],
        first: usize,
        work: &(impl Fn(&[u32], &mut [T], usize) + Sync),
    ) {
        if !self.is_active || indices.len() <= CHUNK {
            return work(indices, items, first);
        }
        let (low, high) = indices.split_at(indices.len() / 2);
        let middle = high[0] as usize;
        let (low_items, high_items) = items.split_at_mut(middle - first);
        rayon::join(
            || self.for_each_chunk(low, low_items, first, work),
            || self.for_each_chunk(high, high_items, middle, work),
        );
    }
}

/// Buffers that threads borrow and give back.
#[derive(Debug)]
pub(super) struct Spares<T>(Mutex<Vec<Box<T>>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Default> Spares<T> {
    pub(super) fn lend(&self, work: impl FnOnce(&mut T)) {
        let mut spare = self.lock().pop().unwrap_or_default();
        work(&mut spare);
        self.lock().push(spare);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Box<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
