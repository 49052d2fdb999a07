//! Depenetration: the shortest translation that takes a character out of all that it overlaps.
//!
//! Each overlapped piece gives a contact plane, and [`push_out`] solves the planes together.

use ubot_physics_api::DVec3;

use super::pair::Pair;
use super::query::ShapeQuery;
use super::scene::{BodyKey, MotionType};
use super::tuning::{
    CONTACT_DISTANCE, MAX_DEPENETRATION_ITERATIONS, MAX_WEDGE_RATIO, PENETRATION_SLOP,
    SQUEEZE_DEPTH,
};
use crate::movement::{
    contact::Contact,
    exact::{PushOut, push_out},
};

/// The inputs of one depenetration.
#[derive(Clone, Copy)]
pub(super) struct Depenetration<'a> {
    pub(super) query: ShapeQuery<'a>,
    pub(super) up: DVec3,
    /// The body underfoot. No other dynamic body moves the character: the contact solver moves
    /// those out of it.
    pub(super) ground: Option<BodyKey>,
    /// The character's skin, if other characters count. They may be within it, or one with a thin
    /// skin could shove one with a thick skin about.
    pub(super) skin_to_characters: Option<f64>,
}

impl Depenetration<'_> {
    /// Returns the translation that resolves all overlaps. If there is none, static bodies take
    /// priority over moving ones, and those over characters: nothing presses it through the floor.
    pub(super) fn find(&self, position: DVec3) -> PushOut {
        let mut result = self.solve(position, &|_| true);
        if result.squeezed && self.skin_to_characters.is_some() {
            result = self.solve(position, &|motion_type| {
                motion_type != MotionType::Character
            });
        }
        if result.squeezed {
            let from_static = self.solve(position + result.offset, &|motion_type| {
                motion_type == MotionType::Static
            });
            result.offset += from_static.offset;
        }
        result
    }

    fn solve(&self, position: DVec3, filter: &dyn Fn(MotionType) -> bool) -> PushOut {
        let mut planes = Vec::new();
        let mut result = self.search(position, &mut planes, filter);
        if planes.len() < 2 {
            return result;
        }
        // A plane found on the way may be an internal edge's. Those at the end point are real.
        planes.clear();
        while planes.len() < MAX_DEPENETRATION_ITERATIONS
            && let Some(plane) = self.next_plane(position, result.offset, None, &planes, filter)
        {
            planes.push(plane);
        }
        let again = self.search(position, &mut planes, filter);
        if (again.squeezed, again.offset.length()) < (result.squeezed, result.offset.length()) {
            result = again;
        }

        let to_beat = if result.squeezed {
            f64::INFINITY
        } else {
            result.offset.length()
        };
        let straight = self.along_one_normal(position, to_beat, filter);
        straight.map_or(result, |offset| PushOut {
            offset,
            squeezed: false,
        })
    }

    /// Adds to `planes` one at a time, always that of the deepest piece that is still in the way.
    /// The ghost normals of internal edges mostly belong to shallower pieces, cleared by then.
    fn search(
        &self,
        position: DVec3,
        planes: &mut Vec<Contact>,
        filter: &dyn Fn(MotionType) -> bool,
    ) -> PushOut {
        // Advancing no further than this at a time, the search cannot tunnel through a thin wall.
        let max_advance = self.query.shape.aabb.half_extents().min_element();
        let (mut goal, mut offset) = (push_out_bounded(planes), DVec3::ZERO);
        for _ in 0..MAX_DEPENETRATION_ITERATIONS {
            match self.next_plane(position, offset, Some(goal), planes, filter) {
                Some(plane) => {
                    planes.push(plane);
                    goal = push_out_bounded(planes);
                }
                None if offset == goal => break,
                None => {}
            }
            offset = offset.move_towards(goal, max_advance);
        }
        let squeezed = planes
            .iter()
            .any(|plane| overlap(plane, goal) > SQUEEZE_DEPTH);
        PushOut { offset, squeezed }
    }

    /// Returns the plane of the deepest piece at `offset` that blocks `goal` and is behind no
    /// `known` plane. Without a goal, the search has ended at `offset`, and faces are preferred.
    /// Planes, like offsets, are measured from `position`.
    fn next_plane(
        &self,
        position: DVec3,
        offset: DVec3,
        goal: Option<DVec3>,
        known: &[Contact],
        filter: &dyn Fn(MotionType) -> bool,
    ) -> Option<Contact> {
        let (mut next, mut deepest) = (None, -CONTACT_DISTANCE);
        let region = self.query.shape.aabb.translated(offset);
        self.query.for_each_pair(position, region, |pair| {
            let Some(allowed) = self.allowed_depth(pair, filter) else {
                return;
            };
            let mut found = pair.separation(offset);
            if goal.is_none() {
                found = pair.prefer_face(offset, found);
            }
            let depth = -found.gap - allowed;
            let plane = Contact::new(found.normal, depth + found.normal.dot(offset));
            let hides = |known: &Contact| {
                pair.is_behind(&Contact::new(known.normal, known.depth + allowed))
            };
            if depth > deepest
                && overlap(&plane, goal.unwrap_or_default()) > PENETRATION_SLOP
                && !known.iter().any(hides)
            {
                (next, deepest) = (Some(plane), depth);
            }
        });
        next
    }

    /// Returns how deep the character may be in the pair's body, or `None` for any depth.
    fn allowed_depth(&self, pair: &Pair, filter: &dyn Fn(MotionType) -> bool) -> Option<f64> {
        match pair.body.motion_type {
            motion_type if !filter(motion_type) => None,
            MotionType::Static | MotionType::Kinematic => Some(0.0),
            _ if Some(pair.body.key) == self.ground => Some(0.0),
            MotionType::Dynamic { .. } => None,
            MotionType::Character => self.skin_to_characters,
        }
    }

    /// Returns a translation along one face normal that is shorter than `to_beat`. A shape that is
    /// sunk deeper than the tiles or triangles are wide would be pushed sideways by each of them.
    fn along_one_normal(
        &self,
        position: DVec3,
        to_beat: f64,
        filter: &dyn Fn(MotionType) -> bool,
    ) -> Option<DVec3> {
        let bounds = self.query.shape.aabb;
        let mut directions = vec![self.up];
        let mut deepest = 0.0;
        self.query.for_each_pair(position, bounds, |pair| {
            let gap = pair.separation(DVec3::ZERO).gap;
            if gap < deepest {
                deepest = gap;
                directions.splice(1.., pair.face_normals());
            }
        });
        let result = |direction: DVec3| {
            // More than half of the shape's size could lead through a wall.
            let size = self.query.shape.extent(direction) + self.query.shape.extent(-direction);
            let limit = (0.5 * size).min(to_beat);
            let mut distance = 0.0;
            for _ in 0..MAX_DEPENETRATION_ITERATIONS {
                let further =
                    self.overlap_along(position + direction * distance, direction, filter);
                distance += further;
                if further == 0.0 || distance > limit {
                    return (distance <= limit).then_some(direction * distance);
                }
            }
            None
        };
        let results = directions.into_iter().filter_map(result);
        results.min_by(|a, b| a.length().total_cmp(&b.length()))
    }

    /// Returns how far along `direction` the shape must move to clear all that it overlaps.
    fn overlap_along(
        &self,
        position: DVec3,
        direction: DVec3,
        filter: &dyn Fn(MotionType) -> bool,
    ) -> f64 {
        let mut distance = 0.0_f64;
        let bounds = self.query.shape.aabb;
        self.query.for_each_pair(position, bounds, |pair| {
            if let Some(allowed) = self.allowed_depth(pair, filter)
                && pair.separation(DVec3::ZERO).gap + allowed < -PENETRATION_SLOP
            {
                distance = distance.max(pair.depth_along(direction));
            }
        });
        distance
    }
}

fn overlap(plane: &Contact, offset: DVec3) -> f64 {
    plane.depth - plane.normal.dot(offset)
}

/// [`push_out`], with the sides of a narrow wedge taken as parallel.
fn push_out_bounded(planes: &[Contact]) -> DVec3 {
    let deepest = planes.iter().map(|plane| plane.depth).fold(0.0, f64::max);
    let mut planes = planes.to_vec();
    for _ in DVec3::AXES {
        let offset = push_out(&planes).offset;
        if offset.length() <= MAX_WEDGE_RATIO * deepest {
            return offset;
        }
        let along = offset.normalize();
        for plane in &mut planes {
            if plane.normal.dot(along).abs() < 1.0 / MAX_WEDGE_RATIO {
                plane.normal = plane.normal.reject_from_normalized(along);
            }
        }
    }
    DVec3::ZERO
}
