//! Bodies at rest on each other.

use ubot_backend_reference::ReferenceOptions;

use crate::rig::*;

#[test]
fn a_stack_of_twenty_cubes_stands_for_a_minute() {
    for (hertz, half) in [
        (30.0, 0.5),
        (60.0, 0.5),
        (60.0, 0.25),
        (240.0, 0.5),
        (1000.0, 0.5),
    ] {
        let mut rig = Rig::sleepless(hertz);
        rig.floor();
        // A perfect column could stand by symmetry alone.
        let place = |i: i32| {
            v(
                0.01 * f64::from(i % 3),
                0.01 * f64::from(i % 2),
                f64::from(2 * i + 1),
            ) * half
        };
        let cubes: Vec<_> = (0..20)
            .map(|i| rig.body(cube(half), Pose::from_position(place(i))))
            .collect();
        rig.run(60.0);
        let mut below = -half;
        for (i, &cube) in (0..).zip(&cubes) {
            let context = format!("cube {i} of half size {half} at {hertz} Hz");
            assert_near!(rig.position(cube).z - below, 2.0 * half, 0.005, "{context}");
            assert_near!(
                rig.position(cube).with_z(0.0),
                place(i).with_z(0.0),
                0.02,
                "{context}"
            );
            assert_near!(rig.velocity(cube), DVec3::ZERO, 0.001, "{context}");
            below = rig.position(cube).z;
        }
    }
}

#[test]
fn more_substeps_hold_up_a_stack_of_small_cubes() {
    let mut rig = Rig::with(
        v(0.0, 0.0, -G),
        ReferenceOptions::default().with_substeps(10),
    );
    rig.floor();
    let place = |i: i32| v(0.001 * f64::from(i % 3), 0.0, 0.1 + 0.2 * f64::from(i));
    let cubes: Vec<_> = (0..20)
        .map(|i| rig.body(cube(0.1), Pose::from_position(place(i))))
        .collect();
    rig.run(60.0);
    assert_near!(rig.position(cubes[19]), place(19), 0.01);
}

#[test]
fn a_cube_under_a_hundred_times_its_mass_sinks_less_than_35_mm() {
    for hertz in RATES {
        let mut rig = Rig::sleepless(hertz);
        rig.floor();
        let light = rig.body(cube(0.5), at(0.0, 0.0, 0.5));
        let heavy = rig.add(rig.desc(cube(0.5), at(0.0, 0.0, 1.5)).with_mass(100.0));
        rig.watch(10.0, |rig| {
            assert_near!(
                rig.position(heavy),
                v(0.0, 0.0, 1.5),
                0.035,
                "at {hertz} Hz"
            )
        });
        assert_near!(
            rig.position(light),
            v(0.0, 0.0, 0.5),
            0.035,
            "at {hertz} Hz"
        );
        assert_near!(rig.velocity(heavy), DVec3::ZERO, 0.001, "at {hertz} Hz");
    }
}

#[test]
fn a_stack_rests_the_same_far_away_and_with_long_steps() {
    for (hertz, offset) in [(60.0, v(1e5, -1e5, 1e5)), (0.01, DVec3::ZERO)] {
        let (mut rig, frame) = (Rig::new(hertz), Pose::from_position(offset));
        rig.slab(frame);
        rig.body(cube(0.5), frame * at(0.0, 0.0, 0.5));
        let top = rig.body(cube(0.3), frame * at(0.1, 0.0, 1.35));
        rig.run(100.0);
        assert_near!(
            rig.position(top) - offset,
            v(0.1, 0.0, 1.3),
            0.001,
            "at {hertz} Hz"
        );
    }
}

#[test]
fn a_tray_carries_more_bodies_than_a_mask_has_colours() {
    let mut rig = Rig::sleepless(60.0);
    rig.floor();
    rig.add(
        rig.desc(Shape::cuboid(v(3.0, 3.0, 0.1)), at(0.0, 0.0, 0.1))
            .with_mass(50.0),
    );
    let place = |i: i32| {
        v(
            f64::from(i % 10) * 0.5 - 2.25,
            f64::from(i / 10) * 0.5 - 2.25,
            0.3,
        )
    };
    let cubes: Vec<_> = (0..100)
        .map(|i| rig.body(cube(0.1), Pose::from_position(place(i))))
        .collect();
    rig.run(3.0);
    (0..)
        .zip(cubes)
        .for_each(|(i, cube)| assert_near!(rig.position(cube), place(i), 0.001));
}

#[test]
fn the_lightest_and_the_heaviest_legal_bodies_rest() {
    for (half, mass) in [(0.0005, 1e-6), (0.5, 1e-6), (0.0005, 1e9), (20.0, 1e9)] {
        let mut rig = Rig::sleepless(60.0);
        rig.floor();
        let body = rig.add(
            rig.desc(cube(half), at(0.0, 0.0, half + 0.01))
                .with_mass(mass),
        );
        rig.run(2.0);
        assert_near!(rig.position(body).z, half, 0.0002, "{mass} kg");
        assert_near!(
            rig.velocity(body),
            DVec3::ZERO,
            0.001,
            "{mass} kg, half size {half}"
        );
    }
}
