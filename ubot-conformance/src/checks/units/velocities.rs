//! UNIT-2 and UNIT-3: the velocities that come out, and those that go in.

use ubot_physics_api::{BodyDesc, BodyState, DMat3, DQuat, DVec3, Inertia, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, GRIPPY, Place, SPOT, Scale};
use crate::lab::{Band, Body, Lab, Near, Quantity, WEAK_GRAVITY, tolerance, turn_between, vector};
use crate::subject::Subject;

const SPIN_AXIS: DVec3 = DVec3::new(1.0, -2.0, 3.5);

/// Where the mass of an off-centre body lies: 0.6 m from its origin, level with it.
const OFFSET: DVec3 = DVec3::new(0.48, -0.36, 0.0);

const OF_THE_CENTRE: &str = "The linear velocity seems to be that of the centre of mass. Convert \
                             with `Pose::center_of_mass_velocity` and `Pose::origin_velocity` (in \
                             C, `ubot_velocity_at`).";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        velocity_in_flight(),
        spin_in_flight(),
        velocity_of_the_origin(),
    ]);
    checks.extend(velocities_when_rolling());
    checks.extend(velocity_at_rest());
    checks.extend([
        any_gravity(),
        hand_over_velocities(),
        hand_over_of_the_origin(),
    ]);
}

/// From the time `since` on, the mean of each reported velocity is the mean change of the pose.
/// The body must have been read after every step. `support` is the acceleration, in m/s², with
/// which a contact holds it up: to first order, its velocity may show half a step of that.
pub(crate) fn expect_velocities_match_poses(
    lab: &Lab,
    body: Body,
    since: f64,
    support: f64,
) -> Outcome {
    let trace = lab.trace(body);
    let trace = &trace[trace.partition_point(|it| (it.steps as f64) * lab.step < since)..];
    let steps = trace.len() as u64 - 1;
    let seconds = steps as f64 * lab.step;
    type Read = fn(&BodyState) -> DVec3;
    type Change = fn(&BodyState, &BodyState) -> DVec3;
    let judge = |label, unit, velocity: Read, change: Change, size: f64, support: f64| {
        let (mut reported, mut changed, mut first_order) =
            (DVec3::ZERO, DVec3::ZERO, 0.5 * support * lab.step * seconds);
        for pair in trace.windows(2) {
            let (from, to) = (&pair[0].state, &pair[1].state);
            reported += (velocity(from) + velocity(to)) * (lab.step / 2.0);
            changed += change(from, to);
            // Either kind of Euler is off by half of each step's change in velocity.
            first_order += 0.75 * velocity(from).distance(velocity(to)) * lab.step;
        }
        let allowed = 0.03 * changed.length() + first_order + tolerance::rounding(size, steps);
        let right = Near::new(changed / seconds, allowed / seconds);
        lab.expect_vector(body, label, unit, reported / seconds, right)
    };
    let size = trace
        .iter()
        .map(|it| it.state.pose.position.length())
        .fold(0.0, f64::max);
    let moved: Change = |from, to| to.pose.position - from.pose.position;
    judge(
        "linear velocity",
        "m/s",
        |it| it.linear_velocity,
        moved,
        size,
        support,
    )?;
    let turned: Change = |from, to| turn_between(from.pose.rotation, to.pose.rotation);
    judge(
        "angular velocity",
        "rad/s",
        |it| it.angular_velocity,
        turned,
        4.0,
        0.0,
    )
}

fn velocity_in_flight() -> Check {
    let scene = "A body flies freely. The mean of its reported velocities is compared with the \
                 change of its pose.";
    let name = "units::velocity_matches_the_change_of_position";
    Check::new("UNIT-2", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let body = lab.throw_test_body(SPOT)?;
        lab.fly(lab.flight_steps())?;
        lab.control_state(body)?;
        lab.explained(body, expect_velocities_match_poses(&lab, body, 0.0, 0.0))
    })
    .foundation()
}

fn spin_in_flight() -> Check {
    let scene = "A turned ball flies and spins about a slanted axis. The mean of its reported \
                 velocities is compared with the change of its pose.";
    let name = "units::spin_matches_the_change_of_rotation";
    Check::new("UNIT-2", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let spin = lab.gentle_spin(SPIN_AXIS);
        let ball = props::ball().at(SPOT).turned(props::askew());
        let ball = lab.add(
            ball.with_linear_velocity(props::THROW)
                .with_angular_velocity(spin),
        )?;
        lab.fly(lab.flight_steps())?;
        expect_velocities_match_poses(&lab, ball, 0.0, 0.0).or_because(Some(
            "The spin may be in the body's axes instead of the world's, or the rotation may be \
             converted differently from the spin.",
        ))
    })
    .also("UNIT-1")
    .foundation()
    .with_plain_bodies()
}

/// Judges bodies whose mass lies 0.6 m off their origin, which is at rest while they spin about Z.
/// `judge` also gets the speed of the mass.
fn for_off_centre_spinners(
    subject: &Subject,
    judge: fn(&mut Lab, Body, f64) -> Outcome,
) -> Outcome {
    let offset_ball = props::body(Shape::sphere(props::BALL_RADIUS).at(OFFSET));
    let weighted = props::ball().with_inertia(Inertia::new(OFFSET, DMat3::IDENTITY * 0.05));
    let not_used = "An offset shape is handled correctly, so the given inertia may be ignored, or \
                    its centre of mass be left out when the velocity is converted.";
    for (what, spinner, cause) in [
        ("its shape", offset_ball, OF_THE_CENTRE),
        ("a given inertia", weighted, not_used),
    ] {
        let mut lab = Lab::for_flight(subject)?;
        lab.note(format!("The mass is put there by {what}."));
        let (spin, may_refuse) = (lab.gentle_spin(DVec3::Z), spinner.inertia.is_some());
        let spinner = spinner.at(SPOT).with_angular_velocity(spin);
        if let Some(body) = lab.add_unless_refused(spinner, may_refuse)? {
            judge(&mut lab, body, spin.z * OFFSET.length()).because(cause)?;
        }
    }
    Ok(())
}

fn velocity_of_the_origin() -> Check {
    let scene = "A body whose mass lies 0.6 m off its origin spins about Z as it falls. Its \
                 horizontal velocity is compared with the change of its origin's position.";
    let name = "units::velocity_is_of_the_origin";
    Check::new("UNIT-2", name, scene, |subject| {
        for_off_centre_spinners(subject, |lab, body, swing| {
            lab.fly(lab.flight_steps() - 1)?;
            let from = lab.state(body)?;
            let steps = lab.steps_in(0.02, 1);
            lab.fly(steps)?;
            let to = lab.state(body)?;
            let changed = (to.pose.position - from.pose.position) / (steps as f64 * lab.step);
            let reported = (from.linear_velocity + to.linear_velocity) / 2.0;
            let right = Near::new(changed.with_z(0.0), 0.2 * swing);
            lab.expect_vector(
                body,
                "horizontal velocity",
                "m/s",
                reported.with_z(0.0),
                right,
            )
        })
    })
    .foundation()
    .with_plain_bodies()
}

fn velocities_when_rolling() -> [Check; 2] {
    let scene = "A ball rolls down a {kind} ramp that is turned 20° about X. The mean of its \
                 reported velocities is compared with the change of its pose.";
    let name = "units::velocities_match_a_roll";
    Check::for_each_kind("UNIT-2", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let slope = props::slope(20.0);
        lab.add_scene(props::ramp(kind, slope).with_material(GRIPPY));
        let ball = props::ball().at(slope.transform_point(DVec3::Z * props::BALL_RADIUS));
        let ball = lab.add(ball.turned(props::askew()).with_material(GRIPPY))?;
        lab.run_for(0.3)?;
        let (since, before) = (lab.time(), lab.state(ball)?.pose.rotation);
        lab.fly(lab.steps_in(0.25, 1))?;
        let turn = turn_between(before, lab.state(ball)?.pose.rotation).length();
        lab.expect_value(ball, "turn in 0.25 s", "rad", turn, Band::at_least(0.2))
            .because("The ball slides instead of rolling, although both frictions are 1.")
            .blaming("SCENE-7")?;
        expect_velocities_match_poses(&lab, ball, since, lab.world.gravity.length())
    })
    .map(Check::with_plain_bodies)
}

fn velocity_at_rest() -> [Check; 2] {
    let scene = "A body lies on a {kind} floor for 3 s. Then the mean of its reported velocity is \
                 compared with the change of its height.";
    let name = "units::resting_body_reports_no_fall";
    Check::for_each_kind("UNIT-2", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        lab.run_for(3.0)?;
        let (before, steps) = (lab.position(body)?.z, lab.steps_in(0.2, 1));
        let mut reported = 0.0;
        for _ in 0..steps {
            lab.step()?;
            reported += lab.state(body)?.linear_velocity.z / steps as f64;
        }
        let changed = (lab.position(body)?.z - before) / (steps as f64 * lab.step);
        // To first order in the step, the velocity may hold one step's gravity.
        let band = Band::around(changed, 0.03 + lab.world.gravity.length() * lab.step);
        lab.expect_value(body, "mean vz", "m/s", reported, band)
            .because(
                "The body is at rest, but its reported velocity is that from before the contact \
                 solve.",
            )
    })
}

/// Bodies of each kind for which [`SPIN_AXIS`] is a principal axis once they are turned askew.
fn steady_spinners() -> [(&'static str, BodyDesc); 5] {
    let along_the_axis =
        DQuat::from_rotation_arc(DVec3::Z, props::askew().inverse() * SPIN_AXIS.normalize());
    let cube = DVec3::splat(0.3);
    [
        ("a ball", props::ball()),
        (
            "a ball with a hand-over scale",
            props::ball().scaled(DVec3::new(2.0, 1.5, 0.5)),
        ),
        ("a cube", props::body(Shape::cuboid(cube))),
        ("a hull", props::body(Shape::convex(props::corners(cube)))),
        (
            "a capsule",
            props::body(Shape::capsule(0.2, 0.3).turned(along_the_axis)),
        ),
    ]
}

fn any_gravity() -> Check {
    let scene = "A light and a heavy ball are dropped, under gravity that points various ways.";
    let name = "units::bodies_accelerate_by_the_worlds_gravity";
    Check::new("UNIT-3", name, scene, |subject| {
        let usual = Lab::for_flight(subject)?;
        let (down, is_weak) = (usual.world.gravity, usual.needs_weak_gravity());
        drop(usual);
        let slanted = DVec3::new(1.0, 2.0, -3.0);
        for mut gravity in [down, slanted, DVec3::new(-14.0, 0.0, 5.0), -WEAK_GRAVITY] {
            if is_weak {
                gravity = gravity.normalize() * WEAK_GRAVITY.length();
            }
            let mut lab = Lab::under(subject, gravity)?;
            lab.note(format!("Gravity is {} m/s².", vector(gravity)));
            let light = lab.add(props::ball().at(SPOT).turned(props::askew()).with_mass(0.1))?;
            let heavy = lab.add(props::ball().at(lab.lane(4)).with_mass(300.0))?;
            lab.fly(lab.flight_steps())?;
            lab.expect_ballistic(light)?;
            lab.expect_ballistic(heavy)?;
        }
        Ok(())
    })
    .witness_of(Capability::RigidBodies)
}

fn hand_over_velocities() -> Check {
    let scene = "A turned body is handed over with a velocity and a spin, to a new solver and to a \
                 running one.";
    let name = "units::body_starts_with_its_hand_over_velocities";
    Check::new("UNIT-3", name, scene, |subject| {
        let cases = steady_spinners()
            .into_iter()
            .flat_map(|body| [(body.clone(), 0), (body, 2)]);
        for ((what, body), idle_steps) in cases {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!("It is {what}."));
            lab.fly(idle_steps)?;
            let spin = lab.gentle_spin(SPIN_AXIS);
            let body = body
                .at(SPOT)
                .turned(props::askew())
                .with_angular_velocity(spin);
            let body = lab.add(body.with_linear_velocity(DVec3::new(3.0, -1.7, 0.9)))?;
            lab.fly(lab.flight_steps())?;
            lab.expect_ballistic(body)?;
            let (state, age) = (lab.state(body)?, lab.age(body));
            let allowed =
                |right: DVec3| Near::new(right, (0.02 + lab.slack_curve()(age)) * right.length());
            let turn = turn_between(props::askew(), state.pose.rotation);
            let in_body_axes = Some("The hand-over spin may be taken in the body's axes.");
            lab.expect_vector(body, "spin", "rad/s", state.angular_velocity, allowed(spin))
                .or_because(in_body_axes)?;
            lab.expect_vector(body, "turn", "rad", turn, allowed(spin * age))
                .or_because(in_body_axes)?;
        }
        Ok(())
    })
}

fn hand_over_of_the_origin() -> Check {
    let scene = "A body whose mass lies 0.6 m off its origin is handed over with a spin about Z \
                 and no linear velocity. So its origin starts at rest, and its mass does not.";
    let name = "units::hand_over_velocity_is_of_the_origin";
    Check::new("UNIT-3", name, scene, |subject| {
        for_off_centre_spinners(subject, |lab, body, swing| {
            lab.fly(lab.steps_in(0.02, 1))?;
            let level = Quantity::new(
                "horizontal distance of the origin from its start",
                "m",
                |state| (state.pose.position - SPOT).truncate().length(),
            );
            lab.expect(body, &level, Band::at_most(0.3 * swing * lab.time()))
        })
    })
}
