//! Programs as their authors wrote them for release 0.1: one with the host, one that is its own.

use std::error::Error;
use std::sync::Arc;

use ubot_backend_reference::movement::{self, Contact};
use ubot_backend_reference::{ReferenceFactory, ReferenceSolver};
use ubot_physics_api::*;
use ubot_physics_host::{BindingStatus, BodySpec, ComponentDesc, HostError, Mobility, World};

use crate::backend::{FrozenFactory, FrozenSolver};

fn near(actual: DVec3, expected: [f64; 3]) -> bool {
    actual.abs_diff_eq(expected.into(), 0.02)
}

#[test]
fn two_backends_share_a_world() -> Result<(), Box<dyn Error>> {
    assert!(Registry::global().find("FROZEN").is_some());
    let registry = Registry::new();
    registry.register("engines", ReferenceFactory::default())?;
    registry.register("mine", Arc::new(FrozenFactory))?;
    assert_eq!(registry.names(), ["reference", "frozen"]);

    let desc = WorldDesc::default()
        .with_name("yard")
        .with_gravity(DVec3::new(0.0, 0.0, -10.0))
        .with_setting(STEP_SECONDS_SETTING, 1.0 / 64.0);
    let mut world = World::with_registry(desc, &registry)?;
    world.set_max_steps_per_frame(100)?;
    let actor = world.add_actor("yard");
    let lift = ComponentDesc::new("lift", Mobility::Movable)
        .with_collision(CollisionSetup::new().with_boxes([
            BoxCollider::new(DVec3::new(400.0, 400.0, 20.0)).with_center_cm(-10.0 * DVec3::Z),
        ]))
        .with_material(Material::new(1.0, 0.0));
    let lift = world.add_component(actor, lift)?;
    let ball = |name: &str, x_cm| {
        ComponentDesc::new(name, Mobility::Movable)
            .with_translation_cm(DVec3::new(x_cm, 0.0, 50.0))
            .with_collision(CollisionSetup::sphere(50.0))
    };
    let rider = world.add_component(actor, ball("rider", 0.0))?;
    let thrown = world.add_component(actor, ball("thrown", 1000.0))?;
    let lamp = world.add_component(
        actor,
        ball("lamp", 0.0).with_parent(thrown).with_tag(NO_SCENE_TAG),
    )?;

    assert!(matches!(
        world.bind("nothing", [rider]),
        Err(HostError::BackendMissing { .. })
    ));
    let riding = world.bind("reference", [BodySpec::new(rider).with_mass(2.0)])?;
    let flying = world.bind("frozen", [thrown])?;
    let (solver, handle) = world.body_mut::<FrozenSolver>(thrown)?;
    solver.set_velocity(handle, DVec3::new(1.0, 0.0, 5.0));

    for frame in 0..=32 {
        let time = f64::from(frame) / 32.0;
        world.set_pose(lift, Pose::from_position(0.25 * time * DVec3::Z))?;
        world.advance_to(time)?;
    }
    let state = world.body_state(rider).ok_or("no state")?;
    assert!(near(state.pose.position, [0.0, 0.0, 0.75]));
    assert_eq!(
        (state.timestamp, state.source.as_deref()),
        (1.0, Some("reference"))
    );
    assert!(near(
        world.component(lamp)?.pose().position,
        [11.0, 0.0, 1.0]
    ));
    assert_eq!(
        world
            .scene_stats("reference")
            .map(|stats| stats.kinematic_bodies),
        Some(2)
    );
    assert_eq!(
        world.clock_stats("frozen").map(|stats| stats.steps),
        Some(64)
    );
    assert!(world.take_warnings().is_empty() && world.backend_fault("frozen").is_none());

    let (solver, handle) = world.body_mut::<ReferenceSolver>(rider)?;
    solver.apply_impulse(handle, 2.0 * DVec3::Z)?;
    world.unbind(riding)?;
    assert!(near(
        world.component(rider)?.linear_velocity(),
        [0.0, 0.0, 1.25]
    ));

    let gone = registry.unregister_package("mine")?;
    world.release_unregistered()?;
    assert!(!gone.is_in_use());
    assert_eq!(world.binding_status(flying), BindingStatus::BackendMissing);
    world.destroy_actor(actor)?;
    Ok(())
}

#[test]
fn a_solver_is_driven_directly() -> Result<(), BackendError> {
    let mut solver = ReferenceFactory::default().create_solver(&WorldDesc::default())?;
    assert!(solver.downcast_ref::<ReferenceSolver>().is_some());

    let slab = collision_shapes(&CollisionSetup::cuboid(DVec3::splat(200.0)), DVec3::ONE)?.shapes;
    let (id, under) = (SceneId(7), Pose::from_position(-DVec3::Z));
    let floor = SceneBody::new(id, ComponentId(1), SceneBodyKind::Kinematic, under, slab);
    let mut update = SceneUpdate::new(0.0).with_added([floor]);
    update
        .kinematic_poses
        .push(KinematicPose::new(id, under).with_teleported(true));
    assert_eq!(solver.update_scene(&update)?, SceneReport::default());

    let shapes = vec![Shape::new(Geometry::Sphere { radius: 0.5 })];
    let start = Transform {
        translation_cm: 100.0 * DVec3::Z,
        rotation: DQuat::IDENTITY,
        scale: DVec3::ONE,
    };
    let mut ball = BodyDesc::new(ComponentId(2), start, shapes).with_binding(BindingId(1));
    ball.settings.set("colour", "red");
    let handle = solver.add_body(&ball)?;

    let step = solver.step_seconds();
    let mut tracker: KinematicTracker = KinematicTracker::new(step);
    tracker.apply(&update);
    for number in 1..=(2.0 / step) as u32 {
        let info = StepInfo::new(f64::from(number) * step);
        solver.step(&info)?;
        tracker.step(&info);
    }
    assert!(
        tracker
            .iter()
            .all(|(motion, ())| motion.is_idle() && motion.end == under)
    );
    assert!(
        solver
            .body_state(handle)
            .is_some_and(|state| near(state.pose.position, [0.0, 0.0, 0.5]))
    );
    solver.remove_body(handle)
}

#[test]
fn plain_functions_keep_their_meaning() {
    assert_eq!(BACKEND_EXTENSION_POINT, "UBotPhysics.Backend");
    assert_eq!(
        right_handed::position(DVec3::ONE),
        DVec3::new(1.0, -1.0, 1.0)
    );
    assert_eq!(
        right_handed::angular(DVec3::ONE),
        DVec3::new(-1.0, 1.0, -1.0)
    );

    let out = movement::push_out(&[Contact::new(DVec3::X, 1.0), Contact::new(DVec3::Z, 2.0)]);
    assert!(near(out.offset, [1.0, 0.0, 2.0]) && !out.squeezed);
    assert!(near(
        movement::slide(DVec3::new(1.0, 0.0, -1.0), &[DVec3::Z]),
        [1.0, 0.0, 0.0]
    ));
}
