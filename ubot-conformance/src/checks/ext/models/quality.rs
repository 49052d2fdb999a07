//! MODEL-9 and DRIVE-4: advice on accuracy and stability.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::ext::Drive;

use super::collisions::{height_of, over_floor, rolling_wheel};
use super::specimens::*;
use super::trial::{Reading, Trial};
use crate::checks::Check;
use crate::contract::{Because, Capability};
use crate::dynamics::{energy, gravity_efforts, link_states};
use crate::lab::{Band, GRAVITY, Kind, Quantity};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        passive_chain_gains_no_energy(),
        driven_chain_sags_by_its_gains(),
        wheel_rolls_smoothly(),
        stiff_gains_are_stable(),
        strong_damping_is_stable(),
    ]);
}

fn passive_chain_gains_no_energy() -> Check {
    let scene = "A double pendulum of two 1 kg rods is released level, and swings for 5 s. It has \
                 19.6 J above its rest.";
    Check::new(
        "MODEL-9",
        "models::passive_chain_gains_no_energy",
        scene,
        |subject| {
            let desc = posed(fixed(chain(&[1.0, 1.0])), &[FRAC_PI_2, 0.0]);
            let start = energy(&desc.model, &link_states(&desc.model, &desc.state), GRAVITY);
            let mut trial = Trial::new(subject, GRAVITY, &desc)?;
            trial.run(5.0)?;
            let gain = Quantity::reading("gain of energy", "J", move |it: &Reading| {
                energy(&desc.model, &it.links, GRAVITY) - start
            });
            trial.expect_curve(0.0, &gain, |_| Band::at_most(0.03 * 19.6))
            .because("The velocity-dependent forces are integrated explicitly, at the start of the step.")
        },
    )
}

fn driven_chain_sags_by_its_gains() -> Check {
    let scene = "Servos hold a chain of three rods level against gravity. Each joint sags until its \
                 spring carries its load.";
    Check::new(
        "MODEL-9",
        "models::driven_chain_sags_by_its_gains",
        scene,
        |subject| {
            for masses in [[1.0, 1.0, 1.0], [0.1, 10.0, 10.0]] {
                let targets = [FRAC_PI_2, 0.0, 0.0];
                let desc = posed(fixed(chain(&masses)), &targets);
                let stiffness = 1000.0 * masses[2];
                // The equilibrium, by fixed-point iteration.
                let mut rest = desc.state.clone();
                for _ in 0..20 {
                    let loads = gravity_efforts(&desc.model, &rest, GRAVITY);
                    rest.positions = (0..3)
                        .map(|joint| targets[joint] - loads[joint] / stiffness)
                        .collect();
                }
                let mut trial = Trial::new(subject, GRAVITY, &desc)?
                    .noted(format!("The rods have {masses:?} kg."));
                trial.drive(
                    &targets.map(|target| Drive::to_position(target, stiffness, 0.2 * stiffness)),
                )?;
                trial.run(2.0)?;
                for (joint, (target, position)) in
                    targets.into_iter().zip(rest.positions).enumerate()
                {
                    trial.expect_position(joint, position, 0.03 * (target - position).abs() + 0.001)
                    .because("The drives are rows of an iterative solver, which does not converge along a chain.")?;
                }
            }
            Ok(())
        },
    )
}

fn wheel_rolls_smoothly() -> Check {
    let scene = "A cylinder of radius 0.5 m rolls on a floor at 1.5 m/s for 2 s.";
    Check::new(
        "MODEL-9",
        "models::wheel_rolls_smoothly",
        scene,
        |subject| {
            let mut trial = over_floor(subject, Kind::Static, rolling_wheel(0.5, 1.5), 0.5)?;
            trial.run(0.5)?;
            let (since, height) = (trial.lab.time(), height_of(0).of(trial.last()));
            trial.run(1.5)?;
            let cause = "The cylinder is a prism, or its contact point lags behind it.";
            trial
                .expect_curve(since, &height_of(0), |_| Band::around(height, 0.001))
                .because(cause)?;
            let speed =
                Quantity::reading("speed", "m/s", |it: &Reading| it.links[0].linear_velocity.x);
            let rim = Quantity::reading("spin times radius", "m/s", |it: &Reading| {
                0.5 * it.links[0].angular_velocity.y
            });
            [speed, rim].iter().try_for_each(|it| {
                trial
                    .expect_curve(since, it, |_| Band::around(1.5, 0.03))
                    .because(cause)
            })
        },
    )
    .needing(&[Capability::StaticSceneGeometry])
}

fn stiff_gains_are_stable() -> Check {
    let scene = "A disc of unit inertia is driven from 0 to 0.1 rad by gains far above what the step \
                 can resolve. It may oscillate, but must not swing wider.";
    Check::new(
        "DRIVE-4",
        "drives::stiff_gains_are_stable",
        scene,
        |subject| {
            for (stiffness, damping) in [(1e5, 0.0), (1e9, 0.0), (1e9, 1e7), (100.0, 1e7)] {
                let mut trial = Trial::weightless(subject, &fixed(disc()))?.noted(format!(
                    "The stiffness is {stiffness:e}, and the damping {damping:e}."
                ));
                trial.drive(&[Drive::to_position(0.1, stiffness, damping)])?;
                trial
                    .run(0.25)
                    .and_then(|_| {
                        trial.expect_curve(0.0, &trial.position(0), |_| Band::around(0.1, 0.11))
                    })
                    .because("The drive is integrated explicitly.")
                    .blaming_only_this_rule()?;
            }
            Ok(())
        },
    )
}

fn strong_damping_is_stable() -> Check {
    let scene = "A disc of unit inertia with a very large damping starts at 5 rad/s. It must stop.";
    Check::new(
        "DRIVE-4",
        "drives::strong_damping_is_stable",
        scene,
        |subject| {
            for damping in [1e4, 1e8] {
                let desc = moving(
                    fixed(with_joint(disc(), |joint| joint.with_damping(damping))),
                    &[5.0],
                );
                let mut trial = Trial::weightless(subject, &desc)?
                    .noted(format!("The damping is {damping:e}."));
                trial
                    .run(0.1)
                    .and_then(|_| {
                        trial.expect_curve(0.0, &trial.velocity(0), |_| {
                            Band::lopsided(0.0, 0.05, 5.0)
                        })
                    })
                    .and_then(|()| trial.expect(&trial.velocity(0), Band::around(0.0, 0.05)))
                    .because("The damping is integrated explicitly.")
                    .blaming_only_this_rule()?;
            }
            Ok(())
        },
    )
}
