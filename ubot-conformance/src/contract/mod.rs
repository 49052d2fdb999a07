//! The contract as data: its rules and capabilities, and the outcome of checking a rule.

mod capability;
mod description;
mod ext_rules;
mod host_rules;
mod model_rules;
mod outcome;
mod rule;
mod table;

pub(crate) use capability::{Capability, Declared};
pub(crate) use description::Description;
pub(crate) use host_rules::{HOST_RULES, HostRule};
pub(crate) use outcome::{
    Because, Drawing, Failure, Outcome, Outline, OutlineKind, Plot, Statement, StatementKind, Stop,
    THIS_RULE,
};
pub(crate) use rule::{Level, Rule};
pub(crate) use table::RULES;
