//! How bodies are named inside the engine.

/// Any body of the world: its kind, and its slot in that kind's arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BodyId {
    Dynamic(u32),
    Static(u32),
    Kinematic(u32),
}

impl BodyId {
    #[inline]
    pub(crate) fn is_dynamic(self) -> bool {
        matches!(self, Self::Dynamic(_))
    }
}
