//! What a body remembers of its surroundings from tick to tick.

use ubot_physics_api::glam::Vec3;

use super::{Body, Layers, Obstacle, prefetch::prefetch};
use crate::collision::{Bounds, WarmStart};

/// Any body of the world: its layer, and its slot there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Body(u32),
    Static(u32),
    Kinematic(u32),
}

/// One body's pairs. It keeps those with the scene, and those with larger bodies.
#[derive(Debug, Default)]
pub(crate) struct Links {
    pub(super) neighbours: Vec<Neighbour>,
    pub(crate) manifolds: Vec<Manifold>,
    /// What its last search found, until that is entered on the side that keeps each pair.
    pub(super) found: Vec<Key>,
}

/// A body whose room overlaps this body's, or lately did.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbour {
    pub(super) key: Key,
    /// The pair need not be looked at until the two odometers together pass this.
    pub(super) expiry: f64,
    /// It is being looked at in this tick.
    pub(super) is_due: bool,
    /// The direction in which the two were last nearest, or zero. Both this and the next only
    /// save time.
    pub(super) axis: Vec3,
    pub(super) warm_start: WarmStart,
}

/// Up to four contact points with one normal. All vectors are in world axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Manifold {
    pub(crate) other: Key,
    /// The direction in which the other body pushes this one.
    pub(crate) normal: Vec3,
    /// From the other body's centre of mass to this one's. Zero for the scene.
    pub(super) offset: Vec3,
    pub(super) points: [ContactPoint; 4],
    pub(super) point_count: u8,
    pub(super) friction: f32,
    pub(super) restitution: f32,
    /// Friction in the last substep, across the normal in N·s and about it in N·m·s.
    pub(super) sliding: Vec3,
    pub(super) twisting: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactPoint {
    /// From the centre of mass, in metres.
    pub(crate) arm: Vec3,
    /// In metres, negative for an overlap. The solver keeps it up to date.
    pub(crate) gap: f32,
    /// The impulse of the last substep, in N·s, which the next one starts from.
    pub(super) impulse: f32,
    /// The impulse of the whole last tick, in N·s.
    pub(crate) total: f32,
}

impl Manifold {
    #[inline]
    pub(crate) fn points(&self) -> &[ContactPoint] {
        &self.points[..usize::from(self.point_count)]
    }
}

/// What a [`Key`] names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Partner<'a> {
    Body(&'a Body),
    Obstacle(&'a Obstacle),
}

impl Layers {
    #[inline]
    pub(super) fn partner(&self, key: Key) -> Option<Partner<'_>> {
        match key {
            Key::Body(index) => self.bodies.get(index).map(Partner::Body),
            Key::Static(index) => self.statics.get(index).map(Partner::Obstacle),
            Key::Kinematic(index) => self.kinematics.get(index).map(Partner::Obstacle),
        }
    }

    /// What `key` names, unless it is a character that rides on `body`. Those make no contacts.
    #[inline]
    pub(super) fn opponent(&self, body: u32, key: Key) -> Option<Partner<'_>> {
        self.partner(key).filter(
            |partner| !matches!(partner, Partner::Obstacle(rider) if rider.carrier == Some(body)),
        )
    }

    #[inline]
    pub(super) fn room(&self, key: Key) -> &Bounds {
        match key {
            Key::Body(index) => self.bodies.rooms.get(index),
            Key::Static(index) => self.statics.rooms.get(index),
            Key::Kinematic(index) => self.kinematics.rooms.get(index),
        }
    }

    /// Asks for the memory of what `key` names, and of its room.
    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        match key {
            Key::Body(index) => self.bodies.prefetch(index),
            Key::Static(index) => self.statics.prefetch(index),
            Key::Kinematic(index) => self.kinematics.prefetch(index),
        }
        prefetch(self.room(key));
    }

    /// Whether `body` keeps its pair with `other`. The smaller one does, so no list grows long.
    #[inline]
    pub(super) fn keeps_pair(&self, body: u32, other: Key) -> bool {
        match other {
            Key::Body(other) => {
                (self.bodies[body].course.reach, body) < (self.bodies[other].course.reach, other)
            }
            _ => true,
        }
    }
}

impl Links {
    /// Enters a neighbour, and has the pair looked at in the next tick.
    pub(super) fn meet(&mut self, key: Key) {
        let expiry = f64::NEG_INFINITY;
        match self.neighbours.iter_mut().find(|known| known.key == key) {
            Some(known) => known.expiry = expiry,
            None => self.neighbours.push(Neighbour {
                key,
                expiry,
                is_due: false,
                axis: Vec3::ZERO,
                warm_start: WarmStart::default(),
            }),
        }
    }

    /// Drops a neighbour. The other pairs are looked at again, as it may have hidden their seams.
    pub(super) fn forget(&mut self, key: Key) {
        self.manifolds.retain(|manifold| manifold.other != key);
        self.neighbours.retain(|neighbour| neighbour.key != key);
        (self.neighbours.iter_mut()).for_each(|neighbour| neighbour.expiry = f64::NEG_INFINITY);
    }
}
