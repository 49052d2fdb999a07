//! What a character touched.

use ubot_physics_api::DVec3;

use super::ground::Ground;
use super::query::CharacterContact;
use crate::state::BodyRef;

/// What a character touched in its last step.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterReport {
    /// What it stands on. On the edge of a step the normal is up, and between steep faces it is
    /// the direction in which they hold the character together.
    pub ground: Option<Touch>,
    /// The walls, ceilings and steep slopes that it ran into or touches, each once.
    pub walls: Vec<Touch>,
    /// At the end of the step there is no room for the character and its skin.
    pub squeezed: bool,
}

/// A surface that a character touched.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// Whose surface it is.
    pub body: BodyRef,
    /// A point of it, in the world.
    pub point: DVec3,
    /// The unit normal there, which points at the character.
    pub normal: DVec3,
}

impl CharacterReport {
    /// Whether the character stands on something, and so can jump.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// The ground is the latest, and walls gather over the ticks of a step.
    pub(super) fn add_touches(&mut self, ground: Option<Ground>, walls: &[CharacterContact]) {
        /// Normals within about 1° of each other belong to one wall.
        const SAME_WALL: f64 = 0.9998;

        let touch = |CharacterContact { body, point, .. }, normal| Touch {
            body: body.name,
            point,
            normal,
        };
        self.ground = ground.map(|ground| touch(ground.contact, ground.normal));
        for &wall in walls {
            let is_same = |known: &Touch| {
                known.body == wall.body.name && known.normal.dot(wall.normal) > SAME_WALL
            };
            if !self.walls.iter().any(is_same) {
                self.walls.push(touch(wall, wall.normal));
            }
        }
    }
}
