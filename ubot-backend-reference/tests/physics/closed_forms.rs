//! Motion that a textbook gives.

use std::f64::consts::PI;

use crate::rig::*;

#[test]
fn a_projectile_follows_its_parabola_at_any_step_and_far_away() {
    for hertz in [10_000.0, 60.0, 1.0, 0.01] {
        let (start, velocity) = (v(1e5 + 0.003, -1e5, 2.0), v(3.0, -1.0, 12.0));
        let mut rig = Rig::new(hertz);
        let ball = rig.thrown(Shape::sphere(0.1), Pose::from_position(start), velocity);
        let time = (2.0 / hertz).max(2.0);
        rig.run(time);
        let gravity = v(0.0, 0.0, -G);
        assert_near!(
            rig.position(ball),
            start + velocity * time + gravity * time * time / 2.0,
            1e-6
        );
        assert_near!(rig.velocity(ball), velocity + gravity * time, 1e-8);
        assert_near!(rig.state(ball).linear_acceleration.unwrap(), gravity, 1e-8);
    }
}

/// A slope that falls along its own -Y, and is turned so that no world axis lies along it.
fn slope(degrees: f64) -> Pose {
    let rotation = DQuat::from_rotation_z(0.7) * DQuat::from_rotation_x(degrees.to_radians());
    Pose::new(v(1.0, -2.0, 3.0), rotation)
}

#[test]
fn a_box_slides_down_a_slope_by_coulombs_law() {
    for (hertz, friction) in RATES.into_iter().zip([0.0, 0.3, 0.1, 0.5]) {
        let (mut rig, slope) = (Rig::new(hertz).made_of(friction, 0.0), slope(30.0));
        rig.slab(slope);
        // An oblong at an angle gives more one way than the other, which must not steer it.
        let place = Pose::new(v(0.0, 0.0, 0.2), DQuat::from_rotation_z(0.5));
        let body = rig.body(Shape::cuboid(v(0.8, 0.3, 0.2)), slope * place);
        rig.run(2.0);
        let (sin, cos) = 30_f64.to_radians().sin_cos();
        let expected = slope.rotation * v(0.0, -2.0 * G * (sin - friction * cos), 0.0);
        assert_near!(rig.velocity(body), expected, 0.005, "at {hertz} Hz");
    }
}

#[test]
fn a_box_holds_on_a_slope_just_under_its_friction_angle() {
    for hertz in RATES {
        let (mut rig, slope) = (Rig::sleepless(hertz).made_of(0.6, 0.0), slope(30.0));
        rig.slab(slope);
        let body = rig.body(Shape::cuboid(v(0.5, 0.5, 0.2)), slope * at(0.0, 0.0, 0.2));
        rig.run(10.0);
        assert_near!(
            rig.position(body),
            slope.transform_point(v(0.0, 0.0, 0.2)),
            0.001,
            "at {hertz} Hz"
        );
    }
}

#[test]
fn a_ball_rolls_down_a_slope_at_five_sevenths_of_the_pull() {
    for hertz in RATES {
        let (mut rig, slope) = (Rig::new(hertz).made_of(1.0, 0.0), slope(20.0));
        rig.slab(slope);
        let ball = rig.body(Shape::sphere(0.25), slope * at(0.0, 0.0, 0.25));
        rig.run(2.0);
        let speed = 2.0 * 5.0 / 7.0 * G * 20_f64.to_radians().sin();
        assert_near!(
            rig.velocity(ball),
            slope.rotation * v(0.0, -speed, 0.0),
            0.002
        );
        assert_near!(
            rig.spin(ball),
            slope.rotation * v(speed / 0.25, 0.0, 0.0),
            0.01
        );
    }
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    for hertz in RATES {
        let mut rig = Rig::new(hertz);
        rig.floor();
        let ball = rig.thrown(Shape::sphere(0.05), at(0.0, 0.0, 0.05), v(7.0, 0.0, 0.0));
        // Friction of 0.5 takes 4.9 m/s², until 2 m/s are gone.
        rig.run(0.2);
        assert_near!(rig.velocity(ball).x, 7.0 - 0.5 * G * 0.2, 0.005);
        rig.run(2.0);
        assert_near!(rig.velocity(ball), v(5.0, 0.0, 0.0), 0.001);
        assert_near!(rig.spin(ball), v(0.0, 100.0, 0.0), 0.02);
    }
}

#[test]
fn colliding_bodies_keep_momentum_and_part_by_their_restitution() {
    let shapes = [Shape::sphere(0.5), cube(0.5)];
    for (hertz, shape) in RATES
        .into_iter()
        .flat_map(|hertz| shapes.iter().map(move |s| (hertz, s)))
    {
        for restitution in [0.0, 0.5, 1.0] {
            let mut rig = Rig::weightless(hertz).made_of(0.0, restitution);
            let light = rig.thrown(shape.clone(), at(-2.0, 0.0, 0.0), v(4.0, 0.0, 0.0));
            let heavy = rig.add(rig.desc(shape.clone(), at(0.03, 0.0, 0.0)).with_mass(3.0));
            rig.run(1.0);
            // The centre of mass goes on at 1 m/s.
            let context = format!("at {hertz} Hz, e = {restitution}, {shape:?}");
            assert_near!(
                rig.velocity(light),
                v(1.0 - 3.0 * restitution, 0.0, 0.0),
                0.01,
                "{context}"
            );
            assert_near!(
                rig.velocity(heavy),
                v(1.0 + restitution, 0.0, 0.0),
                0.01,
                "{context}"
            );
        }
    }
}

#[test]
fn equal_balls_that_meet_off_centre_part_at_a_right_angle() {
    for hertz in RATES {
        let mut rig = Rig::weightless(hertz).made_of(0.0, 1.0);
        let cue = rig.thrown(Shape::sphere(0.5), at(-3.0, 0.0, 0.0), v(10.0, 0.0, 0.0));
        let struck = rig.body(Shape::sphere(0.5), at(0.0, 0.6, 0.0));
        rig.run(1.0);
        // They touch along (0.8, 0.6, 0).
        assert_near!(
            rig.velocity(struck),
            v(6.4, 4.8, 0.0),
            0.06,
            "at {hertz} Hz"
        );
        assert_near!(rig.velocity(cue), v(3.6, -4.8, 0.0), 0.06, "at {hertz} Hz");
    }
}

#[test]
fn a_dropped_ball_comes_back_to_its_height_times_the_square_of_its_restitution() {
    for (hertz, restitution) in RATES
        .into_iter()
        .flat_map(|hertz| [(hertz, 1.0), (hertz, 0.5)])
    {
        let mut rig = Rig::new(hertz).made_of(0.5, restitution);
        rig.floor();
        let ball = rig.body(Shape::sphere(0.1), at(0.0, 0.0, 2.1));
        rig.run(0.8);
        let top = rig.position(ball).z - 0.1 + rig.velocity(ball).z.powi(2) / (2.0 * G);
        assert_near!(top, 2.0 * restitution * restitution, 0.002, "at {hertz} Hz");
    }
}

#[test]
fn a_bounce_is_whole_at_any_moment_of_a_step() {
    for (hertz, speed) in [60.0, 1000.0, 10_000.0]
        .into_iter()
        .flat_map(|hertz| [(hertz, 0.1), (hertz, 6.0)])
    {
        for moment in 0..50 {
            let mut rig = Rig::weightless(hertz).made_of(0.5, 0.8);
            rig.floor();
            let gap = 0.001 + speed / hertz * (1.0 + f64::from(moment) / 50.0);
            let ball = rig.thrown(
                Shape::sphere(0.1),
                at(0.0, 0.0, 0.1 + gap),
                v(0.0, 0.0, -speed),
            );
            rig.run(gap / speed + 3.0 / hertz);
            assert_near!(
                rig.velocity(ball).z,
                0.8 * speed,
                0.001 * speed,
                "at {hertz} Hz, from {gap} m"
            );
        }
    }
}

#[test]
fn a_body_spun_about_its_middle_axis_flips_with_the_period_of_eulers_equations() {
    let ([a, b, c], spin) = ([2.0, 3.0, 4.0], v(0.05, 5.0, 0.0));
    let moments = v(a, b, c);
    let (momentum, twice_energy) = ((moments * spin).length_squared(), spin.dot(moments * spin));
    // Landau and Lifshitz, Mechanics, §37: ωy = A sn(rate t, k), here for a path round the X axis.
    let rate = ((b - a) * (twice_energy * c - momentum) / (a * b * c)).sqrt();
    let k2 = (c - b) * (momentum - twice_energy * a) / ((b - a) * (twice_energy * c - momentum));
    // K(k) by the arithmetic-geometric mean.
    let mean = (0..10).fold((1.0, (1.0 - k2).sqrt()), |(x, y): (f64, f64), _| {
        (x.midpoint(y), (x * y).sqrt())
    });
    let between_flips = PI / mean.0 / rate;

    for hertz in RATES {
        let mut rig = Rig::weightless(hertz);
        let inertia = Inertia::new(DVec3::ZERO, DMat3::from_diagonal(moments));
        let desc = rig.desc(cube(0.5), Pose::IDENTITY).with_inertia(inertia);
        let body = rig.add(desc.with_angular_velocity(spin));
        let (mut flips, mut last) = (Vec::new(), spin.y);
        rig.watch(30.0, |rig| {
            let rotation = rig.state(body).pose.rotation;
            let local = rotation.inverse() * rig.spin(body);
            assert_near!(rotation * (moments * local), moments * spin, 1e-9);
            assert_near!(local.dot(moments * local) / twice_energy, 1.0, 1e-4);
            if local.y * last < 0.0 {
                flips.push(rig.now() - local.y / (local.y - last) / hertz);
            }
            last = local.y;
        });
        assert!(flips.len() >= 3, "{flips:?}");
        for pair in flips.windows(2) {
            assert_near!(
                pair[1] - pair[0],
                between_flips,
                0.002 * between_flips,
                "at {hertz} Hz"
            );
        }
    }
}

#[test]
fn a_spinning_box_is_stopped_by_friction_at_its_corners() {
    let mut rig = Rig::new(60.0);
    rig.floor();
    let body = rig.add(
        rig.desc(cube(0.5), at(0.0, 0.0, 0.5))
            .with_angular_velocity(v(0.0, 0.0, 15.0)),
    );
    rig.run(0.5);
    // The torque is μ m g times the half diagonal, and I = m / 6.
    assert_near!(
        rig.spin(body).z,
        15.0 - 0.5 * 0.5 * G * 0.5_f64.sqrt() * 6.0,
        0.05
    );
}
