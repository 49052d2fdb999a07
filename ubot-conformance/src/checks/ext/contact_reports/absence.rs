//! CONTACT-1 and EXT-2: what must not be listed.

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{DVec3, Material, Pose, Shape};

use super::pair::{self, expect_listed};
use super::resting::{Rest, loads};
use crate::checks::Check;
use crate::checks::ext::fixtures::{
    OWN_COLLIDES, OWN_SUPPORTS, Placed, Role, advance, at_rest, contact_lab,
};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Body, Lab, number};
use crate::subject::Subject;

/// A gap at which a pair is not listed, in metres: the rule's 5 cm, and a little for rounding.
const APART: f64 = 0.052;

pub(super) fn list(checks: &mut Vec<Check>) {
    let apart = Role::checks(
        "CONTACT-1",
        "contacts::pair_that_stays_apart_is_not_listed",
        "A ball passes a wall at 5.5 cm, flies at it, and rebounds from it. The wall is {role}.",
        OWN_COLLIDES,
        stays_apart,
    );
    let removed = Role::checks(
        "EXT-2",
        "contacts::removed_body_is_not_listed",
        "A box rests on a support, which is {role}. One of them is removed, and another body is added far away.",
        OWN_SUPPORTS,
        removed_body,
    );
    let moved = Role::checks(
        "CONTACT-1",
        "contacts::pair_that_was_set_apart_is_not_listed",
        "A box sleeps on a support, which is {role}, and is set to a place 1 m above it.",
        OWN_SUPPORTS,
        set_apart,
    );
    checks.extend(apart.map(Check::with_plain_bodies));
    checks.extend(removed.map(|it| {
        it.with_plain_bodies()
            .needing(&[Capability::ContactReports])
    }));
    checks.extend(moved.map(|it| it.with_plain_bodies().needing(&[Capability::BodyInputs])));
}

fn expect_unlisted(lab: &mut Lab, body: Body, other: BodyRef, when: &str) -> Outcome {
    let count = pair::read(lab, body, other)?.len();
    lab.require(
        count == 0,
        format!("no contact {when}"),
        format!("{count} of them"),
    )
}

/// A wall whose face is the plane x = [`SPOT`].x and looks along -X, and a ball in front of it.
pub(super) struct Approach {
    pub(super) lab: Lab,
    pub(super) ball: Body,
    pub(super) wall: Placed,
}

impl Approach {
    const HALF: DVec3 = DVec3::new(0.5, 4.0, 4.0);

    pub(super) fn new(
        subject: &Subject,
        role: Role,
        gap: f64,
        velocity: DVec3,
        restitution: f64,
    ) -> Outcome<Self> {
        let mut lab = contact_lab(subject)?;
        let material = Material::new(0.0, restitution);
        let (shape, pose) = (
            Shape::cuboid(Self::HALF),
            Pose::from_position(SPOT + DVec3::X * Self::HALF.x),
        );
        let wall = match role {
            Role::Own => {
                let body = lab.add(
                    props::body(shape)
                        .posed(pose)
                        .with_mass(20.0)
                        .with_material(material),
                )?;
                Placed::own(&lab, body)
            }
            Role::Scene(kind) => {
                let id = lab.add_scene(
                    props::scenery(kind, shape)
                        .posed(pose)
                        .with_material(material),
                );
                Placed {
                    id: id.into(),
                    body: None,
                }
            }
        };
        let ball = props::ball()
            .at(SPOT - DVec3::X * (gap + BALL_RADIUS))
            .with_material(material);
        let ball = lab.add(ball.with_linear_velocity(velocity))?;
        Ok(Self { lab, ball, wall })
    }

    /// In metres.
    pub(super) fn gap(&mut self) -> Outcome<f64> {
        let ball = self.lab.position(self.ball)?;
        let wall = self.wall.pose(&mut self.lab)?;
        Ok(-wall.inverse_transform_point(ball).x - Self::HALF.x - BALL_RADIUS)
    }
}

fn stays_apart(subject: &Subject, role: Role) -> Outcome {
    let speculative = "Speculative contacts, or pairs whose bounds overlap, are listed. Leave out \
                       those that carry no load.";
    for (gap, velocity, restitution) in [
        (0.055, DVec3::Y * 3.0, 0.0),
        (0.055, DVec3::ZERO, 0.0),
        (0.9, DVec3::X * 10.0, 0.8),
        (0.3, DVec3::X * 3.0, 0.8),
    ] {
        let mut it = Approach::new(subject, role, gap, velocity, restitution)?;
        it.lab.note(format!(
            "It starts {gap} m away, and nears the wall at {} m/s.",
            velocity.x
        ));
        let count = it.lab.contacts()?.len();
        it.lab.require(
            count == 0,
            "no contact before the first step",
            format!("{count} of them"),
        )?;
        let (mut gap, mut speed, mut has_touched) = (gap, velocity.x, false);
        for _ in 0..it.lab.steps_in(0.4, 1) {
            advance(&mut it.lab, 1)?;
            let (new_gap, new_speed) = (it.gap()?, it.lab.state(it.ball)?.linear_velocity.x);
            // A ball that changed its speed has touched within the step, however far away it ends.
            let is_free = (new_speed - speed).abs() <= 0.02 * speed.abs() + 1e-4;
            has_touched |= !is_free;
            if is_free && gap.min(new_gap) >= APART {
                let when = format!(
                    "while the gap goes from {} to {} m",
                    number(gap),
                    number(new_gap)
                );
                expect_unlisted(&mut it.lab, it.ball, it.wall.id, &when).because(
                    match has_touched {
                        true => "A contact stays in the list after the bodies have parted.",
                        false => speculative,
                    },
                )?;
            }
            (gap, speed) = (new_gap, new_speed);
        }
    }
    Ok(())
}

/// A box that has rested for some time, and is listed.
fn listed_rest(subject: &Subject, role: Role, is_asleep: bool) -> Outcome<Rest> {
    let [_, block, ..] = loads();
    let mut rest = Rest::new(subject, role, &block, false)?;
    match is_asleep {
        true => rest.lab.rest_long()?,
        false => rest.lab.run_for(0.3)?,
    }
    let contacts = rest.lab.contacts()?;
    expect_listed(&rest.lab, &contacts, rest.body, rest.support).blaming("CONTACT-1")?;
    Ok(rest)
}

fn removed_body(subject: &Subject, role: Role) -> Outcome {
    let cause = "The list is kept from the last step. Drop a body's contacts when it is removed.";
    for is_asleep in [false, true] {
        let Rest {
            mut lab,
            body,
            support,
            ..
        } = listed_rest(subject, role, is_asleep)?;
        lab.note("The box is removed.");
        lab.remove(body)?;
        lab.contacts()?;
        let newcomer = lab.add(props::ball().at(SPOT + DVec3::Z * 9.0))?;
        for _ in 0..2 {
            expect_unlisted(
                &mut lab,
                newcomer,
                support,
                "of the new body, which is in the air",
            )
            .because(cause)?;
            advance(&mut lab, 1)?;
        }

        let Rest {
            mut lab,
            body,
            support,
            ..
        } = listed_rest(subject, role, is_asleep)?;
        lab.note("The support is removed.");
        let own = lab
            .live_bodies()
            .into_iter()
            .find(|it| lab.body_ref(*it) == support);
        Placed {
            id: support,
            body: own,
        }
        .remove(&mut lab)?;
        for _ in 0..2 {
            expect_unlisted(&mut lab, body, support, "with the removed support").because(cause)?;
            advance(&mut lab, 1)?;
        }
    }
    Ok(())
}

fn set_apart(subject: &Subject, role: Role) -> Outcome {
    let Rest {
        mut lab,
        body,
        support,
        ..
    } = listed_rest(subject, role, true)?;
    lab.set_body_state(body, &at_rest(Pose::from_position(SPOT + DVec3::Z)))?;
    advance(&mut lab, 1)?;
    expect_unlisted(&mut lab, body, support, "after the next step")
        .because("The contacts that are kept for a sleeping pair outlive `set_body_state`.")
}
