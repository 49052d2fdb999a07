//! SCENE-5, shown by a floor that moves up or down: kinematic bodies follow their poses in time.

use ubot_physics_api::{DQuat, DVec3, KinematicPose, Pose, SceneId, Shape};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT, gliding};
use crate::lab::{Band, Body, Frames, Kind, Lab, Quantity};
use crate::subject::Subject;

/// The speed of a lift, in m/s. A rider that it flings when it stops rises by only 13 mm.
pub(super) const LIFT_SPEED: f64 = 0.5;

/// How far a soft contact may lag behind what pushes it, in seconds. Good engines lag 30 ms.
const SOFT_LAG: f64 = 0.05;

pub(super) const ALL_AT_ONCE: &str = "A frame's whole motion seems to be applied in one step. \
                                      `KinematicTracker` (in C, `ubot_track_step`) spreads it over \
                                      the frame's steps.";

const ASLEEP: &str = "The resting body seems to be asleep, and not to be woken.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(lift_raises());
    checks.extend([
        slow_lift(),
        long_rest(),
        sinking_floor(),
        stands_after_the_last_update(),
        repeated_times(),
        unknown_pose(),
        late_clock(),
        other_bodies_come_and_go(),
    ]);
}

/// The test body at rest on a kinematic floor.
pub(super) struct Lift {
    pub(super) lab: Lab,
    pub(super) floor: SceneId,
    pub(super) rider: Body,
}

impl Lift {
    /// The rider rests for `seconds`, in which it may fall asleep.
    pub(super) fn after_resting(subject: &Subject, seconds: f64) -> Outcome<Self> {
        Self::in_lab(Lab::for_contact(subject)?, seconds)
    }

    fn in_lab(mut lab: Lab, seconds: f64) -> Outcome<Self> {
        // A second kinematic body, so that poses have to be matched by their ids.
        lab.add_scene(
            props::scenery(Kind::Kinematic, Shape::sphere(0.3)).at(SPOT - DVec3::Y * 6.0),
        );
        let floor = lab.add_scene(props::floor(Kind::Kinematic));
        let rider = lab.land_test_body().blaming("SCENE-1")?;
        lab.run_for(seconds)?;
        Ok(Self { lab, floor, rider })
    }

    /// Rises for 1.2 s, in frames that `frame` runs, with the rider on the floor all the way.
    fn expect_to_rise(&mut self, frame: impl Fn(&mut Lab) -> Outcome) -> Outcome {
        let Self { lab, floor, rider } = self;
        let (start, base) = (lab.time(), lab.scene_pose(*floor).position.z + 0.25);
        lab.move_scene(*floor, gliding(DVec3::Z * LIFT_SPEED));
        while lab.time() < start + 1.2 {
            frame(lab)?;
        }
        let lag = LIFT_SPEED * (lab.frame_seconds() + lab.step + SOFT_LAG);
        let on_the_floor = lab
            .resting_on(base)
            .widened(lag, 0.02 + LIFT_SPEED * lab.step);
        let rise = lab.position(*rider)?.z - on_the_floor.value;
        let cause = match rise / (LIFT_SPEED * (lab.time() - start)) {
            ..0.1 => "The kinematic poses may be ignored, or the resting body may not be woken.",
            0.1..1.0 => "The kinematic body seems to lag behind its poses.",
            _ => ALL_AT_ONCE,
        };
        lab.expect_curve(start, *rider, &Quantity::height(), |time| {
            on_the_floor.raised(LIFT_SPEED * (time - start))
        })
        .because(cause)
    }
}

fn lift_raises() -> [Check; 4] {
    let scene = "A body rests on a kinematic floor for 3 s. Then the floor rises at 0.5 m/s.";
    let name = "scene::lift_raises_a_resting_body";
    Check::for_each_ratio("SCENE-5", name, scene, |subject, frames| {
        let mut lift = Lift::after_resting(subject, 3.0)?;
        lift.lab.set_frames(frames);
        lift.expect_to_rise(Lab::frame)
    })
}

fn slow_lift() -> Check {
    let scene =
        "A body rests on a kinematic floor for 3 s. Then the floor rises at 1 cm/s for 10 s.";
    let name = "scene::slow_lift_raises_its_rider";
    Check::new("SCENE-5", name, scene, |subject| {
        let Lift {
            mut lab,
            floor,
            rider,
        } = Lift::after_resting(subject, 3.0)?;
        let before = lab.position(rider)?.z;
        lab.move_scene(floor, gliding(DVec3::Z * 0.01));
        lab.run_for(10.0)?;
        lab.expect(
            rider,
            &Quantity::height(),
            Band::around(before + 0.1, 0.035),
        )
        .because("The slow platform or its rider seems to fall asleep.")
    })
}

fn long_rest() -> Check {
    let scene =
        "A body rests on a kinematic floor for up to 30 s. Then the floor rises at 0.5 m/s.";
    let name = "scene::lift_wakes_a_body_after_a_long_rest";
    Check::new("SCENE-5", name, scene, |subject| {
        let Lift {
            mut lab,
            floor,
            rider,
        } = Lift::after_resting(subject, 0.0)?;
        lab.rest_long()?;
        let before = lab.position(rider)?.z;
        lab.move_scene(floor, gliding(DVec3::Z * LIFT_SPEED));
        lab.run_for(1.0)?;
        let risen = Band::around(before + LIFT_SPEED, 0.3 * LIFT_SPEED);
        lab.expect(rider, &Quantity::height(), risen)
            .because(ASLEEP)
    })
}

fn sinking_floor() -> Check {
    let scene = "A body rests on a kinematic floor for 5 s. Then the floor sinks 0.4 m at 0.5 m/s.";
    let name = "scene::resting_body_follows_a_sinking_floor";
    Check::new("SCENE-5", name, scene, |subject| {
        let Lift {
            mut lab,
            floor,
            rider,
        } = Lift::after_resting(subject, 5.0)?;
        lab.move_scene(floor, |start, seconds| {
            gliding(DVec3::NEG_Z * LIFT_SPEED)(start, seconds.min(0.8))
        });
        lab.run_for(1.1 + lab.fall_time(0.4))?;
        lab.expect_resting_on(rider, SPOT.z - 0.4).because(ASLEEP)
    })
}

fn stands_after_the_last_update() -> Check {
    let scene = "A kinematic floor lifts a body at 0.5 m/s. Then no more updates come.";
    let name = "scene::kinematic_body_stands_after_its_last_pose";
    Check::new("SCENE-5", name, scene, |subject| {
        let mut lift = Lift::after_resting(subject, 0.0)?;
        lift.expect_to_rise(Lab::frame)?;
        let Lift {
            mut lab,
            floor,
            rider,
        } = lift;
        lab.run_without_updates(1.0)?;
        let top = lab.scene_pose(floor).position.z + 0.25;
        // A backend that is a frame behind may wait for an update to go the rest of the way.
        let lag = LIFT_SPEED * (lab.frame_seconds() + lab.step);
        lab.expect(
            rider,
            &Quantity::height(),
            lab.resting_on(top).widened(lag, 0.0),
        )
        .because("The kinematic body keeps its last velocity when no new pose comes.")
    })
}

fn repeated_times() -> Check {
    let scene = "A kinematic floor lifts a body at 0.5 m/s. Each frame has two updates of the same \
                 time, and the first puts the floor 0.3 m too high, and turns it.";
    let name = "scene::later_update_of_the_same_time_wins";
    Check::new("SCENE-5", name, scene, |subject| {
        let mut lift = Lift::after_resting(subject, 0.0)?;
        lift.lab.set_frames(Frames::Uneven);
        let twice = |lab: &mut Lab| {
            let right = lab.take_update();
            let mut early = right.clone();
            for kinematic in &mut early.kinematic_poses {
                kinematic.pose.position += lab
                    .in_world_axes(Pose::from_position(DVec3::Z * 0.3))
                    .position;
                kinematic.pose.rotation *= DQuat::from_rotation_z(0.3);
            }
            lab.send(&early)?;
            lab.send(&right)
        };
        lift.expect_to_rise(|lab| lab.frame_with(twice))
            .because("Of two updates with one time, the later has to replace the earlier.")
    })
}

fn unknown_pose() -> Check {
    let scene = "A kinematic floor lifts a body at 0.5 m/s. Each update starts with the pose of an \
                 unknown id, and is sent again without it if it is refused.";
    let name = "calls::unknown_pose_does_not_stop_the_others";
    Check::new("CALL-11", name, scene, |subject| {
        let mut lift = Lift::after_resting(subject, 0.0)?;
        let with_a_stranger = |lab: &mut Lab| {
            let right = lab.take_update();
            let mut wrong = right.clone();
            let stranger = KinematicPose::new(SceneId(999), Pose::IDENTITY);
            wrong.kinematic_poses.insert(0, stranger);
            let answer = lab.solver.unchecked_mut().update_scene(&wrong);
            answer.map_or_else(|_| lab.send(&right), |_| Ok(()))
        };
        (lift.expect_to_rise(|lab| lab.frame_with(with_a_stranger)))
            .blaming_only_this_rule()
            .because("The update is accepted, but the poses after an unknown id are lost.")
    })
    .needing(&[Kind::Kinematic.capability()])
}

fn late_clock() -> Check {
    let scene = "The host's clock starts at 1e6 s and later jumps by 100 s, with all poses marked \
                 as teleported. Before and after, a kinematic floor lifts a body at 0.5 m/s.";
    let name = "scene::poses_are_followed_on_a_late_clock";
    Check::new("SCENE-5", name, scene, |subject| {
        const CAUSE: &str = "Poses have to be timed by `sim_time` and `end_time`, in `f64`, and \
                             not by a clock of the solver's own.";
        let mut lab = Lab::for_contact(subject)?;
        lab.skip_clock(1e6);
        let mut lift = Lift::in_lab(lab, 0.0)?;
        lift.lab.set_frames(Frames::ManySteps);
        lift.expect_to_rise(Lab::frame).because(CAUSE)?;
        lift.lab.stop_scene(lift.floor);
        lift.lab.run_for(0.6)?;
        lift.lab.skip_clock(100.0);
        lift.lab.frame()?;
        lift.expect_to_rise(Lab::frame).because(CAUSE)
    })
}

fn other_bodies_come_and_go() -> Check {
    let scene = "A kinematic floor lifts a body at 0.5 m/s, in frames of many steps. In each frame \
                 another own body is added or removed well away from it.";
    let name = "scene::lift_goes_on_as_bodies_come_and_go";
    Check::new("SCENE-5", name, scene, |subject| {
        let mut lift = Lift::after_resting(subject, 0.0)?;
        lift.lab.set_frames(Frames::ManySteps);
        let visit = |lab: &mut Lab| {
            match lab.live_bodies()[..] {
                [_, visitor] => lab.remove(visitor)?,
                _ => _ = lab.add_test_body(SPOT + DVec3::new(-6.0, 0.0, 3.0))?,
            }
            lab.frame()
        };
        lift.expect_to_rise(visit).because(
            "Adding or removing an own body seems to reset the motion of kinematic bodies.",
        )
    })
    .also("CALL-6")
    .with_plain_bodies()
}
