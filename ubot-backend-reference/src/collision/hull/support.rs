//! Support mapping of a large hull, by hill climbing along its edges.
//!
//! On a convex polytope a local maximum is global. Heights are compared exactly, since in floating
//! point the climb could stall among nearly coplanar vertices. It starts from a cube map of
//! precomputed support vertices, so it takes a few steps whatever the size of the hull.

use ubot_physics_api::{DVec3, ext::ConvexHull};

use super::{adjacency::Adjacency, lattice::Lattice};

/// The cube map has about one cell for this many vertices.
const VERTICES_PER_CELL: usize = 4;
/// A vertex with more edges than this is a hub, such as the apex of a fine cone.
const HUB_EDGES: usize = 256;

#[derive(Debug)]
pub(super) struct SupportGraph {
    lattice: Lattice,
    neighbours: Adjacency,
    /// Cells along one side of the cube map. At least 2.
    resolution: usize,
    /// By cell: a support vertex for the direction of its centre.
    starts: Vec<u32>,
}

impl SupportGraph {
    pub(super) fn new(surface: &ConvexHull, lattice: Lattice) -> Self {
        let count = surface.vertices().len();
        let triangles = surface.triangles().iter();
        let edges = triangles.flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let neighbours = Adjacency::new(count, edges);
        // Each visit to a hub scans its edges, so a map of the full size could take quadratic time.
        let most_edges = (0..count as u32).map(|v| neighbours.of(v).len()).max();
        let cells = count / VERTICES_PER_CELL / most_edges.unwrap_or(1).div_ceil(HUB_EDGES);
        let mut graph = Self {
            lattice,
            neighbours,
            resolution: (cells / 6).isqrt().max(2),
            starts: Vec::new(),
        };
        // A vertex inside the lowest face has no rising edge, but a true corner always has one.
        let corner = graph.lattice.last_in_order();
        let mut last = corner;
        for cell in 0..6 * graph.resolution.pow(2) {
            last = graph.climb(&[corner, last], graph.direction_of(cell));
            graph.starts.push(last);
        }
        graph
    }

    /// Returns the index of the vertex furthest along `direction`.
    #[inline]
    pub(super) fn support(&self, direction: DVec3) -> u32 {
        self.climb(&[self.starts[self.cell_of(direction)]], direction)
    }

    /// Steepest ascent from the first highest of `starts`.
    #[inline]
    fn climb<'a>(&'a self, starts: &'a [u32], direction: DVec3) -> u32 {
        let height = self.lattice.heights(direction);
        let (mut best, mut best_height) = (starts[0], i128::MIN);
        let mut candidates = starts;
        loop {
            let before = best_height;
            for &candidate in candidates {
                let height = height(candidate);
                if height > best_height {
                    (best, best_height) = (candidate, height);
                }
            }
            if best_height == before {
                return best;
            }
            candidates = self.neighbours.of(best);
        }
    }

    #[inline]
    fn cell_of(&self, direction: DVec3) -> usize {
        let axis = direction.abs().max_position();
        let side = 2 * axis + usize::from(direction[axis] < 0.0);
        let [row, column] = [1, 2].map(|i| {
            let slope = direction[(axis + i) % 3] / direction[axis].abs();
            ((0.5 * (slope + 1.0) * self.resolution as f64) as usize).min(self.resolution - 1)
        });
        (side * self.resolution + row) * self.resolution + column
    }

    fn direction_of(&self, cell: usize) -> DVec3 {
        let side = cell / self.resolution.pow(2);
        let slope =
            |i: usize| (2 * (i % self.resolution) + 1) as f64 / self.resolution as f64 - 1.0;
        let (axis, mut direction) = (side / 2, DVec3::ZERO);
        direction[axis] = if side.is_multiple_of(2) { 1.0 } else { -1.0 };
        direction[(axis + 1) % 3] = slope(cell / self.resolution);
        direction[(axis + 2) % 3] = slope(cell);
        direction
    }
}
