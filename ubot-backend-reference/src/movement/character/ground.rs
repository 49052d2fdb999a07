//! What a character can stand on, and staying on it.

use ubot_physics_api::DVec3;

use super::feeler::{Feeler, Hit, Nearby};
use super::figure::Figure;
use super::surroundings::BodyKey;
use super::tuning::{GRAZE, HEIGHT_TOLERANCE, SLOPE_TOLERANCE, TOUCH};
use super::walker::Walker;
use crate::movement::slide;

/// What holds a character up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub(super) contact: Nearby,
    /// The plane to walk in. On the edge of a step, or between steep faces, it is not the
    /// contact's own normal.
    pub(super) normal: DVec3,
}

impl Ground {
    pub(super) fn shifted(mut self, offset: DVec3) -> Self {
        self.contact.point += offset;
        self.contact.core_point += offset;
        self
    }
}

impl Walker<'_> {
    pub(super) fn is_walkable(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.settings.slope_limit.cos() - SLOPE_TOLERANCE
    }

    /// The ground at `position`, for a character that stood on `previous` or else was in the air.
    pub(super) fn ground_at(&self, position: DVec3, previous: Option<BodyKey>) -> Option<Ground> {
        let surfaces = self.feeler.touching(position, previous);
        if let Some(&contact) = surfaces.iter().find(|s| self.is_walkable(s.normal)) {
            let normal = contact.normal;
            return Some(Ground { contact, normal });
        }

        // Steep faces hold a character if the crease between them is no steeper than a slope.
        let normals: Vec<DVec3> = surfaces.iter().map(|surface| surface.normal).collect();
        let reaction = (slide(-self.up, &normals) + self.up).normalize_or_zero();
        let upward = |surface: &Nearby| surface.normal.dot(self.up);
        let &contact = surfaces
            .iter()
            .max_by(|a, b| upward(a).total_cmp(&upward(b)))?;
        let normal = if self.is_walkable(reaction) {
            reaction
        } else if previous.is_some() && self.is_edge_of_step(&contact) {
            self.up
        } else {
            return None;
        };
        Some(Ground { contact, normal })
    }

    /// Puts a character that walked from `start` on `ground` to `end` back on the ground, if that
    /// is near and takes it no farther than `stride` from the start.
    pub(super) fn snap(
        &self,
        start: DVec3,
        ground: &Ground,
        end: DVec3,
        stride: f64,
    ) -> Option<(DVec3, Ground)> {
        let ground_at = |position| self.ground_at(position, Some(ground.contact.body));
        if let Some(ground) = ground_at(end) {
            return Some((end, ground));
        }

        let climbed = (end - start).dot(self.up);
        let snap_height = self.settings.snap_height + HEIGHT_TOLERANCE;
        let drop = -self.up * (snap_height + climbed.max(0.0));
        let fraction = self.feeler.sweep(end, drop)?.fraction;
        let landing = end + drop * fraction;
        let (landing, below) = ground_at(landing).map(|g| (landing, g)).or_else(|| {
            // The ground may lie at the foot of a steep face.
            let foot = self.drop(landing, drop * (1.0 - fraction)).end;
            let near = self.level(foot - start).length() <= stride + TOUCH;
            Some((foot, ground_at(foot).filter(|_| near)?))
        })?;

        // A round figure sinks as it rolls over an edge, so heights are those of the contacts.
        let descent = (ground.contact.point - below.contact.point).dot(self.up);
        (descent <= snap_height - climbed.min(0.0)).then_some((landing, below))
    }

    /// Whether the steep surface at `contact` gives way to a tread before it reaches `height`.
    ///
    /// A round figure meets the edge of a step with a steep normal, and at a high rate it stays on
    /// that edge for many ticks. So a point is sent ahead at `height`, where a slope would stop it.
    pub(super) fn tops_out(&self, contact: &Nearby, height: f64) -> bool {
        let rise = (height - contact.point.dot(self.up)).max(0.0);
        let start = contact.point + contact.normal * TOUCH + self.up * (rise + 2.0 * TOUCH);
        let tread = 0.5 * self.stride;
        let run = rise / self.settings.slope_limit.tan().max(1e-3) + tread;
        let ahead = -self.level(contact.normal).normalize_or_zero() * run;
        let Some(riser) = self.probe(start, ahead) else {
            return true;
        };
        let is_walkable = |hit: Hit| self.is_walkable(hit.obstacle.normal);
        let halfway = start + ahead * (0.5 * riser.fraction);
        let has_room = riser.fraction * run >= tread;
        let below = -self.up * (rise + self.stride);
        is_walkable(riser) || (has_room && self.probe(halfway, below).is_some_and(is_walkable))
    }

    /// The edge of a cliff is not one of a step: a character slips off it at the slope limit.
    fn is_edge_of_step(&self, contact: &Nearby) -> bool {
        let outside = contact.point + self.level(contact.normal) * (0.25 * self.stride);
        let height = self.settings.step_height.max(self.settings.snap_height);
        contact.normal.dot(self.up) > GRAZE
            && self.tops_out(contact, contact.point.dot(self.up))
            && self
                .probe(outside, -self.up * (height + HEIGHT_TOLERANCE))
                .is_some()
    }

    /// Sweeps a point.
    pub(super) fn probe(&self, start: DVec3, motion: DVec3) -> Option<Hit> {
        let figure = &Figure::ball(TOUCH);
        Feeler {
            figure,
            ..self.feeler
        }
        .sweep(start, motion)
    }
}
