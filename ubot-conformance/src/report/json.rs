//! The JSON report. Within one format, keys are only ever added.

use std::collections::BTreeMap;
use std::io;
use std::time::UNIX_EPOCH;

use serde::Serialize;

use super::{CheckReport, Report};
use crate::contract::{Capability, Level};

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    backend: &'a str,
    verdict: String,
    contract_version: Option<String>,
    kit_version: &'static str,
    started_at_unix_seconds: u64,
    seconds: f64,
    strict: bool,
    settings: &'a BTreeMap<String, String>,
    capabilities: BTreeMap<&'static str, &'static str>,
    extensions: BTreeMap<&'static str, &'static str>,
    required_extensions: Vec<&'static str>,
    gaps: &'a [String],
    stale_waivers: Vec<&'a str>,
    checks: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    rules: &'a [&'static str],
    level: Level,
    outcome: String,
    description: &'a str,
    seconds: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    backend_said: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    evidence: &'a [String],
    /// Only those that the check has.
    #[serde(flatten)]
    texts: BTreeMap<&'static str, &'a str>,
}

pub(super) fn render(report: &Report) -> io::Result<String> {
    let status = |flag: Capability| (flag.name(), report.capability_status(flag));
    let document = Document {
        format: FORMAT,
        backend: report.backend(),
        verdict: report.verdict_text(),
        contract_version: report
            .description
            .as_ref()
            .map(|backend| backend.contract_version().to_string()),
        kit_version: env!("CARGO_PKG_VERSION"),
        started_at_unix_seconds: report
            .started
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs(),
        seconds: to_milliseconds(report.seconds),
        strict: report.strict,
        settings: &report.settings,
        capabilities: Capability::CAPABILITIES.map(status).into(),
        extensions: Capability::EXTENSIONS.map(status).into(),
        required_extensions: report
            .required_extensions
            .iter()
            .map(|flag| flag.name())
            .collect(),
        gaps: &report.gaps,
        stale_waivers: report.stale_waivers().map(CheckReport::name).collect(),
        checks: report.checks.iter().map(entry).collect(),
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

fn entry(check: &CheckReport) -> Entry<'_> {
    let failure = check.failure.as_ref();
    let texts = [
        ("message", check.message.as_ref()),
        ("scene", failure.map(|failure| &failure.scene)),
        ("expected", failure.map(|failure| &failure.expected)),
        ("observed", failure.map(|failure| &failure.observed)),
        (
            "cause",
            failure.map_or(&check.crash_cause, |it| &it.cause).as_ref(),
        ),
        ("callback", check.callback.as_ref()),
        (
            "output",
            Some(&check.output).filter(|output| !output.is_empty()),
        ),
        ("waiver", check.waiver.as_ref()),
        ("follows", check.follows.as_ref()),
        ("rerun", check.rerun.as_ref()),
    ];
    let statements = failure.iter().flat_map(|failure| &failure.statements);
    Entry {
        name: &check.name,
        rules: &check.rules,
        level: check.level,
        outcome: check.outcome.to_string(),
        description: &check.description,
        seconds: to_milliseconds(check.seconds),
        backend_said: statements.map(ToString::to_string).collect(),
        evidence: &check.evidence,
        texts: texts
            .into_iter()
            .filter_map(|(key, text)| Some((key, text?.as_str())))
            .collect(),
    }
}

fn to_milliseconds(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
