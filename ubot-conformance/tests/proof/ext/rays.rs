//! Faults in `rays`.

use ubot_physics_api::ext::{BodyRef, Ray, RayHit};
use ubot_physics_api::{BodyHandle, DVec3, Geometry, Pose, SceneId, Shape};

use super::engine::Engine;
use super::fault::{Fault, assert_all_are_caught, fault};
use super::rig::{Rig, rig};

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "rays::",
        [answers(), shapes(), selection(), staleness()]
            .into_iter()
            .flatten(),
    );
}

/// Changes each hit.
fn hitting(
    change: impl Fn(&mut Engine, Ray, RayHit) -> Option<RayHit> + Send + Sync + 'static,
) -> Rig {
    rig().on_cast(move |engine, rays, ignore, hits| {
        let hits = engine.cast(rays, ignore, hits)?;
        Ok(rays
            .iter()
            .zip(hits)
            .map(|(ray, hit)| change(engine, *ray, hit?))
            .collect())
    })
}

/// Changes each ray.
fn aiming(change: fn(Ray) -> Ray) -> Rig {
    rig().on_cast(move |engine, rays, ignore, hits| {
        engine.cast(
            &rays.iter().copied().map(change).collect::<Vec<_>>(),
            ignore,
            hits,
        )
    })
}

fn ignoring(change: fn(&mut Engine, &[BodyHandle]) -> Vec<BodyHandle>) -> Rig {
    rig().on_cast(move |engine, rays, ignore, hits| {
        let ignore = change(engine, ignore);
        engine.cast(rays, &ignore, hits)
    })
}

fn body_of(engine: &Engine, body: BodyRef) -> (Pose, &[Shape]) {
    match body {
        BodyRef::Own(handle) => (engine.now(handle).pose, &engine.desc(handle).shapes),
        BodyRef::Scene(id) => (engine.scene[&id].pose, &engine.scene[&id].shapes),
        _ => unreachable!(),
    }
}

fn blind_to(is_skipped: fn(&Shape) -> bool) -> Rig {
    hitting(move |engine, _, hit| {
        (!body_of(engine, hit.body).1.iter().any(is_skipped)).then_some(hit)
    })
}

fn answers() -> Vec<Fault> {
    let simple =
        |what, cause, backend| fault("RAY-1", what, cause, backend).found_by("rays::ray_hits");
    let keeping_misses = rig().on_cast(|engine, rays, ignore, old| {
        let hits = engine.cast(rays, ignore, old.clone())?;
        Ok(hits
            .into_iter()
            .zip(old)
            .map(|(new, old)| new.or(old))
            .collect())
    });
    vec![
        simple("never a hit", "no hit", hitting(|_, _, _| None)),
        simple("a miss is not written", "not written", keeping_misses),
        simple(
            "a fraction",
            "fraction of",
            hitting(|_, ray, hit| Some(hit.with_distance(hit.distance / ray.max_distance))),
        ),
        simple(
            "centimetres",
            "100 times too large",
            hitting(|_, _, hit| Some(hit.with_distance(hit.distance * 100.0))),
        ),
        simple(
            "inward normal",
            "points into",
            hitting(|_, _, hit| Some(hit.with_normal(-hit.normal))),
        ),
        simple(
            "no normal",
            "not normalised",
            hitting(|_, _, hit| Some(hit.with_normal(DVec3::ZERO))),
        ),
        simple(
            "the engine's index",
            "never issued",
            hitting(|_, _, hit| Some(hit.with_body(BodyHandle(99).into()))),
        ),
    ]
}

fn shapes() -> Vec<Fault> {
    let surface =
        |what, cause, backend| fault("RAY-1", what, cause, backend).found_by("on_its_surface");
    let local = hitting(|e, _, hit| {
        Some(hit.with_normal(body_of(e, hit.body).0.rotation.inverse() * hit.normal))
    });
    vec![
        surface("normal in body axes", "in the body's axes", local),
        surface(
            "normal against the ray",
            "reversed direction",
            hitting(|_, ray, hit| Some(hit.with_normal(-ray.direction))),
        ),
        surface(
            "a margin of 1 cm",
            "margin",
            hitting(|_, _, hit| Some(hit.with_distance(hit.distance - 0.01))),
        ),
        surface(
            "no capsules",
            "a capsule",
            blind_to(|it| matches!(it.geometry, Geometry::Capsule { .. })),
        ),
        surface(
            "no local poses",
            "local pose",
            blind_to(|it| it.local_pose != Pose::IDENTITY),
        ),
        surface(
            "nothing nearer than 10 cm",
            "usual size",
            hitting(|_, _, hit| (hit.distance > 0.1).then_some(hit)),
        ),
        fault(
            "RAY-1",
            "no meshes",
            "skip meshes",
            blind_to(|it| matches!(it.geometry, Geometry::TriangleMesh { .. })),
        )
        .found_by("rays::mesh"),
    ]
}

fn selection() -> Vec<Fault> {
    let by = |filter, what, cause, backend| fault("RAY-1", what, cause, backend).found_by(filter);
    let farther = hitting(|engine, ray, hit| {
        let past = hit.distance + 1.2;
        let rest = Ray::new(
            ray.point_at(past),
            ray.direction,
            (ray.max_distance - past).max(0.0),
        );
        let next = engine.cast(&[rest], &[], vec![None]).unwrap()[0];
        Some(next.map_or(hit, |next| next.with_distance(next.distance + past)))
    });
    let cut_ids = hitting(|_, _, hit| match hit.body {
        BodyRef::Scene(id) => Some(hit.with_body(SceneId(id.0 & 0xffff_ffff).into())),
        _ => Some(hit),
    });
    let capped = rig().on_cast(|engine, rays, ignore, hits| {
        let hits = engine.cast(rays, ignore, hits)?.into_iter().enumerate();
        Ok(hits
            .map(|(index, hit)| hit.filter(|_| index < 4096))
            .collect())
    });
    let stopped = rig().on_cast(|engine, rays, ignore, hits| {
        let hits = engine.cast(rays, &[], hits)?.into_iter();
        Ok(hits
            .map(|hit| hit.filter(|hit| !ignore.iter().any(|it| hit.body == (*it).into())))
            .collect())
    });
    let lingering = ignoring(|engine, ignore| {
        engine.memo.handles.extend(ignore);
        engine.memo.handles.clone()
    });
    let awake_only = hitting(|e, _, hit| {
        (!matches!(hit.body, BodyRef::Own(it) if e.is_asleep(it))).then_some(hit)
    });
    let hidden = ignoring(|engine, _| engine.memo.handles.clone()).on_filter(
        |engine, body, other, collides| {
            engine.memo.handles.push(body);
            engine.filter(body, other, collides)
        },
    );
    vec![
        by(
            "nearest",
            "a farther hit",
            "rather than the nearest",
            farther,
        ),
        by(
            "max_distance",
            "no range",
            "`max_distance` is not applied",
            aiming(|ray| ray.with_max_distance(1e6)),
        ),
        by(
            "max_distance",
            "100 m at most",
            "length is limited",
            aiming(|ray| ray.with_max_distance(ray.max_distance.min(100.0))),
        ),
        by("own_answer", "ids of 32 bits", "cut to 32 bits", cut_ids),
        by("own_answer", "4,096 rays at most", "5000 rays", capped),
        by(
            "ignored",
            "nothing is ignored",
            "`ignore` is not applied",
            ignoring(|_, _| Vec::new()),
        ),
        by(
            "ignored",
            "one is ignored",
            "`ignore` is not applied",
            ignoring(|_, all| all.iter().copied().take(1).collect()),
        ),
        by(
            "ignored",
            "an ignored body stops the ray",
            "has to go on",
            stopped,
        ),
        by(
            "ignored",
            "ignored for good",
            "outlasts its call",
            lingering,
        ),
        by(
            "rays::sleeping",
            "sleeping bodies are skipped",
            "awake",
            awake_only,
        ),
        by(
            "hides_no_body",
            "a filter hides the body",
            "collision groups",
            hidden,
        ),
    ]
}

/// Sees each own body where the memo has it.
fn seeing_the_memo() -> Rig {
    rig().on_cast(|engine, rays, ignore, hits| {
        let present = engine.save()?;
        for (body, state) in engine.memo.states.clone() {
            engine.place(body, state).ok();
        }
        let hits = engine.cast(rays, ignore, hits);
        engine.restore(&present).and(hits)
    })
}

fn staleness() -> Vec<Fault> {
    let by = |filter, what, cause, backend| fault("RAY-2", what, cause, backend).found_by(filter);
    let note_states = |engine: &mut Engine| engine.memo.states = engine.states();
    let ghosts = rig()
        .on_remove(|engine, body| {
            engine.memo.handles.push(body);
            Ok(())
        })
        .on_update(|engine, mut update| {
            update.removed.clear();
            engine.update(update)
        });
    let late_kinematics = rig().on_update(|engine, mut update| {
        update.kinematic_poses.retain(|_| engine.steps % 8 == 0);
        engine.update(update)
    });
    let stale_after_set = seeing_the_memo().on_place(move |engine, body, state| {
        note_states(engine);
        engine.place(body, state)
    });
    let stale_after_restore = seeing_the_memo().on_restore(move |engine, snapshot| {
        note_states(engine);
        engine.restore(snapshot)
    });
    vec![
        by(
            "RAY-2",
            "the poses before the step",
            "earlier pose",
            seeing_the_memo().before_step(note_states),
        ),
        by(
            "rays::kinematic",
            "kinematic poses lag",
            "earlier pose",
            late_kinematics,
        ),
        by(
            "was_set",
            "stale after a teleport",
            "`set_body_state` does not update",
            stale_after_set,
        ),
        by(
            "was_restored",
            "stale after a restore",
            "`restore` does not update",
            stale_after_restore,
        ),
        by(
            "removals_are_seen",
            "removed bodies stay",
            "removed body",
            ghosts,
        ),
    ]
}
