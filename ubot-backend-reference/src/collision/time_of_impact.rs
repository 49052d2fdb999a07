//! The time of impact of two convex shapes in linear motion, by conservative advancement.
//!
//! The signed distance d(t) is convex, so Newton's method never steps past its first root, and once
//! d rises it will not fall again. A face takes one step, and a graze about twenty.

use ubot_physics_api::DVec3;

use super::separation::Separation;

/// How deep a ray or a cast shape may graze a surface without hitting it, in metres.
pub(super) const CAST_TOLERANCE: f64 = 1e-9;
const MAX_STEPS: usize = 40;

/// The first contact on a path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    /// When the surfaces touch.
    pub(crate) time: f64,
    /// When the overlap has reached the tolerance, which rules out a graze.
    pub(crate) confirmed_at: f64,
    /// The separation at that later time.
    pub(crate) separation: Separation,
}

/// Returns when a shape that moves at `velocity` first goes `tolerance` deep into another, if that
/// is before `limit`. Shapes that start in overlap hit at time zero, unless they move apart.
///
/// `start` is their separation at time zero. `measure` returns it at a later time, given the last
/// normal as a guess.
#[inline]
pub(crate) fn time_of_impact(
    start: Separation,
    velocity: DVec3,
    limit: f64,
    tolerance: f64,
    mut measure: impl FnMut(f64, Option<DVec3>) -> Separation,
) -> Option<Impact> {
    let touching = start.gap.min(0.0);
    let (mut separation, mut time) = (start, 0.0);
    for steps_left in (0..MAX_STEPS).rev() {
        let closing = -separation.normal.dot(velocity);
        if closing <= 0.0 {
            return None;
        }
        let gap = separation.gap - touching;
        if gap < -0.75 * tolerance || steps_left == 0 {
            return Some(Impact {
                time: (time + gap.min(0.0) / closing).max(0.0),
                confirmed_at: time,
                separation,
            });
        }
        time += (gap + tolerance) / closing;
        if time > limit {
            return None;
        }
        separation = measure(time, Some(separation.normal));
    }
    None
}
