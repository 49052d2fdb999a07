//! The core contract: the API's two tables, around the engine. The extensions are in `ext/`.

use slab::Slab;
use ubot_physics_api::ext::{self, BodyTable, SceneTable};
use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, SceneReport, SceneUpdate, Solver, StepInfo,
    WorldDesc,
};

use crate::articulation::Articulation;
use crate::body::OwnBody;
use crate::engine::Engine;
use crate::scene::SceneEntry;

pub(crate) struct RapierSolver {
    pub(crate) engine: Engine,
    pub(crate) bodies: BodyTable<OwnBody>,
    pub(crate) scene: SceneTable<SceneEntry>,
    /// Indexed by [`ext::ModelHandle`].
    pub(crate) models: Slab<Articulation>,
}

impl RapierSolver {
    pub(crate) fn new(desc: &WorldDesc) -> Result<Self, BackendError> {
        desc.validate()?;
        let step_seconds = desc.requested_step_seconds()?.unwrap_or(1.0 / 60.0);
        Ok(Self {
            engine: Engine::new(desc, step_seconds)?,
            bodies: BodyTable::new(),
            scene: SceneTable::new(step_seconds),
            models: Slab::new(),
        })
    }

    pub(crate) fn wake_own_bodies(&mut self) {
        for (_, own) in self.bodies.iter() {
            self.engine.world.wake_up(own.body, true);
        }
    }
}

impl Solver for RapierSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let create = |handle| self.engine.add_body(desc, handle);
        self.bodies.add(desc, create)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        let own = self.bodies.remove(handle)?;
        self.engine.remove_body(own, handle);
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        self.engine.step_seconds
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        for (motion, entry) in self.scene.step(step) {
            entry.follow(&mut self.engine.world, motion);
        }
        for (own, wrench) in self.bodies.wrenches() {
            own.apply(&mut self.engine.world, wrench);
        }
        self.engine.step();
        self.bodies.mark_stepped();
        for (_, model) in &mut self.models {
            model.read_state(&self.engine.world)?;
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let own = self.bodies.stepped(handle)?;
        match own.link {
            Some(link) => self.models[link.model].link_state(link.index),
            None => Some(own.state(&self.engine.world)),
        }
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let report = self.scene.update(&mut self.engine, update)?;
        // A new collider wakes nothing, not even a body that it lands in (SCENE-11).
        if !update.added.is_empty() {
            self.wake_own_bodies();
        }
        Ok(report)
    }

    fn ext_body_inputs(&mut self) -> Option<&mut dyn ext::BodyInputs> {
        Some(self)
    }

    fn ext_rays(&mut self) -> Option<&mut dyn ext::Rays> {
        Some(self)
    }

    fn ext_contact_reports(&mut self) -> Option<&mut dyn ext::ContactReports> {
        Some(self)
    }

    fn ext_pair_filter(&mut self) -> Option<&mut dyn ext::PairFilter> {
        Some(self)
    }

    fn ext_snapshots(&mut self) -> Option<&mut dyn ext::Snapshots> {
        Some(self)
    }

    fn ext_models(&mut self) -> Option<&mut dyn ext::Models> {
        Some(self)
    }

    fn ext_constraints(&mut self) -> Option<&mut dyn ext::Constraints> {
        Some(self)
    }
}
