//! Stage 4: bodies that touch are sorted into islands, and the contact solver finds their motion.
//!
//! Islands do not affect each other, so they are solved a cache-sized group at a time, and groups
//! can go to different threads. A body that touches nothing takes no part.

use std::mem::swap;

use ubot_physics_api::glam::Vec3;

use super::{
    Body, Key, Layer, Links, World,
    partition::Partition,
    prefetch::{AHEAD, prefetch},
    solver::{Context, Group, Level, Member, parts_of},
    workers::Spares,
};
use crate::tuning::GROUP_CONTACTS;

/// In `places`: the body touches nothing.
pub(super) const FREE: u32 = u32::MAX;

/// The present tick's islands.
#[derive(Debug)]
pub(super) struct Islands {
    /// The bodies with contacts, sorted.
    pub(super) touching: Vec<u32>,
    /// The same bodies, island by island.
    pub(super) members: Vec<Member>,
    /// By awake body: where it is among `members`.
    pub(super) places: Vec<u32>,
    /// Where each group starts among `members`, and where the last ends.
    group_starts: Vec<usize>,
    partition: Partition,
    /// By the least body of an island: its numbers of bodies and of manifolds.
    sizes: Vec<(u32, u32)>,
    /// The centres of a large group's bodies, each with its place in the group.
    centers: Vec<(Vec3, u32)>,
    /// By place in that group: the body and its part. By part: where its next body goes.
    homes: Vec<(u32, u32)>,
    next: Vec<usize>,
    solvers: Spares<Group>,
    /// The widest vectors to use.
    pub(super) level: Level,
}

impl Default for Islands {
    fn default() -> Self {
        Self {
            touching: Vec::new(),
            members: Vec::new(),
            places: Vec::new(),
            group_starts: Vec::new(),
            partition: Partition::default(),
            sizes: Vec::new(),
            centers: Vec::new(),
            homes: Vec::new(),
            next: Vec::new(),
            solvers: Spares::default(),
            level: Level::new(),
        }
    }
}

impl World {
    pub(super) fn solve_islands(&mut self) {
        let islands = &mut self.islands;
        islands.find(&self.awake, &self.links);
        if islands.touching.is_empty() {
            return;
        }
        islands.arrange(&self.links);
        islands.cut_large_groups(&self.layers.bodies);

        // Each group borrows its bodies' manifolds, so that it can change them on any thread.
        let mut trade_manifolds = |members: &mut [Member]| {
            for member in members {
                swap(
                    &mut member.manifolds,
                    &mut self.links[member.body as usize].manifolds,
                );
            }
        };
        trade_manifolds(&mut islands.members);
        let context = Context {
            layers: &self.layers,
            physics: &self.physics,
            workers: &self.workers,
            places: &islands.places,
            level: islands.level,
        };
        solve_groups(
            &islands.group_starts,
            &mut islands.members,
            &context,
            &islands.solvers,
        );
        trade_manifolds(&mut islands.members);
    }

    /// Narrows the solver's vectors, to show that their width changes nothing.
    #[cfg(test)]
    pub(super) fn limit_lanes(&mut self, level: Level) {
        self.islands.level = level;
    }
}

fn solve_groups(
    starts: &[usize],
    members: &mut [Member],
    context: &Context,
    solvers: &Spares<Group>,
) {
    if let &[first, _] = starts {
        return solvers.lend(|solver| solver.solve(members, first, context));
    }
    let middle = starts.len() / 2;
    let (low, high) = members.split_at_mut(starts[middle] - starts[0]);
    context.workers.join(
        || solve_groups(&starts[..=middle], low, context, solvers),
        || solve_groups(&starts[middle..], high, context, solvers),
    );
}

impl Islands {
    pub(super) fn release_buffers(&mut self) {
        *self = Self {
            level: self.level,
            ..Self::default()
        };
    }

    /// Joins the bodies that share a manifold. The scene joins nothing, as it does not yield.
    fn find(&mut self, awake: &[u32], links: &[Links]) {
        self.places.resize(links.len(), FREE);
        self.touching
            .drain(..)
            .for_each(|index| self.places[index as usize] = FREE);
        if awake
            .iter()
            .all(|&index| links[index as usize].manifolds.is_empty())
        {
            return;
        }
        self.partition.reset(awake);
        for (i, &index) in awake.iter().enumerate() {
            if let Some(&later) = awake.get(i + 2 * AHEAD) {
                (links[later as usize].manifolds.iter())
                    .for_each(|manifold| prefetch(&manifold.other));
            }
            for manifold in &links[index as usize].manifolds {
                self.places[index as usize] = 0;
                if let Key::Body(other) = manifold.other {
                    self.places[other as usize] = 0;
                    self.partition.join(index, other);
                }
            }
        }
        (self.touching).extend(
            awake
                .iter()
                .filter(|&&index| self.places[index as usize] != FREE),
        );
    }

    /// Lays the members out island by island, by a counting sort, and cuts them into groups.
    fn arrange(&mut self, links: &[Links]) {
        self.sizes.resize(links.len(), (0, 0));
        for &index in &self.touching {
            // An island's least body comes first.
            self.sizes[index as usize] = (0, 0);
            let size = &mut self.sizes[self.partition.root(index) as usize];
            *size = (
                size.0 + 1,
                size.1 + links[index as usize].manifolds.len() as u32,
            );
        }

        self.members
            .resize_with(self.touching.len(), Member::default);
        self.group_starts.clear();
        let (mut next_island, mut in_group) = (0, GROUP_CONTACTS);
        for &index in &self.touching {
            let root = self.partition.root(index) as usize;
            if root == index as usize {
                if in_group >= GROUP_CONTACTS {
                    self.group_starts.push(next_island as usize);
                    in_group = 0;
                }
                let (bodies, manifolds) = self.sizes[root];
                in_group += manifolds as usize;
                // From here on, the count says where the island's next body goes.
                self.sizes[root].0 = next_island;
                next_island += bodies;
            }
            let place = self.sizes[root].0;
            self.sizes[root].0 += 1;
            self.places[index as usize] = place;
            self.members[place as usize].body = index;
        }
        self.group_starts.push(self.members.len());
    }

    /// Gives each part of a large group the bodies of one region, so that few contacts join parts.
    /// Each part keeps its bodies' order, as a new order in every tick would stir a pile.
    fn cut_large_groups(&mut self, bodies: &Layer<Body>) {
        for group in self.group_starts.windows(2) {
            let parts = parts_of(group[1] - group[0]);
            if parts.count() == 1 {
                continue;
            }
            let members = &self.members[group[0]..group[1]];
            self.homes.clear();
            (self.homes).extend(members.iter().map(|member| (member.body, 0)));
            self.centers.clear();
            let centers = self
                .homes
                .iter()
                .map(|home| bodies[home.0].center.as_vec3());
            self.centers.extend(centers.zip(0..));
            parts.arrange(&mut self.centers);

            self.next.clear();
            for part in 0..parts.count() {
                self.next.push(group[0] + parts.start(part));
                for &(_, place) in &self.centers[parts.range(part)] {
                    self.homes[place as usize].1 = part as u32;
                }
            }
            for &(body, part) in &self.homes {
                let next = &mut self.next[part as usize];
                self.members[*next].body = body;
                self.places[body as usize] = *next as u32;
                *next += 1;
            }
        }
    }
}
