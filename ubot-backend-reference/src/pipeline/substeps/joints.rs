//! The springs and rows of a model's joints. Each acts on the joint's velocity v alone, so J = 1, or -1.
//!
//! ```text
//! drive      τ = clamp(effort + k_p (q* - q - h v) + k_d (v* - v), ±max_effort)
//! damping    τ = -b v
//! friction   v = 0, with |τ| ≤ f
//! limits     C = q - lower ≥ 0,  C = upper - q ≥ 0
//! mimic      C = q - multiplier q_leader - offset = 0,  J = [1, -multiplier]
//! ```
//!
//! v is the velocity after the kick, so no gain is too stiff (DRIVE-4). The cap is part of the same
//! solve as the contacts, so it also holds against them (DRIVE-3).
//!
//! Most joints are far from their limits. So a limit gets its row only when the joint is at it, or
//! when a solution without the row would pass it.

use ubot_physics_api::DVec3;

use super::{
    dofs::Model,
    member::Member,
    row::{AT_LIMIT, JointRow, Kind, Phase, Row},
};
use crate::{
    solver::scalar::{Bounded, Column, Problem, Spring},
    state::{Articulation, Joint},
};

/// Adds the rows that are needed whatever the solution is.
pub(super) fn add_rows(
    model: &Model,
    members: &[Member],
    problem: &mut Problem,
    rows: &mut Vec<Row>,
) {
    let Some(articulation) = model.articulation(members) else {
        return;
    };
    let joints = articulation.model.joints.iter().zip(&articulation.joints);
    for (index, (joint, state)) in joints.enumerate() {
        let mut add = |kind| rows.push(new_row(model, articulation, index, kind, problem));
        if joint.friction > 0.0 {
            add(JointRow::Friction);
        }
        if let Some([lower, upper]) = joint.range {
            if state.position - lower <= AT_LIMIT
                || state.warm_start[JointRow::LowerLimit as usize] > 0.0
            {
                add(JointRow::LowerLimit);
            }
            if upper - state.position <= AT_LIMIT
                || state.warm_start[JointRow::UpperLimit as usize] > 0.0
            {
                add(JointRow::UpperLimit);
            }
        }
        if joint.mimic.is_some() {
            add(JointRow::Mimic);
        }
    }
}

/// Adds a row for each limit that has none, and that the last solution of `phase` would pass.
pub(super) fn add_passed_limits(
    model: &Model,
    members: &[Member],
    phase: Phase,
    problem: &mut Problem,
    rows: &mut Vec<Row>,
) {
    let (Some(articulation), Phase::Opening(_) | Phase::Correction(_)) =
        (model.articulation(members), phase)
    else {
        return;
    };
    let travel = |state: &Joint| match phase {
        Phase::Opening(seconds) => (state.velocity + state.change) * seconds + state.correction,
        _ => state.change,
    };
    let joints = articulation.model.joints.iter().zip(&articulation.joints);
    for (index, (joint, state)) in joints.enumerate() {
        let end = state.position + travel(state);
        let kind = match joint.range {
            Some([lower, _]) if end < lower => JointRow::LowerLimit,
            Some([_, upper]) if end > upper => JointRow::UpperLimit,
            _ => continue,
        };
        let is_that = |row: &Row| {
            matches!(row.kind, Kind::Joint(other) if other == kind)
                && (row.member, row.index) == (model.members[0], index)
        };
        if !rows.iter().any(is_that) {
            rows.push(new_row(model, articulation, index, kind, problem));
        }
    }
}

fn new_row(
    model: &Model,
    articulation: &Articulation,
    index: usize,
    kind: JointRow,
    problem: &mut Problem,
) -> Row {
    let column = |joint: usize, scale: f64| Column {
        dof: model.first + articulation.tree.dof(joint + 1),
        value: DVec3::X * scale,
    };
    let position =
        |joint: usize| articulation.joints[joint].position + articulation.joints[joint].correction;
    let joint = &articulation.model.joints[index];
    let (error, constraint) = match (kind, joint.range, joint.mimic) {
        (JointRow::LowerLimit, Some([lower, _]), _) => (
            position(index) - lower,
            problem.add_constraint([column(index, 1.0)]),
        ),
        (JointRow::UpperLimit, Some([_, upper]), _) => (
            upper - position(index),
            problem.add_constraint([column(index, -1.0)]),
        ),
        (JointRow::Mimic, _, Some(mimic)) => {
            let mut jacobian = [column(index, 1.0), column(mimic.leader, -mimic.multiplier)];
            jacobian.sort_unstable_by_key(|column| column.dof);
            let target = mimic.multiplier * position(mimic.leader) + mimic.offset;
            (position(index) - target, problem.add_constraint(jacobian))
        }
        _ => (0.0, problem.add_constraint([column(index, 1.0)])),
    };
    Row {
        constraint,
        member: model.members[0],
        index,
        kind: Kind::Joint(kind),
        error: DVec3::X * error,
        curvature: DVec3::ZERO,
    }
}

/// Sets the drives and dampers for a kick of `seconds`, which is half the substep h.
pub(super) fn set_springs(model: &Model, members: &[Member], seconds: f64, problem: &mut Problem) {
    let Some(articulation) = model.articulation(members) else {
        return;
    };
    let joints = articulation.model.joints.iter().zip(&articulation.joints);
    for ((joint, state), link) in joints.zip(1..) {
        let spring = |effort: f64, gain: f64, limit: f64| Spring {
            impulse: (effort - gain * state.velocity) * seconds,
            stiffness: gain * seconds,
            limit,
        };
        let drive = spring(
            state.drive.effort_at(state.position, 0.0),
            state.drive.damping + state.drive.stiffness * (2.0 * seconds),
            joint.max_effort.map_or(f64::INFINITY, |cap| cap * seconds),
        );
        let damper = spring(0.0, joint.damping, f64::INFINITY);
        problem.set_springs(model.first + articulation.tree.dof(link), drive, damper);
    }
}

/// The law and b of a joint's row.
pub(super) fn law(
    row: &Row,
    kind: JointRow,
    articulation: &Articulation,
    phase: Phase,
) -> (Bounded, DVec3) {
    let (joint, state) = (
        &articulation.model.joints[row.index],
        &articulation.joints[row.index],
    );
    let (kick, velocity) = (phase.kick(), state.velocity);
    let effort = state.warm_start[kind as usize];
    match kind {
        JointRow::LowerLimit => row.limit(phase, velocity, effort),
        JointRow::UpperLimit => row.limit(phase, -velocity, effort),
        JointRow::Mimic => {
            let leading = joint.mimic.map_or(0.0, |mimic| {
                mimic.multiplier * articulation.joints[mimic.leader].velocity
            });
            row.equality(phase, DVec3::X * (velocity - leading), DVec3::X * effort)
        }
        JointRow::Friction => {
            let bound = joint.friction * kick;
            (
                Bounded::new(-bound, bound, DVec3::X * effort * kick),
                DVec3::X * velocity,
            )
        }
    }
}
