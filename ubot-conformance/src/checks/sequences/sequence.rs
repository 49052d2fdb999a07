//! A sequence of calls, as data. These types are also the replay file's format.
//!
//! Time is counted in steps and seconds, never in end times, so one sequence suits any step size.

use serde::{Deserialize, Serialize};

use crate::contract::Capability;

/// The version of the replay file that this kit reads and writes.
pub(crate) const FORMAT: u32 = 1;

/// A `run` stops after this many steps, so that a solver with a tiny step takes no longer.
pub(crate) const MOST_STEPS_PER_CALL: u32 = 1_000;

pub(crate) const EARTH_GRAVITY: Triple = [0.0, 0.0, -9.8];

pub(crate) type Triple = [f64; 3];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sequence {
    pub(crate) format: u32,
    pub(crate) gravity: Triple,
    /// The step to ask for, unless the user has asked for one.
    #[serde(default)]
    pub(crate) step_seconds: Option<f64>,
    pub(crate) calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "call", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Call {
    AddBody(Body),
    RemoveBody {
        body: u32,
    },
    Step {
        count: u32,
    },
    /// As many steps as it takes.
    Run {
        seconds: f64,
    },
    /// The clock goes on without the solver, so the next end time jumps.
    Idle {
        seconds: f64,
    },
    /// `body_state` for one body, or for all that were ever added.
    Read {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        body: Option<u32>,
    },
    /// `body_state` for a handle that the solver may never have given out.
    ReadHandle {
        handle: u32,
    },
    UpdateScene(Update),
    /// A force at the body's origin, in N.
    SetWrench {
        body: u32,
        force: Triple,
    },
    /// Puts the body upright at a place, in metres.
    SetBodyState {
        body: u32,
        at: Triple,
        #[serde(default, skip_serializing_if = "is_default")]
        velocity: Triple,
    },
    /// A ray straight down at the body's reported position.
    CastRay {
        body: u32,
    },
    Contacts,
    SetPairCollides {
        body: u32,
        floor: FloorId,
        collides: bool,
    },
    /// Keeps the snapshot under a number, by which `restore` refers to it.
    Save {
        snapshot: u32,
    },
    /// The solver has to refuse it if a body or floor has come or gone since.
    Restore {
        snapshot: u32,
    },
    /// Upright and at rest, with its root at a place, in metres.
    AddModel {
        model: u32,
        shape: ModelShape,
        #[serde(default, skip_serializing_if = "is_default")]
        floating: bool,
        at: Triple,
    },
    RemoveModel {
        model: u32,
    },
    SetDrives {
        model: u32,
        drives: [JointDrive; 2],
    },
    SetModelState {
        model: u32,
        at: Triple,
        #[serde(default, skip_serializing_if = "is_default")]
        positions: [f64; 2],
        #[serde(default, skip_serializing_if = "is_default")]
        velocities: [f64; 2],
    },
    /// Its joints and links, also if it has been removed.
    ReadModel {
        model: u32,
    },
    /// With frames that meet. With no `second`, it holds `first` to the world.
    AddConstraint {
        constraint: u32,
        kind: Coupling,
        first: End,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        second: Option<End>,
    },
    RemoveConstraint {
        constraint: u32,
    },
}

/// A model of three links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ModelShape {
    /// Two discs on hinges about Z, with no shapes. On a fixed base their motion is known.
    Discs,
    /// A hinge and a slide, each with a range, between links that have shapes.
    Arm,
}

/// A target, in SI units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JointDrive {
    None,
    Position(f64),
    Velocity(f64),
}

/// A `ConstraintKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Coupling {
    Weld,
    Ball,
    Hinge,
}

/// What a constraint holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "`{ body = N }` or `{ model = N, link = N }`"
)]
pub(crate) enum End {
    Body { body: u32 },
    Link { model: u32, link: usize },
}

/// An own body, upright, of 1 kg.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Body {
    /// The number by which later calls refer to it, since the solver chooses its handle.
    pub(crate) body: u32,
    pub(crate) shape: BodyShape,
    /// In metres.
    pub(crate) at: Triple,
    /// The turn about Z, in radians.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) yaw: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) velocity: Triple,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) spin: Triple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BodyShape {
    Ball,
    Cube,
    /// The cube, given by its corners.
    Hull,
    /// Lying along X.
    Capsule,
    /// The cube, given by its triangles. Any backend may refuse it.
    Mesh,
    /// No shape at all. Any backend may refuse it.
    Empty,
    /// A body of the backend's own model.
    Probe,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Update {
    /// How far the update's time lies after the last step's end, as a frame's time does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) steps_ahead: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) removed: Vec<FloorId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) added: Vec<Floor>,
    /// Kinematic floors that are not named here are sent with the pose that they had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) moved: Vec<Move>,
}

/// A `SceneId`. TOML's integers are signed, so -1 stands for the largest.
pub(crate) type FloorId = i64;

/// A level scene body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Floor {
    pub(crate) id: FloorId,
    pub(crate) component: u32,
    pub(crate) kind: FloorKind,
    pub(crate) shape: FloorShape,
    /// The middle of its top, in metres.
    pub(crate) at: Triple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FloorKind {
    Static,
    Kinematic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FloorShape {
    Box,
    Hull,
    /// One triangle, so that no seam can deflect a body.
    Mesh,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Move {
    pub(crate) id: FloorId,
    pub(crate) to: Triple,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) teleported: bool,
}

impl Sequence {
    /// Every body that it adds.
    pub(crate) fn bodies(&self) -> impl DoubleEndedIterator<Item = &Body> {
        self.calls.iter().filter_map(|call| match call {
            Call::AddBody(body) => Some(body),
            _ => None,
        })
    }

    /// Whether it has models or constraints, which need a short step.
    pub(crate) fn has_joints(&self) -> bool {
        let mut extensions = self.calls.iter().filter_map(Call::extension);
        extensions.any(|it| matches!(it, Capability::Models | Capability::Constraints))
    }

    /// Every floor that it adds.
    pub(crate) fn floors(&self) -> impl Iterator<Item = &Floor> {
        self.calls.iter().flat_map(|call| match call {
            Call::UpdateScene(update) => &update.added[..],
            _ => &[],
        })
    }
}

impl Call {
    /// The extension that the call belongs to, if any.
    pub(crate) fn extension(&self) -> Option<Capability> {
        match self {
            Self::SetWrench { .. } | Self::SetBodyState { .. } => Some(Capability::BodyInputs),
            Self::CastRay { .. } => Some(Capability::Rays),
            Self::Contacts => Some(Capability::ContactReports),
            Self::SetPairCollides { .. } => Some(Capability::PairFilter),
            Self::Save { .. } | Self::Restore { .. } => Some(Capability::Snapshots),
            Self::AddModel { .. }
            | Self::RemoveModel { .. }
            | Self::SetDrives { .. }
            | Self::SetModelState { .. }
            | Self::ReadModel { .. } => Some(Capability::Models),
            Self::AddConstraint { .. } | Self::RemoveConstraint { .. } => {
                Some(Capability::Constraints)
            }
            _ => None,
        }
    }

    /// The most steps that the call takes with any solver.
    pub(crate) fn most_steps(&self) -> u32 {
        match self {
            Self::Step { count } => *count,
            Self::Run { .. } => MOST_STEPS_PER_CALL,
            _ => 0,
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
