//! Static and kinematic bodies.

use boxddd::{BodyId, BodyType, Vec3};
use ubot_physics_api::ext::{BodyRef, SceneEngine};
use ubot_physics_api::{
    BackendError, KinematicMotion, SceneBody, SceneBodyKind, SceneId, SceneReport,
};

use crate::convert::to_transform;
use crate::engine::Engine;

impl SceneEngine for Engine {
    type Body = BodyId;

    fn add_scene_body(
        &mut self,
        body: &SceneBody,
        report: &mut SceneReport,
    ) -> Result<BodyId, BackendError> {
        let body_type = match body.kind {
            SceneBodyKind::Kinematic => BodyType::Kinematic,
            _ => BodyType::Static,
        };
        let mut def = self.body_def(body_type, body.pose);
        // By default a platform slower than 5 cm/s falls asleep under its rider (SCENE-5).
        def.sleep_threshold = 0.0;
        let shape_def = self.shape_def(&body.material);
        let (id, caveat) = self.create_body(def, &body.shapes, &shape_def, None, body.id.into())?;
        if let Some(caveat) = caveat {
            report.approximate(body.id, caveat);
        }
        Ok(id)
    }

    fn remove_scene_body(&mut self, id: SceneId, body: BodyId) -> Result<(), BackendError> {
        self.destroy_body(body, BodyRef::Scene(id))
    }
}

impl Engine {
    /// Box3D derives a kinematic body's velocity from a target pose, and keeps it.
    pub(crate) fn follow(
        &mut self,
        id: BodyId,
        motion: &KinematicMotion,
    ) -> Result<(), BackendError> {
        let world = &mut self.world;
        if motion.jumped {
            let start = to_transform(motion.start);
            world.set_body_transform(id, start.p, start.q)?;
            world.set_body_awake(id, true)?;
        }
        if motion.is_moving() {
            let seconds = self.step_seconds as f32;
            world.set_body_target_transform(id, to_transform(motion.end), seconds, true)?;
        } else if motion.stopped {
            world.set_body_linear_velocity(id, Vec3::ZERO)?;
            world.set_body_angular_velocity(id, Vec3::ZERO)?;
        }
        Ok(())
    }
}
