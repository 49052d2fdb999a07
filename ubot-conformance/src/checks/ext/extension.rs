//! What the checks of EXT-1 to EXT-3 need to know about an extension.

use ubot_physics_api::ext::{ConstraintHandle, ModelHandle};
use ubot_physics_api::{BackendError, BodyHandle, SceneId, Solver};

use crate::checks::Check;
use crate::contract::{Capability, Outcome};
use crate::lab::{Body, Instance, Lab};

pub(super) struct Extension {
    /// The flag of the trait.
    pub(super) flag: Capability,
    /// Calls the accessor, and returns whether it gave the trait.
    pub(super) has_trait: fn(&mut dyn Solver) -> bool,
    /// Adds the checks of the extension's own rules, witnesses first.
    pub(super) list: fn(&mut Vec<Check>),
    /// Makes legal calls that affect no body but the targets. Returns what they read, with every
    /// digit.
    pub(super) exercise: fn(&mut Lab, &mut Targets) -> Outcome<String>,
    /// Whether `exercise` has to leave the targets alone too.
    pub(super) only_reads: bool,
    /// Empty if no call takes input that could be illegal.
    pub(super) illegal_calls: &'static [IllegalCall],
}

/// The bodies that [`Extension::exercise`] may act on.
#[derive(Default)]
pub(super) struct Targets {
    /// Up to two live bodies, which may not have been stepped yet.
    pub(super) bodies: Vec<Body>,
    /// A scene body that has been sent.
    pub(super) scene: Option<SceneId>,
    /// Counts the calls of `exercise`, so that they can differ.
    pub(super) round: usize,
    /// What `exercise` has added in earlier rounds.
    pub(super) model: Option<Instance>,
    pub(super) constraint: Option<(ConstraintHandle, Body)>,
}

/// What is illegal about a call, and the call. It returns `None` if the accessor does.
pub(super) type IllegalCall = (
    &'static str,
    fn(&mut dyn Solver, Handles) -> Option<Result<(), BackendError>>,
);

/// Handles and ids for an [`IllegalCall`].
#[derive(Clone, Copy)]
pub(super) struct Handles {
    pub(super) live: BodyHandle,
    /// Of a removed body, or never issued. Each call is made with both kinds.
    pub(super) unknown: BodyHandle,
    pub(super) unknown_scene: SceneId,
    /// Live, if the extension's `exercise` adds one.
    pub(super) model: ModelHandle,
}
