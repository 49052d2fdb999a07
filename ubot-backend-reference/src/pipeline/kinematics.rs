//! Kinematic bodies move their proxies, and wake the bodies that overlap them.

use super::broad_phase::fatten;
use crate::state::{BodyId, Params, State};

/// Returns the greatest travel of a kinematic body in this tick, in metres.
pub(super) fn move_kinematics(state: &mut State, params: &Params) -> f64 {
    let mut greatest = 0.0_f64;
    while let Some(index) = state.moved_kinematics.pop() {
        let kinematics = &mut state.bodies.kinematics;
        let obstacle = &kinematics[index];
        greatest = greatest.max(obstacle.travel);
        let at_end = obstacle.collider.bounds_at(&obstacle.pose);
        if kinematics.proxies.get(index).contains(&at_end) {
            state.wake_neighbours(BodyId::Kinematic(index));
            continue;
        }
        let swept = at_end.union(&obstacle.collider.bounds_at(&obstacle.start));
        let velocity = (obstacle.pose.position - obstacle.start.position) / params.tick;
        kinematics.proxies.set(index, fatten(&swept, velocity));
        state.add_pairs_with(BodyId::Kinematic(index));
    }
    greatest
}
