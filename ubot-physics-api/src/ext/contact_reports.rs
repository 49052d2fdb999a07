//! `contact_reports` and `contact_forces`: what touches what, and how hard.

use glam::DVec3;

use super::body_ref::BodyRef;
use crate::{BackendError, BodyHandle};

/// Lists the contacts of a solver's own bodies.
pub trait ContactReports {
    /// Replaces what `out` holds with the contact points of the last step, in any order.
    ///
    /// - Each pair that pushes at the end of the step is listed, **also while it sleeps**. A pair
    ///   of own bodies is listed from one side only. A pair that stayed 5 cm apart is not listed,
    ///   so leave out speculative contacts that carry no load (CONTACT-1).
    /// - A touch that begins and ends within the step should be listed too, and its forces times
    ///   the step should be the change of momentum (CONTACT-3).
    /// - Before the first step the list is empty. No contact names a body that has been removed,
    ///   and reading changes nothing (EXT-2).
    ///
    /// # Errors
    ///
    /// Never in a working solver (EXT-2).
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError>;
}

/// One point at which two bodies touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The own body that `force` acts on.
    pub body: BodyHandle,
    /// What it touches.
    pub other: BodyRef,
    /// In metres, in the world's frame.
    pub point: DVec3,
    /// The unit normal from `other` to `body`, in world axes.
    pub normal: DVec3,
    /// The force on `body` at this point, friction included, averaged over the whole step: its
    /// impulse divided by `step_seconds`. In N and world axes.
    ///
    /// A backend that offers `contact_forces` always sets it. On a resting body, asleep or not, the
    /// forces add up to its weight (CONTACT-2).
    pub force: Option<DVec3>,
}

impl Contact {
    /// A contact with no force.
    #[inline]
    pub const fn new(body: BodyHandle, other: BodyRef, point: DVec3, normal: DVec3) -> Self {
        Self {
            body,
            other,
            point,
            normal,
            force: None,
        }
    }

    setters! {
        with_body => body: BodyHandle,
        with_other => other: BodyRef,
        with_point => point: DVec3,
        with_normal => normal: DVec3,
        with_force => force: impl Into<Option<DVec3>>,
    }
}
