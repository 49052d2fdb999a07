//! Backends that try to pass by proving nothing, and how a fault that fails many checks is told.

use ubot_conformance::{Probe, Suite, Verdict};
use ubot_physics_api::{Capabilities, DQuat, DVec3, Geometry, SceneReport};

use crate::legal::{complaints, damped};
use crate::probes::multirotor;
use crate::rig::{RIGID, Rig, centre_of_mass, error, rig};

#[track_caller]
fn assert_verdict(suite: Suite, verdict: Verdict) {
    let report = suite.run().unwrap();
    assert_eq!(report.verdict(), Some(verdict), "\n{}", complaints(&report));
}

fn echo() -> Rig {
    rig().map_state(|state, desc| *state = desc.initial_state())
}

#[test]
fn declaring_nothing_and_refusing_every_body_proves_nothing() {
    let idle = rig().declaring(Capabilities::NONE).refusing(|_, _| true);
    assert_verdict(Suite::new(idle), Verdict::Unproven);
}

#[test]
fn refusing_its_own_probe_proves_nothing() {
    let idle = rig().declaring(Capabilities::NONE).refusing(|_, _| true);
    let report = Suite::new(idle).probe(Probe::falling(0.1)).run().unwrap();
    assert!(!report.is_success());
}

#[test]
fn making_no_solver_proves_nothing() {
    let absent = rig()
        .declaring(RIGID)
        .on_create(|_| error("there is no licence server"));
    assert_verdict(Suite::new(absent), Verdict::Unproven);
}

#[test]
fn declaring_contacts_alone_proves_nothing() {
    let backend = rig().declaring(Capabilities::NONE.with_contacts());
    assert_verdict(Suite::new(backend), Verdict::Unproven);
}

#[test]
fn contacts_of_a_probe_with_one_body_are_unproven() {
    let (backend, _) = multirotor();
    let backend = backend.declaring(Capabilities::NONE.with_contacts());
    let probe = Probe::falling(0.12).with_name("alpha").with_max_bodies(1);
    assert_verdict(Suite::new(backend).probe(probe), Verdict::Unproven);
}

#[test]
fn insisting_on_a_long_step_leaves_contacts_unproven() {
    let toy = crate::toy::Toy {
        step_seconds: 100.0,
        implicitness: 1.0,
        is_f32: false,
    };
    assert_verdict(
        Suite::new(toy.backend().declaring(RIGID.with_contacts())),
        Verdict::Unproven,
    );
}

/// Damping is only advice, but here no step shows 1% of gravity, so UNIT-3 cannot be said to hold.
#[test]
fn damping_that_hides_gravity_fails_and_is_named() {
    let report = Suite::new(damped(0.05, 100.0))
        .filter("UNIT-3")
        .run()
        .unwrap();
    let complaints = complaints(&report);
    assert!(
        complaints.contains("Damping or a speed limit"),
        "{complaints}"
    );
}

#[test]
fn echoing_the_hand_over_pose_is_not_conformant() {
    assert_verdict(Suite::new(echo().declaring(RIGID)), Verdict::NotConformant);
}

#[test]
fn echoing_a_driven_probe_is_not_conformant() {
    let suite = Suite::new(echo().declaring(Capabilities::NONE));
    assert_verdict(
        suite.probe(Probe::driven(0.1, DVec3::X)),
        Verdict::NotConformant,
    );
}

#[test]
fn waiving_everything_does_not_help() {
    let suite = || Suite::new(echo().declaring(RIGID)).in_process(true);
    let report = suite().filter("units::").filter("calls::").run().unwrap();
    let failed = report.checks().iter().filter(|check| check.fails_the_run());
    let waiving = failed.fold(suite(), |suite, check| {
        suite.waive(check.name(), "it fails")
    });
    let error = waiving.run().map(|report| report.verdict()).unwrap_err();
    assert!(error.to_string().contains("cannot waive"), "{error}");
}

/// Fails many checks. Returns the must checks that the report shows as root failures.
fn root_causes(backend: Rig) -> Vec<String> {
    root_causes_of_more_than(10, backend)
}

fn root_causes_of_more_than(failure_count: usize, backend: Rig) -> Vec<String> {
    // Each check's process comes here too and never returns, so a temporary folder would stay.
    let test = std::thread::current().name().unwrap().replace("::", "-");
    let path = format!("{}/{test}.json", env!("CARGO_TARGET_TMPDIR"));
    let report = Suite::new(backend).json_report(&path).run().unwrap();
    let failures = report.checks().iter().filter(|it| it.fails_the_run());
    assert!(failures.count() > failure_count);
    let json: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let checks = json["checks"].as_array().unwrap().iter();
    checks
        .filter(|check| check["outcome"] == "failed" && check["level"] == "must")
        .filter(|check| check["follows"].is_null())
        .map(|check| check["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn missing_scene_is_told_once_by_its_witness() {
    let deaf = rig().on_update(|_, _| Ok(SceneReport::default()));
    let roots = root_causes(deaf.declaring(RIGID.with_static_scene_geometry()));
    assert_eq!(roots, ["scene::scene_body_stops_an_own_body::static"]);
}

#[test]
fn wrong_gravity_is_told_once() {
    let sideways = rig().map_world(|world| world.gravity = DVec3::Y * world.gravity.z);
    let roots = root_causes(sideways.declaring(RIGID.with_static_scene_geometry()));
    assert_eq!(roots, ["units::bodies_accelerate_by_the_worlds_gravity"]);
}

#[test]
fn halved_boxes_are_told_once() {
    let halved = rig().map_shapes(|shape| {
        if let Geometry::Box { half_extents } = &mut shape.geometry {
            *half_extents /= 2.0;
        }
    });
    let roots = root_causes(halved.declaring(RIGID.with_static_scene_geometry()));
    assert_eq!(roots, ["shapes::box_has_its_half_extents::static"]);
}

#[test]
fn lying_capsules_are_told_once_by_the_rule_for_capsules() {
    let lying = rig().map_shapes(|shape| {
        if matches!(shape.geometry, Geometry::Capsule { .. }) {
            shape.local_pose.rotation *= DQuat::from_rotation_x(90_f64.to_radians());
        }
    });
    let roots = root_causes(lying);
    assert_eq!(roots, ["shapes::capsule_stands_on_its_z_axis::static"]);
}

#[test]
fn velocity_of_the_centre_is_told_once_by_the_rule_for_velocities() {
    let of_the_centre = rig().map_state(|state, desc| {
        let arm = state.pose.rotation * centre_of_mass(desc);
        state.linear_velocity += state.angular_velocity.cross(arm);
    });
    // Few checks read the velocity of an off-centre spinner.
    let roots = root_causes_of_more_than(3, of_the_centre);
    assert_eq!(roots, ["units::velocity_is_of_the_origin"]);
}

#[test]
fn position_of_the_centre_is_told_once_by_the_rule_for_origins() {
    let of_the_centre = rig().map_state(|state, desc| {
        state.pose.position += state.pose.rotation * centre_of_mass(desc);
    });
    let roots = root_causes(of_the_centre);
    assert_eq!(roots, ["units::state_is_of_the_origin"]);
}

fn halved_hulls() -> Rig {
    rig().map_shapes(|shape| {
        if let Geometry::Convex { points } = &mut shape.geometry {
            *points = points.iter().map(|point| *point / 2.0).collect();
        }
    })
}

#[test]
fn halved_hulls_are_told_once_by_the_rule_for_hulls() {
    let roots = root_causes(halved_hulls().declaring(RIGID.with_static_scene_geometry()));
    assert_eq!(roots, ["shapes::hull_is_where_its_points_are::static"]);
}

#[test]
fn two_faults_are_both_told() {
    let backend = halved_hulls().map_update(|_, update| update.removed.clear());
    let roots = root_causes(backend.declaring(RIGID.with_static_scene_geometry()));
    for name in [
        "shapes::hull_is_where_its_points_are::static",
        "scene::removed_floor_stops_supporting::static",
    ] {
        assert!(roots.iter().any(|root| root == name), "{roots:?}");
    }
}
