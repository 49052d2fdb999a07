//! Faults in contact that need two conditions at once, and others that hide behind a history.

use std::sync::Arc;

use ubot_physics_api::{BodyDesc, DVec3, KinematicPose, Material, SceneId, SceneUpdate};

use super::{Fault, fault};
use crate::rig::{Rig, error, has_capsule, has_hull, has_mesh, is_mesh, rig};

pub(super) fn faults() -> Vec<Fault> {
    [pairs(), updates(), histories()]
        .into_iter()
        .flatten()
        .collect()
}

/// Neither the body nor the scene has friction then, however the engine combines the two.
fn heavy_hulls() -> Rig {
    let is_heavy_hull = |desc: &BodyDesc| has_hull(&desc.shapes) && desc.mass > 1e3;
    rig()
        .map_body(move |desc| desc.material.friction *= f64::from(!is_heavy_hull(desc)))
        .map_update(move |engine, update| {
            if engine.bodies.values().any(is_heavy_hull) {
                (update.added.iter_mut()).for_each(|it| it.material.friction = 0.0);
            }
        })
}

fn pairs() -> Vec<Fault> {
    let late_light_bodies = rig().on_add(|engine, mut desc| {
        if engine.steps > 0 && desc.mass < 0.01 {
            desc.material.restitution = 0.0;
        }
        engine.add(desc)
    });
    let hulls_stand_for_capsules = rig().map_update(|engine, update| {
        if engine.bodies.values().any(|it| has_capsule(&it.shapes)) {
            let is_hull = |id| engine.scene.get(id).is_some_and(|it| has_hull(&it.shapes));
            update.kinematic_poses = Vec::from_iter(
                (update.kinematic_poses.iter().filter(|it| !is_hull(&it.id))).copied(),
            );
        }
    });
    let near_bodies_wake = rig()
        .on_remove(|engine, handle| {
            engine.note_sleepers();
            if let Some(removed) = engine.state(handle) {
                let origin = removed.pose.position;
                (engine.memo.states).retain(|_, it| it.pose.position.distance(origin) > 1.0);
            }
            engine.remove(handle)
        })
        .frozen_as_noted();
    vec![
        fault("SCENE-7", "heavy hulls have no friction", heavy_hulls())
            .found_by("scene::any_body_slides_or_holds")
            .diagnosed("only when the body is a hull, and the body has 20 t."),
        fault("SCENE-9", "heavy hulls are not carried", heavy_hulls())
            .found_by("scene::any_platform_carries")
            .diagnosed("only when the body is a hull, and the body has 20 t."),
        fault(
            "SCENE-8",
            "late light balls do not bounce",
            late_light_bodies,
        )
        .found_by("scene::any_ball_bounces_off")
        .diagnosed("only when the body has 2 g, and"),
        fault(
            "SCENE-5",
            "hulls do not push capsules",
            hulls_stand_for_capsules,
        )
        .found_by("scene::any_surface_pushes")
        .diagnosed("capsule"),
        fault("SHAPE-8", "a removal wakes within 1 m", near_bodies_wake)
            .found_by("shapes::any_body_falls_when")
            .diagnosed("far from the support's middle"),
    ]
}

fn updates() -> Vec<Fault> {
    let stops_at_a_stranger = rig().map_update(|engine, update| {
        let is_known = |id| engine.scene.contains_key(id) || !update.added.is_empty();
        let known = update
            .kinematic_poses
            .iter()
            .take_while(|it| is_known(&it.id));
        update.kinematic_poses.truncate(known.count());
    });
    let divides_by_the_gap = rig().on_update(|engine, update| {
        let turns = |new: &KinematicPose| {
            (engine.scene.get(&new.id)).is_some_and(|it| it.pose.rotation != new.pose.rotation)
        };
        match update.sim_time == engine.update_time && update.kinematic_poses.iter().any(turns) {
            true => error("the spin is not finite"),
            false => engine.update(update),
        }
    });
    let instances_share_a_rotation = rig().map_update(|_, update| {
        for index in 1..update.added.len() {
            let [earlier, body] = update.added.get_disjoint_mut([index - 1, index]).unwrap();
            if Arc::ptr_eq(&earlier.shapes, &body.shapes) {
                body.pose.rotation = earlier.pose.rotation;
            }
        }
    });
    let idle_bodies_are_placed = rig().map_update(|engine, update| {
        let is_idle = |it: &KinematicPose| {
            engine
                .scene
                .get(&it.id)
                .is_some_and(|old| old.pose == it.pose)
        };
        engine.memo.count += u32::from(update.kinematic_poses.iter().all(is_idle));
        for pose in &mut update.kinematic_poses {
            pose.teleported |= engine.memo.count > 600;
        }
    });
    let builder_is_not_cleared = rig().on_add(|engine, desc| {
        if has_mesh(&desc.shapes) {
            let others = desc.shapes.iter().filter(|it| !is_mesh(it));
            engine.memo.shapes.insert(0, others.cloned().collect());
            return error("a dynamic body takes no mesh");
        }
        let left = engine.memo.shapes.remove(&0).unwrap_or_default();
        let shapes = [&left[..], &desc.shapes].concat();
        engine.add(desc.with_shapes(shapes))
    });
    let short_steps_cap_restitution = rig().on_add(|engine, mut desc| {
        if engine.step_seconds() < 0.003 {
            desc.material.restitution *= 0.4;
        }
        engine.add(desc)
    });
    vec![
        fault(
            "SCENE-5",
            "an idle kinematic body is only placed",
            idle_bodies_are_placed,
        )
        .found_by("scene::any_surface_pushes")
        .diagnosed("has stood for long"),
        fault(
            "SHAPE-2",
            "a refused body's shapes join the next",
            builder_is_not_cleared,
        )
        .found_by("shapes::sphere_and_box_in_every_form::own_on_static")
        .diagnosed("A refused body leaves something behind"),
        fault(
            "CALL-11",
            "poses after an unknown id are lost",
            stops_at_a_stranger,
        )
        .found_by("calls::unknown_pose")
        .diagnosed("after an unknown id"),
        fault(
            "CALL-9",
            "a turn in no time is an error",
            divides_by_the_gap,
        )
        .found_by("scene::later_update_of_the_same_time_wins")
        .diagnosed("the spin is not finite"),
        fault(
            "SCENE-7",
            "instances share a rotation",
            instances_share_a_rotation,
        )
        .found_by("scene::any_body_slides_or_holds_by_its_friction::static")
        .diagnosed("one gets the other's pose"),
        fault(
            "SCENE-8",
            "short steps lose restitution",
            short_steps_cap_restitution,
        )
        .found_by("scene::any_ball_bounces_off")
        .diagnosed("only when a step of 1 ms is requested"),
    ]
}

fn histories() -> Vec<Fault> {
    let shared_hulls_are_freed = rig().map_update(|engine, update| {
        let removed = update.removed.iter().filter_map(|id| engine.scene.get(id));
        let freed = Vec::from_iter(removed.map(|it| &it.shapes).filter(|it| has_hull(it)));
        let shares = |shapes| freed.iter().any(|it| Arc::ptr_eq(it, shapes));
        let sharers = engine.scene.values().filter(|it| shares(&it.shapes));
        update.removed.extend(sharers.map(|it| it.id));
    });
    let table_of_32 = rig().map_update(|engine, update| {
        let table = &mut engine.memo.materials;
        for body in &mut update.added {
            match table.contains(&body.material) {
                true => {}
                false if table.len() < 32 => table.push(body.material),
                false => body.material = Material::new(0.0, 0.0),
            }
        }
    });
    let sleep_by_energy = rig().after_step(|engine| {
        let (bodies, is_due) = (engine.bodies.clone(), engine.age() > 2.0);
        engine.meddle(|handle, state| {
            let energy = 0.5 * bodies[&handle].mass * state.linear_velocity.length_squared();
            if is_due && energy < 1e-5 {
                state.linear_velocity = DVec3::ZERO;
            }
        });
    });
    // The memo has each body's last reading, with the solver's age as its timestamp.
    let mean_since_the_reading = rig().on_state(|engine, handle| {
        let mut state = engine.state(handle)?;
        let (mut reading, now) = (state.clone(), engine.age());
        reading.timestamp = now;
        if let Some(last) = engine.memo.states.insert(handle, reading)
            && now - last.timestamp > 1.5 * engine.step_seconds()
        {
            let change = state.linear_velocity - last.linear_velocity;
            state.linear_acceleration = Some(change / (now - last.timestamp));
        }
        Some(state)
    });
    let mass_of_a_sharer = rig().on_add(|engine, desc| {
        let sharer = engine
            .bodies
            .values()
            .find(|it| Arc::ptr_eq(&it.shapes, &desc.shapes));
        let mass = sharer
            .filter(|_| desc.inertia.is_none())
            .unwrap_or(&desc)
            .mass;
        engine.add(desc.with_mass(mass))
    });
    let unbinding_waits = rig().map_update(|engine, update| {
        let late = std::mem::take(&mut engine.memo.ids);
        if !update.added.is_empty() {
            let is_own = |id: &mut SceneId| {
                let component = engine.scene.get(id).map(|it| it.component);
                engine
                    .bodies
                    .values()
                    .any(|it| Some(it.component) == component)
            };
            let ids = update.removed.extract_if(.., is_own).map(|id| id.0);
            engine.memo.ids = ids.collect();
        }
        update.removed.extend(late.into_iter().map(SceneId));
    });
    // The memo has the last two updates. The turn between them is repeated, with no translation.
    let spin_persists = rig()
        .map_update(|engine, update| {
            let updates = &mut engine.memo.updates;
            updates.push(update.clone());
            updates.drain(..updates.len().saturating_sub(2));
        })
        .before_step(|engine| {
            let (time, step) = (engine.end_time, engine.step_seconds());
            if let [before, last] = &engine.memo.updates[..]
                && time > last.sim_time
            {
                let mut update = SceneUpdate::new(time + step);
                for (old, new) in before.kinematic_poses.iter().zip(&last.kinematic_poses) {
                    let mut pose = engine.scene[&new.id].pose;
                    pose.rotation = new.pose.rotation * old.pose.rotation.inverse() * pose.rotation;
                    update
                        .kinematic_poses
                        .push(KinematicPose::new(new.id, pose));
                }
                engine.update(update).unwrap();
            }
        });
    let removed_again_later = rig().on_remove(|engine, handle| {
        let is_stale =
            !engine.bodies.contains_key(&handle) && engine.memo.count < engine.steps as u32;
        let is_known = engine.memo.handles.contains(&handle);
        engine.memo.handles.push(handle);
        engine.memo.count = engine.steps as u32;
        let victim = engine.bodies.keys().last().filter(|_| is_stale && is_known);
        engine.remove(*victim.unwrap_or(&handle))
    });
    vec![
        fault(
            "UNIT-4",
            "the mass is cached with shared shapes",
            mass_of_a_sharer,
        )
        .found_by("units::momentum_in_every_form")
        .diagnosed("cached with the shapes"),
        fault(
            "SCENE-4",
            "a bound component leaves a busy scene late",
            unbinding_waits,
        )
        .found_by("scene::components_in_every_form::static")
        .diagnosed("also replaces a distant one"),
        fault("SCENE-5", "a kinematic spin persists", spin_persists)
            .found_by("scene::any_motion_ends")
            .diagnosed("only when the floor turns"),
        fault(
            "CALL-11",
            "a late second removal takes another body",
            removed_again_later,
        )
        .found_by("calls::removing_an_unknown_handle")
        .diagnosed("a step later"),
        fault(
            "SCENE-1",
            "a removal frees shared hulls",
            shared_hulls_are_freed,
        )
        .found_by("scene::any_body_falls_when")
        .diagnosed("frees shapes that another scene body shares"),
        fault("SCENE-7", "a table of 32 materials", table_of_32)
            .found_by("scene::materials_in_every_form")
            .diagnosed("70 other bodies"),
        fault("PHYS-1", "bodies sleep by their energy", sleep_by_energy)
            .found_by("physics::no_drifting_body")
            .diagnosed("only when its mass is 4 g"),
        fault(
            "UNIT-6",
            "the mean since the last reading",
            mean_since_the_reading,
        )
        .found_by("units::acceleration_of_a_tumbling_body")
        .diagnosed("between readings"),
    ]
}
