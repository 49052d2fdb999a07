//! The convex hull of a set of points, by randomised incremental construction (Clarkson and Shor).
//!
//! The points are snapped to a fine integer grid, where orientation tests are exact. Repeated,
//! collinear and coplanar points therefore need no tolerance and no special case. The random order
//! of insertion bounds the expected work by O(n log n) for any input.

use std::mem::replace;

use glam::DVec3;

use crate::types::{
    shape::validate_hull_points,
    validate::{InvalidInput, require},
};

/// The points span at most 2⁴⁰ cells an axis, so a determinant of three differences fits an `i128`.
const GRID_BITS: u64 = 40;
/// No point or face.
const NONE: u32 = u32::MAX;

/// The surface of a [`Geometry::Convex`](crate::Geometry::Convex), for engines that want triangles
/// or whose own hull builder fails on thin, repeated or coplanar points.
///
/// ```
/// use ubot_physics_api::{DVec3, ext::ConvexHull};
///
/// let inside = DVec3::splat(0.1);
/// let hull = ConvexHull::new(&[DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z, DVec3::X, inside])?;
/// assert_eq!((hull.vertices().len(), hull.triangles().len()), (4, 4));
/// # Ok::<(), ubot_physics_api::InvalidInput>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ConvexHull {
    vertices: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    grid_step: DVec3,
}

impl ConvexHull {
    /// Builds the hull in O(n log n) time and O(n) memory. Every legal hull succeeds, and the same
    /// points always give the same result.
    ///
    /// # Errors
    ///
    /// The points are too few, too many or too far out (see [`limits`](crate::limits)), or they
    /// all lie in one plane.
    pub fn new(points: &[DVec3]) -> Result<Self, InvalidInput> {
        validate_hull_points(points)?;
        let low = points.iter().copied().fold(DVec3::MAX, DVec3::min);
        let high = points.iter().copied().fold(DVec3::MIN, DVec3::max);
        let grid_step = (high - low).map(grid_step);
        let cells = |point: DVec3| (point / grid_step).round();
        let origin = cells(low);
        let on_grid = |&point: &DVec3| (cells(point) - origin).to_array().map(|x| x as i64);
        let mut sorted: Vec<(Point, u32)> = points.iter().map(on_grid).zip(0..).collect();
        sorted.sort_by_cached_key(|(point, _)| morton_code(point));
        let mut triangles = Builder::triangulate(sorted.iter().map(|entry| entry.0).collect());
        require!(
            !triangles.is_empty(),
            "a hull's points must not all lie in one plane"
        );

        let mut new_index = vec![NONE; points.len()];
        for &corner in triangles.as_flattened() {
            new_index[corner as usize] = 0;
        }
        let mut vertices = Vec::new();
        for (index, &(_, input)) in new_index.iter_mut().zip(&sorted) {
            if *index != NONE {
                *index = vertices.len() as u32;
                vertices.push(cells(points[input as usize]) * grid_step);
            }
        }
        for corner in triangles.as_flattened_mut() {
            *corner = new_index[*corner as usize];
        }
        triangles.sort_unstable();
        Ok(Self {
            vertices,
            triangles,
            grid_step,
        })
    }

    /// Distinct points of the surface. All corners are among them, and
    /// some may lie within an edge or a face.
    pub fn vertices(&self) -> &[DVec3] {
        &self.vertices
    }

    /// A closed, exactly convex surface. (b - a) × (c - a) points outwards. Slivers are possible.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The vertices are input points rounded to multiples of these lengths, in metres. Each is a
    /// power of two, and at most 2e-12 of the points' extent on its axis.
    pub fn grid_step(&self) -> DVec3 {
        self.grid_step
    }
}

/// The least power of two above `extent`, over 2⁴⁰. Scaling by it is exact.
fn grid_step(extent: f64) -> f64 {
    let exponent = extent.max(1e-30).to_bits() >> 52;
    f64::from_bits((exponent + 1 - GRID_BITS) << 52)
}

type Point = [i64; 3];

#[derive(Clone, Copy)]
struct Face {
    corners: [u32; 3],
    /// Edge `i` runs from corner `i` to the next. This is the face across it.
    neighbours: [u32; 3],
    /// The head of the conflict list: points in front of this face that wait to be inserted.
    conflicts: u32,
    /// The point whose insertion removed this face.
    removed_by: u32,
    /// The last search that visited this face.
    visited: u64,
}

struct Builder {
    points: Vec<Point>,
    faces: Vec<Face>,
    /// The slots of removed faces.
    vacant: Vec<u32>,
    /// By point: one face that it lies in front of, or `NONE` once it is inside.
    conflict_face: Vec<u32>,
    /// By point: the next in its conflict list.
    next_conflict: Vec<u32>,
    /// By point on the horizon: the new face whose horizon edge starts there.
    cone_face: Vec<u32>,
    searches: u64,
    stack: Vec<u32>,
}

impl Builder {
    /// Returns the hull's triangles, or none if the points are coplanar.
    fn triangulate(points: Vec<Point>) -> Vec<[u32; 3]> {
        let count = points.len();
        let mut builder = Self {
            points,
            faces: Vec::new(),
            vacant: Vec::new(),
            conflict_face: vec![NONE; count],
            next_conflict: vec![NONE; count],
            cone_face: vec![NONE; count],
            searches: 0,
            stack: Vec::new(),
        };
        let order = insertion_order(count);
        builder.start_with_tetrahedron(&order);
        for point in order {
            if builder.conflict_face[point as usize] != NONE {
                builder.insert(point);
            }
        }
        let live = builder.faces.iter().filter(|face| face.removed_by == NONE);
        live.map(|face| face.corners).collect()
    }

    /// Does nothing if there is none.
    fn start_with_tetrahedron(&mut self, order: &[u32]) -> Option<()> {
        let (a, all) = (order[0], || order.iter().copied());
        let b = all().find(|&b| self.points[b as usize] != self.points[a as usize])?;
        let c = all().find(|&c| self.normal([a, b, c]) != [0; 3])?;
        let d = all().find(|&d| self.height([a, b, c], d) != 0)?;
        let is_above = self.height([a, b, c], d) > 0;
        let (b, c) = if is_above { (c, b) } else { (b, c) };
        self.add_face([a, b, c], [1, 2, 3]);
        self.add_face([b, a, d], [0, 3, 2]);
        self.add_face([c, b, d], [0, 1, 3]);
        self.add_face([a, c, d], [0, 2, 1]);
        for point in all() {
            if let Some(face) = (0..4).find(|&face| self.sees(point, face)) {
                self.add_conflict(point, face);
            }
        }
        Some(())
    }

    /// Replaces the faces that `apex` sees by a cone from it to their horizon.
    fn insert(&mut self, apex: u32) {
        let first = self.conflict_face[apex as usize];
        self.faces[first as usize].removed_by = apex;
        let (mut removed, mut cone, mut done) = (vec![first], Vec::new(), 0);
        while let Some(&face) = removed.get(done) {
            done += 1;
            let (corners, neighbours) = (self.face(face).corners, self.face(face).neighbours);
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.face(neighbour).removed_by == apex {
                    continue;
                }
                if self.sees(apex, neighbour) {
                    self.faces[neighbour as usize].removed_by = apex;
                    removed.push(neighbour);
                    continue;
                }
                let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
                let new = self.add_face([from, to, apex], [neighbour, NONE, NONE]);
                let outer = &mut self.faces[neighbour as usize];
                for (corner, across) in outer.corners.iter().zip(&mut outer.neighbours) {
                    if *corner == to {
                        *across = new;
                    }
                }
                self.cone_face[from as usize] = new;
                cone.push(new);
            }
        }
        for face in cone {
            let next = self.cone_face[self.face(face).corners[1] as usize];
            self.faces[face as usize].neighbours[1] = next;
            self.faces[next as usize].neighbours[2] = face;
        }
        for &face in &removed {
            let mut point = self.face(face).conflicts;
            while point != NONE {
                let next = self.next_conflict[point as usize];
                self.conflict_face[point as usize] = NONE;
                if point != apex
                    && let Some(new) = self.find_conflict(point, face)
                {
                    self.add_conflict(point, new);
                }
                point = next;
            }
        }
        self.vacant.extend(removed);
    }

    /// Returns a live face that `point` sees, given a face that it saw and that was just removed.
    ///
    /// The faces that a point sees are connected, so this walks over the removed ones to the
    /// horizon. Trying every face of the cone instead would be quadratic for a cone or a cylinder.
    fn find_conflict(&mut self, point: u32, removed: u32) -> Option<u32> {
        self.searches += 1;
        self.faces[removed as usize].visited = self.searches;
        self.stack.clear();
        self.stack.push(removed);
        while let Some(face) = self.stack.pop() {
            let (corners, neighbours) = (self.face(face).corners, self.face(face).neighbours);
            for edge in 0..3 {
                let neighbour = neighbours[edge];
                if self.face(neighbour).removed_by == NONE {
                    for live in [self.cone_face[corners[edge] as usize], neighbour] {
                        if self.sees(point, live) {
                            return Some(live);
                        }
                    }
                    continue;
                }
                let visited = replace(&mut self.faces[neighbour as usize].visited, self.searches);
                if visited != self.searches && self.sees(point, neighbour) {
                    self.stack.push(neighbour);
                }
            }
        }
        None
    }

    fn add_face(&mut self, corners: [u32; 3], neighbours: [u32; 3]) -> u32 {
        let face = Face {
            corners,
            neighbours,
            conflicts: NONE,
            removed_by: NONE,
            visited: 0,
        };
        if let Some(slot) = self.vacant.pop() {
            self.faces[slot as usize] = face;
            return slot;
        }
        self.faces.push(face);
        self.faces.len() as u32 - 1
    }

    fn add_conflict(&mut self, point: u32, face: u32) {
        self.conflict_face[point as usize] = face;
        self.next_conflict[point as usize] =
            replace(&mut self.faces[face as usize].conflicts, point);
    }

    fn face(&self, face: u32) -> &Face {
        &self.faces[face as usize]
    }

    fn sees(&self, point: u32, face: u32) -> bool {
        self.height(self.face(face).corners, point) > 0
    }

    /// Positive for a point in front of the triangle, and zero for one in its plane.
    fn height(&self, corners: [u32; 3], point: u32) -> i128 {
        let (normal, offset) = (self.normal(corners), self.offset(corners[0], point));
        normal[0] * offset[0] + normal[1] * offset[1] + normal[2] * offset[2]
    }

    fn normal(&self, corners: [u32; 3]) -> [i128; 3] {
        let u = self.offset(corners[0], corners[1]);
        let v = self.offset(corners[0], corners[2]);
        [
            u[1] * v[2] - u[2] * v[1],
            u[2] * v[0] - u[0] * v[2],
            u[0] * v[1] - u[1] * v[0],
        ]
    }

    fn offset(&self, from: u32, to: u32) -> [i128; 3] {
        let points = self.points.as_slice();
        let (from, to) = (&points[from as usize], &points[to as usize]);
        [
            (to[0] - from[0]) as i128,
            (to[1] - from[1]) as i128,
            (to[2] - from[2]) as i128,
        ]
    }
}

/// The position along a Z-order curve, which keeps neighbouring points close in memory.
fn morton_code(point: &Point) -> u64 {
    let mut code = 0;
    for bit in (GRID_BITS - 20..=GRID_BITS).rev() {
        code = code << 3 | (point[0] >> bit & 1) << 2 | (point[1] >> bit & 1) << 1;
        code |= point[2] >> bit & 1;
    }
    code as u64
}

/// A biased randomised insertion order (Amenta, Choi and Rote): random rounds that double in size,
/// each in spatial order. It keeps the bound of a random order without its cache misses. The
/// generator is Knuth's MMIX with a fixed seed.
fn insertion_order(count: usize) -> Vec<u32> {
    let mut state = 1_u64;
    let mut with_round = |point: u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005);
        state = state.wrapping_add(1_442_695_040_888_963_407);
        (u64::BITS - state.leading_zeros(), point)
    };
    let mut order: Vec<_> = (0..count as u32).map(&mut with_round).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, point)| point).collect()
}
