//! `body_inputs`: INPUT-1 to INPUT-3.

mod history;
mod set_state;
mod state_mistakes;
mod teleports;
mod trial;
mod waking;
mod wrench_mistakes;
mod wrenches;

use ubot_physics_api::ext::Wrench;
use ubot_physics_api::{BackendError, BodyHandle, BodyState, DQuat, DVec3, Pose, Solver};

use super::extension::{Extension, IllegalCall, Targets};
use super::fixtures::at_rest;
use crate::contract::{Capability, Outcome};
use crate::lab::Lab;

pub(super) const EXTENSION: Extension = Extension {
    flag: Capability::BodyInputs,
    has_trait: |solver| solver.ext_body_inputs().is_some(),
    list: |checks| {
        wrenches::list(checks);
        waking::list(checks);
        set_state::list(checks);
        teleports::list(checks);
        history::list(checks);
    },
    exercise,
    only_reads: false,
    illegal_calls: ILLEGAL_CALLS,
};

/// Pushes each target gently, and now and then puts it back near its start.
fn exercise(lab: &mut Lab, targets: &mut Targets) -> Outcome<String> {
    let sign = if targets.round % 2 == 1 { 1.0 } else { -1.0 };
    for &body in &targets.bodies {
        let force = DVec3::new(0.6, -0.4, 1.0) * sign;
        let torque = DVec3::Z * 0.01 * sign * lab.gentle_spin(DVec3::Z).z;
        lab.set_wrench(body, Wrench::new(force, torque))?;
        if targets.round % 3 == 2 {
            let mut pose = lab.handed_over(body).pose;
            pose.position.z += 0.1;
            lab.set_body_state(body, &at_rest(pose))?;
        }
    }
    Ok(String::new())
}

type Answer = Option<Result<(), BackendError>>;

fn push(solver: &mut dyn Solver, body: BodyHandle, force: DVec3, torque: DVec3) -> Answer {
    Some(
        solver
            .ext_body_inputs()?
            .set_wrench(body, Wrench::new(force, torque)),
    )
}

/// Sets a state that differs from the body's in every part, after `spoil` has changed it.
fn place(solver: &mut dyn Solver, body: BodyHandle, spoil: fn(&mut BodyState)) -> Answer {
    let pose = Pose::new(DVec3::new(9.0, 8.0, 7.0), DQuat::from_rotation_z(1.0));
    let mut state = BodyState::new(pose, DVec3::Y, DVec3::Z);
    spoil(&mut state);
    Some(solver.ext_body_inputs()?.set_body_state(body, &state))
}

const SOME: DVec3 = DVec3::new(5.0, 3.0, -2.0);

const ILLEGAL_CALLS: &[IllegalCall] = &[
    ("a force of NaN", |solver, it| {
        push(solver, it.live, DVec3::NAN, SOME)
    }),
    ("an infinite force", |solver, it| {
        push(solver, it.live, SOME.with_y(f64::INFINITY), SOME)
    }),
    ("a torque of NaN", |solver, it| {
        push(solver, it.live, SOME, SOME.with_z(f64::NAN))
    }),
    ("an infinite torque", |solver, it| {
        push(solver, it.live, SOME, DVec3::NEG_INFINITY)
    }),
    ("a wrench for an unknown handle", |solver, it| {
        push(solver, it.unknown, SOME, SOME)
    }),
    ("a position of NaN", |solver, it| {
        place(solver, it.live, |state| state.pose.position.x = f64::NAN)
    }),
    ("a position 1e12 m away", |solver, it| {
        place(solver, it.live, |state| state.pose.position.y = 1e12)
    }),
    ("a quaternion of zero", |solver, it| {
        place(solver, it.live, |state| {
            state.pose.rotation = DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)
        })
    }),
    ("an infinite velocity", |solver, it| {
        place(solver, it.live, |state| {
            state.linear_velocity.z = f64::INFINITY
        })
    }),
    ("a spin of NaN", |solver, it| {
        place(solver, it.live, |state| state.angular_velocity.y = f64::NAN)
    }),
    ("a state for an unknown handle", |solver, it| {
        place(solver, it.unknown, |_| {})
    }),
];
