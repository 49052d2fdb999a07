//! The point nearest to the origin on the free side of many planes.
//!
//! This is Goldfarb and Idnani's dual active-set method, in three dimensions. The point is always
//! `Σ push_i n_i` over at most three planes that it lies on, with no push negative, which makes it
//! the nearest for those planes. Each round takes in the plane that it is deepest behind.

use ubot_physics_api::DVec3;

use super::contact::Contact;

/// Normals this near to opposite, in radians, are opposite. It is the rounding error of an `f32`
/// normal, and the way out of so thin a wedge would be ten million depths long.
pub(super) const OPPOSED: f64 = 1e-7;

/// Overlap that is rounding error, as a share of the lengths involved.
const ROUNDING: f64 = 1e-13;

/// Every round moves the point farther out, so none repeats. This stops a cycle of rounding errors.
const MAX_ROUNDS: usize = 256;

/// Planes that cannot all be cleared.
pub(super) struct Conflict {
    /// Independent normals that span those of all the planes.
    pub(super) normals: Vec<DVec3>,
    /// How much further into each of them the point must be allowed.
    pub(super) overlap: f64,
}

/// A plane that the point lies on.
struct Active {
    normal: DVec3,
    push: f64,
}

/// The shortest `x` with `n·x >= depth - overlap` for all planes, whose depths are about 1 or less.
pub(super) fn nearest_point(planes: &[Contact], overlap: f64) -> Result<DVec3, Conflict> {
    let mut point = DVec3::ZERO;
    let mut active = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let deepest = planes
            .iter()
            .map(|plane| {
                (
                    plane.normal,
                    plane.depth - overlap - plane.normal.dot(point),
                )
            })
            .max_by(|a, b| a.1.total_cmp(&b.1));
        match deepest {
            Some((normal, depth)) if depth > ROUNDING * (1.0 + overlap + point.length()) => {
                point += take_in(&mut active, normal, depth)?;
            }
            _ => break,
        }
    }
    Ok(point)
}

/// The move that gains `depth` along `normal` and stays on the active planes, but for those that
/// would have to pull, which are let go.
fn take_in(active: &mut Vec<Active>, normal: DVec3, depth: f64) -> Result<DVec3, Conflict> {
    let mut moved = DVec3::ZERO;
    let mut push = 0.0;
    loop {
        let (shares, free) = decompose(normal, active);
        let remaining = depth - normal.dot(moved);
        if free.length() < OPPOSED && shares.iter().all(|&share| share < OPPOSED) {
            let opposing = || {
                active
                    .iter()
                    .zip(shares)
                    .filter(|(_, share)| *share < -OPPOSED)
            };
            // With weights 1 and -share the normals sum to zero, so no move changes the weighted
            // sum of the overlaps. The best that can be done is to make them equal.
            let weight = 1.0 - opposing().map(|(_, share)| share).sum::<f64>();
            return Err(Conflict {
                normals: opposing().map(|(plane, _)| plane.normal).collect(),
                overlap: remaining / weight,
            });
        }

        // A unit of push along `normal` moves the point by `free`, and relieves each active plane
        // by its share.
        let to_clear = remaining.max(0.0) / free.length_squared();
        let first_relieved = (0..active.len())
            .filter(|&i| shares[i] > 0.0)
            .map(|i| (i, active[i].push / shares[i]))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|&(_, to_relieve)| !to_clear.is_finite() || to_relieve < to_clear);
        let added = first_relieved.map_or(to_clear, |(_, to_relieve)| to_relieve);
        moved += free * added;
        push += added;
        for (plane, share) in active.iter_mut().zip(shares) {
            plane.push = (plane.push - share * added).max(0.0);
        }
        let Some((relieved, _)) = first_relieved else {
            active.push(Active { normal, push });
            return Ok(moved);
        };
        active.remove(relieved);
    }
}

/// Writes `normal` as `Σ share_i n_i + free`, with `free` perpendicular to the active normals.
fn decompose(normal: DVec3, active: &[Active]) -> ([f64; 3], DVec3) {
    let cramer = |a: DVec3, b: DVec3, c: DVec3| {
        [b.cross(c), c.cross(a), a.cross(b)].map(|row| row.dot(normal) / a.cross(b).dot(c))
    };
    match active {
        [] => ([0.0; 3], normal),
        [a] => {
            let a = a.normal;
            // Cross products keep `free` perpendicular even when it is tiny; a difference does not.
            let free = a.cross(normal.cross(a)).reject_from(a) / a.length_squared();
            ([a.dot(normal) / a.length_squared(), 0.0, 0.0], free)
        }
        [a, b] => {
            let crease = a.normal.cross(b.normal.reject_from(a.normal));
            let [share_a, share_b, along] = cramer(a.normal, b.normal, crease);
            ([share_a, share_b, 0.0], crease * along)
        }
        [a, b, c, ..] => (cramer(a.normal, b.normal, c.normal), DVec3::ZERO),
    }
}
