//! The kit's own kinematics and dynamics of a model, in world axes.
//!
//! Inverse dynamics is the recursive Newton-Euler algorithm, for a fixed base. It ignores damping,
//! friction, ranges and mimics.

use ubot_physics_api::ext::{JointKind, Model, ModelState};
use ubot_physics_api::{BodyState, DMat3, DQuat, DVec3, Pose};

/// The motion of a link's origin.
#[derive(Clone, Copy)]
struct Motion {
    axes: DMat3,
    position: DVec3,
    velocity: DVec3,
    spin: DVec3,
    acceleration: DVec3,
    spin_rate: DVec3,
}

/// The outward pass. The root accelerates by `lift`, and the joints by `accelerations`.
fn motions(model: &Model, state: &ModelState, accelerations: &[f64], lift: DVec3) -> Vec<Motion> {
    let mut motions = vec![Motion {
        axes: DMat3::from_quat(state.pose.rotation.normalize()),
        position: state.pose.position,
        velocity: state.linear_velocity,
        spin: state.angular_velocity,
        acceleration: lift,
        spin_rate: DVec3::ZERO,
    }];
    for (index, joint) in model.joints.iter().enumerate() {
        let parent = motions[joint.parent];
        let (q, v, a) = (
            state.positions[index],
            state.velocities[index],
            accelerations[index],
        );
        let mut axes = parent.axes * DMat3::from_quat(joint.origin.rotation.normalize());
        let mut arm = parent.axes * joint.origin.position;
        let axis = (axes * joint.axis).normalize();
        let (turn, slide) = match joint.kind {
            JointKind::Hinge => (axis, DVec3::ZERO),
            _ => (DVec3::ZERO, axis),
        };
        if joint.kind == JointKind::Hinge {
            axes = DMat3::from_axis_angle(axis, q) * axes;
        }
        arm += slide * q;
        let spin = parent.spin;
        motions.push(Motion {
            axes,
            position: parent.position + arm,
            velocity: parent.velocity + spin.cross(arm) + slide * v,
            spin: spin + turn * v,
            acceleration: parent.acceleration_at(arm) + slide * a + 2.0 * spin.cross(slide * v),
            spin_rate: parent.spin_rate + turn * a + spin.cross(turn * v),
        });
    }
    motions
}

impl Motion {
    fn acceleration_at(&self, arm: DVec3) -> DVec3 {
        self.acceleration + self.spin_rate.cross(arm) + self.spin.cross(self.spin.cross(arm))
    }
}

/// Forward kinematics.
pub(crate) fn link_states(model: &Model, state: &ModelState) -> Vec<BodyState> {
    let none = vec![0.0; model.joints.len()];
    let state_of = |it: Motion| {
        let pose = Pose::new(it.position, DQuat::from_mat3(&it.axes).normalize());
        BodyState::new(pose, it.velocity, it.spin)
    };
    motions(model, state, &none, DVec3::ZERO)
        .into_iter()
        .map(state_of)
        .collect()
}

/// Inverse dynamics: the efforts that give the joints these accelerations.
fn efforts(model: &Model, state: &ModelState, accelerations: &[f64], gravity: DVec3) -> Vec<f64> {
    let motions = motions(model, state, accelerations, -gravity);
    // For each link, the force on its subtree and the torque about its origin.
    let (mut forces, mut torques) = (Vec::new(), Vec::new());
    for (link, motion) in model.links.iter().zip(&motions) {
        let center = motion.axes * link.inertia.center_of_mass;
        let tensor = motion.axes * link.inertia.tensor * motion.axes.transpose();
        let force = link.mass * motion.acceleration_at(center);
        let euler = tensor * motion.spin_rate + motion.spin.cross(tensor * motion.spin);
        forces.push(force);
        torques.push(euler + center.cross(force));
    }
    let mut efforts = vec![0.0; model.joints.len()];
    for (index, joint) in model.joints.iter().enumerate().rev() {
        let (child, force, torque) = (motions[index + 1], forces[index + 1], torques[index + 1]);
        let load = if joint.kind == JointKind::Hinge {
            torque
        } else {
            force
        };
        efforts[index] = load.dot(child.axes * joint.axis) + joint.armature * accelerations[index];
        forces[joint.parent] += force;
        torques[joint.parent] +=
            torque + (child.position - motions[joint.parent].position).cross(force);
    }
    efforts
}

fn at_rest(model: &Model, state: &ModelState) -> ModelState {
    ModelState::new(model)
        .with_pose(state.pose)
        .with_positions(state.positions.clone())
}

/// The efforts that hold the model still at the state's positions.
pub(crate) fn gravity_efforts(model: &Model, state: &ModelState, gravity: DVec3) -> Vec<f64> {
    efforts(
        model,
        &at_rest(model, state),
        &vec![0.0; model.joints.len()],
        gravity,
    )
}

/// The joint-space inertia matrix: column i is the effort for a unit acceleration of joint i.
pub(crate) fn mass_matrix(model: &Model, state: &ModelState) -> Vec<Vec<f64>> {
    let (count, still) = (model.joints.len(), at_rest(model, state));
    let column = |index: usize| {
        let mut unit = vec![0.0; count];
        unit[index] = 1.0;
        efforts(model, &still, &unit, DVec3::ZERO)
    };
    (0..count).map(column).collect()
}

/// Forward dynamics: solves M a = applied - bias.
pub(crate) fn accelerations(
    model: &Model,
    state: &ModelState,
    applied: &[f64],
    gravity: DVec3,
) -> Vec<f64> {
    let count = model.joints.len();
    let bias = efforts(model, state, &vec![0.0; count], gravity);
    let mut unknowns: Vec<f64> = applied
        .iter()
        .zip(bias)
        .map(|(effort, bias)| effort - bias)
        .collect();
    // Gaussian elimination, which needs no pivoting for a positive definite matrix.
    let mut rows = mass_matrix(model, state);
    for pivot in 0..count {
        let (upper, lower) = rows.split_at_mut(pivot + 1);
        for (offset, row) in lower.iter_mut().enumerate() {
            let factor = row[pivot] / upper[pivot][pivot];
            row.iter_mut()
                .zip(&upper[pivot])
                .for_each(|(entry, above)| *entry -= factor * above);
            unknowns[pivot + 1 + offset] -= factor * unknowns[pivot];
        }
    }
    for row in (0..count).rev() {
        let known: f64 = (row + 1..count)
            .map(|column| rows[row][column] * unknowns[column])
            .sum();
        unknowns[row] = (unknowns[row] - known) / rows[row][row];
    }
    unknowns
}

/// The mass, and the position and velocity of the centre of mass, of one link.
pub(crate) struct Particle {
    pub(crate) mass: f64,
    pub(crate) position: DVec3,
    pub(crate) velocity: DVec3,
}

pub(crate) fn particles(model: &Model, links: &[BodyState]) -> Vec<Particle> {
    let mut particles = Vec::new();
    for (link, state) in model.links.iter().zip(links) {
        let arm = state.pose.rotation * link.inertia.center_of_mass;
        particles.push(Particle {
            mass: link.mass,
            position: state.pose.position + arm,
            velocity: state.linear_velocity + state.angular_velocity.cross(arm),
        });
    }
    particles
}

/// The whole model as one particle.
pub(crate) fn center_of_mass(model: &Model, links: &[BodyState]) -> Particle {
    let particles = particles(model, links);
    let mass: f64 = particles.iter().map(|it| it.mass).sum();
    Particle {
        mass,
        position: particles
            .iter()
            .map(|it| it.position * (it.mass / mass))
            .sum(),
        velocity: particles
            .iter()
            .map(|it| it.velocity * (it.mass / mass))
            .sum(),
    }
}

/// Kinetic plus potential energy.
pub(crate) fn energy(model: &Model, links: &[BodyState], gravity: DVec3) -> f64 {
    let mut energy = 0.0;
    for ((link, state), it) in model.links.iter().zip(links).zip(particles(model, links)) {
        let spin = state.pose.rotation.inverse() * state.angular_velocity;
        energy += 0.5 * spin.dot(link.inertia.tensor * spin);
        energy += it.mass * (0.5 * it.velocity.length_squared() - gravity.dot(it.position));
    }
    energy
}
