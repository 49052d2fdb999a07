//! INPUT-1 in free flight: units, axes, the point of application, and how long a wrench holds.

use ubot_physics_api::ext::Wrench;
use ubot_physics_api::{BodyDesc, DMat3, DVec3, Inertia, Shape};

use super::trial::{Trial, inertia_of};
use crate::checks::Check;
use crate::checks::ext::fixtures::{advance, flight_lab};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Body, Quantity, number, vector};
use crate::subject::Subject;

/// Unit vectors with three different parts.
const ALONG: DVec3 = DVec3::new(0.48, -0.8, 0.36);
const ABOUT: DVec3 = DVec3::new(-0.8, 0.36, 0.48);

/// Masses in kg, each with the body's greatest half extent in metres. The first is the ordinary one.
const SCALES: [(f64, f64); 6] = [
    (3.7, 0.3),
    (0.001, 0.005),
    (0.001, 0.3),
    (0.05, 0.03),
    (1000.0, 0.1),
    (1000.0, 4.0),
];

const SCALE_CAUSE: &str = "The same wrench is right on an ordinary body. Look for a threshold under \
                           which a wrench is dropped, or a limit on wrenches, mass or inertia.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(force_accelerates());
    let plain = [
        units_and_axes(),
        acts_at_the_origin(),
        holds_until_replaced(),
        holds_for_long(),
        one_for_each_body(),
        is_forgotten(),
    ];
    checks.extend(plain.map(Check::with_plain_bodies));
}

fn brick(mass: f64, size: f64) -> BodyDesc {
    let shape = Shape::cuboid(DVec3::new(1.0, 0.7, 0.5) * size);
    props::body(shape)
        .with_mass(mass)
        .at(SPOT)
        .turned(props::askew())
}

/// A wrench that gives the body about these shares of the trial's safe accelerations.
fn wrench_for(trial: &Trial, desc: &BodyDesc, linear: DVec3, angular: DVec3) -> Wrench {
    let moment = inertia_of(desc).principal_axes().0.min_element();
    Wrench::new(
        linear * desc.mass * trial.acceleration(),
        angular * moment * trial.angular_acceleration(),
    )
}

fn describe(desc: &BodyDesc, wrench: Wrench) -> String {
    format!(
        "The body has {} kg. The force is {} N, and the torque {} N·m.",
        number(desc.mass),
        vector(wrench.force),
        vector(wrench.torque)
    )
}

fn force_accelerates() -> Check {
    let scene = "A constant force is set on a falling body.";
    Check::new(
        "INPUT-1",
        "inputs::force_accelerates_the_body",
        scene,
        |subject| {
            let mut trial = Trial::new(subject)?;
            if trial.lab.probe.is_some() {
                drop(trial);
                return force_moves_the_probe(subject);
            }
            let ball = props::ball().with_mass(3.7).at(SPOT);
            let wrench = wrench_for(&trial, &ball, ALONG, DVec3::ZERO);
            trial.lab.note(describe(&ball, wrench));
            let body = trial.add(ball)?;
            trial.run(1)?;
            trial.set_wrench(body, wrench)?;
            trial.run(trial.lab.flight_steps())
        },
    )
    .witness_of(Capability::BodyInputs)
}

/// A probe's mass is unknown, so the force grows until the body is seen to leave its path.
fn force_moves_the_probe(subject: &Subject) -> Outcome {
    const DIRECTION: DVec3 = DVec3::new(0.6, -0.8, 0.0);
    let end_of_flight = |newtons: f64| {
        let mut lab = flight_lab(subject)?;
        lab.note(format!("The force is {} N.", vector(DIRECTION * newtons)));
        let body = lab.add_test_body(SPOT)?;
        lab.set_wrench(body, Wrench::new(DIRECTION * newtons, DVec3::ZERO))?;
        let steps = lab.flight_steps();
        advance(&mut lab, steps)?;
        Outcome::Ok((lab.position(body)?, lab, body))
    };
    let (unforced, lab, _) = end_of_flight(0.0)?;
    for exponent in -3..=6 {
        let (position, mut lab, body) = end_of_flight(10_f64.powi(exponent))?;
        let offset = (position - unforced).length();
        if offset > 0.01 {
            let along = move |position: DVec3| (position - unforced).dot(DIRECTION);
            let along = Quantity::new("offset along the force", "m", move |state| {
                along(state.pose.position)
            });
            return lab
                .expect(body, &along, Band::at_least(0.8 * offset))
                .because("The force has the wrong sign or axes.");
        }
    }
    lab.require(
        false,
        "a force moves the probe off its path",
        "none of up to 1 MN does",
    )
    .because("The wrench does not reach the bodies of the backend's own model.")
}

/// Runs `case` at each scale. A failure that only an unusual one shows is put down to that.
fn at_every_scale(case: impl Fn(f64, f64) -> Outcome) -> Outcome {
    case(SCALES[0].0, SCALES[0].1)?;
    SCALES[1..]
        .iter()
        .try_for_each(|&(mass, size)| case(mass, size))
        .because(SCALE_CAUSE)
}

fn units_and_axes() -> Check {
    let scene =
        "A turned box of 1 g to 1 t and 5 mm to 8 m falls under a force, a torque, or both.";
    Check::new(
        "INPUT-1",
        "inputs::wrench_is_in_si_units_and_world_axes",
        scene,
        |subject| {
            at_every_scale(|mass, size| {
                let none = DVec3::ZERO;
                for (linear, angular, spins) in [
                    (ALONG, none, false),
                    (none, ABOUT, false),
                    (-ABOUT, ALONG, false),
                    (ALONG, none, true),
                    (DVec3::NEG_X * 0.01, none, false),
                    (none, DVec3::Y * 0.02, false),
                    (DVec3::Y * 6.0, none, false),
                ] {
                    let mut trial = Trial::new(subject)?;
                    // At a long step, the strong force would reach an engine's speed limit.
                    if linear.length() > 2.0 && !trial.lab.resolves_contacts() {
                        continue;
                    }
                    let spin = if spins {
                        trial.lab.gentle_spin(ABOUT)
                    } else {
                        none
                    };
                    let desc = brick(mass, size).with_angular_velocity(spin);
                    let wrench = wrench_for(&trial, &desc, linear, angular);
                    trial.lab.note(describe(&desc, wrench));
                    let body = trial.add(desc)?;
                    trial.set_wrench(body, wrench)?;
                    trial.run(trial.lab.flight_steps())?;
                }
                Ok(())
            })
        },
    )
}

fn acts_at_the_origin() -> Check {
    let scene = "A turned body whose centre of mass is off its origin falls under a constant force, \
                 which swings it like a pendulum.";
    Check::new(
        "INPUT-1",
        "inputs::force_acts_at_the_origin",
        scene,
        |subject| {
            at_every_scale(|mass, size| {
                let centre = DVec3::new(0.8, -0.5, 0.3) * size;
                let given = Inertia::new(centre, DMat3::IDENTITY * 0.5 * mass * size * size);
                let offset_ball = brick(mass, size).with_shapes(Shape::sphere(size).at(centre));
                for (how, desc, cancels) in [
                    ("by its shape", offset_ball.clone(), false),
                    (
                        "by a given inertia",
                        brick(mass, size).with_inertia(given),
                        false,
                    ),
                    (
                        "by its shape, and the torque cancels that of the force",
                        offset_ball,
                        true,
                    ),
                ] {
                    let mut trial = Trial::new(subject)?;
                    let lever = props::askew() * centre;
                    let torque = wrench_for(&trial, &desc, DVec3::ZERO, DVec3::X).torque.x;
                    let force = lever.cross(DVec3::Z).normalize() * torque / lever.length();
                    let wrench = Wrench::new(force, lever.cross(force) * f64::from(cancels));
                    trial.lab.note(format!(
                        "The centre of mass is at {} m, {how}. {}",
                        vector(centre),
                        describe(&desc, wrench)
                    ));
                    let Some(body) = trial.offer(desc)? else {
                        continue;
                    };
                    trial.set_wrench(body, wrench)?;
                    // Long enough to swing through more than a right angle.
                    let swings = trial.lab.resolves_contacts() && !cancels;
                    trial.run(trial.lab.flight_steps() * if swings { 3 } else { 1 })?;
                }
                Ok(())
            })
        },
    )
}

fn holds_until_replaced() -> Check {
    let scene =
        "The wrench on a falling ball is replaced several times, with other calls in between.";
    Check::new(
        "INPUT-1",
        "inputs::wrench_holds_until_it_is_replaced",
        scene,
        |subject| {
            let mut trial = Trial::new(subject)?;
            let ball = props::ball().with_mass(3.7).at(SPOT);
            let [first, second, force, torque] = [
                (ALONG, ABOUT),
                (ABOUT, -ALONG),
                (-ALONG, DVec3::ZERO),
                (DVec3::ZERO, -ABOUT),
            ]
            .map(|(linear, angular)| wrench_for(&trial, &ball, linear, angular));
            let body = trial.add(ball)?;
            let steps = if trial.lab.resolves_contacts() { 3 } else { 1 };
            for (when, wrenches) in [
                (
                    "The first wrench is set before the first step.",
                    &[first][..],
                ),
                ("It is replaced by another.", &[second]),
                ("The same wrench is set again.", &[second]),
                ("It is replaced by a force alone.", &[force]),
                ("It is replaced by a torque alone.", &[torque]),
                ("Two wrenches are set between two steps.", &[second, first]),
                ("The wrench is set to zero.", &[Wrench::ZERO]),
                ("A wrench is set after a wrench of zero.", &[first]),
            ] {
                trial.lab.note(when);
                wrenches
                    .iter()
                    .try_for_each(|wrench| trial.set_wrench(body, *wrench))?;
                trial.run(steps)?;
            }

            let run_after = |trial: &mut Trial, event: &str| {
                trial.lab.note(format!(
                    "The wrench has acted for some steps, and then {event}."
                ));
                trial
                    .run(steps)
                    .measured(format!("The wrench is lost or changed when {event}."))
            };
            let aside = SPOT + DVec3::new(30.0, 0.0, 30.0);
            let other = trial.lab.add(props::ball().at(aside))?;
            run_after(&mut trial, "another body is added")?;
            trial.lab.remove(other)?;
            run_after(&mut trial, "another body is removed")?;
            if let Some(kind) = trial.lab.scene_kind() {
                let floor = trial.lab.add_scene(props::floor_at(kind, aside));
                run_after(&mut trial, "a scene body is added")?;
                trial.lab.remove_scene(floor);
                run_after(&mut trial, "a scene body is removed")?;
            }
            trial.restate(body)?;
            run_after(&mut trial, "the body's state is set")
        },
    )
}

fn holds_for_long() -> Check {
    let scene = "A force that equals a ball's weight is set once, and holds it up for 20 s.";
    Check::new(
        "INPUT-1",
        "inputs::wrench_does_not_expire",
        scene,
        |subject| {
            let mut lab = flight_lab(subject)?;
            let ball = props::ball().at(SPOT);
            let weight = lab.world.gravity * ball.mass;
            let body = lab.add(ball)?;
            lab.set_wrench(body, Wrench::new(-weight, DVec3::ZERO))?;
            let steps = lab.steps_in(20.0, 3).min(20_000);
            advance(&mut lab, steps)?;
            // An error of 0.5% in the force or in gravity is overlooked.
            let drift = 0.005 * lab.world.gravity.length();
            let band = |time: f64| Band::around(0.0, 0.01 + drift * time);
            lab.expect_curve(0.0, body, &Quantity::velocity(2), band)
                .because("The wrench fades or expires. It holds until it is replaced.")?;

            // The engine may have put the hovering body to sleep.
            lab.note("Then the wrench is set to zero.");
            lab.set_wrench(body, Wrench::ZERO)?;
            let (start, steps) = (lab.state(body)?.linear_velocity.z, lab.flight_steps());
            advance(&mut lab, steps)?;
            let gain = lab.world.gravity.z * steps as f64 * lab.step;
            lab.expect(
                body,
                &Quantity::velocity(2),
                Band::at_most(start + 0.5 * gain),
            )
            .because("A wrench of zero is skipped, or does not wake the body.")
        },
    )
}

/// Adds a ball in a lane of its own.
fn add_ball(trial: &mut Trial, lane: u32) -> Outcome<Body> {
    trial.add(props::ball().at(SPOT + props::cell(lane, 8) * 4.0))
}

/// Pushes a ball along its lane, and turns it, differently for each `index`.
fn push_ball(trial: &mut Trial, body: Body, index: usize) -> Outcome {
    let share = [1.0, -0.7, 0.4, -1.0, 0.7][index % 5];
    let axis = DVec3::AXES[index % 3];
    let wrench = wrench_for(trial, &props::ball(), DVec3::Z * share, axis * share);
    trial.set_wrench(body, wrench)
}

fn one_for_each_body() -> Check {
    let scene = "Of 60 falling balls, most get a wrench of their own. Then some are removed.";
    Check::new(
        "INPUT-1",
        "inputs::each_body_has_its_own_wrench",
        scene,
        |subject| {
            let mut trial = Trial::new(subject)?;
            let bodies: Vec<Body> = (0..60)
                .map(|lane| add_ball(&mut trial, lane))
                .collect::<Outcome<_>>()?;
            for (index, body) in bodies
                .iter()
                .enumerate()
                .filter(|(index, _)| index % 7 != 3)
            {
                push_ball(&mut trial, *body, index)?;
            }
            trial.run(2).because(
                "Wrenches of different bodies share a slot, or their number is limited.",
            )?;
            trial.lab.note("Some balls have been removed.");
            [0, 1, 17, 40]
                .into_iter()
                .try_for_each(|index| trial.remove(bodies[index]))?;
            let cause = "Wrenches are stored by an index that shifts when a body is removed.";
            trial.run(1).because(cause)?;
            for (index, body) in bodies.iter().enumerate().skip(41) {
                push_ball(&mut trial, *body, index + 1)?;
            }
            trial.run(1).because(cause)
        },
    )
}

fn is_forgotten() -> Check {
    let scene = "Balls get a wrench or a state and are removed. New ones, which may get their \
                 handles, have to fall freely.";
    Check::new(
        "EXT-2",
        "inputs::removed_body_leaves_no_input",
        scene,
        |subject| {
            let mut trial = Trial::new(subject)?;
            let mut bodies = Vec::new();
            for round in 0..5 {
                for lane in 0..8 {
                    bodies.push(add_ball(&mut trial, lane)?);
                }
                trial.run(1).because(
                "A removed body's wrench or state passes to the next body with its handle. Clear \
                 both in `remove_body`.",
            )?;
                for (index, body) in bodies.iter().enumerate() {
                    push_ball(&mut trial, *body, index)?;
                }
                // An engine may defer both calls to the next step.
                match round % 2 {
                    0 => trial.run(1).blaming("INPUT-1")?,
                    _ => bodies.iter().try_for_each(|body| trial.restate(*body))?,
                }
                bodies.drain(..).try_for_each(|body| trial.remove(body))?;
            }
            Ok(())
        },
    )
    .needing(&[Capability::BodyInputs])
}
