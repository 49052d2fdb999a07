//! The engine's copy of the scene: static bodies as they were sent, kinematic ones on their paths.

use std::collections::HashMap;

use ubot_physics_api::{
    KinematicTracker, SceneBody, SceneBodyKind, SceneId, SceneReport, SceneUpdate, StepInfo,
};

use crate::{
    BodyRef,
    collision::{Library, ShapeError},
    dynamics::{Key, Obstacle, World},
};

#[derive(Debug)]
pub(super) struct SceneMirror {
    /// SCENE-3 and SCENE-4: by id, which is opaque, and never by component.
    keys: HashMap<SceneId, Key>,
    /// Each kinematic body's path, with its slot in the engine.
    paths: KinematicTracker<u32>,
}

impl SceneMirror {
    /// `tick` is how often [`steer`](Self::steer) is called. For most engines that is the step.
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
        world: &mut World,
        colliders: &mut Library,
    ) -> SceneReport {
        // SCENE-3: removals come first, since an id may come back in the same update.
        for &id in &update.removed {
            self.remove(id, world);
        }
        let mut report = SceneReport::default();
        self.keys.reserve(update.added.len());
        let is_static = |body: &&SceneBody| body.kind == SceneBodyKind::Static;
        world
            .layers
            .statics
            .reserve(update.added.iter().filter(is_static).count());
        for body in &update.added {
            // SCENE-10: a body that cannot be built is named, and the others go on.
            if let Err(error) = self.add(body, update.sim_time, world, colliders) {
                report.skip(body.id, error);
            }
        }
        world.layers.tidy();
        // SCENE-5: a pose holds at the update's time, so nothing is moved to it yet.
        self.paths.set_poses(update);
        report
    }

    /// SCENE-5 and SCENE-9: gives each kinematic body its share of the frame's motion, so that it
    /// pushes and carries at its true velocity however many steps a frame has.
    pub(super) fn steer(&mut self, world: &mut World, end_time: f64) {
        self.paths.step(&StepInfo::new(end_time));
        for (motion, &slot) in self.paths.iter().filter(|(motion, _)| !motion.is_idle()) {
            world.steer(slot, motion.start, motion.end, motion.jumped);
        }
    }

    fn add(
        &mut self,
        body: &SceneBody,
        sim_time: f64,
        world: &mut World,
        colliders: &mut Library,
    ) -> Result<(), ShapeError> {
        // CALL-11. The library checks the shapes, once for all the bodies that share them.
        body.pose.validate()?;
        body.material.validate()?;
        let collider = colliders.collider(&body.shapes)?;
        // SCENE-7 and SCENE-8: the material goes along. SCENE-11: the engine wakes what is in the way.
        let obstacle = Obstacle::new(BodyRef::Scene(body.id), collider, body.material, body.pose);
        let key = world.add_obstacle(body.kind, obstacle);
        if let Some(replaced) = self.keys.insert(body.id, key) {
            // An id that is sent twice is not legal. The later body wins.
            self.paths.remove(body.id);
            world.remove_obstacle(replaced);
        }
        if let Key::Kinematic(slot) = key {
            self.paths.insert(body.id, body.pose, sim_time, slot);
        }
        Ok(())
    }

    /// SCENE-2: the engine wakes what rested on the body. CALL-11: an unknown id is ignored.
    fn remove(&mut self, id: SceneId, world: &mut World) {
        if let Some(key) = self.keys.remove(&id) {
            self.paths.remove(id);
            world.remove_obstacle(key);
        }
    }
}
