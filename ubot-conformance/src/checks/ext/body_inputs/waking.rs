//! INPUT-1 on bodies that rest and sleep.

use ubot_physics_api::DVec3;
use ubot_physics_api::ext::Wrench;

use crate::checks::Check;
use crate::checks::ext::fixtures::contact_lab;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Body, Kind, Lab, Quantity, number};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    let wakes = Check::for_each_kind(
        "INPUT-1",
        "inputs::wrench_wakes_the_body",
        "Balls rest on a frictionless {kind} floor until any engine has put them to sleep. Then \
         each gets a wrench.",
        wrench_wakes,
    );
    let outlasts = Check::for_each_kind(
        "INPUT-1",
        "inputs::wrench_outlasts_sleep",
        "Balls are held against {kind} slabs by a force until any engine has put them to sleep. \
         Then the slab is removed, or the force.",
        wrench_outlasts_sleep,
    );
    checks.extend(
        wakes
            .into_iter()
            .chain(outlasts)
            .map(Check::with_plain_bodies),
    );
}

/// How long a woken body is watched, in seconds.
const WATCH: f64 = 0.25;

/// Expects the speed that `acceleration` gives in [`WATCH`], less what damping may take.
fn expect_speed(lab: &mut Lab, body: Body, quantity: &Quantity, acceleration: f64) -> Outcome {
    let speed = acceleration * lab.steps_in(WATCH, 1) as f64 * lab.step;
    lab.expect(body, quantity, Band::around(speed, 0.25 * speed.abs()))
}

fn wrench_wakes(subject: &Subject, kind: Kind) -> Outcome {
    let mut lab = contact_lab(subject)?;
    lab.add_scene(props::floor(kind).with_material(props::SLIPPERY));
    let g = lab.world.gravity.length();
    let spin = || Quantity::new("spin about Z", "rad/s", |state| state.angular_velocity.z);
    // The mass, the accelerations that the wrench would give a free ball, and what has to follow.
    let cases = [
        (
            2.0,
            DVec3::Z * 2.0 * g,
            DVec3::ZERO,
            Quantity::velocity(2),
            g,
        ),
        (2.0, DVec3::Y * 3.0, DVec3::ZERO, Quantity::velocity(1), 3.0),
        (2.0, DVec3::ZERO, DVec3::Z * 8.0, spin(), 8.0),
        (
            0.001,
            DVec3::Y * -1.0,
            DVec3::ZERO,
            Quantity::velocity(1),
            -1.0,
        ),
        (0.001, DVec3::ZERO, DVec3::Z * -4.0, spin(), -4.0),
        (
            1000.0,
            DVec3::Y * 1.0,
            DVec3::ZERO,
            Quantity::velocity(1),
            1.0,
        ),
    ];
    let mut bodies = Vec::new();
    for (index, (mass, ..)) in cases.iter().enumerate() {
        let place = SPOT + DVec3::new(index as f64 - 2.5, 0.0, BALL_RADIUS);
        bodies.push(lab.add(props::ball().with_mass(*mass).at(place))?);
    }
    lab.rest_long()?;
    for (body, (mass, linear, angular, ..)) in bodies.iter().zip(&cases) {
        let moment = 0.4 * mass * BALL_RADIUS * BALL_RADIUS;
        lab.set_wrench(*body, Wrench::new(*linear * *mass, *angular * moment))?;
    }
    lab.run_for(WATCH)?;
    for (body, (mass, _, angular, quantity, acceleration)) in bodies.into_iter().zip(&cases) {
        let what = if *angular == DVec3::ZERO {
            "force"
        } else {
            "torque"
        };
        lab.note(format!(
            "This ball has {} kg, and gets a {what} alone.",
            number(*mass)
        ));
        let is_still = quantity.of(&lab.state(body)?).abs() < 0.02 * acceleration.abs();
        let outcome = expect_speed(&mut lab, body, quantity, *acceleration);
        match is_still {
            true => outcome.measured(format!("Setting a {what} does not wake a sleeping body.")),
            false => outcome,
        }?;
    }
    Ok(())
}

fn wrench_outlasts_sleep(subject: &Subject, kind: Kind) -> Outcome {
    let mut lab = contact_lab(subject)?;
    let g = lab.world.gravity.length();
    let [lightened, pressed, lifted] = [-1.0, 0.0, 1.0].map(|x| SPOT + DVec3::X * x * 2.0);
    let floor = lab.add_scene(props::floor(kind));
    let ceiling = SPOT + DVec3::Z * 3.0;
    lab.add_scene(props::floor_at(kind, ceiling + DVec3::Z * 0.5));
    let mut add = |place: DVec3, weights: f64| {
        let ball = props::ball().at(place);
        let force = DVec3::Z * weights * g * ball.mass;
        let body = lab.add(ball)?;
        lab.set_wrench(body, Wrench::new(force, DVec3::ZERO))
            .map(|()| body)
    };
    let lightened = add(lightened + DVec3::Z * BALL_RADIUS, 0.6)?;
    let pressed = add(pressed + DVec3::Z * BALL_RADIUS, -0.6)?;
    let lifted = add(lifted.with_z(ceiling.z - BALL_RADIUS), 2.0)?;
    lab.rest_long()?;

    lab.note("This ball is pressed onto the floor.");
    let cause =
        "The wrench is applied after the contacts are solved, or to the reported state alone.";
    let resting = lab.resting_on(SPOT.z).widened(0.015, 0.0);
    lab.expect(pressed, &Quantity::height(), resting)
        .because(cause)?;

    lab.note("This ball is held against a ceiling, and then its wrench is set to zero.");
    lab.expect(
        lifted,
        &Quantity::height(),
        Band::around(ceiling.z - BALL_RADIUS, 0.04),
    )
    .because("The wrench stops acting on a body that rests or sleeps.")?;
    lab.set_wrench(lifted, Wrench::ZERO)?;
    lab.run_for(WATCH)?;
    expect_speed(&mut lab, lifted, &Quantity::velocity(2), -g)
        .because("A wrench of zero does not wake the body.")?;

    lab.note("A force carries 60% of this ball's weight, and then the floor is removed.");
    lab.remove_scene(floor);
    lab.run_for(WATCH)?;
    expect_speed(&mut lab, lightened, &Quantity::velocity(2), -0.4 * g)
        .because("The wrench is lost when the body falls asleep.")
}
