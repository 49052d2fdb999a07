//! Things that went wrong without failing a call.

use std::{collections::VecDeque, fmt};

use ubot_physics_api::ComponentId;

/// How many warnings are kept for an application that never takes them.
const MAX_KEPT: usize = 1000;

/// Something that went wrong without failing a call. Each also goes to the `log` crate.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What kind of thing happened.
    pub kind: WarningKind,
    /// The backend's name. Empty if the warning concerns no one backend.
    pub backend: String,
    /// The component, if it concerns one.
    pub component: Option<ComponentId>,
    /// What happened, in words.
    pub message: String,
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// A body's or a model's state was missing, not finite or out of range, and was not written (HOST-11).
    /// Raised once, until the body has a good state again.
    BadState,
    /// A frame had more steps due than it may run (HOST-9).
    StepsDropped,
    /// A callback failed or panicked (HOST-15).
    Faulted,
    /// The backend skipped a scene body.
    Skipped,
    /// The backend approximated a scene body.
    Approximated,
    /// A component has physics collision, but none of it gives a shape.
    NotExported,
    /// Degenerate triangles or hulls were left out of a component's shapes.
    PartlyExported,
    /// Some of a component's shapes were thinner than is legal, and were thickened.
    Thickened,
    /// A collider is attached below a bound body. It is neither a part of that body nor in its
    /// backend's scene (HOST-13).
    AttachedBelowBody,
    /// The application moved or teleported a bound component, which the next frame undoes (HOST-6).
    /// Raised once for each binding.
    MovedWhileBound,
    /// Two components that were switched off collide, in a backend without `pair_filter`.
    FilterIgnored,
    /// Part of a model was left out, since the backend does not offer it (HOST-21).
    ModelReduced,
    /// A constraint does not hold, since the backend that its bodies were later bound to lacks
    /// `constraints` or refused it.
    ConstraintIgnored,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.backend.is_empty() {
            write!(f, "backend `{}`: ", self.backend)?;
        }
        f.write_str(&self.message)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Warnings(VecDeque<Warning>);

impl Warnings {
    #[cold]
    pub(crate) fn raise(
        &mut self,
        kind: WarningKind,
        backend: &str,
        component: Option<ComponentId>,
        message: String,
    ) {
        let warning = Warning {
            kind,
            backend: backend.to_owned(),
            component,
            message,
        };
        log::warn!("{warning}");
        if self.0.len() == MAX_KEPT {
            self.0.pop_front();
        }
        self.0.push_back(warning);
    }

    /// Raises a warning that concerns no one backend.
    pub(crate) fn raise_in_world(
        &mut self,
        kind: WarningKind,
        component: ComponentId,
        message: String,
    ) {
        self.raise(kind, "", Some(component), message);
    }

    pub(crate) fn take(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.0).into()
    }
}
