//! The parts that a shape can play, and the checks that touch it in each.

use super::meeting::Approach;
use super::{Landing, Meeting, Specimen};
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::{Kind, Lab};
use crate::subject::Subject;

/// What the backend is told that a shape is, and what it is touched with.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// An own body that meets another.
    Own,
    /// An own body that meets a scene body.
    OwnOn(Kind),
    /// A scene body on which the test body lands.
    Scene(Kind),
}

/// The shapes to touch, given [`hollow_for`] the test body.
pub(crate) type Specimens = fn(f64) -> Vec<Specimen>;

/// How wide a hollow has to be for the test body, in metres.
pub(crate) fn hollow_for(lab: &Lab) -> f64 {
    (12.0 * lab.underside).max(3.0)
}

impl Role {
    pub(crate) const OWN: [Self; 3] = [
        Self::Own,
        Self::OwnOn(Kind::Static),
        Self::OwnOn(Kind::Kinematic),
    ];
    pub(super) const SCENE: [Self; 2] = [Self::Scene(Kind::Static), Self::Scene(Kind::Kinematic)];

    pub(super) fn all() -> impl Iterator<Item = Self> {
        Self::SCENE.into_iter().chain(Self::OWN)
    }

    /// A check with this role's name and capabilities.
    pub(crate) fn named(
        self,
        rule: &str,
        name: &str,
        description: &str,
        body: impl Fn(&Subject) -> Outcome + Send + Sync + 'static,
    ) -> Check {
        let (suffix, sentence, needs) = match self {
            Self::Own => (
                "own".to_owned(),
                "Both are own bodies.".to_owned(),
                vec![Capability::RigidBodies, Capability::Contacts],
            ),
            Self::OwnOn(kind) => (
                format!("own_on_{}", kind.name()),
                format!("An own body meets a {} one.", kind.name()),
                vec![Capability::RigidBodies, kind.capability()],
            ),
            Self::Scene(kind) => (
                kind.name().to_owned(),
                format!(
                    "It is a {} body, turned so that the test body lands there.",
                    kind.name()
                ),
                vec![kind.capability()],
            ),
        };
        Check::new(
            rule,
            format!("{name}::{suffix}"),
            format!("{description} {sentence}"),
            body,
        )
        .needing(&needs)
    }

    /// A check that each specimen's surface is where it should be.
    pub(crate) fn check(
        self,
        rule: &str,
        name: &str,
        description: &str,
        specimens: Specimens,
    ) -> Check {
        self.named(rule, name, description, move |subject| {
            let lab = Lab::for_contact(subject)?;
            let (hollow, is_probe) = (hollow_for(&lab), lab.probe.is_some());
            drop(lab);
            let suits = |specimen: &Specimen| !(is_probe && specimen.needs_the_ball);
            let mut specimens = specimens(hollow).into_iter().filter(suits);
            specimens.try_for_each(|specimen| self.touch(subject, &specimen).map(drop))
        })
    }

    /// Judges the specimen, and gives how far outside its place its surface was found. Gives `None`
    /// for a refusal that is allowed.
    pub(super) fn touch(self, subject: &Subject, specimen: &Specimen) -> Outcome<Option<f64>> {
        if let Self::Scene(kind) = self {
            let mut landing = Landing::run(subject, kind, specimen)?;
            return match landing.judge(subject, specimen) {
                Err(_) if specimen.may_be_reported && landing.is_reported() => Ok(None),
                outcome => outcome.map(Some),
            };
        }
        let Some(meeting) = Meeting::run(subject, self, specimen, &Specimen::ball())? else {
            return Ok(None);
        };
        let outcome = meeting.expect_touch(specimen.may_shrink_by);
        let mut error = meeting.gap;
        // Bodies that start inside each other do not show by how much, so start further off.
        if outcome.is_err() && error > Approach::FALL.gap / 2.0 {
            drop(meeting);
            let from_afar = Approach::FALL.with_gap(1.6);
            let again =
                Meeting::approaching(subject, self, specimen, &Specimen::ball(), from_afar)?;
            error = again.map_or(error, |meeting| meeting.gap);
        }
        outcome
            .or_because(specimen.cause(error))
            .map(|()| Some(error))
    }
}
