//! The `Models` trait: instances of a model in a solver.

use std::sync::Arc;

use super::{
    drive::{Drive, JointState},
    model::Model,
    state::ModelState,
};
use crate::types::{
    body::BodyHandle, error::BackendError, settings::Settings, validate::InvalidInput,
};

/// Simulates articulated models.
///
/// Each link is an own body: `body_state` returns its state, which agrees with the joints' states
/// of the same step (MODEL-3), and it collides as other own bodies do (MODEL-5). Wrenches, rays,
/// contacts, filters and constraints apply to it. `remove_body` and `set_body_state` refuse it.
///
/// A solver is sent only what its backend offers: see [`Model::needed_extensions`].
pub trait Models {
    /// Adds one instance of a model, whole or not at all, in its given state and with no drives.
    ///
    /// # Errors
    ///
    /// Says why the model is refused. A legal model of up to 64 links is not (MODEL-1).
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError>;

    /// Removes a model, with its links and their constraints. What rested on it falls, and its
    /// handles may be reused (MODEL-1).
    ///
    /// # Errors
    ///
    /// The handle is unknown (EXT-3).
    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError>;

    /// Replaces the drives, one for each joint, and wakes the model. They act in every step until
    /// they are replaced (DRIVE-1).
    ///
    /// # Errors
    ///
    /// The handle is unknown, or the drives fail [`validate_drives`](super::validate_drives)
    /// (EXT-3).
    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError>;

    /// Sets the state of the base and of every joint (MODEL-6). A fixed base moves to the new pose,
    /// and ignores the velocities. Drives and wrenches stay.
    ///
    /// The next step starts from this state; until then reads may return the old one. The model
    /// wakes, touches nothing on the way, and what rested on it falls.
    ///
    /// # Errors
    ///
    /// The handle is unknown, or the state fails [`ModelState::validate_for`] (EXT-3).
    fn set_model_state(
        &mut self,
        model: ModelHandle,
        state: &ModelState,
    ) -> Result<(), BackendError>;

    /// Writes each joint's state at the end of the last step, in the model's order (JOINT-1).
    /// Reading changes nothing (EXT-2): `&mut self` is there so that a wrapper can forward the call.
    ///
    /// Returns `false` before the model's first step, for an unknown handle, and if `out` does not
    /// have one element for each joint.
    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool;
}

/// A solver's name for one of its models. The solver chooses it, and any value will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelHandle(pub u32);

/// How a model's root link is held (MODEL-2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Base {
    /// Fixed to the world at the state's pose. The state's base velocities are ignored.
    Fixed,
    /// Free, like any own body.
    Floating,
}

/// One instance of a model, as it is handed over to a solver.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelDesc {
    /// The links and joints, which instances may share.
    pub model: Arc<Model>,
    /// How the root link is held.
    pub base: Base,
    /// The state that it starts in.
    pub state: ModelState,
    /// Options for this instance. A backend ignores keys that it does not know.
    pub settings: Settings,
}

impl ModelDesc {
    /// An instance in the state of [`ModelState::new`], with no settings.
    pub fn new(model: impl Into<Arc<Model>>, base: Base) -> Self {
        let model = model.into();
        Self {
            state: ModelState::new(&model),
            model,
            base,
            settings: Settings::new(),
        }
    }

    setters! {
        with_model => model: impl Into<Arc<Model>>,
        with_base => base: Base,
        with_state => state: ModelState,
        with_settings => settings: Settings,
    }

    /// Checks the model, and the state against it.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.model.validate()?;
        self.state.validate_for(&self.model)
    }
}

/// The handles of a model that a solver has accepted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AddedModel {
    /// A handle that no other live model has.
    pub handle: ModelHandle,
    /// For each link in the model's order, a handle that no other live body or link has.
    pub links: Vec<BodyHandle>,
}

impl AddedModel {
    /// The handles of a model and of its links.
    pub fn new(handle: ModelHandle, links: impl Into<Vec<BodyHandle>>) -> Self {
        Self {
            handle,
            links: links.into(),
        }
    }

    setters! {
        with_handle => handle: ModelHandle,
        with_links => links: impl Into<Vec<BodyHandle>>,
    }
}
