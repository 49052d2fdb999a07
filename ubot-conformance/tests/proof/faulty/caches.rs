//! Faults of backends that reuse what they built.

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
    let by_address = rig().map_update(|_, update| {
        update
            .added
            .dedup_by(|next, kept| Arc::ptr_eq(&next.shapes, &kept.shapes));
    });
    vec![
        fault(
            "SCENE-1",
            "bodies that share their shapes are built once",
            by_address,
        )
        .found_by("scene::bodies_that_share"),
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
