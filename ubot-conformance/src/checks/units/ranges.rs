//! UNIT-1 to UNIT-3 over the range of positions, rotations, speeds, spins and gravities.

use std::f64::consts::{FRAC_PI_2, PI};

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Shape};

use super::velocities::expect_velocities_match_poses;
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Body, Lab, Near, Sweep, WEAK_GRAVITY, number, turn_between, vector};
use crate::random::Random;
use crate::subject::Subject;

/// Beyond this distance from the origin, in metres, a body may be refused.
const REQUIRED_DISTANCE: f64 = 1e4;

/// Above this speed, in m/s, an engine may have a limit. That is left to PHYS-1.
const REQUIRED_SPEED: f64 = 50.0;

/// Steeply down, with three different components.
const DOWNWARD: DVec3 = DVec3::new(2.0 / 7.0, -3.0 / 7.0, -6.0 / 7.0);

pub(super) fn list(checks: &mut Vec<Check>) {
    let plain = [
        Check::new(
            "UNIT-1",
            "units::position_is_kept_at_any_distance",
            "A ball is dropped 1 mm to 1e8 m from the origin, on each side of it. Beyond 10 km it \
             may be refused.",
            every_distance,
        ),
        Check::new(
            "UNIT-1",
            "units::every_rotation_is_kept",
            "Boxes are handed over at rest with tiny rotations, quarter and half turns, and random \
             ones. Each is read after one step.",
            every_rotation,
        ),
        Check::new(
            "UNIT-2",
            "units::velocity_matches_the_pose_at_any_speed",
            "With no gravity, a ball is handed over at 3 mm/s to 1,000 m/s. Whatever speed it \
             reports is compared with the change of its pose.",
            reported_speeds,
        ),
        Check::new(
            "UNIT-2",
            "units::spin_matches_the_pose_at_any_rate",
            "With no gravity, a ball is handed over at 0.003 to 1,000 rad/s, but at most 3 rad a \
             step. Whatever spin it reports is compared with the change of its pose.",
            reported_spins,
        ),
        Check::new(
            "UNIT-3",
            "units::any_hand_over_velocity_is_kept",
            "A falling ball is handed over at 3 mm/s to 1,000 m/s, and at 0.003 to 15 rad/s. Above \
             50 m/s it may be held at a speed limit.",
            hand_over_speeds,
        ),
        Check::new(
            "UNIT-3",
            "units::any_gravity_is_used",
            "A ball is dropped under gravities of 1 to 300 m/s², and under ones that are tilted by \
             as little as 0.001 rad. The factory may refuse the world.",
            every_gravity,
        ),
    ];
    checks.extend(plain.map(Check::across_forms_and_masses));
}

/// Steps a few times, and judges the flight by its closed form.
fn expect_short_flight(lab: &mut Lab, body: Body) -> Outcome {
    lab.fly(3)?;
    lab.expect_parabola(body, lab.slack_curve())
}

fn every_distance(subject: &Subject) -> Outcome {
    let drop_at = |distance: f64| {
        [DOWNWARD, -DOWNWARD].into_iter().try_for_each(|side| {
            let mut lab = Lab::for_flight(subject)?;
            let ball = props::ball().at(side * distance);
            let ball = lab.add_unless_refused(ball, distance > REQUIRED_DISTANCE)?;
            ball.map_or(Ok(()), |ball| expect_short_flight(&mut lab, ball))
        })
    };
    Sweep::of("the distance from the origin", "m", 3.0)
        .down_to(&[0.1, 0.001], "Positions may be rounded or snapped.")
        .up_to(
            &[30.0, 300.0, 3e3, REQUIRED_DISTANCE, 1e5, 1e8],
            "The engine may have world bounds or a kill plane. Widen them, or refuse the body.",
        )
        .run(drop_at)
}

fn every_rotation(subject: &Subject) -> Outcome {
    let axes = [DVec3::X, DVec3::Y, DVec3::Z, DOWNWARD];
    let about_each_axis = |angles: &[f64]| {
        let turns = angles.iter().flat_map(|angle| axes.map(|it| it * *angle));
        Vec::from_iter(turns.map(DQuat::from_scaled_axis))
    };
    let gimbal_lock = [FRAC_PI_2, -FRAC_PI_2, FRAC_PI_2 - 0.01].map(|pitch| {
        DQuat::from_rotation_z(0.7) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(-0.4)
    });
    let mut random = Random::new(1);
    let random = [(); 12].map(|()| DQuat::from_array([(); 4].map(|()| random.between(-1.0, 1.0))));
    let cases = [
        (about_each_axis(&[0.5]), None),
        (
            about_each_axis(&[0.001, 0.02]),
            Some("Only small rotations fail: they may be snapped to the identity, or rounded."),
        ),
        (
            [about_each_axis(&[FRAC_PI_2]), gimbal_lock.into()].concat(),
            Some("Only quarter turns fail: Euler angles in the conversion meet gimbal lock."),
        ),
        (
            about_each_axis(&[PI - 0.01, PI, 4.0, 2.0 * PI - 0.5]),
            Some("Only half turns and more fail: the conversion may assume that w is positive."),
        ),
        (random.map(DQuat::normalize).into(), None),
    ];
    for (rotations, cause) in cases {
        let mut lab = Lab::for_flight(subject)?;
        let block = props::body(Shape::cuboid(DVec3::new(0.2, 0.15, 0.1)));
        let add = |(lane, rotation)| lab.add(block.clone().at(lab.lane(lane)).turned(rotation));
        let bodies = rotations.into_iter().enumerate().map(add);
        let bodies: Vec<_> = bodies.collect::<Outcome<_>>()?;
        lab.step()?;
        for body in bodies {
            let given = lab.handed_over(body).pose.rotation;
            let parts = given.to_array().map(number).join(", ");
            lab.note(format!("The quaternion (x, y, z, w) is ({parts})."));
            let error = turn_between(given, lab.state(body)?.pose.rotation).length();
            let label = "angle from the hand-over rotation";
            let outcome = lab.expect_value(body, label, "rad", error, Band::at_most(2e-4));
            match cause {
                Some(cause) => outcome.measured(cause)?,
                None => outcome?,
            }
        }
    }
    Ok(())
}

/// A solver with no gravity, so that the velocities stay what they are. `None` if it is refused.
fn weightless(subject: &Subject) -> Outcome<Option<Lab>> {
    let world = subject.world.clone().with_gravity(DVec3::ZERO);
    Ok(Lab::try_world(subject, world)?.ok())
}

/// A dead zone may hold for a body that is all but at rest, or for one motion beside the other.
fn expect_both_to_match(lab: &mut Lab, ball: BodyDesc, with_both: BodyDesc) -> Outcome {
    [ball, with_both].into_iter().try_for_each(|ball| {
        let ball = lab.add(ball)?;
        lab.fly(lab.flight_steps().min(200))?;
        expect_velocities_match_poses(lab, ball, 0.0, 0.0)?;
        lab.remove(ball)
    })
}

fn reported_speeds(subject: &Subject) -> Outcome {
    let drift = |speed: f64| {
        let Some(mut lab) = weightless(subject)? else {
            return Ok(());
        };
        let ball = props::ball().with_linear_velocity(DOWNWARD * speed);
        let spinning = ball
            .clone()
            .with_angular_velocity(lab.gentle_spin(DVec3::X));
        expect_both_to_match(&mut lab, ball, spinning)
    };
    Sweep::of("the speed", "m/s", 2.0)
        .down_to(
            &[0.2, 0.03, 0.003],
            "A dead zone may apply to the reported velocity or to the motion, but not to both.",
        )
        .up_to(
            &[15.0, 120.0, 1000.0],
            "A limit may apply to the reported velocity or to the move in a step, but not to both.",
        )
        .run(drift)
}

/// A ball's third step at some spin, with both angles in radians.
struct Turn {
    lab: Lab,
    ball: Body,
    /// The mean reported spin times the step.
    reported: f64,
    /// The change of the pose.
    made: f64,
}

impl Turn {
    fn measure(mut lab: Lab, rate: f64) -> Outcome<Self> {
        let ball = lab.add(props::ball().with_angular_velocity(DOWNWARD * rate))?;
        lab.fly(2)?;
        let from = lab.state(ball)?;
        lab.fly(1)?;
        let to = lab.state(ball)?;
        let spin = from.angular_velocity.midpoint(to.angular_velocity);
        Ok(Self {
            reported: spin.length() * lab.step,
            made: turn_between(from.pose.rotation, to.pose.rotation).length(),
            lab,
            ball,
        })
    }
}

/// An engine that integrates q += ω q dt / 2 in n substeps turns by 2n atan(θ / 2n), and so loses
/// the share θ² / 12n² of a turn θ. That is legal. The loss is measured at a moderate θ and
/// extrapolated, which tells it from a cap on the turn.
fn reported_spins(subject: &Subject) -> Outcome {
    /// In radians per step.
    const MODERATE: f64 = 0.25;
    const LARGEST: f64 = 3.0;
    let Some(lab) = weightless(subject)? else {
        return Ok(());
    };
    let step = lab.step;
    let Turn { reported, made, .. } = Turn::measure(lab, (MODERATE / step).min(1000.0))?;
    let loss = ((reported - made).abs() / reported.powi(3)).min(1.0 / 12.0);
    let spin = |rate: f64| {
        let Some(mut lab) = weightless(subject)? else {
            return Ok(());
        };
        if rate * step < MODERATE {
            let ball = props::ball().with_angular_velocity(DOWNWARD * rate);
            let travelling = ball.clone().with_linear_velocity(DVec3::X * 5.0);
            return expect_both_to_match(&mut lab, ball, travelling);
        }
        let turn = Turn::measure(lab, rate.min(LARGEST / step))?;
        let theta = turn.reported;
        let share = 0.03 + 1.3 * loss * theta.powi(2) + theta.powi(4) / 2000.0;
        let band = Band::around(theta / step, share * theta / step);
        let label = "rate at which the pose turns";
        turn.lab
            .expect_value(turn.ball, label, "rad/s", turn.made / step, band)
    };
    Sweep::of("the spin", "rad/s", (0.08 / step).min(2.0))
        .down_to(
            &[0.03, 0.003],
            "A dead zone may apply to the reported spin or to the rotation, but not to both.",
        )
        .up_to(
            &[8.0, 25.0, 60.0, 100.0, 180.0, 1000.0],
            "The turn in a step may be capped but not the reported spin, or the other way round. \
             Limit both alike.",
        )
        .run(spin)
}

fn hand_over_speeds(subject: &Subject) -> Outcome {
    let throw = |speed: f64| {
        let mut lab = Lab::for_flight(subject)?;
        let ball = lab.add(props::ball().with_linear_velocity(DOWNWARD * speed))?;
        let outcome = expect_short_flight(&mut lab, ball);
        let [first, .., last] = lab.trace(ball) else {
            return outcome;
        };
        // Under the engine's own limit it cannot speed up. A clamp on the input leaves it free to.
        let gain = last.state.linear_velocity.length() - first.state.linear_velocity.length();
        let is_at_a_limit = gain < 0.5 * lab.world.gravity.length() * lab.step;
        match speed > REQUIRED_SPEED && is_at_a_limit {
            true => Ok(()),
            false => outcome,
        }
    };
    Sweep::of("the hand-over speed", "m/s", 2.0)
        .down_to(&[0.2, 0.03, 0.003], "Slow velocities may be dropped.")
        .up_to(
            &[12.0, 45.0, 150.0, 1000.0],
            "The hand-over velocity may be clamped.",
        )
        .run(throw)?;

    let spin = |rate: f64| {
        let mut lab = Lab::for_flight(subject)?;
        // Engines limit the turn in a step to π/4 or more. That is left to PHYS-1.
        let spin = DOWNWARD * rate.min(0.5 / lab.step);
        let ball = lab.add(props::ball().at(SPOT).with_angular_velocity(spin))?;
        lab.step()?;
        let observed = lab.state(ball)?.angular_velocity;
        let allowed = (0.02 + lab.slack_curve()(lab.step)) * spin.length();
        lab.expect_vector(ball, "spin", "rad/s", observed, Near::new(spin, allowed))
    };
    Sweep::of("the hand-over spin", "rad/s", 2.0)
        .down_to(&[0.2, 0.03, 0.003], "Slow spins may be dropped.")
        .up_to(&[7.0, 15.0], "The hand-over spin may be clamped.")
        .run(spin)
}

fn every_gravity(subject: &Subject) -> Outcome {
    let step = Lab::for_flight(subject)?.step;
    let strongest = (REQUIRED_SPEED / (3.0 * step)).max(WEAK_GRAVITY.length());
    let drop_under = |gravity: DVec3| {
        let gravity = gravity.clamp_length_max(strongest);
        let Ok(mut lab) = Lab::try_world(subject, subject.world.clone().with_gravity(gravity))?
        else {
            return Ok(());
        };
        lab.note(format!("Gravity is {} m/s².", vector(gravity)));
        let ball = lab.add(props::ball())?;
        expect_short_flight(&mut lab, ball)
    };
    Sweep::of("the strength of gravity", "m/s²", 9.8)
        .down_to(
            &[9.5, 3.71, 1.62, 1.01],
            "Gravity may be raised to a minimum, rounded, or snapped to the Earth's.",
        )
        .up_to(
            &[10.1, 24.8, 100.0, 300.0],
            "Gravity may be clamped, snapped to the Earth's, or taken for cm/s².",
        )
        .run(|strength| drop_under(DOWNWARD * strength))?;
    Sweep::of("the tilt of gravity", "rad", 0.5)
        .down_to(
            &[0.05, 0.008, 0.001],
            "Gravity may be snapped to an axis, or its small components be dropped.",
        )
        .run(|tilt| drop_under(DVec3::new(0.6 * tilt, -0.8 * tilt, -1.0) * 9.8))
}
