//! `constraints`.
//!
//! The world keeps the constraints. A solver has one while all of its bodies are bound there.

use std::collections::BTreeMap;

use ubot_physics_api::{
    ComponentId,
    ext::{ConstraintDesc, ConstraintHandle, Extensions},
};

use super::call::call_or_fault;
use crate::{
    ConstraintId, HostError, WarningKind,
    constraint::Constraint,
    session::{Session, guarded::Fault},
    tree::Tree,
    warning::Warnings,
};

impl Session {
    /// The caller enters the handle in `constraints`.
    pub(crate) fn add_constraint(
        &mut self,
        constraint: &Constraint,
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<ConstraintHandle, HostError> {
        let handle = |id| self.slot_of(id, tree).map(|slot| slot.handle);
        let (body, other) = (
            handle(constraint.body)?,
            constraint.other.map(handle).transpose()?,
        );
        let desc = ConstraintDesc::new(
            constraint.kind,
            body,
            constraint.frame,
            other,
            constraint.other_frame,
        )
        .with_collide(constraint.collide);
        desc.validate().map_err(|cause| HostError::Invalid {
            subject: format!("the constraint on {}", tree.describe(constraint.body)),
            cause,
        })?;
        self.require(Extensions::NONE.with_constraints())?;
        self.request("add_constraint", warnings, |solver| {
            Some(solver.ext_constraints()?.add_constraint(&desc))
        })
    }

    /// A solver that fails to remove it is faulted, as for a body.
    pub(crate) fn remove_constraint(&mut self, id: ConstraintId, warnings: &mut Warnings) {
        if let Err(fault) = self.try_remove_constraint(id) {
            self.fail(fault, warnings);
        }
    }

    fn try_remove_constraint(&mut self, id: ConstraintId) -> Result<(), Fault> {
        let (Some(handle), Some(solver)) =
            (self.constraints.remove(&id), self.solver.as_deref_mut())
        else {
            return Ok(());
        };
        call_or_fault("remove_constraint", || {
            Some(solver.ext_constraints()?.remove_constraint(handle))
        })
    }

    /// Sends the constraints that these newly bound components complete. The binding stands whether
    /// or not they are taken.
    pub(in crate::session) fn send_constraints(
        &mut self,
        bound: &[ComponentId],
        tree: &Tree,
        warnings: &mut Warnings,
    ) {
        let all = bound.iter().flat_map(|&body| tree.constraints.of(body));
        for (id, constraint) in all.collect::<BTreeMap<_, _>>() {
            match self.add_constraint(constraint, tree, warnings) {
                Ok(handle) => _ = self.constraints.insert(id, handle),
                // Its other body may yet come. A fault has raised its own warning.
                Err(
                    HostError::NotBound { .. }
                    | HostError::BoundElsewhere { .. }
                    | HostError::Faulted { .. },
                ) => {}
                Err(error) => {
                    let message = format!(
                        "a constraint on {} does not hold: {error}",
                        tree.describe(constraint.body)
                    );
                    warnings.raise(
                        WarningKind::ConstraintIgnored,
                        &self.name,
                        Some(constraint.body),
                        message,
                    );
                }
            }
        }
    }
}
