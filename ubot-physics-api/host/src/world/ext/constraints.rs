//! `constraints`.

use ubot_physics_api::{ComponentId, Pose, callback};

use crate::{ConstraintId, ConstraintSpec, HostError, constraint::Constraint, world::World};

/// # Constraints
///
/// A constraint belongs to its two bodies' components, and lasts until it is removed or one of them
/// is destroyed. It holds whenever both are bound to one backend, so it follows them to another.
impl World {
    /// Joins two components of one backend, or one to the world, where they are now. Needs
    /// `constraints`.
    pub fn add_constraint(&mut self, spec: ConstraintSpec) -> Result<ConstraintId, HostError> {
        callback::require_outside("add a constraint")?;
        let anchor = spec.anchor(self.tree.get(spec.component)?.pose().position)?;
        let (body, frame) = self.body_and_frame(spec.component, anchor)?;
        let other = spec
            .other
            .map(|other| self.body_and_frame(other, anchor))
            .transpose()?;
        if other.is_some_and(|(other, _)| other == body) {
            return Err(HostError::PairedWithItself {
                name: self.tree.components[body].name.clone(),
            });
        }
        let constraint = Constraint {
            kind: spec.kind,
            body,
            frame,
            other: other.map(|(other, _)| other),
            other_frame: other.map_or(anchor, |(_, frame)| frame),
            collide: spec.collide,
        };

        let index = self.require_session_with(body)?;
        let session = &mut self.sessions[index];
        let handle = session.add_constraint(&constraint, &self.tree, &mut self.warnings)?;
        let id = self.tree.constraints.insert(constraint);
        session.constraints.insert(id, handle);
        self.tree.mark_edited(body);
        Ok(id)
    }

    /// Removes a constraint.
    ///
    /// # Errors
    ///
    /// The id is stale. A backend that fails to remove it is faulted, and this still succeeds.
    pub fn remove_constraint(&mut self, id: ConstraintId) -> Result<(), HostError> {
        callback::require_outside("remove a constraint")?;
        let body = self.tree.constraints.get(id)?.body;
        if let Some(index) = self.session_with(body) {
            self.sessions[index].remove_constraint(id, &mut self.warnings);
        }
        self.tree.constraints.remove(id);
        self.tree.mark_edited(body);
        Ok(())
    }

    /// Whether a solver has the constraint now. A stale one does not hold.
    pub fn constraint_holds(&self, id: ConstraintId) -> bool {
        self.sessions
            .iter()
            .any(|session| session.fault().is_none() && session.constraints.contains_key(&id))
    }

    /// The bound component that carries `id`, and `anchor` in its frame.
    fn body_and_frame(
        &self,
        id: ComponentId,
        anchor: Pose,
    ) -> Result<(ComponentId, Pose), HostError> {
        self.tree.get(id)?;
        let carrier = self.tree.bound_ancestor(id).unwrap_or(id);
        let (_, body) = self.body(carrier)?;
        Ok((carrier, body.pose().inverse() * anchor))
    }
}
