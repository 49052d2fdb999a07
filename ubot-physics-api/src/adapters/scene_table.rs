//! A solver's scene bodies, by id.

use std::collections::HashMap;

use super::kinematic::{KinematicMotion, KinematicTracker};
use crate::types::{
    error::BackendError,
    scene::{SceneBody, SceneBodyKind, SceneId, SceneReport, SceneUpdate},
    world::StepInfo,
};

/// An engine's part in a [`SceneTable`]: creating and destroying one scene body.
pub trait SceneEngine {
    /// The backend's data for a scene body, such as its engine's id.
    type Body;

    /// Creates a static or kinematic body. `body` is legal, and no live body has its id.
    ///
    /// Name a body that is not exact in `report`, with [`SceneReport::approximate`].
    ///
    /// # Errors
    ///
    /// Says why the body is left out, and leaves nothing of it in the engine. The table reports it
    /// as skipped, and goes on (SCENE-10).
    fn add_scene_body(
        &mut self,
        body: &SceneBody,
        report: &mut SceneReport,
    ) -> Result<Self::Body, BackendError>;

    /// Destroys a body, and wakes those that touched it (SCENE-2).
    ///
    /// # Errors
    ///
    /// Only if the engine is broken. The error ends the update, and faults the backend.
    fn remove_scene_body(&mut self, id: SceneId, body: Self::Body) -> Result<(), BackendError>;
}

/// A solver's scene bodies, by id: all of `update_scene` but for the engine's part.
///
/// `T` is the [`SceneEngine::Body`]. The table keeps these rules:
///
/// - Removals come before additions, and those before poses (SCENE-3).
/// - A body that is not legal, or that the engine refuses, is reported and fails nothing else
///   (SCENE-10). Its poses and its removal are ignored, as are unknown ids (CALL-11).
/// - Kinematic bodies move uniformly between updates, by a [`KinematicTracker`] (SCENE-5, SCENE-9).
#[derive(Clone, Debug)]
pub struct SceneTable<T> {
    statics: HashMap<SceneId, T>,
    kinematics: KinematicTracker<T>,
}

impl<T> SceneTable<T> {
    /// An empty scene, for a solver with this step.
    pub fn new(step_seconds: f64) -> Self {
        Self {
            statics: HashMap::new(),
            kinematics: KinematicTracker::new(step_seconds),
        }
    }

    /// Applies an update to the table and to the engine, and returns its report. A body that is
    /// added under a live id replaces the old one.
    ///
    /// # Errors
    ///
    /// [`SceneEngine::remove_scene_body`] failed.
    pub fn update(
        &mut self,
        engine: &mut impl SceneEngine<Body = T>,
        update: &SceneUpdate,
    ) -> Result<SceneReport, BackendError> {
        for &id in &update.removed {
            self.remove(engine, id)?;
        }
        let mut report = SceneReport::default();
        for body in &update.added {
            if let Err(reason) = body.validate() {
                report.skip(body.id, reason);
                continue;
            }
            self.remove(engine, body.id)?;
            let approximated = report.approximated.len();
            match engine.add_scene_body(body, &mut report) {
                Ok(data) if body.kind == SceneBodyKind::Kinematic => {
                    self.kinematics
                        .insert(body.id, body.pose, update.sim_time, data);
                }
                Ok(data) => {
                    self.statics.insert(body.id, data);
                }
                Err(reason) => {
                    // An earlier shape of it may have been approximated.
                    report.approximated.truncate(approximated);
                    report.skip(body.id, reason);
                }
            }
        }
        self.kinematics.set_poses(update);
        Ok(report)
    }

    /// Returns this step's motion of each kinematic body that moves, jumps or stops. Call it once
    /// in every step, before the engine steps.
    ///
    /// Bodies that stand still are left out. An engine that was sent their poses again would take
    /// the rounding of its stored rotation for a spin (SCENE-6).
    pub fn step(
        &mut self,
        step: &StepInfo,
    ) -> impl Iterator<Item = (&KinematicMotion, &T)> + use<'_, T> {
        self.kinematics.step(step);
        self.kinematics().filter(|(motion, _)| !motion.is_idle())
    }

    /// Returns the data of a static or kinematic body.
    ///
    /// # Errors
    ///
    /// The id is unknown, or the body was skipped.
    pub fn get(&self, id: SceneId) -> Result<&T, BackendError> {
        let kinematic = || self.kinematics.get(id).map(|(_, data)| data);
        let data = self.statics.get(&id).or_else(kinematic);
        data.ok_or_else(|| BackendError::new(format!("no scene body has the id {}", id.0)))
    }

    /// Every kinematic body, with its motion in the last step.
    pub fn kinematics(&self) -> impl ExactSizeIterator<Item = (&KinematicMotion, &T)> {
        self.kinematics.iter()
    }

    fn remove(
        &mut self,
        engine: &mut impl SceneEngine<Body = T>,
        id: SceneId,
    ) -> Result<(), BackendError> {
        let data = self.statics.remove(&id);
        let data = data.or_else(|| self.kinematics.remove(id));
        data.map_or(Ok(()), |data| engine.remove_scene_body(id, data))
    }
}
