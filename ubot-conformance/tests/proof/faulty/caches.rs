//! Faults of backends that reuse what they built, or have room for only so much.

use std::sync::Arc;

use ubot_physics_api::{Geometry, Shape};

use super::{Fault, fault};
use crate::rig::{Rig, rig};

pub(super) fn faults() -> Vec<Fault> {
    let hull_points = |geometry: &Geometry| match geometry {
        Geometry::Convex { points } => Some(points.len()),
        _ => None,
    };
    let triangles = |geometry: &Geometry| match geometry {
        Geometry::TriangleMesh { triangles, .. } => Some(triangles.len()),
        _ => None,
    };
    let by_component = rig().on_add(|engine, mut desc| {
        let first = engine.memo.shapes.entry(desc.component.0);
        desc.shapes = Arc::clone(first.or_insert(desc.shapes));
        engine.add(desc)
    });
    let capped = rig().map_update(|engine, update| {
        update
            .added
            .truncate(2048_usize.saturating_sub(engine.scene.len()));
    });
    vec![
        fault(
            "SHAPE-4",
            "hulls are cached by their number of points",
            cached_by(hull_points),
        ),
        fault(
            "SHAPE-5",
            "meshes are cached by their number of triangles",
            cached_by(triangles),
        ),
        fault(
            "SHAPE-2",
            "own shapes are cached by component",
            by_component,
        ),
        fault("SCENE-10", "there is room for 2,048 scene bodies", capped)
            .found_by("scene::each_of_many"),
    ]
}

fn cached_by(key: fn(&Geometry) -> Option<usize>) -> Rig {
    rig().map_update(move |engine, update| {
        for body in &mut update.added {
            if let [Shape { geometry, .. }] = &body.shapes[..]
                && let Some(key) = key(geometry)
            {
                let first = engine.memo.shapes.entry(key as u64);
                body.shapes = Arc::clone(first.or_insert(Arc::clone(&body.shapes)));
            }
        }
    })
}
