//! What it means when a restatement makes a failing check pass.

use super::inquiry::Inquiry;
use crate::contract::Rule;
use crate::report::{CheckOutcome, CheckReport};
use crate::subject::Restatement::{self, *};

/// How a finding ranks against the check's own guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strength {
    /// It names the mistake, and replaces the guess.
    Names,
    /// It says where the mistake is, and stands before the guess.
    Narrows,
    /// Many mistakes give it, so it stands after the guess.
    Hints,
}

#[derive(Debug)]
pub(super) struct Finding {
    /// Each of these, alone, makes the check pass.
    pub(super) cures: &'static [Restatement],
    /// The rules whose checks show the mistake most directly. Empty if there are many.
    pub(super) rules: &'static [&'static str],
    pub(super) strength: Strength,
    /// It holds no measured value, so that failures can be grouped by it.
    pub(super) cause: &'static str,
}

impl Finding {
    /// Whether a cure changes the units of mass, length or time.
    pub(super) fn is_of_scale(&self) -> bool {
        self.cures.iter().any(|it| (Heavier..=Faster).contains(it))
    }
}

const fn names(
    cures: &'static [Restatement],
    rules: &'static [&'static str],
    cause: &'static str,
) -> Finding {
    Finding {
        cures,
        rules,
        strength: Strength::Names,
        cause,
    }
}

const fn narrows(
    cures: &'static [Restatement],
    rules: &'static [&'static str],
    cause: &'static str,
) -> Finding {
    Finding {
        strength: Strength::Narrows,
        ..names(cures, rules, cause)
    }
}

const fn hints(cures: &'static [Restatement], cause: &'static str) -> Finding {
    Finding {
        strength: Strength::Hints,
        ..names(cures, &[], cause)
    }
}

/// A hint at one kind of shape or body. If that kind's own checks fail too, they show the mistake best.
const fn of_a_kind(
    cures: &'static [Restatement],
    rules: &'static [&'static str],
    cause: &'static str,
) -> Finding {
    Finding {
        rules,
        ..hints(cures, cause)
    }
}

/// Not from a cure, but from the survey's measurement of the point that a body spins about.
static MISPLACED_CENTRE: Finding = narrows(
    &[],
    &["UNIT-5"],
    "The centre of mass is misplaced in the engine: in free flight the body spins about another point.",
);

/// The first finding that fits a failure of `rule`, given the `results` of the whole run.
///
/// One that only narrows is dropped if every check of its rules passes. It also yields to a later
/// one under a more basic rule: a shape in the wrong place gives the wrong inertia too.
pub(super) fn best(
    rule: &str,
    inquiry: &Inquiry,
    results: &[CheckReport],
) -> Option<&'static Finding> {
    let has_ended = |rules: &[&str], outcome: fn(CheckOutcome) -> bool| {
        results
            .iter()
            .any(|it| outcome(it.outcome) && it.rules.iter().any(|rule| rules.contains(rule)))
    };
    let is_broken = |rules: &[&str]| has_ended(rules, CheckOutcome::is_fault);
    let is_cleared =
        |rules: &[&str]| !is_broken(rules) && has_ended(rules, |it| it == CheckOutcome::Passed);
    let fits = |finding: &&Finding| finding.cures.iter().all(|it| inquiry.cures.contains(it));
    let mut fitting: Vec<&Finding> = FINDINGS.iter().filter(fits).collect();
    // Of several that name a mistake, the one about the broken rule is the likeliest.
    let named = fitting
        .iter()
        .take_while(|it| it.strength == Strength::Names)
        .count();
    fitting[..named].sort_by_key(|it| it.rules != [rule]);
    if inquiry
        .survey
        .as_ref()
        .is_some_and(|survey| survey.pivot.is_some())
    {
        let derived = fitting
            .get(named)
            .is_some_and(|it| it.cures == [ExplicitInertia]);
        fitting.insert(named + usize::from(derived), &MISPLACED_CENTRE);
    }
    // A body that spins about the right point has the right centre of mass, whatever else a given
    // inertia cures.
    let is_of_motion = matches!(rule, "CALL-3" | "UNIT-1" | "UNIT-2" | "UNIT-3" | "UNIT-6");
    if is_of_motion && inquiry.survey.as_ref().is_some_and(|it| it.pivot.is_none()) {
        fitting.retain(|it| it.cures != [ExplicitInertia]);
    }
    // A change of scale can hide a difference in the last bits by chance.
    fitting.retain(|it| rule != "DET-1" || !it.is_of_scale());
    fitting.retain(|it| it.strength != Strength::Narrows || !is_cleared(it.rules));
    let first = *fitting.first().filter(|_| !inquiry.is_marginal())?;
    let bases = first.rules.iter().filter_map(|rule| Rule::find(rule));
    let bases: Vec<&str> = bases.flat_map(|rule| rule.rests_on).copied().collect();
    let is_basic = |finding: &&Finding| {
        first.strength == Strength::Narrows
            && finding
                .rules
                .iter()
                .any(|rule| bases.contains(rule) && is_broken(&[rule]))
    };
    Some(fitting.into_iter().find(is_basic).unwrap_or(first))
}

const LOST_TRIANGLES: &str =
    "Whether a triangle collides depends on its place in the list: the first or last are lost.";

/// The most exact first. Many restatements cure more than the mistake that they are made for: any
/// change to a shape also ends its sharing, for one.
static FINDINGS: &[Finding] = &[
    names(
        &[PackedArrays],
        &[],
        "The backend indexes an array without its stride. Use `UBOT_AT`.",
    ),
    names(
        &[LastingArguments],
        &[],
        "The backend keeps a pointer into an argument after the call. Copy what you keep.",
    ),
    names(
        &[Nudged, OriginAtCentreOfMass],
        &["UNIT-3"],
        "A hand-over velocity of zero is skipped, so the centre of mass starts at rest. It is the \
         origin that has to, however the body spins.",
    ),
    names(
        &[Nudged],
        &[],
        "A body that is handed over at rest is added asleep, or is left out of the simulation. \
         Activate each body when you add it.",
    ),
    names(
        &[TinyFriction],
        &["SCENE-7"],
        "A friction of 0 is taken as unset, and replaced by a default. Zero is a legal value.",
    ),
    names(
        &[TinyRestitution],
        &["SCENE-7"],
        "A restitution of 0 is taken as unset, and replaced by a default. Zero is a legal value.",
    ),
    names(
        &[PlainNames],
        &[],
        "The backend cannot take a component name that is long or not ASCII.",
    ),
    names(
        &[PositiveQuaternions],
        &[],
        "A quaternion with a negative w is mishandled: q and -q are the same rotation.",
    ),
    names(
        &[UnitScale],
        &[],
        "The hand-over scale is applied to the body. Its shapes already hold it, and it changes no \
         position, velocity, mass or inertia.",
    ),
    names(
        &[Unshared],
        &[],
        "Bodies that share their shapes, or a hull's or mesh's points, are mixed up. A cache keyed \
         on the address holds one body's pose or material, or is freed with that body.",
    ),
    names(
        &[RemovalsFirst, FreshComponents],
        &["SCENE-4"],
        "A component that one update removes and adds again is mishandled: the new body inherits \
         something of the old one, or is removed with it.",
    ),
    names(
        &[RemovalsFirst],
        &["SCENE-3"],
        "An update that both removes and adds is mishandled: `added` is handled before `removed`, \
         or an id in both lists is taken for no change.",
    ),
    names(
        &[SmallIds],
        &["SCENE-3"],
        "Scene ids are cut to fewer than 64 bits, are taken as ordered, or a value such as 0 is \
         reserved. They are opaque.",
    ),
    names(
        &[FreshIds],
        &["SCENE-3"],
        "A scene id that returns after its removal is mishandled: it is barred, or something of \
         the removed body is kept under it.",
    ),
    names(
        &[FreshComponents],
        &["SCENE-4"],
        "Something is cached or looked up by component or binding, such as a body's shapes, kind \
         or presence. A component that returns is a new body, and what happens to a scene body \
         must not reach the own body of its component.",
    ),
    names(
        &[UniqueIds],
        &["FACTORY-4"],
        "Solvers share a cache or table that is keyed on scene ids or components.",
    ),
    names(
        &[PosesInOrder],
        &["SCENE-5"],
        "Kinematic poses are matched to bodies by their place in the list, and not by id.",
    ),
    // Both windings also make the list longer, so a cure by order too rules the winding out.
    narrows(&[MeshTwoSided, MeshReversed], &["SHAPE-5"], LOST_TRIANGLES),
    names(
        &[MeshTwoSided],
        &["SHAPE-5"],
        "Triangles collide from the wrong side. A change of handedness needs the winding reversed.",
    ),
    names(
        &[HullReplaced, Larger],
        &["SHAPE-4"],
        "Hulls are grown or shrunk by a fixed length, such as a collision margin.",
    ),
    names(
        &[Lighter, Smaller, Slower],
        &[],
        "Large forces or impulses are capped, such as a heavy body's weight.",
    ),
    names(
        &[Heavier, Larger, Faster],
        &[],
        "Small forces or impulses are dropped.",
    ),
    names(
        &[Heavier, Larger],
        &["UNIT-5"],
        "Small moments of inertia are raised to a floor, or replaced by a default.",
    ),
    names(
        &[Lighter, Smaller],
        &["UNIT-5"],
        "Large moments of inertia are capped.",
    ),
    names(
        &[NeverEmpty],
        &[],
        "When its last own body is removed, the solver drops or resets something else, such as \
         its scene or its clock.",
    ),
    narrows(
        &[ReadOnce],
        &[],
        "The result depends on when, or how often, `body_state` is called.",
    ),
    narrows(
        &[ExplicitInertia],
        &["UNIT-5"],
        "The centre of mass or the inertia tensor that the backend computes from the shapes is \
         wrong. A given one is used rightly.",
    ),
    narrows(
        &[KeptAwake],
        &[],
        "A body that has come to rest falls asleep, and is not woken.",
    ),
    narrows(
        &[TeleportAsAddition],
        &["SCENE-5"],
        "A pose that is marked `teleported` is mishandled.",
    ),
    narrows(
        &[FewAdditions],
        &[],
        "Several scene bodies in one update are mishandled: some are dropped, or get another's data.",
    ),
    narrows(
        &[MeshInPieces],
        &["SHAPE-5"],
        "A large mesh is cut short: its triangles or vertices are limited, or its indices have 16 bits.",
    ),
    narrows(&[MeshReversed], &["SHAPE-5"], LOST_TRIANGLES),
    narrows(
        &[HullReversed],
        &["SHAPE-4"],
        "Whether a hull's point counts depends on its place in the list: the first or last are lost.",
    ),
    narrows(
        &[ShapesReversed],
        &["SHAPE-6"],
        "How a shape is treated depends on its place in its body's list: only some shapes are used, \
         or one gets another's pose or material.",
    ),
    narrows(
        &[PrincipalAxes],
        &["UNIT-5"],
        "A tensor that is not diagonal is mishandled: the rotation to its principal axes is \
         inverted or dropped, or its off-diagonal terms are lost or have the wrong sign.",
    ),
    narrows(
        &[ShapeUnrotated],
        &["SHAPE-6"],
        "The rotation of a shape's local pose is dropped, inverted or composed in the wrong order.",
    ),
    narrows(
        &[ShapeCentred, HullReplaced],
        &["SHAPE-4"],
        "A hull whose centre is not its body's origin is wrong: the engine has recentred it, or \
         counts the origin among its points.",
    ),
    narrows(
        &[OriginAtCentreOfMass],
        &[],
        "The mistake needs a centre of mass away from the body's origin: one point is taken for \
         the other, or the offset is lost.",
    ),
    narrows(
        &[ShapeCentred],
        &["SHAPE-6"],
        "A shape's offset from its body's origin is dropped, or is applied in the wrong axes or units.",
    ),
    narrows(
        &[NoLocalPose],
        &["SHAPE-6"],
        "A shape's local pose is dropped or misapplied.",
    ),
    narrows(
        &[SceneUnrotated],
        &[],
        "The mistake needs a rotated scene body: its rotation is dropped or converted wrongly, or \
         something is taken in its axes instead of the world's.",
    ),
    narrows(
        &[BodyUnrotated],
        &[],
        "The mistake needs a rotated body: its rotation is dropped or converted wrongly, or a vector \
         is taken in its axes instead of the world's.",
    ),
    narrows(
        &[Heavier],
        &["UNIT-4"],
        "Small masses, or the small moments of inertia that come with them, are raised to a floor \
         or mishandled.",
    ),
    narrows(
        &[Lighter],
        &["UNIT-4"],
        "Large masses are capped or mishandled.",
    ),
    narrows(
        &[GravityDown],
        &["UNIT-3"],
        "Gravity works only along -Z: its direction, or its X and Y, are lost or converted wrongly.",
    ),
    narrows(
        &[NearOrigin],
        &[],
        "The mistake shows only far from the origin: positions lose precision, or the world has bounds.",
    ),
    narrows(
        &[Boosted],
        &[],
        "A slow or resting body is put to sleep in free flight, or small velocities are set to zero.",
    ),
    narrows(&[Smaller, Slower], &[], "Speed or acceleration is capped."),
    hints(
        &[SceneAtOrigin],
        "A scene body's position is dropped, or is converted wrongly.",
    ),
    of_a_kind(
        &[PosesEveryStep],
        &["SCENE-6"],
        "The time between two updates is mishandled unless it is one step, as by a division by \
         zero. `KinematicTracker` handles any.",
    ),
    narrows(
        &[SteadyClock],
        &["CALL-5"],
        "The backend depends on `end_time`, which can be large and can jump.",
    ),
    hints(
        &[Slower],
        "The backend has a limit in time: a cap on a spin or an acceleration, or a floor under \
         the step.",
    ),
    of_a_kind(
        &[HullReplaced],
        &["SHAPE-4"],
        "The mistake is in the handling of hulls.",
    ),
    of_a_kind(
        &[CapsuleAsSpheres],
        &["SHAPE-3"],
        "The mistake is in the handling of capsules.",
    ),
    of_a_kind(
        &[MeshAsHulls],
        &["SHAPE-5"],
        "The mistake is in the handling of meshes.",
    ),
    of_a_kind(
        &[BoxAsHull],
        &["SHAPE-2"],
        "The mistake is in the handling of boxes.",
    ),
    of_a_kind(
        &[SphereAsCapsule],
        &["SHAPE-2"],
        "The mistake is in the handling of spheres.",
    ),
    hints(
        &[Larger],
        "The error is a fixed length or speed, such as a least size, a margin or a slop.",
    ),
    hints(
        &[Substeps],
        "The error shrinks with the step: something is a step late, or is capped per step.",
    ),
    hints(
        &[Smaller],
        "Large sizes, distances or speeds are capped or mishandled.",
    ),
    hints(
        &[Faster],
        "The error grows with time, as it does with damping or a sleep timer.",
    ),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_restatement_means_something_alone_and_names_real_rules() {
        for restatement in Restatement::ALL.iter().filter(|it| **it != Shifted) {
            let is_its_own = |finding: &Finding| finding.cures == [*restatement];
            assert!(FINDINGS.iter().any(is_its_own), "{restatement:?}");
        }
        for rule in FINDINGS.iter().flat_map(|finding| finding.rules) {
            assert!(Rule::find(rule).is_some(), "{rule}");
        }
    }
}
