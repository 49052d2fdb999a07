//! Options from `UBOT_CONFORMANCE_*` variables, since a test harness takes no flags of ours.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use super::Options;
use crate::Error;
use crate::report::ReportFiles;

const CONFIG: &str = "UBOT_CONFORMANCE_CONFIG";
const SET: &str = "UBOT_CONFORMANCE_SET";
const STRICT: &str = "UBOT_CONFORMANCE_STRICT";
const TIME_LIMIT: &str = "UBOT_CONFORMANCE_TIME_LIMIT";

/// The variables that can change an outcome, so that a command to rerun a check must repeat them.
pub(crate) const OUTCOME_VARIABLES: [&str; 4] = [CONFIG, SET, STRICT, TIME_LIMIT];

impl Options {
    /// An empty variable counts as unset.
    pub(crate) fn from_environment() -> Self {
        let mut options = Self {
            config_file: path_variable(CONFIG),
            reports: ReportFiles {
                json: path_variable("UBOT_CONFORMANCE_JSON"),
                junit: path_variable("UBOT_CONFORMANCE_JUNIT"),
                html: path_variable("UBOT_CONFORMANCE_HTML"),
            },
            ..Self::default()
        };
        options.problem = options.parse_variables().err();
        options
    }

    fn parse_variables(&mut self) -> Result<(), Error> {
        self.strict = parsed_variable(STRICT, parse_switch)?;
        self.in_process = parsed_variable("UBOT_CONFORMANCE_IN_PROCESS", parse_switch)?;
        self.trace = parsed_variable("UBOT_CONFORMANCE_TRACE", parse_switch)?;
        self.time_limit = parsed_variable(TIME_LIMIT, parse_seconds)?;
        let settings = parsed_variable(SET, |text| {
            let pairs = text.split(';').filter(|pair| !pair.trim().is_empty());
            pairs.map(parse_setting).collect()
        })?;
        self.settings = settings.unwrap_or_default();
        Ok(())
    }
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
