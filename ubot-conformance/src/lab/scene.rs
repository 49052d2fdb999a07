//! Scene bodies, and the frames in which a host would tell the solver about them.

use ubot_physics_api::{
    ComponentId, DVec3, KinematicPose, Pose, SceneBody, SceneBodyKind, SceneId, SceneNote,
    SceneUpdate,
};

use super::Lab;
use crate::contract::{Capability, Outcome};

/// The kinds of scene body that the kit knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Static,
    Kinematic,
}

impl Kind {
    pub(crate) const ALL: [Self; 2] = [Self::Static, Self::Kinematic];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Static => "static",
            Self::Kinematic => "kinematic",
        }
    }

    pub(crate) fn capability(self) -> Capability {
        match self {
            Self::Static => Capability::StaticSceneGeometry,
            Self::Kinematic => Capability::KinematicForeignBodies,
        }
    }
}

impl From<Kind> for SceneBodyKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Static => Self::Static,
            Kind::Kinematic => Self::Kinematic,
        }
    }
}

/// How the host's frames relate to the solver's steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Frames {
    /// The whole number of steps that is nearest to 1/60 s.
    #[default]
    Usual,
    OneStep,
    ManySteps,
    Uneven,
    ShorterThanAStep,
    /// This many steps, with the bodies read after each.
    Steps(u32),
}

impl Frames {
    /// The ratios that checks of kinematic motion are generated for, with a name and a sentence.
    pub(crate) const RATIOS: [(Self, &str, &str); 4] = [
        (
            Self::OneStep,
            "one_step_per_frame",
            "Each frame has one step.",
        ),
        (
            Self::ManySteps,
            "many_steps_per_frame",
            "Each frame has 8 steps, or 1/30 s of them if that is more.",
        ),
        (
            Self::Uneven,
            "uneven_frames",
            "Frames last 2.25, 2.875 and 2.5 steps in turn.",
        ),
        (
            Self::ShorterThanAStep,
            "frames_shorter_than_a_step",
            "Each frame lasts 3/8 of a step.",
        ),
    ];

    /// The length of a frame in steps. Eighths add up without rounding.
    fn length(self, frame: usize, step: f64) -> f64 {
        match self {
            Self::Usual => (1.0 / 60.0 / step).round().max(1.0),
            Self::OneStep => 1.0,
            Self::ManySteps => (1.0 / 30.0 / step).round().max(8.0),
            Self::Uneven => [2.25, 2.875, 2.5][frame % 3],
            Self::ShorterThanAStep => 0.375,
            Self::Steps(count) => count.into(),
        }
    }
}

type Path = Box<dyn Fn(f64) -> Pose>;

pub(super) struct Placed {
    /// In the lab's axes, at its latest pose.
    pub(super) body: SceneBody,
    /// The pose at each time of the lab.
    path: Option<Path>,
    teleported: bool,
    /// Whether the next update adds it.
    is_new: bool,
}

#[derive(Default)]
pub(super) struct Scene {
    pub(super) placed: Vec<Placed>,
    removed: Vec<SceneId>,
    notes: Vec<SceneNote>,
    components: u64,
    frames: Frames,
    frame_count: usize,
    /// The time of the last frame, in steps.
    frame_clock: f64,
}

impl Scene {
    pub(super) fn new_component(&mut self) -> ComponentId {
        self.components += 1;
        ComponentId(self.components)
    }

    pub(super) fn teleport_all(&mut self) {
        for placed in &mut self.placed {
            placed.teleported = true;
        }
    }

    fn get(&mut self, id: SceneId) -> &mut Placed {
        let placed = self.placed.iter_mut().find(|placed| placed.body.id == id);
        placed.expect("a check names only scene bodies that it has added")
    }

    fn needs_an_update(&self) -> bool {
        let is_sent = |it: &Placed| it.is_new || it.body.kind == SceneBodyKind::Kinematic;
        !self.removed.is_empty() || self.placed.iter().any(is_sent)
    }
}

impl Lab {
    /// A kind of scene body that the backend declares.
    pub(crate) fn scene_kind(&self) -> Option<Kind> {
        let declared = |kind: &Kind| kind.capability().is_declared(self.declared);
        Kind::ALL.into_iter().find(declared)
    }

    /// Puts a body into the next update, under a new id.
    pub(crate) fn add_scene(&mut self, body: SceneBody) -> SceneId {
        let id = SceneId(self.scene.new_component().0);
        self.add_scene_as(id, body)
    }

    /// Puts a body into the next update. Unless it names a component, it gets a new one.
    pub(crate) fn add_scene_as(&mut self, id: SceneId, mut body: SceneBody) -> SceneId {
        body.id = id;
        if body.component == ComponentId::default() {
            body.component = self.scene.new_component();
        }
        body.component_name = format!("component_{}", body.component.0);
        self.scene.placed.push(Placed {
            body,
            path: None,
            teleported: false,
            is_new: true,
        });
        id
    }

    /// Puts the removal of a body that has been sent into the next update, and returns the body.
    pub(crate) fn remove_scene(&mut self, id: SceneId) -> SceneBody {
        let body = self.scene.get(id).body.clone();
        self.scene.placed.retain(|placed| placed.body.id != id);
        self.scene.removed.push(id);
        body
    }

    /// Puts the removal of all scene bodies into the next update, in the order of their addition.
    pub(crate) fn clear_scene(&mut self) {
        let ids = self.scene.placed.drain(..).map(|placed| placed.body.id);
        self.scene.removed.extend(ids);
    }

    /// Moves a kinematic body: `path` gets its present pose and the seconds from now.
    pub(crate) fn move_scene(&mut self, id: SceneId, path: impl Fn(Pose, f64) -> Pose + 'static) {
        let now = self.frame_time();
        let placed = self.scene.get(id);
        let start = placed.body.pose;
        placed.path = Some(Box::new(move |time| path(start, time - now)));
    }

    /// Leaves a kinematic body at the last pose that was sent.
    pub(crate) fn stop_scene(&mut self, id: SceneId) {
        self.scene.get(id).path = None;
    }

    pub(crate) fn teleport_scene(&mut self, id: SceneId, pose: Pose) {
        let placed = self.scene.get(id);
        (placed.body.pose, placed.path, placed.teleported) = (pose, None, true);
    }

    /// The last pose that was sent.
    pub(crate) fn scene_pose(&mut self, id: SceneId) -> Pose {
        self.scene.get(id).body.pose
    }

    /// Leaves some numbers out of those that ids and components get in turn.
    pub(crate) fn skip_ids(&mut self, count: u64) {
        self.scene.components += count;
    }

    pub(crate) fn kind_of(&mut self, id: SceneId) -> SceneBodyKind {
        self.scene.get(id).body.kind
    }

    /// All that the solver has reported as skipped or approximated.
    pub(crate) fn reported(&self) -> &[SceneNote] {
        &self.scene.notes
    }

    pub(crate) fn is_reported(&self, id: SceneId) -> bool {
        self.reported().iter().any(|note| note.id == id)
    }

    pub(crate) fn set_frames(&mut self, frames: Frames) {
        self.scene.frames = frames;
    }

    /// The longest frame, in seconds.
    pub(crate) fn frame_seconds(&self) -> f64 {
        let lengths = (0..3).map(|frame| self.scene.frames.length(frame, self.step));
        lengths.fold(0.0, f64::max) * self.step
    }

    fn frame_time(&self) -> f64 {
        self.scene.frame_clock.max(self.steps as f64) * self.step
    }

    /// Sends the changes so far and every kinematic pose, even if there is nothing to tell.
    pub(crate) fn send_update(&mut self) -> Outcome {
        let update = self.take_update();
        self.send(&update)
    }

    /// The update for the present frame, in the world's axes. Its changes count as sent.
    pub(crate) fn take_update(&mut self) -> SceneUpdate {
        let time = self.frame_time();
        let stage = self.in_world_axes(Pose::IDENTITY);
        let scene = &mut self.scene;
        let mut update = SceneUpdate::new(self.clock_offset + time);
        update.removed = std::mem::take(&mut scene.removed);
        for placed in &mut scene.placed {
            if let Some(path) = &placed.path {
                placed.body.pose = path(time);
            }
            let (id, pose) = (placed.body.id, stage * placed.body.pose);
            if std::mem::take(&mut placed.is_new) {
                update.added.push(placed.body.clone().with_pose(pose));
            }
            let teleported = std::mem::take(&mut placed.teleported);
            if placed.body.kind == SceneBodyKind::Kinematic {
                let pose = KinematicPose::new(id, pose).with_teleported(teleported);
                update.kinematic_poses.push(pose);
            }
        }
        // The order of the poses means nothing, so no backend may come to rely on it.
        if scene.frame_count % 2 == 1 {
            update.kinematic_poses.reverse();
        }
        update
    }

    pub(crate) fn send(&mut self, update: &SceneUpdate) -> Outcome {
        let report = self.call(|solver| solver.update_scene(update))?;
        self.scene.notes.extend(report.skipped);
        self.scene.notes.extend(report.approximated);
        Ok(())
    }

    /// One frame of a host: the update if one is needed, the steps that are due, the reading.
    pub(crate) fn frame(&mut self) -> Outcome {
        self.frame_with(|lab| match lab.scene.needs_an_update() {
            true => lab.send_update(),
            false => Ok(()),
        })
    }

    /// A frame in which `update` stands in for the host's update.
    pub(crate) fn frame_with(&mut self, update: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let scene = &mut self.scene;
        scene.frame_clock = scene.frame_clock.max(self.steps as f64);
        // A solver's clock starts in its first frame, which therefore has no step (HOST-8).
        if scene.frame_count > 0 || self.steps > 0 {
            scene.frame_clock += scene.frames.length(scene.frame_count, self.step);
        }
        update(self)?;
        if self.reads_after_updates {
            self.read_all()?;
        }
        self.scene.frame_count += 1;
        while (self.steps + 1) as f64 <= self.scene.frame_clock {
            self.step()?;
            if self.is_reading && matches!(self.scene.frames, Frames::Steps(_)) {
                self.read_all()?;
            }
        }
        match self.is_reading {
            true => self.read_all(),
            false => Ok(()),
        }
    }

    /// Sets whether frames read the bodies, as a host's do.
    pub(crate) fn set_reading(&mut self, is_reading: bool) {
        self.is_reading = is_reading;
    }

    /// Makes frames read the bodies between their update and their steps too.
    pub(crate) fn read_after_updates(&mut self) {
        self.reads_after_updates = true;
    }

    pub(crate) fn scene_components(&self) -> Vec<ComponentId> {
        Vec::from_iter(self.scene.placed.iter().map(|it| it.body.component))
    }

    /// Runs whole frames until `seconds` have been simulated.
    pub(crate) fn run_for(&mut self, seconds: f64) -> Outcome {
        let end = self.steps + self.steps_in(seconds, 1);
        while self.steps < end {
            self.frame()?;
        }
        Ok(())
    }

    /// Runs frames that have no update, whatever the scene holds.
    pub(crate) fn run_without_updates(&mut self, seconds: f64) -> Outcome {
        let end = self.steps + self.steps_in(seconds, 1);
        while self.steps < end {
            self.frame_with(|_| Ok(()))?;
        }
        Ok(())
    }

    /// Takes a pose from the lab's axes to the world's.
    pub(crate) fn in_world_axes(&self, pose: Pose) -> Pose {
        Pose::new(DVec3::ZERO, self.stage) * pose
    }

    /// Runs for longer than any engine waits before it puts a body to sleep: 30 s, but only 6 s at
    /// the shortest step.
    pub(crate) fn rest_long(&mut self) -> Outcome {
        self.run_for((60_000.0 * self.step).min(30.0))
    }
}
