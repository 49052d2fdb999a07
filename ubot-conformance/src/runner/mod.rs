//! Runs checks as the options say, each in a process of its own, and collects their results.

mod experiments;
pub(crate) mod job;
mod journal;
pub(crate) mod options;
mod plan;
mod recording;
pub(crate) mod rerun;
pub(crate) mod run;
pub(crate) mod selection;
pub(crate) mod session;
pub(crate) mod text_file;
mod trace;

pub(crate) use plan::Plan;
