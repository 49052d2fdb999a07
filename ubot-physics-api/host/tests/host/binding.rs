//! HOST-5 and HOST-6, and reaching a backend's own controls.

use std::sync::Arc;

use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::{recorder::RecordingSolver, rig::*};

#[test]
fn host_5_a_refusal_removes_the_bodies_already_taken() {
    let mut rig = Rig::new();
    let links = ["hip", "knee", "foot"].map(|name| rig.add(movable(name)));
    let binding = rig.world.add_binding("a", links).unwrap();
    assert_eq!(rig.world.binding_status(binding), BindingStatus::Unbound);

    rig.fail("a.add_body foot");
    assert_says(
        rig.world.rebind(binding),
        "backend `a` rejected `foot`: out of luck",
    );
    assert_eq!(rig.world.binding_status(binding), BindingStatus::Rejected);
    assert!(
        links
            .iter()
            .all(|&link| rig.world.body_handle(link).is_none())
    );

    rig.note("the second try");
    rig.world.rebind(binding).unwrap();
    assert_eq!(rig.world.binding_status(binding), BindingStatus::Bound);
    assert_eq!(rig.world.binding_error(binding), None);
    assert!(rig.tape().bodies.iter().all(|body| body.binding == binding));
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_5_only_movable_components_of_one_actor_are_bound_and_only_once() {
    let mut rig = Rig::new();
    let (taken, binding) = rig.bound("taken", "a");
    let (ball, floor) = (rig.add(movable("ball")), rig.add(fixed("floor")));
    let other = rig.world.add_actor("other");
    let stranger = rig.world.add_component(other, movable("stranger")).unwrap();
    rig.transcript();

    assert_says(rig.world.bind("b", [ball, floor]), "`floor` is static");
    assert_says(
        rig.world.bind("b", [ball, stranger]),
        "`stranger` belongs to another",
    );
    assert_says(rig.world.bind("b", [ball, ball]), "listed twice");
    assert_says(
        rig.world.bind("b", [ball, taken]),
        "`taken` is already bound",
    );
    assert_says(rig.world.bind("b", Vec::<BodySpec>::new()), "at least one");
    assert_says(rig.world.rebind(binding), "already bound");
    assert_eq!(rig.world.binding_status(binding), BindingStatus::Bound);
    assert_eq!(rig.transcript(), "");
}

#[test]
fn host_5_a_missing_backend_lists_the_known_ones() {
    let mut rig = Rig::new();
    let ball = rig.add(movable("ball"));
    let binding = rig.world.add_binding("bullet", [ball]).unwrap();
    let error = rig.world.rebind(binding).unwrap_err();
    assert!(error.to_string().contains("a, b, statics, movers, blind"));
    assert_eq!(
        rig.world.binding_status(binding),
        BindingStatus::BackendMissing
    );
    assert_eq!(rig.world.binding_error(binding), Some(&error));

    rig.world.bind("a", [ball]).unwrap();
    assert_says(rig.world.rebind(binding), "joined another binding");
}

#[test]
fn the_hand_over_carries_all_of_the_component_and_the_spec() {
    let mut rig = Rig::new();
    let transform = at(1.0, -2.0, 3.0).with_scale(DVec3::splat(2.0));
    let material = Material::new(0.25, 0.75);
    let ball = rig.add(
        movable("ball")
            .with_transform(transform)
            .with_material(material),
    );
    rig.world.set_velocity(ball, DVec3::Y, DVec3::Z).unwrap();
    let inertia = Inertia::new(DVec3::X, DMat3::IDENTITY);
    let spec = BodySpec::new(ball)
        .with_mass(3.0)
        .with_inertia(inertia)
        .with_name("x500")
        .with_setting("rotors", 4)
        .with_extension(Arc::new(7_u8));
    rig.world.bind("a", [spec]).unwrap();

    let desc = rig.tape().bodies.remove(0);
    assert_eq!(
        (desc.component, desc.transform, desc.material),
        (ball, transform, material)
    );
    assert_eq!(*desc.shapes, [Shape::sphere(1.0)]);
    assert_eq!(
        (desc.linear_velocity, desc.angular_velocity),
        (DVec3::Y, DVec3::Z)
    );
    assert_eq!((desc.mass, desc.inertia), (3.0, Some(inertia)));
    assert_eq!(
        (desc.name.as_deref(), desc.settings.get("rotors")),
        (Some("x500"), Some("4"))
    );
    assert_eq!(desc.extension.unwrap().downcast_ref(), Some(&7_u8));
}

#[test]
fn host_6_unbinding_reads_the_last_state_and_leaves_it_on_the_component() {
    let mut rig = Rig::new();
    let (ball, binding) = rig.bound("ball", "blind");
    rig.frame(0.0);
    rig.frame(1.0);
    let (solver, handle) = rig.world.body_mut::<RecordingSolver>(ball).unwrap();
    let kicked = BodyState::new(at(5.0, 0.0, 0.0).to_pose(), DVec3::Y, DVec3::Z);
    solver.bodies.insert(handle, kicked);
    rig.note("unbind");
    rig.world.unbind(binding).unwrap();
    rig.frame(2.0);

    let component = rig.world.component(ball).unwrap();
    assert_eq!(component.transform(), at(5.0, 0.0, 0.0));
    assert_eq!(
        (component.linear_velocity(), component.angular_velocity()),
        (DVec3::Y, DVec3::Z)
    );
    assert_eq!(rig.world.body_state(ball), None);
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_6_destroying_unbinds() {
    let mut rig = Rig::new();
    let links = ["hip", "knee", "foot"].map(|name| rig.add(movable(name)));
    let binding = rig.world.bind("blind", links).unwrap();
    rig.world.destroy_component(links[0]).unwrap();
    assert_eq!(rig.world.binding_status(binding), BindingStatus::Bound);
    assert_eq!(rig.world.body_handle(links[2]), Some(BodyHandle(3)));
    rig.note("destroy the actor");
    rig.world.destroy_actor(rig.actor).unwrap();
    assert_eq!(rig.world.binding_status(binding), BindingStatus::Unbound);
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_6_a_move_is_undone_and_a_new_shape_waits_for_the_next_binding() {
    let mut rig = Rig::new();
    let (ball, binding) = rig.bound("ball", "blind");
    rig.bound("watcher", "a");
    rig.frame(0.0);
    rig.frame(1.0);
    let doubled = at(9.0, 9.0, 9.0).with_scale(DVec3::splat(2.0));
    rig.world.set_transform(ball, doubled).unwrap();
    rig.world
        .set_collision(ball, CollisionSetup::sphere(100.0))
        .unwrap();
    rig.frame(1.5);
    assert_eq!(rig.position(ball), DVec3::X);
    let (_, seen) = rig.tape().updates.pop().unwrap();
    assert_eq!(seen.kinematic_poses[0].pose.position, DVec3::X);
    assert_eq!(rig.tape().bodies.len(), 2);

    rig.world.unbind(binding).unwrap();
    rig.world.rebind(binding).unwrap();
    assert_eq!(*rig.tape().bodies[2].shapes, [Shape::sphere(2.0)]);
}

#[test]
fn typed_access_says_why_it_fails() {
    struct Other;
    impl Solver for Other {
        fn add_body(&mut self, _: &BodyDesc) -> Result<BodyHandle, BackendError> {
            Err(BackendError::new("only a type"))
        }
        fn remove_body(&mut self, _: BodyHandle) -> Result<(), BackendError> {
            Ok(())
        }
        fn step_seconds(&self) -> f64 {
            1.0
        }
        fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
            Ok(())
        }
        fn body_state(&self, _: BodyHandle) -> Option<BodyState> {
            None
        }
    }

    let mut rig = Rig::new();
    let (ball, _) = rig.bound("ball", "a");
    let loose = rig.add(movable("loose"));
    assert_says(rig.world.body_mut::<Other>(ball).map(drop), "is not a `");
    assert_says(
        rig.world.body_mut::<Other>(loose).map(drop),
        "`loose` is not bound",
    );
    assert_says(rig.world.solver::<Other>("b").map(drop), "has no solver");
}
