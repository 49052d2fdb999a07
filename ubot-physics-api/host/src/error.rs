//! Why the world refused a call.

use ubot_physics_api::{
    BackendError, BindingId, ComponentId, DVec3, InvalidInput, callback::InsideCallback,
    ext::Extensions,
};

use crate::{ActorId, ConstraintId, MAX_ATTACHMENT_DEPTH, MAX_FRAME_TIME, ModelId};

/// Why the world refused a call, or why a binding or a backend is not running.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The actor was destroyed, or never existed.
    #[error("{0:?} is stale: that actor was destroyed, or belongs to another world")]
    StaleActor(ActorId),
    /// The component was destroyed, or never existed.
    #[error("{0:?} is stale: that component was destroyed, or belongs to another world")]
    StaleComponent(ComponentId),
    /// The binding's components were all destroyed or have joined another binding.
    #[error("{0:?} is stale: its components were destroyed, or have joined another binding")]
    StaleBinding(BindingId),
    /// The model's actor was destroyed, or the model never existed.
    #[error("{0:?} is stale: that model's actor was destroyed, or it belongs to another world")]
    StaleModel(ModelId),
    /// The constraint was removed, or one of its components was destroyed.
    #[error("{0:?} is stale: that constraint was removed, or one of its components was destroyed")]
    StaleConstraint(ConstraintId),
    /// A value is not legal input.
    #[error("{subject}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// What the value was for.
        subject: String,
        /// What is wrong with it.
        cause: InvalidInput,
    },
    /// A component would be attached below itself.
    #[error("attaching `{child}` to `{parent}` would make a cycle")]
    #[non_exhaustive]
    AttachmentCycle {
        /// The name of the component to attach.
        child: String,
        /// The name of the component that is the child, or below it.
        parent: String,
    },
    /// A chain of attachments would be longer than [`MAX_ATTACHMENT_DEPTH`].
    #[error("attaching `{child}` would make a chain of over {MAX_ATTACHMENT_DEPTH} attachments")]
    #[non_exhaustive]
    AttachmentTooDeep {
        /// The name of the component to attach.
        child: String,
    },
    /// As in Unreal, what is attached to a movable component is movable too.
    #[error("static `{child}` cannot be attached to movable `{parent}`: make it movable too")]
    #[non_exhaustive]
    StaticBelowMovable {
        /// The static component's name.
        child: String,
        /// The movable one's name.
        parent: String,
    },
    /// A binding has no component.
    #[error("a binding needs at least one component")]
    EmptyBinding,
    /// A static component cannot be bound.
    #[error("`{name}` is static, and only movable components can be bound")]
    #[non_exhaustive]
    NotMovable {
        /// The component's name.
        name: String,
    },
    /// A binding has components of two actors.
    #[error("`{name}` belongs to another actor than the binding's first component")]
    #[non_exhaustive]
    MixedActors {
        /// The component's name.
        name: String,
    },
    /// A binding lists a component twice.
    #[error("`{name}` is listed twice in the binding")]
    #[non_exhaustive]
    ListedTwice {
        /// The component's name.
        name: String,
    },
    /// The component is bound, and the call needs one that is not.
    #[error("`{name}` is already bound: unbind it first")]
    #[non_exhaustive]
    AlreadyBound {
        /// The component's name.
        name: String,
    },
    /// The component is not bound, and the call needs one that is.
    #[error("`{name}` is not bound to a backend")]
    #[non_exhaustive]
    NotBound {
        /// The component's name.
        name: String,
    },
    /// No backend of that name is registered, or the one that had the bodies no longer is.
    #[error("{}", describe_missing(backend, known, *was_unregistered))]
    #[non_exhaustive]
    BackendMissing {
        /// The name that was asked for.
        backend: String,
        /// The names that were registered at the time.
        known: Vec<String>,
        /// Whether the backend had been there.
        was_unregistered: bool,
    },
    /// The backend made no usable solver, or refused a body or a call to an extension.
    #[error("backend `{backend}` rejected {subject}: {cause}")]
    #[non_exhaustive]
    Rejected {
        /// The backend's name.
        backend: String,
        /// What it rejected: the world, a component or a call.
        subject: String,
        /// The backend's message.
        cause: BackendError,
    },
    /// A callback failed or panicked. This world does not call the backend again until
    /// [`reset_backend`](crate::World::reset_backend).
    #[error("backend `{backend}` faulted in `{callback}`: {cause}")]
    #[non_exhaustive]
    Faulted {
        /// The backend's name.
        backend: String,
        /// The callback, such as "step".
        callback: &'static str,
        /// The backend's message, or the panic's.
        cause: BackendError,
    },
    /// The backend has no solver in this world.
    #[error("backend {backend:?} has no solver in this world: one is made at its first binding")]
    #[non_exhaustive]
    NoSolver {
        /// The name that was asked for.
        backend: String,
    },
    /// The solver is of another type than the one asked for.
    #[error("the solver of backend `{backend}` is not a `{expected}`")]
    #[non_exhaustive]
    WrongSolverType {
        /// The backend's name.
        backend: String,
        /// The type that was asked for.
        expected: &'static str,
    },
    /// The backend does not offer an extension that the call needs (HOST-17).
    #[error("backend `{backend}` does not offer the extension `{extension}`")]
    #[non_exhaustive]
    MissingExtension {
        /// The backend's name.
        backend: String,
        /// What it lacks.
        extension: Extensions,
    },
    /// The call needs a component of one backend, and this one is bound to another.
    #[error("`{name}` is bound to another backend than `{backend}`")]
    #[non_exhaustive]
    BoundElsewhere {
        /// The component's name.
        name: String,
        /// The backend that the call was for.
        backend: String,
    },
    /// A controller asked for a state that the solver did not give, or that is not usable.
    #[error("the state of `{name}` {problem}")]
    #[non_exhaustive]
    BadState {
        /// The component's name.
        name: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// Rays would not see the world as it is (HOST-17).
    #[error(
        "the scene of backend `{backend}` is stale: {change} since its last step. Cast rays \
             after a frame in which it has a body and takes a step"
    )]
    #[non_exhaustive]
    StaleScene {
        /// The backend's name.
        backend: String,
        /// What rays might miss.
        change: String,
    },
    /// A model has no joint or frame of this name.
    #[error("model `{model}` has no {kind} named {name:?}; it has {known:?}")]
    #[non_exhaustive]
    UnknownName {
        /// The model's name.
        model: String,
        /// "joint" or "frame".
        kind: &'static str,
        /// The name that was asked for.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// The call cannot be made for one link of a model.
    #[error("`{name}` is a link of model `{model}`: use `{instead}`")]
    #[non_exhaustive]
    PartOfModel {
        /// The component's name.
        name: String,
        /// The model's name.
        model: String,
        /// The method that does this for the whole model.
        instead: &'static str,
    },
    /// A slice does not have one element for each joint.
    #[error("model `{model}` has {joints} joints, but the slice has {length} elements")]
    #[non_exhaustive]
    WrongJointCount {
        /// The model's name.
        model: String,
        /// How many joints it has.
        joints: usize,
        /// The slice's length.
        length: usize,
    },
    /// A constraint's axis has no direction.
    #[error("a constraint's axis must be finite and not zero, but is {0}")]
    BadAxis(DVec3),
    /// A pair, or a constraint, names one body twice.
    #[error("a pair must be two different bodies, but both are `{name}`")]
    #[non_exhaustive]
    PairedWithItself {
        /// The component's name.
        name: String,
    },
    /// The world cannot be saved, since the next frame would add or remove a scene body, and a
    /// solver then refuses the snapshot (SNAPSHOT-2).
    #[error(
        "cannot save yet: backend `{backend}` has not been told of a change to {changed}. Run a \
             frame first; one at the last frame's time takes no step"
    )]
    #[non_exhaustive]
    SceneNotSent {
        /// The backend's name.
        backend: String,
        /// The component, in words.
        changed: String,
    },
    /// Another world saved the snapshot.
    #[error("the snapshot was saved by another world")]
    ForeignSnapshot,
    /// Since the snapshot was saved, a component has been added, destroyed, attached, detached,
    /// bound or unbound, has entered or left the scene, has been exported again (HOST-14), or has
    /// gained or lost a constraint.
    #[error(
        "the snapshot is outdated: {changed} has been added, removed, bound, unbound or edited \
             since it was saved, and a snapshot undoes only the motion of movable components"
    )]
    #[non_exhaustive]
    OutdatedSnapshot {
        /// The last component to change, in words.
        changed: String,
    },
    /// A frame's time is not finite, or is past [`MAX_FRAME_TIME`].
    #[error("a frame's time must be finite and within ±{MAX_FRAME_TIME:e} s, but is {0:?}")]
    TimeOutOfRange(f64),
    /// A frame's time is earlier than the last frame's.
    #[error("the frame's time, {time:?} s, is earlier than the last frame's, {last:?} s")]
    #[non_exhaustive]
    TimeRunsBackwards {
        /// The time that was given.
        time: f64,
        /// The last frame's time.
        last: f64,
    },
    /// A frame must be allowed at least one step.
    #[error("the maximum number of steps per frame must be at least 1")]
    ZeroStepsPerFrame,
    /// The call came from inside a backend's callback (HOST-4).
    #[error(transparent)]
    InsideCallback(#[from] InsideCallback),
}

impl HostError {
    /// For `map_err`: names the component that a bad value was meant for.
    pub(crate) fn in_component(name: &str) -> impl Fn(InvalidInput) -> Self {
        move |cause| Self::Invalid {
            subject: format!("component `{name}`"),
            cause,
        }
    }
}

fn describe_missing(backend: &str, known: &[String], was_unregistered: bool) -> String {
    let known = match known {
        [] => "none".to_owned(),
        names => names.join(", "),
    };
    if was_unregistered {
        return format!("backend `{backend}` was unregistered; known backends: {known}");
    }
    format!(
        "no backend is named {backend:?}; known backends: {known}. If it is in a crate that the \
         program never names, link it with `use my_backend as _;`"
    )
}
