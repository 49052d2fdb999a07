//! One named test of a backend, and what it needs and proves.

use ubot_physics_api::{Capabilities, ContractVersion};

use crate::capability::Capability;
use crate::outcome::Outcome;
use crate::rules::{Level, Rule};
use crate::subject::Subject;

type Body = dyn Fn(&Subject) -> Outcome + Send + Sync;

pub(crate) struct Check {
    /// `family::what_it_shows`, with further `::` parts for generated checks. It never changes.
    pub(crate) name: String,
    pub(crate) description: String,
    /// The first gives the level.
    pub(crate) rules: Vec<&'static Rule>,
    pub(crate) level: Level,
    /// Without all of these the check is not declared.
    pub(crate) needs: Vec<Capability>,
    /// Must pass for every backend, and cannot be waived.
    pub(crate) core: bool,
    /// The flag that this check proves. It cannot be waived.
    pub(crate) witness: Option<Capability>,
    /// The contract version that brought the check.
    pub(crate) since: ContractVersion,
    /// A crash in any other check breaks CALL-9, whatever that check's own rule is.
    pub(crate) sends_illegal_input: bool,
    /// Later checks take for granted what this one shows.
    foundation: bool,
    /// The place in the catalogue, which runs from the most basic check to the least.
    pub(super) order: usize,
    body: Box<Body>,
}

impl Check {
    /// A check of `rule`, with that rule's level and capabilities.
    ///
    /// # Panics
    /// If the rule table has no such rule. Listing the catalogue shows it at once.
    pub(crate) fn new(
        rule: &str,
        name: impl Into<String>,
        description: impl Into<String>,
        body: impl Fn(&Subject) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        let rule = known(rule);
        Self {
            name: name.into(),
            description: description.into(),
            rules: vec![rule],
            level: rule.level,
            needs: rule.needs.to_vec(),
            core: rule.is_core(),
            witness: None,
            since: ContractVersion::V0_1,
            sends_illegal_input: false,
            foundation: false,
            order: 0,
            body: Box::new(body),
        }
    }

    /// Names a further rule whose breach this check cannot tell from that of its first.
    pub(crate) fn also(mut self, rule: &str) -> Self {
        self.rules.push(known(rule));
        self
    }

    pub(crate) fn needing(mut self, capabilities: &[Capability]) -> Self {
        self.needs.extend_from_slice(capabilities);
        self.needs.sort();
        self.needs.dedup();
        self
    }

    pub(crate) fn witness_of(mut self, capability: Capability) -> Self {
        self.witness = Some(capability);
        self.needing(&[capability]).foundation()
    }

    pub(crate) fn foundation(mut self) -> Self {
        self.foundation = true;
        self
    }

    pub(crate) fn with_illegal_input(mut self) -> Self {
        self.sends_illegal_input = true;
        self
    }

    /// The needed capabilities that a backend lacks. With any, the check is not declared.
    pub(crate) fn missing(&self, declared: Capabilities) -> Vec<Capability> {
        let needs = self.needs.iter().copied();
        needs.filter(|need| !need.is_declared(declared)).collect()
    }

    /// Whether a failure of `other` is likely to make this check fail too.
    pub(crate) fn rests_on(&self, other: &Self) -> bool {
        other.foundation
            && other.order < self.order
            && other.needs.iter().all(|need| self.needs.contains(need))
    }

    /// Runs the check on this thread. A panic of the backend passes through.
    pub(crate) fn run(&self, subject: &Subject) -> Outcome {
        (self.body)(subject)
    }
}

fn known(rule: &str) -> &'static Rule {
    Rule::find(rule).unwrap_or_else(|| panic!("{rule} is not in the rule table"))
}
