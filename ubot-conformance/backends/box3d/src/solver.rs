//! The core contract: the API's two tables, around the engine. The extensions are in `ext/`.

use boxddd::BodyId;
use slab::Slab;
use ubot_physics_api::ext::{self, BodyRef, BodyTable, SceneTable};
use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, SceneReport, SceneUpdate, Solver, StepInfo,
    WorldDesc,
};

use crate::articulation::Articulation;
use crate::body::OwnBody;
use crate::engine::Engine;

pub(crate) struct Box3dSolver {
    pub(crate) engine: Engine,
    pub(crate) bodies: BodyTable<OwnBody>,
    scene: SceneTable<BodyId>,
    /// Indexed by [`ext::ModelHandle`].
    pub(crate) models: Slab<Articulation>,
}

impl Box3dSolver {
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

    pub(crate) fn body_id(&self, body: BodyRef) -> Result<BodyId, BackendError> {
        match body {
            BodyRef::Own(handle) => Ok(self.bodies.get(handle)?.id),
            BodyRef::Scene(id) => self.scene.get(id).copied(),
            _ => Err(BackendError::new(format!(
                "the solver has no body {body:?}"
            ))),
        }
    }

    /// One step of Box3D's, which clears the forces (INPUT-1).
    fn advance(&mut self, seconds: f64, substeps: u16) -> Result<(), BackendError> {
        for (body, wrench) in self.bodies.wrenches() {
            body.apply(&mut self.engine.world, wrench)?;
        }
        for (_, model) in &mut self.models {
            model.apply_drives(&mut self.engine.world, seconds)?;
        }
        self.engine.step(seconds, substeps)?;
        for (_, model) in &mut self.models {
            model.read_state(&self.engine.world, seconds)?;
        }
        Ok(())
    }
}

impl Solver for Box3dSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let create = |handle| self.engine.add_body(desc, handle);
        self.bodies.add(desc, create)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        let body = self.bodies.remove(handle)?;
        self.engine.destroy_body(body.id, BodyRef::Own(handle))
    }

    fn step_seconds(&self) -> f64 {
        self.engine.step_seconds
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        for (motion, &id) in self.scene.step(step) {
            self.engine.follow(id, motion)?;
        }
        let seconds = self.engine.step_seconds;
        if self.models.is_empty() {
            self.advance(seconds, self.engine.substeps)?;
        } else {
            // The drives are evaluated between the substeps, so each is a step of Box3D's.
            let substeps = self.engine.substeps_with_models;
            for _ in 0..substeps {
                self.advance(seconds / f64::from(substeps), 1)?;
            }
        }
        self.bodies.mark_stepped();
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let body = self.bodies.stepped(handle)?;
        match body.link {
            Some(link) => Some(self.models[link.model].link_states[link.index].clone()),
            None => body.state(&self.engine.world).ok(),
        }
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let report = self.scene.update(&mut self.engine, update)?;
        // A new static shape wakes nothing, not even a body that it lands in (SCENE-11).
        if !update.added.is_empty() {
            for (_, body) in self.bodies.iter() {
                self.engine.world.set_body_awake(body.id, true)?;
            }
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

    fn ext_models(&mut self) -> Option<&mut dyn ext::Models> {
        Some(self)
    }

    fn ext_constraints(&mut self) -> Option<&mut dyn ext::Constraints> {
        Some(self)
    }
}
