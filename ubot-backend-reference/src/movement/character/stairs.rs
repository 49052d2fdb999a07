//! One substep on the ground, with stair stepping: sweep up, forwards and down.

use ubot_physics_api::DVec3;

use super::ground::Ground;
use super::mover::{Mover, Path};
use super::query::CharacterContact;
use super::scene::MotionType;
use super::tuning::{HEIGHT_TOLERANCE, SWEEP_TOLERANCE};

pub(super) struct Substep {
    pub(super) end: DVec3,
    /// The motion without the jumps in height of stepping and snapping.
    pub(super) walked: DVec3,
    /// `None` if the substep led off an edge.
    pub(super) ground: Option<Ground>,
    pub(super) walls: Vec<CharacterContact>,
}

impl Mover<'_> {
    pub(super) fn ground_substep(&self, start: DVec3, ground: &Ground, motion: DVec3) -> Substep {
        let plain = self.walk(start, ground.normal, motion);
        self.step_up(start, ground, motion, &plain)
            .unwrap_or_else(|| {
                let snapped = self.snap(start, ground, plain.end, motion.length());
                Substep {
                    end: snapped.map_or(plain.end, |(end, _)| end),
                    walked: plain.end - start,
                    ground: snapped.map(|(_, ground)| ground),
                    walls: plain.walls,
                }
            })
    }

    /// A substep after one that led off an edge. The fall begins with the next tick.
    pub(super) fn unsupported_substep(&self, start: DVec3, motion: DVec3) -> Substep {
        let path = self.walk(start, self.up, motion);
        Substep {
            end: path.end,
            walked: path.end - start,
            ground: None,
            walls: path.walls,
        }
    }

    /// Takes the substep again from higher up, if a wall blocked the `plain` one.
    fn step_up(
        &self,
        start: DVec3,
        ground: &Ground,
        motion: DVec3,
        plain: &Path,
    ) -> Option<Substep> {
        let riser = plain.walls.iter().find(|wall| !self.is_pushable(wall))?;
        if self.settings.step_height == 0.0 {
            return None;
        }
        let step_height = self.settings.step_height + HEIGHT_TOLERANCE;
        let top = ground.contact.point.dot(self.up) + step_height;
        let over = |lift: f64| {
            let lift = self.up * lift;
            let raised = start
                + lift
                    * self
                        .query
                        .sweep(start, lift)
                        .map_or(1.0, |hit| hit.fraction);
            let path = self.walk(raised, ground.normal, motion);
            let gain = self.horizontal((path.end - raised) - (plain.end - start));
            let passes = |wall: &CharacterContact| {
                !self.is_pushable(wall) && gain.dot(wall.normal) < -SWEEP_TOLERANCE
            };
            (plain.walls.iter().any(passes) && gain.dot(motion) > 0.0).then_some((raised, path))
        };
        let high = over(step_height);
        let (raised, path) = match high {
            Some((_, ref path)) if path.walls.is_empty() => high?,
            // Under a lintel there may be room for the step, but not for the whole step height.
            _ => {
                let low = self.lift_onto(start, riser, top).and_then(over);
                let progress = |(_, path): &(DVec3, Path)| (path.end - start).dot(motion);
                low.into_iter()
                    .chain(high)
                    .max_by(|a, b| progress(a).total_cmp(&progress(b)))?
            }
        };

        let drop = (start - raised) - self.up * (self.settings.snap_height + HEIGHT_TOLERANCE);
        let landing = self.query.sweep(path.end, drop)?;
        let contact = landing.contact;
        let normal = if contact.point.dot(self.up) > top {
            return None;
        } else if self.is_walkable(contact.normal) {
            contact.normal
        } else {
            self.has_tread(&contact, top).then_some(self.up)?
        };
        Some(Substep {
            end: path.end + drop * landing.fraction,
            walked: path.end - raised,
            ground: Some(Ground { contact, normal }),
            walls: path.walls,
        })
    }

    /// Returns how far the shape must rise to get onto the tread behind `riser`, if one is below `top`.
    fn lift_onto(&self, start: DVec3, riser: &CharacterContact, top: f64) -> Option<f64> {
        let above = riser.point + self.up * (top - riser.point.dot(self.up));
        let inside = above - self.horizontal(riser.normal) * (0.1 * self.substep_length);
        let above_feet = top - start.dot(self.up) + self.query.shape.extent(-self.up);
        let tread = self.probe(inside, -self.up * above_feet)?;
        let lift = above_feet * (1.0 - tread.fraction) + HEIGHT_TOLERANCE;
        self.is_walkable(tread.contact.normal).then_some(lift)
    }

    /// A body that weighs less than the push force is pushed and never climbed, however low it is.
    fn is_pushable(&self, wall: &CharacterContact) -> bool {
        matches!(wall.motion_type, MotionType::Dynamic { mass, .. } if mass * self.gravity < self.settings.push_force)
    }
}
