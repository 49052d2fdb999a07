//! SCENE rules over the range of distances, speeds, steps, frames, rotations and sizes.

use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::capacity::{expect_stopped, thrown_cube};
use super::lifts::ALL_AT_ONCE;
use super::materials::{expect_to_hold, expect_to_slide};
use super::pushers::footed_ball;
use crate::checks::Check;
use crate::contract::{Because, Outcome, Stop};
use crate::lab::props::{
    self, BALL_RADIUS, CRATE, GRIPPY, Place, SLIPPERY, SPOT, gliding, turning,
};
use crate::lab::solids::transformed_shape;
use crate::lab::{
    Band, Frames, Kind, Lab, Quantity, Sweep, Variation, only_when, turn_between, varied,
};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    let for_each_kind = [
        Check::for_each_kind(
            "SCENE-1",
            "scene::floor_holds_at_any_distance_speed_and_step",
            "A body is thrown at a {kind} floor: up to 10 km from the origin, at up to 20 m/s, and \
             at requested steps of 0.0001 to 1/30 s.",
            floors,
        ),
        Check::for_each_kind(
            "SCENE-6",
            "scene::rotated_scene_body_stands_still",
            "A box lies with friction 1 on a level {kind} floor, 2 m from the origin of a body \
             that has some rotation. For 2 s the box may neither move nor turn.",
            rotated_floors,
        ),
        Check::for_each_kind(
            "SCENE-7",
            "scene::friction_acts_at_any_size",
            "A box 8 cm to 8 m wide is laid on a {kind} slope of 30°. It has to slide with \
             friction 0 on both, and to hold with friction 1.",
            friction_at_any_size,
        ),
    ];
    let pushing = [
        Check::new(
            "SCENE-5",
            "scene::wall_pushes_at_any_speed",
            "A kinematic wall pushes a resting ball at 1 cm/s to 10 m/s, and then about a hinge 3 \
             m away at 0.005 to 0.7 rad/s.",
            pushing_speeds,
        ),
        Check::new(
            "SCENE-5",
            "scene::wall_pushes_at_any_step_and_frame",
            "A kinematic wall pushes a resting ball at 1 m/s: at requested steps of 0.0001 to 1/30 \
             s, and with up to 1,000 steps in a frame.",
            pushing_steps,
        ),
    ];
    checks.extend(for_each_kind.into_iter().flatten().map(Check::across_forms));
    checks.extend(pushing.map(Check::with_plain_bodies));
}

/// Runs `scene` at each step at which contacts are judged.
fn sweep_steps(subject: &Subject, scene: impl Fn(&Subject) -> Outcome) -> Outcome {
    let mistake = Variation::Step(0.0).mistake();
    Sweep::of("the requested step", "s", 1.0 / 60.0)
        .down_to(&[1e-3, 1e-4], mistake)
        .up_to(&[1.0 / 30.0], mistake)
        .run(|seconds| scene(&varied(subject, &[Variation::Step(seconds)])))
}

fn floors(subject: &Subject, kind: Kind) -> Outcome {
    let throw_at = |subject: &Subject, top: DVec3| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor_at(kind, top));
        let cube = lab.add(thrown_cube(top))?;
        lab.send_update()?;
        expect_stopped(&mut lab, &[cube])
    };
    let direction = DVec3::new(6.0, -3.0, 2.0) / 7.0;
    Sweep::of("the distance from the origin", "m", 3.0)
        .up_to(
            &[30.0, 300.0, 3e3, 9.99e3],
            "The broad phase may have fixed bounds, or scene poses be clamped to some.",
        )
        .run(|distance| {
            throw_at(subject, direction * distance)?;
            throw_at(subject, direction * -distance)
        })?;
    sweep_steps(subject, |subject| throw_at(subject, SPOT))?;
    Sweep::of("the speed of the impact", "m/s", 3.0)
        .up_to(
            &[8.0, 20.0],
            "Contact impulses may be capped, or fast bodies be left out of the collision search.",
        )
        .run(|speed| {
            let mut lab = Lab::for_contact(subject)?;
            // Both are so thick that no step of 1/30 s passes through.
            let ground = props::slab(kind, DVec3::splat(3.0), Pose::from_position(SPOT));
            lab.add_scene(ground);
            let ball = props::body(Shape::sphere(1.0)).at(SPOT + DVec3::Z * 1.05);
            let ball = lab.add(ball.with_linear_velocity(DVec3::NEG_Z * speed))?;
            lab.run_for(0.4)?;
            lab.expect_since(0.0, ball, &Quantity::height(), Band::at_least(SPOT.z))
        })
}

fn rotated_floors(subject: &Subject, kind: Kind) -> Outcome {
    const CAUSE: &str = "The scene body stands still but has a velocity. One that is computed from \
                         two equal rotations in `f32` need not be zero: set it to zero while the \
                         pose does not change.";
    let rotations = [
        DQuat::IDENTITY,
        DQuat::from_rotation_z(0.7),
        DQuat::from_rotation_z(-2.6),
        props::askew(),
        DQuat::from_xyzw(-0.61, 0.33, 0.52, -0.47).normalize(),
        DQuat::from_rotation_x(1.1),
    ];
    let pivot = SPOT + DVec3::new(-1.2, 1.6, -0.25);
    for (index, rotation) in rotations.into_iter().enumerate() {
        let mut lab = Lab::for_contact(subject)?;
        lab.note(format!("The quaternion (x, y, z, w) is {rotation:.3}."));
        let (pose, floor) = (Pose::new(pivot, rotation), props::floor(kind));
        let level = transformed_shape(&floor.shapes[0], pose.inverse() * floor.pose);
        lab.add_scene(floor.with_shapes(level).posed(pose));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        let rest = lab.state(body)?.pose;
        lab.run_for(1.0)?;
        lab.run_without_updates(1.0)?;
        let shift = Quantity::distance_from("distance from its resting place", rest.position);
        let turn = Quantity::new("turn from its resting pose", "rad", move |state| {
            turn_between(rest.rotation, state.pose.rotation).length()
        });
        // SCENE-7 allows a creep of 10 mm/s.
        let is_still = lab.expect(body, &shift, Band::at_most(0.02));
        is_still
            .and_then(|()| lab.expect(body, &turn, Band::at_most(0.02)))
            .or_because((index > 0).then_some(CAUSE))?;
    }
    Ok(())
}

fn friction_at_any_size(subject: &Subject, kind: Kind) -> Outcome {
    let on_the_slope = |width: f64| {
        let lay = |material| {
            let mut lab = Lab::for_contact(subject)?;
            let (slope, half) = (props::slope(30.0), CRATE * width / (2.0 * CRATE.x));
            let ramp = props::slab(kind, DVec3::new(8.0, 8.0, 0.5), slope);
            lab.add_scene(ramp.with_material(material));
            let block = props::body(Shape::cuboid(half)).with_material(material);
            let block = lab.add(block.posed(slope * Pose::from_position(DVec3::Z * half.z)))?;
            Outcome::Ok((lab, block))
        };
        lay(SLIPPERY).and_then(|(mut lab, block)| expect_to_slide(&mut lab, block))?;
        lay(GRIPPY).and_then(|(mut lab, block)| expect_to_hold(&mut lab, block))
    };
    let mistake = "Friction or the contact points may depend on the size of the shape.";
    Sweep::of("the width of the box", "m", 0.8)
        .down_to(&[0.08], mistake)
        .up_to(&[8.0], mistake)
        .run(on_the_slope)
}

/// A kinematic wall that pushes a resting ball along +X.
struct Push {
    /// In m/s.
    speed: f64,
    /// Whether the wall turns about its origin, which lies this far to one side.
    is_hinged: bool,
    frames: Frames,
}

impl Push {
    /// From the wall's origin to the ball, in metres.
    const ARM: f64 = 3.0;

    fn straight(speed: f64) -> Self {
        Self {
            speed,
            is_hinged: false,
            frames: Frames::Usual,
        }
    }

    fn expect_the_walls_speed(&self, subject: &Subject) -> Outcome {
        /// The gap at the start, and the slop that the wall crosses before it pushes, in metres.
        const GAP: f64 = 0.005;
        const SLOP: f64 = 0.035;
        let mut lab = Lab::for_contact(subject)?;
        let ground = DVec3::new(9.0, 4.0, 0.25);
        let ground = props::slab(Kind::Kinematic, ground, Pose::from_position(SPOT));
        lab.add_scene(ground.with_material(props::SOME_GRIP));
        let behind = DVec3::new(-1.0 - BALL_RADIUS - GAP, -Self::ARM, 0.51);
        let wall = Shape::cuboid(DVec3::new(1.0, 1.5, 0.5)).at(behind);
        let wall = props::scenery(Kind::Kinematic, wall).at(SPOT + DVec3::Y * Self::ARM);
        let wall = lab.add_scene(wall);
        let ball = lab.add(footed_ball().at(SPOT + DVec3::Z * BALL_RADIUS))?;
        // Time to fall asleep, where steps are cheap enough.
        lab.run_for((300.0 * lab.step).clamp(0.1, 2.5))?;

        let since = lab.time();
        lab.set_frames(self.frames);
        match self.is_hinged {
            true => lab.move_scene(wall, turning(DVec3::Z * self.speed / Self::ARM)),
            false => lab.move_scene(wall, gliding(DVec3::X * self.speed)),
        }
        lab.run_for((GAP + SLOP) / self.speed + 0.1 + 2.0 * lab.frame_seconds())?;
        let (start, from) = (lab.time(), lab.position(ball)?);
        lab.run_for((0.03 / self.speed).max(0.15))?;
        let mean = (lab.position(ball)?.x - from.x) / (lab.time() - start);
        let due = Band::lopsided(self.speed, 0.4 * self.speed, 0.6 * self.speed);
        lab.expect_value(ball, "mean speed along the push", "m/s", mean, due)?;
        // Settling may leave a small velocity, and so may a step's gravity.
        let fastest = Band::at_most(1.6 * self.speed + 0.1);
        lab.expect_since(since, ball, &Quantity::velocity(0), fastest)
            .because(ALL_AT_ONCE)
    }
}

fn pushing_speeds(subject: &Subject) -> Outcome {
    let too_slow = "A small change of pose may be ignored, or the slow body fall asleep.";
    let too_fast = "A large change of pose may be taken for a teleport, or its speed be clamped.";
    Sweep::of("the wall's speed", "m/s", 1.0)
        .down_to(&[0.1, 0.0105], too_slow)
        .up_to(&[3.0, 10.0], too_fast)
        .run(|speed| Push::straight(speed).expect_the_walls_speed(subject))?;
    let least_change = Push {
        frames: Frames::ShorterThanAStep,
        ..Push::straight(0.0105)
    };
    only_when(
        least_change.expect_the_walls_speed(subject),
        "the wall is slow, and frames are shorter than a step",
        too_slow,
    )?;
    Sweep::of("the wall's spin", "rad/s", 0.3)
        .down_to(&[0.04, 0.005], too_slow)
        .up_to(&[0.7], too_fast)
        .run(|spin| {
            let push = Push {
                is_hinged: true,
                ..Push::straight(spin * Push::ARM)
            };
            (push.expect_the_walls_speed(subject)).or_because(Some(
                "A wall that slides pushes. One that only turns is skipped, or is given no spin.",
            ))
        })
}

fn pushing_steps(subject: &Subject) -> Outcome {
    // Short steps also make a frame's steps many, so a limit on those is looked for first.
    let frames = pushing_frames(subject);
    if matches!(&frames, Err(Stop::Failed(failure)) if failure.is_examined) {
        return frames;
    }
    sweep_steps(subject, |subject| {
        Push::straight(1.0).expect_the_walls_speed(subject)
    })?;
    frames
}

fn pushing_frames(subject: &Subject) -> Outcome {
    let subject = varied(subject, &[Variation::Step(1e-3)]);
    let steps_per_second = (1.0 / Lab::for_contact(&subject)?.step).round() as u32;
    let mistake = "A frame's motion may be spread over a limited number of steps or seconds.";
    Sweep::of_count("the number of steps in a frame", 1)
        .up_to(&[3, 40, 1_000.min(steps_per_second)], mistake)
        .run_counts(|steps| {
            let push = Push {
                frames: Frames::Steps(steps.min(steps_per_second)),
                ..Push::straight(1.0)
            };
            push.expect_the_walls_speed(&subject)
        })
}
