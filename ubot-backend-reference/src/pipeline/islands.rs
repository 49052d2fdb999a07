//! Island building: the bodies that have contacts, laid out island by island for the solver.
//!
//! Islands are independent, so they are solved in groups that fit the cache, on any thread. A body
//! without contacts is in no island.

use ubot_physics_api::glam::Vec3;

use crate::{
    solver::wide::{IslandBody, parts_of},
    state::{Arena, Body, ConstraintGraph, Edges, PairCache, UnionFind},
    tuning::GROUP_CONTACTS,
};

/// In `index`: the body has no contact.
pub(super) const FREE: u32 = u32::MAX;

/// The present tick's islands.
#[derive(Debug, Default)]
pub(super) struct Islands {
    /// The bodies with contacts, sorted.
    pub(super) touching: Vec<u32>,
    /// The same bodies, island by island.
    pub(super) members: Vec<IslandBody>,
    /// By awake body: its index in `members`.
    pub(super) index: Vec<u32>,
    /// Where each group starts in `members`, and where the last ends.
    pub(super) group_starts: Vec<usize>,
    sets: UnionFind,
    /// By the root of an island: its number of manifolds, and then where its next body goes.
    counts: Vec<u32>,
    /// The centres of a large group's bodies, each with its index in the group.
    centers: Vec<(Vec3, u32)>,
    /// By index in that group: the body and its part.
    parts: Vec<(u32, u32)>,
    /// By part: where its next body goes.
    next: Vec<usize>,
}

impl Islands {
    pub(super) fn build(&mut self, graph: &ConstraintGraph, bodies: &Arena<Body>) {
        self.index.resize(graph.caches.len(), FREE);
        for body in self.touching.drain(..) {
            self.index[body as usize] = FREE;
        }
        self.group_starts.clear();
        let owns_manifolds = |&body: &u32| !graph.caches[body as usize].manifolds.is_empty();
        if !graph.awake.iter().any(owns_manifolds) {
            return;
        }
        graph.find_islands(Edges::Constraints, bodies, &mut self.sets);
        let touches = |body: &u32| owns_manifolds(body) || self.sets.size(*body) > 1;
        self.touching
            .extend(graph.awake.iter().copied().filter(touches));
        self.sort_by_island(&graph.caches);
        self.split_large_groups(bodies);
    }

    /// A counting sort, which also cuts the list into groups.
    fn sort_by_island(&mut self, caches: &[PairCache]) {
        self.counts.resize(caches.len(), 0);
        for &body in &self.touching {
            // An island's root comes first.
            self.counts[body as usize] = 0;
            let manifolds = caches[body as usize].manifolds.len() as u32;
            self.counts[self.sets.find(body) as usize] += manifolds;
        }

        self.members
            .resize_with(self.touching.len(), IslandBody::default);
        let (mut next_island, mut in_group) = (0, GROUP_CONTACTS);
        for &body in &self.touching {
            let root = self.sets.find(body);
            let count = &mut self.counts[root as usize];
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
