//! The roles that a shape can have in a collision.

use crate::checks::Check;
use crate::contract::{Capability, Outcome};
use crate::lab::Kind;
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

impl Role {
    pub(crate) const OWN: [Self; 3] = [
        Self::Own,
        Self::OwnOn(Kind::Static),
        Self::OwnOn(Kind::Kinematic),
    ];
    pub(super) const SCENE: [Self; 2] = [Self::Scene(Kind::Static), Self::Scene(Kind::Kinematic)];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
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
}
