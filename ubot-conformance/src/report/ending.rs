//! How a job ended, which is what the verdict is decided from.

use crate::contract::{Capability, Stop};
use crate::isolation::Death;

/// How a job ended, before waivers and levels are applied.
#[derive(Clone, Debug)]
pub(crate) enum Ending {
    Passed,
    /// With the last that the process printed.
    Stopped(Stop, String),
    Died(Death),
    NotDeclared(Vec<Capability>),
}
