//! Sleeping: an island whose bodies have all been at rest for a while stops being simulated.

use crate::{
    state::{Body, BodyId, Edges, Params, State, UnionFind},
    tuning::{SLEEP_INTERVAL, SLEEP_SPEED, SLEEP_SPIN, SLEEP_TIME},
};

/// Smaller bodies have the threshold of this size, in metres, which rounding can still meet.
const MIN_SLEEP_RADIUS: f64 = 0.001;

#[derive(Debug, Default)]
pub(super) struct Sleep {
    islands: UnionFind,
    /// By the root of an island: whether all of it is at rest.
    is_at_rest: Vec<bool>,
}

pub(super) fn sleep_islands(state: &mut State, params: &Params, scratch: &mut Sleep) {
    state.since_sleep_test += params.tick;
    if !params.options.sleeping || state.since_sleep_test < SLEEP_INTERVAL {
        return;
    }
    state.since_sleep_test = 0.0;
    let (bodies, graph) = (&mut state.bodies, &mut state.graph);
    let is_restless = |&index: &u32| bodies.dynamic[index].sleep_timer < SLEEP_TIME;
    if graph.awake.iter().all(is_restless) {
        return;
    }

    let Sleep {
        islands,
        is_at_rest,
    } = scratch;
    graph.find_islands(Edges::Neighbours, &bodies.dynamic, islands);
    is_at_rest.clear();
    is_at_rest.resize(graph.caches.len(), true);
    for &index in &graph.awake {
        let is_near_and_moving = |id: BodyId| {
            matches!(id, BodyId::Kinematic(slot)
                if bodies.proxy(id).overlaps(bodies.dynamic.proxies.get(index))
                    && bodies.kinematics[slot].travel > 0.0)
        };
        let mut pairs = graph.caches[index as usize].pairs.iter();
        if pairs.any(|pair| is_near_and_moving(pair.other)) {
            bodies.dynamic[index].sleep_timer = 0.0;
        }
        is_at_rest[islands.find(index) as usize] &= bodies.dynamic[index].sleep_timer >= SLEEP_TIME;
    }
    graph.put_to_sleep(&mut bodies.dynamic, islands, |root| {
        is_at_rest[root as usize]
    });
}

/// Counts the time for which a body has been at rest. Call it after the body has moved.
#[inline]
pub(super) fn update_sleep_timer(body: &mut Body, params: &Params) {
    // A body that is being pushed out of a penetration moves, but has no velocity.
    let slow = SLEEP_SPEED.min(SLEEP_SPIN * body.motion.radius.max(MIN_SLEEP_RADIUS));
    if body.moved > slow * params.tick {
        body.sleep_timer = 0.0;
        return;
    }
    // Only a supported body can stay slow under gravity. Without gravity a slow body may be
    // drifting, and nothing sleeps in mid-air (PHYS-1).
    let fall_speed_squared = params.gravity.length_squared() * SLEEP_TIME * SLEEP_TIME;
    let limit = if fall_speed_squared > 100.0 * SLEEP_SPEED * SLEEP_SPEED {
        slow
    } else {
        0.0
    };
    let speed = body.velocity.length() + body.angular_velocity.length() * body.motion.radius;
    if speed <= limit && (limit > 0.0 || fall_speed_squared == 0.0) && body.load().is_none() {
        body.sleep_timer += params.tick;
    } else {
        body.sleep_timer = 0.0;
    }
}
