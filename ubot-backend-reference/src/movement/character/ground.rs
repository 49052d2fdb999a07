//! Ground detection, the slope limit, and snapping to the ground.

use ubot_physics_api::DVec3;

use super::mover::Mover;
use super::query::{CharacterContact, Hit, ShapeQuery};
use super::scene::BodyKey;
use super::shape::CharacterShape;
use super::tuning::{CONTACT_DISTANCE, HEIGHT_TOLERANCE, SLOPE_TOLERANCE, SWEEP_TOLERANCE};
use crate::movement::exact::slide;

/// The contact that supports a character.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub(super) contact: CharacterContact,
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

impl Mover<'_> {
    pub(super) fn is_walkable(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.settings.slope_limit.cos() - SLOPE_TOLERANCE
    }

    /// Returns the ground at `position`, for a character that stood on `previous`, if on anything.
    pub(super) fn ground_at(&self, position: DVec3, previous: Option<BodyKey>) -> Option<Ground> {
        let surfaces = self.query.touching(position, previous);
        if let Some(&contact) = surfaces.iter().find(|s| self.is_walkable(s.normal)) {
            let normal = contact.normal;
            return Some(Ground { contact, normal });
        }

        // Steep faces hold a character if the crease between them is no steeper than a slope.
        let normals: Vec<DVec3> = surfaces.iter().map(|surface| surface.normal).collect();
        let reaction = (slide(-self.up, &normals) + self.up).normalize_or_zero();
        let upward = |surface: &CharacterContact| surface.normal.dot(self.up);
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
    /// is within the snap height, and no further than `max_travel` from the start.
    pub(super) fn snap(
        &self,
        start: DVec3,
        ground: &Ground,
        end: DVec3,
        max_travel: f64,
    ) -> Option<(DVec3, Ground)> {
        let ground_at = |position| self.ground_at(position, Some(ground.contact.body));
        if let Some(ground) = ground_at(end) {
            return Some((end, ground));
        }

        let climbed = (end - start).dot(self.up);
        let snap_height = self.settings.snap_height + HEIGHT_TOLERANCE;
        let drop = -self.up * (snap_height + climbed.max(0.0));
        let fraction = self.query.sweep(end, drop)?.fraction;
        let landing = end + drop * fraction;
        let (landing, below) = ground_at(landing).map(|g| (landing, g)).or_else(|| {
            // The ground may lie at the foot of a steep face.
            let foot = self.drop(landing, drop * (1.0 - fraction)).end;
            let near = self.horizontal(foot - start).length() <= max_travel + CONTACT_DISTANCE;
            Some((foot, ground_at(foot).filter(|_| near)?))
        })?;

        // A round shape sinks as it rolls over an edge, so heights are those of the contacts.
        let descent = (ground.contact.point - below.contact.point).dot(self.up);
        (descent <= snap_height - climbed.min(0.0)).then_some((landing, below))
    }

    /// Whether the steep surface at `contact` ends in a walkable tread at or below `height`.
    ///
    /// A round shape meets the edge of a step with a steep normal, and at a high rate it stays on
    /// that edge for many ticks. So a point is cast forwards at `height`, where a slope would stop it.
    pub(super) fn has_tread(&self, contact: &CharacterContact, height: f64) -> bool {
        let climb = (height - contact.point.dot(self.up)).max(0.0);
        let start = contact.point
            + contact.normal * CONTACT_DISTANCE
            + self.up * (climb + 2.0 * CONTACT_DISTANCE);
        let tread = 0.5 * self.substep_length;
        let run = climb / self.settings.slope_limit.tan().max(1e-3) + tread;
        let ahead = -self.horizontal(contact.normal).normalize_or_zero() * run;
        let Some(riser) = self.probe(start, ahead) else {
            return true;
        };
        let is_walkable = |hit: Hit| self.is_walkable(hit.contact.normal);
        let halfway = start + ahead * (0.5 * riser.fraction);
        let has_room = riser.fraction * run >= tread;
        let below = -self.up * (climb + self.substep_length);
        is_walkable(riser) || (has_room && self.probe(halfway, below).is_some_and(is_walkable))
    }

    /// Tells a step's edge from a cliff's, off which a character slips at the slope limit.
    fn is_edge_of_step(&self, contact: &CharacterContact) -> bool {
        let outside =
            contact.point + self.horizontal(contact.normal) * (0.25 * self.substep_length);
        let height = self.settings.step_height.max(self.settings.snap_height);
        contact.normal.dot(self.up) > SWEEP_TOLERANCE
            && self.has_tread(contact, contact.point.dot(self.up))
            && self
                .probe(outside, -self.up * (height + HEIGHT_TOLERANCE))
                .is_some()
    }

    /// Sweeps a point.
    pub(super) fn probe(&self, start: DVec3, motion: DVec3) -> Option<Hit> {
        let shape = &CharacterShape::ball(CONTACT_DISTANCE);
        ShapeQuery {
            shape,
            ..self.query
        }
        .sweep(start, motion)
    }
}
