//! Why the world refused a call.

use ubot_physics_api::{
    BackendError, BindingId, ComponentId, InvalidInput, callback::InsideCallback,
};

use crate::{ActorId, MAX_ATTACHMENT_DEPTH, MAX_FRAME_TIME};

/// Why the world refused a call. Its actors, components and bindings are as they were.
///
/// A `String` in a variant is the name of a component, unless it says otherwise.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The actor was destroyed, or never existed.
    #[error("{0:?} is stale: that actor was destroyed, or is not of this world")]
    StaleActor(ActorId),
    /// The component was destroyed, or never existed.
    #[error("{0:?} is stale: that component was destroyed, or is not of this world")]
    StaleComponent(ComponentId),
    /// The binding's components were destroyed or have joined another binding.
    #[error("{0:?} is stale: its components were destroyed, or have joined another binding")]
    StaleBinding(BindingId),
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
        /// The component to attach.
        child: String,
        /// The component that is the child, or below it.
        parent: String,
    },
    /// A chain of attachments would be longer than [`MAX_ATTACHMENT_DEPTH`].
    #[error("attaching `{0}` would make a chain of over {MAX_ATTACHMENT_DEPTH} attachments")]
    AttachmentTooDeep(String),
    /// As in Unreal, what is attached to a movable component is movable too.
    #[error("static `{child}` cannot be attached to movable `{parent}`: make it movable too")]
    #[non_exhaustive]
    StaticBelowMovable {
        /// The static component.
        child: String,
        /// The movable one.
        parent: String,
    },
    /// A binding has no component.
    #[error("a binding needs at least one component")]
    EmptyBinding,
    /// A static component cannot be bound.
    #[error("`{0}` is static, and only movable components can be bound")]
    NotMovable(String),
    /// A binding has components of two actors.
    #[error("`{0}` belongs to another actor than the binding's first component")]
    MixedActors(String),
    /// A binding lists a component twice.
    #[error("`{0}` is listed twice in the binding")]
    ListedTwice(String),
    /// The component is bound, and the call needs one that is not.
    #[error("`{0}` is already bound: unbind it first")]
    AlreadyBound(String),
    /// The component is not bound, and the call needs one that is.
    #[error("`{0}` is not bound to a backend")]
    NotBound(String),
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
    /// The backend gave no usable solver, or refused a body.
    #[error("backend `{backend}` rejected {subject}: {cause}")]
    #[non_exhaustive]
    Rejected {
        /// The backend's name.
        backend: String,
        /// What it rejected: the world, or a component.
        subject: String,
        /// The backend's message.
        cause: BackendError,
    },
    /// A callback failed or panicked. The backend is out of this world until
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
    /// The backend of this name has no solver in this world.
    #[error("backend {0:?} has no solver in this world: one is made at its first binding")]
    NoSolver(String),
    /// The solver is of another type than the one asked for.
    #[error("the solver of backend `{backend}` is not a `{expected}`")]
    #[non_exhaustive]
    WrongSolverType {
        /// The backend's name.
        backend: String,
        /// The type that was asked for.
        expected: &'static str,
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
    #[error("the most steps per frame must be at least 1")]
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
