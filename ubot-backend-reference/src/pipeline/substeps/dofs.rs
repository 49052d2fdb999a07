//! An island's degrees of freedom in one substep: its mass matrix, forces and Jacobians.
//!
//! A free body has six, the velocity of its centre of mass and its angular velocity, in world axes.
//! A model has one for each joint, and six for a floating base.

use ubot_physics_api::DVec3;

use super::member::{Member, Role, position};
use crate::{
    collision::Aabb,
    dynamics::Spatial,
    solver::scalar::Problem,
    state::{Articulation, BodyId},
};

/// One model of the island.
#[derive(Debug, Default)]
pub(super) struct Model {
    /// The number of its first degree of freedom.
    pub(super) first: usize,
    /// The member of each link. The first holds the articulation.
    pub(super) members: Vec<usize>,
}

impl Model {
    #[inline]
    pub(super) fn articulation<'a>(&self, members: &'a [Member]) -> Option<&'a Articulation> {
        members[self.members[0]].cache.articulation.as_deref()
    }

    /// Calls `work` with the articulation, which it may change while it uses the members.
    #[inline]
    pub(super) fn with_articulation(
        &self,
        members: &mut [Member],
        work: impl FnOnce(&mut Articulation, &mut [Member]),
    ) {
        if let Some(mut articulation) = members[self.members[0]].cache.articulation.take() {
            work(&mut articulation, members);
            members[self.members[0]].cache.articulation = Some(articulation);
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Dofs {
    /// Those beyond `model_count` keep their buffers for later.
    models: Vec<Model>,
    model_count: usize,
    /// The free bodies that are constrained, each with its place along the island.
    order: Vec<(f64, usize)>,
    /// Whether the trees have the members' present velocities, as they do until the first kick.
    has_velocities: bool,
}

impl Dofs {
    pub(super) fn models(&self) -> &[Model] {
        &self.models[..self.model_count]
    }

    /// Finds the island's models, once for a tick, and gives their links their roles.
    pub(super) fn find_models(&mut self, members: &mut [Member]) {
        self.model_count = 0;
        for root in 0..members.len() {
            let Some(articulation) = &members[root].cache.articulation else {
                continue;
            };
            let tree = self.model_count;
            self.model_count += 1;
            self.models
                .resize_with(self.model_count.max(self.models.len()), Model::default);
            let (links, slots) = (&mut self.models[tree].members, articulation.links.iter());
            links.clear();
            links.extend(slots.filter_map(|&slot| position(members, slot)));
            for (link, &member) in links.iter().enumerate() {
                members[member].role = Role::Link { tree, link };
            }
        }
    }

    /// Gives each free body its role, and adds all degrees of freedom and M to `problem`.
    pub(super) fn build(&mut self, members: &mut [Member], problem: &mut Problem) {
        let mut has_free_body = false;
        for member in members.iter_mut() {
            (member.is_pushed, member.correction) = (false, [DVec3::ZERO; 2]);
            if !matches!(member.role, Role::Link { .. }) {
                (member.role, has_free_body) = (Role::Unconstrained, true);
            }
        }
        if has_free_body {
            self.add_free_bodies(members, problem);
        }
        for model in &mut self.models[..self.model_count] {
            let Member { body, cache, .. } = &mut members[model.members[0]];
            if let Some(Articulation { tree, joints, .. }) = cache.articulation.as_deref_mut() {
                model.first = problem.add_tree(tree.mass_matrix());
                tree.set_velocities(
                    body.angular_velocity,
                    joints.iter().map(|joint| joint.velocity),
                );
            }
        }
        self.has_velocities = true;
    }

    /// Numbers the bodies by their far ends along the island's longest axis. That keeps neighbours
    /// close, and puts a tray after what it carries, so the Hessian's envelope is narrow.
    fn add_free_bodies(&mut self, members: &mut [Member], problem: &mut Problem) {
        let centers = members
            .iter()
            .map(|member| Aabb::around(member.body.center, DVec3::ZERO));
        let centers = centers.fold(Aabb::EMPTY, |all, one| all.union(&one));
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
            let Member { body, role, .. } = &mut members[index];
            *role =
                Role::Free(problem.add_body(body.mass.kilograms, body.inertia(), body.length()));
        }
    }

    /// Sets f for the members' next kick. With `adds_change`, the Coriolis and gyroscopic forces are
    /// those at the velocities plus the last solve's change.
    pub(super) fn set_impulses(
        &mut self,
        members: &mut [Member],
        gravity: DVec3,
        adds_change: bool,
        problem: &mut Problem,
    ) {
        for member in members.iter() {
            if let Role::Free(first) = member.role {
                let [linear, angular] = member
                    .external_impulse(gravity, adds_change)
                    .map(|part| part.to_array());
                for (dof, impulse) in (first..).zip(linear.into_iter().chain(angular)) {
                    problem.set_impulse(dof, impulse);
                }
            }
        }
        let has_velocities = std::mem::take(&mut self.has_velocities) && !adds_change;
        for model in self.models() {
            model.with_articulation(members, |Articulation { tree, joints, .. }, members| {
                let (root, weight) = (&members[model.members[0]], f64::from(adds_change));
                if !has_velocities {
                    let rates = joints
                        .iter()
                        .map(|joint| joint.velocity + weight * joint.change);
                    tree.set_velocities(
                        root.body.angular_velocity + weight * root.change[1],
                        rates,
                    );
                }
                tree.for_each_force(
                    |link| members[model.members[link]].external_wrench(gravity),
                    |dof, force| problem.set_impulse(model.first + dof, force * root.kick),
                );
            });
        }
    }

    /// Hands the problem's solution out to the members and the joints, as their `change`.
    pub(super) fn distribute(&self, problem: &Problem, members: &mut [Member]) {
        let x = problem.solution();
        for member in members.iter_mut() {
            match member.role {
                Role::Free(first) => {
                    member.change = [first, first + 3].map(|first| DVec3::from_slice(&x[first..]))
                }
                Role::Unconstrained => member.change = [DVec3::ZERO; 2],
                Role::Link { .. } => {}
            }
        }
        for model in self.models() {
            model.with_articulation(members, |Articulation { tree, joints, .. }, members| {
                tree.for_each_motion(&x[model.first..], |link, motion| {
                    members[model.members[link]].change = motion
                });
                for (joint, link) in joints.iter_mut().zip(1..) {
                    let dof = model.first + tree.dof(link);
                    (joint.change, joint.solved_impulse) = (x[dof], problem.drive_impulse(dof));
                }
            });
        }
    }

    /// Visits each degree of freedom that moves a member, with the twist that a unit of it gives, at
    /// the member's centre of mass.
    #[inline]
    pub(super) fn for_each_twist(
        &self,
        members: &[Member],
        member: usize,
        mut visit: impl FnMut(usize, Spatial),
    ) {
        match members[member].role {
            Role::Unconstrained => {}
            Role::Free(first) => {
                for (dof, unit) in (first..).zip(Spatial::UNITS) {
                    visit(dof, unit);
                }
            }
            Role::Link { tree, link } => {
                let model = &self.models[tree];
                if let Some(Articulation { tree, .. }) = model.articulation(members) {
                    tree.for_each_column(link, |dof, twist| visit(model.first + dof, twist));
                }
            }
        }
    }

    /// J̇ v for a member's point at `arm`, and for its angular velocity: the accelerations that
    /// they have while no generalised velocity changes.
    #[inline]
    pub(super) fn curvature(&self, members: &[Member], member: usize, arm: DVec3) -> [DVec3; 2] {
        let member = &members[member];
        let of_link = match member.role {
            Role::Link { tree, link } => self.models[tree]
                .articulation(members)
                .map(|it| it.tree.bias_acceleration(link)),
            _ => None,
        };
        let [linear, angular] = of_link.unwrap_or_default();
        let spin = member.body.angular_velocity;
        [
            linear + angular.cross(arm) + spin.cross(spin.cross(arm)),
            angular,
        ]
    }
}
