//! `body_inputs`: forces and torques on a body, and setting its state.

use crate::{BackendError, BodyHandle, BodyState, types::wrench::Wrench};

/// Applies wrenches to a solver's own bodies, and sets their states.
pub trait BodyInputs {
    /// Sets the wrench on a body, replacing the last one (INPUT-1).
    ///
    /// It acts in every step until it is replaced, and wakes the body. A new body has none, and
    /// [`Wrench::ZERO`] clears it. The force acts at the body's **origin**: an engine that applies
    /// forces at the centre of mass needs [`Wrench::torque_about`], again at each step, since the
    /// lever arm turns with the body.
    ///
    /// # Errors
    ///
    /// The handle is unknown, or the wrench fails [`Wrench::validate`] (EXT-3).
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError>;

    /// Sets the pose of the body's origin, in **metres**, and its velocities (INPUT-2). The other
    /// fields of `state` are ignored, and the body's wrench stays.
    ///
    /// The next step starts from this state; until then `body_state` may return the old one. The
    /// body wakes, touches nothing on the way, and what rested on it falls. Once every body's state
    /// is set, what follows should not depend on the past, such as on warm starting (INPUT-3).
    ///
    /// # Errors
    ///
    /// The handle is unknown or a link's, or the state fails [`BodyState::validate`] (EXT-3).
    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError>;
}
