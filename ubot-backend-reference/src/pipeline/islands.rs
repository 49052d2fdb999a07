//! Island building: the bodies that have contacts, laid out island by island for the solver.
//!
//! Islands are independent, so they are solved in groups that fit the cache, on any thread. A body
//! without contacts is in no island.

use ubot_physics_api::glam::Vec3;

use super::choice::Profile;
use crate::{
    solver::wide::{IslandBody, parts_of},
    state::{Arena, Body, ConstraintGraph, Edges, Params, UnionFind},
    tuning::{GROUP_CONTACTS, MAX_JOINED_BODIES},
};

/// In `index`: the body has no contact.
pub(super) const FREE: u32 = u32::MAX;
/// In `index`: its island has the scalar solver.
pub(super) const SCALAR: u32 = u32::MAX - 1;

/// The present tick's islands.
#[derive(Debug, Default)]
pub(super) struct Islands {
    /// The bodies of the scalar solver's islands, sorted, each after its island's root.
    pub(super) scalar: Vec<[u32; 2]>,
    /// Pairs of bodies to put in one island although they have no contact.
    pub(super) within_reach: Vec<[u32; 2]>,
    /// The bodies of the wide solver's islands, sorted.
    pub(super) touching: Vec<u32>,
    /// The same bodies, island by island.
    pub(super) members: Vec<IslandBody>,
    /// By awake body: its index in `members`.
    pub(super) index: Vec<u32>,
    /// Where each group starts in `members`, and where the last ends.
    pub(super) group_starts: Vec<usize>,
    sets: UnionFind,
    /// By the root of an island. For a wide one, the count then says where its next body goes.
    profiles: Vec<Profile>,
    /// The centres of a large group's bodies, each with its index in the group.
    centers: Vec<(Vec3, u32)>,
    /// By index in that group: the body and its part.
    parts: Vec<(u32, u32)>,
    /// By part: where its next body goes.
    next: Vec<usize>,
}

impl Islands {
    pub(super) fn build(&mut self, graph: &ConstraintGraph, bodies: &Arena<Body>, params: &Params) {
        self.index.resize(graph.caches.len(), FREE);
        for body in self
            .touching
            .drain(..)
            .chain(self.scalar.drain(..).map(|[_, body]| body))
        {
            self.index[body as usize] = FREE;
        }
        self.group_starts.clear();
        let is_constrained = |&body: &u32| graph.caches[body as usize].has_constraints();
        if !graph.awake.iter().any(is_constrained) {
            return;
        }
        graph.find_islands(Edges::Constraints, bodies, &mut self.sets);
        for &[a, b] in &self.within_reach {
            if self.sets.size(a) + self.sets.size(b) <= MAX_JOINED_BODIES {
                self.sets.union(a, b);
            }
        }
        let touches = |body: &u32| is_constrained(body) || self.sets.size(*body) > 1;
        self.touching
            .extend(graph.awake.iter().copied().filter(touches));
        self.choose_solvers(graph, bodies, params);
        if !self.touching.is_empty() {
            self.sort_by_island();
            self.split_large_groups(bodies);
        }
    }

    /// Moves the scalar solver's bodies from `touching` to `scalar`.
    fn choose_solvers(&mut self, graph: &ConstraintGraph, bodies: &Arena<Body>, params: &Params) {
        self.profiles.resize(graph.caches.len(), Profile::EMPTY);
        for &body in &self.touching {
            // An island's root comes first.
            self.profiles[body as usize] = Profile::EMPTY;
            let profile = &mut self.profiles[self.sets.find(body) as usize];
            profile.manifolds += graph.caches[body as usize].manifolds.len() as u32;
            profile.has_joints |= graph.caches[body as usize].has_joints();
            if profile.is_open() && !profile.has_joints {
                profile.add(&bodies[body]);
            }
        }
        let (option, touching) = (params.options.contact_solver, self.touching.len());
        self.touching.retain(|&body| {
            let root = self.sets.find(body);
            let is_scalar = self.profiles[root as usize].needs_scalar_solver(option, touching);
            if is_scalar {
                self.scalar.push([root, body]);
                self.index[body as usize] = SCALAR;
            }
            !is_scalar
        });
    }

    /// A counting sort, which also cuts the list into groups.
    fn sort_by_island(&mut self) {
        self.members
            .resize_with(self.touching.len(), IslandBody::default);
        let (mut next_island, mut in_group) = (0, GROUP_CONTACTS);
        for &body in &self.touching {
            let root = self.sets.find(body);
            let count = &mut self.profiles[root as usize].manifolds;
            if root == body {
                if in_group >= GROUP_CONTACTS {
                    self.group_starts.push(next_island);
                    in_group = 0;
                }
                in_group += *count as usize;
                *count = next_island as u32;
                next_island += self.sets.size(root);
            }
            self.index[body as usize] = *count;
            self.members[*count as usize].body = body;
            *count += 1;
        }
        self.group_starts.push(self.members.len());
    }

    /// Gives each part of a large group the bodies of one region, so that few contacts join parts.
    /// Each part keeps its bodies' order, since a new order in every tick would make a pile jitter.
    fn split_large_groups(&mut self, bodies: &Arena<Body>) {
        for group in self.group_starts.windows(2) {
            let split = parts_of(group[1] - group[0]);
            if split.count() == 1 {
                continue;
            }
            let members = self.members[group[0]..group[1]].iter();
            self.parts.clear();
            self.parts.extend(members.map(|member| (member.body, 0)));
            let centers = self.parts.iter().map(|&(body, _)| bodies[body].center);
            self.centers.clear();
            self.centers
                .extend(centers.map(|center| center.as_vec3()).zip(0..));
            split.arrange(&mut self.centers);

            self.next.clear();
            for part in 0..split.count() {
                self.next.push(group[0] + split.start(part));
                for &(_, member) in &self.centers[split.range(part)] {
                    self.parts[member as usize].1 = part as u32;
                }
            }
            for &(body, part) in &self.parts {
                let next = &mut self.next[part as usize];
                self.members[*next].body = body;
                self.index[body as usize] = *next as u32;
                *next += 1;
            }
        }
    }
}
