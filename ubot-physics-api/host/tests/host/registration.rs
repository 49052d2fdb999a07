//! HOST-1 to HOST-4 and HOST-7: finding backends, and the life of a solver.

use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::{
    recorder::{Recorder, RecordingSolver},
    rig::*,
};

#[test]
fn host_1_names_ignore_ascii_case() {
    let mut rig = Rig::new();
    rig.bound("ball", "BLIND");
    rig.bound("cube", "Blind");
    assert_eq!(rig.world.backends().collect::<Vec<_>>(), ["blind"]);
    assert!(
        rig.registry
            .register("other", rig.recorder("bLind"))
            .is_err()
    );
}

#[test]
fn host_2_an_unknown_version_is_never_called() {
    let mut rig = Rig::new();
    let future = Recorder {
        version: ContractVersion::new(9, 0),
        ..rig.recorder("future")
    };
    assert!(rig.registry.register("future", future).is_err());
    let ball = rig.add(movable("ball"));
    assert_says(rig.world.bind("future", [ball]), "no backend is named");
    assert_eq!(rig.transcript(), "");
}

#[test]
fn host_3_one_solver_from_the_first_binding_to_the_worlds_end() {
    let mut rig = Rig::new();
    rig.register("hasty", BOTH_KINDS, 1e-5);
    let ball = rig.add(movable("ball"));
    assert_says(rig.world.bind("hasty", [ball]), "step_seconds must be");
    rig.fail("a.create_solver");
    assert_says(
        rig.world.bind("a", [ball]),
        "rejected the world: out of luck",
    );

    rig.note("the next binding tries again, and later ones share the solver");
    let binding = rig.world.bind("a", [ball]).unwrap();
    rig.world.unbind(binding).unwrap();
    rig.bound("cube", "a");
    assert_eq!(rig.world.capabilities("a"), Some(BOTH_KINDS));
    rig.note("the world ends");
    rig.world = World::new(WorldDesc::default()).unwrap();
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_4_a_callback_changes_neither_the_registry_nor_another_world() {
    let mut rig = Rig::new();
    let (_, binding) = rig.bound("ball", "a");
    let registry = rig.registry.clone();
    rig.on("a.step", move || {
        assert!(registry.unregister_package("a").is_err());
        let mut other = World::with_registry(WorldDesc::default(), &registry)?;
        let actor = other.add_actor("other");
        let ball = other.add_component(actor, movable("ball"))?;
        assert_says(
            other.bind("b", [ball]),
            "cannot bind from inside a backend's `step`",
        );
        assert_says(other.advance_to(0.0), "from inside");
        Ok(())
    });
    rig.frame(0.0);
    rig.frame(1.0);
    rig.frame(2.0);
    assert!(rig.tape().hooks.is_empty());
    assert_eq!(rig.world.binding_status(binding), BindingStatus::Bound);
}

#[test]
fn host_7_unregistering_takes_bodies_back_and_a_return_gets_the_whole_scene() {
    let mut rig = Rig::new();
    rig.add(fixed("floor"));
    let (ball, binding) = rig.bound("ball", "a");
    rig.frame(0.0);
    rig.frame(1.0);
    let gone = rig.registry.unregister_package("a").unwrap();
    assert!(gone.is_in_use());
    rig.frame(2.0);
    assert!(!gone.is_in_use());
    assert_eq!(rig.position(ball), DVec3::X);
    assert_eq!(
        rig.world.binding_status(binding),
        BindingStatus::BackendMissing
    );

    rig.register("a", BOTH_KINDS, 1.0);
    rig.world.rebind(binding).unwrap();
    rig.frame(3.0);
    rig.frame(4.0);
    assert_eq!(rig.position(ball), 2.0 * DVec3::X);
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_7_a_backend_is_in_use_until_every_world_has_let_go() {
    let mut rig = Rig::new();
    rig.bound("ball", "a");
    let mut second = World::with_registry(WorldDesc::default(), &rig.registry).unwrap();
    let actor = second.add_actor("actor");
    let ball = second.add_component(actor, movable("ball")).unwrap();
    second.bind("a", [ball]).unwrap();

    let gone = rig.registry.unregister_package("a").unwrap();
    rig.world.release_unregistered().unwrap();
    assert!(gone.is_in_use());
    second.release_unregistered().unwrap();
    assert!(!gone.is_in_use());
}

#[test]
fn host_7_a_backend_swapped_between_frames_gets_a_new_solver() {
    let mut rig = Rig::new();
    let (_, old) = rig.bound("ball", "a");
    rig.registry.unregister_package("a").unwrap();
    rig.register("a", BOTH_KINDS, 0.5);
    rig.bound("cube", "a");
    assert_eq!(rig.world.binding_status(old), BindingStatus::BackendMissing);
    let solver = rig.world.solver::<RecordingSolver>("a").unwrap();
    assert_eq!((solver.step_seconds(), solver.bodies.len()), (0.5, 1));
}
