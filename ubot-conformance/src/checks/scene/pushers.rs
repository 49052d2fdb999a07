//! SCENE-5 beyond one box in a quiet scene: every shape, busy updates, and bodies long asleep.

use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::motion::{LIFT_SPEED, Lift, expect_pushed, gliding, resting_ball};
use crate::checks::Check;
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Frames, Kind, Lab, Quantity};
use crate::outcome::Because;

const ASLEEP: &str = "The resting body seems to be asleep, and not to be woken.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([every_shape(), busy_scene(), long_rest(), teleport_away()]);
}

/// Where a pusher that reaches 0.4 m along `direction` starts, level with a ball on the floor.
fn behind_the_ball(direction: DVec3) -> DVec3 {
    SPOT + DVec3::Z * BALL_RADIUS - direction * (0.4 + BALL_RADIUS + 0.11)
}

fn every_shape() -> Check {
    let scene = "A ball rests on a floor without friction for 3 s. Then a kinematic body meets it \
                 head on at 1 m/s.";
    Check::new(
        "SCENE-5",
        "scene::every_kind_of_shape_pushes",
        scene,
        |subject| {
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
                let (mut lab, pusher, ball) = resting_ball(subject, pusher)?;
                lab.note(format!("It comes along {direction}, with {what}."));
                let since = lab.time();
                lab.move_scene(pusher, gliding(direction));
                // Not for long, because a ball slips off a round pusher in the end.
                lab.run_for(0.3 + 2.0 * lab.frame_seconds())?;
                expect_pushed(&mut lab, ball, since, direction, 1.0)?;
            }
            Ok(())
        },
    )
    .with_plain_bodies()
}

fn busy_scene() -> Check {
    let scene = "At 1e8 s on the host's clock, a kinematic wall is teleported behind a resting ball \
                 and comes on at 1 m/s. Each update also teleports one far body and replaces another.";
    Check::new(
        "SCENE-5",
        "scene::wall_pushes_among_other_changes",
        scene,
        |subject| {
            let small = |place| props::scenery(Kind::Kinematic, Shape::sphere(0.3)).at(place);
            let aside = |frame: u32| SPOT + DVec3::new(f64::from(frame % 2) * 2.0, 6.0, 2.0);
            let wall = props::scenery(Kind::Kinematic, Shape::cuboid(DVec3::new(0.4, 1.0, 0.5)));
            let (mut lab, wall, ball) = resting_ball(subject, wall.at(SPOT - DVec3::Y * 6.0))?;
            let (jumper, mut visitor) = (
                lab.add_scene(small(aside(0))),
                lab.add_scene(small(-aside(0))),
            );
            lab.frame()?;
            lab.skip_clock(1e8);
            lab.teleport_scene(
                wall,
                Pose::from_position(behind_the_ball(DVec3::X) + DVec3::Z * 0.26),
            );
            lab.set_frames(Frames::ManySteps);
            lab.frame()?;
            lab.frame()?;

            let since = lab.time();
            lab.move_scene(wall, gliding(DVec3::X));
            for frame in 1..=(0.6 / lab.frame_seconds()) as u32 + 3 {
                lab.teleport_scene(jumper, Pose::from_position(aside(frame)));
                lab.remove_scene(visitor);
                visitor = lab.add_scene(small(-aside(frame)));
                lab.frame()?;
            }
            expect_pushed(&mut lab, ball, since, DVec3::X, 1.0).because(
            "`teleported` holds for one pose of one body, an update that adds bodies moves others \
             too, and times need `f64`.",
        )
        },
    )
    .with_plain_bodies()
}

fn long_rest() -> Check {
    let scene =
        "A body rests on a kinematic floor for up to 30 s. Then the floor rises at 0.5 m/s.";
    Check::new(
        "SCENE-5",
        "scene::lift_wakes_a_body_after_a_long_rest",
        scene,
        |subject| {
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
        },
    )
}

fn teleport_away() -> Check {
    let scene = "A body rests for 5 s on the end of a kinematic plank. A teleport takes the plank \
                 from under it.";
    Check::new(
        "SCENE-5",
        "scene::body_falls_when_its_floor_is_teleported",
        scene,
        |subject| {
            let place = SPOT - DVec3::new(3.0, 0.0, 0.25);
            let turned = Pose::new(place, DQuat::from_rotation_z(1.6));
            let moved = Pose::from_position(place + DVec3::Y * 5.0);
            for (how, pose) in [("moves it", moved), ("only turns it", turned)] {
                let mut lab = Lab::for_contact(subject)?;
                lab.note(format!("The teleport {how}."));
                let plank =
                    props::scenery(Kind::Kinematic, Shape::cuboid(DVec3::new(4.5, 0.9, 0.25)));
                let plank = lab.add_scene(plank.at(place));
                let body = lab.land_test_body().blaming("SCENE-1")?;
                lab.run_for(5.0)?;
                lab.teleport_scene(plank, pose);
                lab.run_for(2.0 * lab.frame_seconds())?;
                lab.expect_to_fall(body).because(
                    "The plank has not left, or what lay on it is asleep and is not woken.",
                )?;
            }
            Ok(())
        },
    )
}
