//! The pairs of bodies that do not collide, as a hook of Rapier's narrow phase.

use std::collections::BTreeSet;

use rapier3d::prelude::{PairFilterContext, PhysicsHooks, SolverFlags};
use ubot_physics_api::ext::BodyRef;

use crate::convert;

/// Each pair has its lesser body first.
#[derive(Clone, Default)]
pub(crate) struct DisabledPairs(BTreeSet<[BodyRef; 2]>);

impl DisabledPairs {
    pub(crate) fn set(&mut self, mut pair: [BodyRef; 2], collides: bool) {
        pair.sort();
        match collides {
            true => self.0.remove(&pair),
            false => self.0.insert(pair),
        };
    }

    pub(crate) fn forget(&mut self, body: BodyRef) {
        self.0.retain(|pair| !pair.contains(&body));
    }
}

impl PhysicsHooks for DisabledPairs {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let colliders = [context.collider1, context.collider2];
        let mut pair = colliders.map(|collider| convert::owner(&context.colliders[collider]));
        pair.sort();
        (!self.0.contains(&pair)).then(SolverFlags::default)
    }
}
