//! CALL-2 and CALL-3: which handles are given out, and what each of them answers.

use std::sync::Arc;

use ubot_physics_api::{BodyDesc, BodyHandle, BodyState, DMat3, DVec3, Inertia, Shape};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT, THROW};
use crate::lab::{Body, Lab, Near, tolerance, turn_between, vector};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        handles_keep_their_bodies(),
        handles_never_collide(),
        refusal_changes_nothing(),
        no_state_before_the_first_step(),
        unknown_handles(),
        removed_bodies(),
        new_bodies(),
        staggered_drops(),
        quaternion_stays_unit(),
    ]);
}

fn expect_all_ballistic(lab: &mut Lab) -> Outcome {
    lab.live_bodies()
        .into_iter()
        .try_for_each(|body| lab.expect_ballistic(body))
}

fn handles_keep_their_bodies() -> Check {
    let scene = "Five bodies fall side by side. The first and the third are removed and two more \
                 are added. Every handle has to go on answering for its own body.";
    let name = "calls::handles_keep_their_bodies";
    Check::new("CALL-2", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let mut lanes = 0..;
        let mut add = |lab: &mut Lab, count: usize| {
            let mut lanes = lanes.by_ref().take(count);
            lanes.try_for_each(|lane| lab.add_test_body_if_room(lab.lane(lane)).map(drop))
        };
        add(&mut lab, 5)?;
        lab.fly(lab.steps_between_events())?;
        expect_all_ballistic(&mut lab).blaming("CALL-5")?;
        for place in [0, 1] {
            let live = lab.live_bodies();
            lab.remove(live[place.min(live.len() - 1)])?;
            lab.read_all()?;
            add(&mut lab, 1)?;
            lab.fly(lab.steps_between_events())?;
        }
        expect_all_ballistic(&mut lab).because(
            "Handles may be indices into an array that is compacted when a body is removed.",
        )
    })
}

fn handles_never_collide() -> Check {
    let scene = "One body stays while 300 others are added and removed again.";
    let name = "calls::live_handle_is_never_given_again";
    Check::new("CALL-2", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let keeper = lab.add_test_body(SPOT)?;
        for _ in 0..300 {
            if let Some(visitor) = lab.add_test_body_if_room(lab.lane(1))? {
                lab.remove(visitor)?;
            }
        }
        lab.fly(lab.steps_between_events())?;
        lab.expect_ballistic(keeper)
    })
}

/// Legal bodies that a backend may refuse, each with its description.
pub(crate) fn refusable_bodies() -> Vec<(&'static str, BodyDesc)> {
    let tensor = DMat3::from_cols_array(&[0.5, 0.1, 0.0, 0.1, 0.6, 0.0, 0.0, 0.0, 0.7]);
    let ball_and = |shape| props::body([Shape::sphere(props::BALL_RADIUS), shape]);
    vec![
        ("with no shape", props::body([])),
        ("of a ball and a mesh", ball_and(props::grid(1, 0.4))),
        (
            "of a ball and a large hull",
            ball_and(Shape::convex(props::globe(300, 0.3))),
        ),
        (
            "with a given inertia",
            props::ball().with_inertia(Inertia::new(DVec3::X * 0.1, tensor)),
        ),
        (
            "with an unknown name",
            props::ball().with_name("not in any model"),
        ),
        (
            "with an unknown setting",
            props::ball().with_setting("some.other.backend", "1"),
        ),
        (
            "with an unknown extension",
            props::ball().with_extension(Arc::new([0_u8; 3])),
        ),
        ("that is a plain ball", props::ball()),
    ]
}

/// Offers `body` where it overlaps a test body that is added next, and compares that one's flight
/// with `twin`. Returns the offered body if it was taken.
pub(super) fn expect_no_trace_of_refusal(
    lab: &mut Lab,
    body: BodyDesc,
    twin: &BodyState,
) -> Outcome<Option<Body>> {
    const CAUSE: &str = "`add_body` changes the solver before it has decided to take the body.";
    if let Ok(taken) = lab.offer(body)? {
        return Ok(Some(taken));
    }
    let good = lab.add_test_body(SPOT)?;
    lab.fly(lab.flight_steps())?;
    lab.expect_like(good, twin).because(CAUSE)?;
    expect_no_state_for_unknown_handles(lab).because(CAUSE)?;
    Ok(None)
}

/// Close enough to [`SPOT`] that a body left behind here would push one there aside.
pub(super) const BESIDE_THE_SPOT: DVec3 = DVec3::new(SPOT.x + 0.1, SPOT.y + 0.05, SPOT.z);

/// The state of a test body that has flown from [`SPOT`] alone.
pub(super) fn lone_flight(subject: &Subject) -> Outcome<BodyState> {
    let mut lab = Lab::for_flight(subject)?;
    let body = lab.add_test_body(SPOT)?;
    lab.fly(lab.flight_steps())?;
    // Otherwise a later answer for an unknown handle could not be attributed to a refusal.
    expect_no_state_for_unknown_handles(&lab).blaming("CALL-3")?;
    lab.control_state(body)
}

fn refusal_changes_nothing() -> Check {
    let scene = "Bodies that may be refused are offered. After each refusal a good body is added \
                 in the same place, and has to fly as it does alone.";
    let name = "calls::refusal_changes_nothing";
    Check::new("CALL-2", name, scene, |subject| {
        let twin = lone_flight(subject)?;
        for (what, body) in refusable_bodies() {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!("The offer was a body {what}."));
            let body = body.at(BESIDE_THE_SPOT);
            if expect_no_trace_of_refusal(&mut lab, body.clone(), &twin)?.is_some() {
                continue;
            }
            let good = lab.live_bodies()[0];
            let before = lab.state(good)?;
            if lab.offer(body)?.is_err() {
                lab.expect_like(good, &before)
                    .because("A refusal disturbs the bodies that are in the solver.")?;
                lab.fly(1)?;
            }
        }
        Ok(())
    })
}

fn expect_no_state(lab: &Lab, handle: BodyHandle, which: &str) -> Outcome {
    let Some(state) = lab.peek(handle) else {
        return Ok(());
    };
    let expected = format!("no state for handle {}, {which}", handle.0);
    let observed = format!("a state at {} m", vector(state.pose.position));
    let cause = format!("`body_state` has to give `None` for this handle, {which}.");
    lab.require(false, expected, observed).because(cause)
}

fn no_state_before_the_first_step() -> Check {
    let scene = "A body is added to a new solver and read before any step, and then after one.";
    let name = "calls::no_state_before_the_first_step";
    Check::new("CALL-3", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let body = lab.add_test_body(SPOT)?;
        expect_no_state(&lab, lab.handle(body), "as the solver has never stepped")?;
        if lab.scene_kind().is_some() {
            lab.send_update()?;
            expect_no_state(&lab, lab.handle(body), "as an update is no step")?;
        }
        lab.fly(1)
    })
}

/// Tries the usual first handles, the extremes, and those that a mask or a cast would confuse with
/// a live one.
fn expect_no_state_for_unknown_handles(lab: &Lab) -> Outcome {
    let live = lab.live_bodies().into_iter().map(|body| lab.handle(body).0);
    let near = live.flat_map(|handle| {
        let flipped = (0..32).map(move |bit| handle ^ (1 << bit));
        flipped.chain([handle.wrapping_add(1), handle.wrapping_sub(1)])
    });
    let handles = (0..8).chain([1000, u32::MAX - 1, u32::MAX]).chain(near);
    let mut unknown = handles.map(BodyHandle).filter(|it| !lab.is_live(*it));
    unknown.try_for_each(|handle| expect_no_state(lab, handle, "which no live body has"))
}

fn unknown_handles() -> Check {
    let scene = "Handles that were never given out are read: in an empty solver, and beside live \
                 bodies and a scene body.";
    let name = "calls::no_state_for_an_unknown_handle";
    Check::new("CALL-3", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        expect_no_state_for_unknown_handles(&lab)?;
        lab.step()?;
        expect_no_state_for_unknown_handles(&lab)?;
        lab.add_test_body(SPOT)?;
        if let Some(kind) = lab.scene_kind() {
            lab.add_scene(props::floor_at(
                kind,
                SPOT + DVec3::Z * 4.0 * lab.clearance(),
            ));
            lab.send_update()?;
        }
        lab.add_test_body_if_room(lab.lane(1))?;
        lab.fly(1)?;
        expect_no_state_for_unknown_handles(&lab)
    })
}

fn removed_bodies() -> Check {
    let scene = "Bodies that have a state are removed one by one. Each is read at once, and again \
                 after a step.";
    let name = "calls::no_state_for_a_removed_body";
    Check::new("CALL-3", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        for lane in 0..3 {
            lab.add_test_body_if_room(lab.lane(lane))?;
        }
        lab.fly(1)?;
        for body in lab.live_bodies() {
            lab.remove(body)?;
            expect_no_state(&lab, lab.handle(body), "whose body was just removed")?;
            lab.fly(1)?;
            expect_no_state(&lab, lab.handle(body), "whose body was removed a step ago")?;
        }
        Ok(())
    })
}

fn new_bodies() -> Check {
    let scene = "Bodies are added to a running solver, one of them in the place of a removed body, \
                 and read before the next step.";
    let name = "calls::new_body_has_its_hand_over_state_or_none";
    Check::new("CALL-3", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let first = lab.add_test_body(SPOT)?;
        lab.fly(lab.steps_between_events())?;
        lab.remove(first)?;
        let mut bodies = vec![lab.throw_test_body(SPOT + DVec3::new(0.5, -2.0, 1.0))?];
        bodies.extend(lab.add_test_body_if_room(lab.lane(1))?);
        if lab.probe.is_none() {
            let off_centre = props::body(Shape::sphere(0.2).at(DVec3::X * 0.4));
            let off_centre = off_centre.at(lab.lane(7)).turned(props::askew());
            let moving = off_centre.with_linear_velocity(-THROW);
            bodies.push(lab.add(moving.with_angular_velocity(lab.gentle_spin(DVec3::ONE)))?);
        }
        for body in bodies {
            let Some(state) = lab.peek(lab.handle(body)) else {
                continue;
            };
            let given = lab.handed_over(body);
            // A driven probe may already state the velocity that it is about to have.
            let drive = lab.drive_speed().unwrap_or(0.0) * 1.01;
            let turn = turn_between(given.pose.rotation, state.pose.rotation);
            for (label, unit, observed, expected, extra) in [
                (
                    "position",
                    "m",
                    state.pose.position,
                    given.pose.position,
                    0.0,
                ),
                ("turn since the hand-over", "rad", turn, DVec3::ZERO, 1e-4),
                (
                    "velocity",
                    "m/s",
                    state.linear_velocity,
                    given.linear_velocity,
                    drive,
                ),
                (
                    "spin",
                    "rad/s",
                    state.angular_velocity,
                    given.angular_velocity,
                    0.0,
                ),
            ] {
                let right = Near::new(expected, tolerance::rounding(expected.length(), 8) + extra);
                lab.expect_vector(body, label, unit, observed, right)
                    .or_because(Some(
                        "The state may be left over from an earlier body or unset.",
                    ))?;
            }
        }
        lab.fly(1)
    })
}

fn staggered_drops() -> Check {
    let scene = "Three bodies are dropped one after another, so each has a speed of its own.";
    let name = "calls::each_body_has_its_own_state";
    Check::new("CALL-3", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        for lane in 0..3 {
            lab.add_test_body_if_room(lab.lane(lane))?;
            lab.fly(lab.steps_between_events())?;
        }
        expect_all_ballistic(&mut lab)
            .because("A part of the state seems to be read from another body.")
    })
}

fn quaternion_stays_unit() -> Check {
    let scene = "A box tumbles for up to 1,200 steps, and for 10,000 with no gravity. It is read \
                 after each.";
    let name = "calls::quaternion_keeps_unit_length";
    Check::new("CALL-3", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let spin = lab.gentle_spin(DVec3::new(1.0, -2.0, 3.0));
        let tumbler = props::body(Shape::cuboid(props::CRATE)).at(SPOT);
        let tumbler = tumbler.turned(props::askew()).with_angular_velocity(spin);
        lab.add(tumbler.clone())?;
        lab.fly(lab.steps_in(10.0, 4).min(1200))?;
        drop(lab);
        let weightless = subject.world.clone().with_gravity(DVec3::ZERO);
        Lab::try_world(subject, weightless)?.map_or(Ok(()), |mut lab| {
            lab.add(tumbler)?;
            lab.fly(10_000)
        })
    })
    .with_plain_bodies()
}
