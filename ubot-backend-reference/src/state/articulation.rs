//! An instance of a model, in reduced coordinates. Its links are bodies that follow its joints.

use std::sync::Arc;

use ubot_physics_api::{
    BodyState, DVec3,
    ext::{Drive, JointKind, JointState, Model, ModelState},
};

use super::Body;
use crate::dynamics::{LinkGeometry, Spatial, Tree};

/// The root link's body holds the base's state.
#[derive(Clone, Debug)]
pub(crate) struct Articulation {
    pub(crate) model: Arc<Model>,
    /// The slot of each link's body.
    pub(crate) links: Arc<[u32]>,
    /// Its mass matrix and Jacobians at the links' present poses. Those that end a step begin the next.
    pub(crate) tree: Tree,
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
    /// What the drive gave in the last solve, and in the present step so far.
    pub(crate) solved_impulse: f64,
    pub(crate) drive_impulse: f64,
    /// The last efforts of its friction, its two limits and its mimic row, for warm starting.
    pub(crate) warm_start: [f64; 4],
}

impl Articulation {
    pub(super) fn new(model: Arc<Model>, links: Arc<[u32]>, is_floating: bool) -> Self {
        Self {
            tree: Tree::new(&model.joints, is_floating),
            joints: vec![Joint::default(); model.joints.len()],
            model,
            links,
            elapsed: 0.0,
        }
    }

    /// Brings the tree up to date, after the links have moved. `body_of` returns a link's body.
    #[inline]
    pub(crate) fn update_tree<'a>(&mut self, body_of: impl Fn(usize) -> &'a Body) {
        let origin = body_of(0).center;
        for link in 0..self.links.len() {
            let body = body_of(link);
            let axis = link.checked_sub(1).map_or_else(Spatial::default, |joint| {
                let joint = &self.model.joints[joint];
                let direction = body.pose.rotation * joint.axis;
                match joint.kind {
                    JointKind::Slide => Spatial::new(DVec3::ZERO, direction),
                    _ => Spatial::new(direction, (body.pose.position - origin).cross(direction)),
                }
            });
            let geometry = LinkGeometry {
                axis,
                mass: body.mass.kilograms,
                center: body.center - origin,
                tensor: body.inertia(),
            };
            self.tree.set_link(link, &geometry);
        }
        self.tree.update_mass_matrix();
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
    #[inline]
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
        let per_second = self.elapsed.recip();
        let state = move |joint: &Joint| {
            JointState::new(joint.position, joint.velocity)
                .with_effort(joint.drive_impulse * per_second)
        };
        (self.elapsed > 0.0).then(|| self.joints.iter().map(state))
    }
}
