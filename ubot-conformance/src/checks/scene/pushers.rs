//! SCENE-5, shown by a ball that is pushed: kinematic bodies push at their true speed.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{BodyDesc, DMat3, DQuat, DVec3, Pose, SceneBody, SceneId, Shape};

use super::lifts::{ALL_AT_ONCE, Lift};
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT, gliding, turning};
use crate::lab::{Band, Body, Frames, Kind, Lab, Quantity, only_when, vector};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(wall_pushes());
    checks.extend([
        fast_wall(),
        every_shape(),
        busy_scene(),
        turning_bar(),
        flipped_quaternions(),
    ]);
}

/// The test ball with a flat foot and some friction, so that it stays in place until it is pushed.
pub(super) fn footed_ball() -> BodyDesc {
    let foot = Shape::cuboid(DVec3::new(0.15, 0.15, 0.05)).at(DVec3::Z * (0.05 - BALL_RADIUS));
    let ball = Shape::sphere(BALL_RADIUS - 0.005);
    props::body([ball, foot]).with_material(props::SOME_GRIP)
}

/// A [`footed_ball`] at rest at [`SPOT`] on a kinematic floor.
fn resting_ball(subject: &Subject, pusher: SceneBody) -> Outcome<(Lab, SceneId, Body)> {
    let mut lab = Lab::for_contact(subject)?;
    lab.add_scene(props::floor(Kind::Kinematic).with_material(props::SOME_GRIP));
    let pusher = lab.add_scene(pusher);
    let ball = lab.land(footed_ball().at(SPOT))?;
    lab.expect_resting_on(ball, SPOT.z).blaming("SCENE-1")?;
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
    // A mean, because a ball that rebounds a little is now faster and now slower than its pusher.
    let start = lab.time() - 0.07;
    let recent = lab
        .trace(ball)
        .iter()
        .filter(|it| it.steps as f64 * lab.step >= start);
    let speeds = Vec::from_iter(recent.map(|it| it.state.linear_velocity.dot(direction)));
    let mean = speeds.iter().sum::<f64>() / speeds.len() as f64;
    let due = Band::lopsided(speed, 0.4 * speed, 0.6 * speed);
    lab.expect_value(ball, "velocity along the push", "m/s", mean, due)
    .because(
        "The kinematic body may not follow its poses, may move without a velocity, or may not wake \
         what it meets.",
    )
}

/// Where a pusher that reaches 0.4 m along `direction` starts, level with a ball on the floor.
fn behind_the_ball(direction: DVec3) -> DVec3 {
    SPOT + DVec3::Z * BALL_RADIUS - direction * (0.4 + BALL_RADIUS + 0.11)
}

/// A wall that stands on the floor, ready to meet the ball along +X.
fn wall() -> SceneBody {
    let wall = props::scenery(Kind::Kinematic, Shape::cuboid(DVec3::new(0.4, 1.0, 0.5)));
    wall.at(behind_the_ball(DVec3::X) + DVec3::new(0.0, 0.1, 0.26))
}

/// The wall comes at `speed` for `seconds` and two frames.
fn expect_wall_to_push(subject: &Subject, frames: Frames, speed: f64, seconds: f64) -> Outcome {
    let (mut lab, wall, ball) = resting_ball(subject, wall())?;
    let since = lab.time();
    lab.set_frames(frames);
    lab.move_scene(wall, gliding(DVec3::X * speed));
    lab.run_for(seconds + 2.0 * lab.frame_seconds())?;
    expect_pushed(&mut lab, ball, since, DVec3::X, speed)
}

fn wall_pushes() -> [Check; 4] {
    let scene = "A ball rests on a floor with little friction for 3 s. Then a kinematic wall comes \
                 along +X at 1 m/s.";
    Check::for_each_ratio(
        "SCENE-5",
        "scene::wall_pushes_a_ball_at_its_speed",
        scene,
        |subject, frames| expect_wall_to_push(subject, frames, 1.0, 0.6),
    )
    .map(Check::with_plain_bodies)
}

fn fast_wall() -> Check {
    let scene = "A ball rests on a floor with little friction for 3 s. Then a kinematic wall comes \
                 along +X at 4 m/s, in frames of many steps.";
    let name = "scene::fast_wall_pushes_a_ball_at_its_speed";
    Check::new("SCENE-5", name, scene, |subject| {
        expect_wall_to_push(subject, Frames::ManySteps, 4.0, 0.1)
            .because("A large change of pose may be taken for a teleport, or its speed be limited.")
    })
    .with_plain_bodies()
}

fn every_shape() -> Check {
    let scene = "A ball rests on a floor with little friction for 3 s. Then a kinematic body meets \
                 it head on at 1 m/s.";
    let name = "scene::every_kind_of_shape_pushes";
    Check::new("SCENE-5", name, scene, |subject| {
        let cube = DVec3::splat(0.4);
        let pair = vec![Shape::sphere(0.2).at(DVec3::Z * 2.0), Shape::cuboid(cube)];
        for (what, shapes, direction) in [
            ("a sphere", vec![Shape::sphere(0.4)], DVec3::Y),
            ("a capsule", vec![Shape::capsule(0.4, 0.5)], DVec3::NEG_X),
            (
                "a hull",
                vec![Shape::convex(props::corners(cube))],
                DVec3::NEG_Y,
            ),
            ("the second of its two shapes", pair, DVec3::X),
        ] {
            let pusher = props::scenery(Kind::Kinematic, shapes).at(behind_the_ball(direction));
            // It looks the same, but a velocity in its own axes would take it the wrong way.
            let pusher = pusher.turned(DQuat::from_rotation_z(FRAC_PI_2));
            let (mut lab, pusher, ball) = resting_ball(subject, pusher)?;
            lab.note(format!("It comes along {direction}, with {what}."));
            let since = lab.time();
            lab.move_scene(pusher, gliding(direction));
            // Not for long, because a ball slips off a round pusher in the end.
            lab.run_for(0.3 + 2.0 * lab.frame_seconds())?;
            expect_pushed(&mut lab, ball, since, direction, 1.0)?;
        }
        Ok(())
    })
    .with_plain_bodies()
}

fn busy_scene() -> Check {
    let scene = "At 1e8 s on the host's clock, a kinematic wall is teleported behind a resting \
                 ball and comes on at 1 m/s. Each update also teleports one far body and replaces \
                 another.";
    let name = "scene::wall_pushes_among_other_changes";
    Check::new("SCENE-5", name, scene, |subject| {
        let outcome = push_among(subject, [true; 3]);
        if outcome.is_ok() {
            return outcome;
        }
        push_among(subject, [false; 3]).because("A body that was teleported does not push.")?;
        let conditions = [
            ("the clock is at 1e8 s", "Times need `f64`."),
            (
                "the update teleports another body",
                "`teleported` holds for one pose of one body.",
            ),
            (
                "the update also adds and removes a body",
                "The poses of such an update are lost.",
            ),
        ];
        for (index, (condition, mistake)) in conditions.into_iter().enumerate() {
            let alone = push_among(subject, std::array::from_fn(|it| it == index));
            only_when(alone, condition, mistake)?;
        }
        outcome
    })
    .with_plain_bodies()
}

fn push_among(subject: &Subject, [is_late, teleports, replaces]: [bool; 3]) -> Outcome {
    let small = |place| props::scenery(Kind::Kinematic, Shape::sphere(0.3)).at(place);
    let aside = |frame: u32| SPOT + DVec3::new(f64::from(frame % 2) * 2.0, 6.0, 2.0);
    let ready = wall().pose;
    let (mut lab, wall, ball) = resting_ball(subject, wall().at(SPOT - DVec3::Y * 6.0))?;
    let (jumper, mut visitor) = (
        lab.add_scene(small(aside(0))),
        lab.add_scene(small(-aside(0))),
    );
    lab.frame()?;
    if is_late {
        lab.skip_clock(1e8);
    }
    lab.teleport_scene(wall, ready);
    lab.set_frames(Frames::ManySteps);
    lab.frame()?;
    lab.frame()?;

    let since = lab.time();
    lab.move_scene(wall, gliding(DVec3::X));
    for frame in 1..=(0.6 / lab.frame_seconds()) as u32 + 3 {
        if teleports {
            lab.teleport_scene(jumper, Pose::from_position(aside(frame)));
        }
        if replaces {
            lab.remove_scene(visitor);
            visitor = lab.add_scene(small(-aside(frame)));
        }
        lab.frame()?;
    }
    expect_pushed(&mut lab, ball, since, DVec3::X, 1.0)
}

#[derive(Clone, Copy)]
struct Swing {
    /// The direction from the bar's hinge to the ball.
    arm: DVec3,
    /// The direction in which the bar moves there.
    push: DVec3,
}

/// About Z, Y and X. For the last two, the bar's axes are not the world's.
const SWINGS: [Swing; 3] = [
    Swing {
        arm: DVec3::X,
        push: DVec3::Y,
    },
    Swing {
        arm: DVec3::NEG_Z,
        push: DVec3::X,
    },
    Swing {
        arm: DVec3::NEG_Z,
        push: DVec3::Y,
    },
];

/// A bar whose origin is 1.5 m from the ball turns at 0.6 rad/s, and so meets it at 0.9 m/s. `sign`
/// gets the seconds and the frame's length, and multiplies each quaternion.
fn expect_bar_to_push(subject: &Subject, swing: Swing, sign: fn(f64, f64) -> f64) -> Outcome {
    let Swing { arm, push } = swing;
    let axis = arm.cross(push);
    let at_the_ball = DQuat::from_mat3(&DMat3::from_cols(arm, push, axis));
    let drawn_back = DQuat::from_axis_angle(axis, -0.38) * at_the_ball;
    let hinge = Pose::new(SPOT + DVec3::Z * BALL_RADIUS - arm * 1.5, drawn_back);
    let blade = Shape::cuboid(DVec3::new(1.2, 0.2, 0.4)).at(DVec3::X * 1.3);
    let bar = props::scenery(Kind::Kinematic, blade).posed(hinge);
    let (mut lab, bar, ball) = resting_ball(subject, bar)?;
    lab.note(format!("The bar turns about {}.", vector(axis)));
    let (since, turn) = (lab.time(), turning(axis * 0.6));
    lab.set_frames(Frames::Uneven);
    let frame = lab.frame_seconds();
    lab.move_scene(bar, move |start, seconds| {
        let pose = turn(start, seconds);
        Pose::new(pose.position, pose.rotation * sign(seconds, frame))
    });
    lab.run_for(0.55 + 2.0 * frame)?;
    expect_pushed(&mut lab, ball, since, push, 0.9)
}

fn expect_level_bar_to_push(subject: &Subject) -> Outcome {
    expect_bar_to_push(subject, SWINGS[0], |_, _| 1.0).because(
        "A kinematic body turns about its origin. It may be moved without a velocity or a spin, or \
         the engine may take the origin's velocity for that of the centre of mass.",
    )
}

fn turning_bar() -> Check {
    let scene = "A ball rests on a floor with little friction. A kinematic bar turns about its own \
                 end at 0.6 rad/s, and meets the ball 1.5 m out.";
    let name = "scene::turning_bar_pushes_a_ball";
    Check::new("SCENE-5", name, scene, |subject| {
        expect_level_bar_to_push(subject)?;
        SWINGS[1..].iter().try_for_each(|&swing| {
            expect_bar_to_push(subject, swing, |_, _| 1.0).because(
                "Turns about Z work. The spin may be in the body's axes, or be mirrored wrongly.",
            )
        })
    })
    .with_plain_bodies()
}

fn flipped_quaternions() -> Check {
    let scene = "A body rests on a kinematic floor whose quaternion changes its sign every frame \
                 or two. A plain ball is also pushed by a turning bar whose quaternion does so.";
    let name = "scene::negated_quaternion_is_the_same_rotation";
    Check::new("SCENE-5", name, scene, |subject| {
        const CAUSE: &str = "The rotation between two poses seems not to take the shortest arc.";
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
        expect_level_bar_to_push(subject)?;
        expect_bar_to_push(subject, SWINGS[0], sign).because(CAUSE)
    })
}
