//! Settings as text.

use std::{collections::BTreeMap, fmt::Display, str::FromStr};

/// The world setting that asks any backend for a step length, in seconds. A backend may ignore it.
pub const STEP_SECONDS_SETTING: &str = "step_seconds";

/// Options for a backend. They are text, so that they cross the C ABI and the command line.
///
/// A backend ignores keys that it does not know. A bad value under one that it knows is an error.
///
/// ```
/// use ubot_physics_api::Settings;
///
/// let settings = Settings::new().with("substeps", 4);
/// assert_eq!(settings.parse::<u32>("substeps"), Ok(Some(4)));
/// assert_eq!(settings.parse::<u32>("threads"), Ok(None));
/// assert!(settings.parse::<bool>("substeps").is_err());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings(BTreeMap<String, String>);

/// A setting whose value does not parse.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("setting `{key}` has the bad value {value:?}: {reason}")]
#[non_exhaustive]
pub struct SettingError {
    /// The setting's key.
    pub key: String,
    /// Its value.
    pub value: String,
    /// What the parser said.
    pub reason: String,
}

impl Settings {
    /// No settings.
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Sets `key`, replacing its earlier value.
    pub fn set(&mut self, key: impl Into<String>, value: impl ToString) {
        self.0.insert(key.into(), value.to_string());
    }

    /// [`set`](Self::set), for chaining.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.set(key, value);
        self
    }

    /// Removes `key` and returns its value.
    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.0.remove(key)
    }

    /// The text under `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// The value under `key`, without white space at its ends, or `None` if there is no such key.
    ///
    /// # Errors
    ///
    /// The value is not a `T`. The error names the key and the value.
    pub fn parse<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>, SettingError> {
        let parse = |value: &str| {
            value.trim().parse().map_err(|error: T::Err| SettingError {
                key: key.to_owned(),
                value: value.to_owned(),
                reason: error.to_string(),
            })
        };
        self.get(key).map(parse).transpose()
    }

    /// Every key and value, sorted by key.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no key.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<String>, V: ToString> Extend<(K, V)> for Settings {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        for (key, value) in pairs {
            self.set(key, value);
        }
    }
}

impl<K: Into<String>, V: ToString> FromIterator<(K, V)> for Settings {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut settings = Self::new();
        settings.extend(pairs);
        settings
    }
}
