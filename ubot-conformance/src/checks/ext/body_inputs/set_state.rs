//! INPUT-2 in free flight: the next step starts from the state that was set.

use ubot_physics_api::{BodyDesc, BodyState, DMat3, DQuat, DVec3, Inertia, Pose, Shape};

use super::state_mistakes::{MISTAKES, Mistake};
use super::trial::inertia_of;
use crate::checks::Check;
use crate::checks::ext::fixtures::{advance, at_rest, flight_lab};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT, THROW};
use crate::lab::{Band, Body, Lab, Quantity, diagnosis, tolerance, turn_between, vector};
use crate::subject::Subject;

const TARGET: DVec3 = DVec3::new(-3.2, 1.7, 4.4);
const VELOCITY: DVec3 = DVec3::new(-1.1, 2.3, 0.6);

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(body_is_moved());
    checks.extend(
        [state_is_that_of_the_origin(), any_part_at_any_time()].map(Check::with_plain_bodies),
    );
}

/// Free flight from a state, for a body that spins about a fixed axis.
struct Flight {
    centre: DVec3,
    gravity: DVec3,
    seconds: f64,
}

impl Flight {
    fn from(&self, start: &BodyState) -> BodyState {
        let (t, spin) = (self.seconds, start.angular_velocity);
        let rotation = DQuat::from_scaled_axis(spin * t) * start.pose.rotation;
        let (before, after) = (start.pose.rotation * self.centre, rotation * self.centre);
        let velocity = start.linear_velocity + spin.cross(before);
        let travel = velocity * t + self.gravity * (t * t / 2.0);
        let pose = Pose::new(start.pose.position + before + travel - after, rotation);
        BodyState::new(pose, velocity + self.gravity * t - spin.cross(after), spin)
    }
}

/// Position, turn away from `reference`, linear velocity and angular velocity.
fn parts(state: &BodyState, reference: DQuat) -> [DVec3; 4] {
    let turn = turn_between(reference, state.pose.rotation.normalize());
    [
        state.pose.position,
        turn,
        state.linear_velocity,
        state.angular_velocity,
    ]
}

const PARTS: [(&str, &str); 4] = [
    ("position", "m"),
    ("turn away from the right rotation", "rad"),
    ("linear velocity", "m/s"),
    ("angular velocity", "rad/s"),
];

/// Sets the state of a plain body, and judges the flight that follows: after one step, and again
/// after a few. Unless the body is at rest, its inertia has to be the same about every axis.
fn expect_flight_from(lab: &mut Lab, body: Body, centre: DVec3, state: &BodyState) -> Outcome {
    let old = lab
        .trace(body)
        .last()
        .map_or(lab.handed_over(body), |sample| sample.state.clone());
    lab.set_body_state(body, state)?;
    let slack = lab.slack_curve();
    for steps in 1..=3 {
        advance(lab, 1)?;
        let (dt, gravity) = (lab.step, lab.world.gravity);
        let flight = Flight {
            centre,
            gravity,
            seconds: steps as f64 * dt,
        };
        let (t, observed) = (flight.seconds, lab.state(body)?);
        let tolerances = |start: &BodyState| {
            let spin = start.angular_velocity.length();
            let rim = spin * centre.length();
            let speed = start.linear_velocity.abs() + gravity.abs() * t + rim;
            // An engine may integrate the origin, which costs an error of first order.
            let velocity = slack(t) * speed + rim * spin * spin * t * dt;
            let rounding = |size: f64| tolerance::rounding(size, steps);
            let reach = (start.pose.position.abs() + speed * t).max_element();
            [
                velocity * t + 0.55 * (gravity.abs() + rim * spin) * t * dt + rounding(reach),
                DVec3::splat(slack(t) * spin * t + 1e-3),
                velocity + rounding(speed.max_element()),
                DVec3::splat(slack(t) * spin + 1e-3 * spin.max(1.0)),
            ]
        };
        // The first part and axis that flight from `start` does not explain.
        let misfit = |start: &BodyState| {
            let right = flight.from(start);
            let [expected, seen] = [&right, &observed].map(|it| parts(it, right.pose.rotation));
            let tolerances = tolerances(start);
            let mut places = (0..4).flat_map(|part| (0..3).map(move |axis| (part, axis)));
            places.find_map(|(part, axis)| {
                let band = Band::around(expected[part][axis], tolerances[part][axis]);
                (!band.holds(seen[part][axis])).then_some((part, axis, band))
            })
        };
        let Some((part, axis, band)) = misfit(state) else {
            continue;
        };

        let right = flight.from(state);
        let (rotation, (label, unit)) = (right.pose.rotation, PARTS[part]);
        let quantity = Quantity::new(
            format!("{} of the {label}", ["x", "y", "z"][axis]),
            unit,
            move |it| parts(it, rotation)[part][axis],
        );
        let outcome = lab.expect(body, &quantity, band);
        let explains = |(mistake, _): &&Mistake| {
            let mut start = state.clone();
            mistake(&mut start, &old, centre);
            misfit(&start).is_none()
        };
        let cause = MISTAKES
            .iter()
            .find(explains)
            .map(|(_, cause)| (*cause).to_owned())
            .or_else(|| {
                // A wrong velocity also moves the pose, so the velocities are tried first.
                [3, 2, 0].into_iter().find_map(|part| {
                    diagnosis::of_vector(
                        PARTS[part].0,
                        parts(&right, rotation)[part],
                        parts(&observed, rotation)[part],
                    )
                })
            });
        return match cause {
            Some(cause) => outcome.measured(cause),
            None => outcome,
        };
    }
    Ok(())
}

fn describe(state: &BodyState) -> String {
    format!(
        "It is set to {} m, {} m/s and {} rad/s.",
        vector(state.pose.position),
        vector(state.linear_velocity),
        vector(state.angular_velocity)
    )
}

fn body_is_moved() -> Check {
    let scene = "The state of a falling body is set, and read after the next step.";
    Check::new("INPUT-2", "inputs::state_is_set", scene, |subject| {
        let mut lab = flight_lab(subject)?;
        let body = lab.throw_test_body(SPOT)?;
        advance(&mut lab, 2)?;
        if lab.probe.is_none() {
            let state = BodyState::new(Pose::from_position(TARGET), VELOCITY, DVec3::ZERO);
            lab.note(describe(&state));
            return expect_flight_from(&mut lab, body, DVec3::ZERO, &state);
        }
        // A probe may go on by its own drive, which is along -Z.
        let state = at_rest(Pose::from_position(TARGET));
        lab.note(describe(&state));
        lab.set_body_state(body, &state)?;
        advance(&mut lab, 1)?;
        let fall = lab
            .drive_speed()
            .unwrap_or(lab.world.gravity.length() * lab.step)
            * lab.step;
        let cause = diagnosis::of_vector("position", TARGET, lab.position(body)?);
        (0..3)
            .try_for_each(|axis| {
                let below = if axis == 2 { 1.1 * fall } else { 0.0 };
                let band = Band::around(TARGET[axis], 0.01 + 1e-4 * fall).widened(below, 0.0);
                lab.expect(body, &Quantity::position(axis), band)
            })
            .or_because(cause)
    })
    .witness_of(Capability::BodyInputs)
}

/// Hands over a body that is turned, thrown and spinning.
fn tumbling(lab: &Lab, desc: BodyDesc) -> BodyDesc {
    let spin = lab.gentle_spin(DVec3::new(2.0, 1.0, -1.5));
    let desc = desc.at(SPOT).turned(DQuat::from_rotation_x(1.1));
    desc.with_linear_velocity(THROW).with_angular_velocity(spin)
}

fn new_state(lab: &Lab) -> BodyState {
    let spin = lab.gentle_spin(DVec3::new(-1.0, 3.0, 2.0));
    BodyState::new(Pose::new(TARGET, props::askew()), VELOCITY, spin)
}

fn state_is_that_of_the_origin() -> Check {
    let scene =
        "A tumbling body of 1 g to 1 t and 1 cm to 6 m is set to a new pose and new velocities.";
    Check::new(
        "INPUT-2",
        "inputs::state_is_that_of_the_origin",
        scene,
        |subject| {
            for (mass, size) in [(2.0, 0.5), (0.001, 0.005), (1000.0, 3.0)] {
                let centre = DVec3::new(0.8, -0.5, 0.3) * size;
                let ball = |at: DVec3| props::body(Shape::sphere(size).at(at)).with_mass(mass);
                let cube = Shape::cuboid(DVec3::splat(size))
                    .at(centre)
                    .turned(props::askew());
                let given = Inertia::new(centre, DMat3::IDENTITY * 0.5 * mass * size * size);
                for (what, desc) in [
                    ("a ball around its origin", ball(DVec3::ZERO)),
                    ("a ball off its origin", ball(centre)),
                    (
                        "a turned cube off its origin",
                        props::body(cube).with_mass(mass),
                    ),
                    (
                        "a ball with a given centre of mass",
                        ball(DVec3::ZERO).with_inertia(given),
                    ),
                ] {
                    let mut lab = flight_lab(subject)?;
                    let (centre, state) = (inertia_of(&desc).center_of_mass, new_state(&lab));
                    lab.note(format!("It is {what}, of {mass} kg. {}", describe(&state)));
                    let may_refuse = desc.inertia.is_some();
                    let Some(body) = lab.add_unless_refused(tumbling(&lab, desc), may_refuse)?
                    else {
                        continue;
                    };
                    advance(&mut lab, 2)?;
                    expect_flight_from(&mut lab, body, centre, &state)?;
                }
            }
            Ok(())
        },
    )
}

fn any_part_at_any_time() -> Check {
    let scene = "The state of a tumbling ball is set in ways that an adapter may treat specially.";
    type Change = fn(&BodyState, BodyState) -> BodyState;
    // Each gets the body's present state and a wholly new one.
    const CASES: &[(&str, Change)] = &[
        ("only the velocities change", |old, new| {
            BodyState::new(old.pose, new.linear_velocity, new.angular_velocity)
        }),
        ("only the pose changes", |old, new| {
            BodyState::new(new.pose, old.linear_velocity, old.angular_velocity)
        }),
        ("only the rotation changes", |old, new| {
            BodyState::new(
                Pose::new(old.pose.position, new.pose.rotation),
                old.linear_velocity,
                old.angular_velocity,
            )
        }),
        ("the body moves by 2 cm", |old, _| {
            let pose = Pose::new(old.pose.position + DVec3::X * 0.02, old.pose.rotation);
            BodyState::new(pose, old.linear_velocity, old.angular_velocity)
        }),
        ("the velocities are zero", |_, new| at_rest(new.pose)),
        ("the state is all zeros", |_, _| at_rest(Pose::IDENTITY)),
        ("the quaternion is negated", |_, mut new| {
            new.pose.rotation = -new.pose.rotation;
            new
        }),
        ("the position is 300 m away", |_, mut new| {
            new.pose.position = DVec3::new(200.0, -210.0, 75.0);
            new
        }),
        ("the speed is 40 m/s", |_, mut new| {
            new.linear_velocity = DVec3::new(24.0, -32.0, 0.0);
            new
        }),
        ("the fields that are to be ignored are set", |_, new| {
            let mut new = new
                .with_accelerations(DVec3::X * 500.0, DVec3::Y * 500.0)
                .with_source("another");
            new.timestamp = -7.0;
            new
        }),
    ];
    Check::new(
        "INPUT-2",
        "inputs::any_state_can_be_set_at_any_time",
        scene,
        |subject| {
            for (what, change) in CASES {
                with_tumbling_ball(subject, what, 2, |lab, body| {
                    let mut old = lab.state(body)?;
                    old.pose.rotation = old.pose.rotation.normalize();
                    Ok(change(&old, new_state(lab)))
                })?;
            }
            with_tumbling_ball(subject, "the body has not been stepped yet", 0, |lab, _| {
                Ok(new_state(lab))
            })?;
            with_tumbling_ball(
                subject,
                "another state is set first, with no step between",
                2,
                |lab, body| {
                    lab.set_body_state(body, &at_rest(Pose::from_position(-TARGET)))?;
                    Ok(new_state(lab))
                },
            )?;
            with_tumbling_ball(
                subject,
                "the same state was set two steps before",
                2,
                |lab, body| {
                    lab.set_body_state(body, &new_state(lab))?;
                    advance(lab, 2)?;
                    Ok(new_state(lab))
                },
            )
        },
    )
}

/// Lets a ball tumble for some steps, and then sets the state that `prepare` returns. It is not the
/// solver's first body, so its handle and its index in the engine may differ.
fn with_tumbling_ball(
    subject: &Subject,
    what: &str,
    steps: u64,
    prepare: impl FnOnce(&mut Lab, Body) -> Outcome<BodyState>,
) -> Outcome {
    let mut lab = flight_lab(subject)?;
    let first = lab.add(props::ball().at(SPOT + DVec3::Y * 20.0))?;
    let body = lab.add(tumbling(&lab, props::ball()))?;
    lab.add(props::ball().at(SPOT - DVec3::Y * 20.0))?;
    lab.remove(first)?;
    lab.fly(steps)?;
    let state = prepare(&mut lab, body)?;
    lab.note(format!("In this case {what}. {}", describe(&state)));
    expect_flight_from(&mut lab, body, DVec3::ZERO, &state)
}
