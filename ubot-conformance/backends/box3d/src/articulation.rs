//! One instance of a model, as free bodies that Box3D's joints hold together.

use std::f64::consts::PI;
use std::sync::Arc;

use boxddd::{BodyId, JointId, JointTuning, PrismaticJointDef, RevoluteJointDef, World};
use ubot_physics_api::ext::{
    Base, Drive, Joint, JointKind, JointState, Model, ModelState, TurnCounter,
};
use ubot_physics_api::{BackendError, BodyHandle, BodyState, DQuat, DVec3, Pose};

use crate::body::OwnBody;
use crate::convert::to_local;
use crate::hinge::Hinge;
use crate::motor::Motor;

/// As stiff as Box3D allows: it limits the frequency to a quarter of the substep rate.
pub(crate) const RIGID: JointTuning = JointTuning {
    hertz: 1e4,
    damping_ratio: 2.0,
};

pub(crate) struct Articulation {
    pub(crate) model: Arc<Model>,
    base: Base,
    pub(crate) links: Vec<BodyHandle>,
    bodies: Vec<OwnBody>,
    joints: Vec<EngineJoint>,
    /// As Box3D has them. Each call through `boxddd` looks its id up, so they are read only once.
    pub(crate) link_states: Vec<BodyState>,
    pub(crate) states: Vec<JointState>,
    pub(crate) drives: Vec<Drive>,
}

struct EngineJoint {
    id: JointId,
    /// A slide has none.
    hinge: Option<Hinge>,
}

fn create_joint(
    world: &mut World,
    joint: &Joint,
    parent: BodyId,
    child: BodyId,
) -> Result<EngineJoint, BackendError> {
    // Box3D's hinge is about its frames' Z, and its slide along their X.
    let is_hinge = joint.kind == JointKind::Hinge;
    let free_axis = if is_hinge { DVec3::Z } else { DVec3::X };
    let axis = Pose::new(
        DVec3::ZERO,
        DQuat::from_rotation_arc(free_axis, joint.axis.normalize()),
    );
    let (on_parent, on_child) = (to_local(joint.origin * axis), to_local(axis));
    let [lower, upper] = joint.range.unwrap_or_default().map(|limit| limit as f32);
    macro_rules! def {
        ($type:ident) => {
            $type::new(parent, child)
                .local_frame_a(on_parent)
                .local_frame_b(on_child)
                .constraint_tuning(RIGID)
                .limit(joint.range.is_some(), lower, upper)
                .motor(true, 0.0, 0.0)
        };
    }
    let id = match is_hinge {
        true => world.create_revolute_joint(def!(RevoluteJointDef))?,
        false => world.create_prismatic_joint(def!(PrismaticJointDef))?,
    };
    let hinge = is_hinge.then(|| Hinge::new(id, on_parent, on_child));
    Ok(EngineJoint { id, hinge })
}

impl Articulation {
    /// Joins `bodies`, one for each link. Call [`set_state`](Self::set_state) next.
    pub(crate) fn new(
        world: &mut World,
        model: Arc<Model>,
        base: Base,
        links: Vec<BodyHandle>,
        bodies: Vec<OwnBody>,
    ) -> Result<Self, BackendError> {
        let joints = model.joints.iter().zip(&bodies[1..]);
        let joints = joints
            .map(|(joint, child)| create_joint(world, joint, bodies[joint.parent].id, child.id));
        Ok(Self {
            joints: joints.collect::<Result<_, _>>()?,
            states: vec![JointState::default(); model.joints.len()],
            drives: vec![Drive::new(); model.joints.len()],
            model,
            base,
            links,
            bodies,
            link_states: Vec::new(),
        })
    }

    pub(crate) fn set_state(
        &mut self,
        world: &mut World,
        state: &ModelState,
    ) -> Result<(), BackendError> {
        let mut state = state.clone();
        if self.base == Base::Fixed {
            (state.linear_velocity, state.angular_velocity) = (DVec3::ZERO, DVec3::ZERO);
        }
        self.model.link_states(&state, &mut self.link_states)?;
        for (body, link) in self.bodies.iter().zip(&self.link_states) {
            body.set_state(world, link)?;
        }
        for (index, joint) in self.states.iter_mut().enumerate() {
            *joint = JointState::new(state.positions[index], state.velocities[index]);
        }
        Ok(())
    }

    /// Sets each motor for the next `seconds`.
    pub(crate) fn apply_drives(
        &mut self,
        world: &mut World,
        seconds: f64,
    ) -> Result<(), BackendError> {
        for (index, joint) in self.model.joints.iter().enumerate() {
            let EngineJoint { id, ref mut hinge } = self.joints[index];
            let motor = Motor::new(joint, &self.drives[index], self.states[index], seconds);
            if let Some(hinge) = hinge {
                let rotation = |link: usize| self.link_states[link].pose.rotation;
                hinge.align_frames(world, rotation(joint.parent), rotation(index + 1))?;
                world.set_revolute_joint_motor_speed(id, motor.speed)?;
                world.set_revolute_joint_max_motor_torque(id, motor.max_effort)?;
            } else {
                world.set_prismatic_joint_motor_speed(id, motor.speed)?;
                world.set_prismatic_joint_max_motor_force(id, motor.max_effort)?;
            }
        }
        Ok(())
    }

    /// Measures the joints between their links, `seconds` after the last time.
    pub(crate) fn read_state(&mut self, world: &World, seconds: f64) -> Result<(), BackendError> {
        for (state, body) in self.link_states.iter_mut().zip(&self.bodies) {
            *state = body.state(world)?;
        }
        for (index, joint) in self.model.joints.iter().enumerate() {
            let (parent, child) = (
                &self.link_states[joint.parent],
                &self.link_states[index + 1],
            );
            let travel = (parent.pose * joint.origin).inverse() * child.pose;
            let axis = child.pose.rotation * joint.axis;
            let state = &mut self.states[index];
            if joint.kind == JointKind::Hinge {
                state.velocity = axis.dot(child.angular_velocity - parent.angular_velocity);
                let half_angle = joint
                    .axis
                    .dot(travel.rotation.xyz())
                    .atan2(travel.rotation.w);
                let expected = (state.velocity * seconds).clamp(-PI, PI);
                state.position =
                    TurnCounter::new(state.position).update(2.0 * half_angle, expected);
            } else {
                let arm = child.pose.position - parent.pose.position;
                let carried = parent.linear_velocity + parent.angular_velocity.cross(arm);
                state.velocity = axis.dot(child.linear_velocity - carried);
                state.position = joint.axis.dot(travel.position);
            }
        }
        Ok(())
    }
}
