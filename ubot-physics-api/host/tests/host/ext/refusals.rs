//! HOST-17: what every extension's call refuses, and what a backend's failure does.

use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use crate::rig::*;

/// A call for a body of the named backend.
type Call = fn(&mut World, &str, ComponentId) -> Result<(), HostError>;

/// Each call that reaches the solver at once, with its extension and its callback.
const CALLS: [(&str, &str, Call); 5] = [
    ("body_inputs", "full.set_wrench", |w, _, id| {
        w.set_wrench(id, Wrench::ZERO)
    }),
    ("body_inputs", "full.set_body_state", |w, _, id| {
        w.set_body_state(id, &BodyState::default())
    }),
    ("rays", "full.cast_rays", |w, backend, id| {
        w.cast_ray(backend, RAY, &[id]).map(drop)
    }),
    ("contact_reports", "full.contacts", |w, _, id| {
        w.contacts(id).map(drop)
    }),
    ("snapshots", "full.save", |w, _, _| w.save().map(drop)),
];

fn stepped(backend: &str) -> (Rig, ComponentId) {
    let mut rig = Rig::with_extensions();
    let (ball, _) = rig.bound("ball", backend);
    rig.frame(0.0);
    rig.frame(1.0);
    rig.transcript();
    (rig, ball)
}

#[test]
fn a_missing_extension_is_an_error_that_names_it_and_the_backend() {
    let (mut rig, ball) = stepped("a");
    let wall = rig.add(fixed("wall"));
    let lacks = |extension| format!("backend `a` does not offer the extension `{extension}`");
    for (extension, _, call) in CALLS {
        assert_says(call(&mut rig.world, "a", ball), &lacks(extension));
    }
    assert_says(
        rig.world.watch_touches(ball, true),
        &lacks("contact_reports"),
    );
    assert_says(
        rig.world.set_pair_collides(wall, ball, false),
        &lacks("pair_filter"),
    );
    assert_eq!(rig.world.pair_collides(wall, ball), Ok(true));
    assert_eq!(rig.world.extensions("a"), Some(Extensions::NONE));
    // The recorder has every accessor, but what counts is what its factory offers.
    assert_eq!(rig.transcript(), "");
}

#[test]
fn bad_input_is_refused_with_its_cause_and_reaches_no_solver() {
    let (mut rig, ball) = stepped("full");
    let [gone, loose] = [(); 2].map(|()| rig.add(ComponentDesc::new("loose", Mobility::Movable)));
    let world = &mut rig.world;
    world.destroy_component(gone).unwrap();
    for (_, _, call) in &CALLS[..4] {
        assert_says(call(world, "full", gone), "is stale");
    }
    assert_says(world.watch_touches(gone, true), "is stale");
    assert_says(world.set_pair_collides(gone, ball, false), "is stale");
    assert_says(
        world.set_pair_collides(ball, ball, false),
        "both are `ball`",
    );
    assert_says(
        world.set_wrench(loose, Wrench::ZERO),
        "`loose` is not bound",
    );
    let wrench = Wrench::ZERO.with_torque(DVec3::INFINITY);
    assert_says(
        world.set_wrench(ball, wrench),
        "`ball`: the wrench's torque must be finite",
    );
    let state = BodyState::default().with_linear_velocity(DVec3::NAN);
    assert_says(world.set_body_state(ball, &state), "linear velocity");
    assert_says(
        world.cast_ray("full", RAY.with_direction(DVec3::ZERO), &[]),
        "direction",
    );
    assert_says(
        world.cast_rays("full", &[RAY; 2], &[], &mut [None]),
        "one slot for each",
    );
    assert_says(world.cast_ray("nobody", RAY, &[]), "no solver");
    assert_eq!(
        (rig.transcript(), rig.position(ball)),
        (String::new(), DVec3::X)
    );
}

#[test]
fn no_call_is_made_from_inside_a_callback() {
    let (mut rig, ball) = stepped("full");
    let snapshot = rig.world.save().unwrap();
    let _inside = callback::enter("step");
    for (_, _, call) in CALLS {
        assert_says(call(&mut rig.world, "full", ball), "CALL-8");
    }
    assert_says(rig.world.restore(&snapshot), "CALL-8");
}

#[test]
fn a_panic_faults_that_backend_alone() {
    for (_, callback, call) in CALLS {
        let (mut rig, ball) = stepped("full");
        let (other, _) = rig.bound("other", "full too");
        rig.frame(1.0);
        rig.frame(2.0);
        rig.on(callback, || panic!("broken"));
        for _ in 0..2 {
            assert_says(call(&mut rig.world, "full", ball), "panicked: broken");
        }
        rig.frame(3.0);
        assert_eq!([rig.position(ball).x, rig.position(other).x], [2.0, 2.0]);
        assert_eq!(rig.warning_kinds(), [WarningKind::Faulted]);
    }
}

#[test]
fn a_refusal_carries_the_backends_message_and_changes_nothing() {
    // `contacts` has no input to refuse, so its error is a fault.
    for (extension, callback, call) in CALLS {
        let (mut rig, ball) = stepped("full");
        rig.fail(callback);
        assert_says(call(&mut rig.world, "full", ball), "out of luck");
        assert_eq!(rig.position(ball), DVec3::X);
        assert_eq!(
            rig.world.backend_fault("full").is_some(),
            extension == "contact_reports"
        );
    }
}

#[test]
fn an_offer_without_its_accessor_is_a_fault() {
    let (mut rig, ball) = stepped("full");
    rig.script("full").hides_body_inputs = true;
    assert_says(rig.world.set_wrench(ball, Wrench::ZERO), "EXT-1");
}
