//! Puts a fault's cause, and the evidence for it, into words.

use std::cmp::Reverse;

use super::findings::Strength;
use super::fold::{Fault, stem};
use super::inquiry::{Control, Inquiry};
use crate::checks::FIRST_DIFFERENCE;
use crate::contract::StatementKind;
use crate::lab::{number, vector};
use crate::report::{CheckOutcome, CheckReport};
use crate::subject::{PANIC_CALL, PANIC_CASE, Restatement, Survey};
use crate::text;

/// How many causes of folded failures are listed under their root.
const MOST_OTHER_CAUSES: usize = 2;

/// What a process prints when a C++ exception reaches the C interface's guard, or Rust's.
const FOREIGN_EXCEPTION: [&str; 2] = ["A C++ exception escaped", "cannot catch foreign exceptions"];

const SHARED_BETWEEN_SOLVERS: &str = "State is carried from one solver to the next, such as a global random generator, counter or \
     cache. A new process gives the same bits again, which rules out a race, an address and the clock.";

/// Sets the cause where the backend has stated it, in a scene report or in its last output.
pub(super) fn quote_the_backend(result: &mut CheckReport) {
    let Some(failure) = &mut result.failure else {
        if FOREIGN_EXCEPTION
            .iter()
            .any(|it| result.output.contains(it))
        {
            let cause = "A C++ exception escaped from the callback. Catch it there, and return `UBOT_FAULT`.";
            result.crash_cause = Some(cause.to_owned());
        } else {
            result.crash_cause = circumstances_of_a_panic(&result.output);
        }
        return;
    };
    let skipped = failure
        .statements
        .iter()
        .rfind(|it| it.kind == StatementKind::Skipped);
    // In the checks of SCENE-10 a backend is meant to skip bodies.
    if let Some(skipped) = skipped.filter(|_| failure.rule != "SCENE-10" && !failure.is_measured) {
        failure.cause = Some(format!(
            "The backend skipped a scene body, with the reason \"{}\". A report is no excuse for \
             breaking another rule (SCENE-10).",
            skipped.text
        ));
        failure.is_measured = true;
    }
}

/// Reads the lines that the kit prints while a panic unwinds.
fn circumstances_of_a_panic(output: &str) -> Option<String> {
    let after = |start: &str| output.lines().find_map(|line| line.strip_prefix(start));
    let case = after(PANIC_CASE).map(|case| format!(" {case}"));
    let call = after(PANIC_CALL)?;
    Some(format!(
        "The backend panics in `{call}`.{}",
        case.unwrap_or_default()
    ))
}

/// Adds the failing case to a cause that is only a guess, or stands in for a missing one.
pub(super) fn with_the_case(fault: &Fault, cause: Option<String>) -> Option<String> {
    let Some(failure) = &fault.result.failure else {
        return cause;
    };
    let is_known = fault.is_measured() || fault.strength() == Some(Strength::Names);
    let case = (!failure.case.is_empty() && !is_known)
        .then(|| format!("(In the failing case: {})", failure.case));
    let parts = Vec::from_iter(cause.into_iter().chain(case));
    (!parts.is_empty()).then(|| parts.join(" "))
}

/// The cause to show, and the lines of evidence under it.
pub(super) fn conclusion(fault: &Fault, followers: &[&Fault]) -> (Option<String>, Vec<String>) {
    let own = fault.result.cause();
    let no_inquiry = Inquiry::default();
    let inquiry = fault.inquiry.as_ref().unwrap_or(&no_inquiry);
    let mut evidence = evidence(inquiry);
    let blames_sleep = own.is_some_and(|it| {
        ["sleep", "wake", "woken"]
            .iter()
            .any(|word| it.contains(word))
    });
    if blames_sleep
        && inquiry.cures.is_empty()
        && inquiry.no_cures.contains(&Restatement::KeptAwake)
    {
        evidence.push(
            "It fails with every body kept awake too, which speaks against sleep.".to_owned(),
        );
    }
    if fault.rule() == "DET-1"
        && inquiry.control == Control::SameNumbers
        && inquiry.cures.is_empty()
    {
        let place = own.and_then(|it| it.split_inclusive(". ").next());
        let place = place.filter(|it| it.starts_with(FIRST_DIFFERENCE));
        let cause = format!("{}{SHARED_BETWEEN_SOLVERS}", place.unwrap_or_default());
        return (Some(cause), Vec::new());
    }
    // A failure that handed the root over to this one may have the better finding.
    let handed_over = followers.iter().find(|it| {
        let is_for_this_rule = it
            .finding
            .is_some_and(|it| it.rules.contains(&fault.rule()));
        is_for_this_rule
            && (it.rule() != fault.rule() || it.strength() == Some(Strength::Names))
            && fault
                .finding
                .is_none_or(|own| own.strength == Strength::Hints)
    });
    if let Some(other) = handed_over {
        let lines = other.inquiry.iter().flat_map(self::evidence).take(1);
        evidence.extend(lines.map(|line| format!("{line} That was in {}.", other.check.name)));
    }
    let Some(finding) = handed_over.copied().unwrap_or(fault).finding else {
        return (own.map(str::to_owned), evidence);
    };
    let found = Some(finding.cause);
    let parts = match (finding.strength, fault.is_measured()) {
        (Strength::Names, true) => [own, found],
        (Strength::Hints, true) if handed_over.is_some() => [found, own],
        // A change of scale cures no wrong factor, so the numbers have matched one by chance.
        (_, true) if !fault.is_examined() && finding.is_of_scale() => [found, None],
        (_, true) => [own, None],
        (Strength::Names, false) => [found, None],
        (Strength::Narrows, false) => [found, own],
        (Strength::Hints, false) => [own, found],
    };
    let parts: Vec<&str> = parts.into_iter().flatten().collect();
    (Some(parts.join(" ")), evidence)
}

fn evidence(inquiry: &Inquiry) -> Vec<String> {
    const BY_CHANCE: &str =
        "Look for a race, unset memory, the clock or an unseeded random generator.";
    let mut lines = Vec::new();
    match inquiry.control {
        Control::Passed => lines.push(format!("Run again, the check passes. {BY_CHANCE}")),
        Control::OtherNumbers => lines.push(format!(
            "Run again, it fails with other numbers. {BY_CHANCE}"
        )),
        Control::SameNumbers | Control::Unknown => {}
    }
    let survey = inquiry.survey.as_ref();
    if let Some(pivot) = survey.and_then(|survey| survey.pivot.as_ref()) {
        let identity = pivot.identity.as_ref().map(|it| format!(", which is {it}"));
        lines.push(format!(
            "Seen along its spin, the body turns about {} m{}. Its centre of mass, {}, is at {} m.",
            vector(pivot.observed.into()),
            identity.unwrap_or_default(),
            if pivot.is_given {
                "as given"
            } else {
                "from its shapes"
            },
            vector(pivot.expected.into()),
        ));
    }
    let cure = |cure: &Restatement| {
        let before = survey.and_then(|survey| value_before(*cure, survey));
        format!("with {}{}", cure.words(), before.unwrap_or_default())
    };
    let cures: Vec<String> = inquiry.cures.iter().map(cure).collect();
    if inquiry.is_marginal() {
        lines.push(format!(
            "It passes {}, so it is at the edge of its tolerance.",
            cures[0]
        ));
    } else if !cures.is_empty() {
        lines.push(format!("It passes {}.", cures.join(", or ")));
    } else if inquiry.no_cures.len() > 1 {
        lines.push(format!(
            "It still fails in {} other forms of its scene.",
            inquiry.no_cures.len()
        ));
    }
    lines
}

/// The value in the original scene that a change of scale has moved away from a limit.
fn value_before(cure: Restatement, survey: &Survey) -> Option<String> {
    let [least_mass, greatest_mass] = survey.mass.0?.map(number);
    let [least_moment, greatest_moment] = survey.moment.0?.map(number);
    let [least_size, greatest_size] = survey.size.0?.map(number);
    let [[_, speed], [_, spin], [step, _]] =
        [survey.speed.0?, survey.spin.0?, survey.step.0?].map(|it| it.map(number));
    let text = match cure {
        Restatement::Heavier => format!("the least were {least_mass} kg and {least_moment} kg·m²"),
        Restatement::Lighter => {
            format!("the greatest were {greatest_mass} kg and {greatest_moment} kg·m²")
        }
        Restatement::Larger => format!("the least half size was {least_size} m"),
        Restatement::Smaller => {
            format!("the greatest were a half size of {greatest_size} m and {speed} m/s")
        }
        Restatement::Slower => {
            format!("it had up to {speed} m/s and {spin} rad/s, at a step of {step} s")
        }
        _ => return None,
    };
    Some(format!(" ({text})"))
}

/// Which variants of the check pass, if some do.
pub(super) fn passing_variants(fault: &Fault, results: &[CheckReport]) -> Option<String> {
    let own_stem = stem(&fault.check.name);
    let variants = results
        .iter()
        .filter(|it| it.outcome == CheckOutcome::Passed && stem(&it.name) == own_stem);
    let names: Vec<&str> = variants
        .map(|it| it.name[own_stem.len()..].trim_start_matches(':'))
        .collect();
    (!names.is_empty()).then(|| format!("These variants of the check pass: {}.", names.join(", ")))
}

/// The other causes that the folded failures name: those of its rule first, then measured ones.
/// None is listed once the root's cause is known.
pub(super) fn other_causes(root: &Fault, shown: Option<&str>, followers: &[&Fault]) -> Vec<String> {
    let mut tally: Vec<(&Fault, &str, usize)> = Vec::new();
    if root.is_measured() || root.strength() == Some(Strength::Names) {
        return Vec::new();
    }
    // Almost any mistake also moves the end of some other rule's range.
    let counts = |fault: &&&Fault| {
        let is_own_range = fault.rule() == root.rule() && !fault.is_broad();
        fault.finding.is_none() && (!fault.is_examined() || is_own_range)
    };
    for fault in followers.iter().filter(counts) {
        let Some(cause) = fault
            .result
            .cause()
            .filter(|it| !shown.is_some_and(|shown| shown.contains(it)))
        else {
            continue;
        };
        match tally.iter_mut().find(|(_, known, _)| *known == cause) {
            Some((.., count)) => *count += 1,
            None => tally.push((fault, cause, 1)),
        }
    }
    tally.sort_by_key(|(fault, _, count)| {
        (
            fault.rule() != root.rule(),
            !fault.is_measured(),
            Reverse(*count),
        )
    });
    let line = |(fault, cause, count): &(&Fault, &str, usize)| {
        let verb = if *count == 1 { "suggests" } else { "suggest" };
        let checks = text::count(*count, "related failure");
        format!("{checks} ({}) {verb}: {cause}", fault.rule())
    };
    tally.iter().take(MOST_OTHER_CAUSES).map(line).collect()
}
