//! The text of the `explain` command.

use crate::Error;
use crate::checks::{self, Check};
use crate::contract::{Capability, HOST_RULES, HostRule, RULES, Rule};
use crate::runner::selection::names_check;
use crate::text::names;

/// What a rule says and which checks prove it, what a check does, or what a capability or an
/// extension promises. With no name, every rule.
pub fn explain(name: Option<&str>) -> Result<String, Error> {
    let catalogue = checks::catalogue();
    let Some(name) = name else {
        let rules = RULES.iter().map(statement);
        let rules = rules.chain(HOST_RULES.iter().map(host_statement));
        return Ok(rules.collect::<Vec<_>>().join("\n"));
    };
    if let Some(rule) = HostRule::find(name) {
        return Ok(host_statement(rule));
    }
    if let Some(rule) = Rule::find(name) {
        let checks = catalogue.iter().filter(|check| check.rules.contains(&rule));
        return Ok(format!(
            "{}\nChecks:\n{}",
            statement(rule),
            checks.map(entry).collect::<String>()
        ));
    }
    let named = || catalogue.iter().filter(|check| names_check(name, check));
    if named().next().is_some() {
        let mut rules: Vec<&Rule> = Vec::new();
        for rule in named().flat_map(|check| &check.rules) {
            if !rules.contains(rule) {
                rules.push(rule);
            }
        }
        let rules: Vec<String> = rules.into_iter().map(statement).collect();
        let heading = if named().count() == 1 {
            "Check"
        } else {
            "Checks"
        };
        let entries: String = named().map(entry).collect();
        return Ok(format!("{}\n{heading}:\n{entries}", rules.join("\n")));
    }
    let is_named = |flag: &Capability| flag.name().eq_ignore_ascii_case(name);
    if let Some(flag) = Capability::ALL.into_iter().find(is_named) {
        return Ok(duties(flag, &catalogue));
    }
    let rules = RULES.iter().map(|rule| rule.name);
    let rules = rules.chain(HOST_RULES.iter().map(|rule| rule.name));
    let checks = catalogue.iter().map(|check| check.name.as_str());
    let flags = Capability::ALL.map(Capability::name);
    let suggestion = names::suggestion(name, rules.chain(checks).chain(flags));
    Err(Error::new(format!(
        "there is no rule, check, capability or extension `{name}`.{suggestion}"
    )))
}

/// What a flag promises, the rules that it brings checks of, and its witnesses.
fn duties(flag: Capability, catalogue: &[Check]) -> String {
    let name = flag.name();
    let kind = if flag.is_extension() {
        "extension"
    } else {
        "capability"
    };
    let Some(promise) = flag.promise() else {
        let text = "A feature of the backend's own model. It is reported as unchecked";
        let Some(witness) = catalogue.iter().find(|check| check.witness == Some(flag)) else {
            return format!("{name} ({kind})\n{}", wrap(&format!("{text}."), "  "));
        };
        let others = witness.needs.iter().filter(|need| **need != flag);
        let others: Vec<&str> = others.map(|need| need.name()).collect();
        let text = format!(
            "{text}, unless the backend also has {}.",
            others.join(" and ")
        );
        return format!(
            "{name} ({kind})\n{}\nIts witness is then:\n{}",
            wrap(&text, "  "),
            entry(witness)
        );
    };
    let needing = || catalogue.iter().filter(|check| check.needs.contains(&flag));
    let rules = RULES
        .iter()
        .filter(|rule| needing().any(|check| check.rules[0] == *rule));
    let rules: Vec<&str> = rules.map(|rule| rule.name).collect();
    let witnesses = needing().filter(|check| check.witness == Some(flag));
    format!(
        "{name} ({kind})\n{}\nRules with checks that need it:\n{}\nPass these first:\n{}",
        wrap(promise, "  "),
        wrap(&rules.join(", "), "  "),
        witnesses.map(entry).collect::<String>()
    )
}

fn statement(rule: &Rule) -> String {
    let needs: Vec<&str> = rule.needs.iter().map(|need| need.name()).collect();
    let scope = match &needs[..] {
        [] if rule.is_core() => ", core".to_owned(),
        [] => String::new(),
        needs => format!(", with {}", needs.join(" and ")),
    };
    let not_checked = rule
        .not_checked
        .map(|part| wrap(&format!("Not checked: {part}"), "  "));
    let (level, text) = (rule.level.name(), wrap(rule.text, "  "));
    format!(
        "{} ({level}{scope})\n{text}{}",
        rule.name,
        not_checked.unwrap_or_default()
    )
}

fn host_statement(rule: &HostRule) -> String {
    format!("{} (binds the host)\n{}", rule.name, wrap(rule.text, "  "))
}

fn entry(check: &Check) -> String {
    format!("  {}\n{}", check.name, wrap(&check.description, "      "))
}

/// Breaks a paragraph into lines that fit a terminal of 100 columns.
fn wrap(paragraph: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| line.len() + word.len() < 100)
        {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n") + "\n"
}
