//! The scene: the world's other colliders, which push a solver's bodies and are never pushed back.

use std::sync::Arc;

use super::{
    body::ComponentId,
    pose::Pose,
    shape::{Material, Shape, validate_shapes},
    validate::{InvalidInput, finite_time},
};

/// The tag that keeps a component, or all of an actor, out of every solver's scene (HOST-13).
pub const NO_SCENE_TAG: &str = "UBotPhysics.NoScene";

/// The host's name for one export of one component. Opaque, and in no order (SCENE-3).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SceneId(pub u64);

/// Whether a scene body moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SceneBodyKind {
    /// It stays where it was added.
    Static,
    /// Something else moves it, and every update gives its pose.
    Kinematic,
}

/// A collider that enters the scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneBody {
    /// The key for its later poses and its removal.
    pub id: SceneId,
    /// The component that it comes from. A new id for a known component is a new body (SCENE-4).
    pub component: ComponentId,
    /// The component's name, for messages.
    pub component_name: String,
    /// Whether it moves.
    pub kind: SceneBodyKind,
    /// Where it is, in metres.
    pub pose: Pose,
    /// The shapes, in metres, in the body's frame. Bodies with equal shapes may share one
    /// allocation, so an engine that keeps a clone can cache what it builds by [`Arc::ptr_eq`].
    pub shapes: Arc<[Shape]>,
    /// The surface of all the shapes.
    pub material: Material,
}

impl SceneBody {
    /// A scene body with no name and the default material.
    pub fn new(
        id: SceneId,
        component: ComponentId,
        kind: SceneBodyKind,
        pose: Pose,
        shapes: impl Into<Arc<[Shape]>>,
    ) -> Self {
        Self {
            id,
            component,
            component_name: String::new(),
            kind,
            pose,
            shapes: shapes.into(),
            material: Material::default(),
        }
    }

    setters! {
        with_id => id: SceneId,
        with_component => component: ComponentId,
        with_component_name => component_name: impl Into<String>,
        with_kind => kind: SceneBodyKind,
        with_pose => pose: Pose,
        with_shapes => shapes: impl Into<Arc<[Shape]>>,
        with_material => material: Material,
    }

    /// Checks the pose, the material and every shape.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.pose.validate()?;
        self.material.validate()?;
        validate_shapes(&self.shapes)
    }
}

/// Where a kinematic body is at an update's time.
///
/// Between two updates the body moves uniformly, and after the last it stands still.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct KinematicPose {
    /// The body.
    pub id: SceneId,
    /// Its pose, in metres.
    pub pose: Pose,
    /// The body is simply there: it does not sweep to the pose, and has no velocity (SCENE-5).
    pub teleported: bool,
}

impl KinematicPose {
    /// A pose that the body moved to.
    #[inline]
    pub const fn new(id: SceneId, pose: Pose) -> Self {
        Self {
            id,
            pose,
            teleported: false,
        }
    }

    setters! {
        with_id => id: SceneId,
        with_pose => pose: Pose,
        with_teleported => teleported: bool,
    }

    /// Checks the pose.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.pose.validate()
    }
}

/// What changed in the scene since the last update. It is never the whole scene again (SCENE-1).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneUpdate {
    /// The frame's time, in seconds, on the clock of the steps' end times. It never decreases. When it
    /// repeats, the later update wins.
    pub sim_time: f64,
    /// Bodies that leave. Handle these first: an id may come back in `added` (SCENE-3).
    pub removed: Vec<SceneId>,
    /// Bodies that enter.
    pub added: Vec<SceneBody>,
    /// The pose of every kinematic body, the new ones included.
    pub kinematic_poses: Vec<KinematicPose>,
}

impl SceneUpdate {
    /// An empty update at `sim_time`.
    pub const fn new(sim_time: f64) -> Self {
        Self {
            sim_time,
            removed: Vec::new(),
            added: Vec::new(),
            kinematic_poses: Vec::new(),
        }
    }

    setters! {
        with_sim_time => sim_time: f64,
        with_removed => removed: impl Into<Vec<SceneId>>,
        with_added => added: impl Into<Vec<SceneBody>>,
        with_kinematic_poses => kinematic_poses: impl Into<Vec<KinematicPose>>,
    }

    /// Checks the time, every added body and every pose. Whether an id is known, and whether the
    /// time went back, only the receiver can tell.
    ///
    /// A solver does better to validate each added body and to skip the bad ones (SCENE-10).
    pub fn validate(&self) -> Result<(), InvalidInput> {
        finite_time("the update's time", self.sim_time)?;
        let added = self.added.iter().map(|body| (body.id, body.validate()));
        let poses = self
            .kinematic_poses
            .iter()
            .map(|pose| (pose.id, pose.validate()));
        added.chain(poses).try_for_each(|(id, checked)| {
            checked.map_err(|error| error.within(format_args!("scene body {}", id.0)))
        })
    }
}

/// A scene body that a solver did not take as it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneNote {
    /// The body.
    pub id: SceneId,
    /// Why, for the application's user.
    pub reason: String,
}

impl SceneNote {
    /// A note on the body `id`.
    pub fn new(id: SceneId, reason: impl ToString) -> Self {
        Self {
            id,
            reason: reason.to_string(),
        }
    }
}

/// A solver's answer to an update. Nothing vanishes silently (SCENE-10).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneReport {
    /// Bodies that do not collide.
    pub skipped: Vec<SceneNote>,
    /// Bodies that collide, but not exactly as given.
    pub approximated: Vec<SceneNote>,
}

impl SceneReport {
    /// Says that the body `id` was left out, and why.
    pub fn skip(&mut self, id: SceneId, reason: impl ToString) {
        self.skipped.push(SceneNote::new(id, reason));
    }

    /// Says that the body `id` was approximated, and how.
    pub fn approximate(&mut self, id: SceneId, reason: impl ToString) {
        self.approximated.push(SceneNote::new(id, reason));
    }

    setters! {
        with_skipped => skipped: impl Into<Vec<SceneNote>>,
        with_approximated => approximated: impl Into<Vec<SceneNote>>,
    }

    /// Whether every body was taken as it was given.
    pub fn is_empty(&self) -> bool {
        self.skipped.is_empty() && self.approximated.is_empty()
    }
}
