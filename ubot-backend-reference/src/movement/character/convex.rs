//! The gap between two convex shapes, each a core of points with a radius around it.
//!
//! A character rests with its skin on the ground, so the cores stay apart, and GJK between cores
//! gives the normal to the last digits. Only a deep overlap needs the less exact EPA.

use parry3d_f64::math::Pose as Placement;
use parry3d_f64::query::details::contact_support_map_support_map;
use parry3d_f64::query::sweep_toi::{SimplexCache, ToiProxy, proxy_distance};
use parry3d_f64::shape::SupportMap;
use ubot_physics_api::DVec3;

use super::tuning::{GRAZE, IGNORED_OVERLAP, MIN_ROUNDING, TOUCH};
use crate::movement::Contact;

/// A convex shape, in the frame of the query.
pub(super) struct Convex<'a> {
    pub(super) core: ToiProxy<'a>,
    pub(super) placement: Placement,
}

/// How a part of a character stands to an obstacle.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// Negative for an overlap.
    pub(super) width: f64,
    /// Points out of the obstacle.
    pub(super) normal: DVec3,
    /// The nearest point of the obstacle's surface.
    pub(super) point: DVec3,
    /// The nearest point of the part's core.
    pub(super) core_point: DVec3,
}

impl Convex<'_> {
    /// The gap to `part`, when that is moved by `offset`.
    pub(super) fn gap(&self, part: &ToiProxy, offset: DVec3) -> Gap {
        let gap = self.gap_between_cores(part, offset);
        let gap = gap.unwrap_or_else(|| self.overlap_of_cores(part, offset));
        // At the very rim of a face, rounding tilts the normal more than it changes the width.
        let is_as_good = |face: &DVec3| {
            face.dot(gap.normal) > 0.999
                && offset.dot(*face) - self.overlap_along(part, *face)
                    > gap.width - 0.5 * IGNORED_OVERLAP
        };
        let normal = self.face_normals().find(is_as_good).unwrap_or(gap.normal);
        Gap { normal, ..gap }
    }

    /// How far `part` must move along the unit `direction` to be wholly beyond this shape.
    pub(super) fn overlap_along(&self, part: &ToiProxy, direction: DVec3) -> f64 {
        let farthest = Core(&self.core).support_point(&self.placement, direction);
        let hindmost = Core(part).local_support_point(-direction);
        (farthest - hindmost).dot(direction) + self.core.radius + part.radius
    }

    /// Whether `part` is no deeper in this shape than in the plane, wherever it goes.
    pub(super) fn lies_behind(&self, plane: &Contact, part: &ToiProxy) -> bool {
        self.overlap_along(part, plane.normal) <= plane.depth + GRAZE
    }

    /// An overlap `gap` with `part`, measured against a face of this shape if one is nearly as good.
    /// A corner that is pressed into a seam would leave each piece by a slanting way, which is not
    /// the way out of their common wall.
    pub(super) fn against_face(&self, part: &ToiProxy, offset: DVec3, gap: Gap) -> Gap {
        if self.core.radius > 0.0 || gap.width > -TOUCH {
            return gap;
        }
        let faces = self.face_normals().map(|normal| Gap {
            normal,
            width: offset.dot(normal) - self.overlap_along(part, normal),
            ..gap
        });
        let best = faces.max_by(|a, b| a.width.total_cmp(&b.width));
        best.filter(|face| face.width > 1.5 * gap.width)
            .unwrap_or(gap)
    }

    /// The normals of a triangle's or a box's faces.
    pub(super) fn face_normals(&self) -> impl Iterator<Item = DVec3> {
        let axes = match *self.core.points() {
            [a, b, c] => [(b - a).cross(c - a), DVec3::ZERO, DVec3::ZERO],
            _ => DVec3::AXES,
        };
        let axes = axes.into_iter().filter_map(DVec3::try_normalize);
        axes.flat_map(|axis| [axis, -axis])
            .map(|axis| self.placement.rotation * axis)
    }

    fn gap_between_cores(&self, part: &ToiProxy, offset: DVec3) -> Option<Gap> {
        let cache = &mut SimplexCache::default();
        let found = proxy_distance(&self.seen_from(offset), part, &self.core, false, cache);
        let normal = -found.normal;
        let distance = (found.point_a - found.point_b).dot(normal);
        (distance > IGNORED_OVERLAP).then(|| Gap {
            width: distance - part.radius - self.core.radius,
            normal,
            point: offset + found.point_b + normal * self.core.radius,
            core_point: offset + found.point_a,
        })
    }

    /// EPA proposes a direction, and face normals stand in where it fails, as it does for cores
    /// that just touch. The part is pulled clear along the best, and GJK measures from there.
    fn overlap_of_cores(&self, part: &ToiProxy, offset: DVec3) -> Gap {
        let (seen, radii) = (self.seen_from(offset), part.radius + self.core.radius);
        let proposed =
            contact_support_map_support_map(&seen, &Core(part), &Core(&self.core), radii)
                .and_then(|contact| (-contact.normal1).try_normalize());
        let depth = |normal: DVec3| self.overlap_along(part, normal) - offset.dot(normal);
        let shallower = |a: DVec3, b: DVec3| if depth(b) < depth(a) { b } else { a };
        let normal = self
            .face_normals()
            .chain(proposed)
            .fold(DVec3::Z, shallower);

        let pull = normal * (depth(normal) - radii + MIN_ROUNDING);
        let clear = self.gap_between_cores(part, offset + pull);
        let normal = clear.map_or(normal, |gap| shallower(normal, gap.normal));
        Gap {
            width: -depth(normal),
            normal,
            point: clear.map_or(offset, |gap| gap.point),
            core_point: clear.map_or(offset, |gap| gap.core_point - pull),
        }
    }

    fn seen_from(&self, offset: DVec3) -> Placement {
        Placement::from_parts(self.placement.translation - offset, self.placement.rotation)
    }
}

/// The points of a shape without its radius.
struct Core<'a>(&'a ToiProxy<'a>);

impl SupportMap for Core<'_> {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        self.0.points()[self.0.support(direction) as usize]
    }
}
