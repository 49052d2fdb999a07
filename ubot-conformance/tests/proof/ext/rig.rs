//! A backend that offers the extensions, with hooks in its callbacks.

use std::sync::Arc;

use ubot_backend_reference::ReferenceFactory;
use ubot_physics_api::ext::{
    AddedModel, BodyInputs, BodyRef, ConstraintDesc, ConstraintHandle, Constraints, Contact,
    ContactReports, Drive, Extensions, JointState, ModelDesc, ModelHandle, ModelState, Models,
    PairFilter, Ray, RayHit, Rays, Snapshot, Snapshots, Wrench,
};
use ubot_physics_api::{
    BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion, SceneReport,
    SceneUpdate, Solver, StepInfo, WorldDesc,
};

use super::engine::{Engine, Hits};
use crate::rig::{Answer, reference};

pub(super) const FIVE: Extensions = Extensions::NONE
    .with_body_inputs()
    .with_rays()
    .with_contact_reports()
    .with_contact_forces()
    .with_pair_filter()
    .with_snapshots();

pub(super) const SEVEN: Extensions = FIVE.with_models().with_constraints();

/// The backend with no fault, and with models and constraints too.
pub(super) fn jointed() -> Rig {
    rig().on_offer(|| SEVEN)
}

/// Makes [`Rig`], with a field and a setter for each hook, and [`rig`].
macro_rules! hooks {
    ($($setter:ident => $field:ident($($input:ty),*) -> $output:ty = $default:expr;)*) => {
        #[derive(Clone)]
        #[allow(clippy::type_complexity)]
        pub(super) struct Rig {
            $($field: Arc<dyn Fn($($input),*) -> $output + Send + Sync>,)*
        }

        /// The backend with no fault.
        pub(super) fn rig() -> Rig {
            Rig { $($field: Arc::new($default),)* }
        }

        impl Rig {$(
            pub(super) fn $setter(mut self, hook: impl Fn($($input),*) -> $output + Send + Sync + 'static) -> Self {
                self.$field = Arc::new(hook);
                self
            }
        )*}
    };
}

hooks! {
    on_capabilities => capabilities() -> Capabilities = || ReferenceFactory::default().capabilities();
    on_offer => offer() -> Extensions = || FIVE;
    on_world => world(WorldDesc) -> WorldDesc = |world| world;
    on_accessor => accessor(&Engine) -> bool = |_| true;
    on_add => add(&mut Engine, BodyDesc) -> Answer<BodyHandle> = Engine::add;
    on_remove => remove(&mut Engine, BodyHandle) -> Answer<()> = Engine::remove;
    on_step => step(&mut Engine, f64) -> Answer<()> = Engine::step;
    on_state => state(&Engine, BodyHandle) -> Option<BodyState> = Engine::state;
    on_update => update(&mut Engine, SceneUpdate) -> Answer<SceneReport> = Engine::update;
    on_wrench => wrench(&mut Engine, BodyHandle, Wrench) -> Answer<()> = Engine::wrench;
    on_place => place(&mut Engine, BodyHandle, BodyState) -> Answer<()> = Engine::place;
    on_cast => cast(&mut Engine, &[Ray], &[BodyHandle], Hits) -> Answer<Hits> = Engine::cast;
    on_contacts => contacts(&mut Engine, Vec<Contact>) -> Vec<Contact> = |engine, _| engine.contacts();
    on_filter => filter(&mut Engine, BodyHandle, BodyRef, bool) -> Answer<()> = Engine::filter;
    on_save => save(&mut Engine) -> Answer<Snapshot> = Engine::save;
    on_restore => restore(&mut Engine, &Snapshot) -> Answer<()> = Engine::restore;
    on_join => join(&mut Engine, ConstraintDesc) -> Answer<ConstraintHandle> = Engine::join;
    on_unjoin => unjoin(&mut Engine, ConstraintHandle) -> Answer<()> = Engine::unjoin;
    on_drives => drives(&mut Engine, ModelHandle, &[Drive]) -> Answer<()> = Engine::drive;
}

impl Rig {
    pub(super) fn before_step(self, act: impl Fn(&mut Engine) + Send + Sync + 'static) -> Self {
        let next = self.step.clone();
        self.on_step(move |engine, end_time| {
            act(engine);
            next(engine, end_time)
        })
    }

    pub(super) fn after_step(self, act: impl Fn(&mut Engine) + Send + Sync + 'static) -> Self {
        let next = self.step.clone();
        self.on_step(move |engine, end_time| next(engine, end_time).map(|()| act(engine)))
    }

    /// Goes on reporting the states in the memo, as of bodies that sleep and are never woken.
    pub(super) fn frozen_as_noted(self) -> Self {
        self.on_state(|engine, handle| {
            let state = engine.state(handle)?;
            Some(engine.memo.states.get(&handle).cloned().unwrap_or(state))
        })
    }
}

impl BackendFactory for Rig {
    fn name(&self) -> &str {
        "rigged"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        (self.capabilities)()
    }

    fn ext_offered(&self) -> Extensions {
        (self.offer)()
    }

    fn create_solver(&self, world: &WorldDesc) -> Answer<Box<dyn Solver>> {
        let engine = Engine::new(reference(&(self.world)(world.clone()))?);
        Ok(Box::new(RiggedSolver {
            rig: self.clone(),
            engine,
        }))
    }
}

struct RiggedSolver {
    rig: Rig,
    engine: Engine,
}

macro_rules! accessors {
    ($($name:ident -> $extension:ident,)*) => {$(
        fn $name(&mut self) -> Option<&mut dyn $extension> {
            (self.rig.accessor)(&self.engine).then_some(self)
        }
    )*};
}

impl Solver for RiggedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Answer<BodyHandle> {
        (self.rig.add)(&mut self.engine, desc.clone())
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Answer<()> {
        (self.rig.remove)(&mut self.engine, handle)
    }

    fn step_seconds(&self) -> f64 {
        self.engine.dt()
    }

    fn step(&mut self, step: &StepInfo) -> Answer<()> {
        (self.rig.step)(&mut self.engine, step.end_time)
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        (self.rig.state)(&self.engine, handle)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Answer<SceneReport> {
        (self.rig.update)(&mut self.engine, update.clone())
    }

    accessors! {
        ext_body_inputs -> BodyInputs,
        ext_rays -> Rays,
        ext_contact_reports -> ContactReports,
        ext_pair_filter -> PairFilter,
        ext_snapshots -> Snapshots,
        ext_constraints -> Constraints,
        ext_models -> Models,
    }
}

impl BodyInputs for RiggedSolver {
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Answer<()> {
        (self.rig.wrench)(&mut self.engine, body, wrench)
    }

    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Answer<()> {
        (self.rig.place)(&mut self.engine, body, state.clone())
    }
}

impl Rays for RiggedSolver {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Answer<()> {
        hits.copy_from_slice(&(self.rig.cast)(
            &mut self.engine,
            rays,
            ignore,
            hits.to_vec(),
        )?);
        Ok(())
    }
}

impl ContactReports for RiggedSolver {
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Answer<()> {
        *out = (self.rig.contacts)(&mut self.engine, std::mem::take(out));
        Ok(())
    }
}

impl PairFilter for RiggedSolver {
    fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Answer<()> {
        (self.rig.filter)(&mut self.engine, body, other, collides)
    }
}

impl Snapshots for RiggedSolver {
    fn save(&mut self) -> Answer<Snapshot> {
        (self.rig.save)(&mut self.engine)
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Answer<()> {
        (self.rig.restore)(&mut self.engine, snapshot)
    }
}

impl Constraints for RiggedSolver {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Answer<ConstraintHandle> {
        (self.rig.join)(&mut self.engine, desc.clone())
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Answer<()> {
        (self.rig.unjoin)(&mut self.engine, constraint)
    }
}

impl Models for RiggedSolver {
    fn add_model(&mut self, desc: &ModelDesc) -> Answer<AddedModel> {
        self.engine.add_model(desc)
    }

    fn remove_model(&mut self, model: ModelHandle) -> Answer<()> {
        self.engine.remove_model(model)
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Answer<()> {
        (self.rig.drives)(&mut self.engine, model, drives)
    }

    fn set_model_state(&mut self, model: ModelHandle, state: &ModelState) -> Answer<()> {
        self.engine.place_model(model, state)
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        self.engine.joint_states(model, out)
    }
}
