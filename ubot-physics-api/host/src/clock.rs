//! One solver's fixed-step clock (HOST-8, HOST-9).

use std::ops::Range;

/// As a fraction of the step. It is half of what `KinematicTracker` takes for rounding, so that the
/// tracker sees no jump of the clock after a step that was ended early.
const SUMMATION_ALLOWANCE: f64 = 5e-7;

/// What a solver's clock has done since the solver was made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClockStats {
    /// The length of the solver's step.
    pub step_seconds: f64,
    /// How many steps have run.
    pub steps: u64,
    /// How many were due, but dropped (HOST-9).
    pub dropped_steps: u64,
    /// The end time of the last step that ran.
    pub last_end_time: Option<f64>,
}

#[derive(Debug, Default)]
pub(crate) struct Clock {
    pub(crate) stats: ClockStats,
    /// `None` while the solver has no body.
    start: Option<f64>,
    /// How many steps since the start have been run or dropped.
    passed: u64,
}

/// The steps of one frame, by their number.
pub(crate) struct DueSteps {
    pub(crate) run: Range<u64>,
    pub(crate) dropped: u64,
}

impl Clock {
    pub(crate) fn stop(&mut self) {
        self.start = None;
        self.passed = 0;
    }

    /// How far `time` is into the next step, in seconds. `None` for a stopped clock.
    pub(crate) fn phase(&self, time: f64) -> Option<f64> {
        self.start
            .map(|_| (time - self.end_time(self.passed)).max(0.0))
    }

    /// Starts again so that `time` has this phase. Frames of the same lengths as those that followed
    /// a save then hold the same numbers of steps (HOST-22).
    pub(crate) fn resume(&mut self, time: f64, phase: Option<f64>) {
        self.start = phase.map(|phase| time - phase);
        self.passed = 0;
    }

    /// Takes the steps that end by `time`, or would but for rounding. Starts a stopped clock.
    pub(crate) fn take_due(&mut self, time: f64, max_steps: u32) -> DueSteps {
        let start = *self.start.get_or_insert(time);
        let deadline = time + self.rounding(start.abs().max(time.abs()));
        let mut last = ((deadline - start) / self.stats.step_seconds) as u64;
        // The division can round either way. The end times themselves decide.
        while self.end_time(last + 1) <= deadline {
            last += 1;
        }
        while self.end_time(last) > deadline {
            last -= 1;
        }
        // End times must rise, also where `resume` has left a step due within rounding.
        if self.stats.last_end_time == Some(time) {
            last = self.passed;
        }
        let due = last - self.passed;
        let count = due.min(max_steps.into());
        let first = self.passed + 1;
        self.passed = last;
        self.stats.dropped_steps += due - count;
        DueSteps {
            run: first..first + count,
            dropped: due - count,
        }
    }

    /// How far apart two ways of computing one time of this magnitude can be: a few ulps, and an
    /// allowance for a frame time that is summed. Never so much that two steps could end together.
    fn rounding(&self, magnitude: f64) -> f64 {
        let step = self.stats.step_seconds;
        (SUMMATION_ALLOWANCE * step + 4.0 * f64::EPSILON * magnitude).min(0.25 * step)
    }

    /// Computed from the integer, so that rounding errors do not accumulate.
    pub(crate) fn end_time(&self, step: u64) -> f64 {
        self.start.unwrap_or_default() + step as f64 * self.stats.step_seconds
    }
}
