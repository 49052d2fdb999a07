//! An island's equations in one substep: its degrees of freedom, contact points and other rows.

use super::{
    constraints,
    dofs::Dofs,
    joints,
    member::Member,
    point::{Point, Setting},
    row::{Kind, Phase, Row},
};
use crate::{
    pipeline::span::Span,
    solver::scalar::{Column, Law, Problem},
    state::{Bodies, Params},
};

/// A contact is dropped if its link is this much harder to move along the normal than a free body.
/// Such a link slides along the surface whatever its joints do, and no impulse could free it.
const MIN_MOBILITY: f64 = 1e-10;

#[derive(Debug, Default)]
pub(super) struct System {
    pub(super) problem: Problem,
    pub(super) dofs: Dofs,
    /// Manifold by manifold.
    pub(super) points: Vec<Point>,
    pub(super) rows: Vec<Row>,
    jacobian: Vec<Column>,
}

impl System {
    /// Sets M and J from the members' present poses and manifolds.
    pub(super) fn build(
        &mut self,
        members: &mut [Member],
        world: &Bodies,
        params: &Params,
        span: Span,
    ) {
        let Self {
            problem,
            dofs,
            points,
            rows,
            jacobian,
        } = self;
        problem.clear();
        points.clear();
        rows.clear();
        dofs.build(members, problem);
        let setting = Setting {
            members,
            dofs,
            world,
            params,
            span,
        };
        for (index, member) in members.iter().enumerate() {
            let manifolds = 0..member.cache.manifolds.len();
            for mut point in manifolds.flat_map(|number| Point::all_of(index, number, setting)) {
                let [arm_a, arm_b] = point.arms;
                jacobian.clear();
                dofs.push_columns(member, |v, w| v + w.cross(arm_a), jacobian);
                if let Some(other) = point.other {
                    dofs.push_columns(&members[other], |v, w| -(v + w.cross(arm_b)), jacobian);
                    merge_columns(jacobian, member, &members[other]);
                }
                let is_free = member.body.link.is_none();
                if is_free
                    || problem.mobility(jacobian, point.normal)
                        > MIN_MOBILITY * member.body.mass.inverse
                {
                    point.constraint = problem.add_constraint(jacobian);
                    point.update_velocity(members);
                    points.push(point);
                }
            }
            for number in 0..member.cache.constraints.len() {
                for mut row in constraints::rows_of(index, number, members, dofs)
                    .into_iter()
                    .flatten()
                {
                    let Kind::Constraint(rows_of_constraint) = row.kind else {
                        continue;
                    };
                    jacobian.clear();
                    rows_of_constraint.push_columns(index, members, dofs, jacobian);
                    if let Some(other) = rows_of_constraint.other {
                        merge_columns(jacobian, member, &members[other]);
                    }
                    if jacobian
                        .iter()
                        .any(|column| column.value.length_squared() > 0.0)
                    {
                        row.constraint = problem.add_constraint(jacobian);
                        rows.push(row);
                    }
                }
            }
        }
        for model in dofs.models() {
            joints::add_rows(model, members, problem, rows);
        }
    }

    pub(super) fn update_velocities(&mut self, members: &[Member]) {
        self.points
            .iter_mut()
            .for_each(|point| point.update_velocity(members));
    }

    /// Gives the joints and constraints their laws for `phase`.
    pub(super) fn set_row_laws(&mut self, members: &[Member], phase: Phase) {
        for row in &self.rows {
            let cache = &members[row.member].cache;
            let (law, bias) = match (row.kind, &cache.articulation) {
                (Kind::Joint(kind), Some(articulation)) => {
                    joints::law(row, kind, articulation, phase)
                }
                (Kind::Joint(_), None) => continue,
                (Kind::Constraint(rows), _) => {
                    let force = cache.constraints[row.index].warm_start[rows.part.number()];
                    row.equality(
                        phase,
                        rows.velocity(row.member, members),
                        rows.part.carried(force),
                    )
                }
            };
            self.problem.set_law(row.constraint, Law::Joint(law), bias);
        }
    }

    /// Solves with each point's `law` and `bias`. The points get their impulses, and the members
    /// and joints their `change`.
    pub(super) fn solve(&mut self, members: &mut [Member], tolerance: f64) {
        for point in &self.points {
            self.problem
                .set_law(point.constraint, Law::Contact(point.law), point.bias);
        }
        self.problem.solve(tolerance);
        for point in &mut self.points {
            point.law.impulse = self.problem.impulse(point.constraint);
        }
        self.dofs.distribute(self.problem.solution(), members);
    }
}

/// Two links of one model share the joints above them. Sums the columns of each such joint.
fn merge_columns(jacobian: &mut Vec<Column>, a: &Member, b: &Member) {
    if a.body.link.is_some() && b.body.link.is_some() {
        jacobian.sort_unstable_by_key(|column| column.dof);
        jacobian.dedup_by(|later, first| {
            let is_same = later.dof == first.dof;
            if is_same {
                first.value += later.value;
            }
            is_same
        });
    }
}
