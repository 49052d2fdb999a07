//! Ids that are never given out twice, and the tables that they index.

use std::{
    marker::PhantomData,
    ops::{Index, IndexMut},
};

use slotmap::{DefaultKey, Key, KeyData, SecondaryMap, SlotMap};
use ubot_physics_api::{BindingId, BodyHandle, ComponentId};

/// A world's name for an actor. Like a component's id, it means nothing in another world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(u64);

/// A world's name for a spawned model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId(u64);

/// A world's name for a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstraintId(u64);

/// One solver of a world. A backend that is reset or registered again gets a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SessionId(pub(crate) u64);

/// Where a bound component's body is: its session, and its index in that session's bodies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodySlot {
    pub(crate) session: SessionId,
    pub(crate) index: usize,
    /// A copy, which saves `set_wrench` a cache miss.
    pub(crate) handle: BodyHandle,
}

/// The slot of each bound component. It is apart from the components, which are far larger,
/// so that setting a wrench on every body stays in the cache.
#[derive(Debug, Default)]
pub(crate) struct BodySlots(SecondaryMap<DefaultKey, BodySlot>);

impl BodySlots {
    /// `None` for a component that is unbound or stale.
    #[inline]
    pub(crate) fn get(&self, id: ComponentId) -> Option<BodySlot> {
        self.0.get(key(id)).copied()
    }

    pub(crate) fn contains(&self, id: ComponentId) -> bool {
        self.0.contains_key(key(id))
    }

    pub(crate) fn set(&mut self, id: ComponentId, slot: BodySlot) {
        self.0.insert(key(id), slot);
    }

    pub(crate) fn remove(&mut self, id: ComponentId) -> Option<BodySlot> {
        self.0.remove(key(id))
    }
}

pub(crate) trait Id: Copy {
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! ids {
    ($($id:ident),*) => {$(
        impl Id for $id {
            fn from_bits(bits: u64) -> Self {
                Self(bits)
            }

            #[inline]
            fn bits(self) -> u64 {
                self.0
            }
        }
    )*};
}

ids!(ActorId, BindingId, ComponentId, ConstraintId, ModelId);

/// A slot map under the contract's plain 64-bit ids. Indexing is for ids known to be live.
#[derive(Debug)]
pub(crate) struct Table<I, T>(SlotMap<DefaultKey, T>, PhantomData<I>);

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self(SlotMap::new(), PhantomData)
    }
}

/// `from_ffi` forces the version bits to be odd, so an invalid id could alias a live key.
#[inline]
fn key(id: impl Id) -> DefaultKey {
    let key = KeyData::from_ffi(id.bits());
    if key.as_ffi() == id.bits() {
        key.into()
    } else {
        DefaultKey::null()
    }
}

fn id<I: Id>(key: DefaultKey) -> I {
    I::from_bits(key.data().as_ffi())
}

impl<I: Id, T> Table<I, T> {
    pub(crate) fn insert(&mut self, value: T) -> I {
        id(self.0.insert(value))
    }

    pub(crate) fn remove(&mut self, id: I) -> Option<T> {
        self.0.remove(key(id))
    }

    #[inline]
    pub(crate) fn get(&self, id: I) -> Option<&T> {
        self.0.get(key(id))
    }

    pub(crate) fn get_mut(&mut self, id: I) -> Option<&mut T> {
        self.0.get_mut(key(id))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = I> {
        self.0.keys().map(id)
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[key(id)]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[key(id)]
    }
}
