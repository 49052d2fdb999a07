//! Each body's predicted odometer at the end of the present tick.
//!
//! Most pairs read nothing else of a body in a tick. As an array of their own, the values of 40,000
//! bodies fit one core's cache, which the bodies do not.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// By body, in metres. Atomic only so that each thread can write those of its own bodies.
#[derive(Debug, Default)]
pub(crate) struct Forecasts(Vec<AtomicU64>);

impl Clone for Forecasts {
    fn clone(&self) -> Self {
        let values = self.0.iter().map(|value| value.load(Relaxed));
        Self(values.map(AtomicU64::new).collect())
    }
}

impl Forecasts {
    pub(super) fn resize(&mut self, slots: usize) {
        self.0.resize_with(slots, AtomicU64::default);
    }

    #[inline]
    pub(crate) fn get(&self, body: u32) -> f64 {
        f64::from_bits(self.0[body as usize].load(Relaxed))
    }

    #[inline]
    pub(crate) fn set(&self, body: u32, odometer: f64) {
        self.0[body as usize].store(odometer.to_bits(), Relaxed);
    }
}
