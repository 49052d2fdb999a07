//! The rules that bind a backend. Checks, reports, `explain` and `docs/contract.md` read them.

use serde::{Deserialize, Serialize};

use super::Capability;

/// How much a rule weighs. The stricter level sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    /// Decides the verdict.
    Must,
    /// Advice: a miss is a warning, unless the run is strict.
    Should,
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Must => "must",
            Self::Should => "should",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rule {
    pub(crate) name: &'static str,
    pub(crate) level: Level,
    /// The rule binds only a backend that declares all of these.
    pub(crate) needs: &'static [Capability],
    /// Plain text, but for `code` in backticks.
    pub(crate) text: &'static str,
    /// The rules that this one's checks take for granted. A breach of one explains their failure.
    pub(crate) rests_on: &'static [&'static str],
    /// The part of the rule that no check can see.
    pub(crate) not_checked: Option<&'static str>,
}

pub(super) const fn must(
    name: &'static str,
    needs: &'static [Capability],
    text: &'static str,
) -> Rule {
    Rule {
        name,
        level: Level::Must,
        needs,
        text,
        rests_on: &[],
        not_checked: None,
    }
}

pub(super) const fn should(
    name: &'static str,
    needs: &'static [Capability],
    text: &'static str,
) -> Rule {
    Rule {
        level: Level::Should,
        ..must(name, needs, text)
    }
}

impl Rule {
    pub(super) const fn resting_on(self, rests_on: &'static [&'static str]) -> Self {
        Self { rests_on, ..self }
    }

    pub(super) const fn but(self, not_checked: &'static str) -> Self {
        Self {
            not_checked: Some(not_checked),
            ..self
        }
    }

    /// The part of the name before the number, such as `SHAPE`.
    pub(crate) fn family(&self) -> &'static str {
        self.name.split('-').next().unwrap_or(self.name)
    }

    /// Whether every backend has to prove the rule, whatever it declares.
    pub(crate) fn is_core(&self) -> bool {
        self.level == Level::Must
            && self.needs.is_empty()
            && matches!(self.family(), "FACTORY" | "CALL" | "UNIT")
    }
}
