//! A flat picture of the lab, for the report of a failure.

use std::f64::consts::TAU;

use ubot_physics_api::{DVec3, Geometry, Pose, SceneBodyKind, Shape};

use super::expect::thinned;
use super::{Body, Lab};
use crate::contract::{Drawing, Outline, OutlineKind};

/// The directions in which the outline of a convex shape is sampled.
const DIRECTIONS: usize = 48;

/// Beyond this many polygons a picture shows no more, and only makes the report large.
const MOST_OUTLINES: usize = 120;

impl Lab {
    /// Draws the scene from the side on which `judged` moved most. `right_place` is an axis, and
    /// the body's expected coordinate on it.
    pub(super) fn drawing(&self, judged: Body, right_place: Option<(usize, f64)>) -> Drawing {
        let pose_of = |body: Body| {
            let last = self.trace(body).last();
            last.map_or(self.handed_over(body).pose, |sample| sample.state.pose)
        };
        let start = self.handed_over(judged).pose.position;
        let moved = (pose_of(judged).position - start).abs();
        let across = match right_place {
            Some((axis @ (0 | 1), _)) => axis,
            _ => usize::from(moved.y > moved.x),
        };
        let mut outlines = Vec::new();
        let mut draw = |kind, pose: Pose, shapes: &[Shape]| {
            let polygons = shapes.iter().flat_map(|it| polygons(it, pose, across));
            let remaining = MOST_OUTLINES.saturating_sub(outlines.len());
            outlines.extend(
                polygons
                    .take(remaining)
                    .map(|points| Outline { kind, points }),
            );
        };

        let shapes = &self.own(judged).desc.shapes;
        draw(OutlineKind::Own, pose_of(judged), shapes);
        if let Some((axis, coordinate)) = right_place {
            let mut pose = pose_of(judged);
            pose.position[axis] = coordinate;
            draw(OutlineKind::Expected, pose, shapes);
        }
        for body in self.live_bodies().into_iter().filter(|it| *it != judged) {
            draw(OutlineKind::Own, pose_of(body), &self.own(body).desc.shapes);
        }
        for placed in &self.scene.placed {
            let kind = match placed.body.kind {
                SceneBodyKind::Static => OutlineKind::Static,
                _ => OutlineKind::Kinematic,
            };
            draw(kind, placed.body.pose, &placed.body.shapes);
        }
        outlines.retain(|outline| {
            outline
                .points
                .as_flattened()
                .iter()
                .all(|it| it.is_finite())
        });
        outlines.reverse();

        let visited = thinned(self.trace(judged)).map(|sample| sample.state.pose.position);
        let path = std::iter::once(start).chain(visited);
        Drawing {
            axes: [["x", "y"][across].to_owned(), "z".to_owned()],
            outlines,
            path: path.map(|point| [point[across], point.z]).collect(),
        }
    }
}

fn polygons(shape: &Shape, body: Pose, across: usize) -> Vec<Vec<[f64; 2]>> {
    let pose = body * shape.local_pose;
    let flat = |local: DVec3| {
        let point = pose.transform_point(local);
        [point[across], point.z].map(|it| (it * 1e4).round() / 1e4)
    };
    if let Geometry::TriangleMesh {
        vertices,
        triangles,
    } = &shape.geometry
    {
        let corners = |triangle: &[u32; 3]| triangle.map(|it| flat(vertices[it as usize])).to_vec();
        return thinned(triangles).map(corners).collect();
    }
    let mut outline: Vec<_> = (0..DIRECTIONS)
        .map(|index| {
            // The half step keeps directions off the faces of level boxes, where corners tie.
            let (sine, cosine) = ((index as f64 + 0.5) * TAU / DIRECTIONS as f64).sin_cos();
            let direction = DVec3::AXES[across] * cosine + DVec3::Z * sine;
            flat(support_point(
                &shape.geometry,
                pose.rotation.inverse() * direction,
            ))
        })
        .collect();
    outline.dedup();
    vec![outline]
}

/// The point of a convex shape that lies farthest along a unit direction.
fn support_point(geometry: &Geometry, direction: DVec3) -> DVec3 {
    match geometry {
        Geometry::Sphere { radius } => direction * *radius,
        Geometry::Box { half_extents } => *half_extents * direction.signum(),
        Geometry::Capsule {
            radius,
            half_segment,
        } => direction * *radius + DVec3::Z * half_segment.copysign(direction.z),
        Geometry::Cylinder {
            radius,
            half_height,
        } => {
            direction.with_z(0.0).normalize_or_zero() * *radius
                + DVec3::Z * half_height.copysign(direction.z)
        }
        Geometry::Convex { points } => points
            .iter()
            .copied()
            .max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
            .unwrap_or_default(),
        _ => DVec3::ZERO,
    }
}
