//! One part of a character against one piece of an obstacle.
//!
//! The distance comes from the engine's collision layer. This adds the skin, and prefers face
//! normals, so that the seams between flush pieces do not deflect a character.

use smallvec::SmallVec;
use ubot_physics_api::DVec3;

use super::{
    scene::BodyInfo,
    shape::Part,
    tuning::{CONTACT_DISTANCE, PENETRATION_SLOP, SWEEP_TOLERANCE},
};
use crate::{
    collision::{Convex, Piece, Separation},
    movement::contact::Contact,
};

/// The most faces of a hull whose normals are preferred.
const MAX_FACES: usize = 12;
/// The cosine of 2.6°. A normal this near a face's may be that face's, tilted by rounding.
const NEAR_FACE: f64 = 0.999;
/// A face's normal replaces that of least penetration if it is at most this many times as deep.
const FACE_BIAS: f64 = 1.5;

/// Both pieces are placed relative to the character's position, in world axes.
pub(super) struct Pair<'a> {
    pub(super) part: &'a Part,
    pub(super) obstacle: &'a Piece,
    pub(super) body: BodyInfo,
}

impl Pair<'_> {
    /// Returns the separation of the part's skin from the obstacle, with the part moved by `offset`.
    pub(super) fn separation(&self, offset: DVec3) -> Separation {
        let found = self.part.piece.separation_from(self.obstacle, offset);
        let gap = found.gap - self.part.skin;
        // At the very rim of a face, rounding tilts the normal more than it changes the gap.
        let is_as_good = |&face: &DVec3| {
            face.dot(found.normal) > NEAR_FACE
                && offset.dot(face) - self.depth_along(face) > gap - 0.5 * PENETRATION_SLOP
        };
        let face = self.face_normals().into_iter().find(is_as_good);
        Separation {
            normal: face.unwrap_or(found.normal),
            gap,
            ..found
        }
    }

    /// Returns how far the part must move along the unit `direction` to clear the obstacle.
    pub(super) fn depth_along(&self, direction: DVec3) -> f64 {
        self.obstacle.extent(direction) + self.part.extent(-direction)
    }

    /// Whether the obstacle lies behind `plane`, so that it cannot stop what the plane does not.
    pub(super) fn is_behind(&self, plane: &Contact) -> bool {
        self.depth_along(plane.normal) <= plane.depth + SWEEP_TOLERANCE
    }

    /// Measures an overlap against a face of the obstacle, if one is nearly as good. A corner that
    /// is pressed into a seam would leave each piece at a slant, and not along their common normal.
    pub(super) fn prefer_face(&self, offset: DVec3, found: Separation) -> Separation {
        if found.gap > -CONTACT_DISTANCE {
            return found;
        }
        let faces = self.face_normals().into_iter().map(|normal| Separation {
            normal,
            gap: offset.dot(normal) - self.depth_along(normal),
            ..found
        });
        let best = faces.max_by(|a, b| a.gap.total_cmp(&b.gap));
        best.filter(|face| face.gap > FACE_BIAS * found.gap)
            .unwrap_or(found)
    }

    /// The obstacle's face normals. To a character, a triangle has two sides.
    pub(super) fn face_normals(&self) -> SmallVec<[DVec3; MAX_FACES]> {
        let (Piece { pose, convex }, mut normals) = (self.obstacle, SmallVec::new());
        convex.for_each_normal(MAX_FACES, |normal| normals.push(pose.rotation * normal));
        if let (Convex::Facet(_), &[front]) = (convex, normals.as_slice()) {
            normals.push(DVec3::ZERO - front);
        }
        normals
    }
}
