//! The stretch of time that contacts are found for, and how finely.

use crate::{
    collision::Tolerances,
    state::{Body, Params},
    tuning::{
        CONTACT_MARGIN, FLUSH, REUSE_DISTANCE, REUSE_SHARE, SMOOTH_COSINE, SUPPORT_GAP,
        TOUCHING_GAP,
    },
};

/// The cosine of 1°. The scalar solver's manifolds merge only normals this close.
const FINE_COSINE: f64 = 0.999_847_695;

/// A whole tick, or one substep of the scalar solver.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// Seconds since the tick began.
    time: f64,
    pub(super) seconds: f64,
    tick: f64,
    pub(super) is_substep: bool,
    /// Whether the manifolds' totals belong to the present step, and not to the last.
    pub(super) continues_step: bool,
}

impl Span {
    pub(super) fn tick(params: &Params, is_first: bool) -> Self {
        Self {
            time: 0.0,
            seconds: params.tick,
            tick: params.tick,
            is_substep: false,
            continues_step: !is_first,
        }
    }

    pub(super) fn substep(params: &Params, time: f64, seconds: f64) -> Self {
        Self {
            time,
            seconds,
            tick: params.tick,
            is_substep: true,
            continues_step: true,
        }
    }

    /// As a fraction of the tick.
    #[inline]
    pub(super) fn start(&self) -> f64 {
        self.time / self.tick
    }

    /// As a fraction of the tick.
    #[inline]
    pub(super) fn end(&self) -> f64 {
        (self.time + self.seconds) / self.tick
    }

    /// How far a pair that `body` owns may move before its contacts are found again, in metres.
    #[inline]
    pub(super) fn reuse_distance(&self, body: &Body) -> f64 {
        if self.is_substep {
            // Only a body at rest keeps its contacts.
            return 1e-6 * body.slop();
        }
        REUSE_DISTANCE.min(REUSE_SHARE * body.motion.radius)
    }

    /// For the pairs that `body` owns.
    #[inline]
    pub(super) fn tolerances(&self, body: &Body) -> Tolerances {
        let scale = body.scale();
        let flush = FLUSH * scale.max(0.1);
        if self.is_substep {
            let touching = body.slop();
            return Tolerances {
                touching,
                level: 0.1 * touching,
                support: touching,
                keeps_outline: true,
                least_sweep: touching,
                flush,
                merge_cosine: FINE_COSINE,
            };
        }
        Tolerances {
            touching: TOUCHING_GAP * scale,
            level: 0.2 * flush,
            support: SUPPORT_GAP * scale,
            keeps_outline: false,
            least_sweep: CONTACT_MARGIN * scale,
            flush,
            merge_cosine: SMOOTH_COSINE,
        }
    }
}
