//! Quickhull on an integer grid. Its tests of side are exact, so repeated and coplanar points
//! need no tolerance and no special case.

use std::collections::HashMap;

use glam::DVec3;

/// Cells across the points' bounds. A determinant of three such differences fits an `i128`.
const GRID: f64 = (1_u64 << 40) as f64;

type Point = [i128; 3];

struct Face {
    corners: [usize; 3],
    /// Points outside it that no other face has claimed.
    outside: Vec<usize>,
    is_live: bool,
}

struct Hull {
    points: Vec<Point>,
    faces: Vec<Face>,
    /// The face that has each directed edge.
    face_of: HashMap<[usize; 2], usize>,
}

/// The hull's triangles, facing outwards. The points are finite, and not all in one plane.
pub(super) fn faces(points: &[DVec3]) -> impl Iterator<Item = [usize; 3]> {
    let low = points.iter().copied().fold(DVec3::MAX, DVec3::min);
    let high = points.iter().copied().fold(DVec3::MIN, DVec3::max);
    let on_grid = |&p: &DVec3| {
        ((p - low) / (high - low) * GRID)
            .to_array()
            .map(|x| x as i128)
    };
    let mut hull = Hull {
        points: points.iter().map(on_grid).collect(),
        faces: Vec::new(),
        face_of: HashMap::new(),
    };
    hull.start();
    let mut next = 0;
    while let Some(face) = hull.faces.get(next) {
        let outside = face.outside.iter().copied();
        if let Some(apex) = outside.max_by_key(|&point| hull.height(face.corners, point)) {
            hull.grow(next, apex);
        }
        next += 1;
    }
    (hull.faces.into_iter()).filter_map(|face| face.is_live.then_some(face.corners))
}

impl Hull {
    fn start(&mut self) {
        let all = || 0..self.points.len();
        let b = all()
            .find(|&b| self.points[b] != self.points[0])
            .unwrap_or(0);
        let c = all()
            .find(|&c| self.normal([0, b, c]) != [0; 3])
            .unwrap_or(0);
        let Some(d) = all().find(|&d| self.height([0, b, c], d) != 0) else {
            return;
        };
        let (b, c) = if self.height([0, b, c], d) > 0 {
            (c, b)
        } else {
            (b, c)
        };
        self.add_faces(
            &[[0, b, c], [b, 0, d], [c, b, d], [0, c, d]],
            all().collect(),
        );
    }

    /// Replaces the faces that `apex` sees, `first` among them, by a cone from it to their rim.
    fn grow(&mut self, first: usize, apex: usize) {
        let (mut cone, mut orphans, mut seen) = (Vec::new(), Vec::new(), vec![first]);
        self.faces[first].is_live = false;
        while let Some(face) = seen.pop() {
            orphans.extend(std::mem::take(&mut self.faces[face].outside));
            for [a, b] in edges(self.faces[face].corners) {
                let neighbour = self.face_of[&[b, a]];
                if self.height(self.faces[neighbour].corners, apex) <= 0 {
                    cone.push([a, b, apex]);
                } else if std::mem::take(&mut self.faces[neighbour].is_live) {
                    seen.push(neighbour);
                }
            }
        }
        self.add_faces(&cone, orphans);
    }

    fn add_faces(&mut self, faces: &[[usize; 3]], mut unclaimed: Vec<usize>) {
        for &corners in faces {
            let is_outside = |point: &mut usize| self.height(corners, *point) > 0;
            let outside = unclaimed.extract_if(.., is_outside).collect();
            (self.face_of).extend(edges(corners).map(|edge| (edge, self.faces.len())));
            self.faces.push(Face {
                corners,
                outside,
                is_live: true,
            });
        }
    }

    fn offset(&self, from: usize, to: usize) -> Point {
        [0, 1, 2].map(|axis| self.points[to][axis] - self.points[from][axis])
    }

    fn normal(&self, [a, b, c]: [usize; 3]) -> Point {
        let (u, v) = (self.offset(a, b), self.offset(a, c));
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i])
    }

    /// Positive for a point in front of the face, and in proportion to its distance.
    fn height(&self, face: [usize; 3], point: usize) -> i128 {
        let (normal, offset) = (self.normal(face), self.offset(face[0], point));
        (0..3).map(|axis| normal[axis] * offset[axis]).sum()
    }
}

fn edges([a, b, c]: [usize; 3]) -> [[usize; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}
