//! `models`: articulated bodies, with drives on their joints.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

use ubot_physics_api::ext::{
    AddedModel, Drive, Extensions, JointState, MAX_MODEL_LINKS, ModelDesc, ModelHandle, ModelState,
    Models,
};
use ubot_physics_api::{BackendError, BodyHandle};

use super::model_desc::{UbotModelDesc, UbotModelState, read_model, read_model_state};
use super::table::{ExtensionTable, Foreign, offered};
use crate::abi::*;
use crate::call::{CallError, Collector, ExportedSolver, Reply, required, serve, write_status};
use crate::convert::memory::{Malformed, growable, read_struct, read_structs, require_callbacks};

/// Flag: a hinge's range may reach past 3.1 rad either way (JOINT-2).
pub const UBOT_MODELS_WIDE_RANGES: u64 = 1 << 0;
/// Flag: joints have their `friction` (JOINT-4).
pub const UBOT_MODELS_JOINT_FRICTION: u64 = 1 << 1;
/// Flag: joints have their `armature` (JOINT-5).
pub const UBOT_MODELS_JOINT_ARMATURE: u64 = 1 << 2;
/// Flag: a mimic joint follows its leader (JOINT-6).
pub const UBOT_MODELS_MIMIC: u64 = 1 << 3;
/// Flag: the links of a model that asks for it collide with each other (MODEL-7).
pub const UBOT_MODELS_SELF_COLLISION: u64 = 1 << 4;

const FLAGS: [(u64, Extensions); 5] = [
    (UBOT_MODELS_WIDE_RANGES, Extensions::NONE.with_wide_ranges()),
    (
        UBOT_MODELS_JOINT_FRICTION,
        Extensions::NONE.with_joint_friction(),
    ),
    (
        UBOT_MODELS_JOINT_ARMATURE,
        Extensions::NONE.with_joint_armature(),
    ),
    (UBOT_MODELS_MIMIC, Extensions::NONE.with_mimic()),
    (
        UBOT_MODELS_SELF_COLLISION,
        Extensions::NONE.with_self_collision(),
    ),
];

/// Names one of a solver's models. The solver chooses it, and any value will do.
pub(crate) type UbotModelHandle = u32;

/// Applies effort + stiffness (position - q) + damping (velocity - v) to a joint, capped by its
/// `max_effort` (DRIVE-1 to DRIVE-3).
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotDrive {
    pub struct_size: usize,
    pub effort: f64,
    pub position: f64,
    pub velocity: f64,
    pub stiffness: f64,
    pub damping: f64,
}

/// A joint at the end of the last step. A hinge counts its turns (JOINT-1).
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotJointState {
    pub struct_size: usize,
    pub position: f64,
    pub velocity: f64,
    /// Not 0 if `effort` is filled in.
    pub has_effort: u32,
    /// The drive's capped effort, averaged over the step (DRIVE-3).
    pub effort: f64,
}

/// Receives the states of one call, in the model's order: `out->add(out, &state)`. The state is
/// copied. Call it only inside `joint_states`, on the thread that runs it, with the pointer as given.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotJointStateSink {
    pub struct_size: usize,
    /// The host's own.
    pub context: *mut c_void,
    /// How many states the host expects.
    pub count: usize,
    pub add:
        Option<unsafe extern "C" fn(out: *mut UbotJointStateSink, state: *const UbotJointState)>,
}

/// The table of `UBOT_EXT_MODELS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotModels {
    pub struct_size: usize,
    /// `UBOT_MODELS_` flags, or 0. A host ignores those that it does not know.
    pub flags: u64,
    /// Takes a model, whole or not at all. Stores its handle in `*handle`, and its links' handles in
    /// `links`, a plain C array with one element for each. Links have states like any body, but
    /// `remove_body` and `set_body_state` refuse them (MODEL-1).
    pub add_model: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            model: *const UbotModelDesc,
            handle: *mut UbotModelHandle,
            links: *mut UbotBodyHandle,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Removes a model with its links.
    pub remove_model: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            model: UbotModelHandle,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Replaces the drives and wakes the model. `drives` is of `UbotDrive`, one for each joint. They
    /// hold until they are replaced, and a new model has none (DRIVE-1).
    pub set_drives: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            model: UbotModelHandle,
            drives: UbotArray,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Is to a model what `set_body_state` is to a body. Drives stay (MODEL-6).
    pub set_model_state: Option<
        unsafe extern "C-unwind" fn(
            solver: *mut UbotSolver,
            model: UbotModelHandle,
            state: *const UbotModelState,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
    /// Reports each joint's state. Returns `UBOT_NO_STATE` before the model's first step and for a
    /// handle of no live model (JOINT-1), and may when `out->count` is not its number of joints. It
    /// cannot refuse: `UBOT_ERROR` counts as `UBOT_FAULT`.
    pub joint_states: Option<
        unsafe extern "C-unwind" fn(
            solver: *const UbotSolver,
            model: UbotModelHandle,
            out: *mut UbotJointStateSink,
            error: *mut UbotError,
        ) -> UbotStatus,
    >,
}

growable! {
    UbotDrive through damping: f64;
    UbotJointState through effort: f64;
    UbotJointStateSink through add: usize;
    UbotModels through joint_states: usize;
}

impl ExtensionTable for UbotModels {
    const ID: &'static CStr = c"ubot.models/1";

    fn export(offered: Extensions) -> Option<Self> {
        let flags = FLAGS.iter().filter(|(_, flag)| offered.contains(*flag));
        offered.models.then_some(Self {
            struct_size: size_of::<Self>(),
            flags: flags.map(|(bit, _)| bit).sum(),
            add_model: Some(add_model),
            remove_model: Some(remove_model),
            set_drives: Some(set_drives),
            set_model_state: Some(set_model_state),
            joint_states: Some(joint_states),
        })
    }

    fn offered(&self) -> Result<Extensions, Malformed> {
        require_callbacks!(self: Self; add_model, remove_model, set_drives, set_model_state);
        require_callbacks!(self: Self; joint_states);
        let flags = FLAGS.iter().filter(|(bit, _)| self.flags & bit != 0);
        Ok(
            flags.fold(Extensions::NONE.with_models(), |all, (_, flag)| {
                all.union(*flag)
            }),
        )
    }
}

impl Models for Foreign<UbotModels> {
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError> {
        let mut arena = self.solver.arena();
        let model = arena.model(desc);
        let (mut handle, mut links) = (0, vec![0; desc.model.links.len()]);
        // SAFETY: the solver is live, the arguments outlive the call, and each link has an element.
        self.solver.call("add_model", |raw, error| unsafe {
            required(self.table.add_model)(raw, model, &mut handle, links.as_mut_ptr(), error)
        })?;
        let links: Vec<_> = links.into_iter().map(BodyHandle).collect();
        Ok(AddedModel::new(ModelHandle(handle), links))
    }

    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError> {
        // SAFETY: the solver is live.
        self.solver.call("remove_model", |raw, error| unsafe {
            required(self.table.remove_model)(raw, model.0, error)
        })
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError> {
        let drives = drives.iter().map(|drive| UbotDrive {
            struct_size: size_of::<UbotDrive>(),
            effort: drive.effort,
            position: drive.position,
            velocity: drive.velocity,
            stiffness: drive.stiffness,
            damping: drive.damping,
        });
        let mut arena = self.solver.arena();
        let drives = arena.array(drives.collect());
        // SAFETY: the solver is live, and the argument outlives the call.
        self.solver.call("set_drives", |raw, error| unsafe {
            required(self.table.set_drives)(raw, model.0, drives, error)
        })
    }

    fn set_model_state(
        &mut self,
        model: ModelHandle,
        state: &ModelState,
    ) -> Result<(), BackendError> {
        let mut arena = self.solver.arena();
        let state = arena.model_state(state);
        // SAFETY: the solver is live, and the argument outlives the call.
        self.solver.call("set_model_state", |raw, error| unsafe {
            required(self.table.set_model_state)(raw, model.0, state, error)
        })
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let mut collector = Collector::new(Vec::<JointState>::with_capacity(out.len()));
        let mut sink = UbotJointStateSink {
            struct_size: size_of::<UbotJointStateSink>(),
            context: collector.as_context(),
            count: out.len(),
            add: Some(add_joint_state),
        };
        let _guard = self.solver.lock.acquire();
        // SAFETY: the solver is live, and the sink outlives the call.
        let reply = Reply::of("joint_states", |error| unsafe {
            required(self.table.joint_states)(self.solver.raw.as_ptr(), model.0, &mut sink, error)
        });
        let states = collector.finish("joint_states");
        match reply.status {
            UBOT_OK if states.len() == out.len() => {
                out.copy_from_slice(&states);
                true
            }
            UBOT_OK | UBOT_NO_STATE => false,
            _ => reply.panic(),
        }
    }
}

unsafe extern "C" fn add_joint_state(sink: *mut UbotJointStateSink, state: *const UbotJointState) {
    // SAFETY: the backend passes the sink that it was given, during the same call, and a state that
    // is NULL or as long as it says.
    unsafe {
        Collector::add((*sink).context, |states: &mut Vec<JointState>| {
            let c = read_struct(state)?;
            let effort = (c.has_effort != 0).then_some(c.effort);
            states.push(JointState::new(c.position, c.velocity).with_effort(effort));
            Ok(())
        });
    }
}

unsafe extern "C-unwind" fn add_model(
    solver: *mut UbotSolver,
    model: *const UbotModelDesc,
    handle: *mut UbotModelHandle,
    links: *mut UbotBodyHandle,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition; no more handles are written than the model has links.
    unsafe {
        serve(solver, error, |solver| {
            let handle = NonNull::new(handle).ok_or(Malformed::Null("handle"))?;
            let links = NonNull::new(links).ok_or(Malformed::Null("links"))?;
            let desc = read_model(model)?;
            let added = offered("ext_models", solver.ext_models())?.add_model(&desc)?;
            let (expected, returned) = (desc.model.links.len(), added.links.len());
            if returned != expected {
                return Err(CallError::Fault(format!(
                    "add_model returned {returned} handles for {expected} links (MODEL-1)"
                )));
            }
            handle.write(added.handle.0);
            for (index, link) in added.links.iter().enumerate() {
                links.add(index).write(link.0);
            }
            Ok(())
        })
    }
}

unsafe extern "C-unwind" fn remove_model(
    solver: *mut UbotSolver,
    model: UbotModelHandle,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            Ok(offered("ext_models", solver.ext_models())?.remove_model(ModelHandle(model))?)
        })
    }
}

unsafe extern "C-unwind" fn set_drives(
    solver: *mut UbotSolver,
    model: UbotModelHandle,
    drives: UbotArray,
    error: *mut UbotError,
) -> UbotStatus {
    let read = |c: UbotDrive| {
        Drive::to_position(c.position, c.stiffness, c.damping)
            .with_effort(c.effort)
            .with_velocity(c.velocity)
    };
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let drives: Vec<_> = read_structs("drives", drives)?
                .into_iter()
                .map(read)
                .collect();
            Ok(offered("ext_models", solver.ext_models())?
                .set_drives(ModelHandle(model), &drives)?)
        })
    }
}

unsafe extern "C-unwind" fn set_model_state(
    solver: *mut UbotSolver,
    model: UbotModelHandle,
    state: *const UbotModelState,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        serve(solver, error, |solver| {
            let state = read_model_state(state)?;
            let models = offered("ext_models", solver.ext_models())?;
            Ok(models.set_model_state(ModelHandle(model), &state)?)
        })
    }
}

unsafe extern "C-unwind" fn joint_states(
    solver: *const UbotSolver,
    model: UbotModelHandle,
    sink: *mut UbotJointStateSink,
    error: *mut UbotError,
) -> UbotStatus {
    // SAFETY: the module's condition.
    unsafe {
        let result = ExportedSolver::with(solver, |exported| {
            let UbotJointStateSink { count, add, .. } = read_struct(sink)?;
            let add = add.ok_or(Malformed::Null("UbotJointStateSink.add"))?;
            // No model has that many joints, and a wild count must not exhaust memory.
            if count >= MAX_MODEL_LINKS {
                return Ok(UBOT_NO_STATE);
            }
            let mut states = vec![JointState::default(); count];
            let models = offered("ext_models", exported.solver.ext_models())?;
            if !models.joint_states(ModelHandle(model), &mut states) {
                return Ok(UBOT_NO_STATE);
            }
            for state in states {
                let state = UbotJointState {
                    struct_size: size_of::<UbotJointState>(),
                    position: state.position,
                    velocity: state.velocity,
                    has_effort: state.effort.is_some().into(),
                    effort: state.effort.unwrap_or_default(),
                };
                add(sink, &state);
            }
            Ok(UBOT_OK)
        });
        write_status(result, error)
    }
}
