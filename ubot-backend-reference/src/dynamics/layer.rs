//! Where the bodies are kept: for each kind, numbered slots, and an index of where each body may be.

use std::ops::{Index, IndexMut};

use ubot_physics_api::{BodyHandle, Pose};

use super::{Body, Key, Obstacle, forecast::Forecasts, prefetch::prefetch};
use crate::{
    BodyRef,
    collision::{Bounds, BoxIndex, Collider},
};

/// The three kinds of body.
#[derive(Debug, Default)]
pub(crate) struct Layers {
    pub(crate) bodies: Layer<Body>,
    pub(crate) statics: Layer<Obstacle>,
    pub(crate) kinematics: Layer<Obstacle>,
    pub(super) forecasts: Forecasts,
    /// How far the last tick's contacts may have pushed a body out of its room, in metres.
    pub(super) stray: f64,
}

impl Layers {
    /// Keeps searches fast after bodies have come or moved.
    #[inline]
    pub(crate) fn tidy(&mut self) {
        self.bodies.rooms.tidy();
        self.statics.rooms.tidy();
        self.kinematics.rooms.tidy();
    }

    /// Visits each body that may lie in a box that is `wanted`, at its pose after the last tick.
    pub(crate) fn search(
        &self,
        wanted: impl Fn(&Bounds) -> bool,
        mut visit: impl FnMut(Key, &Collider, &Pose),
    ) {
        self.bodies.rooms.search(
            |room| wanted(&room.grown(self.stray)),
            |slot| {
                visit(
                    Key::Body(slot),
                    &self.bodies[slot].collider,
                    &self.bodies[slot].pose,
                );
            },
        );
        self.statics.rooms.search(&wanted, |slot| {
            visit(
                Key::Static(slot),
                &self.statics[slot].collider,
                &self.statics[slot].pose,
            );
        });
        self.kinematics.rooms.search(&wanted, |slot| {
            visit(
                Key::Kinematic(slot),
                &self.kinematics[slot].collider,
                &self.kinematics[slot].pose,
            );
        });
    }

    /// What the outside calls a body.
    pub(crate) fn name(&self, key: Key) -> BodyRef {
        match key {
            Key::Body(slot) => BodyRef::Own(BodyHandle(slot)),
            Key::Static(slot) => self.statics[slot].name,
            Key::Kinematic(slot) => self.kinematics[slot].name,
        }
    }
}

/// The slot of a removed body is used again, so churn does not grow the memory.
#[derive(Debug)]
pub(crate) struct Layer<T> {
    pub(super) slots: Vec<Option<T>>,
    vacant: Vec<u32>,
    /// Each body's room: a box that holds it through the present tick, with some to spare.
    pub(crate) rooms: BoxIndex,
}

impl<T> Default for Layer<T> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            vacant: Vec::new(),
            rooms: BoxIndex::default(),
        }
    }
}

impl<T> Layer<T> {
    pub(super) fn insert(&mut self, item: T, room: Bounds) -> u32 {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[index as usize] = Some(item);
        self.rooms.set(index, room);
        index
    }

    pub(super) fn remove(&mut self, index: u32) {
        self.slots[index as usize] = None;
        self.rooms.remove(index);
        self.vacant.push(index);
        if self.len() == 0 {
            *self = Self::default();
        }
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.slots.reserve(more.saturating_sub(self.vacant.len()));
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        self.slots.get(index as usize)?.as_ref()
    }

    #[inline]
    pub(super) fn prefetch(&self, index: u32) {
        if let Some(slot) = self.slots.get(index as usize) {
            prefetch(slot);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..)
            .zip(&self.slots)
            .filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
    }
}

/// For indices that the engine keeps. Those from outside go through [`Layer::get`].
impl<T> Index<u32> for Layer<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.get(index)
            .expect("the engine keeps no index of a removed body")
    }
}

impl<T> IndexMut<u32> for Layer<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        (self.slots[index as usize].as_mut()).expect("the engine keeps no index of a removed body")
    }
}
