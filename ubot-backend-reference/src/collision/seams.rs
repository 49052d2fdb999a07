//! Removes the ghost contacts that the seams of a floor would give (PHYS-7).
//!
//! A box that slides over flush tiles sinks a hair into them, and so meets the side of the next
//! one. But that tile lies wholly behind the plane that already holds the box up, so nothing that
//! stays in front of the plane can hit it. The test needs no knowledge of how the scene was cut
//! up: it holds between bodies, shapes and triangles alike.

use std::ops::Range;

use ubot_physics_api::DVec3;

use super::Piece;

/// The most planes that one shape is held by at once: a floor, walls and a few more.
const MAX_PLANES: usize = 8;
/// The cosine of 8°. A hidden contact this close to its plane is turned to it, not dropped.
const ALONG_PLANE: f64 = 0.99;

/// The contact patch between one piece of a body and one piece of something else, in a frame with world
/// axes and the body's centre of mass as its origin.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub(crate) normal: DVec3,
    /// The least gap of its points.
    pub(crate) gap: f64,
    /// Where its points are in the caller's list. A hidden patch has none.
    pub(crate) points: Range<usize>,
    /// How far the piece's surface lies outside those points.
    pub(crate) radius: f64,
    /// The same for the other piece and its core.
    pub(crate) other_radius: f64,
    pub(crate) is_cylinder: [bool; 2],
    /// Which of the body's pairs it belongs to.
    pub(crate) pair: usize,
    /// How far the body moves against that pair before they meet.
    pub(crate) advance: DVec3,
}

#[derive(Debug)]
struct Plane {
    patch: usize,
    normal: DVec3,
    gap: f64,
    /// `normal · x` on the surface.
    level: f64,
}

impl Plane {
    fn hides(&self, patch: &Patch, piece: &Piece, flush: f64) -> bool {
        self.gap <= patch.gap + 4.0 * flush && piece.extent(self.normal) <= self.level + flush
    }
}

#[derive(Debug, Default)]
pub(crate) struct Seams {
    planes: Vec<Plane>,
}

impl Seams {
    /// Hides the false ones among the `patches` of `own`. `pieces` holds the other piece of each. A
    /// ledge lower than `flush` is a seam.
    pub(crate) fn hide(
        &mut self,
        own: &Piece,
        patches: &mut [Patch],
        pieces: &[Piece],
        flush: f64,
    ) {
        let same_normal = |a: DVec3, b: DVec3| a.distance_squared(b) < 1e-18;
        if patches
            .iter()
            .all(|patch| same_normal(patch.normal, patches[0].normal))
        {
            return;
        }
        self.find_planes(own, patches, pieces, flush);
        for (patch, piece) in patches.iter_mut().zip(pieces) {
            for plane in &self.planes {
                if same_normal(plane.normal, patch.normal) || !plane.hides(patch, piece, flush) {
                    continue;
                }
                if plane.normal.dot(patch.normal) > ALONG_PLANE {
                    patch.normal = plane.normal;
                } else {
                    patch.points = 0..0;
                }
                break;
            }
        }
    }

    /// The deepest patch in each direction, unless it is hidden itself.
    fn find_planes(&mut self, own: &Piece, patches: &[Patch], pieces: &[Piece], flush: f64) {
        let planes = &mut self.planes;
        planes.clear();
        for (index, (patch, piece)) in patches.iter().zip(pieces).enumerate() {
            let Patch { normal, gap, .. } = *patch;
            let known = planes
                .iter()
                .position(|plane| plane.normal.dot(normal) > ALONG_PLANE);
            if known.map_or(planes.len() == MAX_PLANES, |known| planes[known].gap <= gap) {
                continue;
            }
            // A shape that tips over an edge reaches behind the plane, beyond the patch's points.
            let level = piece.extent(normal);
            if -own.extent(-normal) - level < gap - flush {
                continue;
            }
            let plane = Plane {
                patch: index,
                normal,
                gap,
                level,
            };
            match known {
                Some(known) => planes[known] = plane,
                None => planes.push(plane),
            }
        }
        // One at a time, or the two faces of a ridge would hide each other.
        planes.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap));
        for index in (0..planes.len()).rev() {
            let patch = planes[index].patch;
            let hides =
                |by: &Plane| by.patch != patch && by.hides(&patches[patch], &pieces[patch], flush);
            if planes.iter().any(hides) {
                planes.remove(index);
            }
        }
    }
}
