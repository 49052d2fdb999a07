//! CONTACT-2 and CONTACT-3 in impacts, where a force varies within the step.

use ubot_physics_api::DVec3;

use super::absence::Approach;
use super::pair::{self, total_force};
use crate::checks::Check;
use crate::checks::ext::fixtures::{OWN_COLLIDES, Role, advance, contact_lab};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Kind, Lab, Quantity, number};
use crate::subject::Subject;

/// When in a step the impact comes, as shares of the step.
const PHASES: [f64; 4] = [0.1, 0.4, 0.65, 0.9];

const ONE_SUBSTEP: &str = "The force is that of one substep, or leaves out a pass of the solver, \
                           such as restitution. Sum every impulse of the step, and divide by the step.";

pub(super) fn list(checks: &mut Vec<Check>) {
    let landing = Check::for_each_kind(
        "CONTACT-2",
        "contacts::force_is_the_mean_over_the_step",
        "A ball with no restitution lands on a {kind} floor, early or late in a step.",
        landing,
    );
    let bounce = |name, body| {
        let scene =
            "A bouncy ball rebounds from a wall, early or late in a step. The wall is {role}.";
        Role::checks("CONTACT-3", name, scene, OWN_COLLIDES, body)
    };
    let listed = bounce("contacts::brief_contact_is_listed", |subject, role| {
        rebound(subject, role, false)
    });
    let momentum = bounce(
        "contacts::brief_contact_carries_its_impulse",
        |subject, role| rebound(subject, role, true),
    );
    let momentum = momentum.map(|check| check.needing(&[Capability::ContactForces]));
    checks.extend(
        landing
            .into_iter()
            .chain(listed)
            .chain(momentum)
            .map(Check::with_plain_bodies),
    );
}

/// One step's impulse on a ball along one axis, in N·s.
struct Impulse {
    time: f64,
    reported: f64,
    implied: f64,
}

/// `size` is the momentum of the whole impact.
fn expect_impulses(lab: &Lab, steps: &[Impulse], size: f64) -> Outcome {
    let impulse = Quantity::reading("force times the step", "N·s", |step: &Impulse| {
        step.reported
    });
    let series = impulse.over(steps.iter().map(|step| (step.time, step)));
    let band = |time| {
        let step = &steps[steps.partition_point(|step| step.time < time)];
        Band::around(step.implied, 0.1 * step.implied.abs() + 0.03 * size)
    };
    lab.expect_series(0.0, &series, band).because(ONE_SUBSTEP)
}

fn landing(subject: &Subject, kind: Kind) -> Outcome {
    const SPEED: f64 = 2.0;
    for phase in PHASES {
        let mut lab = contact_lab(subject)?;
        lab.note(format!(
            "It lands at about {SPEED} m/s, {}% into a step.",
            number(phase * 100.0)
        ));
        let floor = lab.add_scene(props::floor(kind)).into();
        let (g, time) = (lab.world.gravity.length(), (2.0 + phase) * lab.step);
        let ball = props::ball()
            .at(SPOT + DVec3::Z * (BALL_RADIUS + SPEED * time + g * time * time / 2.0));
        let mass = ball.mass;
        let ball = lab.add(ball.with_linear_velocity(DVec3::NEG_Z * SPEED))?;
        let (mut before, mut steps) = (-SPEED, Vec::new());
        for _ in 0..3 + lab.steps_in(0.08, 2) {
            advance(&mut lab, 1)?;
            let (after, pair) = (
                lab.state(ball)?.linear_velocity.z,
                pair::read(&mut lab, ball, floor)?,
            );
            // A ball that is on its way up may have left the floor, which is a matter for CONTACT-3.
            if !pair.is_empty() && after < 0.02 {
                let reported = total_force(&lab, &pair)?.z * lab.step;
                steps.push(Impulse {
                    time: lab.time(),
                    reported,
                    implied: mass * (after - before + g * lab.step),
                });
            }
            before = after;
        }
        expect_impulses(&lab, &steps, mass * SPEED)?;
    }
    Ok(())
}

fn rebound(subject: &Subject, role: Role, judges_forces: bool) -> Outcome {
    const SPEED: f64 = 6.0;
    let (step, mass) = (contact_lab(subject)?.step, props::ball().mass);
    for phase in PHASES {
        let mut it = Approach::new(
            subject,
            role,
            SPEED * (2.0 + phase) * step,
            DVec3::X * SPEED,
            0.9,
        )?;
        it.lab.note(format!(
            "It arrives at {SPEED} m/s, {}% into a step.",
            number(phase * 100.0)
        ));
        let (mut before, mut steps) = (SPEED, Vec::new());
        for _ in 0..3 + it.lab.steps_in(0.08, 2) {
            advance(&mut it.lab, 1)?;
            let after = it.lab.state(it.ball)?.linear_velocity.x;
            let pair = pair::read(&mut it.lab, it.ball, it.wall.id)?;
            if before - after > 0.1 * SPEED {
                let expected = format!(
                    "a contact in the step that takes vx from {} to {} m/s",
                    number(before),
                    number(after)
                );
                it.lab.require(!pair.is_empty(), expected, "none").because(
                    "Only the contacts at the end of the step are listed. Gather those of every \
                     substep, and of continuous collision detection.",
                )?;
            }
            if judges_forces {
                let reported = total_force(&it.lab, &pair)?.x * step;
                steps.push(Impulse {
                    time: it.lab.time(),
                    reported,
                    implied: mass * (after - before),
                });
            }
            before = after;
        }
        it.lab
            .expect(it.ball, &Quantity::velocity(0), Band::at_most(0.5 * SPEED))
            .because("The ball does not collide with the wall.")?;
        expect_impulses(&it.lab, &steps, mass * SPEED)?;
    }
    Ok(())
}
