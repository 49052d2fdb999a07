//! Models in the lab. Each link is also one of the lab's bodies.

use ubot_physics_api::ext::{Base, Drive, JointState, ModelDesc, ModelHandle, ModelState};
use ubot_physics_api::{BackendError, BodyDesc, DQuat, DVec3, STEP_SECONDS_SETTING};

use super::{Body, Lab};
use crate::contract::{Outcome, Stop};
use crate::subject::Subject;

/// The longest step at which joints are judged, in seconds.
pub(crate) const MODEL_STEP: f64 = 1.0 / 240.0;

/// How many links a model may have before a solver may refuse it (MODEL-1).
pub(crate) const PROMISED_LINKS: usize = 64;

/// A model that the solver has accepted.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub(crate) handle: ModelHandle,
    pub(crate) links: Vec<Body>,
}

impl Lab {
    /// For models and constraints. Requests a shorter step if the solver's own is too long, and is
    /// not run if that is not granted.
    pub(crate) fn for_models(subject: &Subject, gravity: DVec3) -> Outcome<Self> {
        let lab = Self::under(subject, gravity)?;
        if lab.resolves_joints() {
            return Ok(lab.with_world_axes());
        }
        drop(lab);
        Self::for_models_at(subject, gravity, MODEL_STEP)
    }

    /// Requests `step`, and accepts any that is short enough for models.
    pub(crate) fn for_models_at(subject: &Subject, gravity: DVec3, step: f64) -> Outcome<Self> {
        let lab = Self::asking_for(subject, subject.world.clone().with_gravity(gravity), step)?;
        if lab.resolves_joints() {
            return Ok(lab.with_world_axes());
        }
        Err(Stop::NotRun(format!(
            "joints are judged at steps of at most 1/240 s, and the solver keeps its step of {} s \
             when the world setting `{STEP_SECONDS_SETTING}` asks for {step:.6} s",
            lab.step
        )))
    }

    /// The margin admits 1/240 that was rounded up.
    fn resolves_joints(&self) -> bool {
        self.step <= 1.01 * MODEL_STEP
    }

    /// A model needs no probe, so the lab's axes are not turned for one.
    fn with_world_axes(mut self) -> Self {
        (self.probe, self.stage) = (None, DQuat::IDENTITY);
        self
    }

    /// Hands over a model that has to be accepted.
    pub(crate) fn add_model(&mut self, desc: &ModelDesc) -> Outcome<Instance> {
        self.offer_model(desc)?.map_err(|error| {
            let expected = format!("the model of {} links is accepted", desc.model.links.len());
            let observed = format!("it was refused: {error}");
            self.breach("MODEL-1", expected, observed).into()
        })
    }

    /// Hands over a model that may be refused.
    pub(crate) fn offer_model(
        &mut self,
        desc: &ModelDesc,
    ) -> Outcome<Result<Instance, BackendError>> {
        let mut state = desc.state.clone();
        if desc.base == Base::Fixed {
            (state.linear_velocity, state.angular_velocity) = (DVec3::ZERO, DVec3::ZERO);
        }
        let mut states = Vec::new();
        desc.validate()
            .and_then(|()| desc.model.link_states(&state, &mut states))
            .expect("a check hands over only legal models");
        let added = match self.call(|solver| solver.add_model(desc, &states))? {
            Ok(added) => added,
            Err(error) => return Ok(Err(error)),
        };
        let mut links = Vec::new();
        for ((link, state), handle) in desc.model.links.iter().zip(states).zip(added.links) {
            let component = self.scene.new_component();
            let body = BodyDesc::new(component, state.pose.into(), link.shapes.clone())
                .with_mass(link.mass)
                .with_inertia(link.inertia)
                .with_linear_velocity(state.linear_velocity)
                .with_angular_velocity(state.angular_velocity);
            links.push(self.track(handle, body));
        }
        let handle = added.handle;
        Ok(Ok(Instance { handle, links }))
    }

    pub(crate) fn remove_model(&mut self, model: &Instance) -> Outcome {
        for &link in &model.links {
            self.untrack(link);
        }
        self.call(|solver| solver.remove_model(model.handle))
    }

    pub(crate) fn set_drives(&mut self, model: &Instance, drives: &[Drive]) -> Outcome {
        self.call(|solver| solver.set_drives(model.handle, drives))
    }

    pub(crate) fn set_model_state(&mut self, model: &Instance, state: &ModelState) -> Outcome {
        self.call(|solver| solver.set_model_state(model.handle, state))
    }

    /// The joints of a live model that has been stepped.
    pub(crate) fn joint_states(&mut self, model: &Instance) -> Outcome<Vec<JointState>> {
        self.call(|solver| solver.joint_states(model.handle))
    }
}
