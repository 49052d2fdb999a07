//! Finds the variations that a failure needs, and says what they point to.

use super::{Likeness, Side, Variation};
use crate::contract::{Outcome, Stop, THIS_RULE};
use crate::lab::{also_only_when, only_when};

/// Returns the least part of `set` under which a scene still `fails`.
pub(crate) fn needed_variations(
    set: &[Variation],
    fails: impl Fn(&[Variation]) -> bool,
) -> Vec<Variation> {
    let mut needed = set.to_vec();
    for variation in set {
        let rest = Vec::from_iter(needed.iter().copied().filter(|it| it != variation));
        if !rest.is_empty() && fails(&rest) {
            needed = rest;
        }
    }
    for index in 0..needed.len() {
        let with = |part: &Variation| [&needed[..index], &[*part], &needed[index + 1..]].concat();
        let narrower = needed[index].parts().iter().map(with).find(|it| fails(it));
        needed = narrower.unwrap_or(needed);
    }
    needed
}

/// Gives a failure the conditions that it needs as its cause. Most variations name the mistake
/// better than the check's own guess, `mistake`.
pub(crate) fn only_under(
    mut outcome: Outcome,
    mut clauses: Vec<String>,
    variations: &[Variation],
    mistake: &str,
) -> Outcome {
    clauses.extend(variations.iter().map(|it| it.describe()));
    let condition = clauses.join(", and ");
    if variations.is_empty() {
        return only_when(outcome, &condition, mistake);
    }
    // The scale is in the shapes already, so it is they that it changes.
    if let Err(Stop::Failed(failure)) = &mut outcome
        && variations == [Variation::MirroredScale]
        && failure.rule.starts_with("SHAPE")
    {
        failure.rule = "SHAPE-7".to_owned();
    }
    let mut mistakes = Vec::from_iter(variations.iter().map(|it| it.mistake().to_owned()));
    if let Err(Stop::Failed(failure)) = &outcome
        && variations.iter().all(|it| it.is_a_circumstance())
    {
        let is_own = failure.rule == THIS_RULE && !mistake.is_empty();
        let guess = is_own.then(|| mistake.to_owned()).or(failure.cause.clone());
        mistakes.splice(..0, guess);
    }
    also_only_when(outcome, &condition, &mistakes.join(" "))
}

impl Variation {
    /// Whether it only selects a path through the backend, on which anything may be wrong.
    fn is_a_circumstance(self) -> bool {
        use Variation::*;
        matches!(
            self,
            Masses(_) | BoxesAsHulls | RunningSolver | Compounds | GivenInertia | Bystanders
        )
    }

    /// Variations that each do a part of this one, those that do least first.
    fn parts(self) -> &'static [Self] {
        match self {
            Self::Twins(Likeness::Some) => &[
                Self::Twins(Likeness::Full),
                Self::Twins(Likeness::ButForMaterial),
                Self::Twins(Likeness::ButForMass),
                Self::Twins(Likeness::ButForShapes),
            ],
            Self::AddedTwice(Side::Both) => {
                &[Self::AddedTwice(Side::Own), Self::AddedTwice(Side::Scene)]
            }
            Self::BoundBefore { is_refused: true } => &[Self::BoundBefore { is_refused: false }],
            Self::ReusedSlots => &[Self::RunningSolver],
            _ => &[],
        }
    }

    /// Returns what is changed, as a clause.
    fn describe(self) -> String {
        let clause = match self {
            Self::Masses(factor) => return format!("all masses are multiplied by {factor}"),
            Self::Step(seconds) => {
                return format!("a step of 1/{:.0} s is requested", 1.0 / seconds);
            }
            Self::MovedOrigins => "each body's origin is moved and rotated against its shapes",
            Self::BoxesAsHulls => "boxes are given as the hulls of their corners",
            Self::RotatedWorld => "the whole world is rotated, gravity included",
            Self::NegatedQuaternions => "every quaternion q is given as -q",
            Self::FlippingQuaternions => "the sign of a kinematic pose's quaternion alternates",
            Self::MirroredScale => "own bodies have the hand-over scale (-1.5, 2, 0.5)",
            Self::HighIds => "ids of components, bindings and scene bodies use the high 32 bits",
            Self::OneNameAndBinding => "all bodies have one component name and one binding",
            Self::LateClock => "the host's clock starts at 1e7 s",
            Self::ReusedSlots => "other bodies were added and removed before",
            Self::RunningSolver => "bodies and scene bodies are added after the first step",
            Self::Compounds => "each body has a tiny sphere inside it as its first shape",
            Self::GivenInertia => "the inertia of the shapes is given explicitly",
            Self::AddedTwice(Side::Both) => {
                "each body and scene body is added, removed and added again"
            }
            Self::AddedTwice(Side::Own) => "each own body is added, removed and added again",
            Self::AddedTwice(Side::Scene) => {
                "each scene body is added, and then removed and added in one update"
            }
            Self::Teleported => "kinematic bodies are added elsewhere and teleported at once",
            Self::TeleportingNeighbours => "each update also teleports two distant bodies",
            Self::Twins(Likeness::Some) => {
                "each body comes after others that match it in some properties"
            }
            Self::Twins(Likeness::Full) => {
                "each body comes after one that shares its shapes, and is removed later"
            }
            Self::Twins(Likeness::ButForMaterial) => {
                "each body comes after others that differ in friction or restitution"
            }
            Self::Twins(Likeness::ButForMass) => {
                "each body comes after one of the same shapes and another mass"
            }
            Self::Twins(Likeness::ButForShapes) => {
                "each body comes after others with similar shapes"
            }
            Self::BoundBefore { is_refused: false } => {
                "each component was bound and unbound before, with no step"
            }
            Self::BoundBefore { is_refused: true } => {
                "a body with a mesh was offered for each component before"
            }
            Self::ReadOften => "states are read after each addition, removal and update",
            Self::BusyUpdates => {
                "an update that adds or removes a body also replaces a distant one"
            }
            Self::Bystanders => "70 other bodies are added first, and removed after one step",
        };
        clause.to_owned()
    }

    /// Returns the mistake that makes a scene fail under this variation alone.
    pub(crate) fn mistake(self) -> &'static str {
        match self {
            Self::Masses(_) => {
                "A mass, tensor or impulse may be clamped, or meet an absolute threshold."
            }
            Self::Step(_) => {
                "Contacts may be tuned for another step, or a step length be hard-coded or \
                 clamped in one place only."
            }
            Self::MovedOrigins => {
                "A shape's local pose or the offset of the centre of mass may be dropped there, \
                 or the body's origin be taken for the position of its shapes."
            }
            Self::BoxesAsHulls => "Convex hulls are handled differently from boxes there.",
            Self::RotatedWorld => "The engine may assume that Z is up, or drop a rotation.",
            Self::NegatedQuaternions => "The sign of w may be assumed, but q and -q are equal.",
            Self::FlippingQuaternions => {
                "The change from q to -q is taken for a full turn or a jump, but it is none."
            }
            Self::MirroredScale => "The hand-over scale is applied, but it must change nothing.",
            Self::HighIds => "A 64-bit id may be truncated, so that two bodies share it.",
            Self::OneNameAndBinding => {
                "Bodies may be keyed or filtered by component name or binding, which they can \
                 share."
            }
            Self::LateClock => "Times may be kept in `f32`, or be assumed to start at zero.",
            Self::ReusedSlots => {
                "A reused handle, slot or component keeps stale data of a removed body."
            }
            Self::RunningSolver => {
                "A body that joins a running solver misses a part of the set-up."
            }
            Self::Compounds => {
                "A compound misses a part of the set-up, or only its first shape gets it."
            }
            Self::GivenInertia => "A body with a given inertia misses a part of the set-up.",
            Self::AddedTwice(Side::Both | Side::Own) => {
                "A removal leaves shapes behind, or misses or disturbs additions that are deferred \
                 (CALL-7)."
            }
            Self::AddedTwice(Side::Scene) => {
                "The removal of a scene body before any step is mishandled, or an id that one \
                 update removes and adds (SCENE-3)."
            }
            Self::Teleported => {
                "A teleport loses a part of the body, such as its material, or the earlier of two \
                 updates of one time wins."
            }
            Self::TeleportingNeighbours => {
                "`teleported`, or something else of one pose, reaches the other bodies of the update."
            }
            Self::Twins(Likeness::Some) => {
                "A shape, material or mass may come from a cache whose key leaves a property out."
            }
            Self::Twins(Likeness::Full) => {
                "Bodies that share shapes also share something else: one gets the other's pose or \
                 motion, or the removal of one frees the shapes of both."
            }
            Self::Twins(Likeness::ButForMaterial) => {
                "A body gets another's material: materials are cached by friction or restitution \
                 alone, or kept with shared shapes (SCENE-7)."
            }
            Self::Twins(Likeness::ButForMass) => {
                "A body gets another's mass or inertia, which are cached with the shapes (UNIT-4)."
            }
            Self::Twins(Likeness::ButForShapes) => {
                "A shape or its inertia comes from a cache whose key leaves out a size, a point or \
                 the local pose."
            }
            Self::BoundBefore { is_refused: false } => {
                "A body that is removed before its first step leaves something behind, or its \
                 component stays marked as bound (CALL-7, SCENE-4)."
            }
            Self::BoundBefore { is_refused: true } => {
                "A refused body leaves something behind, such as its first shapes (CALL-2)."
            }
            Self::ReadOften => "`body_state` changes the solver, as by doing deferred work early.",
            Self::BusyUpdates => {
                "One of an update's changes is lost or deferred when it has several."
            }
            Self::Bystanders => {
                "The engine takes another path when it holds many bodies, an index is limited, or \
                 one goes stale when a removal compacts an array."
            }
        }
    }
}
