//! The error of a benchmark.

use serde::{Deserialize, Serialize};

/// Why a job has no measurement.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BenchError {
    /// A number of the job is out of range, or a text names no scene.
    #[error("{0}")]
    BadJob(String),
    /// The scene needs this capability, which the backend does not declare.
    #[error("the backend does not declare `{0}`")]
    NotDeclared(String),
    /// A callback failed, or returned something that the contract forbids.
    #[error("{0}")]
    Backend(String),
    /// The job's process could not start, ended early, or passed its limit on time or memory.
    #[error("{0}")]
    Process(String),
    /// The scene needs this extension, which the backend does not offer.
    #[error("the backend does not offer `{0}`")]
    NotOffered(String),
}
