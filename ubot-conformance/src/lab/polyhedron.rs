//! Convex polyhedra whose faces are known, so that the kit needs no hull algorithm.

use std::f64::consts::TAU;

use ubot_physics_api::DVec3;

pub(crate) struct Polyhedron {
    pub(crate) vertices: Vec<DVec3>,
    /// Counter-clockwise, seen from outside.
    faces: Vec<Vec<u32>>,
}

impl Polyhedron {
    /// A regular polygon in z = -`half.z`, stretched to `half`, and a copy of it in z = `half.z` that
    /// is scaled by `taper`. So 1 gives a prism and 0 a pyramid. With four sides the base is a box's.
    pub(crate) fn frustum(sides: u32, half: DVec3, taper: f64) -> Self {
        let corner = |index: u32| {
            let (y, x) = ((f64::from(index) + 0.5) * TAU / f64::from(sides)).sin_cos();
            let corner = DVec3::new(x, y, -1.0);
            half * if sides == 4 { corner.signum() } else { corner }
        };
        let tops = if taper > 0.0 { sides } else { 1 };
        let top = (0..tops).map(|index| corner(index) * DVec3::new(taper, taper, -1.0));
        let mut faces = vec![Vec::from_iter((0..sides).rev())];
        faces.extend((0..sides).map(|index| {
            let next = (index + 1) % sides;
            let mut face = vec![index, next, sides + next % tops, sides + index % tops];
            face.dedup();
            face
        }));
        faces.extend((tops > 1).then(|| Vec::from_iter(sides..2 * sides)));
        let vertices = Vec::from_iter((0..sides).map(corner).chain(top));
        Self { vertices, faces }
    }

    pub(crate) fn triangles(&self) -> Vec<[u32; 3]> {
        let mut triangles = Vec::new();
        for face in &self.faces {
            triangles.extend(face[1..].windows(2).map(|it| [face[0], it[0], it[1]]));
        }
        triangles
    }

    /// Returns a point well inside the face that best faces `direction`, and that face's normal.
    pub(crate) fn face_towards(&self, direction: DVec3) -> (DVec3, DVec3) {
        let mut best = (DVec3::ZERO, -direction);
        for face in &self.faces {
            let corner = |index: usize| self.vertices[face[index] as usize];
            let normal = (corner(1) - corner(0)).cross(corner(2) - corner(1));
            if normal.normalize().dot(direction) > best.1.dot(direction) {
                let middle = (0..face.len()).map(corner).sum::<DVec3>() / face.len() as f64;
                let point = middle + 0.45 * (corner(1) - middle) + 0.15 * (corner(2) - middle);
                best = (point, normal.normalize());
            }
        }
        best
    }
}
