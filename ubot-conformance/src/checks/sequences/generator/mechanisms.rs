//! Mixes the calls of `models` and `constraints` into a sequence.

use std::collections::{BTreeMap, BTreeSet};

use super::{LANES, tidy};
use crate::checks::sequences::legality::MOST_MODELS;
use crate::checks::sequences::sequence::{
    Call, Coupling, End, JointDrive, ModelShape, Sequence, Triple,
};
use crate::checks::sequences::specimens::JOINTS;
use crate::random::Random;

/// Short enough for joints to be judged, in seconds.
const STEP: f64 = 0.004;

/// Which calls to add.
#[derive(Clone, Copy)]
pub(in crate::checks::sequences) struct Mechanics {
    pub(in crate::checks::sequences) has_models: bool,
    pub(in crate::checks::sequences) has_constraints: bool,
}

pub(in crate::checks::sequences) fn with_mechanisms(
    mut sequence: Sequence,
    mechanics: Mechanics,
    seed: u64,
) -> Sequence {
    let mut random = Random::new(seed.rotate_left(32) ^ 0x6d65);
    let mut mixer = Mixer {
        has_arms: random.one_in(2),
        random,
        calls: Vec::new(),
        bodies: BTreeSet::new(),
        models: BTreeMap::new(),
        constraints: BTreeMap::new(),
        added: [0; 2],
    };
    for call in std::mem::take(&mut sequence.calls) {
        // A restore right after a run has to find its snapshot valid.
        let may_follow = !matches!(call, Call::Save { .. });
        let added = match &call {
            Call::AddBody(body) => Some(End::Body { body: body.body }),
            _ => None,
        };
        mixer.follow(call);
        // An engine that defers additions has no body yet to attach this to.
        if let Some(end) = added.filter(|_| mechanics.has_constraints && mixer.random.one_in(4)) {
            mixer.add_constraint(end, None);
        }
        while may_follow && mixer.random.below(5) < 2 {
            let is_constraint = !mechanics.has_models || mixer.random.one_in(2);
            match mechanics.has_constraints && is_constraint {
                true => mixer.constraint_call(),
                false => mixer.model_call(),
            }
        }
    }
    mixer.calls.push(Call::Run { seconds: 0.3 });
    mixer.calls.push(Call::Read { body: None });
    let reads = (1..=mixer.added[0]).map(|model| Call::ReadModel { model });
    mixer.calls.extend(reads);
    Sequence {
        step_seconds: Some(STEP),
        calls: mixer.calls,
        ..sequence
    }
}

struct Mixer {
    random: Random,
    /// An arm leaves the motion of all bodies open, so only some sequences have any.
    has_arms: bool,
    calls: Vec<Call>,
    /// The live ones.
    bodies: BTreeSet<u32>,
    models: BTreeMap<u32, Triple>,
    constraints: BTreeMap<u32, Vec<End>>,
    /// How many models and constraints there have been.
    added: [u32; 2],
}

impl Mixer {
    fn follow(&mut self, mut call: Call) {
        match &mut call {
            Call::AddBody(body) => _ = self.bodies.insert(body.body),
            Call::RemoveBody { body } => _ = self.bodies.remove(body),
            // To tear a constraint open is legal, but no rule says how an engine copes.
            Call::SetBodyState { body, .. }
                if self.is_held(|end| end == End::Body { body: *body }) =>
            {
                return;
            }
            // The step is short, so the runs are too. The longest still lets a body fall asleep.
            Call::Run { seconds } => {
                *seconds = tidy(*seconds * if *seconds > 3.0 { 0.3 } else { 0.2 })
            }
            _ => {}
        }
        self.calls.push(call);
    }

    fn is_held(&self, is_it: impl Fn(End) -> bool) -> bool {
        self.constraints.values().flatten().any(|end| is_it(*end))
    }

    fn any<T: Copy>(&mut self, choices: impl Iterator<Item = T>) -> Option<T> {
        let choices = Vec::from_iter(choices);
        (!choices.is_empty()).then(|| self.random.pick(&choices))
    }

    fn model_call(&mut self) {
        let live = self.any(self.models.clone().into_iter());
        let Some((model, at)) = live.filter(|_| self.models.len() > 2 || !self.random.one_in(5))
        else {
            return self.add_model();
        };
        let is_on_it = |end| matches!(end, End::Link { model: it, .. } if it == model);
        let call = match self.random.below(10) {
            0 => {
                self.models.remove(&model);
                Call::RemoveModel { model }
            }
            1..4 => Call::SetDrives {
                model,
                drives: [(); JOINTS].map(|()| self.drive()),
            },
            4..6 if !self.is_held(is_on_it) => Call::SetModelState {
                model,
                at: [at[0], at[1], tidy(at[2] + self.random.pick(&[0.0, 0.5]))],
                positions: [1.2, 0.25].map(|most| tidy(self.random.between(-most, most))),
                velocities: [(); JOINTS].map(|()| self.random.pick(&[0.0, 0.0, 1.5, -1.0])),
            },
            _ => Call::ReadModel {
                model: 1 + self.random.below(self.added[0] as usize) as u32,
            },
        };
        self.calls.push(call);
    }

    fn drive(&mut self) -> JointDrive {
        match self.random.below(4) {
            0 => JointDrive::None,
            1 => JointDrive::Velocity(self.random.pick(&[-2.0, 1.0])),
            _ => JointDrive::Position(self.random.pick(&[-1.0, 0.2, 1.3])),
        }
    }

    fn add_model(&mut self) {
        if self.added[0] as usize == MOST_MODELS {
            return;
        }
        self.added[0] += 1;
        let is_arm = self.has_arms && !self.random.one_in(3);
        // Beside the bodies of a lane and above its floor, and not where another model is.
        let is_free = |place: &Triple| self.models.values().all(|it| it[..2] != place[..2]);
        let places = LANES.map(|[x, y]| [tidy(x + 0.8), y, 1.0]).into_iter();
        let places = Vec::from_iter(places.filter(is_free));
        let (model, at) = (self.added[0], self.random.pick(&places));
        self.models.insert(model, at);
        self.calls.push(Call::AddModel {
            model,
            shape: if is_arm {
                ModelShape::Arm
            } else {
                ModelShape::Discs
            },
            floating: self.random.one_in(if is_arm { 2 } else { 5 }),
            at,
        });
    }

    fn any_end(&mut self) -> Option<End> {
        let link = 1 + self.random.below(JOINTS);
        let bodies = self.bodies.iter().map(|&body| End::Body { body });
        let links = self.models.keys().map(|&model| End::Link { model, link });
        self.any(Vec::from_iter(bodies.chain(links)).into_iter())
    }

    fn constraint_call(&mut self) {
        let live = self.any(self.constraints.clone().into_keys());
        if let Some(constraint) = live.filter(|_| self.random.one_in(2)) {
            self.constraints.remove(&constraint);
            return self.calls.push(Call::RemoveConstraint { constraint });
        }
        let Some(first) = self.any_end() else {
            return;
        };
        let second = self
            .any_end()
            .filter(|it| *it != first && self.random.one_in(2));
        self.add_constraint(first, second);
    }

    fn add_constraint(&mut self, first: End, second: Option<End>) {
        self.added[1] += 1;
        let constraint = self.added[1];
        let ends = [first].into_iter().chain(second).collect();
        self.constraints.insert(constraint, ends);
        self.calls.push(Call::AddConstraint {
            constraint,
            kind: self
                .random
                .pick(&[Coupling::Weld, Coupling::Ball, Coupling::Hinge]),
            first,
            second,
        });
    }
}
