//! The classic forms, which look at one surface at a time.

use ubot_physics_api::DVec3;

use super::contact::{Contact, finite_or_zero, unit};

/// Pushes out of contacts that arrive one at a time, without pushing twice for the same wall.
///
/// It is exact when the normals are equal or perpendicular. In other corners the result depends
/// on the order, and overshoots or stays inside: collect the contacts and use
/// [`push_out`](super::push_out) there.
///
/// ```
/// use ubot_backend_reference::movement::AccumulatedCorrection;
/// use ubot_physics_api::DVec3;
///
/// let mut correction = AccumulatedCorrection::new();
/// assert_eq!(correction.add(DVec3::Z, 0.1), DVec3::new(0.0, 0.0, 0.1));
/// assert_eq!(correction.add(DVec3::Z, 0.1), DVec3::ZERO); // the same floor again
/// correction.reset(); // the next frame
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AccumulatedCorrection {
    total: DVec3,
}

impl AccumulatedCorrection {
    /// A correction that has moved nothing yet.
    pub const fn new() -> Self {
        Self { total: DVec3::ZERO }
    }

    /// Takes a contact, measured before this frame's corrections, and returns the move to apply
    /// now: the part of `depth` that they have not yet covered along `normal`.
    ///
    /// A depth of zero or less, a zero normal and non-finite input move nothing.
    pub fn add(&mut self, normal: DVec3, depth: f64) -> DVec3 {
        let overlap = Contact::new(normal, depth).normalized();
        let Some(Contact { normal, depth }) = overlap.filter(|contact| contact.depth > 0.0) else {
            return DVec3::ZERO;
        };
        let step = normal * (depth - self.total.dot(normal)).max(0.0);
        if !(self.total + step).is_finite() {
            return DVec3::ZERO;
        }
        self.total += step;
        step
    }

    /// The sum of the moves since the last reset.
    pub const fn total(&self) -> DVec3 {
        self.total
    }

    /// Starts a new frame.
    pub const fn reset(&mut self) {
        self.total = DVec3::ZERO;
    }
}

/// Removes from `motion` its part along `normal`, which may have any length.
///
/// The result lies in the surface even if the motion was leaving it; [`slide`](super::slide) lets
/// such a motion go. A zero or non-finite normal changes nothing, and a non-finite motion gives
/// zero.
///
/// ```
/// use ubot_backend_reference::movement::slide_along;
/// use ubot_physics_api::DVec3;
///
/// let slid = slide_along(DVec3::NEG_X, DVec3::new(0.5, 0.5, 0.0));
/// assert!(slid.abs_diff_eq(DVec3::new(-0.5, 0.5, 0.0), 1e-12));
/// ```
#[must_use]
pub fn slide_along(motion: DVec3, normal: DVec3) -> DVec3 {
    finite_or_zero(unit(normal).map_or(motion, |normal| motion.reject_from_normalized(normal)))
}

/// Tilts `motion` into the ground, keeping its speed and its heading as seen from `up`.
///
/// `normal` and `up` may have any length. A motion with no heading gives zero, so gravity slides
/// nothing downhill. A surface that does not face up is no ground, and gives what
/// [`slide_along`] does; so does a zero or non-finite `normal` or `up`. Whether a slope is too
/// steep to walk on is for the caller to decide.
///
/// ```
/// use ubot_backend_reference::movement::walk_along;
/// use ubot_physics_api::DVec3;
///
/// let uphill = walk_along(DVec3::X, DVec3::new(-0.6, 0.0, 0.8), DVec3::Z);
/// assert!(uphill.abs_diff_eq(DVec3::new(0.8, 0.0, 0.6), 1e-12));
/// ```
#[must_use]
pub fn walk_along(motion: DVec3, normal: DVec3, up: DVec3) -> DVec3 {
    /// A sine or cosine below this is rounding error.
    const NOISE: f64 = 1e-12;

    match (unit(motion), unit(normal), unit(up)) {
        (Some(direction), Some(normal), Some(up)) if normal.dot(up) > NOISE => {
            let heading = direction.reject_from_normalized(up);
            if heading.length() < NOISE {
                return DVec3::ZERO;
            }
            let tilted = heading * normal.dot(up) - up * normal.dot(heading);
            finite_or_zero(tilted.normalize() * motion.dot(direction))
        }
        _ => slide_along(motion, normal),
    }
}
