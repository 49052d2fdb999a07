//! `pair_filter`: switching collision off between two bodies.

use std::ffi::CStr;

use ubot_physics_api::ext::{BodyRef, Extensions, PairFilter};
use ubot_physics_api::{BackendError, BodyHandle};

use super::body_ref::UbotBodyRef;
use super::table::{ExtensionTable, Foreign, offered};
use crate::abi::*;
use crate::call::{required, serve};
use crate::convert::memory::{Malformed, growable, require_callbacks};

/// The table of `UBOT_EXT_PAIR_FILTER`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotPairFilter {
    pub struct_size: usize,
    /// From the next step on, the pair collides only if `collides` is not 0, even if it was resting
    /// or asleep (FILTER-1). Two own bodies are the same pair in either order, and the last call
    /// wins. The setting is forgotten when either body is removed (EXT-2).
    pub set_pair_collides: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            body: UbotBodyHandle,
            other: *const UbotBodyRef,
            collides: u32,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
}

growable! { UbotPairFilter through set_pair_collides: usize; }

impl ExtensionTable for UbotPairFilter {
    const ID: &'static CStr = c"ubot.pair_filter/1";

    fn export(offered: Extensions) -> Option<Self> {
        offered.pair_filter.then_some(Self {
            struct_size: size_of::<Self>(),
            set_pair_collides: Some(set_pair_collides),
        })
    }

    fn offered(&self) -> Result<Extensions, Malformed> {
        require_callbacks!(self: Self; set_pair_collides);
        Ok(Extensions::NONE.with_pair_filter())
    }
}

impl PairFilter for Foreign<UbotPairFilter> {
    fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Result<(), BackendError> {
        let other = UbotBodyRef::from(other);
        let mut arena = self.solver.arena();
        let other = arena.reference(&other);
        // SAFETY: the solver is live, and the argument outlives the call.
        self.solver.call("set_pair_collides", |raw, error| unsafe {
            required(self.table.set_pair_collides)(raw, body.0, other, collides.into(), error)
        })
    }
}

unsafe extern "C-unwind" fn set_pair_collides(
    solver: *mut UbotSolver,
    body: UbotBodyHandle,
    other: *const UbotBodyRef,
    collides: u32,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let other = *other.as_ref().ok_or(Malformed::Null("UbotBodyRef"))?;
            let filter = offered("ext_pair_filter", solver.ext_pair_filter())?;
            Ok(filter.set_pair_collides(BodyHandle(body), other.try_into()?, collides != 0)?)
        })
    }
}
