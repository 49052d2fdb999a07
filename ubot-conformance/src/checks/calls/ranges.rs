//! CALL rules over the range of legal steps, and for large numbers of bodies, additions and steps.

use std::cell::Cell;
use std::collections::BTreeSet;

use ubot_physics_api::{DVec3, STEP_SECONDS_SETTING, Shape};

use crate::checks::Check;
use crate::contract::Outcome;
use crate::lab::props::{self, Place, SPOT, THROW};
use crate::lab::{
    Band, Lab, Near, Sweep, Variation, WEAK_GRAVITY, also_only_when, number, tolerance, varied,
    vector,
};
use crate::subject::Subject;

/// Just past the sizes that fixed buffers and narrow integers usually have.
const COUNTS: [u32; 5] = [300, 1_100, 4_200, 17_000, 66_000];

/// The most that a body may gain in a swept flight, in m/s: below any usual speed limit.
const SPEED_GAIN: f64 = 40.0;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        Check::new(
            "CALL-2",
            "calls::handles_survive_any_number_of_additions",
            "One ball stays while others are added and removed again: 4,200, or 66,000 if no \
             handle is reused. Then it and a new ball have to fly.",
            many_additions,
        )
        .with_plain_bodies(),
        Check::new(
            "CALL-5",
            "calls::every_requested_step_is_the_real_one",
            "The world setting `step_seconds` asks for steps of 0.0001 to 100 s. A ball has to \
             fly by the step that the solver states.",
            every_step,
        )
        .with_plain_bodies(),
        Check::new(
            "CALL-5",
            "calls::old_solver_steps_like_a_new_one",
            "A solver takes up to 66,000 steps. Then a body has to fly by its step.",
            many_steps,
        ),
        Check::new(
            "CALL-6",
            "calls::flight_goes_on_as_a_crowd_comes_and_goes",
            "A body tumbles while up to 1,100 others are added and removed well away from it. Its \
             flight is compared with the same one alone.",
            passing_crowd,
        )
        .with_plain_bodies(),
        Check::new(
            "CALL-7",
            "calls::any_number_of_bodies_is_simulated_or_refused",
            "Up to 66,000 balls are offered on a lattice, until one is refused. Each that is taken \
             has to fall as the first does.",
            many_bodies,
        )
        .with_plain_bodies(),
        Check::new(
            "CALL-9",
            "calls::bodies_fly_past_any_distance",
            "Balls fly outwards along each axis, past the distances at which an engine may have a \
             bound or a kill plane. Then they are removed.",
            past_any_distance,
        )
        .with_plain_bodies(),
    ]);
}

/// Returns the share of its horizontal velocity that a body loses per second, at the solver's own
/// step.
fn damping(subject: &Subject) -> Outcome<f64> {
    let mut lab = Lab::for_flight(subject)?;
    let ball = lab.throw_test_body(SPOT)?;
    lab.fly(lab.flight_steps())?;
    let kept = lab.state(ball)?.linear_velocity.x / THROW.x;
    Ok((1.0 - kept).max(0.0) / lab.time())
}

fn every_step(subject: &Subject) -> Outcome {
    const STEPS: u64 = 3;
    let damping = damping(subject)?;
    let short = [1.0 / 90.0, 0.007, 1.0 / 240.0, 0.0013, 5e-4, 2.3e-4, 1e-4];
    let long = [0.023, 1.0 / 30.0, 0.07, 0.3, 1.5, 7.0, 100.0];
    let fly = |request: f64| {
        let seconds = STEPS as f64 * request;
        // Damping is left to PHYS-1, and over long steps it hides everything else.
        if damping * seconds > 0.1 {
            return Ok(());
        }
        let gravity = WEAK_GRAVITY.clamp_length_max(SPEED_GAIN / seconds);
        let world = subject.world.clone().with_gravity(gravity);
        let Ok(mut lab) =
            Lab::try_world(subject, world.with_setting(STEP_SECONDS_SETTING, request))?
        else {
            return Ok(());
        };
        lab.note(format!("The solver states {} s.", number(lab.step)));
        let ball = lab.throw_test_body(SPOT)?;
        lab.fly(STEPS)?;
        // Nothing but the damping that was measured excuses a slow body here.
        lab.expect_parabola(ball, |time| 0.005 + 1.5 * damping * time)
    };
    Sweep::of("the requested step", "s", 1.0 / 60.0)
        .down_to(
            &short,
            "The engine runs a step other than the stated one: it may have a minimum step, or \
             round to whole substeps or milliseconds.",
        )
        .up_to(
            &long,
            "The engine runs a step other than the stated one: it may have a maximum step or \
             number of substeps, or round to whole substeps.",
        )
        .run(fly)
}

fn many_steps(subject: &Subject) -> Outcome {
    let mistake = "A step counter may overflow, or a clock in `f32` lose its precision.";
    let sweep = Sweep::of_count("the number of earlier steps", 1).up_to(&[4_200, 66_000], mistake);
    sweep.run_counts(|count| {
        let mut lab = Lab::for_flight(subject)?;
        (0..count).try_for_each(|_| lab.step())?;
        let body = lab.throw_test_body(SPOT)?;
        lab.fly(lab.steps_between_events() + 2)?;
        lab.expect_parabola(body, lab.slack_curve())
    })
}

fn many_additions(subject: &Subject) -> Outcome {
    let mistake = "A handle counter may wrap around, or removed bodies never free their slots.";
    let reuses_handles = Cell::new(false);
    let sweep = Sweep::of_count("the number of additions", 2).up_to(&COUNTS, mistake);
    sweep.run_counts(|count| {
        // Only a counter that never repeats can wrap around to a live handle.
        if count > COUNTS[2] && reuses_handles.get() {
            return Ok(());
        }
        let mut lab = Lab::for_flight(subject)?;
        let keeper = lab.throw_test_body(SPOT)?;
        let visitor = props::ball().at(lab.lane(1));
        let mut handles = BTreeSet::new();
        for _ in 0..count {
            let visitor = lab.add(visitor.clone())?;
            handles.insert(lab.handle(visitor));
            lab.remove(visitor)?;
        }
        reuses_handles.set(handles.len() < count as usize);
        let last = lab.throw_test_body(lab.lane(2))?;
        lab.fly(3)?;
        lab.expect_parabola(keeper, lab.slack_curve())?;
        lab.expect_parabola(last, lab.slack_curve())
    })
}

fn passing_crowd(subject: &Subject) -> Outcome {
    let tumble = |visitors: u32| {
        let mut lab = Lab::for_flight(subject)?;
        let small = props::body(Shape::sphere(0.1));
        let place = |index| SPOT + DVec3::new(-6.0, 6.0, 0.0) + props::lattice(index, 11) * 0.4;
        // Some come before it, so that it is moved if an array is compacted.
        let mut crowd =
            lab.add_until_refused(visitors.min(60) / 2, |it| small.clone().at(place(it)))?;
        let block = lab.add(lab.tumbling_block(SPOT))?;
        lab.step()?;
        crowd.extend(lab.add_until_refused(visitors, |it| small.clone().at(place(it + 121)))?);
        lab.step()?;
        crowd.into_iter().try_for_each(|body| lab.remove(body))?;
        lab.step()?;
        Outcome::Ok((lab, block))
    };
    let (mut alone, block) = tumble(0)?;
    let twin = alone.control_state(block)?;
    drop(alone);
    let mistake = "State may be lost when an array grows, shrinks or is compacted.";
    let sweep = Sweep::of_count("the number of other bodies", 2).up_to(&COUNTS[..2], mistake);
    sweep.run_counts(|count| {
        let (mut lab, block) = tumble(count)?;
        lab.expect_like(block, &twin)
    })
}

fn many_bodies(subject: &Subject) -> Outcome {
    let mistake = "The engine has a fixed capacity for bodies, and `add_body` takes more than \
                   that. Refuse them with an error.";
    let sweep =
        |counts, mistake| Sweep::of_count("the number of bodies", 64).up_to(counts, mistake);
    expect_all_to_fall(subject, sweep(&COUNTS[..], mistake))?;
    let mistake = "Additions wait in a queue of fixed size, and those beyond it are lost.";
    let running = varied(subject, &[Variation::RunningSolver]);
    let outcome = expect_all_to_fall(&running, sweep(&COUNTS[..2], mistake));
    also_only_when(outcome, "bodies are added after the first step", mistake)
}

fn expect_all_to_fall(subject: &Subject, sweep: Sweep) -> Outcome {
    let is_full = Cell::new(false);
    sweep.run_counts(|count| {
        if is_full.get() {
            return Ok(());
        }
        let mut lab = Lab::for_flight(subject)?;
        let (small, side) = (props::body(Shape::sphere(0.1)), props::lattice_side(count));
        let place = |index| props::lattice(index, side) * 0.5;
        let bodies = lab.add_until_refused(count, |index| small.clone().at(place(index)))?;
        lab.step()?;
        let due = lab.state(bodies[0])?.linear_velocity;
        let gain = lab.world.gravity.z * lab.step;
        let falls = Band::around(gain, 0.5 * gain.abs());
        lab.expect_value(bodies[0], "vz", "m/s", due.z, falls)?;
        let allowed = 0.01 * due.length() + tolerance::rounding(due.length(), 1);
        for (index, &body) in (0..).zip(&bodies) {
            let state = lab.state(body)?;
            let (level, start) = (state.pose.position.with_z(0.0), place(index).with_z(0.0));
            if state.linear_velocity.distance(due) > allowed || level.distance(start) > 0.01 {
                lab.note(format!("This is body {}.", index + 1));
                let velocity = state.linear_velocity;
                lab.expect_vector(body, "velocity", "m/s", velocity, Near::new(due, allowed))?;
                lab.expect_vector(
                    body,
                    "horizontal position",
                    "m",
                    level,
                    Near::new(start, 0.01),
                )?;
            }
        }
        is_full.set(bodies.len() < count as usize);
        Ok(())
    })
}

fn past_any_distance(subject: &Subject) -> Outcome {
    /// Round numbers and powers of two, in metres.
    const BOUNDS: [f64; 12] = [
        50.0, 100.0, 200.0, 256.0, 500.0, 512.0, 1e3, 1024.0, 2e3, 4096.0, 5e3, 8192.0,
    ];
    for direction in DVec3::AXES.into_iter().flat_map(|axis| [-axis, axis]) {
        let mut lab = Lab::for_flight(subject)?;
        let speed = (2.0 / lab.step).min(40.0);
        let balls = BOUNDS.map(|bound| {
            let ball = props::ball().at(direction * (bound - 1.5 * speed * lab.step));
            lab.add(ball.with_linear_velocity(direction * speed))
        });
        lab.fly(4)?;
        for (ball, bound) in balls.into_iter().zip(BOUNDS) {
            let ball = ball?;
            lab.note(format!("It has passed {} m.", vector(direction * bound)));
            lab.expect_ballistic(ball)?;
            lab.remove(ball)?;
        }
        lab.step()?;
    }
    Ok(())
}
