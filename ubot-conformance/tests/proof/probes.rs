//! Legal backends with a model of their own, which the kit knows only through a probe.

use ubot_conformance::{Probe, Suite};
use ubot_physics_api::{BodyState, Capabilities, DQuat, DVec3, Material, Pose, Shape, Solver};

use crate::legal::assert_conformant;
use crate::rig::{CONTACTS, KINEMATIC, Rig, RiggedSolver, STATIC, error, rig};
use crate::toy::Toy;

pub(crate) fn multirotor() -> (Rig, Probe) {
    multirotor_of(vec![Shape::cuboid(DVec3::new(0.25, 0.25, 0.12))])
}

/// Takes two bodies, by name alone. They reach 12 cm below their origin, and have air drag.
fn multirotor_of(frame: Vec<Shape>) -> (Rig, Probe) {
    let backend = rig()
        .on_add(move |engine, desc| {
            let is_taken = engine.bodies.values().any(|body| body.name == desc.name);
            if is_taken || !matches!(desc.name.as_deref(), Some("alpha" | "bravo")) {
                return error("the model has no free body of that name");
            }
            desc.validate()?;
            engine.add(
                desc.with_shapes(frame.clone())
                    .with_mass(1.5)
                    .with_inertia(None)
                    .with_material(Material::new(0.8, 0.0)),
            )
        })
        .before_step(|engine| {
            for (handle, state) in engine.states() {
                if state.linear_velocity.length() > 0.05 {
                    engine
                        .reference()
                        .apply_force(handle, state.linear_velocity * -0.45)
                        .unwrap();
                }
            }
        });
    let declared = CONTACTS
        .union(STATIC)
        .union(KINEMATIC)
        .with_accelerations()
        .with_deterministic();
    let probe = Probe::falling(0.12)
        .with_name("alpha")
        .with_name("bravo")
        .with_max_bodies(2);
    (backend.declaring_only(declared), probe)
}

#[test]
fn multirotor_by_probe() {
    let (backend, probe) = multirotor();
    assert_conformant(Suite::new(backend).probe(probe));
}

/// What is round or narrow passes between its skids, and meets its belly 9 cm higher.
#[test]
fn multirotor_on_skids() {
    let skid = |y: f64| {
        let place = Pose::from_position(DVec3::new(0.0, y, -0.1));
        Shape::cuboid(DVec3::new(0.2, 0.02, 0.02)).with_local_pose(place)
    };
    let hull = Shape::cuboid(DVec3::new(0.25, 0.25, 0.03));
    let (backend, probe) = multirotor_of(vec![hull, skid(-0.22), skid(0.22)]);
    assert_conformant(Suite::new(backend).probe(probe));
}

/// Ignores gravity, and drives each body at `velocity` once its motor has been started.
fn vehicle(velocity: DVec3, most: usize) -> (Rig, Probe) {
    let backend = rig()
        .map_world(|world| world.gravity = DVec3::ZERO)
        .map_body(|desc| {
            desc.shapes = Shape::sphere(0.3).into();
            desc.linear_velocity = DVec3::ZERO;
        })
        .refusing(move |engine, desc| {
            desc.settings.get("model") != Some("rover") || engine.bodies.len() >= most
        })
        .before_step(move |engine| {
            let running = engine.memo.handles.clone();
            engine.meddle(|handle, state: &mut BodyState| {
                if running.contains(&handle) {
                    (state.linear_velocity, state.angular_velocity) = (velocity, DVec3::ZERO);
                }
            });
        });
    let start_motor = |solver: &mut dyn Solver, handle| {
        let solver: &mut RiggedSolver = solver.downcast_mut().unwrap();
        solver.engine.get_mut().memo.handles.push(handle);
    };
    let probe = Probe::driven(0.3, velocity)
        .with_setting("model", "rover")
        .with_start(start_motor);
    (backend, probe.with_max_bodies(most))
}

#[test]
fn one_rover_that_is_driven_sideways() {
    let (backend, probe) = vehicle(DQuat::from_rotation_z(0.4) * DVec3::X * 0.8, 1);
    assert_conformant(Suite::new(backend.declaring_only(STATIC.union(KINEMATIC))).probe(probe));
}

#[test]
fn landers_that_are_driven_down() {
    let (backend, probe) = vehicle(DVec3::NEG_Z * 1.5, 5);
    assert_conformant(Suite::new(backend.declaring_only(STATIC.union(CONTACTS))).probe(probe));
}

#[test]
fn cart_that_keeps_its_hand_over_velocity_and_declares_nothing() {
    let toy = Toy {
        step_seconds: 2.0,
        implicitness: 0.0,
        is_f32: true,
    };
    let cart = toy
        .backend()
        .map_world(|world| world.gravity = DVec3::ZERO)
        .declaring_only(Capabilities::NONE);
    assert_conformant(Suite::new(cart).probe(Probe::driven(0.0, DVec3::new(2.0, 0.0, 0.5))));
}
