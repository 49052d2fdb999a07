//! The extensions' input types, flags and snapshot guard.

use std::{rc::Rc, sync::Arc};

use ubot_physics_api::{ext::*, *};

#[track_caller]
fn assert_refused(result: Result<(), InvalidInput>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

#[test]
fn a_flag_needs_its_trait() {
    let forces = Extensions::NONE.with_contact_forces();
    assert_refused(
        forces.validate(),
        "`contact_forces` needs `contact_reports`",
    );
    assert_eq!(forces.with_prerequisites(), forces.with_contact_reports());
    for &name in Extensions::NAMES {
        let one = Extensions::from_name(name).unwrap();
        assert_eq!(one.to_string(), name);
        assert_eq!(one.with_prerequisites().validate(), Ok(()));
    }
}

#[test]
fn a_factory_behind_a_pointer_or_in_the_registry_offers_the_same() {
    struct Lidar;
    impl BackendFactory for Lidar {
        fn name(&self) -> &str {
            "lidar"
        }
        fn contract_version(&self) -> ContractVersion {
            ContractVersion::V0_1
        }
        fn capabilities(&self) -> Capabilities {
            Capabilities::NONE
        }
        fn ext_offered(&self) -> Extensions {
            Extensions::NONE.with_rays()
        }
        fn create_solver(&self, _: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
            Err(BackendError::new("not needed"))
        }
    }
    let registry = Registry::new();
    registry.register("p", Box::new(Arc::new(Lidar))).unwrap();
    let offered = registry.find("lidar").unwrap().ext_offered();
    assert_eq!(offered, Extensions::NONE.with_rays());
}

#[test]
fn a_force_has_no_torque_about_its_own_line() {
    // 3 N along Y, 2 m along X from the origin: 6 N·m about Z.
    let wrench = Wrench::from_force_at(3.0 * DVec3::Y, 2.0 * DVec3::X);
    assert_eq!(wrench.torque, 6.0 * DVec3::Z);
    assert_eq!(wrench.torque_about(DVec3::new(2.0, 5.0, 0.0)), DVec3::ZERO);
    let couple = wrench + Wrench::from_force_at(-3.0 * DVec3::Y, -2.0 * DVec3::X);
    assert_eq!(couple, Wrench::new(DVec3::ZERO, 12.0 * DVec3::Z));
}

#[test]
fn illegal_input_is_refused_with_its_cause() {
    assert_refused(Wrench::ZERO.with_force(DVec3::NAN).validate(), "force");
    assert_refused(
        Wrench::ZERO.with_torque(DVec3::INFINITY).validate(),
        "torque",
    );

    let state = BodyState::default;
    let stretched = Pose::new(DVec3::ZERO, DQuat::IDENTITY * 2.0);
    assert_refused(state().with_pose(stretched).validate(), "unit length");
    assert_refused(
        state().with_linear_velocity(DVec3::NAN).validate(),
        "linear",
    );
    assert_refused(
        state().with_angular_velocity(DVec3::NAN).validate(),
        "angular",
    );
    assert_eq!(state().with_timestamp(f64::NAN).validate(), Ok(()));

    let ray = Ray::new(DVec3::ZERO, DVec3::ONE.as_vec3().normalize().into(), 0.0);
    let hits = [None::<RayHit>; 2];
    assert_eq!(validate_rays(&[ray; 2], &hits), Ok(()));
    assert_refused(validate_rays(&[ray; 3], &hits), "3 rays, but has 2");
    for (bad, cause) in [
        (ray.with_origin(DVec3::NAN), "ray 1: the ray's origin"),
        (ray.with_direction(DVec3::ZERO), "direction"),
        (ray.with_direction(DVec3::NAN), "direction"),
        (ray.with_direction(1.001 * DVec3::X), "unit length"),
        (ray.with_max_distance(-1.0), "max_distance"),
        (ray.with_max_distance(f64::INFINITY), "max_distance"),
    ] {
        assert_refused(validate_rays(&[ray, bad], &hits), cause);
    }

    let body = BodyHandle(1);
    assert_refused(validate_pair(body, body.into()), "different");
    assert_eq!(validate_pair(body, SceneId(1).into()), Ok(()));
}

#[test]
fn a_guard_opens_only_its_own_current_snapshots() {
    let mut guard = SnapshotGuard::new();
    let (first, second) = (guard.seal(1_u8), guard.seal(2_u8));
    assert_eq!(guard.open(&first), Ok(&1_u8));
    assert_eq!(guard.open(&second), Ok(&2_u8));
    for foreign in [SnapshotGuard::new().seal(1_u8), Snapshot::new(1_u8)] {
        assert_eq!(guard.open::<u8>(&foreign), Err(SnapshotError::OtherSolver));
    }
    guard.invalidate();
    assert_eq!(guard.open::<u8>(&first), Err(SnapshotError::Outdated));
    assert_eq!(guard.open(&guard.seal(3_u8)), Ok(&3_u8));

    // The allocator is likely to put the next guard where this one was.
    drop((guard, second));
    let next = SnapshotGuard::new();
    assert_eq!(next.open::<u8>(&first), Err(SnapshotError::OtherSolver));
}

#[test]
fn a_snapshots_state_is_dropped_with_its_last_clone() {
    let state = Rc::new(());
    let snapshot = Snapshot::new(Rc::clone(&state));
    let clone = snapshot.clone();
    drop(snapshot);
    assert_eq!(Rc::strong_count(&state), 2);
    drop(clone);
    assert_eq!(Rc::strong_count(&state), 1);
}
