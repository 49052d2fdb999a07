//! A support that a body may fall through, above a floor that has to catch it.

use ubot_physics_api::{DVec3, Pose};

use crate::checks::ext::fixtures::{Placed, Role, Support, contact_lab};
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, SPOT};
use crate::lab::{Band, Body, Lab, Quantity};
use crate::subject::Subject;

pub(super) struct Trapdoor {
    pub(super) lab: Lab,
    pub(super) door: Placed,
}

impl Trapdoor {
    /// The height of the floor.
    const FLOOR: f64 = SPOT.z - Support::THICKNESS;

    pub(super) fn new(subject: &Subject, role: Role) -> Outcome<Self> {
        let mut lab = contact_lab(subject)?;
        if let Role::Scene(kind) = role {
            let half_extents = DVec3::new(
                2.0 * lab.clearance() + 1.0,
                2.0 * lab.clearance() + 1.0,
                0.25,
            );
            lab.add_scene(props::slab(
                kind,
                half_extents,
                Pose::from_position(SPOT.with_z(Self::FLOOR)),
            ));
        }
        let door = Support::level(&mut lab, role)?.slab;
        Ok(Self { lab, door })
    }

    /// A place for a test body just above the door. Places -1, 0 and 1 are clear of one another.
    pub(super) fn place(&self, place: f64) -> DVec3 {
        SPOT + DVec3::new(place * self.lab.clearance(), 0.0, self.lab.underside + 0.06)
    }

    pub(super) fn drop_body(&mut self, place: f64) -> Outcome<Body> {
        self.lab.add_test_body(self.place(place))
    }

    pub(super) fn switch(&mut self, body: Body, collides: bool) -> Outcome {
        self.lab.set_pair_collides(body, self.door.id, collides)
    }

    /// Runs until a body that fell through has come to rest.
    pub(super) fn settle(&mut self) -> Outcome {
        self.lab
            .run_for(self.lab.fall_time(Support::THICKNESS + 0.1) + 0.45)
    }

    /// The band is wide, since only one of two far apart heights is in question.
    fn near(&self, surface: f64) -> Band {
        self.lab.resting_on(surface).widened(0.15, 0.15)
    }

    pub(super) fn expect_held(&mut self, body: Body) -> Outcome {
        self.lab
            .expect(body, &Quantity::height(), self.near(SPOT.z))
    }

    /// `cause` is told if the door still holds the body.
    pub(super) fn expect_through(&mut self, body: Body, cause: &str) -> Outcome {
        let on_the_floor = self.near(Self::FLOOR);
        let is_lost = self.lab.position(body)?.z < on_the_floor.value;
        let outcome = self.lab.expect(body, &Quantity::height(), on_the_floor);
        match is_lost {
            true => outcome.measured(
                "The body falls through the floor below too. Only the named pair may stop \
                 colliding: a collision group is too coarse.",
            ),
            false => outcome.because(cause),
        }
    }
}
