//! A form that precedes each body by near twins, which match it in some properties only.
//!
//! A cache whose key leaves a property out then gives the body that of a twin.

use std::mem::take;
use std::sync::Arc;

use ubot_physics_api::{
    BindingId, BodyDesc, BodyHandle, DQuat, DVec3, Geometry, Inertia, KinematicPose, Material,
    Pose, SceneBodyKind, SceneId, SceneReport, SceneUpdate, Shape, Solver, StepInfo,
};

use super::{Likeness, decoys};
use crate::lab::props::{self, Place};
use crate::lab::solids::support;
use crate::subject::forms::layer::{Answer, Form};

/// How many twins a solver gets. Each body has four.
const MOST_TWINS: u32 = 32;

/// Behind and above every scene, in the lab's axes.
const AWAY: DVec3 = DVec3::new(-0.6, 0.48, 0.64);

/// In metres.
const FIRST_DISTANCE: f64 = 120.0;

/// Own twins leave after the next step, and those in the scene with the next update.
pub(super) struct Twins {
    likeness: Likeness,
    count: u32,
    /// What they take up along [`AWAY`], in metres.
    length: f64,
    own: Vec<BodyHandle>,
    scene: Vec<SceneId>,
}

struct Twin {
    number: u32,
    position: DVec3,
    shapes: Arc<[Shape]>,
    material: Material,
    has_the_same_mass: bool,
}

impl Twins {
    pub(super) fn new(likeness: Likeness) -> Self {
        Self {
            likeness,
            count: 0,
            length: 0.0,
            own: Vec::new(),
            scene: Vec::new(),
        }
    }

    /// The twins with other shapes come first, since a cache keeps the first entry of each key. The
    /// last shares the body's allocation, which is the key of many caches.
    fn of(&mut self, shapes: &Arc<[Shape]>, material: Material) -> Vec<Twin> {
        if self.count >= MOST_TWINS {
            return Vec::new();
        }
        let all = |change: fn(&Shape) -> Shape| Vec::from_iter(shapes.iter().map(change));
        let mut shrunk = all(shrunk);
        if let [first, _, ..] = &shapes[..] {
            shrunk[0] = first.clone();
        }
        let (friction, restitution) = (material.friction, material.restitution);
        let other = |value: f64| if value < 0.5 { 0.9 } else { 0.05 };
        let twins = [
            (all(reflected).into(), other(friction), restitution, true),
            (shrunk.into(), friction, other(restitution), true),
            (
                all(displaced).into(),
                other(friction),
                other(restitution),
                true,
            ),
            (
                Arc::clone(shapes),
                other(friction),
                other(restitution),
                false,
            ),
        ];
        let differs_in = |part| [Likeness::Some, part].contains(&self.likeness);
        let [in_shapes, in_material, in_mass] = [
            Likeness::ButForShapes,
            Likeness::ButForMaterial,
            Likeness::ButForMass,
        ]
        .map(differs_in);
        let twins = twins.map(|(own_shapes, friction, restitution, has_the_same_mass)| {
            let shapes: Arc<[Shape]> = if in_shapes {
                own_shapes
            } else {
                Arc::clone(shapes)
            };
            let directions = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let reaches = directions.flat_map(|it| shapes.iter().map(move |s| support(s, it)));
            let radius = 2.0 * reaches.fold(1.0, f64::max);
            (self.count, self.length) = (self.count + 1, self.length + 2.0 * radius);
            Twin {
                number: 2000 + self.count,
                position: AWAY * (FIRST_DISTANCE + self.length - radius),
                shapes,
                material: if in_material {
                    Material::new(friction, restitution)
                } else {
                    material
                },
                has_the_same_mass: !in_mass || has_the_same_mass && in_shapes,
            }
        });
        twins.into()
    }

    fn remove_own(&mut self, solver: &mut dyn Solver) -> Answer<()> {
        let mut twins = self.own.drain(..);
        twins.try_for_each(|twin| solver.remove_body(twin))
    }
}

impl Form for Twins {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        for twin in self.of(&desc.shapes, desc.material) {
            let component = decoys::unused_component(twin.number);
            let mut body = (desc.clone().at(twin.position))
                .with_shapes(twin.shapes)
                .with_material(twin.material)
                .with_component(component)
                .with_component_name(format!("twin_{}", twin.number))
                .with_binding(BindingId(component.0));
            if !twin.has_the_same_mass {
                body.mass *= if desc.mass < 1.0 { 7.0 } else { 0.2 };
                let moved = |it: Inertia| Inertia::new(-it.center_of_mass, it.tensor * 3.0);
                body.inertia = desc.inertia.map(moved);
            }
            if body.validate().is_ok() {
                self.own.extend(solver.add_body(&body).ok());
            }
        }
        // The twins may have filled the solver.
        solver.add_body(&desc).or_else(|_| {
            self.remove_own(solver)?;
            solver.add_body(&desc)
        })
    }

    fn step(&mut self, solver: &mut dyn Solver, end_time: f64) -> Answer<()> {
        solver.step(&StepInfo::new(end_time))?;
        self.remove_own(solver)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        update.removed.append(&mut self.scene);
        for original in take(&mut update.added) {
            for twin in self.of(&original.shapes, original.material) {
                let component = decoys::unused_component(twin.number);
                // On the other side from the own twins, which may fall towards them.
                let body = (original
                    .clone()
                    .at(twin.position * DVec3::new(1.0, -1.0, 1.0)))
                .turned(props::askew() * original.pose.rotation)
                .with_shapes(twin.shapes)
                .with_material(twin.material)
                .with_component(component)
                .with_id(SceneId(component.0));
                if body.validate().is_err() {
                    continue;
                }
                if body.kind == SceneBodyKind::Kinematic {
                    let pose = KinematicPose::new(body.id, body.pose);
                    update.kinematic_poses.push(pose);
                }
                self.scene.push(body.id);
                update.added.push(body);
            }
            update.added.push(original);
        }
        let mut report = solver.update_scene(&update)?;
        for notes in [&mut report.skipped, &mut report.approximated] {
            notes.retain(|note| !self.scene.contains(&note.id));
        }
        Ok(report)
    }
}

/// Keeps the volume, and a hull's or mesh's counts and bounds.
fn reflected(shape: &Shape) -> Shape {
    let mut shape = shape.clone();
    match &mut shape.geometry {
        Geometry::Box { half_extents: half } => *half = DVec3::new(half.y, half.z, half.x),
        Geometry::Capsule {
            radius,
            half_segment,
        } => std::mem::swap(radius, half_segment),
        Geometry::Convex { points }
        | Geometry::TriangleMesh {
            vertices: points, ..
        } => {
            let bound = |of: fn(DVec3, DVec3) -> DVec3| points.iter().copied().reduce(of);
            let sum = bound(DVec3::min).unwrap_or_default() + bound(DVec3::max).unwrap_or_default();
            *points = points.iter().map(|point| sum - *point).collect();
        }
        _ => {}
    }
    shape
}

/// Keeps the first of several numbers or points.
fn shrunk(shape: &Shape) -> Shape {
    let mut shape = shape.clone();
    match &mut shape.geometry {
        Geometry::Sphere { radius } => *radius *= 0.5,
        Geometry::Box { half_extents } => *half_extents *= DVec3::new(1.0, 0.5, 0.5),
        Geometry::Capsule { half_segment, .. } => *half_segment *= 0.5,
        Geometry::Convex { points }
        | Geometry::TriangleMesh {
            vertices: points, ..
        } => *points = points.iter().map(|it| it.midpoint(points[0])).collect(),
        _ => {}
    }
    shape
}

/// Keeps the geometry, with another local pose where it may have one.
fn displaced(shape: &Shape) -> Shape {
    let mut shape = shape.clone();
    if !matches!(
        shape.geometry,
        Geometry::Convex { .. } | Geometry::TriangleMesh { .. }
    ) {
        let shift = Pose::new(DVec3::new(0.2, -0.3, -0.4), DQuat::from_rotation_x(0.8));
        shape.local_pose = shift * shape.local_pose;
    }
    shape
}
