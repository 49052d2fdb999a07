//! Faults against EXT-1 to EXT-3.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use ubot_physics_api::DVec3;
use ubot_physics_api::ext::{Extensions, Wrench};

use super::engine::Engine;
use super::fault::{Fault, assert_all_are_caught, fault};
use super::rig::{FIVE, Rig, jointed, rig};

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    assert_all_are_caught(
        "ext::",
        [offers(), side_effects(), illegal_input()]
            .into_iter()
            .flatten(),
    );
}

/// Does `act` before each call of any extension.
fn in_every_call(act: impl Fn(&mut Engine) -> &mut Engine + Copy + Send + Sync + 'static) -> Rig {
    jointed()
        .on_join(move |engine, desc| act(engine).join(desc))
        .on_drives(move |engine, model, drives| act(engine).drive(model, drives))
        .on_wrench(move |engine, body, wrench| act(engine).wrench(body, wrench))
        .on_cast(move |engine, rays, ignore, hits| act(engine).cast(rays, ignore, hits))
        .on_contacts(move |engine, _| act(engine).contacts())
        .on_filter(move |engine, body, other, collides| act(engine).filter(body, other, collides))
        .on_save(move |engine| act(engine).save())
}

fn nudge_all(engine: &mut Engine, by: DVec3) -> &mut Engine {
    for (body, mut state) in engine.states() {
        state.linear_velocity += by;
        // A link is refused.
        engine.place(body, state).ok();
    }
    engine
}

fn offers() -> Vec<Fault> {
    let calls = AtomicU32::new(0);
    let fickle = rig().on_offer(move || {
        if calls.fetch_add(1, Relaxed) < 30 {
            FIVE
        } else {
            Extensions::NONE
        }
    });
    let forces_alone = rig().on_offer(|| Extensions::NONE.with_contact_forces());
    vec![
        fault("EXT-1", "the offer changes", "Return a constant", fickle).found_by("ext::offer"),
        fault(
            "EXT-1",
            "a flag lacks its trait",
            "needs `contact_reports`",
            forces_alone,
        ),
        fault(
            "EXT-1",
            "no accessor",
            "Return `Some(self)`",
            jointed().on_accessor(|_| false),
        ),
        fault(
            "EXT-1",
            "none before a step",
            "from a new solver",
            rig().on_accessor(|engine| engine.steps > 0),
        ),
        fault(
            "EXT-1",
            "no accessor, met in another check",
            "`cast_rays`",
            jointed().on_accessor(|_| false),
        )
        .found_by("rays::ray_hits"),
    ]
}

fn side_effects() -> Vec<Fault> {
    static SHARED: AtomicU32 = AtomicU32::new(0);
    let by = |filter, what, cause, backend| fault("EXT-2", what, cause, backend).found_by(filter);
    let rebuilt = in_every_call(|engine| {
        for (body, state) in engine.states() {
            engine
                .place(body, state.with_angular_velocity(DVec3::ZERO))
                .ok();
        }
        engine
    });
    let shuffled = rig().on_contacts(|engine, _| {
        let mut contacts = engine.contacts();
        if SHARED.fetch_add(1, Relaxed) % 2 == 1 {
            contacts.reverse();
        }
        contacts
    });
    let unready = in_every_call(|engine| {
        assert!(engine.steps > 0, "the model is not built yet");
        engine
    });
    vec![
        by(
            "disturb_nothing",
            "every call loses all spins",
            "reaches others",
            rebuilt,
        ),
        by(
            "nothing_else::rays",
            "reading costs a bit",
            "side effect",
            in_every_call(|e| nudge_all(e, DVec3::X * 1e-12)),
        ),
        by(
            "ext::calls_work",
            "a panic before the first step",
            "not built yet",
            unready,
        ),
        by(
            "ext::equal_calls",
            "a shared counter",
            "solvers share",
            in_every_call(|e| {
                nudge_all(e, DVec3::X * 1e-9 * f64::from(SHARED.fetch_add(1, Relaxed)))
            }),
        ),
        by(
            "equal_bits::contact_reports",
            "the list's order varies",
            "another order",
            shuffled,
        ),
    ]
}

fn illegal_input() -> Vec<Fault> {
    let cleared_first = rig().on_wrench(|engine, body, wrench| {
        engine.wrench(body, Wrench::ZERO)?;
        engine.wrench(body, wrench)
    });
    let sanitised = rig().on_place(|engine, body, mut state| {
        state.angular_velocity = DVec3::ZERO;
        engine.place(body, state)
    });
    let unchecked = jointed()
        .on_join(|engine, desc| Ok(engine.join(desc).unwrap()))
        .on_drives(|engine, model, drives| {
            engine.drive(model, drives).unwrap();
            Ok(())
        })
        .on_cast(|engine, rays, ignore, hits| Ok(engine.cast(rays, ignore, hits).unwrap()))
        .on_filter(|engine, body, other, collides| {
            engine.filter(body, other, collides).unwrap();
            Ok(())
        });
    vec![
        fault(
            "EXT-2",
            "a refusal clears the wrench",
            "Validate first",
            cleared_first,
        )
        .found_by("no_harm::body_inputs"),
        fault(
            "EXT-3",
            "half of a bad state is set",
            "a spin of NaN",
            sanitised,
        ),
        fault("EXT-3", "a panic on bad input", "unwrap", unchecked),
    ]
}
