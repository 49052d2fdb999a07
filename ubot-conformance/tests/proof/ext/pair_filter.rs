//! Faults in `pair_filter`.

use ubot_physics_api::BodyHandle;
use ubot_physics_api::ext::BodyRef;

use super::engine::Engine;
use super::fault::{Fault, assert_all_are_caught, fault};
use super::rig::{Rig, rig};
use crate::rig::{CONTACTS, RIGID};

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught("filter::", [switching(), lifetimes()].into_iter().flatten());
}

fn by(filter: &'static str, what: &'static str, cause: &'static str, backend: Rig) -> Fault {
    fault("FILTER-1", what, cause, backend).found_by(filter)
}

fn skipping(skips: fn(&mut Engine, BodyHandle, BodyRef, bool) -> bool) -> Rig {
    rig().on_filter(move |engine, body, other, collides| {
        match skips(engine, body, other, collides) {
            true => Ok(()),
            false => engine.filter(body, other, collides),
        }
    })
}

/// Keeps the pairs that are off in the memo.
pub(super) fn noting_pairs() -> Rig {
    rig().on_filter(|engine, body, other, collides| {
        match collides {
            true => engine.memo.pairs.remove(&(body, other)),
            false => engine.memo.pairs.insert((body, other)),
        };
        engine.filter(body, other, collides)
    })
}

pub(super) fn set_noted_pairs(engine: &mut Engine, collides: bool) {
    for (body, other) in engine.memo.pairs.clone() {
        engine.filter(body, other, collides).ok();
    }
}

fn switching() -> Vec<Fault> {
    let whole_scene = rig().on_filter(|engine, body, _, collides| {
        let ids: Vec<_> = engine.scene.keys().copied().collect();
        ids.into_iter()
            .try_for_each(|id| engine.filter(body, id.into(), collides))
    });
    let for_all_bodies = rig().on_filter(|engine, _, other, collides| {
        for body in engine.handles() {
            engine.filter(body, other, collides).ok();
        }
        Ok(())
    });
    let late = skipping(|engine, body, other, _| engine.memo.pairs.insert((body, other)))
        .after_step(|e| set_noted_pairs(e, false));
    let counting = rig().on_filter(|engine, body, other, collides| {
        engine.memo.count = engine
            .memo
            .count
            .saturating_add_signed(if collides { -1 } else { 1 });
        engine.filter(body, other, engine.memo.count == 0)
    });
    let ordered = skipping(|engine, body, other, collides| match collides {
        true => !engine.memo.pairs.remove(&(body, other)),
        false => !engine.memo.pairs.insert((body, other)) && collides,
    });
    let dropped = || skipping(|_, _, _, _| true);
    vec![
        by("is_switched_off", "dropped", "no effect", dropped()),
        by(
            "is_switched_off",
            "dropped, with no scene",
            "vx",
            dropped().on_capabilities(|| RIGID.union(CONTACTS)),
        ),
        by(
            "is_switched_off",
            "the whole scene is off",
            "floor below too",
            whole_scene,
        ),
        by(
            "resting_pair_parts",
            "only new contacts",
            "present contact",
            skipping(|e, body, _, _| {
                e.contacts()
                    .iter()
                    .any(|it| it.body == body || it.other == body.into())
            }),
        ),
        by(
            "resting_pair_parts",
            "no waking",
            "does not wake",
            skipping(|e, body, _, _| e.is_asleep(body)),
        ),
        by("resting_pair_parts", "a step late", "a step late", late),
        by(
            "resting_pair_parts",
            "off for every body",
            "other bodies too",
            for_all_bodies,
        ),
        by(
            "last_call",
            "never on again",
            "switched on again",
            skipping(|_, _, _, collides| collides),
        ),
        by("last_call", "counted", "counted", counting),
        by("last_call_wins::own", "ordered pairs", "two pairs", ordered),
        by(
            "every_shape_passes",
            "not for compounds",
            "some of the two bodies' shapes",
            skipping(|e, body, _, _| e.desc(body).shapes.len() > 1),
        ),
        by(
            "every_shape_passes",
            "not in CCD",
            "Continuous collision",
            skipping(|e, body, _, _| e.now(body).linear_velocity.length() > 10.0),
        ),
        by(
            "other_pairs",
            "256 pairs at most",
            "pairs",
            skipping(|engine, _, _, _| {
                engine.memo.count += 1;
                engine.memo.count > 256
            }),
        ),
    ]
}

fn lifetimes() -> Vec<Fault> {
    let rebuilt = noting_pairs().on_remove(|engine, body| {
        set_noted_pairs(engine, true);
        engine.remove(body)
    });
    let kept_for_handles = noting_pairs()
        .on_add(|engine, desc| engine.add(desc).inspect(|_| set_noted_pairs(engine, false)));
    let kept_for_ids = noting_pairs()
        .on_remove(|engine, body| {
            engine.memo.pairs.clear();
            engine.remove(body)
        })
        .on_update(|engine, update| {
            engine
                .update(update)
                .inspect(|_| set_noted_pairs(engine, false))
        });
    vec![
        by(
            "outlasts_other",
            "lost in a rebuild",
            "an earlier body is removed",
            rebuilt,
        ),
        fault(
            "EXT-2",
            "passes to the next handle",
            "body is replaced",
            kept_for_handles,
        )
        .found_by("leaves_no_filter"),
        fault(
            "EXT-2",
            "passes to the next scene body",
            "slab is replaced",
            kept_for_ids,
        )
        .found_by("leaves_no_filter"),
    ]
}
