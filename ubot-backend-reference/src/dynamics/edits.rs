//! Changes to the world from outside. Each wakes whatever it could affect.

use std::mem::take;

use ubot_physics_api::{Pose, SceneBodyKind};

use super::{Activity, Body, Key, Links, Obstacle, World};
use crate::{collision::Bounds, tuning::CONTACT_MARGIN};

impl World {
    pub(crate) fn add_body(&mut self, body: Body) -> u32 {
        let bounds = body.collider.bounds_at(&body.pose);
        let index = self.layers.bodies.insert(body, bounds);
        let slots = self.layers.bodies.slots.len();
        self.links.resize_with(slots, Links::default);
        self.layers.forecasts.resize(slots);
        self.awake.push(index);
        self.quarantine_if_wild(index);
        index
    }

    pub(crate) fn remove_body(&mut self, index: u32) {
        self.detach_body(index);
        self.layers.bodies.remove(index);
        // Bodies that it had left may still list it. This has them look, and find it gone.
        self.layers.forecasts.set(index, f64::INFINITY);
        if self.layers.bodies.len() == 0 {
            self.release_buffers();
        }
    }

    pub(crate) fn teleport_body(&mut self, index: u32, pose: Pose) {
        self.detach_body(index);
        let body = &mut self.layers.bodies[index];
        body.set_pose(pose);
        (body.activity, body.quiet) = (Activity::Awake, 0.0);
        let bounds = body.collider.bounds_at(&body.pose);
        self.layers.bodies.rooms.set(index, bounds);
        self.awake.push(index);
    }

    /// Takes a wild body out of the simulation and leaves it standing, so that it spoils no other.
    pub(crate) fn quarantine_if_wild(&mut self, index: u32) {
        if !self.layers.bodies[index].is_wild(&self.physics) {
            return;
        }
        log::warn!(
            "body {index} is quarantined: its motion is not finite, or too fast to simulate"
        );
        self.detach_body(index);
        self.layers.bodies.rooms.remove(index);
        let body = &mut self.layers.bodies[index];
        body.freeze();
        body.activity = Activity::Quarantined;
    }

    pub(crate) fn add_obstacle(&mut self, kind: SceneBodyKind, obstacle: Obstacle) -> Key {
        let room = obstacle
            .collider
            .bounds_at(&obstacle.pose)
            .grown(CONTACT_MARGIN);
        let key = match kind {
            SceneBodyKind::Kinematic => {
                Key::Kinematic(self.layers.kinematics.insert(obstacle, room))
            }
            _ => Key::Static(self.layers.statics.insert(obstacle, room)),
        };
        self.introduce(key);
        key
    }

    pub(crate) fn remove_obstacle(&mut self, key: Key) {
        self.withdraw(key);
        match key {
            Key::Static(index) => self.layers.statics.remove(index),
            Key::Kinematic(index) => self.layers.kinematics.remove(index),
            Key::Body(index) => self.remove_body(index),
        }
    }

    /// Makes an obstacle known to the bodies in its room.
    pub(super) fn introduce(&mut self, key: Key) {
        self.tell_bodies_around(key, Links::meet);
    }

    /// Has the bodies around `key` forget it, and wakes them: it may have held them up.
    pub(super) fn withdraw(&mut self, key: Key) {
        self.tell_bodies_around(key, Links::forget);
    }

    /// Changes the links of the bodies in `key`'s room, and wakes them.
    fn tell_bodies_around(&mut self, key: Key, tell: impl Fn(&mut Links, Key)) {
        let room = *self.layers.room(key);
        let rooms = &mut self.layers.bodies.rooms;
        rooms.tidy();
        rooms.overlapping(&room, |index| tell(&mut self.links[index as usize], key));
        self.wake_within(&room);
    }

    /// Ends all of a body's pairs, and takes it off the list of the awake.
    fn detach_body(&mut self, index: u32) {
        self.wake(index);
        self.withdraw(Key::Body(index));
        self.links[index as usize] = Links::default();
        if let Some(place) = self.awake.iter().rposition(|&awake| awake == index) {
            self.awake.swap_remove(place);
        }
    }

    /// Wakes a body, and through their rooms all that sleep with it.
    pub(crate) fn wake(&mut self, index: u32) {
        if self.layers.bodies[index].activity != Activity::Asleep {
            return;
        }
        let mut next = self.awake.len();
        self.rouse(index);
        let mut found = take(&mut self.sleep.found);
        while let Some(&woken) = self.awake.get(next) {
            next += 1;
            let rooms = &self.layers.bodies.rooms;
            rooms.overlapping(rooms.get(woken), |other| found.push(other));
            found.drain(..).for_each(|other| self.rouse(other));
        }
        self.sleep.found = found;
    }

    pub(super) fn wake_within(&mut self, region: &Bounds) {
        let bodies = &self.layers.bodies;
        if self.awake.len() == bodies.len() {
            return;
        }
        bodies.rooms.overlapping(region, |index| {
            if bodies[index].activity == Activity::Asleep {
                self.sleep.in_region.push(index);
            }
        });
        while let Some(index) = self.sleep.in_region.pop() {
            self.wake(index);
        }
    }

    fn rouse(&mut self, index: u32) {
        let body = &mut self.layers.bodies[index];
        if body.activity == Activity::Asleep {
            (body.activity, body.quiet) = (Activity::Awake, 0.0);
            body.begin_step(self.steps);
            self.awake.push(index);
        }
    }

    /// Gives back what the stages kept for the bodies that are now all gone.
    fn release_buffers(&mut self) {
        (self.links, self.awake, self.roamers, self.layers.forecasts) = Default::default();
        (self.new_rooms, self.narrow_phases, self.sleep) = Default::default();
        self.islands.release_buffers();
    }
}
