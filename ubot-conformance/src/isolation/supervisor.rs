//! Holds a running child to its limits.

use std::time::{Duration, Instant};
use std::{io, thread};

use super::child::SAMPLE_PERIOD;
use super::mailbox::{Mailbox, Sample};
use super::output::Output;
use super::{Callbacks, Death, DeathKind, Limits, Process};

/// The pipe closes a moment before the process has exited. The pause doubles from here.
const FIRST_PAUSE: Duration = Duration::from_micros(25);

const WAS_CUT: &str = " The limit was cut, as an earlier call had run away.";

/// Waits until the child exits, or returns the limit that it passed.
pub(super) fn supervise(
    process: &mut Process,
    mailbox: &Mailbox,
    output: &Output,
    limits: &Limits,
) -> io::Result<Option<Death>> {
    let mut progress = Progress::new();
    let mut pause = FIRST_PAUSE;
    loop {
        if output.wait_for_close(SAMPLE_PERIOD) {
            thread::sleep(pause);
            pause = (pause * 2).min(SAMPLE_PERIOD);
        }
        if process.has_exited()? {
            return Ok(None);
        }
        let memory_mib = process.memory_bytes().unwrap_or(0) >> 20;
        progress.update(mailbox.sample()?, memory_mib);
        let breach = progress
            .memory_breach(memory_mib, limits)
            .or_else(|| progress.output_breach(output.total_bytes(), limits))
            .or_else(|| progress.time_breach(limits));
        if breach.is_some() {
            return Ok(breach);
        }
    }
}

/// What the parent has seen of a running child.
struct Progress {
    started: Instant,
    sample: Sample,
    /// When the sample last changed.
    changed: Instant,
    memory_mib_at_change: u64,
    /// The last callbacks that any sample showed.
    last_running: Callbacks,
}

impl Progress {
    fn new() -> Self {
        let now = Instant::now();
        Self {
            started: now,
            sample: Sample::default(),
            changed: now,
            memory_mib_at_change: 0,
            last_running: Callbacks::default(),
        }
    }

    fn update(&mut self, sample: Sample, memory_mib: u64) {
        if sample != self.sample {
            self.sample = sample;
            self.changed = Instant::now();
            self.memory_mib_at_change = memory_mib;
        }
        if !sample.running.is_empty() {
            self.last_running = sample.running;
        }
    }

    fn memory_breach(&self, memory_mib: u64, limits: &Limits) -> Option<Death> {
        let during = self.last_running;
        let (limit, call_limit) = (
            limits.memory_mib(),
            limits.call_memory_mib(self.sample.running),
        );
        let message = if memory_mib > limit {
            format!(
                "The backend passed the memory limit of {limit} MiB {during}. If it needs that \
                 much, raise the limit."
            )
        } else if memory_mib.saturating_sub(self.memory_mib_at_change) > call_limit {
            format!(
                "The backend passed the memory limit of {call_limit} MiB for one call \
                 {during}.{WAS_CUT}"
            )
        } else {
            return None;
        };
        limits.note_memory_runaway(during);
        Some(Death::new(DeathKind::Crashed, during, message))
    }

    fn output_breach(&self, printed_bytes: u64, limits: &Limits) -> Option<Death> {
        let during = self.last_running;
        let limit = limits.output_bytes(during);
        (printed_bytes > limit).then(|| {
            let message = format!(
                "The backend flooded its output {during}: over {} MiB.",
                limit >> 20
            );
            self.runaway(DeathKind::Crashed, message, limits)
        })
    }

    fn time_breach(&self, limits: &Limits) -> Option<Death> {
        let during = self.last_running;
        let (elapsed, stalled) = (self.started.elapsed(), self.changed.elapsed());
        let out_of_time = elapsed > limits.job_time();
        // A call that has had most of the job's time is the reason why that ran out.
        let stuck = stalled > limits.call_time(during) || (out_of_time && stalled > elapsed / 2);
        if stuck && !self.sample.running.is_empty() {
            let seconds = stalled.as_secs_f64();
            let message = format!("The backend hung {during}: no return after {seconds:.1} s.");
            return Some(self.runaway(DeathKind::Hung, message, limits));
        }
        out_of_time.then(|| {
            let seconds = limits.job_time().as_secs_f64();
            let message = format!(
                "The check passed its time limit of {seconds} s, with the backend last seen \
                 {during}. If it is only slow, optimise the build or raise the limit."
            );
            Death::new(DeathKind::TooSlow, during, message)
        })
    }

    fn runaway(&self, kind: DeathKind, mut message: String, limits: &Limits) -> Death {
        if limits.is_cut(self.last_running) {
            message += WAS_CUT;
        }
        limits.note_runaway(self.last_running);
        Death::new(kind, self.last_running, message)
    }
}
