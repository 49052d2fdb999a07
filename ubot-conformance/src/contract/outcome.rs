//! How a check ends, and what a failure tells the author.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a check, or a part of one, gives. `?` ends the check at the first fault.
pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// Why a check did not pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Stop {
    Failed(Box<Failure>),
    /// The check applies but could prove nothing, for this reason.
    NotRun(String),
}

/// A broken rule. The texts may quote the backend, so reports must escape them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// Usually the check's own rule, but an error from `step` breaks CALL-9 in any check.
    pub(crate) rule: String,
    /// What the kit did, in whole sentences.
    pub(crate) scene: String,
    /// The part of `scene` that says which of the check's cases failed. It may be empty.
    pub(crate) case: String,
    /// The right value with its tolerance, such as `z = 1.500 ± 0.040 m`.
    pub(crate) expected: String,
    pub(crate) observed: String,
    /// The likely mistake.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cause: Option<String>,
    /// Whether the cause reproduces the observed numbers, or is only the check's guess.
    pub(crate) is_measured: bool,
    /// Whether the check found the cause by experiments of its own, so that it needs no others.
    pub(crate) is_examined: bool,
    /// The solver of the failing case, by its order of creation. Experiments restate its scene.
    pub(crate) solver: Option<usize>,
    /// What the backend itself said in the failing case.
    pub(crate) statements: Vec<Statement>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) drawing: Option<Drawing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) plot: Option<Plot>,
}

impl Failure {
    pub(crate) fn new(
        rule: &str,
        scene: impl Into<String>,
        expected: impl Into<String>,
        observed: impl Into<String>,
    ) -> Self {
        Self {
            rule: rule.to_owned(),
            scene: scene.into(),
            case: String::new(),
            expected: expected.into(),
            observed: observed.into(),
            cause: None,
            is_measured: false,
            is_examined: false,
            solver: None,
            statements: Vec::new(),
            drawing: None,
            plot: None,
        }
    }

    pub(crate) fn because(mut self, cause: impl Into<String>) -> Self {
        self.cause = Some(cause.into());
        self
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
    }
}

/// An error that the backend returned, or a note in one of its scene reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) text: String,
    /// How often it was made.
    pub(crate) count: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum StatementKind {
    /// From the callback of this name.
    Error(String),
    Skipped,
    Approximated,
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" (", self.text)?;
        match &self.kind {
            StatementKind::Error(callback) => write!(f, "an error from `{callback}`")?,
            StatementKind::Skipped => f.write_str("on a scene body that it skipped")?,
            StatementKind::Approximated => f.write_str("on a scene body that it approximated")?,
        }
        match self.count {
            1 => f.write_str(")"),
            count => write!(f, ", {count} times)"),
        }
    }
}

/// Stands for the rule of the running check, until the check fills that in.
pub(crate) const THIS_RULE: &str = "";

/// Adds to a failure of the running check's own rule. Any other outcome passes through untouched,
/// since what the check suspects does not explain an error from a callback or a broken state.
pub(crate) trait Because: Sized {
    fn amend(self, change: impl FnOnce(&mut Failure)) -> Self;

    /// Sets the check's guess at the cause. An experiment can overrule it.
    fn because(self, cause: impl Into<String>) -> Self {
        self.amend(|failure| (failure.cause, failure.is_measured) = (Some(cause.into()), false))
    }

    /// Sets a cause that reproduces the observed numbers. Reports prefer it to any guess.
    fn measured(self, cause: impl Into<String>) -> Self {
        self.amend(|failure| (failure.cause, failure.is_measured) = (Some(cause.into()), true))
    }

    /// Gives a cause, if one is known and the failure has none yet.
    fn or_because(self, cause: Option<impl Into<String>>) -> Self {
        self.amend(|failure| failure.cause = failure.cause.take().or(cause.map(Into::into)))
    }

    fn without_cause(self) -> Self {
        self.amend(|failure| (failure.cause, failure.is_measured) = (None, false))
    }

    fn blaming(self, rule: &str) -> Self {
        self.amend(|failure| failure.rule = rule.to_owned())
    }

    /// Makes any failure one of the running check's own rule, for calls that other rules do not
    /// cover.
    fn blaming_only_this_rule(self) -> Self;
}

impl<T> Because for Outcome<T> {
    fn amend(mut self, change: impl FnOnce(&mut Failure)) -> Self {
        if let Err(Stop::Failed(failure)) = &mut self
            && failure.rule == THIS_RULE
        {
            change(failure);
        }
        self
    }

    fn blaming_only_this_rule(mut self) -> Self {
        if let Err(Stop::Failed(failure)) = &mut self {
            failure.rule = THIS_RULE.to_owned();
        }
        self
    }
}

/// The scene seen along one world axis. Coordinates are finite, in metres, the second one up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Drawing {
    /// The names of the horizontal and the vertical axis, such as `x` and `z`.
    pub(crate) axes: [String; 2],
    pub(crate) outlines: Vec<Outline>,
    /// Where the origin of the judged body went.
    pub(crate) path: Vec<[f64; 2]>,
}

/// A closed polygon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub(crate) kind: OutlineKind,
    pub(crate) points: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum OutlineKind {
    /// An own body, where the backend last reported it.
    Own,
    Static,
    Kinematic,
    /// Where the judged body should be.
    Expected,
}

/// One quantity against time. Points are finite `[seconds, value]` pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plot {
    /// The label of the vertical axis, such as `z (m)`.
    pub(crate) quantity: String,
    pub(crate) expected: Vec<[f64; 2]>,
    /// The edges of the band that passes. One is empty if the band has no limit on that side.
    pub(crate) lowest: Vec<[f64; 2]>,
    pub(crate) highest: Vec<[f64; 2]>,
    pub(crate) observed: Vec<[f64; 2]>,
}
