//! Forms that give a shape as others with the same surface.

use std::collections::BTreeMap;
use std::sync::Arc;

use ubot_physics_api::ext::ConvexHull;
use ubot_physics_api::limits::MIN_HALF_SIZE;
use ubot_physics_api::{
    BodyDesc, BodyHandle, DVec3, Geometry, Pose, SceneBodyKind, SceneReport, SceneUpdate, Shape,
    Solver,
};

use super::layer::{Answer, Form};

/// The triangles in one piece of a mesh.
const PIECE: usize = 200;

/// The most shapes that stand for one capsule or mesh.
const MOST_SHAPES: u8 = 32;

/// The thickness of the hull that stands for a triangle, in metres.
const PRISM_DEPTH: f64 = 0.1;

/// Returns what replaces a shape, or `None` to keep it. The flag says whether its body is static,
/// as only those may have any mesh.
pub(crate) type Change = fn(&Shape, bool) -> Option<Vec<Shape>>;

pub(crate) struct Reshaped {
    change: Change,
    changes_own_bodies: bool,
}

impl Reshaped {
    pub(crate) fn new(change: Change, changes_own_bodies: bool) -> Self {
        Self {
            change,
            changes_own_bodies,
        }
    }

    fn apply(&self, shapes: &[Shape], is_static: bool) -> Option<Arc<[Shape]>> {
        let changed: Vec<_> = shapes
            .iter()
            .map(|it| (self.change)(it, is_static))
            .collect();
        changed.iter().any(Option::is_some).then(|| {
            let pairs = changed.into_iter().zip(shapes);
            pairs
                .flat_map(|(new, old)| new.unwrap_or(vec![old.clone()]))
                .collect()
        })
    }
}

impl Form for Reshaped {
    fn add_body(&mut self, solver: &mut dyn Solver, mut desc: BodyDesc) -> Answer<BodyHandle> {
        if let Some(shapes) = self
            .apply(&desc.shapes, false)
            .filter(|_| self.changes_own_bodies)
        {
            // Shapes that overlap would each count towards the inertia.
            if shapes.len() != desc.shapes.len() {
                desc.inertia = desc.effective_inertia().ok();
            }
            desc.shapes = shapes;
        }
        solver.add_body(&desc)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        for body in &mut update.added {
            if let Some(shapes) = self.apply(&body.shapes, body.kind == SceneBodyKind::Static) {
                body.shapes = shapes;
            }
        }
        solver.update_scene(&update)
    }
}

/// A hull or a mesh with its points moved. Returns `None` for any other shape.
pub(crate) fn map_points(shape: &Shape, change: impl Fn(DVec3) -> DVec3) -> Option<Shape> {
    let mapped = |points: &[DVec3]| points.iter().copied().map(change).collect::<Vec<_>>();
    match &shape.geometry {
        Geometry::Convex { points } => Some(Shape::convex(mapped(points))),
        Geometry::TriangleMesh {
            vertices,
            triangles,
        } => Some(Shape::triangle_mesh(
            mapped(vertices),
            Arc::clone(triangles),
        )),
        _ => None,
    }
}

fn corners(half_extents: DVec3) -> [DVec3; 8] {
    let sign = |bits: usize, axis: usize| if bits >> axis & 1 == 0 { -1.0 } else { 1.0 };
    std::array::from_fn(|bits| half_extents * DVec3::from_array([0, 1, 2].map(|it| sign(bits, it))))
}

pub(crate) fn box_as_hull(shape: &Shape, _: bool) -> Option<Vec<Shape>> {
    let Geometry::Box { half_extents } = shape.geometry else {
        return None;
    };
    let points = corners(half_extents).map(|corner| shape.local_pose.transform_point(corner));
    Some(vec![Shape::convex(points)])
}

pub(crate) fn sphere_as_capsule(shape: &Shape, _: bool) -> Option<Vec<Shape>> {
    let Geometry::Sphere { radius } = shape.geometry else {
        return None;
    };
    let capsule = Shape::capsule(radius, MIN_HALF_SIZE).with_local_pose(shape.local_pose);
    (radius > 100.0 * MIN_HALF_SIZE).then(|| vec![capsule])
}

pub(crate) fn capsule_as_spheres(shape: &Shape, _: bool) -> Option<Vec<Shape>> {
    let Geometry::Capsule {
        radius,
        half_segment,
    } = shape.geometry
    else {
        return None;
    };
    // At a spacing of r/2, the grooves between the spheres are r/32 deep. An even number of gaps
    // puts a sphere in the middle.
    let half_gaps = (2.0 * half_segment / radius).ceil();
    let sphere = |index: i32| {
        let centre = DVec3::Z * half_segment * f64::from(index) / half_gaps;
        let pose = Pose::from_position(shape.local_pose.transform_point(centre));
        Shape::sphere(radius).with_local_pose(pose)
    };
    let last = half_gaps as i32;
    (2.0 * half_gaps < MOST_SHAPES.into()).then(|| (-last..=last).map(sphere).collect())
}

pub(crate) fn hull_reversed(shape: &Shape, _: bool) -> Option<Vec<Shape>> {
    let Geometry::Convex { points } = &shape.geometry else {
        return None;
    };
    Some(vec![Shape::convex(Vec::from_iter(
        points.iter().rev().copied(),
    ))])
}

/// A box if the hull is one, and else the mesh of its surface.
pub(crate) fn hull_replaced(shape: &Shape, is_static: bool) -> Option<Vec<Shape>> {
    let Geometry::Convex { points } = &shape.geometry else {
        return None;
    };
    let low = points.iter().copied().fold(DVec3::MAX, DVec3::min);
    let high = points.iter().copied().fold(DVec3::MIN, DVec3::max);
    let (centre, half) = (low.midpoint(high), (high - low) / 2.0);
    let is_point = |corner: DVec3| points.iter().any(|it| it.distance(centre + corner) < 1e-9);
    if corners(half).into_iter().all(is_point) {
        return Some(vec![
            Shape::cuboid(half).with_local_pose(Pose::from_position(centre)),
        ]);
    }
    let hull = ConvexHull::new(points).ok().filter(|_| is_static)?;
    let mesh = Shape::triangle_mesh(hull.vertices(), hull.triangles());
    mesh.validate().is_ok().then(|| vec![mesh])
}

fn with_triangles(shape: &Shape, change: fn(&[[u32; 3]]) -> Vec<[u32; 3]>) -> Option<Vec<Shape>> {
    let Geometry::TriangleMesh {
        vertices,
        triangles,
    } = &shape.geometry
    else {
        return None;
    };
    Some(vec![Shape::triangle_mesh(
        Arc::clone(vertices),
        change(triangles),
    )])
}

/// Each triangle becomes a prism behind it.
pub(crate) fn mesh_as_hulls(shape: &Shape, _: bool) -> Option<Vec<Shape>> {
    let Geometry::TriangleMesh {
        vertices,
        triangles,
    } = &shape.geometry
    else {
        return None;
    };
    let prism = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| vertices[index as usize]);
        let back = (c - a).cross(b - a).normalize() * PRISM_DEPTH;
        let hull = Shape::convex([a, b, c, a + back, b + back, c + back]);
        hull.validate().is_ok().then_some(hull)
    };
    (triangles.len() <= MOST_SHAPES.into()).then(|| triangles.iter().map(prism).collect())?
}

pub(crate) fn mesh_two_sided(shape: &Shape, _: bool) -> Option<Vec<Shape>> {
    // Each triangle stays in its place, with its back behind all the fronts.
    with_triangles(shape, |triangles| {
        let backs = triangles.iter().map(|&[a, b, c]| [a, c, b]);
        triangles.iter().copied().chain(backs).collect()
    })
}

pub(crate) fn mesh_reversed(shape: &Shape, _: bool) -> Option<Vec<Shape>> {
    with_triangles(shape, |triangles| triangles.iter().rev().copied().collect())
}

pub(crate) fn mesh_in_pieces(shape: &Shape, _: bool) -> Option<Vec<Shape>> {
    let Geometry::TriangleMesh {
        vertices,
        triangles,
    } = &shape.geometry
    else {
        return None;
    };
    let piece = |triangles: &[[u32; 3]]| {
        let (mut used, mut numbers) = (Vec::new(), BTreeMap::new());
        let mut renumber = |index: u32| {
            *numbers.entry(index).or_insert_with(|| {
                used.push(vertices[index as usize]);
                used.len() as u32 - 1
            })
        };
        let triangles: Vec<_> = triangles.iter().map(|it| it.map(&mut renumber)).collect();
        Shape::triangle_mesh(used, triangles)
    };
    (triangles.len().max(vertices.len()) > PIECE)
        .then(|| triangles.chunks(PIECE).map(piece).collect())
}
