//! UNIT-6: accelerations are the last step's change of velocity.

use ubot_physics_api::{BodyState, DVec3, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, GRIPPY, Place, SPOT, THROW};
use crate::lab::{Band, Body, Lab, Near, Quantity, Sweep};
use crate::subject::Subject;

const BETWEEN_READINGS: &str =
    "The change seems to be taken between readings, not over the last step.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([in_flight(), when_tumbling(), in_a_collision()]);
    checks.extend(through_a_landing());
    let any_size = Check::new(
        "UNIT-6",
        "units::acceleration_of_any_size",
        "A ball falls under gravities of 0.02 to 300 m/s². If own bodies collide, two then meet \
         off centre at up to 45 m/s. Each is read after every step.",
        any_size,
    );
    checks.push(any_size.across_forms_and_masses());
}

fn any_size(subject: &Subject) -> Outcome {
    const CLAMPED: &str = "Accelerations may be clamped, like an accelerometer's.";
    let fall = |strength: f64| {
        let world = subject.world.clone().with_gravity(DVec3::NEG_Z * strength);
        let Ok(mut lab) = Lab::try_world(subject, world)? else {
            return Ok(());
        };
        lab.add(props::ball())?;
        expect_differences(&mut lab, 3)
    };
    Sweep::of("the strength of gravity", "m/s²", 9.8)
        .down_to(&[0.3, 0.02], "Small accelerations may be reported as zero.")
        .up_to(&[300.0], CLAMPED)
        .run(fall)?;
    let collide = |speed: f64| {
        let mut lab = Lab::for_flight(subject)?;
        if !(lab.declared.contacts && lab.resolves_contacts()) {
            return Ok(());
        }
        let ball = props::body(Shape::sphere(0.5)).with_material(GRIPPY);
        lab.add(ball.clone().at(SPOT + DVec3::new(1.0, 0.3, 0.0)))?;
        lab.add(ball.at(SPOT).with_linear_velocity(DVec3::X * speed))?;
        let steps = lab.steps_in(0.1 / speed, 3);
        expect_differences(&mut lab, steps)
    };
    Sweep::of("the speed of the impact", "m/s", 1.0)
        .up_to(&[4.0, 12.0, 45.0], CLAMPED)
        .run(collide)
}

/// Takes `steps` steps. After each, every body's accelerations have to be that step's change of
/// velocity.
pub(crate) fn expect_differences(lab: &mut Lab, steps: u64) -> Outcome {
    for _ in 0..steps {
        lab.fly(1)?;
        for body in lab.live_bodies() {
            match lab.trace(body) {
                [.., before, after] => expect_difference(lab, body, &before.state, &after.state)?,
                // Whether a driven probe had its velocity before is the backend's choice.
                [first] if lab.drive_speed().is_none() => {
                    expect_difference(lab, body, &lab.handed_over(body), &first.state)?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

pub(crate) fn expect_difference(
    lab: &Lab,
    body: Body,
    before: &BodyState,
    after: &BodyState,
) -> Outcome {
    let linear = (
        before.linear_velocity,
        after.linear_velocity,
        after.linear_acceleration,
    );
    let angular = (
        before.angular_velocity,
        after.angular_velocity,
        after.angular_acceleration,
    );
    for (label, unit, (from, to, reported)) in [
        ("linear acceleration", "m/s²", linear),
        ("angular acceleration", "rad/s²", angular),
    ] {
        let Some(reported) = reported else {
            return lab
                .require(false, format!("a state with its {label}"), "none")
                .because(
                    "`accelerations` is declared: fill in both with \
                     `BodyState::with_accelerations` (in C, also set both `has_` fields), or drop \
                     the flag.",
                );
        };
        // A body that falls asleep loses its last bit of velocity, and is at rest all the same.
        if to == DVec3::ZERO && reported == DVec3::ZERO && from.length() < 0.1 {
            continue;
        }
        let change = (to - from) / lab.step;
        let rounding = 8.0 * f64::from(f32::EPSILON) * (1.0 + from.length()) / lab.step;
        let right = Near::new(change, 0.02 * change.length() + rounding + 0.001);
        let gravity = lab.world.gravity;
        let outcome = lab.expect_vector(body, label, unit, reported, right);
        if reported.distance(change - gravity) < 0.05 * gravity.length() {
            return outcome.because(
                "This is what an accelerometer reads. The state holds the change of velocity, \
                 which is gravity in free fall and zero at rest.",
            );
        }
        outcome?;
    }
    Ok(())
}

fn in_flight() -> Check {
    let scene = "A body flies freely. It is read after every step, and in a second run only after \
                 the last.";
    let name = "units::acceleration_in_free_flight";
    Check::new("UNIT-6", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let body = lab.throw_test_body(SPOT)?;
        expect_differences(&mut lab, 1).or_because(Some(
            "In a body's first step, the velocity before is that of the hand-over.",
        ))?;
        // The divisor is the step, however far the end time moves.
        lab.skip_clock(2.0 * lab.step);
        expect_differences(&mut lab, 3)?;
        lab.control_state(body)?;
        let last_but_one = lab.trace(body)[2].state.clone();
        drop(lab);

        let mut lab = Lab::for_flight(subject)?;
        let body = lab.throw_test_body(SPOT)?;
        (0..4).try_for_each(|_| lab.step())?;
        let last = lab.state(body)?;
        expect_difference(&lab, body, &last_but_one, &last).because(BETWEEN_READINGS)
    })
    .witness_of(Capability::Accelerations)
}

fn when_tumbling() -> Check {
    let scene = "A box that lies off its body's origin tumbles through the air, so that the origin \
                 swings around it. It is read after every step, and in a second run only after the \
                 first and the last.";
    let name = "units::acceleration_of_a_tumbling_body";
    Check::new("UNIT-6", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let tumbler = props::body(Shape::cuboid(props::CRATE).at(DVec3::new(0.5, -0.3, 0.2)));
        let spin = lab.gentle_spin(DVec3::new(1.0, -2.0, 1.5));
        let tumbler = (tumbler.at(SPOT).turned(props::askew())).with_angular_velocity(spin);
        let body = lab.add(tumbler.clone())?;
        let steps = lab.flight_steps().min(50);
        expect_differences(&mut lab, steps).or_because(Some(
            "The acceleration may be that of the centre of mass, or in the body's axes.",
        ))?;
        let last_but_one = lab.trace(body)[steps as usize - 2].state.clone();
        drop(lab);

        let mut lab = Lab::for_flight(subject)?;
        let body = lab.add(tumbler)?;
        lab.fly(1)?;
        (1..steps).try_for_each(|_| lab.step())?;
        let last = lab.state(body)?;
        expect_difference(&lab, body, &last_but_one, &last).because(BETWEEN_READINGS)
    })
    .with_plain_bodies()
}

fn in_a_collision() -> Check {
    let scene = "Two balls meet in flight, off centre and with friction. Each is read after every \
                 step.";
    let name = "units::acceleration_in_a_collision";
    Check::new("UNIT-6", name, scene, |subject| {
        let mut lab = Lab::for_contact(subject)?;
        let ball = props::ball().with_material(GRIPPY);
        let struck = lab.add(ball.clone().at(SPOT + DVec3::new(0.55, 0.15, 0.0)))?;
        lab.add(ball.at(SPOT).with_linear_velocity(DVec3::X * 1.5))?;
        let steps = lab.steps_in(0.2, 1);
        expect_differences(&mut lab, steps)
            .or_because(Some("The acceleration may leave out what contacts do."))?;
        lab.expect(struck, &Quantity::velocity(0), Band::at_least(0.2))
            .blaming("SHAPE-8")
    })
    .needing(&[Capability::RigidBodies, Capability::Contacts])
}

fn through_a_landing() -> [Check; 2] {
    let scene = "A body lands on a {kind} floor and stays there for 3 s. A plain ball also skids \
                 until it rolls. Each is read after every step.";
    let name = "units::acceleration_in_contact";
    Check::for_each_kind("UNIT-6", name, scene, |subject, kind| {
        for skids in [false, true] {
            let mut lab = Lab::for_contact(subject)?;
            if skids && lab.probe.is_some() {
                break;
            }
            lab.add_scene(props::floor(kind));
            let desc = lab.test_body(SPOT + DVec3::Z * (lab.underside + 0.1))?;
            let desc = desc.with_linear_velocity(if skids { THROW } else { DVec3::ZERO });
            let body = lab.add(desc.with_material(GRIPPY))?;
            lab.send_update()?;
            let seconds = lab.fall_time(0.1) + if skids { 0.4 } else { 3.0 };
            let steps = lab.steps_in(seconds, 1);
            expect_differences(&mut lab, steps)?;
            lab.expect_resting_on(body, SPOT.z).blaming("SCENE-1")?;
        }
        Ok(())
    })
}
