//! How a job ends without a result.

use serde::{Deserialize, Serialize};

use super::Callbacks;

/// How a job ended, when it did not end with a result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Death {
    pub(crate) kind: DeathKind,
    /// The callbacks that were running. Empty when there were none, or they are not known.
    pub(crate) during: Callbacks,
    /// A sentence that says what happened, and where.
    pub(crate) message: String,
    /// The last that the process printed.
    pub(crate) output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DeathKind {
    /// A panic, a signal, an exit, or the limit on memory or output.
    Crashed,
    /// One call did not return.
    Hung,
    /// Calls kept returning, but the job ran out of time.
    TooSlow,
    /// The kit or the machine failed. This says nothing about the backend.
    KitFailed,
}

impl DeathKind {
    /// Slowness fails its check, but breaks no rule.
    pub(crate) fn breaks_the_contract(self) -> bool {
        matches!(self, Self::Crashed | Self::Hung)
    }
}

impl Death {
    pub(crate) fn new(kind: DeathKind, during: Callbacks, message: String) -> Self {
        Self {
            kind,
            during,
            message,
            output: String::new(),
        }
    }
}
