//! The callbacks of `constraints`.

use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{ConstraintDesc, ConstraintHandle, Constraints};

use crate::contract::Outcome;
use crate::isolation::Callback;
use crate::subject::Monitor;
use crate::subject::watched::{WatchedSolver, withdrawn};

impl Constraints for WatchedSolver {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        let input = || format!("{desc:?}");
        self.call(Callback::AddConstraint, input, |solver| {
            let constraints = solver.ext_constraints().ok_or_else(withdrawn)?;
            constraints.add_constraint(desc)
        })
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        let input = || format!("{constraint:?}");
        self.call(Callback::RemoveConstraint, input, |solver| {
            let constraints = solver.ext_constraints().ok_or_else(withdrawn)?;
            constraints.remove_constraint(constraint)
        })
    }
}

impl Monitor {
    pub(crate) fn add_constraint(&mut self, desc: &ConstraintDesc) -> Outcome<ConstraintHandle> {
        self.call_extension("CONSTRAINT-1", "add_constraint", |solver| {
            Some(solver.ext_constraints()?.add_constraint(desc))
        })
    }

    pub(crate) fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Outcome {
        self.call_extension("CONSTRAINT-2", "remove_constraint", |solver| {
            Some(solver.ext_constraints()?.remove_constraint(constraint))
        })
    }
}
