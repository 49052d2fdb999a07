//! Collide-and-slide: sweep the shape, stop at the hit, and clip the motion against its plane.

use ubot_physics_api::DVec3;

use super::query::{CharacterContact, ShapeQuery};
use super::settings::CharacterSettings;
use super::tuning::{MAX_SLIDES, SWEEP_TOLERANCE};
use crate::movement::{exact::slide, one_at_a_time::walk_along};

/// A character's shape and settings, in a scene.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    pub(super) query: ShapeQuery<'a>,
    pub(super) settings: &'a CharacterSettings,
    pub(super) up: DVec3,
    /// The magnitude of gravity, in m/s².
    pub(super) gravity: f64,
    /// The longest move between two ground checks: a quarter of the shape's width.
    pub(super) substep_length: f64,
}

/// The result of collide-and-slide.
pub(super) struct Path {
    pub(super) end: DVec3,
    /// The hits that are not walkable.
    pub(super) walls: Vec<CharacterContact>,
    /// The normals of the planes that clipped the last sweep.
    pub(super) planes: Vec<DVec3>,
}

impl Mover<'_> {
    /// The horizontal part of `vector`.
    pub(super) fn horizontal(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }

    /// Walks the horizontal `motion`, at first on a plane with the normal `ground`. Walkable
    /// surfaces tilt the motion, and all others only deflect it sideways.
    pub(super) fn walk(&self, start: DVec3, mut ground: DVec3, motion: DVec3) -> Path {
        self.collide_and_slide(start, |planes, left| {
            if let Some(walkable) = planes.pop_if(|normal| self.is_walkable(*normal)) {
                ground = walkable;
            }
            // A wall acts as the vertical plane through the line where it meets the ground.
            let barrier = |wall: &DVec3| *wall - ground * (wall.dot(self.up) / ground.dot(self.up));
            let barriers: Vec<DVec3> = planes.iter().map(barrier).collect();
            walk_along(slide(motion * left, &barriers), ground, self.up)
        })
    }

    /// Slides `motion` along every surface, and ends on the first that is walkable.
    pub(super) fn drop(&self, start: DVec3, motion: DVec3) -> Path {
        self.collide_and_slide(start, |planes, left| {
            let landed = planes.iter().any(|&normal| self.is_walkable(normal));
            slide(motion * if landed { 0.0 } else { left }, planes)
        })
    }

    /// Slides `motion` along every surface.
    pub(super) fn float(&self, start: DVec3, motion: DVec3) -> Path {
        self.collide_and_slide(start, |planes, left| slide(motion * left, planes))
    }

    /// Sweeps repeatedly. `clip` gets the normals hit at the present position and the fraction of
    /// the time that is left, and returns the next motion. It clips the motion first asked for, and
    /// never the last result, which would lose speed at each hit and could turn back in a corner.
    fn collide_and_slide(
        &self,
        start: DVec3,
        mut clip: impl FnMut(&mut Vec<DVec3>, f64) -> DVec3,
    ) -> Path {
        let mut path = Path {
            end: start,
            walls: Vec::new(),
            planes: Vec::new(),
        };
        let mut left = 1.0;
        for _ in 0..MAX_SLIDES {
            let motion = clip(&mut path.planes, left);
            if motion.length() < 1e-12 {
                break;
            }
            let Some(hit) = self.query.sweep(path.end, motion) else {
                path.end += motion;
                break;
            };
            path.end += motion * hit.fraction;
            left *= 1.0 - hit.fraction;
            if motion.length() * hit.fraction > SWEEP_TOLERANCE {
                path.planes.clear();
            }
            path.planes.push(hit.contact.normal);
            if !self.is_walkable(hit.contact.normal) {
                path.walls.push(hit.contact);
            }
        }
        path
    }
}
