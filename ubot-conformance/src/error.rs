//! The one error of the kit.

use crate::text;

/// Why a run could not be made or reported: a wrong option, a bad file, an unknown contract
/// version. A backend that breaks the contract is no error: that is in the [`Report`](crate::Report).
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", text::lines(.0))]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}
