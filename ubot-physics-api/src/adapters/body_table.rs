//! A solver's own bodies, by handle.

use glam::DVec3;
use slab::Slab;

use crate::types::{
    body::{BodyDesc, BodyHandle, BodyState},
    error::BackendError,
    pose::Pose,
    wrench::Wrench,
};

/// A solver's own bodies and links, by handle, with their states and wrenches.
///
/// `T` is the backend's data for a body, such as its engine's id. The table validates input, and
/// keeps these rules:
///
/// - Handles are unique among live bodies, and slots are reused. A refusal changes nothing (CALL-2).
/// - A body has no state until a step has run with it (CALL-3).
/// - An unknown handle is refused (CALL-11), and so is a link where only its model may be changed
///   (MODEL-1, INPUT-2).
/// - Accelerations are the change of the reported velocities (UNIT-6).
/// - A wrench lasts until it is replaced, and ends with its body (INPUT-1, EXT-2).
///
/// Every order of iteration depends only on the calls made (DET-1). A step allocates nothing.
///
/// Choose one of two ways to report states:
///
/// | At the end of `step` | In `body_state` | |
/// |---|---|---|
/// | [`record_step`](Self::record_step) | [`state`](Self::state) | Reads every body once a step. Gives accelerations, and suits an engine that cannot be read while changes are pending. |
/// | [`mark_stepped`](Self::mark_stepped) | [`stepped`](Self::stepped), then read the engine | A body that is not read costs nothing. |
///
/// ```
/// use ubot_physics_api::{ext::BodyTable, *};
///
/// let mut bodies = BodyTable::new().with_accelerations(0.5);
/// let ball = BodyDesc::new(ComponentId(1), Transform::IDENTITY, [Shape::sphere(0.1)]);
/// let handle = bodies.add(&ball, |_handle| Ok(ball.initial_state()))?;
/// assert_eq!(bodies.state(handle), None);
///
/// bodies.record_step(|body| {
///     body.linear_velocity.z -= 9.8 * 0.5;
///     body.clone()
/// });
/// assert_eq!(bodies.state(handle).unwrap().linear_acceleration, Some(-9.8 * DVec3::Z));
/// # Ok::<(), BackendError>(())
/// ```
#[derive(Clone, Debug)]
pub struct BodyTable<T> {
    /// Indexed by handle.
    slots: Slab<Slot<T>>,
    /// Only those that are not zero, so that a step visits no other body.
    wrenches: Vec<(BodyHandle, Wrench)>,
    steps: u64,
    /// Set if states carry accelerations.
    step_seconds: Option<f64>,
}

#[derive(Clone, Debug)]
struct Slot<T> {
    data: T,
    /// The number of steps before the body was added.
    added_at: u64,
    is_link: bool,
    /// An index into `wrenches`.
    wrench: Option<u32>,
    motion: Motion,
    linear_acceleration: DVec3,
    angular_acceleration: DVec3,
}

/// The fields of a state that are input too.
#[derive(Clone, Copy, Debug)]
struct Motion {
    pose: Pose,
    linear_velocity: DVec3,
    angular_velocity: DVec3,
}

impl Motion {
    #[inline]
    fn of(state: &BodyState) -> Self {
        Self {
            pose: state.pose,
            linear_velocity: state.linear_velocity,
            angular_velocity: state.angular_velocity,
        }
    }
}

#[cold]
fn unknown(handle: BodyHandle) -> BackendError {
    BackendError::new(format!("no body has the handle {}", handle.0))
}

impl<T> Default for BodyTable<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// The core contract.
impl<T> BodyTable<T> {
    /// An empty table, whose states have no accelerations.
    pub fn new() -> Self {
        Self {
            slots: Slab::new(),
            wrenches: Vec::new(),
            steps: 0,
            step_seconds: None,
        }
    }

    /// Makes [`state`](Self::state) return accelerations, for a solver with this step.
    #[must_use]
    pub fn with_accelerations(mut self, step_seconds: f64) -> Self {
        self.step_seconds = Some(step_seconds);
        self
    }

    /// Validates `desc`, calls `create` with the new body's handle, and keeps what that returns.
    ///
    /// # Errors
    ///
    /// `desc` is not legal, or `create` fails. It must then have left nothing in the engine.
    pub fn add(
        &mut self,
        desc: &BodyDesc,
        create: impl FnOnce(BodyHandle) -> Result<T, BackendError>,
    ) -> Result<BodyHandle, BackendError> {
        desc.validate()?;
        self.insert(&desc.initial_state(), false, create)
    }

    /// Removes a body with its wrench, and returns its data.
    ///
    /// # Errors
    ///
    /// The handle is unknown or a link's.
    pub fn remove(&mut self, handle: BodyHandle) -> Result<T, BackendError> {
        if self.slot(handle)?.is_link {
            return Err(BackendError::new("a link is removed only with its model"));
        }
        self.remove_link(handle)
    }

    /// Returns the data of a body or link.
    ///
    /// # Errors
    ///
    /// The handle is unknown.
    pub fn get(&self, handle: BodyHandle) -> Result<&T, BackendError> {
        Ok(&self.slot(handle)?.data)
    }

    /// [`get`](Self::get), with data that can be changed.
    ///
    /// # Errors
    ///
    /// The handle is unknown.
    pub fn get_mut(&mut self, handle: BodyHandle) -> Result<&mut T, BackendError> {
        Ok(&mut self.slot_mut(handle)?.data)
    }

    /// Every body and link, in the order of their handles.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (BodyHandle, &T)> {
        let slots = self.slots.iter();
        slots.map(|(key, slot)| (BodyHandle(key as u32), &slot.data))
    }

    /// [`iter`](Self::iter), with data that can be changed.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (BodyHandle, &mut T)> {
        let slots = self.slots.iter_mut();
        slots.map(|(key, slot)| (BodyHandle(key as u32), &mut slot.data))
    }

    /// The number of bodies and links.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there is no body or link.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Ends a step, and keeps the pose and velocities that `read` returns for each body. They are
    /// those of the body's **origin** (UNIT-1, UNIT-2).
    pub fn record_step(&mut self, mut read: impl FnMut(&mut T) -> BodyState) {
        self.mark_stepped();
        for (_, slot) in &mut self.slots {
            let (before, after) = (slot.motion, Motion::of(&read(&mut slot.data)));
            if let Some(seconds) = self.step_seconds {
                slot.linear_acceleration =
                    (after.linear_velocity - before.linear_velocity) / seconds;
                slot.angular_acceleration =
                    (after.angular_velocity - before.angular_velocity) / seconds;
            }
            slot.motion = after;
        }
    }

    /// Returns the state that was last recorded or set, once a step has run with the body.
    pub fn state(&self, handle: BodyHandle) -> Option<BodyState> {
        let slot = self.stepped_slot(handle)?;
        let motion = &slot.motion;
        let state = BodyState::new(motion.pose, motion.linear_velocity, motion.angular_velocity);
        Some(match self.step_seconds {
            Some(_) => {
                state.with_accelerations(slot.linear_acceleration, slot.angular_acceleration)
            }
            None => state,
        })
    }

    /// Ends a step without reading any body.
    pub fn mark_stepped(&mut self) {
        self.steps += 1;
    }

    /// Returns a body's data, once a step has run with it.
    pub fn stepped(&self, handle: BodyHandle) -> Option<&T> {
        Some(&self.stepped_slot(handle)?.data)
    }
}

/// Extensions.
impl<T> BodyTable<T> {
    /// Validates and keeps a wrench, and returns the body's data. The caller wakes the body.
    ///
    /// # Errors
    ///
    /// The wrench is not legal, or the handle is unknown.
    pub fn set_wrench(
        &mut self,
        handle: BodyHandle,
        wrench: Wrench,
    ) -> Result<&mut T, BackendError> {
        wrench.validate()?;
        let next = self.wrenches.len() as u32;
        let slot = self.slot_mut(handle)?;
        if wrench == Wrench::ZERO {
            let index = slot.wrench.take();
            self.drop_wrench(index);
        } else if let Some(index) = slot.wrench {
            self.wrenches[index as usize].1 = wrench;
        } else {
            slot.wrench = Some(next);
            self.wrenches.push((handle, wrench));
        }
        self.get_mut(handle)
    }

    /// Each wrench that is not zero, with its body's data. Apply them before every step.
    pub fn wrenches(&self) -> impl ExactSizeIterator<Item = (&T, Wrench)> {
        let wrenches = self.wrenches.iter();
        wrenches.map(|&(handle, wrench)| (&self.slots[handle.0 as usize].data, wrench))
    }

    /// Validates and keeps a body's new state, and returns its data. The caller moves the body in
    /// the engine. The jump in velocity is no part of any acceleration.
    ///
    /// # Errors
    ///
    /// The state is not legal, or the handle is unknown or a link's.
    pub fn set_state(
        &mut self,
        handle: BodyHandle,
        state: &BodyState,
    ) -> Result<&mut T, BackendError> {
        state.validate()?;
        if self.slot(handle)?.is_link {
            return Err(BackendError::new(
                "a link's state is set only with its model's",
            ));
        }
        self.set_link_state(handle, state)
    }

    /// Adds a model's link, as [`add`](Self::add) does a body. It is at rest at the origin until
    /// [`set_link_state`](Self::set_link_state) is called.
    ///
    /// # Errors
    ///
    /// `create` fails.
    pub fn add_link(
        &mut self,
        create: impl FnOnce(BodyHandle) -> Result<T, BackendError>,
    ) -> Result<BodyHandle, BackendError> {
        self.insert(&BodyState::default(), true, create)
    }

    /// [`remove`](Self::remove), which also takes a link.
    ///
    /// # Errors
    ///
    /// The handle is unknown.
    pub fn remove_link(&mut self, handle: BodyHandle) -> Result<T, BackendError> {
        let slot = self.slots.try_remove(handle.0 as usize);
        let slot = slot.ok_or_else(|| unknown(handle))?;
        self.drop_wrench(slot.wrench);
        Ok(slot.data)
    }

    /// [`set_state`](Self::set_state), which also takes a link, and does not validate the state.
    /// A backend that uses [`state`](Self::state) calls it in `add_model` and `set_model_state`.
    ///
    /// # Errors
    ///
    /// The handle is unknown.
    pub fn set_link_state(
        &mut self,
        handle: BodyHandle,
        state: &BodyState,
    ) -> Result<&mut T, BackendError> {
        let slot = self.slot_mut(handle)?;
        slot.motion = Motion::of(state);
        Ok(&mut slot.data)
    }

    /// Goes back to `saved`, an earlier clone of this table (SNAPSHOT-1). Unlike an assignment, it
    /// leaves a state to each body that has had its first step since (CALL-3).
    pub fn restore(&mut self, saved: &Self)
    where
        T: Clone,
    {
        self.slots.clone_from(&saved.slots);
        self.wrenches.clone_from(&saved.wrenches);
    }
}

impl<T> BodyTable<T> {
    fn insert(
        &mut self,
        state: &BodyState,
        is_link: bool,
        create: impl FnOnce(BodyHandle) -> Result<T, BackendError>,
    ) -> Result<BodyHandle, BackendError> {
        let key = self.slots.vacant_key().try_into();
        let handle = BodyHandle(key.map_err(|_| BackendError::new("every handle is in use"))?);
        self.slots.insert(Slot {
            data: create(handle)?,
            added_at: self.steps,
            is_link,
            wrench: None,
            motion: Motion::of(state),
            linear_acceleration: DVec3::ZERO,
            angular_acceleration: DVec3::ZERO,
        });
        Ok(handle)
    }

    /// No slot points to `index` any more.
    fn drop_wrench(&mut self, index: Option<u32>) {
        let Some(index) = index else { return };
        self.wrenches.swap_remove(index as usize);
        if let Some((moved, _)) = self.wrenches.get(index as usize) {
            self.slots[moved.0 as usize].wrench = Some(index);
        }
    }

    fn slot(&self, handle: BodyHandle) -> Result<&Slot<T>, BackendError> {
        let slot = self.slots.get(handle.0 as usize);
        slot.ok_or_else(|| unknown(handle))
    }

    fn slot_mut(&mut self, handle: BodyHandle) -> Result<&mut Slot<T>, BackendError> {
        let slot = self.slots.get_mut(handle.0 as usize);
        slot.ok_or_else(|| unknown(handle))
    }

    fn stepped_slot(&self, handle: BodyHandle) -> Option<&Slot<T>> {
        let slot = self.slots.get(handle.0 as usize)?;
        (slot.added_at < self.steps).then_some(slot)
    }
}
