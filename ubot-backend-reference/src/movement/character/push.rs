//! Pushing the dynamic bodies that are in the way.

use ubot_physics_api::{DVec3, Pose};

use super::mover::Mover;
use super::query::{CharacterContact, ShapeQuery};
use super::scene::{BodyKey, MotionType};
use super::shape::CharacterShape;
use super::tuning::{CONTACT_DISTANCE, FLUSH_DISTANCE};
use crate::collision::{Convex, Piece};

/// Asks the engine to bring a point of a body up to `speed` along `direction`.
pub(crate) struct Push {
    pub(crate) body: BodyKey,
    pub(crate) point: DVec3,
    pub(crate) direction: DVec3,
    pub(crate) speed: f64,
    /// In N·s.
    pub(crate) max_impulse: f64,
}

impl Mover<'_> {
    /// Returns one horizontal push for each dynamic body among `walls`, and for one that the next
    /// tick would reach. Without that, a character that just fails to touch would stall for a tick.
    pub(super) fn pushes(
        &self,
        position: DVec3,
        walls: &[CharacterContact],
        desired: DVec3,
        carried: DVec3,
        seconds: f64,
    ) -> Vec<Push> {
        let ahead = (desired != DVec3::ZERO)
            .then(|| self.query.sweep(position, desired * seconds))
            .flatten()
            .filter(|hit| !self.is_walkable(hit.contact.normal))
            .map(|hit| (hit.contact, hit.fraction));
        let mut pushes: Vec<Push> = Vec::new();
        for (wall, free) in walls.iter().map(|&wall| (wall, 0.0)).chain(ahead) {
            if let MotionType::Dynamic { center_of_mass, .. } = wall.motion_type
                && let Some(direction) = self.horizontal(-wall.normal).try_normalize()
                && wall.normal.dot(desired) < 0.0
                && pushes.iter().all(|push| push.body != wall.body)
            {
                let touching = position + desired * (seconds * free);
                let point = self.point_facing(touching, &wall, center_of_mass);
                pushes.push(Push {
                    body: wall.body,
                    point: point.unwrap_or(wall.point),
                    direction,
                    speed: direction.dot(carried + desired * (1.0 - free)),
                    max_impulse: self.settings.push_force * seconds,
                });
            }
        }
        pushes
    }

    /// Where flat sides meet, a sweep finds any of their common points, and a push there would spin
    /// the body. This finds the one nearest to `center`.
    fn point_facing(
        &self,
        position: DVec3,
        wall: &CharacterContact,
        center: DVec3,
    ) -> Option<DVec3> {
        let target = Piece {
            pose: Pose::from_position(center - position),
            convex: Convex::ball(0.0),
        };
        let parts = self.query.shape.parts.iter();
        let measured = parts.map(|part| (part.piece.separation_from(&target, DVec3::ZERO), part));
        let (nearest, part) = measured.min_by(|a, b| a.0.gap.total_cmp(&b.0.gap))?;
        let radius = part.piece.convex.radius() + part.skin;
        let shape = &CharacterShape::ball(CONTACT_DISTANCE);
        let contacts = ShapeQuery {
            shape,
            ..self.query
        }
        .contacts(position + nearest.on_a, radius + FLUSH_DISTANCE);
        contacts
            .iter()
            .find(|contact| contact.body == wall.body)
            .map(|contact| contact.point)
    }
}
