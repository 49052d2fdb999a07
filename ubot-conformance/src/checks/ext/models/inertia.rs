//! MODEL-4 and MODEL-8: the links' mass properties, and the equations of motion.

use std::f64::consts::{FRAC_PI_2, TAU};

use ubot_physics_api::ext::{Drive, JointKind, Link, ModelDesc};
use ubot_physics_api::{DVec3, Shape};

use super::specimens::*;
use super::trial::{Reading, Trial};
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::dynamics;
use crate::lab::{Band, GRAVITY, Quantity, number};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        mass_and_tensor_are_used(),
        principal_axes_are_used(),
        pendulum_has_its_period(),
        accelerations_are_exact(),
        joints_stay_closed(),
    ]);
}

/// Expects an effort of `inertia` to give the one joint of a model a unit acceleration.
fn expect_inertia(subject: &Subject, case: &str, desc: &ModelDesc, inertia: f64) -> Outcome {
    let mut trial = Trial::weightless(subject, desc)?.noted(format!(
        "This is {case}, under an effort of {}.",
        number(inertia)
    ));
    trial.drive(&[Drive::from_effort(inertia)])?;
    let time = trial.run(0.5)?;
    trial.expect_speed(0, time)
}

fn mass_and_tensor_are_used() -> Check {
    let scene = "A slider and a disc, each with a tiny box as its shape, get the effort that should \
                 accelerate them by 1 for 0.5 s.";
    Check::new(
        "MODEL-4",
        "models::mass_and_tensor_are_used",
        scene,
        |subject| {
            for (mass, radius) in [(4.0, 0.5), (1e-3, 0.02), (1e3, 2.0)] {
                let moment = mass * radius * radius;
                let child = link(mass, [0.6 * moment, 0.6 * moment, moment]);
                let child = child.with_shapes(Shape::cuboid(DVec3::splat(0.005)));
                let on = |kind| fixed(pair(kind, DVec3::Z, child.clone()));
                expect_inertia(
                    subject,
                    &format!("a slider of {mass} kg"),
                    &on(JointKind::Slide),
                    mass,
                )
                .because("The mass comes from the shapes, is added to theirs, or is clamped.")?;
                expect_inertia(
                    subject,
                    &format!("a disc of {mass} kg"),
                    &on(JointKind::Hinge),
                    moment,
                )
                .because("The tensor comes from the shapes, is added to theirs, or is clamped.")?;
            }
            Ok(())
        },
    )
    .foundation()
}

fn principal_axes_are_used() -> Check {
    let scene = "A link with products of inertia, or with its centre of mass off the axis, gets the \
                 torque that should accelerate it by 1 rad/s² for 0.5 s.";
    Check::new(
        "MODEL-4",
        "models::principal_axes_and_centre_are_used",
        scene,
        |subject| {
            let on =
                |axis: DVec3, child: Link| fixed(pair(JointKind::Hinge, axis.normalize(), child));
            // The inertia about a unit axis a is aᵀ I a.
            let mut skew = link(4.0, [2.0, 2.0, 3.0]);
            (skew.inertia.tensor.x_axis.y, skew.inertia.tensor.y_axis.x) = (0.5, 0.5);
            let case = "a tensor of 2, 2 and 3 with an xy entry of 0.5, on the axis (1, 1, 0)";
            let cause =
                "The principal axes are dropped or inverted, or the products have the wrong sign.";
            expect_inertia(subject, case, &on(DVec3::new(1.0, 1.0, 0.0), skew), 2.5)
                .because(cause)?;
            let mut skew = link(4.0, [2.0, 2.5, 3.0]);
            (skew.inertia.tensor.y_axis.z, skew.inertia.tensor.z_axis.y) = (-0.5, -0.5);
            let case = "a tensor of 2, 2.5 and 3 with a yz entry of -0.5, on the axis (0, 1, 1)";
            expect_inertia(subject, case, &on(DVec3::new(0.0, 1.0, 1.0), skew), 2.25)
                .because(cause)?;

            let mut offset = flywheel();
            offset.inertia.center_of_mass = DVec3::new(0.3, -0.4, 0.1);
            let case = "a disc of 2 kg whose centre of mass is 0.5 m off its axis";
            expect_inertia(subject, case, &on(DVec3::Z, offset), 1.5).because(
                "The centre of mass is ignored, or the tensor is taken to be about the origin.",
            )
        },
    )
}

fn pendulum_has_its_period() -> Check {
    let scene = "A uniform rod of 1 m swings by 0.2 rad about its end.";
    Check::new(
        "MODEL-4",
        "models::pendulum_has_its_period",
        scene,
        |subject| {
            let period = TAU / 14.7_f64.sqrt() * (1.0 + 0.04 / 16.0);
            let mut trial = Trial::new(subject, GRAVITY, &posed(fixed(chain(&[1.0])), &[0.2]))?;
            trial.run(1.6 * period)?;
            let falling_crossings = trial.readings().windows(2).filter_map(|pair| {
                let [(t0, a), (t1, b)] =
                    [0, 1].map(|at| (pair[at].0, pair[at].1.joints[0].position));
                (a > 0.0 && b <= 0.0).then(|| t0 + (t1 - t0) * a / (a - b))
            });
            let crossings: Vec<f64> = falling_crossings.collect();
            let seen = crossings
                .get(1)
                .map_or(f64::INFINITY, |second| second - crossings[0]);
            let band = Band::around(period, 0.005 * period);
            trial.lab.expect_value(trial.instance.links[1], "period", "s", seen, band)
            .because("The centre of mass or the tensor is wrong, or the engine adds inertia to the joint.")
        },
    )
}

/// Runs one step of a fixed model under constant efforts, and compares each joint's change of
/// velocity with the equations of motion.
pub(super) fn expect_accelerations(mut trial: Trial, desc: &ModelDesc, efforts: &[f64]) -> Outcome {
    let (model, state, step) = (&desc.model, &desc.state, trial.lab.step);
    let drives: Vec<Drive> = efforts.iter().copied().map(Drive::from_effort).collect();
    trial.drive(&drives)?;
    trial.step()?;
    // One Euler step shows the acceleration at the start, and exact motion that at mid-step.
    let gravity = trial.lab.world.gravity;
    let at_start = dynamics::accelerations(model, state, efforts, gravity);
    let mut middle = state.clone();
    for (joint, acceleration) in at_start.iter().enumerate() {
        middle.positions[joint] +=
            0.5 * step * (state.velocities[joint] + 0.5 * step * acceleration);
        middle.velocities[joint] += 0.5 * step * acceleration;
    }
    let at_middle = dynamics::accelerations(model, &middle, efforts, gravity);
    let largest = at_start
        .iter()
        .fold(0.0, |most: f64, it| most.max(it.abs()));
    for (joint, (start, middle)) in at_start.iter().zip(at_middle).enumerate() {
        let seen = (trial.last().joints[joint].velocity - state.velocities[joint]) / step;
        // The last term is the rounding of an `f32` velocity.
        let tolerance = 0.01 * largest + 0.5 * (middle - start).abs() + 1e-6 / step;
        let band = Band::around(0.5 * (start + middle), tolerance);
        let label = format!("acceleration of `{}`", model.joints[joint].name);
        let unit = format!("{}²", trial.units(joint)[1]);
        trial
            .lab
            .expect_value(trial.instance.links[joint + 1], &label, &unit, seen, band)?;
    }
    Ok(())
}

fn accelerations_are_exact() -> Check {
    let scene = "A moving tree, and a chain of four rods, take one step under gravity and constant \
                 efforts. The joints' accelerations are compared with the equations of motion.";
    Check::new(
        "MODEL-8",
        "models::accelerations_are_exact",
        scene,
        |subject| {
            let state = tree_in_motion()
                .with_linear_velocity(DVec3::ZERO)
                .with_angular_velocity(DVec3::ZERO);
            let rods = posed(fixed(chain(&[1.0, 0.2, 5.0, 1.0])), &[1.0, -0.6, 0.9, 0.4]);
            for desc in [
                fixed(tree()).with_state(state),
                moving(rods, &[0.5, -1.0, 1.5, -0.5]),
            ] {
                let trial = Trial::new(subject, GRAVITY, &desc)?
                    .noted(format!("This is the {}.", desc.model.name));
                expect_accelerations(trial, &desc, &[2.0, -3.0, 1.0, 0.5]).because(
                    "An engine that joins free bodies cannot meet this, and must not declare \
                 `articulations`. Otherwise look for a missing Coriolis term, or added inertia.",
                )?;
            }
            Ok(())
        },
    )
    .witness_of(Capability::Articulations)
}

fn joints_stay_closed() -> Check {
    let scene = "A rod of 100 kg hangs from one of 0.1 kg. They are released level and held by \
                 drives, and swing for 1 s.";
    Check::new("MODEL-8", "models::joints_stay_closed", scene, |subject| {
        let desc = posed(fixed(chain(&[0.1, 100.0])), &[FRAC_PI_2, 0.0]);
        let mut trial = Trial::new(subject, GRAVITY, &desc)?;
        trial.drive(&[
            Drive::to_velocity(0.0, 20.0),
            Drive::to_position(0.0, 1000.0, 50.0),
        ])?;
        trial.run(1.0)?;
        let model = desc.model;
        let gap = Quantity::reading("widest gap in a joint", "m", move |it: &Reading| {
            let gaps = model
                .joints
                .iter()
                .zip(&it.links[1..])
                .map(|(joint, child)| {
                    let anchor = it.links[joint.parent]
                        .pose
                        .transform_point(joint.origin.position);
                    anchor.distance(child.pose.position)
                });
            gaps.fold(0.0, f64::max)
        });
        trial
            .expect_curve(0.0, &gap, |_| Band::at_most(1e-4))
            .because("The engine joins free bodies by constraints: do not declare `articulations`.")
    })
}
