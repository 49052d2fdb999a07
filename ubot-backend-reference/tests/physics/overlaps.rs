//! Overlap is corrected by about the shortest way, and never becomes velocity.

use crate::rig::*;

/// Puts a wall with this normal `distance` from the origin.
fn wall(rig: &mut Rig, normal: DVec3, distance: f64) {
    rig.slab(Pose::new(
        -normal * distance,
        DQuat::from_rotation_arc(DVec3::Z, normal),
    ));
}

fn comes_out(shape: &Shape, walls: &[(DVec3, f64)], expected: DVec3) {
    for (hertz, friction) in RATES
        .into_iter()
        .flat_map(|hertz| [(hertz, 0.0), (hertz, 1.0)])
    {
        let mut rig = Rig::weightless(hertz).made_of(friction, 0.0);
        walls
            .iter()
            .for_each(|&(normal, distance)| wall(&mut rig, normal, distance));
        let body = rig.body(shape.clone(), Pose::IDENTITY);
        let context = format!("at {hertz} Hz, friction {friction}, {shape:?}");
        rig.watch(1.0, |rig| {
            assert_near!(rig.velocity(body), DVec3::ZERO, 0.01, "{context}")
        });
        assert_near!(rig.position(body), expected, 0.01, "{context}");
    }
}

fn shapes() -> [Shape; 4] {
    let hull = Shape::convex(corners(DVec3::splat(0.5)));
    [
        Shape::sphere(0.5),
        cube(0.5),
        Shape::capsule(0.5, 0.3),
        hull,
    ]
}

#[test]
fn a_body_comes_out_of_a_wall() {
    for shape in shapes() {
        comes_out(&shape, &[(DVec3::X, 0.3)], v(0.2, 0.0, 0.0));
        comes_out(&shape, &[(DVec3::X, -0.2)], v(0.7, 0.0, 0.0));
    }
}

#[test]
fn a_body_comes_out_of_a_square_corner() {
    for shape in shapes() {
        comes_out(
            &shape,
            &[(DVec3::X, 0.3), (DVec3::Y, 0.4)],
            v(0.2, 0.1, 0.0),
        );
    }
}

#[test]
fn a_ball_comes_out_of_acute_and_obtuse_corners() {
    let ball = Shape::sphere(0.5);
    comes_out(
        &ball,
        &[(DVec3::X, 0.4), (v(-0.6, 0.8, 0.0), 0.4)],
        v(0.1, 0.2, 0.0),
    );
    comes_out(
        &ball,
        &[(DVec3::X, 0.4), (v(0.6, 0.8, 0.0), 0.4)],
        v(0.1, 0.05, 0.0),
    );
    let three = [
        (DVec3::Z, 0.45),
        (DVec3::X, 0.4),
        (v(-0.48, 0.8, -0.36), 0.4),
    ];
    comes_out(&ball, &three, v(0.1, 0.2075, 0.05));
}

#[test]
fn bodies_in_one_place_part_and_stay_still() {
    for shape in shapes() {
        let mut rig = Rig::weightless(60.0);
        let [a, b] = [(); 2].map(|()| rig.body(shape.clone(), Pose::IDENTITY));
        rig.run(1.0);
        assert_near!(
            rig.position(a).distance(rig.position(b)),
            1.0,
            0.02,
            "{shape:?}"
        );
        assert_near!(
            rig.position(a) + rig.position(b),
            DVec3::ZERO,
            1e-4,
            "{shape:?}"
        );
        assert_near!(rig.velocity(a), DVec3::ZERO, 0.01, "{shape:?}");
    }
}

#[test]
fn a_body_squeezed_between_walls_stays_calm_and_is_free_to_leave() {
    let mut rig = Rig::weightless(60.0).made_of(0.0, 0.0);
    wall(&mut rig, DVec3::X, 0.4);
    wall(&mut rig, DVec3::NEG_X, 0.46);
    let ball = rig.thrown(Shape::sphere(0.5), Pose::IDENTITY, DVec3::Y);
    rig.watch(5.0, |rig| assert_near!(rig.velocity(ball), DVec3::Y, 0.01));
    assert_near!(rig.position(ball), v(0.03, 5.0, 0.0), 0.07);
}
