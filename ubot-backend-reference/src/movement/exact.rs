//! Depenetration and sliding, for any number of contacts at once.
//!
//! Both ask for the `x` nearest to a target with `n·x >= d` for every contact.

use ubot_physics_api::DVec3;

use super::contact::{Contact, finite_or_zero, unit};
use super::nearest::{Conflict, OPPOSED, nearest_point};

/// The result of [`push_out`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PushOut {
    /// The shortest move that clears every contact, or in a squeeze the one with the least penetration.
    pub offset: DVec3,
    /// No move clears every contact.
    pub squeezed: bool,
}

/// Finds the shortest move that clears every contact. The result is bit-identical for any order.
///
/// A contact with a negative depth is a gap, which the move will not overrun. Where no move clears
/// them all, the result is `squeezed`, and the offset makes the deepest remaining overlap as
/// shallow as it can be; contacts that have no part in the squeeze are still cleared. Normals
/// within 1e-7 rad of opposite count as opposite.
///
/// Contacts with a zero normal or a non-finite number are ignored.
///
/// ```
/// use ubot_backend_reference::movement::{Contact, push_out};
/// use ubot_physics_api::DVec3;
///
/// let way_out = push_out(&[
///     Contact::new(DVec3::X, 0.1),
///     Contact::new(DVec3::new(-0.6, 0.8, 0.0), 0.1),
/// ]);
/// assert!(way_out.offset.abs_diff_eq(DVec3::new(0.1, 0.2, 0.0), 1e-12));
/// assert!(!way_out.squeezed);
/// ```
#[must_use]
pub fn push_out(contacts: &[Contact]) -> PushOut {
    let mut planes: Vec<Contact> = contacts.iter().filter_map(|c| c.normalized()).collect();
    let deepest = planes.iter().map(|plane| plane.depth).fold(0.0, f64::max);
    if deepest == 0.0 {
        return PushOut::default();
    }
    // In units of the deepest contact, one tolerance serves every scale.
    for plane in &mut planes {
        plane.depth /= deepest;
    }
    // Ties and rounding follow the order, so it is made to depend on the values alone.
    planes.sort_unstable_by_key(|plane| {
        plane
            .normal
            .extend(plane.depth)
            .to_array()
            .map(f64::to_bits)
    });

    let (offset, squeezed) = minimise_penetration(planes);
    let offset = offset * deepest;
    PushOut {
        offset: finite_or_zero(offset),
        squeezed: squeezed || !offset.is_finite(),
    }
}

/// Finds the motion nearest to `motion` that goes into none of the surfaces. The result is
/// bit-identical for any order.
///
/// Normals may have any length. Those that are zero or not finite are ignored, and a non-finite
/// motion gives zero.
///
/// ```
/// use ubot_backend_reference::movement::slide;
/// use ubot_physics_api::DVec3;
///
/// let gutter = [DVec3::new(3.0, 0.0, 4.0), DVec3::new(-3.0, 0.0, 4.0)];
/// let along = slide(DVec3::new(0.0, 0.5, -1.0), &gutter);
/// assert!(along.abs_diff_eq(DVec3::new(0.0, 0.5, 0.0), 1e-12));
/// ```
#[must_use]
pub fn slide(motion: DVec3, normals: &[DVec3]) -> DVec3 {
    // Make the whole motion, then push out of the surfaces that it went into.
    let contacts: Vec<Contact> = normals
        .iter()
        .filter_map(|&normal| unit(normal))
        .map(|normal| Contact::new(normal, -normal.dot(motion)))
        .collect();
    finite_or_zero(motion + push_out(&contacts).offset)
}

/// Returns the nearest point that clears `planes`, or else that of least penetration and `true`.
///
/// A squeeze decides the offset along the normals that take part in it. The other planes are then
/// solved in the directions that remain, of which each round uses up at least one.
fn minimise_penetration(mut planes: Vec<Contact>) -> (DVec3, bool) {
    let mut decided = DVec3::ZERO;
    for round in 0..3 {
        let (point, conflict) = with_least_overlap(&planes);
        let Some(conflict) = conflict else {
            return (decided + point, round > 0);
        };
        let mut axes = conflict.normals;
        while let Some(axis) = axes.pop().and_then(unit) {
            let offset = axis * axis.dot(point);
            decided += offset;
            for plane in &mut planes {
                plane.depth -= plane.normal.dot(offset);
                plane.normal = plane.normal.reject_from_normalized(axis);
            }
            for other in &mut axes {
                *other = other.reject_from_normalized(axis);
            }
        }
        planes.retain(|plane| plane.normal.length() > OPPOSED);
    }
    (decided, true)
}

/// Relaxes all planes by the least common overlap that makes them feasible. Returns the nearest
/// point, and the conflict that made that overlap necessary.
fn with_least_overlap(planes: &[Contact]) -> (DVec3, Option<Conflict>) {
    let mut overlap = 0.0;
    let mut tightest = None;
    // Doubles at each conflict, so that rounding cannot stall the search.
    let mut least_rise = f64::EPSILON;
    loop {
        match nearest_point(planes, overlap) {
            Ok(point) => return (point, tightest),
            // Each conflict raises the overlap to what it needs, and so cannot come again.
            Err(conflict) => {
                overlap += conflict.overlap.max(least_rise);
                least_rise *= 2.0;
                tightest = Some(conflict);
            }
        }
    }
}
