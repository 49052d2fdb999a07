//! Makes the calls of `constraints`, and judges the bodies that they hold or have freed.

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::ext::{ConstraintDesc, ConstraintHandle, ConstraintKind};
use ubot_physics_api::{BodyHandle, BodyState, DQuat, DVec3, Pose};

use super::Player;
use super::models::Instance;
use crate::checks::sequences::sequence::{BodyShape, Coupling, End};
use crate::contract::{Failure, Outcome};
use crate::lab::number;

/// Ends that are further apart than this, in metres, are not joined.
const LONGEST_REACH: f64 = 8.0;

/// Nor is an end that is faster than this, in m/s: the jolt would be no test of an order of calls.
const FASTEST_END: f64 = 8.0;

/// The seconds in which a constraint stops its body, and in which a freed one falls 0.2 m.
const SETTLING: f64 = 0.25;

/// The models and constraints in a solver. A snapshot holds a copy.
#[derive(Clone, Default)]
pub(super) struct Mechanisms {
    /// The removed ones too.
    pub(super) models: BTreeMap<u32, Instance>,
    constraints: BTreeMap<u32, Held>,
    /// Bodies that alone were held to the world, with nothing else acting on them.
    pins: BTreeMap<BodyHandle, Pin>,
    /// Bodies that have had a wrench, which may hold them up once they are freed.
    pushed: BTreeSet<BodyHandle>,
}

#[derive(Clone)]
struct Held {
    handle: ConstraintHandle,
    ends: Vec<BodyHandle>,
}

#[derive(Clone)]
struct Pin {
    place: DVec3,
    is_freed: bool,
    /// Since it was held, or freed.
    seconds: f64,
}

impl Mechanisms {
    fn holds(&self, body: BodyHandle) -> bool {
        self.constraints.values().any(|it| it.ends.contains(&body))
    }

    /// Whether they may push or hold an own body, so that its motion is open.
    pub(super) fn may_act_on_bodies(&self) -> bool {
        !self.constraints.is_empty() || self.models.values().any(Instance::has_shapes)
    }

    /// Something else acts on the body, or it is gone.
    pub(super) fn unpin(&mut self, body: BodyHandle) {
        self.pins.remove(&body);
    }

    pub(super) fn note_wrench(&mut self, body: BodyHandle) {
        self.pushed.insert(body);
    }

    pub(super) fn note_step(&mut self, step: f64, has_floors: bool, has_bodies: bool) {
        let shaped = self.models.values().filter(|it| it.has_shapes()).count();
        let held = Vec::from_iter(self.constraints.values().flat_map(|it| it.ends.clone()));
        for instance in self.models.values_mut().filter(|it| it.is_live) {
            instance.is_disturbed |= instance.links.iter().any(|link| held.contains(link));
            instance.note_step(step, has_floors || has_bodies || shaped > 1);
        }
        // A floor or a link can be as immovable as the world, and a held body can stop a freed one.
        let is_alone = !has_floors && shaped == 0;
        self.pins
            .retain(|_, pin| is_alone && (!pin.is_freed || held.is_empty()));
        self.pins.values_mut().for_each(|pin| pin.seconds += step);
    }

    pub(super) fn judge(
        &self,
        body: u32,
        handle: BodyHandle,
        state: &BodyState,
        gravity: DVec3,
    ) -> Outcome {
        let Some(pin) = self.pins.get(&handle).filter(|pin| pin.seconds >= SETTLING) else {
            return Ok(());
        };
        let shift = state.pose.position - pin.place;
        let (rule, doing, expected, holds) = match pin.is_freed {
            false => (
                "CONSTRAINT-1",
                "is held to the world",
                "at most",
                shift.length() <= 0.1,
            ),
            true if gravity.length() < 9.0 || self.pushed.contains(&handle) => return Ok(()),
            true => (
                "CONSTRAINT-2",
                "has been freed",
                "at least",
                shift.length() >= 0.1,
            ),
        };
        if holds {
            return Ok(());
        }
        let expected = format!("its origin {expected} 0.1 m from where it was held");
        let observed = format!(
            "{} m after {} s",
            number(shift.length()),
            number(pin.seconds)
        );
        Err(Failure::new(rule, format!("Body {body} {doing}."), expected, observed).into())
    }
}

impl Player<'_> {
    /// Returns `None` for a body that was refused or is no plain solid, and for a state that lags.
    fn locate(&mut self, end: End) -> Outcome<Option<(BodyHandle, BodyState)>> {
        let (handle, given) = match end {
            End::Body { body } => {
                use BodyShape::{Empty, Mesh, Probe};
                let taken = self.taken.get(&body);
                let Some(taken) = taken.filter(|it| !matches!(it.body.shape, Empty | Mesh | Probe))
                else {
                    return Ok(None);
                };
                (taken.handle, Some(taken.body.desc().initial_state()))
            }
            End::Link { model, link } => {
                let instance = &self.mechanisms.models[&model];
                let given = instance.given_states().map(|states| states[link].clone());
                (instance.links[link], given)
            }
        };
        if self.changes.awaits_step(handle) {
            return Ok(None);
        }
        Ok(self
            .solver
            .read(handle)?
            .or(given)
            .map(|state| (handle, state)))
    }

    /// Its frames meet: at the origin of one end, or half way between two.
    pub(super) fn add_constraint(
        &mut self,
        constraint: u32,
        kind: Coupling,
        first: End,
        second: Option<End>,
    ) -> Outcome {
        let ends = [first]
            .into_iter()
            .chain(second)
            .map(|end| self.locate(end));
        let Some(ends) = ends.collect::<Outcome<Option<Vec<_>>>>()? else {
            return Ok(());
        };
        let (near, far) = (&ends[0].1, &ends[ends.len() - 1].1);
        let is_fast = |it: &BodyState| it.linear_velocity.length() > FASTEST_END;
        if near.pose.position.distance(far.pose.position) > LONGEST_REACH
            || is_fast(near)
            || is_fast(far)
        {
            return Ok(());
        }
        let place = Pose::new(
            near.pose.position.midpoint(far.pose.position),
            DQuat::IDENTITY,
        );
        let frame = |state: &BodyState| {
            Pose::new(state.pose.position, state.pose.rotation.normalize()).inverse() * place
        };
        let kind = match kind {
            Coupling::Weld => ConstraintKind::Weld,
            Coupling::Ball => ConstraintKind::Ball,
            Coupling::Hinge => ConstraintKind::Hinge,
        };
        let other = ends.get(1);
        let other_frame = other.map_or(place, |(_, state)| frame(state));
        let desc = ConstraintDesc::new(
            kind,
            ends[0].0,
            frame(near),
            other.map(|it| it.0),
            other_frame,
        );
        let handle = self.solver.add_constraint(&desc)?;
        self.changes.note_membership();

        let mechanisms = &mut self.mechanisms;
        if mechanisms
            .constraints
            .values()
            .any(|it| it.handle == handle)
        {
            let observed = format!("handle {}, which a live constraint has", handle.0);
            let expected = "a constraint handle that is not in use";
            return Err(Failure::new("CONSTRAINT-1", "", expected, observed).into());
        }
        let ends = Vec::from_iter(ends.iter().map(|(handle, _)| *handle));
        ends.iter().for_each(|end| mechanisms.unpin(*end));
        if matches!((first, second), (End::Body { .. }, None)) && !mechanisms.holds(ends[0]) {
            let pin = Pin {
                place: place.position,
                is_freed: false,
                seconds: 0.0,
            };
            mechanisms.pins.insert(ends[0], pin);
        }
        mechanisms
            .constraints
            .insert(constraint, Held { handle, ends });
        Ok(())
    }

    /// Does nothing for a constraint that was left out, or has ended with one of its bodies.
    pub(super) fn remove_constraint(&mut self, constraint: u32) -> Outcome {
        let Some(held) = self.mechanisms.constraints.remove(&constraint) else {
            return Ok(());
        };
        // A body that has not been stopped yet may fly back through its place.
        let pins = &mut self.mechanisms.pins;
        if let Some(pin) = pins
            .remove(&held.ends[0])
            .filter(|pin| pin.seconds >= SETTLING)
        {
            let freed = Pin {
                is_freed: true,
                seconds: 0.0,
                ..pin
            };
            pins.insert(held.ends[0], freed);
        }
        self.changes.note_membership();
        self.solver.remove_constraint(held.handle)
    }

    pub(super) fn forget_constraints_on(&mut self, body: BodyHandle) {
        self.mechanisms.unpin(body);
        let constraints = &mut self.mechanisms.constraints;
        constraints.retain(|_, held| !held.ends.contains(&body));
    }
}
