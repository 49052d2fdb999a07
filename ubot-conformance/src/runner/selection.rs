//! Which checks a run holds.

use crate::Error;
use crate::checks::Check;
use crate::contract::{RULES, Rule};
use crate::text::names;

/// With no entry at all, every check.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Names of checks, with or without their variants.
    pub(crate) checks: Vec<String>,
    /// Rules, or parts of names.
    pub(crate) filters: Vec<String>,
    /// The same, for checks to leave out.
    pub(crate) skips: Vec<String>,
}

impl Selection {
    pub(crate) fn is_filtered(&self) -> bool {
        !(self.checks.is_empty() && self.filters.is_empty() && self.skips.is_empty())
    }

    pub(crate) fn holds(&self, check: &Check) -> bool {
        let wanted = (self.checks.is_empty() && self.filters.is_empty())
            || self.checks.iter().any(|name| names_check(name, check))
            || self.filters.iter().any(|filter| matches(filter, check));
        wanted && !self.skips.iter().any(|skip| matches(skip, check))
    }

    /// A misspelt name would run nothing, and pass.
    pub(crate) fn validate(&self, catalogue: &[Check]) -> Result<(), Error> {
        let names = catalogue.iter().map(|check| check.name.as_str());
        for name in &self.checks {
            if !catalogue.iter().any(|check| names_check(name, check)) {
                let suggestion = names::suggestion(name, names);
                return Err(Error::new(format!(
                    "there is no check `{name}`.{suggestion}"
                )));
            }
        }
        for filter in self.filters.iter().chain(&self.skips) {
            if !catalogue.iter().any(|check| matches(filter, check)) {
                let families = names.clone().flat_map(|name| name.split("::"));
                let known = names
                    .chain(families)
                    .chain(RULES.iter().map(|rule| rule.name));
                let suggestion = names::suggestion(filter, known);
                return Err(Error::new(format!(
                    "no check matches `{filter}`.{suggestion}"
                )));
            }
        }
        if !catalogue.iter().any(|check| self.holds(check)) {
            return Err(Error::new("the filters leave no check to run"));
        }
        Ok(())
    }
}

/// Whether `name` is the check's, with or without its variant: `family::what` names
/// `family::what::static` too. A family alone names no check.
pub(crate) fn names_check(name: &str, check: &Check) -> bool {
    let Some((start, variant)) = check.name.split_at_checked(name.len()) else {
        return false;
    };
    let is_whole = variant.is_empty() || (variant.starts_with("::") && name.contains("::"));
    is_whole && start.eq_ignore_ascii_case(name)
}

fn matches(filter: &str, check: &Check) -> bool {
    match Rule::find(filter) {
        Some(rule) => check.rules.iter().any(|own| own.name == rule.name),
        None => check.name.contains(&filter.to_ascii_lowercase()),
    }
}
