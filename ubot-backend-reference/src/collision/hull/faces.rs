//! Merges a hull's coplanar triangles into polygonal faces, so that a can stands on its whole base.
//!
//! Faces grow from the largest triangle not yet in one, over all connected triangles that lie
//! within a tolerance of its plane. Comparing with that one plane, and not with each neighbour,
//! keeps a finely cut curve from becoming one face.

use std::ops::Range;

use ubot_physics_api::{DVec3, ext::ConvexHull};

use super::{Plane, adjacency::Adjacency, outline::Outliner};

/// The tolerance as a share of the first triangle's least altitude: a bend of 0.06°. It covers
/// coordinates that were stored as `f32` or with six decimals.
const FLATNESS: f64 = 1e-3;
/// The tolerance is at most this share of the inner radius, so a plate keeps its two sides.
const MAX_TOLERANCE_SHARE: f64 = 0.01;
/// And at most this, in metres.
const MAX_TOLERANCE: f64 = 2e-5;
/// A sliver along an edge or at a corner belongs to each face that meets there, up to this many.
const MAX_FACES_PER_TRIANGLE: u8 = 8;

#[derive(Debug)]
pub(super) struct Face {
    pub(super) plane: Plane,
    /// How far its points may lie from the plane, in metres.
    pub(super) tolerance: f64,
    outline: Range<u32>,
}

#[derive(Debug)]
pub(super) struct Faces {
    faces: Vec<Face>,
    /// Those of `faces` again, close together for the separating axis test.
    normals: Vec<DVec3>,
    /// The corners of all faces, as indices of vertices.
    outlines: Vec<u32>,
    at_vertex: Adjacency,
}

impl Faces {
    /// `planes` are those of the surface's triangles.
    pub(super) fn new(surface: &ConvexHull, planes: &[Plane], inner_radius: f64) -> Self {
        let vertices = surface.vertices();
        let max_tolerance = MAX_TOLERANCE.min(MAX_TOLERANCE_SHARE * inner_radius);
        let areas: Vec<f64> = (0..planes.len()).map(|t| area(surface, t)).collect();
        let mut largest_first: Vec<usize> = (0..planes.len()).collect();
        largest_first.sort_by(|&a, &b| areas[b].total_cmp(&areas[a]));

        let (mut faces, mut outlines, mut incidences) = (Vec::new(), Vec::new(), Vec::new());
        let (mut region, mut outliner) = (Region::new(surface), Outliner::default());
        for seed in largest_first {
            if region.face_counts[seed] > 0 {
                continue;
            }
            let [a, b, c] = corners(surface, seed);
            let longest_edge = a.distance(b).max(b.distance(c)).max(c.distance(a));
            let tolerance = (FLATNESS * 2.0 * areas[seed] / longest_edge).min(max_tolerance);
            region.grow(seed, &planes[seed], tolerance);

            let weighted = region
                .triangles
                .iter()
                .map(|&t| planes[t].normal * areas[t]);
            let normal = weighted.sum::<DVec3>().normalize_or(planes[seed].normal);
            let heights = region.vertices.iter();
            let heights = heights.map(|&v| normal.dot(vertices[v as usize]));
            let offset = heights.fold(f64::MIN, f64::max);

            let first = outlines.len() as u32;
            outlines.extend(outliner.outline(vertices, &region.vertices, normal, tolerance));
            incidences.extend(region.vertices.iter().map(|&v| (v, faces.len() as u32)));
            faces.push(Face {
                plane: Plane { normal, offset },
                tolerance: 2.0 * tolerance,
                outline: first..outlines.len() as u32,
            });
        }
        Self {
            normals: faces.iter().map(|face| face.plane.normal).collect(),
            faces,
            outlines,
            at_vertex: Adjacency::new(vertices.len(), incidences.iter().copied()),
        }
    }

    pub(super) fn normals(&self) -> &[DVec3] {
        &self.normals
    }

    /// The faces that hold a vertex. There is at least one.
    pub(super) fn at_vertex(&self, vertex: u32) -> impl Iterator<Item = &Face> {
        let indices = self.at_vertex.of(vertex).iter();
        indices.map(|&face| &self.faces[face as usize])
    }

    /// A convex polygon that turns positively about the face's normal.
    pub(super) fn outline(&self, face: &Face) -> &[u32] {
        &self.outlines[face.outline.start as usize..face.outline.end as usize]
    }
}

/// The flood fill that collects one face at a time.
struct Region<'a> {
    surface: &'a ConvexHull,
    /// By triangle: those across its edges.
    neighbours: Vec<[u32; 3]>,
    /// By triangle: the number of faces that it belongs to.
    face_counts: Vec<u8>,
    /// By triangle: the seed of the last of those.
    last_seeds: Vec<usize>,
    triangles: Vec<usize>,
    vertices: Vec<u32>,
}

impl<'a> Region<'a> {
    fn new(surface: &'a ConvexHull) -> Self {
        let count = surface.triangles().len();
        Self {
            surface,
            neighbours: triangle_neighbours(surface.triangles()),
            face_counts: vec![0; count],
            last_seeds: vec![usize::MAX; count],
            triangles: Vec::new(),
            vertices: Vec::new(),
        }
    }

    fn grow(&mut self, seed: usize, plane: &Plane, tolerance: f64) {
        self.triangles.clear();
        self.vertices.clear();
        self.add(seed, seed);
        let mut done = 0;
        while let Some(&triangle) = self.triangles.get(done) {
            done += 1;
            for next in self.neighbours[triangle].map(|next| next as usize) {
                let is_near = |corner: &DVec3| plane.distance(*corner) >= -tolerance;
                if self.last_seeds[next] != seed
                    && self.face_counts[next] < MAX_FACES_PER_TRIANGLE
                    && corners(self.surface, next).iter().all(is_near)
                {
                    self.add(next, seed);
                }
            }
        }
        self.vertices.sort_unstable();
        self.vertices.dedup();
    }

    fn add(&mut self, triangle: usize, seed: usize) {
        self.last_seeds[triangle] = seed;
        self.face_counts[triangle] += 1;
        self.triangles.push(triangle);
        self.vertices.extend(self.surface.triangles()[triangle]);
    }
}

/// On a closed surface each edge occurs twice, so sorting the edges pairs their triangles.
fn triangle_neighbours(triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for &[a, b, c] in triangles {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            edges.push((from.min(to), from.max(to), edges.len() as u32));
        }
    }
    edges.sort_unstable();
    let mut neighbours = vec![[0; 3]; triangles.len()];
    for &[(.., one), (.., other)] in edges.as_chunks().0 {
        neighbours.as_flattened_mut()[one as usize] = other / 3;
        neighbours.as_flattened_mut()[other as usize] = one / 3;
    }
    neighbours
}

fn corners(surface: &ConvexHull, triangle: usize) -> [DVec3; 3] {
    surface.triangles()[triangle].map(|vertex| surface.vertices()[vertex as usize])
}

fn area(surface: &ConvexHull, triangle: usize) -> f64 {
    let [a, b, c] = corners(surface, triangle);
    0.5 * (b - a).cross(c - a).length()
}
