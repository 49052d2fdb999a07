//! HOST-15: a fault stays with one backend in one world.

use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::rig::*;

fn panic_in(rig: &Rig, call: &'static str) {
    rig.on(call, || panic!("on purpose"));
}

#[test]
fn host_15_an_error_or_a_panic_in_a_frame_stops_that_backend_alone() {
    for (call, panics) in [
        ("a.step", false),
        ("a.step", true),
        ("a.update_scene", false),
        ("a.update_scene", true),
        ("a.body_state", true),
    ] {
        let mut rig = Rig::new();
        let (ball, binding) = rig.bound("ball", "a");
        let (other, other_binding) = rig.bound("other", "b");
        rig.frame(0.0);
        rig.frame(1.0);
        if panics {
            panic_in(&rig, call)
        } else {
            rig.fail(call)
        }
        rig.frame(2.0);
        rig.transcript();
        rig.world.set_transform(ball, at(9.0, 9.0, 9.0)).unwrap();
        rig.frame(3.0);

        assert!(!rig.transcript().contains("a."), "{call}");
        assert_eq!(
            (rig.position(ball), rig.position(other)),
            (DVec3::X, 3.0 * DVec3::X)
        );
        assert_eq!(rig.world.body_state(ball).unwrap().timestamp, 1.0);
        assert_eq!(rig.world.binding_status(binding), BindingStatus::Faulted);
        assert_eq!(
            rig.world.binding_status(other_binding),
            BindingStatus::Bound
        );
        assert_eq!(
            rig.warning_kinds(),
            [WarningKind::Faulted, WarningKind::MovedWhileBound]
        );
        let cause = if panics {
            "panicked: on purpose"
        } else {
            "out of luck"
        };
        assert_eq!(
            rig.world.binding_error(binding).unwrap().to_string(),
            format!("backend `a` faulted in `{}`: {cause}", &call[2..])
        );
    }
}

#[test]
fn host_15_a_panic_while_binding_is_a_fault_and_binds_nothing() {
    for call in ["a.capabilities", "a.create_solver", "a.add_body second"] {
        let mut rig = Rig::new();
        let pair = ["first", "second"].map(|name| rig.add(movable(name)));
        panic_in(&rig, call);
        assert_says(rig.world.bind("a", pair), "panicked: on purpose");
        assert!(rig.world.backend_fault("a").is_some());
        rig.frame(0.0);
        rig.world.bind("b", pair).unwrap();
    }
}

#[test]
fn host_15_a_fault_lasts_until_a_reset_and_spares_other_worlds() {
    let mut rig = Rig::new();
    let (_, first) = rig.bound("first", "blind");
    let (second, second_binding) = rig.bound("second", "blind");
    rig.fail("blind.remove_body");
    panic_in(&rig, "blind.drop");
    rig.world.unbind(first).unwrap();
    assert_says(rig.world.rebind(first), "faulted in `remove_body`");

    rig.note("another world");
    let mut other = World::with_registry(WorldDesc::default(), &rig.registry).unwrap();
    let actor = other.add_actor("actor");
    let ball = other.add_component(actor, movable("ball")).unwrap();
    other.bind("blind", [ball]).unwrap();

    rig.note("reset");
    rig.world.reset_backend("blind").unwrap();
    assert_eq!(
        rig.world.binding_status(second_binding),
        BindingStatus::Unbound
    );
    rig.world.rebind(second_binding).unwrap();
    rig.frame(0.0);
    rig.frame(1.0);
    assert_eq!(rig.position(second), DVec3::X);
    insta::assert_snapshot!(rig.transcript());
}
