//! Each rule of the verdict, on made-up checks.

use ubot_physics_api::{Capabilities, ContractVersion};

use super::*;
use crate::contract::Failure;
use crate::isolation::{Callback, Death};

const MUST: &str = "SHAPE-2";
const SHOULD: &str = "PHYS-1";
const CORE: &str = "CALL-1";

fn check(rule: &str) -> Check {
    Check::new(rule, "made::up", "", |_| Ok(()))
}

fn failure(rule: &str) -> Ending {
    Ending::Stopped(Failure::new(rule, "", "1", "2").into(), String::new())
}

fn death(kind: DeathKind) -> Ending {
    Ending::Died(Death::new(kind, Callback::Step.into(), String::new()))
}

fn not_run() -> Ending {
    Ending::Stopped(Stop::NotRun("no body".to_owned()), String::new())
}

fn waived() -> Terms {
    let waiver = Some("known".to_owned());
    Terms {
        waiver,
        ..Terms::default()
    }
}

fn strict() -> Terms {
    Terms {
        strict: true,
        ..Terms::default()
    }
}

fn verdict_of(check: &Check, ending: Ending, terms: &Terms) -> Verdict {
    decide(&[judge(check, ending, terms)], &[])
}

fn backend(capabilities: Capabilities) -> Description {
    Description::new("made-up", ContractVersion::V0_1, capabilities)
}

fn passed_core() -> Vec<CheckReport> {
    let core = RULES.iter().filter(|rule| rule.is_core());
    core.map(|rule| CheckReport::passed(&check(rule.name)))
        .collect()
}

#[test]
fn the_first_verdict_that_applies_is_given() {
    let must = check(MUST);
    let worst_first = [
        (
            judge(&must, failure(MUST), &Terms::default()),
            Verdict::NotConformant,
        ),
        (
            judge(&must, not_run(), &Terms::default()),
            Verdict::Unproven,
        ),
        (
            judge(&must, failure(MUST), &waived()),
            Verdict::ConformantWithWaivers,
        ),
        (
            judge(&must, Ending::Passed, &Terms::default()),
            Verdict::Conformant,
        ),
    ];
    for start in 0..worst_first.len() {
        let results: Vec<_> = worst_first[start..]
            .iter()
            .rev()
            .map(|(r, _)| r.clone())
            .collect();
        assert_eq!(decide(&results, &[]), worst_first[start].1);
    }
}

#[test]
fn a_check_that_is_not_declared_is_harmless() {
    let skipped = Ending::NotDeclared(vec![Capability::Contacts]);
    assert_eq!(
        verdict_of(&check(MUST), skipped, &strict()),
        Verdict::Conformant
    );
}

#[test]
fn a_should_rule_counts_only_when_strict() {
    let should = check(SHOULD);
    assert!(judge(&should, failure(SHOULD), &Terms::default()).is_warning());
    for (ending, when_strict) in [
        (failure(SHOULD), Verdict::NotConformant),
        (death(DeathKind::TooSlow), Verdict::NotConformant),
        (not_run(), Verdict::Unproven),
    ] {
        assert_eq!(
            verdict_of(&should, ending.clone(), &Terms::default()),
            Verdict::Conformant
        );
        assert_eq!(verdict_of(&should, ending, &strict()), when_strict);
    }
}

#[test]
fn a_crash_a_hang_or_an_error_in_a_should_check_breaks_call_9() {
    for ending in [
        death(DeathKind::Crashed),
        death(DeathKind::Hung),
        failure("CALL-9"),
    ] {
        let result = judge(&check(SHOULD), ending, &waived());
        assert_eq!(
            (result.rules(), result.level),
            (&["CALL-9", SHOULD][..], Level::Must)
        );
        assert_eq!(decide(&[result], &[]), Verdict::NotConformant);
    }
}

#[test]
fn a_crash_on_illegal_input_only_warns_but_a_broken_must_rule_counts() {
    let check = check("CALL-11").beyond_the_must_rules();
    let result = judge(&check, death(DeathKind::Crashed), &Terms::default());
    assert!(result.is_warning());
    assert_eq!(result.outcome, CheckOutcome::Crashed);
    assert!(!death_is_breach(&check, &Terms::default()) && death_is_breach(&check, &strict()));
    assert!(judge(&check, failure("CALL-2"), &Terms::default()).is_breach());
}

#[test]
fn no_waiver_covers_the_core_a_witness_a_death_or_a_check_that_did_not_run() {
    let witness = check(MUST).witness_of(Capability::Contacts);
    for (check, ending, verdict) in [
        (&check(CORE), failure(CORE), Verdict::NotConformant),
        (&check(MUST), failure(CORE), Verdict::NotConformant),
        (&witness, failure(MUST), Verdict::NotConformant),
        (
            &check(MUST),
            death(DeathKind::Crashed),
            Verdict::NotConformant,
        ),
        (&check(MUST), death(DeathKind::Hung), Verdict::NotConformant),
        (
            &check(MUST),
            death(DeathKind::TooSlow),
            Verdict::NotConformant,
        ),
        (&check(MUST), not_run(), Verdict::Unproven),
    ] {
        assert_eq!(verdict_of(check, ending, &waived()), verdict);
    }
}

#[test]
fn a_waiver_that_is_not_needed_is_not_used() {
    assert_eq!(
        verdict_of(&check(MUST), Ending::Passed, &waived()),
        Verdict::Conformant
    );
}

#[test]
fn a_check_of_a_later_contract_only_warns() {
    let backend = backend(Capabilities::NONE);
    for (since, verdict) in [
        (ContractVersion::V0_1, Verdict::NotConformant),
        (ContractVersion::new(0, 2), Verdict::Conformant),
    ] {
        let mut check = check(CORE);
        check.since = since;
        let terms = Terms::new(&check, Some(&backend), true, None);
        assert_eq!(verdict_of(&check, failure(CORE), &terms), verdict);
        assert_eq!(
            verdict_of(&check, death(DeathKind::Crashed), &terms),
            verdict
        );
    }
}

#[test]
fn every_core_rule_needs_a_check_that_applies() {
    let mut results = passed_core();
    assert_eq!(results.len(), 4 + 10 + 2);
    assert_eq!(gaps(&results, None), [""; 0]);

    results[0].outcome = CheckOutcome::NotDeclared;
    let gaps = gaps(&results, None);
    assert_eq!(gaps, ["no check of the core rule FACTORY-1 applies"]);
    assert_eq!(decide(&results, &gaps), Verdict::Unproven);
}

#[test]
fn every_declared_flag_that_can_be_checked_needs_a_witness() {
    let backend = backend(Capabilities::NONE.with_contacts().with_cloth());
    let mut results = passed_core();
    assert_eq!(
        gaps(&results, Some(&backend)),
        ["no witness of `contacts` applies"]
    );

    results.push(CheckReport::passed(
        &check(MUST).witness_of(Capability::Contacts),
    ));
    assert_eq!(gaps(&results, Some(&backend)), [""; 0]);
}

/// nextest sees no verdict, so a gap must not be possible with the real checks.
#[test]
fn the_catalogue_leaves_no_gap_whatever_is_declared() {
    let catalogue = crate::checks::catalogue();
    for flag in Capabilities::NAMES {
        let declared = Capabilities::from_name(flag).unwrap();
        let applied = catalogue
            .iter()
            .filter(|check| check.missing(declared).is_empty());
        let results: Vec<_> = applied.map(CheckReport::passed).collect();
        assert_eq!(gaps(&results, Some(&backend(declared))), [""; 0]);
    }
}
