use std::collections::BTreeMap;

use rapier3d::prelude::{
    BroadPhaseBvh, CCDSolver, ColliderSet, IslandManager, NarrowPhase, PhysicsPipeline,
    RigidBodySet,
};
use ubot_physics_api::ext::{Snapshot, Snapshots, Wrench};
use ubot_physics_api::{BackendError, BodyHandle};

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
        // These hold only scratch memory and caches of the state that was replaced.
        world.physics_pipeline = PhysicsPipeline::new();
        world.ccd_solver = CCDSolver::new();
        self.wrenches = saved.wrenches;
        self.disabled_pairs = saved.disabled_pairs;
        Ok(())
    }
}
