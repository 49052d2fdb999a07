//! The suite as named tests, for `cargo test` and nextest.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use libtest_mimic::{Arguments, ColorSetting, Completion, Failed, FormatSetting, Trial};

use crate::Error;
use crate::fuzz::{self, Mode};
use crate::isolation::harness_test_name;
use crate::report::{CheckOutcome, CheckReport};
use crate::runner::Plan;
use crate::runner::options::{self, Options};
use crate::runner::rerun::Rerun;
use crate::runner::run::Run;
use crate::runner::selection::Selection;
use crate::text;

pub(crate) fn main(mut plan: Plan) -> Result<ExitCode, Error> {
    // Inside a `#[test]` function the arguments are the standard harness's, and name that function.
    let (mut arguments, filters) = match harness_test_name() {
        Some(_) => Default::default(),
        None => parse_arguments(env::args_os()),
    };
    if arguments.test_threads == Some(0) {
        return Err(Error::new("--test-threads must be at least 1"));
    }
    let is_partial = plan.selection.is_filtered()
        || !filters.is_empty()
        || !arguments.skip.is_empty()
        || arguments.ignored
        || arguments.bench
        || arguments.list;
    plan.options = plan.options.under(Options::from_environment());
    if plan.options.problem.is_none() {
        for warning in options::unknown_variables() {
            let _ = writeln!(std::io::stderr(), "warning: {warning}");
        }
    }
    if let Some(mode) = Mode::from_environment()?.filter(|_| !arguments.list) {
        if plan.options.record.is_some() {
            return Err(Error::new(
                "a recording is of one check, and cannot be made while fuzzing or replaying",
            ));
        }
        return mode.run(plan);
    }
    let selection = &plan.selection;
    let run = Arc::new(Run::begin(
        plan.backend,
        plan.options,
        !is_partial,
        Rerun::of_harness(),
        fuzz::minimise_failure,
    )?);
    selection.validate(&run.catalogue)?;
    if run.session.is_in_process() {
        arguments.test_threads = Some(1);
    }

    let trials = trials(&run, selection, &filters, &mut arguments);
    if !arguments.list {
        let is_run = |trial: &Trial| !arguments.is_filtered_out(trial) && !arguments.bench;
        run.prepare_recording(|check| {
            trials
                .iter()
                .any(|it| it.name() == check.name && is_run(it))
        })?;
    }
    let conclusion = libtest_mimic::run(&arguments, trials);
    if arguments.list {
        return Ok(ExitCode::SUCCESS);
    }
    let report = run.finish()?;
    drop(run);
    report.write_files()?;

    let summary = report.summary();
    let color = match arguments.color {
        Some(ColorSetting::Always) => ColorChoice::Always,
        Some(ColorSetting::Never) => ColorChoice::Never,
        _ => ColorChoice::Auto,
    };
    // Nobody reads a closed stream, and the exit status still tells.
    let _ = match arguments.format {
        Some(FormatSetting::Json) => {
            AutoStream::new(std::io::stderr(), color).write_all(summary.as_bytes())
        }
        _ => AutoStream::new(std::io::stdout(), color).write_all(summary.as_bytes()),
    };
    Ok(if conclusion.has_failed() {
        ExitCode::FAILURE
    } else {
        report.exit_code()
    })
}

/// Parses the arguments of the standard test harness, and returns its filters in lower case.
/// libtest-mimic takes only one filter, and only the older spelling of `--no-capture`.
fn parse_arguments(mut words: impl Iterator<Item = OsString>) -> (Arguments, Vec<String>) {
    const TAKE_A_VALUE: [&str; 6] = [
        "--color",
        "--format",
        "--logfile",
        "--skip",
        "--test-threads",
        "-Z",
    ];
    let as_filter = |word: OsString| word.to_string_lossy().to_ascii_lowercase();
    let mut options: Vec<OsString> = words.next().into_iter().collect();
    let mut filters = Vec::new();
    while let Some(word) = words.next() {
        match &*word.to_string_lossy() {
            "--" => filters.extend(words.by_ref().map(as_filter)),
            // Neither does anything: each check's output is its own process's.
            "--no-capture" | "--nocapture" => {}
            option if TAKE_A_VALUE.contains(&option) => {
                options.push(word.clone());
                options.extend(words.next());
            }
            option if option.starts_with('-') => options.push(word.clone()),
            _ => filters.push(as_filter(word.clone())),
        }
    }
    (Arguments::from_iter(options), filters)
}

fn trials(
    run: &Arc<Run>,
    selection: &Selection,
    filters: &[String],
    arguments: &mut Arguments,
) -> Vec<Trial> {
    // The names of checks are in lower case.
    for name in &mut arguments.skip {
        name.make_ascii_lowercase();
    }
    // One filter is left to libtest-mimic, which then counts the tests that it leaves out.
    if let [filter] = filters {
        arguments.filter = Some(filter.clone());
    }
    let is_wanted = |name: &str| {
        let matches =
            |filter: &String| name == filter || (!arguments.exact && name.contains(filter));
        filters.len() < 2 || filters.iter().any(matches)
    };
    let in_full = arguments.format == Some(FormatSetting::Json);
    let selected = run
        .catalogue
        .iter()
        .enumerate()
        .filter(|(_, check)| selection.holds(check) && is_wanted(&check.name));
    let trials = selected.map(|(index, check)| {
        let shared = Arc::clone(run);
        // Skips are decided here, since nextest shows one that is decided later as a pass.
        let trial =
            Trial::ignorable_test(&check.name, move || complete(&shared.check(index), in_full))
                .with_ignored_flag(run.is_not_declared(check));
        if trial.has_ignored_flag() && !arguments.is_filtered_out(&trial) {
            // The harness will not call it, and the report is to hold it.
            run.check(index);
        }
        trial
    });
    trials.collect()
}

/// The summary has each failure in full, so a failed test gets one line. JSON output has no
/// summary, so it gets the whole message.
fn complete(result: &CheckReport, in_full: bool) -> Result<Completion, Failed> {
    let rule = result.rules[0];
    if result.outcome == CheckOutcome::Passed {
        Ok(Completion::Completed)
    } else if result.is_warning() {
        Ok(Completion::ignored_with(format!(
            "warning: {rule} is missed"
        )))
    } else if !result.fails_the_run() {
        Ok(Completion::ignored_with(result.outcome))
    } else if in_full {
        Err(format!(
            "{rule}: {}",
            text::lines(result.message().unwrap_or_default())
        )
        .into())
    } else {
        Err(format!("{rule} {}: {}", result.outcome, result.headline()).into())
    }
}
