//! PHYS rules: the quality of the physics. All of them are advice.

mod encounters;
mod flight;
mod materials;
mod surfaces;
mod walls;

use super::Check;

pub(super) fn list(checks: &mut Vec<Check>) {
    let mut own = Vec::new();
    flight::list(&mut own);
    surfaces::list(&mut own);
    materials::list(&mut own);
    walls::list(&mut own);
    encounters::list(&mut own);
    // A backend's own model may have drag, motors and wheels, so only plain bodies are judged.
    checks.extend(own.into_iter().map(Check::with_plain_bodies));
}
