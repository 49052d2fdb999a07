//! What a run found, and the forms in which it is written.

mod causes;
mod check;
mod ending;
mod figures;
mod files;
mod html;
mod json;
mod junit;
mod outcomes;
mod terminal;
pub(crate) mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

pub(crate) use causes::{Experimenter, explain};
pub use check::{CheckOutcome, CheckReport};
pub(crate) use ending::Ending;
pub(crate) use files::{
    Format, ReportFiles, clear_recording, clear_report, write_recording, write_report,
};

use crate::contract::{Capability, Description};
use crate::text;

/// What a full run proves. It displays as in reports, such as `not-conformant`.
///
/// In a [strict](crate::Suite::strict) run, should checks count as must checks do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Every must check that applies has passed.
    Conformant,
    /// The same, but for failures that waivers excuse.
    ConformantWithWaivers,
    /// A must check has failed, crashed or timed out, and no waiver excuses it.
    NotConformant,
    /// None has failed, but one that applies could not run.
    Unproven,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Conformant => "conformant",
            Self::ConformantWithWaivers => "conformant-with-waivers",
            Self::NotConformant => "not-conformant",
            Self::Unproven => "unproven",
        })
    }
}

/// The result of a run. It displays as the summary that ends in the verdict, without colour.
#[derive(Clone, Debug)]
#[must_use = "a backend that fails is no error: look at the verdict"]
pub struct Report {
    pub(crate) verdict: Option<Verdict>,
    /// `None` if the factory died when it was asked.
    pub(crate) description: Option<Description>,
    pub(crate) strict: bool,
    pub(crate) required_extensions: BTreeSet<Capability>,
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) files: ReportFiles,
    pub(crate) started: SystemTime,
    pub(crate) seconds: f64,
    pub(crate) recording: Option<RecordingNote>,
    /// How to record a failed check, in the way that this run was started.
    pub(crate) recording_advice: String,
    /// What no check has tried to show.
    pub(crate) gaps: Vec<String>,
    pub(crate) checks: Vec<CheckReport>,
}

/// A recording that was written, and what it lacks.
#[derive(Clone, Debug)]
pub(crate) struct RecordingNote {
    pub(crate) path: PathBuf,
    pub(crate) warnings: Vec<String>,
}

impl Report {
    /// The verdict. A filtered run has none.
    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict
    }

    /// Whether the verdict is one of the two conformant ones. For a filtered run, whether every
    /// must check in it passed, was waived or is not declared.
    pub fn is_success(&self) -> bool {
        self.gaps.is_empty() && !self.checks.iter().any(CheckReport::fails_the_run)
    }

    /// The result of each check in the run, those that are not declared included.
    pub fn checks(&self) -> &[CheckReport] {
        &self.checks
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(!self.is_success()))
    }

    fn verdict_text(&self) -> String {
        let none = || "none (filtered run)".to_owned();
        self.verdict
            .map_or_else(none, |verdict| verdict.to_string())
    }

    fn backend(&self) -> &str {
        self.description
            .as_ref()
            .map_or("(unknown)", |description| &description.name)
    }

    /// The backend's name, safe to show.
    fn title(&self) -> String {
        text::line(self.backend())
    }

    fn stale_waivers(&self) -> impl Iterator<Item = &CheckReport> {
        self.checks.iter().filter(|check| check.has_stale_waiver())
    }

    /// How many checks ended in each way that any did, such as "310 passed, 2 warnings".
    fn tally(&self) -> String {
        let warnings = self
            .checks
            .iter()
            .filter(|check| check.is_warning())
            .count();
        let counts = CheckOutcome::ALL.into_iter().filter_map(|outcome| {
            let same = |check: &&CheckReport| check.outcome == outcome && !check.is_warning();
            let number = self.checks.iter().filter(same).count();
            let words = outcome.to_string().replace('-', " ");
            (number > 0 || outcome == CheckOutcome::Passed).then(|| format!("{number} {words}"))
        });
        let warnings = (warnings > 0).then(|| text::count(warnings, "warning"));
        counts.chain(warnings).collect::<Vec<_>>().join(", ")
    }

    /// What the run says of a flag. One that cannot be checked is never said to have passed. A flag
    /// of a backend's own model is checked only if an offered extension brings a witness for it.
    fn capability_status(&self, flag: Capability) -> &'static str {
        let witnesses = || {
            self.checks
                .iter()
                .filter(|check| check.witness == Some(flag))
        };
        if !self.description.as_ref().is_some_and(|d| d.declares(flag)) {
            "not-declared"
        } else if !flag.is_checked()
            && witnesses().all(|it| it.outcome == CheckOutcome::NotDeclared)
        {
            "unchecked"
        } else if witnesses().any(CheckReport::is_breach) {
            "failed"
        } else if witnesses().any(|check| check.outcome == CheckOutcome::Passed)
            && !witnesses().any(CheckReport::is_missing_proof)
        {
            "passed"
        } else {
            "unproven"
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&self.summary()).fmt(f)
    }
}
