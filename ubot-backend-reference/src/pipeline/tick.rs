//! What every stage of a tick may read.

use crate::{parallel::Workers, solver::wide::Level, state::Params};

#[derive(Clone, Copy, Debug)]
pub(super) struct Tick<'a> {
    pub(super) params: &'a Params,
    pub(super) workers: &'a Workers,
    /// The widest instruction set that the solver may use.
    pub(super) level: Level,
    /// Whether it is the first of its step.
    pub(super) is_first: bool,
}
