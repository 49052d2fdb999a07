//! Whether a host may send a sequence. A backend is never blamed for one that it may not.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::sequence::{
    Body, BodyShape, Call, End, Floor, FloorId, FloorKind, FloorShape, JointDrive,
    MOST_STEPS_PER_CALL, Sequence, Update,
};
use super::specimens::JOINTS;

// Generated sequences stay well below each limit. The model compares every pair of bodies
// at every step, so the limits also bound the time that a replay takes.
const MOST_CALLS: usize = 2_000;
const MOST_STEPS: u32 = 200_000;
/// Also the number of plain bodies that CALL-7 obliges a solver to take.
pub(super) const MOST_BODIES: usize = 64;
const MOST_FLOORS: usize = 64;
const MOST_SNAPSHOTS: usize = 64;
pub(super) const MOST_MODELS: usize = 16;
const MOST_CONSTRAINTS: usize = 256;

/// In radians, metres, and each per second.
const LARGEST_JOINT_VALUE: f64 = 10.0;

/// In metres. Further out, `f32` engines are too coarse to be judged.
const FURTHEST: f64 = 100.0;
/// In m/s, m/s², rad/s and N.
const FASTEST: f64 = 100.0;
/// In seconds. After the most calls of this length, `f64` still resolves the smallest step.
const LONGEST_IDLE: f64 = 1e7;

type Verdict = Result<(), String>;

impl Sequence {
    /// Names the first thing that is not legal, or lies past a limit.
    pub(crate) fn check(&self) -> Verdict {
        if self.calls.len() > MOST_CALLS {
            let count = self.calls.len();
            return Err(format!(
                "it has {count} calls, and the limit is {MOST_CALLS}"
            ));
        }
        each_within("gravity", self.gravity, FASTEST)?;
        if let Some(step) = self.step_seconds {
            within("step_seconds", step, 0.0001..=100.0)?;
        }
        let mut ledger = Ledger::default();
        for (number, call) in (1..).zip(&self.calls) {
            let entered = ledger.enter(call);
            entered.map_err(|reason| format!("call {number}: {reason}"))?;
        }
        Ok(())
    }

    /// Drops the calls, and the parts of updates, that rest on something which was taken out.
    pub(crate) fn repaired(mut self) -> Self {
        let mut ledger = Ledger::default();
        self.calls.retain_mut(|call| match call {
            Call::UpdateScene(update) => {
                update.removed.retain(|&id| ledger.remove_floor(id).is_ok());
                update.added.retain(|floor| ledger.add_floor(floor).is_ok());
                update.moved.retain(|to| ledger.move_floor(to.id).is_ok());
                true
            }
            call => ledger.enter(call).is_ok(),
        });
        self
    }
}

/// What the calls so far have made.
#[derive(Default)]
struct Ledger {
    steps: u32,
    /// Whether each body that was ever added is still there.
    bodies: BTreeMap<u32, bool>,
    /// The floor that each id stands for. An id never changes its meaning.
    exports: BTreeMap<FloorId, Floor>,
    scene: BTreeSet<FloorId>,
    snapshots: BTreeSet<u32>,
    /// Like `bodies`.
    models: BTreeMap<u32, bool>,
    constraints: BTreeMap<u32, bool>,
}

impl Ledger {
    fn enter(&mut self, call: &Call) -> Verdict {
        let step_counts = 1.0..=f64::from(MOST_STEPS_PER_CALL);
        match call {
            Call::AddBody(body) => self.add_body(body),
            Call::RemoveBody { body } => remove(&mut self.bodies, "body", *body),
            Call::Step { count } => within("count", f64::from(*count), step_counts),
            Call::Run { seconds } => within("seconds", *seconds, 0.0001..=100.0),
            Call::Idle { seconds } => within("seconds", *seconds, 0.0..=LONGEST_IDLE),
            Call::Read { body: Some(body) } if !self.bodies.contains_key(body) => {
                Err(format!("body {body} has not been added"))
            }
            Call::Read { .. } | Call::ReadHandle { .. } => Ok(()),
            Call::UpdateScene(update) => self.update(update),
            Call::SetWrench { body, force } => self
                .expect_live(*body)
                .and(each_within("force", *force, FASTEST)),
            Call::SetBodyState { body, at, velocity } => self
                .expect_live(*body)
                .and(each_within("at", *at, FURTHEST))
                .and(each_within("velocity", *velocity, FASTEST)),
            Call::CastRay { body } => self.expect_live(*body),
            Call::Contacts => Ok(()),
            Call::SetPairCollides { floor, .. } if !self.scene.contains(floor) => {
                Err(format!("id {floor} is not in the scene"))
            }
            Call::SetPairCollides { body, .. } => self.expect_live(*body),
            Call::Save { snapshot } => self.save(*snapshot),
            Call::Restore { snapshot } if !self.snapshots.contains(snapshot) => {
                Err(format!("snapshot {snapshot} has not been saved"))
            }
            Call::Restore { .. } => Ok(()),
            Call::AddModel { model, at, .. } => each_within("at", *at, FURTHEST)
                .and_then(|()| add(&mut self.models, "model", *model, MOST_MODELS)),
            Call::RemoveModel { model } => remove(&mut self.models, "model", *model),
            Call::SetDrives { model, drives } => {
                let targets = drives.map(|drive| match drive {
                    JointDrive::None => 0.0,
                    JointDrive::Position(target) | JointDrive::Velocity(target) => target,
                });
                expect_live(&self.models, "model", *model).and(each_within(
                    "drives",
                    targets,
                    LARGEST_JOINT_VALUE,
                ))
            }
            Call::SetModelState {
                model,
                at,
                positions,
                velocities,
            } => expect_live(&self.models, "model", *model)
                .and(each_within("at", *at, FURTHEST))
                .and(each_within("positions", *positions, LARGEST_JOINT_VALUE))
                .and(each_within("velocities", *velocities, LARGEST_JOINT_VALUE)),
            Call::ReadModel { model } if !self.models.contains_key(model) => {
                Err(format!("model {model} has not been added"))
            }
            Call::ReadModel { .. } => Ok(()),
            Call::AddConstraint {
                constraint,
                first,
                second,
                ..
            } => self.add_constraint(*constraint, *first, *second),
            Call::RemoveConstraint { constraint } => {
                remove(&mut self.constraints, "constraint", *constraint)
            }
        }?;
        self.steps += call.most_steps();
        if self.steps > MOST_STEPS {
            return Err(format!(
                "the limit is {MOST_STEPS} steps in all, where a run counts as {MOST_STEPS_PER_CALL}"
            ));
        }
        Ok(())
    }

    fn add_body(&mut self, body: &Body) -> Verdict {
        each_within("at", body.at, FURTHEST)?;
        within("yaw", body.yaw, -7.0..=7.0)?;
        each_within("velocity", body.velocity, FASTEST)?;
        each_within("spin", body.spin, FASTEST)?;
        if body.shape == BodyShape::Probe && [body.velocity, body.spin] != [[0.0; 3]; 2] {
            return Err("a probe has its own motion: leave out velocity and spin".to_owned());
        }
        add(&mut self.bodies, "body", body.body, MOST_BODIES)
    }

    fn add_constraint(&mut self, constraint: u32, first: End, second: Option<End>) -> Verdict {
        if second == Some(first) {
            return Err("a constraint joins two different bodies".to_owned());
        }
        for end in [first].into_iter().chain(second) {
            match end {
                End::Body { body } => self.expect_live(body),
                End::Link { model, link } => expect_live(&self.models, "model", model).and(within(
                    "link",
                    link as f64,
                    0.0..=JOINTS as f64,
                )),
            }?;
        }
        add(
            &mut self.constraints,
            "constraint",
            constraint,
            MOST_CONSTRAINTS,
        )
    }

    fn save(&mut self, snapshot: u32) -> Verdict {
        if self.snapshots.len() == MOST_SNAPSHOTS && !self.snapshots.contains(&snapshot) {
            return Err(format!("the limit is {MOST_SNAPSHOTS} snapshots at a time"));
        }
        self.snapshots.insert(snapshot);
        Ok(())
    }

    fn expect_live(&self, body: u32) -> Verdict {
        expect_live(&self.bodies, "body", body)
    }

    fn update(&mut self, update: &Update) -> Verdict {
        let ahead = f64::from(update.steps_ahead);
        within("steps_ahead", ahead, 0.0..=f64::from(MOST_STEPS_PER_CALL))?;
        for &id in &update.removed {
            self.remove_floor(id)?;
        }
        for floor in &update.added {
            self.add_floor(floor)?;
        }
        let mut placed: BTreeSet<_> = update.added.iter().map(|floor| floor.id).collect();
        for moved in &update.moved {
            each_within("to", moved.to, FURTHEST)?;
            self.move_floor(moved.id)?;
            if !placed.insert(moved.id) {
                return Err(format!("id {} is given two poses", moved.id));
            }
        }
        Ok(())
    }

    fn remove_floor(&mut self, id: FloorId) -> Verdict {
        if !self.scene.remove(&id) {
            return Err(format!("id {id} is removed, but is not in the scene"));
        }
        Ok(())
    }

    fn add_floor(&mut self, floor: &Floor) -> Verdict {
        let Floor { id, component, .. } = floor;
        each_within("at", floor.at, FURTHEST)?;
        if (floor.kind, floor.shape) == (FloorKind::Kinematic, FloorShape::Mesh) {
            return Err(format!(
                "id {id} is a kinematic mesh, which no must rule covers"
            ));
        }
        if self.scene.contains(id) {
            return Err(format!("id {id} is added, but is in the scene already"));
        }
        if self
            .exports
            .get(id)
            .is_some_and(|first| !is_same_export(first, floor))
        {
            return Err(format!(
                "id {id} comes back changed: it must keep its component, kind and shape, \
                 and its place if it is static"
            ));
        }
        let mut others = self.scene.iter();
        if let Some(other) = others.find(|other| self.exports[other].component == *component) {
            return Err(format!(
                "component {component} is still in the scene, as id {other}"
            ));
        }
        if self.scene.len() == MOST_FLOORS {
            return Err(format!("the limit is {MOST_FLOORS} scene bodies at a time"));
        }
        self.exports.insert(*id, floor.clone());
        self.scene.insert(*id);
        Ok(())
    }

    fn move_floor(&self, id: FloorId) -> Verdict {
        if !self.scene.contains(&id) {
            return Err(format!("id {id} is moved, but is not in the scene"));
        }
        if self.exports[&id].kind == FloorKind::Static {
            return Err(format!("id {id} is moved, but is static"));
        }
        Ok(())
    }
}

/// `known` says whether each `noun` that was ever added is still there.
fn add(known: &mut BTreeMap<u32, bool>, noun: &str, number: u32, most: usize) -> Verdict {
    if known.contains_key(&number) {
        return Err(format!("the number {number} is taken by an earlier {noun}"));
    }
    if known.len() == most {
        let plural = if noun == "body" {
            "bodies".to_owned()
        } else {
            format!("{noun}s")
        };
        return Err(format!("the limit is {most} {plural} in all"));
    }
    known.insert(number, true);
    Ok(())
}

fn remove(known: &mut BTreeMap<u32, bool>, noun: &str, number: u32) -> Verdict {
    expect_live(known, noun, number)?;
    known.insert(number, false);
    Ok(())
}

fn expect_live(known: &BTreeMap<u32, bool>, noun: &str, number: u32) -> Verdict {
    match known.get(&number) {
        Some(true) => Ok(()),
        Some(false) => Err(format!("{noun} {number} has been removed already")),
        None => Err(format!("{noun} {number} has not been added")),
    }
}

fn is_same_export(first: &Floor, again: &Floor) -> bool {
    (first.component, first.kind, first.shape) == (again.component, again.kind, again.shape)
        && (first.kind == FloorKind::Kinematic || first.at == again.at)
}

fn within(key: &str, value: f64, range: RangeInclusive<f64>) -> Verdict {
    if !range.contains(&value) {
        let (low, high) = range.into_inner();
        return Err(format!("`{key}` holds {value:?}, outside {low} to {high}"));
    }
    Ok(())
}

fn each_within<const N: usize>(key: &str, values: [f64; N], largest: f64) -> Verdict {
    let mut values = values.into_iter();
    values.try_for_each(|value| within(key, value, -largest..=largest))
}
