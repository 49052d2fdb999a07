//! The models that sequences add.

use ubot_physics_api::ext::{Base, Drive, Joint, JointKind, Link, Model, ModelDesc, ModelState};
use ubot_physics_api::{DMat3, DVec3, Inertia, Pose, Shape};

use super::sequence::{JointDrive, ModelShape, Triple};
use crate::lab::props::GRIPPY;

/// Each model has this many joints, and one link more.
pub(super) const JOINTS: usize = 2;

/// In N·m/rad and N·m·s/rad: critical for a disc, at 8 rad/s.
const SERVO_GAINS: [f64; 2] = [64.0, 16.0];
const MOTOR_GAIN: f64 = 8.0;

impl ModelShape {
    pub(super) fn desc(self, is_floating: bool, at: Triple) -> ModelDesc {
        let base = if is_floating {
            Base::Floating
        } else {
            Base::Fixed
        };
        let model = match self {
            Self::Discs => discs(),
            Self::Arm => arm(),
        };
        ModelDesc::new(model, base).with_state(state(at, [0.0; JOINTS], [0.0; JOINTS]))
    }
}

/// Upright, with the base at rest.
pub(super) fn state(at: Triple, positions: [f64; JOINTS], velocities: [f64; JOINTS]) -> ModelState {
    ModelState::default()
        .with_pose(Pose::from_position(at.into()))
        .with_positions(positions)
        .with_velocities(velocities)
}

fn link(name: &str) -> Link {
    let tensor = DMat3::from_diagonal(DVec3::new(0.6, 0.6, 1.0));
    Link::new(name, 4.0, Inertia::new(DVec3::ZERO, tensor))
}

/// Two discs of 1 kg·m² with no shapes, each hinged to the root about Z.
fn discs() -> Model {
    let hinge = |name| Joint::new(name, JointKind::Hinge, 0, DVec3::Z);
    Model::new("discs", link("root"))
        .with_child(hinge("first_hinge"), link("first"))
        .with_child(hinge("second_hinge"), link("second"))
}

/// A cube, a capsule on a hinge about Y, and a ball that slides along the capsule.
fn arm() -> Model {
    let part = |name, shape: Shape| link(name).with_shapes(shape).with_material(GRIPPY);
    let above = |height: f64| Pose::from_position(DVec3::Z * height);
    let shoulder = Joint::new("shoulder", JointKind::Hinge, 0, DVec3::Y);
    let wrist = Joint::new("wrist", JointKind::Slide, 1, DVec3::Z);
    Model::new("arm", part("root", Shape::cuboid(DVec3::splat(0.35))))
        .with_child(
            shoulder.with_origin(above(0.5)).with_range([-1.5, 1.5]),
            part("upper", Shape::capsule(0.12, 0.2)),
        )
        .with_child(
            wrist.with_origin(above(0.4)).with_range([-0.3, 0.3]),
            part("hand", Shape::sphere(0.15)),
        )
}

impl JointDrive {
    pub(super) fn drive(self) -> Drive {
        match self {
            Self::None => Drive::new(),
            Self::Position(target) => Drive::to_position(target, SERVO_GAINS[0], SERVO_GAINS[1]),
            Self::Velocity(target) => Drive::to_velocity(target, MOTOR_GAIN),
        }
    }
}
