//! The result of one check.

use std::fmt;

use crate::checks::Check;
use crate::contract::{Capability, Failure, Level};
use crate::text::shortened;

/// How a check ended. It displays as in reports, such as `timed-out`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CheckOutcome {
    /// The backend did what the rule asks.
    Passed,
    /// It did something else.
    Failed,
    /// It panicked, was ended by a signal, ended the process, or passed the limit on memory or
    /// output.
    Crashed,
    /// It hung, or the check passed its time limit.
    TimedOut,
    /// The check needs a capability that the backend does not declare. This is harmless.
    NotDeclared,
    /// The check applies but could prove nothing.
    NotRun,
    /// The check failed, and a waiver excuses it.
    Waived,
}

impl CheckOutcome {
    pub(super) const ALL: [Self; 7] = [
        Self::Passed,
        Self::Failed,
        Self::Crashed,
        Self::TimedOut,
        Self::NotRun,
        Self::Waived,
        Self::NotDeclared,
    ];

    pub(super) fn is_fault(self) -> bool {
        matches!(self, Self::Failed | Self::Crashed | Self::TimedOut)
    }
}

impl fmt::Display for CheckOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Crashed => "crashed",
            Self::TimedOut => "timed-out",
            Self::NotDeclared => "not-declared",
            Self::NotRun => "not-run",
            Self::Waived => "waived",
        })
    }
}

/// The result of one check.
#[derive(Clone, Debug)]
pub struct CheckReport {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) rules: Vec<&'static str>,
    /// The first rule of the check itself, whichever rule the backend broke.
    pub(crate) own_rule: &'static str,
    pub(crate) level: Level,
    pub(crate) is_core: bool,
    pub(crate) witness: Option<Capability>,
    /// Whether it counts towards the verdict, or only warns.
    pub(crate) is_binding: bool,
    pub(crate) outcome: CheckOutcome,
    pub(crate) message: Option<String>,
    pub(crate) failure: Option<Failure>,
    /// The likely cause of a crash. That of a failure is in the failure.
    pub(crate) crash_cause: Option<String>,
    /// What experiments and related checks have shown, one sentence to a line.
    pub(crate) evidence: Vec<String>,
    /// What was found out after the check. The message ends with it.
    pub(crate) note: Option<String>,
    /// The callback in which the backend died.
    pub(crate) callback: Option<String>,
    /// The last that the backend printed, if it was at fault.
    pub(crate) output: String,
    /// The reason of the waiver that names this check, used or not.
    pub(crate) waiver: Option<String>,
    /// A more basic check whose fault probably is this one's too.
    pub(crate) follows: Option<String>,
    /// The place of its root among the roots, in the order of the report.
    pub(crate) rank: usize,
    pub(crate) rerun: Option<String>,
    pub(crate) seconds: f64,
}

impl CheckReport {
    /// The check's name, such as `factory::creates_a_solver`. It never changes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of the rules that the check proves, such as `UNIT-1`. If the backend broke a rule,
    /// that is the first, even where it is not the check's own.
    pub fn rules(&self) -> &[&str] {
        &self.rules
    }

    /// How the check ended.
    pub fn outcome(&self) -> CheckOutcome {
        self.outcome
    }

    /// Why the check did not pass, for people to read. The wording may change.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// Whether this result alone keeps the run from success. A warning does not.
    pub fn fails_the_run(&self) -> bool {
        self.is_breach() || self.is_missing_proof()
    }

    /// Whether the check failed, crashed or timed out without counting towards the verdict, as a
    /// should check does in a run that is not strict.
    pub fn is_warning(&self) -> bool {
        !self.is_binding && self.outcome.is_fault()
    }

    pub(crate) fn passed(check: &Check) -> Self {
        Self {
            name: check.name.clone(),
            description: check.description.clone(),
            rules: check.rules.iter().map(|rule| rule.name).collect(),
            own_rule: check.rules[0].name,
            level: check.level,
            is_core: check.core,
            witness: check.witness,
            is_binding: true,
            outcome: CheckOutcome::Passed,
            message: None,
            failure: None,
            crash_cause: None,
            evidence: Vec::new(),
            note: None,
            callback: None,
            output: String::new(),
            waiver: None,
            follows: None,
            rank: 0,
            rerun: None,
            seconds: 0.0,
        }
    }

    pub(crate) fn set_failure(&mut self, mut failure: Failure) {
        let texts = [
            &mut failure.scene,
            &mut failure.expected,
            &mut failure.observed,
        ];
        for text in texts.into_iter().chain(&mut failure.cause) {
            *text = shortened(text);
        }
        let Failure {
            scene,
            expected,
            observed,
            ..
        } = &failure;
        let cause = self.cause_lines(failure.cause.as_deref());
        let said = failure.statements.iter();
        let said: String = said.map(|it| format!("\nThe backend said: {it}")).collect();
        self.message = Some(format!(
            "{scene}\nExpected: {expected}\nObserved: {observed}{cause}{said}"
        ));
        self.outcome = CheckOutcome::Failed;
        self.failure = Some(failure);
    }

    pub(crate) fn cause(&self) -> Option<&str> {
        let of_the_failure = self.failure.as_ref().and_then(|it| it.cause.as_deref());
        of_the_failure.or(self.crash_cause.as_deref())
    }

    /// Writes the final cause of a fault, and the evidence for it, into the message.
    pub(super) fn conclude(&mut self, cause: Option<String>, evidence: Vec<String>) {
        self.evidence = evidence;
        let note = self.note.take();
        if let Some(failure) = self.failure.take() {
            self.set_failure(Failure { cause, ..failure });
            note.into_iter().for_each(|note| self.add_note(note));
            return;
        }
        let lines = self.cause_lines(cause.as_deref());
        self.note = Some(note.unwrap_or_default() + &lines).filter(|it| !it.is_empty());
        self.message.get_or_insert_default().push_str(&lines);
        self.crash_cause = cause;
    }

    /// Each line starts with its line break.
    fn cause_lines(&self, cause: Option<&str>) -> String {
        let cause = cause.map(|cause| format!("\nLikely cause: {cause}"));
        let evidence = self.evidence.iter().map(|it| format!("\nEvidence: {it}"));
        cause.into_iter().chain(evidence).collect()
    }

    pub(crate) fn add_note(&mut self, note: String) {
        if let Some(message) = &mut self.message {
            *message += &format!("\n{note}");
        }
        self.note = Some(note);
    }

    pub(crate) fn is_breach(&self) -> bool {
        self.is_binding && self.outcome.is_fault()
    }

    pub(crate) fn is_missing_proof(&self) -> bool {
        self.is_binding && self.outcome == CheckOutcome::NotRun
    }

    /// Whether the check applied and did not pass.
    pub(crate) fn is_miss(&self) -> bool {
        !matches!(
            self.outcome,
            CheckOutcome::Passed | CheckOutcome::NotDeclared
        )
    }

    pub(super) fn has_stale_waiver(&self) -> bool {
        self.waiver.is_some() && !self.is_miss()
    }

    /// The gist of the message, on one line.
    pub(crate) fn headline(&self) -> String {
        let text = match &self.failure {
            Some(failure) => format!(
                "expected {}; observed {}",
                failure.expected, failure.observed
            ),
            None => {
                let message = self.message().unwrap_or_default();
                let note = self.note.as_deref().unwrap_or_default();
                message
                    .strip_suffix(note)
                    .unwrap_or(message)
                    .trim_end()
                    .to_owned()
            }
        };
        crate::text::line(&text)
    }
}
