//! Metamorphic testing: changes to a scene's description that must not change its outcome.
//!
//! The subject's forms apply them, so any check can run under them unchanged.

mod cause;
mod decoys;
mod detours;
mod history;
mod twins;

use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BackendFactory, BindingId, Capabilities, ContractVersion, DQuat, DVec3, Pose,
    STEP_SECONDS_SETTING, Solver, WorldDesc,
};

pub(crate) use self::cause::{needed_variations, only_under};
use self::detours::{
    AddedTwice, BoundBefore, BusyUpdates, FlippingQuaternions, ReadOften, Teleported,
    TeleportingNeighbours,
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
    FlippingQuaternions,
    MirroredScale,
    HighIds,
    OneNameAndBinding,
    LateClock,
    ReusedSlots,
    Bystanders,
    RunningSolver,
    Compounds,
    GivenInertia,
    AddedTwice(Side),
    Teleported,
    TeleportingNeighbours,
    Twins(Likeness),
    BoundBefore {
        is_refused: bool,
    },
    ReadOften,
    BusyUpdates,
}

/// Which bodies a variation applies to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Both,
    Own,
    Scene,
}

/// In what a body's twins match it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Likeness {
    /// Each twin in other properties.
    Some,
    Full,
    ButForMaterial,
    ButForMass,
    ButForShapes,
}

impl Variation {
    pub(crate) const TWINS: Self = Self::Twins(Likeness::Some);
    pub(crate) const ADDED_TWICE: Self = Self::AddedTwice(Side::Both);
    pub(crate) const BOUND_BEFORE: Self = Self::BoundBefore { is_refused: true };

    /// For checks that vary the shapes, masses and steps themselves. A case that runs under one set
    /// is crossed with all its variations at the cost of one run.
    pub(crate) const SETS: [&[Self]; 4] = [
        &[
            Self::TWINS,
            Self::NegatedQuaternions,
            Self::HighIds,
            Self::RunningSolver,
        ],
        &[
            Self::RotatedWorld,
            Self::MirroredScale,
            Self::OneNameAndBinding,
            Self::LateClock,
            Self::GivenInertia,
        ],
        &[
            Self::ADDED_TWICE,
            Self::Teleported,
            Self::TeleportingNeighbours,
            Self::FlippingQuaternions,
        ],
        &[
            Self::BOUND_BEFORE,
            Self::ReadOften,
            Self::BusyUpdates,
            Self::ReusedSlots,
        ],
    ];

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
            Self::FlippingQuaternions => over(solver, FlippingQuaternions::default()),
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
            Self::AddedTwice(side) => over(solver, AddedTwice(side)),
            Self::Teleported => over(solver, Teleported),
            Self::TeleportingNeighbours => over(solver, TeleportingNeighbours::default()),
            Self::Twins(likeness) => over(solver, Twins::new(likeness)),
            Self::BoundBefore { is_refused } => over(solver, BoundBefore::new(is_refused)),
            Self::ReadOften => over(solver, ReadOften::default()),
            Self::BusyUpdates => over(solver, BusyUpdates::default()),
            Self::Step(_)
            | Self::LateClock
            | Self::ReusedSlots
            | Self::Bystanders
            | Self::RunningSolver => solver,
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
