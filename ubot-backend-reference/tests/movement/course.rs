//! A character in the reference solver, with scenery, driven through the public API alone.

use std::sync::Arc;

use ubot_backend_reference::movement::{Character, CharacterReport, CharacterSettings};
use ubot_backend_reference::{ReferenceFactory, ReferenceSolver};
use ubot_physics_api::{
    BackendFactory, BodyDesc, BodyHandle, BodyState, ComponentId, DVec3, KinematicPose, Pose,
    SceneBody, SceneBodyKind, SceneId, SceneUpdate, Shape, Solver, StepInfo, WorldDesc,
};

use crate::variants::Variant;

type Path = Box<dyn Fn(f64) -> Pose>;

/// Positions and directions, in and out, are in the variant's frame.
pub(crate) struct Course {
    pub(crate) variant: Variant,
    pub(crate) hero: BodyHandle,
    solver: Box<dyn Solver>,
    movers: Vec<(SceneId, Path)>,
    last_id: u64,
    steps: u32,
}

impl Course {
    /// A character at `start`, over nothing.
    pub(crate) fn new(variant: Variant, start: DVec3) -> Self {
        let world = WorldDesc::default()
            .with_gravity(variant.frame.rotation * DVec3::NEG_Z * variant.gravity)
            .with_setting("step_seconds", 1.0 / variant.rate);
        let mut course = Self {
            variant,
            hero: BodyHandle(0),
            solver: ReferenceFactory::default().create_solver(&world).unwrap(),
            movers: Vec::new(),
            last_id: 0,
            steps: 0,
        };
        course.hero = course.add_character(start, variant.settings);
        course
    }

    /// A character that stands at `(x, y)` on the floor z = 0.
    pub(crate) fn on_floor(variant: Variant, x: f64, y: f64) -> Self {
        let mut course = Self::new(variant, DVec3::new(x, y, variant.skin()));
        course.add_plane(DVec3::ZERO, DVec3::Z);
        course
    }

    pub(crate) fn add_character(
        &mut self,
        start: DVec3,
        settings: CharacterSettings,
    ) -> BodyHandle {
        let mut desc = self.describe(start, self.variant.figure.shape());
        desc.extension = Some(Arc::new(settings));
        self.solver.add_body(&desc).unwrap()
    }

    pub(crate) fn describe(&mut self, position: DVec3, shape: Shape) -> BodyDesc {
        self.last_id += 1;
        let pose = self.variant.frame * Pose::from_position(position);
        BodyDesc::new(ComponentId(self.last_id), pose.to_transform(), [shape])
    }

    /// The solid behind the plane through `point`.
    pub(crate) fn add_plane(&mut self, point: DVec3, normal: DVec3) -> SceneId {
        let rotation = ubot_physics_api::DQuat::from_rotation_arc(DVec3::Z, normal);
        self.add_static(Pose::new(point, rotation), self.variant.build.slab())
    }

    pub(crate) fn add_block(&mut self, min: DVec3, max: DVec3) -> SceneId {
        self.add_static(Pose::IDENTITY, self.variant.build.block(min, max))
    }

    pub(crate) fn add_static(&mut self, pose: Pose, shapes: Vec<Shape>) -> SceneId {
        self.add_scenery(SceneBodyKind::Static, pose, shapes)
    }

    /// A kinematic block, whose pose `path` gives for each time.
    pub(crate) fn add_mover(
        &mut self,
        min: DVec3,
        max: DVec3,
        path: impl Fn(f64) -> Pose + 'static,
    ) -> SceneId {
        self.add_kinematic(self.variant.build.block(min, max), path)
    }

    pub(crate) fn add_kinematic(
        &mut self,
        shapes: Vec<Shape>,
        path: impl Fn(f64) -> Pose + 'static,
    ) -> SceneId {
        let id = self.add_scenery(SceneBodyKind::Kinematic, path(self.time()), shapes);
        self.movers.push((id, Box::new(path)));
        id
    }

    fn add_scenery(&mut self, kind: SceneBodyKind, pose: Pose, shapes: Vec<Shape>) -> SceneId {
        self.last_id += 1;
        let (id, component) = (SceneId(self.last_id), ComponentId(self.last_id));
        let mut update = self.update();
        let body = SceneBody::new(id, component, kind, self.variant.frame * pose, shapes);
        if kind == SceneBodyKind::Kinematic {
            update
                .kinematic_poses
                .push(KinematicPose::new(id, body.pose));
        }
        update.added.push(body);
        assert!(self.solver.update_scene(&update).unwrap().is_empty());
        id
    }

    pub(crate) fn remove(&mut self, id: SceneId) {
        self.movers.retain(|(mover, _)| *mover != id);
        let mut update = self.update();
        update.removed.push(id);
        self.solver.update_scene(&update).unwrap();
    }

    fn update(&self) -> SceneUpdate {
        let mut update = SceneUpdate::new(self.time());
        for (id, path) in &self.movers {
            let pose = self.variant.frame * path(self.time());
            update.kinematic_poses.push(KinematicPose::new(*id, pose));
        }
        update
    }

    pub(crate) fn step(&mut self) {
        self.steps += 1;
        self.solver.update_scene(&self.update()).unwrap();
        self.solver.step(&StepInfo::new(self.time())).unwrap();
    }

    pub(crate) fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| {});
    }

    /// Runs, and calls `check` after each step.
    pub(crate) fn watch(&mut self, seconds: f64, mut check: impl FnMut(&Self)) {
        for _ in 0..(seconds * self.variant.rate).round() as u32 {
            self.step();
            check(self);
        }
    }

    pub(crate) fn time(&self) -> f64 {
        f64::from(self.steps) / self.variant.rate
    }

    pub(crate) fn solver(&mut self) -> &mut ReferenceSolver {
        self.solver.downcast_mut().unwrap()
    }

    pub(crate) fn character(&mut self) -> &mut Character {
        let hero = self.hero;
        self.solver().character_mut(hero).unwrap()
    }

    pub(crate) fn drive(&mut self, velocity: DVec3) {
        let velocity = self.variant.frame.rotation * velocity;
        self.character().set_velocity(velocity);
    }

    pub(crate) fn state_of(&self, body: BodyHandle) -> BodyState {
        let mut state = self.solver.body_state(body).unwrap();
        state.pose.position = self
            .variant
            .frame
            .inverse_transform_point(state.pose.position);
        state.pose.rotation = self.variant.frame.rotation.inverse() * state.pose.rotation;
        state.linear_velocity = self.direction(state.linear_velocity);
        state.angular_velocity = self.direction(state.angular_velocity);
        state
    }

    pub(crate) fn direction(&self, world: DVec3) -> DVec3 {
        self.variant.frame.rotation.inverse() * world
    }

    pub(crate) fn position(&self) -> DVec3 {
        self.state_of(self.hero).pose.position
    }

    pub(crate) fn velocity(&self) -> DVec3 {
        self.state_of(self.hero).linear_velocity
    }

    pub(crate) fn report(&self) -> &CharacterReport {
        let solver: &ReferenceSolver = self.solver.downcast_ref().unwrap();
        solver.character(self.hero).unwrap().report()
    }

    #[track_caller]
    pub(crate) fn assert_grounded(&self) {
        assert!(
            self.report().is_grounded(),
            "in the air at {} after {} s",
            self.position(),
            self.time()
        );
    }

    #[track_caller]
    pub(crate) fn assert_ground_normal(&self, expected: DVec3) {
        self.assert_grounded();
        crate::assert_near(
            self.direction(self.report().ground.unwrap().normal),
            expected,
            1e-4,
        );
    }
}
