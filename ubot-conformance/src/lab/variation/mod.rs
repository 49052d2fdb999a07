//! Metamorphic testing: changes to a scene's description that must not change its outcome.
//!
//! The subject's forms apply them, so any check can run under them unchanged.

mod decoys;
mod detours;
mod history;
mod twins;

use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BackendFactory, BindingId, Capabilities, ContractVersion, DQuat, DVec3, Pose,
    STEP_SECONDS_SETTING, Solver, WorldDesc,
};

use self::detours::{
    AddedTwice, BoundBefore, BusyUpdates, ReadOften, Teleported, TeleportingNeighbours,
};
use self::history::{History, Past};
use self::twins::Twins;
use super::props;
use crate::subject::Subject;
use crate::subject::forms::bodies::{self, Edit, OfferedInertia};
use crate::subject::forms::frames::{Choice, Reframed};
use crate::subject::forms::ids::SwappedHalves;
use crate::subject::forms::layer::over;
use crate::subject::forms::shapes::{self, Reshaped};
use crate::subject::forms::similarity::Similarity;

/// One way to describe the same scene differently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Variation {
    /// Multiplies every mass and given tensor.
    Masses(f64),
    /// Asks for this step, in seconds.
    Step(f64),
    MovedOrigins,
    BoxesAsHulls,
    RotatedWorld,
    NegatedQuaternions,
    MirroredScale,
    HighIds,
    OneNameAndBinding,
    LateClock,
    ReusedSlots,
    Bystanders,
    RunningSolver,
    Compounds,
    GivenInertia,
    AddedTwice,
    Teleported,
    TeleportingNeighbours,
    Twins,
    BoundBefore,
    ReadOften,
    BusyUpdates,
}

impl Variation {
    /// Returns what is changed, as a clause.
    pub(crate) fn describe(self) -> String {
        let clause = match self {
            Self::Masses(factor) => return format!("all masses are multiplied by {factor}"),
            Self::Step(seconds) => {
                return format!("a step of 1/{:.0} s is requested", 1.0 / seconds);
            }
            Self::MovedOrigins => "each body's origin is moved and rotated against its shapes",
            Self::BoxesAsHulls => "boxes are given as the hulls of their corners",
            Self::RotatedWorld => "the whole world is rotated, gravity included",
            Self::NegatedQuaternions => "every quaternion q is given as -q",
            Self::MirroredScale => "own bodies have the hand-over scale (-1.5, 2, 0.5)",
            Self::HighIds => "ids of components, bindings and scene bodies use the high 32 bits",
            Self::OneNameAndBinding => "all bodies have one component name and one binding",
            Self::LateClock => "the host's clock starts at 1e7 s",
            Self::ReusedSlots => "other bodies were added and removed before",
            Self::RunningSolver => "bodies and scene bodies are added after the first step",
            Self::Compounds => "each body has a tiny sphere inside it as its first shape",
            Self::GivenInertia => "the inertia of the shapes is given explicitly",
            Self::AddedTwice => "each body and scene body is added, removed and added again",
            Self::Teleported => "kinematic bodies are added elsewhere and teleported at once",
            Self::TeleportingNeighbours => "each update also teleports two distant bodies",
            Self::Twins => "each body comes after others that match it in some properties",
            Self::BoundBefore => "each component was bound and unbound before, with no step",
            Self::ReadOften => "states are read after each addition, removal and update",
            Self::BusyUpdates => {
                "an update that adds or removes a body also replaces a distant one"
            }
            Self::Bystanders => "70 other bodies are added first, and removed after one step",
        };
        clause.to_owned()
    }

    /// The layers nearest to the backend come last, so that no other undoes them.
    fn depth(self) -> u8 {
        u8::from(matches!(
            self,
            Self::NegatedQuaternions | Self::GivenInertia
        ))
    }

    /// Puts its form over a solver. The step and the solver's past are not set up here.
    fn over(self, solver: Box<dyn Solver>) -> Box<dyn Solver> {
        match self {
            Self::Masses(factor) => over(solver, Similarity::mass(factor)),
            Self::MovedOrigins => {
                let frame: Choice =
                    |_| Some(Pose::new(DVec3::new(0.9, -1.3, 1.1), props::askew()).inverse());
                over(solver, Reframed::all(frame))
            }
            Self::BoxesAsHulls => over(solver, Reshaped::new(shapes::box_as_hull, true)),
            Self::RotatedWorld => over(solver, Similarity::rotated(world_rotation())),
            Self::NegatedQuaternions => over(solver, Edit::quaternions(|it| *it = -*it)),
            Self::MirroredScale => over(
                solver,
                Edit::bodies(|it| it.transform.scale = DVec3::new(-1.5, 2.0, 0.5)),
            ),
            Self::HighIds => over(solver, SwappedHalves),
            Self::OneNameAndBinding => {
                let edit = Edit::new(
                    |it| (it.component_name, it.binding) = ("mesh".to_owned(), BindingId(1)),
                    |update| {
                        update
                            .added
                            .iter_mut()
                            .for_each(|it| it.component_name = "mesh".to_owned())
                    },
                );
                over(solver, edit)
            }
            Self::Compounds => over(solver, Edit::shape_lists(bodies::add_kernel)),
            Self::GivenInertia => over(solver, OfferedInertia),
            Self::AddedTwice => over(solver, AddedTwice),
            Self::Teleported => over(solver, Teleported),
            Self::TeleportingNeighbours => over(solver, TeleportingNeighbours::default()),
            Self::Twins => over(solver, Twins::default()),
            Self::BoundBefore => over(solver, BoundBefore::default()),
            Self::ReadOften => over(solver, ReadOften::default()),
            Self::BusyUpdates => over(solver, BusyUpdates::default()),
            Self::Step(_)
            | Self::LateClock
            | Self::ReusedSlots
            | Self::Bystanders
            | Self::RunningSolver => solver,
        }
    }

    /// Returns the mistake that makes a scene fail under this variation alone.
    pub(crate) fn mistake(self) -> &'static str {
        match self {
            Self::Masses(_) => "A mass or tensor may be clamped, or meet an absolute threshold.",
            Self::Step(_) => "A step length may be hard-coded, or clamped in one place only.",
            Self::MovedOrigins => {
                "A shape's local pose or the offset of the centre of mass may be dropped there, \
                 or the body's origin be taken for the position of its shapes."
            }
            Self::BoxesAsHulls => "Convex hulls are handled differently from boxes there.",
            Self::RotatedWorld => "The engine may assume that Z is up, or drop a rotation.",
            Self::NegatedQuaternions => "The sign of w may be assumed, but q and -q are equal.",
            Self::MirroredScale => "The hand-over scale is applied, but it must change nothing.",
            Self::HighIds => "A 64-bit id may be truncated, so that two bodies share it.",
            Self::OneNameAndBinding => {
                "Bodies may be keyed or filtered by component name or binding, which they can \
                 share."
            }
            Self::LateClock => "Times may be kept in `f32`, or be assumed to start at zero.",
            Self::ReusedSlots => {
                "A reused handle, slot or component keeps stale data of a removed body."
            }
            Self::RunningSolver => {
                "A body that joins a running solver misses something that is set up at the first \
                 step, such as its material, or takes another path."
            }
            Self::Compounds => {
                "A body of several shapes is handled differently, or only its first shape counts."
            }
            Self::GivenInertia => "A body with a given inertia is handled differently.",
            Self::AddedTwice => {
                "A removal misses a body whose addition is deferred, or a body that comes back \
                 gets something of the removed one."
            }
            Self::Teleported => {
                "A teleport loses a part of the body, such as its material, or the earlier of two \
                 updates of one time wins."
            }
            Self::TeleportingNeighbours => {
                "`teleported`, or something else of one pose, reaches the other bodies of the update."
            }
            Self::Twins => {
                "A shape, material or mass may come from a cache whose key leaves a property out."
            }
            Self::BoundBefore => {
                "A body that was refused, or removed before its first step, leaves something behind."
            }
            Self::ReadOften => "`body_state` changes the solver, as by doing deferred work early.",
            Self::BusyUpdates => {
                "One of an update's changes is lost or deferred when it has several."
            }
            Self::Bystanders => {
                "An index may be limited, or go stale when a removal compacts an array."
            }
        }
    }
}

fn world_rotation() -> DQuat {
    DQuat::from_rotation_x(1.9) * props::askew()
}

/// Returns the subject with these variations applied to all that it is sent.
pub(crate) fn varied(subject: &Subject, variations: &[Variation]) -> Subject {
    if variations.is_empty() {
        return subject.clone();
    }
    subject.wrapped(|backend| {
        let variations = variations.to_vec();
        Arc::new(VariedFactory {
            backend,
            variations,
        })
    })
}

struct VariedFactory {
    backend: Arc<dyn BackendFactory>,
    variations: Vec<Variation>,
}

impl BackendFactory for VariedFactory {
    fn name(&self) -> &str {
        self.backend.name()
    }

    fn contract_version(&self) -> ContractVersion {
        self.backend.contract_version()
    }

    fn capabilities(&self) -> Capabilities {
        self.backend.capabilities()
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        let mut world = world.clone();
        let has = |variation| self.variations.contains(&variation);
        if has(Variation::RotatedWorld) {
            world.gravity = world_rotation() * world.gravity;
        }
        let with_step = self.variations.iter().find_map(|variation| {
            let Variation::Step(seconds) = variation else {
                return None;
            };
            let asking = world.clone().with_setting(STEP_SECONDS_SETTING, seconds);
            self.backend.create_solver(&asking).ok()
        });
        // A backend may reject the request for a step.
        let inner = with_step.map_or_else(|| self.backend.create_solver(&world), Ok)?;
        let mut variations = self.variations.clone();
        variations.sort_by_key(|it| it.depth());
        let varied = variations
            .into_iter()
            .rfold(inner, |solver, it| it.over(solver));
        // Outermost, so that the decoys are varied too.
        let past = Past {
            has_steps: has(Variation::RunningSolver),
            has_removals: has(Variation::ReusedSlots),
            has_bystanders: has(Variation::Bystanders),
        };
        let start = if has(Variation::LateClock) { 1e7 } else { 0.0 };
        Ok(over(varied, History::new(past, start, self.capabilities())))
    }
}
