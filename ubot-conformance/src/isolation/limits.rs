//! How long a job may run, how much memory it may use and how much it may print.

use std::ops::RangeInclusive;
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

/// Far more than any check's scene needs, also under a sanitizer.
const DEFAULT_MEMORY_MIB: u64 = 2048;
/// From what the kit needs for itself, up to 16 TiB.
const MEMORY_MIB: RangeInclusive<u64> = 64..=1 << 24;

/// Checks a memory limit that the user gave.
pub(crate) fn validate_memory_limit(mebibytes: u64) -> Result<u64, String> {
    let (least, most) = MEMORY_MIB.into_inner();
    let wrong = || format!("a memory limit is a whole number of MiB, from {least} to {most}");
    MEMORY_MIB
        .contains(&mebibytes)
        .then_some(mebibytes)
        .ok_or_else(wrong)
}

/// The limits of a run's jobs.
///
/// A backend that hangs in `step` hangs in every check, and waiting in full for each would take
/// hours. So each call that runs away cuts what the next call of that callback gets to a quarter.
#[derive(Debug)]
pub(crate) struct Limits {
    job_time: Duration,
    call_time: Duration,
    memory_mib: u64,
    runaways: PerCallback<AtomicU32>,
    memory_runaways: PerCallback<AtomicU32>,
}

impl Limits {
    /// A time limit that the user sets holds for the job and for a single call alike.
    pub(crate) fn new(time_limit: Option<Duration>, memory_mib: Option<u64>) -> Self {
        Self {
            job_time: time_limit.unwrap_or(DEFAULT_JOB_TIME),
            call_time: time_limit.unwrap_or(DEFAULT_CALL_TIME),
            memory_mib: memory_mib.unwrap_or(DEFAULT_MEMORY_MIB),
            runaways: PerCallback::default(),
            memory_runaways: PerCallback::default(),
        }
    }

    pub(super) fn job_time(&self) -> Duration {
        self.job_time
    }

    pub(super) fn call_time(&self, running: Callbacks) -> Duration {
        (self.call_time / divisor(&self.runaways, running)).max(LEAST_CALL_TIME.min(self.call_time))
    }

    pub(super) fn output_bytes(&self, running: Callbacks) -> u64 {
        (OUTPUT_BYTES / u64::from(divisor(&self.runaways, running))).max(LEAST_OUTPUT_BYTES)
    }

    pub(super) fn memory_mib(&self) -> u64 {
        self.memory_mib
    }

    /// How much one call may add to the process's memory.
    pub(super) fn call_memory_mib(&self, running: Callbacks) -> u64 {
        let cut = self.memory_mib / u64::from(divisor(&self.memory_runaways, running));
        cut.max(*MEMORY_MIB.start())
    }

    pub(super) fn is_cut(&self, running: Callbacks) -> bool {
        divisor(&self.runaways, running) > 1
    }

    /// Notes a call that hung or flooded its output.
    pub(super) fn note_runaway(&self, running: Callbacks) {
        count(&self.runaways, running);
    }

    pub(super) fn note_memory_runaway(&self, running: Callbacks) {
        count(&self.memory_runaways, running);
    }
}

fn count(runaways: &PerCallback<AtomicU32>, running: Callbacks) {
    for callback in running.iter() {
        runaways[callback].fetch_add(1, Relaxed);
    }
}

fn divisor(runaways: &PerCallback<AtomicU32>, running: Callbacks) -> u32 {
    let counts = running
        .iter()
        .map(|callback| runaways[callback].load(Relaxed));
    4_u32.saturating_pow(counts.max().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isolation::Callback;

    #[test]
    fn a_runaway_cuts_the_limits_of_its_own_callback_down_to_a_floor() {
        let limits = Limits::new(None, None);
        let (step, add_body) = (Callback::Step.into(), Callback::AddBody.into());
        limits.note_runaway(step);
        assert_eq!(limits.call_time(step), Duration::from_secs(5));
        (0..100).for_each(|_| limits.note_runaway(step));
        assert_eq!(limits.call_time(step), LEAST_CALL_TIME);
        assert_eq!(limits.output_bytes(step), LEAST_OUTPUT_BYTES);
        assert_eq!(limits.call_time(add_body), DEFAULT_CALL_TIME);

        assert_eq!(limits.call_memory_mib(step), 2048);
        limits.note_memory_runaway(step);
        assert_eq!(limits.call_memory_mib(step), 512);
        (0..100).for_each(|_| limits.note_memory_runaway(step));
        assert_eq!(limits.call_memory_mib(step), 64);
        assert_eq!(
            (limits.memory_mib(), limits.call_memory_mib(add_body)),
            (2048, 2048)
        );
    }
}
