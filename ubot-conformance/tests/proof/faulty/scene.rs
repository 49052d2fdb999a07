//! Faults against the SCENE rules, but for those of kinematic motion and of reports.

use ubot_physics_api::{
    BodyDesc, DQuat, Material, SceneBody, SceneBodyKind, SceneId, SceneReport, SceneUpdate,
};

use super::{Fault, fault};
use crate::probes::multirotor;
use crate::rig::{Engine, Rig, has_mesh, rig};

pub(super) fn faults() -> Vec<Fault> {
    [presence(), identity(), materials()]
        .into_iter()
        .flatten()
        .collect()
}

/// Bodies that are asleep when an update of this sort comes stay where they are for good.
pub(super) fn never_woken(by: fn(&Engine, &SceneUpdate) -> bool) -> Rig {
    let noting = rig().map_update(move |engine, update| {
        if by(engine, update) {
            engine.note_sleepers();
        }
    });
    noting.frozen_as_noted()
}

/// Holds updates back, and gives `deliver` those that wait, before each step.
fn deferring(deliver: fn(&mut Engine, Vec<SceneUpdate>)) -> Rig {
    rig()
        .on_update(|engine, update| {
            engine.memo.updates.push(update);
            Ok(SceneReport::default())
        })
        .before_step(move |engine| {
            let waiting = std::mem::take(&mut engine.memo.updates);
            deliver(engine, waiting);
        })
}

fn presence() -> Vec<Fault> {
    let (drone, probe) = multirotor();
    let keeping = |backend: Rig| backend.map_update(|_, update| update.removed.clear());
    vec![
        fault(
            "SCENE-1",
            "updates are ignored",
            rig().on_update(|_, _| Ok(SceneReport::default())),
        ),
        fault(
            "SCENE-1",
            "an update is taken for the whole scene",
            rig().map_update(|engine, update| {
                let fixed = engine
                    .scene
                    .values()
                    .filter(|body| body.kind == SceneBodyKind::Static);
                update.removed.extend(fixed.map(|body| body.id));
            }),
        )
        .diagnosed("not the whole scene"),
        fault(
            "SCENE-1",
            "adding and removing with no step between panics",
            rig()
                .after_step(|engine| engine.memo.ids.clear())
                .map_update(|engine, update| {
                    assert!(
                        !update
                            .removed
                            .iter()
                            .any(|id| engine.memo.ids.contains(&id.0))
                    );
                    engine
                        .memo
                        .ids
                        .extend(update.added.iter().map(|body| body.id.0));
                }),
        ),
        fault(
            "SCENE-1",
            "a waiting update is overwritten",
            deferring(|engine, mut waiting| _ = waiting.pop().map(|last| engine.update(last))),
        ),
        fault(
            "SCENE-1",
            "an update takes effect a step late",
            deferring(|engine, waiting| {
                let now = engine.end_time + 1e-9;
                let (due, early): (Vec<_>, _) = waiting
                    .into_iter()
                    .partition(|update| update.sim_time < now);
                due.into_iter().for_each(|update| _ = engine.update(update));
                engine.memo.updates = early;
            }),
        )
        .diagnosed("late"),
        fault(
            "SCENE-1",
            "poses are taken as centimetres",
            rig().map_scene_poses(|pose| pose.position /= 100.0),
        ),
        fault(
            "SCENE-1",
            "rotations are dropped",
            rig().map_scene_poses(|pose| pose.rotation = DQuat::IDENTITY),
        )
        .diagnosed("rotation"),
        fault("SCENE-2", "a removed body stays", keeping(rig())),
        fault("SCENE-2", "the same by probe", keeping(drone)).with_probe(probe),
        fault(
            "SCENE-2",
            "a sleeping body is not woken",
            never_woken(|_, update| !update.removed.is_empty()),
        )
        .diagnosed("asleep"),
        fault(
            "SCENE-2",
            "only what touches the removed body is woken",
            rig()
                .map_update(|engine, update| {
                    if !update.removed.is_empty() {
                        engine.note_sleepers();
                        let heights = engine.memo.states.values().map(|it| it.pose.position.z);
                        let lowest = heights.fold(f64::INFINITY, f64::min);
                        engine
                            .memo
                            .states
                            .retain(|_, it| it.pose.position.z > lowest + 0.1);
                    }
                })
                .frozen_as_noted(),
        )
        .found_by("scene::stack_falls"),
        fault(
            "SCENE-2",
            "only a body's first shape is removed",
            rig().map_update(|engine, update| {
                for body in update
                    .removed
                    .iter()
                    .filter_map(|id| engine.scene.get(id))
                    .filter(|it| it.shapes.len() > 1)
                {
                    update.added.push(
                        body.clone()
                            .with_id(SceneId(!body.id.0))
                            .with_shapes(&body.shapes[1..]),
                    );
                }
            }),
        ),
        fault(
            "SCENE-6",
            "scene bodies are dynamic",
            rig().on_update(|engine, update| {
                for body in update.added {
                    engine.add(
                        BodyDesc::new(body.component, body.pose.to_transform(), body.shapes)
                            .with_mass(1e6),
                    )?;
                }
                Ok(SceneReport::default())
            }),
        ),
        fault(
            "SCENE-11",
            "a sleeping body is not woken",
            never_woken(|_, update| !update.added.is_empty()),
        ),
    ]
}

fn rename(change: fn(u64) -> u64) -> Rig {
    rig().map_update(move |_, update| {
        let added = update.added.iter_mut().map(|body| &mut body.id);
        let moved = update.kinematic_poses.iter_mut().map(|new| &mut new.id);
        added
            .chain(moved)
            .chain(&mut update.removed)
            .for_each(|id| id.0 = change(id.0));
    })
}

/// Gives a body of a known component what `copy` takes from the first body of that component.
fn cached_by_component(copy: fn(&mut SceneBody, &SceneBody)) -> Rig {
    rig().map_update(move |engine, update| {
        for body in &mut update.added {
            let first = engine
                .memo
                .scenery
                .entry(body.component.0)
                .or_insert(body.clone());
            copy(body, first);
        }
        let is_static = |id: SceneId| {
            engine
                .scene
                .get(&id)
                .is_some_and(|it| it.kind == SceneBodyKind::Static)
        };
        update.kinematic_poses.retain(|new| !is_static(new.id));
    })
}

fn identity() -> Vec<Fault> {
    vec![
        fault(
            "SCENE-3",
            "`added` comes before `removed`",
            rig().map_update(|_, update| {
                update
                    .added
                    .retain(|body| !update.removed.contains(&body.id));
            }),
        )
        .diagnosed("before `removed`"),
        fault(
            "SCENE-3",
            "a removed id is barred",
            rig().map_update(|engine, update| {
                update
                    .added
                    .retain(|body| !engine.memo.ids.contains(&body.id.0));
                engine.memo.ids.extend(update.removed.iter().map(|id| id.0));
            }),
        ),
        fault("SCENE-3", "ids have 32 bits", rename(|id| id & 0xFFFF_FFFF)),
        fault(
            "SCENE-3",
            "ids pass through f64",
            rename(|id| id as f64 as u64),
        ),
        fault(
            "SCENE-3",
            "the id 0 stands for none",
            rig().map_update(|_, update| update.added.retain(|body| body.id.0 != 0)),
        ),
        fault(
            "SCENE-4",
            "shapes are cached by component",
            cached_by_component(|body, first| body.shapes = first.shapes.clone()),
        ),
        fault(
            "SCENE-4",
            "the kind is cached by component",
            cached_by_component(|body, first| body.kind = first.kind),
        ),
        fault(
            "SCENE-4",
            "a component of the scene cannot be bound",
            rig().refusing(|engine, desc| {
                engine
                    .scene
                    .values()
                    .any(|body| body.component == desc.component)
            }),
        ),
        fault(
            "SCENE-4",
            "a component that was bound stays out of the scene",
            rig()
                .on_add(|engine, desc| {
                    engine.memo.ids.insert(desc.component.0);
                    engine.add(desc)
                })
                .map_update(|engine, update| {
                    update
                        .added
                        .retain(|body| !engine.memo.ids.contains(&body.component.0))
                }),
        ),
    ]
}

pub(super) fn materials_of_both(change: fn(&mut Material)) -> Rig {
    rig()
        .map_body(move |desc| change(&mut desc.material))
        .map_scenery(move |body| change(&mut body.material))
}

fn materials() -> Vec<Fault> {
    vec![
        fault(
            "SCENE-7",
            "friction is left at 0.5",
            materials_of_both(|it| it.friction = 0.5),
        ),
        fault(
            "SCENE-7",
            "there is no friction",
            materials_of_both(|it| it.friction = 0.0),
        ),
        fault(
            "SCENE-7",
            "meshes have no friction",
            rig().map_scenery(|body| body.material.friction *= f64::from(!has_mesh(&body.shapes))),
        ),
        fault(
            "SCENE-7",
            "friction is written to restitution",
            materials_of_both(|it| it.restitution = it.friction.min(1.0)),
        ),
        fault(
            "SCENE-7",
            "restitution is left at 0.3",
            materials_of_both(|it| it.restitution = 0.3),
        ),
        fault(
            "SCENE-8",
            "restitution is ignored",
            materials_of_both(|it| it.restitution = 0.0),
        ),
    ]
}
