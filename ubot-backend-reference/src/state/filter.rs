//! The pairs of bodies that do not collide.

use std::collections::{BTreeMap, BTreeSet};

use super::BodyId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    /// Those that were switched off, in both orders, so that all of one body's are one range.
    off: BTreeSet<(BodyId, BodyId)>,
    /// Those that constraints keep from colliding, the lesser first, with the number of those.
    joined: BTreeMap<(BodyId, BodyId), u32>,
}

impl Filter {
    #[inline]
    pub(crate) fn excludes(&self, a: BodyId, b: BodyId) -> bool {
        (!self.off.is_empty() && self.off.contains(&(a, b)))
            || (!self.joined.is_empty() && self.joined.contains_key(&(a.min(b), a.max(b))))
    }

    pub(super) fn count_constraint(&mut self, a: BodyId, b: BodyId, is_added: bool) {
        let pair = (a.min(b), a.max(b));
        let count = self.joined.entry(pair).or_default();
        *count = if is_added {
            *count + 1
        } else {
            count.saturating_sub(1)
        };
        if *count == 0 {
            self.joined.remove(&pair);
        }
    }

    pub(super) fn set(&mut self, a: BodyId, b: BodyId, collides: bool) {
        for pair in [(a, b), (b, a)] {
            if collides {
                self.off.remove(&pair);
            } else {
                self.off.insert(pair);
            }
        }
    }

    pub(super) fn remove_body(&mut self, body: BodyId) {
        let all = (body, BodyId::Dynamic(0))..=(body, BodyId::Kinematic(u32::MAX));
        while let Some(&(_, other)) = self.off.range(all.clone()).next() {
            self.set(body, other, true);
        }
    }
}
