//! The engine's copy of the scene: static bodies as they were sent, kinematic ones on their paths.

use std::{collections::HashMap, error::Error, sync::Arc};

use ubot_physics_api::{
    KinematicTracker, SceneBody, SceneBodyKind, SceneId, SceneReport, SceneUpdate, StepInfo,
};

use crate::{
    collision::{Collider, ColliderCache},
    state::{BodyId, BodyRef, Obstacle, State},
};

#[derive(Debug)]
pub(super) struct SceneMirror {
    /// SCENE-3 and SCENE-4: by id, which is opaque, and never by component.
    keys: HashMap<SceneId, BodyId>,
    /// Each kinematic body's path, with its slot in the engine.
    paths: KinematicTracker<u32>,
}

impl SceneMirror {
    /// `tick` is how often [`advance`](Self::advance) is called. For most engines that is the step.
    pub(super) fn new(tick: f64) -> Self {
        Self {
            keys: HashMap::new(),
            paths: KinematicTracker::new(tick),
        }
    }

    /// SCENE-1: an update holds changes. What it does not mention stays.
    pub(super) fn apply(
        &mut self,
        update: &SceneUpdate,
        state: &mut State,
        colliders: &mut ColliderCache,
    ) -> SceneReport {
        // Built before the removals, so that a mesh that is sent again keeps its BVH.
        let built: Vec<_> = update
            .added
            .iter()
            .map(|body| build(body, colliders))
            .collect();
        // SCENE-3: removals come first, since an id may come back in the same update.
        for &id in &update.removed {
            self.remove(id, state);
        }
        let mut report = SceneReport::default();
        self.keys.reserve(update.added.len());
        let is_static = |body: &&SceneBody| body.kind == SceneBodyKind::Static;
        state.reserve_statics(update.added.iter().filter(is_static).count());
        for (body, collider) in update.added.iter().zip(built) {
            match collider {
                Ok(collider) => self.add(body, collider, update.sim_time, state),
                // SCENE-10: a body that cannot be built is named, and the others go on.
                Err(error) => report.skip(body.id, error),
            }
        }
        state.optimize();
        // SCENE-5: a pose holds at the update's time, so nothing is moved to it yet.
        self.paths.set_poses(update);
        report
    }

    /// SCENE-5 and SCENE-9: gives each kinematic body its share of the frame's motion, so that it
    /// pushes and carries at its true velocity however many steps a frame has.
    pub(super) fn advance(&mut self, state: &mut State, end_time: f64) {
        self.paths.step(&StepInfo::new(end_time));
        for (motion, &slot) in self.paths.iter().filter(|(motion, _)| !motion.is_idle()) {
            state.set_kinematic_motion(slot, motion.start, motion.end, motion.jumped);
        }
    }

    pub(super) fn id_of(&self, id: SceneId) -> Option<BodyId> {
        self.keys.get(&id).copied()
    }

    fn add(&mut self, body: &SceneBody, collider: Arc<Collider>, sim_time: f64, state: &mut State) {
        // SCENE-7 and SCENE-8: the material goes along. SCENE-11: the engine wakes what is in the way.
        let obstacle = Obstacle::new(BodyRef::Scene(body.id), collider, body.material, body.pose);
        let key = state.add_obstacle(body.kind, obstacle);
        if let Some(replaced) = self.keys.insert(body.id, key) {
            // An id that is sent twice is not legal. The later body wins.
            self.paths.remove(body.id);
            state.remove_obstacle(replaced);
        }
        if let BodyId::Kinematic(slot) = key {
            self.paths.insert(body.id, body.pose, sim_time, slot);
        }
    }

    /// SCENE-2: the engine wakes what rested on the body. CALL-11: an unknown id is ignored.
    fn remove(&mut self, id: SceneId, state: &mut State) {
        if let Some(key) = self.keys.remove(&id) {
            self.paths.remove(id);
            state.remove_obstacle(key);
        }
    }
}

/// CALL-11. The cache validates the shapes, once for all the bodies that share them.
fn build(body: &SceneBody, colliders: &mut ColliderCache) -> Result<Arc<Collider>, Box<dyn Error>> {
    body.pose.validate()?;
    body.material.validate()?;
    Ok(colliders.collider(&body.shapes)?)
}
