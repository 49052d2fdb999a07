//! The character stage: characters move last, among bodies that are at their end poses.
//!
//! To the earlier stages a character is a kinematic body that moves with whatever carries it. They
//! do not see its own walk, so it pushes only with its limited force and crushes nothing.

use std::collections::BTreeMap;

use ubot_physics_api::{BodyHandle, DVec3, Pose, SceneBodyKind};

use super::kinematics::move_kinematics;
use crate::{
    collision::Aabb,
    movement::{BodyInfo, BodyKey, Character, Motion, MotionType, PieceVisitor, Push, Scene},
    state::{Bodies, BodyId, BodyRef, Obstacle, Params, State},
};

/// By the slot of the kinematic body that stands in for each.
pub(crate) type Characters = BTreeMap<u32, Walking>;

/// A character, and what the engine keeps about it.
#[derive(Clone, Debug)]
pub(crate) struct Walking {
    pub(crate) character: Character,
    /// The change of its velocities in the last step.
    pub(crate) change: (DVec3, DVec3),
    /// The number of that step.
    stepped: u64,
    /// The dynamic body underfoot, and its pose when the present tick began.
    carrier: Option<(u32, Pose)>,
}

/// Adds a character, and returns the handle that `handle_of` makes from its slot.
pub(super) fn add_character(
    characters: &mut Characters,
    state: &mut State,
    character: Character,
    obstacle: Obstacle,
    handle_of: fn(u32) -> BodyHandle,
) -> BodyHandle {
    let BodyId::Kinematic(slot) = state.add_obstacle(SceneBodyKind::Kinematic, obstacle) else {
        unreachable!("a kinematic body has a kinematic id");
    };
    state.bodies.kinematics[slot].name = BodyRef::Own(handle_of(slot));
    let walking = Walking {
        character,
        change: Default::default(),
        stepped: 0,
        carrier: None,
    };
    characters.insert(slot, walking);
    handle_of(slot)
}

/// Puts a character's kinematic body at rest at `pose`, and wakes what is near.
pub(super) fn place_character(
    state: &mut State,
    params: &Params,
    slot: u32,
    pose: Pose,
    jumped: bool,
) {
    let obstacle = &state.bodies.kinematics[slot];
    if jumped || obstacle.travel > 0.0 || !is_same(&obstacle.pose, &pose) {
        let last = if jumped { pose } else { obstacle.pose };
        // The move still counts on its odometer.
        state.set_kinematic_motion(slot, last, pose, jumped);
        state.set_kinematic_motion(slot, pose, pose, false);
        move_kinematics(state, params);
    }
}

/// Before the other stages: each character is expected to be carried as in the last tick.
pub(super) fn predict_characters(characters: &mut Characters, state: &mut State, params: &Params) {
    for (&slot, walking) in characters {
        walking.carrier = match walking.character.ground().map(|ground| ground.id) {
            Some(BodyId::Dynamic(index)) => state
                .bodies
                .dynamic
                .get(index)
                .map(|body| (index, body.pose)),
            _ => None,
        };
        set_carrier(state, slot, walking.carrier.map(|(index, _)| index));

        let start = walking.character.pose();
        let shift = walking.character.carried_velocity() * params.tick;
        if shift != DVec3::ZERO {
            let end = Pose::new(start.position + shift, start.rotation);
            state.set_kinematic_motion(slot, start, end, false);
        }
    }
}

pub(super) fn move_characters(characters: &mut Characters, state: &mut State, params: &Params) {
    for (&slot, walking) in characters.iter_mut() {
        if walking.stepped != state.steps {
            (walking.stepped, walking.change) = (state.steps, Default::default());
            walking.character.begin_step();
        }
        let (linear, angular) = walking.character.velocities();
        walking.change = (walking.change.0 - linear, walking.change.1 - angular);
        let others = seen_by(&state.bodies, slot, walking.carrier);
        walking.character.ride(params.tick, &others);
        place_character(state, params, slot, walking.character.pose(), false);
    }
    for (&slot, walking) in characters {
        let others = seen_by(&state.bodies, slot, walking.carrier);
        let pushes = walking.character.walk(params.tick, &others);
        place_character(state, params, slot, walking.character.pose(), false);
        pushes.iter().for_each(|push| apply_push(state, push));
        let (linear, angular) = walking.character.velocities();
        walking.change = (walking.change.0 + linear, walking.change.1 + angular);
    }
}

/// A body makes no contacts with its rider, which would hold it down like a ceiling.
fn set_carrier(state: &mut State, slot: u32, carrier: Option<u32>) {
    if state.bodies.kinematics[slot].carrier != carrier {
        state.bodies.kinematics[slot].carrier = carrier;
        state.remove_pairs_with(BodyId::Kinematic(slot));
        state.add_pairs_with(BodyId::Kinematic(slot));
    }
}

fn apply_push(state: &mut State, push: &Push) {
    let BodyId::Dynamic(index) = push.body.id else {
        return;
    };
    if state.bodies.dynamic[index].link.is_some() {
        // Only its joints can move it.
        return;
    }
    state.wake(index);
    let body = &mut state.bodies.dynamic[index];
    let r_cross_n = (push.point - body.center).cross(push.direction);
    let spin_per_impulse = body.inverse_inertia() * r_cross_n;
    let speed = body.velocity.dot(push.direction) + body.angular_velocity.dot(r_cross_n);
    let impulse = (push.speed - speed) / (body.mass.inverse + spin_per_impulse.dot(r_cross_n));
    let impulse = impulse.clamp(0.0, push.max_impulse);
    body.add_velocities(
        push.direction * (impulse * body.mass.inverse),
        spin_per_impulse * impulse,
    );
}

fn seen_by(bodies: &Bodies, slot: u32, carrier: Option<(u32, Pose)>) -> SceneView<'_> {
    SceneView {
        bodies,
        own: BodyId::Kinematic(slot),
        carrier,
    }
}

/// An obstacle's rotation is renormalised, so its last bits differ from the character's.
fn is_same(a: &Pose, b: &Pose) -> bool {
    a.position == b.position && a.rotation.abs_diff_eq(b.rotation, 1e-12)
}

/// The world as one character sees it.
struct SceneView<'a> {
    bodies: &'a Bodies,
    own: BodyId,
    carrier: Option<(u32, Pose)>,
}

impl SceneView<'_> {
    fn collides_with(&self, other: BodyId) -> bool {
        other != self.own && !self.bodies.filter.excludes(self.own, other)
    }

    /// Of the dynamic bodies, only the one underfoot is followed through the tick.
    fn describe(&self, id: BodyId) -> Option<(MotionType, Motion)> {
        let standing = |pose| Motion {
            start: pose,
            end: pose,
        };
        Some(match id {
            BodyId::Static(index) => (
                MotionType::Static,
                standing(self.bodies.statics.get(index)?.pose),
            ),
            BodyId::Kinematic(index) => match *self.bodies.kinematics.get(index)? {
                Obstacle {
                    name: BodyRef::Own(_),
                    pose,
                    ..
                } => (MotionType::Character, standing(pose)),
                Obstacle { start, pose, .. } => {
                    (MotionType::Kinematic, Motion { start, end: pose })
                }
            },
            BodyId::Dynamic(index) => {
                let body = self.bodies.dynamic.get(index)?;
                let underfoot = self.carrier.filter(|&(carrier, _)| carrier == index);
                let start = underfoot.map_or(body.pose, |(_, start)| start);
                let motion_type = MotionType::Dynamic {
                    mass: body.mass.kilograms,
                    center_of_mass: body.center,
                };
                (
                    motion_type,
                    Motion {
                        start,
                        end: body.pose,
                    },
                )
            }
        })
    }
}

impl Scene for SceneView<'_> {
    fn for_each_piece(&self, region: &Aabb, time: f64, visit: &mut PieceVisitor) {
        let overlaps = |proxy: &Aabb| proxy.overlaps(region);
        self.bodies.search(overlaps, |id, collider, _| {
            let Some((motion_type, motion)) = self.describe(id).filter(|_| self.collides_with(id))
            else {
                return;
            };
            let (pose, name) = (motion.at(time), self.bodies.name(id));
            let key = BodyKey { id, name };
            let local = region.placed(&pose.inverse());
            collider.search(
                |bounds| bounds.overlaps(&local),
                |piece| visit(piece, &pose, BodyInfo { key, motion_type }),
            );
        });
    }

    fn for_each_body(&self, region: &Aabb, visit: &mut dyn FnMut(MotionType, Motion)) {
        let overlaps = |proxy: &Aabb| proxy.overlaps(region);
        self.bodies.search(overlaps, |id, _, _| {
            if let Some((motion_type, motion)) =
                self.describe(id).filter(|_| self.collides_with(id))
            {
                visit(motion_type, motion);
            }
        });
    }

    fn motion(&self, body: BodyKey) -> Option<Motion> {
        Some(self.describe(body.id)?.1)
    }
}
