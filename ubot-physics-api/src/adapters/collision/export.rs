//! Turns authored collision into shapes, by Unreal's rules of scaling.

use std::{collections::HashMap, sync::Arc};

use glam::{DQuat, DVec3};

use super::setup::{
    BoxCollider, CapsuleCollider, CollisionSetup, HullCollider, MeshCollider, SphereCollider,
};
use crate::{
    InvalidInput, Pose, Shape, Transform,
    limits::{MIN_HALF_SIZE, MIN_HULL_POINTS},
    types::{
        hull_width,
        pose::CM_PER_METRE,
        shape::{validate_hull_points, validate_mesh_vertices, validate_triangle_count},
        validate::{finite, require},
    },
};

/// A triangle is degenerate if the sine of its first angle is below this: its area is rounding error.
const MIN_SINE: f64 = 1e-12;

/// A size that is short of the least legal one by less than this, in metres, is short by rounding.
const SIZE_ROUNDING: f64 = 1e-12;
/// A mesh keeps its vertex buffer whole unless more than this many vertices must be unused.
const MAX_UNUSED_VERTICES: usize = 64;

/// What [`collision_shapes`] made, and what it left out.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ExportedShapes {
    /// Legal shapes, in metres, with the scale in them.
    pub shapes: Arc<[Shape]>,
    /// How many triangles had no area, or an index out of range.
    pub dropped_triangles: usize,
    /// How many hulls had under four points.
    pub dropped_hulls: usize,
    /// How many shapes were thinner than the least legal size, and were thickened to it.
    pub thickened_shapes: usize,
}

/// The shapes of a component with this collision and this world scale, for own bodies and scene
/// bodies alike.
///
/// They come in the order spheres, boxes, capsules, hulls. Meshes replace them all where the setup
/// says `complex_as_simple` and has a mesh. With `s` for the scale:
///
/// | Authored | Exported |
/// |---|---|
/// | centre, rotation | the centre times `s`, sign included; the rotation [mirrored](Transform::mirror_rotation) by the signs of `s` |
/// | sphere | the radius times the least of \|s\| |
/// | box | each extent times \|s\| on its axis |
/// | capsule | the whole height times \|s.z\|; the radius times the greater of \|s.x\| and \|s.y\|, but at most half that height |
/// | hull | the points through the hull's transform, then times `s` |
/// | mesh | the vertices times `s`; the winding swapped if `s` mirrors |
///
/// What is too thin is thickened to the least legal size, and counted. Triangles with no area or an
/// index out of range, and hulls of under four points, are left out and counted. A mesh that uses a
/// small part of a large vertex buffer keeps only the vertices that it uses.
///
/// ```
/// use ubot_physics_api::{CollisionSetup, DVec3, Shape, collision_shapes};
///
/// let exported = collision_shapes(&CollisionSetup::sphere(40.0), DVec3::new(1.25, 1.5, 2.0))?;
/// assert_eq!(*exported.shapes, [Shape::sphere(0.5)]);
/// # Ok::<(), ubot_physics_api::InvalidInput>(())
/// ```
///
/// # Errors
///
/// A number is not finite, a size is negative, a rotation is not of unit length, or a shape is
/// past the [`limits`](crate::limits). A thin hull is judged once thickened, which doubles its
/// points for each direction in which it is thin.
pub fn collision_shapes(
    setup: &CollisionSetup,
    scale: DVec3,
) -> Result<ExportedShapes, InvalidInput> {
    finite("the scale", scale)?;
    let mut export = Export {
        scale,
        shapes: Vec::new(),
        result: ExportedShapes::default(),
    };
    if setup.complex_as_simple && !setup.meshes.is_empty() {
        export.each("mesh", &setup.meshes, Export::mesh)?;
    } else {
        export.each("sphere", &setup.spheres, Export::sphere)?;
        export.each("box", &setup.boxes, Export::cuboid)?;
        export.each("capsule", &setup.capsules, Export::capsule)?;
        export.each("hull", &setup.hulls, Export::hull)?;
    }
    export.result.shapes = export.shapes.into();
    Ok(export.result)
}

struct Export {
    scale: DVec3,
    shapes: Vec<Shape>,
    result: ExportedShapes,
}

impl Export {
    fn each<C>(
        &mut self,
        kind: &str,
        colliders: &[C],
        export: fn(&mut Self, &C) -> Result<(), InvalidInput>,
    ) -> Result<(), InvalidInput> {
        for (number, collider) in colliders.iter().enumerate() {
            export(self, collider).map_err(|e| e.within(format_args!("{kind} {number}")))?;
        }
        Ok(())
    }

    fn sphere(&mut self, sphere: &SphereCollider) -> Result<(), InvalidInput> {
        let radius = scaled_size(sphere.radius_cm, self.scale.abs().min_element())?;
        self.count_if_thin(radius);
        let shape = Shape::sphere(radius.max(MIN_HALF_SIZE));
        self.place(shape, sphere.center_cm, DQuat::IDENTITY)
    }

    fn cuboid(&mut self, cuboid: &BoxCollider) -> Result<(), InvalidInput> {
        let mut half_extents = DVec3::ZERO;
        for axis in 0..3 {
            let size = scaled_size(cuboid.size_cm[axis], self.scale[axis])?;
            half_extents[axis] = 0.5 * size;
        }
        self.count_if_thin(half_extents.min_element());
        let shape = Shape::cuboid(half_extents.max(DVec3::splat(MIN_HALF_SIZE)));
        self.place(shape, cuboid.center_cm, cuboid.rotation)
    }

    fn capsule(&mut self, capsule: &CapsuleCollider) -> Result<(), InvalidInput> {
        let scale = self.scale.abs();
        let half_height = 0.5 * scaled_size(capsule.length_cm, scale.z)?
            + scaled_size(capsule.radius_cm, scale.z)?;
        let radius = scaled_size(capsule.radius_cm, scale.x.max(scale.y))?.min(half_height);
        self.count_if_thin(radius.min(half_height - radius));
        let radius = radius.max(MIN_HALF_SIZE);
        let shape = Shape::capsule(radius, (half_height - radius).max(MIN_HALF_SIZE));
        self.place(shape, capsule.center_cm, capsule.rotation)
    }

    fn hull(&mut self, hull: &HullCollider) -> Result<(), InvalidInput> {
        if hull.points_cm.len() < MIN_HULL_POINTS {
            self.result.dropped_hulls += 1;
            return Ok(());
        }
        hull.transform.validate()?;
        let points: Vec<DVec3> = hull
            .points_cm
            .iter()
            .map(|&point| self.point(hull.transform.transform_point_cm(point)))
            .collect();
        validate_hull_points(&points)?;
        let authored = points.len();
        let points = hull_width::thicken(points);
        self.result.thickened_shapes += usize::from(points.len() != authored);
        validate_hull_points(&points).map_err(|error| error.within("once thickened"))?;
        self.shapes.push(Shape::convex(points));
        Ok(())
    }

    fn mesh(&mut self, mesh: &MeshCollider) -> Result<(), InvalidInput> {
        if mesh.triangles.is_empty() {
            return Ok(());
        }
        validate_triangle_count(mesh.triangles.len())?;
        let compacted = (mesh.vertices_cm.len() > 3 * mesh.triangles.len() + MAX_UNUSED_VERTICES)
            .then(|| without_unused_vertices(mesh));
        let mesh = compacted.as_ref().unwrap_or(mesh);
        let vertices: Arc<[DVec3]> = mesh.vertices_cm.iter().map(|&v| self.point(v)).collect();
        validate_mesh_vertices(&vertices)?;
        let mirrors = self.scale.cmplt(DVec3::ZERO).bitmask().count_ones() % 2 == 1;
        let triangles: Vec<[u32; 3]> = mesh
            .triangles
            .iter()
            .filter(|triangle| has_area(&vertices, triangle))
            .map(|&[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] })
            .collect();
        self.result.dropped_triangles += mesh.triangles.len() - triangles.len();
        if !triangles.is_empty() {
            self.shapes.push(Shape::triangle_mesh(vertices, triangles));
        }
        Ok(())
    }

    fn place(&mut self, shape: Shape, center: DVec3, rotation: DQuat) -> Result<(), InvalidInput> {
        let rotation = Transform::IDENTITY
            .with_scale(self.scale)
            .mirror_rotation(rotation);
        let shape = shape.with_local_pose(Pose::new(self.point(center), rotation));
        shape.validate()?;
        self.shapes.push(shape);
        Ok(())
    }

    fn count_if_thin(&mut self, half_size: f64) {
        self.result.thickened_shapes += usize::from(half_size < MIN_HALF_SIZE - SIZE_ROUNDING);
    }

    fn point(&self, point_cm: DVec3) -> DVec3 {
        point_cm * self.scale / CM_PER_METRE
    }
}

/// A size in metres.
fn scaled_size(size_cm: f64, scale: f64) -> Result<f64, InvalidInput> {
    require!(
        size_cm.is_finite() && size_cm >= 0.0,
        "a size must be finite and at least 0, but is {size_cm:?} cm"
    );
    Ok(size_cm * scale.abs() / CM_PER_METRE)
}

/// Takes time linear in the triangles, so that many meshes can share one large vertex buffer.
fn without_unused_vertices(mesh: &MeshCollider) -> MeshCollider {
    let mut vertices = Vec::new();
    let mut new_indices = HashMap::new();
    let mut reindex = |index: u32| match mesh.vertices_cm.get(index as usize) {
        Some(&vertex) => *new_indices.entry(index).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() as u32 - 1
        }),
        None => u32::MAX,
    };
    let triangles: Vec<[u32; 3]> = mesh
        .triangles
        .iter()
        .map(|triangle| triangle.map(&mut reindex))
        .collect();
    MeshCollider::new(vertices, triangles)
}

fn has_area(vertices: &[DVec3], triangle: &[u32; 3]) -> bool {
    let [Some(&a), Some(&b), Some(&c)] = triangle.map(|index| vertices.get(index as usize)) else {
        return false;
    };
    let (ab, ac) = (b - a, c - a);
    ab.cross(ac).length_squared() > MIN_SINE.powi(2) * ab.length_squared() * ac.length_squared()
}
