use rapier3d::prelude::{
    BroadPhaseBvh, CCDSolver, ColliderSet, ImpulseJointSet, IslandManager, MultibodyJointSet,
    NarrowPhase, PhysicsPipeline, RigidBodySet,
};
use slab::Slab;
use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{BodyTable, Snapshot, Snapshots};

use crate::articulation::Articulation;
use crate::body::OwnBody;
use crate::disabled_pairs::DisabledPairs;
use crate::scene::SceneEntry;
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
    own: BodyTable<OwnBody>,
    disabled_pairs: DisabledPairs,
}

impl Snapshots for RapierSolver {
    fn save(&mut self) -> Result<Snapshot, BackendError> {
        Ok(self.engine.snapshots.seal(Saved {
            islands: self.engine.world.islands.clone(),
            broad_phase: self.engine.world.broad_phase.clone(),
            narrow_phase: self.engine.world.narrow_phase.clone(),
            bodies: self.engine.world.bodies.clone(),
            colliders: self.engine.world.colliders.clone(),
            impulse_joints: self.engine.world.impulse_joints.clone(),
            multibody_joints: self.engine.world.multibody_joints.clone(),
            models: self.models.clone(),
            own: self.bodies.clone(),
            disabled_pairs: self.engine.disabled_pairs.clone(),
        }))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
        let mut saved = self.engine.snapshots.open::<Saved>(snapshot)?.clone();
        let world = &mut self.engine.world;
        // Kinematic bodies follow the host, and stay where they are now.
        for (_, entry) in self.scene.kinematics() {
            let SceneEntry::Kinematic(body) = *entry else {
                continue;
            };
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
        self.models = saved.models;
        self.bodies.restore(&saved.own);
        self.engine.disabled_pairs = saved.disabled_pairs;
        Ok(())
    }
}
