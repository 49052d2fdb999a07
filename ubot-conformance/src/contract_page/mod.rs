//! Writes `docs/contract.md` from the rule table and the catalogue, and tests that they agree.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use ubot_physics_api::ext::Extensions;

use crate::checks::{Check, catalogue};
use crate::contract::{Capability, HOST_RULES, RULES, Rule};
use crate::program::explain;

/// The page's fixed text, with a line `{{name}}` wherever a generated part goes.
const TEMPLATE: &str = include_str!("page.md");

const UPDATE: &str = "UBOT_UPDATE_DOCS";

fn code_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let quoted: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    quoted.join(", ")
}

/// A check's name without the part that tells generated checks apart, and that part.
fn split(check: &Check) -> (&str, Option<&str>) {
    match check.name.match_indices("::").nth(1) {
        Some((at, _)) => (&check.name[..at], Some(&check.name[at + 2..])),
        None => (&check.name, None),
    }
}

fn flags(flags: &[Capability], checks: &[Check]) -> String {
    let mut table = "| Flag | Promise | Witness |\n|---|---|---|\n".to_owned();
    for &flag in flags {
        let witnesses = || checks.iter().filter(|check| check.witness == Some(flag));
        let names = code_list(witnesses().map(|check| check.name.as_str()));
        let promise = flag
            .promise()
            .unwrap_or("A feature of the backend's own model.");
        let witnesses = match witnesses().next() {
            None => "None: reported as unchecked.".to_owned(),
            Some(_) if flag.is_checked() => names,
            Some(check) => {
                let others = check.needs.iter().filter(|need| **need != flag);
                let others = code_list(others.map(|need| need.name()));
                format!("With {others}: {names}. Otherwise reported as unchecked.")
            }
        };
        writeln!(table, "| `{}` | {promise} | {witnesses} |", flag.name()).unwrap();
    }
    table
}

fn rules(family: &str) -> String {
    let mut table = "| Rule | Level | |\n|---|---|---|\n".to_owned();
    for rule in RULES.iter().filter(|rule| rule.family() == family) {
        let scope = match rule.needs {
            [] if rule.is_core() => ", core".to_owned(),
            [] => String::new(),
            needs => format!(", with {}", code_list(needs.iter().map(|need| need.name()))),
        };
        writeln!(
            table,
            "| {} | {}{scope} | {} |",
            rule.name,
            rule.level.name(),
            rule.text
        )
        .unwrap();
    }
    table
}

fn host_rules() -> String {
    let mut table = "| Rule | |\n|---|---|\n".to_owned();
    for rule in HOST_RULES {
        writeln!(table, "| {} | {} |", rule.name, rule.text).unwrap();
    }
    table
}

fn checks_of<'a>(
    rule: &'static Rule,
    checks: &'a [Check],
) -> impl Iterator<Item = &'a Check> + Clone {
    checks
        .iter()
        .filter(move |check| check.rules.contains(&rule))
}

fn map(checks: &[Check]) -> String {
    let mut table = "| Rule | Check | Variants |\n|---|---|---|\n".to_owned();
    for rule in RULES {
        let (own, mut seen) = (checks_of(rule, checks).map(split), BTreeSet::new());
        for (stem, _) in own.clone().filter(|(stem, _)| seen.insert(*stem)) {
            let variants = own
                .clone()
                .filter_map(|(other, variant)| variant.filter(|_| other == stem));
            writeln!(
                table,
                "| {} | `{stem}` | {} |",
                rule.name,
                code_list(variants)
            )
            .unwrap();
        }
    }
    table
}

fn not_checked() -> String {
    let line = |rule: &Rule| Some(format!("- **{}.** {}\n", rule.name, rule.not_checked?));
    RULES.iter().filter_map(line).collect()
}

fn page() -> String {
    let checks = catalogue();
    let line = |line: &str| match line.strip_prefix("{{").and_then(|it| it.strip_suffix("}}")) {
        Some("capabilities") => flags(&Capability::CAPABILITIES, &checks),
        Some("extensions") => flags(&Capability::EXTENSIONS, &checks),
        Some("host") => host_rules(),
        Some("map") => map(&checks),
        Some("not checked") => not_checked(),
        Some(family) => rules(family),
        None => format!("{line}\n"),
    };
    TEMPLATE.lines().map(line).collect()
}

#[test]
fn contract_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/contract.md");
    if env::var_os(UPDATE).is_some() {
        fs::write(&path, page()).unwrap();
    }
    let saved = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(
        saved == page(),
        "docs/contract.md is stale: run this test again with {UPDATE}=1"
    );
}

#[test]
fn page_states_every_rule() {
    let page = page();
    for rule in RULES {
        assert!(page.contains(rule.text), "{} is not on the page", rule.name);
    }
}

#[test]
fn explain_states_every_host_rule() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let all = words(&explain(None).unwrap());
    for rule in HOST_RULES {
        let one = words(&explain(Some(&rule.name.to_lowercase())).unwrap());
        assert_eq!(one, format!("{} (binds the host) {}", rule.name, rule.text));
        assert!(all.contains(&one), "{}", rule.name);
    }
}

#[test]
fn every_rule_has_a_check_of_its_own() {
    let checks = catalogue();
    for rule in RULES {
        let own = || checks.iter().filter(|check| check.rules[0] == rule);
        assert!(own().next().is_some(), "{} has no check", rule.name);
        let binds_all = own().any(|check| check.needs.is_empty());
        assert!(
            binds_all || !rule.is_core(),
            "{} is not checked for every backend",
            rule.name
        );
    }
}

#[test]
fn every_checked_flag_has_a_witness_that_needs_no_other() {
    let checks = catalogue();
    for flag in Capability::ALL.into_iter().filter(|flag| flag.is_checked()) {
        let own = Extensions::from_name(flag.name())
            .unwrap_or_default()
            .with_prerequisites();
        let is_implied =
            |need: &Capability| *need == flag || own.declared().any(|it| it == need.name());
        let proves =
            |check: &Check| check.witness == Some(flag) && check.needs.iter().all(is_implied);
        assert!(checks.iter().any(proves), "{}", flag.name());
    }
}

#[test]
fn check_names_are_distinct_and_plain() {
    let mut seen = BTreeSet::new();
    for Check { name, .. } in catalogue() {
        let is_plain =
            |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "_:".contains(it);
        assert!(name.chars().all(is_plain), "{name}");
        assert!(seen.insert(name.clone()), "two checks are named {name}");
    }
}
