//! SCENE rules: the bodies that something else places and moves.

mod identity;
mod lookalikes;
mod materials;
mod motion;
mod presence;
mod pushers;
mod reports;
mod riders;

use super::Check;

pub(super) fn list(checks: &mut Vec<Check>) {
    presence::list(checks);
    identity::list(checks);
    lookalikes::list(checks);
    motion::list(checks);
    pushers::list(checks);
    materials::list(checks);
    riders::list(checks);
    reports::list(checks);
}
