//! Own bodies that walk. They are no part of the contract, but keep its rules like any other.

use std::sync::Arc;

use ubot_physics_api::{BackendError, BodyDesc, BodyHandle, BodyState, Pose};

use super::{ControlError, ReferenceSolver};
use crate::{
    collision::Collider,
    movement::{Character, CharacterSettings},
    state::{BodyId, BodyRef, Obstacle},
};

/// CALL-2: set in a character's handle, and in no rigid body's. The other bits are its slot.
const CHARACTER: u32 = 1 << 31;

/// # Characters
///
/// [`set_pose`](Self::set_pose) teleports a character, and [`set_velocity`](Self::set_velocity)
/// throws it. The other controls are for rigid bodies alone.
impl ReferenceSolver {
    /// A character's report and settings.
    ///
    /// # Errors
    ///
    /// If `body` was not handed over with [`CharacterSettings`], or has been removed.
    pub fn character(&self, body: BodyHandle) -> Result<&Character, ControlError> {
        let walking = self.world.character(slot_of(body));
        Ok(&walking.ok_or(ControlError::NotACharacter(body))?.character)
    }

    /// A character's controls.
    ///
    /// # Errors
    ///
    /// If `body` was not handed over with [`CharacterSettings`], or has been removed.
    pub fn character_mut(&mut self, body: BodyHandle) -> Result<&mut Character, ControlError> {
        let walking = self.world.character_mut(slot_of(body));
        Ok(&mut walking.ok_or(ControlError::NotACharacter(body))?.character)
    }

    pub(super) fn add_character(
        &mut self,
        desc: &BodyDesc,
        settings: CharacterSettings,
        collider: Arc<Collider>,
    ) -> Result<BodyHandle, BackendError> {
        let gravity = self.world.params().gravity;
        let pose = desc.transform.to_pose();
        let mut character = Character::new(settings, &collider.pieces, pose, gravity)
            .ok_or_else(|| BackendError::new("a character needs at least one shape"))?;
        character.launch(desc.linear_velocity);
        let obstacle = Obstacle::new(
            BodyRef::Own(BodyHandle(CHARACTER)),
            collider,
            desc.material,
            pose,
        );
        Ok(self
            .world
            .add_character(character, obstacle, |slot| BodyHandle(slot | CHARACTER)))
    }

    /// The kinematic body that stands in for `body`, if that is a character.
    pub(super) fn character_id(&self, body: BodyHandle) -> Option<BodyId> {
        self.character(body)
            .ok()
            .map(|_| BodyId::Kinematic(slot_of(body)))
    }

    /// False if `body` is no character.
    pub(super) fn remove_character(&mut self, body: BodyHandle) -> bool {
        let is_character = self.character(body).is_ok();
        if is_character {
            self.world.remove_character(slot_of(body));
        }
        is_character
    }

    /// False if `body` is no character.
    pub(super) fn teleport_character(&mut self, body: BodyHandle, pose: Pose) -> bool {
        let Ok(character) = self.character_mut(body) else {
            return false;
        };
        character.teleport(pose);
        self.world.follow_teleport(slot_of(body));
        true
    }

    /// As for a rigid body: CALL-3 and UNIT-6.
    pub(super) fn character_state(&self, body: BodyHandle) -> Option<BodyState> {
        let walking = self
            .world
            .character(slot_of(body))
            .filter(|_| self.world.state().steps() > 0)?;
        let (linear, angular) = walking.character.velocities();
        let state = BodyState::new(walking.character.pose(), linear, angular);
        let seconds = self.options().step_seconds;
        Some(state.with_accelerations(walking.change.0 / seconds, walking.change.1 / seconds))
    }
}

/// For a rigid body's handle this is a slot that no character has.
fn slot_of(body: BodyHandle) -> u32 {
    body.0 ^ CHARACTER
}
