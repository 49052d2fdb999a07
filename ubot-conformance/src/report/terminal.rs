//! The summary for a terminal: root causes first, the verdict last.

use anstyle::{AnsiColor, Style};

use super::{CheckOutcome, CheckReport, Report};
use crate::contract::{Capability, RULES};
use crate::text::{count, line, lines};

const BAD: Style = AnsiColor::Red.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BOLD: Style = Style::new().bold();

/// How many root causes are shown in full. More would scroll the first off the screen.
const MAX_IN_FULL: usize = 5;
/// How many entries a list of one-line entries has.
const MAX_IN_BRIEF: usize = 12;
const MAX_OUTPUT_LINES: usize = 8;
const MAX_OUTPUT_COLUMNS: usize = 200;

impl Report {
    /// The summary with its colours. The stream that prints it strips them off a terminal.
    pub(crate) fn summary(&self) -> String {
        let sections = [
            self.faults(true),
            self.missing_proof(),
            self.faults(false),
            vec![self.recording_lines()],
            self.waivers(),
        ];
        let sections = sections.into_iter().flatten().chain([self.closing()]);
        let sections: Vec<String> = sections.filter(|text| !text.is_empty()).collect();
        sections.join("\n")
    }

    /// Breaches, or warnings. A full run shows warnings in brief, and a rerun shows one in full.
    fn faults(&self, binding: bool) -> Vec<String> {
        let roots = self.roots(binding);
        let in_full = if binding || self.verdict.is_none() {
            MAX_IN_FULL
        } else {
            0
        };
        let (first, rest) = roots.split_at(in_full.min(roots.len()));
        let mut sections: Vec<String> = first.iter().map(|root| self.in_full(root)).collect();

        let mut brief = list(rest.iter().map(|root| {
            let more = match self.consequences(root).len() {
                0 => String::new(),
                number => format!(" (and {number} like it)"),
            };
            let cause = root.cause().map_or_else(String::new, |cause| {
                format!("  Likely cause: {}\n", line(cause))
            });
            format!("{}{more}\n  {}\n{cause}", root.heading(), root.headline())
        }));
        if let Some(rerun) = rest.first().and_then(|root| root.rerun.as_ref()) {
            brief += &format!("For the details of one, rerun it: {}\n", line(rerun));
        }
        sections.push(brief);
        sections
    }

    fn in_full(&self, root: &CheckReport) -> String {
        let mut text = root.in_full();
        let consequences = self.consequences(root);
        if let [first, rest @ ..] = &consequences[..] {
            let more = count(rest.len() + 1, "more check");
            let such = if rest.is_empty() { ":" } else { ", such as" };
            text += &format!("  Probably also the cause in {more}{such} {}\n", first.name);
        }
        // The link is a guess, so no broken rule goes unnamed.
        let is_broken = |rule: &&str| {
            let breaks_it = |check: &&CheckReport| check.is_binding && check.rules[0] == *rule;
            *rule != root.rules[0] && consequences.iter().any(breaks_it)
        };
        let rules = RULES.iter().map(|rule| rule.name);
        let rules: Vec<&str> = rules.filter(is_broken).collect();
        if !rules.is_empty() {
            text += &format!("  Also broken there: {}\n", rules.join(", "));
        }
        text
    }

    fn recording_lines(&self) -> String {
        let Some(recording) = &self.recording else {
            let has_fault = self.checks.iter().any(|check| check.outcome.is_fault());
            let advice = has_fault.then(|| format!("{}\n", self.recording_advice));
            return advice.unwrap_or_default();
        };
        let mut text = format!("Recording: {}\n", line(&recording.path.to_string_lossy()));
        for warning in &recording.warnings {
            text += &format!("  {DOUBTFUL}warning{DOUBTFUL:#}: {}\n", line(warning));
        }
        text
    }

    fn missing_proof(&self) -> Vec<String> {
        let not_run = self.not_run().into_iter().map(|group| {
            let shown = group
                .iter()
                .find(|check| check.is_binding)
                .unwrap_or(&group[0]);
            let more = match group.len() - 1 {
                0 => String::new(),
                number => format!(" (and {number} more)"),
            };
            format!(
                "{}{more}\n  {}\n{}",
                shown.heading(),
                shown.headline(),
                shown.rerun_line()
            )
        });
        let gaps = self
            .gaps
            .iter()
            .map(|gap| format!("{BAD}unproven{BAD:#}  {gap}\n"));
        vec![list(not_run), list(gaps)]
    }

    fn waivers(&self) -> Vec<String> {
        let used = self
            .checks
            .iter()
            .filter(|check| check.outcome == CheckOutcome::Waived);
        let used = used.map(|check| {
            let reason = line(check.waiver.as_deref().unwrap_or_default());
            format!(
                "{}\n  {}\n  Reason: {reason}\n",
                check.heading(),
                check.headline()
            )
        });
        let stale = self.stale_waivers().map(|check| {
            let (name, outcome) = (&check.name, check.outcome);
            format!("{DOUBTFUL}stale waiver{DOUBTFUL:#}  {name}: the outcome is {outcome}, so remove it\n")
        });
        vec![list(used), list(stale)]
    }

    fn closing(&self) -> String {
        let mut text = String::new();
        if self.checks.is_empty() {
            text += "No check matches the filter. `--list` gives their names.\n";
        }
        let offered = Capability::EXTENSIONS.into_iter().filter_map(|flag| {
            match self.capability_status(flag) {
                "not-declared" | "unchecked" => None,
                "passed" => Some(flag.name().to_owned()),
                status => Some(format!("{} ({status})", flag.name())),
            }
        });
        let offered: Vec<String> = offered.collect();
        if !offered.is_empty() && self.verdict.is_some() {
            text += &format!("Extensions: {}\n", offered.join(", "));
        }
        let unchecked = Capability::ALL
            .into_iter()
            .filter(|f| self.capability_status(*f) == "unchecked");
        let unchecked: Vec<&str> = unchecked.map(Capability::name).collect();
        if !unchecked.is_empty() && self.verdict.is_some() {
            text += &format!("Declared, and not checked: {}\n", unchecked.join(", "));
        }
        for path in self.files.paths() {
            let path = line(&path.to_string_lossy());
            text += &match self.verdict {
                Some(_) => format!("Report: {path}\n"),
                None => format!("Not written, as the run is filtered: {path}\n"),
            };
        }
        let style = match (self.is_success(), self.verdict) {
            (false, _) => BAD,
            (true, None) => BOLD,
            (true, Some(_)) => GOOD,
        };
        let (name, tally, seconds) = (self.title(), self.tally(), self.seconds);
        let strict = if self.strict { ", strict" } else { "" };
        text += &format!("backend {BOLD}{name}{BOLD:#}: {tally} ({seconds:.1} s{strict})\n");
        text + &format!("verdict: {style}{}{style:#}\n", self.verdict_text())
    }
}

impl CheckReport {
    fn heading(&self) -> String {
        let style = if self.fails_the_run() { BAD } else { DOUBTFUL };
        let label = if self.is_warning() {
            "warning".to_owned()
        } else {
            self.outcome.to_string()
        };
        format!(
            "{style}{label}{style:#}  {BOLD}{}{BOLD:#}  {}",
            self.rules[0], self.name
        )
    }

    /// All that is known of a check that did not pass, with its colours.
    pub(crate) fn in_full(&self) -> String {
        let mut text = self.heading() + "\n";
        for message in lines(self.message().unwrap_or_default()).lines() {
            text += &format!("  {message}\n");
        }
        if self.waiver.is_some() && self.outcome.is_fault() {
            text += "  Its waiver does not apply to a crash, a time-out or a broken core rule.\n";
        }
        let output = lines(&self.output);
        let output: Vec<&str> = output.lines().collect();
        if !output.is_empty() {
            text += "  The end of its output:\n";
        }
        for printed in &output[output.len().saturating_sub(MAX_OUTPUT_LINES)..] {
            text += &format!("  | {printed:.MAX_OUTPUT_COLUMNS$}\n");
        }
        text + &self.rerun_line()
    }

    fn rerun_line(&self) -> String {
        let rerun = self.rerun.as_deref();
        rerun.map_or_else(String::new, |rerun| format!("  Rerun: {}\n", line(rerun)))
    }
}

fn list(mut entries: impl Iterator<Item = String>) -> String {
    let text: String = entries.by_ref().take(MAX_IN_BRIEF).collect();
    match entries.count() {
        0 => text,
        more => format!("{text}... and {more} more, which the JSON and HTML reports list\n"),
    }
}
