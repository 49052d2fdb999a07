//! What the wide solver takes and returns.

use fearless_simd::Level;
use ubot_physics_api::Pose;

use super::lanes::Packed;
use crate::{
    parallel::Workers,
    state::{Bodies, Manifold, Params},
};

/// One body of a group of islands.
#[derive(Debug, Default)]
pub(crate) struct IslandBody {
    pub(crate) body: u32,
    pub(crate) manifolds: Vec<Manifold>,
    /// The body's pose when the tick started.
    pub(crate) start: Pose,
    /// Its linear and angular velocity when the tick ends.
    pub(crate) velocity: Packed,
    /// The displacement of its centre of mass in the tick, and its rotation vector.
    pub(crate) displacement: Packed,
}

/// What all groups of a tick share.
#[derive(Debug)]
pub(crate) struct Context<'a> {
    pub(crate) bodies: &'a Bodies,
    pub(crate) params: &'a Params,
    pub(crate) workers: &'a Workers,
    /// By body: its index among the bodies of all groups.
    pub(crate) island_index: &'a [u32],
    /// The step's totals start anew.
    pub(crate) is_first_tick: bool,
    pub(crate) level: Level,
}
