//! The reference backend with hooks, so that a test backend is the one line that makes it differ.

mod engine;
mod shapes;

use std::cell::RefCell;
use std::sync::Arc;

pub(crate) use engine::Engine;
pub(crate) use shapes::{
    centre_of_mass, corners, edit_shapes, has_capsule, has_hull, has_large_hull, has_mesh, is_mesh,
    scale_shape,
};
use ubot_backend_reference::ReferenceFactory;
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    Pose, SceneBody, SceneBodyKind, SceneReport, SceneUpdate, Shape, Solver, StepInfo, WorldDesc,
};

pub(crate) const RIGID: Capabilities = Capabilities::NONE.with_rigid_bodies();
pub(crate) const CONTACTS: Capabilities = Capabilities::NONE.with_contacts();
pub(crate) const STATIC: Capabilities = Capabilities::NONE.with_static_scene_geometry();
pub(crate) const KINEMATIC: Capabilities = Capabilities::NONE.with_kinematic_foreign_bodies();

pub(crate) type Answer<T> = Result<T, BackendError>;

pub(crate) fn error<T>(message: &str) -> Answer<T> {
    Err(BackendError::new(message))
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
        pub(crate) fn $method(
            mut self,
            hook: impl Send + Sync + 'static + Fn($($input),*) $(-> $output)?,
        ) -> Self {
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

    /// Declares these capabilities, and panics at a scene body of a kind that it has not asked for.
    pub(crate) fn declaring_only(self, declared: Capabilities) -> Self {
        self.declaring(declared).map_update(move |_, update| {
            assert!(declared.static_scene_geometry || declared.kinematic_foreign_bodies);
            for body in &update.added {
                let is_static = body.kind == SceneBodyKind::Static;
                assert!(declared.contains(if is_static { STATIC } else { KINEMATIC }));
            }
        })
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

    /// Refuses own bodies beyond `count`, and skips and reports scene bodies beyond 2,200.
    pub(crate) fn with_capacity(self, count: usize) -> Self {
        let next = self.update.clone();
        let limited = self.on_update(move |engine, mut update| {
            let free = 2_200_usize.saturating_sub(engine.scene.len());
            let skipped = update.added.split_off(free.min(update.added.len()));
            let mut report = next(engine, update)?;
            for body in skipped {
                report.skip(body.id, "the world is full");
            }
            Ok(report)
        });
        limited.refusing(move |engine, _| engine.bodies.len() >= count)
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
    pub(crate) fn map_scene_poses(self, change: fn(&mut Pose)) -> Self {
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

    /// Changes the list of shapes of own bodies and of scene bodies alike.
    pub(crate) fn map_shape_lists(
        self,
        change: impl Fn(&mut Vec<Shape>) + Clone + Send + Sync + 'static,
    ) -> Self {
        let edit = move |shapes: &mut Arc<[Shape]>| {
            let mut list = shapes.to_vec();
            change(&mut list);
            *shapes = list.into();
        };
        let own = edit.clone();
        self.map_body(move |desc| own(&mut desc.shapes))
            .map_scenery(move |body| edit(&mut body.shapes))
    }

    /// Changes each shape of own bodies and of scene bodies alike.
    pub(crate) fn map_shapes(
        self,
        change: impl Fn(&mut Shape) + Clone + Send + Sync + 'static,
    ) -> Self {
        self.map_shape_lists(move |shapes| shapes.iter_mut().for_each(&change))
    }

    pub(crate) fn after_step(self, act: impl Fn(&mut Engine) + Send + Sync + 'static) -> Self {
        let next = self.step.clone();
        self.on_step(move |engine, end_time| next(engine, end_time).map(|()| act(engine)))
    }

    /// Goes on reporting the states in the memo, as of bodies that sleep and are never woken.
    pub(crate) fn frozen_as_noted(self) -> Self {
        self.on_state(|engine, handle| {
            let state = engine.state(handle)?;
            Some(engine.memo.states.get(&handle).cloned().unwrap_or(state))
        })
    }

    pub(crate) fn before_step(self, act: impl Fn(&mut Engine) + Send + Sync + 'static) -> Self {
        let next = self.step.clone();
        self.on_step(move |engine, end_time| {
            act(engine);
            next(engine, end_time)
        })
    }

    /// Changes each body inside the engine after every step. `change` also gets the step's length.
    pub(crate) fn meddling(
        self,
        change: impl Fn(&mut BodyState, f64) + Send + Sync + 'static,
    ) -> Self {
        self.after_step(move |engine| {
            let seconds = engine.step_seconds();
            engine.meddle(|_, state| change(state, seconds));
        })
    }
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
        let engine = Engine::new((self.create)(world.clone())?, world.clone());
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
