//! The callbacks of `pair_filter`.

use ubot_physics_api::ext::{BodyRef, PairFilter};
use ubot_physics_api::{BackendError, BodyHandle};

use crate::contract::Outcome;
use crate::isolation::Callback;
use crate::subject::Monitor;
use crate::subject::watched::{WatchedSolver, withdrawn};

impl PairFilter for WatchedSolver {
    fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Result<(), BackendError> {
        let input = || format!("{body:?}, {other:?}, {collides}");
        self.call(Callback::SetPairCollides, input, |solver| {
            let filter = solver.ext_pair_filter().ok_or_else(withdrawn)?;
            filter.set_pair_collides(body, other, collides)
        })
    }
}

impl Monitor {
    pub(crate) fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Outcome {
        self.call_extension("FILTER-1", "set_pair_collides", |solver| {
            Some(
                solver
                    .ext_pair_filter()?
                    .set_pair_collides(body, other, collides),
            )
        })
    }
}
