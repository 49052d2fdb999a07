//! One file for each extension: its trait on the watched solver, and its calls on the [`Monitor`].
//!
//! The watched solver names each callback in a crash, prints it in a trace, and keeps its errors
//! for the report. The monitor checks what has to hold of every answer.

#![deny(clippy::missing_trait_methods)]

mod body_inputs;
mod constraints;
mod contact_reports;
mod models;
mod pair_filter;
mod rays;
mod snapshots;

use std::ops::RangeInclusive;

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{BackendError, Solver};

use super::monitor::Monitor;
use crate::contract::{Failure, Outcome};

/// The lengths that pass for a unit normal, which an engine may get from an `f32` rotation.
const UNIT_NORMAL: RangeInclusive<f64> = 0.998..=1.002;

/// A body as failure messages name it.
pub(crate) fn body_name(body: BodyRef) -> String {
    match body {
        BodyRef::Own(handle) => format!("own body {}", handle.0),
        BodyRef::Scene(id) => format!("scene body {}", id.0),
        other => format!("{other:?}"),
    }
}

impl Monitor {
    /// Calls an offered extension, and returns its answer. `call` returns `None` if the accessor
    /// does, which breaks EXT-1.
    pub(crate) fn try_extension<T>(
        &mut self,
        callback: &str,
        call: impl FnOnce(&mut dyn Solver) -> Option<T>,
    ) -> Outcome<T> {
        self.call(callback, |solver| Ok(call(solver)))?
            .ok_or_else(|| {
                let expected =
                    format!("the accessor returns the trait of `{callback}`, which is offered");
                let cause = "The accessor is not implemented, a wrapper does not forward it, or it \
                         depends on the solver's state. Return `Some(self)`.";
                Failure::new("EXT-1", "", expected, "`None`")
                    .because(cause)
                    .into()
            })
    }

    /// Calls an offered extension with legal input, so that an error breaks `rule`.
    fn call_extension<T>(
        &mut self,
        rule: &str,
        callback: &str,
        call: impl FnOnce(&mut dyn Solver) -> Option<Result<T, BackendError>>,
    ) -> Outcome<T> {
        self.try_extension(callback, call)?.map_err(|error| {
            let expected = format!("`{callback}` succeeds, because its input is legal");
            Failure::new(rule, "", expected, format!("the error \"{error}\"")).into()
        })
    }
}
