//! PHYS-1 and PHYS-2: nothing acts on a free body but gravity.

use ubot_physics_api::{BodyDesc, BodyState, DVec3, Shape};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Body, GRAVITY, Lab, Quantity, Sweep, tolerance, vector};
use crate::subject::Subject;

const DAMPED: &str = "The engine may damp bodies by default.";
const ASLEEP: &str = "The engine may put slow bodies to sleep in mid-air, or damp them.";
const LIMITED: &str = "The engine may limit speed or spin, or damp them.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        falls_undamped(),
        drifts_on(),
        keeps_high_speed(),
        keeps_its_spin(),
    ]);
    checks.extend([keeps_angular_momentum(), flips(), tumbles_at_any_spin()]);
}

/// A body's velocities stay on the closed form to 0.2% for `seconds`, and it gets as far.
fn expect_free(
    subject: &Subject,
    body: BodyDesc,
    gravity: DVec3,
    velocity: DVec3,
    spin: DVec3,
    seconds: f64,
) -> Outcome {
    let mut lab = Lab::under(subject, gravity)?;
    lab.note(format!(
        "Gravity is {} m/s², the velocity {} m/s and the spin {} rad/s.",
        vector(gravity),
        vector(velocity),
        vector(spin)
    ));
    let ball = lab.add(
        body.with_linear_velocity(velocity)
            .with_angular_velocity(spin),
    )?;
    lab.run_for(seconds)?;
    let close_to = |right: f64| Band::around(right, 0.002 * right + 1e-6);
    lab.expect_curve(0.0, ball, &Quantity::speed(), |time| {
        close_to((velocity + gravity * time).length())
    })?;
    let rate = Quantity::new("spin", "rad/s", |state| state.angular_velocity.length());
    lab.expect_since(0.0, ball, &rate, close_to(spin.length()))?;
    let (due, time) = (lab.ballistic_position(ball).length(), lab.time());
    let first_order = 0.55 * gravity.length() * time * lab.step;
    let band = Band::around(due, 0.02 * due + first_order + tolerance::rounding(0.0, 0));
    lab.expect(
        ball,
        &Quantity::distance_from("distance flown", DVec3::ZERO),
        band,
    )
}

fn falls_undamped() -> Check {
    let scene =
        "A ball, a small ball, a cube and a hull are each thrown spinning, and fall for 2 s.";
    let name = "physics::flight_is_not_damped";
    Check::new("PHYS-1", name, scene, |subject| {
        let cube = DVec3::splat(0.3);
        let shapes = [
            Shape::sphere(0.25),
            Shape::sphere(0.005),
            Shape::cuboid(cube),
            Shape::convex(props::corners(cube)),
        ];
        shapes.into_iter().try_for_each(|shape| {
            let spin = DVec3::new(1.0, -2.0, 1.5);
            expect_free(
                subject,
                props::body(shape),
                GRAVITY,
                props::THROW,
                spin,
                2.0,
            )
            .because(DAMPED)
        })
    })
}

fn drifts_on() -> Check {
    let scene = "A ball drifts at 1 cm/s, turns at 0.02 rad/s, or sinks under a gravity of 0.005 \
                 m/s²: the first for 20 s, the others for 6 s.";
    let name = "physics::slow_body_does_not_sleep_in_mid_air";
    Check::new("PHYS-1", name, scene, |subject| {
        let zero = DVec3::ZERO;
        expect_free(
            subject,
            props::ball(),
            zero,
            DVec3::new(0.006, -0.008, 0.0),
            zero,
            20.0,
        )
        .because(ASLEEP)?;
        expect_free(subject, props::ball(), zero, zero, DVec3::Y * 0.02, 6.0).because(ASLEEP)?;
        expect_free(
            subject,
            props::ball(),
            DVec3::NEG_Z * 0.005,
            zero,
            zero,
            6.0,
        )
        .because(ASLEEP)
    })
}

fn keeps_high_speed() -> Check {
    let scene = "A ball flies at 500 m/s for half a second.";
    let name = "physics::speed_is_not_limited";
    Check::new("PHYS-1", name, scene, |subject| {
        expect_free(
            subject,
            props::ball(),
            DVec3::ZERO,
            DVec3::new(300.0, -400.0, 0.0),
            DVec3::ZERO,
            0.5,
        )
        .because(LIMITED)
    })
}

fn keeps_its_spin() -> Check {
    let scene = "A ball spins for half a second at 60 rad/s, as one of 5 cm does that rolls at 3 \
                 m/s, and at 200 rad/s.";
    Check::new("PHYS-1", "physics::spin_is_not_limited", scene, |subject| {
        [60.0, 200.0].into_iter().try_for_each(|rate| {
            expect_free(
                subject,
                props::ball(),
                DVec3::ZERO,
                DVec3::ZERO,
                DVec3::new(0.6, 0.0, 0.8) * rate,
                0.5,
            )
            .because(LIMITED)
        })
    })
}

const BRICK: DVec3 = DVec3::new(0.5, 0.3, 0.1);

const NO_GYROSCOPE: &str =
    "The engine may leave out the gyroscopic term, or integrate it with loss.";

/// Lets a brick tumble through 15 radians, from a spin in the direction of `axis`.
fn tumble(subject: &Subject, axis: DVec3) -> Outcome<(Lab, Body)> {
    let mut lab = Lab::under(subject, DVec3::ZERO)?;
    let spin = lab.gentle_spin(axis);
    let brick = lab.add(
        props::body(Shape::cuboid(BRICK))
            .at(SPOT)
            .with_angular_velocity(spin),
    )?;
    lab.run_for(15.0 / spin.length())?;
    Ok((lab, brick))
}

/// The brick's angular momentum in world axes, per third of a kilogram.
fn momentum(state: &BodyState) -> DVec3 {
    let squares = BRICK * BRICK;
    let moments = DVec3::splat(squares.element_sum()) - squares;
    state.pose.rotation * (moments * (state.pose.rotation.inverse() * state.angular_velocity))
}

fn keeps_angular_momentum() -> Check {
    let scene = "A brick tumbles about no principal axis, through 15 radians.";
    let name = "physics::tumbling_keeps_angular_momentum";
    Check::new("PHYS-2", name, scene, |subject| {
        let (mut lab, brick) = tumble(subject, DVec3::new(1.0, 0.8, -0.7))?;
        expect_constant_momentum(&mut lab, brick)
    })
}

fn expect_constant_momentum(lab: &mut Lab, brick: Body) -> Outcome {
    let first = momentum(&lab.handed_over(brick));
    let change = Quantity::new("change of the angular momentum", "%", move |state| {
        100.0 * momentum(state).distance(first) / first.length()
    });
    lab.expect_since(0.0, brick, &change, Band::at_most(5.0))
        .because(NO_GYROSCOPE)
}

fn tumbles_at_any_spin() -> Check {
    /// The most that the brick turns in a step, in radians.
    const TURN: f64 = 0.08;
    let scene = "A brick tumbles through 15 radians at 0.2 to 40 rad/s, in steps that are \
                 requested to be short enough.";
    let name = "physics::angular_momentum_is_kept_at_any_spin";
    Check::new("PHYS-2", name, scene, |subject| {
        let tumble = |rate: f64| {
            let mut lab = Lab::under(subject, DVec3::ZERO)?;
            if rate * lab.step > TURN {
                lab = Lab::asking_for(subject, lab.world.clone(), TURN / rate)?;
            }
            let rate = rate.min(TURN / lab.step);
            let spin = DVec3::new(1.0, 0.8, -0.7).normalize() * rate;
            let brick = props::body(Shape::cuboid(BRICK)).at(SPOT);
            let brick = lab.add(brick.with_angular_velocity(spin))?;
            lab.run_for((15.0 / rate).min(3000.0 * lab.step))?;
            expect_constant_momentum(&mut lab, brick)
        };
        Sweep::of("the spin", "rad/s", 2.5)
            .down_to(&[0.2], NO_GYROSCOPE)
            .up_to(&[12.0, 40.0], NO_GYROSCOPE)
            .run(tumble)
    })
    .across_forms_and_masses()
}

fn flips() -> Check {
    let scene = "A brick spins almost about its middle axis, through 15 radians.";
    let name = "physics::spin_about_the_middle_axis_flips";
    Check::new("PHYS-2", name, scene, |subject| {
        let (lab, brick) = tumble(subject, DVec3::new(0.05, 1.0, 0.0))?;
        let upright = lab
            .trace(brick)
            .iter()
            .map(|it| (it.state.pose.rotation * DVec3::Y).y);
        let label = "least cosine of the middle axis against its first direction";
        lab.expect_value(
            brick,
            label,
            "",
            upright.fold(1.0, f64::min),
            Band::at_most(-0.9),
        )
        .because(NO_GYROSCOPE)
    })
}
