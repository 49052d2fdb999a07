//! What the `ubot-conformance` program needs from the kit.
//!
//! **This module is no part of the stable API.** It may change in any release, and the program
//! depends on this exact version of the kit.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use ubot_physics_api::BackendFactory;

use crate::checks::{self, Check};
use crate::rerun::Rerun;
use crate::rules::{RULES, Rule};
use crate::run::Run;
pub use crate::sequences::{Fuzz, Summary, replay};
use crate::{Error, Report, Suite, names, options, plain_text};

/// A suite whose backend is found or loaded only where it is used.
pub fn suite(
    load: impl Fn() -> Result<Arc<dyn BackendFactory>, String> + Send + Sync + 'static,
) -> Suite {
    Suite::loading(load)
}

/// Adds checks by their whole names, and filters for checks to leave out.
pub fn select(mut suite: Suite, checks: Vec<String>, skips: Vec<String>) -> Suite {
    suite.selection.checks.extend(checks);
    suite.selection.skips.extend(skips);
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

/// The summary of a report, with the escape codes of its colours.
pub fn summary(report: &Report) -> String {
    report.summary()
}

/// One line for each selected check, and whether it applies to the suite's backend.
pub fn list(suite: Suite) -> Result<String, Error> {
    let Suite {
        backend,
        options,
        selection,
    } = suite.serve_if_child();
    let run = Run::begin(backend, options, false, Rerun::of_caller())?;
    selection.validate(&run.catalogue)?;
    run.session.require_description()?;
    let line = |check: &Check| {
        let rules: Vec<&str> = check.rules.iter().map(|rule| rule.name).collect();
        let note = if run.is_not_declared(check) {
            "  (not declared)"
        } else {
            ""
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

/// What a rule says and which checks prove it, or what a check does. With no name, every rule.
pub fn explain(name: Option<&str>) -> Result<String, Error> {
    let catalogue = checks::catalogue();
    let Some(name) = name else {
        return Ok(RULES.iter().map(statement).collect::<Vec<_>>().join("\n"));
    };
    if let Some(rule) = Rule::find(name) {
        let checks = catalogue.iter().filter(|check| check.rules.contains(&rule));
        return Ok(format!(
            "{}\nChecks:\n{}",
            statement(rule),
            checks.map(entry).collect::<String>()
        ));
    }
    if let Some(check) = catalogue
        .iter()
        .find(|check| check.name.eq_ignore_ascii_case(name))
    {
        let rules: Vec<String> = check.rules.iter().copied().map(statement).collect();
        return Ok(format!("{}\nCheck:\n{}", rules.join("\n"), entry(check)));
    }
    let checks = catalogue.iter().map(|check| check.name.as_str());
    let suggestion = if name.contains(['_', ':']) {
        names::suggestion(name, checks)
    } else {
        names::suggestion(name, RULES.iter().map(|rule| rule.name))
    };
    Err(Error::new(format!(
        "there is no rule or check `{name}`.{suggestion}"
    )))
}

fn statement(rule: &Rule) -> String {
    let needs: Vec<&str> = rule.needs.iter().map(|need| need.name()).collect();
    let scope = match &needs[..] {
        [] if rule.is_core() => ", core".to_owned(),
        [] => String::new(),
        needs => format!(", with {}", needs.join(" and ")),
    };
    let not_checked = rule
        .not_checked
        .map(|part| wrap(&format!("Not checked: {part}"), "  "));
    let (level, text) = (rule.level.name(), wrap(rule.text, "  "));
    format!(
        "{} ({level}{scope})\n{text}{}",
        rule.name,
        not_checked.unwrap_or_default()
    )
}

fn entry(check: &Check) -> String {
    format!("  {}\n{}", check.name, wrap(&check.description, "      "))
}

/// Breaks a paragraph into lines that fit a terminal of 100 columns.
fn wrap(paragraph: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| line.len() + word.len() < 100)
        {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n") + "\n"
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
    plain_text::lines(text)
}
