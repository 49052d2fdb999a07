//! An instance of a model, in reduced coordinates. Its links are bodies that follow its joints.

use std::sync::Arc;

use ubot_physics_api::{
    BodyState,
    ext::{Drive, JointKind, JointState, Model, ModelState},
};

use super::Body;

/// The root link's body holds the base's state.
#[derive(Clone, Debug)]
pub(crate) struct Articulation {
    pub(crate) model: Arc<Model>,
    /// The slot of each link's body.
    pub(crate) links: Arc<[u32]>,
    /// The links but the root, each after all below it, and each subtree in one run.
    pub(crate) order: Arc<[usize]>,
    /// Joint `i` moves link `i + 1`.
    pub(crate) joints: Vec<Joint>,
    /// The time over which the joints' drive impulses are summed, in seconds.
    pub(crate) elapsed: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Joint {
    pub(crate) position: f64,
    pub(crate) velocity: f64,
    pub(crate) drive: Drive,
    /// The last solve's result, and the displacement that the present substep's split impulse adds.
    pub(crate) change: f64,
    pub(crate) correction: f64,
    /// What the drive has given in the present step.
    pub(crate) drive_impulse: f64,
    /// The last efforts of its friction, its two limits and its mimic row, for warm starting.
    pub(crate) warm_start: [f64; 4],
}

impl Articulation {
    pub(super) fn new(model: Arc<Model>, links: Arc<[u32]>) -> Self {
        let mut children = vec![Vec::new(); links.len()];
        for (index, joint) in model.joints.iter().enumerate() {
            children[joint.parent].push(index + 1);
        }
        let (mut order, mut stack) = (Vec::new(), children[0].clone());
        while let Some(link) = stack.pop() {
            order.push(link);
            stack.extend(&children[link]);
        }
        order.reverse();
        let joints = vec![Joint::default(); model.joints.len()];
        Self {
            model,
            links,
            order: order.into(),
            joints,
            elapsed: 0.0,
        }
    }

    pub(super) fn set_joints(&mut self, state: &ModelState) {
        for (index, joint) in self.joints.iter_mut().enumerate() {
            (joint.position, joint.velocity) = (state.positions[index], state.velocities[index]);
            joint.warm_start = [0.0; 4];
        }
    }

    pub(super) fn stop(&mut self) {
        self.joints
            .iter_mut()
            .for_each(|joint| joint.velocity = 0.0);
    }

    pub(crate) fn clear_totals(&mut self) {
        self.joints
            .iter_mut()
            .for_each(|joint| joint.drive_impulse = 0.0);
        self.elapsed = 0.0;
    }

    /// The sum of the magnitudes of what the drives would give now.
    pub(crate) fn sum_of_efforts(&self) -> f64 {
        let efforts = self
            .joints
            .iter()
            .zip(&self.model.joints)
            .map(|(state, joint)| {
                let effort = state.drive.effort_at(state.position, state.velocity).abs();
                effort.min(joint.max_effort.unwrap_or(f64::INFINITY))
            });
        efforts.sum()
    }

    /// Forward kinematics: the state of the link that joint `index` moves.
    pub(crate) fn child_state(&self, index: usize, parent: &Body) -> BodyState {
        let (joint, state) = (&self.model.joints[index], &self.joints[index]);
        let mut pose = parent.pose * joint.child_pose(state.position);
        pose.rotation = pose.rotation.normalize();
        let linear = parent.velocity + parent.angular_velocity.cross(pose.position - parent.center);
        let relative = pose.rotation * joint.axis * state.velocity;
        match joint.kind {
            JointKind::Slide => BodyState::new(pose, linear + relative, parent.angular_velocity),
            _ => BodyState::new(pose, linear, parent.angular_velocity + relative),
        }
    }

    /// The joints' states, or `None` before the first step.
    pub(crate) fn joint_states(&self) -> Option<impl ExactSizeIterator<Item = JointState>> {
        let state = |joint: &Joint| {
            JointState::new(joint.position, joint.velocity)
                .with_effort(joint.drive_impulse / self.elapsed)
        };
        (self.elapsed > 0.0).then(|| self.joints.iter().map(state))
    }
}
