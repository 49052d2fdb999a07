//! Shrinks a failing sequence until every call, and every detail of a call, is needed.

use std::collections::BTreeMap;

use crate::checks::sequences::sequence::{
    Body, BodyShape, Call, Coupling, EARTH_GRAVITY, End, Floor, FloorKind, FloorShape, JointDrive,
    ModelShape, Sequence, Update,
};

/// Further than the generator's lanes reach, in metres.
const ASIDE: f64 = 12.0;

/// Returns a sequence for which `fails` holds, as it does for `sequence`. `fails` sees only legal
/// sequences, and can end the search early by returning false from then on.
pub(crate) fn shrink(sequence: Sequence, fails: impl FnMut(&Sequence) -> bool) -> Sequence {
    let mut search = Search {
        best: sequence,
        fails,
    };
    loop {
        let before = search.best.clone();
        search.drop_calls();
        search.join_steps();
        search.simplify_calls();
        search.simplify_whole();
        if search.best == before {
            return before;
        }
    }
}

struct Search<F> {
    best: Sequence,
    fails: F,
}

impl<F: FnMut(&Sequence) -> bool> Search<F> {
    /// Keeps the edit if the sequence still fails.
    fn attempt(&mut self, edit: impl FnOnce(&mut Sequence)) -> bool {
        let mut candidate = self.best.clone();
        edit(&mut candidate);
        let candidate = candidate.repaired();
        let is_better =
            candidate != self.best && candidate.check().is_ok() && (self.fails)(&candidate);
        if is_better {
            self.best = candidate;
        }
        is_better
    }

    /// Long stretches first, and from the end, as nothing after the fault can matter.
    fn drop_calls(&mut self) {
        let mut length = self.best.calls.len().next_power_of_two();
        while length > 0 {
            let mut end = self.best.calls.len();
            while end > 0 {
                let start = end.saturating_sub(length);
                self.attempt(|sequence| drop(sequence.calls.drain(start..end)));
                end = start.min(self.best.calls.len());
            }
            length /= 2;
        }
    }

    fn join_steps(&mut self) {
        for second in (1..self.best.calls.len()).rev() {
            let joined = match self.best.calls.get(second - 1..=second) {
                Some([Call::Step { count: one }, Call::Step { count: other }]) => {
                    Call::Step { count: one + other }
                }
                Some([Call::Run { seconds: one }, Call::Run { seconds: other }]) => {
                    run(one + other)
                }
                Some(
                    [Call::Run { seconds }, Call::Step { .. }]
                    | [Call::Step { .. }, Call::Run { seconds }],
                ) => run(seconds + 0.1),
                _ => continue,
            };
            self.attempt(|sequence| drop(sequence.calls.splice(second - 1..=second, [joined])));
        }
    }

    fn simplify_calls(&mut self) {
        let mut index = 0;
        while let Some(call) = self.best.calls.get(index) {
            let mut simpler = simpler_calls(call, &self.best).into_iter();
            if !simpler.any(|call| self.attempt(|sequence| sequence.calls[index] = call)) {
                index += 1;
            }
        }
    }

    fn simplify_whole(&mut self) {
        self.attempt(|sequence| sequence.gravity = EARTH_GRAVITY);
        if !self.best.has_joints() {
            self.attempt(|sequence| sequence.step_seconds = None);
        }
        // An id always names the same shapes, so it has to change wherever it is added.
        let ids: Vec<_> = self.best.floors().map(|floor| floor.id).collect();
        for id in ids {
            let changes: [fn(&mut Floor); 2] = [
                |floor| floor.shape = FloorShape::Box,
                |floor| floor.kind = FloorKind::Static,
            ];
            for change in changes {
                self.attempt(|sequence| {
                    floors_mut(sequence)
                        .filter(|floor| floor.id == id)
                        .for_each(change)
                });
            }
        }
        self.attempt(renumber_bodies);
        self.attempt(renumber_floors);
        self.attempt(renumber_mechanisms);
    }
}

fn simpler_calls(call: &Call, sequence: &Sequence) -> Vec<Call> {
    match call {
        Call::AddBody(body) => simpler_bodies(body, sequence)
            .into_iter()
            .map(Call::AddBody)
            .collect(),
        Call::Step { count } => [1, count / 2, count - 1]
            .map(|count| Call::Step { count })
            .into(),
        Call::Run { seconds } => {
            let shorter = [0.25, 0.5, 0.75].map(|share| run(seconds * share));
            [Call::Step { count: 1 }, Call::Step { count: 4 }]
                .into_iter()
                .chain(shorter)
                .collect()
        }
        Call::Idle { seconds } => vec![Call::Idle {
            seconds: seconds.min(1.0),
        }],
        Call::Read { body: None } => {
            // The latest first, as an earlier body's handle may have passed to it.
            let bodies = sequence.bodies().rev().map(|body| Some(body.body));
            bodies.map(|body| Call::Read { body }).collect()
        }
        Call::UpdateScene(update) => simpler_updates(update)
            .into_iter()
            .map(Call::UpdateScene)
            .collect(),
        &Call::SetBodyState { body, at, .. } => vec![Call::SetBodyState {
            body,
            at,
            velocity: [0.0; 3],
        }],
        &Call::AddModel {
            model,
            shape,
            floating,
            at,
        } => [(ModelShape::Discs, floating), (shape, false)]
            .map(|(shape, floating)| Call::AddModel {
                model,
                shape,
                floating,
                at,
            })
            .into(),
        &Call::SetDrives {
            model,
            drives: [first, second],
        } => [[JointDrive::None, second], [first, JointDrive::None]]
            .map(|drives| Call::SetDrives { model, drives })
            .into(),
        &Call::SetModelState {
            model,
            at,
            positions,
            velocities,
        } => [([0.0; 2], velocities), (positions, [0.0; 2])]
            .map(|(positions, velocities)| Call::SetModelState {
                model,
                at,
                positions,
                velocities,
            })
            .into(),
        &Call::AddConstraint {
            constraint,
            kind,
            first,
            second,
        } => [(Coupling::Ball, second), (kind, None)]
            .map(|(kind, second)| Call::AddConstraint {
                constraint,
                kind,
                first,
                second,
            })
            .into(),
        _ => Vec::new(),
    }
}

fn simpler_bodies(body: &Body, sequence: &Sequence) -> [Body; 5] {
    let mut simpler = [(); 5].map(|()| body.clone());
    if body.shape != BodyShape::Probe {
        simpler[0].shape = BodyShape::Ball;
    }
    simpler[1].velocity = [0.0; 3];
    simpler[2].spin = [0.0; 3];
    simpler[3].yaw = 0.0;
    // What was in a body's place is a suspect, so share a place only if the fault needs it.
    let others = sequence.bodies().filter(|other| other.body < body.body);
    let mut places = others
        .map(|other| other.at)
        .chain(sequence.floors().map(|floor| floor.at));
    if places.any(|place| place[..2] == body.at[..2]) {
        simpler[4].at[1] += ASIDE;
    }
    simpler
}

fn simpler_updates(update: &Update) -> Vec<Update> {
    let mut simpler = Vec::new();
    let mut offer = |edit: &dyn Fn(&mut Update)| {
        simpler.push(update.clone());
        simpler.last_mut().map(edit);
    };
    for index in 0..update.removed.len() {
        offer(&|update| _ = update.removed.remove(index));
    }
    for index in 0..update.added.len() {
        offer(&|update| _ = update.added.remove(index));
    }
    for index in 0..update.moved.len() {
        offer(&|update| _ = update.moved.remove(index));
    }
    offer(&|update| update.steps_ahead = 0);
    simpler
}

/// In whole hundredths of a second.
fn run(seconds: f64) -> Call {
    Call::Run {
        seconds: (seconds * 100.0).round() / 100.0,
    }
}

fn floors_mut(sequence: &mut Sequence) -> impl Iterator<Item = &mut Floor> {
    sequence.calls.iter_mut().flat_map(|call| match call {
        Call::UpdateScene(update) => update.added.iter_mut(),
        _ => [].iter_mut(),
    })
}

/// Numbers things from 1, in the order of their first mention.
#[derive(Default)]
struct Numbering<T>(BTreeMap<T, T>);

impl<T: Copy + Ord + From<u16>> Numbering<T> {
    fn renumber(&mut self, name: &mut T) {
        let next = T::from(self.0.len() as u16 + 1);
        *name = *self.0.entry(*name).or_insert(next);
    }
}

fn renumber_bodies(sequence: &mut Sequence) {
    let mut numbers = Numbering::default();
    for call in &mut sequence.calls {
        if let Call::AddBody(Body { body, .. })
        | Call::RemoveBody { body }
        | Call::SetWrench { body, .. }
        | Call::SetBodyState { body, .. }
        | Call::CastRay { body }
        | Call::SetPairCollides { body, .. }
        | Call::Read { body: Some(body) } = call
        {
            numbers.renumber(body);
        }
        for end in ends_mut(call) {
            if let End::Body { body } = end {
                numbers.renumber(body);
            }
        }
    }
}

fn ends_mut(call: &mut Call) -> Vec<&mut End> {
    match call {
        Call::AddConstraint { first, second, .. } => [first].into_iter().chain(second).collect(),
        _ => Vec::new(),
    }
}

fn renumber_mechanisms(sequence: &mut Sequence) {
    let (mut models, mut constraints) = (Numbering::default(), Numbering::default());
    for call in &mut sequence.calls {
        match call {
            Call::AddModel { model, .. }
            | Call::RemoveModel { model }
            | Call::SetDrives { model, .. }
            | Call::SetModelState { model, .. }
            | Call::ReadModel { model } => models.renumber(model),
            Call::AddConstraint { constraint, .. } | Call::RemoveConstraint { constraint } => {
                constraints.renumber(constraint);
            }
            _ => {}
        }
        for end in ends_mut(call) {
            if let End::Link { model, .. } = end {
                models.renumber(model);
            }
        }
    }
}

fn renumber_floors(sequence: &mut Sequence) {
    let (mut ids, mut components) = (Numbering::default(), Numbering::default());
    for call in &mut sequence.calls {
        if let Call::SetPairCollides { floor, .. } = call {
            ids.renumber(floor);
        }
        if let Call::UpdateScene(update) = call {
            update.removed.iter_mut().for_each(|id| ids.renumber(id));
            for floor in &mut update.added {
                ids.renumber(&mut floor.id);
                components.renumber(&mut floor.component);
            }
            update
                .moved
                .iter_mut()
                .for_each(|moved| ids.renumber(&mut moved.id));
        }
    }
}
