//! The rows of a constraint between frames on bodies A and B.
//!
//! ```text
//! position   C = p_A - p_B                  J = [1, -[r_A]×, -1, [r_B]×]
//! weld       C = log(R_A R_Bᵀ)              J = [0, 1, 0, -1]
//! hinge      C = the rotation from z_B to z_A,   J = P [0, 1, 0, -1],  P = 1 - z_B z_Bᵀ
//! ```

use ubot_physics_api::{DVec3, ext::ConstraintKind};

use super::{
    dofs::Dofs,
    member::{Member, position},
    row::{ConstraintRow, Kind, Part, Row},
};
use crate::{solver::scalar::Column, state::rotation_between};

/// The rows of constraint `index` of `member`. Their numbers in the problem are left to set.
pub(super) fn rows_of(
    member: usize,
    index: usize,
    members: &[Member],
    dofs: &Dofs,
) -> [Option<Row>; 2] {
    let (a, desc) = (
        &members[member],
        &members[member].cache.constraints[index].desc,
    );
    let other = desc.other.and_then(|other| position(members, other.0));
    if desc.other.is_some() && other.is_none() {
        // The other body is quarantined.
        return [None; 2];
    }
    let b = other.map(|other| &members[other]);
    let (frame_a, frame_b) = (
        a.body.pose * desc.frame,
        b.map_or(desc.other_frame, |b| b.body.pose * desc.other_frame),
    );
    // With one anchor for both, no error in C lets the rows act on the pair's motion as a whole.
    let anchor = b.map_or(frame_a.position, |_| {
        frame_a.position.midpoint(frame_b.position)
    });
    let arms = [
        anchor - a.body.center,
        b.map_or(DVec3::ZERO, |b| anchor - b.body.center),
    ];
    let of_a = dofs.curvature(members, member, arms[0]);
    let of_b = other.map_or([DVec3::ZERO; 2], |b| dofs.curvature(members, b, arms[1]));
    let row = |part: Part, error: DVec3, curvature: DVec3| {
        let kind = Kind::Constraint(ConstraintRow {
            other,
            part,
            kept: DVec3::ONE,
        });
        Some(Row {
            constraint: 0,
            member,
            index,
            kind,
            error,
            curvature,
        })
    };

    let position = row(
        Part::Position(arms),
        frame_a.position - frame_b.position,
        of_a[0] - of_b[0],
    );
    let (free, turn) = match desc.kind {
        ConstraintKind::Ball => return [position, None],
        ConstraintKind::Hinge => {
            let [z_a, z_b] = [frame_a, frame_b].map(|frame| frame.rotation * DVec3::Z);
            (z_b, shortest_arc(z_b, z_a))
        }
        _ => (
            DVec3::ZERO,
            rotation_between(frame_b.rotation, frame_a.rotation),
        ),
    };
    // The hinge's axis turns with B.
    let spin_b = b.map_or(DVec3::ZERO, |b| b.body.angular_velocity);
    let curvature = of_a[1] - of_b[1] - spin_b.cross(a.body.angular_velocity);
    [
        position,
        row(Part::Rotation(free), turn, without(free, curvature)),
    ]
}

/// The rotation vector that takes one unit vector to another.
fn shortest_arc(from: DVec3, to: DVec3) -> DVec3 {
    let (axis, sine) = from.cross(to).normalize_and_length();
    let axis = if sine > 0.0 {
        axis
    } else {
        from.any_orthonormal_vector()
    };
    axis * sine.atan2(from.dot(to))
}

/// P v, for a unit `axis` or zero.
fn without(axis: DVec3, vector: DVec3) -> DVec3 {
    vector - axis * axis.dot(vector)
}

impl Part {
    /// One side's part of J v. `side` is 0 for A and 1 for B.
    fn velocity(self, side: usize, linear: DVec3, angular: DVec3) -> DVec3 {
        let velocity = match self {
            Self::Position(arms) => linear + angular.cross(arms[side]),
            Self::Rotation(free) => without(free, angular),
        };
        if side == 0 { velocity } else { -velocity }
    }

    /// Which of the constraint's warm starts is this part's.
    pub(super) fn number(self) -> usize {
        usize::from(matches!(self, Self::Rotation(_)))
    }
}

impl ConstraintRow {
    fn sides(self, member: usize) -> impl Iterator<Item = (usize, usize)> {
        [Some(member), self.other].into_iter().flatten().enumerate()
    }

    /// J v.
    pub(super) fn velocity(self, member: usize, members: &[Member]) -> DVec3 {
        let bodies = self
            .sides(member)
            .map(|(side, member)| (side, &members[member].body));
        bodies
            .map(|(side, body)| {
                self.part
                    .velocity(side, body.velocity, body.angular_velocity)
            })
            .sum::<DVec3>()
            * self.kept
    }

    pub(super) fn push_columns(
        self,
        member: usize,
        members: &[Member],
        dofs: &Dofs,
        out: &mut Vec<Column>,
    ) {
        for (side, member) in self.sides(member) {
            dofs.for_each_twist(members, member, |dof, twist| {
                let value = self.part.velocity(side, twist.linear, twist.angular);
                out.push(Column { dof, value });
            });
        }
    }
}
