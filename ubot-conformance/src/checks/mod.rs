//! Every check, one module for each family of rules.
//!
//! A check is one function that holds its name, its rule, its scene in words and its scene in code.

mod calls;
mod check;
mod determinism;
mod ext;
mod factory;
mod hosted;
mod mixed;
mod neighbours;
mod physics;
mod resources;
mod scene;
pub(crate) mod sequences;
mod shapes;
mod units;
mod variations;

use std::sync::Arc;

use ubot_physics_api::ext::Model;

pub(crate) use check::{Check, ROBOT_FAMILY};
pub(crate) use determinism::state_digest;

/// All checks, whatever the backend: first those that others rest on, in the order in which they
/// are listed here, and then the rest by rule.
pub(crate) fn catalogue() -> Vec<Check> {
    catalogue_with(None)
}

/// The [`catalogue`], and after it the checks on a user's robot, which is legal.
pub(crate) fn catalogue_with(robot: Option<&Arc<Model>>) -> Vec<Check> {
    let mut checks = Vec::new();
    factory::list(&mut checks);
    calls::list(&mut checks);
    units::list(&mut checks);
    scene::list(&mut checks);
    shapes::list(&mut checks);
    determinism::list(&mut checks);
    physics::list(&mut checks);
    mixed::list(&mut checks);
    variations::list(&mut checks);
    hosted::list(&mut checks);
    resources::list(&mut checks);
    ext::list(&mut checks);
    checks.sort_by_cached_key(|check| (!check.foundation).then(|| check.rules[0].place()));
    checks.extend(sequences::checks());
    checks.extend(robot.into_iter().flat_map(ext::robot_checks));
    for (order, check) in checks.iter_mut().enumerate() {
        check.order = order;
    }
    checks
}
