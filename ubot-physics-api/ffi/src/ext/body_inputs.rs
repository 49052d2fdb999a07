//! `body_inputs`: forces and torques on a body, and setting its state.

use std::ffi::CStr;

use ubot_physics_api::ext::{BodyInputs, Extensions, Wrench};
use ubot_physics_api::{BackendError, BodyHandle, BodyState};

use super::table::{ExtensionTable, Foreign, offered};
use crate::abi::*;
use crate::call::{required, serve};
use crate::convert::from_c;
use crate::convert::memory::{Malformed, growable, read_struct, require_callbacks};

/// A force at a body's ORIGIN, in N, and a torque, in N m. Both are in world axes. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotWrench {
    pub force: UbotVec3,
    pub torque: UbotVec3,
}

/// The table of `UBOT_EXT_BODY_INPUTS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotBodyInputs {
    pub struct_size: usize,
    /// Replaces the body's wrench and wakes the body. The wrench acts in every step until it is
    /// replaced (INPUT-1). About the centre of mass, at r from the origin, its torque is
    /// torque - r x force, and r turns with the body.
    pub set_wrench: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            body: UbotBodyHandle,
            wrench: *const UbotWrench,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Sets the pose of the body's origin, in METRES, and its velocities. Other fields are ignored.
    /// The next step starts from this state. The body wakes and touches nothing on the way, what
    /// rested on it falls, and its wrench stays (INPUT-2).
    pub set_body_state: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            body: UbotBodyHandle,
            state: *const UbotBodyState,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
}

growable! { UbotBodyInputs through set_body_state: usize; }

impl ExtensionTable for UbotBodyInputs {
    const ID: &'static CStr = c"ubot.body_inputs/1";

    fn export(offered: Extensions) -> Option<Self> {
        offered.body_inputs.then_some(Self {
            struct_size: size_of::<Self>(),
            set_wrench: Some(set_wrench),
            set_body_state: Some(set_body_state),
        })
    }

    fn offered(&self) -> Result<Extensions, Malformed> {
        require_callbacks!(self: Self; set_wrench, set_body_state);
        Ok(Extensions::NONE.with_body_inputs())
    }
}

impl BodyInputs for Foreign<UbotBodyInputs> {
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        let wrench = UbotWrench {
            force: wrench.force.into(),
            torque: wrench.torque.into(),
        };
        let mut arena = self.solver.arena();
        let wrench = arena.reference(&wrench);
        // SAFETY: the solver is live, and the argument outlives the call.
        self.solver.call("set_wrench", |raw, error| unsafe {
            required(self.table.set_wrench)(raw, body.0, wrench, error)
        })
    }

    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError> {
        let mut arena = self.solver.arena();
        let state = arena.state(state);
        let state = arena.reference(&state);
        // SAFETY: the solver is live, and the argument outlives the call.
        self.solver.call("set_body_state", |raw, error| unsafe {
            required(self.table.set_body_state)(raw, body.0, state, error)
        })
    }
}

unsafe extern "C-unwind" fn set_wrench(
    solver: *mut UbotSolver,
    body: UbotBodyHandle,
    wrench: *const UbotWrench,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let wrench = wrench.as_ref().ok_or(Malformed::Null("UbotWrench"))?;
            let wrench = Wrench::new(wrench.force.into(), wrench.torque.into());
            let inputs = offered("ext_body_inputs", solver.ext_body_inputs())?;
            Ok(inputs.set_wrench(BodyHandle(body), wrench)?)
        })
    }
}

unsafe extern "C-unwind" fn set_body_state(
    solver: *mut UbotSolver,
    body: UbotBodyHandle,
    state: *const UbotBodyState,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let state = from_c::state(&read_struct(state)?)?;
            let inputs = offered("ext_body_inputs", solver.ext_body_inputs())?;
            Ok(inputs.set_body_state(BodyHandle(body), &state)?)
        })
    }
}
