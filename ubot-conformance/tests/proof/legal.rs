//! Backends that are odd but legal. The whole suite runs on each, and has to find it conformant.

use std::sync::atomic::{AtomicU32, Ordering};

use ubot_conformance::{CheckOutcome, Probe, Report, Suite, Verdict};
use ubot_physics_api::{
    BodyHandle, BodyState, Capabilities, DQuat, DVec3, Geometry, KinematicPose, Material,
    SceneBodyKind, SceneReport, Shape, Solver,
};

use crate::loners::Loners;
use crate::rig::{Rig, RiggedSolver, error, has_large_hull, has_mesh, rig};
use crate::toy::Toy;

const RIGID: Capabilities = Capabilities::NONE.with_rigid_bodies();
const STATIC: Capabilities = Capabilities::NONE.with_static_scene_geometry();
const KINEMATIC: Capabilities = Capabilities::NONE.with_kinematic_foreign_bodies();
const CONTACTS: Capabilities = Capabilities::NONE.with_contacts();

pub(crate) fn complaints(report: &Report) -> String {
    let binding = report.checks().iter().filter(|check| check.fails_the_run());
    let lines =
        binding.map(|check| format!("{}: {}\n", check.name(), check.message().unwrap_or("")));
    lines.collect()
}

#[track_caller]
fn assert_conformant(suite: Suite) {
    let _report = conformant(suite);
}

#[track_caller]
fn conformant(suite: Suite) -> Report {
    let report = suite.run().unwrap();
    assert_eq!(
        report.verdict(),
        Some(Verdict::Conformant),
        "\n{}",
        complaints(&report)
    );
    report
}

/// Declares these capabilities, and panics at a scene body of a kind that it has not asked for.
fn only(backend: Rig, declared: Capabilities) -> Rig {
    backend.declaring(declared).map_update(move |_, update| {
        assert!(declared.static_scene_geometry || declared.kinematic_foreign_bodies);
        for body in &update.added {
            let is_static = body.kind == SceneBodyKind::Static;
            assert!(declared.contains(if is_static { STATIC } else { KINEMATIC }));
        }
    })
}

#[test]
fn the_kit_sends_only_legal_input_where_it_says_so() {
    let strict = rig()
        .map_world(|world| world.validate().unwrap())
        .map_body(|desc| desc.validate().unwrap())
        .on_step(|engine, end_time| {
            assert!(engine.steps == 0 || end_time > engine.end_time);
            engine.step(end_time)
        })
        .map_update(|engine, update| {
            update.validate().unwrap();
            assert!(update.sim_time >= engine.update_time);
            assert!(
                update
                    .removed
                    .iter()
                    .all(|id| engine.scene.contains_key(id))
            );
        });
    let report = conformant(Suite::new(strict));
    for check in report
        .checks()
        .iter()
        .filter(|it| it.outcome() != CheckOutcome::Passed)
    {
        assert_eq!(check.rules(), ["CALL-11"], "{}", check.name());
    }
}

macro_rules! toys {
    ($($name:ident: $step:expr, $implicitness:expr, $is_f32:expr;)*) => {$(
        #[test]
        fn $name() {
            let toy = Toy { step_seconds: $step, implicitness: $implicitness, is_f32: $is_f32 };
            assert_conformant(Suite::new(toy.backend()));
        }
    )*};
}

toys! {
    plain_euler_in_f32_at_the_shortest_step: 0.0001, 0.0, true;
    plain_euler_at_30_hz: 1.0 / 30.0, 0.0, false;
    semi_implicit_euler_in_f32_at_half_a_second: 0.5, 1.0, true;
    exact_flight_at_7_seconds: 7.0, 0.5, false;
    plain_euler_in_f32_at_the_longest_step: 100.0, 0.0, true;
}

/// Substepping engines were measured to report 0.11 m/s into the ramp at 30 Hz.
#[test]
fn rolling_ball_may_report_a_first_order_velocity_into_the_ramp() {
    let into_the_ramp = DQuat::from_rotation_x(20_f64.to_radians()) * DVec3::NEG_Z;
    let backend = rig().map_state(move |state, _| state.linear_velocity += into_the_ramp * 0.11);
    let suite = Suite::new(backend.with_fixed_step(1.0 / 30.0));
    let report = suite
        .filter("units::velocities_match_a_roll")
        .run()
        .unwrap();
    assert!(report.is_success(), "\n{}", complaints(&report));
}

#[test]
fn contacts_with_no_scene() {
    assert_conformant(Suite::new(only(rig(), RIGID.union(CONTACTS))));
}

#[test]
fn static_scene_with_no_contacts() {
    assert_conformant(Suite::new(only(
        rig().on_create(Loners::create),
        RIGID.union(STATIC),
    )));
}

#[test]
fn kinematic_scene_with_no_contacts_and_a_frame_of_lag() {
    let late = rig()
        .on_create(Loners::create)
        .map_update(|engine, update| {
            let due = engine.memo.updates.pop();
            engine.memo.updates.push(update.clone());
            let earlier = due.iter().flat_map(|due| &due.kinematic_poses);
            for KinematicPose { id, pose, .. } in earlier {
                let is_new = update.added.iter().any(|body| body.id == *id);
                let now = update.kinematic_poses.iter_mut().find(|now| now.id == *id);
                let is_a_repeat = due
                    .as_ref()
                    .is_some_and(|due| due.sim_time == update.sim_time);
                if let Some(now) = now.filter(|now| !now.teleported && !is_new) {
                    now.pose = if is_a_repeat {
                        engine.scene[id].pose
                    } else {
                        *pose
                    };
                }
            }
        });
    assert_conformant(Suite::new(only(late, RIGID.union(KINEMATIC))));
}

/// Misses should rules as widely used engines do, refuses all that it may, and steps at 30 Hz.
#[test]
fn engine_with_every_allowed_vice() {
    let sloppy = rig()
        .on_update(|engine, mut update| {
            let mut report = SceneReport::default();
            update.added.retain_mut(|body| {
                if body.kind != SceneBodyKind::Static && has_mesh(&body.shapes) {
                    report.skip(body.id, "meshes do not move");
                    return false;
                }
                // The hulls of 200 points come here with 29.
                if matches!(&body.shapes[0].geometry, Geometry::Convex { points } if points.len() > 28) {
                    report.approximate(body.id, "the hull is simplified");
                }
                true
            });
            engine.update(update).map(|_| report)
        })
        .map_shapes(|shape| match &mut shape.geometry {
            Geometry::Sphere { radius } if *radius > 0.1 => *radius -= 0.01,
            Geometry::Convex { points } if points.len() == 200 => {
                *points = points.iter().step_by(7).copied().collect();
            }
            _ => {}
        })
        .map_body(|desc| desc.material.restitution = 0.12)
        .map_scenery(|body| body.material.restitution = 0.12)
        .refusing(|engine, desc| {
            let is_odd =
                desc.shapes.is_empty() || has_mesh(&desc.shapes) || has_large_hull(&desc.shapes);
            is_odd || !desc.is_plain() || desc.inertia.is_some() || engine.bodies.len() >= 64
        })
        .meddling(|state, seconds| {
            state.linear_velocity =
                (state.linear_velocity * (1.0 - 0.1 * seconds)).clamp_length_max(100.0);
            state.angular_velocity =
                (state.angular_velocity * (1.0 - 0.1 * seconds)).clamp_length_max(47.0);
        })
        .with_fixed_step(1.0 / 30.0);
    let declared = RIGID
        .union(CONTACTS)
        .union(STATIC)
        .union(KINEMATIC)
        .with_cloth();
    assert_conformant(Suite::new(sloppy.declaring(declared)));
}

/// Scattered handles, the hand-over state before a body's first step, negated quaternions, and
/// states that are a little noisy.
#[test]
fn engine_with_odd_manners() {
    static NOISE: AtomicU32 = AtomicU32::new(0);
    let scatter = |handle: BodyHandle| BodyHandle(handle.0.reverse_bits() ^ 0xA5A5_5A5A);
    let gather = |handle: BodyHandle| BodyHandle((handle.0 ^ 0xA5A5_5A5A).reverse_bits());
    let odd = rig()
        .on_name(|| "ödd backend (v2) <&>")
        .on_add(move |engine, desc| engine.add(desc).map(scatter))
        .on_remove(move |engine, handle| engine.remove(gather(handle)))
        .on_state(move |engine, handle| {
            let handed_over = engine
                .bodies
                .get(&gather(handle))
                .filter(|_| engine.steps > 0)?;
            let mut state = engine
                .state(gather(handle))
                .unwrap_or(handed_over.initial_state());
            state.pose.rotation = -state.pose.rotation;
            Some(state)
        })
        .map_body(|desc| {
            let noise = f64::from(NOISE.fetch_add(1, Ordering::Relaxed) % 7);
            desc.transform.translation_cm += DVec3::splat(noise * 1e-7);
        });
    assert_conformant(Suite::new(only(odd, RIGID.union(CONTACTS).union(STATIC))));
}

/// Takes two bodies, by name alone. They have skids 12 cm below their origin, and air drag.
pub(crate) fn multirotor() -> (Rig, Probe) {
    let backend = rig()
        .on_add(|engine, desc| {
            let is_taken = engine.bodies.values().any(|body| body.name == desc.name);
            if is_taken || !matches!(desc.name.as_deref(), Some("alpha" | "bravo")) {
                return error("the model has no free body of that name");
            }
            desc.validate()?;
            let frame = Shape::cuboid(DVec3::new(0.25, 0.25, 0.12));
            engine.add(
                desc.with_shapes(frame)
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
    (only(backend, declared), probe)
}

#[test]
fn multirotor_by_probe() {
    let (backend, probe) = multirotor();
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
    assert_conformant(Suite::new(only(backend, STATIC.union(KINEMATIC))).probe(probe));
}

#[test]
fn landers_that_are_driven_down() {
    let (backend, probe) = vehicle(DVec3::NEG_Z * 1.5, 5);
    assert_conformant(Suite::new(only(backend, STATIC.union(CONTACTS))).probe(probe));
}

#[test]
fn cart_that_keeps_its_hand_over_velocity_and_declares_nothing() {
    let toy = Toy {
        step_seconds: 2.0,
        implicitness: 0.0,
        is_f32: true,
    };
    let cart = only(
        toy.backend().map_world(|world| world.gravity = DVec3::ZERO),
        Capabilities::NONE,
    );
    assert_conformant(Suite::new(cart).probe(Probe::driven(0.0, DVec3::new(2.0, 0.0, 0.5))));
}
