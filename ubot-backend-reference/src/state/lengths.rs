//! The lengths that collision detection takes from a body's size and motion.

use ubot_physics_api::DVec3;

use super::Body;
use crate::tuning::{CONTACT_MARGIN, MARGIN_SHARE, MAX_SLOP, SLOP_SHARE, SMALL_RADIUS};

impl Body {
    /// Predicts its motion in the next `seconds`, without contacts.
    #[inline]
    pub(crate) fn bound_motion(&mut self, gravity: DVec3, seconds: f64) {
        let (mut speed, mut spin) = (self.velocity.length(), self.angular_velocity.length());
        // What gravity adds to the travel is covered by the margin, so a resting body has none.
        if let Some((load, torque)) = self.load().zip(self.torque()) {
            speed += load.force.length() * self.mass.inverse * seconds;
            spin += (self.inverse_inertia() * torque).length() * seconds;
        }
        self.motion.displacement = (self.velocity + self.acceleration(gravity) * seconds) * seconds;
        // No rotation moves a point further than twice its distance from the axis.
        self.motion.angular_travel = (spin * seconds).min(2.0) * self.core_radius;
        self.motion.travel = speed * seconds + self.motion.angular_travel;
    }

    /// Surfaces this close to it get a speculative contact for a step of `seconds`, in metres.
    #[inline]
    pub(crate) fn margin(&self, gravity: DVec3, seconds: f64) -> f64 {
        let by_size = MARGIN_SHARE * self.motion.radius;
        if by_size >= CONTACT_MARGIN {
            return CONTACT_MARGIN;
        }
        by_size
            .max(2.0 * gravity.length() * seconds * seconds)
            .min(CONTACT_MARGIN)
    }

    /// The scalar solver's linear slop: the gap or penetration that counts as touching, in metres.
    #[inline]
    pub(crate) fn slop(&self) -> f64 {
        (SLOP_SHARE * self.inner_radius).min(MAX_SLOP)
    }

    /// The factor on lengths that were chosen for large bodies. It is 1 unless the body is small.
    #[inline]
    pub(crate) fn scale(&self) -> f64 {
        (self.inner_radius / SMALL_RADIUS).min(1.0)
    }

    #[inline]
    pub(crate) fn is_small(&self) -> bool {
        self.inner_radius <= SMALL_RADIUS
    }

    /// How much a rotation changes its outline, from 0 for a centred ball to 1. The error of a
    /// linearised path is `core_radius` θ² / 2.
    #[inline]
    pub(crate) fn turn_share(&self) -> f64 {
        (self.core_radius / self.motion.radius.max(f64::MIN_POSITIVE)).sqrt()
    }

    /// Its angular speed, discounted by that, in rad/s.
    #[inline]
    pub(crate) fn turn_rate(&self) -> f64 {
        self.angular_velocity.length() * self.turn_share()
    }

    /// Its bounding radius, or without shapes its radius of gyration, in metres.
    #[inline]
    pub(crate) fn length(&self) -> f64 {
        if self.motion.radius > 0.0 {
            return self.motion.radius;
        }
        (self.mass.moments.max_element() * self.mass.inverse).sqrt()
    }

    /// Of two bodies, the one of lower rank owns their pair: the smaller, so that no list grows long.
    #[inline]
    pub(crate) fn pair_rank(&self, slot: u32) -> (f64, u32) {
        (self.motion.radius, slot)
    }
}
