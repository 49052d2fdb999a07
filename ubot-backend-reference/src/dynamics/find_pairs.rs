//! Stage 2: the broad phase. A body that would leave its room gets a new one, and meets whatever
//! else has a room there. A body that stays in its room costs one test.

use std::{mem::take, sync::PoisonError};

use ubot_physics_api::DVec3;

use super::{Body, Key, Layer, Physics, World};
use crate::{
    collision::Bounds,
    tuning::{CONTACT_MARGIN, ROAMING_ROOM, ROAMING_TIME},
};

/// A room around `bounds` that will last a while at `velocity`.
pub(super) fn roomy(bounds: &Bounds, velocity: DVec3) -> Bounds {
    bounds.swept(velocity * ROAMING_TIME).grown(ROAMING_ROOM)
}

impl World {
    pub(super) fn find_pairs(&mut self) {
        self.awake.sort_unstable();
        let Layer { slots, rooms, .. } = &mut self.layers.bodies;
        let (links, forecasts, physics) = (&self.links, &self.layers.forecasts, &self.physics);
        self.workers.for_each(&self.awake, slots, |index, slot| {
            if let Some(body) = slot {
                let is_alone = || links[index as usize].neighbours.is_empty();
                if let Some(room) = body.plan_tick(rooms.get(index), physics, is_alone) {
                    self.new_rooms
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .push((index, room));
                }
                forecasts.set(index, body.course.odometer + body.course.travel);
            }
        });
        let mut roamers = take(&mut self.roamers);
        let new_rooms = self
            .new_rooms
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        // Threads add them in any order.
        new_rooms.sort_unstable_by_key(|&(index, _)| index);
        for (index, room) in new_rooms.drain(..) {
            rooms.set(index, room);
            roamers.push(index);
        }
        self.layers.tidy();

        let layers = &self.layers;
        self.workers
            .for_each(&roamers, &mut self.links, |index, links| {
                let (room, found) = (layers.bodies.rooms.get(index), &mut links.found);
                (layers.statics.rooms).overlapping(room, |other| found.push(Key::Static(other)));
                (layers.kinematics.rooms)
                    .overlapping(room, |other| found.push(Key::Kinematic(other)));
                layers.bodies.rooms.overlapping(room, |other| {
                    if other != index {
                        found.push(Key::Body(other));
                    }
                });
            });
        let awake = self.awake.len();
        roamers.drain(..).for_each(|index| self.enter_pairs(index));
        self.roamers = roamers;
        if self.awake.len() > awake {
            self.awake.sort_unstable();
        }
    }

    fn enter_pairs(&mut self, index: u32) {
        while let Some(key) = self.links[index as usize].found.pop() {
            if let Key::Body(other) = key {
                self.wake(other);
                if !self.layers.keeps_pair(index, key) {
                    self.links[other as usize].meet(Key::Body(index));
                    continue;
                }
            }
            self.links[index as usize].meet(key);
        }
    }
}

impl Body {
    /// Notes the tick's travel, and gives a new room if the old one cannot hold that.
    #[inline]
    fn plan_tick(
        &mut self,
        room: &Bounds,
        physics: &Physics,
        is_alone: impl Fn() -> bool,
    ) -> Option<Bounds> {
        let drift =
            (self.velocity + self.acceleration(physics.gravity) * physics.tick) * physics.tick;
        let swing = (self.spin.length() * physics.tick).min(2.0) * self.lever;
        (self.course.drift, self.course.swing) = (drift, swing);
        self.course.travel = self.velocity.length() * physics.tick + swing;

        let room = if take(&mut self.is_newcomer) {
            &Bounds::EMPTY
        } else {
            room
        };
        // A ball around the body holds it however it turns, and costs next to nothing.
        let any_way = Bounds::around(
            self.center,
            DVec3::splat(self.course.reach + CONTACT_MARGIN),
        );
        let any_way = any_way.swept(drift);
        if room.contains(&any_way) {
            return None;
        }
        let turns_fast = swing * ROAMING_TIME > ROAMING_ROOM * physics.tick;
        if turns_fast || (swing > 0.0 && is_alone()) {
            return Some(roomy(&any_way, self.velocity));
        }
        let needed = self
            .collider
            .bounds_at(&self.pose)
            .swept(drift)
            .grown(CONTACT_MARGIN + swing);
        (!room.contains(&needed)).then(|| roomy(&needed, self.velocity))
    }
}
