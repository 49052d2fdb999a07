//! Turns `<collision>` elements into legal shapes.

use ubot_physics_api::{
    CollisionSetup, DVec3, Pose, Shape, collision_shapes,
    limits::{MIN_HALF_SIZE, MIN_HULL_POINTS},
    right_handed,
};

use super::tree::Part;
use crate::{
    description::{Collider, CollisionElement},
    error::{LineError, Result},
    limits::MAX_TOTAL_VERTICES,
    mesh::Meshes,
    note::{NoteKind, Notes},
};

const CM_PER_METRE: f64 = 100.0;

pub(super) struct ShapeBuilder<'a, 'p> {
    meshes: &'a mut Meshes<'p>,
    /// In the hulls so far.
    vertices: usize,
}

impl<'a, 'p> ShapeBuilder<'a, 'p> {
    pub(super) fn new(meshes: &'a mut Meshes<'p>) -> Self {
        Self {
            meshes,
            vertices: 0,
        }
    }

    /// Returns the shape in the frame of the body that `part` belongs to.
    pub(super) fn build(
        &mut self,
        collision: &CollisionElement,
        part: &Part<'_>,
        notes: &mut Notes,
    ) -> Result<Shape> {
        let (line, pose) = (collision.line, part.pose * collision.origin);
        let mut is_thickened = false;
        let mut legal = |half_size: f64| {
            is_thickened |= half_size < MIN_HALF_SIZE;
            half_size.max(MIN_HALF_SIZE)
        };
        let shape = match &collision.collider {
            Collider::Sphere { radius } => Shape::sphere(legal(*radius)).with_local_pose(pose),
            Collider::Box { size } => {
                Shape::cuboid(size.to_array().map(|it| legal(0.5 * it)).into())
                    .with_local_pose(pose)
            }
            Collider::Cylinder { radius, length } => {
                Shape::cylinder(legal(*radius), legal(0.5 * length)).with_local_pose(pose)
            }
            Collider::Capsule { radius, length } => {
                Shape::capsule(legal(*radius), legal(0.5 * length)).with_local_pose(pose)
            }
            Collider::Mesh { filename, scale } => {
                let error = |why| LineError::new(line, format_args!("mesh `{filename}`: {why}"));
                let points = self.hull_points(filename, *scale, pose).map_err(error)?;
                let message = "a collision mesh is replaced by its convex hull";
                notes.add(NoteKind::Approximated, line, message);
                let hull = Shape::convex(&points[..]);
                is_thickened = hull.validate().is_err();
                match is_thickened {
                    true => thickened_hull(&points).map_err(error)?,
                    false => hull,
                }
            }
        };
        if is_thickened {
            let (link, least) = (&part.link.name, 2000.0 * MIN_HALF_SIZE);
            let message = format!("a shape of link `{link}` is under {least} mm: it is thickened");
            notes.repaired(line, message);
        }
        Ok(shape)
    }

    /// An affine map takes a hull's vertices to those of the new hull, so one hull serves every use.
    fn hull_points(
        &mut self,
        filename: &str,
        scale: DVec3,
        pose: Pose,
    ) -> Result<Vec<DVec3>, String> {
        let vertices = self.meshes.hull(filename)?;
        self.vertices += vertices.len();
        if self.vertices > MAX_TOTAL_VERTICES {
            return Err(format!(
                "the robot's hulls exceed the limit of {MAX_TOTAL_VERTICES} vertices in all"
            ));
        }
        let place = |&vertex: &DVec3| pose.transform_point(right_handed::position(vertex * scale));
        Ok(vertices.iter().map(place).collect())
    }
}

/// Thickens a hull as the API's export does. Any other fault of the points is the error.
fn thickened_hull(points: &[DVec3]) -> Result<Shape, String> {
    // The export drops a hull of too few points, such as one triangle.
    let padded = points
        .iter()
        .cycle()
        .take(points.len().max(MIN_HULL_POINTS));
    let points_cm: Vec<DVec3> = padded.map(|&point| point * CM_PER_METRE).collect();
    let exported = collision_shapes(&CollisionSetup::hull(points_cm), DVec3::ONE)
        .map_err(|error| error.to_string())?;
    let hull = exported.shapes.first().cloned();
    hull.ok_or_else(|| "it has no vertices".to_owned())
}
