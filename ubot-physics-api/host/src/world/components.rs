//! Making, changing and destroying actors and components.

use std::{collections::BTreeSet, rc::Rc, sync::Arc};

use ubot_physics_api::{
    CollisionSetup, ComponentId, DVec3, Material, NO_SCENE_TAG, Pose, Transform, callback,
};

use super::World;
use crate::{
    ActorId, Component, ComponentDesc, HostError, Mobility,
    motion::Twist,
    tree::{Actor, placement::Place, validate_velocity},
};

/// # Actors and components
///
/// Each method returns an error for a stale id, and for a value that is not legal input.
impl World {
    /// Adds an actor with no components. Its name need not be unique.
    pub fn add_actor(&mut self, name: impl Into<String>) -> ActorId {
        self.tree.actors.insert(Actor {
            name: name.into(),
            tags: BTreeSet::new(),
            components: BTreeSet::new(),
        })
    }

    /// Every actor.
    pub fn actors(&self) -> impl Iterator<Item = ActorId> {
        self.tree.actors.ids()
    }

    /// An actor's name.
    pub fn actor_name(&self, actor: ActorId) -> Result<&str, HostError> {
        Ok(&self.tree.actor(actor)?.name)
    }

    /// An actor's components.
    pub fn actor_components(&self, actor: ActorId) -> Result<Vec<ComponentId>, HostError> {
        Ok(self.tree.actor(actor)?.components.iter().copied().collect())
    }

    /// Whether an actor has a tag.
    pub fn actor_has_tag(&self, actor: ActorId, tag: &str) -> Result<bool, HostError> {
        Ok(self.tree.actor(actor)?.tags.contains(tag))
    }

    /// Adds a tag to an actor, or removes it.
    pub fn set_actor_tag(&mut self, actor: ActorId, tag: &str, on: bool) -> Result<(), HostError> {
        self.tree.actor(actor)?;
        if set_member(&mut self.tree.actors[actor].tags, tag, on) && tag == NO_SCENE_TAG {
            for id in self.actor_components(actor)? {
                self.tree.mark_edited(id);
            }
        }
        Ok(())
    }

    /// Destroys an actor and each of its components.
    pub fn destroy_actor(&mut self, actor: ActorId) -> Result<(), HostError> {
        callback::require_outside("destroy an actor")?;
        let components = self.actor_components(actor)?;
        // All are unbound first, so that what is attached to them ends at their last poses.
        self.leave_bindings(&components);
        for id in components {
            self.tree.remove(id);
        }
        self.tree.actors.remove(actor);
        Ok(())
    }

    /// Adds a component to an actor.
    pub fn add_component(
        &mut self,
        actor: ActorId,
        desc: ComponentDesc,
    ) -> Result<ComponentId, HostError> {
        let id = self.tree.add(actor, desc)?;
        self.tree.warn_of_inexact_export(id, &mut self.warnings);
        Ok(id)
    }

    /// A component, to read.
    pub fn component(&self, id: ComponentId) -> Result<&Component, HostError> {
        self.tree.get(id)
    }

    /// Unbinds and destroys a component. The rest of its binding stays bound, and its children
    /// stay where they are, unattached.
    ///
    /// # Errors
    ///
    /// Also for a link of a model, which goes only with its actor.
    pub fn destroy_component(&mut self, id: ComponentId) -> Result<(), HostError> {
        callback::require_outside("destroy a component")?;
        self.tree.require_not_link(id, "destroy_actor")?;
        self.leave_bindings(&[id]);
        self.tree.remove(id);
        Ok(())
    }

    /// Moves a component in the world, with all that is attached below it. Backends see a movable
    /// component sweep there during the next frame.
    ///
    /// A bound component goes back to its solver's pose at the next frame, with a warning, and a
    /// change of its scale reaches its solver only with the next binding (HOST-6).
    pub fn set_transform(&mut self, id: ComponentId, to: Transform) -> Result<(), HostError> {
        self.tree
            .place(id, Place::InWorld(to), false, &mut self.warnings)
    }

    /// [`set_transform`](Self::set_transform) in metres, keeping the scale.
    pub fn set_pose(&mut self, id: ComponentId, to: Pose) -> Result<(), HostError> {
        let scale = self.tree.get(id)?.world.scale;
        self.set_transform(id, to.to_transform().with_scale(scale))
    }

    /// [`set_transform`](Self::set_transform), relative to the component's parent.
    pub fn set_relative_transform(
        &mut self,
        id: ComponentId,
        to: Transform,
    ) -> Result<(), HostError> {
        self.tree
            .place(id, Place::OnParent(to), false, &mut self.warnings)
    }

    /// [`set_transform`](Self::set_transform), but backends see the component and all below it
    /// jump there, with no sweep and no velocity. For a bound component, use
    /// [`set_body_state`](Self::set_body_state).
    pub fn teleport(&mut self, id: ComponentId, to: Transform) -> Result<(), HostError> {
        self.tree
            .place(id, Place::InWorld(to), true, &mut self.warnings)
    }

    /// Sets the velocities that the next binding hands over, in m/s and rad/s and world axes.
    ///
    /// # Errors
    ///
    /// Also if the component is bound: use [`set_body_state`](Self::set_body_state) then.
    pub fn set_velocity(
        &mut self,
        id: ComponentId,
        linear: DVec3,
        angular: DVec3,
    ) -> Result<(), HostError> {
        let is_bound = self.tree.bound.contains(id);
        let component = self.tree.get_mut(id)?;
        validate_velocity(linear, angular).map_err(HostError::in_component(&component.name))?;
        if is_bound {
            return Err(HostError::AlreadyBound {
                name: component.name.clone(),
            });
        }
        component.velocity = Twist { linear, angular };
        component.motion = None;
        Ok(())
    }

    /// Attaches a component to another, of any actor, keeping its world transform.
    ///
    /// # Errors
    ///
    /// Also for a cycle, a static child of a movable parent, and a chain longer than
    /// [`MAX_ATTACHMENT_DEPTH`](crate::MAX_ATTACHMENT_DEPTH).
    pub fn attach(&mut self, child: ComponentId, parent: ComponentId) -> Result<(), HostError> {
        self.tree.attach(child, parent)
    }

    /// Detaches a component from its parent, if it has one, keeping its world transform.
    pub fn detach(&mut self, id: ComponentId) -> Result<(), HostError> {
        self.tree.get(id)?;
        self.tree.set_parent(id, None);
        Ok(())
    }

    /// Changes a component's mobility.
    ///
    /// # Errors
    ///
    /// Also if it is bound, or a static component would be attached to a movable one.
    pub fn set_mobility(&mut self, id: ComponentId, mobility: Mobility) -> Result<(), HostError> {
        self.tree.set_mobility(id, mobility)
    }

    /// Replaces a component's collision. A bound component's solver learns of it only with the
    /// next binding (HOST-6).
    pub fn set_collision(
        &mut self,
        id: ComponentId,
        setup: impl Into<Arc<CollisionSetup>>,
    ) -> Result<(), HostError> {
        self.tree.get(id)?;
        let component = &mut self.tree.components[id];
        let exported = self
            .tree
            .shapes
            .export(&setup.into(), component.world.scale);
        let new = exported.map_err(HostError::in_component(&component.name))?;
        if !(component.collision.as_ref()).is_some_and(|old| Rc::ptr_eq(old, &new)) {
            component.collision = Some(new);
            self.tree.reexport(id);
            self.tree.warn_of_inexact_export(id, &mut self.warnings);
        }
        Ok(())
    }

    /// Puts a component's collision into the scene, or takes it out.
    pub fn set_physics_collision(&mut self, id: ComponentId, on: bool) -> Result<(), HostError> {
        if std::mem::replace(&mut self.tree.get_mut(id)?.physics_collision, on) != on {
            self.tree.mark_edited(id);
        }
        Ok(())
    }

    /// Changes a component's material. A bound component's solver learns of it only with the next
    /// binding.
    pub fn set_material(&mut self, id: ComponentId, material: Material) -> Result<(), HostError> {
        let component = self.tree.get_mut(id)?;
        material
            .validate()
            .map_err(HostError::in_component(&component.name))?;
        if std::mem::replace(&mut component.material, material) != material {
            self.tree.reexport(id);
        }
        Ok(())
    }

    /// Adds a tag to a component, or removes it.
    pub fn set_tag(&mut self, id: ComponentId, tag: &str, on: bool) -> Result<(), HostError> {
        if set_member(&mut self.tree.get_mut(id)?.tags, tag, on) && tag == NO_SCENE_TAG {
            self.tree.mark_edited(id);
        }
        Ok(())
    }
}

/// Returns whether the set changed.
fn set_member(tags: &mut BTreeSet<String>, tag: &str, on: bool) -> bool {
    if on {
        tags.insert(tag.to_owned())
    } else {
        tags.remove(tag)
    }
}
