//! The quadratic program: minimise |x|² subject to nᵢ·x ≥ dᵢ.
//!
//! This is Goldfarb and Idnani's dual active-set method, in three dimensions. The point is always
//! x = Σ λᵢ nᵢ over at most three active planes, with Lagrange multipliers λᵢ ≥ 0, so it is optimal
//! for those planes. Each iteration activates the most violated constraint.

use ubot_physics_api::DVec3;

use super::contact::Contact;

/// Normals this near to opposite, in radians, are opposite. It is the rounding error of an `f32`
/// normal, and leaving so narrow a wedge would take ten million times the depth.
pub(super) const OPPOSED: f64 = 1e-7;

/// Overlap that is rounding error, as a share of the lengths involved.
const ROUNDING: f64 = 1e-13;

/// Each iteration increases |x|, so none repeats. This only stops a cycle caused by rounding.
const MAX_ITERATIONS: usize = 256;

/// An infeasible set of planes.
pub(super) struct Conflict {
    /// Independent normals that span those of all the planes.
    pub(super) normals: Vec<DVec3>,
    /// How much each of them must be relaxed to make the set feasible.
    pub(super) overlap: f64,
}

/// A plane that the point lies on.
struct Active {
    normal: DVec3,
    multiplier: f64,
}

/// Returns the shortest `x` with `n·x >= depth - overlap` for all planes, whose depths are about 1 or less.
pub(super) fn nearest_point(planes: &[Contact], overlap: f64) -> Result<DVec3, Conflict> {
    let mut point = DVec3::ZERO;
    let mut active = Vec::new();
    for _ in 0..MAX_ITERATIONS {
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
                point += activate(&mut active, normal, depth)?;
            }
            _ => break,
        }
    }
    Ok(point)
}

/// Returns the step that gains `depth` along `normal` and stays on the active planes. A plane whose
/// multiplier would turn negative leaves the active set.
fn activate(active: &mut Vec<Active>, normal: DVec3, depth: f64) -> Result<DVec3, Conflict> {
    let mut moved = DVec3::ZERO;
    let mut multiplier = 0.0;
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

        // A unit of the new multiplier moves the point by `free`, and lowers each active one by
        // its share.
        let to_clear = remaining.max(0.0) / free.length_squared();
        let blocking = (0..active.len())
            .filter(|&i| shares[i] > 0.0)
            .map(|i| (i, active[i].multiplier / shares[i]))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|&(_, to_zero)| !to_clear.is_finite() || to_zero < to_clear);
        let added = blocking.map_or(to_clear, |(_, to_zero)| to_zero);
        moved += free * added;
        multiplier += added;
        for (plane, share) in active.iter_mut().zip(shares) {
            plane.multiplier = (plane.multiplier - share * added).max(0.0);
        }
        let Some((dropped, _)) = blocking else {
            active.push(Active { normal, multiplier });
            return Ok(moved);
        };
        active.remove(dropped);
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
