//! The pairs of bodies that do not collide.

use std::collections::BTreeSet;

use super::BodyId;

/// Each pair is stored in both orders, so that all of one body's are one range.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filter(BTreeSet<(BodyId, BodyId)>);

impl Filter {
    #[inline]
    pub(crate) fn excludes(&self, a: BodyId, b: BodyId) -> bool {
        !self.0.is_empty() && self.0.contains(&(a, b))
    }

    pub(super) fn set(&mut self, a: BodyId, b: BodyId, collides: bool) {
        for pair in [(a, b), (b, a)] {
            if collides {
                self.0.remove(&pair);
            } else {
                self.0.insert(pair);
            }
        }
    }

    pub(super) fn remove_body(&mut self, body: BodyId) {
        let all = (body, BodyId::Dynamic(0))..=(body, BodyId::Kinematic(u32::MAX));
        while let Some(&(_, other)) = self.0.range(all.clone()).next() {
            self.set(body, other, true);
        }
    }
}
