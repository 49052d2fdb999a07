//! Compares a reported state with what its track allows.

use ubot_physics_api::BodyState;
use ubot_physics_api::glam::DVec3;

use super::blame::Suspect;
use super::bounds::Bounds;
use super::tolerances::*;
use super::track::{Phase, Setting, Track};
use crate::contract::Failure;

/// A quantity that lies outside its range.
pub(super) struct Miss {
    /// The rule that it breaks if nothing more specific is suspected.
    rule: &'static str,
    expected: String,
    observed: String,
}

impl Miss {
    pub(super) fn failure(self, scene: String, suspect: Option<Suspect>) -> Failure {
        match suspect.map(Suspect::rule_and_cause) {
            Some((rule, cause)) => {
                Failure::new(rule, scene, self.expected, self.observed).because(cause)
            }
            None => Failure::new(self.rule, scene, self.expected, self.observed),
        }
    }
}

pub(super) fn expect(
    rule: &'static str,
    name: &str,
    unit: &str,
    range: Bounds,
    observed: DVec3,
) -> Result<(), Miss> {
    if range.holds(observed) {
        return Ok(());
    }
    Err(Miss {
        rule,
        expected: format!("{name} {range} {unit}"),
        observed: format!("{name} {observed:.3} {unit}"),
    })
}

impl Track {
    /// The body's phase, as the predicate of a sentence about it.
    pub(super) fn doing(&self) -> &'static str {
        match self.phase {
            Phase::Flying(_) => "touches nothing",
            Phase::Landing { .. } => "has been dropped on a floor",
            Phase::Resting { .. } => "has had time to come to rest on a floor",
        }
    }

    pub(super) fn likeliest_suspect(&self) -> Option<Suspect> {
        match self.phase {
            Phase::Flying(_) => self.suspect,
            Phase::Landing { on, .. } | Phase::Resting { on } => self.suspect.max(on.suspect),
        }
    }

    pub(super) fn judge(&self, state: &BodyState, setting: Setting) -> Result<(), Miss> {
        let (position, velocity) = (state.pose.position, state.linear_velocity);
        let positions = self.position.grown(POSITION);
        let velocities = self.velocity.grown_by(self.velocity_slack(setting));
        match self.phase {
            Phase::Landing { .. } => expect("SCENE-1", "position", "m", positions, position)?,
            Phase::Resting { .. } => {
                expect("SCENE-1", "position", "m", positions, position)?;
                expect("SCENE-1", "velocity", "m/s", velocities, velocity)?;
            }
            Phase::Flying(_) => {
                expect("UNIT-3", "velocity", "m/s", velocities, velocity)?;
                expect("UNIT-1", "position", "m", positions, position)?;
                self.judge_turning(state)?;
            }
        }
        Ok(())
    }

    /// Narrows the bounds around a state that has passed, so that they do not widen for ever.
    pub(super) fn learn(&mut self, state: &BodyState, setting: Setting) {
        let is_flying_strictly =
            matches!(self.phase, Phase::Flying(flight) if flight.strict_steps > 0);
        let is_wide = |range: Bounds| (range.high - range.low).max_element() > WIDE_RANGE;
        if matches!(self.phase, Phase::Landing { .. }) {
            return;
        }
        // A read that narrows the bounds may only make a fault visible. If a read that narrows nothing
        // is needed for the fault, the read is its cause.
        if !is_wide(self.position) && !is_wide(self.velocity) {
            self.suspect = Some(Suspect::Read);
            return;
        }
        self.suspect = None;
        self.position = self
            .position
            .narrowed_to(Bounds::at(state.pose.position).grown(POSITION));
        if is_flying_strictly {
            let seen = Bounds::at(state.linear_velocity).grown_by(self.velocity_slack(setting));
            self.velocity = self.velocity.narrowed_to(seen);
        }
    }

    /// In free flight, the acceleration is gravity's.
    pub(super) fn judge_acceleration(&self, observed: DVec3, setting: Setting) -> Result<(), Miss> {
        if !matches!(self.phase, Phase::Flying(flight) if flight.strict_steps > 1) {
            return Ok(());
        }
        let drag = DAMPING * self.velocity.magnitudes().length();
        let slack = ACCELERATION + drag + 2.0 * self.velocity_noise(setting) / setting.step;
        let gravity = Bounds::at(setting.gravity);
        let range = gravity.or(gravity.times(1.0 - VELOCITY_AGE)).grown(slack);
        expect("UNIT-6", "acceleration", "m/s²", range, observed)
    }

    fn judge_turning(&self, state: &BodyState) -> Result<(), Miss> {
        if let Some(spin) = self.spin {
            let range = spin.grown(VELOCITY);
            expect(
                "UNIT-3",
                "angular velocity",
                "rad/s",
                range,
                state.angular_velocity,
            )?;
        }
        match self.rotation {
            Some(rotation) if rotation.angle_between(state.pose.rotation.normalize()) > ANGLE => {
                Err(Miss {
                    rule: "UNIT-1",
                    expected: format!("rotation {rotation:.3} as handed over, within {ANGLE} rad"),
                    observed: format!("rotation {:.3}", state.pose.rotation),
                })
            }
            _ => Ok(()),
        }
    }

    fn velocity_slack(&self, setting: Setting) -> DVec3 {
        setting.gravity.abs() * setting.step * VELOCITY_AGE
            + VELOCITY
            + self.velocity_noise(setting)
    }

    /// The rounding of a velocity that is taken from two `f32` positions.
    fn velocity_noise(&self, setting: Setting) -> f64 {
        self.position.magnitudes().max_element() * ROUNDING / setting.step
    }
}
