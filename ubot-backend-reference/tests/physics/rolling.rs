//! Contacts follow bodies that rock and roll, and kinematic bodies that turn.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::rig::*;

#[test]
fn a_weighted_ball_rocks_with_its_period_and_amplitude() {
    for (hertz, (radius, tilt)) in ROBOT_RATES.into_iter().flat_map(|hertz| {
        [
            (hertz, (0.05, 0.001)),
            (hertz, (0.005, 0.05)),
            (hertz, (1.0, 0.05)),
        ]
    }) {
        let (low, moment) = (0.4 * radius, 0.3 * radius * radius);
        let mut rig = Rig::new(hertz);
        rig.floor();
        let desc = rig.desc(
            Shape::sphere(radius),
            turned(v(0.0, 0.0, radius), v(0.0, tilt, 0.0)),
        );
        let inertia = Inertia::new(
            v(0.0, 0.0, -low),
            DMat3::from_diagonal(DVec3::splat(moment)),
        );
        let ball = rig.add(desc.with_inertia(inertia));
        let period = TAU * ((moment + (radius - low).powi(2)) / (G * low)).sqrt();
        let (mut crossings, mut last, mut amplitude) = (Vec::new(), tilt, 0.0_f64);
        rig.watch(10.0, |rig| {
            let angle = rig.state(ball).pose.rotation.to_scaled_axis().y;
            assert!(
                angle.abs() < 1.005 * tilt,
                "{angle} rad with radius {radius} at {hertz} Hz"
            );
            if angle < 0.0 && last >= 0.0 {
                crossings.push(rig.now() - angle / (angle - last) / hertz);
            }
            last = angle;
            amplitude = if rig.now() > 7.0 {
                amplitude.max(angle.abs())
            } else {
                0.0
            };
        });
        let seen = (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64;
        assert_near!(seen / period, 1.0, 0.002, "radius {radius} at {hertz} Hz");
        assert_near!(amplitude / tilt, 1.0, 0.03, "radius {radius} at {hertz} Hz");
    }
}

#[test]
fn a_frictionless_top_keeps_its_energy() {
    for hertz in ROBOT_RATES {
        let mut rig = Rig::new(hertz).made_of(0.0, 0.0);
        rig.floor();
        let pose = turned(v(0.0, 0.0, 0.01 + 0.01 * 0.6_f64.cos()), v(0.6, 0.0, 0.0));
        let desc = rig
            .desc(Shape::capsule(0.01, 0.01), pose)
            .with_angular_velocity(pose.rotation * v(0.0, 0.0, 300.0));
        let top = rig.add(desc.clone());
        rig.run(0.1);
        let first = rig.energy(top, &desc);
        rig.watch(5.0, |rig| {
            assert_near!(
                rig.energy(top, &desc) / first,
                1.0,
                0.001,
                "at {} s, {hertz} Hz",
                rig.now()
            )
        });
    }
}

/// At each edge the angular momentum about that edge is kept, and the prism stops when it can no
/// longer climb over one.
#[test]
fn a_prism_rolls_edge_over_edge() {
    let (sides, radius, speed) = (32, 0.033, 0.3);
    let angle = TAU / f64::from(sides);
    let (moment, apothem) = (
        radius * radius * (2.0 + angle.cos()) / 6.0,
        radius * (angle / 2.0).cos(),
    );
    let about_edge = moment + radius * radius;
    let kept = (moment + radius * radius * angle.cos()) / about_edge;
    let (mut spin, mut expected) = (
        (moment * speed / radius + speed * apothem) / about_edge,
        0.0,
    );
    while 0.5 * about_edge * spin * spin > G * (radius - apothem) {
        (spin, expected) = (
            spin * kept,
            expected + 2.0 * radius * (PI / f64::from(sides)).sin(),
        );
    }
    for hertz in ROBOT_RATES {
        let mut rig = Rig::new(hertz).made_of(1.0, 0.0);
        rig.floor();
        let desc = rig.desc(prism(sides, radius, 0.02), at(0.0, 0.0, apothem));
        let desc = desc.with_linear_velocity(v(speed, 0.0, 0.0));
        let body = rig.add(desc.with_angular_velocity(v(0.0, speed / radius, 0.0)));
        rig.run(10.0);
        assert_near!(
            rig.position(body).x / expected,
            1.0,
            0.4,
            "of {expected} m at {hertz} Hz"
        );
    }
}

#[test]
fn rollers_carry_their_load_at_their_rim_speed() {
    let cases = ROBOT_RATES
        .into_iter()
        .flat_map(|hertz| [(hertz, 1.0), (hertz, 2.0)]);
    for ((hertz, speed), solver) in cases.flat_map(|case| SOLVERS.map(|solver| (case, solver))) {
        let (mut rig, radius) = (Rig::solved_by(solver, hertz).made_of(1.0, 0.0), 0.05);
        let pose = |number: u32, time: f64| {
            let spin = DQuat::from_rotation_y(speed / radius * time);
            Pose::new(
                v(f64::from(number) * 0.12, 0.0, -radius),
                spin * DQuat::from_rotation_x(FRAC_PI_2),
            )
        };
        let rollers: Vec<_> = (0..30)
            .map(|i| rig.kinematic(Shape::capsule(radius, 0.3), pose(i, 0.0)))
            .collect();
        let load = rig.weighing(5.0, Shape::cuboid(v(0.3, 0.2, 0.1)), at(0.4, 0.0, 0.1));
        for step in 1..=hertz as u32 {
            let time = f64::from(step) / hertz;
            let poses = rollers
                .iter()
                .zip(0..)
                .map(|(&id, i)| KinematicPose::new(id, pose(i, time)));
            let update = SceneUpdate::new(time).with_kinematic_poses(poses.collect::<Vec<_>>());
            rig.solver.update_scene(&update).unwrap();
            rig.step();
        }
        assert_near!(
            rig.velocity(load),
            v(speed, 0.0, 0.0),
            0.01 * speed,
            "{solver} at {hertz} Hz"
        );
        assert_near!(rig.position(load).z, 0.1, 2e-4, "{solver} at {hertz} Hz");
    }
}
