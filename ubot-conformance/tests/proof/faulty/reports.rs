//! Faults against SCENE-10.

use ubot_physics_api::{SceneBody, SceneBodyKind, SceneReport};

use super::shapes::mesh_as_hull;
use super::{Fault, fault};
use crate::rig::{
    Engine, Rig, edit_shapes, error, has_capsule, has_large_hull, has_mesh, is_mesh, rig,
};

/// Leaves the meshes of kinematic bodies out, and reports the bodies that it `tells` of.
fn without_kinematic_meshes(tells: fn(&Engine, &SceneBody) -> bool) -> Rig {
    rig().on_update(move |engine, mut update| {
        let mut report = SceneReport::default();
        for body in &mut update.added {
            if body.kind == SceneBodyKind::Kinematic && has_mesh(&body.shapes) {
                if tells(engine, body) {
                    report.skip(body.id, "meshes do not move");
                }
                body.shapes = body
                    .shapes
                    .iter()
                    .filter(|it| !is_mesh(it))
                    .cloned()
                    .collect();
            }
        }
        update.added.retain(|body| !body.shapes.is_empty());
        engine.memo.count += report.skipped.len() as u32;
        engine.update(update).map(|_| report)
    })
}

pub(super) fn faults() -> Vec<Fault> {
    vec![
        fault(
            "SCENE-10",
            "a body is named only if all its shapes are left out",
            without_kinematic_meshes(|_, body| body.shapes.iter().all(is_mesh)),
        ),
        fault(
            "SCENE-10",
            "only one update has a report",
            without_kinematic_meshes(|engine, _| engine.memo.count == 0),
        ),
        fault(
            "SCENE-10",
            "capsules are dropped silently",
            rig().map_update(|_, update| {
                update.added.retain(|body| !has_capsule(&body.shapes));
            }),
        ),
        fault(
            "SCENE-10",
            "a kinematic mesh becomes its hull silently",
            rig().map_scenery(|body| {
                if body.kind == SceneBodyKind::Kinematic {
                    edit_shapes(&mut body.shapes, mesh_as_hull);
                }
            }),
        )
        .diagnosed("`approximate`"),
        fault(
            "SCENE-10",
            "bodies past 256 are dropped silently",
            rig().map_update(|_, update| update.added.truncate(256)),
        )
        .found_by("scene::each_of_many"),
        fault(
            "SCENE-10",
            "a large hull fails the update",
            rig().on_update(|engine, update| {
                match update.added.iter().any(|body| has_large_hull(&body.shapes)) {
                    true => error("too many vertices"),
                    false => engine.update(update),
                }
            }),
        ),
        fault(
            "SCENE-10",
            "a report gives no reason",
            rig().on_update(|engine, update| {
                let mut report = SceneReport::default();
                update
                    .added
                    .iter()
                    .filter(|body| has_mesh(&body.shapes))
                    .for_each(|body| report.approximate(body.id, ""));
                engine.update(update).map(|_| report)
            }),
        ),
        fault(
            "SHAPE-3",
            "a report is taken for an excuse",
            rig().on_update(|engine, mut update| {
                let mut report = SceneReport::default();
                let capsules = update
                    .added
                    .extract_if(.., |body| has_capsule(&body.shapes));
                capsules.for_each(|body| report.skip(body.id, "capsules are not supported"));
                engine.update(update).map(|_| report)
            }),
        )
        .diagnosed("capsules are not supported"),
    ]
}
