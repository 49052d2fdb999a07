//! Removes the contacts that the seams of a floor would give (PHYS-7).
//!
//! A box that slides over flush tiles sinks a hair into them, and so meets the side of the next
//! one. But that tile lies wholly behind the plane that already holds the box up, so nothing that
//! stays in front of the plane can hit it. The test needs no knowledge of how the scene was cut
//! up: it holds between bodies, shapes and triangles alike.

use std::ops::Range;

use ubot_physics_api::DVec3;

use super::Piece;
use crate::tuning::{FLUSH, SHALLOW_OVERLAP};

/// The most planes that one shape is held by at once: a floor, walls and a few more.
const MAX_PLANES: usize = 8;
/// The cosine of 8°. A hidden contact this close to its plane is turned to it, not dropped.
const ALONG_PLANE: f64 = 0.99;

/// The patch between one piece of a body and one piece of something else, in a frame with world
/// axes and the body's centre of mass as its origin.
#[derive(Clone, Debug)]
pub(crate) struct Touch {
    pub(crate) normal: DVec3,
    /// The least gap of its points.
    pub(crate) gap: f64,
    /// Where its points are in the caller's list. A hidden touch has none.
    pub(crate) points: Range<usize>,
    /// How far the piece's surface lies outside those points.
    pub(crate) radius: f64,
    /// Which of the body's neighbours is touched.
    pub(crate) neighbour: usize,
    /// How far the body moves against that neighbour before they meet.
    pub(crate) advance: DVec3,
}

#[derive(Debug)]
struct Plane {
    touch: usize,
    normal: DVec3,
    gap: f64,
    /// `normal · x` on the surface.
    level: f64,
}

impl Plane {
    fn hides(&self, touch: &Touch, piece: &Piece) -> bool {
        self.gap <= touch.gap + 2.0 * SHALLOW_OVERLAP
            && piece.extent(self.normal) <= self.level + FLUSH
    }
}

/// The buffer that hiding needs.
#[derive(Debug, Default)]
pub(crate) struct Seams {
    planes: Vec<Plane>,
}

impl Seams {
    /// Hides the false ones among the `touches` of `own`. `pieces` holds what each touches.
    pub(crate) fn hide(&mut self, own: &Piece, touches: &mut [Touch], pieces: &[Piece]) {
        let same_normal = |a: DVec3, b: DVec3| a.distance_squared(b) < 1e-18;
        if (touches.iter()).all(|touch| same_normal(touch.normal, touches[0].normal)) {
            return;
        }
        self.find_planes(own, touches, pieces);
        for (touch, piece) in touches.iter_mut().zip(pieces) {
            for plane in &self.planes {
                if same_normal(plane.normal, touch.normal) || !plane.hides(touch, piece) {
                    continue;
                }
                if plane.normal.dot(touch.normal) > ALONG_PLANE {
                    touch.normal = plane.normal;
                } else {
                    touch.points = 0..0;
                }
                break;
            }
        }
    }

    /// The deepest touch in each direction, unless it is hidden itself.
    fn find_planes(&mut self, own: &Piece, touches: &[Touch], pieces: &[Piece]) {
        let planes = &mut self.planes;
        planes.clear();
        for (index, (touch, piece)) in touches.iter().zip(pieces).enumerate() {
            let Touch { normal, gap, .. } = *touch;
            let known = (planes.iter()).position(|plane| plane.normal.dot(normal) > ALONG_PLANE);
            if known.map_or(planes.len() == MAX_PLANES, |known| planes[known].gap <= gap) {
                continue;
            }
            // A shape that tips over an edge reaches behind the plane, beyond the touch's points.
            let level = piece.extent(normal);
            if -own.extent(-normal) - level < gap - FLUSH {
                continue;
            }
            let plane = Plane {
                touch: index,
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
            let touch = planes[index].touch;
            let hides = |by: &Plane| by.touch != touch && by.hides(&touches[touch], &pieces[touch]);
            if planes.iter().any(hides) {
                planes.remove(index);
            }
        }
    }
}
