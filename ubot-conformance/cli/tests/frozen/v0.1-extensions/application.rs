//! Programs that use each extension through the host, load a URDF file and record a run.

use std::error::Error;

use ubot_backend_reference::{ContactSolver, ReferenceFactory, ReferenceOptions};
use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;
use ubot_physics_recording::Recording;
use ubot_physics_urdf::{Loader, Note, NoteKind, Robot, UrdfError};

use super::backend::OFFERED;
use super::wrapper::WrapperFactory;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const FRAME: f64 = 1.0 / 32.0;

/// A world whose gravity is 10 m/s², with the floor's top at 0.
fn yard() -> Outcome<(World, ComponentId)> {
    let desc = WorldDesc::default()
        .with_gravity(DVec3::new(0.0, 0.0, -10.0))
        .with_setting("step_seconds", 1.0 / 256.0)
        .with_setting("contact_solver", ContactSolver::Auto);
    let mut world = World::new(desc)?;
    let actor = world.add_actor("yard");
    let floor = ComponentDesc::new("floor", Mobility::Static)
        .with_translation_cm(-50.0 * DVec3::Z)
        .with_collision(CollisionSetup::cuboid(DVec3::new(2000.0, 2000.0, 100.0)));
    let floor = world.add_component(actor, floor)?;
    Ok((world, floor))
}

/// It has 2 kg and a radius of 0.5 m.
fn add_ball(world: &mut World, backend: &str, position: DVec3) -> Outcome<ComponentId> {
    let actor = world.add_actor("ball");
    let ball = ComponentDesc::new("ball", Mobility::Movable)
        .with_translation_cm(100.0 * position)
        .with_material(Material::new(1.0, 0.0))
        .with_collision(CollisionSetup::sphere(50.0));
    let ball = world.add_component(actor, ball)?;
    world.bind(backend, [BodySpec::new(ball).with_mass(2.0)])?;
    world.advance_to(world.time().unwrap_or(0.0))?;
    Ok(ball)
}

fn run(world: &mut World, frames: u32) -> Result<(), HostError> {
    (0..frames).try_for_each(|_| world.advance_to(world.time().unwrap_or(0.0) + FRAME))
}

#[track_caller]
fn assert_at(world: &World, component: ComponentId, expected: [f64; 3]) {
    let position = world.component(component).unwrap().pose().position;
    assert!(position.abs_diff_eq(expected.into(), 0.02), "{position}");
}

#[test]
fn a_ball_is_pushed_seen_felt_filtered_and_rewound() -> Outcome {
    let (mut world, floor) = yard()?;
    let ball = add_ball(&mut world, "adapter", 2.0 * DVec3::Z)?;
    assert_eq!((world.backend_of(ball), world.extensions("adapter")), (Some("adapter"), Some(OFFERED)));

    world.set_wrench(ball, Wrench::new(DVec3::new(4.0, 0.0, 20.0), DVec3::ZERO))?;
    run(&mut world, 32)?;
    assert_at(&world, ball, [1.0, 0.0, 2.0]);

    let down = Ray::new(DVec3::new(1.0, 0.0, 5.0), -DVec3::Z, 10.0);
    let ComponentHit { component, distance, point, normal, .. } = world.cast_ray("adapter", down, &[])?.unwrap();
    assert!(component == ball && (distance - 2.5).abs() < 0.02 && normal.z > 0.99);
    assert!(point.abs_diff_eq(down.point_at(distance), 1e-9));
    let mut hits = [None; 2];
    world.cast_rays("adapter", &[down, down.with_max_distance(1.0)], &[ball], &mut hits)?;
    assert_eq!(hits.map(|hit| hit.map(|hit| hit.component)), [Some(floor), None]);

    // Dropped from 0.1 m, it lands after 0.14 s.
    world.set_wrench(ball, Wrench::ZERO)?;
    world.set_body_state(ball, &BodyState::new(Pose::from_position(0.6 * DVec3::Z), DVec3::ZERO, DVec3::ZERO))?;
    world.watch_touches(ball, true)?;
    run(&mut world, 5)?;
    let Touch { component, other, began, ended, max_force, max_force_in_frame, .. } = *world.touches().next().unwrap();
    assert_eq!((component, other, ended), (ball, floor, None));
    assert!((began.unwrap() - 1.14).abs() < 0.02 && max_force > Some(20.0) && max_force == max_force_in_frame);
    run(&mut world, 16)?;
    let contacts: Vec<ComponentContact> = world.contacts(ball)?;
    assert!(contacts.iter().all(|it| (it.component, it.other) == (ball, floor) && it.normal.z > 0.99 && it.point.z < 0.02));
    assert!((contacts.iter().map(|it| it.force.unwrap().z).sum::<f64>() - 20.0).abs() < 1.0);

    let resting: WorldSnapshot = world.save()?;
    assert_eq!(resting.time(), world.time());
    world.set_pair_collides(ball, floor, false)?;
    run(&mut world, 16)?;
    assert_at(&world, ball, [0.0, 0.0, -0.75]);
    world.restore(&resting)?;
    assert!(world.pair_collides(ball, floor)?);
    run(&mut world, 16)?;
    assert_at(&world, ball, [0.0, 0.0, 0.5]);

    world.advance_to_with(world.time().unwrap() + FRAME, |step: &mut BetweenSteps<'_>| {
        assert!(step.moves(ball) && step.backend() == "adapter" && step.time() > step.step_seconds());
        assert_eq!(step.body_state(ball)?.pose, step.pose(ball)?);
        assert_eq!(step.contacts(ball)?[0].other, floor);
        assert_eq!(step.cast_ray(down, &[ball])?.unwrap().component, floor);
        step.cast_rays(&[down, down], &[], &mut hits)?;
        step.set_wrench(ball, Wrench::ZERO)
    })?;

    add_ball(&mut world, "adapter", 9.0 * DVec3::Z)?;
    assert!(matches!(world.restore(&resting), Err(HostError::OutdatedSnapshot { .. })));
    assert!(matches!(yard()?.0.restore(&resting), Err(HostError::ForeignSnapshot)));
    Ok(())
}

#[test]
fn a_robot_is_loaded_driven_moved_to_another_backend_and_recorded() -> Outcome {
    let folder = tempfile::tempdir()?;
    let loader = Loader::new().with_package("arm", folder.path()).with_search_folder(folder.path());
    let Robot { model, notes, .. } = loader.load_str(include_str!("arm.urdf"), "arm.urdf")?;
    assert!(notes.iter().any(|Note { kind, line, .. }| (*kind, *line) == (NoteKind::Ignored, 10)));
    let UrdfError { path, line, .. } = ubot_physics_urdf::load(folder.path().join("absent.urdf")).unwrap_err();
    assert!(path.ends_with("absent.urdf") && line.is_none());
    assert_eq!((model.joint_index("shoulder"), model.frame("tip").unwrap().link), (Some(0), 1));

    let (mut world, _) = yard()?;
    let spec = ModelSpec::new(model.clone(), Base::Fixed)
        .with_name("left arm")
        .with_state(ModelState::new(&model))
        .with_pose(Pose::from_position(DVec3::Z))
        .with_setting("colour", "red")
        .with_strict(true);
    let arm: ModelId = world.spawn("adapter", spec)?;
    let instance: &ModelInstance = world.model(arm)?;
    let (tip, binding, actor) = (instance.frame("tip")?, instance.binding(), instance.actor());
    assert_eq!((instance.root(), instance.joint_index("shoulder")?), (instance.links()[0], 0));
    assert_eq!(world.component(instance.root())?.link_of(), Some(arm));
    assert!(matches!(instance.frame("elbow"), Err(HostError::UnknownName { .. })));

    let mut recording = Recording::new().with_memory_limit_mib(16);
    recording.set_color(instance.root(), [200, 40, 40]);
    let servo = Drive::to_position(0.5, 100.0, 6.0);
    world.set_drives(arm, &[Drive::from_effort(1.0)])?;
    world.set_drive(arm, "shoulder", servo)?;
    for frame in 0..=32 {
        world.advance_to_with(f64::from(frame) * FRAME, |step| {
            let mut states = [JointState::default()];
            step.joint_states(arm, &mut states)?;
            assert_eq!(states[0], step.joint_state(arm, "shoulder")?);
            step.set_drives(arm, &[Drive::new()])?;
            step.set_drive(arm, "shoulder", servo)
        })?;
        recording.capture(&world);
    }
    // The file's left is the contract's -Y.
    let turned = [0.5 * 0.5_f64.cos(), -0.5 * 0.5_f64.sin(), 1.1];
    assert_at(&world, tip, turned);

    world.unbind(binding)?;
    world.rebind_to(binding, "reference")?;
    run(&mut world, 4)?;
    assert_at(&world, tip, turned);
    let instance = world.model(arm)?;
    assert_eq!((instance.drives(), instance.joint_states()), (&[servo][..], &[instance.joint_state("shoulder")?][..]));
    world.set_model_state(arm, &world.model_state(arm)?.with_positions([0.0]))?;
    assert_at(&world, tip, [0.5, 0.0, 1.1]);
    world.destroy_actor(actor)?;
    assert!(matches!(world.model(arm), Err(HostError::StaleModel(_))));

    let (path, mut bytes) = (folder.path().join("run.glb"), Vec::new());
    recording.save(&path)?;
    recording.write(&mut bytes)?;
    assert!(recording.warnings().is_empty() && bytes.starts_with(b"glTF") && std::fs::read(path)? == bytes);
    assert!(String::from_utf8_lossy(&bytes).contains("left arm"));
    Ok(())
}

#[test]
fn constraints_hold_until_they_are_removed() -> Outcome {
    let (mut world, _) = yard()?;
    let mut balls = Vec::new();
    for x in [0.0, 2.0, 4.0] {
        balls.push(add_ball(&mut world, "adapter", DVec3::new(x, 0.0, 3.0))?);
    }
    let hinge = ConstraintSpec::hinge(balls[0], None, DVec3::new(1.0, 0.0, 3.0), DVec3::Z);
    world.add_constraint(hinge)?;
    world.add_constraint(ConstraintSpec::weld(balls[1], balls[0]).with_collide(true))?;
    let hook: ConstraintId = world.add_constraint(ConstraintSpec::ball(balls[2], None, DVec3::new(4.0, 0.0, 4.0)))?;
    run(&mut world, 16)?;
    assert_at(&world, balls[1], [2.0, 0.0, 3.0]);
    assert!(world.constraint_holds(hook));
    world.remove_constraint(hook)?;
    run(&mut world, 16)?;
    assert_at(&world, balls[2], [4.0, 0.0, 1.75]);
    assert!(matches!(world.remove_constraint(hook), Err(HostError::StaleConstraint(_))));
    Ok(())
}

#[test]
fn a_missing_extension_is_named() -> Outcome {
    let registry = Registry::new();
    registry.register("mine", WrapperFactory::default())?;
    let options = ReferenceOptions::default().with_contact_solver(ContactSolver::Scalar);
    registry.register("engines", ReferenceFactory::new(options))?;
    let mut world = World::with_registry(WorldDesc::default(), &registry)?;
    let ball = add_ball(&mut world, "wrapper", DVec3::Z)?;
    let Err(HostError::MissingExtension { backend, extension, .. }) = world.set_wrench(ball, Wrench::ZERO) else {
        panic!("the wrapper offers nothing");
    };
    assert_eq!((&*backend, &*extension.to_string()), ("wrapper", "body_inputs"));
    add_ball(&mut world, "reference", DVec3::Z)?;
    assert!(world.extensions("reference").unwrap().contains(OFFERED));
    Ok(())
}
