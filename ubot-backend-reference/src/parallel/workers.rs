//! Fork-join on a thread pool. Work is only split between independent parts, so the result is
//! bit-identical for any number of threads.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::Split;

/// Bodies that one thread takes at a time.
const CHUNK: usize = 64;

/// A world's thread pool. The default has none, and runs everything on the calling thread.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workers {
    pool: Option<Arc<ThreadPool>>,
}

impl Workers {
    pub(crate) fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let build = || ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = (threads > 1).then(build).transpose()?.map(Arc::new);
        Ok(Self { pool })
    }

    /// Runs `work` inside the pool. The other methods must be called from there.
    #[inline]
    pub(crate) fn install(&self, work: impl FnOnce() + Send) {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Runs both, at the same time if there are threads.
    #[inline]
    pub(crate) fn join(&self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        if self.pool.is_some() {
            rayon::join(first, second);
        } else {
            first();
            second();
        }
    }

    /// Calls `work` with each of a few large `items`.
    pub(crate) fn for_each_item<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let split = Split::new(0, items.len());
        self.for_each_part(items, &mut [(); 0], split, |item, _, _| work(item));
    }

    /// Calls `work` with each of the `owners`, its part of the `items`, and where that starts.
    #[inline]
    pub(crate) fn for_each_part<O: Send, T: Send>(
        &self,
        owners: &mut [O],
        items: &mut [T],
        split: Split,
        work: impl Fn(&mut O, &mut [T], usize) + Sync,
    ) {
        self.fork_parts(owners, items, split, 0, &work);
    }

    fn fork_parts<O: Send, T: Send>(
        &self,
        owners: &mut [O],
        items: &mut [T],
        split: Split,
        first: usize,
        work: &(impl Fn(&mut O, &mut [T], usize) + Sync),
    ) {
        if let [owner] = owners {
            return work(owner, items, split.start(first));
        }
        let (low, high) = owners.split_at_mut(owners.len() / 2);
        let middle = first + low.len();
        let (low_items, high_items) = items.split_at_mut(split.start(middle) - split.start(first));
        self.join(
            || self.fork_parts(low, low_items, split, first, work),
            || self.fork_parts(high, high_items, split, middle, work),
        );
    }

    /// Calls `work` with each range of `items` between two consecutive `starts`, and its start.
    pub(crate) fn for_each_range<T: Send>(
        &self,
        starts: &[usize],
        items: &mut [T],
        work: &(impl Fn(&mut [T], usize) + Sync),
    ) {
        match *starts {
            [] | [_] => {}
            [first, _] => work(items, first),
            _ => {
                let middle = starts.len() / 2;
                let (low, high) = items.split_at_mut(starts[middle] - starts[0]);
                self.join(
                    || self.for_each_range(&starts[..=middle], low, work),
                    || self.for_each_range(&starts[middle..], high, work),
                );
            }
        }
    }

    /// Calls `work` with each of the sorted `indices` and the item at it.
    #[inline]
    pub(crate) fn for_each<T: Send>(
        &self,
        indices: &[u32],
        items: &mut [T],
        work: impl Fn(u32, &mut T) + Sync,
    ) {
        self.for_each_chunk(indices, items, 0, &|chunk, items, first| {
            for &index in chunk {
                work(index, &mut items[index as usize - first]);
            }
        });
    }

    /// Calls `work` with runs of the sorted `indices`, the items that each run spans, and the
    /// index of the first of those items. `items` itself starts at `first`.
    pub(crate) fn for_each_chunk<T: Send>(
        &self,
        indices: &[u32],
        items: &mut [T],
        first: usize,
        work: &(impl Fn(&[u32], &mut [T], usize) + Sync),
    ) {
        if self.pool.is_none() || indices.len() <= CHUNK {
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
