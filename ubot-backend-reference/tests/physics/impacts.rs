//! Landings, near misses and bounces of small, thin and fast bodies.

use crate::rig::*;

#[test]
fn a_small_cube_falls_past_a_ledge_that_it_clears() {
    for (hertz, clearance) in ROBOT_RATES
        .into_iter()
        .flat_map(|hertz| [(hertz, 0.001), (hertz, 0.0001)])
    {
        for millimetres in 1..=100 {
            let mut rig = Rig::new(hertz);
            rig.fixed(cube(0.05), at(-0.05, 0.0, -0.05));
            let start = at(
                0.005 + clearance,
                0.0,
                0.005 + 0.001 * f64::from(millimetres),
            );
            let body = rig.weighing(0.001, cube(0.005), start);
            rig.watch(0.25, |rig| assert_eq!(rig.solver.contacts().count(), 0));
            let context = format!("from {millimetres} mm, {clearance} m clear, at {hertz} Hz");
            assert_near!(rig.spin(body), DVec3::ZERO, 1e-9, "{context}");
            assert_near!(
                rig.velocity(body),
                v(0.0, 0.0, -G * rig.now()),
                1e-9,
                "{context}"
            );
        }
    }
}

#[test]
fn a_tilted_box_lands_without_sinking() {
    let half = v(0.15, 0.1, 0.05);
    for (hertz, solver) in ROBOT_RATES
        .into_iter()
        .flat_map(|hertz| SOLVERS.map(|solver| (hertz, solver)))
    {
        for (drop, axis) in (0..10).map(|i| {
            (
                1.0 + 0.008 * f64::from(i),
                [DVec3::X, DVec3::Y, v(0.6, 0.8, 0.0)][i as usize % 3],
            )
        }) {
            let mut rig = Rig::solved_by(solver, hertz);
            rig.floor();
            let body = rig.body(
                Shape::cuboid(half),
                turned(v(0.0, 0.0, drop), axis * 5_f64.to_radians()),
            );
            let allowed = if solver == ContactSolver::Wide {
                0.003
            } else {
                0.0002
            };
            rig.watch(1.0, |rig| {
                let heights = corners(half)
                    .into_iter()
                    .map(|corner| rig.state(body).pose.transform_point(corner).z);
                let lowest = heights.fold(f64::INFINITY, f64::min);
                assert!(
                    lowest > -allowed,
                    "{lowest} m from {drop} m, {solver} at {hertz} Hz"
                );
            });
        }
    }
}

#[test]
fn a_small_cube_that_lands_on_a_corner_never_gains_energy() {
    for hertz in ROBOT_RATES {
        let mut rig = Rig::new(hertz);
        rig.floor();
        let desc = rig
            .desc(cube(0.01), turned(v(0.0, 0.0, 1.0), v(-0.4, -0.4, 0.0)))
            .with_mass(0.008);
        let body = rig.add(desc.clone());
        let mut least = desc.mass * G;
        rig.watch(3.0, |rig| {
            let energy = rig.energy(body, &desc);
            assert!(
                energy < 1.001 * least,
                "{least} J to {energy} J at {} s, {hertz} Hz",
                rig.now()
            );
            least = least.min(energy);
        });
        assert_near!(rig.position(body).z, 0.01, 2e-5, "at {hertz} Hz");
    }
}

#[test]
fn a_fast_rod_stays_above_two_triangles() {
    for (hertz, shift) in ROBOT_RATES
        .into_iter()
        .flat_map(|hertz| (0..8).map(move |i| (hertz, 0.13 * f64::from(i))))
    {
        let mut rig = Rig::new(hertz);
        rig.fixed(grid(1, 400.0, |_, _| 0.0), Pose::IDENTITY);
        let start = turned(v(0.58, 0.39, 3.34 + shift), v(-0.33, -1.32 + shift, -0.69));
        let rod = rig.thrown(Shape::cuboid(v(0.01, 0.01, 0.5)), start, v(0.0, 0.0, -60.0));
        rig.watch(0.5, |rig| {
            for end in [-0.5, 0.5].map(|z| rig.state(rod).pose.transform_point(v(0.0, 0.0, z))) {
                assert!(end.z > -0.001, "{end} at {} s, {hertz} Hz", rig.now());
            }
        });
    }
}

#[test]
fn a_ball_bounces_off_two_walls_in_quick_succession() {
    for (hertz, ahead) in ROBOT_RATES
        .into_iter()
        .flat_map(|hertz| [0.0, 0.0002, 0.002, 0.02].map(|ahead| (hertz, ahead)))
    {
        let mut rig = Rig::weightless(hertz).made_of(0.0, 1.0);
        rig.floor();
        rig.slab(turned(
            DVec3::ZERO,
            v(0.0, std::f64::consts::FRAC_PI_2, 0.0),
        ));
        let start = v(0.8005 + ahead, 0.0, 0.8005);
        let ball = rig.thrown(
            Shape::sphere(0.5),
            Pose::from_position(start),
            v(-3.0, 0.0, -3.0),
        );
        rig.run(0.5);
        assert_near!(
            rig.velocity(ball),
            v(3.0, 0.0, 3.0),
            1e-4,
            "{ahead} m ahead at {hertz} Hz"
        );
        let mirrored = v(2.5 - start.x, 0.0, 2.5 - start.z);
        assert_near!(
            rig.position(ball),
            mirrored,
            5e-4,
            "{ahead} m ahead at {hertz} Hz"
        );
    }
}

/// Within one step at 60 Hz, the blow passes through three balls.
#[test]
fn a_blow_passes_down_a_row_of_spaced_balls() {
    for hertz in ROBOT_RATES {
        let mut rig = Rig::weightless(hertz).made_of(0.0, 1.0);
        let row: Vec<_> = (0..6)
            .map(|i| rig.body(Shape::sphere(0.03), at(0.11 * f64::from(i), 0.0, 0.0)))
            .collect();
        let cue = rig.thrown(Shape::sphere(0.03), at(-0.5, 0.0, 0.0), v(10.0, 0.0, 0.0));
        rig.run(0.2);
        for &ball in row[..5].iter().chain([&cue]) {
            assert_near!(rig.velocity(ball), DVec3::ZERO, 1e-3, "at {hertz} Hz");
        }
        assert_near!(
            rig.velocity(row[5]),
            v(10.0, 0.0, 0.0),
            1e-3,
            "at {hertz} Hz"
        );
    }
}

#[test]
fn bullets_meet_only_where_their_paths_cross_at_one_time() {
    for (hertz, lead) in ROBOT_RATES
        .into_iter()
        .flat_map(|hertz| [(hertz, 0.0), (hertz, 0.2)])
    {
        let mut rig = Rig::weightless(hertz).made_of(0.0, 1.0);
        let a = rig.thrown(Shape::sphere(0.05), at(-17.0, 0.0, 0.0), v(400.0, 0.0, 0.0));
        let b = rig.thrown(
            Shape::sphere(0.05),
            at(0.0, lead - 17.0, 0.0),
            v(0.0, 400.0, 0.0),
        );
        rig.run(0.1);
        // Equal balls that meet at a right angle swap their velocities.
        let [of_a, of_b] = if lead == 0.0 {
            [DVec3::Y, DVec3::X]
        } else {
            [DVec3::X, DVec3::Y]
        };
        assert_near!(rig.velocity(a), 400.0 * of_a, 0.01, "at {hertz} Hz");
        assert_near!(rig.velocity(b), 400.0 * of_b, 0.01, "at {hertz} Hz");
        let ray = rig
            .solver
            .cast_ray(rig.position(a) + DVec3::Z, -DVec3::Z, |_| true);
        assert_near!(ray.unwrap().unwrap().distance, 0.95, 1e-6);
    }
}
