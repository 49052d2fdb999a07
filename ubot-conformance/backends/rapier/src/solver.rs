//! The core contract on Rapier. The extensions' traits are implemented in `ext/`.

use std::collections::{BTreeMap, HashMap};

use rapier3d::prelude::{
    ActiveHooks, Collider, ColliderHandle, FrictionModel, ImpulseJointHandle, PhysicsWorld,
    RigidBodyBuilder, RigidBodyHandle,
};
use slab::Slab;
use ubot_physics_api::ext::{self, BodyRef, SnapshotGuard, Wrench};
use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, DVec3, Geometry, KinematicTracker, Pose,
    SceneBody, SceneBodyKind, SceneId, SceneReport, SceneUpdate, Solver, StepInfo, WorldDesc,
};

use crate::articulation::Articulation;
use crate::convert;
use crate::disabled_pairs::DisabledPairs;

/// Rapier puts a body to sleep after 0.5 s without displacement, and counts a step before it moves
/// the body. With a longer step, a body that was just thrown would sleep in mid-air (CALL-5).
const LONGEST_STEP_WITH_SLEEP: f64 = 0.2;

pub(crate) struct RapierSolver {
    pub(crate) world: PhysicsWorld,
    pub(crate) step_seconds: f64,
    sleeping: bool,
    has_stepped: bool,
    /// Indexed by [`BodyHandle`].
    pub(crate) own: Slab<OwnBody>,
    /// Indexed by [`ext::ModelHandle`].
    pub(crate) models: Slab<Articulation>,
    /// Indexed by [`ext::ConstraintHandle`].
    pub(crate) constraints: Slab<ImpulseJointHandle>,
    /// The fixed body that stands for the world in constraints.
    pub(crate) ground: Option<RigidBodyHandle>,
    /// A static collider needs no rigid body in Rapier.
    pub(crate) statics: HashMap<SceneId, Vec<ColliderHandle>>,
    pub(crate) kinematics: KinematicTracker<RigidBodyHandle>,
    /// Only those that are not zero.
    pub(crate) wrenches: BTreeMap<BodyHandle, Wrench>,
    pub(crate) disabled_pairs: DisabledPairs,
    pub(crate) snapshots: SnapshotGuard,
}

/// An own body or a link.
#[derive(Clone, Copy)]
pub(crate) struct OwnBody {
    pub(crate) body: RigidBodyHandle,
    /// The contract's origin, in the frame of Rapier's body.
    pub(crate) origin: DVec3,
    pub(crate) link: Option<LinkId>,
}

#[derive(Clone, Copy)]
pub(crate) struct LinkId {
    pub(crate) model: usize,
    pub(crate) index: usize,
}

impl Solver for RapierSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        // All that can fail comes first, so that a refusal changes nothing (CALL-2).
        desc.validate()?;
        let is_mesh = |geometry: &_| matches!(geometry, &Geometry::TriangleMesh { .. });
        if desc.shapes.is_empty() || desc.shapes.iter().any(|shape| is_mesh(&shape.geometry)) {
            return Err(BackendError::new(
                "a body needs a shape, and cannot have a triangle mesh",
            ));
        }
        let handle = BodyHandle(self.own.vacant_key().try_into()?);
        let colliders = convert::colliders(&desc.shapes, Pose::IDENTITY, &desc.material)?;
        let inertia = desc.effective_inertia()?;

        // Rapier keeps the velocity of the centre of mass, the contract that of the origin (UNIT-3).
        let pose = desc.transform.to_pose();
        let velocity = pose.center_of_mass_velocity(
            inertia.center_of_mass,
            desc.linear_velocity,
            desc.angular_velocity,
        );
        let body = RigidBodyBuilder::dynamic()
            .pose(convert::to_rapier(pose))
            .linvel(velocity.as_vec3())
            .angvel(desc.angular_velocity.as_vec3())
            .additional_mass_properties(convert::mass_properties(desc.mass, &inertia))
            .can_sleep(self.sleeping);
        let body = self.insert_body(body, colliders, BodyRef::Own(handle));
        self.own.insert(OwnBody {
            body,
            origin: DVec3::ZERO,
            link: None,
        });
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        match self.own.get(handle.0 as usize).map(|own| own.link) {
            Some(Some(_)) => {
                return Err(BackendError::new("a link is removed only with its model"));
            }
            Some(None) => self.remove_own_body(handle),
            None => {}
        }
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        self.kinematics.step(step);
        for (motion, &body) in self
            .kinematics
            .iter()
            .filter(|(motion, _)| !motion.is_idle())
        {
            let body = &mut self.world.bodies[body];
            if motion.jumped {
                body.set_position(convert::to_rapier(motion.start), true);
            }
            body.set_next_kinematic_position(convert::to_rapier(motion.end));
        }
        self.apply_wrenches();
        self.world.step_with_events(&self.disabled_pairs, &());
        self.has_stepped = true;
        for (_, model) in &mut self.models {
            model.read_state(&self.world)?;
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let own = self
            .own
            .get(handle.0 as usize)
            .filter(|_| self.has_stepped)?;
        if let Some(link) = own.link {
            return Some(self.models[link.model].link_states[link.index].clone());
        }
        let body = &self.world.bodies[own.body];
        let (pose, spin) = (
            convert::from_rapier(body.position()),
            body.angvel().as_dvec3(),
        );
        let velocity = pose.origin_velocity(
            body.local_center_of_mass().as_dvec3(),
            body.linvel().as_dvec3(),
            spin,
        );
        Some(BodyState::new(pose, velocity, spin))
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let mut report = SceneReport::default();
        for &id in &update.removed {
            self.remove_scene_body(id);
        }
        for body in &update.added {
            // One body that cannot be built does not fail the update (SCENE-10).
            if let Err(error) = self.add_scene_body(body, update.sim_time) {
                report.skip(body.id, error);
            }
        }
        // A new collider wakes nothing, not even a body that it lands in (SCENE-11).
        if !update.added.is_empty() {
            self.wake_own_bodies();
        }
        self.kinematics.set_poses(update);
        Ok(report)
    }

    fn ext_body_inputs(&mut self) -> Option<&mut dyn ext::BodyInputs> {
        Some(self)
    }

    fn ext_rays(&mut self) -> Option<&mut dyn ext::Rays> {
        Some(self)
    }

    fn ext_contact_reports(&mut self) -> Option<&mut dyn ext::ContactReports> {
        Some(self)
    }

    fn ext_pair_filter(&mut self) -> Option<&mut dyn ext::PairFilter> {
        Some(self)
    }

    fn ext_snapshots(&mut self) -> Option<&mut dyn ext::Snapshots> {
        Some(self)
    }

    fn ext_models(&mut self) -> Option<&mut dyn ext::Models> {
        Some(self)
    }

    fn ext_constraints(&mut self) -> Option<&mut dyn ext::Constraints> {
        Some(self)
    }
}

impl RapierSolver {
    pub(crate) fn new(desc: &WorldDesc) -> Result<Self, BackendError> {
        desc.validate()?;
        let step_seconds = desc.requested_step_seconds()?.unwrap_or(1.0 / 60.0);
        let mut world = PhysicsWorld::new();
        world.gravity = desc.gravity.as_vec3();
        world.integration_parameters.dt = step_seconds as f32;
        if !desc.settings.parse("simplified_friction")?.unwrap_or(false) {
            world.integration_parameters.friction_model = FrictionModel::Coulomb;
        }
        Ok(Self {
            world,
            step_seconds,
            sleeping: desc.settings.parse("sleeping")?.unwrap_or(true)
                && step_seconds <= LONGEST_STEP_WITH_SLEEP,
            has_stepped: false,
            own: Slab::new(),
            models: Slab::new(),
            constraints: Slab::new(),
            ground: None,
            statics: HashMap::new(),
            kinematics: KinematicTracker::new(step_seconds),
            wrenches: BTreeMap::new(),
            disabled_pairs: DisabledPairs::default(),
            snapshots: SnapshotGuard::new(),
        })
    }

    pub(crate) fn own_body(&self, handle: BodyHandle) -> Result<OwnBody, BackendError> {
        let body = self.own.get(handle.0 as usize).copied();
        body.ok_or_else(|| BackendError::new(format!("no body has the handle {}", handle.0)))
    }

    /// Rapier applies forces at the centre of mass, whose offset turns with the body (INPUT-1).
    fn apply_wrenches(&mut self) {
        for (handle, wrench) in &self.wrenches {
            let own = self.own[handle.0 as usize];
            let body = &mut self.world.bodies[own.body];
            let offset = *body.rotation() * (body.local_center_of_mass() - own.origin.as_vec3());
            body.reset_forces(true);
            body.reset_torques(true);
            body.add_force(wrench.force.as_vec3(), true);
            body.add_torque(wrench.torque_about(offset.as_dvec3()).as_vec3(), true);
        }
    }

    /// Inserts a body with its colliders.
    pub(crate) fn insert_body(
        &mut self,
        body: RigidBodyBuilder,
        colliders: Vec<Collider>,
        owner: BodyRef,
    ) -> RigidBodyHandle {
        let body = self.world.insert_body(body);
        for mut collider in colliders {
            collider.user_data = convert::user_data(owner);
            self.world.insert_collider(collider, Some(body));
        }
        // Rapier would wait for the next step, and a state read before it needs the centre of mass.
        self.world.bodies[body].recompute_mass_properties_from_colliders(&self.world.colliders);
        self.snapshots.invalidate();
        body
    }

    /// `handle` is that of a live body or link.
    pub(crate) fn remove_own_body(&mut self, handle: BodyHandle) {
        self.world
            .remove_body(self.own.remove(handle.0 as usize).body);
        // Rapier removes the body's joints with it.
        self.constraints
            .retain(|_, &mut joint| self.world.impulse_joints.contains(joint));
        self.wrenches.remove(&handle);
        self.forget(BodyRef::Own(handle));
    }

    pub(crate) fn wake_own_bodies(&mut self) {
        for (_, own) in &self.own {
            self.world.wake_up(own.body, true);
        }
    }

    /// Makes the narrow phase decide anew in each step whether the body's pairs collide. That costs
    /// time, so only bodies with a filter or a constraint ask for it.
    pub(crate) fn disable_contact_recycling(&mut self, body: RigidBodyHandle) {
        for &collider in self.world.bodies[body].colliders() {
            self.world.colliders[collider].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
        }
    }

    /// Drops what the extensions hold about a removed body (EXT-2, SNAPSHOT-2).
    fn forget(&mut self, body: BodyRef) {
        self.disabled_pairs.forget(body);
        self.snapshots.invalidate();
    }

    fn add_scene_body(&mut self, body: &SceneBody, sim_time: f64) -> Result<(), BackendError> {
        body.validate()?;
        self.remove_scene_body(body.id);
        if body.kind == SceneBodyKind::Kinematic {
            let colliders = convert::colliders(&body.shapes, Pose::IDENTITY, &body.material)?;
            let parent =
                RigidBodyBuilder::kinematic_position_based().pose(convert::to_rapier(body.pose));
            let parent = self.insert_body(parent, colliders, BodyRef::Scene(body.id));
            self.kinematics.insert(body.id, body.pose, sim_time, parent);
        } else {
            let colliders = convert::colliders(&body.shapes, body.pose, &body.material)?;
            // `collect` would keep the colliders' far larger allocation for the handles.
            let mut handles = Vec::with_capacity(colliders.len());
            for mut collider in colliders {
                collider.user_data = convert::user_data(BodyRef::Scene(body.id));
                handles.push(self.world.insert_collider(collider, None));
            }
            self.statics.insert(body.id, handles);
            self.snapshots.invalidate();
        }
        Ok(())
    }

    fn remove_scene_body(&mut self, id: SceneId) {
        if let Some(body) = self.kinematics.remove(id) {
            self.world.remove_body(body);
        } else if let Some(colliders) = self.statics.remove(&id) {
            for collider in colliders {
                self.world.remove_collider(collider);
            }
        } else {
            return;
        }
        self.forget(BodyRef::Scene(id));
    }
}
