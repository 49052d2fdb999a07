//! Convex hulls as collision shapes: support mapping, polygonal faces and planes.

mod adjacency;
mod faces;
mod lattice;
mod outline;
mod support;

use ubot_physics_api::{
    DVec3, InvalidInput,
    ext::{ConvexHull, Solid},
};

use self::{faces::Faces, lattice::Lattice, support::SupportGraph};
use super::Aabb;

pub(super) use self::lattice::Plane;

/// Up to this many vertices, a scan is faster than a search.
const SMALL_HULL: usize = 32;

/// A convex polytope, in the frame of its body.
#[derive(Debug)]
pub(crate) struct Hull {
    pub(super) vertices: Vec<DVec3>,
    pub(super) aabb: Aabb,
    /// Its volume, centroid and second moments.
    pub(super) solid: Solid,
    /// The distance from the centroid to the nearest face.
    pub(super) inner_radius: f64,
    /// The distance from the centroid to the furthest vertex.
    pub(super) outer_radius: f64,
    faces: Faces,
    search: Search,
}

/// How queries find their feature.
#[derive(Debug)]
enum Search {
    /// They scan the vertices, or these planes of the triangles.
    Scan(Vec<Plane>),
    Climb(SupportGraph),
}

impl Hull {
    /// Succeeds for every legal set of points.
    pub(super) fn new(points: &[DVec3]) -> Result<Self, InvalidInput> {
        let surface = ConvexHull::new(points)?;
        let solid = Solid::from_hull(&surface);
        let centroid = solid.centroid();
        let lattice = Lattice::new(&surface);
        let planes = lattice.planes(&surface);
        let depths = planes.iter().map(|plane| -plane.distance(centroid));
        let inner_radius = depths.fold(f64::MAX, f64::min);
        let radii = surface.vertices().iter().map(|v| v.distance(centroid));
        Ok(Self {
            aabb: Aabb::of_points(surface.vertices()),
            solid,
            inner_radius,
            outer_radius: radii.fold(0.0, f64::max),
            faces: Faces::new(&surface, &planes, inner_radius),
            search: if surface.vertices().len() <= SMALL_HULL {
                Search::Scan(planes)
            } else {
                Search::Climb(SupportGraph::new(&surface, lattice))
            },
            vertices: surface.vertices().to_vec(),
        })
    }

    /// Whether it has too many vertices to scan.
    #[inline]
    pub(super) fn is_large(&self) -> bool {
        matches!(self.search, Search::Climb(_))
    }

    /// The planes that bound it, unless it is large.
    pub(super) fn planes(&self) -> Option<&[Plane]> {
        match &self.search {
            Search::Scan(planes) => Some(planes),
            Search::Climb(_) => None,
        }
    }

    /// Returns the index of the vertex furthest along `direction`.
    #[inline]
    pub(super) fn support(&self, direction: DVec3) -> u32 {
        if let Search::Climb(graph) = &self.search {
            return graph.support(direction);
        }
        let mut best = (f64::MIN, 0);
        for (index, vertex) in (0..).zip(&self.vertices) {
            if vertex.dot(direction) > best.0 {
                best = (vertex.dot(direction), index);
            }
        }
        best.1
    }

    /// Appends the corners of the supporting face, and returns its normal. That is the face most
    /// aligned with `direction` among those through `point`, a support point in that direction.
    pub(super) fn face(&self, direction: DVec3, point: DVec3, corners: &mut Vec<DVec3>) -> DVec3 {
        // A penalty, not a filter, so that an inexact point still finds a face.
        let penalty = 1000.0 / self.inner_radius;
        let candidates = self.faces.at_vertex(self.support(direction));
        let scored = candidates.map(|face| {
            let miss = (face.plane.distance(point).abs() - face.tolerance).max(0.0);
            (face.plane.normal.dot(direction) - penalty * miss, face)
        });
        let (_, face) = scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("every vertex belongs to a face");
        let outline = self.faces.outline(face).iter();
        corners.extend(outline.map(|&vertex| self.vertices[vertex as usize]));
        face.plane.normal
    }

    /// The normals of the faces, roughly from the largest face to the smallest.
    pub(super) fn normals(&self) -> &[DVec3] {
        self.faces.normals()
    }
}
