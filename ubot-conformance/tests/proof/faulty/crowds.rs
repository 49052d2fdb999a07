//! Faults that show only among many bodies.

use std::hash::{BuildHasher, RandomState};

use ubot_physics_api::{DVec3, Pose, Shape};

use super::{Fault, fault};
use crate::rig::{CONTACTS, RIGID, Rig, rig};

/// Takes any number of bodies, and has room for the shapes of 128.
fn with_few_colliders() -> Rig {
    rig().on_add(|engine, mut desc| {
        if engine.bodies.len() >= 128 {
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

pub(super) fn faults() -> Vec<Fault> {
    let capped = rig().map_update(|engine, update| {
        update
            .added
            .truncate(2048_usize.saturating_sub(engine.scene.len()));
    });
    vec![
        fault("SCENE-10", "there is room for 2,048 scene bodies", capped)
            .found_by("scene::each_of_many"),
        fault(
            "SCENE-1",
            "128 own bodies meet the scene",
            with_few_colliders(),
        )
        .found_by("scene::floor_stops_each"),
        fault(
            "SHAPE-8",
            "128 own bodies meet each other",
            with_few_colliders().declaring(RIGID.union(CONTACTS)),
        )
        .found_by("shapes::each_of_many"),
        fault(
            "DET-1",
            "threads race past 256 bodies",
            noisy_past(256, || RandomState::new().hash_one(0)),
        )
        .found_by("determinism::second_solver"),
    ]
}
