//! `models` among the other extensions: EXT-1 to EXT-3, and the other rules applied to links.

mod inputs;
mod sensors;
mod snapshots;

use std::sync::Arc;

use ubot_physics_api::ext::{Drive, JointState, ModelDesc, ModelHandle, ModelState};
use ubot_physics_api::{BackendError, DVec3, Solver};

use super::extension::{Extension, Handles, IllegalCall, Targets};
use super::models::{self, specimens};
use crate::checks::Check;
use crate::contract::{Capability, Outcome};
use crate::lab::{Frames, GRAVITY, Lab};
use crate::subject::Subject;

pub(super) const EXTENSION: Extension = Extension {
    flag: Capability::Models,
    has_trait: |solver| solver.ext_models().is_some(),
    list: |checks| {
        models::list(checks);
        inputs::list(checks);
        sensors::list(checks);
        snapshots::list(checks);
    },
    exercise,
    only_reads: false,
    illegal_calls: ILLEGAL_CALLS,
};

/// A check of another extension's rule on links.
fn check(rule: &str, name: &str, scene: &str, body: fn(&Subject) -> Outcome) -> Check {
    Check::new(rule, format!("links::{name}"), scene, body).needing(&[Capability::Models])
}

fn link_lab(subject: &Subject) -> Outcome<Lab> {
    let mut lab = Lab::for_models(subject, GRAVITY)?;
    lab.set_frames(Frames::OneStep);
    Ok(lab)
}

/// Two discs with no shapes, which can touch nothing.
fn two_discs() -> ModelDesc {
    specimens::fixed(specimens::discs(2))
}

/// Adds a model, drives it, sets its state and removes it, over twelve rounds.
fn exercise(lab: &mut Lab, targets: &mut Targets) -> Outcome<String> {
    let model = match targets.model.take() {
        Some(model) if targets.round % 12 == 3 => {
            return lab.remove_model(&model).map(|()| String::new());
        }
        Some(model) => model,
        None => lab.add_model(&two_discs())?,
    };
    let effort = lab.gentle_spin(DVec3::Z).z / (1.0 + lab.step);
    lab.set_drives(&model, &[effort, -effort].map(Drive::from_effort))?;
    if targets.round % 4 == 2 {
        lab.set_model_state(&model, &two_discs().state.with_positions([0.3, -0.2]))?;
    }
    let has_states = lab.call(|solver| solver.has_joint_states(model.handle, 2))?;
    targets.model = Some(model);
    Ok(has_states.to_string())
}

type Answer = Option<Result<(), BackendError>>;

fn unknown(handles: Handles) -> ModelHandle {
    ModelHandle(handles.unknown.0.max(5000))
}

fn add(solver: &mut dyn Solver, spoil: fn(&mut ModelDesc)) -> Answer {
    let mut desc = two_discs();
    spoil(&mut desc);
    Some(solver.ext_models()?.add_model(&desc).map(drop))
}

fn drive(solver: &mut dyn Solver, model: ModelHandle, last: &[Drive]) -> Answer {
    Some(
        solver
            .ext_models()?
            .set_drives(model, &[&[Drive::from_effort(50.0)][..], last].concat()),
    )
}

/// Sets a state that differs from the model's, after `spoil` has changed it.
fn place(solver: &mut dyn Solver, model: ModelHandle, spoil: fn(&mut ModelState)) -> Answer {
    let mut state = two_discs()
        .state
        .with_positions([1.0, 2.0])
        .with_velocities([3.0, 4.0]);
    spoil(&mut state);
    Some(solver.ext_models()?.set_model_state(model, &state))
}

fn read(solver: &mut dyn Solver, model: ModelHandle, joints: usize) -> Answer {
    solver
        .ext_models()?
        .joint_states(model, &mut vec![JointState::default(); joints]);
    Some(Ok(()))
}

const ILLEGAL_CALLS: &[IllegalCall] = &[
    ("a model whose joint has a later parent", |solver, _| {
        add(solver, |it| {
            Arc::make_mut(&mut it.model).joints[0].parent = 7
        })
    }),
    ("a model with an axis of zero", |solver, _| {
        add(solver, |it| {
            Arc::make_mut(&mut it.model).joints[1].axis = DVec3::ZERO
        })
    }),
    ("a model with a mass of NaN", |solver, _| {
        add(solver, |it| {
            Arc::make_mut(&mut it.model).links[2].mass = f64::NAN
        })
    }),
    ("a model with too few positions", |solver, _| {
        add(solver, |it| it.state.positions.clear())
    }),
    ("an unknown model to remove", |solver, it| {
        Some(solver.ext_models()?.remove_model(unknown(it)))
    }),
    ("too few drives", |solver, it| drive(solver, it.model, &[])),
    ("too many drives", |solver, it| {
        drive(solver, it.model, &[Drive::new(); 4])
    }),
    ("a drive of NaN", |solver, it| {
        drive(solver, it.model, &[Drive::from_effort(f64::NAN)])
    }),
    ("a negative stiffness", |solver, it| {
        drive(solver, it.model, &[Drive::new().with_stiffness(-5.0)])
    }),
    ("drives for an unknown model", |solver, it| {
        drive(solver, unknown(it), &[Drive::new()])
    }),
    ("a state with too few velocities", |solver, it| {
        place(solver, it.model, |state| state.velocities.truncate(1))
    }),
    ("a joint position of NaN", |solver, it| {
        place(solver, it.model, |state| state.positions[1] = f64::NAN)
    }),
    ("a state for an unknown model", |solver, it| {
        place(solver, unknown(it), |_| {})
    }),
    ("too few slots for joint states", |solver, it| {
        read(solver, it.model, 1)
    }),
    ("the joint states of an unknown model", |solver, it| {
        read(solver, unknown(it), 2)
    }),
];
