//! The tracker against bodies in uniform motion, whose pose is known at every time.

use proptest::prelude::*;
use ubot_physics_api::*;

use crate::{assert_near, seeded};

const ID: SceneId = SceneId(u64::MAX);
const VELOCITY: DVec3 = DVec3::new(1.0, -2.0, 0.5);
const SPIN: DVec3 = DVec3::new(0.3, 0.2, -1.0);

fn uniform(time: f64) -> Pose {
    let rotation = DQuat::from_scaled_axis(SPIN * time) * DQuat::from_rotation_x(1.0);
    Pose::new(VELOCITY * time, rotation)
}

/// One body, added at `epoch` at `uniform(0)`. Its methods take times since the epoch.
struct Rig {
    tracker: KinematicTracker,
    epoch: f64,
}

impl Rig {
    fn new(step: f64) -> Self {
        Self::starting_at(0.0, step)
    }

    fn starting_at(epoch: f64, step: f64) -> Self {
        let mut tracker = KinematicTracker::new(step);
        let body = SceneBody::new(
            ID,
            ComponentId(1),
            SceneBodyKind::Kinematic,
            uniform(0.0),
            [],
        );
        let poses = [KinematicPose::new(ID, body.pose)];
        tracker.apply(
            &SceneUpdate::new(epoch)
                .with_added([body])
                .with_kinematic_poses(poses),
        );
        Self { tracker, epoch }
    }

    fn send(&mut self, time: f64, pose: KinematicPose) {
        self.tracker
            .apply(&SceneUpdate::new(self.epoch + time).with_kinematic_poses([pose]));
    }

    fn update(&mut self, time: f64, pose: Pose) {
        self.send(time, KinematicPose::new(ID, pose));
    }

    fn step(&mut self, end_time: f64) -> KinematicMotion {
        self.tracker.step(&StepInfo::new(self.epoch + end_time));
        *self.tracker.get(ID).unwrap().0
    }
}

#[track_caller]
fn assert_uniform(motion: KinematicMotion, time: f64, tolerance: f64) {
    assert_near(motion.end.position, uniform(time).position, tolerance);
    assert_near(
        motion.end.rotation * DVec3::Y,
        uniform(time).rotation * DVec3::Y,
        tolerance,
    );
    assert_near(motion.linear_velocity, VELOCITY, tolerance);
    assert_near(motion.angular_velocity, SPIN, tolerance);
}

fn round_or_any(round: [f64; 3], any: std::ops::Range<f64>) -> impl Strategy<Value = f64> {
    prop_oneof![prop::sample::select(round.to_vec()), any]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn uniform_motion_is_exact_for_any_ratio_of_frame_to_step(
        step in round_or_any([0.001, 1.0 / 60.0, 0.1], 0.001..0.2),
        frames in prop::collection::vec(round_or_any([0.0, 1.0 / 60.0, 1.0 / 30.0], 0.001..0.1), 40),
        frames_per_catch_up in 1..4_usize,
        epoch in prop::sample::select(vec![0.0, -5.0, 1e5]),
    ) {
        let mut rig = Rig::starting_at(epoch, step);
        let (mut time, mut steps) = (0.0, 0.0);
        for (number, frame) in frames.into_iter().enumerate() {
            time += frame;
            let sign = if number % 3 == 0 { -1.0 } else { 1.0 };
            rig.update(time, Pose::new(uniform(time).position, uniform(time).rotation * sign));
            while number % frames_per_catch_up == 0 && (steps + 1.0) * step <= time {
                steps += 1.0;
                let motion = rig.step(steps * step);
                assert_uniform(motion, steps * step, 1e-5);
                prop_assert_eq!(motion.jumped, steps == 1.0);
            }
        }
    }
}

#[test]
fn after_the_last_update_it_stops_once_and_then_idles() {
    let mut rig = Rig::new(0.01);
    rig.update(0.02, uniform(0.02));
    rig.step(0.01);
    assert_uniform(rig.step(0.02), 0.02, 1e-12);
    let stopping = rig.step(0.03);
    assert!(stopping.stopped && !stopping.is_moving() && !stopping.is_idle());
    assert_eq!(stopping.end, uniform(0.02));
    assert!(rig.step(0.04).is_idle());
}

#[test]
fn q_and_minus_q_stand_still() {
    let mut rig = Rig::new(0.01);
    rig.step(0.01);
    rig.update(0.02, Pose::new(DVec3::ZERO, -uniform(0.0).rotation));
    assert!(rig.step(0.02).is_idle());
}

#[test]
fn after_a_gap_it_moves_on_from_where_it_stood() {
    let mut rig = Rig::new(0.01);
    for step in 1..=500 {
        rig.step(f64::from(step) * 0.01);
    }
    rig.update(5.03, uniform(0.03));
    for time in [0.01, 0.02, 0.03] {
        assert_uniform(rig.step(5.0 + time), time, 1e-9);
    }
}

#[test]
fn when_steps_run_ahead_it_follows_a_frame_behind_at_its_true_speed() {
    let mut rig = Rig::new(0.001);
    for step in 1..=100 {
        let time = f64::from(step) * 0.001;
        let motion = rig.step(time);
        if step > 20 {
            assert_uniform(motion, time - 0.02, 1e-9);
        }
        if step % 20 == 0 {
            rig.update(time, uniform(time));
        }
    }
}

#[test]
fn a_teleport_has_no_sweep_and_no_velocity() {
    let mut rig = Rig::new(0.01);
    rig.step(0.01);
    rig.send(
        0.03,
        KinematicPose::new(ID, uniform(2.0)).with_teleported(true),
    );
    let motion = rig.step(0.02);
    assert!(motion.jumped && !motion.is_moving());
    assert_eq!(motion.start, uniform(2.0));
    assert!(rig.step(0.03).is_idle());
    rig.update(0.04, uniform(2.01));
    assert_uniform(rig.step(0.04), 2.01, 1e-9);
}

#[test]
fn a_teleport_survives_a_later_update_before_the_step() {
    let mut rig = Rig::new(0.1);
    rig.step(0.1);
    rig.send(
        0.15,
        KinematicPose::new(ID, uniform(2.0)).with_teleported(true),
    );
    rig.update(0.2, uniform(2.05));
    let motion = rig.step(0.2);
    assert!(motion.jumped);
    assert_near(motion.linear_velocity, 0.5 * VELOCITY, 1e-9);
}

#[test]
fn at_a_repeated_time_the_later_update_wins() {
    let mut rig = Rig::new(0.01);
    rig.update(0.02, uniform(1.0));
    rig.update(0.02, uniform(0.02));
    assert_uniform(rig.step(0.01), 0.01, 1e-12);
    rig.step(0.02);

    // That time has now been stepped, so there is no time left in which to move.
    rig.update(0.02, uniform(1.0));
    let motion = rig.step(0.03);
    assert!(motion.jumped && !motion.is_moving());
    assert_eq!(motion.end, uniform(1.0));
}

#[test]
fn a_jump_in_the_end_time_is_not_speed() {
    let mut rig = Rig::new(0.01);
    rig.update(2.0, uniform(2.0));
    rig.step(0.01);
    let motion = rig.step(1.5);
    assert!(motion.jumped);
    assert_uniform(motion, 1.5, 1e-9);
}

#[test]
fn illegal_input_is_ignored() {
    let mut rig = Rig::new(0.01);
    rig.step(0.01);
    rig.update(0.02, Pose::from_position(DVec3::NAN));
    rig.update(f64::NAN, uniform(1.0));
    rig.send(0.02, KinematicPose::new(SceneId(3), uniform(1.0)));
    assert!(rig.step(f64::NAN).is_idle());
    rig.update(0.03, uniform(0.01));
    assert_uniform(rig.step(0.03), 0.01, 1e-9);
}

#[test]
fn a_body_added_at_no_time_gets_finite_motion() {
    for time in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut rig = Rig::new(0.01);
        rig.tracker.insert(ID, uniform(0.0), time, ());
        rig.update(0.02, uniform(0.02));
        let motion = rig.step(0.01);
        assert_near(motion.end.position, uniform(0.02).position, 1e-12);
        assert_near(motion.linear_velocity, DVec3::ZERO, 1e-12);
    }
}

#[test]
fn poses_and_payloads_stay_with_their_ids_through_removals() {
    let at = |id: u64| Pose::from_position(DVec3::splat(id as f64));
    let update = |time, ids: &[u64]| {
        let poses = ids
            .iter()
            .map(|&id| KinematicPose::new(SceneId(id), at(id)));
        SceneUpdate::new(time).with_kinematic_poses(poses.collect::<Vec<_>>())
    };
    let mut tracker = KinematicTracker::new(1.0);
    for id in 1..=4 {
        tracker.insert(SceneId(id), Pose::IDENTITY, 0.0, id * 10);
    }
    tracker.set_poses(&update(1.0, &[1, 2, 3, 4]));
    assert_eq!(tracker.remove(SceneId(1)), Some(10));
    assert_eq!(
        tracker.insert(SceneId(2), Pose::IDENTITY, 1.0, 20),
        Some(20)
    );
    tracker.set_poses(&update(2.0, &[3, 1, 4, 2]));
    tracker.step(&StepInfo::new(2.0));
    assert_eq!(tracker.len(), 3);
    for (motion, &payload) in tracker.iter() {
        assert_eq!((motion.end, payload), (at(motion.id.0), motion.id.0 * 10));
    }
}
