//! Moving a component together with its descendants.

use std::rc::Rc;

use ubot_physics_api::{ComponentId, Pose, Transform};

use super::{
    Tree,
    transforms::{compose, relative_to},
};
use crate::{HostError, Mobility, shapes::Collision, warning::Warnings};

/// Where the application puts a component.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    InWorld(Transform),
    OnParent(Transform),
}

/// One component's part of a move that has been checked, but not yet made.
struct Planned {
    id: ComponentId,
    world: Transform,
    collision: Option<Rc<Collision>>,
}

impl Tree {
    /// A move by the application. Nothing changes unless it is legal for every component below.
    pub(crate) fn place(
        &mut self,
        id: ComponentId,
        place: Place,
        teleport: bool,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        let component = self.get(id)?;
        let (Place::InWorld(given) | Place::OnParent(given)) = place;
        given
            .validate()
            .map_err(HostError::in_component(&component.name))?;
        let (world, relative) = match (place, component.parent) {
            (_, None) => (given, given),
            (Place::InWorld(_), Some(parent)) => {
                (given, relative_to(&self.components[parent].world, &given))
            }
            (Place::OnParent(_), Some(_)) => {
                let parent = self.parent_transform(id);
                (self.moved_with(id, &parent, &parent, &given), given)
            }
        };
        let planned = self.plan(id, world)?;
        let component = &mut self.components[id];
        component.relative = relative;
        if self.bound.contains(id) && is_a_move(component.pose(), world.to_pose()) {
            self.warn_of_move_while_bound(id, warnings);
        }
        for part in planned {
            self.commit(part, teleport, warnings);
        }
        Ok(())
    }

    fn parent_transform(&self, id: ComponentId) -> Transform {
        self.components[id]
            .parent
            .map_or(Transform::IDENTITY, |id| self.components[id].world)
    }

    /// The world transform of `id` once its parent goes from `old` to `new` and it is at
    /// `relative`. What does not change keeps its bits, since rounding would export it again.
    fn moved_with(
        &self,
        id: ComponentId,
        old: &Transform,
        new: &Transform,
        relative: &Transform,
    ) -> Transform {
        let component = &self.components[id];
        if old == new && *relative == component.relative {
            return component.world;
        }
        let mut world = compose(new, relative);
        if old.scale == new.scale && relative.scale == component.relative.scale {
            world.scale = component.world.scale;
        }
        world
    }

    fn plan(&mut self, id: ComponentId, world: Transform) -> Result<Vec<Planned>, HostError> {
        let mut planned = vec![self.plan_one(id, world)?];
        let mut next = 0;
        while let Some(&Planned { id, world, .. }) = planned.get(next) {
            let old = self.components[id].world;
            for child in self.components[id].children().collect::<Vec<_>>() {
                let moved = self.moved_with(child, &old, &world, &self.components[child].relative);
                planned.push(self.plan_one(child, moved)?);
            }
            next += 1;
        }
        Ok(planned)
    }

    fn plan_one(&mut self, id: ComponentId, world: Transform) -> Result<Planned, HostError> {
        let component = &self.components[id];
        let invalid = HostError::in_component(&component.name);
        world.validate().map_err(&invalid)?;
        let collision = match &component.collision {
            Some(old) if world.scale != component.world.scale => Some(
                self.shapes
                    .export(&old.setup, world.scale)
                    .map_err(invalid)?,
            ),
            unchanged => unchanged.clone(),
        };
        Ok(Planned {
            id,
            world,
            collision,
        })
    }

    fn commit(&mut self, part: Planned, teleport: bool, warnings: &mut Warnings) {
        let component = &mut self.components[part.id];
        let old = std::mem::replace(&mut component.world, part.world);
        let was_exact = component.has_exact_shapes();
        component.collision = part.collision;
        let became_inexact = was_exact && !component.has_exact_shapes();
        if self.bound.contains(part.id) {
            self.displaced.insert(part.id);
        } else if component.mobility == Mobility::Movable
            && !component.is_new
            && !teleport
            && old.to_pose() != part.world.to_pose()
        {
            let motion = component.motion.get_or_insert_default();
            motion.start.get_or_insert(old.to_pose());
            self.moving.insert(part.id);
        }
        let static_moved = component.mobility == Mobility::Static && old != part.world;
        if static_moved || old.scale != part.world.scale {
            self.reexport(part.id);
        }
        if teleport {
            self.mark_teleported(part.id);
        }
        if became_inexact {
            self.warn_of_inexact_export(part.id, warnings);
        }
    }

    /// A move by a solver, to a legal pose. Every descendant is movable and no scale changes, so
    /// nothing needs to be exported again.
    ///
    /// A bound component below stays where its own solver put it. The result is therefore that of
    /// writing parents before children (HOST-11), in whatever order the writes come.
    #[inline]
    pub(crate) fn write_pose(&mut self, id: ComponentId, pose: Pose) {
        let component = &mut self.components[id];
        component.world = pose.to_transform().with_scale(component.world.scale);
        if component.parent.is_some() || !component.children.is_empty() {
            self.move_attachments(id);
        }
    }

    fn move_attachments(&mut self, id: ComponentId) {
        let mut pending = std::mem::take(&mut self.pending);
        self.update_relative(id);
        let body = &self.components[id];
        let (origin, twist) = (body.pose().position, body.velocity);
        pending.extend(body.children());
        while let Some(id) = pending.pop() {
            let parent = self.parent_transform(id);
            let component = &mut self.components[id];
            if self.bound.contains(id) {
                self.update_relative(id);
                continue;
            }
            let world = compose(&parent, &component.relative).with_scale(component.world.scale);
            // A child that would leave the legal range keeps its last pose.
            if world.validate().is_ok() {
                component.world = world;
                let carried = twist.at(component.pose().position - origin);
                component.motion.get_or_insert_default().carried = carried;
                pending.extend(component.children());
            }
        }
        self.pending = pending;
    }

    fn update_relative(&mut self, id: ComponentId) {
        let parent = self.parent_transform(id);
        let component = &mut self.components[id];
        component.relative =
            relative_to(&parent, &component.world).with_scale(component.relative.scale);
    }
}

/// Whether two poses differ by more than the rounding of a conversion to centimetres and back.
fn is_a_move(from: Pose, to: Pose) -> bool {
    const TOLERANCE: f64 = 1e-6;
    !from.position.abs_diff_eq(to.position, TOLERANCE)
        || !from.rotation.abs_diff_eq(to.rotation, TOLERANCE)
}
