//! Overlap queries and sweeps of a character's shape.
//!
//! They work relative to the character's position, so they are as exact far from the origin as
//! near it.

use ubot_physics_api::{DVec3, Pose};

use super::{
    pair::Pair,
    scene::{BodyKey, MotionType, Scene},
    shape::CharacterShape,
    tuning::{CONTACT_DISTANCE, MAX_SLIDES, PENETRATION_SLOP, SWEEP_TOLERANCE},
};
use crate::{
    collision::{Aabb, Piece, Separation, time_of_impact},
    movement::contact::Contact,
};

/// A shape in a scene, at one time of the tick.
#[derive(Clone, Copy)]
pub(super) struct ShapeQuery<'a> {
    pub(super) shape: &'a CharacterShape,
    pub(super) scene: &'a dyn Scene,
    /// From 0 at the tick's start to 1 at its end.
    pub(super) time: f64,
}

/// An obstacle that the shape touches or is near, in the world's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct CharacterContact {
    pub(super) body: BodyKey,
    pub(super) motion_type: MotionType,
    /// The distance from the skin, negative for an overlap.
    pub(super) gap: f64,
    /// Points out of the obstacle.
    pub(super) normal: DVec3,
    /// The closest point of the obstacle's surface.
    pub(super) point: DVec3,
    /// The closest point of the character's core: its shape without radius and skin.
    pub(super) core_point: DVec3,
}

/// Where a sweep stopped.
pub(super) struct Hit {
    /// The fraction of the motion that is free.
    pub(super) fraction: f64,
    pub(super) contact: CharacterContact,
}

impl ShapeQuery<'_> {
    /// Returns a contact for each piece within `margin` of the shape at `position`, nearest first.
    pub(super) fn contacts(&self, position: DVec3, margin: f64) -> Vec<CharacterContact> {
        let mut contacts = Vec::new();
        self.for_each_pair(position, self.shape.aabb.expanded(margin), |pair| {
            let found = pair.separation(DVec3::ZERO);
            if found.gap <= margin {
                let found = pair.prefer_face(DVec3::ZERO, found);
                contacts.push(CharacterContact::new(pair, found, position));
            }
        });
        contacts.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        contacts
    }

    /// Returns one contact for each surface that the shape touches. Of pieces that lie flush, it is
    /// that of the body `preferred`, or else the nearest.
    pub(super) fn touching(
        &self,
        position: DVec3,
        preferred: Option<BodyKey>,
    ) -> Vec<CharacterContact> {
        let mut contacts = self.contacts(position, CONTACT_DISTANCE);
        let rank = |contact: &CharacterContact| {
            contact.gap - PENETRATION_SLOP * f64::from(Some(contact.body) == preferred)
        };
        contacts.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        let mut surfaces: Vec<CharacterContact> = Vec::new();
        for contact in contacts {
            if !surfaces.iter().any(|surface| contact.is_part_of(surface)) {
                surfaces.push(contact);
            }
        }
        surfaces
    }

    /// Returns the first hit on the way from `position` along `motion`. An obstacle that the shape
    /// already overlaps stops only a motion that goes deeper.
    pub(super) fn sweep(&self, position: DVec3, motion: DVec3) -> Option<Hit> {
        // In a squeeze, the seams of the walls are inside the shape, and would block its way along
        // them. So each wall is taken as one plane, and all that lies behind it is left out.
        let mut planes = Vec::new();
        loop {
            let (hit, deepest) = self.sweep_in_front_of(&planes, position, motion);
            let Some(contact) = deepest.filter(|_| hit.is_some() && planes.len() < MAX_SLIDES)
            else {
                return hit;
            };
            if contact.normal.dot(motion) < -SWEEP_TOLERANCE {
                let fraction = 0.0;
                return Some(Hit { fraction, contact });
            }
            planes.push(Contact::new(contact.normal, -contact.gap));
        }
    }

    /// Returns the first hit and the deepest initial overlap, among pieces behind none of `planes`.
    fn sweep_in_front_of(
        &self,
        planes: &[Contact],
        position: DVec3,
        motion: DVec3,
    ) -> (Option<Hit>, Option<CharacterContact>) {
        let (mut first, mut limit) = (None, 1.0);
        let mut deepest: Option<CharacterContact> = None;
        self.for_each_pair(position, self.shape.aabb.swept(motion), |pair| {
            if planes.iter().any(|plane| pair.is_behind(plane)) {
                return;
            }
            let start = pair.separation(DVec3::ZERO);
            if start.gap < deepest.map_or(-CONTACT_DISTANCE, |deepest| deepest.gap) {
                let found = pair.prefer_face(DVec3::ZERO, start);
                deepest = Some(CharacterContact::new(pair, found, position));
            }
            let measure = |fraction: f64, _| pair.separation(motion * fraction);
            if let Some(impact) = time_of_impact(start, motion, limit, SWEEP_TOLERANCE, measure) {
                limit = impact.confirmed_at;
                let mut contact = CharacterContact::new(pair, impact.separation, position);
                contact.core_point -= motion * (impact.confirmed_at - impact.time);
                let fraction = impact.time;
                first = Some(Hit { fraction, contact });
            }
        });
        (first, deepest)
    }

    /// Visits each part of the shape with each piece in `region`, which is relative to `position`.
    pub(super) fn for_each_pair(
        &self,
        position: DVec3,
        region: Aabb,
        mut visit: impl FnMut(&Pair),
    ) {
        let region = region.translated(position).expanded(CONTACT_DISTANCE);
        let mut visit_piece = |piece: &Piece, pose: &Pose, body| {
            let obstacle = &piece.placed(&Pose::new(pose.position - position, pose.rotation));
            for part in &self.shape.parts {
                visit(&Pair {
                    part,
                    obstacle,
                    body,
                });
            }
        };
        self.scene
            .for_each_piece(&region, self.time, &mut visit_piece);
    }
}

impl CharacterContact {
    fn new(pair: &Pair, found: Separation, position: DVec3) -> Self {
        Self {
            body: pair.body.key,
            motion_type: pair.body.motion_type,
            gap: found.gap,
            normal: found.normal,
            point: position + found.on_b + found.normal * pair.obstacle.convex.radius(),
            core_point: position + found.on_a,
        }
    }

    /// Beside a seam, the edge of the next piece is almost as near as the face below. Its normal
    /// is tilted, but its point lies in that face's plane.
    fn is_part_of(&self, surface: &Self) -> bool {
        let height = surface.normal.dot(self.point - surface.point);
        self.normal.dot(surface.normal) > 0.5 && height.abs() < SWEEP_TOLERANCE
    }
}
