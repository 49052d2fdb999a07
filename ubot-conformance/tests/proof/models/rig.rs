//! The reference's models behind hooks. A test backend is [`SOUND`] with one hook replaced.

use std::collections::BTreeMap;
use std::sync::Arc;

use ubot_backend_reference::ReferenceFactory;
use ubot_physics_api::ext::{
    AddedModel, Drive, Extensions, Joint, JointState, Link, Model, ModelDesc, ModelHandle,
    ModelState, Models,
};
use ubot_physics_api::{
    BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion, SceneReport,
    SceneUpdate, Solver, StepInfo, WorldDesc,
};

use crate::rig::{Answer, reference};

#[derive(Clone, Copy)]
pub(super) struct Rig {
    pub(super) capabilities: fn(Capabilities) -> Capabilities,
    pub(super) offer: Extensions,
    pub(super) world: fn(WorldDesc) -> WorldDesc,
    /// These four change what `add` is given.
    pub(super) joint: fn(&mut Joint),
    pub(super) link: fn(&mut Link),
    pub(super) model: fn(&mut Model),
    pub(super) desc: fn(&mut ModelDesc),
    pub(super) add: fn(&mut Engine, ModelDesc) -> Answer<AddedModel>,
    pub(super) remove: fn(&mut Engine, ModelHandle) -> Answer<()>,
    pub(super) remove_body: fn(&mut Engine, BodyHandle) -> Answer<()>,
    /// Changes each drive that `drives` is given.
    pub(super) drive: fn(&mut Drive, &Joint, &Link),
    pub(super) drives: fn(&mut Engine, ModelHandle, Vec<Drive>) -> Answer<()>,
    pub(super) set_state: fn(&mut Engine, ModelHandle, ModelState) -> Answer<()>,
    /// These two are called for each model.
    pub(super) before_step: fn(&mut Engine, ModelHandle),
    pub(super) after_step: fn(&mut Engine, ModelHandle),
    pub(super) joints: fn(&Engine, ModelHandle) -> Option<Vec<JointState>>,
    /// Changes each state that `joints` returns.
    pub(super) reading: fn(&mut JointState),
    pub(super) state: fn(&Engine, BodyHandle) -> Option<BodyState>,
}

pub(super) const SOUND: Rig = Rig {
    capabilities: |all| all,
    offer: Extensions::NONE
        .with_models()
        .with_wide_ranges()
        .with_joint_friction()
        .with_joint_armature()
        .with_mimic()
        .with_self_collision(),
    world: |world| world,
    joint: |_| {},
    link: |_| {},
    model: |_| {},
    desc: |_| {},
    add: Engine::add,
    remove: Engine::remove,
    remove_body: |engine, body| engine.solver.remove_body(body),
    drive: |_, _, _| {},
    drives: Engine::drive,
    set_state: Engine::set_state,
    before_step: |_, _| {},
    after_step: |_, _| {},
    joints: Engine::joints,
    reading: |_| {},
    state: |engine, body| engine.solver.body_state(body),
};

/// The reference, with a record of what the kit has asked of it.
pub(super) struct Engine {
    pub(super) solver: Box<dyn Solver>,
    pub(super) models: BTreeMap<ModelHandle, Instance>,
    pub(super) bodies: Vec<BodyHandle>,
    pub(super) steps: u64,
    /// For hooks to remember things in.
    pub(super) noted_states: BTreeMap<BodyHandle, BodyState>,
    pub(super) noted_drives: Vec<Drive>,
}

pub(super) struct Instance {
    pub(super) desc: ModelDesc,
    pub(super) links: Vec<BodyHandle>,
    /// As the kit set them.
    pub(super) drives: Vec<Drive>,
    /// After the last step.
    pub(super) joints: Option<Vec<JointState>>,
}

impl Engine {
    pub(super) fn reference(&mut self) -> &mut dyn Models {
        self.solver.ext_models().unwrap()
    }

    pub(super) fn add(&mut self, desc: ModelDesc) -> Answer<AddedModel> {
        let added = self.reference().add_model(&desc)?;
        let instance = Instance {
            links: added.links.clone(),
            drives: vec![Drive::new(); desc.model.joints.len()],
            joints: None,
            desc,
        };
        self.models.insert(added.handle, instance);
        Ok(added)
    }

    pub(super) fn remove(&mut self, model: ModelHandle) -> Answer<()> {
        self.models.remove(&model);
        self.reference().remove_model(model)
    }

    pub(super) fn drive(&mut self, model: ModelHandle, drives: Vec<Drive>) -> Answer<()> {
        self.reference().set_drives(model, &drives)
    }

    pub(super) fn set_state(&mut self, model: ModelHandle, state: ModelState) -> Answer<()> {
        self.reference().set_model_state(model, &state)
    }

    pub(super) fn joints(&self, model: ModelHandle) -> Option<Vec<JointState>> {
        self.models.get(&model)?.joints.clone()
    }

    /// The last step's joint states, or else those that the model started in.
    pub(super) fn joints_now(&self, model: ModelHandle) -> Vec<JointState> {
        let start = &self.models[&model].desc.state;
        let given = start.positions.iter().zip(&start.velocities);
        self.joints(model)
            .unwrap_or_else(|| given.map(|(&q, &v)| JointState::new(q, v)).collect())
    }

    pub(super) fn link(&self, body: BodyHandle) -> Option<&Link> {
        self.models.values().find_map(|model| {
            let index = model.links.iter().position(|&link| link == body)?;
            model.desc.model.links.get(index)
        })
    }

    /// Remembers the present states of these bodies.
    pub(super) fn note_states(&mut self, bodies: Vec<BodyHandle>) {
        for body in bodies {
            self.noted_states
                .extend(self.solver.body_state(body).map(|state| (body, state)));
        }
    }

    /// Returns the noted state, if there is one.
    pub(super) fn state_as_noted(&self, body: BodyHandle) -> Option<BodyState> {
        self.noted_states
            .get(&body)
            .cloned()
            .or_else(|| self.solver.body_state(body))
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
        (self.capabilities)(ReferenceFactory::default().capabilities())
    }

    fn ext_offered(&self) -> Extensions {
        self.offer
    }

    fn create_solver(&self, world: &WorldDesc) -> Answer<Box<dyn Solver>> {
        let engine = Engine {
            solver: reference(&(self.world)(world.clone()))?,
            models: BTreeMap::new(),
            bodies: Vec::new(),
            steps: 0,
            noted_states: BTreeMap::new(),
            noted_drives: Vec::new(),
        };
        Ok(Box::new(RiggedSolver { rig: *self, engine }))
    }
}

struct RiggedSolver {
    rig: Rig,
    engine: Engine,
}

impl Solver for RiggedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Answer<BodyHandle> {
        self.engine
            .solver
            .add_body(desc)
            .inspect(|&body| self.engine.bodies.push(body))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Answer<()> {
        (self.rig.remove_body)(&mut self.engine, handle)
    }

    fn step_seconds(&self) -> f64 {
        self.engine.solver.step_seconds()
    }

    fn step(&mut self, step: &StepInfo) -> Answer<()> {
        let engine = &mut self.engine;
        let models: Vec<ModelHandle> = engine.models.keys().copied().collect();
        models
            .iter()
            .for_each(|&model| (self.rig.before_step)(engine, model));
        engine.solver.step(step)?;
        engine.steps += 1;
        for model in models {
            let mut joints = engine.joints_now(model);
            assert!(engine.reference().joint_states(model, &mut joints));
            engine.models.get_mut(&model).unwrap().joints = Some(joints);
            (self.rig.after_step)(engine, model);
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        (self.rig.state)(&self.engine, handle)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Answer<SceneReport> {
        self.engine.solver.update_scene(update)
    }

    fn ext_models(&mut self) -> Option<&mut dyn Models> {
        Some(self)
    }
}

impl Models for RiggedSolver {
    fn add_model(&mut self, desc: &ModelDesc) -> Answer<AddedModel> {
        assert!(
            self.rig.offer.contains(desc.model.needed_extensions()),
            "a feature is not offered"
        );
        let mut desc = desc.clone();
        let model = Arc::make_mut(&mut desc.model);
        model.joints.iter_mut().for_each(self.rig.joint);
        model.links.iter_mut().for_each(self.rig.link);
        (self.rig.model)(model);
        (self.rig.desc)(&mut desc);
        (self.rig.add)(&mut self.engine, desc)
    }

    fn remove_model(&mut self, model: ModelHandle) -> Answer<()> {
        (self.rig.remove)(&mut self.engine, model)
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Answer<()> {
        let (instance, mut drives) = (self.engine.models.get_mut(&model).unwrap(), drives.to_vec());
        instance.drives.clone_from(&drives);
        let parts = &instance.desc.model;
        for (index, drive) in drives.iter_mut().enumerate() {
            (self.rig.drive)(drive, &parts.joints[index], &parts.links[index + 1]);
        }
        (self.rig.drives)(&mut self.engine, model, drives)
    }

    fn set_model_state(&mut self, model: ModelHandle, state: &ModelState) -> Answer<()> {
        (self.rig.set_state)(&mut self.engine, model, state.clone())
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let Some(joints) = (self.rig.joints)(&self.engine, model) else {
            return false;
        };
        out.copy_from_slice(&joints);
        out.iter_mut().for_each(self.rig.reading);
        true
    }
}
