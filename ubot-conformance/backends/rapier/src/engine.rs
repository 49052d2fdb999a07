//! Rapier's world: its parameters, its step, and adding and removing rigid bodies.

use std::num::NonZeroU8;

use rapier3d::prelude::{
    ActiveHooks, Collider, FrictionModel, ImpulseJointHandle, PhysicsWorld, RigidBodyBuilder,
    RigidBodyHandle,
};
use slab::Slab;
use ubot_physics_api::ext::{BodyRef, SnapshotGuard};
use ubot_physics_api::{BackendError, BodyDesc, BodyHandle, DVec3, Geometry, Pose, WorldDesc};

use crate::body::OwnBody;
use crate::convert;
use crate::disabled_pairs::DisabledPairs;

/// Rapier puts a body to sleep after 0.5 s without displacement, and counts a step before it moves
/// the body. With a longer step, a body that was just thrown would sleep in mid-air (CALL-5).
const LONGEST_STEP_WITH_SLEEP: f64 = 0.2;

pub(crate) struct Engine {
    pub(crate) world: PhysicsWorld,
    pub(crate) step_seconds: f64,
    sleeping: bool,
    /// Indexed by `ConstraintHandle`.
    pub(crate) constraints: Slab<ImpulseJointHandle>,
    /// The fixed body that stands for the world in constraints.
    pub(crate) ground: Option<RigidBodyHandle>,
    pub(crate) disabled_pairs: DisabledPairs,
    pub(crate) snapshots: SnapshotGuard,
}

impl Engine {
    pub(crate) fn new(desc: &WorldDesc, step_seconds: f64) -> Result<Self, BackendError> {
        let settings = &desc.settings;
        let mut world = PhysicsWorld::new();
        world.gravity = desc.gravity.as_vec3();
        let parameters = &mut world.integration_parameters;
        parameters.dt = step_seconds as f32;
        if let Some(substeps) = settings.parse::<NonZeroU8>("substeps")? {
            parameters.num_solver_iterations = substeps.get().into();
        }
        if let Some(iterations) = settings.parse::<NonZeroU8>("iterations")? {
            parameters.num_internal_pgs_iterations = iterations.get().into();
        }
        if !settings.parse("simplified_friction")?.unwrap_or(false) {
            parameters.friction_model = FrictionModel::Coulomb;
        }
        Ok(Self {
            world,
            step_seconds,
            sleeping: settings.parse("sleeping")?.unwrap_or(true)
                && step_seconds <= LONGEST_STEP_WITH_SLEEP,
            constraints: Slab::new(),
            ground: None,
            disabled_pairs: DisabledPairs::default(),
            snapshots: SnapshotGuard::new(),
        })
    }

    pub(crate) fn step(&mut self) {
        self.world.step_with_events(&self.disabled_pairs, &());
    }

    /// `desc` is legal.
    pub(crate) fn add_body(
        &mut self,
        desc: &BodyDesc,
        handle: BodyHandle,
    ) -> Result<OwnBody, BackendError> {
        // All that can fail comes first, so that a refusal changes nothing (CALL-2).
        let is_mesh = |geometry: &_| matches!(geometry, &Geometry::TriangleMesh { .. });
        if desc.shapes.is_empty() || desc.shapes.iter().any(|shape| is_mesh(&shape.geometry)) {
            return Err(BackendError::new(
                "a body needs a shape, and cannot have a triangle mesh",
            ));
        }
        let colliders = convert::colliders(&desc.shapes, Pose::IDENTITY, &desc.material)?;
        let inertia = desc.effective_inertia()?;

        // Rapier takes the velocity of the centre of mass, the contract gives the origin's (UNIT-3).
        let (pose, spin) = (desc.transform.to_pose(), desc.angular_velocity);
        let velocity =
            pose.center_of_mass_velocity(inertia.center_of_mass, desc.linear_velocity, spin);
        let body = RigidBodyBuilder::dynamic()
            .pose(convert::to_rapier(pose))
            .linvel(velocity.as_vec3())
            .angvel(spin.as_vec3())
            .additional_mass_properties(convert::mass_properties(desc.mass, &inertia))
            .can_sleep(self.sleeping);
        Ok(OwnBody {
            body: self.insert_body(body, colliders, BodyRef::Own(handle)),
            origin: DVec3::ZERO,
            link: None,
        })
    }

    /// Removes a body or a link.
    pub(crate) fn remove_body(&mut self, own: OwnBody, handle: BodyHandle) {
        self.world.remove_body(own.body);
        // Rapier removes the body's joints with it.
        self.constraints
            .retain(|_, &mut joint| self.world.impulse_joints.contains(joint));
        self.forget(BodyRef::Own(handle));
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
        // Rapier would wait for the next step, and a state set before it needs the centre of mass.
        self.world.bodies[body].recompute_mass_properties_from_colliders(&self.world.colliders);
        self.snapshots.invalidate();
        body
    }

    /// Makes the narrow phase decide anew in each step whether the body's pairs collide. That costs
    /// time, so only bodies with a filter or a constraint ask for it.
    pub(crate) fn disable_contact_recycling(&mut self, body: RigidBodyHandle) {
        for &collider in self.world.bodies[body].colliders() {
            self.world.colliders[collider].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
        }
    }

    /// Drops what the extensions hold about a removed body (EXT-2, SNAPSHOT-2).
    pub(crate) fn forget(&mut self, body: BodyRef) {
        self.disabled_pairs.forget(body);
        self.snapshots.invalidate();
    }
}
