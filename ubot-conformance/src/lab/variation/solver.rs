//! A solver wrapper that applies variations to the input, and undoes them in the output.

use std::collections::BTreeMap;
use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BindingId, BodyDesc, BodyHandle, BodyState, Capabilities, ComponentId, DQuat,
    DVec3, Geometry, Pose, SceneId, SceneReport, SceneUpdate, Shape, Solver, StepInfo,
};

use super::{Variation, decoys};
use crate::lab::props::{self, Place};
use crate::lab::solids::transformed_shape;

/// More than fit a mask or an array of 64.
const BYSTANDERS: u32 = 70;

/// How many bodies a varied scene adds at most. That many slots are dirtied or left free for it.
const SCENE_BODIES: u32 = 8;

type Answer<T = ()> = Result<T, BackendError>;

/// Returns the transform from the check's world to the backend's.
pub(super) fn world_frame(variations: &[Variation]) -> Pose {
    match variations.contains(&Variation::RotatedWorld) {
        true => Pose::new(DVec3::ZERO, DQuat::from_rotation_x(1.9) * props::askew()),
        false => Pose::IDENTITY,
    }
}

/// A sphere deep inside a shape, which touches nothing and weighs under 1e-4 of it.
fn kernel_of(shape: &Shape) -> Option<Shape> {
    let (centre, depth) = match &shape.geometry {
        Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => (DVec3::ZERO, *radius),
        Geometry::Box { half_extents } => (DVec3::ZERO, half_extents.min_element()),
        Geometry::Convex { points } => {
            let centre = points.iter().sum::<DVec3>() / points.len() as f64;
            let reach = points.iter().map(|point| (*point - centre).abs());
            (centre, reach.fold(DVec3::ZERO, DVec3::max).min_element())
        }
        _ => return None,
    };
    let kernel = Shape::sphere(0.004).at(shape.local_pose.transform_point(centre));
    (depth >= 0.1).then_some(kernel)
}

pub(super) struct VariedSolver {
    inner: Box<dyn Solver>,
    variations: Vec<Variation>,
    declared: Capabilities,
    world_frame: Pose,
    /// The transform from a body's frame in the check to its frame in the backend.
    body_frame: Pose,
    /// The backend's clock less the check's, in seconds.
    clock_offset: f64,
    /// Whether the decoys have been sent. That waits for the first call, as many solvers get none.
    has_history: bool,
    has_stepped: bool,
    own_bystanders: Vec<BodyHandle>,
    /// The update that added the scene's bystanders, until they are removed.
    scene_bystanders: Option<SceneUpdate>,
    /// Varied shape lists by the address of the original, so that shared ones stay shared. The
    /// original is kept, so that its address is not reused.
    shape_lists: BTreeMap<*const Shape, [Arc<[Shape]>; 2]>,
}

impl VariedSolver {
    pub(super) fn new(
        inner: Box<dyn Solver>,
        variations: &[Variation],
        declared: Capabilities,
    ) -> Self {
        let has = |variation| variations.contains(&variation);
        Self {
            inner,
            variations: variations.to_vec(),
            declared,
            world_frame: world_frame(variations),
            body_frame: match has(Variation::MovedOrigins) {
                true => Pose::new(DVec3::new(0.9, -1.3, 1.1), props::askew()),
                false => Pose::IDENTITY,
            },
            clock_offset: if has(Variation::LateClock) { 1e7 } else { 0.0 },
            has_history: false,
            has_stepped: false,
            own_bystanders: Vec::new(),
            scene_bystanders: None,
            shape_lists: BTreeMap::new(),
        }
    }

    fn has(&self, variation: Variation) -> bool {
        self.variations.contains(&variation)
    }

    /// Is its own inverse.
    fn id(&self, id: u64) -> u64 {
        id.rotate_left(if self.has(Variation::HighIds) { 32 } else { 0 })
    }

    fn pose(&self, pose: Pose) -> Pose {
        let mut pose = self.world_frame * pose * self.body_frame.inverse();
        if self.has(Variation::NegatedQuaternions) {
            pose.rotation = -pose.rotation;
        }
        pose
    }

    fn shapes(&mut self, shapes: &Arc<[Shape]>) -> Arc<[Shape]> {
        let (frame, as_hulls) = (self.body_frame, self.has(Variation::BoxesAsHulls));
        let vary = |shape: &Shape| match shape.geometry {
            Geometry::Box { half_extents } if as_hulls => {
                let hull = Shape::convex(props::corners(half_extents));
                transformed_shape(&hull, frame * shape.local_pose)
            }
            _ => transformed_shape(shape, frame),
        };
        let kernel = shapes.first().filter(|_| self.has(Variation::Compounds));
        let kernel = kernel.and_then(kernel_of);
        let varied = || kernel.iter().chain(shapes.iter()).map(vary).collect();
        let entry = self.shape_lists.entry(shapes.as_ptr());
        entry.or_insert_with(|| [Arc::clone(shapes), varied()])[1].clone()
    }

    fn body(&mut self, desc: &BodyDesc) -> BodyDesc {
        let origin = desc.transform.to_pose();
        let mut body = desc.clone().posed(self.pose(origin));
        body.shapes = self.shapes(&desc.shapes);
        let arm = origin.rotation * self.body_frame.inverse().position;
        let velocity = desc.linear_velocity + desc.angular_velocity.cross(arm);
        body.linear_velocity = self.world_frame.rotation * velocity;
        body.angular_velocity = self.world_frame.rotation * desc.angular_velocity;
        if let Some(inertia) = &mut body.inertia {
            inertia.center_of_mass = self.body_frame.transform_point(inertia.center_of_mass);
            inertia.tensor = props::rotated_tensor(inertia.tensor, self.body_frame.rotation);
        }
        body.component = ComponentId(self.id(desc.component.0));
        body.binding = BindingId(self.id(desc.binding.0));
        for variation in &self.variations {
            match *variation {
                Variation::Masses(factor) => {
                    body.mass *= factor;
                    body.inertia.iter_mut().for_each(|it| it.tensor *= factor);
                }
                Variation::MirroredScale => body.transform.scale = DVec3::new(-1.5, 2.0, 0.5),
                Variation::OneNameAndBinding => {
                    (body.component_name, body.binding) = ("mesh".to_owned(), BindingId(1));
                }
                _ => {}
            }
        }
        body
    }

    fn send(&mut self, update: &SceneUpdate) -> Answer<SceneReport> {
        let mut update = update.clone();
        update.sim_time += self.clock_offset;
        for id in &mut update.removed {
            id.0 = self.id(id.0);
        }
        for body in &mut update.added {
            (body.id.0, body.component.0) = (self.id(body.id.0), self.id(body.component.0));
            (body.pose, body.shapes) = (self.pose(body.pose), self.shapes(&body.shapes));
            if self.has(Variation::OneNameAndBinding) {
                body.component_name = "mesh".to_owned();
            }
        }
        for kinematic in &mut update.kinematic_poses {
            (kinematic.id.0, kinematic.pose) = (self.id(kinematic.id.0), self.pose(kinematic.pose));
        }
        let mut report = self.inner.update_scene(&update)?;
        for note in report.skipped.iter_mut().chain(&mut report.approximated) {
            note.id = SceneId(self.id(note.id.0));
        }
        Ok(report)
    }

    /// Adds a decoy for each component until one is refused.
    fn add_decoys(&mut self, components: impl Iterator<Item = ComponentId>) -> Vec<BodyHandle> {
        let add = |(index, component)| {
            let decoy = self.body(&decoys::own_body(index, component));
            self.inner.add_body(&decoy).ok()
        };
        (0..).zip(components).map_while(add).collect()
    }

    fn remove_decoys(&mut self, handles: &[BodyHandle]) -> Answer {
        handles
            .iter()
            .try_for_each(|it| self.inner.remove_body(*it))
    }

    fn send_history(&mut self) -> Answer {
        if std::mem::replace(&mut self.has_history, true) {
            return Ok(());
        }
        if self.has(Variation::RunningSolver) {
            (0..2).try_for_each(|_| self.step_outside_the_check())?;
        }
        if self.has(Variation::ReusedSlots) {
            self.dirty_slots()?;
        }
        if self.has(Variation::Bystanders) {
            let mut own = self.add_decoys((0..BYSTANDERS).map(decoys::unused_component));
            // A solver may hold as few as 64 bodies.
            if own.len() < BYSTANDERS as usize {
                let spare = own.split_off(own.len().saturating_sub(SCENE_BODIES as usize));
                self.remove_decoys(&spare)?;
            }
            self.own_bystanders = own;
            let components = (BYSTANDERS..2 * BYSTANDERS).map(decoys::unused_component);
            let update = decoys::scene_update(components, self.declared, 1);
            if !update.added.is_empty() {
                self.send(&update)?;
                self.scene_bystanders = Some(update);
            }
        }
        Ok(())
    }

    /// Adds, steps and removes decoys that have the components of the check's first bodies: once
    /// as own bodies, and once as scene bodies.
    fn dirty_slots(&mut self) -> Answer {
        let components = (1..=SCENE_BODIES.into()).map(ComponentId);
        let own = self.add_decoys(components.clone());
        self.step_outside_the_check()?;
        self.remove_decoys(&own)?;
        let update = decoys::scene_update(components, self.declared, 2);
        if !update.added.is_empty() {
            self.send(&update)?;
            self.step_outside_the_check()?;
            let ids = Vec::from_iter(update.added.iter().map(|body| body.id));
            self.send(&SceneUpdate::new(0.0).with_removed(ids))?;
        }
        Ok(())
    }

    fn step_outside_the_check(&mut self) -> Answer {
        self.clock_offset += self.inner.step_seconds();
        self.inner.step(&StepInfo::new(self.clock_offset))
    }
}

impl Solver for VariedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Answer<BodyHandle> {
        self.send_history()?;
        let body = self.body(desc);
        if self.has(Variation::GivenInertia) {
            let mut given = body.clone();
            given.inertia = body.effective_inertia().ok();
            // A backend may refuse a given inertia.
            if let Ok(handle) = self.inner.add_body(&given) {
                return Ok(handle);
            }
        }
        self.inner.add_body(&body)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Answer {
        self.inner.remove_body(handle)
    }

    fn step_seconds(&self) -> f64 {
        self.inner.step_seconds()
    }

    fn step(&mut self, step: &StepInfo) -> Answer {
        self.send_history()?;
        let end_time = step.end_time + self.clock_offset;
        self.inner.step(&StepInfo::new(end_time))?;
        self.has_stepped = true;
        let bystanders = std::mem::take(&mut self.own_bystanders);
        self.remove_decoys(&bystanders)
    }

    /// Accelerations stay those of the backend's origin, so they are wrong for moved origins.
    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        if !self.has_stepped {
            return None;
        }
        let mut state = self.inner.body_state(handle)?;
        let to_check = self.world_frame.inverse();
        let arm = state.pose.rotation * self.body_frame.position;
        state.linear_velocity += state.angular_velocity.cross(arm);
        state.pose = to_check * state.pose * self.body_frame;
        let rates = [&mut state.linear_velocity, &mut state.angular_velocity].into_iter();
        let rates = rates.chain(&mut state.linear_acceleration);
        for rate in rates.chain(&mut state.angular_acceleration) {
            *rate = to_check.rotation * *rate;
        }
        Some(state)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Answer<SceneReport> {
        self.send_history()?;
        let Some(bystanders) = &self.scene_bystanders else {
            return self.send(update);
        };
        let mut update = update.clone();
        if self.has_stepped {
            let ids = bystanders.added.iter().map(|body| body.id);
            update.removed.splice(..0, ids);
            self.scene_bystanders = None;
        } else {
            let poses = bystanders.kinematic_poses.iter().cloned();
            update.kinematic_poses.splice(..0, poses);
        }
        self.send(&update)
    }
}
