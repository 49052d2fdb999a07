//! `contact_reports` (HOST-19).

use ubot_physics_api::{ComponentId, callback};

use crate::{ComponentContact, HostError, Touch, world::World};

impl World {
    /// A bound component's contact points in its solver's last step, seen from its side. Needs
    /// `contact_reports`.
    ///
    /// A frame may hold many steps. To miss no bump, use [`watch_touches`](Self::watch_touches).
    pub fn contacts(&mut self, component: ComponentId) -> Result<Vec<ComponentContact>, HostError> {
        callback::require_outside("read contacts")?;
        let index = self.require_session_with(component)?;
        self.sessions[index].contacts_of(component, &self.tree, &mut self.warnings)
    }

    /// Starts or stops gathering a bound component's [`touches`](Self::touches) over all steps of
    /// each frame. Unbinding it stops that too. Needs `contact_reports`.
    pub fn watch_touches(&mut self, component: ComponentId, on: bool) -> Result<(), HostError> {
        let index = self.require_session_with(component)?;
        self.sessions[index].watch_touches(component, on, &self.tree)
    }

    /// Every touch of a watched component that began, lasted or ended in the last frame (HOST-19).
    ///
    /// A pair that parts and meets again within the frame is listed once for each touch, in order.
    /// A touch between two watched components is listed from both sides.
    pub fn touches(&self) -> impl Iterator<Item = &Touch> {
        self.sessions
            .iter()
            .flat_map(|session| session.touches.iter())
    }
}
