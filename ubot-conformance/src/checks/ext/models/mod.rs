//! `models`: the MODEL, JOINT and DRIVE rules, and the checks on a user's own robot.
//!
//! Expected values are closed forms, or come from [`crate::dynamics`], which shares no code with the API
//! or a backend. The tolerances admit engines that join free bodies, at a step of 1/240 s.

mod collisions;
mod drives;
#[cfg(test)]
mod dynamics_tests;
mod effort_limits;
mod inertia;
mod instances;
mod joint_forces;
mod joints;
mod quality;
mod robot;
pub(super) mod specimens;
mod states;
pub(super) mod trial;

pub(in crate::checks) use self::robot::robot_checks;
use crate::checks::Check;

pub(super) fn list(checks: &mut Vec<Check>) {
    instances::list(checks);
    joints::list(checks);
    states::list(checks);
    drives::list(checks);
    inertia::list(checks);
    joint_forces::list(checks);
    effort_limits::list(checks);
    collisions::list(checks);
    quality::list(checks);
}
