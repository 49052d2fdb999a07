//! Faults against the FACTORY rules and DET-1.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{SystemTime, UNIX_EPOCH};

use ubot_physics_api::{DVec3, SceneBodyKind};

use super::{Fault, fault};
use crate::rig::{RIGID, Rig, error, reference, rig};

/// Counts solvers as they are made and, if `frees`, as they are dropped. `then` gets the count.
fn counting(frees: bool, then: impl Fn(Rig, Arc<AtomicU32>) -> Rig) -> Rig {
    let count = Arc::new(AtomicU32::new(0));
    let (made, dropped) = (count.clone(), count.clone());
    then(rig(), count)
        .map_world(move |_| _ = made.fetch_add(1, SeqCst))
        .on_drop(move |_, ()| _ = dropped.fetch_sub(u32::from(frees), SeqCst))
}

fn limited_to(most: u32, frees: bool) -> Rig {
    counting(frees, |rig, count| {
        rig.on_create(move |world| match count.load(SeqCst) > most {
            true => error("no world is free"),
            false => reference(&world),
        })
    })
}

pub(super) fn faults() -> Vec<Fault> {
    let (gravity, last_gravity) = twice(Mutex::new(DVec3::ZERO));
    let (step, last_step) = twice(Mutex::new(0.0));
    let (dropped, was_dropped) = twice(AtomicU32::new(0));
    let (cache, home) = (Mutex::new(BTreeMap::new()), OnceLock::new());
    vec![
        fault("FACTORY-1", "empty name", rig().on_name(|| "")),
        fault("FACTORY-1", "space at the end", rig().on_name(|| "mine ")),
        fault("FACTORY-1", "control character", rig().on_name(|| "mi\tne")),
        fault(
            "FACTORY-1",
            "65 characters",
            rig().on_name(|| "x".repeat(65).leak()),
        ),
        fault(
            "FACTORY-2",
            "a flag appears while a solver lives",
            counting(true, |rig, count| {
                rig.on_capabilities(move || {
                    if count.load(SeqCst) > 0 {
                        RIGID.with_cloth()
                    } else {
                        RIGID
                    }
                })
            }),
        ),
        fault(
            "FACTORY-2",
            "a flag goes while several solvers live",
            counting(true, |rig, count| {
                rig.on_capabilities(move || match count.load(SeqCst) {
                    0 | 1 => RIGID.with_deterministic(),
                    _ => RIGID,
                })
            }),
        ),
        fault(
            "FACTORY-2",
            "the name changes after the first solver",
            counting(false, |rig, count| {
                rig.on_name(move || {
                    if count.load(SeqCst) > 0 {
                        "used"
                    } else {
                        "fresh"
                    }
                })
            }),
        ),
        fault(
            "FACTORY-3",
            "an error with no message",
            rig().on_create(|_| error("")),
        ),
        fault(
            "FACTORY-3",
            "unknown settings are an error",
            rig().on_create(|world| {
                match world.settings.iter().all(|(key, _)| key == "step_seconds") {
                    true => reference(&world),
                    false => error("unknown setting"),
                }
            }),
        ),
        fault(
            "FACTORY-4",
            "the stated step is a global",
            rig()
                .on_create(move |world| {
                    reference(&world).inspect(|it| *step.lock().unwrap() = it.step_seconds())
                })
                .on_step_seconds(move |_, ()| *last_step.lock().unwrap()),
        ),
        fault("FACTORY-4", "15 solvers at most", limited_to(15, true)),
        fault(
            "FACTORY-4",
            "worlds are never freed",
            limited_to(1024, false),
        )
        .diagnosed("does not release"),
        fault(
            "FACTORY-4",
            "gravity is a global",
            rig()
                .map_world(move |world| *gravity.lock().unwrap() = world.gravity)
                .before_step(move |engine| {
                    let extra = (*last_gravity.lock().unwrap() - engine.world.gravity)
                        * engine.step_seconds();
                    engine.meddle(|_, state| state.linear_velocity += extra);
                }),
        ),
        fault(
            "FACTORY-4",
            "dropping one solver shuts the engine down for those alive",
            rig()
                .on_drop(move |_, ()| _ = dropped.fetch_add(1, SeqCst))
                .on_step(move |engine, end_time| {
                    if engine.steps == 0 {
                        engine.memo.count = was_dropped.load(SeqCst);
                    }
                    match engine.memo.count == was_dropped.load(SeqCst) {
                        true => engine.step(end_time),
                        false => Ok(()),
                    }
                }),
        ),
        fault(
            "FACTORY-4",
            "scene bodies are cached by id in the factory",
            rig().map_update(move |_, update| {
                let mut cache = cache.lock().unwrap();
                for body in &mut update.added {
                    let key = (body.id, body.kind == SceneBodyKind::Static);
                    *body = cache.entry(key).or_insert(body.clone()).clone();
                }
                update.kinematic_poses.clear();
            }),
        ),
        fault(
            "FACTORY-5",
            "works on one thread only",
            rig().on_step(move |engine, end_time| {
                match *home.get_or_init(|| thread::current().id()) == thread::current().id() {
                    true => engine.step(end_time),
                    false => error("called from another thread"),
                }
            }),
        ),
        fault(
            "DET-1",
            "the order of a hash map reaches the result",
            rig().map_body(|desc| {
                desc.linear_velocity.x += (RandomState::new().hash_one(0) % 1000) as f64 * 1e-15;
            }),
        ),
        fault(
            "DET-1",
            "the wall clock reaches the result",
            rig().map_body(|desc| {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
                desc.linear_velocity.x += f64::from(now.subsec_micros()) * 1e-15;
            }),
        ),
        fault(
            "DET-1",
            "the number of live solvers reaches the result",
            counting(true, |rig, count| {
                rig.map_body(move |desc| {
                    desc.linear_velocity.x += f64::from(count.load(SeqCst)) * 1e-14
                })
            }),
        ),
    ]
}

fn twice<T>(value: T) -> (Arc<T>, Arc<T>) {
    let shared = Arc::new(value);
    (shared.clone(), shared)
}
