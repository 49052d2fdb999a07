//! Benchmark scenes that run on any backend, each with figures that show what its speed cost.
//!
//! [`measure`] runs a [`Job`] in this process, which suits a profiler. The program's `bench`
//! command gives each job a process of its own, and so measures its peak memory too.
//!
//! The JSON of a [`Measurement`] is a stored format. That of the other types may change.
//!
//! ```
//! use ubot_backend_reference::ReferenceFactory;
//! use ubot_conformance::bench::{self, Job, Scene};
//!
//! let job = Job::new(Scene::Tiny).with_length(0.01);
//! let measurement = bench::measure(&ReferenceFactory::default(), &job)?;
//! assert_eq!(measurement.steps, 1000);
//! assert!(measurement.within_bounds);
//! # Ok::<(), bench::BenchError>(())
//! ```

mod error;
mod figure;
mod job;
mod measurement;
mod overlap;
mod raycast;
mod run;
mod scenes;
mod simulation;
mod turns;
mod worker;

pub use error::BenchError;
pub use figure::Figure;
pub use job::Job;
pub use measurement::Measurement;
pub use run::measure;
pub use scenes::Scene;
// For the programs of this project, which are built together with the kit.
#[doc(hidden)]
pub use {turns::take_turns, worker::serve};
