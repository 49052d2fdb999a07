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
        if obstacle.clearance > 0.0 {
            state.wake_neighbours(BodyId::Kinematic(index));
            continue;
        }
        let at_end = obstacle.collider.bounds_at(&obstacle.pose);
        let clearance = kinematics.proxies.get(index).clearance_around(&at_end);
        if clearance >= 0.0 {
            kinematics[index].clearance = clearance;
            state.wake_neighbours(BodyId::Kinematic(index));
            continue;
        }
        let swept = at_end.union(&obstacle.collider.bounds_at(&obstacle.start));
        let velocity = (obstacle.pose.position - obstacle.start.position) / params.tick;
        let proxy = fatten(&swept, velocity);
        kinematics[index].clearance = proxy.clearance_around(&at_end);
        kinematics.proxies.set(index, proxy);
        state.add_pairs_with(BodyId::Kinematic(index));
    }
    greatest
}
