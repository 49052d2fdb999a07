//! `pair_filter`: switching collision off between two bodies.

use super::body_ref::BodyRef;
use crate::{BackendError, BodyHandle, InvalidInput, types::validate::require};

/// Switches collision off and on for single pairs of bodies.
pub trait PairFilter {
    /// Sets whether `body` and `other` collide, from the next step on (FILTER-1).
    ///
    /// It holds even if the pair was resting or asleep, so wake both. Other pairs are unaffected,
    /// and so are rays. A pair of own bodies is the same pair in either order. The setting is not
    /// counted: the last call wins. It is forgotten when either body is removed, so a reused handle
    /// or a scene id that comes back collides again (EXT-2).
    ///
    /// # Errors
    ///
    /// A handle or scene id is unknown, or the pair fails [`validate_pair`] (EXT-3).
    fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Result<(), BackendError>;
}

/// Checks the input of [`PairFilter::set_pair_collides`]: the two bodies differ.
pub fn validate_pair(body: BodyHandle, other: BodyRef) -> Result<(), InvalidInput> {
    require!(
        other != BodyRef::Own(body),
        "a pair must be two different bodies, but both are {body:?}"
    );
    Ok(())
}
