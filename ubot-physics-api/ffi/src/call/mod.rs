//! How one call crosses the border. The core callbacks and every extension share this.
//!
//! | Direction | The solver | Its status and message |
//! |---|---|---|
//! | Rust calls C | [`ForeignSolver`] | [`Reply`] |
//! | C calls Rust | [`ExportedSolver`] | [`CallError`] |

mod collector;
mod exported;
mod foreign;
mod lock;
mod reply;
mod status;
mod unwind;

pub(crate) use collector::Collector;
pub(crate) use exported::{ExportedSolver, current_thread, serve};
pub(crate) use foreign::{ForeignSolver, required};
pub(crate) use lock::LibraryLock;
pub(crate) use reply::Reply;
pub(crate) use status::{CallError, catch_panic, write_status};
pub(crate) use unwind::abort_on_exception;
