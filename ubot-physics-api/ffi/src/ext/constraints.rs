//! `constraints`: welds, ball joints and hinges between any two bodies.

use std::ffi::CStr;
use std::ptr::NonNull;

use ubot_physics_api::ext::{
    ConstraintDesc, ConstraintHandle, ConstraintKind, Constraints, Extensions,
};
use ubot_physics_api::{BackendError, BodyHandle};

use super::table::{ExtensionTable, Foreign, offered};
use crate::abi::*;
use crate::call::{required, serve};
use crate::convert::memory::{Malformed, growable, read_struct, require_callbacks};

/// Constraint kind: frees nothing.
pub const UBOT_CONSTRAINT_WELD: u32 = 1;
/// Constraint kind: frees every rotation.
pub const UBOT_CONSTRAINT_BALL: u32 = 2;
/// Constraint kind: frees the rotation about the frames' Z.
pub const UBOT_CONSTRAINT_HINGE: u32 = 3;

/// Names one of a solver's constraints. The solver chooses it, and any value will do.
pub(crate) type UbotConstraintHandle = u32;

/// Holds a frame on one own body or link to a frame on another, or in the world (CONSTRAINT-1).
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotConstraintDesc {
    pub struct_size: usize,
    /// A `UBOT_CONSTRAINT_` constant. Refuse a kind that you do not know.
    pub kind: u32,
    pub body: UbotBodyHandle,
    /// 0 if `other_frame` is in the world, and `other` is not used.
    pub has_other: u32,
    pub other: UbotBodyHandle,
    /// Not 0 if the two bodies collide.
    pub collide: u32,
    /// In the frame of `body`.
    pub frame: UbotPose,
    /// In the frame of `other`.
    pub other_frame: UbotPose,
}

/// The table of `UBOT_EXT_CONSTRAINTS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotConstraints {
    pub struct_size: usize,
    /// Adds a constraint and stores its handle. Where its frames already meet, it disturbs nothing.
    /// It goes when one of its bodies is removed (CONSTRAINT-2).
    pub add_constraint: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            constraint: *const UbotConstraintDesc,
            handle: *mut UbotConstraintHandle,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Removes a constraint, and wakes its bodies (CONSTRAINT-2).
    pub remove_constraint: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            constraint: UbotConstraintHandle,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
}

growable! {
    UbotConstraintDesc through other_frame: UbotPose;
    UbotConstraints through remove_constraint: usize;
}

impl ExtensionTable for UbotConstraints {
    const ID: &'static CStr = c"ubot.constraints/1";

    fn export(offered: Extensions) -> Option<Self> {
        offered.constraints.then_some(Self {
            struct_size: size_of::<Self>(),
            add_constraint: Some(add_constraint),
            remove_constraint: Some(remove_constraint),
        })
    }

    fn offered(&self) -> Result<Extensions, Malformed> {
        require_callbacks!(self: Self; add_constraint, remove_constraint);
        Ok(Extensions::NONE.with_constraints())
    }
}

impl Constraints for Foreign<UbotConstraints> {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        let desc = UbotConstraintDesc {
            struct_size: size_of::<UbotConstraintDesc>(),
            kind: match desc.kind {
                ConstraintKind::Weld => UBOT_CONSTRAINT_WELD,
                ConstraintKind::Ball => UBOT_CONSTRAINT_BALL,
                ConstraintKind::Hinge => UBOT_CONSTRAINT_HINGE,
                _ => 0,
            },
            body: desc.body.0,
            has_other: desc.other.is_some().into(),
            other: desc.other.map_or(0, |other| other.0),
            collide: desc.collide.into(),
            frame: desc.frame.into(),
            other_frame: desc.other_frame.into(),
        };
        let mut arena = self.solver.arena();
        let desc = arena.reference(&desc);
        let mut handle = 0;
        // SAFETY: the solver is live, and the arguments outlive the call.
        self.solver.call("add_constraint", |raw, error| unsafe {
            required(self.table.add_constraint)(raw, desc, &mut handle, error)
        })?;
        Ok(ConstraintHandle(handle))
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        // SAFETY: the solver is live.
        self.solver.call("remove_constraint", |raw, error| unsafe {
            required(self.table.remove_constraint)(raw, constraint.0, error)
        })
    }
}

fn read_constraint(c: &UbotConstraintDesc) -> Result<ConstraintDesc, Malformed> {
    let kind = match c.kind {
        UBOT_CONSTRAINT_WELD => ConstraintKind::Weld,
        UBOT_CONSTRAINT_BALL => ConstraintKind::Ball,
        UBOT_CONSTRAINT_HINGE => ConstraintKind::Hinge,
        value => {
            let name = "UbotConstraintDesc.kind";
            return Err(Malformed::UnknownKind { name, value });
        }
    };
    let (body, other) = (
        BodyHandle(c.body),
        (c.has_other != 0).then_some(BodyHandle(c.other)),
    );
    let desc = ConstraintDesc::new(kind, body, c.frame.into(), other, c.other_frame.into());
    Ok(desc.with_collide(c.collide != 0))
}

unsafe extern "C-unwind" fn add_constraint(
    solver: *mut UbotSolver,
    constraint: *const UbotConstraintDesc,
    handle: *mut UbotConstraintHandle,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let out = NonNull::new(handle).ok_or(Malformed::Null("handle"))?;
            let desc = read_constraint(&read_struct(constraint)?)?;
            let constraints = offered("ext_constraints", solver.ext_constraints())?;
            out.write(constraints.add_constraint(&desc)?.0);
            Ok(())
        })
    }
}

unsafe extern "C-unwind" fn remove_constraint(
    solver: *mut UbotSolver,
    constraint: UbotConstraintHandle,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let constraints = offered("ext_constraints", solver.ext_constraints())?;
            Ok(constraints.remove_constraint(ConstraintHandle(constraint))?)
        })
    }
}
