//! Cuts one face to the outline of another, as both are seen along a contact's normal.

use std::mem::swap;

use ubot_physics_api::DVec3;

/// Points this far outside an outline are still kept, as a share of its edge, so that one on the
/// border of two triangles is lost by neither.
const BORDER: f64 = 1e-9;

/// A convex polygon or a segment, and the buffer that cutting needs.
#[derive(Debug, Default)]
pub(super) struct Polygon {
    pub(super) corners: Vec<DVec3>,
    spare: Vec<DVec3>,
}

impl Polygon {
    /// Keeps what lies over `outline`, whose corners turn positively about `up`. If the outline is
    /// a segment, keeps what lies between its ends.
    #[inline]
    pub(super) fn cut_to(&mut self, outline: &[DVec3], up: DVec3) {
        if let &[from, to] = outline {
            self.cut(from, to - from);
            self.cut(to, from - to);
            return;
        }
        let mut from = outline[outline.len() - 1];
        for &to in outline {
            self.cut(from, up.cross(to - from));
            if self.corners.is_empty() {
                return;
            }
            from = to;
        }
    }

    /// Keeps the side of a plane that `inward` points to.
    #[inline]
    fn cut(&mut self, on_plane: DVec3, inward: DVec3) {
        let Some(&last) = self.corners.last() else {
            return;
        };
        let offset = inward.dot(on_plane) - BORDER * inward.length_squared();
        let is_kept = |corner: &&DVec3| inward.dot(**corner) >= offset;
        match self.corners.iter().filter(is_kept).count() {
            0 => return self.corners.clear(),
            all if all == self.corners.len() => return,
            _ => {}
        }
        let is_closed = self.corners.len() > 2;
        let mut previous = (last, inward.dot(last) - offset);
        self.spare.clear();
        for (index, &corner) in self.corners.iter().enumerate() {
            let (from, from_depth) = previous;
            let depth = inward.dot(corner) - offset;
            if (from_depth < 0.0) != (depth < 0.0) && (is_closed || index > 0) {
                let share = from_depth / (from_depth - depth);
                self.spare.push(from + (corner - from) * share);
            }
            if depth >= 0.0 {
                self.spare.push(corner);
            }
            previous = (corner, depth);
        }
        swap(&mut self.corners, &mut self.spare);
    }
}
