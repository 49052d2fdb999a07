//! An arm with the lengths and masses of a Franka Panda, which follows a path and touches nothing.

use std::sync::Arc;

use ubot_physics_api::ext::{Base, Drive, Joint, JointKind, Model, ModelDesc, ModelState};
use ubot_physics_api::{BodyState, DVec3, Pose, Shape};

use super::links::{at, hinge, instance, limb, link};
use super::setup::{Setup, grid_point, largest, scaled, side_for};
use crate::bench::Figure;
use crate::dynamics::{accelerations, link_states};

const HERTZ: f64 = 1000.0;
/// For each hinge: its axis, the way to the next joint, the link's mass and the greatest effort.
const HINGES: [(DVec3, [f64; 3], f64, f64); 7] = [
    (DVec3::Z, [0.0, 0.0, 0.133], 4.97, 87.0),
    (DVec3::Y, [0.0, 0.0, 0.19], 0.65, 87.0),
    (DVec3::Z, [0.0825, 0.0, 0.126], 3.23, 87.0),
    (DVec3::NEG_Y, [-0.0825, 0.0, 0.125], 3.59, 87.0),
    (DVec3::Z, [0.0, 0.0, 0.259], 1.23, 12.0),
    (DVec3::NEG_Y, [0.088, 0.0, -0.03], 1.67, 12.0),
    (DVec3::NEG_Z, [0.0, 0.0, -0.135], 1.47, 12.0),
];
/// For each joint, the fingers last: its first position, how far it swings, and its stiffness.
const PATH: [[f64; 3]; 9] = [
    [0.0, 1.2, 3000.0],
    [-0.5, 0.7, 3000.0],
    [0.0, -0.8, 2000.0],
    [-2.2, 0.9, 2000.0],
    [0.0, 1.0, 300.0],
    [1.6, 0.8, 300.0],
    [0.8, -1.5, 100.0],
    [0.01, 0.02, 500.0],
    [0.01, 0.02, 500.0],
];
/// A drive's damping over its stiffness, in seconds.
const DAMPING_TIME: f64 = 0.05;
/// After this long, in seconds, the drives have damped an error to under 1e-8 of itself.
const MEMORY: f64 = 1.0;

pub(super) fn setup(scale: f64) -> Setup {
    let mut setup = Setup::new(20_000, HERTZ, judge);
    let (model, count) = (Arc::new(model()), scaled(1, scale));
    for index in 0..count {
        let pose = Pose::from_position(grid_point(index, side_for(count), 3.0));
        let start = PATH.map(|[first, ..]| first);
        setup
            .robots
            .push(instance(&model, Base::Fixed, pose, &start));
    }
    setup.control = Some(control);
    setup
}

fn model() -> Model {
    let mut origin = 0.2 * DVec3::Z;
    let mut model = Model::new("arm", link("base", 0.63, &[limb(0.07, origin)]));
    for (parent, (axis, next, mass, effort)) in HINGES.into_iter().enumerate() {
        let name = format!("link {}", parent + 1);
        let joint = hinge(&name, parent, origin, axis, effort);
        origin = next.into();
        model = model.with_child(joint, link(&name, mass, &[limb(0.06, origin)]));
    }
    for (name, axis) in [("right finger", DVec3::Y), ("left finger", DVec3::NEG_Y)] {
        let joint = Joint::new(name, JointKind::Slide, HINGES.len(), axis)
            .with_origin(Pose::from_position(origin - 0.06 * DVec3::Z))
            .with_range([0.0, 0.04])
            .with_max_effort(70.0);
        let pad = at(0.005 * axis, Shape::cuboid(DVec3::new(0.01, 0.005, 0.025)));
        model = model.with_child(joint, link(name, 0.1, &[pad]));
    }
    model
}

/// Each joint swings out and back, once in 3 s.
fn control(seconds: f64, drives: &mut [Drive]) {
    let rate = std::f64::consts::TAU / 3.0;
    let (sin, cos) = (rate * seconds).sin_cos();
    for (drive, [first, swing, stiffness]) in drives.iter_mut().zip(PATH) {
        let target = first + swing * 0.5 * (1.0 - cos);
        *drive = Drive::to_position(target, stiffness, DAMPING_TIME * stiffness)
            .with_velocity(swing * 0.5 * rate * sin);
    }
}

/// The accurate solution: the kit's own dynamics under the same held drives, by Runge-Kutta 4.
pub(super) fn solution(robot: &ModelDesc, gravity: DVec3, seconds: f64) -> ModelState {
    const SUBSTEPS: usize = 4;
    let (model, h) = (&robot.model, 1.0 / HERTZ / SUBSTEPS as f64);
    let last = (seconds * HERTZ).round() as u64;
    let first = last.saturating_sub((MEMORY * HERTZ) as u64);
    let (mut state, mut drives) = (robot.state.clone(), [Drive::new(); PATH.len()]);
    control(first as f64 / HERTZ, &mut drives);
    state.positions = drives.map(|drive| drive.position).into();
    state.velocities = drives.map(|drive| drive.velocity).into();
    for step in first..last {
        control(step as f64 / HERTZ, &mut drives);
        let slope = |state: &ModelState| {
            let effort = |(index, joint): (usize, &Joint)| {
                let cap = joint.max_effort.unwrap_or(f64::INFINITY);
                let wanted =
                    drives[index].effort_at(state.positions[index], state.velocities[index]);
                wanted.clamp(-cap, cap)
            };
            let efforts: Vec<f64> = model.joints.iter().enumerate().map(effort).collect();
            [
                state.velocities.clone(),
                accelerations(model, state, &efforts, gravity),
            ]
        };
        for _ in 0..SUBSTEPS {
            let (start, mut probe) = (state.clone(), state.clone());
            for (weight, next) in [(1.0, 0.5), (2.0, 0.5), (2.0, 1.0), (1.0, 0.0)] {
                let slope = slope(&probe);
                state = advanced(state, &slope, weight * h / 6.0);
                probe = advanced(start.clone(), &slope, next * h);
            }
        }
    }
    state
}

fn advanced(mut state: ModelState, slope: &[Vec<f64>; 2], seconds: f64) -> ModelState {
    let values = state.positions.iter_mut().chain(&mut state.velocities);
    for (value, rate) in values.zip(slope.iter().flatten()) {
        *value += rate * seconds;
    }
    state
}

fn judge(setup: &Setup, states: &[BodyState], seconds: f64) -> Vec<Figure> {
    let first = &setup.robots[0];
    let expected = link_states(&first.model, &solution(first, setup.gravity, seconds));
    let arms = setup.robots.iter().zip(states.chunks(expected.len()));
    let errors = arms.flat_map(|(robot, links)| {
        let shift = robot.state.pose.position - first.state.pose.position;
        let pairs = links.iter().zip(&expected);
        pairs.map(move |(link, right)| link.pose.position.distance(right.pose.position + shift))
    });
    vec![Figure::new(
        "position error",
        1e3 * largest(errors),
        2.0,
        "mm",
    )]
}
