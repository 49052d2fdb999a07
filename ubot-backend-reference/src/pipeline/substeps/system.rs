//! An island's equations in one substep: its degrees of freedom, contact points and other rows.

use ubot_physics_api::DVec3;

use super::{
    constraints,
    dofs::Dofs,
    joints,
    member::{Member, position},
    point::{Point, Setting},
    row::{Kind, Phase, Row},
};
use crate::{
    dynamics::Spatial,
    pipeline::span::Span,
    solver::scalar::{Column, Law, Problem},
    state::{Bodies, BodyId, Params},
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
    twists: Vec<(usize, Spatial)>,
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
        self.problem.clear();
        self.points.clear();
        self.rows.clear();
        self.dofs.build(members, &mut self.problem);
        for (index, member) in members.iter().enumerate() {
            for number in 0..member.cache.manifolds.len() {
                self.add_manifold(members, index, number, world, params, span);
            }
            for number in 0..member.cache.constraints.len() {
                self.add_constraint(members, index, number);
            }
        }
        for model in self.dofs.models() {
            joints::add_rows(model, members, &mut self.problem, &mut self.rows);
        }
    }

    /// Adds the points of manifold `number` of member `index`.
    fn add_manifold(
        &mut self,
        members: &[Member],
        index: usize,
        number: usize,
        world: &Bodies,
        params: &Params,
        span: Span,
    ) {
        // The Jacobian of the relative twist at A's centre of mass, which all the points share.
        let (dofs, twists, member) = (&self.dofs, &mut self.twists, &members[index]);
        let manifold = &member.cache.manifolds[number];
        twists.clear();
        dofs.for_each_twist(members, index, |dof, twist| twists.push((dof, twist)));
        if let BodyId::Dynamic(slot) = manifold.other
            && let Some(other) = position(members, slot)
        {
            dofs.for_each_twist(members, other, |dof, twist| {
                twists.push((dof, twist.shifted(manifold.offset.as_dvec3()) * -1.0));
            });
            merge(twists, |term| term.0, |sum, term| sum.1 = sum.1 + term.1);
        }

        let setting = Setting {
            members,
            dofs,
            world,
            params,
            span,
        };
        for mut point in Point::all_of(index, number, setting) {
            let column = |&(dof, twist): &(usize, Spatial)| Column {
                dof,
                value: twist.at(point.arms[0]),
            };
            let (jacobian, least) = (
                twists.iter().map(column),
                MIN_MOBILITY * member.body.mass.inverse,
            );
            let is_mobile = |column| self.problem.mobility(column, point.normal) > least;
            if member.body.link.is_none() || jacobian.clone().any(is_mobile) {
                point.constraint = self.problem.add_constraint(jacobian);
                point.update_velocity(members);
                self.points.push(point);
            }
        }
    }

    /// Adds the rows of constraint `number` of member `index`.
    fn add_constraint(&mut self, members: &[Member], index: usize, number: usize) {
        let jacobian = &mut self.jacobian;
        for mut row in constraints::rows_of(index, number, members, &self.dofs)
            .into_iter()
            .flatten()
        {
            let Kind::Constraint(rows) = &mut row.kind else {
                continue;
            };
            jacobian.clear();
            rows.push_columns(index, members, &self.dofs, jacobian);
            merge(
                jacobian,
                |column| column.dof,
                |sum, column| sum.value += column.value,
            );
            let kept = self.problem.independent_rows(jacobian);
            jacobian.iter_mut().for_each(|column| column.value *= kept);
            (rows.kept, row.error, row.curvature) = (kept, row.error * kept, row.curvature * kept);
            if jacobian.iter().any(|column| column.value != DVec3::ZERO) {
                row.constraint = self.problem.add_constraint(jacobian.drain(..));
                self.rows.push(row);
            }
        }
    }

    pub(super) fn update_velocities(&mut self, members: &[Member]) {
        self.points
            .iter_mut()
            .for_each(|point| point.update_velocity(members));
    }

    /// Gives the joints and constraints their laws for `phase`.
    fn set_row_laws(&mut self, members: &[Member], phase: Phase) {
        for model in self.dofs.models() {
            joints::set_springs(model, members, phase.kick(), &mut self.problem);
        }
        for row in &self.rows {
            let cache = &members[row.member].cache;
            let (law, bias) = match (row.kind, &cache.articulation) {
                (Kind::Joint(kind), Some(articulation)) => {
                    joints::law(row, kind, articulation, phase)
                }
                (Kind::Joint(_), None) => continue,
                (Kind::Constraint(rows), _) => {
                    let force = cache.constraints[row.index].warm_start[rows.part.number()];
                    row.equality(phase, rows.velocity(row.member, members), force * rows.kept)
                }
            };
            self.problem.set_law(row.constraint, Law::Joint(law), bias);
        }
    }

    /// Solves with each point's `law` and `bias`. The points get their impulses, and the members
    /// and joints their `change`.
    pub(super) fn solve(&mut self, members: &mut [Member], phase: Phase, tolerance: f64) {
        loop {
            for point in &self.points {
                self.problem
                    .set_law(point.constraint, Law::Contact(point.law), point.bias);
            }
            self.set_row_laws(members, phase);
            self.problem.solve(tolerance);
            self.distribute(members);
            let count = self.rows.len();
            for model in self.dofs.models() {
                joints::add_passed_limits(model, members, phase, &mut self.problem, &mut self.rows);
            }
            if self.rows.len() == count {
                return;
            }
        }
    }

    /// Repeats the last solve, after a change to the external impulses.
    pub(super) fn solve_again(&mut self, members: &mut [Member], tolerance: f64) {
        self.problem.solve_again(tolerance);
        self.distribute(members);
    }

    fn distribute(&mut self, members: &mut [Member]) {
        for point in &mut self.points {
            point.law.impulse = self.problem.impulse(point.constraint);
        }
        self.dofs.distribute(&self.problem, members);
    }
}

/// Sorts the columns of two members. Links of one model share the joints above them, so the columns
/// of each such joint are summed.
fn merge<T>(columns: &mut Vec<T>, dof: impl Fn(&T) -> usize, add: impl Fn(&mut T, &T)) {
    columns.sort_unstable_by_key(&dof);
    columns.dedup_by(|later, first| {
        let is_same = dof(later) == dof(first);
        if is_same {
            add(first, later);
        }
        is_same
    });
}
