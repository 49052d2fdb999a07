//! A host that tracks nothing: it works every answer out from the whole world, each time.
//!
//! Places are whole centimetres and scales are powers of two, so its arithmetic is exact.

use std::collections::BTreeMap;

use ubot_physics_api::*;
use ubot_physics_host::Mobility;

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) actor: usize,
    pub(super) parent: Option<ComponentId>,
    pub(super) x_cm: f64,
    pub(super) scale: f64,
    pub(super) mobility: Mobility,
    /// Zero stands for a setup that gives no shape.
    pub(super) radius_cm: f64,
    pub(super) friction: f64,
    pub(super) collides: bool,
    pub(super) tagged: bool,
    /// Its backend, and where that solver has it.
    pub(super) bound: Option<(usize, f64)>,
}

/// A scene body, as a solver would know it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Seen {
    pub(super) kind: SceneBodyKind,
    pub(super) x_cm: f64,
    pub(super) shapes: Vec<Shape>,
    pub(super) friction: f64,
}

#[derive(Default)]
pub(super) struct Naive {
    pub(super) parts: BTreeMap<ComponentId, Part>,
    pub(super) tagged_actors: [bool; 2],
}

impl Naive {
    pub(super) fn part(&mut self, id: ComponentId) -> &mut Part {
        self.parts.get_mut(&id).unwrap()
    }

    pub(super) fn self_and_above(&self, id: ComponentId) -> Vec<ComponentId> {
        std::iter::successors(Some(id), |id| self.parts[id].parent).collect()
    }

    pub(super) fn place(&mut self, id: ComponentId, x_cm: f64, scale: f64) {
        let old = self.parts[&id].clone();
        let mut below: Vec<_> = self.parts.keys().copied().collect();
        below.retain(|&other| self.self_and_above(other).contains(&id));
        for other in below {
            let part = self.part(other);
            part.x_cm = x_cm + (part.x_cm - old.x_cm) * scale / old.scale;
            part.scale *= scale / old.scale;
        }
    }

    /// Puts the bound parts where their solvers have them, parents first.
    pub(super) fn write_back(&mut self) {
        let mut ids: Vec<_> = self.parts.keys().copied().collect();
        ids.sort_by_key(|&id| self.self_and_above(id).len());
        for id in ids {
            if let Part {
                bound: Some((_, x_cm)),
                scale,
                ..
            } = self.parts[&id]
            {
                self.place(id, x_cm, scale);
            }
        }
    }

    pub(super) fn has_static_below_movable(&self) -> bool {
        self.parts.values().any(|part| {
            part.mobility == Mobility::Static
                && part
                    .parent
                    .is_some_and(|id| self.parts[&id].mobility == Mobility::Movable)
        })
    }

    pub(super) fn has_bodies(&self, backend: usize) -> bool {
        self.parts
            .values()
            .any(|part| part.bound.is_some_and(|bound| bound.0 == backend))
    }

    /// HOST-13, word for word, with those that give no shape still in it.
    pub(super) fn scene(&self, backend: usize, wants: Capabilities) -> BTreeMap<ComponentId, Seen> {
        let is_own = |id: &ComponentId| self.parts[id].bound.is_some_and(|b| b.0 == backend);
        let mut scene = BTreeMap::new();
        for (&id, part) in &self.parts {
            let (kind, wanted) = match part.mobility {
                Mobility::Movable => (SceneBodyKind::Kinematic, wants.kinematic_foreign_bodies),
                _ => (SceneBodyKind::Static, wants.static_scene_geometry),
            };
            let hidden = part.tagged || self.tagged_actors[part.actor];
            if wanted && part.collides && !hidden && !self.self_and_above(id).iter().any(is_own) {
                let radius = (part.radius_cm * part.scale / 100.0).max(limits::MIN_HALF_SIZE);
                let shapes = Vec::from_iter((part.radius_cm > 0.0).then(|| Shape::sphere(radius)));
                scene.insert(
                    id,
                    Seen {
                        kind,
                        x_cm: part.x_cm,
                        shapes,
                        friction: part.friction,
                    },
                );
            }
        }
        scene
    }
}
