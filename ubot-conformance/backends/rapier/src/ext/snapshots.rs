use std::collections::BTreeMap;

use rapier3d::prelude::{
    BroadPhaseBvh, CCDSolver, ColliderSet, ImpulseJointSet, IslandManager, MultibodyJointSet,
    NarrowPhase, PhysicsPipeline, RigidBodySet,
};
use slab::Slab;
use ubot_physics_api::ext::{Snapshot, Snapshots, Wrench};
use ubot_physics_api::{BackendError, BodyHandle};

use crate::articulation::Articulation;
use crate::disabled_pairs::DisabledPairs;
use crate::solver::RapierSolver;

/// The parts of Rapier's world that it serialises and the adapter uses. Shapes are shared.
#[derive(Clone)]
struct Saved {
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    models: Slab<Articulation>,
    wrenches: BTreeMap<BodyHandle, Wrench>,
    disabled_pairs: DisabledPairs,
}

impl Snapshots for RapierSolver {
    fn save(&mut self) -> Result<Snapshot, BackendError> {
        Ok(self.snapshots.seal(Saved {
            islands: self.world.islands.clone(),
            broad_phase: self.world.broad_phase.clone(),
            narrow_phase: self.world.narrow_phase.clone(),
            bodies: self.world.bodies.clone(),
            colliders: self.world.colliders.clone(),
            impulse_joints: self.world.impulse_joints.clone(),
            multibody_joints: self.world.multibody_joints.clone(),
            models: self.models.clone(),
            wrenches: self.wrenches.clone(),
            disabled_pairs: self.disabled_pairs.clone(),
        }))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
        let mut saved = self.snapshots.open::<Saved>(snapshot)?.clone();
        let world = &mut self.world;
        // Kinematic bodies follow the host, and stay where they are now.
        for (_, &body) in self.kinematics.iter() {
            let now = *world.bodies[body].position();
            if *saved.bodies[body].position() != now {
                saved.bodies[body].set_position(now, true);
            }
        }
        world.islands = saved.islands;
        world.broad_phase = saved.broad_phase;
        world.narrow_phase = saved.narrow_phase;
        world.bodies = saved.bodies;
        world.colliders = saved.colliders;
        world.impulse_joints = saved.impulse_joints;
        world.multibody_joints = saved.multibody_joints;
        // These hold only scratch memory and caches of the state that was replaced.
        world.physics_pipeline = PhysicsPipeline::new();
        world.ccd_solver = CCDSolver::new();
        for (key, model) in &mut saved.models {
            // A model that has been stepped keeps having a state (JOINT-1).
            model.has_stepped = self.models[key].has_stepped;
        }
        self.models = saved.models;
        self.wrenches = saved.wrenches;
        self.disabled_pairs = saved.disabled_pairs;
        Ok(())
    }
}
