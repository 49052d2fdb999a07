//! How long a job may run, and how much it may print.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::Callbacks;
use super::callback::PerCallback;

/// Room for an engine in a debug build, at a small step, on a busy machine.
const DEFAULT_JOB_TIME: Duration = Duration::from_secs(120);
/// Room for one call that builds a dense mesh or compiles a model of a thousand bodies.
const DEFAULT_CALL_TIME: Duration = Duration::from_secs(20);
/// Many sample periods, so that a busy machine is not taken for a hang.
const LEAST_CALL_TIME: Duration = Duration::from_millis(250);

/// Room for a line of log at every call.
const OUTPUT_BYTES: u64 = 256 << 20;
const LEAST_OUTPUT_BYTES: u64 = 1 << 20;

/// The limits of a run's jobs.
///
/// A backend that hangs in `step` hangs in every check, and waiting in full for each would take
/// hours. So each call that runs away cuts what the next call of that callback gets to a quarter.
#[derive(Debug)]
pub(crate) struct Limits {
    job_time: Duration,
    call_time: Duration,
    runaways: PerCallback<AtomicU32>,
}

impl Limits {
    /// A limit that the user sets holds for the job and for a single call alike.
    pub(crate) fn new(time_limit: Option<Duration>) -> Self {
        Self {
            job_time: time_limit.unwrap_or(DEFAULT_JOB_TIME),
            call_time: time_limit.unwrap_or(DEFAULT_CALL_TIME),
            runaways: Default::default(),
        }
    }

    pub(super) fn job_time(&self) -> Duration {
        self.job_time
    }

    pub(super) fn call_time(&self, running: Callbacks) -> Duration {
        (self.call_time / self.divisor(running)).max(LEAST_CALL_TIME.min(self.call_time))
    }

    pub(super) fn output_bytes(&self, running: Callbacks) -> u64 {
        (OUTPUT_BYTES / u64::from(self.divisor(running))).max(LEAST_OUTPUT_BYTES)
    }

    pub(super) fn is_cut(&self, running: Callbacks) -> bool {
        self.divisor(running) > 1
    }

    pub(super) fn note_runaway(&self, running: Callbacks) {
        for counter in self.counters(running) {
            counter.fetch_add(1, Relaxed);
        }
    }

    fn divisor(&self, running: Callbacks) -> u32 {
        let runaways = self.counters(running).map(|counter| counter.load(Relaxed));
        4_u32.saturating_pow(runaways.max().unwrap_or(0))
    }

    fn counters(&self, running: Callbacks) -> impl Iterator<Item = &AtomicU32> {
        running.iter().map(|callback| &self.runaways[callback])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isolation::Callback;

    #[test]
    fn a_runaway_cuts_the_limits_of_its_own_callback_down_to_a_floor() {
        let limits = Limits::new(None);
        let (step, add_body) = (Callback::Step.into(), Callback::AddBody.into());
        limits.note_runaway(step);
        assert_eq!(limits.call_time(step), Duration::from_secs(5));
        (0..100).for_each(|_| limits.note_runaway(step));
        assert_eq!(limits.call_time(step), LEAST_CALL_TIME);
        assert_eq!(limits.output_bytes(step), LEAST_OUTPUT_BYTES);
        assert_eq!(limits.call_time(add_body), DEFAULT_CALL_TIME);
    }
}
