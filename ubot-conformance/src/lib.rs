//! Generates the tests that prove a physics backend meets the contract.
//!
//! Give a backend's crate one test with no harness of its own:
//!
//! ```toml
//! [[test]]
//! name = "conformance"
//! harness = false
//! ```
//!
//! ```no_run
//! # use ubot_backend_reference::ReferenceFactory as MyFactory;
//! // tests/conformance.rs
//! fn main() -> std::process::ExitCode {
//!     ubot_conformance::Suite::new(MyFactory::default()).main()
//! }
//! ```
//!
//! `cargo test` and nextest then see one named test for each check. The backend's capabilities
//! decide which apply. Each runs in a process of its own, so a crash or a hang is that check's
//! outcome, and a full run ends in a [`Verdict`].
//!
//! [`Suite`] takes the options. A backend with a model of its own gives it a [`Probe`].
//! [`Suite::run`] gives the [`Report`] to your own code, and [`bench`](mod@bench) measures speed.

pub mod bench;
mod capability;
mod checks;
mod description;
mod error;
mod harness;
mod isolation;
mod job;
mod lab;
mod names;
mod options;
mod outcome;
mod plain_text;
mod probe;
#[doc(hidden)]
pub mod program;
mod random;
mod report;
mod rerun;
mod rules;
mod run;
mod selection;
mod sequences;
mod session;
mod snapshot;
mod subject;
mod suite;
mod text_file;
mod verdict;

pub use error::Error;
pub use probe::Probe;
pub use report::{CheckOutcome, CheckReport, Report, Verdict};
pub use suite::Suite;
