//! Asks for memory before it is needed. It changes no result.
//!
//! A large world does not fit the cache, and a read that misses it takes as long as a pass over
//! eight contacts. The processor foresees only reads that run straight through memory.

use std::ops::Range;

use branches::prefetch_read_data;

const CACHE_LINE: usize = 64;
/// How many bodies ahead a loop asks: enough for the memory to answer in time.
pub(super) const AHEAD: usize = 6;

/// Starts to load all of `value` into the cache.
#[inline(always)]
pub(super) fn prefetch<T: ?Sized>(value: &T) {
    if let Some(last) = size_of_val(value).checked_sub(1) {
        let start = std::ptr::from_ref(value).cast::<u8>();
        prefetch_bytes(start, 0..last);
        prefetch_read_data::<u8, 0>(start.wrapping_add(last));
    }
}

/// Starts to load some `quarters` of the item that follows `item` in its list. Asked for at once,
/// a large item would stall the processor, which awaits only some twenty lines at a time.
#[inline(always)]
pub(super) fn prefetch_next<T>(item: &T, quarters: Range<usize>) {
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
