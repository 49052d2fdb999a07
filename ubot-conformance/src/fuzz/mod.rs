//! The parent's side of random call sequences: searching for a failure, shrinking it, and the
//! replay file. The sequences themselves are in `checks::sequences`.

mod commands;
mod file;
mod minimise;
pub(crate) mod shrink;
#[cfg(test)]
mod tests;

pub use commands::{Fuzz, Progress, Summary};
pub(crate) use commands::{Mode, replay};
pub(crate) use minimise::minimise_failure;
