//! Random combinations of a body's and a solver's features, shrunk to those that a failure needs.

use crate::contract::{Outcome, Stop};
use crate::lab::{Variation, only_when, varied};
use crate::random::Random;
use crate::subject::Subject;

/// Indexes [`FEATURES`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Feature {
    Shape,
    Proportions,
    Size,
    Parts,
    Placement,
    Inertia,
    Mass,
    Scale,
    Material,
    Rotation,
    Velocity,
    Spin,
    Gravity,
    History,
    Company,
    Side,
    Yaw,
    Partner,
    Twins,
    Form,
}

/// The start of a clause, and its end for each value. The first value is the ordinary one.
const FEATURES: [(&str, &[&str]); 19] = [
    (
        "the shape is",
        &[
            "a box",
            "a sphere",
            "a capsule",
            "a hull of a box's corners",
            "a tetrahedron",
            "a pyramid",
            "a wedge",
            "a frustum",
            "a prism of 32 vertices",
            "a hull of 40 points",
            "a closed mesh",
        ],
    ),
    (
        "its dimensions are",
        &[
            "all different",
            "equal",
            "those of a plate",
            "those of a rod",
        ],
    ),
    (
        "its size is about",
        &["0.8 m", "0.25 m", "6 m", "3 cm", "24 m"],
    ),
    (
        "the body has",
        &[
            "one shape",
            "two shapes of that kind",
            "another kind of shape after it",
            "another kind of shape before it",
            "five shapes of all kinds before it",
            "20 shapes of that kind",
            "that shape twice",
        ],
    ),
    (
        "its shapes are",
        &[
            "at its origin",
            "offset",
            "rotated",
            "offset and rotated",
            "rotated by a quarter turn",
            "rotated by a half turn",
        ],
    ),
    (
        "its inertia is",
        &[
            "left to the shapes",
            "given with a diagonal tensor",
            "given with an offset centre of mass",
            "given with products of inertia",
            "given with one product of inertia",
            "given with equal moments",
        ],
    ),
    ("its mass is", &["2 kg", "4 g", "3 t"]),
    (
        "its hand-over scale is",
        &["1", "a uniform 2", "(-1.5, 2, 0.5)", "(1, 1, -1)"],
    ),
    (
        "its material has",
        &["no friction", "friction", "friction and restitution"],
    ),
    (
        "its rotation is",
        &[
            "the identity",
            "oblique",
            "oblique with a negative w",
            "a quarter turn",
            "a half turn",
        ],
    ),
    (
        "its hand-over velocity is",
        &["moderate", "zero", "high", "along one axis"],
    ),
    (
        "its hand-over spin is",
        &["moderate", "zero", "high", "along one axis"],
    ),
    (
        "gravity is",
        &["along -Z", "slanted", "zero", "horizontal", "weak"],
    ),
    (
        "it is added",
        &[
            "before the first step",
            "after the first step",
            "after the removal of another body",
            "after a jump of the clock",
            "after the removal of its component's earlier body",
            "after its component has been a scene body",
        ],
    ),
    (
        "the solver also holds",
        &["nothing", "an older body", "a younger body", "scene bodies"],
    ),
    (
        "it is touched",
        &["at one end of its Z axis", "at its far end", "on its side"],
    ),
    ("the body is", &["yawed", "not yawed"]),
    (
        "the other body is",
        &[
            "a ball",
            "a ball that should pass it by",
            "a box",
            "a capsule",
            "a hull",
            "a compound",
            "a mesh",
        ],
    ),
    (
        "each body comes",
        &["alone", "after others that match it in some properties"],
    ),
];

/// The values of [`Feature::Form`] after the first, which changes nothing.
const FORMS: [Variation; 14] = [
    Variation::NegatedQuaternions,
    Variation::HighIds,
    Variation::OneNameAndBinding,
    Variation::LateClock,
    Variation::ReusedSlots,
    Variation::AddedTwice,
    Variation::BoundBefore,
    Variation::ReadOften,
    Variation::RotatedWorld,
    Variation::RunningSolver,
    Variation::Teleported,
    Variation::TeleportingNeighbours,
    Variation::BusyUpdates,
    Variation::Step(1.0 / 250.0),
];

/// A feature that a check varies, and how many of its values it draws from.
pub(super) type Varied = (Feature, usize);

impl Feature {
    pub(super) fn all(self) -> Varied {
        let values = FEATURES.get(self as usize).map(|(_, ends)| ends.len());
        (self, values.unwrap_or(FORMS.len() + 1))
    }

    pub(super) fn first(self, count: usize) -> Varied {
        (self, count)
    }

    fn clause(self, values: &[usize]) -> String {
        let Some((start, ends)) = FEATURES.get(self as usize) else {
            return Vec::from_iter(values.iter().map(|it| FORMS[it - 1].describe())).join(", or ");
        };
        let ends = Vec::from_iter(values.iter().map(|value| ends[*value]));
        format!("{start} {}", ends.join(" or "))
    }
}

/// One value of each feature.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Case {
    values: [usize; FEATURES.len() + 1],
    /// For the exact sizes, poses and directions.
    seed: u64,
}

impl Case {
    pub(super) fn value(self, feature: Feature) -> usize {
        self.values[feature as usize]
    }

    pub(super) fn pick<T: Copy, const N: usize>(self, feature: Feature, values: [T; N]) -> T {
        values[self.value(feature)]
    }

    /// Each feature has numbers of its own, which stay as they are while the others are shrunk.
    pub(super) fn random(self, feature: Feature) -> Random {
        Random::new(self.seed.wrapping_add(feature as u64))
    }

    /// Describes the value of one feature, without the start of its clause.
    pub(super) fn name(self, feature: Feature) -> &'static str {
        FEATURES[feature as usize].1[self.value(feature)]
    }

    fn with(mut self, feature: Feature, value: usize) -> Self {
        self.values[feature as usize] = value;
        self
    }

    fn variations(self) -> Vec<Variation> {
        let twins = self.pick(Feature::Twins, [None, Some(Variation::Twins)]);
        let form = self.value(Feature::Form).checked_sub(1);
        twins.into_iter().chain(form.map(|it| FORMS[it])).collect()
    }

    /// A mistake may need ordinary values of some features, as a fast path does. So cases differ in
    /// how many they keep.
    fn draw(features: &[Varied], random: &mut Random) -> Self {
        let (seed, ordinary_share) = (random.bits(), random.pick(&[0.0, 0.4, 0.7]));
        let mut case = Self {
            seed,
            ..Self::default()
        };
        for &(feature, count) in features {
            if feature == Feature::Shape || random.unit() >= ordinary_share {
                case = case.with(feature, random.below(count));
            }
        }
        case
    }
}

/// Runs the ordinary case and `count` random ones. The cause of a failure in a random one is the
/// features that it needs, and then `mistake`.
pub(super) fn for_random_cases(
    subject: &Subject,
    features: &[Varied],
    (count, seed): (usize, u64),
    mistake: &str,
    scene: impl Fn(&Subject, Case) -> Outcome,
) -> Outcome {
    let run = |case: Case| scene(&varied(subject, &case.variations()), case);
    let fails = |case: Case| matches!(run(case), Err(Stop::Failed(_)));
    run(Case::default())?;

    let mut random = Random::new(seed);
    for _ in 0..count {
        let mut case = Case::draw(features, &mut random);
        let outcome = run(case);
        if !matches!(outcome, Err(Stop::Failed(_))) {
            outcome?;
            continue;
        }
        // To reset one feature can free another, so it takes two passes.
        for &(feature, _) in features.iter().rev().chain(features) {
            if case.value(feature) != 0 && fails(case.with(feature, 0)) {
                case = case.with(feature, 0);
            }
        }
        let needed = features.iter().filter(|it| case.value(it.0) != 0);
        let clauses = Vec::from_iter(needed.map(|&(feature, count)| {
            let is_failing =
                |it: &usize| *it == case.value(feature) || fails(case.with(feature, *it));
            feature.clause(&Vec::from_iter((1..count).filter(is_failing)))
        }));
        // A backend that is not deterministic may pass this time, or fail at random.
        let outcome = run(case).and(outcome);
        if clauses.is_empty() {
            return outcome;
        }
        return only_when(outcome, &clauses.join(", and "), mistake);
    }
    Ok(())
}
