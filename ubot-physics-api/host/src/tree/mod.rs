//! Actors and components, how they are attached, and which have changed since the last frame.

mod diagnostics;
pub(crate) mod models;
pub(crate) mod placement;
pub(crate) mod saved;
mod transforms;
mod velocity;

use std::collections::BTreeSet;

use ubot_physics_api::{BodyState, ComponentId, DVec3, InvalidInput, NO_SCENE_TAG, Pose, SceneId};

use crate::{
    ActorId, Component, ComponentDesc, HostError, MAX_ATTACHMENT_DEPTH, Mobility, ModelId,
    ModelInstance,
    component::Warned,
    constraint::ConstraintTable,
    filtered_pairs::FilteredPairs,
    ids::{BodySlot, BodySlots, Table},
    motion::Twist,
    shapes::ShapeCache,
};
use transforms::{compose, relative_to};

#[derive(Debug)]
pub(crate) struct Actor {
    pub(crate) name: String,
    pub(crate) tags: BTreeSet<String>,
    pub(crate) components: BTreeSet<ComponentId>,
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub(crate) actors: Table<ActorId, Actor>,
    pub(crate) components: Table<ComponentId, Component>,
    /// A component is unbound before it is removed.
    pub(crate) bound: BodySlots,
    pub(crate) models: Table<ModelId, ModelInstance>,
    pub(crate) constraints: ConstraintTable,
    pub(crate) shapes: ShapeCache,
    /// Components, destroyed ones too, whose part in some scene may have changed.
    pub(crate) changed: BTreeSet<ComponentId>,
    /// Rises with each edit that a snapshot cannot undo: any but a movable component's move.
    pub(crate) revision: u64,
    /// The component of the last such edit.
    pub(crate) last_edited: ComponentId,
    pub(crate) filtered_pairs: FilteredPairs,
    /// Bound components that something other than their solver has moved.
    pub(crate) displaced: BTreeSet<ComponentId>,
    /// Unbound components that the application moved in the last frame, or has moved since.
    pub(crate) moving: BTreeSet<ComponentId>,
    /// The number of the frame that is running, or runs next.
    pub(crate) frame: u64,
    last_scene_id: u64,
    /// Scratch space, so that writing a pose back allocates nothing.
    pending: Vec<ComponentId>,
}

impl Tree {
    pub(crate) fn actor(&self, id: ActorId) -> Result<&Actor, HostError> {
        self.actors.get(id).ok_or(HostError::StaleActor(id))
    }

    #[inline]
    pub(crate) fn get(&self, id: ComponentId) -> Result<&Component, HostError> {
        // Not `ok_or`, which would build and drop an error on every call.
        match self.components.get(id) {
            Some(component) => Ok(component),
            None => Err(HostError::StaleComponent(id)),
        }
    }

    pub(crate) fn get_mut(&mut self, id: ComponentId) -> Result<&mut Component, HostError> {
        self.components
            .get_mut(id)
            .ok_or(HostError::StaleComponent(id))
    }

    pub(crate) fn add(
        &mut self,
        actor: ActorId,
        desc: ComponentDesc,
    ) -> Result<ComponentId, HostError> {
        self.actor(actor)?;
        let mut world = desc.transform;
        if let Some(parent) = desc.parent {
            self.check_parent(&desc.name, desc.mobility, 0, parent)?;
            world = compose(&self.components[parent].world, &desc.transform);
        }
        let collision = desc
            .transform
            .validate()
            .and(world.validate())
            .and(desc.material.validate())
            .and(validate_velocity(
                desc.linear_velocity,
                desc.angular_velocity,
            ))
            .and_then(|()| {
                let export = |setup| self.shapes.export(setup, world.scale);
                desc.collision.as_ref().map(export).transpose()
            })
            .map_err(HostError::in_component(&desc.name))?;

        let id = self.components.insert(Component {
            world,
            velocity: Twist {
                linear: desc.linear_velocity,
                angular: desc.angular_velocity,
            },
            motion: None,
            parent: desc.parent,
            children: BTreeSet::new(),
            relative: desc.transform,
            name: desc.name,
            actor,
            mobility: desc.mobility,
            collision,
            physics_collision: desc.physics_collision,
            material: desc.material,
            tags: desc.tags.into_iter().collect(),
            scene_id: SceneId::default(),
            teleported_in: None,
            teleport_count: 0,
            binding: None,
            link_of: None,
            is_new: true,
            warned: Warned::default(),
        });
        self.actors[actor].components.insert(id);
        if let Some(parent) = desc.parent {
            self.components[parent].children.insert(id);
        }
        self.reexport(id);
        Ok(id)
    }

    /// Removes a component that is not bound. Its children stay where they are, unattached.
    pub(crate) fn remove(&mut self, id: ComponentId) {
        for child in self.components[id].children.clone() {
            self.set_parent(child, None);
        }
        debug_assert!(!self.bound.contains(id));
        self.set_parent(id, None);
        if let Some(component) = self.components.remove(id) {
            self.actors[component.actor].components.remove(&id);
            // Links are destroyed only all together, with their actor.
            if let Some(model) = component.link_of {
                self.models.remove(model);
            }
        }
        self.constraints.remove_component(id);
        self.filtered_pairs.remove_component(id);
        self.mark_edited(id);
    }

    pub(crate) fn attach(&mut self, id: ComponentId, parent: ComponentId) -> Result<(), HostError> {
        let (child, above) = (self.get(id)?, self.get(parent)?);
        if self
            .self_and_ancestors(parent)
            .any(|(above, _)| above == id)
        {
            return Err(HostError::AttachmentCycle {
                child: child.name.clone(),
                parent: above.name.clone(),
            });
        }
        let height = self
            .self_and_descendants(id)
            .last()
            .map_or(0, |below| below.1);
        self.check_parent(&child.name, child.mobility, height, parent)?;
        self.set_parent(id, Some(parent));
        Ok(())
    }

    /// Whether a component with `height` attachments below it may go below `parent`.
    fn check_parent(
        &self,
        name: &str,
        mobility: Mobility,
        height: usize,
        parent: ComponentId,
    ) -> Result<(), HostError> {
        let above = self.get(parent)?;
        if mobility == Mobility::Static && above.mobility == Mobility::Movable {
            return Err(static_below_movable(name, &above.name));
        }
        if self.self_and_ancestors(parent).count() + height > MAX_ATTACHMENT_DEPTH {
            return Err(HostError::AttachmentTooDeep {
                child: name.to_owned(),
            });
        }
        Ok(())
    }

    /// Changes the parent, and keeps the world transform.
    pub(crate) fn set_parent(&mut self, id: ComponentId, parent: Option<ComponentId>) {
        let old = std::mem::replace(&mut self.components[id].parent, parent);
        if old == parent {
            return;
        }
        if let Some(old) = old {
            self.components[old].children.remove(&id);
        }
        if let Some(parent) = parent {
            self.components[parent].children.insert(id);
            let relative = relative_to(&self.components[parent].world, &self.components[id].world);
            self.components[id].relative = relative;
        }
        self.mark_subtree(id);
    }

    pub(crate) fn set_mobility(&mut self, id: ComponentId, to: Mobility) -> Result<(), HostError> {
        let component = self.get(id)?;
        if component.mobility == to {
            return Ok(());
        }
        if self.bound.contains(id) {
            return Err(HostError::AlreadyBound {
                name: component.name.clone(),
            });
        }
        let needs_change = |id: &ComponentId| self.components[*id].mobility != to;
        let name_of = |id: ComponentId| &self.components[id].name;
        match to {
            Mobility::Static => {
                if let Some(parent) = component.parent.filter(needs_change) {
                    return Err(static_below_movable(&component.name, name_of(parent)));
                }
            }
            Mobility::Movable => {
                if let Some(child) = component.children().find(needs_change) {
                    return Err(static_below_movable(name_of(child), &component.name));
                }
            }
        }
        self.components[id].mobility = to;
        self.reexport(id);
        Ok(())
    }

    /// Gives the component a new scene id, so that each scene replaces it (HOST-14).
    pub(crate) fn reexport(&mut self, id: ComponentId) {
        self.last_scene_id += 1;
        self.components[id].scene_id = SceneId(self.last_scene_id);
        self.mark_edited(id);
    }

    pub(crate) fn mark_edited(&mut self, id: ComponentId) {
        self.changed.insert(id);
        self.revision += 1;
        self.last_edited = id;
    }

    pub(crate) fn mark_teleported(&mut self, id: ComponentId) {
        let component = &mut self.components[id];
        component.teleported_in = Some(self.frame);
        component.teleport_count += 1;
        self.changed.insert(id);
    }

    pub(crate) fn mark_subtree_teleported(&mut self, id: ComponentId) {
        for (id, _) in self.self_and_descendants(id) {
            self.mark_teleported(id);
        }
    }

    pub(crate) fn mark_bound(&mut self, id: ComponentId, body: BodySlot) {
        self.bound.set(id, body);
        let component = &mut self.components[id];
        component.motion = None;
        component.warned.moved_while_bound = false;
        self.mark_subtree(id);
    }

    /// Marks a subtree as changed, after its root was bound, unbound, attached or detached.
    pub(crate) fn mark_subtree(&mut self, id: ComponentId) {
        for (id, _) in self.self_and_descendants(id) {
            self.mark_edited(id);
            if let Some(motion) = &mut self.components[id].motion {
                motion.carried = Twist::default();
            }
        }
    }

    pub(crate) fn end_frame(&mut self) {
        for id in std::mem::take(&mut self.changed) {
            if let Some(component) = self.components.get_mut(id) {
                component.is_new = false;
            }
        }
        self.frame += 1;
    }

    /// Refuses a link, for a call that would treat it as a body of its own.
    pub(crate) fn require_not_link(
        &self,
        id: ComponentId,
        instead: &'static str,
    ) -> Result<(), HostError> {
        let component = self.get(id)?;
        match component.link_of {
            None => Ok(()),
            Some(model) => Err(HostError::PartOfModel {
                name: component.name.clone(),
                model: self.models[model].name.clone(),
                instead,
            }),
        }
    }

    /// Names a component in a message.
    pub(crate) fn describe(&self, id: ComponentId) -> String {
        match self.components.get(id) {
            Some(component) => format!("`{}`", component.name),
            None => "a destroyed component".to_owned(),
        }
    }

    /// The nearest bound component among this one and its ancestors.
    pub(crate) fn bound_ancestor(&self, id: ComponentId) -> Option<ComponentId> {
        self.self_and_ancestors(id)
            .find_map(|(id, _)| self.bound.contains(id).then_some(id))
    }

    /// Whether the component has physics collision, and neither it nor its actor has the no-scene tag (HOST-13).
    pub(crate) fn collides_in_scenes(&self, component: &Component) -> bool {
        component.physics_collision
            && !component.has_tag(NO_SCENE_TAG)
            && !self.actors[component.actor].tags.contains(NO_SCENE_TAG)
    }

    pub(crate) fn self_and_ancestors(
        &self,
        id: ComponentId,
    ) -> impl Iterator<Item = (ComponentId, &Component)> {
        std::iter::successors(Some(id), |&id| self.components[id].parent)
            .map(|id| (id, &self.components[id]))
    }

    /// Each with its depth below `id`, the shallowest first.
    fn self_and_descendants(&self, id: ComponentId) -> Vec<(ComponentId, usize)> {
        let mut found = vec![(id, 0)];
        let mut next = 0;
        while let Some(&(id, depth)) = found.get(next) {
            found.extend(self.components[id].children().map(|id| (id, depth + 1)));
            next += 1;
        }
        found
    }
}

pub(crate) fn validate_velocity(linear: DVec3, angular: DVec3) -> Result<(), InvalidInput> {
    BodyState::new(Pose::IDENTITY, linear, angular).validate()
}

fn static_below_movable(child: &str, parent: &str) -> HostError {
    HostError::StaticBelowMovable {
        child: child.to_owned(),
        parent: parent.to_owned(),
    }
}
