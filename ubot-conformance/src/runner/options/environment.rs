//! Options from `UBOT_CONFORMANCE_*` variables, since a test harness takes no flags of ours.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use super::Options;
use crate::Error;
use crate::isolation::validate_memory_limit;
use crate::report::ReportFiles;
use crate::text::{line, names};

const CONFIG: &str = "UBOT_CONFORMANCE_CONFIG";
const SET: &str = "UBOT_CONFORMANCE_SET";
const STRICT: &str = "UBOT_CONFORMANCE_STRICT";
const REQUIRE_EXTENSION: &str = "UBOT_CONFORMANCE_REQUIRE_EXTENSION";
const TIME_LIMIT: &str = "UBOT_CONFORMANCE_TIME_LIMIT";
const MEMORY_LIMIT: &str = "UBOT_CONFORMANCE_MEMORY_LIMIT";
const IN_PROCESS: &str = "UBOT_CONFORMANCE_IN_PROCESS";
const TRACE: &str = "UBOT_CONFORMANCE_TRACE";
pub(crate) const RECORD: &str = "UBOT_CONFORMANCE_RECORD";
const JSON: &str = "UBOT_CONFORMANCE_JSON";
const JUNIT: &str = "UBOT_CONFORMANCE_JUNIT";
const HTML: &str = "UBOT_CONFORMANCE_HTML";
pub(crate) const FUZZ: &str = "UBOT_CONFORMANCE_FUZZ";
pub(crate) const REPLAY: &str = "UBOT_CONFORMANCE_REPLAY";

const PREFIX: &str = "UBOT_CONFORMANCE_";

/// Every variable that `Suite::main` reads, with what the program takes in its place.
const VARIABLES: &[(&str, &str)] = &[
    (CONFIG, "--config"),
    (SET, "--set"),
    (STRICT, "--strict"),
    (REQUIRE_EXTENSION, "--require-extension"),
    (TIME_LIMIT, "--time-limit"),
    (MEMORY_LIMIT, "--memory-limit"),
    (IN_PROCESS, "--in-process"),
    (TRACE, "--trace"),
    (RECORD, "--record"),
    (JSON, "--json"),
    (JUNIT, "--junit"),
    (HTML, "--html"),
    (FUZZ, "the command `fuzz`"),
    (REPLAY, "the command `replay`"),
];

/// The variables that can change an outcome, so that a command to rerun a check must repeat them.
pub(crate) const OUTCOME_VARIABLES: [&str; 6] = [
    CONFIG,
    SET,
    STRICT,
    REQUIRE_EXTENSION,
    TIME_LIMIT,
    MEMORY_LIMIT,
];

impl Options {
    /// An empty variable counts as unset.
    pub(crate) fn from_environment() -> Self {
        let mut options = Self {
            config_file: path_variable(CONFIG),
            record: path_variable(RECORD),
            reports: ReportFiles {
                json: path_variable(JSON),
                junit: path_variable(JUNIT),
                html: path_variable(HTML),
            },
            ..Self::default()
        };
        options.problem = options.parse_variables().err();
        options
    }

    fn parse_variables(&mut self) -> Result<(), Error> {
        refuse_misspelt_variables()?;
        self.strict = parsed_variable(STRICT, parse_switch)?;
        self.in_process = parsed_variable(IN_PROCESS, parse_switch)?;
        self.trace = parsed_variable(TRACE, parse_switch)?;
        self.time_limit = parsed_variable(TIME_LIMIT, parse_seconds)?;
        self.memory_limit_mib = parsed_variable(MEMORY_LIMIT, parse_mebibytes)?;
        let settings = parsed_variable(SET, |text| {
            let pairs = text.split(';').filter(|pair| !pair.trim().is_empty());
            pairs.map(parse_setting).collect()
        })?;
        self.settings = settings.unwrap_or_default();
        if let Some(list) = parsed_variable(REQUIRE_EXTENSION, |text| Ok(text.to_owned()))? {
            self.require_extensions(&list)
                .map_err(|why| Error::new(format!("{REQUIRE_EXTENSION}: {why}")))?;
        }
        Ok(())
    }
}

fn known_variables() -> impl Iterator<Item = &'static str> {
    VARIABLES.iter().map(|(name, _)| *name)
}

/// The names of all variables that are set and that the kit does not know.
fn other_variables() -> impl Iterator<Item = String> {
    // Windows ignores the letter case of names.
    let is_same = |known: &str, name: &str| {
        known == name || (cfg!(windows) && known.eq_ignore_ascii_case(name))
    };
    env::vars_os()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, _)| name.to_string_lossy().into_owned())
        .filter(move |name| !known_variables().any(|known| is_same(known, name)))
}

/// The known variable that `name` is a typing slip away from.
fn misspelling_of(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_uppercase();
    known_variables().find(|known| {
        // Two edits turn a short word into any other.
        let most_edits = if known.len() - PREFIX.len() > 4 { 2 } else { 1 };
        name.len().abs_diff(known.len()) <= most_edits
            && strsim::osa_distance(&name, known) <= most_edits
    })
}

/// A gate in CI that is misspelt would otherwise be weaker than it looks.
fn refuse_misspelt_variables() -> Result<(), Error> {
    let misspelt = other_variables().find_map(|name| Some((misspelling_of(&name)?, name)));
    misspelt.map_or(Ok(()), |(known, name)| {
        Err(Error::new(format!(
            "{name} is set, but the kit does not read it. Did you mean {known}?"
        )))
    })
}

/// A warning for each variable that looks like the kit's and is not. It may be the user's own.
pub(crate) fn unknown_variables() -> impl Iterator<Item = String> {
    let looks_like_ours = |name: &String| {
        name.to_ascii_uppercase().starts_with(PREFIX) || misspelling_of(name).is_some()
    };
    other_variables().filter(looks_like_ours).map(|name| {
        let suggestion = names::suggestion(&name, known_variables());
        format!(
            "{} is set, but the kit does not read it.{suggestion}",
            line(&name)
        )
    })
}

/// A warning for each of the kit's variables that is set, for the program, which reads none.
pub(crate) fn unread_variables() -> impl Iterator<Item = String> {
    let set = VARIABLES
        .iter()
        .filter(|(name, _)| path_variable(name).is_some());
    set.map(|(name, instead)| {
        format!("{name} is set, but only `Suite::main` reads it. Here, use {instead}.")
    })
}

/// Parses `KEY=VALUE`. The value may hold further `=` signs.
pub(crate) fn parse_setting(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((key, value)) if !key.trim().is_empty() => Ok((key.trim().into(), value.into())),
        _ => Err("a setting is written KEY=VALUE, such as step_seconds=0.005".to_owned()),
    }
}

/// Parses a time above zero, in seconds.
pub(crate) fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok();
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "a time is a number of seconds above zero, such as 30 or 0.5".to_owned())
}

/// Parses a memory limit, in MiB.
pub(crate) fn parse_mebibytes(text: &str) -> Result<u64, String> {
    validate_memory_limit(text.trim().parse().unwrap_or(0))
}

fn parse_switch(text: &str) -> Result<bool, String> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err("a switch is 1 or 0".to_owned()),
    }
}

pub(crate) fn path_variable(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

pub(crate) fn parsed_variable<T>(
    variable: &str,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, Error> {
    let Some(value) = path_variable(variable) else {
        return Ok(None);
    };
    let text = value
        .to_str()
        .ok_or_else(|| "it must be Unicode".to_owned());
    let wrong = |why| Error::new(format!("{variable} is `{}`, but {why}", value.display()));
    text.and_then(parse).map(Some).map_err(wrong)
}
