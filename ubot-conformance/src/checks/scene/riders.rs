//! SCENE-9: platforms carry what lies on them.

use ubot_physics_api::{DVec3, SceneId, Shape};

use super::lifts::{LIFT_SPEED, Lift};
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, CRATE, GRIPPY, Place, SPOT, gliding, turning};
use crate::lab::{Band, Body, Frames, Kind, Lab, Quantity, Sweep};
use crate::subject::Subject;

const NO_VELOCITY: &str =
    "The kinematic body may be moved by its pose alone, with no velocity for friction to act on.";
const NEVER_CLEARED: &str = "The kinematic body seems to keep its velocity after it has stopped.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(platform_carries());
    checks.extend(turntable_carries());
    checks.push(lift_stops());
    let any_speed = Check::new(
        "SCENE-9",
        "scene::platform_carries_at_any_speed",
        "A box lies on the middle of a kinematic floor, with friction 1. The floor moves along Y \
         at 2 cm/s to 5 m/s, or turns at 0.03 to 6 rad/s.",
        any_speed,
    );
    checks.push(any_speed.across_forms_and_masses());
}

fn any_speed(subject: &Subject) -> Outcome {
    let slow = "A slow platform may be given no velocity, or its rider fall asleep.";
    let fast = "The velocity of a platform may be clamped.";
    Sweep::of("the platform's speed", "m/s", 1.0)
        .down_to(&[0.1, 0.02], slow)
        .up_to(&[5.0], fast)
        .run(|speed| {
            let (mut lab, floor, rider) = platform(subject, Frames::Usual, 0.0)?;
            lab.move_scene(floor, gliding(DVec3::Y * speed));
            lab.run_for(1.0)?;
            lab.expect(
                rider,
                &Quantity::velocity(1),
                Band::around(speed, 0.1 * speed),
            )
            .because(NO_VELOCITY)
        })?;
    Sweep::of("the platform's spin", "rad/s", 1.0)
        .down_to(&[0.03], slow)
        .up_to(&[6.0], fast)
        .run(|rate| {
            let (mut lab, floor, rider) = platform(subject, Frames::Usual, 0.0)?;
            lab.move_scene(floor, turning(DVec3::Z * rate));
            lab.run_for(0.5)?;
            lab.expect(rider, &spin_about_z(), Band::around(rate, 0.1 * rate))
                .because(NO_VELOCITY)
        })
}

fn spin_about_z() -> Quantity {
    Quantity::new("spin about Z", "rad/s", |state| state.angular_velocity.z)
}

/// A box at rest on a kinematic floor with friction, `radius` metres along X from its middle.
fn platform(subject: &Subject, frames: Frames, radius: f64) -> Outcome<(Lab, SceneId, Body)> {
    let mut lab = Lab::for_contact(subject)?;
    let floor = lab.add_scene(props::floor(Kind::Kinematic));
    let rider = props::body(Shape::cuboid(CRATE)).at(SPOT + DVec3::new(radius, 0.0, CRATE.z));
    let rider = lab.add(rider.with_material(GRIPPY))?;
    lab.run_for(1.0)?;
    lab.set_frames(frames);
    Ok((lab, floor, rider))
}

fn expect_to_stop(lab: &mut Lab, floor: SceneId, rider: Body) -> Outcome {
    lab.stop_scene(floor);
    lab.run_for(0.5 + 2.0 * lab.frame_seconds())?;
    lab.expect(rider, &Quantity::speed(), Band::at_most(0.03))
        .because(NEVER_CLEARED)
}

fn platform_carries() -> [Check; 4] {
    let scene = "A box lies on a kinematic floor, with friction 1. The floor moves along X at 1 \
                 m/s, and stops.";
    let name = "scene::platform_carries_its_rider";
    Check::for_each_ratio("SCENE-9", name, scene, |subject, frames| {
        let (mut lab, floor, rider) = platform(subject, frames, 0.0)?;
        lab.move_scene(floor, gliding(DVec3::X));
        lab.run_for(0.4 + lab.frame_seconds())?;
        let since = lab.time();
        lab.run_for(0.4)?;
        lab.expect_since(
            since,
            rider,
            &Quantity::velocity(0),
            Band::around(1.0, 0.05),
        )
        .because(NO_VELOCITY)?;
        expect_to_stop(&mut lab, floor, rider)
    })
    .map(Check::with_plain_bodies)
}

fn turntable_carries() -> [Check; 4] {
    let scene = "A box lies 1 m from the middle of a kinematic floor, with friction 1. The floor \
                 turns at 1 rad/s for 5 s, and stops.";
    let name = "scene::turntable_carries_its_rider";
    Check::for_each_ratio("SCENE-9", name, scene, |subject, frames| {
        let (mut lab, floor, rider) = platform(subject, frames, 1.0)?;
        lab.move_scene(floor, turning(DVec3::Z));
        lab.run_for(5.0)?;
        lab.expect(rider, &spin_about_z(), Band::around(1.0, 0.05))
            .because(NO_VELOCITY)?;
        let radius = Quantity::new("distance from the axis", "m", |it| {
            (it.pose.position - SPOT).truncate().length()
        });
        // Each step of a first-order method moves the rider along the tangent, and so outwards.
        let outward = 0.05_f64.max(3.0 * lab.step);
        lab.expect(rider, &radius, Band::lopsided(1.0, 0.05, outward))
            .because("Contacts may be kept from step to step with the platform's old velocity.")?;
        expect_to_stop(&mut lab, floor, rider)
    })
    .map(Check::with_plain_bodies)
}

fn lift_stops() -> Check {
    let scene = "A kinematic floor lifts a body at 0.5 m/s, and stops while updates go on.";
    let name = "scene::rider_stops_with_its_lift";
    Check::new("SCENE-9", name, scene, |subject| {
        let Lift {
            mut lab,
            floor,
            rider,
        } = Lift::after_resting(subject, 0.0)?;
        lab.move_scene(floor, gliding(DVec3::Z * LIFT_SPEED));
        lab.run_for(0.6)?;
        lab.expect(
            rider,
            &Quantity::velocity(2),
            Band::around(LIFT_SPEED, 0.05),
        )
        .because(NO_VELOCITY)?;
        expect_to_stop(&mut lab, floor, rider)?;
        let top = lab.scene_pose(floor).position.z + 0.25;
        lab.expect_resting_on(rider, top).because(NEVER_CLEARED)
    })
}
