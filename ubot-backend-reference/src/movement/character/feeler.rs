//! Asking what a figure touches, and what it would hit.
//!
//! All geometry is done relative to the figure, so it is as exact far from the origin as near it.

use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::Pose as Placement;
use parry3d_f64::query::sweep_toi::ToiProxy;
use ubot_physics_api::DVec3;

use super::convex::{Convex, Gap};
use super::figure::Figure;
use super::surroundings::{BodyKey, Piece, Role, Surroundings};
use super::tuning::{GRAZE, IGNORED_OVERLAP, MAX_NEWTON_STEPS, MAX_SLIDES, TOUCH};
use crate::movement::Contact;

/// A figure among its surroundings, at one time of the tick.
#[derive(Clone, Copy)]
pub(super) struct Feeler<'a> {
    pub(super) figure: &'a Figure,
    pub(super) surroundings: &'a dyn Surroundings,
    pub(super) time: f64,
}

/// An obstacle near the figure, in the world's frame. See [`Gap`] for the fields.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nearby {
    pub(super) body: BodyKey,
    pub(super) role: Role,
    pub(super) gap: f64,
    pub(super) normal: DVec3,
    pub(super) point: DVec3,
    pub(super) core_point: DVec3,
}

/// Where a sweep stopped.
pub(super) struct Hit {
    /// The share of the motion that is free.
    pub(super) fraction: f64,
    pub(super) obstacle: Nearby,
}

impl Feeler<'_> {
    /// The pieces within `margin` of the figure at `position`, the nearest first.
    pub(super) fn nearby(&self, position: DVec3, margin: f64) -> Vec<Nearby> {
        let mut found = Vec::new();
        let reach = self.figure.bounds().loosened(margin);
        self.for_each_pair(position, reach, |part, obstacle, piece| {
            let gap = obstacle.gap(part, DVec3::ZERO);
            if gap.width <= margin {
                found.push(Nearby::new(
                    piece,
                    obstacle.against_face(part, DVec3::ZERO, gap),
                    position,
                ));
            }
        });
        found.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        found
    }

    /// The surfaces that the figure touches, each once. Of pieces that lie flush, the one that
    /// belongs to `favourite` stands for them all, or else the nearest.
    pub(super) fn touching(&self, position: DVec3, favourite: Option<BodyKey>) -> Vec<Nearby> {
        let mut pieces = self.nearby(position, TOUCH);
        let bonus = |piece: &Nearby| IGNORED_OVERLAP * f64::from(Some(piece.body) == favourite);
        pieces.sort_by(|a, b| (a.gap - bonus(a)).total_cmp(&(b.gap - bonus(b))));
        let mut surfaces: Vec<Nearby> = Vec::new();
        for piece in pieces {
            if !surfaces.iter().any(|surface| piece.is_part_of(surface)) {
                surfaces.push(piece);
            }
        }
        surfaces
    }

    /// The first obstacle on the way from `position` along `motion`. One that the figure already
    /// overlaps stops only a motion that goes deeper.
    pub(super) fn sweep(&self, position: DVec3, motion: DVec3) -> Option<Hit> {
        // In a squeeze, the seams of the walls are inside the figure, and would block its way along
        // them. So each wall is taken as one plane, and all that lies behind it is left out.
        let mut planes = Vec::new();
        loop {
            let (hit, deepest) = self.sweep_before(&planes, position, motion);
            let Some(obstacle) = deepest.filter(|_| hit.is_some() && planes.len() < MAX_SLIDES)
            else {
                return hit;
            };
            if obstacle.normal.dot(motion) < -GRAZE {
                return Some(Hit {
                    fraction: 0.0,
                    obstacle,
                });
            }
            planes.push(Contact::new(obstacle.normal, -obstacle.gap));
        }
    }

    /// Of the pieces that lie behind none of `planes`: the first hit, and the deepest overlap.
    fn sweep_before(
        &self,
        planes: &[Contact],
        position: DVec3,
        motion: DVec3,
    ) -> (Option<Hit>, Option<Nearby>) {
        let bounds = self.figure.bounds();
        let reach = bounds.merged(&bounds.translated(motion));
        let (mut first, mut limit) = (None, 1.0);
        let mut deepest: Option<Nearby> = None;
        self.for_each_pair(position, reach, |part, obstacle, piece| {
            if planes.iter().any(|plane| obstacle.lies_behind(plane, part)) {
                return;
            }
            let gap = obstacle.gap(part, DVec3::ZERO);
            if gap.width < deepest.map_or(-TOUCH, |deepest| deepest.gap) {
                deepest = Some(Nearby::new(
                    piece,
                    obstacle.against_face(part, DVec3::ZERO, gap),
                    position,
                ));
            }
            if let Some(impact) = impact(part, obstacle, gap, motion, limit) {
                limit = impact.certain_at;
                let mut obstacle = Nearby::new(piece, impact.gap, position);
                obstacle.core_point -= motion * (impact.certain_at - impact.touches_at);
                first = Some(Hit {
                    fraction: impact.touches_at,
                    obstacle,
                });
            }
        });
        (first, deepest)
    }

    /// Visits each part of the figure with each piece in `reach`. Both `reach` and the pair are
    /// relative to `position`.
    pub(super) fn for_each_pair(
        &self,
        position: DVec3,
        reach: Aabb,
        mut visit: impl FnMut(&ToiProxy, &Convex, &Piece),
    ) {
        let bounds = reach.translated(position).loosened(TOUCH);
        self.surroundings
            .for_each_piece(&bounds, self.time, &mut |piece| {
                let Some(core) = ToiProxy::from_shape(piece.shape) else {
                    return;
                };
                let placement =
                    Placement::from_parts(piece.pose.position - position, piece.pose.rotation);
                let obstacle = Convex { core, placement };
                for part in self.figure.parts() {
                    visit(&part, &obstacle, &piece);
                }
            });
    }
}

impl Nearby {
    fn new(piece: &Piece, gap: Gap, origin: DVec3) -> Self {
        Self {
            body: piece.body,
            role: piece.role,
            gap: gap.width,
            normal: gap.normal,
            point: origin + gap.point,
            core_point: origin + gap.core_point,
        }
    }

    /// Beside a seam, the edge of the next piece is almost as near as the face below. Its normal
    /// is tilted, but its point gives it away by lying in that face's plane.
    fn is_part_of(&self, surface: &Self) -> bool {
        let height = surface.normal.dot(self.point - surface.point);
        self.normal.dot(surface.normal) > 0.5 && height.abs() < GRAZE
    }
}

struct Impact {
    /// The share of the motion after which the gap is closed.
    touches_at: f64,
    /// The share after which it is more than a graze.
    certain_at: f64,
    gap: Gap,
}

/// Newton's method on the gap. That is a convex function of the distance moved, so its tangent
/// never overestimates it: no step goes too far, and once the gap grows it will not shrink again.
fn impact(
    part: &ToiProxy,
    obstacle: &Convex,
    mut gap: Gap,
    motion: DVec3,
    limit: f64,
) -> Option<Impact> {
    let closed = gap.width.min(0.0);
    let mut fraction = 0.0;
    for steps_left in (0..MAX_NEWTON_STEPS).rev() {
        let closing = -gap.normal.dot(motion);
        if closing <= 0.0 {
            return None;
        }
        if gap.width < closed - 0.75 * GRAZE || steps_left == 0 {
            return Some(Impact {
                touches_at: (fraction - (closed - gap.width).max(0.0) / closing).max(0.0),
                certain_at: fraction,
                gap,
            });
        }
        fraction += (gap.width - closed + GRAZE) / closing;
        if fraction > limit {
            return None;
        }
        gap = obstacle.gap(part, motion * fraction);
    }
    None
}
