//! One name for a solver's own bodies and its scene bodies.

use crate::{BodyHandle, SceneId};

/// Any body that a solver knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BodyRef {
    /// One of its own.
    Own(BodyHandle),
    /// A static or kinematic body of its scene.
    Scene(SceneId),
}

impl From<BodyHandle> for BodyRef {
    fn from(handle: BodyHandle) -> Self {
        Self::Own(handle)
    }
}

impl From<SceneId> for BodyRef {
    fn from(id: SceneId) -> Self {
        Self::Scene(id)
    }
}
