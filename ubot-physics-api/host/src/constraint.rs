//! Constraints: how one is asked for, and what the world holds for it.

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::{ComponentId, DQuat, DVec3, Pose, ext::ConstraintKind};

use crate::{ConstraintId, HostError, ids::Table};

/// What [`World::add_constraint`](crate::World::add_constraint) makes a constraint from.
///
/// It joins two components where they are now, so it disturbs nothing. Each is a bound component,
/// or one that is attached below a bound one, such as a model's frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConstraintSpec {
    /// What is left free.
    pub kind: ConstraintKind,
    /// One side.
    pub component: ComponentId,
    /// The other side, or `None` for the world.
    pub other: Option<ComponentId>,
    /// The pivot, in metres in the world's frame. `None` is the origin of `component`.
    pub point: Option<DVec3>,
    /// A hinge's axis, in world axes. Any length above zero will do.
    pub axis: DVec3,
    /// Whether the two bodies still collide.
    pub collide: bool,
}

impl ConstraintSpec {
    /// Leaves nothing free.
    pub fn weld(component: ComponentId, other: impl Into<Option<ComponentId>>) -> Self {
        Self {
            kind: ConstraintKind::Weld,
            component,
            other: other.into(),
            point: None,
            axis: DVec3::Z,
            collide: false,
        }
    }

    /// Leaves every rotation about `point` free.
    pub fn ball(
        component: ComponentId,
        other: impl Into<Option<ComponentId>>,
        point: DVec3,
    ) -> Self {
        Self {
            kind: ConstraintKind::Ball,
            point: Some(point),
            ..Self::weld(component, other)
        }
    }

    /// Leaves the rotation about `axis`, through `point`, free.
    pub fn hinge(
        component: ComponentId,
        other: impl Into<Option<ComponentId>>,
        point: DVec3,
        axis: DVec3,
    ) -> Self {
        Self {
            kind: ConstraintKind::Hinge,
            axis,
            ..Self::ball(component, other, point)
        }
    }

    /// Sets [`collide`](Self::collide).
    #[must_use]
    pub fn with_collide(mut self, collide: bool) -> Self {
        self.collide = collide;
        self
    }

    /// The constraint's frame in the world, given where `component` is.
    pub(crate) fn anchor(&self, origin: DVec3) -> Result<Pose, HostError> {
        let axis = self
            .axis
            .try_normalize()
            .ok_or(HostError::BadAxis(self.axis))?;
        let rotation = DQuat::from_rotation_arc(DVec3::Z, axis);
        Ok(Pose::new(self.point.unwrap_or(origin), rotation))
    }
}

/// A `ConstraintDesc` with components for handles, so that it can go to any solver.
#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub(crate) kind: ConstraintKind,
    pub(crate) body: ComponentId,
    pub(crate) frame: Pose,
    pub(crate) other: Option<ComponentId>,
    pub(crate) other_frame: Pose,
    pub(crate) collide: bool,
}

impl Constraint {
    fn bodies(&self) -> impl Iterator<Item = ComponentId> + use<> {
        [self.body].into_iter().chain(self.other)
    }
}

#[derive(Debug, Default)]
pub(crate) struct ConstraintTable {
    all: Table<ConstraintId, Constraint>,
    by_body: BTreeMap<ComponentId, BTreeSet<ConstraintId>>,
}

impl ConstraintTable {
    pub(crate) fn get(&self, id: ConstraintId) -> Result<&Constraint, HostError> {
        self.all.get(id).ok_or(HostError::StaleConstraint(id))
    }

    pub(crate) fn of(
        &self,
        body: ComponentId,
    ) -> impl Iterator<Item = (ConstraintId, &Constraint)> {
        self.by_body
            .get(&body)
            .into_iter()
            .flatten()
            .map(|&id| (id, &self.all[id]))
    }

    pub(crate) fn insert(&mut self, constraint: Constraint) -> ConstraintId {
        let bodies = constraint.bodies();
        let id = self.all.insert(constraint);
        for body in bodies {
            self.by_body.entry(body).or_default().insert(id);
        }
        id
    }

    pub(crate) fn remove(&mut self, id: ConstraintId) {
        for body in self.all.remove(id).iter().flat_map(Constraint::bodies) {
            if let Some(ids) = self.by_body.get_mut(&body) {
                ids.remove(&id);
            }
        }
    }

    pub(crate) fn remove_component(&mut self, body: ComponentId) {
        for id in self.by_body.remove(&body).unwrap_or_default() {
            self.remove(id);
        }
    }
}
