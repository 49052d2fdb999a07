//! Forms that change one value of a body's description, and leave its motion as it is.

use std::sync::Arc;

use ubot_physics_api::{
    BodyDesc, BodyHandle, DQuat, DVec3, Geometry, Material, Pose, SceneReport, SceneUpdate, Shape,
    Solver,
};

use super::layer::{Answer, Form};

/// Not zero, and below the tolerance of every check, in m/s.
const NUDGE: f64 = 4e-6;

/// A coefficient that is not zero, and acts like zero.
const TINY: f64 = 1e-4;

type Change<T> = Box<dyn Fn(&mut T)>;

/// Changes the input, and passes the states back as they are.
pub(crate) struct Edit {
    body: Change<BodyDesc>,
    update: Change<SceneUpdate>,
}

impl Edit {
    pub(crate) fn new(
        body: impl Fn(&mut BodyDesc) + 'static,
        update: impl Fn(&mut SceneUpdate) + 'static,
    ) -> Self {
        Self {
            body: Box::new(body),
            update: Box::new(update),
        }
    }

    pub(crate) fn bodies(change: fn(&mut BodyDesc)) -> Self {
        Self::new(change, |_| {})
    }

    pub(crate) fn materials(change: fn(&mut Material)) -> Self {
        Self::new(
            move |desc| change(&mut desc.material),
            move |update| {
                update
                    .added
                    .iter_mut()
                    .for_each(|it| change(&mut it.material))
            },
        )
    }

    pub(crate) fn quaternions(flip: fn(&mut DQuat)) -> Self {
        Self::new(
            move |desc| flip(&mut desc.transform.rotation),
            move |update| {
                let added = update.added.iter_mut().map(|it| &mut it.pose);
                let moved = update.kinematic_poses.iter_mut().map(|it| &mut it.pose);
                added.chain(moved).for_each(|pose| flip(&mut pose.rotation));
            },
        )
    }

    pub(crate) fn plain_names() -> Self {
        Self::new(
            |desc| desc.component_name = format!("c{}", desc.component.0),
            |update| {
                for body in &mut update.added {
                    body.component_name = format!("c{}", body.component.0);
                }
            },
        )
    }

    pub(crate) fn shape_lists(change: fn(&mut Arc<[Shape]>)) -> Self {
        Self::new(
            move |desc| change(&mut desc.shapes),
            move |update| {
                update
                    .added
                    .iter_mut()
                    .for_each(|it| change(&mut it.shapes))
            },
        )
    }
}

impl Form for Edit {
    fn add_body(&mut self, solver: &mut dyn Solver, mut desc: BodyDesc) -> Answer<BodyHandle> {
        (self.body)(&mut desc);
        solver.add_body(&desc)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        (self.update)(&mut update);
        solver.update_scene(&update)
    }
}

pub(crate) fn reverse(shapes: &mut Arc<[Shape]>) {
    if shapes.len() > 1 {
        Arc::make_mut(shapes).reverse();
    }
}

/// Puts a sphere first that lies deep inside the first shape, and weighs under 1e-4 of it.
pub(crate) fn add_kernel(shapes: &mut Arc<[Shape]>) {
    let Some(shape) = shapes.first() else {
        return;
    };
    let (centre, depth) = match &shape.geometry {
        Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => (DVec3::ZERO, *radius),
        Geometry::Box { half_extents } => (DVec3::ZERO, half_extents.min_element()),
        Geometry::Convex { points } => {
            let centre = points.iter().sum::<DVec3>() / points.len() as f64;
            let reach = points.iter().map(|point| (*point - centre).abs());
            (centre, reach.fold(DVec3::ZERO, DVec3::max).min_element())
        }
        _ => return,
    };
    if depth >= 0.1 {
        let pose = Pose::from_position(shape.local_pose.transform_point(centre));
        let kernel = Shape::sphere(0.004).with_local_pose(pose);
        *shapes = [kernel].into_iter().chain(shapes.iter().cloned()).collect();
    }
}

pub(crate) fn nudge(desc: &mut BodyDesc) {
    if desc.linear_velocity == DVec3::ZERO {
        desc.linear_velocity = DVec3::NEG_Z * NUDGE;
    }
}

pub(crate) fn tiny_friction(material: &mut Material) {
    material.friction = material.friction.max(TINY);
}

pub(crate) fn tiny_restitution(material: &mut Material) {
    material.restitution = material.restitution.max(TINY);
}

pub(crate) fn unit_scale(desc: &mut BodyDesc) {
    desc.transform.scale = DVec3::ONE;
}

pub(crate) fn explicit_inertia(desc: &mut BodyDesc) {
    desc.inertia = desc.effective_inertia().ok();
}

/// Gives each body the inertia of its shapes, unless the backend refuses that, as it may.
pub(crate) struct OfferedInertia;

impl Form for OfferedInertia {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        let mut given = desc.clone();
        explicit_inertia(&mut given);
        solver.add_body(&given).or_else(|_| solver.add_body(&desc))
    }
}

/// Gives each body shapes at an address that no other body has, or has had.
#[derive(Default)]
pub(crate) struct Unshared {
    kept: Vec<Arc<[Shape]>>,
}

impl Unshared {
    fn copy(&mut self, shapes: &mut Arc<[Shape]>) {
        let copy = |shape: &Shape| {
            let geometry = match &shape.geometry {
                Geometry::Convex { points } => Shape::convex(points.to_vec()).geometry,
                Geometry::TriangleMesh {
                    vertices,
                    triangles,
                } => Shape::triangle_mesh(vertices.to_vec(), triangles.to_vec()).geometry,
                primitive => primitive.clone(),
            };
            shape.clone().with_geometry(geometry)
        };
        *shapes = shapes.iter().map(copy).collect();
        self.kept.push(Arc::clone(shapes));
    }
}

impl Form for Unshared {
    fn add_body(&mut self, solver: &mut dyn Solver, mut desc: BodyDesc) -> Answer<BodyHandle> {
        self.copy(&mut desc.shapes);
        solver.add_body(&desc)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        for body in &mut update.added {
            self.copy(&mut body.shapes);
        }
        solver.update_scene(&update)
    }
}
