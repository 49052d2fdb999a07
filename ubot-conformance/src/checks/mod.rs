//! Every check, one module for each family of rules.
//!
//! A check is one function that holds its name, its rule, its scene in words and its scene in code.

mod calls;
mod check;
mod determinism;
mod ext;
mod factory;
mod hosted;
mod mixed;
mod neighbours;
mod physics;
mod resources;
mod scene;
pub(crate) mod sequences;
mod shapes;
mod units;
mod variations;

use std::sync::Arc;

use ubot_physics_api::ext::Model;

pub(crate) use check::{Check, ROBOT_FAMILY};
pub(crate) use determinism::{FIRST_DIFFERENCE, state_digest};

/// How the names of most of its checks begin, and what lists them.
type Family = (&'static str, fn(&mut Vec<Check>));

/// Those whose scenes `variations` runs again.
const CORE_FAMILIES: [Family; 8] = [
    ("factory::", factory::list),
    ("calls::", calls::list),
    ("units::", units::list),
    ("scene::", scene::list),
    ("shapes::", shapes::list),
    ("determinism::", determinism::list),
    ("physics::", physics::list),
    ("", mixed::list),
];

const OTHER_FAMILIES: [Family; 3] = [
    ("host::", hosted::list),
    ("resources::", resources::list),
    ("ext::", ext::list),
];

/// Parts of the names of the checks that take longest. Started last, one would run alone.
const LONGEST: [&str; 5] = [
    "any_number",
    "of_any_size",
    "the_same_bits",
    "dense_mesh",
    "sequences::",
];

/// All checks, whatever the backend: first those that others rest on, in the order in which they
/// are listed here, and then the rest by rule.
pub(crate) fn catalogue() -> Vec<Check> {
    catalogue_with(None)
}

/// The [`catalogue`], and after it the checks on a user's robot, which is legal.
pub(crate) fn catalogue_with(robot: Option<&Arc<Model>>) -> Vec<Check> {
    let mut checks = Vec::new();
    CORE_FAMILIES.iter().for_each(|(_, list)| list(&mut checks));
    variations::list(&mut checks);
    OTHER_FAMILIES
        .iter()
        .for_each(|(_, list)| list(&mut checks));
    checks.sort_by_cached_key(|check| (!check.foundation).then(|| check.rules[0].place()));
    checks.extend(sequences::checks());
    checks.extend(robot.into_iter().flat_map(ext::robot_checks));
    for (order, check) in checks.iter_mut().enumerate() {
        check.order = order;
    }
    checks
}

/// The check of this name, to be run. Each check's process calls this, and to list the whole
/// catalogue takes longer than most checks do.
pub(crate) fn find(name: &str, robot: Option<&Arc<Model>>) -> Option<Check> {
    let mut checks = sequences::checks();
    checks.extend(robot.into_iter().flat_map(ext::robot_checks));
    let mut lists = [&CORE_FAMILIES[..], &OTHER_FAMILIES].concat();
    lists.sort_by_key(|(prefix, _)| !name.starts_with(prefix));
    let named = |checks: &[Check]| checks.iter().find(|it| it.name == name).cloned();
    let mut listed = 0;
    for (_, list) in lists {
        if let Some(check) = named(&checks[listed..]).or_else(|| variations::find(name, &checks)) {
            return Some(check);
        }
        listed = checks.len();
        list(&mut checks);
    }
    named(&checks[listed..])
}

impl Check {
    /// Whether a parallel run should start it early.
    pub(crate) fn is_long(&self) -> bool {
        LONGEST.iter().any(|part| self.name.contains(part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_check_of_the_catalogue_is_found_by_its_name() {
        for check in catalogue() {
            let found = find(&check.name, None).expect(&check.name);
            assert_eq!(
                (found.description, found.needs),
                (check.description, check.needs)
            );
        }
        assert!(find("calls::no_such_check", None).is_none());
    }
}
