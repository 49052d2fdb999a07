//! What the `ubot-conformance` program needs from the kit.
//!
//! **This module is no part of the stable API.** It may change in any release, and the program
//! depends on this exact version of the kit.

mod explain;

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ubot_physics_api::BackendFactory;
use ubot_physics_api::ext::Model;

pub use self::explain::explain;
use crate::checks::Check;
use crate::fuzz;
pub use crate::fuzz::{Fuzz, Progress, Summary};
use crate::isolation;
use crate::runner::Plan;
use crate::runner::options;
use crate::runner::rerun::Rerun;
use crate::runner::run::Run;
use crate::text;
use crate::{Error, Report, Suite, report};

/// A suite whose backend is found or loaded only where it is used.
pub fn suite(
    load: impl Fn() -> Result<Arc<dyn BackendFactory>, String> + Send + Sync + 'static,
) -> Suite {
    Suite::loading(load)
}

/// Adds checks by their names, and filters for checks to leave out.
pub fn select(mut suite: Suite, checks: Vec<String>, skips: Vec<String>) -> Suite {
    suite.plan.selection.checks.extend(checks);
    suite.plan.selection.skips.extend(skips);
    suite
}

/// Runs the suite. `rerun` is the command that runs one check, but for that check's name, and
/// `progress` is told the number of checks after each of them.
pub fn run(
    suite: Suite,
    rerun: &[String],
    jobs: Option<NonZero<usize>>,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Report, Error> {
    suite.run_with(Rerun::from_words(rerun), jobs, progress)
}

impl Fuzz {
    /// Searches, and shrinks and saves what it finds.
    ///
    /// # Errors
    /// If one of the suite's options, or its configuration file, is wrong.
    pub fn run(
        &self,
        suite: Suite,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Summary, Error> {
        self.run_plan(suite.plan, progress)
    }
}

/// Plays the sequence in a replay file, in a process of its own unless the suite says otherwise.
///
/// # Errors
/// If the file cannot be read or holds no legal sequence, or one of the suite's options is wrong.
pub fn replay(suite: Suite, file: &Path) -> Result<Summary, Error> {
    fuzz::replay(suite.plan, file)
}

/// The summary of a report, with the escape codes of its colours.
pub fn summary(report: &Report) -> String {
    report.summary()
}

/// One line for each selected check, and whether it applies to the suite's backend.
pub fn list(suite: Suite) -> Result<String, Error> {
    let Plan {
        backend,
        options,
        selection,
    } = suite.plan.serve_if_child()?;
    let run = Run::begin(
        backend,
        options,
        false,
        Rerun::of_caller(),
        fuzz::minimise_failure,
    )?;
    selection.validate(&run.catalogue)?;
    run.session.require_description()?;
    let line = |check: &Check| {
        let rules: Vec<&str> = check.rules.iter().map(|rule| rule.name).collect();
        let missing = run.session.missing(check);
        let note = match missing.iter().find(|flag| flag.is_extension()) {
            Some(flag) => format!("  (not offered: {})", flag.name()),
            None if missing.is_empty() => String::new(),
            None => "  (not declared)".to_owned(),
        };
        format!(
            "{:<6}  {:<10}  {}{note}\n",
            check.level.name(),
            rules.join(","),
            check.name
        )
    };
    Ok(run
        .catalogue
        .iter()
        .filter(|check| selection.holds(check))
        .map(line)
        .collect())
}

/// Removes an earlier JSON report, and finds out now whether a new one can be written.
pub fn clear_report(path: &Path) -> Result<(), Error> {
    report::clear_report(path, report::Format::Json)
}

/// Writes a whole report, or leaves none.
pub fn write_report(path: &Path, text: &str) -> Result<(), Error> {
    report::write_report(path, text)
}

/// A warning for each `UBOT_CONFORMANCE_…` variable that is set, since the program reads none.
pub fn variable_warnings() -> Vec<String> {
    if isolation::is_child() {
        return Vec::new();
    }
    options::unread_variables()
        .chain(options::unknown_variables())
        .collect()
}

/// Parses a memory limit, in MiB.
pub fn parse_mebibytes(text: &str) -> Result<u64, String> {
    options::parse_mebibytes(text)
}

/// Parses `KEY=VALUE`.
pub fn parse_setting(text: &str) -> Result<(String, String), String> {
    options::parse_setting(text)
}

/// Parses a time above zero, in seconds.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    options::parse_seconds(text)
}

/// The text with its control characters spelled out, but for line breaks and tabs.
pub fn plain_text(text: &str) -> String {
    text::lines(text)
}

/// As [`Suite::robot`], but only the processes that need the model call `load`.
pub fn robot(
    suite: Suite,
    load: impl Fn() -> Result<Arc<Model>, String> + Send + Sync + 'static,
) -> Suite {
    suite.deferred_robot(Arc::new(load))
}
