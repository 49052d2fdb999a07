//! Random combinations of a body's and a solver's features, shrunk to those that a failure needs.

use ubot_physics_api::{BodyDesc, DMat3, DQuat, DVec3, Inertia, Material, Pose};

use crate::contract::{Outcome, Stop};
use crate::lab::assortment::add_distant_scenery;
use crate::lab::props::{self, Place, SLIPPERY, SPOT, Scale, THROW};
use crate::lab::solids::{Solid, body_of};
use crate::lab::{Body, Lab, only_when};
use crate::random::Random;
use crate::subject::Subject;

/// Indexes [`FEATURES`].
#[derive(Clone, Copy)]
pub(super) enum Feature {
    Shape,
    Placement,
    Inertia,
    Mass,
    Size,
    Scale,
    Rotation,
    Velocity,
    Spin,
    Material,
    Gravity,
    History,
    Company,
}

/// The start of a clause, and its end for each value. The first value is the ordinary one.
const FEATURES: [(&str, &[&str]); 13] = [
    (
        "the body is",
        &[
            "a box",
            "a sphere",
            "a capsule",
            "a hull",
            "a hull of 40 points",
            "a compound of 4 shapes",
            "a compound of 20 shapes",
        ],
    ),
    (
        "its shapes are",
        &["at its origin", "offset", "rotated", "offset and rotated"],
    ),
    (
        "its inertia is",
        &[
            "left to the shapes",
            "given with a diagonal tensor",
            "given with an offset centre of mass",
            "given with products of inertia",
        ],
    ),
    ("its mass is", &["2 kg", "4 g", "3 t"]),
    ("its size is about", &["0.5 m", "3 cm", "4 m"]),
    (
        "its hand-over scale is",
        &["1", "a uniform 2", "(-1.5, 2, 0.5)"],
    ),
    (
        "its rotation is",
        &["the identity", "oblique", "oblique with a negative w"],
    ),
    ("its hand-over velocity is", &["moderate", "zero", "high"]),
    ("its hand-over spin is", &["moderate", "zero", "high"]),
    ("its friction and restitution are", &["0", "above 0"]),
    ("gravity is", &["along -Z", "slanted", "zero"]),
    (
        "it is added",
        &[
            "before the first step",
            "after the first step",
            "after the removal of another body",
            "after a jump of the clock",
        ],
    ),
    (
        "the solver also holds",
        &["nothing", "an older body", "a younger body", "scene bodies"],
    ),
];

/// One value of each feature.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Case([usize; FEATURES.len()]);

/// A solver, and the case's body before it is handed over.
pub(super) struct Setup {
    pub(super) lab: Lab,
    pub(super) desc: BodyDesc,
    /// What UNIT-5 gives the body.
    pub(super) inertia: Inertia,
    case: Case,
}

impl Case {
    pub(super) fn value(self, feature: Feature) -> usize {
        self.0[feature as usize]
    }

    fn pick<T: Copy, const N: usize>(self, feature: Feature, values: [T; N]) -> T {
        values[self.value(feature)]
    }

    fn with(mut self, feature: usize, value: usize) -> Self {
        self.0[feature] = value;
        self
    }

    fn solids(self) -> Vec<Solid> {
        let size = self.pick(Feature::Size, [1.0, 0.06, 8.0]);
        let half = DVec3::new(0.3, 0.2, 0.1) * size;
        let along = |x: f64, y: f64| DVec3::new(x, y, 0.0) * size;
        let parts = match self.value(Feature::Shape) {
            0 => vec![Solid::cuboid(half)],
            1 => vec![Solid::sphere(half.y)],
            2 => vec![Solid::capsule(half.z, half.y)],
            3 => vec![Solid::pyramid(half * DVec3::new(2.0, 1.0, 1.0))],
            4 => vec![Solid::cuboid_hull(half).with_inner_points(32)],
            5 => vec![
                Solid::sphere(half.z).moved(along(0.3, 0.0)),
                Solid::cuboid(half * 0.5).moved(along(-0.3, 0.0)),
                Solid::capsule(0.5 * half.z, half.z).moved(along(0.0, 0.2)),
                Solid::octahedron(half.z).moved(along(0.0, -0.2)),
            ],
            _ => {
                let place = |index| props::cell(index, 5) * DVec3::new(0.15, 0.08, 0.0) * size;
                let bead = |index| Solid::sphere(0.5 * half.z).moved(place(index));
                (0..20).map(bead).collect()
            }
        };
        let (offset, lean) = (along(0.4, -0.3), DQuat::from_rotation_y(0.6));
        let poses = [
            Pose::IDENTITY,
            Pose::from_position(offset),
            Pose::new(DVec3::ZERO, lean),
            Pose::new(offset, lean),
        ];
        let pose = self.pick(Feature::Placement, poses);
        parts.into_iter().map(|it| it.transformed(pose)).collect()
    }

    fn body(self, lab: &Lab) -> (BodyDesc, Inertia) {
        let mass = self.pick(Feature::Mass, [2.0, 0.004, 3000.0]);
        let (mut desc, derived) = body_of(&self.solids(), mass);
        let size = self.pick(Feature::Size, [1.0, 0.06, 8.0]);
        let moments = DMat3::from_diagonal(DVec3::new(0.02, 0.035, 0.05) * mass * size * size);
        let given = [
            None,
            Some(Inertia::new(DVec3::ZERO, moments)),
            Some(Inertia::new(DVec3::new(-0.2, 0.3, 0.1) * size, moments)),
            Some(Inertia::new(
                DVec3::ZERO,
                props::rotated_tensor(moments, props::askew()),
            )),
        ];
        desc.inertia = self.pick(Feature::Inertia, given);
        let inertia = desc.inertia.unwrap_or(derived);

        let scales = [DVec3::ONE, DVec3::splat(2.0), DVec3::new(-1.5, 2.0, 0.5)];
        let rotations = [DQuat::IDENTITY, props::askew(), -props::askew()];
        let axis = DVec3::new(1.0, -0.8, 0.7).normalize();
        // The rim of a large body stays below any usual speed limit.
        let high = (0.16 / lab.step).min(10.0 / size.max(1.0).sqrt());
        let spins = [lab.gentle_spin(axis), DVec3::ZERO, axis * high];
        let velocities = [THROW, DVec3::ZERO, THROW * 10.0];
        let materials = [SLIPPERY, Material::new(0.8, 0.6)];
        let desc = desc
            .at(SPOT)
            .scaled(self.pick(Feature::Scale, scales))
            .turned(self.pick(Feature::Rotation, rotations))
            .with_linear_velocity(self.pick(Feature::Velocity, velocities))
            .with_angular_velocity(self.pick(Feature::Spin, spins))
            .with_material(self.pick(Feature::Material, materials));
        (desc, inertia)
    }

    /// Returns `None` if the factory refuses the world. `usual` is the gravity of a free flight.
    fn set_up(self, subject: &Subject, usual: DVec3) -> Outcome<Option<Setup>> {
        let slanted = DVec3::new(2.0, -3.0, -6.0) / 7.0 * usual.length();
        let gravity = self.pick(Feature::Gravity, [usual, slanted, DVec3::ZERO]);
        let Ok(mut lab) = Lab::try_world(subject, subject.world.clone().with_gravity(gravity))?
        else {
            return Ok(None);
        };
        // At long steps the spins are so slow that they come under PHYS-1 without gravity.
        if gravity == DVec3::ZERO && !lab.resolves_contacts() {
            return Ok(None);
        }
        match self.value(Feature::Company) {
            1 => _ = lab.add(companion())?,
            3 => add_distant_scenery(&mut lab)?,
            _ => {}
        }
        match self.value(Feature::History) {
            0 => {}
            2 => {
                let earlier = lab.add(lab.tumbling_block(SPOT).with_mass(37.0))?;
                lab.fly(1)?;
                lab.remove(earlier)?;
            }
            history => {
                lab.fly(1)?;
                if history == 3 {
                    lab.skip_clock(1e4);
                }
            }
        }
        let (desc, inertia) = self.body(&lab);
        Ok(Some(Setup {
            lab,
            desc,
            inertia,
            case: self,
        }))
    }

    fn clause(feature: usize, values: &[usize]) -> String {
        let (start, ends) = FEATURES[feature];
        let ends = Vec::from_iter(values.iter().map(|value| ends[*value]));
        format!("{start} {}", ends.join(" or "))
    }
}

/// A body that flies away from the case's, behind and above it.
fn companion() -> BodyDesc {
    let ball = props::ball().at(SPOT + DVec3::new(-16.0, 16.0, 16.0));
    ball.with_linear_velocity(-THROW)
}

impl Setup {
    pub(super) fn case(&self) -> Case {
        self.case
    }

    /// Hands the body over, and judges it unless it is refused and may be.
    pub(super) fn judge(mut self, judge: impl FnOnce(&mut Lab, Body) -> Outcome) -> Outcome {
        let may_refuse = self.desc.inertia.is_some() || self.case.value(Feature::Shape) == 4;
        let Some(body) = self.lab.add_unless_refused(self.desc, may_refuse)? else {
            return Ok(());
        };
        if self.case.value(Feature::Company) == 2 {
            self.lab.add(companion())?;
        }
        judge(&mut self.lab, body)
    }
}

/// Runs the ordinary case and `count` random ones. The cause of a failure in a random one is the
/// features that it needs, and then `mistake`.
pub(super) fn for_random_cases(
    subject: &Subject,
    count: usize,
    mistake: &str,
    scene: impl Fn(Setup) -> Outcome,
) -> Outcome {
    let usual = Lab::for_flight(subject)?.world.gravity;
    let run = |case: Case| case.set_up(subject, usual)?.map_or(Ok(()), &scene);
    let fails = |case: Case| matches!(run(case), Err(Stop::Failed(_)));
    run(Case::default())?;

    let mut random = Random::new(13);
    for _ in 0..count {
        let mut case = Case(FEATURES.map(|(_, values)| random.below(values.len())));
        let outcome = run(case);
        if !matches!(outcome, Err(Stop::Failed(_))) {
            outcome?;
            continue;
        }
        for feature in 0..FEATURES.len() {
            if case.0[feature] != 0 && fails(case.with(feature, 0)) {
                case = case.with(feature, 0);
            }
        }
        let needed = (0..FEATURES.len()).filter(|feature| case.0[*feature] != 0);
        let clauses = Vec::from_iter(needed.map(|feature| {
            let values = 1..FEATURES[feature].1.len();
            let is_failing = |it: &usize| *it == case.0[feature] || fails(case.with(feature, *it));
            Case::clause(feature, &Vec::from_iter(values.filter(is_failing)))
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
