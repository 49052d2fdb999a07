//! Getting out of overlaps by the shortest way.

use ubot_physics_api::DVec3;

use super::feeler::Feeler;
use super::surroundings::{BodyKey, Piece, Role};
use super::tuning::{IGNORED_OVERLAP, MAX_ESCAPE_ROUNDS, MAX_WEDGE_RATIO, SQUEEZE, TOUCH};
use crate::movement::{Contact, PushOut, push_out};

/// The search for a way out.
#[derive(Clone, Copy)]
pub(super) struct Escape<'a> {
    pub(super) feeler: Feeler<'a>,
    pub(super) up: DVec3,
    /// The body underfoot. No other dynamic body moves the character: the contact solver moves
    /// those out of it.
    pub(super) ground: Option<BodyKey>,
    /// The character's skin, if other characters count. They may be within it, or one with a thin
    /// skin could shove one with a thick skin about.
    pub(super) skin_to_characters: Option<f64>,
}

impl Escape<'_> {
    /// The way out of everything. Where there is none, other characters are overlapped first, then
    /// moving bodies, and the static scene last: nothing presses a character through the floor.
    pub(super) fn find(&self, position: DVec3) -> PushOut {
        let mut way = self.way_out(position, &|_| true);
        if way.squeezed && self.skin_to_characters.is_some() {
            way = self.way_out(position, &|role| role != Role::Character);
        }
        if way.squeezed {
            let from_static = self.way_out(position + way.offset, &|role| role == Role::Static);
            way.offset += from_static.offset;
        }
        way
    }

    fn way_out(&self, position: DVec3, heeds: &dyn Fn(Role) -> bool) -> PushOut {
        let mut planes = Vec::new();
        let mut way = self.search(position, &mut planes, heeds);
        if planes.len() < 2 {
            return way;
        }
        // A plane that was met on the way may have been a seam's. Those at the end are real.
        planes.clear();
        while planes.len() < MAX_ESCAPE_ROUNDS
            && let Some(plane) = self.next_plane(position, way.offset, None, &planes, heeds)
        {
            planes.push(plane);
        }
        let again = self.search(position, &mut planes, heeds);
        if (again.squeezed, again.offset.length()) < (way.squeezed, way.offset.length()) {
            way = again;
        }

        let to_beat = if way.squeezed {
            f64::INFINITY
        } else {
            way.offset.length()
        };
        let straight = self.straight_out(position, to_beat, heeds);
        straight.map_or(way, |offset| PushOut {
            offset,
            squeezed: false,
        })
    }

    /// Adds to `planes` one at a time, always that of the deepest piece that is still in the way.
    /// The false normals of seams mostly belong to shallower pieces, which by then are cleared.
    fn search(
        &self,
        position: DVec3,
        planes: &mut Vec<Contact>,
        heeds: &dyn Fn(Role) -> bool,
    ) -> PushOut {
        // Looking no farther than this at a time, the search cannot skip a thin wall.
        let hop = self.feeler.figure.bounds().half_extents().min_element();
        let (mut goal, mut offset) = (push_out_nearby(planes), DVec3::ZERO);
        for _ in 0..MAX_ESCAPE_ROUNDS {
            match self.next_plane(position, offset, Some(goal), planes, heeds) {
                Some(plane) => {
                    planes.push(plane);
                    goal = push_out_nearby(planes);
                }
                None if offset == goal => break,
                None => {}
            }
            offset = offset.move_towards(goal, hop);
        }
        let squeezed = planes.iter().any(|plane| overlap(plane, goal) > SQUEEZE);
        PushOut { offset, squeezed }
    }

    /// The plane of the deepest piece at `offset` that bars `goal` and is behind no `known` plane.
    /// Without a goal, the search has ended at `offset`, and faces are preferred. Planes, like
    /// offsets, are measured from `position`.
    fn next_plane(
        &self,
        position: DVec3,
        offset: DVec3,
        goal: Option<DVec3>,
        known: &[Contact],
        heeds: &dyn Fn(Role) -> bool,
    ) -> Option<Contact> {
        let (mut next, mut deepest) = (None, -TOUCH);
        let reach = self.feeler.figure.bounds().translated(offset);
        self.feeler
            .for_each_pair(position, reach, |part, obstacle, piece| {
                let Some(allowed) = self.allowance(piece).filter(|_| heeds(piece.role)) else {
                    return;
                };
                let mut gap = obstacle.gap(part, offset);
                if goal.is_none() {
                    gap = obstacle.against_face(part, offset, gap);
                }
                let depth = -gap.width - allowed;
                let plane = Contact::new(gap.normal, depth + gap.normal.dot(offset));
                let covers = |known: &Contact| {
                    obstacle.lies_behind(&Contact::new(known.normal, known.depth + allowed), part)
                };
                if depth > deepest
                    && overlap(&plane, goal.unwrap_or_default()) > IGNORED_OVERLAP
                    && !known.iter().any(covers)
                {
                    (next, deepest) = (Some(plane), depth);
                }
            });
        next
    }

    /// How deep the figure may be in a body; nothing if it may be at any depth.
    fn allowance(&self, piece: &Piece) -> Option<f64> {
        match piece.role {
            Role::Static | Role::Kinematic => Some(0.0),
            _ if Some(piece.body) == self.ground => Some(0.0),
            Role::Dynamic { .. } => None,
            Role::Character => self.skin_to_characters,
        }
    }

    /// A way out along one face normal that is shorter than `to_beat`. When a figure is sunk
    /// deeper than the tiles or triangles are wide, each of them alone would push it sideways.
    fn straight_out(
        &self,
        position: DVec3,
        to_beat: f64,
        heeds: &dyn Fn(Role) -> bool,
    ) -> Option<DVec3> {
        let bounds = self.feeler.figure.bounds();
        let mut directions = vec![self.up];
        let mut deepest = 0.0;
        self.feeler
            .for_each_pair(position, bounds, |part, obstacle, _| {
                let gap = obstacle.gap(part, DVec3::ZERO).width;
                if gap < deepest {
                    deepest = gap;
                    directions.splice(1.., obstacle.face_normals());
                }
            });
        let way = |direction: DVec3| {
            // More than half of the figure's size could lead through a wall.
            let size = self.feeler.figure.reach(direction) + self.feeler.figure.reach(-direction);
            let limit = (0.5 * size).min(to_beat);
            let mut distance = 0.0;
            for _ in 0..MAX_ESCAPE_ROUNDS {
                let further = self.overlap_along(position + direction * distance, direction, heeds);
                distance += further;
                if further == 0.0 || distance > limit {
                    return (distance <= limit).then_some(direction * distance);
                }
            }
            None
        };
        let ways = directions.into_iter().filter_map(way);
        ways.min_by(|a, b| a.length().total_cmp(&b.length()))
    }

    /// How far along `direction` the figure must move to pass all that it overlaps at `position`.
    fn overlap_along(
        &self,
        position: DVec3,
        direction: DVec3,
        heeds: &dyn Fn(Role) -> bool,
    ) -> f64 {
        let mut distance = 0.0_f64;
        let bounds = self.feeler.figure.bounds();
        self.feeler
            .for_each_pair(position, bounds, |part, obstacle, piece| {
                if let Some(allowed) = self.allowance(piece)
                    && heeds(piece.role)
                    && obstacle.gap(part, DVec3::ZERO).width + allowed < -IGNORED_OVERLAP
                {
                    distance = distance.max(obstacle.overlap_along(part, direction));
                }
            });
        distance
    }
}

fn overlap(plane: &Contact, offset: DVec3) -> f64 {
    plane.depth - plane.normal.dot(offset)
}

/// [`push_out`], with the sides of a thin wedge taken as parallel.
fn push_out_nearby(planes: &[Contact]) -> DVec3 {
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
