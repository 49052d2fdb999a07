//! CALL-1, CALL-4 and CALL-5: the length of a step, and that nothing but steps moves bodies.

use ubot_physics_api::{BodyState, DVec3};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, GRIPPY, Place, SPOT};
use crate::lab::{Body, Lab, Near, WEAK_GRAVITY, number, tolerance, turn_between};
use crate::subject::Subject;

const READING_HAS_EFFECT: &str =
    "`body_state` changes the solver, or the solver relies on being read.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        step_is_in_range(),
        step_never_changes(),
        reading_in_flight(),
    ]);
    checks.extend(reading_in_contact());
    checks.extend([
        one_step_each(),
        first_step(),
        requested_step(),
        end_times(),
        every_step_counts(),
    ]);
}

fn step_is_in_range() -> Check {
    let scene = "A new solver is asked for its step.";
    Check::new("CALL-1", "calls::step_is_in_range", scene, |subject| {
        Lab::in_world(subject, subject.world.clone()).map(drop)
    })
    .foundation()
}

fn step_never_changes() -> Check {
    let scene = "The solver is asked for its step after every kind of call.";
    Check::new("CALL-1", "calls::step_never_changes", scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let unchanged = |lab: &Lab, event: &str| {
            let step = lab.solver.unchecked().step_seconds();
            let expected = format!("a step of {} s, as at first", lab.step);
            lab.require(
                step == lab.step,
                expected,
                format!("{step} s after {event}"),
            )
        };
        unchanged(&lab, "being asked once")?;
        let body = lab.add_test_body(SPOT)?;
        unchanged(&lab, "`add_body`")?;
        if let Some(kind) = lab.scene_kind() {
            lab.add_scene(props::floor_at(
                kind,
                SPOT - DVec3::Z * (0.5 + lab.underside),
            ));
            lab.send_update()?;
            unchanged(&lab, "`update_scene`")?;
        }
        for _ in 0..lab.steps_in(20.0, 3).min(1200) {
            lab.step()?;
            unchanged(&lab, "`step`")?;
        }
        for index in 1..130 {
            lab.add_test_body_if_room(lab.lane(index))?;
        }
        lab.skip_clock(7.3);
        lab.step()?;
        unchanged(&lab, "more bodies and a jump of the end time")?;
        lab.remove(body)?;
        unchanged(&lab, "`remove_body`")
    })
}

/// Steps, and if asked to, reads every live body three times before each step.
fn step_and_read(lab: &mut Lab, steps: u64, reads: bool) -> Outcome {
    for _ in 0..steps {
        for body in lab.live_bodies().into_iter().filter(|_| reads) {
            let answers = [(); 3].map(|()| lab.peek(lab.handle(body)));
            // Compared as text, so that a NaN equals itself and is left to CALL-3.
            let [first, _, last] = answers.map(|answer| format!("{answer:?}"));
            lab.require(
                first == last,
                format!("the same state again: {first}"),
                last,
            )
            .because(READING_HAS_EFFECT)?;
        }
        lab.step()?;
    }
    Ok(())
}

fn expect_reading_has_no_effect(run: impl Fn(bool) -> Outcome<(Lab, Vec<Body>)>) -> Outcome {
    let (mut unread, bodies) = run(false)?;
    let twins = bodies.iter().map(|body| unread.control_state(*body));
    let twins: Vec<BodyState> = twins.collect::<Outcome<_>>()?;
    drop(unread);
    let (mut lab, bodies) = run(true)?;
    let mut pairs = bodies.into_iter().zip(&twins);
    let judge = |(body, twin): (Body, &BodyState)| {
        lab.expect_like(body, twin)?;
        let motion = |it: &BodyState| (it.pose, it.linear_velocity, it.angular_velocity);
        let (expected, observed) = (motion(twin), motion(&lab.state(body)?));
        // If two unread runs differ too, the fault is one of DET-1.
        if !lab.declared.deterministic || expected == observed {
            return Ok(());
        }
        let (mut again, _) = run(false)?;
        lab.require(
            motion(&again.state(body)?) != expected,
            format!("under `deterministic`, exactly {expected:?}"),
            format!("{observed:?}"),
        )
    };
    pairs.try_for_each(judge).because(READING_HAS_EFFECT)
}

fn reading_in_flight() -> Check {
    let scene = "The same flight is run twice: read only at its end, and read three times around \
                 every call. Another body joins half way. So is a spin of 2,000 steps.";
    let name = "calls::reading_does_not_change_a_flight";
    Check::new("CALL-4", name, scene, |subject| {
        expect_reading_has_no_effect(|reads| {
            let mut lab = Lab::for_flight(subject)?;
            let steps = lab.flight_steps().min(100);
            let mut bodies = vec![lab.throw_test_body(SPOT)?];
            if lab.probe.is_none() {
                bodies.push(lab.add(lab.tumbling_block(SPOT - DVec3::X * 4.0))?);
            }
            step_and_read(&mut lab, steps, reads)?;
            bodies.extend(lab.add_test_body_if_room(lab.lane(1))?);
            step_and_read(&mut lab, steps, reads)?;
            Ok((lab, bodies))
        })?;
        let weightless = subject.world.clone().with_gravity(DVec3::ZERO);
        if subject.probe.is_some() || Lab::try_world(subject, weightless.clone())?.is_err() {
            return Ok(());
        }
        expect_reading_has_no_effect(|reads| {
            let mut lab = Lab::in_world(subject, weightless.clone())?;
            let spin = lab.gentle_spin(DVec3::Z);
            let ball = lab.add(props::ball().with_angular_velocity(spin))?;
            step_and_read(&mut lab, 2_000, reads)?;
            Ok((lab, vec![ball]))
        })
    })
}

fn reading_in_contact() -> [Check; 2] {
    let scene = "A ball rolls down a {kind} ramp twice: read only at the end, and read three times \
                 before every step.";
    let name = "calls::reading_does_not_change_a_roll";
    Check::for_each_kind("CALL-4", name, scene, |subject, kind| {
        expect_reading_has_no_effect(|reads| {
            let mut lab = Lab::for_contact(subject)?;
            let slope = props::slope(20.0);
            lab.add_scene(props::ramp(kind, slope).with_material(GRIPPY));
            let start = slope.transform_point(DVec3::Z * props::BALL_RADIUS);
            let ball = lab.add(props::ball().at(start).with_material(GRIPPY))?;
            lab.send_update()?;
            let steps = lab.steps_in(0.4, 1).min(400);
            step_and_read(&mut lab, steps, reads)?;
            Ok((lab, vec![ball]))
        })
    })
    .map(Check::with_plain_bodies)
}

fn expect_true_flight(mut lab: Lab) -> Outcome {
    let body = lab.throw_test_body(SPOT)?;
    lab.fly(lab.flight_steps())?;
    lab.expect_ballistic(body)
}

fn one_step_each() -> Check {
    let scene = "A body flies freely. After n steps, its state is compared with the closed form at \
                 n times `step_seconds`.";
    Check::new(
        "CALL-5",
        "calls::step_advances_by_step_seconds",
        scene,
        |subject| expect_true_flight(Lab::for_flight(subject)?),
    )
}

fn first_step() -> Check {
    let scene = "A thrown and spinning ball is added to a new solver, and to a running one. Its \
                 very first step has to move it and to turn it.";
    let name = "calls::first_step_moves_and_turns_a_body";
    Check::new("CALL-5", name, scene, |subject| {
        for idle_steps in [0, 2] {
            let mut lab = Lab::for_flight(subject)?;
            lab.fly(idle_steps)?;
            let spin = lab.gentle_spin(DVec3::Z);
            let ball = props::ball().at(SPOT).with_linear_velocity(props::THROW);
            let ball = lab.add(ball.with_angular_velocity(spin))?;
            lab.step()?;
            let pose = lab.state(ball)?.pose;
            let turn = turn_between(lab.handed_over(ball).pose.rotation, pose.rotation);
            for (label, unit, observed, rate) in [
                (
                    "horizontal move",
                    "m",
                    (pose.position - SPOT).with_z(0.0),
                    props::THROW,
                ),
                ("turn", "rad", turn, spin),
            ] {
                let due = rate * lab.step;
                let right = Near::new(
                    due,
                    0.3 * due.length() + tolerance::rounding(SPOT.length(), 1),
                );
                lab.expect_vector(ball, label, unit, observed, right)
                    .or_because(Some(
                        "A part of the state may be a step old, or a new body may wait for a step.",
                    ))?;
            }
        }
        Ok(())
    })
    .with_plain_bodies()
}

fn requested_step() -> Check {
    let scene = "The world setting `step_seconds` asks for other steps. Whichever step the solver \
                 then states, a body has to fly by that one.";
    let name = "calls::stated_step_is_the_real_one";
    Check::new("CALL-5", name, scene, |subject| {
        let world = Lab::for_flight(subject)?.world;
        [0.0125, 0.125].into_iter().try_for_each(|request| {
            let mut lab = Lab::asking_for(subject, world.clone(), request)?;
            lab.note(format!(
                "Asked for {request} s, it states {} s.",
                number(lab.step)
            ));
            expect_true_flight(lab)
        })
    })
}

fn flight_with_clock(subject: &Subject, start: f64, jump_in_steps: f64) -> Outcome<(Lab, Body)> {
    let mut lab = Lab::for_flight(subject)?;
    lab.skip_clock(start);
    let body = lab.throw_test_body(SPOT)?;
    lab.fly(lab.steps_between_events())?;
    lab.skip_clock(jump_in_steps * lab.step);
    lab.fly(lab.steps_between_events() + 1)?;
    Ok((lab, body))
}

fn end_times() -> Check {
    let scene = "The same flight is run with end times that start at zero and follow the steps, \
                 and with end times that are large or jump.";
    let name = "calls::end_time_does_not_set_the_step";
    Check::new("CALL-5", name, scene, |subject| {
        let (mut lab, body) = flight_with_clock(subject, 0.0, 0.0)?;
        let twin = lab.control_state(body)?;
        drop(lab);
        for (start, jump) in [(0.0, 3.0), (0.0, 0.4), (0.0, 1e5), (12.5, 0.0), (1e9, 0.0)] {
            let (mut lab, body) = flight_with_clock(subject, start, jump)?;
            lab.note(format!(
                "The clock starts at {start} s and jumps by {jump} steps."
            ));
            lab.expect_like(body, &twin).because(
                "The step's length seems to come from `end_time`. It is always `step_seconds`.",
            )?;
        }
        Ok(())
    })
}

fn every_step_counts() -> Check {
    let scene = "A ball flies under weak gravity for up to 1,200 steps. Each step has to move it \
                 as far as its velocity takes it in `step_seconds`.";
    let name = "calls::no_step_is_skipped_or_doubled";
    Check::new("CALL-5", name, scene, |subject| {
        let mut lab = Lab::under(subject, WEAK_GRAVITY)?;
        let ball = lab.throw_test_body(SPOT)?;
        lab.fly(lab.steps_in(20.0, 3).min(1200))?;
        lab.control_state(ball)?;
        let outcome = lab.trace(ball).windows(2).try_for_each(|pair| {
            let (from, to) = (&pair[0].state, &pair[1].state);
            let due = (from.linear_velocity + to.linear_velocity) * (lab.step / 2.0);
            let first_order = 0.6 * from.linear_velocity.distance(to.linear_velocity) * lab.step;
            let rounding = tolerance::rounding(to.pose.position.length(), 1);
            let label = format!("move in step {}", pair[1].steps);
            let right = Near::new(due, 0.1 * due.length() + first_order + rounding);
            lab.expect_vector(
                ball,
                &label,
                "m",
                to.pose.position - from.pose.position,
                right,
            )
        });
        lab.explained(ball, outcome.without_cause())
    })
    .with_plain_bodies()
}
