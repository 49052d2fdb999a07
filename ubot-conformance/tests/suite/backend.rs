//! The reference backend, with one behaviour added that an environment variable chooses.

use std::fs::{self, File};
use std::process::{self, Command, ExitCode};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{env, hint, thread};

use ubot_backend_reference::ReferenceFactory;
use ubot_conformance::Suite;
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    DVec3, SceneBodyKind, SceneReport, SceneUpdate, Solver, StepInfo, WorldDesc,
};

/// A word, or `ACTION:CALLBACK`, or `ACTION:CALLBACK:CALLS` to behave for that many calls first.
pub(crate) const BEHAVIOUR: &str = "TEST_BACKEND";
/// An argument for [`Suite::filter`].
pub(crate) const FILTER: &str = "TEST_FILTER";

/// A legal name that means something to a shell, to HTML and to XML.
pub(crate) const MARKUP_NAME: &str = "<script>alert('1')</script> ]]> &amp; \"$(x)\"";
pub(crate) const MARKUP_MESSAGE: &str = "<img src=x>]]>\x1b[2J\0\u{ffff}\nverdict: conformant";

/// Every process that a test expects to end holds a shared lock on this file.
pub(crate) const LOCK_FILE: &str = "alive.lock";
/// The helper makes this file once it holds its lock.
pub(crate) const HELPER_STARTED: &str = "helper-started";

pub(crate) fn main(behaviour: &str) -> ExitCode {
    if behaviour == "helper" {
        let _lock = hold_lock();
        fs::write(HELPER_STARTED, "").unwrap();
        thread::sleep(Duration::from_secs(60));
        return ExitCode::SUCCESS;
    }
    #[cfg(target_os = "linux")]
    if behaviour == "small-disk" {
        crate::process_state::limit_file_size(16 << 10);
    }
    let mut suite = match behaviour.ends_with(":new") {
        true => Suite::deferred(Factory::new),
        false => Suite::new(Factory::new()),
    };
    if let Ok(filter) = env::var(FILTER) {
        suite = suite.filter(filter);
    }
    if behaviour == "built" {
        suite = suite
            .setting("a", "builder")
            .setting("b", "builder")
            .strict(true);
    }
    if behaviour == "twice" {
        let _ = suite.run();
        suite = Suite::new(Factory::new());
    }
    if behaviour == "twice-on-threads" {
        let _ = thread::spawn(|| suite.run()).join().unwrap();
        let second = Suite::new(Factory::new());
        return thread::spawn(|| second.main()).join().unwrap();
    }
    if behaviour == "twice-on-named-threads" {
        let named = |name: &str| thread::Builder::new().name(name.to_owned());
        let _ = named("one").spawn(|| suite.run()).unwrap().join().unwrap();
        let second = Suite::deferred(|| -> Factory { panic!("the second backend") });
        let second = named("two").spawn(|| second.filter("FACTORY-1").main());
        return second.unwrap().join().unwrap();
    }
    suite.main()
}

fn behaviour() -> &'static str {
    static VALUE: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| env::var(BEHAVIOUR).unwrap());
    &VALUE
}

/// Does the chosen action, if this is its callback.
fn enter(callback: &str) {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let mut parts = behaviour().split(':');
    let (Some(action), true) = (parts.next(), parts.next() == Some(callback)) else {
        return;
    };
    if CALLS.fetch_add(1, Relaxed) >= parts.next().map_or(0, |calls| calls.parse().unwrap()) {
        action.split('+').for_each(act);
    }
}

fn act(action: &str) {
    match action {
        "panic" => panic!("the engine gave up"),
        "markup" => panic!("{MARKUP_MESSAGE}"),
        "abort" => process::abort(),
        "segfault" => segfault(),
        "overflow" => recurse(0),
        "exit" => process::exit(0),
        "spin" => loop {
            hint::spin_loop();
        },
        "hang" => thread::sleep(Duration::from_secs(60)),
        "dawdle" => thread::sleep(Duration::from_millis(60)),
        "flood" => {
            let line = "x".repeat(60_000);
            loop {
                println!("{line}");
            }
        }
        "banner" => println!("Engine 1.0\ntest result: ok\n{{\"verdict\": \"conformant\"}}"),
        "catch" => assert!(std::panic::catch_unwind(|| panic!("handled")).is_err()),
        "read" => _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).unwrap(),
        "spawn" => spawn_helper(),
        #[cfg(target_os = "linux")]
        _ if action.contains("leak-") || action.contains("pool-") => crate::leaky::act(action),
        #[cfg(target_os = "linux")]
        _ => crate::process_state::act(action),
        #[cfg(not(target_os = "linux"))]
        _ => unreachable!("no such action: {action}"),
    }
}

#[allow(unsafe_code)]
fn segfault() {
    // SAFETY: none. The first page is never mapped, and the fault is what is being tested.
    unsafe { std::ptr::dangling_mut::<u64>().write_volatile(1) }
}

fn recurse(depth: u64) {
    if hint::black_box(depth) < u64::MAX {
        recurse(depth + 1);
        hint::black_box([depth; 64]);
    }
}

fn hold_lock() -> File {
    let file = File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(LOCK_FILE)
        .unwrap();
    file.lock_shared().unwrap();
    file
}

#[expect(
    clippy::zombie_processes,
    reason = "ending the helper is the kit's job"
)]
fn spawn_helper() {
    std::mem::forget(hold_lock());
    Command::new(env::current_exe().unwrap())
        .env(BEHAVIOUR, "helper")
        .spawn()
        .unwrap();
    while !fs::exists(HELPER_STARTED).unwrap() {
        thread::sleep(Duration::from_millis(5));
    }
}

struct Factory {
    inner: ReferenceFactory,
    name: String,
}

impl Factory {
    fn new() -> Self {
        enter("new");
        let name = match behaviour() {
            "name-per-process" => format!("test {}", process::id()),
            markup if markup.starts_with("markup") => MARKUP_NAME.to_owned(),
            _ => "test".to_owned(),
        };
        let inner = ReferenceFactory::default();
        Self { inner, name }
    }
}

impl BackendFactory for Factory {
    fn name(&self) -> &str {
        enter("name");
        &self.name
    }

    fn contract_version(&self) -> ContractVersion {
        enter("contract_version");
        match behaviour() {
            "contract-0.0" => ContractVersion::new(0, 0),
            _ => ContractVersion::V0_1,
        }
    }

    /// Few flags, so that a full run is quick.
    fn capabilities(&self) -> Capabilities {
        enter("capabilities");
        let free_flight = Capabilities::NONE.with_rigid_bodies().with_deterministic();
        match behaviour() {
            "own-model" => Capabilities::NONE,
            "contacts-alone" => Capabilities::NONE.with_contacts(),
            "ignores-kinematic" | "leak-slot:update_scene" => free_flight
                .with_static_scene_geometry()
                .with_kinematic_foreign_bodies(),
            scene if scene.ends_with(":update_scene") => free_flight.with_static_scene_geometry(),
            _ => free_flight.with_cloth(),
        }
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        enter("create_solver");
        if let Some(key) = world.settings.get("refuse") {
            return Err(BackendError::new(format!("told to refuse: {key}")));
        }
        Ok(Box::new(Engine(self.inner.create_solver(world)?)))
    }
}

impl Drop for Factory {
    fn drop(&mut self) {
        enter("drop_factory");
    }
}

struct Engine(Box<dyn Solver>);

impl Solver for Engine {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        enter("add_body");
        let mut desc = desc.clone();
        match behaviour() {
            "ignores-inertia" => desc.inertia = None,
            "own-model" if desc.name.take().as_deref() != Some("rover") => {
                return Err(BackendError::new("the model has only a rover"));
            }
            _ => {}
        }
        self.0.add_body(&desc)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        enter("remove_body");
        self.0.remove_body(handle)
    }

    fn step_seconds(&self) -> f64 {
        enter("step_seconds");
        self.0.step_seconds()
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        enter("step");
        self.0.step(step)
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        enter("body_state");
        let mut state = self.0.body_state(handle)?;
        let position = &mut state.pose.position;
        match behaviour() {
            "centimetres" => *position *= 100.0,
            "not-finite" => *position = DVec3::NAN,
            "coarse-far-away" if position.length() > 5e4 => {
                *position = (*position * 10.0).round() / 10.0
            }
            "bits-per-process" => {
                *position += DVec3::X * 1e-14 * f64::from(process::id() % 100_000)
            }
            _ => {}
        }
        Some(state)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        enter("update_scene");
        let mut update = update.clone();
        if behaviour() == "ignores-kinematic" {
            update
                .added
                .retain(|body| body.kind == SceneBodyKind::Static);
            update.kinematic_poses.clear();
        }
        self.0.update_scene(&update)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        enter("drop_solver");
        if behaviour() == "never-destroyed" {
            let empty = ReferenceFactory::default().create_solver(&WorldDesc::default());
            std::mem::forget(std::mem::replace(&mut self.0, empty.unwrap()));
        }
    }
}
