//! One instance of a model, as a multibody of Rapier's.
//!
//! Each joint frees the X axis of its frames. Each link's body has its frame at the centre of mass:
//! Rapier takes a floating root's velocity for that of both its frame and its centre of mass.

use std::cell::RefCell;
use std::sync::Arc;

use rapier3d::prelude::{
    GenericJoint, JointAxesMask, JointAxis, MotorModel, Multibody, MultibodyDofCoupling,
    MultibodyIndex, PhysicsWorld, RigidBodyHandle,
};
use ubot_physics_api::ext::{Base, Drive, Joint, JointKind, Model, ModelState};
use ubot_physics_api::{BackendError, BodyHandle, BodyState, DQuat, DVec3, Pose};

use crate::convert;

/// A target velocity that no joint reaches, so that its motor always applies its maximum effort.
const UNREACHABLE_VELOCITY: f64 = 1e9;

#[derive(Clone)]
pub(crate) struct Articulation {
    pub(crate) model: Arc<Model>,
    pub(crate) base: Base,
    pub(crate) links: Vec<BodyHandle>,
    bodies: Vec<RigidBodyHandle>,
    pub(crate) state: ModelState,
    /// They follow from `state`, and are empty from a step until a link is read.
    link_states: RefCell<Vec<BodyState>>,
}

fn free_axis(joint: &Joint) -> JointAxis {
    match joint.kind {
        JointKind::Hinge => JointAxis::AngX,
        _ => JointAxis::LinX,
    }
}

impl Articulation {
    /// Joins `bodies`, one for each link. Call [`set_state`](Self::set_state) next.
    pub(crate) fn new(
        world: &mut PhysicsWorld,
        model: Arc<Model>,
        base: Base,
        links: Vec<BodyHandle>,
        bodies: Vec<RigidBodyHandle>,
    ) -> Self {
        let from_center =
            |link: usize| Pose::from_position(-model.links[link].inertia.center_of_mass);
        for (index, joint) in model.joints.iter().enumerate() {
            let axis = Pose::new(
                DVec3::ZERO,
                DQuat::from_rotation_arc(DVec3::X, joint.axis.normalize()),
            );
            let free = free_axis(joint);
            let mut data =
                GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES.difference(free.into()));
            data.local_frame1 = convert::to_rapier(from_center(joint.parent) * joint.origin * axis);
            data.local_frame2 = convert::to_rapier(from_center(index + 1) * axis);
            data.set_contacts_enabled(false);
            if let Some(range) = joint.range {
                data.set_limits(free, range.map(|limit| limit as f32));
            }
            world.insert_multibody_joint(bodies[joint.parent], bodies[index + 1], data);
        }
        let articulation = Self {
            state: ModelState::new(&model),
            model,
            base,
            links,
            bodies,
            link_states: RefCell::default(),
        };
        if let Some(index) = articulation.index(world) {
            let multibody = world.multibody_joints.get_multibody_mut(index).expect(LIVE);
            // This also gives a fixed root its number of degrees of freedom, which is 0.
            multibody.forward_kinematics(&world.bodies, true);
            articulation.configure(multibody);
        }
        articulation
    }

    /// A model of one link is an ordinary body, and has no multibody.
    fn index(&self, world: &PhysicsWorld) -> Option<MultibodyIndex> {
        let root = world.multibody_joints.rigid_body_link(self.bodies[0])?;
        Some(root.multibody)
    }

    /// The index of the first joint among the multibody's degrees of freedom.
    fn first_dof(&self) -> usize {
        if self.base == Base::Fixed { 0 } else { 6 }
    }

    fn configure(&self, multibody: &mut Multibody) {
        multibody.set_self_contacts_enabled(self.model.self_collision);
        // By default every rotation has a damping of 0.1, a floating root's too (JOINT-3).
        multibody.damping_mut().fill(0.0);
        for (index, joint) in self.model.joints.iter().enumerate() {
            let dof = self.first_dof() + index;
            multibody.damping_mut()[dof] = joint.damping as f32;
            multibody.frictions_mut()[dof] = joint.friction as f32;
            multibody.armature_mut()[dof] = joint.armature as f32;
            if let Some(mimic) = joint.mimic {
                multibody.add_dof_coupling(MultibodyDofCoupling {
                    link1: mimic.leader + 1,
                    dof1: 0,
                    axis1: free_axis(&self.model.joints[mimic.leader]) as usize,
                    link2: index + 1,
                    dof2: 0,
                    axis2: free_axis(joint) as usize,
                    coeff: mimic.multiplier as f32,
                    offset: mimic.offset as f32,
                });
            }
        }
    }

    /// `state` is valid for the model.
    pub(crate) fn set_state(
        &mut self,
        world: &mut PhysicsWorld,
        state: &ModelState,
    ) -> Result<(), BackendError> {
        self.state.clone_from(state);
        if self.base == Base::Fixed {
            (self.state.linear_velocity, self.state.angular_velocity) = (DVec3::ZERO, DVec3::ZERO);
        }
        let link_states = self.link_states.get_mut();
        self.model.link_states(&self.state, link_states)?;
        for ((link, state), &body) in self.model.links.iter().zip(&*link_states).zip(&self.bodies) {
            let center = link.inertia.center_of_mass;
            let velocity = state.pose.center_of_mass_velocity(
                center,
                state.linear_velocity,
                state.angular_velocity,
            );
            let body = &mut world.bodies[body];
            body.set_position(
                convert::to_rapier(state.pose * Pose::from_position(center)),
                true,
            );
            body.set_linvel(velocity.as_vec3(), true);
            body.set_angvel(state.angular_velocity.as_vec3(), true);
        }
        let Some(index) = self.index(world) else {
            return Ok(());
        };
        let multibody = world.multibody_joints.get_multibody_mut(index).expect(LIVE);
        let links = multibody.links_mut().skip(1);
        for ((link, joint), &position) in links.zip(&self.model.joints).zip(&state.positions) {
            // A joint's coordinate can only be displaced. Through 0, that is free of rounding.
            let old = link.joint.coords()[free_axis(joint) as usize];
            link.joint.apply_displacement(&[-old]);
            link.joint.apply_displacement(&[position as f32]);
        }
        let root = &world.bodies[self.bodies[0]];
        let of_root = [root.linvel().to_array(), root.angvel().to_array()];
        let of_root = of_root.into_iter().flatten().take(self.first_dof());
        let velocities = of_root.chain(state.velocities.iter().map(|&it| it as f32));
        for (dof, velocity) in multibody
            .generalized_velocity_mut()
            .iter_mut()
            .zip(velocities)
        {
            *dof = velocity;
        }
        Ok(())
    }

    /// Call it after each step.
    pub(crate) fn read_state(&mut self, world: &PhysicsWorld) -> Result<(), BackendError> {
        let root = &world.bodies[self.bodies[0]];
        let (mut linear, mut angular) = (root.linvel(), root.angvel());
        if let Some(index) = self.index(world) {
            let multibody = world.multibody_joints.get_multibody(index).expect(LIVE);
            let velocities = multibody.generalized_velocity();
            for (index, link) in multibody.links().skip(1).enumerate() {
                let axis = free_axis(&self.model.joints[index]) as usize;
                self.state.positions[index] = link.joint.coords()[axis].into();
                self.state.velocities[index] = velocities[self.first_dof() + index].into();
            }
            if self.base == Base::Floating {
                linear = [0, 1, 2].map(|dof| velocities[dof]).into();
                angular = [3, 4, 5].map(|dof| velocities[dof]).into();
            }
        }
        if self.base == Base::Floating {
            let center = self.model.links[0].inertia.center_of_mass;
            let pose = convert::from_rapier(root.position()) * Pose::from_position(-center);
            self.state.pose = pose;
            self.state.angular_velocity = angular.as_dvec3();
            self.state.linear_velocity =
                pose.origin_velocity(center, linear.as_dvec3(), angular.as_dvec3());
        }
        self.link_states.get_mut().clear();
        Ok(self.state.validate()?)
    }

    /// By forward kinematics, since Rapier's own velocities of the links are a substep old (MODEL-3).
    pub(crate) fn link_state(&self, link: usize) -> Option<BodyState> {
        let mut states = self.link_states.borrow_mut();
        if states.is_empty() {
            self.model.link_states(&self.state, &mut states).ok()?;
        }
        Some(states[link].clone())
    }

    /// There is one valid drive for each joint.
    pub(crate) fn set_drives(&self, world: &mut PhysicsWorld, drives: &[Drive]) {
        let Some(index) = self.index(world) else {
            return;
        };
        let multibody = world.multibody_joints.get_multibody_mut(index).expect(LIVE);
        let links = multibody.links_mut().skip(1);
        for ((link, joint), drive) in links.zip(&self.model.joints).zip(drives) {
            set_motor(&mut link.joint.data, joint, drive);
        }
    }
}

const LIVE: &str = "a link's multibody exists";

/// Rapier's motor has no feed-forward effort, and its limit covers the motor alone (DRIVE-3).
fn set_motor(data: &mut GenericJoint, joint: &Joint, drive: &Drive) {
    let axis = free_axis(joint);
    let cap = joint
        .max_effort
        .unwrap_or(f64::INFINITY)
        .min(f32::MAX.into());
    let Drive {
        effort,
        stiffness,
        damping,
        ..
    } = *drive;
    let motor = &mut data.motors[axis as usize];
    motor.model = MotorModel::ForceBased;
    (motor.stiffness, motor.damping, motor.max_force) =
        (stiffness as f32, damping as f32, cap as f32);
    (motor.target_pos, motor.target_vel) = (0.0, 0.0);
    if stiffness > 0.0 {
        // Rapier would also multiply a target velocity by the stiffness and the substep.
        motor.target_pos =
            (drive.position + (effort + damping * drive.velocity) / stiffness) as f32;
    } else if damping > 0.0 {
        motor.target_vel = drive.fold_effort().velocity as f32;
    } else {
        motor.target_vel = UNREACHABLE_VELOCITY.copysign(effort) as f32;
        motor.max_force = effort.abs().min(cap) as f32;
    }
    data.motor_axes.set(
        axis.into(),
        stiffness > 0.0 || damping > 0.0 || effort != 0.0,
    );
}
