//! The plain functions against values worked out on paper.

use ubot_backend_reference::movement::{
    AccumulatedCorrection, Contact, push_out, slide, slide_along, walk_along,
};
use ubot_physics_api::DVec3;

use crate::{assert_near, v};

fn contact(x: f64, y: f64, z: f64, depth: f64) -> Contact {
    Contact::new(v(x, y, z), depth)
}

fn accumulate(contacts: &[Contact]) -> DVec3 {
    let mut correction = AccumulatedCorrection::new();
    let moves = contacts.iter().map(|c| correction.add(c.normal, c.depth));
    let sum = moves.sum();
    assert_eq!(correction.total(), sum);
    sum
}

#[track_caller]
fn assert_pushes(contacts: &[Contact], accumulated: DVec3, exact: DVec3) {
    assert_near(accumulate(contacts), accumulated, 1e-12);
    assert_near(push_out(contacts).offset, exact, 1e-12);
    assert!(!push_out(contacts).squeezed);
}

#[test]
fn the_same_floor_pushes_once() {
    let up = v(0.0, 0.0, 0.1);
    assert_pushes(&[contact(0.0, 0.0, 1.0, 0.1); 8], up, up);
}

#[test]
fn both_forms_leave_a_square_corner() {
    let corner = [contact(1.0, 0.0, 0.0, 0.1), contact(0.0, 1.0, 0.0, 0.05)];
    assert_pushes(&corner, v(0.1, 0.05, 0.0), v(0.1, 0.05, 0.0));
}

#[test]
fn accumulating_overshoots_an_obtuse_corner() {
    let corner = [contact(1.0, 0.0, 0.0, 0.1), contact(0.6, 0.8, 0.0, 0.1)];
    assert_pushes(&corner, v(0.124, 0.032, 0.0), v(0.1, 0.05, 0.0));
}

#[test]
fn accumulating_stays_inside_an_acute_corner() {
    let corner = [contact(1.0, 0.0, 0.0, 0.1), contact(-0.6, 0.8, 0.0, 0.1)];
    assert_pushes(&corner, v(0.004, 0.128, 0.0), v(0.1, 0.2, 0.0));
}

#[test]
fn three_planes_decide_together() {
    let corner = [
        contact(0.0, 0.0, 1.0, 0.05),
        contact(1.0, 0.0, 0.0, 0.1),
        contact(-0.48, 0.8, -0.36, 0.1),
    ];
    assert_pushes(&corner, v(0.02032, 0.1328, -0.00976), v(0.1, 0.2075, 0.05));
}

#[test]
fn a_touching_floor_holds_only_the_exact_form() {
    let mut wedge = [contact(0.0, 0.0, 1.0, 0.0), contact(0.6, 0.0, -0.8, 0.1)];
    for _ in 0..2 {
        assert_pushes(&wedge, v(0.06, 0.0, -0.08), v(1.0 / 6.0, 0.0, 0.0));
        wedge.reverse();
    }
}

#[test]
fn a_gap_moves_nothing() {
    assert_pushes(&[contact(1.0, 0.0, 0.0, -0.02)], DVec3::ZERO, DVec3::ZERO);
    assert_pushes(&[], DVec3::ZERO, DVec3::ZERO);
}

#[test]
fn a_squeeze_shares_the_overlap_however_often_a_wall_is_reported() {
    let mut walls = vec![contact(1.0, 0.0, 0.0, 0.1), contact(-1.0, 0.0, 0.0, 0.04)];
    assert_near(accumulate(&walls), v(-0.04, 0.0, 0.0), 1e-12);
    for _ in 0..3 {
        assert!(push_out(&walls).squeezed);
        assert_near(push_out(&walls).offset, v(0.03, 0.0, 0.0), 1e-12);
        walls.push(walls[0]);
    }
}

#[test]
fn a_squeeze_still_clears_the_floor() {
    let result = push_out(&[
        contact(1.0, 0.0, 0.0, 0.1),
        contact(-1.0, 0.0, 0.0, 0.04),
        contact(0.0, 0.0, 1.0, 0.05),
    ]);
    assert!(result.squeezed);
    assert_near(result.offset, v(0.03, 0.0, 0.05), 1e-12);
}

#[test]
fn an_exact_fit_is_no_squeeze() {
    let walls = [contact(0.6, 0.8, 0.0, 0.1), contact(-3.0, -4.0, 0.0, -0.1)];
    assert_pushes(&walls, v(0.06, 0.08, 0.0), v(0.06, 0.08, 0.0));
}

#[test]
fn a_thin_wedge_has_a_long_way_out() {
    for angle in [1e-2_f64, 1e-4, 1e-6] {
        let (sin, cos) = angle.sin_cos();
        let result = push_out(&[contact(cos, sin, 0.0, 0.1), contact(-cos, sin, 0.0, 0.1)]);
        assert!(!result.squeezed);
        assert_near(result.offset * sin, v(0.0, 0.1, 0.0), 1e-9);
    }
}

#[test]
fn a_reset_forgets_the_frame() {
    let mut correction = AccumulatedCorrection::new();
    correction.add(DVec3::Z, 0.1);
    correction.reset();
    assert_eq!(correction.add(DVec3::Z, 0.1), v(0.0, 0.0, 0.1));
}

#[test]
fn sliding_keeps_what_the_surfaces_allow() {
    let ramp = v(-0.6, 0.0, 0.8);
    let acute = [DVec3::X, v(-0.6, 0.8, 0.0)];
    let cases: [(DVec3, &[DVec3], DVec3); 5] = [
        (DVec3::X, &[ramp], v(0.64, 0.0, 0.48)),
        (v(0.6, 0.8, 0.0), &[DVec3::X], v(0.6, 0.8, 0.0)),
        (v(-0.6, 0.8, -0.1), &[DVec3::X, DVec3::Z], v(0.0, 0.8, 0.0)),
        (DVec3::NEG_Y, &acute, DVec3::ZERO),
        (
            v(0.0, 0.5, -1.0),
            &[v(0.6, 0.0, 0.8), ramp],
            v(0.0, 0.5, 0.0),
        ),
    ];
    for (motion, normals, expected) in cases {
        assert_near(slide(motion, normals), expected, 1e-12);
    }
}

#[test]
fn walking_keeps_speed_and_heading() {
    let walk = |motion| walk_along(motion, v(-0.6, 0.0, 0.8), DVec3::Z);
    assert_near(walk(DVec3::X), v(0.8, 0.0, 0.6), 1e-12);
    assert_near(walk(DVec3::NEG_X), v(-0.8, 0.0, -0.6), 1e-12);
    assert_near(
        walk(v(0.6, 0.8, 0.0)),
        v(0.547153, 0.729537, 0.410365),
        1e-6,
    );
    assert_eq!(walk(v(0.0, 0.0, -9.8)), DVec3::ZERO);
    let at_a_wall = walk_along(v(-1.0, 1.0, 0.0), DVec3::X, DVec3::Z);
    assert_near(at_a_wall, DVec3::Y, 1e-12);
}

#[test]
fn the_length_of_a_normal_does_not_matter() {
    for length in [1e-300, 0.5, 7.0, 1e300] {
        let normal = v(1.0, 1.0, 0.0) * length;
        assert_near(slide_along(DVec3::NEG_X, normal), v(-0.5, 0.5, 0.0), 1e-12);
        assert_near(slide(DVec3::NEG_X, &[normal]), v(-0.5, 0.5, 0.0), 1e-12);
        let walked = walk_along(DVec3::X, v(-0.6, 0.0, 0.8) * length, DVec3::Z * length);
        assert_near(walked, v(0.8, 0.0, 0.6), 1e-12);
        let up = v(0.0, 0.0, 0.1);
        assert_pushes(&[contact(0.0, 0.0, length, 0.1)], up, up);
    }
}

#[test]
fn bad_numbers_are_harmless() {
    let (motion, up) = (v(1.0, 0.0, -1.0), v(0.0, 0.0, 0.1));
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for normal in [DVec3::ZERO, v(bad, 1.0, 0.0)] {
            let contacts = [
                Contact::new(normal, 1.0),
                Contact::new(DVec3::X, bad),
                Contact::new(DVec3::Z, 0.1),
            ];
            assert_pushes(&contacts, up, up);
            assert_eq!(slide(motion, &[normal, DVec3::Z]), DVec3::X);
            assert_eq!(slide_along(motion, normal), motion);
            assert_eq!(walk_along(motion, normal, DVec3::Z), motion);
            assert_eq!(walk_along(motion, DVec3::Z, normal), DVec3::X);
        }
        let motion = v(1.0, bad, 0.0);
        assert_eq!(slide(motion, &[DVec3::Z]), DVec3::ZERO);
        assert_eq!(slide_along(motion, DVec3::Z), DVec3::ZERO);
        assert_eq!(walk_along(motion, DVec3::Z, DVec3::Z), DVec3::ZERO);
    }
}
