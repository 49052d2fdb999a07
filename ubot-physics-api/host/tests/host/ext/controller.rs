use std::{
    f64::consts::FRAC_PI_2,
    panic::{AssertUnwindSafe, catch_unwind},
};

use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use crate::{recorder::RecordingSolver, rig::*};

#[test]
fn host_18_a_controller_runs_after_every_step_and_its_input_acts_in_the_next() {
    let mut rig = Rig::new();
    rig.offer("fast", ALL_EXTENSIONS, 0.001);
    let (ball, _) = rig.bound("ball", "fast");
    let mut calls = 0;
    for frame in 0..=60 {
        let brake = |step: &mut BetweenSteps| {
            assert_eq!(callback::require_outside("control"), Ok(()));
            let state = step.body_state(ball)?;
            // Each step after the first takes 0.2% of the speed.
            assert!((state.linear_velocity.x - 0.998_f64.powi(calls)).abs() < 1e-12);
            calls += 1;
            assert!((step.time() - f64::from(calls) * step.step_seconds()).abs() < 1e-12);
            assert_eq!(state.timestamp, step.time());
            step.set_wrench(ball, Wrench::ZERO.with_force(-2.0 * state.linear_velocity))
        };
        rig.world
            .advance_to_with(f64::from(frame) / 60.0, brake)
            .unwrap();
    }
    assert_eq!(calls, 1000);
}

#[test]
fn host_18_a_controller_reads_this_steps_sensor_pose_contacts_and_rays() {
    let mut rig = Rig::with_extensions();
    let spinning = movable("base").with_angular_velocity(FRAC_PI_2 * DVec3::Z);
    let base = rig.add(spinning.with_transform(at(0.0, 0.0, 3.0)));
    let lidar = rig.add(
        movable("lidar")
            .with_parent(base)
            .with_transform(at(1.0, 0.0, 0.0)),
    );
    rig.world.bind("full", [base]).unwrap();
    rig.frame(0.0);
    // Added just before the frame, and yet no ray is refused.
    let wall = rig.add(fixed("wall"));
    let (handle, wall_ref) = (rig.world.body_handle(base).unwrap(), rig.body_ref(wall));
    let script = rig.script("full");
    script.hit = Some(RayHit::new(wall_ref, 1.0, DVec3::X));
    script.contacts = [
        vec![Contact::new(handle, wall_ref, DVec3::ZERO, DVec3::Z)],
        vec![],
    ]
    .into();

    let mut expected = [
        (DVec3::new(0.0, 1.0, 3.0), 1),
        (DVec3::new(-1.0, 0.0, 3.0), 0),
    ]
    .into_iter();
    let sense = |step: &mut BetweenSteps| {
        let (position, contacts) = expected.next().unwrap();
        assert!(step.pose(lidar)?.position.abs_diff_eq(position, 1e-12));
        assert_eq!(step.contacts(base)?.len(), contacts);
        assert_eq!(step.cast_ray(RAY, &[base])?.unwrap().component, wall);
        Ok(())
    };
    rig.world.advance_to_with(2.0, sense).unwrap();
    assert_eq!(expected.next(), None);
}

#[test]
fn host_18_each_solvers_steps_reach_its_own_bodies_alone() {
    let mut rig = Rig::with_extensions();
    let (first, _) = rig.bound("first", "full");
    rig.bound("second", "full too");
    rig.frame(0.0);
    let mut backends = Vec::new();
    let control = |step: &mut BetweenSteps| {
        backends.push(step.backend().to_owned());
        assert_eq!(step.moves(first), step.backend() == "full");
        step.set_wrench(first, Wrench::ZERO)
    };
    assert_says(
        rig.world.advance_to_with(2.0, control),
        "`first` is bound to another backend than `full too`",
    );
    assert_eq!(backends, ["full", "full", "full too"]);
}

#[test]
fn host_18_a_controllers_error_or_panic_finishes_the_frame_and_faults_no_backend() {
    let mut rig = Rig::with_extensions();
    let (ball, _) = rig.bound("ball", "full");
    rig.frame(0.0);
    let bad = Wrench::ZERO.with_force(DVec3::NAN);
    assert_says(
        rig.world
            .advance_to_with(3.0, |step| step.set_wrench(ball, bad)),
        "finite",
    );
    assert_eq!(rig.position(ball).x, 3.0);

    let frame = AssertUnwindSafe(|| rig.world.advance_to_with(6.0, |_| panic!("mine")));
    assert_eq!(
        catch_unwind(frame).unwrap_err().downcast_ref(),
        Some(&"mine")
    );
    assert_eq!(rig.position(ball).x, 6.0);
    assert_eq!(rig.world.backend_fault("full"), None);
}

#[test]
fn host_18_a_backend_that_faults_between_steps_takes_no_more() {
    let mut rig = Rig::with_extensions();
    let (ball, _) = rig.bound("ball", "full");
    let (other, _) = rig.bound("other", "a");
    rig.frame(0.0);
    rig.on("full.set_wrench", || panic!("broken"));
    let result = rig
        .world
        .advance_to_with(3.0, |step| step.set_wrench(ball, Wrench::ZERO));
    assert_says(result, "faulted in `set_wrench`");
    assert_eq!(rig.world.clock_stats("full").unwrap().steps, 1);
    assert_eq!(rig.position(other).x, 3.0);
}

#[test]
fn host_18_a_controller_gets_no_state_that_is_not_finite() {
    let mut rig = Rig::with_extensions();
    let (ball, _) = rig.bound("ball", "full");
    rig.frame(0.0);
    let (solver, handle) = rig.world.body_mut::<RecordingSolver>(ball).unwrap();
    solver.bodies.insert(
        handle,
        BodyState::default().with_linear_velocity(DVec3::NAN),
    );
    let result = rig
        .world
        .advance_to_with(1.0, |step| step.body_state(ball).map(drop));
    assert_says(result, "the state of `ball` is not finite");
}
