//! Fast bodies hit what is in their way, and only that.

use ubot_backend_reference::ReferenceOptions;

use crate::rig::*;

fn bullets() -> [Shape; 4] {
    [
        Shape::sphere(0.05),
        cube(0.05),
        Shape::capsule(0.03, 0.1),
        Shape::convex(corners(v(0.03, 0.05, 0.08))),
    ]
}

/// Walls in the plane x = 0, facing -X.
fn walls() -> [(Shape, Pose); 2] {
    let upright = Pose::new(
        DVec3::ZERO,
        DQuat::from_rotation_arc(DVec3::Z, DVec3::NEG_X),
    );
    [
        (Shape::cuboid(v(50.0, 50.0, 0.01)), upright),
        (grid(50, 2.0, |_, _| 0.0), upright),
    ]
}

#[test]
fn a_bullet_does_not_pass_through_a_thin_wall() {
    for (hertz, speed) in RATES
        .into_iter()
        .flat_map(|hertz| [(hertz, 100.0), (hertz, 500.0)])
    {
        for (bullet, (wall, pose)) in bullets()
            .into_iter()
            .flat_map(|b| walls().map(|w| (b.clone(), w)))
        {
            for (kind, turn) in [
                (SceneBodyKind::Static, 0.0),
                (SceneBodyKind::Kinematic, 0.7),
            ] {
                let mut rig = Rig::weightless(hertz);
                rig.scene(kind, wall.clone(), pose);
                let start = Pose::new(
                    v(-3.1, 0.2, 0.3),
                    DQuat::from_scaled_axis(v(turn, turn, 0.0)),
                );
                let body = rig.thrown(bullet.clone(), start, v(speed, 0.1 * speed * turn, 0.0));
                rig.watch(0.2, |rig| {
                    assert!(
                        rig.position(body).x < 0.0,
                        "{bullet:?} at {speed} m/s, {hertz} Hz"
                    )
                });
            }
        }
    }
}

#[test]
fn a_fast_wall_does_not_pass_through_a_ball() {
    for (hertz, (wall, pose)) in RATES
        .into_iter()
        .flat_map(|hertz| walls().map(|wall| (hertz, wall)))
    {
        let mut rig = Rig::weightless(hertz);
        let wall = rig.kinematic(wall, pose);
        let ball = rig.body(Shape::sphere(0.05), at(-3.1, 0.2, 0.3));
        rig.drive(wall, 0.2, 30.0, |time| at(-100.0 * time, 0.0, 0.0) * pose);
        assert_near!(
            rig.velocity(ball),
            v(-100.0, 0.0, 0.0),
            0.1,
            "at {hertz} Hz"
        );
        assert_near!(rig.position(ball).x, -20.055, 0.01, "at {hertz} Hz");
    }
}

#[test]
fn a_ball_struck_at_a_wall_does_not_pass_through_it() {
    for ((wall, pose), solver) in walls()
        .into_iter()
        .flat_map(|wall| SOLVERS.map(|solver| (wall.clone(), solver)))
    {
        let options = ReferenceOptions::default().with_contact_solver(solver);
        let mut rig = Rig::with(DVec3::ZERO, options).made_of(0.0, 1.0);
        rig.fixed(wall, pose);
        let struck = rig.body(Shape::sphere(0.05), at(-0.5, 0.0, 0.0));
        rig.thrown(
            Shape::sphere(0.05),
            at(-0.57, -0.2, 0.0),
            v(0.0, 200.0, 0.0),
        );
        let mut furthest = f64::MIN;
        rig.watch(0.1, |rig| furthest = furthest.max(rig.position(struck).x));
        if solver == ContactSolver::Wide {
            assert!((-0.06..0.0).contains(&furthest), "{furthest}");
        } else {
            // It leaves along the line of centres, and bounces off the wall within the same step.
            let normal = v(0.7, 0.51_f64.sqrt(), 0.0);
            assert_near!(
                rig.velocity(struck),
                200.0 * normal.y * normal * v(-1.0, 1.0, 1.0),
                0.2
            );
            assert!(furthest < -0.05, "{furthest}");
        }
    }
}

#[test]
fn a_near_miss_is_a_miss() {
    for (hertz, speed) in RATES
        .into_iter()
        .flat_map(|hertz| [(hertz, 3.0), (hertz, 100.0)])
    {
        for (obstacle, body) in [
            (cube(0.5), Shape::sphere(0.1)),
            (Shape::sphere(0.5), cube(0.1)),
            (cube(0.5), cube(0.1)),
        ] {
            let mut rig = Rig::weightless(hertz);
            rig.fixed(obstacle, Pose::IDENTITY);
            let body = rig.thrown(body, at(-2.03, 0.603, 0.0), v(speed, 0.0, 0.0));
            rig.run(1.5);
            assert_near!(
                rig.velocity(body),
                v(speed, 0.0, 0.0),
                1e-4,
                "at {hertz} Hz"
            );
        }
    }
}
