//! The reference backend with hooks, so that a test backend is the one line that makes it differ.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ubot_backend_reference::{ReferenceFactory, ReferenceSolver};
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    DVec3, Geometry, SceneBody, SceneId, SceneReport, SceneUpdate, Shape, Solver, StepInfo,
    WorldDesc,
};

pub(crate) type Answer<T> = Result<T, BackendError>;

pub(crate) fn error<T>(message: &str) -> Answer<T> {
    Err(BackendError::new(message))
}

/// The engine behind a rigged solver, with a record of what it has been told.
pub(crate) struct Engine {
    solver: Box<dyn Solver>,
    pub(crate) world: WorldDesc,
    pub(crate) bodies: BTreeMap<BodyHandle, BodyDesc>,
    /// Each at its latest pose.
    pub(crate) scene: BTreeMap<SceneId, SceneBody>,
    pub(crate) steps: u64,
    pub(crate) end_time: f64,
    pub(crate) update_time: f64,
    /// For hooks to remember things in.
    pub(crate) memo: Memo,
}

#[derive(Default)]
pub(crate) struct Memo {
    pub(crate) count: u32,
    pub(crate) handles: Vec<BodyHandle>,
    pub(crate) ids: BTreeSet<u64>,
    pub(crate) states: BTreeMap<BodyHandle, BodyState>,
    pub(crate) scenery: BTreeMap<u64, SceneBody>,
    pub(crate) shapes: BTreeMap<u64, Arc<[Shape]>>,
    pub(crate) updates: Vec<SceneUpdate>,
}

impl Engine {
    pub(crate) fn add(&mut self, desc: BodyDesc) -> Answer<BodyHandle> {
        let handle = self.solver.add_body(&desc)?;
        self.bodies.insert(handle, desc);
        Ok(handle)
    }

    pub(crate) fn remove(&mut self, handle: BodyHandle) -> Answer<()> {
        self.bodies.remove(&handle);
        self.solver.remove_body(handle)
    }

    pub(crate) fn step_seconds(&self) -> f64 {
        self.solver.step_seconds()
    }

    pub(crate) fn step(&mut self, end_time: f64) -> Answer<()> {
        self.solver.step(&StepInfo::new(end_time))?;
        (self.steps, self.end_time) = (self.steps + 1, end_time);
        Ok(())
    }

    pub(crate) fn state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.solver.body_state(handle)
    }

    pub(crate) fn states(&self) -> BTreeMap<BodyHandle, BodyState> {
        let state = |(handle, desc): (&BodyHandle, &BodyDesc)| {
            (*handle, self.state(*handle).unwrap_or(desc.initial_state()))
        };
        self.bodies.iter().map(state).collect()
    }

    /// Ids that the engine does not hold are passed over, so that hooks may drop bodies freely.
    pub(crate) fn update(&mut self, mut update: SceneUpdate) -> Answer<SceneReport> {
        update.removed.retain(|id| self.scene.remove(id).is_some());
        update
            .added
            .retain(|body| self.scene.insert(body.id, body.clone()).is_none());
        update.kinematic_poses.retain(|new| {
            self.scene
                .get_mut(&new.id)
                .map(|body| body.pose = new.pose)
                .is_some()
        });
        self.update_time = update.sim_time;
        self.solver.update_scene(&update)
    }

    pub(crate) fn reference(&mut self) -> &mut ReferenceSolver {
        self.solver.downcast_mut().unwrap()
    }

    /// Changes the poses and velocities of the bodies inside the engine.
    pub(crate) fn meddle(&mut self, change: impl Fn(BodyHandle, &mut BodyState)) {
        for (handle, before) in self.states() {
            let mut state = before.clone();
            change(handle, &mut state);
            // A hook may well produce what the engine refuses. The body then stays as it is.
            if state.pose != before.pose {
                self.reference().set_pose(handle, state.pose).ok();
            }
            if state != before {
                let (linear, angular) = (state.linear_velocity, state.angular_velocity);
                self.reference().set_velocity(handle, linear, angular).ok();
            }
        }
    }
}

type Hook<In, Out> = Arc<dyn Fn(&mut Engine, In) -> Out + Send + Sync>;
type Create = Arc<dyn Fn(WorldDesc) -> Answer<Box<dyn Solver>> + Send + Sync>;

/// A backend. `on_*` replaces a callback, and `map_*` changes what goes into or comes out of it.
#[derive(Clone)]
pub(crate) struct Rig {
    name: Arc<dyn Fn() -> &'static str + Send + Sync>,
    capabilities: Arc<dyn Fn() -> Capabilities + Send + Sync>,
    create: Create,
    add: Hook<BodyDesc, Answer<BodyHandle>>,
    remove: Hook<BodyHandle, Answer<()>>,
    step_seconds: Hook<(), f64>,
    step: Hook<f64, Answer<()>>,
    state: Hook<BodyHandle, Option<BodyState>>,
    update: Hook<SceneUpdate, Answer<SceneReport>>,
    drop: Hook<(), ()>,
}

pub(crate) fn rig() -> Rig {
    Rig {
        name: Arc::new(|| "rigged"),
        capabilities: Arc::new(|| ReferenceFactory::default().capabilities()),
        create: Arc::new(|world| reference(&world)),
        add: Arc::new(Engine::add),
        remove: Arc::new(Engine::remove),
        step_seconds: Arc::new(|engine, ()| engine.step_seconds()),
        step: Arc::new(Engine::step),
        state: Arc::new(|engine, handle| engine.state(handle)),
        update: Arc::new(Engine::update),
        drop: Arc::new(|_, ()| {}),
    }
}

pub(crate) fn reference(world: &WorldDesc) -> Answer<Box<dyn Solver>> {
    ReferenceFactory::default().create_solver(world)
}

macro_rules! replacers {
    ($($method:ident => $field:ident($($input:ty),*) $(-> $output:ty)?;)*) => {$(
        pub(crate) fn $method(mut self, hook: impl Send + Sync + 'static + Fn($($input),*) $(-> $output)?) -> Self {
            self.$field = Arc::new(hook);
            self
        }
    )*};
}

impl Rig {
    replacers! {
        on_name => name() -> &'static str;
        on_capabilities => capabilities() -> Capabilities;
        on_create => create(WorldDesc) -> Answer<Box<dyn Solver>>;
        on_add => add(&mut Engine, BodyDesc) -> Answer<BodyHandle>;
        on_remove => remove(&mut Engine, BodyHandle) -> Answer<()>;
        on_step_seconds => step_seconds(&mut Engine, ()) -> f64;
        on_step => step(&mut Engine, f64) -> Answer<()>;
        on_state => state(&mut Engine, BodyHandle) -> Option<BodyState>;
        on_update => update(&mut Engine, SceneUpdate) -> Answer<SceneReport>;
        on_drop => drop(&mut Engine, ());
    }

    pub(crate) fn declaring(self, capabilities: Capabilities) -> Self {
        self.on_capabilities(move || capabilities)
    }

    pub(crate) fn map_world(self, change: impl Fn(&mut WorldDesc) + Send + Sync + 'static) -> Self {
        let next = self.create.clone();
        self.on_create(move |mut world| {
            change(&mut world);
            next(world)
        })
    }

    /// Ignores any request for a step.
    pub(crate) fn with_fixed_step(self, seconds: f64) -> Self {
        self.map_world(move |world| world.settings.set("step_seconds", seconds))
    }

    pub(crate) fn map_body(self, change: impl Fn(&mut BodyDesc) + Send + Sync + 'static) -> Self {
        let next = self.add.clone();
        self.on_add(move |engine, mut desc| {
            change(&mut desc);
            next(engine, desc)
        })
    }

    pub(crate) fn refusing(
        self,
        refuses: impl Fn(&Engine, &BodyDesc) -> bool + Send + Sync + 'static,
    ) -> Self {
        let next = self.add.clone();
        self.on_add(move |engine, desc| match refuses(engine, &desc) {
            true => error("this backend does not take such a body"),
            false => next(engine, desc),
        })
    }

    pub(crate) fn map_state(
        self,
        change: impl Fn(&mut BodyState, &BodyDesc) + Send + Sync + 'static,
    ) -> Self {
        let next = self.state.clone();
        self.on_state(move |engine, handle| {
            let mut state = next(engine, handle)?;
            change(&mut state, engine.bodies.get(&handle)?);
            Some(state)
        })
    }

    pub(crate) fn map_update(
        self,
        change: impl Fn(&mut Engine, &mut SceneUpdate) + Send + Sync + 'static,
    ) -> Self {
        let next = self.update.clone();
        self.on_update(move |engine, mut update| {
            change(engine, &mut update);
            next(engine, update)
        })
    }

    pub(crate) fn map_scenery(
        self,
        change: impl Fn(&mut SceneBody) + Send + Sync + 'static,
    ) -> Self {
        self.map_update(move |_, update| update.added.iter_mut().for_each(&change))
    }

    /// Changes the poses of scene bodies, as added and as moved.
    pub(crate) fn map_scene_poses(self, change: fn(&mut ubot_physics_api::Pose)) -> Self {
        self.map_update(move |_, update| {
            update
                .added
                .iter_mut()
                .for_each(|body| change(&mut body.pose));
            update
                .kinematic_poses
                .iter_mut()
                .for_each(|new| change(&mut new.pose));
        })
    }

    /// Changes the shapes of own bodies and of scene bodies alike.
    pub(crate) fn map_shapes(
        self,
        change: impl Fn(&mut Shape) + Clone + Send + Sync + 'static,
    ) -> Self {
        let own = change.clone();
        self.map_body(move |desc| edit_shapes(&mut desc.shapes, &own))
            .map_scenery(move |body| edit_shapes(&mut body.shapes, &change))
    }

    pub(crate) fn after_step(self, act: impl Fn(&mut Engine) + Send + Sync + 'static) -> Self {
        let next = self.step.clone();
        self.on_step(move |engine, end_time| next(engine, end_time).map(|()| act(engine)))
    }

    pub(crate) fn before_step(self, act: impl Fn(&mut Engine) + Send + Sync + 'static) -> Self {
        let next = self.step.clone();
        self.on_step(move |engine, end_time| {
            act(engine);
            next(engine, end_time)
        })
    }

    /// Changes each body inside the engine after every step. `change` also gets the step's length.
    pub(crate) fn meddling(self, change: fn(&mut BodyState, f64)) -> Self {
        self.after_step(move |engine| {
            let seconds = engine.step_seconds();
            engine.meddle(|_, state| change(state, seconds));
        })
    }
}

pub(crate) fn edit_shapes(shapes: &mut Arc<[Shape]>, change: impl Fn(&mut Shape)) {
    Arc::make_mut(shapes).iter_mut().for_each(change);
}

/// Multiplies a shape, and its place in its body, by a scale.
pub(crate) fn scale_shape(shape: &mut Shape, scale: DVec3) {
    shape.local_pose.position *= scale;
    match &mut shape.geometry {
        Geometry::Sphere { radius } => *radius *= scale.abs().min_element(),
        Geometry::Box { half_extents } => *half_extents *= scale.abs(),
        Geometry::Capsule {
            radius,
            half_segment,
        } => {
            (*radius, *half_segment) = (*radius * scale.x.abs(), *half_segment * scale.z.abs());
        }
        Geometry::Convex { points: vertices } | Geometry::TriangleMesh { vertices, .. } => {
            *vertices = vertices.iter().map(|point| *point * scale).collect();
        }
        _ => {}
    }
}

pub(crate) fn has_mesh(shapes: &[Shape]) -> bool {
    (shapes.iter()).any(|shape| matches!(shape.geometry, Geometry::TriangleMesh { .. }))
}

pub(crate) fn has_large_hull(shapes: &[Shape]) -> bool {
    (shapes.iter())
        .any(|it| matches!(&it.geometry, Geometry::Convex { points } if points.len() > 32))
}

pub(crate) fn centre_of_mass(desc: &BodyDesc) -> DVec3 {
    desc.effective_inertia()
        .map_or(DVec3::ZERO, |inertia| inertia.center_of_mass)
}

impl BackendFactory for Rig {
    fn name(&self) -> &str {
        (self.name)()
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        (self.capabilities)()
    }

    fn create_solver(&self, world: &WorldDesc) -> Answer<Box<dyn Solver>> {
        let engine = Engine {
            solver: (self.create)(world.clone())?,
            world: world.clone(),
            bodies: BTreeMap::new(),
            scene: BTreeMap::new(),
            steps: 0,
            end_time: 0.0,
            update_time: 0.0,
            memo: Memo::default(),
        };
        Ok(Box::new(RiggedSolver {
            rig: self.clone(),
            engine: RefCell::new(engine),
        }))
    }
}

pub(crate) struct RiggedSolver {
    rig: Rig,
    pub(crate) engine: RefCell<Engine>,
}

impl Solver for RiggedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Answer<BodyHandle> {
        (self.rig.add)(self.engine.get_mut(), desc.clone())
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Answer<()> {
        (self.rig.remove)(self.engine.get_mut(), handle)
    }

    fn step_seconds(&self) -> f64 {
        (self.rig.step_seconds)(&mut self.engine.borrow_mut(), ())
    }

    fn step(&mut self, step: &StepInfo) -> Answer<()> {
        (self.rig.step)(self.engine.get_mut(), step.end_time)
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        (self.rig.state)(&mut self.engine.borrow_mut(), handle)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Answer<SceneReport> {
        (self.rig.update)(self.engine.get_mut(), update.clone())
    }
}

impl Drop for RiggedSolver {
    fn drop(&mut self) {
        (self.rig.drop)(self.engine.get_mut(), ());
    }
}
