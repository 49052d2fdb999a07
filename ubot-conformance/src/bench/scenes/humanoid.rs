//! A robot with the size and mass of a Talos, which stands on a floor and swings its arms.

use std::sync::Arc;

use ubot_physics_api::ext::{Base, Drive, Model};
use ubot_physics_api::glam::DVec2;
use ubot_physics_api::{BodyState, DVec3, Pose, Shape};

use super::links::{at, hinge, instance, limb, link};
use super::setup::{Setup, grid_point, largest, scaled, side_for};
use crate::bench::Figure;

/// A hinge and its link, on the robot's right side.
struct Segment {
    axis: DVec3,
    /// The way to the next joint, in metres.
    next: [f64; 3],
    mass: f64,
    /// The greatest effort in N·m. The drive reaches it at an error of 1/20 rad.
    effort: f64,
    /// Its position, and the amplitude of its swing, in radians.
    posture: [f64; 2],
}

const fn segment(
    axis: DVec3,
    next: [f64; 3],
    mass: f64,
    effort: f64,
    posture: [f64; 2],
) -> Segment {
    Segment {
        axis,
        next,
        mass,
        effort,
        posture,
    }
}

const BEND: f64 = 0.3;
#[rustfmt::skip]
const LEG: [Segment; 6] = [
    segment(DVec3::Z, [0.0, 0.0, -0.05], 1.8, 100.0, [0.0, 0.0]),
    segment(DVec3::X, [0.0, 0.0, -0.05], 1.5, 160.0, [0.0, 0.0]),
    segment(DVec3::Y, [0.0, 0.0, -0.35], 6.2, 160.0, [-BEND, 0.0]),
    segment(DVec3::Y, [0.0, 0.0, -0.35], 3.8, 300.0, [2.0 * BEND, 0.0]),
    segment(DVec3::Y, [0.0, 0.0, -0.04], 1.3, 160.0, [-BEND, 0.0]),
    segment(DVec3::X, [0.0, 0.0, -0.07], 1.6, 100.0, [0.0, 0.0]),
];
#[rustfmt::skip]
const TORSO: [Segment; 2] = [
    segment(DVec3::Z, [0.0, 0.0, 0.07], 3.0, 200.0, [0.0, 0.1]),
    segment(DVec3::Y, [0.0, 0.0, 0.32], 17.6, 200.0, [0.0, 0.0]),
];
#[rustfmt::skip]
const ARM: [Segment; 7] = [
    segment(DVec3::Y, [0.0, 0.13, 0.0], 2.7, 45.0, [0.0, 0.6]),
    segment(DVec3::X, [0.0, 0.0, -0.1], 2.4, 45.0, [0.2, 0.0]),
    segment(DVec3::Z, [0.0, 0.0, -0.17], 2.2, 18.0, [0.0, 0.2]),
    segment(DVec3::Y, [0.0, 0.0, -0.13], 0.9, 18.0, [-0.5, 0.3]),
    segment(DVec3::Z, [0.0, 0.0, -0.13], 1.9, 7.0, [0.0, 0.4]),
    segment(DVec3::X, [0.0, 0.0, -0.04], 0.4, 7.0, [0.0, 0.2]),
    segment(DVec3::Y, [0.0, 0.0, -0.15], 1.3, 7.0, [0.0, 0.2]),
];
#[rustfmt::skip]
const HEAD: [Segment; 2] = [
    segment(DVec3::Y, [0.0, 0.0, 0.05], 0.7, 8.0, [0.0, 0.0]),
    segment(DVec3::Z, [0.0, 0.0, 0.12], 1.4, 4.0, [0.0, 0.3]),
];
/// A name, a parent link, the first joint's origin, a side, and the segments.
type Chain = (&'static str, usize, [f64; 3], f64, &'static [Segment]);
#[rustfmt::skip]
const CHAINS: [Chain; 6] = [
    ("right leg", 0, [0.0, 0.085, -0.15], 1.0, &LEG),
    ("left leg", 0, [0.0, 0.085, -0.15], -1.0, &LEG),
    ("torso", 0, [0.0, 0.0, 0.07], 1.0, &TORSO),
    ("right arm", CHEST, [0.0, 0.16, 0.23], 1.0, &ARM),
    ("left arm", CHEST, [0.0, 0.16, 0.23], -1.0, &ARM),
    ("head", CHEST, [0.0, 0.0, 0.35], 1.0, &HEAD),
];
const FEET: [usize; 2] = [6, 12];
const CHEST: usize = 14;
const LINKS: usize = 31;
/// A foot's half extents, and its centre in its link's frame.
const FOOT: DVec3 = DVec3::new(0.105, 0.065, 0.02);
const FOOT_CENTER: DVec3 = DVec3::new(0.0, 0.0, -0.05);

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(2500, 500.0, judge);
    let (model, count) = (Arc::new(model()), scaled(1, scale));
    let side = side_for(count);
    setup.add_ground(DVec2::splat(side as f64 + 4.0));
    let mut drives = [Drive::new(); LINKS - 1];
    control(0.0, &mut drives);
    let (start, height) = (drives.map(|drive| drive.position), 0.36 + 0.7 * BEND.cos());
    for index in 0..count {
        let pose = Pose::from_position(grid_point(index, side, 2.0) + height * DVec3::Z);
        setup
            .robots
            .push(instance(&model, Base::Floating, pose, &start));
    }
    setup.control = Some(control);
    setup
}

fn model() -> Model {
    let pelvis = Shape::cuboid(DVec3::new(0.1, 0.16, 0.1));
    let mut model = Model::new("humanoid", link("pelvis", 15.4, &[pelvis]));
    for (chain, mut parent, mut origin, side, segments) in CHAINS {
        let mirror = DVec3::new(1.0, side, 1.0);
        for (index, segment) in segments.iter().enumerate() {
            let (name, next) = (
                format!("{chain} {index}"),
                mirror * DVec3::from(segment.next),
            );
            // The mirror image of a turn about X or Z is the opposite turn.
            let axis = segment.axis * mirror * side;
            let joint = hinge(
                &name,
                parent,
                mirror * DVec3::from(origin),
                axis,
                segment.effort,
            );
            (parent, origin) = (model.links.len(), segment.next);
            let shape = match parent {
                CHEST => at(0.5 * next, Shape::cuboid(DVec3::new(0.12, 0.16, 0.16))),
                _ if FEET.contains(&parent) => at(FOOT_CENTER, Shape::cuboid(FOOT)),
                _ => limb(0.05, next),
            };
            model = model.with_child(joint, link(&name, segment.mass, &[shape]));
        }
    }
    model
}

/// The arms swing against each other, once in 1.6 s, and reach their full swing after 1 s.
fn control(seconds: f64, drives: &mut [Drive]) {
    let swing = (std::f64::consts::TAU * seconds / 1.6).sin() * seconds.min(1.0);
    let mut drives = drives.iter_mut();
    for (.., side, segments) in CHAINS {
        for (segment, drive) in segments.iter().zip(&mut drives) {
            let ([rest, amplitude], effort) = (segment.posture, segment.effort);
            *drive =
                Drive::to_position(rest + side * amplitude * swing, 20.0 * effort, 0.5 * effort);
        }
    }
}

/// The corners of the soles.
fn soles(states: &[BodyState]) -> impl Iterator<Item = DVec3> {
    let feet = states
        .chunks(LINKS)
        .flat_map(|links| FEET.map(|foot| links[foot].pose));
    let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
    feet.flat_map(move |foot| {
        corners.map(|[x, y]| foot.transform_point(FOOT_CENTER + FOOT * DVec3::new(x, y, -1.0)))
    })
}

fn judge(setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    let first = setup.first_link_states();
    let moves = soles(states).zip(soles(&first));
    let slips = moves.map(|(now, then)| (now - then).truncate().length());
    let depths = soles(states).map(|corner| corner.z.abs());
    vec![
        Figure::new("slip", 1e3 * largest(slips), 10.0, "mm"),
        Figure::new("depth", 1e3 * largest(depths), 5.0, "mm"),
    ]
}
