//! Forces, impulses, options and the quarantine.

use ubot_backend_reference::{Combine, ControlError, ReferenceFactory, ReferenceOptions};

use crate::rig::*;

/// A weightless ball of 2 kg with I = 0.8 kg·m², whose centre is at (1, 0, 0) and origin at 0.
fn ball(hertz: f64) -> (Rig, BodyHandle) {
    let mut rig = Rig::weightless(hertz);
    let shape = Shape::sphere(1.0).with_local_pose(at(1.0, 0.0, 0.0));
    let ball = rig.add(rig.desc(shape, Pose::IDENTITY).with_mass(2.0));
    rig.step();
    (rig, ball)
}

#[test]
fn a_force_acts_for_one_whole_step_and_a_held_one_for_all() {
    // A step of 0.1 s has six ticks.
    let (mut rig, ball) = ball(10.0);
    rig.solver.apply_force(ball, v(4.0, 0.0, 0.0)).unwrap();
    rig.solver
        .hold_force(ball, v(0.0, 2.0, 0.0), DVec3::ZERO)
        .unwrap();
    rig.step();
    assert_near!(
        rig.state(ball).linear_acceleration.unwrap(),
        v(2.0, 1.0, 0.0),
        1e-12
    );
    rig.run(0.9);
    assert_near!(rig.velocity(ball), v(0.2, 1.0, 0.0), 1e-12);
}

#[test]
fn a_force_at_a_point_is_a_force_and_a_torque() {
    let [(mut a, ball), (mut b, _)] = [ball(1000.0), ball(1000.0)];
    a.solver
        .apply_force_at(ball, v(0.0, 800.0, 0.0), v(3.0, 0.0, 0.0))
        .unwrap();
    b.solver.apply_force(ball, v(0.0, 800.0, 0.0)).unwrap();
    b.solver.apply_torque(ball, v(0.0, 0.0, 1600.0)).unwrap();
    a.step();
    b.step();
    assert_near!(a.spin(ball), v(0.0, 0.0, 2.0), 1e-12);
    assert_eq!(a.state(ball), b.state(ball));
}

#[test]
fn an_impulse_acts_at_once_and_the_origin_reports_it() {
    let (mut rig, ball) = ball(60.0);
    rig.solver
        .apply_impulse_at(ball, v(0.0, 4.0, 0.0), v(2.0, 0.0, 0.0))
        .unwrap();
    // The centre gets 2 m/s, and the origin lies 1 m behind it on a body that turns at 5 rad/s.
    assert_near!(rig.spin(ball), v(0.0, 0.0, 5.0), 1e-12);
    assert_near!(rig.velocity(ball), v(0.0, -3.0, 0.0), 1e-12);
    assert_near!(
        rig.state(ball).linear_acceleration.unwrap(),
        DVec3::ZERO,
        1e-12
    );
}

#[test]
fn a_set_pose_keeps_the_set_velocities() {
    let (mut rig, ball) = ball(60.0);
    let pose = Pose::new(v(1.0, 2.0, 3.0), DQuat::from_rotation_z(1.0));
    rig.solver.set_velocity(ball, DVec3::X, DVec3::Z).unwrap();
    rig.solver.set_pose(ball, pose).unwrap();
    assert_near!(rig.position(ball), pose.position, 0.0);
    assert!(
        rig.state(ball)
            .pose
            .rotation
            .abs_diff_eq(pose.rotation, 1e-15)
    );
    assert_near!(rig.velocity(ball), DVec3::X, 1e-15);
}

#[test]
fn a_bad_control_names_its_cause_and_changes_nothing() {
    let (mut rig, ball) = ball(60.0);
    let (before, ghost) = (rig.state(ball), BodyHandle(7));
    assert_eq!(
        rig.solver.apply_force(ghost, DVec3::X),
        Err(ControlError::UnknownBody(ghost))
    );
    assert_eq!(
        rig.solver.apply_force_at(ball, DVec3::X, DVec3::NAN),
        Err(ControlError::NotFinite("point"))
    );
    assert!(matches!(
        rig.solver.set_pose(ball, at(2e9, 0.0, 0.0)),
        Err(ControlError::Invalid(_))
    ));
    rig.step();
    assert_eq!(rig.state(ball), before);
}

#[test]
fn a_body_that_overflows_is_quarantined_and_the_others_go_on() {
    type Blow = fn(&mut Rig, BodyHandle);
    let blows: [Blow; 3] = [
        |rig, body| rig.solver.apply_force(body, v(0.0, 0.0, -1e300)).unwrap(),
        |rig, body| rig.solver.apply_angular_impulse(body, DVec3::MAX).unwrap(),
        |rig, body| {
            rig.solver
                .set_velocity(body, v(1e30, 0.0, 0.0), DVec3::ZERO)
                .unwrap()
        },
    ];
    for blow in blows {
        let mut rig = Rig::new(60.0);
        rig.floor();
        let [base, wild, top] = [0.5, 1.5, 2.5].map(|z| rig.body(cube(0.5), at(0.0, 0.0, z)));
        rig.run(0.2);
        blow(&mut rig, wild);
        assert!(rig.state(wild).is_finite());
        rig.run(2.0);
        assert_eq!(rig.solver.quarantined().collect::<Vec<_>>(), [wild]);
        assert!(rig.state(wild).is_finite());
        assert_eq!(
            rig.solver.apply_force(wild, DVec3::X),
            Err(ControlError::Quarantined(wild))
        );
        assert_near!(rig.position(base).z, 0.5, 0.002);
        assert_near!(rig.position(top).z, 1.5, 0.002);

        rig.solver.set_pose(wild, at(5.0, 0.0, 1.0)).unwrap();
        rig.run(1.0);
        assert_near!(rig.position(wild), v(5.0, 0.0, 0.5), 0.002);
    }
}

#[test]
fn materials_combine_as_the_options_say() {
    for (combine, friction) in [
        (Combine::Average, 0.5),
        (Combine::Min, 0.2),
        (Combine::Max, 0.8),
        (Combine::Multiply, 0.16),
    ] {
        let options = ReferenceOptions::default().with_friction_combine(combine);
        let mut rig = Rig::with(v(0.0, 0.0, -G), options).made_of(0.2, 0.0);
        rig.floor();
        rig.material.friction = 0.8;
        let body = rig.thrown(
            Shape::cuboid(v(0.5, 0.5, 0.1)),
            at(0.0, 0.0, 0.1),
            v(10.0, 0.0, 0.0),
        );
        rig.run(1.0);
        assert_near!(rig.velocity(body).x, 10.0 - friction * G, 0.01, "{combine}");
    }
}

#[test]
fn world_settings_override_options_and_a_bad_one_is_named() {
    let create = |key: &str, value: &str| {
        let factory = ReferenceFactory::new(ReferenceOptions::default().with_substeps(3));
        let solver = factory.create_solver(&WorldDesc::default().with_setting(key, value))?;
        let reference = solver.downcast_ref::<ubot_backend_reference::ReferenceSolver>();
        Ok::<_, BackendError>(reference.unwrap().options().clone())
    };
    let typed = ReferenceOptions::default().with_substeps(3);
    assert_eq!(create("someone_elses", "?").unwrap(), typed);
    assert_eq!(create("substeps", "8").unwrap().substeps, Some(8));
    assert_eq!(
        create("restitution_combine", "Max")
            .unwrap()
            .restitution_combine,
        Combine::Max
    );
    for (key, value) in [
        ("substeps", "0"),
        ("threads", "257"),
        ("sleeping", "maybe"),
        ("friction_combine", "sum"),
        ("step_seconds", "101"),
    ] {
        let error = create(key, value).unwrap_err();
        assert!(
            error.message().contains(key.trim_end_matches("_seconds")),
            "{error}"
        );
    }
}
