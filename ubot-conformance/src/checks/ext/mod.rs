//! The checks of the extensions, one module for each.
//!
//! Each module describes itself in an [`Extension`], from which the checks of EXT-1 to EXT-3 are
//! generated. A new extension is such a module, and one entry in [`EXTENSIONS`].

mod body_inputs;
mod common_rules;
mod constraints;
mod contact_reports;
mod extension;
mod fixtures;
mod links;
mod models;
mod offer;
mod pair_filter;
mod rays;
mod snapshots;

use self::extension::Extension;
pub(super) use self::models::robot_checks;
use super::Check;

const EXTENSIONS: &[&Extension] = &[
    &body_inputs::EXTENSION,
    &rays::EXTENSION,
    &contact_reports::EXTENSION,
    &pair_filter::EXTENSION,
    &snapshots::EXTENSION,
    &constraints::EXTENSION,
    &links::EXTENSION,
];

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(offer::offer_is_constant());
    for extension in EXTENSIONS {
        checks.push(offer::accessor_returns_the_trait(extension));
        (extension.list)(checks);
        common_rules::list(extension, checks);
    }
}
