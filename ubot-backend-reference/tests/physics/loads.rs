//! Light bodies under heavy loads, and tall stacks of small ones. Rigid bodies stay where they are.

use crate::rig::*;

#[test]
fn fingers_hold_a_cube_at_its_width_with_their_force() {
    for (hertz, force) in ROBOT_RATES
        .into_iter()
        .flat_map(|hertz| [(hertz, 70.0), (hertz, 140.0)])
    {
        let mut rig = Rig::weightless(hertz);
        let cube = rig.weighing(0.1, cube(0.02), Pose::IDENTITY);
        let fingers = [-1.0, 1.0].map(|side| {
            let finger = rig.weighing(
                0.05,
                Shape::cuboid(v(0.005, 0.01, 0.02)),
                at(side * 0.04, 0.0, 0.0),
            );
            rig.solver
                .hold_force(finger, v(-side * force, 0.0, 0.0), DVec3::ZERO)
                .unwrap();
            finger
        });
        rig.run(0.1);
        // A fifth of what friction can carry, taken up by the fingers.
        rig.solver
            .hold_force(cube, v(0.0, 0.0, -0.2 * force), DVec3::ZERO)
            .unwrap();
        for (finger, side) in fingers.into_iter().zip([-1.0, 1.0]) {
            rig.solver
                .hold_force(finger, v(-side, 0.0, 0.1) * force, DVec3::ZERO)
                .unwrap();
        }
        rig.watch(2.0, |rig| {
            let [left, right] = fingers.map(|finger| rig.position(finger) - rig.position(cube));
            assert_near!(left, v(-0.025, 0.0, 0.0), 5e-5, "{force} N at {hertz} Hz");
            assert_near!(right, v(0.025, 0.0, 0.0), 5e-5, "{force} N at {hertz} Hz");
        });
        let pressed: f64 = rig.solver.contacts().map(|contact| contact.force).sum();
        assert_near!(pressed, 2.0 * force, 0.01, "at {hertz} Hz");
    }
}

#[test]
fn kinematic_fingers_that_close_too_far_lift_a_cube() {
    for hertz in ROBOT_RATES {
        let mut rig = Rig::new(hertz);
        rig.floor();
        let cube = rig.weighing(
            0.1,
            cube(0.02),
            turned(v(0.001, 0.0, 0.02), v(0.0, 0.0, 0.05)),
        );
        let finger = |side: f64, time: f64| {
            at(
                side * (0.03 - 0.01 * time).max(0.0245),
                0.0,
                0.025 + 0.1 * (time - 1.0).max(0.0),
            )
        };
        let shape = Shape::cuboid(v(0.005, 0.01, 0.02));
        let ids = [-1.0, 1.0].map(|side| (rig.kinematic(shape.clone(), finger(side, 0.0)), side));
        for step in 1..=(2.0 * hertz) as u32 {
            let time = f64::from(step) / hertz;
            let poses = ids.map(|(id, side)| KinematicPose::new(id, finger(side, time)));
            rig.solver
                .update_scene(&SceneUpdate::new(time).with_kinematic_poses(poses))
                .unwrap();
            rig.step();
        }
        assert_near!(
            rig.position(cube),
            v(0.0, 0.0, 0.12),
            0.001,
            "at {hertz} Hz"
        );
    }
}

#[test]
fn a_thin_plate_carries_a_hundred_times_its_mass() {
    for hertz in ROBOT_RATES {
        let mut rig = Rig::sleepless(hertz);
        rig.floor();
        let plate = rig.weighing(0.2, Shape::cuboid(v(0.1, 0.1, 0.002)), at(0.0, 0.0, 0.002));
        let load = rig.weighing(20.0, cube(0.07), at(0.02, 0.0, 0.084));
        rig.run(2.0);
        assert_near!(
            rig.position(plate),
            v(0.0, 0.0, 0.002),
            1e-5,
            "at {hertz} Hz"
        );
        assert_near!(
            rig.position(load),
            v(0.02, 0.0, 0.074),
            1e-4,
            "at {hertz} Hz"
        );
    }
}

#[test]
fn a_light_body_carries_ten_thousand_times_its_mass() {
    let lights: [fn(f64) -> Shape; 3] = [
        cube,
        |half| prism(4, half * 2_f64.sqrt(), half),
        |half| Shape::cuboid(v(4.0, 3.0, 1.0) * half),
    ];
    for hertz in ROBOT_RATES {
        for (half, mass, ratio) in [
            (0.001, 0.001, 1e4),
            (0.01, 0.01, 200.0),
            (0.01, 0.01, 1e4),
            (0.5, 1.0, 1e4),
        ] {
            for (light, (on_mesh, drop)) in
                lights.iter().zip([(true, 0.0), (false, 0.1), (true, 0.5)])
            {
                let mut rig = Rig::sleepless(hertz);
                match on_mesh {
                    true => rig.fixed(
                        grid(8, 3.0 * half, |_, _| 0.0),
                        at(0.3 * half, 0.1 * half, 0.0),
                    ),
                    false => rig.floor(),
                };
                let below = rig.weighing(mass, light(half), at(0.0, 0.0, half));
                let above = rig.weighing(
                    mass * ratio,
                    cube(2.0 * half),
                    at(0.2 * half, 0.0, 4.0 * half + drop),
                );
                let context = format!("{half} m, {ratio} to 1, from {drop} m, at {hertz} Hz");
                rig.watch(1.0, |rig| {
                    assert_near!(
                        rig.position(below),
                        v(0.0, 0.0, half),
                        0.002 * half,
                        "{context}"
                    )
                });
                assert_near!(
                    rig.position(above),
                    v(0.2, 0.0, 4.0) * half,
                    0.004 * half,
                    "{context}"
                );
            }
        }
    }
}

#[test]
fn stacks_of_plates_and_small_cubes_stand() {
    for hertz in ROBOT_RATES {
        for (count, half, growth) in [
            (10, v(0.1, 0.1, 0.002), 1.0),
            (20, DVec3::splat(0.1), 1.0),
            (20, DVec3::splat(0.005), 1.0),
            (6, DVec3::splat(0.02), 6.0_f64),
        ] {
            let mut rig = Rig::sleepless(hertz);
            rig.floor();
            let place = |i: i32| {
                half * v(
                    0.02 * f64::from(i % 3),
                    0.02 * f64::from(i % 2),
                    f64::from(2 * i + 1),
                )
            };
            let stack: Vec<_> = (0..count)
                .map(|i| {
                    rig.weighing(
                        0.1 * growth.powi(i),
                        Shape::cuboid(half),
                        Pose::from_position(place(i)),
                    )
                })
                .collect();
            rig.run(5.0);
            for (i, body) in (0..).zip(stack) {
                assert_near!(
                    rig.position(body),
                    place(i),
                    2e-5,
                    "{i} of {half} at {hertz} Hz"
                );
            }
        }
    }
}

/// The plank moves twice as far as the pipes that roll under it.
#[test]
fn a_heavy_plank_rolls_on_light_pipes() {
    for hertz in ROBOT_RATES {
        let mut rig = Rig::new(hertz);
        rig.floor();
        let lying = v(std::f64::consts::FRAC_PI_2, 0.0, 0.0);
        let pipes = [-0.4, 0.2].map(|x| {
            rig.weighing(
                0.02,
                Shape::capsule(0.01, 0.2),
                turned(v(x, 0.0, 0.01), lying),
            )
        });
        let plank = rig.desc(Shape::cuboid(v(1.0, 0.15, 0.01)), at(-0.2, 0.0, 0.03));
        let plank = rig.add(
            plank
                .with_mass(100.0)
                .with_linear_velocity(v(0.2, 0.0, 0.0)),
        );
        rig.run(2.0);
        assert_near!(
            rig.position(plank),
            v(0.2, 0.0, 0.03),
            2e-4,
            "at {hertz} Hz"
        );
        assert_near!(
            rig.position(pipes[0]),
            v(-0.2, 0.0, 0.01),
            2e-4,
            "at {hertz} Hz"
        );
    }
}

#[test]
fn a_peg_falls_freely_down_a_close_hole() {
    for hertz in ROBOT_RATES {
        let mut rig = Rig::new(hertz);
        rig.floor();
        for side in 0..4 {
            let turn = turned(
                DVec3::ZERO,
                v(0.0, 0.0, f64::from(side) * std::f64::consts::FRAC_PI_2),
            );
            rig.fixed(
                Shape::cuboid(v(0.01, 0.03, 0.05)),
                turn * at(0.0151, 0.0, 0.05),
            );
        }
        let peg = rig.weighing(
            0.02,
            Shape::cuboid(v(0.005, 0.005, 0.03)),
            at(0.0, 0.0, 0.15),
        );
        rig.run(0.15);
        assert_near!(
            rig.velocity(peg),
            v(0.0, 0.0, -G * rig.now()),
            1e-6,
            "at {hertz} Hz"
        );
        rig.run(0.5);
        assert_near!(rig.position(peg), v(0.0, 0.0, 0.03), 1e-5, "at {hertz} Hz");
    }
}

#[test]
fn a_tonne_that_lands_anyhow_leaves_a_thin_plate_on_the_mesh() {
    let heavies = [Shape::sphere(0.05), cube(0.04), Shape::capsule(0.03, 0.03)];
    for (hertz, heavy) in ROBOT_RATES
        .into_iter()
        .flat_map(|hertz| heavies.iter().map(move |heavy| (hertz, heavy)))
    {
        let mut rig = Rig::new(hertz).made_of(0.8, 0.2);
        rig.fixed(grid(20, 0.25, |_, _| 0.0), Pose::IDENTITY);
        let half = v(0.3, 0.3, 0.001);
        let plate = rig.weighing(0.1, Shape::cuboid(half), at(0.0, 0.0, 0.001));
        let load = rig.weighing(
            1000.0,
            heavy.clone(),
            turned(v(0.1, 0.05, 1.0), v(0.4, 0.7, 0.0)),
        );
        rig.watch(0.6, |rig| {
            for corner in corners(half)
                .into_iter()
                .map(|corner| rig.state(plate).pose.transform_point(corner))
            {
                assert!(
                    corner.z > -1e-4,
                    "{corner} under {heavy:?} at {} s, {hertz} Hz",
                    rig.now()
                );
            }
            assert!(
                rig.position(load).z > 0.0298,
                "{heavy:?} at {} s, {hertz} Hz",
                rig.now()
            );
        });
    }
}

#[test]
fn a_peg_that_is_forced_into_a_hole_askew_stays_out_of_its_walls() {
    for hertz in ROBOT_RATES {
        let mut rig = Rig::new(hertz).made_of(0.2, 0.0);
        rig.floor();
        for side in 0..4 {
            let turn = turned(
                DVec3::ZERO,
                v(0.0, 0.0, f64::from(side) * std::f64::consts::FRAC_PI_2),
            );
            rig.fixed(
                Shape::cuboid(v(0.01, 0.03, 0.025)),
                turn * at(0.0152, 0.0, 0.025),
            );
        }
        let half = v(0.005, 0.005, 0.04);
        let peg = rig.weighing(
            0.02,
            Shape::cuboid(half),
            turned(v(0.0003, 0.0, 0.08), v(0.002, 0.01, 0.005)),
        );
        rig.solver
            .hold_force(peg, v(5.0, 2.0, -100.0), v(0.0, 0.0, 0.02))
            .unwrap();
        rig.watch(0.5, |rig| {
            for corner in corners(half).into_iter().filter(|corner| corner.z < 0.0) {
                let corner = rig.state(peg).pose.transform_point(corner);
                assert!(
                    corner.x.abs().max(corner.y.abs()) < 0.00523 && corner.z > -3e-5,
                    "{corner} at {hertz} Hz"
                );
            }
        });
        assert_near!(rig.position(peg).z, 0.04, 1e-4, "at {hertz} Hz");
    }
}

/// So many that the island passes to the wide solver as it grows.
#[test]
fn small_parts_poured_into_a_bin_stay_in_it_and_apart() {
    let mut rig = Rig::new(60.0);
    rig.fixed(grid(4, 0.05, |_, _| 0.0), Pose::IDENTITY);
    for side in 0..4 {
        let turn = turned(
            DVec3::ZERO,
            v(0.0, 0.0, f64::from(side) * std::f64::consts::FRAC_PI_2),
        );
        rig.fixed(
            Shape::cuboid(v(0.002, 0.06, 0.3)),
            turn * at(0.052, 0.0, 0.3),
        );
    }
    let parts: Vec<_> = (0..150)
        .map(|i| {
            let cell = v(
                f64::from(i % 3) - 1.0,
                f64::from(i / 3 % 3) - 1.0,
                f64::from(i / 9) + 1.0,
            );
            let shape = [cube(0.008), Shape::sphere(0.008)][i as usize % 2].clone();
            rig.weighing(0.004, shape, turned(cell * 0.029, cell + f64::from(i)))
        })
        .collect();
    rig.run(2.0);
    for (index, &part) in parts.iter().enumerate() {
        let place = rig.position(part);
        assert!(
            place.z > 0.007 && place.x.abs().max(place.y.abs()) < 0.043,
            "{place}"
        );
        let nearest = parts[..index]
            .iter()
            .map(|&other| rig.position(other).distance(place))
            .fold(1.0, f64::min);
        assert!(nearest > 0.014, "{nearest} m from another at {place}");
        assert_near!(rig.velocity(part), DVec3::ZERO, 0.05);
    }
}
