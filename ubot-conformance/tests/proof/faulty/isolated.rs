//! Faults that show only when a check has a process of its own.

use std::sync::Arc;
use std::time::Duration;
use std::{process, thread};

use ubot_conformance::Suite;
use ubot_physics_api::{
    BackendFactory, Capabilities, ContractVersion, Registry, Solver, WorldDesc,
};

use super::crowds::noisy_past;
use super::{Fault, fault};
use crate::rig::{Answer, Rig, rig};

const OTHER_PROCESS: &str = "determinism::other_process_gives_the_same_bits";
const WHOLE_LIFE: &str = "calls::every_callback_succeeds";

/// The checks that fail only in a process of their own: in the tests below, or in `suite/leaks.rs`.
pub(super) const CATCHERS: [&str; 6] = [
    OTHER_PROCESS,
    "resources::steps_leak_nothing",
    "resources::bodies_leak_nothing",
    "resources::scene_bodies_leak_nothing::static",
    "resources::scene_bodies_leak_nothing::kinematic",
    "resources::solvers_leak_nothing",
];

#[track_caller]
fn assert_caught(fault: Fault) {
    let report = fault
        .suite()
        .time_limit(Duration::from_secs(2))
        .run()
        .unwrap();
    fault.caught_by(&report).unwrap();
}

#[track_caller]
fn assert_differs_between_processes(backend: Rig) {
    let seeded = fault("DET-1", "seeded by the process", backend).found_by(OTHER_PROCESS);
    let seeded = seeded.diagnosed("A seed of the process");
    seeded.caught_by(&seeded.suite().run().unwrap()).unwrap();
}

#[test]
fn process_id_reaches_the_result_past_20_bodies() {
    let backend = noisy_past(20, || process::id().into());
    assert_differs_between_processes(backend);
}

#[test]
fn process_id_reaches_the_result_after_3_seconds() {
    let backend = rig().after_step(|engine| {
        if engine.age() > 3.0 {
            engine.meddle(|_, state| state.linear_velocity.x += f64::from(process::id()) * 1e-12);
        }
    });
    assert_differs_between_processes(backend);
}

#[test]
fn step_aborts() {
    let backend = rig().on_step(|_, _| process::abort());
    assert_caught(
        fault("CALL-9", "aborts", backend)
            .found_by(WHOLE_LIFE)
            .diagnosed("step"),
    );
}

#[test]
fn remove_body_exits_with_success() {
    let backend = rig().on_remove(|_, _| process::exit(0));
    assert_caught(
        fault("CALL-9", "exits", backend)
            .found_by(WHOLE_LIFE)
            .diagnosed("remove_body"),
    );
}

#[test]
fn add_body_overflows_the_stack() {
    fn descend(depth: u64) -> u64 {
        match std::hint::black_box([depth; 512]) {
            [u64::MAX, ..] => 0,
            frame => descend(depth + 1) + frame[1],
        }
    }
    let backend = rig().map_body(|desc| desc.mass += descend(0) as f64);
    assert_caught(
        fault("CALL-9", "overflows", backend)
            .found_by(WHOLE_LIFE)
            .diagnosed("add_body"),
    );
}

#[test]
fn update_scene_never_returns() {
    let backend = rig().on_update(|_, _| {
        loop {
            thread::park()
        }
    });
    assert_caught(
        fault("CALL-9", "hangs", backend)
            .found_by(WHOLE_LIFE)
            .diagnosed("update_scene"),
    );
}

#[test]
fn engine_goes_with_the_factory() {
    let what = "solvers hold the engine weakly";
    let make = || {
        let engine = Arc::new(());
        let weak = Arc::downgrade(&engine);
        let solvers = rig().on_state(move |inner, handle| weak.upgrade().and(inner.state(handle)));
        Owner {
            _engine: engine,
            solvers,
        }
    };
    let report = Suite::deferred(make).filter("CALL-10").run().unwrap();
    fault("CALL-10", what, rig()).caught_by(&report).unwrap();
}

/// A factory that owns something which its solvers do not.
struct Owner {
    _engine: Arc<()>,
    solvers: Rig,
}

impl BackendFactory for Owner {
    fn name(&self) -> &str {
        self.solvers.name()
    }

    fn contract_version(&self) -> ContractVersion {
        self.solvers.contract_version()
    }

    fn capabilities(&self) -> Capabilities {
        self.solvers.capabilities()
    }

    fn create_solver(&self, world: &WorldDesc) -> Answer<Box<dyn Solver>> {
        self.solvers.create_solver(world)
    }
}

#[test]
fn solver_looks_its_factory_up_in_the_registry() {
    let backend = rig().on_state(|engine, handle| {
        let is_registered = Registry::global().find("rigged").is_some();
        engine.memo.count |= u32::from(is_registered);
        engine
            .state(handle)
            .filter(|_| is_registered || engine.memo.count == 0)
    });
    assert_caught(fault("CALL-10", "needs its registration", backend));
}

#[test]
fn helper_thread_registers_a_backend() {
    let backend = rig().after_step(|engine| {
        if engine.steps == 1 {
            thread::spawn(|| Registry::global().register("helper", rig()).is_ok())
                .join()
                .unwrap();
        }
    });
    assert_caught(
        fault("CALL-8", "registers from another thread", backend).diagnosed("another thread"),
    );
}
