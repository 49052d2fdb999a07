//! The outline of a face: a two-dimensional Quickhull that stops at a limit of corners.
//!
//! It always adds the point that lies furthest outside, so sharp corners come first and a curved
//! rim is sampled evenly.

use ubot_physics_api::DVec3;

/// Clipping costs the square of the corners. A circle loses 0.1% of its radius to this limit.
const MAX_CORNERS: usize = 64;

/// An edge of the outline so far.
#[derive(Clone, Copy, Debug)]
struct Edge {
    from: u32,
    /// The point furthest outside it, and its distance.
    outermost: u32,
    distance: f64,
}

/// Scratch memory for outlines.
#[derive(Debug, Default)]
pub(super) struct Outliner {
    edges: Vec<Edge>,
}

impl Outliner {
    /// Returns 3 to [`MAX_CORNERS`] of the `members` of a face, in positive order about `normal`.
    /// Points less than `tolerance` outside that polygon are left out.
    pub(super) fn outline(
        &mut self,
        vertices: &[DVec3],
        members: &[u32],
        normal: DVec3,
        tolerance: f64,
    ) -> impl Iterator<Item = u32> {
        let at = |vertex: u32| vertices[vertex as usize];
        let furthest = |distance: &dyn Fn(DVec3) -> f64| {
            let measured = members.iter().map(|&v| (v, distance(at(v))));
            let further = |a: (u32, f64), b: (u32, f64)| if b.1 > a.1 { b } else { a };
            measured.fold((members[0], f64::MIN), further)
        };
        let edge = |from: u32, to: u32| {
            let outward = (at(to) - at(from)).cross(normal).normalize_or_zero();
            let (outermost, distance) = furthest(&|point| outward.dot(point - at(from)));
            Edge {
                from,
                outermost,
                distance,
            }
        };
        let (a, _) = furthest(&|point| point.distance_squared(at(members[0])));
        let (b, _) = furthest(&|point| point.distance_squared(at(a)));
        let edges = &mut self.edges;
        edges.clear();
        edges.extend([edge(a, b), edge(b, a)]);
        while edges.len() < MAX_CORNERS.min(members.len()) {
            let is_worse = |worst: usize, i: usize| edges[i].distance > edges[worst].distance;
            let worst = (0..edges.len()).fold(0, |a, b| if is_worse(a, b) { b } else { a });
            let split = edges[worst];
            if split.distance <= tolerance && edges.len() >= 3 {
                break;
            }
            let to = edges[(worst + 1) % edges.len()].from;
            edges[worst] = edge(split.from, split.outermost);
            edges.insert(worst + 1, edge(split.outermost, to));
        }
        edges.iter().map(|edge| edge.from)
    }
}
