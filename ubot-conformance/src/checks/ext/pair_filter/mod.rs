//! `pair_filter`: FILTER-1.

mod lifetime;
mod switching;
mod trapdoor;

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{BackendError, BodyHandle, Solver};

use super::extension::{Extension, IllegalCall, Targets};
use crate::contract::{Capability, Outcome};
use crate::lab::Lab;

pub(super) const EXTENSION: Extension = Extension {
    flag: Capability::PairFilter,
    has_trait: |solver| solver.ext_pair_filter().is_some(),
    list: |checks| {
        switching::list(checks);
        lifetime::list(checks);
    },
    exercise,
    only_reads: false,
    illegal_calls: ILLEGAL_CALLS,
};

/// Switches the first target's pairs with the others, mostly off.
fn exercise(lab: &mut Lab, targets: &mut Targets) -> Outcome<String> {
    if let Some((&body, others)) = targets.bodies.split_first() {
        let own = others.iter().map(|other| lab.body_ref(*other));
        let others: Vec<BodyRef> = own.chain(targets.scene.map(BodyRef::Scene)).collect();
        for other in others {
            lab.set_pair_collides(body, other, targets.round % 3 == 2)?;
        }
    }
    Ok(String::new())
}

fn switch_off(
    solver: &mut dyn Solver,
    body: BodyHandle,
    other: BodyRef,
) -> Option<Result<(), BackendError>> {
    Some(
        solver
            .ext_pair_filter()?
            .set_pair_collides(body, other, false),
    )
}

const ILLEGAL_CALLS: &[IllegalCall] = &[
    ("a body paired with itself", |solver, it| {
        switch_off(solver, it.live, it.live.into())
    }),
    ("an unknown handle as `body`", |solver, it| {
        switch_off(solver, it.unknown, it.live.into())
    }),
    ("an unknown handle as `other`", |solver, it| {
        switch_off(solver, it.live, it.unknown.into())
    }),
    ("an unknown scene id", |solver, it| {
        switch_off(solver, it.live, it.unknown_scene.into())
    }),
];
