//! UNIT rules: what the numbers in a hand-over and in a state mean.

mod accelerations;
mod impact;
mod inertia;
mod mass;
mod poses;
mod ranges;
mod tensors;
mod velocities;

pub(super) use accelerations::{expect_difference, expect_differences};
pub(super) use impact::Impact;
pub(super) use velocities::expect_velocities_match_poses;

use super::Check;

pub(super) fn list(checks: &mut Vec<Check>) {
    poses::list(checks);
    velocities::list(checks);
    mass::list(checks);
    inertia::list(checks);
    tensors::list(checks);
    ranges::list(checks);
    accelerations::list(checks);
}
