//! A model's state in joint coordinates, and forward kinematics.

use glam::DVec3;

use super::{joint::JointKind, model::Model};
use crate::types::{
    body::BodyState,
    pose::Pose,
    validate::{InvalidInput, finite, require},
};

/// The pose and velocity of a model's root link, and the position and velocity of each joint.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ModelState {
    /// The pose of the root link's origin, in the world.
    pub pose: Pose,
    /// The velocity of the root link's origin, in m/s and world axes.
    pub linear_velocity: DVec3,
    /// The root link's angular velocity, in rad/s and world axes.
    pub angular_velocity: DVec3,
    /// One for each joint, in radians or metres.
    pub positions: Vec<f64>,
    /// One for each joint, in rad/s or m/s.
    pub velocities: Vec<f64>,
}

impl ModelState {
    /// The model at rest at the origin, with each joint at the point of its range nearest to 0.
    pub fn new(model: &Model) -> Self {
        let nearest_zero = |[lower, upper]: [f64; 2]| 0.0_f64.max(lower).min(upper);
        let ranges = model.joints.iter().map(|joint| joint.range);
        Self {
            positions: ranges
                .map(|range| range.map_or(0.0, nearest_zero))
                .collect(),
            velocities: vec![0.0; model.joints.len()],
            ..Self::default()
        }
    }

    setters! {
        with_pose => pose: Pose,
        with_linear_velocity => linear_velocity: DVec3,
        with_angular_velocity => angular_velocity: DVec3,
        with_positions => positions: impl Into<Vec<f64>>,
        with_velocities => velocities: impl Into<Vec<f64>>,
    }

    /// Checks the pose, that every number is finite, and that there are as many velocities as
    /// positions. A position may lie outside its joint's range.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.pose.validate()?;
        finite("the linear velocity", self.linear_velocity)?;
        finite("the angular velocity", self.angular_velocity)?;
        require!(
            self.positions.len() == self.velocities.len(),
            "the state has {} positions, but {} velocities",
            self.positions.len(),
            self.velocities.len()
        );
        for (joint, (position, velocity)) in self.positions.iter().zip(&self.velocities).enumerate()
        {
            require!(
                position.is_finite() && velocity.is_finite(),
                "joint {joint}: the position and velocity must be finite, but are {position:?} and \
                 {velocity:?}"
            );
        }
        Ok(())
    }

    /// Checks what [`validate`](Self::validate) does, and that the state has the model's number of
    /// joints.
    pub fn validate_for(&self, model: &Model) -> Result<(), InvalidInput> {
        require!(
            self.positions.len() == model.joints.len(),
            "the state has {} positions, but the model has {} joints",
            self.positions.len(),
            model.joints.len()
        );
        self.validate()
    }
}

impl Model {
    /// Forward kinematics: replaces the contents of `out` with the state of each link's origin.
    ///
    /// Every joint is where `state` puts it, whatever its range or mimic. Nothing is allocated once
    /// `out` has the capacity.
    ///
    /// # Errors
    ///
    /// The model is not a tree, or the state is not legal for it. `out` is then unchanged.
    pub fn link_states(
        &self,
        state: &ModelState,
        out: &mut Vec<BodyState>,
    ) -> Result<(), InvalidInput> {
        self.validate_tree()?;
        state.validate_for(self)?;
        out.clear();
        out.push(BodyState::new(
            state.pose,
            state.linear_velocity,
            state.angular_velocity,
        ));
        for (index, joint) in self.joints.iter().enumerate() {
            let parent = &out[joint.parent];
            let mut pose = parent.pose * joint.child_pose(state.positions[index]);
            // Errors of length that are legal in one joint would add up along a chain.
            pose.rotation = pose.rotation.normalize();

            // The parent's motion at the child's origin, v + ω × r, and then the joint's own.
            let mut angular = parent.angular_velocity;
            let mut linear =
                parent.linear_velocity + angular.cross(pose.position - parent.pose.position);
            let relative = pose.rotation * joint.axis * state.velocities[index];
            match joint.kind {
                JointKind::Hinge => angular += relative,
                JointKind::Slide => linear += relative,
            }
            out.push(BodyState::new(pose, linear, angular));
        }
        Ok(())
    }
}
