//! Stage 8: characters move, among bodies that are already where the tick leaves them.
//!
//! To the stages before, a character is a kinematic body that goes along with whatever carries it.
//! Its own walk is kept from them, so it pushes with its own limited force and crushes nothing.

use std::{collections::BTreeMap, mem::take};

use parry3d_f64::bounding_volume::Aabb;
use ubot_physics_api::{BodyHandle, DVec3, Pose, SceneBodyKind};

use super::{Key, Layers, Obstacle, World};
use crate::{
    BodyRef,
    collision::Bounds,
    movement::{BodyKey, Character, Motion, Piece, Push, Role, Surroundings},
};

/// By the slot of the kinematic body that stands in for each.
pub(crate) type Characters = BTreeMap<u32, Walking>;

/// A character, and what the engine keeps about it.
#[derive(Debug)]
pub(crate) struct Walking {
    pub(crate) character: Character,
    /// The change of its velocities in the last step.
    pub(crate) change: (DVec3, DVec3),
    /// The number of that step.
    stepped: u64,
    /// The dynamic body underfoot, and its pose when the present tick began.
    carrier: Option<(u32, Pose)>,
}

impl World {
    /// `handle_of` gives the character its name from its slot.
    pub(crate) fn add_character(
        &mut self,
        character: Character,
        obstacle: Obstacle,
        handle_of: fn(u32) -> BodyHandle,
    ) -> BodyHandle {
        let Key::Kinematic(slot) = self.add_obstacle(SceneBodyKind::Kinematic, obstacle) else {
            unreachable!("a kinematic body has a kinematic key");
        };
        self.layers.kinematics[slot].name = BodyRef::Own(handle_of(slot));
        let walking = Walking {
            character,
            change: Default::default(),
            stepped: 0,
            carrier: None,
        };
        self.characters.insert(slot, walking);
        handle_of(slot)
    }

    pub(crate) fn remove_character(&mut self, slot: u32) {
        self.characters.remove(&slot);
        self.remove_obstacle(Key::Kinematic(slot));
    }

    /// Brings a character's kinematic body to stand at `pose`, and wakes what is near.
    pub(crate) fn place_character(&mut self, slot: u32, pose: Pose, jumped: bool) {
        let obstacle = &self.layers.kinematics[slot];
        if jumped || obstacle.travel > 0.0 || !is_same(&obstacle.pose, &pose) {
            let last = if jumped { pose } else { obstacle.pose };
            // The way there still counts on its odometer.
            self.steer(slot, last, pose, jumped);
            self.steer(slot, pose, pose, false);
            self.move_kinematics();
        }
    }

    /// Before the other stages: each character is expected to be carried as in the last tick.
    pub(super) fn steer_characters(&mut self) {
        let mut characters = take(&mut self.characters);
        for (&slot, walking) in &mut characters {
            let carrier = match walking.character.ground().map(|ground| ground.key) {
                Some(Key::Body(index)) => {
                    self.layers.bodies.get(index).map(|body| (index, body.pose))
                }
                _ => None,
            };
            walking.carrier = carrier;
            self.set_carrier(slot, carrier.map(|(index, _)| index));

            let start = walking.character.pose();
            let shift = walking.character.carried_velocity() * self.physics.tick;
            if shift != DVec3::ZERO {
                self.steer(
                    slot,
                    start,
                    Pose::new(start.position + shift, start.rotation),
                    false,
                );
            }
        }
        self.characters = characters;
    }

    pub(super) fn move_characters(&mut self) {
        let (mut characters, tick) = (take(&mut self.characters), self.physics.tick);
        for (&slot, walking) in &mut characters {
            if walking.stepped != self.steps {
                (walking.stepped, walking.change) = (self.steps, Default::default());
                walking.character.begin_step();
            }
            let (linear, angular) = walking.character.velocities();
            walking.change = (walking.change.0 - linear, walking.change.1 - angular);
            walking
                .character
                .ride(tick, &self.seen_by(slot, walking.carrier));
            self.place_character(slot, walking.character.pose(), false);
        }
        for (&slot, walking) in &mut characters {
            let pushes = walking
                .character
                .walk(tick, &self.seen_by(slot, walking.carrier));
            self.place_character(slot, walking.character.pose(), false);
            pushes.iter().for_each(|push| self.push(push));
            let (linear, angular) = walking.character.velocities();
            walking.change = (walking.change.0 + linear, walking.change.1 + angular);
        }
        self.characters = characters;
    }

    /// A body makes no contacts with its rider, which would hold it down like a ceiling.
    fn set_carrier(&mut self, slot: u32, carrier: Option<u32>) {
        if self.layers.kinematics[slot].carrier != carrier {
            self.layers.kinematics[slot].carrier = carrier;
            self.withdraw(Key::Kinematic(slot));
            self.introduce(Key::Kinematic(slot));
        }
    }

    fn push(&mut self, push: &Push) {
        let Key::Body(index) = push.body.key else {
            return;
        };
        self.wake(index);
        let body = &mut self.layers.bodies[index];
        let lever = (push.point - body.center).cross(push.direction);
        let spin_per_impulse = body.inverse_inertia() * lever;
        let speed = body.velocity.dot(push.direction) + body.spin.dot(lever);
        let impulse = (push.speed - speed) / (body.mass.inverse + spin_per_impulse.dot(lever));
        let impulse = impulse.clamp(0.0, push.max_impulse);
        body.speed_up(
            push.direction * (impulse * body.mass.inverse),
            spin_per_impulse * impulse,
        );
    }

    fn seen_by(&self, slot: u32, carrier: Option<(u32, Pose)>) -> Others<'_> {
        Others {
            layers: &self.layers,
            own: Key::Kinematic(slot),
            carrier,
        }
    }
}

/// An obstacle's rotation is renormalised, so its last bits differ from the character's.
fn is_same(a: &Pose, b: &Pose) -> bool {
    a.position == b.position && a.rotation.abs_diff_eq(b.rotation, 1e-12)
}

/// The world as one character sees it.
struct Others<'a> {
    layers: &'a Layers,
    own: Key,
    carrier: Option<(u32, Pose)>,
}

impl Others<'_> {
    /// Of the dynamic bodies, only the one underfoot is followed through the tick.
    fn describe(&self, key: Key) -> Option<(Role, Motion)> {
        let standing = |pose| Motion {
            start: pose,
            end: pose,
        };
        Some(match key {
            Key::Static(index) => (Role::Static, standing(self.layers.statics.get(index)?.pose)),
            Key::Kinematic(index) => match *self.layers.kinematics.get(index)? {
                Obstacle {
                    name: BodyRef::Own(_),
                    pose,
                    ..
                } => (Role::Character, standing(pose)),
                Obstacle { start, pose, .. } => (Role::Kinematic, Motion { start, end: pose }),
            },
            Key::Body(index) => {
                let body = self.layers.bodies.get(index)?;
                let underfoot = self.carrier.filter(|&(carrier, _)| carrier == index);
                let start = underfoot.map_or(body.pose, |(_, start)| start);
                let role = Role::Dynamic {
                    mass: body.mass.inverse.recip(),
                    center_of_mass: body.center,
                };
                (
                    role,
                    Motion {
                        start,
                        end: body.pose,
                    },
                )
            }
        })
    }
}

impl Surroundings for Others<'_> {
    fn for_each_piece(&self, bounds: &Aabb, time: f64, visit: &mut dyn FnMut(Piece)) {
        let region = Bounds::from(bounds);
        self.layers.search(
            |room| room.overlaps(&region),
            |key, collider, _| {
                let Some((role, motion)) = self.describe(key).filter(|_| key != self.own) else {
                    return;
                };
                let (pose, body) = (
                    motion.at(time),
                    BodyKey {
                        key,
                        name: self.layers.name(key),
                    },
                );
                let local = region.placed(&pose.inverse());
                collider.search(
                    |bounds| bounds.overlaps(&local),
                    |piece| {
                        visit(Piece {
                            shape: piece.convex.as_parry(),
                            pose: pose * piece.pose,
                            body,
                            role,
                        });
                    },
                );
            },
        );
    }

    fn for_each_body(&self, bounds: &Aabb, visit: &mut dyn FnMut(Role, Motion)) {
        let region = Bounds::from(bounds);
        self.layers.search(
            |room| room.overlaps(&region),
            |key, _, _| {
                if let Some((role, motion)) = self.describe(key).filter(|_| key != self.own) {
                    visit(role, motion);
                }
            },
        );
    }

    fn motion(&self, body: BodyKey) -> Option<Motion> {
        Some(self.describe(body.key)?.1)
    }
}
