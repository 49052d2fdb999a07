//! The rules of free flight, for random combinations of a body's and a solver's features.

use ubot_physics_api::{BodyState, DVec3};

use super::case::Feature;
use super::launch::{self, Launch};
use super::search::for_random_cases;
use crate::checks::Check;
use crate::checks::units::{expect_differences, expect_velocities_match_poses};
use crate::contract::{Because, Outcome};
use crate::lab::{Band, Lab, Near, Quantity, props, tolerance, turn_between};
use crate::subject::Subject;

/// Enough for most pairs of two features' values to come up in each check.
const CASES: usize = 200;

const MISREPORTED: &str = "The body moves as it was handed over, but reports another velocity, \
                           such as that of its centre of mass.";

const ASLEEP: &str = "The body is damped, or put to sleep in mid-air.";

pub(super) fn list(checks: &mut Vec<Check>) {
    let check = |rule,
                 name: &'static str,
                 judged: &str,
                 mistake: &'static str,
                 scene: fn(Launch) -> Outcome| {
        let description = format!(
            "Bodies fly one at a time, with random combinations of shapes, inertia, size, motion \
             and earlier calls. {judged}"
        );
        Check::new(rule, name, description, move |subject| {
            let usual = Lab::for_flight(subject)?.world.gravity;
            let fly =
                |subject: &Subject, case| Launch::new(subject, case, usual)?.map_or(Ok(()), scene);
            // Each check draws other cases, since one mistake often shows in several.
            let seed = name.bytes().map(u64::from).sum();
            for_random_cases(subject, &launch::features(), (CASES, seed), mistake, fly)
        })
    };
    checks.extend([
        check(
            "CALL-3",
            "calls::any_body_has_a_state_only_while_it_lives",
            "Each is read when it is new, when it has been stepped, and when it is removed.",
            "The state of a new or a removed body is wrong.",
            states,
        ),
        check(
            "UNIT-1",
            "units::any_body_starts_at_its_pose",
            "After one step, each is compared with its hand-over pose.",
            "The pose is converted wrongly, or is not that of the body's origin.",
            pose,
        ),
        check(
            "UNIT-2",
            "units::any_body_reports_its_true_velocities",
            "The reported velocities are compared with the change of pose.",
            "A reported velocity is not that of the origin, or not in world axes.",
            reported_velocities,
        ),
        check(
            "UNIT-3",
            "units::any_body_starts_with_its_velocities",
            "Each has to start with its hand-over velocities, and to gain gravity.",
            "A hand-over velocity is lost or taken for that of the centre of mass, or gravity is \
             not applied as given.",
            hand_over_velocities,
        ),
        check(
            "UNIT-6",
            "units::any_body_reports_its_accelerations",
            "The accelerations are compared with each step's change of velocity.",
            "The acceleration is not the last step's change of the reported velocity.",
            accelerations,
        ),
        check(
            "PHYS-1",
            "physics::no_body_is_damped",
            "Each spins about a principal axis, and has to keep its momentum and its spin.",
            "The body is damped, limited in speed or spin, or put to sleep.",
            undamped,
        ),
        Check::new(
            "PHYS-1",
            "physics::no_drifting_body_sleeps",
            "Bodies drift at 1 cm/s without gravity, with random combinations of shapes, inertia, \
             size and earlier calls. Each has to keep its velocity for 4 s, or 1,000 steps.",
            |subject| {
                let drift = |subject: &Subject, case| {
                    Launch::new(subject, case, DVec3::ZERO)?.map_or(Ok(()), drifts_on)
                };
                for_random_cases(subject, &launch::features(), (CASES / 5, 1), ASLEEP, drift)
            },
        ),
        check(
            "PHYS-2",
            "physics::any_body_keeps_its_angular_momentum",
            "Each tumbles through 2 radians.",
            "The gyroscopic term is left out, or is integrated with loss.",
            angular_momentum,
        ),
    ]);
}

/// How far from the origin an engine might take the centre of mass to be, in metres.
fn reach(launch: &Launch) -> f64 {
    let radius_of_gyration =
        (launch.inertia.tensor.diagonal().max_element() / launch.desc.mass).sqrt();
    launch.inertia.center_of_mass.length() + radius_of_gyration
}

fn states(launch: Launch) -> Outcome {
    launch.judge(|lab, body| {
        let handle = lab.handle(body);
        lab.call(|solver| solver.read(handle))?;
        lab.fly(1)?;
        lab.remove(body)?;
        lab.call(|solver| solver.read(handle))?;
        lab.step()?;
        lab.call(|solver| solver.read(handle)).map(drop)
    })
}

fn pose(launch: Launch) -> Outcome {
    let reach = reach(&launch);
    launch.judge(|lab, body| {
        lab.step()?;
        let (given, state) = (lab.handed_over(body), lab.state(body)?);
        // Other checks find wrong velocities, so the step's motion may follow either.
        let most = |of: fn(&BodyState) -> DVec3| {
            1.2 * lab.step * of(&given).length().max(of(&state).length())
        };
        let (travel, turn) = (
            most(|it| it.linear_velocity),
            most(|it| it.angular_velocity),
        );
        let start = given.pose.position;
        let allowed = 0.002 + travel + turn * reach + tolerance::rounding(start.length(), 1);
        let near = Near::new(start, allowed);
        lab.expect_vector(body, "position", "m", state.pose.position, near)?;
        let angle = turn_between(given.pose.rotation, state.pose.rotation).length();
        let label = "angle from the hand-over rotation";
        lab.expect_value(body, label, "rad", angle, Band::at_most(0.002 + turn))
    })
}

fn reported_velocities(launch: Launch) -> Outcome {
    // The origin's swing about the centre of mass can cancel gravity in its change of velocity,
    // and leaves Euler's error of g dt / 2 as it is.
    let swing = launch.desc.angular_velocity.length() * launch.inertia.center_of_mass.length();
    let hidden = launch.lab.world.gravity.length() * f64::from(swing > 1e-9);
    launch.judge(|lab, body| {
        lab.fly(lab.flight_steps().min(6))?;
        expect_velocities_match_poses(lab, body, 0.0, hidden)
    })
}

fn hand_over_velocities(launch: Launch) -> Outcome {
    let reach = reach(&launch);
    launch.judge(|lab, body| {
        lab.fly(1)?;
        let (given, state) = (lab.handed_over(body), lab.state(body)?);
        let (spin, gain) = (given.angular_velocity, lab.world.gravity * lab.step);
        let (slack, turn) = (lab.slack_curve()(lab.step), spin.length() * lab.step);
        // In one step the gyroscopic term changes a spin by at most the share `turn`, and the
        // origin's velocity about the centre of mass turns by as much.
        let near = Near::new(spin, (0.02 + slack + turn) * spin.length() + 1e-4);
        lab.expect_vector(body, "spin", "rad/s", state.angular_velocity, near)?;
        let size = given.linear_velocity.length() + gain.length();
        let swing = (slack + 2.5 * turn) * spin.length() * reach;
        let allowed = slack * size + swing + tolerance::rounding(size, 1);
        let near = Near::new(given.linear_velocity + gain, allowed);
        let outcome = lab.expect_vector(body, "velocity", "m/s", state.linear_velocity, near);
        // Across gravity, the change of position tells which of the two velocities is the true one.
        let travel = (state.pose.position - given.pose.position) / lab.step;
        let error = |velocity: DVec3| {
            let error = velocity - travel;
            error
                .reject_from_normalized(gain.normalize_or_zero())
                .length()
        };
        match error(state.linear_velocity) > 2.0 * error(given.linear_velocity) + 0.5 * allowed {
            true => outcome.because(MISREPORTED).blaming("UNIT-2")?,
            false => outcome?,
        }
        if spin != DVec3::ZERO {
            return Ok(());
        }
        lab.fly(lab.flight_steps().min(6) - 1)?;
        lab.expect_parabola(body, lab.slack_curve())
    })
}

fn accelerations(launch: Launch) -> Outcome {
    launch.judge(|lab, _| expect_differences(lab, 2))
}

fn undamped(mut launch: Launch) -> Outcome {
    let (moments, axes) = launch.inertia.principal_axes();
    let axis = launch.desc.transform.rotation * axes * DVec3::AXES[moments.max_position()];
    let (rate, centre) = (
        launch.desc.angular_velocity.length(),
        launch.inertia.center_of_mass,
    );
    launch.desc.angular_velocity = axis * rate;
    if launch.case.value(Feature::Velocity) == 2 {
        launch.desc.linear_velocity *= 15.0;
    }
    launch.judge(|lab, body| {
        let velocity = move |it: &BodyState| {
            it.pose
                .center_of_mass_velocity(centre, it.linear_velocity, it.angular_velocity)
        };
        (0..lab.flight_steps().min(100)).try_for_each(|_| lab.step())?;
        let (start, state) = (velocity(&lab.handed_over(body)), lab.state(body)?);
        let gain = lab.world.gravity * lab.age(body);
        // An engine that integrates the origin rather than the centre drifts, to first order.
        let first_order = rate.powi(3) * centre.length() * lab.step * lab.age(body);
        let allowed = 0.002 * (start.length() + gain.length()) + first_order + 1e-5;
        let label = "velocity of the centre of mass";
        let near = Near::new(start + gain, allowed);
        lab.expect_vector(body, label, "m/s", velocity(&state), near)?;
        let spin = Quantity::new("spin", "rad/s", |it| it.angular_velocity.length());
        lab.expect(body, &spin, Band::around(rate, 0.002 * rate + 1e-5))
    })
}

fn drifts_on(mut launch: Launch) -> Outcome {
    let velocity = DVec3::new(0.006, 0.0, -0.008);
    (launch.desc.linear_velocity, launch.desc.angular_velocity) = (velocity, DVec3::ZERO);
    launch.judge(|lab, body| {
        (0..lab.steps_in(4.0, 1).min(1000)).try_for_each(|_| lab.step())?;
        let (observed, near) = (lab.state(body)?.linear_velocity, Near::new(velocity, 1e-4));
        (lab.expect_vector(body, "velocity", "m/s", observed, near)).because(ASLEEP)
    })
}

fn angular_momentum(mut launch: Launch) -> Outcome {
    const TURN: f64 = 2.0;
    let turn_per_step = [0.04, 0.02, 0.08, 0.04][launch.case.value(Feature::Spin)];
    let rate = (turn_per_step / launch.lab.step).min(1000.0 * turn_per_step / 2.0);
    launch.desc.angular_velocity = DVec3::new(1.0, -0.8, 0.7).normalize() * rate;
    let tensor = launch.inertia.tensor;
    let momentum =
        move |it: &BodyState| props::rotated_tensor(tensor, it.pose.rotation) * it.angular_velocity;
    launch.judge(|lab, body| {
        // From the first step on, so that a mistake in the hand-over is left to UNIT-3.
        lab.step()?;
        let first = momentum(&lab.state(body)?);
        (0..lab.steps_in(TURN / rate, 1)).try_for_each(|_| lab.step())?;
        let change = Quantity::new("change of the angular momentum", "%", move |state| {
            100.0 * momentum(state).distance(first) / first.length()
        });
        let since = lab.time();
        lab.expect_since(since, body, &change, Band::at_most(5.0))
    })
}
