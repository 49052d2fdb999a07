//! One named test of a backend, and what it needs and proves.

use std::sync::Arc;

use ubot_physics_api::ContractVersion;

use crate::contract::{Because, Capability, Declared, Level, Outcome, Rule, Stop};
use crate::lab::{Frames, Kind, Variation, for_each_set};
use crate::subject::Subject;

/// How the names of the checks on a user's own robot begin.
pub(crate) const ROBOT_FAMILY: &str = "robot::";

type Body = dyn Fn(&Subject) -> Outcome + Send + Sync;

#[derive(Clone)]
pub(crate) struct Check {
    /// `family::what_it_shows`, with further `::` parts for generated checks. It never changes.
    pub(crate) name: String,
    pub(crate) description: String,
    /// The first sets the level.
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
    /// Later checks depend on what this one shows.
    pub(super) foundation: bool,
    /// The place in the catalogue.
    pub(super) order: usize,
    body: Arc<Body>,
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
            body: Arc::new(body),
        }
    }

    /// One check for each kind of scene body. `{kind}` in the description stands for its name.
    pub(crate) fn for_each_kind(
        rule: &str,
        name: &str,
        description: &str,
        body: fn(&Subject, Kind) -> Outcome,
    ) -> [Self; 2] {
        Kind::ALL.map(|kind| {
            let name = format!("{name}::{}", kind.name());
            let description = description.replace("{kind}", kind.name());
            Self::new(rule, name, description, move |subject| body(subject, kind))
                .needing(&[kind.capability()])
        })
    }

    /// One check for each ratio of frame to step.
    pub(crate) fn for_each_ratio(
        rule: &str,
        name: &str,
        description: &str,
        body: fn(&Subject, Frames) -> Outcome,
    ) -> [Self; 4] {
        Frames::RATIOS.map(|(frames, ratio, sentence)| {
            let name = format!("{name}::{ratio}");
            let description = format!("{description} {sentence}");
            Self::new(rule, name, description, move |subject| {
                body(subject, frames)
            })
        })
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

    /// For a check whose bodies a probe cannot stand in for.
    pub(crate) fn with_plain_bodies(self) -> Self {
        self.needing(&[Capability::RigidBodies])
    }

    /// For a sweep: a floor or a cap may lie on one path of a backend only, such as a compound's.
    pub(crate) fn across_forms(self) -> Self {
        self.across(&[
            &[Variation::Compounds, Variation::RunningSolver],
            &[Variation::BoxesAsHulls, Variation::GivenInertia],
        ])
    }

    /// The same, with a test body of 1 g in one form and of 1,000 t in the other.
    pub(crate) fn across_forms_and_masses(self) -> Self {
        use Variation::*;
        self.across(&[
            &[Compounds, RunningSolver, Masses(5e-4)],
            &[BoxesAsHulls, GivenInertia, Masses(5e5)],
        ])
    }

    fn across(mut self, sets: &'static [&[Variation]]) -> Self {
        let scene = self.body;
        self.body = Arc::new(move |subject| for_each_set(subject, sets, &*scene));
        self.with_plain_bodies()
    }

    pub(crate) fn witness_of(mut self, capability: Capability) -> Self {
        self.witness = Some(capability);
        self.needing(&[capability]).foundation()
    }

    pub(crate) fn foundation(mut self) -> Self {
        self.foundation = true;
        self
    }

    /// For a check whose calls no must rule covers, so that a crash in it breaks only its own rule.
    pub(crate) fn beyond_the_must_rules(mut self) -> Self {
        self.sends_illegal_input = true;
        self
    }

    /// The needed flags that a backend lacks. With any, the check is not declared.
    pub(crate) fn missing(&self, declared: impl Into<Declared>) -> Vec<Capability> {
        let (needs, declared) = (self.needs.iter().copied(), declared.into());
        needs.filter(|need| !need.is_declared(declared)).collect()
    }

    /// Whether it needs a flag under which bodies collide.
    pub(crate) fn collides(&self) -> bool {
        self.needs.iter().any(is_about_collisions)
    }

    /// Whether a failure of `other` is likely to make this check fail too.
    pub(crate) fn rests_on(&self, other: &Self) -> bool {
        // A witness speaks of one kind of collision, but a wrong shape is wrong in all of them.
        let shares_shapes = other.witness.is_none() && self.collides();
        // Where a check of plain bodies has run at all, every other check uses plain bodies too.
        let is_shared = |need: &Capability| {
            self.needs.contains(need)
                || *need == Capability::RigidBodies
                || (shares_shapes && is_about_collisions(need))
        };
        other.foundation && other.order < self.order && other.needs.iter().all(is_shared)
    }

    /// Runs the check on this thread. A panic of the backend passes through.
    pub(crate) fn run(&self, subject: &Subject) -> Outcome {
        let mut outcome = (self.body)(subject).blaming(self.rules[0].name);
        if let Err(Stop::Failed(failure)) = &mut outcome {
            let scene = format!("{} {}", self.description, failure.scene);
            failure.scene = scene.trim_end().to_owned();
        }
        outcome
    }
}

fn is_about_collisions(flag: &Capability) -> bool {
    use Capability::{Contacts, KinematicForeignBodies, StaticSceneGeometry};
    matches!(
        flag,
        Contacts | StaticSceneGeometry | KinematicForeignBodies
    )
}

fn known(rule: &str) -> &'static Rule {
    Rule::find(rule).unwrap_or_else(|| panic!("{rule} is not in the rule table"))
}
