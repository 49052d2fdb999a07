//! Free flight against its closed form, and the search for the mistake that explains a miss.

use ubot_physics_api::{BodyDesc, BodyState, DQuat, DVec3, Shape};

use super::props::{self, Place, SPOT, THROW};
use super::{Band, Body, Lab, Quantity, Sample, diagnosis, number, tolerance};
use crate::contract::{Because, Outcome};

const DAMPED: &str = "The body gains less speed with each step. Damping or a speed limit takes \
                      more than must rules overlook: turn it off, or use a shorter step.";

const UNMOVED: &str = "The body has not moved since its hand-over. It may have been added asleep \
                       or left out of the simulation, or `body_state` may return a copy that no \
                       step updates.";

/// x(t) = start + velocity t + gravity t² / 2, sampled every `step` seconds.
#[derive(Clone, Copy)]
struct Flight {
    start: DVec3,
    velocity: DVec3,
    gravity: DVec3,
    step: f64,
}

impl Flight {
    fn position_at(&self, time: f64) -> DVec3 {
        self.start + self.velocity * time + self.gravity * (time * time / 2.0)
    }

    fn velocity_at(&self, time: f64) -> DVec3 {
        self.velocity + self.gravity * time
    }

    /// Tolerances are per axis, so that the wide one along gravity hides nothing across it.
    fn position_band(&self, axis: usize, time: f64, slack: f64) -> Band {
        let travel = self.velocity.abs() * time + self.gravity.abs() * (time * time / 2.0);
        // Either kind of Euler is g t dt / 2 off, one ahead and one behind.
        let euler = 0.55 * self.gravity[axis].abs() * time * self.step;
        let size = (self.start.abs() + travel).max_element();
        let rounding = tolerance::rounding(size, (time / self.step) as u64);
        Band::around(
            self.position_at(time)[axis],
            slack * travel[axis] + euler + rounding,
        )
    }

    fn velocity_band(&self, axis: usize, time: f64, slack: f64) -> Band {
        let size = self.velocity.abs() + self.gravity.abs() * time;
        let rounding = tolerance::rounding(size.max_element(), (time / self.step) as u64);
        Band::around(self.velocity_at(time)[axis], slack * size[axis] + rounding)
    }

    fn fits_position(&self, state: &BodyState, time: f64, slack: f64) -> bool {
        (0..3).all(|axis| {
            self.position_band(axis, time, slack)
                .holds(state.pose.position[axis])
        })
    }

    fn fits_velocity(&self, state: &BodyState, time: f64, slack: f64) -> bool {
        (0..3).all(|axis| {
            self.velocity_band(axis, time, slack)
                .holds(state.linear_velocity[axis])
        })
    }

    fn fits(&self, state: &BodyState, time: f64, slack: f64) -> bool {
        self.fits_position(state, time, slack) && self.fits_velocity(state, time, slack)
    }

    /// The rule and the mistake that would give `state` at `time`, if one of the usual ones does.
    fn explain(&self, state: &BodyState, time: f64) -> Option<(&'static str, String)> {
        const SLACK: f64 = 0.02;
        let moved = state.pose.position - self.start;
        let (velocity, right_velocity) = (state.linear_velocity, self.velocity_at(time));
        if moved.length() < 1e-3 * self.position_at(time).distance(self.start).min(1.0) {
            let cause = match velocity == self.velocity || velocity == DVec3::ZERO {
                true => UNMOVED,
                false => {
                    "The velocity changes, but `body_state` returns a pose that no step updates."
                }
            };
            return Some(("UNIT-1", cause.to_owned()));
        }
        if self.fits(state, time, 0.002) {
            return None;
        }
        for (shift, when) in [(-self.step, "before"), (self.step, "after")] {
            let fit = |test: fn(&Self, &BodyState, f64, f64) -> bool| {
                let on_time = test(self, state, time, 0.002);
                (on_time, on_time || test(self, state, time + shift, 0.002))
            };
            let (position, velocity) = (fit(Self::fits_position), fit(Self::fits_velocity));
            if position.1 && velocity.1 {
                let what = match (position.0, velocity.0) {
                    (true, _) => "velocity",
                    (_, true) => "pose",
                    _ => "state",
                };
                let cause = format!("The {what} is that of one step {when} the step's end.");
                return Some(("CALL-5", cause));
            }
        }
        if let Some(ratio) = self.pace(state, time, SLACK) {
            let cause = format!(
                "Each step advances by {} times `step_seconds`.",
                number((ratio * 100.0).round() / 100.0)
            );
            return Some(("CALL-5", cause));
        }
        if self.fits_position(state, time, SLACK) {
            let cause = diagnosis::of_vector("linear velocity", right_velocity, velocity)?;
            return Some(("UNIT-2", cause));
        }
        if self.fits_velocity(state, time, SLACK) {
            let right = self.position_at(time) - self.start;
            return Some((
                "UNIT-1",
                diagnosis::of_vector("change of position", right, moved)?,
            ));
        }
        let thrown = velocity - self.gravity * time;
        let with_that_throw = Self {
            velocity: thrown,
            ..*self
        };
        if with_that_throw.fits(state, time, SLACK) {
            let cause = diagnosis::of_vector("hand-over velocity", self.velocity, thrown)?;
            return Some(("UNIT-3", cause));
        }
        let gravity = (velocity - self.velocity) / time;
        if (Self { gravity, ..*self }).fits(state, time, SLACK) {
            return Some(("UNIT-3", diagnosis::of_gravity(self.gravity, gravity)));
        }
        None
    }

    /// How fast time would have to pass to give `state`, if that alone explains it.
    fn pace(&self, state: &BodyState, time: f64, slack: f64) -> Option<f64> {
        let along = |change: DVec3, rate: DVec3| change.dot(rate) / rate.length_squared();
        let elapsed = match self.gravity {
            DVec3::ZERO => along(state.pose.position - self.start, self.velocity),
            gravity => along(state.linear_velocity - self.velocity, gravity),
        };
        let ratio = elapsed / time;
        let paced = Self {
            step: self.step * ratio,
            ..*self
        };
        // From rest, a wrong step looks like wrong gravity unless the position rules that out.
        let only_pace = !(Self {
            gravity: self.gravity * ratio,
            ..*self
        })
        .fits(state, time, slack);
        (ratio > 0.0 && only_pace && paced.fits(state, elapsed, slack)).then_some(ratio)
    }
}

/// The rotation vector, in world axes, that takes `from` to `to` the short way.
pub(crate) fn turn_between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.conjugate();
    let (axis, cosine) = (turn.xyz() * turn.w.signum(), turn.w.abs());
    axis.normalize_or_zero() * 2.0 * axis.length().atan2(cosine)
}

impl Lab {
    /// The steps of a short flight: a quarter of a second, but at least three.
    pub(crate) fn flight_steps(&self) -> u64 {
        self.steps_in(0.25, 3)
    }

    /// The steps between two events of a longer flight.
    pub(crate) fn steps_between_events(&self) -> u64 {
        self.steps_in(0.05, 1).min(100)
    }

    /// The place of one of many test bodies that fly side by side.
    pub(crate) fn lane(&self, index: usize) -> DVec3 {
        let (column, row) = ((index % 4) as f64, (index / 4) as f64);
        SPOT + DVec3::new(-column, row, 0.1 * column) * self.clearance()
    }

    /// Hands over a test body. A plain one is thrown horizontally and away from all other lanes.
    pub(crate) fn throw_test_body(&mut self, position: DVec3) -> Outcome<Body> {
        let mut desc = self.test_body(position)?;
        if self.probe.is_none() {
            desc.linear_velocity = THROW;
        }
        self.add(desc)
    }

    /// The state of a body in a run that another is compared with. The comparison would prove
    /// nothing if the body had not moved.
    pub(crate) fn control_state(&mut self, body: Body) -> Outcome<BodyState> {
        let (state, start) = (self.state(body)?, self.handed_over(body));
        let moved = state.pose != start.pose || state.linear_velocity != start.linear_velocity;
        self.require(moved, "the body moves", "it keeps its hand-over state")
            .blaming("UNIT-1")?;
        Ok(state)
    }

    /// Steps without updates, and reads every body after each step.
    pub(crate) fn fly(&mut self, steps: u64) -> Outcome {
        for _ in 0..steps {
            self.step()?;
            self.read_all()?;
        }
        Ok(())
    }

    /// A thrown box that tumbles about a centre of mass off its origin, so that every part of its
    /// state changes.
    pub(crate) fn tumbling_block(&self, position: DVec3) -> BodyDesc {
        let block = Shape::cuboid(props::CRATE).at(DVec3::new(0.4, -0.3, 0.2));
        props::body(block)
            .at(position)
            .turned(props::askew())
            .with_linear_velocity(THROW)
            .with_angular_velocity(self.gentle_spin(DVec3::new(1.0, -2.0, 1.5)))
    }

    /// A spin in the direction of `axis` that is gentle at this step, in rad/s.
    pub(crate) fn gentle_spin(&self, axis: DVec3) -> DVec3 {
        axis.normalize() * (0.08 / self.step).min(2.5)
    }

    fn flight(&self, body: Body) -> Flight {
        let start = self.handed_over(body);
        let drive = self.drive_speed().map(|speed| DVec3::NEG_Z * speed);
        Flight {
            start: start.pose.position,
            velocity: drive.unwrap_or(start.linear_velocity),
            gravity: drive.map_or(self.world.gravity, |_| DVec3::ZERO),
            step: self.step,
        }
    }

    /// The seconds for which the body has been stepped.
    pub(crate) fn age(&self, body: Body) -> f64 {
        (self.steps - self.own(body).added_after) as f64 * self.step
    }

    /// Where a body that has met nothing should be by now.
    pub(crate) fn ballistic_position(&self, body: Body) -> DVec3 {
        self.flight(body).position_at(self.age(body))
    }

    /// Every state that was read lies on the parabola from the hand-over. The body's centre of mass
    /// has to be at its origin, unless it does not spin.
    pub(crate) fn expect_ballistic(&mut self, body: Body) -> Outcome {
        let outcome = self.expect_parabola(body, self.slack_curve());
        self.explained(body, outcome)
    }

    /// Like [`Self::expect_ballistic`], with no diagnosis. `slack` returns the share of the motion
    /// that may be lost after some seconds.
    pub(crate) fn expect_parabola(&mut self, body: Body, slack: impl Fn(f64) -> f64) -> Outcome {
        let flight = self.flight(body);
        let born = self.time() - self.age(body);
        [2, 0, 1].into_iter().try_for_each(|axis| {
            self.expect_curve(born, body, &Quantity::velocity(axis), |time| {
                flight.velocity_band(axis, time - born, slack(time - born))
            })?;
            self.expect_curve(born, body, &Quantity::position(axis), |time| {
                flight.position_band(axis, time - born, slack(time - born))
            })
        })
    }

    /// Sets a failure's rule and cause from the mistake that reproduces the body's flight.
    pub(crate) fn explained(&self, body: Body, outcome: Outcome) -> Outcome {
        let (Err(_), Some(last)) = (&outcome, self.trace(body).last()) else {
            return outcome;
        };
        match self.flight(body).explain(&last.state, self.age(body)) {
            // The numbers do not tell which of its mistakes it is.
            Some((rule, cause)) if cause == UNMOVED => outcome.because(cause).blaming(rule),
            // UNIT-3 does not bind a backend without plain bodies.
            Some(("UNIT-3", cause)) if self.probe.is_some() => outcome.measured(cause),
            Some((rule, cause)) => outcome.measured(cause).blaming(rule),
            None => outcome.or_because(self.seems_damped(body).then_some(DAMPED)),
        }
    }

    /// Whether a plain body gained clearly less of gravity in its last step than in its second.
    fn seems_damped(&self, body: Body) -> bool {
        let gain = |pair: &[Sample]| {
            let change = pair[1].state.linear_velocity - pair[0].state.linear_velocity;
            change.dot(self.world.gravity) / (pair[1].steps - pair[0].steps) as f64
        };
        let mut gains = self.trace(body).windows(2).map(gain);
        match (&self.probe, gains.next(), gains.next_back()) {
            (None, Some(early), Some(last)) => (0.0..0.85 * early).contains(&last),
            _ => false,
        }
    }
}
