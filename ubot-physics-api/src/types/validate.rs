//! The error and the checks that each input type's `validate()` is built from.

use std::fmt::Display;

use glam::{DQuat, DVec3};

use super::limits::*;

/// Input that is not legal. The message says which value, and what it must be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidInput(String);

impl InvalidInput {
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    #[cold]
    pub(crate) fn new(message: std::fmt::Arguments<'_>) -> Self {
        Self(message.to_string())
    }
}

/// Returns an [`InvalidInput`] with the message unless the condition holds. Write it so that NaN fails.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::types::validate::InvalidInput::new(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;

/// Checks a backend's name against FACTORY-1.
pub fn validate_backend_name(name: &str) -> Result<(), InvalidInput> {
    let length = name.chars().count();
    require!(
        (1..=MAX_NAME_CHARS).contains(&length),
        "a backend's name must have 1 to {MAX_NAME_CHARS} characters, but has {length}"
    );
    require!(
        !name.contains(char::is_control),
        "the backend name {name:?} must have no control character"
    );
    require!(
        name.trim() == name,
        "the backend name {name:?} must have no space at either end"
    );
    Ok(())
}

/// Checks a step length against CALL-1.
pub fn validate_step_seconds(seconds: f64) -> Result<(), InvalidInput> {
    require!(
        (MIN_STEP_SECONDS..=MAX_STEP_SECONDS).contains(&seconds),
        "step_seconds must be {MIN_STEP_SECONDS} to {MAX_STEP_SECONDS}, but is {seconds:?}"
    );
    Ok(())
}

#[inline]
pub(crate) fn finite(what: &str, vector: DVec3) -> Result<(), InvalidInput> {
    if vector.is_finite() {
        return Ok(());
    }
    Err(not_finite(what, vector))
}

/// Out of line, so that a caller need not copy the vector to the stack.
#[cold]
fn not_finite(what: &str, vector: DVec3) -> InvalidInput {
    InvalidInput::new(format_args!("{what} must be finite, but is {vector}"))
}

#[inline]
pub(crate) fn is_in_range(point: DVec3) -> bool {
    point.length_squared() <= MAX_DISTANCE * MAX_DISTANCE
}

#[inline]
pub(crate) fn is_unit(rotation: DQuat) -> bool {
    (rotation.length_squared() - 1.0).abs() <= 2.0 * UNIT_LENGTH_TOLERANCE
}

#[inline]
pub(crate) fn in_range(what: &str, point: DVec3) -> Result<(), InvalidInput> {
    if is_in_range(point) {
        return Ok(());
    }
    Err(out_of_range(what, point))
}

#[cold]
pub(crate) fn out_of_range(what: &str, point: DVec3) -> InvalidInput {
    finite(what, point).err().unwrap_or_else(|| {
        InvalidInput::new(format_args!(
            "{what} must lie within {MAX_DISTANCE:e} m of the origin, but is {:?} m",
            point.to_array()
        ))
    })
}

pub(crate) fn finite_time(what: &str, seconds: f64) -> Result<(), InvalidInput> {
    require!(
        seconds.is_finite(),
        "{what} must be finite, but is {seconds}"
    );
    Ok(())
}
