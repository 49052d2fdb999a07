//! CALL rules: what each callback owes, in every legal order.

mod handles;
mod illegal_input;
mod lifetime;
mod orders;
mod ranges;
mod steps;

pub(super) use handles::refusable_bodies;
pub(super) use illegal_input::illegal_variants;

use super::Check;

pub(super) fn list(checks: &mut Vec<Check>) {
    steps::list(checks);
    handles::list(checks);
    orders::list(checks);
    ranges::list(checks);
    lifetime::list(checks);
    illegal_input::list(checks);
}
