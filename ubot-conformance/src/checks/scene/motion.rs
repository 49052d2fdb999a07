//! SCENE-5: kinematic bodies follow their poses, and push at their true speed.

use ubot_physics_api::{DQuat, DVec3, Pose, SceneId, Shape};

use crate::checks::Check;
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Body, Frames, Kind, Lab, Quantity};
use crate::outcome::{Because, Outcome};
use crate::subject::Subject;

/// The speed of a lift, in m/s. A rider that it flings when it stops rises by only 13 mm.
pub(super) const LIFT_SPEED: f64 = 0.5;

/// How far a soft contact may lag behind what pushes it, in seconds. Good engines lag 30 ms.
const SOFT_LAG: f64 = 0.05;

const ALL_AT_ONCE: &str = "A frame's motion seems to be spent in one step. `KinematicTracker` \
                           spreads it over the frame's steps.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(lift_raises());
    checks.extend(wall_pushes());
    checks.extend([
        slow_lift(),
        stands_after_the_last_update(),
        repeated_times(),
        late_clock(),
    ]);
    checks.extend([paddle(), flipped_quaternions(), teleport(), arrival()]);
}

pub(super) fn gliding(velocity: DVec3) -> impl Fn(Pose, f64) -> Pose {
    move |start, seconds| Pose::new(start.position + velocity * seconds, start.rotation)
}

pub(super) fn turning(spin: DVec3) -> impl Fn(Pose, f64) -> Pose {
    move |start, seconds| {
        Pose::new(
            start.position,
            DQuat::from_scaled_axis(spin * seconds) * start.rotation,
        )
    }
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
    Check::for_each_ratio(
        "SCENE-5",
        "scene::lift_raises_a_resting_body",
        scene,
        |subject, frames| {
            let mut lift = Lift::after_resting(subject, 3.0)?;
            lift.lab.set_frames(frames);
            lift.expect_to_rise(Lab::frame)
        },
    )
}

/// A ball at rest at [`SPOT`] on a kinematic floor without friction.
pub(super) fn resting_ball(
    subject: &Subject,
    pusher: ubot_physics_api::SceneBody,
) -> Outcome<(Lab, SceneId, Body)> {
    let mut lab = Lab::for_contact(subject)?;
    lab.add_scene(props::floor(Kind::Kinematic));
    let pusher = lab.add_scene(pusher);
    let ball = lab.land_test_body().blaming("SCENE-1")?;
    lab.run_for(2.5)?;
    Ok((lab, pusher, ball))
}

/// The ball is never much faster than `speed`, and by now has about that speed along `direction`.
pub(super) fn expect_pushed(
    lab: &mut Lab,
    ball: Body,
    since: f64,
    direction: DVec3,
    speed: f64,
) -> Outcome {
    lab.expect_since(since, ball, &Quantity::speed(), Band::at_most(1.6 * speed))
        .because(ALL_AT_ONCE)?;
    let ahead = Quantity::new("velocity along the push", "m/s", move |it| {
        it.linear_velocity.dot(direction)
    });
    lab.expect(
        ball,
        &ahead,
        Band::lopsided(speed, 0.4 * speed, 0.6 * speed),
    )
    .because(
        "The kinematic body may not follow its poses, may move without a velocity, or may not wake \
         what it meets.",
    )
}

fn wall_pushes() -> [Check; 4] {
    let scene = "A ball rests on a floor without friction for 3 s. Then a kinematic wall comes along \
                 +X at 1 m/s.";
    Check::for_each_ratio(
        "SCENE-5",
        "scene::wall_pushes_a_ball_at_its_speed",
        scene,
        |subject, frames| {
            let wall = props::scenery(Kind::Kinematic, Shape::cuboid(DVec3::new(0.4, 1.0, 0.5)));
            let wall = wall.at(SPOT + DVec3::new(-0.4 - BALL_RADIUS - 0.11, 0.1, 0.51));
            let (mut lab, wall, ball) = resting_ball(subject, wall)?;
            let since = lab.time();
            lab.set_frames(frames);
            lab.move_scene(wall, gliding(DVec3::X));
            lab.run_for(0.6 + 2.0 * lab.frame_seconds())?;
            expect_pushed(&mut lab, ball, since, DVec3::X, 1.0)
        },
    )
    .map(Check::with_plain_bodies)
}

fn slow_lift() -> Check {
    let scene =
        "A body rests on a kinematic floor for 3 s. Then the floor rises at 1 cm/s for 10 s.";
    Check::new(
        "SCENE-5",
        "scene::slow_lift_raises_its_rider",
        scene,
        |subject| {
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
        },
    )
}

fn stands_after_the_last_update() -> Check {
    let scene = "A kinematic floor lifts a body at 0.5 m/s. Then no more updates come.";
    Check::new(
        "SCENE-5",
        "scene::kinematic_body_stands_after_its_last_pose",
        scene,
        |subject| {
            let mut lift = Lift::after_resting(subject, 0.0)?;
            lift.expect_to_rise(Lab::frame)?;
            let Lift {
                mut lab,
                floor,
                rider,
            } = lift;
            lab.run_without_updates(1.0)?;
            let top = lab.scene_pose(floor).position.z + 0.25;
            // A backend that runs a frame behind may wait for an update to cover the last of the way.
            let lag = LIFT_SPEED * (lab.frame_seconds() + lab.step);
            lab.expect(
                rider,
                &Quantity::height(),
                lab.resting_on(top).widened(lag, 0.0),
            )
            .because("The kinematic body keeps its last velocity when no new pose comes.")
        },
    )
}

fn repeated_times() -> Check {
    let scene = "A kinematic floor lifts a body at 0.5 m/s. Each frame has two updates of the same \
                 time, and the first puts the floor 0.3 m too high.";
    Check::new(
        "SCENE-5",
        "scene::later_update_of_the_same_time_wins",
        scene,
        |subject| {
            let mut lift = Lift::after_resting(subject, 0.0)?;
            lift.lab.set_frames(Frames::Uneven);
            let twice = |lab: &mut Lab| {
                let right = lab.take_update();
                let mut early = right.clone();
                for kinematic in &mut early.kinematic_poses {
                    kinematic.pose.position += lab
                        .in_world_axes(Pose::from_position(DVec3::Z * 0.3))
                        .position;
                }
                lab.send(&early)?;
                lab.send(&right)
            };
            lift.expect_to_rise(|lab| lab.frame_with(twice))
                .because("Of two updates with one time, the later has to replace the earlier.")
        },
    )
}

fn late_clock() -> Check {
    let scene = "The host's clock starts at 1e6 s and later jumps by 100 s, with all poses marked as \
                 teleported. Before and after, a kinematic floor lifts a body at 0.5 m/s.";
    Check::new(
        "SCENE-5",
        "scene::poses_are_followed_on_a_late_clock",
        scene,
        |subject| {
            const CAUSE: &str = "Poses have to be timed by `sim_time` and `end_time`, in `f64`, and not \
                             by a clock of the solver's own.";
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
        },
    )
}

/// A bar whose origin is 1.5 m from the ball along -X turns about Z at 0.6 rad/s, and so meets the
/// ball along +Y at 0.9 m/s. `sign` gets the seconds, and multiplies each quaternion.
fn expect_paddle_to_push(subject: &Subject, sign: fn(f64, f64) -> f64) -> Outcome {
    let blade = Shape::cuboid(DVec3::new(1.2, 0.2, 0.4)).at(DVec3::X * 1.3);
    let paddle = props::scenery(Kind::Kinematic, blade).at(SPOT + DVec3::new(-1.5, 0.0, 0.41));
    let (mut lab, paddle, ball) =
        resting_ball(subject, paddle.turned(DQuat::from_rotation_z(-0.38)))?;
    let (since, turn) = (lab.time(), turning(DVec3::Z * 0.6));
    lab.set_frames(Frames::Uneven);
    let frame = lab.frame_seconds();
    lab.move_scene(paddle, move |start, seconds| {
        let pose = turn(start, seconds);
        Pose::new(pose.position, pose.rotation * sign(seconds, frame))
    });
    lab.run_for(0.55 + 2.0 * frame)?;
    expect_pushed(&mut lab, ball, since, DVec3::Y, 0.9)
}

fn paddle() -> Check {
    let scene = "A ball rests on a floor without friction. A kinematic bar turns about its own end at \
                 0.6 rad/s, and meets the ball 1.5 m out.";
    Check::new(
        "SCENE-5",
        "scene::turning_bar_pushes_a_ball",
        scene,
        |subject| expect_paddle_to_push(subject, |_, _| 1.0),
    )
    .with_plain_bodies()
}

fn flipped_quaternions() -> Check {
    let scene = "A body rests on a kinematic floor whose quaternion changes its sign every frame or \
                 two. A plain ball is also pushed by a turning bar whose quaternion does so.";
    Check::new(
        "SCENE-5",
        "scene::negated_quaternion_is_the_same_rotation",
        scene,
        |subject| {
            const CAUSE: &str = "The turn between two poses seems to be taken the long way round.";
            let sign = |seconds: f64, frame: f64| {
                if ((seconds / frame + 0.5) as u64).is_multiple_of(2) {
                    1.0
                } else {
                    -1.0
                }
            };
            let Lift {
                mut lab,
                floor,
                rider,
            } = Lift::after_resting(subject, 0.0)?;
            lab.set_frames(Frames::ManySteps);
            let (since, frame, tilt) = (lab.time(), lab.frame_seconds(), turning(DVec3::X * 0.004));
            lab.move_scene(floor, move |start, seconds| {
                let pose = tilt(start, seconds);
                Pose::new(pose.position, pose.rotation * sign(seconds, frame))
            });
            lab.run_for(0.3 + 3.0 * frame)?;
            lab.expect_since(since, rider, &Quantity::height(), lab.resting_on(SPOT.z))
                .because(CAUSE)?;
            if lab.probe.is_some() {
                return Ok(());
            }
            drop(lab);
            expect_paddle_to_push(subject, sign).because(CAUSE)
        },
    )
}

/// The rider stays where it is for a few long frames.
fn expect_unmoved(lab: &mut Lab, rider: Body) -> Outcome {
    let (since, place) = (lab.time(), lab.position(rider)?);
    lab.run_for(0.2 + 3.0 * lab.frame_seconds())?;
    let shift = Quantity::distance_from("distance from its resting place", place);
    lab.expect_since(since, rider, &shift, Band::at_most(0.04))
}

fn teleport() -> Check {
    let scene = "A body rests on a floor. A kinematic slab is teleported from below it to above it \
                 and back, and then flush with the floor, which is removed.";
    Check::new(
        "SCENE-5",
        "scene::teleported_body_does_not_sweep",
        scene,
        |subject| {
            let Lift {
                mut lab,
                floor,
                rider,
            } = Lift::after_resting(subject, 0.0)?;
            let slab_at = |rise: f64| props::floor_at(Kind::Kinematic, SPOT + DVec3::Z * rise);
            let slab = lab.add_scene(slab_at(-1.0));
            lab.set_frames(Frames::ManySteps);
            lab.frame()?;
            for rise in [1.0 + 4.0 * lab.underside, -1.0, -0.2, 0.002] {
                lab.note(format!(
                    "The slab's top was teleported to {rise} m above the floor's."
                ));
                lab.teleport_scene(slab, slab_at(rise).pose);
                expect_unmoved(&mut lab, rider).because(
                    "A teleport seems to be taken as motion: `teleported` may be ignored.",
                )?;
            }
            lab.note("A bar was teleported from one side of the body to the other, by a turn.");
            let arm = 2.0 * lab.clearance();
            let bar = Shape::cuboid(DVec3::new(arm, 0.2, 0.4)).at(DVec3::X * arm);
            let pivot = SPOT + DVec3::new(-arm, 0.0, 0.42);
            let [from, to] = [-1.2, 1.2].map(|yaw| Pose::new(pivot, DQuat::from_rotation_z(yaw)));
            let bar = lab.add_scene(props::scenery(Kind::Kinematic, bar).posed(from));
            lab.frame()?;
            lab.teleport_scene(bar, to);
            expect_unmoved(&mut lab, rider).because("`teleported` holds for the rotation too.")?;

            lab.note("The floor has been removed.");
            lab.remove_scene(floor);
            lab.run_for(lab.fall_time(0.3))?;
            lab.expect_resting_on(rider, SPOT.z)
                .because("The teleported body has not arrived.")
        },
    )
}

fn arrival() -> Check {
    let scene = "A body rests on a floor. Kinematic slabs are added above it and flush with the \
                 floor: new ones, and one whose id was last seen below it.";
    Check::new(
        "SCENE-5",
        "scene::added_body_does_not_sweep",
        scene,
        |subject| {
            const CAUSE: &str =
                "An added body seems to come from the origin or from its id's last pose.";
            let Lift { mut lab, rider, .. } = Lift::after_resting(subject, 0.0)?;
            let slab_at = |rise: f64| props::floor_at(Kind::Kinematic, SPOT + DVec3::Z * rise);
            let above = 1.0 + 4.0 * lab.underside;
            let known = lab.add_scene(slab_at(-1.0));
            lab.set_frames(Frames::ManySteps);
            lab.frame()?;
            lab.add_scene(slab_at(above));
            lab.add_scene(slab_at(0.002));
            expect_unmoved(&mut lab, rider).because(CAUSE)?;
            let slab = lab.remove_scene(known);
            lab.frame()?;
            lab.add_scene_as(known, slab.posed(slab_at(above).pose));
            expect_unmoved(&mut lab, rider).because(CAUSE)
        },
    )
}
