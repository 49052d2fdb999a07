//! Stage 4: bodies that touch are sorted into islands, and the contact solver finds their motion.
//!
//! Islands do not affect each other, so they are solved a cache-sized group at a time, and groups
//! can go to different threads. A body that touches nothing takes no part.

use std::mem::swap;

use ubot_physics_api::glam::Vec3;

use super::{
    Body, Key, Layer, Links, World,
    partition::Partition,
    solver::{Context, Group, Level, Member, cut},
    workers::Spares,
};
use crate::{collision::widest_axis, tuning::GROUP_CONTACTS};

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
    /// A large group's bodies with their centres: in their order, and in that of a selection.
    centers: [Vec<(Vec3, u32)>; 2],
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
            centers: Default::default(),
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
        islands.halve_large_groups(&self.layers.bodies);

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
        for &index in awake {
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

    /// Puts the bodies on one side of a plane before those on the other, so that few contacts join
    /// the halves. Each half keeps its order, as a new order in every tick would stir a pile.
    fn halve_large_groups(&mut self, bodies: &Layer<Body>) {
        for group in self.group_starts.windows(2) {
            let Some(cut) = cut(group[1] - group[0]) else {
                continue;
            };
            let (members, [centers, selected]) =
                (&mut self.members[group[0]..group[1]], &mut self.centers);
            centers.clear();
            centers.extend(
                members
                    .iter()
                    .map(|member| (bodies[member.body].center.as_vec3(), member.body)),
            );
            let axis = widest_axis(centers);
            let order = |a: &(Vec3, u32), b: &(Vec3, u32)| {
                a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
            };
            selected.clone_from(centers);
            let median = *selected.select_nth_unstable_by(cut, order).1;
            let mut next = [0, cut];
            for center in centers.iter() {
                let next = &mut next[usize::from(order(center, &median).is_ge())];
                members[*next].body = center.1;
                self.places[center.1 as usize] = (group[0] + *next) as u32;
                *next += 1;
            }
        }
    }
}
