//! Forms that make more calls, or send more poses, than a scene needs.

use ubot_physics_api::{
    BodyDesc, BodyHandle, DVec3, KinematicPose, Pose, SceneBodyKind, SceneId, SceneReport,
    SceneUpdate, Shape, Solver,
};

use super::decoys;
use crate::lab::{Kind, props};
use crate::subject::forms::layer::{Answer, Form};

/// Clear of every scene, in metres.
const ELSEWHERE: DVec3 = DVec3::new(-40.0, 0.0, 40.0);

/// Adds each body and scene body, removes it and adds it again.
pub(super) struct AddedTwice;

impl Form for AddedTwice {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        let first = solver.add_body(&desc)?;
        solver.remove_body(first)?;
        solver.add_body(&desc)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        if !update.added.is_empty() {
            solver.update_scene(&update)?;
            update.removed = update.added.iter().map(|body| body.id).collect();
        }
        solver.update_scene(&update)
    }
}

/// Adds each kinematic body elsewhere, and teleports it to its pose in an update of the same time.
pub(super) struct Teleported;

impl Form for Teleported {
    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        let mut second = SceneUpdate::new(update.sim_time);
        second.kinematic_poses.clone_from(&update.kinematic_poses);
        let mut has_moved = false;
        let added = update.added.iter_mut();
        for body in added.filter(|body| body.kind == SceneBodyKind::Kinematic) {
            body.pose.position += ELSEWHERE;
            let poses = update.kinematic_poses.iter_mut();
            for (first, second) in poses.zip(&mut second.kinematic_poses) {
                if first.id == body.id {
                    first.pose.position += ELSEWHERE;
                    (second.teleported, has_moved) = (true, true);
                }
            }
        }
        let report = solver.update_scene(&update)?;
        if has_moved {
            solver.update_scene(&second)?;
        }
        Ok(report)
    }
}

/// Lists the kinematic poses between those of two distant bodies, which every update teleports.
#[derive(Default)]
pub(super) struct TeleportingNeighbours {
    /// Since they were added.
    updates: u32,
}

impl Form for TeleportingNeighbours {
    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        if self.updates == 0 && update.kinematic_poses.is_empty() {
            return solver.update_scene(&update);
        }
        for index in [0, 1] {
            let offset = DVec3::new(f64::from(self.updates % 2), 5.0 + f64::from(index), 0.0);
            let component = decoys::unused_component(1000 + index);
            let (id, pose) = (
                SceneId(component.0),
                Pose::from_position(ELSEWHERE + offset),
            );
            if self.updates == 0 {
                let ball = props::scenery(Kind::Kinematic, Shape::sphere(0.2));
                let ball = ball.with_id(id).with_component(component);
                update.added.push(ball.with_pose(pose));
            }
            let place = index as usize * update.kinematic_poses.len();
            let pose = KinematicPose::new(id, pose).with_teleported(true);
            update.kinematic_poses.insert(place, pose);
        }
        self.updates += 1;
        solver.update_scene(&update)
    }
}
