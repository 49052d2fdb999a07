//! The rows of a model's joints. Each acts on the joint's velocity v alone, so J = 1, or -1.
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

use ubot_physics_api::DVec3;

use super::{
    dofs::Model,
    member::Member,
    row::{JointRow, Kind, Phase, Row},
};
use crate::{
    solver::scalar::{Bounded, Column, Problem},
    state::Articulation,
};

pub(super) fn add_rows(
    model: &Model,
    members: &[Member],
    problem: &mut Problem,
    rows: &mut Vec<Row>,
) {
    let member = model.members[0];
    let Some(articulation) = &members[member].cache.articulation else {
        return;
    };
    let column = |joint: usize, scale: f64| Column {
        dof: model.tree.dof(joint + 1),
        value: DVec3::X * scale,
    };
    for (index, (joint, state)) in articulation
        .model
        .joints
        .iter()
        .zip(&articulation.joints)
        .enumerate()
    {
        let mut add = |kind: JointRow, error: f64, jacobian: &[Column]| {
            rows.push(Row {
                constraint: problem.add_constraint(jacobian),
                member,
                index,
                kind: Kind::Joint(kind),
                error: DVec3::X * error,
                curvature: DVec3::ZERO,
            });
        };
        let (own, drive) = ([column(index, 1.0)], &state.drive);
        if [drive.effort, drive.stiffness, drive.damping] != [0.0; 3] {
            add(JointRow::Drive, 0.0, &own);
        }
        if joint.damping > 0.0 {
            add(JointRow::Damping, 0.0, &own);
        }
        if joint.friction > 0.0 {
            add(JointRow::Friction, 0.0, &own);
        }
        if let Some([lower, upper]) = joint.range {
            add(JointRow::LowerLimit, state.position - lower, &own);
            add(
                JointRow::UpperLimit,
                upper - state.position,
                &[column(index, -1.0)],
            );
        }
        if let Some(mimic) = joint.mimic {
            let target =
                mimic.multiplier * articulation.joints[mimic.leader].position + mimic.offset;
            add(
                JointRow::Mimic,
                state.position - target,
                &[own[0], column(mimic.leader, -mimic.multiplier)],
            );
        }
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
    let effort = state.warm_start.get(kind as usize).copied().unwrap_or(0.0);
    let law = match kind {
        JointRow::LowerLimit => return row.limit(phase, velocity, effort),
        JointRow::UpperLimit => return row.limit(phase, -velocity, effort),
        JointRow::Mimic => {
            let leading = joint.mimic.map_or(0.0, |mimic| {
                mimic.multiplier * articulation.joints[mimic.leader].velocity
            });
            return row.equality(phase, DVec3::X * (velocity - leading), DVec3::X * effort);
        }
        _ if kick == 0.0 => return (Bounded::FREE, DVec3::ZERO),
        JointRow::Friction => Bounded::rigid(
            -joint.friction * kick,
            joint.friction * kick,
            DVec3::X * effort * kick,
        ),
        JointRow::Damping => Bounded::soft(0.0, joint.damping * kick, f64::INFINITY),
        JointRow::Drive => {
            let (drive, cap) = (&state.drive, joint.max_effort.unwrap_or(f64::INFINITY));
            let gain = drive.damping + drive.stiffness * (2.0 * kick);
            Bounded::soft(
                drive.effort_at(state.position, 0.0) * kick,
                gain * kick,
                cap * kick,
            )
        }
    };
    (law, DVec3::X * velocity)
}
