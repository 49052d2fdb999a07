//! The two traits that a backend implements.

use std::{any::Any, fmt, sync::Arc};

use crate::{
    BackendError, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion, SceneReport,
    SceneUpdate, StepInfo, WorldDesc, ext,
};

/// A named physics backend: it says what it can do, and makes one [`Solver`] per world.
///
/// No method binds, unbinds, registers or unregisters (CALL-8), and none panics, ends the process
/// or hangs on legal input (CALL-9).
pub trait BackendFactory: Send + Sync + 'static {
    /// The name that applications bind to, ignoring ASCII case.
    ///
    /// It has 1 to 64 characters, no control character and no space at either end (FACTORY-1), and
    /// is the same at every call (FACTORY-2).
    fn name(&self) -> &str;

    /// The version of the contract that the backend was written for, the same at every call
    /// (FACTORY-2).
    ///
    /// Write a literal such as [`ContractVersion::V0_1`]. The host then never sends anything that
    /// a later version added.
    fn contract_version(&self) -> ContractVersion;

    /// What the backend promises, the same at every call (FACTORY-2).
    fn capabilities(&self) -> Capabilities;

    /// Makes the solver for one world.
    ///
    /// Solvers are independent: at least 16 can live at once, and each can be dropped with bodies
    /// in it (FACTORY-4). They should be able to run on different threads (FACTORY-5).
    ///
    /// # Errors
    ///
    /// The message says why the backend cannot run in this world (FACTORY-3), such as a bad value under a
    /// setting that it knows. Settings that it does not know are ignored.
    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError>;

    /// The [extensions](ext) that every solver of this backend implements. The default is none.
    ///
    /// It is the same at every call, and includes all that each flag needs (EXT-1).
    fn ext_offered(&self) -> ext::Extensions {
        ext::Extensions::NONE
    }
}

/// The simulation of one backend in one world.
///
/// Every call comes from the thread that made the solver, and never from inside another callback,
/// so a solver need not be `Send`. In return:
///
/// - Every legal order of calls works. Work may be put off until the next step (CALL-7).
/// - No method binds, unbinds, registers or unregisters (CALL-8).
/// - On legal input no method panics, ends the process or hangs (CALL-9). Input that is not legal
///   should be refused or ignored, and harm no other body (CALL-11).
/// - [`body_state`](Self::body_state) and [`remove_body`](Self::remove_body) still work after the
///   factory is unregistered (CALL-10).
///
/// Forces, sensors and snapshots are optional [extensions](ext), reached through the `ext_`
/// methods. A solver that wraps another inherits their defaults, and so hides the inner one's
/// extensions unless it forwards them; `clippy::missing_trait_methods` finds those that it missed.
/// Anything else is a method of the concrete type, reached through
/// [`downcast_mut`](#method.downcast_mut).
pub trait Solver: Any {
    /// Takes over a body, and returns a handle that no live body has (CALL-2).
    ///
    /// The transform is in centimetres (UNIT-1) and its scale is already in the shapes (SHAPE-7).
    /// Bodies that the new one does not touch are not disturbed (CALL-6). Under `rigid_bodies`, a
    /// [plain](BodyDesc::is_plain) body of spheres, boxes, capsules and small hulls is taken
    /// (SHAPE-1), with its velocities (UNIT-3), mass (UNIT-4) and inertia (UNIT-5).
    ///
    /// # Errors
    ///
    /// The message says why the body is refused. A refusal changes nothing (CALL-2).
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError>;

    /// Removes a body. What rested on it falls (SHAPE-8), and its handle may be given out again.
    ///
    /// # Errors
    ///
    /// Never for a live body (CALL-9). An unknown handle is refused or ignored (CALL-11).
    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError>;

    /// The length of every step. It lies in [0.0001, 100] and never changes (CALL-1).
    fn step_seconds(&self) -> f64;

    /// Advances by exactly one [`step_seconds`](Self::step_seconds), whatever the end time
    /// (CALL-5).
    ///
    /// # Errors
    ///
    /// Never on legal input (CALL-9). An error faults the backend in this world.
    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError>;

    /// The state of the body's origin at the end of the last step, in metres and world axes
    /// (UNIT-1, UNIT-2). Reading it changes nothing (CALL-4).
    ///
    /// `None` before the solver's first step, for a handle never given out and for a removed body.
    /// A body added since the last step returns `None` or its hand-over state (CALL-3).
    fn body_state(&self, handle: BodyHandle) -> Option<BodyState>;

    /// Applies the changes to the scene since the last update: `removed`, then `added`, then the
    /// kinematic poses (SCENE-1 to SCENE-6).
    ///
    /// Only a backend that declares `static_scene_geometry` or `kinematic_foreign_bodies` is
    /// called, and it must replace the default, which ignores the update. A body that it leaves out
    /// or approximates is named in the report, and does not fail the update (SCENE-10).
    ///
    /// # Errors
    ///
    /// Never on legal input (CALL-9). An error faults the backend in this world.
    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let _ = update;
        Ok(SceneReport::default())
    }

    /// Returns `Some(self)` if the factory offers `body_inputs` (EXT-1).
    fn ext_body_inputs(&mut self) -> Option<&mut dyn ext::BodyInputs> {
        None
    }

    /// Returns `Some(self)` if the factory offers `rays` (EXT-1).
    fn ext_rays(&mut self) -> Option<&mut dyn ext::Rays> {
        None
    }

    /// Returns `Some(self)` if the factory offers `contact_reports` (EXT-1).
    fn ext_contact_reports(&mut self) -> Option<&mut dyn ext::ContactReports> {
        None
    }

    /// Returns `Some(self)` if the factory offers `pair_filter` (EXT-1).
    fn ext_pair_filter(&mut self) -> Option<&mut dyn ext::PairFilter> {
        None
    }

    /// Returns `Some(self)` if the factory offers `snapshots` (EXT-1).
    fn ext_snapshots(&mut self) -> Option<&mut dyn ext::Snapshots> {
        None
    }

    /// Returns `Some(self)` if the factory offers `models` (EXT-1).
    fn ext_models(&mut self) -> Option<&mut dyn ext::Models> {
        None
    }

    /// Returns `Some(self)` if the factory offers `constraints` (EXT-1).
    fn ext_constraints(&mut self) -> Option<&mut dyn ext::Constraints> {
        None
    }
}

impl dyn Solver {
    /// The concrete solver, if it is a `T`.
    pub fn downcast_ref<T: Solver>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// The concrete solver, if it is a `T`: the way to a backend's own controls.
    pub fn downcast_mut<T: Solver>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }
}

impl fmt::Debug for dyn Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}

impl fmt::Debug for dyn BackendFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BackendFactory")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

macro_rules! forward_factory {
    ($($pointer:ident),*) => {$(
        #[deny(clippy::missing_trait_methods)]
        impl<F: BackendFactory + ?Sized> BackendFactory for $pointer<F> {
            fn name(&self) -> &str {
                F::name(self)
            }

            fn contract_version(&self) -> ContractVersion {
                F::contract_version(self)
            }

            fn capabilities(&self) -> Capabilities {
                F::capabilities(self)
            }

            fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
                F::create_solver(self, world)
            }

            fn ext_offered(&self) -> ext::Extensions {
                F::ext_offered(self)
            }
        }
    )*};
}

forward_factory!(Arc, Box);
