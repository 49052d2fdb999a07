//! Welds, ball joints and hinges between any two bodies or links.

use ubot_physics_api::{
    BackendError,
    ext::{ConstraintDesc, ConstraintHandle, ConstraintKind, Constraints},
};

use crate::backend::ReferenceSolver;

// CONSTRAINT-2: the engine wakes both bodies, and removes a constraint with either of them.
impl Constraints for ReferenceSolver {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        desc.validate()?;
        if !matches!(
            desc.kind,
            ConstraintKind::Weld | ConstraintKind::Ball | ConstraintKind::Hinge
        ) {
            return Err(BackendError::new(format!(
                "this backend has no {:?} constraint",
                desc.kind
            )));
        }
        for body in [Some(desc.body), desc.other].into_iter().flatten() {
            self.body(body)?;
        }
        self.guard.invalidate();
        Ok(ConstraintHandle(
            self.world.state_mut().add_constraint(desc.clone()),
        ))
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        if !self.world.state_mut().remove_constraint(constraint.0) {
            return Err(BackendError::new(format!(
                "no constraint has the handle {}",
                constraint.0
            )));
        }
        self.guard.invalidate();
        Ok(())
    }
}
