//! The pairs of components that do not collide.

use std::collections::BTreeSet;

use ubot_physics_api::ComponentId;

/// Holds each pair in both orders, so that a component's pairs are one range.
#[derive(Clone, Debug, Default)]
pub(crate) struct FilteredPairs(BTreeSet<[ComponentId; 2]>);

impl FilteredPairs {
    pub(crate) fn collides(&self, a: ComponentId, b: ComponentId) -> bool {
        !self.0.contains(&[a, b])
    }

    pub(crate) fn set_collides(&mut self, a: ComponentId, b: ComponentId, collides: bool) {
        for pair in [[a, b], [b, a]] {
            if collides {
                self.0.remove(&pair);
            } else {
                self.0.insert(pair);
            }
        }
    }

    /// The pairs that hold `id`, each with the lower id first.
    pub(crate) fn pairs_of(&self, id: ComponentId) -> impl Iterator<Item = [ComponentId; 2]> {
        let all = [id, ComponentId(0)]..=[id, ComponentId(u64::MAX)];
        self.0.range(all).map(|&[a, b]| [a.min(b), a.max(b)])
    }

    pub(crate) fn remove_component(&mut self, id: ComponentId) {
        for [a, b] in self.pairs_of(id).collect::<Vec<_>>() {
            self.set_collides(a, b, true);
        }
    }
}
