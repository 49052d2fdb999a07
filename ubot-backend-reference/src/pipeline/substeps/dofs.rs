//! An island's degrees of freedom in one substep: its mass matrix, forces and Jacobians.
//!
//! A free body has six, the velocity of its centre of mass and its angular velocity, in world axes.
//! A model has one for each joint, and six for a floating base.

use ubot_physics_api::{DVec3, ext::JointKind};

use super::member::{Member, Role, position};
use crate::{
    collision::Aabb,
    solver::scalar::{Column, Problem, Spatial, Tree, TreeLink},
    state::{Articulation, Body, BodyId},
};

/// One model of the island.
#[derive(Debug, Default)]
pub(super) struct Model {
    pub(super) tree: Tree,
    /// The member of each link. The first holds the articulation.
    pub(super) members: Vec<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Dofs {
    /// Those beyond `model_count` keep their buffers for later.
    models: Vec<Model>,
    model_count: usize,
    /// The free bodies that are constrained, each with its place along the island.
    order: Vec<(f64, usize)>,
}

impl Dofs {
    pub(super) fn models(&self) -> &[Model] {
        &self.models[..self.model_count]
    }

    /// Gives each member its role, and adds the degrees of freedom and M to `problem`.
    pub(super) fn build(&mut self, members: &mut [Member], problem: &mut Problem) {
        self.add_free_bodies(members, problem);
        self.model_count = 0;
        for root in 0..members.len() {
            let Some(articulation) = &members[root].cache.articulation else {
                continue;
            };
            let tree = self.model_count;
            self.model_count += 1;
            self.models
                .resize_with(self.model_count.max(self.models.len()), Model::default);
            let model = &mut self.models[tree];
            model.members.clear();
            model.members.extend(
                articulation
                    .links
                    .iter()
                    .filter_map(|&slot| position(members, slot)),
            );
            let base = &members[root].body;
            let links = model.members.iter().enumerate();
            let links = links.map(|(link, &member)| {
                tree_link(articulation, link, &members[member].body, base.center)
            });
            model
                .tree
                .build(links, &articulation.order, !base.is_fixed(), problem);
            model.tree.set_velocities(base.angular_velocity, |link| {
                articulation.joints[link - 1].velocity
            });
            for (link, &member) in model.members.iter().enumerate() {
                members[member].role = Role::Link { tree, link };
            }
        }
    }

    /// Numbers the bodies by their far ends along the island's longest axis. That keeps neighbours
    /// close, and puts a tray after what it carries, so the Hessian's envelope is narrow.
    fn add_free_bodies(&mut self, members: &mut [Member], problem: &mut Problem) {
        let mut centers = Aabb::EMPTY;
        for member in members.iter_mut() {
            (member.role, member.is_pushed, member.correction) =
                (Role::Unconstrained, false, [DVec3::ZERO; 2]);
            centers = centers.union(&Aabb::around(member.body.center, DVec3::ZERO));
        }
        let axis = (centers.max - centers.min).max_position();
        self.order.clear();
        for (index, Member { cache, .. }) in members.iter().enumerate() {
            let touched = cache.manifolds.iter().map(|manifold| match manifold.other {
                BodyId::Dynamic(slot) => Some(slot),
                _ => None,
            });
            let joined = cache
                .constraints
                .iter()
                .map(|constraint| constraint.desc.other.map(|other| other.0));
            for other in touched.chain(joined) {
                for index in [Some(index), other.and_then(|slot| position(members, slot))]
                    .into_iter()
                    .flatten()
                {
                    let body = &members[index].body;
                    if body.link.is_none() && self.order.last().is_none_or(|last| last.1 != index) {
                        self.order
                            .push((body.center[axis] + body.motion.radius, index));
                    }
                }
            }
        }
        self.order
            .sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.order.dedup_by_key(|entry| entry.1);
        for &(_, index) in &self.order {
            members[index].role = Role::Free(add_free_body(problem, &members[index].body));
        }
    }

    /// Sets f for the members' next kick. With `is_implicit`, the Coriolis and gyroscopic forces are those
    /// at the velocities that the last solve gave.
    pub(super) fn set_impulses(
        &mut self,
        members: &[Member],
        gravity: DVec3,
        is_implicit: bool,
        problem: &mut Problem,
    ) {
        for member in members {
            if let Role::Free(first) = member.role {
                let [linear, angular] = member
                    .external_impulse(gravity, is_implicit)
                    .map(|part| part.to_array());
                for (dof, impulse) in (first..).zip(linear.into_iter().chain(angular)) {
                    problem.set_impulse(dof, impulse);
                }
            }
        }
        for Model {
            tree,
            members: links,
        } in &mut self.models[..self.model_count]
        {
            let root = &members[links[0]];
            let Some(articulation) = &root.cache.articulation else {
                continue;
            };
            let weight = f64::from(is_implicit);
            let rate = |link: usize| {
                let joint = &articulation.joints[link - 1];
                joint.velocity + weight * joint.change
            };
            tree.set_velocities(root.body.angular_velocity + weight * root.change[1], rate);
            tree.set_impulses(
                |link| members[links[link]].external_wrench(gravity),
                root.kick,
                problem,
            );
        }
    }

    /// Hands the solution `x` out to the members and the joints, as their `change`.
    pub(super) fn distribute(&mut self, x: &[f64], members: &mut [Member]) {
        for member in members.iter_mut() {
            member.change = match member.role {
                Role::Free(first) => [first, first + 3].map(|first| DVec3::from_slice(&x[first..])),
                _ => [DVec3::ZERO; 2],
            };
        }
        for Model {
            tree,
            members: links,
        } in &mut self.models[..self.model_count]
        {
            tree.for_each_motion(x, |link, motion| members[links[link]].change = motion);
            if let Some(articulation) = &mut members[links[0]].cache.articulation {
                for (joint, link) in articulation.joints.iter_mut().zip(1..) {
                    joint.change = x[tree.dof(link)];
                }
            }
        }
    }

    /// Appends the Jacobian of `of(v, ω)`, a linear function of a member's velocities.
    pub(super) fn push_columns(
        &self,
        member: &Member,
        of: impl Fn(DVec3, DVec3) -> DVec3,
        out: &mut Vec<Column>,
    ) {
        match member.role {
            Role::Unconstrained => {}
            Role::Free(first) => {
                let linear = DVec3::AXES.map(|axis| of(axis, DVec3::ZERO));
                let angular = DVec3::AXES.map(|axis| of(DVec3::ZERO, axis));
                let values = linear.into_iter().chain(angular);
                out.extend(
                    values
                        .zip(first..)
                        .map(|(value, dof)| Column { dof, value }),
                );
            }
            Role::Link { tree, link } => {
                let columns = self.models[tree].tree.jacobian(link);
                out.extend(columns.map(|(dof, [linear, angular])| Column {
                    dof,
                    value: of(linear, angular),
                }));
            }
        }
    }

    /// J̇ v for a member's point at `arm`, and for its angular velocity: the accelerations that
    /// they have while no generalised velocity changes.
    pub(super) fn curvature(&self, member: &Member, arm: DVec3) -> [DVec3; 2] {
        let [linear, angular] = match member.role {
            Role::Link { tree, link } => self.models[tree].tree.bias_acceleration(link),
            _ => [DVec3::ZERO; 2],
        };
        let spin = member.body.angular_velocity;
        [
            linear + angular.cross(arm) + spin.cross(spin.cross(arm)),
            angular,
        ]
    }
}

/// Adds M = diag(m 1, I), and returns the first of the six degrees of freedom.
fn add_free_body(problem: &mut Problem, body: &Body) -> usize {
    let [first, ..] = [(); 3].map(|()| problem.add_dof(body.mass.inverse.recip(), 1.0));
    let (inertia, length) = (body.inertia(), body.length());
    for row in 0..3 {
        let dof = problem.add_dof(inertia.col(row)[row], length);
        for column in 0..row {
            problem.add_mass(dof, first + 3 + column, inertia.col(column)[row]);
        }
    }
    first
}

fn tree_link(articulation: &Articulation, link: usize, body: &Body, origin: DVec3) -> TreeLink {
    let joint = link
        .checked_sub(1)
        .map(|joint| &articulation.model.joints[joint]);
    let axis = joint.map_or_else(Spatial::default, |joint| {
        let direction = body.pose.rotation * joint.axis;
        match joint.kind {
            JointKind::Slide => Spatial::new(DVec3::ZERO, direction),
            _ => Spatial::new(direction, (body.pose.position - origin).cross(direction)),
        }
    });
    TreeLink {
        parent: joint.map_or(0, |joint| joint.parent),
        axis,
        armature: joint.map_or(0.0, |joint| joint.armature),
        mass: body.mass.inverse.recip(),
        center: body.center - origin,
        tensor: body.inertia(),
    }
}
