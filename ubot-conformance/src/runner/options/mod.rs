//! What a run is told, from the configuration file, the builder and the environment.

mod environment;
mod file;
mod waivers;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use environment::{
    FUZZ, OUTCOME_VARIABLES, RECORD, REPLAY, parse_mebibytes, parse_seconds, parse_setting,
    parsed_variable, path_variable, unknown_variables, unread_variables,
};
pub(crate) use file::ProbeTable;
use ubot_physics_api::ext::Extensions;
use waivers::Waiver;

use crate::Error;
use crate::checks::Check;
use crate::contract::Capability;
use crate::isolation::validate_memory_limit;
use crate::report::ReportFiles;
use crate::text::{line, names};

/// The options of one source. Those that it does not set come from the sources below it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) config_file: Option<PathBuf>,
    pub(crate) strict: Option<bool>,
    pub(crate) in_process: Option<bool>,
    pub(crate) trace: Option<bool>,
    pub(crate) record: Option<PathBuf>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) memory_limit_mib: Option<u64>,
    pub(crate) settings: BTreeMap<String, String>,
    /// The reason for each name, which is in lower case. A name may leave out a check's variant.
    pub(crate) waivers: BTreeMap<String, String>,
    /// The extensions without which the run fails.
    pub(crate) required_extensions: BTreeSet<Capability>,
    pub(crate) probe: Option<ProbeTable>,
    pub(crate) reports: ReportFiles,
    /// An error in this source. It is reported later, after old report files have been removed.
    pub(crate) problem: Option<Error>,
}

impl Options {
    /// These options, overridden by those that `upper` sets.
    pub(crate) fn under(mut self, upper: Self) -> Self {
        self.settings.extend(upper.settings);
        self.waivers.extend(upper.waivers);
        self.required_extensions.extend(upper.required_extensions);
        Self {
            config_file: upper.config_file.or(self.config_file),
            strict: upper.strict.or(self.strict),
            in_process: upper.in_process.or(self.in_process),
            trace: upper.trace.or(self.trace),
            record: upper.record.or(self.record),
            time_limit: upper.time_limit.or(self.time_limit),
            memory_limit_mib: upper.memory_limit_mib.or(self.memory_limit_mib),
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

    /// Requires the extensions in a list with commas, and those that they need.
    pub(crate) fn require_extensions(&mut self, list: &str) -> Result<(), String> {
        for name in list.split(',').map(str::trim) {
            let Some(flag) = Extensions::from_name(&name.to_ascii_lowercase()) else {
                let suggestion = names::suggestion(name, Extensions::NAMES.iter().copied());
                return Err(format!(
                    "there is no extension `{}` to require.{suggestion} The extensions are {}.",
                    line(name),
                    Extensions::NAMES.join(", ")
                ));
            };
            let needed: Vec<&str> = flag.with_prerequisites().declared().collect();
            let flags = Capability::EXTENSIONS.into_iter();
            self.required_extensions
                .extend(flags.filter(|flag| needed.contains(&flag.name())));
        }
        Ok(())
    }

    /// The waiver that covers this check, if there is one.
    pub(crate) fn waiver_for(&self, check: &Check) -> Option<Waiver<'_>> {
        waivers::find(&self.waivers, check)
    }

    pub(crate) fn validate(&self, catalogue: &[Check]) -> Result<(), Error> {
        if let Some(problem) = &self.problem {
            return Err(problem.clone());
        }
        if self.time_limit.is_some_and(|limit| limit.is_zero()) {
            return Err(Error::new("the time limit must be above zero"));
        }
        if let Some(limit) = self.memory_limit_mib {
            validate_memory_limit(limit).map_err(Error::new)?;
        }
        for (name, reason) in &self.waivers {
            waivers::validate(name, reason, catalogue)
                .map_err(|why| Error::new(format!("cannot waive `{name}`: {why}")))?;
        }
        Ok(())
    }
}
