//! Models: how one is asked for, and what the world holds for it (HOST-20).

use std::{collections::BTreeMap, sync::Arc};

use ubot_physics_api::{
    BindingId, ComponentId, InvalidInput, Pose, Settings,
    ext::{Base, Drive, JointState, Model, ModelDesc, ModelState, validate_drives},
};

use crate::{ActorId, HostError};

/// What [`World::spawn`](crate::World::spawn) makes a model from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelSpec {
    /// The actor's name. It starts as the model's.
    pub name: String,
    /// The model, its base, its starting state and its settings.
    pub desc: ModelDesc,
    /// Whether a backend that lacks something that the model needs is rejected. Otherwise that is
    /// left out, with a warning (HOST-21).
    pub strict: bool,
}

impl ModelSpec {
    /// The model at rest at the origin, with each joint at the point of its range nearest to 0.
    pub fn new(model: impl Into<Arc<Model>>, base: Base) -> Self {
        ModelDesc::new(model, base).into()
    }

    /// Sets [`name`](Self::name).
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Sets the root link's starting pose, in metres.
    #[must_use]
    pub fn with_pose(mut self, pose: Pose) -> Self {
        self.desc.state.pose = pose;
        self
    }

    /// Sets the whole starting state, the pose included.
    #[must_use]
    pub fn with_state(mut self, state: ModelState) -> Self {
        self.desc.state = state;
        self
    }

    /// Sets one of the instance's settings.
    #[must_use]
    pub fn with_setting(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.desc.settings.set(key, value);
        self
    }

    /// Sets [`strict`](Self::strict).
    #[must_use]
    pub fn with_strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }
}

impl From<ModelDesc> for ModelSpec {
    fn from(desc: ModelDesc) -> Self {
        Self {
            name: desc.model.name.clone(),
            desc,
            strict: false,
        }
    }
}

/// One state and one drive for each joint, in the model's order.
#[derive(Clone, Debug)]
pub(crate) struct Joints {
    pub(crate) states: Vec<JointState>,
    pub(crate) drives: Vec<Drive>,
}

impl Joints {
    /// The same as `clone_from`, whose derived form would allocate.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.states.copy_from_slice(&other.states);
        self.drives.copy_from_slice(&other.drives);
    }

    pub(crate) fn set_states(&mut self, state: &ModelState) {
        let given = state.positions.iter().zip(&state.velocities);
        self.states.clear();
        self.states
            .extend(given.map(|(&position, &velocity)| JointState::new(position, velocity)));
    }
}

/// A spawned model, to read. The [`World`](crate::World) has the methods that change it.
#[derive(Debug)]
pub struct ModelInstance {
    pub(crate) name: String,
    pub(crate) model: Arc<Model>,
    pub(crate) base: Base,
    pub(crate) settings: Settings,
    pub(crate) strict: bool,
    pub(crate) actor: ActorId,
    pub(crate) binding: BindingId,
    pub(crate) links: Vec<ComponentId>,
    pub(crate) frames: BTreeMap<String, ComponentId>,
    pub(crate) joints: Joints,
}

impl ModelInstance {
    /// The model as it was given, with nothing left out.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The actor that owns its components. Destroying that removes the model.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// The binding of its links, for `unbind`, `rebind_to` and `binding_status`.
    pub fn binding(&self) -> BindingId {
        self.binding
    }

    /// The root link's component. Every other component of the model is attached below it.
    pub fn root(&self) -> ComponentId {
        self.links[0]
    }

    /// Each link's component, in the model's order. Wrenches, contacts and hits use these.
    pub fn links(&self) -> &[ComponentId] {
        &self.links
    }

    /// The component of the frame with this name, or else of the link.
    ///
    /// # Errors
    ///
    /// There is neither. The error lists the names that there are.
    pub fn frame(&self, name: &str) -> Result<ComponentId, HostError> {
        let found = self.frames.get(name).copied();
        found.ok_or_else(|| self.unknown("frame", name, self.frames.keys()))
    }

    /// The index of the joint with this name.
    ///
    /// # Errors
    ///
    /// There is none. The error lists the names that there are.
    pub fn joint_index(&self, name: &str) -> Result<usize, HostError> {
        let known = self.model.joints.iter().map(|joint| &joint.name);
        self.model
            .joint_index(name)
            .ok_or_else(|| self.unknown("joint", name, known))
    }

    /// The state of the joint with this name. It fails as [`joint_index`](Self::joint_index) does.
    pub fn joint_state(&self, name: &str) -> Result<JointState, HostError> {
        Ok(self.joints.states[self.joint_index(name)?])
    }

    /// Each joint's last good state, in the model's order. Until a step has run, it is the one that
    /// was set.
    pub fn joint_states(&self) -> &[JointState] {
        &self.joints.states
    }

    /// Each joint's drive, in the model's order.
    pub fn drives(&self) -> &[Drive] {
        &self.joints.drives
    }

    pub(crate) fn check_drives(&self, drives: &[Drive]) -> Result<(), HostError> {
        validate_drives(drives, self.joints.drives.len()).map_err(in_model(&self.name))
    }

    /// Returns the joint's index.
    pub(crate) fn check_drive(&self, joint: &str, drive: Drive) -> Result<usize, HostError> {
        let index = self.joint_index(joint)?;
        drive.validate().map_err(|cause| HostError::Invalid {
            subject: format!("joint `{joint}` of model `{}`", self.name),
            cause,
        })?;
        Ok(index)
    }

    fn unknown<'a>(
        &self,
        kind: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a String>,
    ) -> HostError {
        HostError::UnknownName {
            model: self.name.clone(),
            kind,
            name: name.to_owned(),
            known: known.cloned().collect(),
        }
    }
}

/// For `map_err`: names the model that a bad value was meant for.
pub(crate) fn in_model(name: &str) -> impl Fn(InvalidInput) -> HostError {
    move |cause| HostError::Invalid {
        subject: format!("model `{name}`"),
        cause,
    }
}
