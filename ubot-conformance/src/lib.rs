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
//! [`Suite::run`] returns the [`Report`] to your own code, and [`bench`](mod@bench) measures speed.

pub mod bench;
mod checks;
mod contract;
#[cfg(test)]
mod contract_page;
mod dynamics;
mod error;
mod fuzz;
mod harness;
mod isolation;
mod lab;
#[doc(hidden)]
pub mod program;
mod random;
mod report;
mod runner;
mod snapshot;
mod subject;
mod suite;
mod text;

pub use error::Error;
pub use report::{CheckOutcome, CheckReport, Report, Verdict};
pub use subject::Probe;
pub use suite::Suite;
