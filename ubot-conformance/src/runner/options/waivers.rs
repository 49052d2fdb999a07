//! Which checks a waiver covers, and which it may.

use std::collections::BTreeMap;

use crate::checks::Check;
use crate::contract::Rule;
use crate::runner::selection::names_check;
use crate::text::names;

#[derive(Clone, Copy)]
pub(crate) struct Waiver<'a> {
    /// A check's whole name, or its name without the variant.
    pub(crate) name: &'a str,
    pub(crate) reason: &'a str,
}

/// The most specific waiver that names the check.
pub(super) fn find<'a>(waivers: &'a BTreeMap<String, String>, check: &Check) -> Option<Waiver<'a>> {
    // A prefix sorts before the longer name.
    let (name, reason) = waivers.iter().rfind(|(name, _)| names_check(name, check))?;
    refusal(check).is_none().then_some(Waiver { name, reason })
}

pub(super) fn validate(name: &str, reason: &str, catalogue: &[Check]) -> Result<(), String> {
    let named = catalogue.iter().filter(|check| names_check(name, check));
    // `None` sorts first, so one variant that can be waived is enough.
    match named.map(refusal).min() {
        None => Err(unknown(name, catalogue)),
        Some(Some(refusal)) => Err(refusal),
        Some(None) if reason.trim().is_empty() => Err("the waiver gives no reason.".to_owned()),
        Some(None) => Ok(()),
    }
}

/// Why the check cannot be waived, if it cannot.
fn refusal(check: &Check) -> Option<String> {
    if check.core {
        return Some("it is a core check, which every backend must pass.".to_owned());
    }
    let flag = check.witness?.name();
    Some(format!(
        "it is the witness of `{flag}`. Pass it, or do not declare the flag."
    ))
}

fn unknown(name: &str, catalogue: &[Check]) -> String {
    if let Some(Rule { name, .. }) = Rule::find(name) {
        return format!(
            "a waiver names one check, and this is a rule. `ubot-conformance explain {name}` \
             lists its checks."
        );
    }
    let known = catalogue.iter().map(|check| check.name.as_str());
    format!("there is no such check.{}", names::suggestion(name, known))
}
