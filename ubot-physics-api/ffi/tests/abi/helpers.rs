//! The helpers in the header.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::process::Command;

use ubot_physics_api::*;

use crate::compiler::{CURRENT_HEADER, compile, output_of};

#[test]
#[ignore = "needs a C compiler"]
fn small_helpers_give_the_closed_form() {
    let asserts = compile("helpers.c", CURRENT_HEADER);
    output_of(&mut Command::new(&asserts));
}

const ID: SceneId = SceneId(1);

/// Makes each call on the Rust tracker, and writes it down for `tests/c/track.c`.
struct Recording {
    tracker: KinematicTracker,
    calls: String,
    motions: Vec<KinematicMotion>,
}

impl Recording {
    fn write(&mut self, call: &str, time: f64, option: f64, pose: Pose) {
        let ([x, y, z], [i, j, k, w]) = (pose.position.to_array(), pose.rotation.to_array());
        writeln!(
            self.calls,
            "{call} {time} {option} {x} {y} {z} {i} {j} {k} {w}"
        )
        .unwrap();
    }

    fn start(&mut self, time: f64, pose: Pose, step: f64) {
        self.tracker = KinematicTracker::new(step);
        self.tracker.insert(ID, pose, time, ());
        self.write("start", time, step, pose);
    }

    fn update(&mut self, time: f64, pose: Pose, teleported: bool) {
        let given = KinematicPose::new(ID, pose).with_teleported(teleported);
        (self.tracker).set_poses(&SceneUpdate::new(time).with_kinematic_poses([given]));
        self.write("update", time, teleported.into(), pose);
    }

    fn step(&mut self, end_time: f64) {
        self.tracker.step(&StepInfo::new(end_time));
        self.motions.push(*self.tracker.get(ID).unwrap().0);
        writeln!(self.calls, "step {end_time}").unwrap();
    }

    /// A body that curves, turns, pauses and is teleported, under a host that also repeats and
    /// leaves out updates and drops steps. `late` sends each update after its frame's steps.
    fn run(&mut self, start: f64, frame: f64, step: f64, late: bool) {
        let pose = |number: u32| {
            let t = f64::from(number.min(10) + number.saturating_sub(15)) * frame;
            let turn = DQuat::from_scaled_axis(DVec3::new(t, -2.0 * t, t.sin()));
            let sign = if number.is_multiple_of(3) { -1.0 } else { 1.0 };
            Pose::new(DVec3::new(t, t.cos(), t * t), turn * sign)
        };
        self.start(start, pose(0), step);
        let mut steps = 1.0;
        for number in 1..80 {
            let time = start + f64::from(number) * frame;
            let send = |this: &mut Self| match number {
                30..35 => {}
                40 => [7, 40]
                    .into_iter()
                    .for_each(|it| this.update(time, pose(it), false)),
                _ => this.update(time, pose(number), number == 20 || number == 60),
            };
            if !late {
                send(self);
            }
            while start + steps * step <= time {
                if !(57..60).contains(&number) {
                    self.step(start + steps * step);
                }
                steps += 1.0;
            }
            if late {
                send(self);
            }
        }
    }
}

#[test]
#[ignore = "needs a C compiler"]
fn c_track_follows_the_rust_tracker() {
    let mut recording = Recording {
        tracker: KinematicTracker::new(1.0),
        calls: String::new(),
        motions: Vec::new(),
    };
    for start in [0.0, 1e5] {
        for (frame, step) in [
            (30, 1000),
            (60, 60),
            (50, 60),
            (60, 50),
            (144, 100),
            (100, 30),
        ] {
            let (frame, step) = (1.0 / f64::from(frame), 1.0 / f64::from(step));
            recording.run(start, frame, step, false);
            recording.run(start, frame, step, true);
        }
    }
    // A time that is not legal leaves no trace in the motion.
    recording.start(f64::NAN, Pose::IDENTITY, 0.5);
    recording.update(1.0, Pose::from_position(DVec3::X), false);
    recording.step(0.5);

    let calls = tempfile::NamedTempFile::new().unwrap();
    fs::write(&calls, &recording.calls).unwrap();
    let track = compile("track.c", CURRENT_HEADER);
    let output = output_of(Command::new(&track).stdin(File::open(&calls).unwrap()));

    assert_eq!(output.lines().count(), recording.motions.len());
    for (number, (line, motion)) in output.lines().zip(&recording.motions).enumerate() {
        let turned = |pose: Pose| pose.rotation * DVec3::new(1.0, 2.0, 3.0);
        let vectors = [
            motion.start.position,
            turned(motion.start),
            motion.end.position,
            turned(motion.end),
            motion.linear_velocity,
            motion.angular_velocity,
        ];
        let expected = vectors.iter().flat_map(DVec3::to_array);
        for (word, expected) in line.split(' ').zip(expected.chain([motion.jumped.into()])) {
            let error = word.parse::<f64>().unwrap() - expected;
            assert!(error.abs() < 1e-8, "step {number}: {line}\n{motion:?}");
        }
    }
}
