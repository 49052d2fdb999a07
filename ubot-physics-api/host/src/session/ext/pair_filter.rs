//! `pair_filter`.
//!
//! A solver forgets a filter when either body is removed, and a scene body is replaced whenever it
//! is exported again. So the world keeps the filters, and a pair is sent each time that one of its
//! components reaches the solver.

use ubot_physics_api::{ComponentId, ext::BodyRef};

use super::call::call_or_fault;
use crate::{
    WarningKind,
    session::{Session, guarded::Fault},
    tree::Tree,
    warning::Warnings,
};

impl Session {
    /// Sends the pairs that are due. It runs after the scene update, and before the steps.
    pub(in crate::session) fn send_filters(
        &mut self,
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<(), Fault> {
        while let Some([a, b]) = self.unsent_filters.pop_first() {
            let (own, body, other) = match (self.body_ref(a, tree), self.body_ref(b, tree)) {
                (Some(BodyRef::Own(body)), Some(other)) => (a, body, other),
                (Some(other), Some(BodyRef::Own(body))) => (b, body, other),
                _ => continue,
            };
            let collides = tree.filtered_pairs.collides(a, b);
            if let Some(solver) = self
                .solver
                .as_deref_mut()
                .filter(|_| self.extensions.pair_filter)
            {
                call_or_fault("set_pair_collides", || {
                    Some(
                        solver
                            .ext_pair_filter()?
                            .set_pair_collides(body, other, collides),
                    )
                })?;
            } else if !collides {
                let message = format!(
                    "{} and {} collide although they were switched off: the backend does not offer \
                     `pair_filter`",
                    tree.describe(a),
                    tree.describe(b)
                );
                warnings.raise(WarningKind::FilterIgnored, &self.name, Some(own), message);
            }
        }
        Ok(())
    }

    /// What the solver knows a component as.
    fn body_ref(&self, id: ComponentId, tree: &Tree) -> Option<BodyRef> {
        match self.slot_of(id, tree) {
            Ok(slot) => Some(slot.handle.into()),
            Err(_) => self.scene_id_of(id).map(BodyRef::Scene),
        }
    }
}
