//! Random combinations of a body's and a solver's features.

use std::ops::RangeInclusive;

use crate::lab::Variation;
use crate::random::Random;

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
    Step,
    /// One of [`Variation::SETS`], after the first value. It has no entry in [`FEATURES`].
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
        &[
            "1",
            "a uniform 2",
            "(-1.5, 2, 0.5)",
            "(1, 1, -1)",
            "(-1, -1, 1)",
            "a uniform -1",
        ],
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
    ("the step is", &["the solver's own", "1/250 s on request"]),
];

/// Values of a feature that have a name together. A cause gives the first name for which two
/// thirds of the values fail, and none outside them.
const GROUPS: [(Feature, RangeInclusive<usize>, &str); 11] = [
    (Feature::Shape, 3..=9, "a hull"),
    (Feature::Shape, 1..=10, "not a box"),
    (Feature::Parts, 1..=6, "several shapes"),
    (Feature::Placement, 2..=5, "rotated"),
    (Feature::Placement, 1..=5, "offset or rotated"),
    (Feature::Inertia, 1..=5, "given"),
    (Feature::Scale, 2..=5, "negative on some axis"),
    (Feature::Scale, 1..=5, "not 1"),
    (Feature::Rotation, 1..=4, "not the identity"),
    (Feature::History, 1..=5, "after the first step"),
    (Feature::Partner, 2..=6, "not a ball"),
];

/// A feature that a check varies, and how many of its values it draws from.
pub(super) type Varied = (Feature, usize);

impl Feature {
    pub(super) fn all(self) -> Varied {
        let values = FEATURES.get(self as usize).map(|(_, ends)| ends.len());
        (self, values.unwrap_or(Variation::SETS.len() + 1))
    }

    pub(super) fn first(self, count: usize) -> Varied {
        (self, count)
    }

    pub(super) fn clause(self, values: &[usize]) -> String {
        let (start, ends) = FEATURES[self as usize];
        let fits = |(feature, range, _): &&(Self, RangeInclusive<usize>, &str)| {
            *feature == self
                && values.iter().all(|it| range.contains(it))
                && 3 * values.len() >= 2 * range.clone().count()
        };
        let ends = match GROUPS.iter().find(fits) {
            Some((.., name)) => vec![*name],
            None => Vec::from_iter(values.iter().map(|value| ends[*value])),
        };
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

    pub(super) fn with(mut self, feature: Feature, value: usize) -> Self {
        self.values[feature as usize] = value;
        self
    }

    pub(super) fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// How many features have another value than the ordinary one. A set of variations counts
    /// twice, as it changes several things.
    pub(super) fn departures(self) -> usize {
        let values = self.values.into_iter().chain([self.value(Feature::Form)]);
        values.filter(|value| *value != 0).count()
    }

    pub(super) fn variations(self) -> &'static [Variation] {
        let set = self.value(Feature::Form).checked_sub(1);
        set.map_or(&[], |set| Variation::SETS[set])
    }

    /// A mistake may need ordinary values of some features, as a fast path does. So cases differ in
    /// how many they keep.
    pub(super) fn draw(features: &[Varied], random: &mut Random) -> Self {
        let (seed, ordinary_share) = (random.bits(), random.pick(&[0.0, 0.4, 0.7]));
        let mut case = Self {
            seed,
            ..Self::default()
        };
        for &(feature, count) in features {
            // A short step costs several times as much.
            let is_rare = feature == Feature::Step && random.below(3) > 0;
            if feature == Feature::Shape || !is_rare && random.unit() >= ordinary_share {
                case = case.with(feature, random.below(count));
            }
        }
        case
    }
}
