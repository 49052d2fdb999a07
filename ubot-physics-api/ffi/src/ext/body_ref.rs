//! One name for own bodies and scene bodies.

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{BodyHandle, SceneId};

use crate::abi::*;
use crate::convert::memory::Malformed;

/// Body kind: one of the solver's own bodies, named by `handle`.
pub const UBOT_BODY_OWN: u32 = 1;
/// Body kind: a scene body, named by `scene_id`.
pub const UBOT_BODY_SCENE: u32 = 2;

/// Any body that a solver knows. The field that its kind does not use is zero. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotBodyRef {
    /// `UBOT_BODY_OWN` or `UBOT_BODY_SCENE`.
    pub kind: u32,
    pub handle: UbotBodyHandle,
    pub scene_id: UbotSceneId,
}

impl From<BodyRef> for UbotBodyRef {
    fn from(body: BodyRef) -> Self {
        let (kind, handle, scene_id) = match body {
            BodyRef::Own(handle) => (UBOT_BODY_OWN, handle.0, 0),
            BodyRef::Scene(id) => (UBOT_BODY_SCENE, 0, id.0),
            // Kind 0 names no body, so the other side refuses it.
            _ => (0, 0, 0),
        };
        Self {
            kind,
            handle,
            scene_id,
        }
    }
}

impl TryFrom<UbotBodyRef> for BodyRef {
    type Error = Malformed;

    fn try_from(body: UbotBodyRef) -> Result<Self, Malformed> {
        match body.kind {
            UBOT_BODY_OWN => Ok(Self::Own(BodyHandle(body.handle))),
            UBOT_BODY_SCENE => Ok(Self::Scene(SceneId(body.scene_id))),
            value => Err(Malformed::UnknownKind {
                name: "UbotBodyRef.kind",
                value,
            }),
        }
    }
}
