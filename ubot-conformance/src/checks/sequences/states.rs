//! What UNIT-6 and DET-1 ask of a state, whatever the body has been through.

use std::collections::BTreeMap;

use ubot_physics_api::{BodyState, DVec3};

use crate::contract::{Failure, Outcome};

/// Expects both accelerations, and returns the linear one.
pub(super) fn expect_accelerations(state: &BodyState, body: u32) -> Outcome<DVec3> {
    match (state.linear_acceleration, state.angular_acceleration) {
        (Some(linear), Some(_)) => Ok(linear),
        (linear, angular) => {
            let scene = format!("Body {body} has been stepped, and `accelerations` is declared.");
            let observed = format!("linear {linear:?}, angular {angular:?}");
            Err(Failure::new("UNIT-6", scene, "both accelerations", observed).into())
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

    /// A call reads either bodies or a model, so the numbers of its links cannot be mistaken.
    pub(super) fn record_links(&mut self, call: usize, links: &[BodyState]) {
        for (link, state) in (0..).zip(links) {
            self.record(call, link, state);
        }
    }

    /// `solver` is the number of the solver that `other` comes from.
    pub(super) fn expect_same(&self, other: &Self, solver: usize) -> Outcome {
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
            "At call {call}. Body or link {body} was read in two solvers that had the same calls. The \
             numbers are position, velocity, angular velocity and rotation."
        );
        let mut failure = Failure::new("DET-1", scene, show(one), show(other));
        failure.solver = Some(solver);
        Err(failure.into())
    }
}
