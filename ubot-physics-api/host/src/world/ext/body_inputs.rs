//! `body_inputs`.

use ubot_physics_api::{BodyState, ComponentId, callback, ext::Wrench};

use crate::{HostError, world::World};

/// # Extensions
///
/// These work on any backend that [offers](Self::extensions) the extension, and return
/// [`HostError::MissingExtension`] on one that does not. Each also fails, and changes nothing, for
/// a stale component, illegal input, a faulted backend and a call from inside a callback. A backend
/// that panics is faulted (HOST-17).
impl World {
    /// Sets the force at a bound component's origin, and the torque on it. They act in every step
    /// until they are replaced, or the component is unbound. Needs `body_inputs`.
    #[inline]
    pub fn set_wrench(&mut self, component: ComponentId, wrench: Wrench) -> Result<(), HostError> {
        callback::require_outside("set a wrench")?;
        let index = self.require_session_with(component)?;
        self.sessions[index].set_wrench(component, &wrench, &self.tree, &mut self.warnings)
    }

    /// Sets a bound component's pose, in metres, and its velocities. Needs `body_inputs`.
    ///
    /// The component and all that is attached below it are there at once, and other backends see
    /// them teleported. Its wrench stays.
    pub fn set_body_state(
        &mut self,
        component: ComponentId,
        state: &BodyState,
    ) -> Result<(), HostError> {
        callback::require_outside("set a body's state")?;
        let index = self.require_session_with(component)?;
        self.sessions[index].set_body_state(component, state, &mut self.tree, &mut self.warnings)
    }
}
