//! Collision detection for one substep of one island.

use std::mem::take;

use super::{Member, member::position};
use crate::{
    collision::Aabb,
    pipeline::{
        broad_phase::{fatten_body, swept_aabb},
        narrow_phase::NarrowPhase,
        span::Span,
    },
    state::{Bodies, BodyId, BodyView, Params},
};

/// Brings the members' manifolds up to date for their motion during `span`.
pub(super) fn detect(
    members: &mut [Member],
    world: &Bodies,
    params: &Params,
    span: Span,
    narrow_phase: &mut NarrowPhase,
) {
    for index in 0..members.len() {
        let Member { body, proxy, .. } = &mut members[index];
        body.bound_motion(params.gravity, span.seconds);
        let needed = swept_aabb(body, body.margin(params.gravity, span.seconds));
        if !proxy.contains(&needed) {
            // It has left the path that the tick's broad phase foresaw.
            (*proxy, body.needs_proxy) = (fatten_body(&needed, body), true);
            find_pairs(members, index, world);
        }
    }
    for index in 0..members.len() {
        let mut cache = take(&mut members[index].cache);
        let (member, mut any_due) = (&members[index], false);
        let view = |id: BodyId| match id {
            BodyId::Dynamic(slot) => {
                position(members, slot).map(|other| BodyView::Dynamic(&members[other].body))
            }
            _ => world.get(id),
        };
        let own = BodyView::Dynamic(&member.body).odometer_after(span.end());
        let slack = span.reuse_distance(&member.body);
        for pair in &mut cache.pairs {
            pair.is_due = view(pair.other)
                .is_some_and(|other| own + other.odometer_after(span.end()) >= pair.expiry + slack);
            any_due |= pair.is_due;
        }
        if any_due {
            cache.widen_due_scene_pairs();
            narrow_phase.update(&member.body, &mut cache, view, params, span);
        }
        members[index].cache = cache;
    }
}

/// Pairs one member with the scene and with the other members that its proxy overlaps.
fn find_pairs(members: &mut [Member], index: usize, world: &Bodies) {
    let Member {
        slot,
        proxy,
        ref mut cache,
        ..
    } = members[index];
    world.scene_overlapping(
        |aabb: &Aabb| aabb.overlaps(&proxy),
        |other| {
            if world.colliding(slot, other).is_some() {
                cache.insert(other);
            }
        },
    );
    for other in 0..members.len() {
        let (a, b) = (&members[index], &members[other]);
        let ids = [a.slot, b.slot].map(BodyId::Dynamic);
        if other == index || !b.proxy.overlaps(&proxy) || world.filter.excludes(ids[0], ids[1]) {
            continue;
        }
        if a.body.pair_rank(a.slot) < b.body.pair_rank(b.slot) {
            members[index].cache.insert(ids[1]);
        } else {
            members[other].cache.insert(ids[0]);
        }
    }
}
