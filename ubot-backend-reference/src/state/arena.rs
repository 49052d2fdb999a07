//! The bodies of one kind: numbered slots, and a BVH of their proxies.

use std::ops::{Index, IndexMut};

use crate::{
    collision::{Aabb, DynamicBvh},
    parallel::prefetch,
};

/// The slot of a removed body is reused, so churn does not grow the memory.
#[derive(Clone, Debug)]
pub(crate) struct Arena<T> {
    pub(crate) slots: Vec<Option<T>>,
    free_list: Vec<u32>,
    /// Each body's broad-phase proxy: a fat AABB that holds it throughout the present tick.
    pub(crate) proxies: DynamicBvh,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            free_list: Vec::new(),
            proxies: DynamicBvh::default(),
        }
    }
}

impl<T> Arena<T> {
    pub(super) fn insert(&mut self, item: T, proxy: Aabb) -> u32 {
        let index = self.free_list.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[index as usize] = Some(item);
        self.proxies.set(index, proxy);
        index
    }

    pub(super) fn remove(&mut self, index: u32) {
        self.slots[index as usize] = None;
        self.proxies.remove(index);
        self.free_list.push(index);
        if self.len() == 0 {
            *self = Self::default();
        }
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.slots
            .reserve(more.saturating_sub(self.free_list.len()));
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len() - self.free_list.len()
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        self.slots.get(index as usize)?.as_ref()
    }

    #[inline]
    pub(crate) fn prefetch(&self, index: u32) {
        if let Some(slot) = self.slots.get(index as usize) {
            prefetch(slot);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let slots = self.slots.iter().zip(0..);
        slots.filter_map(|(slot, index)| Some((index, slot.as_ref()?)))
    }
}

/// For indices that the engine keeps. Those from outside go through [`Arena::get`].
impl<T> Index<u32> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.get(index)
            .expect("the engine keeps no index of a removed body")
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        let slot = self.slots[index as usize].as_mut();
        slot.expect("the engine keeps no index of a removed body")
    }
}
