//! SCENE rules: the bodies that something else places and moves.

mod capacity;
mod crowds;
mod encounters;
mod identity;
mod lifts;
mod materials;
mod presence;
mod pushers;
mod ranges;
mod removal;
mod reports;
mod riders;
mod teleports;

use super::Check;

pub(super) fn list(checks: &mut Vec<Check>) {
    presence::list(checks);
    crowds::list(checks);
    removal::list(checks);
    identity::list(checks);
    lifts::list(checks);
    pushers::list(checks);
    teleports::list(checks);
    materials::list(checks);
    riders::list(checks);
    reports::list(checks);
    capacity::list(checks);
    ranges::list(checks);
    encounters::list(checks);
}
