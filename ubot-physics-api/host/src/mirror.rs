//! The scene as one solver knows it, and the changes that it has yet to be sent (HOST-12 to HOST-14).

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use ubot_physics_api::{
    Capabilities, ComponentId, KinematicPose, SceneBody, SceneBodyKind, SceneId, SceneReport,
    SceneUpdate,
};

use crate::{Component, Mobility, WarningKind, ids::SessionId, tree::Tree, warning::Warnings};

/// A backend's scene as of its last update (HOST-16).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneStats {
    /// Static bodies that it has been sent.
    pub static_bodies: usize,
    /// Kinematic bodies that it has been sent.
    pub kinematic_bodies: usize,
    /// The shapes of both.
    pub shapes: usize,
    /// Components that it would have been sent, but whose collision gives no shape.
    pub not_exported: usize,
    /// Bodies that it reported as skipped.
    pub skipped: usize,
    /// Bodies that it reported as approximated.
    pub approximated: usize,
}

#[derive(Debug)]
struct Sent {
    id: SceneId,
    shapes: usize,
    /// Its index in `Mirror::kinematics`, unless it is static.
    kinematic: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Mirror {
    session: SessionId,
    wants_static: bool,
    wants_kinematic: bool,
    /// Components to compare with the tree before the next update.
    dirty: BTreeSet<ComponentId>,
    sent: HashMap<ComponentId, Sent>,
    kinematics: Vec<ComponentId>,
    shapes: usize,
    not_exported: HashSet<ComponentId>,
    components: HashMap<SceneId, ComponentId>,
    skipped: HashSet<SceneId>,
    approximated: HashSet<SceneId>,
    /// The solver missed some motion: it was idle, or steps were dropped.
    pub(crate) teleport_all: bool,
    /// Kept between frames for its buffer of poses.
    update: SceneUpdate,
}

impl Mirror {
    /// A mirror whose first update holds the whole scene, or `None` if the backend wants no scene.
    pub(crate) fn new(session: SessionId, capabilities: Capabilities, tree: &Tree) -> Option<Self> {
        let wants_static = capabilities.static_scene_geometry;
        let wants_kinematic = capabilities.kinematic_foreign_bodies;
        (wants_static || wants_kinematic).then(|| Self {
            session,
            wants_static,
            wants_kinematic,
            dirty: tree.components.ids().collect(),
            sent: HashMap::new(),
            kinematics: Vec::new(),
            shapes: 0,
            not_exported: HashSet::new(),
            components: HashMap::new(),
            skipped: HashSet::new(),
            approximated: HashSet::new(),
            teleport_all: true,
            update: SceneUpdate::default(),
        })
    }

    pub(crate) fn stats(&self) -> SceneStats {
        SceneStats {
            static_bodies: self.sent.len() - self.kinematics.len(),
            kinematic_bodies: self.kinematics.len(),
            shapes: self.shapes,
            not_exported: self.not_exported.len(),
            skipped: self.skipped.len(),
            approximated: self.approximated.len(),
        }
    }

    pub(crate) fn component_of(&self, id: SceneId) -> Option<ComponentId> {
        self.components.get(&id).copied()
    }

    /// The id of a component that the solver was sent, and did not skip.
    pub(crate) fn scene_id_of(&self, id: ComponentId) -> Option<SceneId> {
        Some(self.sent.get(&id)?.id).filter(|id| !self.skipped.contains(id))
    }

    /// Between frames: a component that the next update will add, remove or replace.
    pub(crate) fn first_unsent_edit(&self, tree: &Tree) -> Option<ComponentId> {
        self.dirty.iter().chain(&tree.changed).copied().find(|&id| {
            let wanted = tree
                .components
                .get(id)
                .filter(|component| component.has_shapes() && self.is_in_scene(id, tree));
            wanted.map(Component::scene_id) != self.sent.get(&id).map(|sent| sent.id)
        })
    }

    /// Between frames: a kinematic body that the application has teleported.
    pub(crate) fn first_unsent_teleport(&self, tree: &Tree) -> Option<ComponentId> {
        tree.changed.iter().copied().find(|&id| {
            self.sent
                .get(&id)
                .is_some_and(|sent| sent.kinematic.is_some())
                && tree
                    .components
                    .get(id)
                    .is_some_and(|component| component.teleported_in == Some(tree.frame))
        })
    }

    /// Marks the tree's changes as dirty. What was added and destroyed while the solver was idle is
    /// never sent.
    pub(crate) fn mark_dirty(&mut self, tree: &Tree) {
        for &id in &tree.changed {
            if tree.components.get(id).is_some() || self.sent.contains_key(&id) {
                self.dirty.insert(id);
            } else {
                self.dirty.remove(&id);
                self.not_exported.remove(&id);
            }
        }
    }

    /// This frame's update, unless nothing changed and there is no kinematic body.
    pub(crate) fn next_update(
        &mut self,
        time: f64,
        tree: &Tree,
        backend: &str,
        warnings: &mut Warnings,
    ) -> Option<&SceneUpdate> {
        self.update.sim_time = time;
        self.update.removed.clear();
        self.update.added.clear();
        for id in std::mem::take(&mut self.dirty) {
            self.reconcile(id, tree, backend, warnings);
        }

        let teleport_all = std::mem::take(&mut self.teleport_all);
        let update = &mut self.update;
        update.kinematic_poses.clear();
        update
            .kinematic_poses
            .extend(self.kinematics.iter().map(|&id| {
                let component = &tree.components[id];
                KinematicPose::new(component.scene_id, component.pose())
                    .with_teleported(teleport_all || component.teleported_in == Some(tree.frame))
            }));
        let is_empty = update.removed.is_empty()
            && update.added.is_empty()
            && update.kinematic_poses.is_empty();
        (!is_empty).then_some(update)
    }

    /// Adds to the update whatever makes one component's entry match the tree.
    fn reconcile(&mut self, id: ComponentId, tree: &Tree, backend: &str, warnings: &mut Warnings) {
        let mut wanted = tree
            .components
            .get(id)
            .filter(|_| self.is_in_scene(id, tree));
        match wanted.take_if(|component| !component.has_shapes()) {
            Some(component) if self.not_exported.insert(id) => {
                let message = format!("the collision of `{}` gives no shape", component.name);
                warnings.raise(WarningKind::NotExported, backend, Some(id), message);
            }
            Some(_) => {}
            None => _ = self.not_exported.remove(&id),
        }
        if self.sent.get(&id).map(|sent| sent.id) != wanted.map(Component::scene_id) {
            self.remove(id);
            if let Some(component) = wanted {
                self.add(id, component);
            }
        }
    }

    fn is_in_scene(&self, id: ComponentId, tree: &Tree) -> bool {
        let component = &tree.components[id];
        let is_own = |id| {
            tree.bound
                .get(id)
                .is_some_and(|body| body.session == self.session)
        };
        component.collision.is_some()
            && tree.collides_in_scenes(component)
            && match component.mobility {
                Mobility::Static => self.wants_static,
                Mobility::Movable => {
                    self.wants_kinematic && !tree.self_and_ancestors(id).any(|(id, _)| is_own(id))
                }
            }
    }

    fn add(&mut self, id: ComponentId, component: &Component) {
        let Some(exported) = component.exported_shapes() else {
            return;
        };
        let (kind, kinematic) = match component.mobility {
            Mobility::Static => (SceneBodyKind::Static, None),
            Mobility::Movable => {
                self.kinematics.push(id);
                (SceneBodyKind::Kinematic, Some(self.kinematics.len() - 1))
            }
        };
        let sent = Sent {
            id: component.scene_id,
            shapes: exported.shapes.len(),
            kinematic,
        };
        let shapes = Arc::clone(&exported.shapes);
        self.update.added.push(
            SceneBody::new(sent.id, id, kind, component.pose(), shapes)
                .with_component_name(&component.name)
                .with_material(component.material),
        );
        self.shapes += sent.shapes;
        self.components.insert(sent.id, id);
        self.sent.insert(id, sent);
    }

    fn remove(&mut self, id: ComponentId) {
        let Some(sent) = self.sent.remove(&id) else {
            return;
        };
        self.update.removed.push(sent.id);
        self.shapes -= sent.shapes;
        self.components.remove(&sent.id);
        self.skipped.remove(&sent.id);
        self.approximated.remove(&sent.id);
        if let Some(index) = sent.kinematic {
            self.kinematics.swap_remove(index);
            if let Some(moved) = self
                .kinematics
                .get(index)
                .and_then(|id| self.sent.get_mut(id))
            {
                moved.kinematic = Some(index);
            }
        }
    }

    /// Counts and warns of the notes in the solver's report. Ids that are not in its scene are ignored.
    pub(crate) fn take_report(
        &mut self,
        report: SceneReport,
        tree: &Tree,
        backend: &str,
        warnings: &mut Warnings,
    ) {
        // Free the buffer, which may have held a whole level.
        self.update.added = Vec::new();
        for (notes, counted, kind, verb) in [
            (
                report.skipped,
                &mut self.skipped,
                WarningKind::Skipped,
                "left out",
            ),
            (
                report.approximated,
                &mut self.approximated,
                WarningKind::Approximated,
                "approximated",
            ),
        ] {
            for note in notes {
                if let Some(&id) = self.components.get(&note.id)
                    && counted.insert(note.id)
                {
                    let message = format!("{verb} `{}`: {}", tree.components[id].name, note.reason);
                    warnings.raise(kind, backend, Some(id), message);
                }
            }
        }
    }
}
