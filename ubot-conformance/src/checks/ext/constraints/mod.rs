//! `constraints`: CONSTRAINT-1 to CONSTRAINT-3.

mod collisions;
mod holding;
mod joint;
mod lifetime;
mod loops;

use ubot_physics_api::ext::{ConstraintDesc, ConstraintHandle, ConstraintKind};
use ubot_physics_api::{BackendError, DQuat, DVec3, Pose, Solver};

use super::extension::{Extension, Handles, IllegalCall, Targets};
use crate::contract::{Capability, Outcome};
use crate::lab::Lab;

pub(super) use self::joint::Joint;

pub(super) const EXTENSION: Extension = Extension {
    flag: Capability::Constraints,
    has_trait: |solver| solver.ext_constraints().is_some(),
    list: |checks| {
        holding::list(checks);
        collisions::list(checks);
        lifetime::list(checks);
        loops::list(checks);
    },
    exercise,
    only_reads: false,
    illegal_calls: ILLEGAL_CALLS,
};

/// Joins the last target to the world where it is, and frees it again two rounds later.
fn exercise(lab: &mut Lab, targets: &mut Targets) -> Outcome<String> {
    let Some(&body) = targets.bodies.last() else {
        return Ok(String::new());
    };
    // A constraint ends with its body.
    let live = targets
        .constraint
        .filter(|(_, body)| targets.bodies.contains(body));
    targets.constraint = match (live, targets.round % 3) {
        (Some((constraint, _)), 0) => lab.remove_constraint(constraint).map(|()| None)?,
        (None, 1 | 2) => {
            let kind = Joint::KINDS[targets.round / 3 % 3];
            let pose = lab.pose_in_world(body);
            let desc = ConstraintDesc::new(kind, lab.handle(body), Pose::IDENTITY, None, pose);
            Some((lab.add_constraint(&desc)?, body))
        }
        _ => live,
    };
    Ok(String::new())
}

/// Welds a body to a far place in the world, after `spoil` has changed the description.
fn weld(
    solver: &mut dyn Solver,
    handles: Handles,
    spoil: fn(&mut ConstraintDesc, Handles),
) -> Option<Result<(), BackendError>> {
    let far = Pose::from_position(DVec3::splat(9.0));
    let mut desc = ConstraintDesc::new(
        ConstraintKind::Weld,
        handles.live,
        Pose::IDENTITY,
        None,
        far,
    );
    spoil(&mut desc, handles);
    Some(solver.ext_constraints()?.add_constraint(&desc).map(drop))
}

const ILLEGAL_CALLS: &[IllegalCall] = &[
    ("an unknown handle as `body`", |solver, it| {
        weld(solver, it, |desc, it| desc.body = it.unknown)
    }),
    ("an unknown handle as `other`", |solver, it| {
        weld(solver, it, |desc, it| desc.other = Some(it.unknown))
    }),
    ("a body joined to itself", |solver, it| {
        weld(solver, it, |desc, it| desc.other = Some(it.live))
    }),
    ("a frame at NaN", |solver, it| {
        weld(solver, it, |desc, _| desc.frame.position = DVec3::NAN)
    }),
    ("a frame with a quaternion of zero", |solver, it| {
        weld(solver, it, |desc, _| {
            desc.other_frame.rotation = DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)
        })
    }),
    ("an unknown constraint to remove", |solver, it| {
        Some(
            solver
                .ext_constraints()?
                .remove_constraint(ConstraintHandle(it.unknown.0.max(5000))),
        )
    }),
];
