//! The models that the checks use. None has a shape unless it says so.

use ubot_physics_api::ext::{Base, Joint, JointKind, Link, Model, ModelDesc, ModelState};
use ubot_physics_api::{DMat3, DQuat, DVec3, Inertia, Pose};

use crate::lab::props::{self, SPOT};

/// A link whose centre of mass is at its origin, with these principal moments.
pub(crate) fn link(mass: f64, moments: [f64; 3]) -> Link {
    let tensor = DMat3::from_diagonal(moments.into());
    Link::new("link", mass, Inertia::new(DVec3::ZERO, tensor))
}

/// A link of 2 kg with an inertia of 1 kg·m² about Z.
pub(crate) fn flywheel() -> Link {
    link(2.0, [0.6, 0.6, 1.0])
}

/// Adds a child, and names its joint by its index.
pub(crate) fn with_child(
    model: Model,
    kind: JointKind,
    parent: usize,
    axis: DVec3,
    child: Link,
) -> Model {
    let name = format!("joint_{}", model.joints.len());
    let child = child.with_name(format!("link_{}", model.links.len()));
    model.with_child(Joint::new(name, kind, parent, axis), child)
}

/// A root and one child.
pub(crate) fn pair(kind: JointKind, axis: DVec3, child: Link) -> Model {
    with_child(Model::new("pair", flywheel()), kind, 0, axis, child)
}

/// A [`flywheel`] on a hinge about Z, so that 1 N·m gives 1 rad/s².
pub(crate) fn disc() -> Model {
    pair(JointKind::Hinge, DVec3::Z, flywheel())
}

/// A link of 1 kg on a slide along X, so that 1 N gives 1 m/s².
pub(crate) fn slider() -> Model {
    pair(JointKind::Slide, DVec3::X, link(1.0, [0.2; 3]))
}

/// One joint of each kind, each with a unit inertia, and its name.
pub(crate) fn disc_and_slider() -> [(&'static str, Model); 2] {
    [("disc", disc()), ("slider", slider())]
}

/// `count` discs on one root.
pub(crate) fn discs(count: usize) -> Model {
    let add = |model, _| with_child(model, JointKind::Hinge, 0, DVec3::Z, flywheel());
    (0..count).fold(Model::new("discs", flywheel()), add)
}

/// Uniform rods of 1 m and these masses, hinged end to end about Y. They hang straight down at 0.
pub(crate) fn chain(masses: &[f64]) -> Model {
    let mut model = Model::new("chain", flywheel());
    for (index, &mass) in masses.iter().enumerate() {
        let mut rod = link(mass, [mass / 12.0, mass / 12.0, mass / 100.0]);
        rod.inertia.center_of_mass = -0.5 * DVec3::Z;
        model = with_child(model, JointKind::Hinge, index, DVec3::Y, rod);
        if index > 0 {
            model.joints[index].origin.position = -DVec3::Z;
        }
    }
    model
}

/// Two branches of two joints, listed breadth first. Its origins, axes, centres of mass and
/// principal axes are all askew.
pub(crate) fn tree() -> Model {
    let turn = |x, y, z| DQuat::from_scaled_axis(DVec3::new(x, y, z));
    let body = |mass: f64, center: [f64; 3], rotation| {
        let tensor = DMat3::from_diagonal(DVec3::new(0.10, 0.13, 0.17) * mass);
        let inertia = Inertia::new(center.into(), props::rotated_tensor(tensor, rotation));
        Link::new("link", mass, inertia)
    };
    let joints = [
        (
            JointKind::Hinge,
            0,
            [0.0, 0.6, 0.8],
            [0.4, 0.1, 0.0],
            turn(0.0, 0.0, 1.2),
        ),
        (
            JointKind::Slide,
            0,
            [0.8, 0.0, -0.6],
            [-0.3, 0.2, 0.1],
            turn(0.7, -0.5, 0.0),
        ),
        (
            JointKind::Slide,
            1,
            [0.0, -1.0, 0.0],
            [0.1, -0.2, 0.3],
            turn(-0.4, 0.0, 0.9),
        ),
        (
            JointKind::Hinge,
            2,
            [-0.6, 0.8, 0.0],
            [0.0, 0.3, -0.2],
            turn(0.3, 1.0, -0.6),
        ),
    ];
    let mut model = Model::new("tree", body(4.0, [0.1, -0.2, 0.15], turn(0.5, 0.2, -0.3)));
    for (index, (kind, parent, axis, position, rotation)) in joints.into_iter().enumerate() {
        let child = body(
            2.5 - 0.4 * index as f64,
            [0.15, 0.1, -0.1],
            rotation * rotation,
        );
        model = with_child(model, kind, parent, axis.into(), child);
        model.joints[index].origin = Pose::new(position.into(), rotation);
    }
    model
}

/// A state of the [`tree`] in which no two numbers are alike.
pub(crate) fn tree_in_motion() -> ModelState {
    ModelState::default()
        .with_pose(Pose::new(SPOT, props::askew()))
        .with_linear_velocity(DVec3::new(0.8, -0.5, 0.3))
        .with_angular_velocity(DVec3::new(1.0, -0.3, 0.5))
        .with_positions([0.7, -0.2, 0.3, -1.1])
        .with_velocities([-1.2, 0.4, -0.6, 0.9])
}

/// The model with its first joint changed.
pub(crate) fn with_joint(mut model: Model, change: impl FnOnce(Joint) -> Joint) -> Model {
    model.joints[0] = change(model.joints[0].clone());
    model
}

fn placed(model: Model, base: Base) -> ModelDesc {
    let mut desc = ModelDesc::new(model, base);
    desc.state.pose.position = SPOT;
    desc
}

/// At rest, with its root fixed at [`SPOT`].
pub(crate) fn fixed(model: Model) -> ModelDesc {
    placed(model, Base::Fixed)
}

/// At rest, with its root free at [`SPOT`].
pub(crate) fn floating(model: Model) -> ModelDesc {
    placed(model, Base::Floating)
}

/// Sets the joints' starting positions.
pub(crate) fn posed(mut desc: ModelDesc, positions: &[f64]) -> ModelDesc {
    desc.state.positions = positions.to_vec();
    desc
}

/// Sets the joints' starting velocities.
pub(crate) fn moving(mut desc: ModelDesc, velocities: &[f64]) -> ModelDesc {
    desc.state.velocities = velocities.to_vec();
    desc
}
