//! A robot with the size and mass of an ANYmal C, which squats and rises on a floor.

use std::sync::Arc;

use ubot_physics_api::ext::{Base, Drive, Model, ModelDesc};
use ubot_physics_api::glam::DVec2;
use ubot_physics_api::{BodyState, DVec3, Pose, Shape};

use super::links::{at, hinge, instance, limb, link};
use super::setup::{Setup, grid_point, largest, scaled, side_for};
use crate::bench::Figure;

pub(super) const LINKS: usize = 13;
pub(super) const FOOT_RADIUS: f64 = 0.03;
/// The length of a thigh, and of a shank to its foot's centre, in metres.
const SEGMENT: f64 = 0.3;
/// The thighs' first angle from the vertical, and how much a squat adds, in radians.
const STANCE: f64 = 0.5;
const SQUAT: f64 = 0.4;
/// The signs of each hip's X and Y.
const CORNERS: [[f64; 2]; 4] = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(5000, 500.0, judge);
    let (model, count) = (Arc::new(model()), scaled(1, scale));
    let side = side_for(count);
    setup.add_ground(DVec2::splat(side as f64 + 4.0));
    let spots = (0..count).map(|index| Pose::from_position(grid_point(index, side, 2.0)));
    setup.robots = spots.map(|spot| standing(&model, spot)).collect();
    setup.control = Some(control);
    setup
}

pub(super) fn model() -> Model {
    let trunk = Shape::cuboid(DVec3::new(0.42, 0.14, 0.1));
    let mut model = Model::new("quadruped", link("base", 26.0, &[trunk]));
    let down = SEGMENT * DVec3::NEG_Z;
    for (leg, [x, y]) in CORNERS.into_iter().enumerate() {
        let (hip, out) = (model.links.len(), DVec3::new(0.06 * x, 0.19 * y, 0.0));
        let shank = [limb(0.02, 0.8 * down), at(down, Shape::sphere(FOOT_RADIUS))];
        for (part, parent, origin, axis, mass, shapes) in [
            (
                "hip",
                0,
                DVec3::new(0.3 * x, 0.1 * y, 0.0),
                DVec3::X,
                2.8,
                &[limb(0.05, out)][..],
            ),
            ("thigh", hip, out, DVec3::Y, 3.1, &[limb(0.04, down)]),
            ("shank", hip + 1, down, DVec3::Y, 0.6, &shank),
        ] {
            let name = format!("{part} {leg}");
            model = model.with_child(
                hinge(&name, parent, origin, axis, 80.0),
                link(&name, mass, shapes),
            );
        }
    }
    model
}

/// The joints' positions that keep each foot under its hip. All knees point inwards.
fn legs(angle: f64) -> [f64; LINKS - 1] {
    std::array::from_fn(|joint| CORNERS[joint / 3][0] * angle * [0.0, 1.0, -2.0][joint % 3])
}

/// A robot whose feet touch the XY plane of `ground`.
pub(super) fn standing(model: &Arc<Model>, ground: Pose) -> ModelDesc {
    let height = 2.0 * SEGMENT * STANCE.cos() + FOOT_RADIUS;
    let pose = ground * Pose::from_position(height * DVec3::Z);
    instance(model, Base::Floating, pose, &legs(STANCE))
}

/// One squat takes 1.6 s.
pub(super) fn control(seconds: f64, drives: &mut [Drive]) {
    let depth = 0.5 * (1.0 - (std::f64::consts::TAU * seconds / 1.6).cos());
    for (drive, target) in drives.iter_mut().zip(legs(STANCE + SQUAT * depth)) {
        *drive = Drive::to_position(target, 400.0, 10.0);
    }
}

/// The pose of each foot's centre, from one robot's links.
pub(super) fn feet(links: &[BodyState]) -> impl Iterator<Item = Pose> {
    let shanks = links.iter().skip(3).step_by(3);
    shanks.map(|shank| shank.pose * Pose::from_position(SEGMENT * DVec3::NEG_Z))
}

fn judge(setup: &Setup, states: &[BodyState], _seconds: f64) -> Vec<Figure> {
    let first = setup.first_link_states();
    let all_feet = |states| <[_]>::chunks(states, LINKS).flat_map(feet);
    // A foot that rolls by an angle moves by that times its radius, and has not slipped.
    let slips = all_feet(states).zip(all_feet(&first)).map(|(now, then)| {
        let turn = (now.rotation * then.rotation.inverse()).to_scaled_axis();
        let rolled = turn.cross(FOOT_RADIUS * DVec3::Z);
        (now.position - then.position - rolled).truncate().length()
    });
    let depths = all_feet(states).map(|foot| (FOOT_RADIUS - foot.position.z).abs());
    vec![
        Figure::new("slip", 1e3 * largest(slips), 10.0, "mm"),
        Figure::new("depth", 1e3 * largest(depths), 5.0, "mm"),
    ]
}
