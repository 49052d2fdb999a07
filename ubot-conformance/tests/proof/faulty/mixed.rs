//! Faults that need a scene with a little of everything.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use ubot_physics_api::{DVec3, SceneBody, SceneId};

use super::{Fault, fault};
use crate::rig::{Engine, error, has_hull, has_large_hull, has_mesh, rig};

pub(super) fn faults() -> Vec<Fault> {
    [in_a_busy_scene(), between_solvers()]
        .into_iter()
        .flatten()
        .collect()
}

fn stop_all_spins(engine: &mut Engine) {
    engine.meddle(|_, state| state.angular_velocity = DVec3::ZERO);
}

fn in_a_busy_scene() -> Vec<Fault> {
    let refusal_stops_spins = rig().on_add(|engine, desc| {
        if desc.shapes.is_empty() {
            stop_all_spins(engine);
            return error("a body needs a shape");
        }
        engine.add(desc)
    });
    let early_read_stops_spins = rig().on_state(|engine, handle| {
        if engine.steps > 0 && engine.memo.handles.contains(&handle) {
            stop_all_spins(engine);
        }
        engine.state(handle)
    });
    let early_read_stops_spins = early_read_stops_spins
        .on_add(|engine, desc| engine.add(desc).inspect(|it| engine.memo.handles.push(*it)))
        .after_step(|engine| engine.memo.handles.clear());
    let catches_up_beside_a_scene = rig().on_step(|engine, end_time| {
        let step = engine.step_seconds();
        if !engine.scene.is_empty() && (5.0..9.0).contains(&((end_time - engine.end_time) / step)) {
            engine.step(end_time - step)?;
        }
        engine.step(end_time)
    });
    let sleeper_leaves_badly = rig().on_remove(|engine, handle| {
        if engine.reference().is_asleep(handle) == Ok(true) {
            stop_all_spins(engine);
        }
        engine.remove(handle)
    });
    let sleeper_lingers = rig()
        .before_step(Engine::note_sleepers)
        .on_state(|engine, handle| {
            engine
                .state(handle)
                .or(engine.memo.states.get(&handle).cloned())
        });
    let unknown_id_hits_the_first = rig().map_update(|engine, update| {
        for id in update
            .removed
            .iter_mut()
            .filter(|id| !engine.scene.contains_key(id))
        {
            *id = engine.scene.keys().next().copied().unwrap_or(*id);
        }
    });
    let relative_to_the_platform = rig().map_state(|state, desc| {
        if desc.material.friction == 1.0 && (state.linear_velocity.y - 0.4).abs() < 0.05 {
            state.linear_velocity.y -= 0.4;
        }
    });
    let removal_clears_accelerations = rig()
        .on_remove(|engine, handle| {
            engine.memo.count = engine.steps as u32 + 1;
            engine.remove(handle)
        })
        .on_state(|engine, handle| {
            let state = engine.state(handle)?;
            Some(match u64::from(engine.memo.count) == engine.steps {
                true => state.with_accelerations(DVec3::ZERO, DVec3::ZERO),
                false => state,
            })
        });
    let compounds_stay = rig().map_update(|engine, update| {
        let stays = |id: &SceneId| engine.scene.get(id).is_some_and(|it| it.shapes.len() > 1);
        update.removed.retain(|id| !stays(id));
    });
    // The pair is kept apart, as a collision filter would.
    let overlap_is_ignored = rig().on_add(|engine, mut desc| {
        let place = desc.transform.to_pose().position;
        let mut others = engine.states().into_values();
        if others.any(|other| other.pose.position.distance(place) < 0.5) {
            desc.shapes = ubot_physics_api::Shape::sphere(0.001).into();
        }
        engine.add(desc)
    });
    vec![
        fault(
            "CALL-7",
            "a solver holds 1,000 shapes",
            rig().refusing(|engine, _| {
                engine
                    .bodies
                    .values()
                    .map(|it| it.shapes.len())
                    .sum::<usize>()
                    > 1000
            }),
        )
        .found_by("calls::first_64"),
        fault("CALL-2", "a refusal stops the spins", refusal_stops_spins)
            .found_by("calls::refusal_does_not"),
        fault(
            "CALL-3",
            "a removed sleeper keeps its state",
            sleeper_lingers,
        )
        .found_by("that_left_a_busy"),
        fault(
            "CALL-4",
            "an early reading stops the spins",
            early_read_stops_spins,
        )
        .found_by("reading_does_not_change_a_busy")
        .diagnosed("only when a body is read before its first step."),
        fault(
            "CALL-5",
            "a small gap is made up beside a scene",
            catches_up_beside_a_scene,
        )
        .found_by("calls::end_times_do_not")
        .diagnosed("only when the end time jumps by a few steps."),
        fault(
            "CALL-6",
            "a sleeper's removal stops the spins",
            sleeper_leaves_badly,
        )
        .found_by("calls::busy_scene_goes_on")
        .diagnosed("only when an older body is removed."),
        fault(
            "CALL-11",
            "an unknown id removes another body",
            unknown_id_hits_the_first,
        )
        .found_by("calls::illegal_input_does_not")
        .diagnosed("only when an unknown scene id is removed."),
        fault(
            "UNIT-2",
            "a rider's velocity is relative",
            relative_to_the_platform,
        )
        .found_by("of_a_rider"),
        fault(
            "UNIT-6",
            "a removal clears the accelerations",
            removal_clears_accelerations,
        )
        .found_by("accelerations_in_a_busy"),
        fault("SCENE-2", "compounds are not removed", compounds_stay)
            .found_by("any_body_falls_off"),
        fault(
            "SHAPE-8",
            "bodies that start in overlap never collide",
            overlap_is_ignored,
        )
        .found_by("that_start_in_overlap"),
    ]
}

fn between_solvers() -> Vec<Fault> {
    static SLOTS: AtomicU32 = AtomicU32::new(0);
    static JOGGLES: AtomicU32 = AtomicU32::new(0);
    static COOKED: Mutex<BTreeMap<SceneId, SceneBody>> = Mutex::new(BTreeMap::new());
    static SCRATCH: Mutex<()> = Mutex::new(());
    let mesh_slots_leak = rig().on_update(|engine, update| {
        let meshes = update.added.iter().filter(|it| has_mesh(&it.shapes));
        match SLOTS.fetch_add(meshes.count() as u32, SeqCst) {
            ..128 => engine.update(update),
            _ => error("no mesh slot is free"),
        }
    });
    let hulls_cached_by_id = rig().map_scenery(|body| {
        if has_hull(&body.shapes) {
            let mut cooked = COOKED.lock().unwrap();
            body.shapes = cooked.entry(body.id).or_insert(body.clone()).shapes.clone();
        }
    });
    // The pause makes the clash certain, however the threads are scheduled.
    let shared_scratch = rig().on_step(|engine, end_time| {
        if engine.scene.is_empty() {
            return engine.step(end_time);
        }
        let Ok(_scratch) = SCRATCH.try_lock() else {
            return error("the scratch buffer is in use");
        };
        std::thread::sleep(std::time::Duration::from_micros(20));
        engine.step(end_time)
    });
    let large_hulls_joggled = rig().map_body(|desc| {
        if has_large_hull(&desc.shapes) {
            desc.transform.translation_cm.x += 1e-7 * f64::from(JOGGLES.fetch_add(1, SeqCst));
        }
    });
    vec![
        fault(
            "FACTORY-4",
            "dropped solvers keep their meshes' slots",
            mesh_slots_leak,
        )
        .found_by("factory::solvers_come_and_go")
        .diagnosed("does not release"),
        fault("FACTORY-4", "hulls are cached by id", hulls_cached_by_id)
            .found_by("busy_solvers_are"),
        fault("FACTORY-5", "threads share contact scratch", shared_scratch)
            .found_by("busy_solvers_run"),
        fault("DET-1", "large hulls are joggled", large_hulls_joggled)
            .found_by("determinism::second_solver"),
    ]
}
