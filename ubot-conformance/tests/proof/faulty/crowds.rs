//! Faults that show only among many bodies.

use std::hash::{BuildHasher, RandomState};

use ubot_physics_api::{BodyHandle, DVec3, Pose, Shape};

use super::{Fault, fault};
use crate::rig::{CONTACTS, Engine, RIGID, Rig, rig};

/// Takes any number of bodies, and only the first `count` of them get contacts.
fn with_few_colliders(count: usize) -> Rig {
    rig().on_add(move |engine, mut desc| {
        if engine.bodies.len() >= count {
            let out_of_the_way = DVec3::Z * engine.bodies.len() as f64;
            let speck = Shape::sphere(0.01).with_local_pose(Pose::from_position(out_of_the_way));
            desc.shapes = speck.into();
        }
        engine.add(desc)
    })
}

/// Past `count` bodies, the last digits of a new body's velocity come from `noise`.
pub(super) fn noisy_past(count: usize, noise: fn() -> u64) -> Rig {
    rig().on_add(move |engine, mut desc| {
        if engine.bodies.len() >= count {
            desc.linear_velocity.x += (noise() % 100_000) as f64 * 1e-15;
        }
        engine.add(desc)
    })
}

/// Numbers its bodies with a counter of 16 bits.
fn with_wrapping_handles() -> Rig {
    let inner =
        |engine: &Engine, handle: BodyHandle| engine.memo.handles.get(handle.0 as usize).copied();
    rig()
        .on_add(|engine, desc| {
            let added = engine.add(desc)?;
            engine.memo.handles.push(added);
            Ok(BodyHandle((engine.memo.handles.len() as u32 - 1) & 0xffff))
        })
        .on_remove(move |engine, handle| engine.remove(inner(engine, handle).unwrap()))
        .on_state(move |engine, handle| engine.state(inner(engine, handle)?))
}

/// A body that has slept through 1,500 steps never wakes.
fn freezing() -> Rig {
    let noting = rig().after_step(|engine| {
        if engine.steps == 1_500 {
            engine.note_sleepers();
        }
    });
    noting.frozen_as_noted()
}

fn beyond_a_capacity() -> Vec<Fault> {
    let unsimulated = rig().on_state(|engine, handle| {
        let state = engine.state(handle)?;
        Some(if handle.0 < 2_048 {
            state
        } else {
            engine.bodies[&handle].initial_state()
        })
    });
    let regrown = rig().on_add(|engine, desc| {
        if engine.bodies.len() == 256 {
            engine.meddle(|_, state| state.angular_velocity = DVec3::ZERO);
        }
        engine.add(desc)
    });
    let few_scene_bodies = rig().map_update(|_, update| update.added.truncate(1_024));
    let few_removals = rig().map_update(|_, update| update.removed.truncate(256));
    let few_poses = rig().map_update(|_, update| update.kinematic_poses.truncate(256));
    vec![
        fault("CALL-2", "handles have 16 bits", with_wrapping_handles())
            .found_by("calls::handles_survive")
            .diagnosed("counter of handles may wrap"),
        fault("CALL-6", "spins are lost when an array grows", regrown)
            .found_by("as_a_crowd_comes")
            .diagnosed("array grows"),
        fault("CALL-7", "2,048 bodies are simulated", unsimulated)
            .found_by("calls::any_number_of_bodies")
            .diagnosed("fixed capacity"),
        fault(
            "SCENE-1",
            "a buffer of 500 contact points",
            with_few_colliders(125),
        )
        .found_by("scene::floor_stops_any")
        .diagnosed("fixed buffer of contacts"),
        fault("SCENE-2", "256 removals in an update", few_removals)
            .found_by("scene::removal_wakes_any")
            .diagnosed("Only some bodies"),
        fault("SCENE-2", "a long sleep is for good", freezing())
            .found_by("scene::body_falls_after_any")
            .diagnosed("slept for long"),
        fault("SCENE-5", "a long sleep is for good", freezing())
            .found_by("scene::lift_wakes_a_body_after_any")
            .diagnosed("slept for long"),
        fault("SHAPE-8", "a long sleep is for good", freezing())
            .found_by("support_after_any")
            .diagnosed("slept for long"),
        fault("SCENE-5", "256 poses in an update", few_poses)
            .found_by("scene::any_number_of_kinematic")
            .diagnosed("so many poses"),
        fault("SCENE-10", "1,024 bodies in an update", few_scene_bodies)
            .found_by("scene::any_number_of_scene")
            .diagnosed("fixed capacity"),
        fault(
            "DET-1",
            "threads race past 1,024 bodies",
            noisy_past(1_024, || RandomState::new().hash_one(0)),
        )
        .found_by("determinism::large_crowd")
        .diagnosed("For many bodies"),
    ]
}

/// The buffers of a well-known engine, at its samples' sizes. Each is bisected, and so takes long.
#[test]
#[ignore = "takes minutes unless it is built with --release"]
fn large_buffers_are_found() {
    let few_bodies = rig().map_update(|_, update| update.added.truncate(65_535));
    for fault in [
        fault("SCENE-1", "10,240 contacts", with_few_colliders(10_240))
            .found_by("scene::floor_stops_any_number_of_bodies::static"),
        fault("SCENE-10", "65,536 bodies", few_bodies)
            .found_by("scene::any_number_of_scene_bodies_collides_or_is_reported::static"),
    ] {
        let report = fault.suite().in_process(true).run().unwrap();
        fault.caught_by(&report).unwrap();
    }
}

pub(super) fn faults() -> Vec<Fault> {
    let capped = rig().map_update(|engine, update| {
        update
            .added
            .truncate(2048_usize.saturating_sub(engine.scene.len()));
    });
    let mut faults = vec![
        fault("SCENE-10", "a capacity of 2,048 scene bodies", capped)
            .found_by("scene::each_of_many"),
        fault(
            "SCENE-1",
            "128 own bodies meet the scene",
            with_few_colliders(128),
        )
        .found_by("scene::floor_stops_each"),
        fault(
            "SHAPE-8",
            "128 own bodies meet each other",
            with_few_colliders(128).declaring(RIGID.union(CONTACTS)),
        )
        .found_by("shapes::each_of_many"),
        fault(
            "DET-1",
            "threads race past 256 bodies",
            noisy_past(256, || RandomState::new().hash_one(0)),
        )
        .found_by("determinism::second_solver"),
    ];
    faults.extend(beyond_a_capacity());
    faults
}
