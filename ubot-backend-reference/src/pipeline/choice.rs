//! The rule that says which solver an island gets.
//!
//! The scalar solver is accurate, and the wide one fast in a crowd. An island gets the scalar one
//!
//! - if it has a model or a constraint; or
//! - if it is *loaded*, and has at most [`MAX_LOADED_MANIFOLDS`] manifolds; or
//! - if it has a *delicate* body or the world is not *crowded*, and it has at most
//!   [`MAX_SCALAR_MANIFOLDS`] manifolds.

use crate::{
    options::ContactSolver,
    state::Body,
    tuning::{CROWD, LOAD_RATIO, MAX_LOADED_MANIFOLDS, MAX_SCALAR_MANIFOLDS},
};

/// The acceleration by which a force counts as a mass, in m/s².
const STANDARD_GRAVITY: f64 = 9.806_65;

/// What the rule needs to know of an island.
#[derive(Clone, Copy, Debug)]
pub(super) struct Profile {
    pub(super) manifolds: u32,
    pub(super) has_joints: bool,
    /// In kilograms.
    lightest: f32,
    /// The greatest mass, or external force as a weight, in kilograms.
    heaviest: f32,
    has_delicate_body: bool,
}

impl Profile {
    pub(super) const EMPTY: Self = Self {
        manifolds: 0,
        has_joints: false,
        lightest: f32::INFINITY,
        heaviest: 0.0,
        has_delicate_body: false,
    };

    /// Whether the island is small enough for its bodies to matter.
    pub(super) fn is_open(&self) -> bool {
        self.manifolds <= MAX_LOADED_MANIFOLDS
    }

    #[inline]
    pub(super) fn add(&mut self, body: &Body) {
        let mass = body.mass.kilograms;
        let force = body
            .load()
            .zip(body.torque())
            .map_or(0.0, |(load, torque)| {
                load.force.length() + torque.length() / body.length()
            });
        self.lightest = self.lightest.min(mass as f32);
        self.heaviest = self.heaviest.max(mass.max(force / STANDARD_GRAVITY) as f32);
        // The wide solver's lengths are too coarse for a small body, and its lever arms, which are
        // fixed for a tick, pump energy into one that rolls off centre.
        self.has_delicate_body |= body.is_small() || body.rolls_off_center;
    }

    /// `touching` is the number of bodies with contacts in the whole world.
    pub(super) fn needs_scalar_solver(&self, option: ContactSolver, touching: usize) -> bool {
        // The wide solver's springs are only as stiff as the lighter body of each contact.
        let is_loaded = self.heaviest > LOAD_RATIO * self.lightest;
        let is_wanted = self.has_delicate_body || touching <= CROWD;
        match option {
            _ if self.has_joints => true,
            ContactSolver::Scalar => true,
            ContactSolver::Wide => false,
            ContactSolver::Auto => {
                (is_loaded && self.is_open())
                    || (is_wanted && self.manifolds <= MAX_SCALAR_MANIFOLDS)
            }
        }
    }
}
