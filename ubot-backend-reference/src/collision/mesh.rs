//! Triangle meshes, and their active edges and vertices.
//!
//! An edge within a flat or concave region is internal: no feature of the surface. Contacts with it
//! would be ghost collisions, which trip whatever slides or rolls across it. The others are sharp.

use std::sync::Arc;

use parry3d_f64::{
    query::details::closest_points_segment_segment_with_locations_nD as closest_locations,
    shape::{Capsule, Segment, Triangle},
};
use ubot_physics_api::DVec3;

use super::{Aabb, bvh::Bvh};
use crate::tuning::SMOOTH_COSINE;

/// The cosine of 10°. A corner is a tip if a triangle falls away from it more steeply than this.
const TIP_COSINE: f64 = 0.984_807_753;

#[derive(Debug)]
pub(crate) struct Mesh {
    vertices: Arc<[DVec3]>,
    triangles: Arc<[[u32; 3]]>,
    sharp: Vec<Sharpness>,
    pub(super) bvh: Bvh,
    pub(super) bounds: Aabb,
}

/// Bits 0 to 2: the edge from that corner to the next is sharp. Bits 3 to 5: that corner is.
type Sharpness = u8;
const ALL_EDGES: Sharpness = 0b111;

/// One triangle of a mesh.
#[derive(Clone, Debug)]
pub(crate) struct Facet {
    pub(super) triangle: Triangle,
    /// Towards the front, the only side that collides.
    pub(super) normal: DVec3,
    sharp: Sharpness,
}

impl Facet {
    pub(super) fn corners(&self) -> [DVec3; 3] {
        [self.triangle.a, self.triangle.b, self.triangle.c]
    }

    /// Whether it can only be touched along its normal.
    pub(super) fn is_smooth(&self) -> bool {
        self.sharp == 0
    }

    /// Whether a capsule may reach the triangle. The height over its plane and the distance beyond
    /// an edge are at right angles, and so bound the distance together.
    #[inline]
    pub(crate) fn may_reach(&self, Capsule { segment, radius }: &Capsule) -> bool {
        let corners = self.corners();
        let least = |axis: DVec3, from: DVec3| {
            let [a, b] = [segment.a, segment.b].map(|end| axis.dot(end - from));
            a.min(b).max(0.0)
        };
        let left = radius * radius - least(self.normal, corners[0]).powi(2);
        (0..3).fold(true, |may, i| {
            let outward = (corners[(i + 1) % 3] - corners[i]).cross(self.normal);
            may & (least(outward, corners[i]).powi(2) <= left * outward.length_squared())
        })
    }

    /// The closest points of a segment and of the triangle, if the segment lies in front of its plane.
    pub(super) fn closest_to_segment(&self, segment: Segment) -> Option<[DVec3; 2]> {
        let (corners, ends) = (self.corners(), [segment.a, segment.b]);
        let heights = ends.map(|end| self.normal.dot(end - corners[0]));
        let lower = usize::from(heights[1] < heights[0]);
        if heights[lower] <= 0.0 {
            return None;
        }
        let edges = [0, 1, 2].map(|i| Segment::new(corners[i], corners[(i + 1) % 3]));
        let is_beyond = |edge: &Segment, end: DVec3| {
            edge.scaled_direction().cross(end - edge.a).dot(self.normal) < 0.0
        };
        if !edges.iter().any(|edge| is_beyond(edge, ends[lower])) {
            return Some([ends[lower], ends[lower] - self.normal * heights[lower]]);
        }
        // Parry's test for parallel lines is absolute, so the lengths are brought to about 1.
        let scale = segment.length().recip();
        let scaled = |point: DVec3| (point - segment.a) * scale;
        let distance = |[a, b]: &[DVec3; 2]| a.distance_squared(*b);
        (edges.iter())
            .filter(|edge| is_beyond(edge, ends[0]) || is_beyond(edge, ends[1]))
            .map(|edge| {
                let (on_segment, on_edge) = closest_locations(
                    (&DVec3::ZERO, &scaled(segment.b)),
                    (&scaled(edge.a), &scaled(edge.b)),
                );
                [segment.point_at(&on_segment), edge.point_at(&on_edge)]
            })
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Whether a point of the triangle lies on a sharp edge or corner.
    pub(super) fn is_sharp_at(&self, point: DVec3) -> bool {
        let corners = self.corners();
        let on_edge = [0, 1, 2].map(|edge| {
            let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
            along.cross(point - from).dot(self.normal) < 1e-6 * along.length_squared()
        });
        (0..3).any(|i| {
            let at_tip = on_edge[(i + 2) % 3] && self.sharp & (8 << i) != 0;
            on_edge[i] && (self.sharp & (1 << i) != 0 || at_tip)
        })
    }
}

impl Mesh {
    /// The triangles must be legal input.
    pub(super) fn new(vertices: Arc<[DVec3]>, triangles: Arc<[[u32; 3]]>) -> Self {
        let mut mesh = Self {
            bounds: Aabb::of_points(&vertices),
            vertices,
            triangles,
            sharp: Vec::new(),
            bvh: Bvh::default(),
        };
        mesh.sharp = mesh.find_sharp_features();
        let all = 0..mesh.triangles.len() as u32;
        mesh.bvh = Bvh::new(all, |index| Aabb::of_points(&mesh.corners(index)));
        mesh
    }

    /// Visits each triangle whose bounds are `wanted`.
    #[inline]
    pub(super) fn search(&self, wanted: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(Facet)) {
        self.bvh.search(&wanted, |triangle| {
            if wanted(&Aabb::of_points(&self.corners(triangle))) {
                visit(self.facet(triangle));
            }
        });
    }

    #[inline]
    pub(super) fn facet(&self, triangle: u32) -> Facet {
        let corners @ [a, b, c] = self.corners(triangle);
        Facet {
            triangle: Triangle::new(a, b, c),
            normal: normal_of(corners),
            sharp: self.sharp[triangle as usize],
        }
    }

    #[inline]
    pub(super) fn corners(&self, triangle: u32) -> [DVec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        let vertex = |index: u32| self.vertices[index as usize];
        [vertex(a), vertex(b), vertex(c)]
    }

    /// Looks at the fan of triangles around each vertex. An edge is sharp until a neighbour
    /// shows it to be flat or concave, so open borders are sharp.
    fn find_sharp_features(&self) -> Vec<Sharpness> {
        let welded = weld(&self.vertices);
        let vertex = |triangle: u32, corner: usize| {
            welded[self.triangles[triangle as usize][corner % 3] as usize]
        };
        // Every corner of every triangle as (vertex, next vertex, 3 × triangle + corner).
        let mut edges: Vec<(u32, u32, u32)> = (0..3 * self.triangles.len() as u32)
            .map(|i| (vertex(i / 3, i as usize), vertex(i / 3, i as usize + 1), i))
            .collect();
        edges.sort_unstable();

        let mut sharp = vec![ALL_EDGES; self.triangles.len()];
        let mut normals = Vec::new();
        for fan in edges.chunk_by(|a, b| a.0 == b.0) {
            normals.clear();
            normals.extend(fan.iter().map(|edge| normal_of(self.corners(edge.2 / 3))));
            let outward = normals.iter().sum::<DVec3>().normalize_or_zero();
            let mut is_tip = false;
            for (&(_, _, index), &normal) in fan.iter().zip(&normals) {
                let (triangle, corner) = (index / 3, index as usize % 3);
                let corners = self.corners(triangle);
                let [to_next, to_last] =
                    [1, 2].map(|i| corners[(corner + i) % 3] - corners[corner]);
                is_tip |=
                    normal.dot(outward) < TIP_COSINE && (to_next + to_last).dot(outward) < 0.0;

                // The edge that arrives here is shared with the triangle whose edge leaves that way.
                let from = vertex(triangle, corner + 2);
                if let Ok(neighbour) = fan.binary_search_by_key(&from, |edge| edge.1) {
                    let across = normals[neighbour];
                    if across.dot(normal) > SMOOTH_COSINE || across.dot(to_next) > 0.0 {
                        sharp[triangle as usize] &= !(1 << ((corner + 2) % 3));
                    }
                }
            }
            for edge in fan.iter().filter(|_| is_tip) {
                sharp[edge.2 as usize / 3] |= 8 << (edge.2 % 3);
            }
        }
        sharp
    }
}

fn normal_of([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or(DVec3::Z)
}

/// Returns for each vertex the first one at the same position. Exporters often repeat them.
fn weld(vertices: &[DVec3]) -> Vec<u32> {
    // Adding zero turns -0 into +0.
    let bits = |vertex: &u32| {
        (vertices[*vertex as usize] + 0.0)
            .to_array()
            .map(f64::to_bits)
    };
    let mut order: Vec<u32> = (0..vertices.len() as u32).collect();
    order.sort_by_key(bits);
    let mut welded = vec![0; vertices.len()];
    for same in order.chunk_by(|a, b| bits(a) == bits(b)) {
        for &vertex in same {
            welded[vertex as usize] = same[0];
        }
    }
    welded
}
