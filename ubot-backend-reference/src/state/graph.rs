//! The constraint graph: dynamic bodies are its nodes, and their pairs and joints its edges.
//!
//! It alone says what is connected. Its components are the islands that are solved together, that
//! fall asleep together and that wake together. The scene has infinite mass, and connects nothing.

use std::mem::take;

use super::{Activity, Arena, Body, BodyId, Manifold, PairCache, UnionFind};
use crate::parallel::{AHEAD, prefetch};

/// Which edges count.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Edges {
    /// Those that can carry an impulse in this tick.
    Constraints,
    /// Also those of bodies whose proxies overlap. Such bodies sleep together, so an awake body
    /// reaches a sleeping one only through a new pair, which wakes it.
    Neighbours,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ConstraintGraph {
    /// By body. They are stored apart from the bodies, so that a thread can change one body's
    /// pairs while it reads any body.
    pub(crate) caches: Vec<PairCache>,
    /// The bodies that the stages work on. The broad phase sorts them.
    pub(crate) awake: Vec<u32>,
    /// Whether `awake` may hold a body twice, or one that is gone. Edits leave that to the next step.
    pub(super) is_untidy: bool,
    /// The number of sleeping bodies.
    pub(super) asleep: usize,
    /// By sleeping body: the next of its island, in a ring.
    next_asleep: Vec<u32>,
}

impl ConstraintGraph {
    pub(super) fn resize(&mut self, slots: usize) {
        self.caches.resize_with(slots, PairCache::default);
        self.next_asleep.resize(slots, 0);
    }

    /// Makes `awake` hold each awake body once, and no other.
    #[inline]
    pub(crate) fn tidy(&mut self, bodies: &Arena<Body>) {
        if take(&mut self.is_untidy) {
            self.awake.sort_unstable();
            self.awake.dedup();
            self.awake.retain(|&body| {
                bodies
                    .get(body)
                    .is_some_and(|body| body.activity == Activity::Awake)
            });
        }
    }

    /// Finds the connected components of the awake bodies.
    pub(crate) fn find_islands(&self, edges: Edges, bodies: &Arena<Body>, islands: &mut UnionFind) {
        islands.reset(&self.awake);
        for (position, &body) in self.awake.iter().enumerate() {
            if let Some(&later) = self.awake.get(position + 2 * AHEAD) {
                let manifolds = self.caches[later as usize].manifolds.iter();
                manifolds.for_each(|manifold| prefetch(&manifold.other));
            }
            let cache = &self.caches[body as usize];
            for manifold in &cache.manifolds {
                if let BodyId::Dynamic(other) = manifold.other {
                    islands.union(body, other);
                }
            }
            if let Some(model) = &cache.articulation {
                model
                    .links
                    .iter()
                    .for_each(|&link| islands.union(body, link));
            }
            for other in cache
                .constraints
                .iter()
                .filter_map(|constraint| constraint.desc.other)
            {
                if bodies[other.0].activity == Activity::Awake {
                    islands.union(body, other.0);
                }
            }
            if let Edges::Neighbours = edges {
                for pair in &cache.pairs {
                    if let BodyId::Dynamic(other) = pair.other
                        && bodies.proxies.get(other).overlaps(bodies.proxies.get(body))
                    {
                        islands.union(body, other);
                    }
                }
            }
        }
    }

    /// Puts to sleep each of the `islands` for whose root `is_at_rest` holds.
    pub(crate) fn put_to_sleep(
        &mut self,
        bodies: &mut Arena<Body>,
        islands: &mut UnionFind,
        is_at_rest: impl Fn(u32) -> bool,
    ) {
        self.awake.retain(|&body| {
            let root = islands.find(body);
            if !is_at_rest(root) {
                return true;
            }
            // The root is the island's least body, so it comes first and starts the ring.
            self.next_asleep[body as usize] = body;
            self.next_asleep.swap(root as usize, body as usize);
            let cache = &mut self.caches[body as usize];
            cache.manifolds.iter_mut().for_each(Manifold::clear_totals);
            cache.ended.clear();
            cache.has_slept = true;
            if let Some(model) = &mut cache.articulation {
                model.stop();
            }
            self.asleep += 1;
            bodies[body].stop();
            bodies[body].activity = Activity::Asleep;
            false
        });
    }

    /// Wakes the island of `body`, during or after step number `step`.
    pub(super) fn wake(&mut self, bodies: &mut Arena<Body>, mut body: u32, step: u64) {
        while bodies[body].activity == Activity::Asleep {
            let woken = &mut bodies[body];
            (woken.activity, woken.sleep_timer) = (Activity::Awake, 0.0);
            woken.begin_step(step);
            self.asleep -= 1;
            self.awake.push(body);
            body = self.next_asleep[body as usize];
        }
    }
}
