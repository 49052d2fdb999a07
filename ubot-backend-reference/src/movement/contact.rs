//! Contact planes, and the filters that drop non-finite input.

use ubot_physics_api::DVec3;

/// An obstacle, seen as a plane. An offset `x` clears it when `n·x >= depth`, with `n` the normal
/// at unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// Points out of the obstacle. Only its direction counts.
    pub normal: DVec3,
    /// The overlap along the normal, negative for a gap.
    pub depth: f64,
}

impl Contact {
    /// A contact that is `depth` deep along `normal`, which may have any length.
    pub const fn new(normal: DVec3, depth: f64) -> Self {
        Self { normal, depth }
    }

    /// The same contact with a unit normal, or `None` if it must be ignored.
    pub(super) fn normalized(self) -> Option<Self> {
        let normal = unit(self.normal)?;
        self.depth.is_finite().then_some(Self { normal, ..self })
    }
}

/// The direction of any finite vector but zero.
pub(super) fn unit(vector: DVec3) -> Option<DVec3> {
    // Scaled first, since the square of a very long or very short vector does not fit an f64.
    (vector / vector.abs().max_element()).try_normalize()
}

pub(super) fn finite_or_zero(vector: DVec3) -> DVec3 {
    if vector.is_finite() {
        vector
    } else {
        DVec3::ZERO
    }
}

/// `vector` at no more than `length`, or zero if it is not finite.
pub(super) fn limited(vector: DVec3, length: f64) -> DVec3 {
    match unit(vector) {
        Some(direction) if vector.length() > length => direction * length,
        Some(_) => vector,
        None => DVec3::ZERO,
    }
}
