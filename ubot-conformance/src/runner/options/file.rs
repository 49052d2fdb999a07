//! The configuration file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use toml::{Table, Value};

use super::{Options, parse_mebibytes, parse_seconds};
use crate::Error;
use crate::report::ReportFiles;
use crate::runner::text_file::{self, error_in};
use crate::subject::Probe;

const FORMAT: i64 = 1;

/// Room for a page of reasons on every check.
const MAX_BYTES: u64 = 1 << 20;

const TOP_LEVEL_KEYS: [&str; 5] = [
    "strict",
    "require_extensions",
    "in_process",
    "time_limit_seconds",
    "memory_limit_mib",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigFile {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    strict: Option<bool>,
    #[serde(default)]
    require_extensions: Vec<String>,
    in_process: Option<bool>,
    time_limit_seconds: Option<f64>,
    memory_limit_mib: Option<f64>,
    #[serde(default, deserialize_with = "settings_as_text")]
    settings: BTreeMap<String, String>,
    #[serde(default)]
    waivers: BTreeMap<String, String>,
    probe: Option<ProbeTable>,
    #[serde(default)]
    reports: ReportFiles,
}

/// The part of a [`Probe`] that can be written down.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct ProbeTable {
    underside: f64,
    velocity: Option<Vec<f64>>,
    #[serde(default)]
    names: Vec<String>,
    max_bodies: Option<usize>,
    #[serde(default, deserialize_with = "settings_as_text")]
    settings: BTreeMap<String, String>,
}

impl ProbeTable {
    pub(crate) fn to_probe(&self) -> Result<Probe, String> {
        let probe = match self.velocity.as_deref() {
            None => Probe::falling(self.underside),
            Some(&[x, y, z]) => Probe::driven(self.underside, [x, y, z].into()),
            Some(_) => return Err("the probe's velocity must have three numbers".to_owned()),
        };
        let probe = self
            .max_bodies
            .into_iter()
            .fold(probe, Probe::with_max_bodies);
        let probe = self.names.iter().fold(probe, Probe::with_name);
        let settings = self.settings.iter();
        let probe = settings.fold(probe, |probe, (key, value)| probe.with_setting(key, value));
        probe.validate()?;
        Ok(probe)
    }
}

pub(super) fn read(path: &Path) -> Result<Options, Error> {
    let text = text_file::read(path, MAX_BYTES)?;
    let file: ConfigFile = text_file::parse_toml(path, &text, FORMAT)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    file.into_options(folder)
        .map_err(|problem| error_in(path, &problem))
}

impl ConfigFile {
    fn into_options(self, folder: &Path) -> Result<Options, String> {
        let time_limit = self.time_limit_seconds.map(|seconds| {
            parse_seconds(&seconds.to_string())
                .map_err(|why| format!("time_limit_seconds is {seconds}, but {why}"))
        });
        let memory_limit = self.memory_limit_mib.map(|limit| {
            parse_mebibytes(&limit.to_string())
                .map_err(|why| format!("memory_limit_mib is {limit}, but {why}"))
        });
        if let Some(probe) = &self.probe {
            probe.to_probe()?;
        }
        let locate = |path: Option<PathBuf>| path.map(|path| in_folder(folder, &path)).transpose();
        let mut options = Options {
            strict: self.strict,
            in_process: self.in_process,
            time_limit: time_limit.transpose()?,
            memory_limit_mib: memory_limit.transpose()?,
            settings: self.settings,
            probe: self.probe,
            reports: ReportFiles {
                json: locate(self.reports.json)?,
                junit: locate(self.reports.junit)?,
                html: locate(self.reports.html)?,
            },
            ..Options::default()
        };
        for name in &self.require_extensions {
            options.require_extensions(name)?;
        }
        for (check, reason) in self.waivers {
            options.waive(&check, reason);
        }
        Ok(options)
    }
}

fn in_folder(folder: &Path, path: &Path) -> Result<PathBuf, String> {
    // "target\report.json" is valid TOML, and holds a carriage return.
    if path.to_string_lossy().contains(char::is_control) {
        return Err(format!(
            "the path {path:?} has a control character. Put a path with backslashes in single quotes."
        ));
    }
    Ok(folder.join(path))
}

/// Settings are text, but people write numbers bare, and TOML makes a table of a dotted key.
fn settings_as_text<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    let mut settings = BTreeMap::new();
    let mut pending: Vec<(String, Value)> = Table::deserialize(deserializer)?.into_iter().collect();
    while let Some((key, value)) = pending.pop() {
        let text = match value {
            Value::String(text) => text,
            // Written at the end of the file, it falls into the last table and would do nothing.
            _ if TOP_LEVEL_KEYS.contains(&key.as_str()) => {
                return Err(de::Error::custom(format!(
                    "put `{key}` above the first table, or quote its value if it is the backend's"
                )));
            }
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Boolean(switch) => switch.to_string(),
            Value::Table(table) => {
                let entries = table.into_iter();
                pending.extend(entries.map(|(inner, value)| (format!("{key}.{inner}"), value)));
                continue;
            }
            Value::Array(_) | Value::Datetime(_) => {
                let problem = format!("the setting `{key}` must be text, a number, true or false");
                return Err(de::Error::custom(problem));
            }
        };
        if settings.insert(key.clone(), text).is_some() {
            return Err(de::Error::custom(format!("`{key}` is set twice")));
        }
    }
    Ok(settings)
}
