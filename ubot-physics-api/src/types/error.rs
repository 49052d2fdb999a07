//! The error that a backend returns.

use std::{error::Error, fmt, ops::Deref};

/// Why a backend refused or failed, as text for the application's user.
///
/// Any type that implements [`Error`] converts into it, causes included, so `?` works in a backend:
///
/// ```
/// use ubot_physics_api::BackendError;
///
/// fn rotor_count(text: &str) -> Result<u32, BackendError> {
///     match text.parse()? {
///         0 => Err(BackendError::new("a multirotor needs a rotor")),
///         count => Ok(count),
///     }
/// }
/// assert_eq!(rotor_count("x").unwrap_err().message(), "invalid digit found in string");
/// ```
///
/// For what only prints, such as a `String` or a `Box<dyn Error>`, write
/// `.map_err(BackendError::new)`.
///
/// The conversion rules out implementing [`Error`] itself. It dereferences to one instead, and
/// converts into `Box<dyn Error>`.
#[derive(Clone, PartialEq, Eq)]
pub struct BackendError(Message);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
struct Message(String);

impl BackendError {
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Message(message.to_string()))
    }

    /// The message.
    pub fn message(&self) -> &str {
        &self.0.0
    }
}

impl<E: Error> From<E> for BackendError {
    fn from(error: E) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
            // Many errors already print their cause.
            let cause = cause.to_string();
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self(Message(message))
    }
}

impl From<BackendError> for Box<dyn Error + Send + Sync> {
    fn from(error: BackendError) -> Self {
        Box::new(error.0)
    }
}

impl From<BackendError> for Box<dyn Error> {
    fn from(error: BackendError) -> Self {
        Box::new(error.0)
    }
}

impl Deref for BackendError {
    type Target = dyn Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl fmt::Display for BackendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl fmt::Debug for BackendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BackendError")
            .field(&self.message())
            .finish()
    }
}
