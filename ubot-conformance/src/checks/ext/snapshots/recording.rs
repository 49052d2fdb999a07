//! The motion of every body over some steps, to compare a rewound run with.

use ubot_physics_api::BodyState;

use crate::checks::ext::fixtures::{advance, motion_of};
use crate::contract::{Because, Outcome};
use crate::lab::{Band, Body, Lab, Quantity, turn_between};

/// The states of the live bodies at some moments.
pub(crate) struct Recording {
    bodies: Vec<Body>,
    /// The lab's time, and each body's state.
    frames: Vec<(f64, Vec<BodyState>)>,
}

/// A state in a run that is repeated, and in the first run.
type Pair = [BodyState; 2];

/// A time, and the bodies' states then.
type Frame = (f64, Vec<BodyState>);

type Difference = (&'static str, &'static str, fn(&Pair) -> f64, &'static str);

/// Each with the cause if it is the first to differ right after `restore`.
const DIFFERENCES: [Difference; 4] = [
    (
        "position",
        "m",
        |[a, b]| a.pose.position.distance(b.pose.position),
        "The poses are not restored, or `body_state` reports cached ones.",
    ),
    (
        "rotation",
        "rad",
        |[a, b]| turn_between(a.pose.rotation, b.pose.rotation).length(),
        "The rotations are not restored.",
    ),
    (
        "velocity",
        "m/s",
        |[a, b]| a.linear_velocity.distance(b.linear_velocity),
        "The linear velocities are not restored.",
    ),
    (
        "spin",
        "rad/s",
        |[a, b]| a.angular_velocity.distance(b.angular_velocity),
        "The angular velocities are not restored.",
    ),
];

/// How far each difference may be from zero without `deterministic`. It covers an engine that
/// loses its warm start, in motion that is not chaotic.
const SIMILAR: [f64; 4] = [0.01, 0.03, 0.2, 0.5];

/// The same for a state that is only stored and read back.
const UNCHANGED: [f64; 4] = [1e-4; 4];

impl Recording {
    /// The present states alone.
    pub(crate) fn now(lab: &mut Lab) -> Outcome<Self> {
        let mut recording = Self {
            bodies: lab.live_bodies(),
            frames: Vec::new(),
        };
        recording.add_frame(lab)?;
        Ok(recording)
    }

    /// Runs this many steps, and records the states after each.
    pub(crate) fn of(lab: &mut Lab, steps: u64) -> Outcome<Self> {
        let mut recording = Self {
            bodies: lab.live_bodies(),
            frames: Vec::new(),
        };
        for _ in 0..steps {
            advance(lab, 1)?;
            recording.add_frame(lab)?;
        }
        Ok(recording)
    }

    fn add_frame(&mut self, lab: &mut Lab) -> Outcome {
        let states = self
            .bodies
            .iter()
            .map(|body| Ok(motion_of(&lab.state(*body)?)));
        let states = states.collect::<Outcome<_>>()?;
        self.frames.push((lab.time(), states));
        Ok(())
    }

    /// Expects the solver to report these states now, as it has to right after `restore`.
    pub(crate) fn expect_restored(&self, lab: &mut Lab) -> Outcome {
        let now = Self::now(lab)?;
        for (index, difference) in DIFFERENCES.iter().enumerate() {
            self.expect_within(lab, &now, difference, |size| {
                UNCHANGED[index] * (1.0 + 0.01 * size)
            })
            .because(difference.3)?;
        }
        Ok(())
    }

    /// Runs as many steps again, and expects the same motion, as exactly as the backend promises.
    pub(crate) fn expect_repeated(&self, lab: &mut Lab) -> Outcome {
        match lab.declared.deterministic {
            true => self.expect_identical(lab),
            false => self.expect_similar(lab),
        }
    }

    /// Runs as many steps again, and expects about the same motion.
    pub(crate) fn expect_similar(&self, lab: &mut Lab) -> Outcome {
        let again = Self::of(lab, self.frames.len() as u64)?;
        let mut limits = DIFFERENCES.iter().zip(SIMILAR);
        limits.try_for_each(|(difference, limit)| {
            self.expect_within(lab, &again, difference, |size| limit + 1e-5 * size)
        })
    }

    /// Runs as many steps again, and expects the same bits.
    pub(crate) fn expect_identical(&self, lab: &mut Lab) -> Outcome {
        let again = Self::of(lab, self.frames.len() as u64)?;
        let mut frames = self.frames.iter().zip(&again.frames);
        let Some(first_wrong) = frames.position(|(first, again)| first.1 != again.1) else {
            return Ok(());
        };
        let mut states = self.frames[first_wrong]
            .1
            .iter()
            .zip(&again.frames[first_wrong].1);
        let is_frozen =
            |it: &BodyState| it.linear_velocity.length() + it.angular_velocity.length() == 0.0;
        let cause = if states.any(|(first, again)| is_frozen(first) != is_frozen(again)) {
            "Bodies fall asleep or wake at another time. Save their sleep states and timers."
        } else {
            "The snapshot lacks some of the solver's state, such as its warm-starting impulses, \
             its cached contacts or their order."
        };
        let outcome = DIFFERENCES
            .iter()
            .try_for_each(|it| self.expect_within(lab, &again, it, |_| 0.0));
        let step = first_wrong + 1;
        outcome.because(cause).amend(|failure| {
            failure.observed += &format!(", and step {step} is the first that differs")
        })?;
        lab.require(
            false,
            "the same bits in every state",
            format!("other accelerations or last bits in step {step}"),
        )
        .because("The velocities from which the accelerations are computed are not saved.")
    }

    /// Plots the greatest difference among the bodies. `limit` gets their distance from the origin.
    fn expect_within(
        &self,
        lab: &Lab,
        again: &Self,
        difference: &Difference,
        limit: impl Fn(f64) -> f64,
    ) -> Outcome {
        let &(what, unit, measure, _) = difference;
        let greatest = |(first, again): (&Frame, &Frame)| {
            let pairs = again
                .1
                .iter()
                .zip(&first.1)
                .map(|(a, b)| measure(&[a.clone(), b.clone()]));
            (again.0, pairs.fold(0.0, f64::max))
        };
        let points: Vec<(f64, f64)> = self
            .frames
            .iter()
            .zip(&again.frames)
            .map(greatest)
            .collect();
        let states = self.frames.iter().flat_map(|(_, states)| states);
        let size = states
            .map(|it| it.pose.position.length())
            .fold(0.0, f64::max);
        let quantity = Quantity::reading(
            format!("difference in {what} from the saved run"),
            unit,
            |it: &f64| *it,
        );
        let series = quantity.over(points.iter().map(|(time, value)| (*time, value)));
        lab.expect_series(0.0, &series, |_| Band::at_most(limit(size)))
    }
}
