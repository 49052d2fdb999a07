//! Benchmark scenes that run on any backend, each with figures that show what its speed cost.
//!
//! [`measure`] runs a [`Job`] in this process, which suits a profiler. [`take_turns`] gives each
//! job a process of its own that calls [`serve`], which is how to compare backends or to learn
//! their peak memory.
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

mod job;
mod measurement;
mod memory;
mod overlap;
mod run;
mod scenes;
mod turns;

pub use job::{BenchError, Job};
pub use measurement::{Figure, Measurement};
pub use run::measure;
pub use scenes::Scene;
pub use turns::{serve, take_turns};
