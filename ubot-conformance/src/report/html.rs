//! The report as one page that needs no other file and runs no script.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{CheckOutcome, CheckReport, Report, Verdict, figures};
use crate::contract::{Capability, RULES, Rule};
use crate::text::{count, line, lines};

const STYLE: &str = include_str!("page.css");

/// Whatever a backend gets into the page, the browser is to load and run nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub(super) fn render(report: &Report) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (report.title()) ": " (report.verdict_text()) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (header(report))
                (flags(report, "Capabilities", &Capability::CAPABILITIES))
                (flags(report, "Extensions", &Capability::EXTENSIONS))
                (rules_at_a_glance(report))
                (faults(report, true))
                (missing_proof(report))
                (faults(report, false))
                (waivers(report))
                h2 { "Every rule and check" }
                @for rule in RULES { (rule_in_full(report, rule)) }
            }
        }
    };
    page.into_string()
}

fn header(report: &Report) -> Markup {
    let tone = match report.verdict {
        Some(Verdict::Conformant) => "passed",
        Some(Verdict::NotConformant) => "failed",
        Some(Verdict::ConformantWithWaivers) => "waived",
        _ => "unproven",
    };
    html! {
        header {
            h1 { bdi { (report.title()) } " " span.badge.(tone) { (report.verdict_text()) } }
            p { (report.tally()) }
            p.quiet {
                @if let Some(backend) = &report.description {
                    "Contract " (backend.contract_version()) " · "
                }
                "ubot-conformance " (env!("CARGO_PKG_VERSION")) " · "
                (format!("{:.1} s", report.seconds))
                @if report.strict { " · strict" }
                @for (key, value) in &report.settings { " · " code { (line(key)) "=" (line(value)) } }
            }
        }
    }
}

fn flags(report: &Report, heading: &str, flags: &[Capability]) -> Markup {
    html! {
        h2 { (heading) }
        div.chips {
            @for &flag in flags {
                @let status = report.capability_status(flag);
                span.chip.(status) title=[flag.promise()] { (flag.name()) small { (status) } }
            }
        }
    }
}

fn rules_at_a_glance(report: &Report) -> Markup {
    html! {
        h2 { "Rules" }
        table.glance {
            @for family in RULES.chunk_by(|a, b| a.family() == b.family()) {
                tr {
                    th { (family[0].family()) }
                    td { div.chips {
                        @for rule in family {
                            @let status = rule_status(report, rule);
                            a.chip.(status).(rule.level.name()) href={ "#" (rule.name) } title=(rule.text) {
                                (rule.name) small { (status) }
                            }
                        }
                    } }
                }
            }
        }
        p.quiet { "A dashed border marks a should rule." }
    }
}

fn checks_of<'a>(report: &'a Report, rule: &'a Rule) -> impl Iterator<Item = &'a CheckReport> {
    report
        .checks
        .iter()
        .filter(|check| check.rules.contains(&rule.name))
}

/// The worst that any of the rule's checks shows.
fn rule_status(report: &Report, rule: &Rule) -> &'static str {
    const WORST_FIRST: [&str; 5] = ["failed", "unproven", "warning", "waived", "passed"];
    let statuses: Vec<&str> = checks_of(report, rule).map(tone).collect();
    let worst = WORST_FIRST
        .into_iter()
        .find(|status| statuses.contains(status));
    worst.unwrap_or(if rule.is_core() {
        "unproven"
    } else {
        "not-declared"
    })
}

fn tone(check: &CheckReport) -> &'static str {
    match check.outcome {
        CheckOutcome::Passed => "passed",
        CheckOutcome::NotDeclared => "not-declared",
        CheckOutcome::NotRun => "unproven",
        CheckOutcome::Waived => "waived",
        _ if check.is_binding => "failed",
        _ => "warning",
    }
}

fn faults(report: &Report, binding: bool) -> Markup {
    let roots = report.roots(binding);
    html! {
        @if !roots.is_empty() { h2 { @if binding { "Failures" } @else { "Warnings" } } }
        @if binding && !roots.is_empty() { p.quiet { (report.recording_advice) } }
        @for root in roots {
            article.(tone(root)) {
                (story(root))
                @let consequences = report.consequences(root);
                @if !consequences.is_empty() {
                    details {
                        summary { "Probably also the cause in " (count(consequences.len(), "more check")) }
                        @for check in consequences { article.(tone(check)) { (story(check)) } }
                    }
                }
            }
        }
    }
}

/// All that is known of a check that did not pass.
fn story(check: &CheckReport) -> Markup {
    html! {
        h3 id=(check.name) {
            span.badge.(tone(check)) { (check.outcome) } " "
            a href={ "#" (check.rules[0]) } { (check.rules[0]) } " " code { (check.name) }
        }
        @match &check.failure {
            None => p.text { (lines(check.message().unwrap_or_default())) },
            Some(failure) => {
                p.text { (lines(&failure.scene)) }
                dl {
                    dt { "Expected" } dd.text { (lines(&failure.expected)) }
                    dt { "Observed" } dd.text { (lines(&failure.observed)) }
                    @if let Some(cause) = &failure.cause {
                        dt { "Likely cause" } dd.text { strong { (lines(cause)) } }
                    }
                    @for evidence in &check.evidence {
                        dt { "Evidence" } dd.text { (lines(evidence)) }
                    }
                    @for statement in &failure.statements {
                        dt { "The backend said" } dd.text { (lines(&statement.to_string())) }
                    }
                }
                @if let Some(note) = &check.note { pre { (lines(note)) } }
                div.figures {
                    @if let Some(drawing) = &failure.drawing { (figures::drawing(drawing)) }
                    @if let Some(plot) = &failure.plot { (figures::plot(plot)) }
                }
            }
        }
        @if let Some(reason) = &check.waiver {
            p.text {
                @if check.outcome == CheckOutcome::Waived { "Waived: " } @else { "Its waiver does not apply: " }
                (lines(reason))
            }
        }
        @if !check.output.is_empty() { p.quiet { "The end of its output" } pre { (lines(&check.output)) } }
        @if let Some(rerun) = &check.rerun { pre.command { (line(rerun)) } }
    }
}

fn missing_proof(report: &Report) -> Markup {
    let groups = report.not_run();
    html! {
        @if !(groups.is_empty() && report.gaps.is_empty()) { h2 { "Not proven" } }
        @for gap in &report.gaps { article.unproven { p { (gap) } } }
        @for group in groups {
            article.unproven {
                p.text { (lines(group[0].message().unwrap_or_default())) }
                details {
                    summary { (count(group.len(), "check")) " not run" }
                    ul { @for check in group { li id=(check.name) { code { (check.name) } } } }
                }
            }
        }
    }
}

fn waivers(report: &Report) -> Markup {
    let used = report
        .checks
        .iter()
        .filter(|check| check.outcome == CheckOutcome::Waived);
    let (used, stale): (Vec<_>, Vec<_>) = (used.collect(), report.stale_waivers().collect());
    html! {
        @if !(used.is_empty() && stale.is_empty()) { h2 { "Waivers" } }
        @for check in used { article.waived { (story(check)) } }
        @for check in stale {
            article.warning {
                p { "The waiver of " code { (check.name) } " is stale: the outcome is " (check.outcome) "." }
            }
        }
    }
}

fn rule_in_full(report: &Report, rule: &Rule) -> Markup {
    let status = rule_status(report, rule);
    html! {
        details.rule {
            summary { span.badge.(status) { (status) } " " strong { (rule.name) } " " span.quiet { (rule.level.name()) } }
            // A link to an element inside a closed `details` opens it.
            p id=(rule.name) { (with_code(rule.text)) }
            @if let Some(part) = rule.not_checked { p.quiet { "Not checked: " (with_code(part)) } }
            table {
                @for check in checks_of(report, rule) {
                    tr {
                        td { span.badge.(tone(check)) { (check.outcome) } }
                        td {
                            @if check.is_miss() {
                                a href={ "#" (check.name) } { code { (check.name) } }
                            } @else {
                                code { (check.name) }
                            }
                            div.quiet { (with_code(&check.description)) }
                        }
                    }
                }
            }
        }
    }
}

/// The kit's own texts put code in backticks.
fn with_code(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}
