//! Convex hulls, with their faces as polygons.

use std::ops::Range;

use parry3d_f64::shape::ConvexPolyhedron;
use ubot_physics_api::DVec3;

use super::Aabb;
use crate::tuning::MAX_FACE_CORNERS;

/// How much the outermost points are moved out, as a share of their distance. The first nearly
/// always does.
const BULGES: [f64; 3] = [1e-9, 3e-8, 1e-6];

/// Parry's hull, with the planes that contacts need.
#[derive(Debug)]
pub(crate) struct Hull {
    pub(super) polyhedron: ConvexPolyhedron,
    pub(super) faces: Vec<Face>,
    pub(super) bounds: Aabb,
    /// A point well inside.
    pub(super) center: DVec3,
    /// The distance from `center` to the nearest face.
    pub(super) inner_radius: f64,
}

#[derive(Debug)]
pub(super) struct Face {
    pub(super) normal: DVec3,
    /// `normal · x` for the points of the face.
    offset: f64,
    corners: Range<u32>,
}

impl Hull {
    /// `None` if the points span no volume.
    pub(super) fn new(points: &[DVec3]) -> Option<Self> {
        let polyhedron = (BULGES.iter())
            .find_map(|&bulge| ConvexPolyhedron::from_convex_hull(&bulged(points, bulge)))?;
        let vertices = polyhedron.points();
        let center = vertices.iter().sum::<DVec3>() / vertices.len() as f64;
        let faces: Vec<Face> = (polyhedron.faces().iter())
            // A sliver between points in a line has no normal.
            .filter(|face| face.normal != DVec3::ZERO)
            .map(|face| {
                let first = face.first_vertex_or_edge;
                let corner = vertices[polyhedron.vertices_adj_to_face()[first as usize] as usize];
                Face {
                    normal: face.normal,
                    offset: face.normal.dot(corner),
                    corners: first..first + face.num_vertices_or_edges,
                }
            })
            .collect();
        let depths = faces
            .iter()
            .map(|face| face.offset - face.normal.dot(center));
        let inner_radius = depths.reduce(f64::min).filter(|&radius| radius > 0.0)?;
        Some(Self {
            bounds: Aabb::of_points(vertices),
            polyhedron,
            faces,
            center,
            inner_radius,
        })
    }

    /// Of the faces that hold `point`, gives the one that looks most nearly along `direction`.
    pub(super) fn face(&self, direction: DVec3, point: DVec3, corners: &mut Vec<DVec3>) -> DVec3 {
        // A face counts 1 less per inner radius / 1000 that it lies from the point. A sharp test
        // would miss the faces that parry merged from triangles only nearly in one plane.
        let penalty = 1000.0 / self.inner_radius;
        let mut best = (f64::MIN, &self.faces[0]);
        for face in &self.faces {
            let distance = (face.offset - face.normal.dot(point)).abs();
            let score = face.normal.dot(direction) - penalty * distance;
            if score > best.0 {
                best = (score, face);
            }
        }
        let face = best.1;
        let all = &self.polyhedron.vertices_adj_to_face();
        let indices = &all[face.corners.start as usize..face.corners.end as usize];
        let kept = indices
            .iter()
            .step_by(indices.len().div_ceil(MAX_FACE_CORNERS));
        corners.extend(kept.map(|&index| self.polyhedron.points()[index as usize]));
        face.normal
    }
}

/// Moves points outwards, the more the further out they are. Those in the middle of an edge or a
/// face then lie inside. Parry fails on many such points in a row, or builds crooked faces.
fn bulged(points: &[DVec3], bulge: f64) -> Vec<DVec3> {
    let center = points.iter().sum::<DVec3>() / points.len() as f64;
    let furthest = (points.iter().map(|point| point.distance_squared(center))).fold(0.0, f64::max);
    let moved = |&point: &DVec3| {
        point + (point - center) * (bulge * point.distance_squared(center) / furthest)
    };
    points.iter().map(moved).collect()
}
