//! A contact point between bodies A and B: Signorini's condition and Coulomb's law.
//!
//! ```text
//! u = v_A + ω_A × r_A - v_B - ω_B × r_B        so J = [1, -[r_A]×, -1, [r_B]×]
//!
//! u·n ≥ 0,  λ·n ≥ 0,  (u·n) (λ·n) = 0          n points from B to A
//! |λ_t| ≤ μ λ·n,  λ_t = -μ (λ·n) u_t / |u_t|   where u_t ≠ 0
//! ```
//!
//! The caller adds n C / h to u for a gap C, which makes the contact speculative.
//!
//! Coulomb's law is not convex, since the friction limit depends on the normal impulse. So each
//! round holds that limit fixed, and the next takes it from the result. Unlike the usual convex
//! relaxation, this does not lift a sliding body off its support.

use ubot_physics_api::{DMat3, DVec3};

/// A friction limit has settled when it changes the impulse by less than this fraction.
const FRICTION_TOLERANCE: f64 = 5e-3;
/// The same on the warm start's active set, for the impulse's direction too.
const SLIDING_TOLERANCE: f64 = 1e-3;
/// From this round on the limit moves only half way, which ends cycles at high friction.
const DAMPED_ROUND: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contact {
    /// n.
    pub(crate) normal: DVec3,
    /// μ.
    pub(crate) friction: f64,
    /// Bounds on λ·n. They are 0 and infinity in the plain law.
    pub(crate) min_impulse: f64,
    pub(crate) max_impulse: f64,
    /// A normal impulse that friction may use even where λ·n is less.
    pub(crate) preload: f64,
    /// λ̂: the warm start before a solve, and λ after it.
    pub(crate) impulse: DVec3,
    /// The bound on |λ_t| in the present round.
    friction_limit: f64,
}

impl Contact {
    /// The plain law, with no warm start.
    pub(crate) fn new(normal: DVec3, friction: f64) -> Self {
        Self {
            normal,
            friction,
            max_impulse: f64::INFINITY,
            ..Self::default()
        }
    }

    pub(crate) fn normal_impulse(&self) -> f64 {
        self.impulse.dot(self.normal).max(0.0)
    }

    fn coulomb_limit(&self) -> f64 {
        self.friction * self.normal_impulse().max(self.preload)
    }

    pub(super) fn begin(&mut self) {
        self.friction_limit = self.coulomb_limit();
    }

    pub(super) fn violation(&self, velocity: DVec3) -> f64 {
        -velocity.dot(self.normal)
    }

    /// The tangential speed, if the point is loaded.
    pub(super) fn slip(&self, velocity: DVec3) -> f64 {
        if self.impulse == DVec3::ZERO {
            0.0
        } else {
            velocity.reject_from_normalized(self.normal).length()
        }
    }

    /// The normal and tangential parts of λ̂ - ρ u.
    #[inline]
    fn trial(&self, velocity: DVec3, penalty: f64) -> (f64, DVec3) {
        let trial = self.impulse - penalty * velocity;
        let normal = trial.dot(self.normal);
        (normal, trial - normal * self.normal)
    }

    /// λ(u): the projection of λ̂ - ρ u onto the impulses that are allowed.
    #[inline]
    pub(super) fn impulse_at(&self, velocity: DVec3, penalty: f64) -> DVec3 {
        let (normal, tangential) = self.trial(velocity, penalty);
        let normal = normal.min(self.max_impulse).max(self.min_impulse);
        self.normal * normal + tangential * self.friction_scale(tangential.length_squared())
    }

    /// The factor that takes a tangential impulse, given by its square, within the friction limit.
    #[inline]
    fn friction_scale(&self, square: f64) -> f64 {
        match self.friction_limit {
            0.0 => 0.0,
            limit if square < limit * limit => 1.0,
            limit => limit / square.sqrt(),
        }
    }

    #[inline]
    fn is_active(&self, normal: f64) -> bool {
        normal >= self.min_impulse && normal < self.max_impulse
    }

    #[inline]
    pub(super) fn along(&self, direction: DVec3, velocity: DVec3, penalty: f64) -> [f64; 2] {
        let ((normal, tangential), across) =
            (self.trial(velocity, penalty), direction.dot(self.normal));
        let mut work = across * normal.min(self.max_impulse).max(self.min_impulse);
        let mut stiffness = if self.is_active(normal) {
            across * across
        } else {
            0.0
        };
        if self.friction_limit > 0.0 {
            let (square, lengthwise) = (tangential.length_squared(), direction.dot(tangential));
            let (scale, in_plane) = (
                self.friction_scale(square),
                direction.length_squared() - across * across,
            );
            work += scale * lengthwise;
            stiffness += scale
                * (in_plane
                    - if scale < 1.0 {
                        lengthwise * lengthwise / square
                    } else {
                        0.0
                    });
        }
        [work, stiffness * penalty]
    }

    #[inline]
    pub(super) fn stiffness_at(&self, velocity: DVec3, penalty: f64) -> Option<DMat3> {
        let (normal, tangential) = self.trial(velocity, penalty);
        let is_active = self.is_active(normal);
        if !is_active && self.friction_limit == 0.0 {
            return None;
        }
        let (along_normal, size) = (outer(self.normal), tangential.length());
        let in_plane = DMat3::IDENTITY - along_normal;
        let friction = if size < self.friction_limit {
            in_plane
        } else if self.friction_limit > 0.0 {
            // While it slides, the impulse has a fixed length and can only turn.
            (in_plane - outer(tangential / size)) * (self.friction_limit / size)
        } else {
            DMat3::ZERO
        };
        Some((friction + along_normal * f64::from(is_active)) * penalty)
    }

    /// Whether it has no least impulse and no preload.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        self.min_impulse == 0.0 && self.preload == 0.0
    }

    /// Whether λ̂ is on the surface of the friction cone.
    #[inline]
    pub(super) fn slides(&self) -> bool {
        let used = self.impulse.reject_from_normalized(self.normal);
        let limit = (1.0 - 2.0 * SLIDING_TOLERANCE) * self.coulomb_limit();
        self.impulse != DVec3::ZERO && used.length_squared() >= limit * limit
    }

    /// G while it stays as λ̂ has it: open, sticking, or sliding at about `velocity`.
    #[inline]
    pub(super) fn warm_stiffness(&self, velocity: DVec3, penalty: f64) -> Option<DMat3> {
        if !self.slides() {
            return (self.impulse != DVec3::ZERO).then(|| DMat3::IDENTITY * penalty);
        }
        let across = self.normal.cross(self.impulse).normalize_or_zero();
        let turning = (self.coulomb_limit() / self.slip(velocity)).min(penalty);
        Some(outer(self.normal) * penalty + outer(across) * turning)
    }

    /// What a sliding point's friction in `impulse` lacks to keep Coulomb's law at `velocity`, unless
    /// that is within the tolerance. A slip up to `allowed` counts as none.
    #[inline]
    pub(super) fn friction_error(
        &self,
        impulse: DVec3,
        velocity: DVec3,
        penalty: f64,
        allowed: f64,
    ) -> Option<DVec3> {
        let [friction, slip] = [impulse, velocity].map(|it| it.reject_from_normalized(self.normal));
        let (limit, slips) = (
            self.friction * impulse.dot(self.normal),
            slip.length() > allowed,
        );
        if limit <= 0.0 {
            return None;
        }
        let trial = if slips {
            friction - penalty * slip
        } else {
            friction
        };
        Some(trial.clamp_length_max(limit) - friction)
            .filter(|error| error.length() > SLIDING_TOLERANCE * limit)
    }

    #[inline]
    pub(super) fn allows(&self, impulse: DVec3, velocity: DVec3, allowed: f64) -> bool {
        let normal = impulse.dot(self.normal);
        // The last term is for rounding, where there is no friction.
        let limit = ((1.0 + SLIDING_TOLERANCE) * self.friction + 1e-9) * normal;
        (0.0..=self.max_impulse).contains(&normal)
            && (impulse - normal * self.normal).length_squared() <= limit * limit
            && self.violation(velocity) <= allowed
    }

    /// Takes the friction limit from λ̂. Returns whether the result would stay within `tolerance`.
    pub(super) fn update_friction_limit(&mut self, round: usize, tolerance: f64) -> bool {
        let (old, new) = (self.friction_limit, self.coulomb_limit());
        self.friction_limit = if round < DAMPED_ROUND {
            new
        } else {
            old.midpoint(new)
        };
        let used = self.impulse.reject_from_normalized(self.normal).length();
        let is_over = |a: f64, b: f64| a > b * (1.0 + FRICTION_TOLERANCE) + tolerance;
        let was_held_back = !is_over(old, used) && is_over(new, old);
        !is_over(used, new) && !was_held_back
    }
}

/// v vᵀ.
#[inline]
fn outer(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}
