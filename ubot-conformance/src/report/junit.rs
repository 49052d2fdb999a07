//! The JUnit report, which is red exactly when the run's exit status is.

use std::io;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{CheckOutcome, CheckReport, Report};
use crate::contract::Capability;
use crate::text::{line, lines};

pub(super) fn render(report: &Report) -> io::Result<String> {
    let time = Duration::from_secs_f64(report.seconds);
    let mut suite = TestSuite::new(report.title());
    suite
        .set_time(time)
        .add_property(("verdict", report.verdict_text().as_str()))
        .add_test_cases(report.checks.iter().map(case));
    for flag in Capability::ALL {
        let kind = if flag.is_extension() {
            "extension"
        } else {
            "capability"
        };
        let name = format!("{kind}.{}", flag.name());
        suite.add_property((name.as_str(), report.capability_status(flag)));
    }
    if !report.gaps.is_empty() {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_type("unproven")
            .set_message(report.gaps.join("; "));
        suite.add_test_case(TestCase::new("verdict", status));
    }
    let mut document = quick_junit::Report::new("ubot-conformance");
    document.set_time(time).add_test_suite(suite);
    let text = document.to_string().map_err(io::Error::other)?;
    // quick-junit always counts `skipped` on the root, where Jenkins' schema forbids it. The root
    // comes first, and holds no text from the backend.
    Ok(text.replacen(&format!(" skipped=\"{}\"", document.skipped), "", 1))
}

fn case(check: &CheckReport) -> TestCase {
    let mut status = match check.outcome {
        CheckOutcome::Passed => TestCaseStatus::success(),
        _ if !check.fails_the_run() => TestCaseStatus::skipped(),
        CheckOutcome::Crashed | CheckOutcome::TimedOut => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let headline = match (&check.waiver, check.outcome) {
        (Some(reason), CheckOutcome::Waived) => format!("waived: {}", line(reason)),
        _ if check.is_warning() => format!("warning: {}", check.headline()),
        _ => check.headline(),
    };
    status
        .set_type(check.outcome.to_string())
        .set_message(headline);
    if let (Some(message), Some(rerun)) = (&check.message, &check.rerun) {
        status.set_description(lines(&format!("{message}\nRerun: {rerun}")));
    }

    let mut case = TestCase::new(check.name.as_str(), status);
    case.set_classname(check.own_rule)
        .set_time(Duration::from_secs_f64(check.seconds));
    if !check.output.is_empty() {
        case.set_system_out(lines(&check.output));
    }
    case
}
