//! Sweeping a motion through the surroundings, and sliding along what is hit.

use ubot_physics_api::DVec3;

use super::feeler::{Feeler, Nearby};
use super::settings::CharacterSettings;
use super::tuning::{GRAZE, MAX_SLIDES};
use crate::movement::{slide, walk_along};

/// A character's figure and rules, among its surroundings.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub(super) feeler: Feeler<'a>,
    pub(super) settings: &'a CharacterSettings,
    pub(super) up: DVec3,
    /// The length of gravity, in m/s².
    pub(super) gravity: f64,
    /// The longest move between two looks at the ground: a quarter of the figure's width.
    pub(super) stride: f64,
}

/// Where a motion led.
pub(super) struct Path {
    pub(super) end: DVec3,
    /// All that was hit and is not walkable.
    pub(super) walls: Vec<Nearby>,
    /// The normals that steered the last leg.
    pub(super) steering: Vec<DVec3>,
}

impl Walker<'_> {
    /// The horizontal part of `vector`.
    pub(super) fn level(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }

    /// Walks the horizontal `motion`, at first on a plane with the normal `ground`. Walkable
    /// surfaces tilt the motion, and all others only turn it.
    pub(super) fn walk(&self, start: DVec3, mut ground: DVec3, motion: DVec3) -> Path {
        self.follow(start, |steering, left| {
            if let Some(walkable) = steering.pop_if(|normal| self.is_walkable(*normal)) {
                ground = walkable;
            }
            // The line in which a wall meets the ground, seen from above, is what stops a walker.
            let fence = |wall: &DVec3| *wall - ground * (wall.dot(self.up) / ground.dot(self.up));
            let fences: Vec<DVec3> = steering.iter().map(fence).collect();
            walk_along(slide(motion * left, &fences), ground, self.up)
        })
    }

    /// Slides `motion` along every surface, and ends on the first that is walkable.
    pub(super) fn drop(&self, start: DVec3, motion: DVec3) -> Path {
        self.follow(start, |steering, left| {
            let landed = steering.iter().any(|&normal| self.is_walkable(normal));
            slide(motion * if landed { 0.0 } else { left }, steering)
        })
    }

    /// Slides `motion` along every surface.
    pub(super) fn float(&self, start: DVec3, motion: DVec3) -> Path {
        self.follow(start, |steering, left| slide(motion * left, steering))
    }

    /// Sweeps leg after leg. `next_leg` gets the normals hit at the present spot and the share of
    /// the time that is left. It steers the motion first asked for, never the last leg, which
    /// would lose speed at each hit and could turn back in a corner.
    fn follow(
        &self,
        start: DVec3,
        mut next_leg: impl FnMut(&mut Vec<DVec3>, f64) -> DVec3,
    ) -> Path {
        let mut path = Path {
            end: start,
            walls: Vec::new(),
            steering: Vec::new(),
        };
        let mut left = 1.0;
        for _ in 0..MAX_SLIDES {
            let leg = next_leg(&mut path.steering, left);
            if leg.length() < 1e-12 {
                break;
            }
            let Some(hit) = self.feeler.sweep(path.end, leg) else {
                path.end += leg;
                break;
            };
            path.end += leg * hit.fraction;
            left *= 1.0 - hit.fraction;
            if leg.length() * hit.fraction > GRAZE {
                path.steering.clear();
            }
            path.steering.push(hit.obstacle.normal);
            if !self.is_walkable(hit.obstacle.normal) {
                path.walls.push(hit.obstacle);
            }
        }
        path
    }
}
