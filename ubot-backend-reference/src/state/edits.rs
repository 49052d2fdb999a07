//! The state as a whole, and the changes that come from outside. Each wakes what it could affect.

use std::{collections::BTreeSet, sync::Arc};

use ubot_physics_api::{Pose, SceneBodyKind};

use super::{
    Activity, Bodies, Body, BodyId, ConstraintGraph, Obstacle, PairCache, Params,
    constraint::ConstraintIndex,
};
use crate::tuning::CONTACT_MARGIN;

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub(crate) bodies: Bodies,
    pub(crate) graph: ConstraintGraph,
    /// The kinematic bodies that have been given a motion for the next tick.
    pub(crate) moved_kinematics: Vec<u32>,
    pub(super) constraints: ConstraintIndex,
    /// The bodies that were removed since the last step. Its contacts may still name their slots.
    pub(crate) removed: BTreeSet<BodyId>,
    /// The steps begun so far.
    pub(crate) steps: u64,
    /// Seconds since islands were last tested for sleep.
    pub(crate) since_sleep_test: f64,
}

impl State {
    #[inline]
    pub(crate) fn body(&self, index: u32) -> Option<&Body> {
        self.bodies.dynamic.get(index)
    }

    /// Wakes a live body, so that it may be changed.
    #[inline]
    pub(crate) fn woken_body(&mut self, index: u32) -> &mut Body {
        self.wake(index);
        &mut self.bodies.dynamic[index]
    }

    /// The number of the present step, or of the last. It is 0 before the first.
    #[inline]
    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    /// For queries.
    pub(crate) fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    /// Call this after a batch of changes, to keep queries fast.
    pub(crate) fn optimize(&mut self) {
        self.bodies.optimize();
    }

    pub(crate) fn add_body(&mut self, body: Body, params: &Params) -> u32 {
        let aabb = body.collider.bounds_at(&body.pose);
        let index = self.bodies.dynamic.insert(body, aabb);
        let slots = self.bodies.dynamic.slots.len();
        self.graph.resize(slots);
        self.bodies.forecasts.resize(slots);
        self.graph.awake.push(index);
        self.quarantine_if_diverged(index, params);
        index
    }

    pub(crate) fn remove_body(&mut self, index: u32) {
        self.remove_constraints_of(index);
        self.detach_body(index);
        self.graph.caches[index as usize] = PairCache::default();
        self.bodies.dynamic.remove(index);
        self.forget(BodyId::Dynamic(index));
        if self.graph.awake.len() > 2 * self.bodies.dynamic.slots.len() {
            self.graph.tidy(&self.bodies.dynamic);
        }
        if self.bodies.dynamic.len() == 0 {
            (self.graph, self.bodies.forecasts, self.removed) = Default::default();
        }
    }

    /// The pairs that other bodies have with it end in the next tick, so this needs no query.
    pub(crate) fn teleport_body(&mut self, index: u32, pose: Pose) {
        self.wake(index);
        self.graph.caches[index as usize].clear_contacts();
        let body = &mut self.bodies.dynamic[index];
        if body.activity == Activity::Quarantined {
            self.graph.awake.push(index);
        }
        body.set_pose(pose);
        (body.activity, body.sleep_timer) = (Activity::Awake, 0.0);
        let aabb = body.collider.bounds_at(&body.pose);
        self.bodies.dynamic.proxies.set(index, aabb);
    }

    /// Takes a diverged body out of the simulation, so that its NaNs reach no other. A link takes
    /// its whole model along.
    pub(crate) fn quarantine_if_diverged(&mut self, index: u32, params: &Params) {
        if !self.bodies.dynamic[index].has_diverged(params) {
            return;
        }
        log::warn!(
            "body {index} is quarantined: its motion is not finite, or too fast to simulate"
        );
        let root = self.bodies.dynamic[index]
            .link
            .map(|link| link.root as usize);
        match root.and_then(|root| self.graph.caches[root].articulation.as_mut()) {
            Some(model) => {
                model.stop();
                Arc::clone(&model.links)
                    .iter()
                    .for_each(|&link| self.quarantine(link));
            }
            None => self.quarantine(index),
        }
    }

    fn quarantine(&mut self, index: u32) {
        self.detach_body(index);
        self.bodies.dynamic.proxies.remove(index);
        let body = &mut self.bodies.dynamic[index];
        body.freeze();
        body.activity = Activity::Quarantined;
    }

    pub(crate) fn quarantine_diverged_bodies(&mut self, params: &Params) {
        for index in self.graph.awake.clone() {
            self.quarantine_if_diverged(index, params);
        }
        self.graph.tidy(&self.bodies.dynamic);
        // Until the next narrow phase, the graph still has edges to them.
        self.since_sleep_test = 0.0;
    }

    pub(crate) fn reserve_statics(&mut self, more: usize) {
        self.bodies.statics.reserve(more);
    }

    pub(crate) fn add_obstacle(&mut self, kind: SceneBodyKind, obstacle: Obstacle) -> BodyId {
        let aabb = obstacle.collider.bounds_at(&obstacle.pose);
        let (proxy, bodies) = (aabb.expanded(CONTACT_MARGIN), &mut self.bodies);
        let id = match kind {
            SceneBodyKind::Kinematic => {
                BodyId::Kinematic(bodies.kinematics.insert(obstacle, proxy))
            }
            _ => BodyId::Static(bodies.statics.insert(obstacle, proxy)),
        };
        self.add_pairs_with(id);
        id
    }

    pub(crate) fn remove_obstacle(&mut self, id: BodyId) {
        self.remove_pairs_with(id);
        self.forget(id);
        match id {
            BodyId::Static(index) => self.bodies.statics.remove(index),
            BodyId::Kinematic(index) => {
                self.moved_kinematics.retain(|&moved| moved != index);
                self.bodies.kinematics.remove(index);
            }
            BodyId::Dynamic(index) => self.remove_body(index),
        }
    }

    /// Has a kinematic body go from `start` to `end` in the next tick. If it `jumped` to `start`,
    /// nothing on its way there is touched. A body that stops needs one call with `start == end`.
    #[inline]
    pub(crate) fn set_kinematic_motion(
        &mut self,
        index: u32,
        start: Pose,
        end: Pose,
        jumped: bool,
    ) {
        if jumped {
            self.remove_pairs_with(BodyId::Kinematic(index));
            self.bodies.kinematics.proxies.remove(index);
            self.bodies.kinematics[index].clearance = 0.0;
        }
        self.bodies.kinematics[index].set_motion(start, end);
        self.moved_kinematics.push(index);
    }

    /// Switches collision between two bodies, and wakes them.
    pub(crate) fn set_collides(&mut self, a: BodyId, b: BodyId, collides: bool) {
        self.bodies.filter.set(a, b, collides);
        self.filter_changed(a, b);
    }

    pub(super) fn filter_changed(&mut self, a: BodyId, b: BodyId) {
        for (body, other) in [(a, b), (b, a)] {
            if let BodyId::Dynamic(index) = body {
                self.woken_body(index).needs_proxy = true;
                self.graph.caches[index as usize].expire(other);
            }
        }
    }

    /// Leaves nothing of a removed body for the next one in its slot.
    fn forget(&mut self, id: BodyId) {
        self.bodies.filter.remove_body(id);
        self.removed.insert(id);
    }

    /// Pairs an obstacle with the bodies that overlap its proxy, and wakes them.
    pub(crate) fn add_pairs_with(&mut self, id: BodyId) {
        self.edit_neighbours(id, |cache, id| _ = cache.insert(id));
    }

    /// Removes the pairs that others have with `id`, and wakes them: it may have supported them.
    pub(crate) fn remove_pairs_with(&mut self, id: BodyId) {
        self.edit_neighbours(id, PairCache::remove);
    }

    /// Wakes a body and its island.
    #[inline]
    pub(crate) fn wake(&mut self, index: u32) {
        self.graph.wake(&mut self.bodies.dynamic, index, self.steps);
    }

    /// Wakes the bodies that overlap the proxy of `id`.
    #[inline]
    pub(crate) fn wake_neighbours(&mut self, id: BodyId) {
        let bodies = &self.bodies.dynamic;
        if self.graph.asleep == 0 {
            return;
        }
        let mut asleep = Vec::new();
        bodies.proxies.overlapping(self.bodies.proxy(id), |index| {
            if bodies[index].activity == Activity::Asleep {
                asleep.push(index);
            }
        });
        asleep.into_iter().for_each(|index| self.wake(index));
    }

    fn edit_neighbours(&mut self, id: BodyId, edit: impl Fn(&mut PairCache, BodyId)) {
        let (region, caches) = (*self.bodies.proxy(id), &mut self.graph.caches);
        let proxies = &mut self.bodies.dynamic.proxies;
        proxies.optimize();
        proxies.overlapping(&region, |index| edit(&mut caches[index as usize], id));
        self.wake_neighbours(id);
    }

    /// Ends a body's pairs, before it leaves the simulation.
    fn detach_body(&mut self, index: u32) {
        self.wake(index);
        self.graph.caches[index as usize].clear_contacts();
        // Those that others own are in its island, which is awake. This makes them expire.
        self.bodies.forecasts.set(index, f64::INFINITY);
        self.graph.is_untidy = true;
    }
}
