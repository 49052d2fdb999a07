//! A body's place in a model.

/// What a body knows of the model that it is a link of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// The slots of this link, of the root and of the parent. The root is its own parent.
    pub(crate) slot: u32,
    pub(crate) root: u32,
    pub(crate) parent: u32,
    /// It is the root of a fixed base.
    pub(crate) is_fixed: bool,
    pub(crate) self_collision: bool,
}

impl Link {
    /// MODEL-5 and MODEL-7: whether two links pass through each other.
    pub(super) fn ignores(self, other: Self) -> bool {
        let are_adjacent = self.parent == other.slot || other.parent == self.slot;
        (self.is_fixed && other.is_fixed)
            || (self.root == other.root && (are_adjacent || !self.self_collision))
    }
}
