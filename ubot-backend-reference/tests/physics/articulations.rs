//! Models and constraints. The kit proves their rules; these are the properties beyond them.

use std::{f64::consts::FRAC_PI_2, sync::Arc};

use allocation_counter::measure;
use ubot_physics_api::ext::*;

use crate::rig::*;

/// A rod of 1 m along its own X, with its origin at one end.
fn rod(mass: f64) -> Link {
    let shapes = [Shape::cuboid(v(0.5, 0.02, 0.02)).with_local_pose(at(0.5, 0.0, 0.0))];
    Link::new("rod", mass, Inertia::from_shapes(&shapes, mass).unwrap()).with_shapes(shapes)
}

/// Rods end to end, each on a hinge about the given axis.
fn chain(masses: &[f64], axes: &[DVec3]) -> Model {
    let links = masses[1..].iter().zip(axes).enumerate();
    links.fold(
        Model::new("chain", rod(masses[0])),
        |model, (i, (&mass, &axis))| {
            let joint = Joint::new(format!("{i}"), JointKind::Hinge, i, axis)
                .with_origin(at(1.0, 0.0, 0.0));
            model.with_child(joint, rod(mass))
        },
    )
}

fn add(rig: &mut Rig, model: &Model, base: Base, state: ModelState) -> AddedModel {
    let desc = ModelDesc::new(Arc::new(model.clone()), base).with_state(state);
    rig.solver.add_model(&desc).unwrap()
}

fn joints<const N: usize>(rig: &mut Rig, added: &AddedModel) -> [JointState; N] {
    let mut states = [JointState::default(); N];
    assert!(rig.solver.joint_states(added.handle, &mut states));
    states
}

/// The energy, the momentum and the angular momentum about the origin.
fn totals(rig: &Rig, model: &Model, added: &AddedModel, gravity: f64) -> (f64, DVec3, DVec3) {
    let links = model.links.iter().zip(&added.links);
    links.fold(
        Default::default(),
        |(energy, linear, angular), (link, &body)| {
            let state = rig.state(body);
            let center = state.pose.transform_point(link.inertia.center_of_mass);
            let velocity =
                state.linear_velocity + state.angular_velocity.cross(center - state.pose.position);
            let own = state.pose.rotation
                * (link.inertia.tensor * (state.pose.rotation.inverse() * state.angular_velocity));
            let kinetic =
                0.5 * (link.mass * velocity.length_squared() + own.dot(state.angular_velocity));
            (
                energy + kinetic + link.mass * gravity * center.z,
                linear + link.mass * velocity,
                angular + own + center.cross(link.mass * velocity),
            )
        },
    )
}

#[test]
fn a_chaotic_pendulum_keeps_its_energy() {
    for hertz in ROBOT_RATES {
        let (mut rig, model) = (
            Rig::new(hertz),
            chain(&[1.0; 4], &[DVec3::Y, DVec3::Z, DVec3::Y]),
        );
        let added = add(
            &mut rig,
            &model,
            Base::Fixed,
            ModelState::new(&model).with_positions([0.0, 0.5, 0.0]),
        );
        // It starts level, and could fall to -4.5 m g.
        rig.watch(10.0, |rig| {
            assert_near!(
                totals(rig, &model, &added, G).0,
                0.0,
                0.01 * 4.5 * G,
                "at {hertz} Hz"
            )
        });
    }
}

#[test]
fn a_flailing_chain_keeps_its_momenta() {
    for hertz in ROBOT_RATES {
        let (mut rig, model) = (
            Rig::weightless(hertz),
            chain(&[2.0, 1.0, 0.5], &[DVec3::Y, DVec3::Z]),
        );
        let state = ModelState::new(&model)
            .with_linear_velocity(v(1.0, 0.0, 0.5))
            .with_angular_velocity(v(0.0, 1.0, 2.0));
        let added = add(
            &mut rig,
            &model,
            Base::Floating,
            state.with_velocities([3.0, -4.0]),
        );
        rig.step();
        let (_, linear, angular) = totals(&rig, &model, &added, 0.0);
        rig.solver
            .set_drives(added.handle, &[Drive::to_position(1.0, 20.0, 0.5); 2])
            .unwrap();
        rig.run(3.0);
        let after = totals(&rig, &model, &added, 0.0);
        assert_near!(after.1, linear, 0.005 * linear.length(), "at {hertz} Hz");
        assert_near!(after.2, angular, 0.005 * angular.length(), "at {hertz} Hz");
    }
}

#[test]
fn light_links_hold_a_heavy_one_as_their_gains_say() {
    for hertz in [60.0, 1000.0, 10_000.0] {
        let (mut rig, model) = (
            Rig::new(hertz),
            chain(&[1.0, 0.01, 0.01, 100.0], &[DVec3::Y; 3]),
        );
        let added = add(&mut rig, &model, Base::Fixed, ModelState::new(&model));
        rig.solver
            .set_drives(added.handle, &[Drive::to_position(0.0, 1e7, 1e5); 3])
            .unwrap();
        rig.run(1.5);
        let torques = [
            0.01 * 0.5 + 0.01 * 1.5 + 100.0 * 2.5,
            0.01 * 0.5 + 100.0 * 1.5,
            100.0 * 0.5,
        ];
        for (state, torque) in joints::<3>(&mut rig, &added)
            .into_iter()
            .zip(torques.map(|moment| moment * G))
        {
            assert_near!(state.position / (torque / 1e7), 1.0, 1e-3, "at {hertz} Hz");
            assert_near!(state.effort.unwrap() / -torque, 1.0, 1e-3, "at {hertz} Hz");
        }
    }
}

/// The driven hinge is stopped within its first step, and only then is the next one thrown at its limit.
#[test]
fn a_limit_holds_that_only_another_limit_drives_a_joint_into() {
    for hertz in ROBOT_RATES {
        let (mut rig, mut model) = (Rig::weightless(hertz), chain(&[1.0; 3], &[DVec3::Y; 2]));
        model.joints[0].range = Some([-1.0, 0.002]);
        model.joints[1].range = Some([-1.0, 0.002]);
        let state = ModelState::new(&model).with_velocities([20.0, 0.0]);
        let added = add(&mut rig, &model, Base::Fixed, state);
        let mut furthest = [0.0_f64; 2];
        rig.watch(0.05, |rig| {
            for (furthest, state) in furthest.iter_mut().zip(joints::<2>(rig, &added)) {
                *furthest = furthest.max(state.position);
            }
        });
        for furthest in furthest {
            assert_near!(furthest, 0.002, 1e-4, "at {hertz} Hz");
        }
    }
}

/// A parallelogram whose coupler stays level, so that it swings as one pendulum.
#[test]
fn a_four_bar_linkage_stays_closed_and_keeps_its_energy() {
    for hertz in ROBOT_RATES {
        let (mut rig, model) = (Rig::new(hertz), chain(&[1.0; 4], &[DVec3::Y; 3]));
        let positions = [FRAC_PI_2 - 0.8, FRAC_PI_2 + 0.8, FRAC_PI_2 - 0.8];
        let added = add(
            &mut rig,
            &model,
            Base::Fixed,
            ModelState::new(&model).with_positions(positions),
        );
        let tip = at(1.0, 0.0, 0.0);
        rig.solver
            .add_constraint(&ConstraintDesc::new(
                ConstraintKind::Ball,
                added.links[3],
                tip,
                None,
                Pose::IDENTITY,
            ))
            .unwrap();
        let (energy, mut furthest) = (-2.0 * G * 0.8_f64.cos(), 0.0_f64);
        rig.watch(5.0, |rig| {
            assert_near!(
                (rig.state(added.links[3]).pose * tip).position,
                DVec3::ZERO,
                1e-5,
                "at {hertz} Hz"
            );
            assert_near!(
                totals(rig, &model, &added, G).0,
                energy,
                0.005,
                "at {hertz} Hz"
            );
            furthest = furthest.max(joints::<3>(rig, &added)[0].position - FRAC_PI_2);
        });
        assert_near!(furthest, 0.8, 0.002, "at {hertz} Hz");
    }
}

#[test]
fn a_model_sleeps_and_wakes_whole_and_a_steady_step_allocates_nothing() {
    let (mut rig, model) = (Rig::new(240.0), chain(&[1.0; 3], &[DVec3::Z; 2]));
    rig.floor();
    let added = add(
        &mut rig,
        &model,
        Base::Floating,
        ModelState::new(&model).with_pose(at(0.0, 0.0, 0.05)),
    );
    let asleep = |rig: &Rig| {
        added
            .links
            .iter()
            .filter(|&&link| rig.solver.is_asleep(link).unwrap())
            .count()
    };
    rig.run(2.0);
    assert_eq!(asleep(&rig), 3);
    let wriggle = |rig: &mut Rig| {
        for _ in 0..480 {
            let drives = [Drive::to_position((3.0 * rig.now()).sin(), 100.0, 1.0); 2];
            rig.solver.set_drives(added.handle, &drives).unwrap();
            rig.step();
        }
    };
    wriggle(&mut rig);
    assert_eq!(asleep(&rig), 0);
    assert_eq!(measure(|| wriggle(&mut rig)).count_total, 0);
    assert!(joints::<2>(&mut rig, &added)[1].velocity.abs() > 1.0);
}

#[test]
fn a_link_takes_no_impulse_and_a_diverged_model_is_quarantined_whole() {
    let (mut rig, model) = (Rig::new(60.0), chain(&[1.0; 2], &[DVec3::Z]));
    let added = add(&mut rig, &model, Base::Floating, ModelState::new(&model));
    let refusal = rig
        .solver
        .apply_impulse(added.links[1], DVec3::X)
        .unwrap_err();
    assert!(refusal.to_string().contains("link of a model"), "{refusal}");
    rig.solver
        .apply_force(added.links[1], DVec3::X * 1e300)
        .unwrap();
    rig.run(1.0);
    assert_eq!(rig.solver.quarantined().collect::<Vec<_>>(), added.links);
    rig.solver
        .set_model_state(added.handle, &ModelState::new(&model))
        .unwrap();
    rig.run(1.0);
    assert_near!(rig.position(added.links[1]), v(1.0, 0.0, -0.5 * G), 1e-6);
}

/// At these speeds the links turn by radians in the shortest substep.
#[test]
fn a_blow_that_no_substep_resolves_does_not_blow_up() {
    for (hertz, speed) in [(60.0, 1e3), (250.0, 1e3), (250.0, 1e4), (1000.0, 1e5)] {
        for anchors in [&[][..], &[0.0], &[0.0, 0.01]] {
            let (mut rig, model) = (
                Rig::weightless(hertz),
                chain(&[1.0; 3], &[DVec3::Y, DVec3::Z]),
            );
            let state = ModelState::new(&model).with_velocities([speed, -speed]);
            let added = add(&mut rig, &model, Base::Floating, state);
            let desc = rig
                .desc(Shape::sphere(0.1), at(2.5, 0.0, 0.5))
                .with_mass(1.0);
            let desc = desc.with_linear_velocity(v(0.3, 1.0, 0.2) * speed);
            let ball = rig.add(desc.clone());
            for &y in anchors {
                let (on_ball, on_link) = (at(0.0, y, 0.0), at(0.5, y, 0.5));
                let tie = ConstraintDesc::new(
                    ConstraintKind::Ball,
                    ball,
                    on_ball,
                    Some(added.links[2]),
                    on_link,
                );
                rig.solver.add_constraint(&tie).unwrap();
            }
            // The rods start with 1.5 speed², and the ball with 0.57.
            rig.watch(0.05, |rig| {
                let spin = rig.spin(ball).length_squared() * 0.002;
                let of_ball = 0.5 * rig.velocity(ball).length_squared() + spin;
                let energy = totals(rig, &model, &added, 0.0).0 + of_ball;
                assert!(
                    energy < 2.1 * speed * speed,
                    "{energy:e} J at {hertz} Hz, {speed} m/s, {anchors:?}"
                );
                assert_eq!(
                    rig.solver.quarantined().count(),
                    0,
                    "at {hertz} Hz, {speed} m/s, {anchors:?}"
                );
            });
        }
    }
}

/// A door on two hinges, and a tumbling pair that is joined twice. The second joint is off by `error`.
#[test]
fn redundant_constraints_neither_bind_nor_gain_energy() {
    for hertz in ROBOT_RATES {
        for error in [0.0, 1e-7, 1e-5, 1e-4, 2e-4, 1e-3, 1e-2] {
            for is_door in [true, false] {
                let mut rig = Rig::weightless(hertz);
                let descs = [0.0, 3.0].map(|x| {
                    let desc = rig.desc(Shape::cuboid(v(0.4, 0.05, 1.0)), at(x, 0.0, 0.0));
                    desc.with_angular_velocity(DVec3::Z)
                        .with_linear_velocity(v(0.0, x + 0.4, 0.0))
                });
                let bodies = descs.clone().map(|desc| rig.add(desc));
                let (other, x, kinds) = match is_door {
                    true => (None, -0.4, [ConstraintKind::Hinge; 2]),
                    false => (
                        Some(bodies[1]),
                        -3.4,
                        [ConstraintKind::Weld, ConstraintKind::Ball],
                    ),
                };
                for (kind, z, off) in [(kinds[0], 0.8, 0.0), (kinds[1], -0.8, error)] {
                    let frames = [at(-0.4 + off, off, z), at(x, 0.0, z + off)];
                    let desc = ConstraintDesc::new(kind, bodies[0], frames[0], other, frames[1]);
                    rig.solver.add_constraint(&desc).unwrap();
                }
                // Both turn about the hinges at 1 rad/s, and a slab has I = m (0.4² + 0.05²) / 3.
                let joined = if is_door { 0..1 } else { 0..2 };
                let at_start = |desc: &BodyDesc| {
                    0.5 * desc.mass * (desc.linear_velocity.length_squared() + 0.1625 / 3.0)
                };
                let start: f64 = descs[joined.clone()].iter().map(at_start).sum();
                // Hinges that are not in line may bind.
                let least = if is_door && error > 1e-5 { 0.0 } else { 0.999 };
                rig.watch(0.5, |rig| {
                    let energy: f64 = joined
                        .clone()
                        .map(|i| rig.energy(bodies[i], &descs[i]))
                        .sum();
                    let share = energy / start;
                    assert!(
                        (least..1.001).contains(&share),
                        "{share} at {hertz} Hz, {error} m, {is_door}"
                    );
                });
            }
        }
    }
}
