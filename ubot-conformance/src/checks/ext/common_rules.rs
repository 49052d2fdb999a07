//! EXT-2 and EXT-3, generated for each extension: its calls are made in a busy scene, which is
//! compared with the same scene without them.

use ubot_physics_api::{BodyHandle, BodyState, DVec3, SceneId, Shape};

use super::extension::{Extension, Handles, IllegalCall, Targets};
use super::fixtures::{advance, flight_lab, floor_kind, motion_of};
use super::models::specimens;
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Body, Lab, Quantity, tolerance, turn_between};
use crate::subject::Subject;

pub(super) fn list(extension: &'static Extension, checks: &mut Vec<Check>) {
    let check = |rule, name: &str, scene: &str, body: fn(&Subject, &Extension) -> Outcome| {
        let flag = extension.flag.name();
        let (name, scene) = (
            format!("ext::{name}::{flag}"),
            scene.replace("{flag}", flag),
        );
        Check::new(rule, name, scene, move |subject| body(subject, extension))
            .needing(&[extension.flag])
    };
    checks.extend([
        check(
            "EXT-2",
            "calls_disturb_nothing_else",
            "`{flag}` is used between all steps while bodies fly and rest. Those that it does not \
             act on are compared with a run without the calls.",
            calls_disturb_nothing_else,
        ),
        check(
            "EXT-2",
            "calls_work_in_any_order",
            "`{flag}` is used on an empty solver, before the first step, and right after each \
             addition and removal of a body or scene body.",
            calls_work_in_any_order,
        ),
        check(
            "EXT-2",
            "equal_calls_give_equal_bits",
            "Three solvers get the same calls, among them those of `{flag}`.",
            equal_calls_give_equal_bits,
        )
        .needing(&[Capability::Deterministic]),
    ]);
    if !extension.illegal_calls.is_empty() {
        let scene = "`{flag}` gets illegal input and unknown handles. The bodies are compared with \
                     a run without those calls.";
        let illegal = check(
            "EXT-3",
            "illegal_input_does_no_harm",
            scene,
            illegal_input_does_no_harm,
        );
        checks.push(illegal.also("EXT-2").beyond_the_must_rules());
    }
}

/// As many of these as the backend allows: two targets and a bystander in flight, and bystanders
/// that slide and rest on a floor.
struct Yard {
    lab: Lab,
    targets: Targets,
    /// Whether each body lies on the floor.
    bystanders: Vec<(Body, bool)>,
}

impl Yard {
    fn new(subject: &Subject) -> Outcome<Self> {
        let mut lab = flight_lab(subject)?;
        let kind = floor_kind(&lab);
        let scene = kind.map(|kind| lab.add_scene(props::floor(kind)));
        // The lanes are far apart and beside the floor, so that the targets meet nothing.
        let spacing = 20.0 * lab.clearance();
        let lane = |index: f64| SPOT + DVec3::X * spacing * index;
        let mut bodies = vec![lab.add_test_body(lane(1.0))?];
        let mut bystanders = Vec::new();
        if lab.probe.is_some() {
            bystanders.extend(
                lab.add_test_body_if_room(lane(-1.0))?
                    .map(|body| (body, false)),
            );
        } else {
            let brick = props::body(Shape::cuboid(props::CRATE)).with_material(props::GRIPPY);
            let thrown = brick
                .clone()
                .at(lane(-1.0))
                .with_linear_velocity(props::THROW);
            let spin = lab.gentle_spin(DVec3::new(1.0, -2.0, 2.0));
            bystanders.push((lab.add(thrown.with_angular_velocity(spin))?, false));
            if scene.is_some() {
                let sliding = brick.at(SPOT + DVec3::new(-2.5, 0.0, props::CRATE.z));
                bystanders.push((lab.add(sliding.with_linear_velocity(DVec3::Y * 3.0))?, true));
                let stack = props::stacked_boxes().into_iter();
                for block in stack.take(1 + usize::from(lab.declared.contacts)) {
                    bystanders.push((lab.add(block)?, true));
                }
            }
        }
        bodies.extend(lab.add_test_body_if_room(lane(2.0))?);
        if scene.is_some() {
            lab.send_update()?;
        }
        let targets = Targets {
            bodies,
            scene,
            ..Targets::default()
        };
        Ok(Self {
            lab,
            targets,
            bystanders,
        })
    }

    fn exercise(&mut self, extension: &Extension) -> Outcome<String> {
        self.targets.round += 1;
        (extension.exercise)(&mut self.lab, &mut self.targets)
    }

    /// The rounds of a run, and the steps in each. It lasts about 1.2 s, so that bodies fall asleep.
    fn schedule(&self) -> (u64, u64) {
        match self.lab.resolves_contacts() {
            true => (72, self.lab.steps_in(1.0 / 60.0, 1)),
            false => (3, 1),
        }
    }

    fn everyone(&self) -> Vec<(Body, bool)> {
        let links = self.targets.model.iter().flat_map(|model| &model.links);
        let targets = self
            .targets
            .bodies
            .iter()
            .chain(links)
            .map(|body| (*body, false));
        targets.chain(self.bystanders.iter().copied()).collect()
    }

    /// Expects the bodies to be where they are in `twin`.
    fn expect_like(&mut self, twin: &mut Self, bodies: &[(Body, bool)]) -> Outcome {
        for &(body, is_on_floor) in bodies {
            let right = twin.lab.state(body)?;
            if !is_on_floor {
                self.lab.expect_like(body, &right)?;
                continue;
            }
            // The solver may order its contacts differently, which moves a body a little.
            let label = "distance from its place in the undisturbed run";
            let offset = Quantity::distance_from(label, right.pose.position);
            let allowed = 0.005 + tolerance::rounding(4.0, 100);
            self.lab.expect(body, &offset, Band::at_most(allowed))?;
        }
        Ok(())
    }
}

fn calls_disturb_nothing_else(subject: &Subject, extension: &Extension) -> Outcome {
    let (mut twin, mut yard) = (Yard::new(subject)?, Yard::new(subject)?);
    if extension.flag == Capability::Models {
        // An engine may take shorter substeps while it holds a model, which is no disturbance.
        let idle = specimens::fixed(specimens::disc());
        twin.lab.add_model(&idle)?;
        yard.lab.add_model(&idle)?;
    }
    let (rounds, steps) = yard.schedule();
    let (judged, cause) = match extension.only_reads {
        true => (
            yard.everyone(),
            "Reading has a side effect: it may step the engine, wake bodies or clear a cache.",
        ),
        false => (
            yard.bystanders.clone(),
            "A call for one body reaches others. The engine may be rebuilt from stale states, or \
             the handle may be taken for the engine's own index.",
        ),
    };
    for _ in 0..rounds {
        advance(&mut twin.lab, steps)?;
        yard.exercise(extension)?;
        advance(&mut yard.lab, steps)?;
    }
    twin.lab.control_state(twin.targets.bodies[0])?;
    yard.expect_like(&mut twin, &judged).because(cause)?;
    if extension.only_reads && yard.lab.declared.deterministic {
        for (body, _) in judged {
            let (right, state) = (twin.lab.state(body)?, yard.lab.state(body)?);
            expect_same_bits(&yard.lab, &right, &state).because(cause)?;
        }
    }
    Ok(())
}

/// Fails unless two states of a body are the same in every bit.
pub(super) fn expect_same_bits(lab: &Lab, right: &BodyState, state: &BodyState) -> Outcome {
    if motion_of(right) == motion_of(state) {
        return Ok(());
    }
    let observed = format!(
        "differences of {:.1e} m, {:.1e} rad, {:.1e} m/s and {:.1e} rad/s",
        right.pose.position.distance(state.pose.position),
        turn_between(right.pose.rotation, state.pose.rotation).length(),
        right.linear_velocity.distance(state.linear_velocity),
        right.angular_velocity.distance(state.angular_velocity),
    );
    lab.require(
        false,
        "the same bits, as the backend is `deterministic`",
        observed,
    )
}

fn calls_work_in_any_order(subject: &Subject, extension: &Extension) -> Outcome {
    for steps_between in [0, 1] {
        let mut lab = flight_lab(subject)?;
        let mut targets = Targets::default();
        let exercise = |lab: &mut Lab, targets: &mut Targets, when: &str| {
            lab.note(format!("The calls come {when}."));
            for _ in 0..=steps_between {
                targets.round += 1;
                (extension.exercise)(lab, targets)?;
                (0..steps_between).try_for_each(|_| advance(lab, 1))?;
            }
            Outcome::Ok(())
        };
        for _ in 0..2 {
            exercise(&mut lab, &mut targets, "while the solver is empty")?;
            targets
                .bodies
                .push(lab.add_test_body(SPOT + DVec3::Z * lab.underside)?);
            exercise(&mut lab, &mut targets, "after a body is added")?;
            if let Some(kind) = lab.scene_kind() {
                targets.scene = Some(lab.add_scene(props::floor(kind)));
                lab.send_update()?;
                exercise(&mut lab, &mut targets, "after a scene body is added")?;
            }
            let beside = SPOT + DVec3::new(lab.clearance(), 0.0, lab.underside);
            targets.bodies.extend(lab.add_test_body_if_room(beside)?);
            exercise(&mut lab, &mut targets, "after a second body is added")?;
            advance(&mut lab, 1)?;
            lab.remove(targets.bodies.remove(0))?;
            exercise(&mut lab, &mut targets, "after a body is removed")?;
            if let Some(id) = targets.scene.take() {
                lab.remove_scene(id);
                lab.send_update()?;
                exercise(&mut lab, &mut targets, "after a scene body is removed")?;
            }
            targets
                .bodies
                .drain(..)
                .try_for_each(|body| lab.remove(body))?;
        }
        advance(&mut lab, 1)?;
    }
    Ok(())
}

fn equal_calls_give_equal_bits(subject: &Subject, extension: &Extension) -> Outcome {
    let mut first = Yard::new(subject)?;
    let mut others = [Yard::new(subject)?, Yard::new(subject)?];
    let (rounds, steps) = first.schedule();
    let cause = "The calls may iterate a hash map, or use a counter that solvers share.";
    for round in 0..rounds.min(24) {
        let right = first.exercise(extension)?;
        advance(&mut first.lab, steps)?;
        for yard in &mut others {
            yard.lab
                .note(format!("This is round {round} of the calls."));
            let reading = yard.exercise(extension)?;
            let is_same = reading == right;
            let observed = "other numbers, or the same in another order";
            yard.lab
                .require(is_same, "the same results as in the first solver", observed)
                .because(cause)?;
            advance(&mut yard.lab, steps)?;
            for (body, _) in first.everyone() {
                let (right, state) = (first.lab.state(body)?, yard.lab.state(body)?);
                expect_same_bits(&yard.lab, &right, &state).because(cause)?;
            }
        }
    }
    Ok(())
}

fn illegal_input_does_no_harm(subject: &Subject, extension: &Extension) -> Outcome {
    let mut twin = with_illegal_call(subject, extension, None)?.0;
    let mut first_warning = Ok(());
    for call in extension.illegal_calls {
        let outcome = with_illegal_call(subject, extension, Some(call)).blaming_only_this_rule();
        let (outcome, was_refused) = match outcome {
            Ok((mut yard, was_refused)) => {
                let everyone = yard.everyone();
                (
                    yard.expect_like(&mut twin, &everyone)
                        .blaming_only_this_rule(),
                    was_refused,
                )
            }
            Err(stop) => (Err(stop), false),
        };
        // A refusal that changes something breaks a must rule, so no warning may hide it.
        if was_refused {
            let cause = "The call changes something before it returns its error. Validate first.";
            outcome.because(cause).blaming("EXT-2")?;
        } else {
            let cause = "Validate input before it reaches the engine. In Rust, call `validate`.";
            first_warning = first_warning.and(outcome.because(cause));
        }
    }
    first_warning
}

/// Runs a yard with one legal use of the extension, then `call`, then some steps. Also returns
/// whether the call was refused each time.
fn with_illegal_call(
    subject: &Subject,
    extension: &Extension,
    call: Option<&IllegalCall>,
) -> Outcome<(Yard, bool)> {
    let mut yard = Yard::new(subject)?;
    let far = SPOT + DVec3::Y * 20.0 * yard.lab.clearance();
    let removed = yard.lab.add_test_body_if_room(far)?;
    advance(&mut yard.lab, 1)?;
    removed.map_or(Ok(()), |body| yard.lab.remove(body))?;
    yard.exercise(extension)?;

    let lab = &mut yard.lab;
    let live = lab.handle(yard.targets.bodies[0]);
    let removed = removed.map(|body| lab.handle(body));
    let mut unknowns: Vec<_> = removed
        .into_iter()
        .chain([BodyHandle(777_777), BodyHandle(u32::MAX)])
        .collect();
    unknowns.retain(|handle| !lab.is_live(*handle));
    let model = yard
        .targets
        .model
        .as_ref()
        .map(|it| it.handle)
        .unwrap_or_default();
    let mut was_refused = true;
    if let Some((what, call)) = call {
        lab.note(format!("The case is: {what}."));
        for unknown in unknowns {
            let handles = Handles {
                live,
                model,
                unknown,
                unknown_scene: SceneId(u64::from(unknown.0) + 9000),
            };
            let answer =
                lab.call(|solver| solver.try_extension("the call", |it| call(it, handles)))?;
            was_refused &= answer.is_err();
        }
    }
    // What was set for an unknown handle must not wait for the body that gets it.
    let newcomer = lab.add_test_body_if_room(far)?;
    yard.bystanders.extend(newcomer.map(|body| (body, false)));
    let steps = lab.flight_steps();
    (0..steps).try_for_each(|_| lab.step())?;
    Ok((yard, was_refused))
}
