//! A legal backend with the imprecision of real engines: slop, rounded corners and tilted normals.
//! No must check may fail it, at any step at which contacts are judged.

use ubot_conformance::Suite;
use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{DQuat, DVec3, Geometry, Shape};

use crate::legal::{assert_conformant, complaints};
use crate::rig::{CONTACTS, Engine, KINEMATIC, RIGID, Rig, STATIC, corners, rig};

/// Each of two shapes loses this much, in metres, so that they touch 20 mm deep.
const HALF_SLOP: f64 = 0.01;

/// How much of each edge is cut off at a corner, in metres.
const ROUNDING: f64 = 0.008;

/// The error of every contact normal, in radians.
const TILT: f64 = 3.0 * std::f64::consts::PI / 180.0;

fn shrunk(half: f64) -> f64 {
    (half - HALF_SLOP).max(0.5 * half).max(half.min(0.0008))
}

/// Replaces each point by one on the way to each other point.
fn cut_corners(points: &[DVec3]) -> Vec<DVec3> {
    let towards = |from: DVec3, to: DVec3| from + (0.1 * (to - from)).clamp_length_max(ROUNDING);
    let pairs = points.iter().flat_map(|a| points.iter().map(|b| (*a, *b)));
    let pairs = pairs.filter(|(a, b)| a != b);
    pairs.map(|(from, to)| towards(from, to)).collect()
}

fn blunt(shape: &mut Shape) {
    match &mut shape.geometry {
        Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => *radius = shrunk(*radius),
        Geometry::Box { half_extents } => {
            let half = half_extents.map(shrunk);
            let cut = (0.1 * half).min(DVec3::splat(ROUNDING));
            let cut_corners = DVec3::AXES.map(|axis| corners(half - cut * axis));
            let points = cut_corners.as_flattened().iter();
            let points = points.map(|point| shape.local_pose.transform_point(*point));
            *shape = Shape::convex(Vec::from_iter(points));
        }
        Geometry::Convex { points } if points.len() <= 5 => *points = cut_corners(points).into(),
        _ => {}
    }
}

/// Adds the impulses by which tilted normals would have differed from the true ones.
fn tilt_normals(engine: &mut Engine) {
    let seconds = engine.step_seconds();
    let solver = engine.reference();
    for contact in Vec::from_iter(solver.contacts()) {
        let axis = contact
            .normal
            .cross(DVec3::new(0.3, 0.8, 0.5))
            .normalize_or(DVec3::X);
        let tilted = DQuat::from_axis_angle(axis, TILT) * contact.normal;
        let impulse = (tilted - contact.normal) * contact.force * seconds;
        // A pair whose other body has just been removed is passed over.
        _ = solver.apply_impulse_at(contact.body, impulse, contact.point);
        if let BodyRef::Own(other) = contact.other {
            _ = solver.apply_impulse_at(other, -impulse, contact.point);
        }
    }
}

fn imprecise(step: f64) -> Rig {
    rig()
        .map_shapes(blunt)
        .map_body(|desc| desc.inertia = desc.effective_inertia().ok())
        .after_step(tilt_normals)
        .with_capacity(200)
        .with_fixed_step(step)
        .declaring(RIGID.union(CONTACTS).union(STATIC).union(KINEMATIC))
}

#[test]
fn imprecise_engine_at_30_hz() {
    assert_conformant(Suite::new(imprecise(1.0 / 30.0)));
}

/// The checks that measure at a first contact, or balance a body on a point.
#[test]
fn imprecise_engine_has_its_shapes_at_1000_hz() {
    let filters = [
        "hull_is_where",
        "inner_and_repeated",
        "capsule_stands",
        "sphere_has",
        "UNIT-4",
    ];
    let suite = Suite::new(imprecise(0.001));
    let report = filters
        .into_iter()
        .fold(suite, Suite::filter)
        .run()
        .unwrap();
    assert!(report.is_success(), "\n{}", complaints(&report));
}

#[test]
#[ignore = "takes minutes unless it is built with --release"]
fn imprecise_engine_at_240_hz() {
    assert_conformant(Suite::new(imprecise(1.0 / 240.0)));
}

#[test]
#[ignore = "takes minutes unless it is built with --release"]
fn imprecise_engine_at_1000_hz() {
    assert_conformant(Suite::new(imprecise(0.001)));
}
