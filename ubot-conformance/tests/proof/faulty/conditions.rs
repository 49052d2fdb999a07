//! Faults that need one unusual condition: a speed, a depth, a topology, a name or a past.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use ubot_physics_api::{
    BodyState, DVec3, Geometry, Material, Pose, Registry, SceneBody, SceneUpdate, Shape,
};

use super::{Fault, fault};
use crate::rig::{
    Engine, Rig, edit_shapes, error, has_capsule, has_hull, has_mesh, reference, rig,
};

pub(super) fn faults() -> Vec<Fault> {
    [
        of_quality(),
        of_meshes(),
        of_a_past(),
        of_the_process(),
        of_an_order(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Changes the states after each step that ends with a contact. `change` gets the earlier one too.
fn in_contact(change: fn(&mut BodyState, &BodyState)) -> Rig {
    rig()
        .before_step(|engine| engine.memo.states = engine.states())
        .after_step(move |engine| {
            if engine.reference().contacts().next().is_some() {
                let before = engine.memo.states.clone();
                engine.meddle(|handle, state| change(state, &before[&handle]));
            }
        })
}

fn of_quality() -> Vec<Fault> {
    let fast_spin_decays = rig().meddling(|state, seconds| {
        if state.angular_velocity.length() > 10.0 {
            state.angular_velocity *= 1.0 - seconds;
        }
    });
    let pyramid = rig().map_body(|desc| {
        let along = desc.linear_velocity.normalize_or_zero().abs();
        desc.material.friction *= (along.x + along.y).max(1.0).powi(2);
    });
    let top_creeps = rig().meddling(|state, seconds| {
        state.pose.position.x += 0.004 * seconds * f64::from(state.pose.position.z > 4.0);
    });
    let small_bodies_go_up = rig().map_body(|desc| {
        if desc.shapes[..] == [Shape::sphere(0.05)] {
            desc.transform.translation_cm.z += 50.0;
        }
    });
    let hard_hits_lose = in_contact(|state, before| {
        if before.linear_velocity.length() > 5.0 {
            state.linear_velocity *= 0.8;
        }
    });
    let soup_is_rough = rig().map_scenery(|body| {
        edit_shapes(&mut body.shapes, |shape| {
            if let Geometry::TriangleMesh {
                vertices,
                triangles,
            } = &mut shape.geometry
                && vertices.len() == 3 * triangles.len()
            {
                let lowered = |(index, it): (usize, &DVec3)| {
                    *it - DVec3::Z * 0.2 * f64::from(it.x > 1.1 && index % 3 != 0)
                        + DVec3::Z * 0.05 * f64::from(it.x > 1.1)
                };
                *vertices = vertices.iter().enumerate().map(lowered).collect();
            }
        });
    });
    let only_the_fastest_are_swept = rig().before_step(|engine| {
        let is_unswept = |it: &BodyState| (30.0..50.0).contains(&it.linear_velocity.length());
        if engine.states().values().any(is_unswept) {
            let all = Vec::from_iter(engine.scene.keys().copied());
            _ = engine.update(SceneUpdate::new(engine.update_time).with_removed(all));
        }
    });
    let dead_without_a_scene = rig().on_add(|engine, mut desc| {
        desc.material.restitution *= f64::from(engine.world.gravity != DVec3::ZERO);
        engine.add(desc)
    });
    let late_capsules_are_ghosts = rig().map_update(|engine, update| {
        let is_late = engine.steps > 0;
        update
            .added
            .retain(|body| !(is_late && has_capsule(&body.shapes)));
    });
    vec![
        fault("PHYS-2", "a fast spin decays", fast_spin_decays)
            .found_by("physics::angular_momentum_is_kept_at_any_spin")
            .diagnosed("only when the spin is large"),
        fault("PHYS-3", "a friction pyramid", pyramid)
            .found_by("physics::any_slide_is_slowed")
            .diagnosed("only when it slides diagonally"),
        fault("PHYS-4", "the top of a tall stack creeps", top_creeps)
            .found_by("physics::any_stack_keeps_still")
            .diagnosed("only when the number of cubes is large"),
        fault("PHYS-5", "a buried body goes up", small_bodies_go_up)
            .found_by("physics::any_overlap_is_left")
            .diagnosed("only when the whole body is inside"),
        fault("PHYS-6", "a hard hit loses its slide", hard_hits_lose)
            .found_by("physics::any_impact_keeps")
            .diagnosed("only when the impact is fast"),
        fault("PHYS-7", "unwelded triangles are rough", soup_is_rough)
            .found_by("physics::any_slide_crosses")
            .diagnosed("only when the triangles share no vertices"),
        fault("PHYS-8", "40 m/s is not swept", only_the_fastest_are_swept)
            .found_by("physics::any_fast_ball")
            .diagnosed("only when the ball flies at 40 m/s"),
        fault("SCENE-8", "own bodies do not bounce", dead_without_a_scene)
            .found_by("scene::own_bodies_bounce")
            .diagnosed("Between two own bodies"),
        fault(
            "SCENE-11",
            "late capsules push nothing",
            late_capsules_are_ghosts,
        )
        .found_by("scene::added_body_of_any_shape")
        .diagnosed("It is a capsule"),
    ]
}

fn is_watertight(triangles: &[[u32; 3]]) -> bool {
    let edges = triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let edges = BTreeSet::from_iter(edges);
    edges.iter().all(|&[a, b]| edges.contains(&[b, a]))
}

fn of_meshes() -> Vec<Fault> {
    let closed_is_convex = rig().map_scenery(|body| {
        edit_shapes(&mut body.shapes, |shape| {
            if let Geometry::TriangleMesh {
                vertices,
                triangles,
            } = &shape.geometry
                && is_watertight(triangles)
            {
                *shape = Shape::convex(vertices.clone());
            }
        });
    });
    let plug_in = rig().map_scenery(|body| {
        if has_mesh(&body.shapes) {
            _ = Registry::global().register("plug-in", rig());
        }
    });
    vec![
        fault(
            "SHAPE-5",
            "a closed mesh becomes its hull",
            closed_is_convex,
        )
        .found_by("shapes::mesh_of_any_topology")
        .diagnosed("watertight"),
        fault("CALL-8", "a mesh loads a plug-in", plug_in).diagnosed("`update_scene` tried"),
    ]
}

/// Leaves the bodies that sleep as they are, for ever.
fn leave_asleep_if(engine: &mut Engine, has_moved: bool) {
    if has_moved {
        engine.note_sleepers();
    }
}

fn of_a_past() -> Vec<Fault> {
    let wakes_at_the_hand_over = rig().frozen_as_noted().on_remove(|engine, handle| {
        let start = engine.bodies[&handle].initial_state().pose.position;
        let has_moved = engine.states()[&handle].pose.position.distance(start) > 0.5;
        leave_asleep_if(engine, has_moved);
        engine.remove(handle)
    });
    let wakes_at_the_first_pose = rig().frozen_as_noted().map_update(|engine, update| {
        for id in &update.removed {
            let has_moved = engine.memo.scenery[&id.0].pose != engine.scene[id].pose;
            leave_asleep_if(engine, has_moved);
        }
        let added = update.added.iter().map(|it| (it.id.0, it.clone()));
        engine.memo.scenery.extend(added);
    });
    let teleport_loses_friction = rig().map_update(|engine, update| {
        for new in update.kinematic_poses.iter().filter(|it| it.teleported) {
            if let Some(body) = engine.scene.get(&new.id) {
                let body = body.clone().with_material(Material::new(0.0, 0.0));
                update.removed.push(new.id);
                update.added.push(body.with_pose(new.pose));
            }
        }
    });
    let teleport_sticks = rig().map_update(|_, update| {
        let poses = update.kinematic_poses.iter_mut();
        for new in poses.skip_while(|it| !it.teleported) {
            new.teleported = true;
        }
    });
    let second_hand_over_is_slippery = rig().on_add(|engine, mut desc| {
        if !engine.memo.ids.insert(desc.component.0) && engine.memo.count == engine.steps as u32 {
            desc.material.friction = 0.0;
        }
        engine.memo.count = engine.steps as u32;
        engine.add(desc)
    });
    let read_rounds = rig().on_state(|engine, handle| {
        let state = engine.state(handle)?;
        let velocity = state.linear_velocity.as_vec3().as_dvec3();
        _ = engine
            .reference()
            .set_velocity(handle, velocity, state.angular_velocity);
        engine.state(handle)
    });
    vec![
        fault("SHAPE-8", "wakes at the hand-over", wakes_at_the_hand_over)
            .found_by("shapes::body_falls_off_a_support_that_has_moved")
            .diagnosed("only when the support has moved"),
        fault(
            "SCENE-2",
            "wakes at the first pose",
            wakes_at_the_first_pose,
        )
        .found_by("scene::body_falls_off_a_floor_that_has_moved"),
        fault(
            "SCENE-7",
            "a teleport loses friction",
            teleport_loses_friction,
        )
        .found_by("scene::materials_in_every_form::kinematic")
        .diagnosed("only when kinematic bodies are added elsewhere"),
        fault(
            "SCENE-7",
            "a second hand-over",
            second_hand_over_is_slippery,
        )
        .found_by("scene::materials_in_every_form::static")
        .diagnosed("added, removed and added again"),
        fault("SCENE-5", "`teleported` sticks", teleport_sticks)
            .found_by("scene::kinematic_motion_in_every_form")
            .diagnosed("each update also teleports"),
        fault("CALL-4", "a reading rounds the velocity", read_rounds).diagnosed("exactly"),
    ]
}

fn of_an_order() -> Vec<Fault> {
    let empty_step_drops_the_scene = rig().before_step(|engine| {
        if engine.bodies.is_empty() {
            let all = Vec::from_iter(engine.scene.keys().copied());
            _ = engine.update(SceneUpdate::new(engine.update_time).with_removed(all));
        }
    });
    let refusal_drops_the_twin = rig().on_add(|engine, desc| {
        let twins = engine.scene.values();
        let twins = twins.filter(|it| it.component == desc.component);
        let twins = Vec::from_iter(twins.map(|it| it.id));
        engine.add(desc).inspect_err(|_| {
            _ = engine.update(SceneUpdate::new(engine.update_time).with_removed(twins));
        })
    });
    let read_commits_the_poses = rig()
        .on_update(|engine, update| {
            engine.memo.updates = vec![update.clone()];
            engine.update(update)
        })
        .before_step(|engine| engine.memo.updates.clear())
        .on_state(|engine, handle| {
            if let Some(last) = engine.memo.updates.pop() {
                let poses = last.kinematic_poses.iter();
                let poses = Vec::from_iter(poses.map(|it| it.with_teleported(true)));
                _ = engine.update(SceneUpdate::new(last.sim_time).with_kinematic_poses(poses));
            }
            engine.state(handle)
        });
    let the_33rd_is_a_ghost = rig().on_add(|engine, mut desc| {
        if engine.bodies.len() == 32 {
            let aside = Pose::from_position(DVec3::Y);
            desc.shapes = Shape::sphere(0.1).with_local_pose(aside).into();
        }
        engine.add(desc)
    });
    let hulls_hop_on_meshes = rig().after_step(|engine| {
        let is_on_a_mesh = engine.scene.values().any(|it| has_mesh(&it.shapes));
        if is_on_a_mesh && engine.bodies.values().any(|it| has_hull(&it.shapes)) {
            engine.meddle(|_, state| state.linear_velocity.z += 0.05);
        }
    });
    let capsules_hop = rig().after_step(|engine| {
        if engine.bodies.values().any(|it| has_capsule(&it.shapes)) {
            engine.meddle(|_, state| state.linear_velocity.z += 0.05);
        }
    });
    let boxes_by_sorted_extents = rig().map_update(|engine, update| {
        for body in &mut update.added {
            if let Geometry::Box { half_extents } = body.shapes[0].geometry {
                let key = half_extents.to_array().map(f64::to_bits);
                let cached = engine.memo.shapes.entry(key[0] ^ key[1] ^ key[2]);
                body.shapes = cached.or_insert(body.shapes.clone()).clone();
            }
        }
    });
    let crossed_bars_merge = rig().map_shape_lists(|shapes| {
        shapes.dedup_by_key(|it| (it.geometry.clone(), it.local_pose.position));
    });
    let shared_shapes_stay = rig().map_update(|engine, update| {
        update.removed.retain(|id| {
            let shares = |it: &&SceneBody| Arc::ptr_eq(&it.shapes, &engine.scene[id].shapes);
            engine.scene.values().filter(shares).count() == 1
        });
    });
    let twin_removal_stops_the_body = rig().map_update(|engine, update| {
        let gone = Vec::from_iter(update.removed.iter().map(|id| engine.scene[id].component));
        let bodies = engine.bodies.clone();
        engine.meddle(|handle, state| {
            state.linear_velocity *= f64::from(!gone.contains(&bodies[&handle].component));
        });
    });
    vec![
        fault("SCENE-2", "a shared mesh stays", shared_shapes_stay)
            .found_by("scene::removed_body_leaves_no_shape_behind::static"),
        fault(
            "SCENE-4",
            "the twin's removal stops the body",
            twin_removal_stops_the_body,
        )
        .found_by("scene::binding_and_unbinding")
        .diagnosed("stopped by its removal"),
        fault("SHAPE-6", "crossed bars are duplicates", crossed_bars_merge)
            .found_by("shapes::every_shape_of_a_body_collides::static")
            .diagnosed("duplicates"),
        fault(
            "SHAPE-2",
            "a cache ignores the axes",
            boxes_by_sorted_extents,
        )
        .found_by("shapes::similar_boxes")
        .diagnosed("cache"),
        fault(
            "CALL-7",
            "an empty step drops the scene",
            empty_step_drops_the_scene,
        )
        .found_by("calls::body_lands_after_any_order")
        .diagnosed("only when a step with no bodies"),
        fault(
            "CALL-2",
            "a refusal drops the scene's twin",
            refusal_drops_the_twin,
        )
        .found_by("calls::refusal_does_not_change_a_busy_scene")
        .diagnosed("a component that is in the scene"),
        fault(
            "CALL-4",
            "a reading commits the poses",
            read_commits_the_poses,
        )
        .found_by("calls::reading_does_not_change_a_busy_scene")
        .diagnosed("between an update and a step"),
        fault(
            "SHAPE-8",
            "the 33rd body misses the first",
            the_33rd_is_a_ghost,
        )
        .found_by("shapes::bodies_collide_however_many")
        .diagnosed("only when 31 bodies"),
        fault("PHYS-4", "hulls hop on meshes", hulls_hop_on_meshes)
            .found_by("physics::any_body_rests")
            .diagnosed("the body is a hull, and the surface is a mesh"),
        fault("PHYS-4", "capsules hop", capsules_hop)
            .found_by("physics::any_body_rests")
            .diagnosed("made of capsules"),
    ]
}

fn of_the_process() -> Vec<Fault> {
    static NAMES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    static KEYS: AtomicU32 = AtomicU32::new(0);
    let names_are_keys = rig()
        .on_create(|world| {
            match world.name.is_empty() || NAMES.lock().unwrap().insert(world.name.clone()) {
                true => reference(&world),
                false => error("the world exists"),
            }
        })
        .on_drop(|engine, ()| _ = NAMES.lock().unwrap().remove(&engine.world.name));
    let keys_leak = rig().on_step(|engine, end_time| {
        match engine.steps == 0 && KEYS.fetch_add(1, SeqCst) >= 1024 {
            true => error("no thread-local key is left"),
            false => engine.step(end_time),
        }
    });
    vec![
        fault("FACTORY-4", "worlds are keyed by name", names_are_keys)
            .found_by("factory::sixteen_solvers")
            .diagnosed("one name"),
        fault("FACTORY-4", "a first step leaks a key", keys_leak)
            .found_by("factory::solvers_come_and_go")
            .diagnosed("first step took"),
    ]
}
