//! Static and kinematic bodies.

use rapier3d::prelude::{ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use ubot_physics_api::ext::{BodyRef, SceneEngine};
use ubot_physics_api::{
    BackendError, KinematicMotion, Pose, SceneBody, SceneBodyKind, SceneId, SceneReport,
};

use crate::convert;
use crate::engine::Engine;

pub(crate) enum SceneEntry {
    /// A static collider needs no rigid body in Rapier.
    Static(Vec<ColliderHandle>),
    Kinematic(RigidBodyHandle),
}

impl SceneEntry {
    /// Rapier derives a kinematic body's velocity from its next pose.
    pub(crate) fn follow(&self, world: &mut PhysicsWorld, motion: &KinematicMotion) {
        let Self::Kinematic(body) = *self else { return };
        let body = &mut world.bodies[body];
        if motion.jumped {
            body.set_position(convert::to_rapier(motion.start), true);
        }
        body.set_next_kinematic_position(convert::to_rapier(motion.end));
    }
}

impl SceneEngine for Engine {
    type Body = SceneEntry;

    fn add_scene_body(
        &mut self,
        body: &SceneBody,
        _: &mut SceneReport,
    ) -> Result<SceneEntry, BackendError> {
        let owner = BodyRef::Scene(body.id);
        if body.kind == SceneBodyKind::Kinematic {
            let colliders = convert::colliders(&body.shapes, Pose::IDENTITY, &body.material)?;
            let parent =
                RigidBodyBuilder::kinematic_position_based().pose(convert::to_rapier(body.pose));
            let parent = self.insert_body(parent, colliders, owner);
            return Ok(SceneEntry::Kinematic(parent));
        }
        let colliders = convert::colliders(&body.shapes, body.pose, &body.material)?;
        // `collect` would keep the colliders' far larger allocation for the handles.
        let mut handles = Vec::with_capacity(colliders.len());
        for mut collider in colliders {
            collider.user_data = convert::user_data(owner);
            handles.push(self.world.insert_collider(collider, None));
        }
        self.snapshots.invalidate();
        Ok(SceneEntry::Static(handles))
    }

    fn remove_scene_body(&mut self, id: SceneId, entry: SceneEntry) -> Result<(), BackendError> {
        match entry {
            SceneEntry::Kinematic(body) => {
                self.world.remove_body(body);
            }
            SceneEntry::Static(colliders) => {
                for collider in colliders {
                    self.world.remove_collider(collider);
                }
            }
        }
        self.forget(BodyRef::Scene(id));
        Ok(())
    }
}
