//! The contract's rules for the verdict: from how each check ended to what the run proves.

#[cfg(test)]
mod tests;

use crate::checks::Check;
use crate::contract::{Capability, Description, Level, RULES, Rule, Stop};
use crate::isolation::DeathKind;
use crate::report::{CheckOutcome, CheckReport, Ending, Verdict};
use crate::text::shortened;

/// The rule that a crash or a hang on legal input breaks, in any check.
const NO_CRASH_RULE: &str = "CALL-9";

/// The options and versions that decide how one check's ending counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms {
    strict: bool,
    /// The check came with a later contract than the backend's.
    is_later: bool,
    waiver: Option<String>,
}

impl Terms {
    pub(crate) fn new(
        check: &Check,
        backend: Option<&Description>,
        strict: bool,
        waiver: Option<String>,
    ) -> Self {
        Self {
            strict,
            is_later: backend.is_some_and(|b| check.since > b.contract_version()),
            waiver,
        }
    }
}

pub(crate) fn judge(check: &Check, ending: Ending, terms: &Terms) -> CheckReport {
    let mut result = CheckReport::passed(check);
    result.waiver.clone_from(&terms.waiver);
    let broken = record(&mut result, check, ending);
    if let Some(rule) = broken {
        // The broken rule goes first: it is the one that the author must read.
        result.rules.retain(|name| *name != rule.name);
        result.rules.insert(0, rule.name);
        result.level = result.level.min(rule.level);
    }
    if terms.is_later {
        result.level = Level::Should;
    }
    result.is_binding = !terms.is_later && (result.level == Level::Must || terms.strict);

    let is_waivable = !check.core && check.witness.is_none() && !broken.is_some_and(Rule::is_core);
    if result.outcome == CheckOutcome::Failed && result.waiver.is_some() && is_waivable {
        result.outcome = CheckOutcome::Waived;
    }
    result
}

/// Whether a crash or a hang in this check would make the backend not conformant.
pub(crate) fn death_is_breach(check: &Check, terms: &Terms) -> bool {
    !terms.is_later && (terms.strict || check.level == Level::Must || !check.sends_illegal_input)
}

/// Writes the ending into the result, and returns the rule that it broke.
fn record(result: &mut CheckReport, check: &Check, ending: Ending) -> Option<&'static Rule> {
    match ending {
        Ending::Passed => None,
        Ending::NotDeclared(missing) => {
            let flags: Vec<&str> = missing.into_iter().map(Capability::name).collect();
            result.outcome = CheckOutcome::NotDeclared;
            result.message = Some(format!("needs {}", flags.join(", ")));
            None
        }
        Ending::Stopped(Stop::NotRun(reason), _) => {
            result.outcome = CheckOutcome::NotRun;
            result.message = Some(shortened(&reason));
            None
        }
        Ending::Stopped(Stop::Failed(failure), output) => {
            let rule = Rule::find(&failure.rule);
            result.set_failure(*failure);
            result.output = output;
            rule
        }
        Ending::Died(death) => {
            result.outcome = match death.kind {
                DeathKind::Crashed => CheckOutcome::Crashed,
                DeathKind::Hung | DeathKind::TooSlow => CheckOutcome::TimedOut,
                DeathKind::KitFailed => CheckOutcome::NotRun,
            };
            result.callback = death.during.label();
            result.message = Some(shortened(&death.message));
            result.output = death.output;
            let is_breach = death.kind.breaks_the_contract() && !check.sends_illegal_input;
            Rule::find(NO_CRASH_RULE).filter(|_| is_breach)
        }
    }
}

/// What a pass would claim and no check of a full run has tried to show.
pub(crate) fn gaps(checks: &[CheckReport], backend: Option<&Description>) -> Vec<String> {
    let applied = || {
        checks
            .iter()
            .filter(|check| check.outcome != CheckOutcome::NotDeclared)
    };
    let rules = RULES
        .iter()
        .filter(|rule| rule.is_core())
        .filter(|rule| !applied().any(|check| check.is_core && check.rules.contains(&rule.name)))
        .map(|rule| format!("no check of the core rule {} applies", rule.name));
    let flags = Capability::ALL
        .into_iter()
        .filter(|flag| flag.is_checked() && backend.is_some_and(|b| b.declares(*flag)))
        .filter(|flag| !applied().any(|check| check.witness == Some(*flag)))
        .map(|flag| format!("no witness of `{}` applies", flag.name()));
    rules.chain(flags).collect()
}

/// The first verdict that applies.
pub(crate) fn decide(checks: &[CheckReport], gaps: &[String]) -> Verdict {
    if checks.iter().any(CheckReport::is_breach) {
        Verdict::NotConformant
    } else if !gaps.is_empty() || checks.iter().any(CheckReport::is_missing_proof) {
        Verdict::Unproven
    } else if checks
        .iter()
        .any(|check| check.outcome == CheckOutcome::Waived)
    {
        Verdict::ConformantWithWaivers
    } else {
        Verdict::Conformant
    }
}
