//! Faults that a sweep finds only on one path of a backend, and faults in an update's lists.

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Geometry, SceneId};

use super::{Fault, fault};
use crate::rig::{Rig, error, rig};

pub(super) fn faults() -> Vec<Fault> {
    [thresholds(), lists()].into_iter().flatten().collect()
}

fn thresholds() -> Vec<Fault> {
    let snaps_in_compounds = rig().map_shape_lists(|shapes| {
        if shapes.len() > 1 {
            let poses = shapes.iter_mut().map(|it| &mut it.local_pose);
            for pose in poses.filter(|it| it.rotation.w.abs() > 0.9999) {
                pose.rotation = DQuat::IDENTITY;
            }
        }
    });
    let least_impulse = rig().map_body(|desc: &mut BodyDesc| {
        if desc.mass * desc.linear_velocity.length() < 1e-4 {
            desc.linear_velocity = DVec3::ZERO;
        }
    });
    let accelerometer = rig().map_state(|state, _| {
        let acceleration = &mut state.linear_acceleration;
        *acceleration = acceleration.map(|it| it.clamp_length_max(490.0));
    });
    let fast_balls_bounce = || {
        let is_fast = |desc: &BodyDesc| desc.linear_velocity.length() > 12.0;
        rig()
            .map_body(move |desc| desc.material.restitution += 0.4 * f64::from(is_fast(desc)))
            .map_update(move |engine, update| {
                if engine.bodies.values().any(is_fast) {
                    (update.added.iter_mut()).for_each(|it| it.material.restitution = 0.4);
                }
            })
    };
    // It gives way at once, by as much as a motor of limited force would in time.
    let sags = rig().map_update(|engine, update| {
        if engine.bodies.values().any(|it| it.mass > 2e4) {
            let added = update.added.iter_mut().map(|it| &mut it.pose);
            let moved = update.kinematic_poses.iter_mut().map(|it| &mut it.pose);
            added.chain(moved).for_each(|pose| pose.position.z -= 0.2);
        }
    });
    let dense_boxes = rig().map_body(|desc: &mut BodyDesc| {
        if let [shape] = &desc.shapes[..]
            && let Geometry::Box { half_extents } = shape.geometry
        {
            desc.mass = desc.mass.min(8e5 * half_extents.element_product());
        }
    });
    vec![
        fault("UNIT-4", "a box's density is capped", dense_boxes)
            .found_by("units::momentum_is_shared_at_any_mass")
            .diagnosed("set through a density"),
        fault("SCENE-6", "the scene sags under 20 t", sags)
            .found_by("scene::scene_body_bears_a_heavy_load")
            .diagnosed("only when the load is large"),
        fault("SHAPE-6", "compounds snap small turns", snaps_in_compounds)
            .found_by("shapes::any_local_pose_and_number_of_shapes")
            .diagnosed("a second shape, and the shape's local rotation is small"),
        fault("UNIT-3", "a small impulse is ignored", least_impulse)
            .found_by("units::any_hand_over_velocity_is_kept")
            .diagnosed("multiplied by 0.0005, and the hand-over speed is small"),
        fault("UNIT-6", "accelerations end at 50 g", accelerometer)
            .found_by("units::acceleration_of_any_size")
            .diagnosed("the speed of the impact is large"),
        fault("SCENE-7", "fast balls bounce", fast_balls_bounce())
            .found_by("scene::no_impact_bounces")
            .diagnosed("only when the ball has 20 m/s"),
    ]
}

fn removes_the_next_id() -> Rig {
    rig().map_update(|engine, update| {
        for id in &mut update.removed {
            let later = engine.scene.keys().filter(|it| it.0 >= id.0);
            *id = later.min_by_key(|it| it.0).copied().unwrap_or(*id);
        }
    })
}

fn lists() -> Vec<Fault> {
    let stops_at_a_stranger = rig().map_update(|engine, update| {
        let known = (update.removed.iter()).take_while(|id| engine.scene.contains_key(id));
        update.removed.truncate(known.count());
    });
    let bisects = rig().map_update(|_, update| {
        let listed = update.removed.clone();
        let is_found = |id: &SceneId| listed.binary_search_by_key(&id.0, |it| it.0).is_ok();
        update.removed.retain(is_found);
    });
    let small_batch = rig().on_update(|engine, update| match update.removed.len() {
        ..=1024 => engine.update(update),
        _ => error("the batch is full"),
    });
    let guards_against_jumps = rig().map_update(|engine, update| {
        for new in &mut update.kinematic_poses {
            let old = engine.scene.get(&new.id).map(|it| it.pose.rotation);
            new.teleported |= old.is_some_and(|it| it.dot(new.pose.rotation) < -0.9);
        }
    });
    vec![
        fault("CALL-11", "removals end at a stranger", stops_at_a_stranger)
            .found_by("calls::legal_part_of_an_update_holds")
            .diagnosed("ends the loop over its list"),
        fault("CALL-11", "the next id is removed", removes_the_next_id())
            .found_by("calls::legal_part_of_an_update_holds")
            .diagnosed("An unknown id is taken for a live one"),
        fault("SCENE-2", "removed ids are bisected", bisects)
            .found_by("scene::removed_body_leaves_no_shape_behind")
            .diagnosed("in falling order"),
        fault("CALL-9", "an update removes 1,024 at most", small_batch)
            .found_by("scene::any_number_of_scene_bodies")
            .diagnosed("the batch is full"),
        fault("SCENE-5", "-q is taken for a jump", guards_against_jumps)
            .found_by("scene::any_surface_pushes")
            .diagnosed("quaternion alternates"),
    ]
}
