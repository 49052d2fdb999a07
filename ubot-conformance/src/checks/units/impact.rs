//! A body's mass and inertia, measured by what a contact impulse does to it.
//!
//! A frictionless ball pushes along a line through its centre b, whatever the engine's slop. So a
//! body with its centre of mass at c that gains the momentum p gains I ω = (b - c) × p.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{BodyDesc, BodyState, DQuat, DVec3, Inertia};

use super::inertia::{expect_to_spin_about, plate_with};
use crate::checks::shapes::{Meeting, Role, Specimen};
use crate::contract::{Because, Outcome};
use crate::lab::props::Place;
use crate::lab::solids::{Solid, body_of};
use crate::lab::{Near, props, turn_between};
use crate::subject::Subject;

/// The radius of the ball that a body falls on, in metres.
const STRIKER_RADIUS: f64 = 0.15;

/// How far the lever arm may be off: as a share, and in metres for a normal that is tilted by 5°.
const ARM_SHARE: f64 = 0.05;
const ARM_LENGTH: f64 = 0.015;

/// A body, the inertia that it has to have, and the point of its surface that is struck.
pub(crate) struct Impact {
    pub(crate) specimen: Specimen,
    pub(crate) inertia: Inertia,
}

impl Impact {
    pub(super) fn new(
        what: &str,
        body: BodyDesc,
        inertia: Inertia,
        point: DVec3,
        normal: DVec3,
    ) -> Self {
        let mut specimen = Specimen::new(what, body.shapes.clone(), point, normal);
        specimen.may_be_refused = body.inertia.is_some();
        specimen.body = body;
        Self { specimen, inertia }
    }

    /// Strikes the +Z side of a body of these parts.
    pub(super) fn on_top(what: &str, parts: &[Solid], mass: f64, point: DVec3) -> Self {
        let (body, inertia) = body_of(parts, mass);
        Self::new(what, body, inertia, point, DVec3::Z)
    }

    /// Strikes the underside of a plate that is given this inertia.
    pub(super) fn on_plate(inertia: Inertia, mass: f64) -> Self {
        let (plate, point) = (plate_with(inertia), DVec3::new(0.5, 0.3, -0.1));
        let what = "a plate with a given inertia";
        Self::new(what, plate.with_mass(mass), inertia, point, DVec3::NEG_Z)
    }

    /// Lets the body fall on a ball of its own mass. Returns `None` for a refusal that is allowed.
    fn strike(&self, subject: &Subject, role: Role) -> Outcome<Option<Meeting>> {
        let mut striker = Specimen::sphere(STRIKER_RADIUS);
        striker.body.mass = self.specimen.body.mass;
        let meeting = Meeting::run(subject, role, &self.specimen, &striker)?;
        let touch = meeting.iter().try_for_each(|it| it.expect_touch(0.1));
        touch.blaming("SHAPE-2").map(|()| meeting)
    }

    /// The change of the centre of mass' velocity. Momenta are per kilogram, so that they print
    /// alike at every mass.
    fn impulse(&self, state: &BodyState, untouched: &BodyState) -> DVec3 {
        let velocity = |state: &BodyState| {
            let (centre, linear) = (self.inertia.center_of_mass, state.linear_velocity);
            (state.pose).center_of_mass_velocity(centre, linear, state.angular_velocity)
        };
        velocity(state) - velocity(untouched)
    }

    /// Expects the ball, as an own body, to gain the momentum that the body loses.
    pub(crate) fn expect_momentum_kept(&self, subject: &Subject) -> Outcome {
        let Some(
            mut meeting @ Meeting {
                mover,
                target: Some(ball),
                ..
            },
        ) = self.strike(subject, Role::Own)?
        else {
            return Ok(());
        };
        let [untouched, free] = [mover, ball].map(|body| meeting.undisturbed(subject, body));
        let lab = &mut meeting.lab;
        let state = lab.state(mover)?;
        let gain = lab.state(ball)?.linear_velocity - free?.linear_velocity;
        let impulse = self.impulse(&state, &untouched?);
        // An engine that integrates the origin's velocity is off to first order in the turn.
        let spin = state.angular_velocity.length();
        let first_order = spin * spin * lab.step * self.inertia.center_of_mass.length();
        let near = Near::new(-gain, 0.05 * gain.length() + first_order + 0.002);
        let label = "change of velocity, opposite to that of a ball of the same mass,";
        let outcome = (lab.expect_vector(mover, label, "m/s", impulse, near)).without_cause();
        // The impulse is found at the due centre of mass, so a misplaced one spoils it too.
        if outcome.is_err() {
            drop(meeting);
            self.expect_due_centre(subject)?;
        }
        outcome
    }

    fn expect_due_centre(&self, subject: &Subject) -> Outcome {
        let rotations = [DQuat::IDENTITY, DQuat::from_rotation_x(FRAC_PI_2)];
        let outcome = rotations.into_iter().try_for_each(|rotation| {
            let body = self.specimen.body.clone().turned(rotation);
            let centre = self.inertia.center_of_mass;
            expect_to_spin_about(
                subject,
                "this inertia",
                body,
                centre,
                0.003 + 0.05 * centre.length(),
            )
        });
        (outcome.because("The centre of mass is misplaced.")).blaming("UNIT-5")
    }

    pub(crate) fn expect_due_spin(&self, subject: &Subject, role: Role) -> Outcome {
        let Some(mut meeting) = self.strike(subject, role)? else {
            return Ok(());
        };
        let untouched = meeting.undisturbed(subject, meeting.mover)?;
        let (lab, body) = (&mut meeting.lab, meeting.mover);
        let state = lab.state(body)?;

        let (mass, centre) = (self.specimen.body.mass, self.inertia.center_of_mass);
        let impulse = self.impulse(&state, &untouched);
        let arm = meeting.target_pose.position - state.pose.transform_point(centre);
        let due = arm.cross(impulse);
        let halfway = untouched.pose.rotation.slerp(state.pose.rotation, 0.5);
        let tensor = props::rotated_tensor(self.inertia.tensor, halfway);
        let observed = tensor * state.angular_velocity / mass;
        // An engine with no gyroscopic term keeps ω rather than I ω while the body turns.
        let turn = turn_between(untouched.pose.rotation, state.pose.rotation).length();
        let allowed = (ARM_SHARE + 0.5 * turn) * due.length() + ARM_LENGTH * impulse.length();
        let label = "reported spin times the right tensor per kg";
        lab.expect_vector(body, label, "m²/s", observed, Near::new(due, allowed))
    }
}
