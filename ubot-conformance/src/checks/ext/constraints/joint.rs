//! A constraint between bodies of the lab, and how well it holds.

use ubot_physics_api::ext::{ConstraintDesc, ConstraintHandle, ConstraintKind};
use ubot_physics_api::{BodyDesc, DQuat, DVec3, Pose, Shape};

use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place};
use crate::lab::{Band, Body, Frames, GRAVITY, Lab, Quantity, turn_between};
use crate::subject::Subject;

/// How far apart the origins of a constraint's frames may be, in metres.
pub(super) const GAP: f64 = 0.005;

/// How far the frames may turn against each other where that is not free, in radians.
const ANGLE: f64 = 0.03;

pub(super) fn joint_lab(subject: &Subject) -> Outcome<Lab> {
    let mut lab = Lab::for_models(subject, GRAVITY)?;
    lab.set_frames(Frames::OneStep);
    Ok(lab)
}

/// A cube of this half extent whose centre is at `centre`. It is turned, and its origin lies beside it.
pub(super) fn cube(mass: f64, size: f64, centre: DVec3, turn: DVec3) -> BodyDesc {
    let (rotation, offset) = (
        DQuat::from_scaled_axis(turn),
        DVec3::new(0.7, -0.5, 0.4) * size,
    );
    let shape = Shape::cuboid(DVec3::splat(size)).at(offset);
    props::body(shape)
        .with_mass(mass)
        .at(centre - rotation * offset)
        .turned(rotation)
}

#[derive(Clone)]
pub(crate) struct Joint {
    pub(crate) handle: ConstraintHandle,
    desc: ConstraintDesc,
    body: Body,
    other: Option<Body>,
    /// The lab's time when it was added.
    since: f64,
}

/// Changes the two frames, given each body's centre of mass.
type Mistake = (fn([Pose; 2], [DVec3; 2]) -> [Pose; 2], &'static str);

const MISTAKES: &[Mistake] = &[
    (
        |[a, b], [c, d]| [Pose::from_position(c) * a, Pose::from_position(d) * b],
        "The frames are taken to be relative to the centres of mass. They are relative to the origins.",
    ),
    (|[a, b], _| [b, a], "`frame` and `other_frame` are swapped."),
    (
        |frames, _| frames.map(|it| Pose::new(it.position * 0.01, it.rotation)),
        "The frames are converted as if they were in centimetres. They are in metres.",
    ),
    (
        |[a, b], _| [Pose::new(DVec3::ZERO, a.rotation), b],
        "The position of `frame` is ignored: the body is held by its origin.",
    ),
];

impl Joint {
    pub(super) const KINDS: [ConstraintKind; 3] = [
        ConstraintKind::Ball,
        ConstraintKind::Hinge,
        ConstraintKind::Weld,
    ];

    /// Describes a constraint whose frames both lie at `place` in the world now.
    pub(super) fn at(
        lab: &Lab,
        kind: ConstraintKind,
        body: Body,
        other: Option<Body>,
        place: Pose,
    ) -> ConstraintDesc {
        let frame = |body: Body| {
            let frame = lab.pose_in_world(body).inverse() * place;
            Pose::new(frame.position, frame.rotation.normalize())
        };
        let other_handle = other.map(|other| lab.handle(other));
        ConstraintDesc::new(
            kind,
            lab.handle(body),
            frame(body),
            other_handle,
            other.map_or(place, frame),
        )
    }

    /// Adds a constraint between live bodies.
    pub(super) fn add(lab: &mut Lab, desc: ConstraintDesc) -> Outcome<Self> {
        let named = |handle| {
            lab.live_bodies()
                .into_iter()
                .find(|body| lab.handle(*body) == handle)
        };
        let body = named(desc.body).expect("a check joins only live bodies");
        let other = desc.other.and_then(named);
        Ok(Self {
            handle: lab.add_constraint(&desc)?,
            desc,
            body,
            other,
            since: lab.time(),
        })
    }

    /// Adds a constraint whose frames both lie at `place` in the world now.
    pub(crate) fn join(
        lab: &mut Lab,
        kind: ConstraintKind,
        body: Body,
        other: Option<Body>,
        place: Pose,
    ) -> Outcome<Self> {
        Self::add(lab, Self::at(lab, kind, body, other, place))
    }

    /// Judges every step since it was added.
    pub(crate) fn expect_closed(&self, lab: &Lab) -> Outcome {
        self.expect_closed_since(lab, self.since + lab.step / 2.0)
    }

    pub(super) fn expect_closed_since(&self, lab: &Lab, since: f64) -> Outcome {
        let poses = self.poses(lab);
        let in_world = |[a, b]: [Pose; 2], poses: &[Pose; 2]| [poses[0] * a, poses[1] * b];
        let frames = [self.desc.frame, self.desc.other_frame];
        let judge = |label: &str, unit, limit: f64, error: fn([Pose; 2]) -> f64| {
            let quantity = Quantity::reading(label, unit, move |poses: &[Pose; 2]| {
                error(in_world(frames, poses))
            });
            let series = quantity.over(poses.iter().map(|(time, poses)| (*time, poses)));
            lab.expect_series(since, &series, |_| Band::at_most(limit))
        };
        let gap = |[a, b]: [Pose; 2]| a.position.distance(b.position);
        let outcome = judge("gap between the frames", "m", GAP, gap);
        if let (Err(_), Some((_, last))) = (&outcome, poses.last()) {
            let centres = [Some(self.body), self.other]
                .map(|it| it.map_or(DVec3::ZERO, |it| lab.centre_of_mass(it)));
            let holds =
                |(mistake, _): &&Mistake| gap(in_world(mistake(frames, centres), last)) < 2.0 * GAP;
            return match MISTAKES
                .iter()
                .find(holds)
                .filter(|_| gap(in_world(frames, last)) > 4.0 * GAP)
            {
                Some((_, cause)) => outcome.measured(*cause),
                None => outcome
                    .because("The constraint has no effect, is too soft, or holds other points."),
            };
        }
        if self.desc.kind == ConstraintKind::Ball {
            return Ok(());
        }
        let tilt = |[a, b]: [Pose; 2]| (a.rotation * DVec3::Z).angle_between(b.rotation * DVec3::Z);
        judge("angle between the frames' Z axes", "rad", ANGLE, tilt).because(
            "The frames' rotations are ignored, the engine's hinge turns about another axis than Z, \
             or every kind is built as a ball.",
        )?;
        if self.desc.kind == ConstraintKind::Hinge {
            return Ok(());
        }
        let turn = |[a, b]: [Pose; 2]| turn_between(a.rotation, b.rotation).length();
        judge("angle between the frames", "rad", ANGLE, turn)
            .because("The weld leaves the turn about Z free.")
    }

    /// The lab's time and both bodies' poses, after each step in which both were read.
    fn poses(&self, lab: &Lab) -> Vec<(f64, [Pose; 2])> {
        let other_at = |steps: u64| match self.other {
            Some(other) => {
                let trace = lab.trace(other);
                trace
                    .binary_search_by_key(&steps, |it| it.steps)
                    .ok()
                    .map(|index| trace[index].state.pose)
            }
            None => Some(Pose::IDENTITY),
        };
        let samples = lab.trace(self.body).iter();
        samples
            .filter_map(|it| {
                Some((
                    it.steps as f64 * lab.step,
                    [it.state.pose, other_at(it.steps)?],
                ))
            })
            .collect()
    }
}
