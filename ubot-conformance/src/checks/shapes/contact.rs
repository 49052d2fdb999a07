//! Finding out where a shape's surface is, by touching it.

use std::sync::Arc;

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Pose, Shape};

use crate::capability::Capability;
use crate::checks::Check;
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Body, Kind, Lab, tolerance};
use crate::outcome::{Because, Outcome};
use crate::subject::Subject;

/// A gentle approach: its gap in m, its speed in m/s and its gravity in m/s².
const GAP: f64 = 0.13;
const SPEED: f64 = 0.5;
const GRAVITY: DVec3 = DVec3::new(0.0, 0.0, -1.5);

/// What an approach reaches over its gap when the target is not falling too, in m/s.
const IMPACT_SPEED: f64 = 0.8;

/// A touch that is this far past its place is a miss, in metres.
const MISS: f64 = 2.5;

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

/// The shapes to touch, given how wide a hollow has to be for the test body, in metres.
pub(crate) type Specimens = fn(f64) -> Vec<Specimen>;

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
            let (hollow, is_probe) = ((12.0 * lab.underside).max(3.0), lab.probe.is_some());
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
            return Landing::run(subject, kind, specimen)?
                .judge(specimen)
                .map(Some);
        }
        let Some(meeting) = Meeting::run(subject, self, specimen, &Specimen::ball())? else {
            return Ok(None);
        };
        let outcome = meeting.expect_touch(specimen.may_shrink_by);
        let mut error = meeting.gap;
        // Bodies that start inside each other do not show by how much, so start further off.
        if outcome.is_err() && error > GAP / 2.0 {
            drop(meeting);
            let again = Meeting::from_gap(subject, self, specimen, &Specimen::ball(), 1.6)?;
            error = again.map_or(error, |meeting| meeting.gap);
        }
        outcome
            .or_because(specimen.cause(error))
            .map(|()| Some(error))
    }
}

/// A body, and a point of its surface to be touched.
#[derive(Clone)]
pub(crate) struct Specimen {
    what: String,
    /// As an own body. As a scene body it has only the shapes.
    pub(crate) body: BodyDesc,
    point: DVec3,
    /// Points out of the surface.
    normal: DVec3,
    /// How far along the normal known mistakes put the surface, from the body's origin.
    mistakes: Vec<(f64, &'static str)>,
    suspicion: Option<&'static str>,
    pub(crate) may_be_refused: bool,
    /// How far inside its place the surface may be, in metres.
    pub(super) may_shrink_by: f64,
    /// Whether the touch is too fine for a probe, whose shape is unknown.
    pub(super) needs_the_ball: bool,
}

impl Specimen {
    /// `point` and `normal` are in the body's frame.
    pub(crate) fn new(
        what: impl Into<String>,
        shapes: impl Into<Arc<[Shape]>>,
        point: DVec3,
        normal: DVec3,
    ) -> Self {
        Self {
            what: what.into(),
            body: props::body(shapes),
            point,
            normal: normal.normalize(),
            mistakes: Vec::new(),
            suspicion: None,
            may_be_refused: false,
            may_shrink_by: 0.0,
            needs_the_ball: false,
        }
    }

    pub(crate) fn ball() -> Self {
        Self::new(
            "a ball",
            Shape::sphere(BALL_RADIUS),
            DVec3::Z * BALL_RADIUS,
            DVec3::Z,
        )
    }

    /// Names the mistake that would put the surface `reach` from the origin, along the normal.
    pub(super) fn at_reach(mut self, reach: f64, mistake: &'static str) -> Self {
        self.mistakes.push((reach, mistake));
        self
    }

    /// Names the likely mistake when no other fits.
    pub(crate) fn suspecting(mut self, mistake: &'static str) -> Self {
        self.suspicion = Some(mistake);
        self
    }

    pub(super) fn for_the_ball_alone(mut self) -> Self {
        self.needs_the_ball = true;
        self
    }

    fn cause(&self, error: f64) -> Option<&'static str> {
        let found = self.point.dot(self.normal) + error;
        let distance = |(reach, _): &&(f64, &str)| (reach - found).abs();
        let near = self
            .mistakes
            .iter()
            .filter(|mistake| distance(mistake) < 0.07);
        let nearest = near.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map(|(_, mistake)| *mistake).or(self.suspicion)
    }

    /// The pose that puts the point at `place`, with its normal along `facing`.
    fn pose(&self, place: DVec3, facing: DVec3, yaw: f64) -> Pose {
        let rotation = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_arc(self.normal, facing);
        let rotation = rotation.normalize();
        Pose::new(place - rotation * self.point, rotation)
    }
}

/// The test body, after it has had time to come to rest on a scene body.
pub(crate) struct Landing {
    pub(crate) lab: Lab,
    body: Body,
}

impl Landing {
    pub(crate) fn run(subject: &Subject, kind: Kind, specimen: &Specimen) -> Outcome<Self> {
        let mut lab = Lab::for_contact(subject)?;
        lab.note(format!(
            "The place is {}, at z = {} m.",
            specimen.what, SPOT.z
        ));
        let pose = specimen.pose(SPOT, DVec3::Z, 0.5);
        lab.add_scene(props::scenery(kind, specimen.body.shapes.clone()).posed(pose));
        let body = lab.land_test_body_on(SPOT)?;
        Ok(Self { lab, body })
    }

    /// Gives how far above the specimen's point the body rests.
    pub(crate) fn judge(&mut self, specimen: &Specimen) -> Outcome<f64> {
        let Self { lab, body } = self;
        let band = lab.resting_on(SPOT.z).widened(specimen.may_shrink_by, 0.0);
        let height = crate::lab::Quantity::height();
        let mut outcome = lab.expect(*body, &height, band);
        if specimen.may_shrink_by > 0.0 {
            // A shape that is too large lifts the body, which may then slide down into the band.
            let below_its_start = Band::at_most(lab.handed_over(*body).pose.position.z + 0.02);
            outcome = outcome.and(lab.expect_since(0.0, *body, &height, below_its_start));
        }
        if outcome.is_err() {
            lab.run_for(lab.fall_time(MISS))?;
        }
        let error = lab.position(*body)?.z - band.value;
        let nothing = (error < -MISS).then_some("Nothing stops the body there.");
        (outcome
            .or_because(specimen.cause(error))
            .or_because(nothing))
        .map(|()| error)
    }
}

/// An own body, at the moment when something has first stopped it.
pub(crate) struct Meeting {
    pub(crate) lab: Lab,
    pub(crate) mover: Body,
    /// The least distance between the two specimens' points, negative if they have passed.
    pub(super) gap: f64,
}

impl Meeting {
    /// Lets `mover` sink onto `target`. Gives `None` if it may be refused, and is.
    pub(crate) fn run(
        subject: &Subject,
        role: Role,
        mover: &Specimen,
        target: &Specimen,
    ) -> Outcome<Option<Self>> {
        Self::from_gap(subject, role, mover, target, GAP)
    }

    fn from_gap(
        subject: &Subject,
        role: Role,
        mover: &Specimen,
        target: &Specimen,
        start: f64,
    ) -> Outcome<Option<Self>> {
        let mut lab = Lab::for_contact_under(subject, GRAVITY)?;
        lab.note(format!("Here {} sinks onto {}.", mover.what, target.what));
        let below = target.pose(SPOT, DVec3::Z, 0.5);
        let own_target = match role {
            Role::Own => Some(lab.add(target.body.clone().posed(below))?),
            Role::OwnOn(kind) | Role::Scene(kind) => {
                lab.add_scene(props::scenery(kind, target.body.shapes.clone()).posed(below));
                None
            }
        };
        let above = mover.pose(SPOT + DVec3::Z * start, DVec3::NEG_Z, -0.9);
        let desc = mover
            .body
            .clone()
            .posed(above)
            .with_linear_velocity(DVec3::NEG_Z * SPEED);
        let Some(body) = lab.add_unless_refused(desc, mover.may_be_refused)? else {
            return Ok(None);
        };
        if own_target.is_none() {
            lab.send_update()?;
        }

        let steps = lab.steps_in(0.004, 1);
        let mut gap = start;
        while gap > -MISS {
            (0..steps).try_for_each(|_| lab.step())?;
            let lower = own_target.map_or(Ok(below), |it| lab.state(it).map(|state| state.pose))?;
            let upper = lab.state(body)?.pose;
            let now = upper.transform_point(mover.point).z - lower.transform_point(target.point).z;
            let closing_speed = (gap - now) / (steps as f64 * lab.step);
            gap = gap.min(now);
            // After the blow the bodies turn, and the two points tell nothing more.
            if closing_speed < 0.4 * SPEED {
                break;
            }
        }
        Ok(Some(Self {
            lab,
            mover: body,
            gap,
        }))
    }

    /// The two were stopped where their surfaces meet, or up to `deeper` metres past it.
    pub(crate) fn expect_touch(&self, deeper: f64) -> Outcome {
        let a_step = IMPACT_SPEED * self.lab.step;
        let band = Band::lopsided(0.0, tolerance::RESTS_DEEP + deeper, tolerance::RESTS_HIGH);
        let label = ("gap between the surfaces at the first stop", "m");
        if self.gap <= -MISS {
            let expected = "the body is stopped where the two surfaces meet";
            return self
                .lab
                .require(false, expected, format!("it goes on for {MISS} m and more"));
        }
        self.lab
            .expect_value(self.mover, label, self.gap, band.widened(a_step, a_step))
    }
}
