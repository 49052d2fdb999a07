//! Forms that make more calls, or send more poses, than a scene needs.

use std::collections::BTreeSet;

use ubot_physics_api::{
    BodyDesc, BodyHandle, ComponentId, DVec3, KinematicPose, Pose, SceneBody, SceneBodyKind,
    SceneId, SceneReport, SceneUpdate, Shape, Solver,
};

use super::{Side, decoys};
use crate::lab::Kind;
use crate::lab::polyhedron::Polyhedron;
use crate::lab::props::{self, Place};
use crate::subject::forms::layer::{Answer, Form};

/// Clear of every scene, in metres.
const ELSEWHERE: DVec3 = DVec3::new(-40.0, 0.0, 40.0);

/// How many bodies of a scene get calls of their own.
const MOST_WATCHED: usize = 12;

/// Adds each body and scene body, removes it and adds it again.
pub(super) struct AddedTwice(pub(super) Side);

impl Form for AddedTwice {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        if self.0 != Side::Scene {
            let first = solver.add_body(&desc)?;
            solver.remove_body(first)?;
        }
        solver.add_body(&desc)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        if self.0 != Side::Own && !update.added.is_empty() {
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

/// Negates the quaternions of the kinematic poses at every other time.
#[derive(Default)]
pub(super) struct FlippingQuaternions {
    is_negated: bool,
    sim_time: f64,
}

impl Form for FlippingQuaternions {
    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        self.is_negated ^= update.sim_time != self.sim_time;
        self.sim_time = update.sim_time;
        if self.is_negated {
            let added = update.added.iter_mut().map(|it| &mut it.pose);
            let moved = update.kinematic_poses.iter_mut().map(|it| &mut it.pose);
            added.chain(moved).for_each(|it| it.rotation = -it.rotation);
        }
        solver.update_scene(&update)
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

/// Each update that adds or removes a body also replaces a distant one.
#[derive(Default)]
pub(super) struct BusyUpdates {
    /// A kind that the backend takes.
    kind: Option<SceneBodyKind>,
    count: u32,
    visitor: Option<SceneBody>,
}

impl Form for BusyUpdates {
    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        self.kind = update.added.first().map(|it| it.kind).or(self.kind);
        let has_changes = !(update.added.is_empty() && update.removed.is_empty());
        if let Some(kind) = self.kind.filter(|_| has_changes) {
            self.count += 1;
            let component = decoys::unused_component(3000 + self.count);
            let mut body = (props::scenery(Kind::Static, Shape::sphere(0.1)).at(ELSEWHERE * 1.5))
                .with_component(component)
                .with_id(SceneId(component.0));
            body.kind = kind;
            update.added.push(body.clone());
            update
                .removed
                .extend(self.visitor.replace(body).map(|it| it.id));
        }
        let moving = self
            .visitor
            .iter()
            .filter(|it| it.kind == SceneBodyKind::Kinematic);
        (update.kinematic_poses).extend(moving.map(|it| KinematicPose::new(it.id, it.pose)));
        solver.update_scene(&update)
    }
}

/// Before a component is first used, binds it as a decoy and as a mesh, with no step in between.
/// The mesh is there to be refused, after a ball that is large enough to show if it is left over.
pub(super) struct BoundBefore {
    offers_mesh: bool,
    known: BTreeSet<ComponentId>,
}

impl BoundBefore {
    pub(super) fn new(offers_mesh: bool) -> Self {
        let known = BTreeSet::new();
        Self { offers_mesh, known }
    }

    fn bind(&mut self, solver: &mut dyn Solver, component: ComponentId) -> Answer<()> {
        if self.known.len() >= MOST_WATCHED || !self.known.insert(component) {
            return Ok(());
        }
        let decoy = decoys::own_body(80, component);
        let surface = Polyhedron::frustum(4, DVec3::splat(0.1), 0.5);
        let mesh = Shape::triangle_mesh(surface.vertices.clone(), surface.triangles());
        let refusable = decoy.clone().with_shapes([Shape::sphere(1.5), mesh]);
        for desc in [decoy]
            .into_iter()
            .chain(self.offers_mesh.then_some(refusable))
        {
            if let Ok(handle) = solver.add_body(&desc) {
                solver.remove_body(handle)?;
            }
        }
        Ok(())
    }
}

impl Form for BoundBefore {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        self.bind(solver, desc.component)?;
        solver.add_body(&desc)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        update: SceneUpdate,
    ) -> Answer<SceneReport> {
        for body in &update.added {
            self.bind(solver, body.component)?;
        }
        solver.update_scene(&update)
    }
}

/// Reads the bodies after each addition, removal and update, the removed ones too.
#[derive(Default)]
pub(super) struct ReadOften {
    handles: Vec<BodyHandle>,
}

impl ReadOften {
    fn read<T>(&self, solver: &dyn Solver, answer: T) -> T {
        for handle in self.handles.iter().take(MOST_WATCHED) {
            solver.body_state(*handle);
        }
        answer
    }
}

impl Form for ReadOften {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        let answer = solver.add_body(&desc);
        self.handles.extend(answer.iter());
        self.read(solver, answer)
    }

    fn remove_body(&mut self, solver: &mut dyn Solver, handle: BodyHandle) -> Answer<()> {
        let answer = solver.remove_body(handle);
        self.read(solver, answer)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        update: SceneUpdate,
    ) -> Answer<SceneReport> {
        let answer = solver.update_scene(&update);
        self.read(solver, answer)
    }
}
