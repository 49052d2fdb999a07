//! What CALL-3, UNIT-6 and DET-1 ask of a state, whatever the body has been through.

use std::collections::BTreeMap;

use ubot_physics_api::{BodyState, DVec3};

use super::sequence::{Body, BodyShape};
use crate::contract::{Failure, Outcome};

/// How far a quaternion's length may be from 1. It allows for `f32`.
const UNIT_LENGTH: f64 = 1e-3;
/// How far a state may be from the hand-over state, in metres, radians, m/s and rad/s.
const HAND_OVER: f64 = 0.01;

pub(super) fn expect_none(state: Option<BodyState>, why: impl FnOnce() -> String) -> Outcome {
    match state {
        Some(state) => Err(Failure::new("CALL-3", why(), "no state", describe(&state)).into()),
        None => Ok(()),
    }
}

pub(super) fn expect_hand_over(state: Option<BodyState>, body: &Body) -> Outcome {
    let given = BodyState::new(body.pose(), body.velocity.into(), body.spin.into());
    let is_as_given = |state: &BodyState| {
        let keeps_velocities = state.linear_velocity.distance(given.linear_velocity) < HAND_OVER
            && state.angular_velocity.distance(given.angular_velocity) < HAND_OVER;
        state.pose.position.distance(given.pose.position) < HAND_OVER
            && state.pose.rotation.normalize().angle_between(given.pose.rotation) < HAND_OVER
            // A driven probe may have been set going already.
            && (keeps_velocities || body.shape == BodyShape::Probe)
    };
    match state.filter(|state| !is_as_given(state)) {
        Some(state) => {
            let scene = format!("Body {} has been added since the last step.", body.body);
            let expected = format!("no state, or {}", describe(&given));
            Err(Failure::new("CALL-3", scene, expected, describe(&state)).into())
        }
        None => Ok(()),
    }
}

pub(super) fn expect_sound(state: Option<BodyState>, body: u32) -> Outcome<BodyState> {
    let is_sound = |state: &BodyState| {
        state.pose.position.is_finite()
            && state.linear_velocity.is_finite()
            && state.angular_velocity.is_finite()
            && (state.pose.rotation.length() - 1.0).abs() <= UNIT_LENGTH
    };
    let observed = match state {
        Some(state) if is_sound(&state) => return Ok(state),
        Some(state) => describe(&state),
        None => "no state".to_owned(),
    };
    let scene = format!("Body {body} is live and has been stepped.");
    Err(Failure::new(
        "CALL-3",
        scene,
        "a finite state with a unit quaternion",
        observed,
    )
    .into())
}

/// Gives the linear one.
pub(super) fn expect_accelerations(state: &BodyState, body: u32) -> Outcome<DVec3> {
    match (state.linear_acceleration, state.angular_acceleration) {
        (Some(linear), Some(angular)) if linear.is_finite() && angular.is_finite() => Ok(linear),
        (linear, angular) => {
            let scene = format!("Body {body} has been stepped, and `accelerations` is declared.");
            let observed = format!("linear {linear:?}, angular {angular:?}");
            Err(Failure::new("UNIT-6", scene, "two finite accelerations", observed).into())
        }
    }
}

/// The exact states that were read, by call and body. Handles may differ between two solvers.
#[derive(Default)]
pub(super) struct Bits(BTreeMap<(usize, u32), Vec<u64>>);

impl Bits {
    pub(super) fn record(&mut self, call: usize, body: u32, state: &BodyState) {
        let vectors = [
            state.pose.position,
            state.linear_velocity,
            state.angular_velocity,
        ];
        let numbers = vectors.into_iter().flat_map(|vector| vector.to_array());
        let numbers = numbers.chain(state.pose.rotation.to_array());
        self.0
            .insert((call, body), numbers.map(f64::to_bits).collect());
    }

    pub(super) fn expect_same(&self, other: &Self) -> Outcome {
        let mut pairs = self
            .0
            .iter()
            .filter_map(|(read, one)| Some((read, one, other.0.get(read)?)));
        let Some(((call, body), one, other)) = pairs.find(|(_, one, other)| one != other) else {
            return Ok(());
        };
        let show = |bits: &[u64]| {
            format!(
                "{:?}",
                Vec::from_iter(bits.iter().copied().map(f64::from_bits))
            )
        };
        let scene = format!(
            "At call {call}: Body {body} was read in two solvers that had the same calls. The \
             numbers are position, velocity, angular velocity and rotation."
        );
        Err(Failure::new("DET-1", scene, show(one), show(other)).into())
    }
}

fn describe(state: &BodyState) -> String {
    format!(
        "position {:.3} m, rotation {:.3}, velocity {:.3} m/s, angular velocity {:.3} rad/s",
        state.pose.position, state.pose.rotation, state.linear_velocity, state.angular_velocity
    )
}
