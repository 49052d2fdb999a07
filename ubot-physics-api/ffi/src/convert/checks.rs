//! How the loader exposes a backend's memory mistakes.

use ubot_physics_api::{BackendError, Settings};

/// Each is a freedom that the header gives to the host, and that an ordinary host does not use.
#[derive(Clone, Copy, Default)]
pub(crate) struct ArgumentChecks {
    /// Arrays are copied with a stride larger than their items.
    pub(crate) pad_arrays: bool,
    /// Arguments are copies, which are overwritten and freed when the call returns.
    pub(crate) poison_arguments: bool,
    /// Arguments are copies, and a `UbotBodyState` is as long as a later header might make it.
    pub(crate) enabled: bool,
}

impl ArgumentChecks {
    /// All checks but those that the world's settings turn off. Those settings are removed.
    pub(crate) fn take_from(settings: &mut Settings) -> Result<Self, BackendError> {
        let mut take = |key| {
            let value = settings.parse(key)?;
            settings.remove(key);
            Ok::<_, BackendError>(value.unwrap_or(true))
        };
        Ok(Self {
            pad_arrays: take("ubot.pad_arrays")?,
            poison_arguments: take("ubot.poison_arguments")?,
            enabled: true,
        })
    }
}
