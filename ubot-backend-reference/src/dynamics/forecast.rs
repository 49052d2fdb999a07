//! What each body's odometer may show when the present tick ends.
//!
//! That is all that most pairs read of a body in a tick. In a list of their own, the readings of
//! 40,000 bodies fit one core's cache, which the bodies do not.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// By body, in metres. Atomic only so that threads can each write their own bodies'.
#[derive(Debug, Default)]
pub(super) struct Forecasts(Vec<AtomicU64>);

impl Forecasts {
    pub(super) fn resize(&mut self, slots: usize) {
        self.0.resize_with(slots, AtomicU64::default);
    }

    #[inline]
    pub(super) fn get(&self, body: u32) -> f64 {
        f64::from_bits(self.0[body as usize].load(Relaxed))
    }

    #[inline]
    pub(super) fn set(&self, body: u32, reading: f64) {
        self.0[body as usize].store(reading.to_bits(), Relaxed);
    }
}
