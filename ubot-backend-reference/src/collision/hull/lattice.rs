//! A hull's vertices as integers, for the computations that rounding would break.

use ubot_physics_api::{DVec3, ext::ConvexHull};

/// The points x with `normal · x = offset`. The normal has unit length and points outwards.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub(crate) normal: DVec3,
    pub(crate) offset: f64,
}

impl Plane {
    /// Positive in front of the plane.
    #[inline]
    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// The vertices in grid steps from the first. Coordinates have at most 41 bits.
#[derive(Debug)]
pub(super) struct Lattice {
    points: Vec<[i64; 3]>,
    step: DVec3,
}

impl Lattice {
    pub(super) fn new(surface: &ConvexHull) -> Self {
        let steps = |&vertex: &DVec3| (vertex - surface.vertices()[0]) / surface.grid_step();
        let vertices = surface.vertices().iter().map(steps);
        Self {
            points: vertices.map(|v| v.to_array().map(|x| x as i64)).collect(),
            step: surface.grid_step(),
        }
    }

    /// Returns the plane of each triangle. The cross product is exact, so slivers have true
    /// normals too.
    pub(super) fn planes(&self, surface: &ConvexHull) -> Vec<Plane> {
        let plane = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| self.points[vertex as usize].map(i128::from));
            let minor = |i: usize, j: usize| {
                ((b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])) as f64
            };
            let normal =
                (DVec3::new(minor(1, 2), minor(2, 0), minor(0, 1)) / self.step).normalize();
            let offset = normal.dot(surface.vertices()[triangle[0] as usize]);
            Plane { normal, offset }
        };
        surface.triangles().iter().map(plane).collect()
    }

    /// Returns the lexicographically greatest vertex, which is a corner of the hull.
    pub(super) fn last_in_order(&self) -> u32 {
        let vertices = 0..self.points.len() as u32;
        vertices
            .max_by_key(|&v| self.points[v as usize])
            .unwrap_or(0)
    }

    /// Returns a function that orders the vertices exactly along `direction`, rounded to 62 bits.
    #[inline]
    pub(super) fn heights(&self, direction: DVec3) -> impl Fn(u32) -> i128 {
        let direction = direction * self.step;
        let scaled = direction / direction.abs().max_element() * (1_u64 << 62) as f64;
        let [x, y, z] = scaled.to_array().map(|x| i128::from(x as i64));
        move |vertex| {
            let [a, b, c] = self.points[vertex as usize];
            x * i128::from(a) + y * i128::from(b) + z * i128::from(c)
        }
    }
}
