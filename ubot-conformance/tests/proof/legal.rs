//! Backends that are odd but legal. The whole suite runs on each, and has to find it conformant.

use std::sync::atomic::{AtomicU32, Ordering};

use ubot_conformance::{CheckOutcome, Report, Suite, Verdict};
use ubot_physics_api::{
    BodyHandle, DQuat, DVec3, Geometry, KinematicPose, SceneBodyKind, SceneReport, Shape,
};

use crate::loners::Loners;
use crate::rig::{
    CONTACTS, KINEMATIC, RIGID, Rig, STATIC, edit_shapes, has_large_hull, has_mesh, rig,
};
use crate::toy::Toy;

pub(crate) fn complaints(report: &Report) -> String {
    let binding = report.checks().iter().filter(|check| check.fails_the_run());
    let lines =
        binding.map(|check| format!("{}: {}\n", check.name(), check.message().unwrap_or("")));
    lines.collect()
}

#[track_caller]
pub(crate) fn assert_conformant(suite: Suite) {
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

/// Refuses large crowds, which take most of a run's time and are no part of most tests here.
fn small() -> Rig {
    rig().with_capacity(100)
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
    for check in report.checks().iter().filter(|it| {
        !matches!(
            it.outcome(),
            CheckOutcome::Passed | CheckOutcome::NotDeclared
        )
    }) {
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
    assert_conformant(Suite::new(small().declaring_only(RIGID.union(CONTACTS))));
}

/// Loses `rate` of its motion per second, and keeps to steps of `step` seconds.
pub(crate) fn damped(rate: f64, step: f64) -> Rig {
    let kept = (-rate * step).exp();
    let backend = small().declaring_only(RIGID).with_fixed_step(step);
    backend.meddling(move |state, _| {
        state.linear_velocity *= kept;
        state.angular_velocity *= kept;
    })
}

#[test]
fn strong_damping_at_60_hz() {
    assert_conformant(Suite::new(damped(0.5, 1.0 / 60.0)));
}

#[test]
fn usual_damping_at_half_a_second() {
    assert_conformant(Suite::new(damped(0.05, 0.5)));
}

#[test]
fn static_scene_with_no_contacts() {
    assert_conformant(Suite::new(
        small()
            .on_create(Loners::create)
            .declaring_only(RIGID.union(STATIC)),
    ));
}

#[test]
fn kinematic_scene_with_no_contacts_and_a_frame_of_lag() {
    let late = small()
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
    assert_conformant(Suite::new(late.declaring_only(RIGID.union(KINEMATIC))));
}

/// Keeps 29 vertices of the kit's round hull of 200.
fn simplify(shape: &mut Shape) {
    if let Geometry::Convex { points } = &mut shape.geometry
        && points.len() == 200
    {
        *points = points.iter().step_by(7).copied().collect();
    }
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
                if has_large_hull(&body.shapes) {
                    report.approximate(body.id, "the hull is simplified");
                    edit_shapes(&mut body.shapes, simplify);
                }
                true
            });
            engine.update(update).map(|_| report)
        })
        .map_shapes(|shape| {
            if let Geometry::Sphere {
                radius: radius @ 0.11..,
            } = &mut shape.geometry
            {
                *radius -= 0.01;
            }
        })
        .map_body(|desc| desc.material.restitution = 0.12)
        .map_scenery(|body| body.material.restitution = 0.12)
        .refusing(|_, desc| {
            let is_odd =
                desc.shapes.is_empty() || has_mesh(&desc.shapes) || has_large_hull(&desc.shapes);
            is_odd || !desc.is_plain() || desc.inertia.is_some()
        })
        .meddling(|state, seconds| {
            state.linear_velocity =
                (state.linear_velocity * (1.0 - 0.1 * seconds)).clamp_length_max(100.0);
            state.angular_velocity =
                (state.angular_velocity * (1.0 - 0.1 * seconds)).clamp_length_max(47.0);
        })
        .with_capacity(64)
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
        })
        .with_capacity(100);
    assert_conformant(Suite::new(
        odd.declaring_only(RIGID.union(CONTACTS).union(STATIC)),
    ));
}
