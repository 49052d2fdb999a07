//! HOST-8 to HOST-10.

use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::{recorder::RecordingSolver, rig::*};

#[test]
fn host_8_the_clock_starts_with_the_first_body_and_anew_after_an_idle_spell() {
    let mut rig = Rig::new();
    rig.frame(3.0);
    let (_, binding) = rig.bound("ball", "blind");
    for time in [10.25, 11.0, 11.25, 11.25, 13.5] {
        rig.frame(time);
    }
    rig.world.unbind(binding).unwrap();
    rig.frame(20.0);
    rig.world.rebind(binding).unwrap();
    rig.frame(20.5);
    rig.frame(21.5);
    assert_eq!(rig.tape().end_times, [11.25, 12.25, 13.25, 21.5]);
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_8_end_times_come_from_the_integer_and_are_neither_early_nor_late() {
    for (start, step) in [
        (0.0_f64, 1.0 / 60.0),
        (0.1, 0.001),
        (-3.0, 0.07),
        (1e10, 0.001),
    ] {
        let mut rig = Rig::new();
        rig.register("fine", Capabilities::NONE, step);
        rig.bound("ball", "fine");
        let end_time = |k: usize| start + k as f64 * step;
        let rounding = 4.0 * f64::EPSILON * (start.abs() + 5.0);
        for frame in 0..300 {
            let time = start + f64::from(frame) / 60.0;
            rig.frame(time);
            let steps = rig.tape().end_times.len();
            assert!(end_time(steps) <= time + rounding && time < end_time(steps + 1));
            assert!(rig.tape().end_times.last().is_none_or(|&end| end <= time));
        }
        let tape = rig.tape();
        assert!(
            tape.end_times
                .iter()
                .zip(1..)
                .all(|(&time, k)| (time - end_time(k)).abs() <= rounding)
        );
    }
}

#[test]
fn host_8_frames_as_long_as_the_step_hold_one_step_each_whenever_the_clock_started() {
    for rate in [60_u32, 240, 1000] {
        let step = 1.0 / f64::from(rate);
        let ways: [&dyn Fn(u32, f64) -> f64; 3] = [
            &|frame, _| f64::from(frame) * step,
            &|frame, _| f64::from(frame) / f64::from(rate),
            &|_, last| last + step,
        ];
        for time_of in ways {
            for first in [0, rate, 3600 * rate + 7] {
                let mut rig = Rig::new();
                rig.register("fine", Capabilities::NONE, step);
                rig.bound("ball", "fine");
                let mut time = f64::from(first) * step;
                rig.frame(time);
                for frame in 1..=1000 {
                    time = time_of(first + frame, time);
                    rig.frame(time);
                    let end_times = &rig.tape().end_times;
                    assert_eq!(end_times.len(), frame as usize, "{rate} Hz from {first}");
                    assert!(end_times[frame as usize - 1] <= time);
                }
            }
        }
    }
}

#[test]
fn host_8_a_step_that_is_late_by_more_than_rounding_waits() {
    let mut rig = Rig::new();
    rig.bound("ball", "blind");
    for time in [0.0, 0.99999, 2.0 - 1e-12, 2.0 - 1e-12, 2.0] {
        rig.frame(time);
    }
    assert_eq!(rig.tape().end_times, [1.0, 2.0 - 1e-12]);
}

#[test]
fn host_8_an_earlier_or_non_finite_time_does_nothing() {
    let mut rig = Rig::new();
    rig.add(movable("lift"));
    rig.bound("ball", "a");
    rig.frame(5.0);
    rig.transcript();
    assert_says(rig.world.advance_to(4.0), "earlier than the last");
    for time in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300] {
        assert_says(rig.world.advance_to(time), "must be finite");
    }
    assert_eq!(
        (rig.world.time(), rig.transcript()),
        (Some(5.0), String::new())
    );
}

#[test]
fn host_9_the_earliest_steps_run_and_the_rest_are_never_made_up() {
    let mut rig = Rig::new();
    rig.add(movable("lift"));
    rig.bound("ball", "a");
    assert_says(rig.world.set_max_steps_per_frame(0), "at least 1");
    rig.world.set_max_steps_per_frame(2).unwrap();
    for time in [0.0, 10.5, 11.0, 12.0] {
        rig.frame(time);
    }
    assert_eq!(rig.tape().end_times, [1.0, 2.0, 11.0, 12.0]);
    let stats = rig.world.clock_stats("a").unwrap();
    assert_eq!(
        (stats.steps, stats.dropped_steps, stats.last_end_time),
        (4, 8, Some(12.0))
    );
    assert_eq!(rig.warning_kinds(), [WarningKind::StepsDropped]);
    insta::assert_snapshot!(rig.transcript());
}

#[test]
fn host_9_the_default_is_a_thousand_steps_however_long_the_frame() {
    let mut rig = Rig::new();
    rig.bound("ball", "blind");
    rig.frame(0.0);
    rig.frame(MAX_FRAME_TIME);
    assert_eq!(rig.tape().end_times.len(), 1000);
}

#[test]
fn host_10_states_come_after_a_step_with_its_end_time_and_a_source() {
    let mut rig = Rig::new();
    let (first, _) = rig.bound("first", "blind");
    rig.frame(0.0);
    assert_eq!(rig.world.body_state(first), None);
    rig.frame(2.5);
    let (second, _) = rig.bound("second", "BLIND");
    rig.frame(2.75);
    assert_eq!(rig.world.body_state(second), None);
    let state = rig.world.body_state(first).unwrap();
    assert_eq!(
        (state.timestamp, state.source.as_deref()),
        (2.0, Some("blind"))
    );

    let (solver, handle) = rig.world.body_mut::<RecordingSolver>(second).unwrap();
    solver
        .bodies
        .insert(handle, BodyState::default().with_source("estimator"));
    rig.frame(3.0);
    let state = rig.world.body_state(second).unwrap();
    assert_eq!(
        (state.timestamp, state.source.as_deref()),
        (3.0, Some("estimator"))
    );
}

#[test]
fn host_10_all_else_in_a_state_is_the_solvers() {
    let mut rig = Rig::new();
    let (ball, _) = rig.bound("ball", "blind");
    let (solver, handle) = rig.world.body_mut::<RecordingSolver>(ball).unwrap();
    let given =
        BodyState::new(Pose::IDENTITY, DVec3::X, DVec3::Y).with_accelerations(DVec3::Z, DVec3::ONE);
    solver.bodies.insert(handle, given);
    rig.frame(0.0);
    rig.frame(1.0);
    let stepped = rig.world.solver::<RecordingSolver>("blind").unwrap().bodies[&handle].clone();
    assert_eq!(
        rig.world.body_state(ball),
        Some(stepped.with_timestamp(1.0).with_source("blind"))
    );
}
