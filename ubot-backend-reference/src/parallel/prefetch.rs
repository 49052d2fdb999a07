//! Software prefetch.
//!
//! A large world does not fit the cache, and one miss costs as much as a pass over eight contacts.
//! The hardware prefetcher covers sequential reads only.

use std::ops::Range;

use branches::prefetch_read_data;

const CACHE_LINE: usize = 64;
/// The prefetch distance of a loop over bodies: enough to hide the memory's latency.
pub(crate) const AHEAD: usize = 6;

/// Prefetches all of `value`.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    if let Some(last) = size_of_val(value).checked_sub(1) {
        let start = std::ptr::from_ref(value).cast::<u8>();
        prefetch_bytes(start, 0..last);
        prefetch_read_data::<u8, 0>(start.wrapping_add(last));
    }
}

/// Prefetches some `quarters` of the element after `item`. All of a large one at once would stall
/// the processor, which has only about twenty misses in flight.
#[inline(always)]
pub(crate) fn prefetch_next<T>(item: &T, quarters: Range<usize>) {
    let quarter = size_of::<T>().div_ceil(4).next_multiple_of(CACHE_LINE);
    let next = std::ptr::from_ref(item).wrapping_add(1).cast::<u8>();
    prefetch_bytes(next, quarters.start * quarter..quarters.end * quarter);
}

/// A prefetch never faults, wherever it points.
#[inline(always)]
fn prefetch_bytes(start: *const u8, offsets: Range<usize>) {
    for offset in offsets.step_by(CACHE_LINE) {
        prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    }
}
