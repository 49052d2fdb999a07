//! CALL-11: what no host may send.

use ubot_physics_api::{
    BodyDesc, BodyHandle, BodyState, DMat3, DQuat, DVec3, Inertia, KinematicPose, Material, Pose,
    STEP_SECONDS_SETTING, SceneId, SceneUpdate, Shape, StepInfo,
};

use super::handles::{BESIDE_THE_SPOT, expect_no_trace_of_refusal, lone_flight};
use crate::checks::Check;
use crate::contract::{Because, Failure, Outcome, Stop};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Body, Lab};
use crate::subject::Subject;

const UNKNOWN: SceneId = SceneId(999);

pub(super) fn list(checks: &mut Vec<Check>) {
    let mut own = vec![
        illegal_bodies(),
        unknown_handles(),
        illegal_times(),
        bad_step_settings(),
    ];
    own.extend(illegal_scene_bodies());
    own.extend(unknown_scene_ids());
    own.extend(legal_parts());
    checks.extend(own.into_iter().map(Check::beyond_the_must_rules));
}

fn illegal_shapes() -> Vec<(&'static str, Shape)> {
    let flat = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::X + DVec3::Y];
    let mesh = |triangles: &[[u32; 3]]| Shape::triangle_mesh(flat, triangles);
    vec![
        ("a hull of one point", Shape::convex([DVec3::X])),
        ("a hull of no points", Shape::convex([])),
        ("a flat hull", Shape::convex(flat)),
        (
            "a hull with a NaN",
            Shape::convex([DVec3::NAN, DVec3::X, DVec3::Y, DVec3::Z]),
        ),
        ("a negative radius", Shape::sphere(-0.3)),
        ("a radius of NaN", Shape::sphere(f64::NAN)),
        ("a box of no size", Shape::cuboid(DVec3::ZERO)),
        ("an endless capsule", Shape::capsule(0.2, f64::INFINITY)),
        ("a mesh with no triangles", mesh(&[])),
        ("a mesh with an index out of range", mesh(&[[0, 1, 7]])),
        ("a triangle with no area", mesh(&[[0, 1, 1]])),
    ]
}

pub(crate) fn illegal_variants(usual: &BodyDesc) -> Vec<(&'static str, BodyDesc)> {
    let usual = || usual.clone();
    let inertia = |tensor| usual().with_inertia(Inertia::new(DVec3::ZERO, tensor));
    let mut bodies = vec![
        ("a position of NaN", usual().at(DVec3::NAN)),
        (
            "a quaternion of zero",
            usual().turned(DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)),
        ),
        (
            "an infinite velocity",
            usual().with_linear_velocity(DVec3::INFINITY),
        ),
        ("a spin of NaN", usual().with_angular_velocity(DVec3::NAN)),
        ("a mass of zero", usual().with_mass(0.0)),
        ("a negative mass", usual().with_mass(-1.0)),
        ("a mass of NaN", usual().with_mass(f64::NAN)),
        ("a tensor of zero", inertia(DMat3::ZERO)),
        ("a negative tensor", inertia(-DMat3::IDENTITY)),
        (
            "a negative friction",
            usual().with_material(Material::new(-1.0, 2.0)),
        ),
    ];
    let shaped = illegal_shapes().into_iter();
    bodies.extend(shaped.map(|(what, shape)| (what, usual().with_shapes(shape))));
    bodies
}

/// Lets a test body fly, does `harm` after its first step, and compares the flight with `twin`.
fn expect_harmless(
    subject: &Subject,
    twin: &BodyState,
    what: &str,
    harm: impl FnOnce(&mut Lab, Body) -> Outcome,
) -> Outcome {
    let mut lab = Lab::for_flight(subject)?;
    lab.note(format!("The case is: {what}."));
    let bystander = lab.add_test_body(SPOT)?;
    lab.fly(1)?;
    let outcome = harm(&mut lab, bystander).and_then(|()| {
        (lab.steps_in(lab.time(), 1)..lab.flight_steps()).try_for_each(|_| lab.step())?;
        lab.expect_like(bystander, twin)
    });
    let cause = "Validate input before it reaches the engine. In Rust, call `validate`.";
    outcome.blaming_only_this_rule().because(cause)
}

/// Far enough from [`SPOT`] that nothing here touches a body there.
fn aside(lab: &Lab) -> DVec3 {
    SPOT + DVec3::X * 4.0 * lab.clearance()
}

fn illegal_bodies() -> Check {
    let scene = "Illegal bodies are offered while a good one flies.";
    let name = "calls::illegal_body_does_no_harm";
    Check::new("CALL-11", name, scene, |subject| {
        let twin = lone_flight(subject)?;
        let lab = Lab::for_flight(subject)?;
        let far = illegal_variants(&lab.test_body(aside(&lab))?);
        let near = illegal_variants(&lab.test_body(BESIDE_THE_SPOT)?);
        drop(lab);
        for (what, body) in far {
            expect_harmless(subject, &twin, what, |lab, _| lab.offer(body).map(drop))?;
        }
        for (what, body) in near {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!("The case is: {what}."));
            // Whatever its reason, a refusal that leaves something behind breaks a must rule.
            let taken = expect_no_trace_of_refusal(&mut lab, body, &twin).blaming("CALL-2")?;
            if let Some(taken) = taken {
                lab.step().blaming_only_this_rule()?;
                let state = lab.peek(lab.handle(taken));
                let is_ignored = state.as_ref().is_none_or(BodyState::is_finite);
                let observed = "it is taken, and its state is not finite";
                lab.require(is_ignored, "the body is refused or ignored", observed)?;
            }
        }
        Ok(())
    })
}

fn unknown_handles() -> Check {
    let scene =
        "`remove_body` is called with handles that no live body has, while a good one flies.";
    let name = "calls::removing_an_unknown_handle_does_no_harm";
    Check::new("CALL-11", name, scene, |subject| {
        let twin = lone_flight(subject)?;
        expect_harmless(
            subject,
            &twin,
            "handles never given out",
            |lab, bystander| {
                let live = lab.handle(bystander).0;
                let near = [live ^ 1, live ^ (1 << 16), live ^ (1 << 31)];
                for handle in near
                    .into_iter()
                    .chain([0, 7, u32::MAX])
                    .filter(|it| *it != live)
                {
                    let _refused_or_ignored =
                        lab.solver.unchecked_mut().remove_body(BodyHandle(handle));
                }
                Ok(())
            },
        )?;
        expect_harmless(subject, &twin, "a body is removed twice", |lab, _| {
            if let Some(body) = lab.add_test_body_if_room(lab.lane(1))? {
                lab.remove(body)?;
                let handle = lab.handle(body);
                let _refused_or_ignored = lab.solver.unchecked_mut().remove_body(handle);
                // A free list that now holds the handle twice gives it to both of these.
                lab.add_test_body_if_room(lab.lane(2))?;
                lab.add_test_body_if_room(lab.lane(3))?;
            }
            Ok(())
        })?;
        expect_harmless(
            subject,
            &twin,
            "a body is removed again, a step later",
            |lab, _| {
                if let Some(body) = lab.add_test_body_if_room(lab.lane(1))? {
                    lab.step()?;
                    lab.remove(body)?;
                    lab.step()?;
                    let handle = lab.handle(body);
                    let _refused_or_ignored = lab.solver.unchecked_mut().remove_body(handle);
                }
                Ok(())
            },
        )
    })
}

fn illegal_times() -> Check {
    let scene = "A step ends at a time that is NaN, infinite or earlier than the last. Legal steps \
                 follow.";
    let name = "calls::illegal_end_time_does_no_harm";
    Check::new("CALL-11", name, scene, |subject| {
        for end_time in [f64::NAN, f64::INFINITY, -5.0] {
            let mut lab = Lab::for_flight(subject)?;
            lab.note(format!("The end time is {end_time}."));
            let body = lab.add_test_body(SPOT)?;
            lab.fly(lab.steps_between_events())?;
            lab.control_state(body)?;
            let _refused_or_taken = lab.solver.unchecked_mut().step(&StepInfo::new(end_time));
            let before = lab.position(body).blaming_only_this_rule()?;
            lab.fly(lab.flight_steps()).blaming_only_this_rule()?;
            let moves = lab.position(body)? != before;
            lab.require(moves, "the body flies on", "it stands still")?;
        }
        Ok(())
    })
}

fn bad_step_settings() -> Check {
    let scene = "The world setting `step_seconds` is no number, or out of range. The factory may \
                 give an error or ignore it.";
    let name = "calls::bad_step_setting_is_refused_or_ignored";
    Check::new("CALL-11", name, scene, |subject| {
        drop(Lab::in_world(subject, subject.world.clone())?);
        let declared = subject.factory().capabilities();
        for value in ["fast", "", "0", "-0.01", "1e-9", "1000", "NaN", "inf"] {
            let world = subject
                .world
                .clone()
                .with_setting(STEP_SECONDS_SETTING, value);
            let answer = Lab::try_world(subject, world).blaming_only_this_rule();
            if let Err(Stop::Failed(mut failure)) = answer {
                failure.scene = format!("The value is {value:?}.");
                let cause = "`WorldDesc::requested_step_seconds` (in C, `ubot_setting_number`) \
                             parses it and checks its range.";
                let cause = failure
                    .cause
                    .take()
                    .map(|own| format!("{own} {cause}"))
                    .unwrap_or(cause.to_owned());
                return Err(failure.because(cause).into());
            }
            let now = subject.factory().capabilities();
            if now != declared {
                let [expected, observed] = [declared, now].map(|it| format!("{it:?}"));
                let failure = Failure::new("FACTORY-2", "", expected, observed);
                let cause = "The factory's capabilities change when it refuses a world.";
                return Err(failure.because(cause).into());
            }
        }
        Ok(())
    })
}

/// Sends an update that the solver may refuse, and then an empty one that it may not.
fn send_illegal(lab: &mut Lab, update: &SceneUpdate) -> Outcome {
    let _refused_or_ignored = lab.solver.unchecked_mut().update_scene(update);
    lab.send_update()
}

fn illegal_scene_bodies() -> [Check; 2] {
    let scene = "Illegal {kind} bodies are sent while a good own body flies.";
    let name = "calls::illegal_scene_body_does_no_harm";
    Check::for_each_kind("CALL-11", name, scene, |subject, kind| {
        let twin = lone_flight(subject)?;
        let place = aside(&Lab::for_flight(subject)?);
        let shaped = illegal_shapes().into_iter();
        let mut bodies: Vec<_> = shaped
            .map(|(what, it)| (what, props::scenery(kind, it).at(place)))
            .collect();
        let ball = props::scenery(kind, Shape::sphere(0.2)).at(place);
        bodies.push(("a position of NaN", ball.clone().at(DVec3::NAN)));
        let material = Material::new(f64::NAN, -1.0);
        bodies.push(("a friction of NaN", ball.clone().with_material(material)));
        bodies.push((
            "a quaternion of zero",
            ball.turned(DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)),
        ));
        bodies.into_iter().try_for_each(|(what, body)| {
            expect_harmless(subject, &twin, what, |lab, _| {
                let id = lab.add_scene(body);
                let update = lab.take_update();
                lab.remove_scene(id);
                // The removal is never sent, so the body stays if the solver has taken it.
                lab.take_update();
                send_illegal(lab, &update)
            })
        })
    })
}

fn unknown_scene_ids() -> [Check; 2] {
    let scene = "Updates misuse the ids of {kind} bodies while a good own body flies.";
    let name = "calls::unknown_scene_id_does_no_harm";
    Check::for_each_kind("CALL-11", name, scene, |subject, kind| {
        type Misuse = fn(SceneUpdate, &SceneUpdate) -> SceneUpdate;
        let misuses: [(&str, Misuse); 8] = [
            ("an unknown id is removed", |update, _| {
                update.with_removed([UNKNOWN])
            }),
            ("an unknown id is moved", |update, _| {
                update.with_kinematic_poses([KinematicPose::new(UNKNOWN, Pose::IDENTITY)])
            }),
            ("a live id is added again", |update, first| {
                update.with_added(first.added.clone())
            }),
            ("a live id gets a pose of NaN", |update, first| {
                let pose = Pose::from_position(DVec3::NAN);
                update.with_kinematic_poses([KinematicPose::new(first.added[0].id, pose)])
            }),
            ("an id is removed twice", |update, first| {
                update.with_removed([first.added[0].id; 2])
            }),
            ("a live id gets two poses", |update, first| {
                let pose = KinematicPose::new(first.added[0].id, first.added[0].pose);
                update.with_kinematic_poses([pose; 2])
            }),
            ("the update's time falls", |update, _| {
                update.with_sim_time(-5.0)
            }),
            ("the update's time is NaN", |update, _| {
                update.with_sim_time(f64::NAN)
            }),
        ];
        let twin = lone_flight(subject)?;
        misuses.into_iter().try_for_each(|(what, misuse)| {
            expect_harmless(subject, &twin, what, |lab, _| {
                lab.add_scene(props::scenery(kind, Shape::sphere(0.2)).at(aside(lab)));
                let first = lab.take_update();
                lab.send(&first)?;
                let update = misuse(lab.take_update(), &first);
                send_illegal(lab, &update)
            })
        })
    })
}

/// Sends the next update with an illegal item at the head of one list. Returns whether it is taken.
fn is_taken_with(lab: &mut Lab, what: &str, spoil: impl FnOnce(&mut SceneUpdate)) -> bool {
    lab.note(format!("The update begins with {what}."));
    let mut update = lab.take_update();
    spoil(&mut update);
    lab.solver.unchecked_mut().update_scene(&update).is_ok()
}

fn legal_parts() -> [Check; 2] {
    let scene = "A body lies on a {kind} floor, and updates have an illegal item. Unless they are \
                 refused, their legal parts have to hold, and nothing else may change.";
    let name = "calls::legal_part_of_an_update_holds";
    Check::for_each_kind("CALL-11", name, scene, |subject, kind| {
        const CAUSE: &str = "An illegal item ends the loop over its list, and the rest is lost.";
        let resting = || {
            let mut lab = Lab::for_contact(subject)?;
            let floor = lab.add_scene_as(SceneId(500), props::floor(kind));
            let body = lab.land_test_body().blaming("SCENE-1")?;
            Outcome::Ok((lab, floor, body))
        };
        let (mut lab, floor, body) = resting()?;
        lab.remove_scene(floor);
        if is_taken_with(&mut lab, "an unknown id", |it| {
            it.removed.insert(0, UNKNOWN)
        }) {
            lab.expect_to_fall(body).because(CAUSE)?;
        }
        drop(lab);

        let (mut lab, ..) = resting()?;
        let top = SPOT + DVec3::X * 4.0 * lab.clearance() + DVec3::Z;
        lab.add_scene(props::slab(
            kind,
            DVec3::new(1.5, 1.5, 0.2),
            Pose::from_position(top),
        ));
        let point = props::scenery(kind, Shape::convex([DVec3::X])).with_id(UNKNOWN);
        if is_taken_with(&mut lab, "a hull of one point", |it| {
            it.added.insert(0, point)
        }) {
            let body = lab.add(lab.stable_test_body(top + DVec3::Z * lab.underside)?)?;
            lab.run_for(0.4)?;
            lab.expect_resting_on(body, top.z).because(CAUSE)?;
        }
        drop(lab);

        // A search or a table may end on a live id that is near the unknown one.
        let (mut lab, floor, body) = resting()?;
        let near = [
            floor.0 - 1,
            floor.0 + 1,
            floor.0 + (1 << 16),
            floor.0 + (1 << 32),
        ];
        for id in near.map(SceneId) {
            let below = KinematicPose::new(id, Pose::from_position(DVec3::NEG_Z * 50.0));
            let update = lab.take_update();
            send_illegal(&mut lab, &update.clone().with_removed([id]))?;
            send_illegal(&mut lab, &update.with_kinematic_poses([below]))?;
        }
        lab.note("Unknown ids near the floor's have been removed and moved.");
        lab.run_for(0.3)?;
        (lab.expect_resting_on(body, SPOT.z)).because("An unknown id is taken for a live one.")
    })
    .map(Check::with_plain_bodies)
}
