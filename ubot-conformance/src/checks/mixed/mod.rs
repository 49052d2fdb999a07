//! Checks that cross a rule with the conditions that a mistake can hide behind.
//!
//! A `case` combines the features of one `body` and its solver at random, and `search` shrinks one
//! that fails. `flight` judges such cases after their `launch`, and `contact` in a collision. `busy`
//! is one scene with a little of everything, which `disturbances` compares with itself and
//! `readings` judges by its states.

mod body;
mod busy;
mod case;
mod contact;
mod disturbances;
mod flight;
mod launch;
mod readings;
mod search;

pub(super) use busy::Busy;

use super::Check;

pub(super) fn list(checks: &mut Vec<Check>) {
    let mut own = Vec::new();
    flight::list(&mut own);
    contact::list(&mut own);
    disturbances::list(&mut own);
    readings::list(&mut own);
    checks.extend(own.into_iter().map(Check::with_plain_bodies));
}
