//! CONTACT-2 in steady contact: the forces balance weight and acceleration.

use ubot_physics_api::{DVec3, Material, Pose, Shape};

use super::listing::bar_and_ball;
use super::pair::{self, Balance, expect_balanced, expect_listed, total_force};
use super::resting::{Rest, for_every_load, loads};
use crate::checks::Check;
use crate::checks::ext::fixtures::{OWN_SUPPORTS, Role, Support, advance, contact_lab};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, CRATE, Place, SPOT};
use crate::lab::{Band, Frames, GRAVITY, Kind, Lab, vector};
use crate::subject::Subject;

/// The share of a body's weight by which the sum of its forces may be off.
const ACCURACY: f64 = 0.05;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(force_carries_the_body());
    let roles = |name: &str, scene, body| {
        Role::checks(
            "CONTACT-2",
            &format!("contacts::{name}"),
            scene,
            OWN_SUPPORTS,
            body,
        )
    };
    let resting = roles(
        "forces_balance_the_weight",
        "Bodies of every kind of shape and of 1 g to 1 t rest on a level or sloping support, which is {role}.",
        |subject, role| {
            for_every_load(subject, role, |mut rest, load| {
                expect_weight(&mut rest, load.mass, 0.3, load.what == "a ball")
            })
        },
    );
    let sleeping = roles(
        "sleeping_pair_keeps_its_forces",
        "A box rests on a sloping support, which is {role}, until any engine has put it to sleep.",
        sleeping_pair,
    );
    let sliding = roles(
        "sliding_friction_is_in_the_force",
        "A box slides to a halt on a support, which is {role}.",
        sliding_box,
    );
    let steps = Check::for_each_kind(
        "CONTACT-2",
        "contacts::forces_are_the_same_at_any_step",
        "A ball, or a stack of two boxes, rests on a {kind} floor under another gravity, and at a requested step of 1/500 s.",
        other_worlds,
    );
    let all = [resting, sleeping, sliding]
        .into_iter()
        .flatten()
        .chain(steps);
    checks.extend(all.map(Check::with_plain_bodies));
}

fn force_carries_the_body() -> Check {
    let scene =
        "A body rests on a floor. Without a kind of scene body, a turning bar pushes a ball.";
    Check::new(
        "CONTACT-2",
        "contacts::force_carries_the_body",
        scene,
        |subject| {
            let mass = props::ball().mass;
            let Some(mut rest) = Rest::of_test_body(subject)? else {
                let (mut lab, ball, bar) = bar_and_ball(subject)?;
                let mut impulse = DVec3::ZERO;
                for _ in 0..lab.steps_in(0.6, 1) {
                    advance(&mut lab, 1)?;
                    let pair = pair::read(&mut lab, ball, bar)?;
                    impulse += total_force(&lab, &pair)? * lab.step;
                }
                let gain =
                    lab.state(ball)?.linear_velocity.y - lab.handed_over(ball).linear_velocity.y;
                // Damping takes some of the gain, and a brief contact need not be listed.
                let band = Band::lopsided(mass * gain, 0.5 * mass * gain, 1.5 * mass * gain);
                let [expected, observed] =
                    band.describe("impulse of the forces along Y", "N·s", impulse.y);
                return lab.require(band.holds(impulse.y), expected, observed);
            };
            if rest.lab.probe.is_none() {
                return expect_weight(&mut rest, mass, 0.1, true);
            }
            // A probe's mass is unknown.
            rest.while_carried(0.1, |rest, _| {
                let pair = pair::read(&mut rest.lab, rest.body, rest.support)?;
                let force = total_force(&rest.lab, &pair)?;
                let is_upward = force.z > force.truncate().length();
                rest.lab.require(
                    is_upward,
                    "a force along +Z",
                    format!("{} N", vector(force)),
                )
            })
        },
    )
    .witness_of(Capability::ContactForces)
}

/// Expects the support to carry `mass` in every step for `seconds`.
fn expect_weight(rest: &mut Rest, mass: f64, seconds: f64, has_one_point: bool) -> Outcome {
    let mut steps = Vec::new();
    rest.while_carried(seconds, |rest, step| {
        let contacts = rest.lab.contacts()?;
        let lab = &rest.lab;
        expect_listed(lab, &contacts, rest.body, rest.support).blaming("CONTACT-1")?;
        let pair = pair::between(lab, &contacts, rest.body, rest.support);
        // While a body settles, the force also accelerates it.
        let linear = step.after.linear_velocity - step.before.linear_velocity;
        let angular = step.after.angular_velocity - step.before.angular_velocity;
        let unrest = (linear.length() + angular.length()) / lab.step;
        steps.push(Balance {
            time: lab.time(),
            reported: total_force(lab, &pair)?,
            implied: -lab.world.gravity * mass,
            tolerance: mass * (ACCURACY * lab.world.gravity.length() + 1.5 * unrest),
            normal: rest.normal,
            points: pair.len(),
            is_frozen: step.is_frozen(),
        });
        Ok(())
    })?;
    expect_balanced(&rest.lab, &steps, mass, has_one_point)
}

fn sleeping_pair(subject: &Subject, role: Role) -> Outcome {
    let [_, mut block, ..] = loads();
    block.slope = 20.0;
    let mut rest = Rest::new(subject, role, &block, false)?;
    rest.lab.rest_long()?;
    expect_weight(&mut rest, block.mass, 0.05, false)
}

fn sliding_box(subject: &Subject, role: Role) -> Outcome {
    let mut lab = contact_lab(subject)?;
    let rough = Material::new(0.6, 0.0);
    let support = Support::add(&mut lab, role, Pose::from_position(SPOT), rough, 20.0)?
        .slab
        .id;
    let (mass, velocity) = (3.7, DVec3::new(2.0, -1.5, 0.0));
    let block = props::body(Shape::cuboid(CRATE))
        .with_mass(mass)
        .with_material(rough);
    let block = block
        .at(SPOT + DVec3::new(-0.4, 0.3, CRATE.z))
        .with_linear_velocity(velocity);
    let body = lab.add(block)?;
    let (mut rest, mut steps) = (
        Rest {
            lab,
            body,
            support,
            normal: DVec3::Z,
        },
        Vec::new(),
    );
    rest.while_carried(0.6, |rest, step| {
        let pair = pair::read(&mut rest.lab, body, support)?;
        let (lab, velocity) = (&rest.lab, step.before.linear_velocity);
        let acceleration = (step.after.linear_velocity - velocity) / lab.step;
        let slack = lab.slack_curve();
        let damping = (slack(lab.step) - slack(0.0)) / lab.step * velocity.length();
        // An engine stops a body dead when it puts it to sleep.
        if step.after.linear_velocity.length() > 0.1 {
            steps.push(Balance {
                time: lab.time(),
                reported: total_force(lab, &pair)?,
                implied: (acceleration - lab.world.gravity) * mass,
                tolerance: mass * (ACCURACY * lab.world.gravity.length() + damping),
                normal: DVec3::Z,
                points: pair.len(),
                is_frozen: false,
            });
        }
        Ok(())
    })?;
    expect_balanced(&rest.lab, &steps, mass, false).or_because(Some(
        "The friction part is in the contact's own axes, or has only one of its two tangents.",
    ))
}

fn other_worlds(subject: &Subject, kind: Kind) -> Outcome {
    let usual_step = contact_lab(subject)?.step;
    for (gravity, step) in [(GRAVITY * 0.4, usual_step), (GRAVITY, 1.0 / 500.0)] {
        let mut lab = Lab::asking_for(subject, subject.world.clone().with_gravity(gravity), step)?;
        lab.set_frames(Frames::OneStep);
        let floor = lab.add_scene(props::floor(kind)).into();
        let ball = lab.add(
            props::ball()
                .with_mass(3.7)
                .at(SPOT + DVec3::new(2.0, 0.0, props::BALL_RADIUS)),
        )?;
        let mut cases = vec![("the ball and the floor", ball, floor, 3.7)];
        if lab.declared.contacts {
            let [lower, upper] = props::stacked_boxes();
            let (lower, upper) = (
                lab.add(lower.with_mass(5.0))?,
                lab.add(upper.with_mass(3.0))?,
            );
            cases.push(("the two boxes", upper, lab.body_ref(lower), 3.0));
            cases.push((
                "the lower box and the floor, which carries both",
                lower,
                floor,
                8.0,
            ));
        }
        lab.run_for(0.4)?;
        let mut rest = Rest {
            lab,
            body: ball,
            support: floor,
            normal: DVec3::Z,
        };
        for (what, body, support, mass) in cases {
            rest.lab.note(format!(
                "Gravity is {} m/s². The pair is {what}.",
                vector(gravity)
            ));
            (rest.body, rest.support) = (body, support);
            expect_weight(&mut rest, mass, 0.02, body == ball).or_because(Some(
                "The force is computed from a fixed step or from the body's own weight, and not \
                 from the solver's impulses.",
            ))?;
        }
    }
    Ok(())
}
