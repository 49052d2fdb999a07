//! Finding an own body's surface, by letting it sink onto something.

use ubot_physics_api::DVec3;

use super::specimen::MISS;
use super::{Role, Specimen};
use crate::contract::Outcome;
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Body, Lab, tolerance};
use crate::subject::Subject;

/// A gentle approach: its gap in m, its speed in m/s and its gravity in m/s².
pub(super) const GAP: f64 = 0.13;
const SPEED: f64 = 0.5;
const GRAVITY: DVec3 = DVec3::new(0.0, 0.0, -1.5);

/// What an approach reaches over its gap when the target is not falling too, in m/s.
const IMPACT_SPEED: f64 = 0.8;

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

    pub(super) fn from_gap(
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
