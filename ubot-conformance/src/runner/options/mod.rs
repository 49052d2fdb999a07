//! What a run is told, from the configuration file, the builder and the environment.

mod environment;
mod file;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use environment::{
    OUTCOME_VARIABLES, parse_seconds, parse_setting, parsed_variable, path_variable,
};
pub(crate) use file::ProbeTable;

use crate::Error;
use crate::checks::Check;
use crate::contract::Rule;
use crate::report::ReportFiles;
use crate::text::names;

/// The options of one source. What it leaves unsaid comes from the sources below it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) config_file: Option<PathBuf>,
    pub(crate) strict: Option<bool>,
    pub(crate) in_process: Option<bool>,
    pub(crate) trace: Option<bool>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) settings: BTreeMap<String, String>,
    /// The reason for each check's name, which is in lower case.
    pub(crate) waivers: BTreeMap<String, String>,
    pub(crate) probe: Option<ProbeTable>,
    pub(crate) reports: ReportFiles,
    /// A fault of this source. It waits here, so that old report files are removed in spite of it.
    pub(crate) problem: Option<Error>,
}

impl Options {
    /// These options, with `upper` deciding where both speak.
    pub(crate) fn under(mut self, upper: Self) -> Self {
        self.settings.extend(upper.settings);
        self.waivers.extend(upper.waivers);
        Self {
            config_file: upper.config_file.or(self.config_file),
            strict: upper.strict.or(self.strict),
            in_process: upper.in_process.or(self.in_process),
            trace: upper.trace.or(self.trace),
            time_limit: upper.time_limit.or(self.time_limit),
            probe: upper.probe.or(self.probe),
            reports: self.reports.under(upper.reports),
            problem: upper.problem.or(self.problem),
            ..self
        }
    }

    /// These options over those of the file that they name.
    pub(crate) fn over_file(self) -> Self {
        let Some(path) = &self.config_file else {
            return self;
        };
        let file = file::read(path).unwrap_or_else(|problem| Self {
            problem: Some(problem),
            ..Self::default()
        });
        file.under(self)
    }

    pub(crate) fn waive(&mut self, check: &str, reason: String) {
        let name = check.trim().to_ascii_lowercase();
        if self.waivers.insert(name, reason).is_some() {
            self.problem = Some(Error::new(format!("`{check}` is waived twice")));
        }
    }

    pub(crate) fn validate(&self, catalogue: &[Check]) -> Result<(), Error> {
        if let Some(problem) = &self.problem {
            return Err(problem.clone());
        }
        if self.time_limit.is_some_and(|limit| limit.is_zero()) {
            return Err(Error::new("the time limit must be above zero"));
        }
        for (name, reason) in &self.waivers {
            validate_waiver(name, reason, catalogue)
                .map_err(|why| Error::new(format!("cannot waive `{name}`: {why}")))?;
        }
        Ok(())
    }
}

fn validate_waiver(name: &str, reason: &str, catalogue: &[Check]) -> Result<(), String> {
    let Some(check) = catalogue
        .iter()
        .find(|check| check.name.eq_ignore_ascii_case(name))
    else {
        return Err(match Rule::find(name) {
            Some(Rule { name, .. }) => format!(
                "a waiver names one check, and this is a rule. `ubot-conformance explain {name}` \
                 lists its checks."
            ),
            None => {
                let known = catalogue.iter().map(|check| check.name.as_str());
                format!("there is no such check.{}", names::suggestion(name, known))
            }
        });
    };
    if check.core {
        return Err("it is a core check, which every backend must pass.".to_owned());
    }
    if let Some(flag) = check.witness {
        let flag = flag.name();
        return Err(format!(
            "it is the witness of `{flag}`. Pass it, or do not declare the flag."
        ));
    }
    if reason.trim().is_empty() {
        return Err("the waiver gives no reason.".to_owned());
    }
    Ok(())
}
