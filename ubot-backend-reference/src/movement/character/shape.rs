//! A character's collision shape, with its skin.

use ubot_physics_api::{DQuat, DVec3, Pose};

use super::tuning::MIN_RADIUS;
use crate::collision::{Aabb, Convex, Piece};

/// The convex parts of a character, placed relative to its origin.
#[derive(Clone, Debug)]
pub(super) struct CharacterShape {
    pub(super) parts: Vec<Part>,
    /// Tight, and with the skin.
    pub(super) aabb: Aabb,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) piece: Piece,
    /// In metres, on top of the piece's own radius.
    pub(super) skin: f64,
}

impl Part {
    /// The greatest `direction · x` over the part and its skin, for a unit direction.
    pub(super) fn extent(&self, direction: DVec3) -> f64 {
        self.piece.extent(direction) + self.skin
    }
}

impl CharacterShape {
    /// `None` if there is no piece.
    pub(super) fn new(pieces: &[Piece], skin: f64) -> Option<Self> {
        let part = |piece: &Piece| Part {
            piece: piece.clone(),
            skin: skin.max(MIN_RADIUS - piece.convex.radius()),
        };
        (!pieces.is_empty()).then(|| Self::from_parts(pieces.iter().map(part).collect()))
    }

    pub(super) fn ball(radius: f64) -> Self {
        let piece = Piece {
            pose: Pose::IDENTITY,
            convex: Convex::ball(radius),
        };
        Self::from_parts(vec![Part { piece, skin: 0.0 }])
    }

    pub(super) fn rotated(&self, rotation: DQuat) -> Self {
        let rotate = |part: &Part| Part {
            piece: part.piece.placed(&Pose::new(DVec3::ZERO, rotation)),
            skin: part.skin,
        };
        Self::from_parts(self.parts.iter().map(rotate).collect())
    }

    /// The greatest `direction · x` over the shape, for a unit direction.
    pub(super) fn extent(&self, direction: DVec3) -> f64 {
        let extents = self.parts.iter().map(|part| part.extent(direction));
        extents.fold(f64::MIN, f64::max)
    }

    /// The radius of a sphere about the origin that holds the shape.
    pub(super) fn bounding_radius(&self) -> f64 {
        self.aabb.reach_from(DVec3::ZERO)
    }

    fn from_parts(parts: Vec<Part>) -> Self {
        let aabb = Aabb::EMPTY;
        let mut shape = Self { parts, aabb };
        shape.aabb = Aabb {
            min: DVec3::AXES.map(|axis| -shape.extent(-axis)).into(),
            max: DVec3::AXES.map(|axis| shape.extent(axis)).into(),
        };
        shape
    }
}
