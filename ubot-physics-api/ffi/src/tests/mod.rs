//! Both sides of the border, joined in one process, with tables and structs that C could write.

mod argument_checks;
mod echo;
mod extensions;
mod faults;
mod growth;
mod models;
mod round_trip;
mod tables;

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};
use std::ptr;

use ubot_physics_api::*;

use crate::abi::*;
use crate::{Export, LoadError, LoadedFactory};

/// What the [`Recorder`] on this thread got, and what it answers.
#[derive(Default)]
struct Script {
    worlds: Vec<WorldDesc>,
    bodies: Vec<BodyDesc>,
    updates: Vec<SceneUpdate>,
    removed: Vec<BodyHandle>,
    end_times: Vec<f64>,
    dropped: usize,
    state: Option<BodyState>,
    report: SceneReport,
    refusal: Option<String>,
    panics: bool,
}

thread_local!(static SCRIPT: RefCell<Script> = RefCell::default());

fn script<T>(use_it: impl FnOnce(&mut Script) -> T) -> T {
    SCRIPT.with_borrow_mut(use_it)
}

fn record<T>(call: impl FnOnce(&mut Script) -> T) -> Result<T, BackendError> {
    assert!(!script(|it| it.panics), "out of cheese");
    match script(|it| it.refusal.clone()) {
        Some(message) => Err(BackendError::new(message)),
        None => Ok(script(call)),
    }
}

struct Recorder;

impl BackendFactory for Recorder {
    fn name(&self) -> &str {
        "enregistré"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::new(3, 7)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE.with_contacts().with_particles()
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        record(|it| it.worlds.push(world.clone()))?;
        Ok(Box::new(Recorder))
    }
}

impl Solver for Recorder {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        record(|it| it.bodies.push(desc.clone())).and(Ok(BodyHandle(u32::MAX)))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        record(|it| it.removed.push(handle))
    }

    fn step_seconds(&self) -> f64 {
        record(|_| 0.1 + 0.2).unwrap()
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        record(|it| it.end_times.push(step.end_time))
    }

    fn body_state(&self, _: BodyHandle) -> Option<BodyState> {
        record(|it| it.state.clone()).unwrap()
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        record(|it| {
            it.updates.push(update.clone());
            it.report.clone()
        })
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = record(|it| it.dropped += 1);
    }
}

/// A copy of the exported recorder's table, for a test to change.
fn table() -> UbotBackend {
    static EXPORT: Export = Export::new();
    // SAFETY: the recorder does not panic when it is made, so there is a table.
    unsafe { *EXPORT.table(|| Box::new(Recorder)).cast() }
}

/// Loads a backend whose entry point returns `table`.
fn load_at(table: *const c_void) -> Result<LoadedFactory, LoadError> {
    thread_local!(static NEXT: Cell<*const c_void> = const { Cell::new(ptr::null()) });
    extern "C" fn entry(_: u32) -> *const c_void {
        NEXT.get()
    }
    NEXT.set(table);
    // SAFETY: each test's table is as long as it says, and its callbacks are sound.
    unsafe { LoadedFactory::from_entry_point(entry) }
}

fn load(table: UbotBackend) -> Result<LoadedFactory, LoadError> {
    load_at((&raw const table).cast())
}

fn solver_of(table: UbotBackend) -> Box<dyn Solver> {
    let factory = load(table).unwrap();
    factory.create_solver(&WorldDesc::default()).unwrap()
}

/// Calls the exported recorder as a C host would, with a solver and an error buffer.
fn call_from_c(call: impl FnOnce(*mut UbotSolver, *mut UbotError) -> UbotStatus) -> (i32, String) {
    let mut solver = solver_of(table());
    let solver = solver.downcast_mut::<crate::LoadedSolver>().unwrap();
    let mut buffer = [0_u8; 200];
    let mut error = UbotError {
        struct_size: size_of::<UbotError>(),
        message: buffer.as_mut_ptr().cast(),
        capacity: buffer.len(),
    };
    let status = solver.with_raw(|raw| call(raw.as_ptr().cast(), &mut error));
    let message = CStr::from_bytes_until_nul(&buffer).unwrap();
    (status, message.to_str().unwrap().to_owned())
}

/// Numbers that all differ, so that no two fields can be swapped unseen.
fn vector(first: f64) -> DVec3 {
    DVec3::new(first, first + 0.1, first + 0.2)
}

fn pose(first: f64) -> Pose {
    let rotation = DQuat::from_xyzw(first + 0.3, first + 0.4, first + 0.5, first + 0.6);
    Pose::new(vector(first), rotation)
}

fn every_shape() -> [Shape; 5] {
    let points = [vector(10.0), vector(11.0), vector(12.0), vector(13.0)];
    [
        Shape::sphere(14.0).with_local_pose(pose(15.0)),
        Shape::cuboid(vector(16.0)).with_local_pose(pose(17.0)),
        Shape::capsule(18.0, 19.0),
        Shape::convex(points),
        Shape::triangle_mesh(points, [[0, 1, 2], [3, 70_000, 1]]),
    ]
}

fn plain_body() -> BodyDesc {
    let transform = Transform {
        translation_cm: vector(1.0),
        rotation: pose(2.0).rotation,
        scale: vector(3.0),
    };
    BodyDesc::new(ComponentId(u64::MAX - 1), transform, every_shape())
}

fn scene_body(id: u64, kind: SceneBodyKind) -> SceneBody {
    SceneBody::new(SceneId(id), ComponentId(5), kind, pose(6.0), every_shape())
}

fn full_state() -> BodyState {
    let mut state = BodyState::new(pose(1.0), vector(2.0), vector(3.0))
        .with_accelerations(vector(4.0), vector(5.0))
        .with_source("imu");
    state.timestamp = 6.0;
    state
}

/// `Debug` prints every `f64` exactly, and tells -0 from 0.
#[track_caller]
fn assert_same<T: std::fmt::Debug>(left: T, right: T) {
    assert_eq!(format!("{left:?}"), format!("{right:?}"));
}
