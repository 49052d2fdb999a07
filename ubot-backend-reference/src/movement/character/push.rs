//! Pushing the dynamic bodies that are in the way.

use parry3d_f64::math::Pose as Placement;
use parry3d_f64::query::sweep_toi::ToiProxy;
use ubot_physics_api::DVec3;

use super::convex::Convex;
use super::feeler::{Feeler, Nearby};
use super::figure::Figure;
use super::surroundings::{BodyKey, Role};
use super::tuning::{FLUSH, TOUCH};
use super::walker::Walker;

/// Asks the engine to bring a point of a body up to `speed` along `direction`.
pub(crate) struct Push {
    pub(crate) body: BodyKey,
    pub(crate) point: DVec3,
    pub(crate) direction: DVec3,
    pub(crate) speed: f64,
    /// In N·s.
    pub(crate) max_impulse: f64,
}

impl Walker<'_> {
    /// One level push for each dynamic body among `walls`, and for one that the next tick would
    /// reach. Without that, the character would stall for a whole tick or for none, by a hair.
    pub(super) fn pushes(
        &self,
        position: DVec3,
        walls: &[Nearby],
        (wanted, carried): (DVec3, DVec3),
        seconds: f64,
    ) -> Vec<Push> {
        let ahead = (wanted != DVec3::ZERO)
            .then(|| self.feeler.sweep(position, wanted * seconds))
            .flatten()
            .filter(|hit| !self.is_walkable(hit.obstacle.normal))
            .map(|hit| (hit.obstacle, hit.fraction));
        let mut pushes: Vec<Push> = Vec::new();
        for (wall, free) in walls.iter().map(|&wall| (wall, 0.0)).chain(ahead) {
            if let Role::Dynamic { center_of_mass, .. } = wall.role
                && let Some(direction) = self.level(-wall.normal).try_normalize()
                && wall.normal.dot(wanted) < 0.0
                && pushes.iter().all(|push| push.body != wall.body)
            {
                let touching = position + wanted * (seconds * free);
                let point = self.point_facing(touching, &wall, center_of_mass);
                pushes.push(Push {
                    body: wall.body,
                    point: point.unwrap_or(wall.point),
                    direction,
                    speed: direction.dot(carried + wanted * (1.0 - free)),
                    max_impulse: self.settings.push_force * seconds,
                });
            }
        }
        pushes
    }

    /// Where flat sides meet, a sweep finds any of their common points, and a push there would spin
    /// the body. This finds the one nearest to `center`.
    fn point_facing(&self, position: DVec3, wall: &Nearby, center: DVec3) -> Option<DVec3> {
        let target = Convex {
            core: ToiProxy::point(center - position, 0.0),
            placement: Placement::IDENTITY,
        };
        let gaps = self
            .feeler
            .figure
            .parts()
            .map(|part| (target.gap(&part, DVec3::ZERO), part.radius));
        let (gap, radius) = gaps.min_by(|a, b| a.0.width.total_cmp(&b.0.width))?;
        let figure = &Figure::ball(TOUCH);
        let pieces = Feeler {
            figure,
            ..self.feeler
        }
        .nearby(position + gap.core_point, radius + FLUSH);
        pieces
            .iter()
            .find(|piece| piece.body == wall.body)
            .map(|piece| piece.point)
    }
}
