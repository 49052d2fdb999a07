//! `pair_filter`.

use ubot_physics_api::{ComponentId, ext::Extensions};

use crate::{HostError, world::World};

impl World {
    /// Sets whether two components collide, from the next step on. Each backend that either is
    /// bound to needs `pair_filter`.
    ///
    /// The setting belongs to the components, so it can be made before they are bound, and lasts
    /// until one is destroyed. If one is later bound to a backend without `pair_filter`, they
    /// collide there, with a [warning](crate::WarningKind::FilterIgnored).
    pub fn set_pair_collides(
        &mut self,
        a: ComponentId,
        b: ComponentId,
        collides: bool,
    ) -> Result<(), HostError> {
        self.tree.get(a)?;
        let name = &self.tree.get(b)?.name;
        if a == b {
            return Err(HostError::PairedWithItself { name: name.clone() });
        }
        let sessions = [a, b].map(|id| self.session_with(id));
        for index in sessions.into_iter().flatten() {
            self.sessions[index].require(Extensions::NONE.with_pair_filter())?;
        }
        if self.tree.filtered_pairs.collides(a, b) != collides {
            self.tree.filtered_pairs.set_collides(a, b, collides);
            for index in sessions.into_iter().flatten() {
                self.sessions[index]
                    .unsent_filters
                    .insert([a.min(b), a.max(b)]);
            }
        }
        Ok(())
    }

    /// Whether two components collide, as far as [`set_pair_collides`](Self::set_pair_collides)
    /// decides it.
    pub fn pair_collides(&self, a: ComponentId, b: ComponentId) -> Result<bool, HostError> {
        self.tree.get(a)?;
        self.tree.get(b)?;
        Ok(self.tree.filtered_pairs.collides(a, b))
    }
}
