//! Finding an own body's surface, by letting it sink onto something.

use ubot_physics_api::{BodyState, DVec3, Pose};

use super::specimen::MISS;
use super::{Role, Specimen};
use crate::contract::Outcome;
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Body, Lab, tolerance};
use crate::subject::Subject;

/// How one body comes down on another.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    /// At the start, in metres.
    pub(super) gap: f64,
    /// At the start, in m/s.
    pub(super) speed: f64,
    gravity: DVec3,
    /// How far past the surface an approach that nothing stops is ended, in metres.
    miss: f64,
}

impl Approach {
    /// A gentle fall, which reaches [`IMPACT_SPEED`] if the target is not falling too.
    pub(super) const FALL: Self = Self {
        gap: 0.13,
        speed: 0.5,
        gravity: DVec3::new(0.0, 0.0, -1.5),
        miss: MISS,
    };

    /// At a constant speed of a few millimetres per step, for targets that are flat. Gravity acts
    /// sideways: it keeps the body awake and does not speed up the approach.
    pub(super) const CREEP: Self = Self {
        gap: 0.03,
        speed: 0.1,
        gravity: DVec3::new(1.05, 0.0, 0.0),
        miss: 0.06,
    };

    pub(super) fn with_gap(self, gap: f64) -> Self {
        Self { gap, ..self }
    }
}

/// In m/s.
const IMPACT_SPEED: f64 = 0.8;

/// An own body, at the moment when something has first stopped it.
pub(crate) struct Meeting {
    pub(crate) lab: Lab,
    pub(crate) mover: Body,
    /// If it is an own body.
    pub(crate) target: Option<Body>,
    pub(crate) target_pose: Pose,
    /// The least distance between the two specimens' points, negative if they have passed.
    pub(super) gap: f64,
    approach: Approach,
}

impl Meeting {
    /// Lets `mover` fall on `target`. Returns `None` if it may be refused, and is.
    pub(crate) fn run(
        subject: &Subject,
        role: Role,
        mover: &Specimen,
        target: &Specimen,
    ) -> Outcome<Option<Self>> {
        Self::approaching(subject, role, mover, target, Approach::FALL)
    }

    pub(super) fn approaching(
        subject: &Subject,
        role: Role,
        mover: &Specimen,
        target: &Specimen,
        approach: Approach,
    ) -> Outcome<Option<Self>> {
        let mut lab = Lab::for_contact_under(subject, approach.gravity)?;
        lab.note(format!(
            "Here {} comes down on {}.",
            mover.what, target.what
        ));
        let mut target_pose = target.pose(SPOT, DVec3::Z, 0.5);
        let own_target = match role {
            Role::Own => Some(lab.add(target.body.clone().posed(target_pose))?),
            Role::OwnOn(kind) | Role::Scene(kind) => {
                let scenery = props::scenery(kind, target.body.shapes.clone());
                lab.add_scene(
                    scenery
                        .posed(target_pose)
                        .with_material(target.body.material),
                );
                None
            }
        };
        let above = mover.pose(SPOT + DVec3::Z * approach.gap, DVec3::NEG_Z, -0.9);
        let desc = mover.body.clone().posed(above);
        let desc = desc.with_linear_velocity(DVec3::NEG_Z * approach.speed);
        let Some(body) = lab.add_unless_refused(desc, mover.may_be_refused)? else {
            return Ok(None);
        };
        if own_target.is_none() {
            lab.send_update()?;
        }

        let steps = lab.steps_in(0.004, 1);
        let mut gap = approach.gap;
        while gap > -approach.miss {
            (0..steps).try_for_each(|_| lab.step())?;
            if let Some(target) = own_target {
                target_pose = lab.state(target)?.pose;
            }
            let upper = lab.state(body)?.pose.transform_point(mover.point);
            let now = upper.z - target_pose.transform_point(target.point).z;
            let closing_speed = (gap - now) / (steps as f64 * lab.step);
            gap = gap.min(now);
            // After the impact the bodies turn, and the two points no longer mark the contact.
            if closing_speed < 0.4 * approach.speed {
                break;
            }
        }
        Ok(Some(Self {
            lab,
            mover: body,
            target: own_target,
            target_pose,
            gap,
            approach,
        }))
    }

    /// Expects a ball to pass the specimen's surface, 10 cm from it.
    pub(crate) fn expect_near_miss(subject: &Subject, role: Role, specimen: &Specimen) -> Outcome {
        let (ball, distance) = (Specimen::ball(), props::BALL_RADIUS + 0.1);
        let (mover, target) = match role {
            Role::Scene(_) => (ball, specimen.beside(distance, DVec3::Z)),
            _ => (specimen.beside(distance, DVec3::NEG_Z), ball),
        };
        let approach = Approach {
            miss: 0.2,
            ..Approach::FALL
        };
        let meeting = Self::approaching(subject, role, &mover, &target, approach)?;
        meeting.map_or(Ok(()), |meeting| {
            let expected = "the bodies pass each other, 0.1 m apart";
            (meeting.lab).require(meeting.gap <= -approach.miss, expected, "they collide")
        })
    }

    /// Returns the state that one of the bodies would have by now with nothing in its way.
    pub(crate) fn undisturbed(&self, subject: &Subject, body: Body) -> Outcome<BodyState> {
        let mut lab = Lab::for_contact_under(subject, self.approach.gravity)?;
        let twin = lab.add(self.lab.desc(body).clone())?;
        (0..lab.steps_in(self.lab.time(), 1)).try_for_each(|_| lab.step())?;
        lab.state(twin)
    }

    /// Expects a stop where the two surfaces meet, or up to `deeper` metres past it.
    pub(crate) fn expect_touch(&self, deeper: f64) -> Outcome {
        let a_step = IMPACT_SPEED * self.lab.step;
        let band = Band::lopsided(0.0, tolerance::RESTS_DEEP + deeper, tolerance::RESTS_HIGH);
        self.expect_gap(band.widened(a_step, a_step))
    }

    pub(super) fn expect_gap(&self, band: Band) -> Outcome {
        let (lab, miss) = (&self.lab, self.approach.miss);
        let expected = "the body is stopped where the two surfaces meet";
        let observed = format!("it passes that place by more than {miss} m");
        lab.require(self.gap > -miss, expected, observed)?;
        let label = "gap between the surfaces at the first stop";
        lab.expect_value(self.mover, label, "m", self.gap, band)
    }
}
