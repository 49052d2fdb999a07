//! CALL-6 and CALL-7: bodies come and go, in any order and number.

use ubot_physics_api::{BodyDesc, DMat3, DVec3, Inertia, Shape};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, COMPONENT, GRIPPY, Place, SPOT, THROW};
use crate::lab::{Band, Body, Departure, Lab, Quantity, for_each_departure};
use crate::subject::Subject;

const REBUILT: &str = "The solver may rebuild its world when bodies come or go, and lose a part of \
                       the other bodies' state.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([flight_is_undisturbed(), tumble_is_undisturbed()]);
    checks.extend(rest_is_undisturbed());
    checks.extend(scene_changes());
    checks.extend([empty_steps(), passing_bodies(), thousand_bodies()]);
    checks.extend(landing_after_other_calls());
}

fn flight_among_visitors(subject: &Subject, visitors: bool) -> Outcome<(Lab, Body)> {
    let mut lab = Lab::for_flight(subject)?;
    let visit = |lab: &mut Lab, lane| match visitors {
        true => lab.add_test_body_if_room(lab.lane(lane)),
        false => Ok(None),
    };
    // The first visitor is older than the watched body, if the solver holds both.
    let holds_two = lab
        .probe
        .as_ref()
        .is_none_or(|it| (2..usize::MAX).contains(&it.max_bodies));
    let older = if holds_two { visit(&mut lab, 1)? } else { None };
    let mut desc = lab.test_body(SPOT)?;
    if lab.probe.is_none() {
        let spin = lab.gentle_spin(DVec3::new(1.0, -2.0, 3.0));
        desc = desc.with_linear_velocity(THROW).with_angular_velocity(spin);
    }
    let body = lab.add(desc)?;
    lab.fly(lab.steps_between_events())?;
    let younger = visit(&mut lab, 2)?;
    lab.fly(lab.steps_between_events())?;
    for visitor in [older, younger] {
        visitor.map_or(Ok(()), |it| lab.remove(it))?;
        lab.fly(lab.steps_between_events())?;
    }
    // Enough at once that the solver's arrays have to grow.
    for lane in 1..20 {
        visit(&mut lab, lane)?;
    }
    lab.fly(lab.steps_between_events())?;
    Ok((lab, body))
}

fn flight_is_undisturbed() -> Check {
    let scene = "A body flies while others are added and removed well away from it. Its flight is \
                 compared with the same one alone.";
    let name = "calls::flight_goes_on_as_bodies_come_and_go";
    Check::new("CALL-6", name, scene, |subject| {
        let (mut lab, body) = flight_among_visitors(subject, false)?;
        let twin = lab.control_state(body)?;
        drop(lab);
        let (mut lab, body) = flight_among_visitors(subject, true)?;
        lab.expect_like(body, &twin).because(REBUILT)
    })
}

/// Returns `None` if the body may be refused, and is.
fn tumble_among_visitors(
    subject: &Subject,
    body: &BodyDesc,
    visitors: usize,
) -> Outcome<Option<(Lab, Body)>> {
    let mut lab = Lab::for_flight(subject)?;
    let spin = lab.gentle_spin(DVec3::new(1.0, -2.0, 1.5));
    let desc = body
        .clone()
        .at(SPOT + DVec3::X * 3.0)
        .turned(props::askew());
    let desc = desc.with_linear_velocity(THROW).with_angular_velocity(spin);
    let Some(body) = lab.add_unless_refused(desc, body.inertia.is_some())? else {
        return Ok(None);
    };
    lab.fly(lab.steps_between_events())?;
    for lane in 0..visitors {
        lab.add_test_body_if_room(lab.lane(lane))?;
    }
    lab.fly(1)?;
    lab.live_bodies()
        .into_iter()
        .skip(1)
        .try_for_each(|visitor| lab.remove(visitor))?;
    lab.fly(lab.steps_between_events())?;
    Ok(Some((lab, body)))
}

fn tumble_is_undisturbed() -> Check {
    let scene = "A body whose mass lies off its origin tumbles, while up to 70 others are added \
                 and removed well away from it. Its flight is compared with the same one alone.";
    let name = "calls::tumbling_goes_on_as_bodies_come_and_go";
    Check::new("CALL-6", name, scene, |subject| {
        let offset = DVec3::new(0.4, -0.3, 0.2);
        let inertia = Inertia::new(offset, DMat3::from_diagonal(DVec3::new(0.3, 0.5, 0.7)));
        for desc in [
            props::body(Shape::cuboid(props::CRATE).at(offset)),
            props::ball().with_inertia(inertia),
        ] {
            let Some((mut lab, body)) = tumble_among_visitors(subject, &desc, 0)? else {
                continue;
            };
            let twin = lab.control_state(body)?;
            drop(lab);
            if let Some((mut lab, body)) = tumble_among_visitors(subject, &desc, 70)? {
                lab.expect_like(body, &twin).because(REBUILT)?;
            }
        }
        Ok(())
    })
    .with_plain_bodies()
}

fn rest_is_undisturbed() -> [Check; 2] {
    let scene =
        "A body lands on a {kind} floor. Then others are added and removed well away from it.";
    let name = "calls::rest_goes_on_as_bodies_come_and_go";
    Check::for_each_kind("CALL-6", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        lab.run_for(0.5)?;
        let (since, place) = (lab.time(), lab.position(body)?);
        for lane in [2, 3] {
            let visitor =
                lab.add_test_body_if_room(lab.lane(lane) + DVec3::Z * (1.0 + lab.underside))?;
            lab.run_for(0.15)?;
            visitor.map_or(Ok(()), |it| lab.remove(it))?;
            lab.run_for(lab.fall_time(0.2))?;
        }
        let shift = Quantity::distance_from("distance from its resting place", place);
        lab.expect_since(since, body, &shift, Band::at_most(0.02))
            .because(REBUILT)
    })
}

fn scene_changes() -> [Check; 2] {
    let scene = "A body tumbles, while {kind} bodies are added and removed well away from it. Its \
                 flight is compared with the same one alone.";
    let name = "calls::tumbling_goes_on_as_scene_bodies_come_and_go";
    Check::for_each_kind("CALL-6", name, scene, |subject, kind| {
        let tumble = |visitors: &[Shape]| {
            let mut lab = Lab::for_flight(subject)?;
            let block = lab.add(lab.tumbling_block(SPOT))?;
            lab.fly(2)?;
            for shape in visitors {
                lab.add_scene(props::scenery(kind, shape.clone()).at(SPOT + DVec3::Z * 8.0));
            }
            lab.send_update()?;
            lab.fly(2)?;
            lab.clear_scene();
            lab.send_update()?;
            lab.fly(2)?;
            Outcome::Ok((lab, block))
        };
        let (mut alone, block) = tumble(&[])?;
        let twin = alone.control_state(block)?;
        drop(alone);
        let (mut lab, block) = tumble(&[Shape::sphere(0.3), props::grid(1, 1.0)])?;
        lab.expect_like(block, &twin).because(REBUILT)
    })
    .map(Check::with_plain_bodies)
}

fn empty_steps() -> Check {
    let scene = "A solver steps with no bodies, gets one, loses it, steps empty again and gets \
                 another.";
    let name = "calls::solver_steps_with_no_bodies";
    Check::new("CALL-7", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        for lane in 0..2 {
            lab.fly(3)?;
            let body = lab.add_test_body(lab.lane(lane))?;
            lab.fly(lab.steps_between_events() + 1)?;
            lab.expect_ballistic(body)?;
            lab.remove(body)?;
        }
        lab.fly(1)
    })
}

/// Calls that come after a floor is put into the next update.
type Prelude = fn(&mut Lab) -> Outcome;

const PRELUDES: &[Departure<Prelude>] = &[
    ("a step with no bodies follows the update", |it| {
        *it = |lab| lab.send_update().and_then(|()| lab.fly(1))
    }),
    ("the solver has lost its last body before", |it| {
        *it = |lab| {
            let earlier = lab.land_test_body()?;
            lab.remove(earlier)?;
            lab.fly(1)
        }
    }),
    ("its component was removed since the last step", |it| {
        *it = |lab| {
            let earlier = lab.land(lab.stable_test_body(SPOT)?.with_component(COMPONENT))?;
            lab.remove(earlier)
        }
    }),
];

fn landing_after_other_calls() -> [Check; 2] {
    let scene = "A body lands on a {kind} floor: in a new solver, after a step with no bodies, and \
                 after another body or its own component has left.";
    let name = "calls::body_lands_after_any_order_of_calls";
    Check::for_each_kind("CALL-7", name, scene, |subject, kind| {
        let mistake = "Work that waits for the next step is lost or done in the wrong order, or \
                       an empty solver drops its scene.";
        let land = |subject: &Subject, prelude: Prelude| {
            let mut lab = Lab::for_contact(subject)?;
            lab.add_scene(props::floor(kind));
            prelude(&mut lab)?;
            let body = lab.stable_test_body(SPOT + DVec3::Z * 0.1)?;
            let body = lab.land(body.with_component(COMPONENT))?;
            lab.expect_resting_on(body, SPOT.z)
        };
        land(subject, |_| Ok(())).blaming("SCENE-1")?;
        for_each_departure::<Prelude>(subject, |_| Ok(()), &[PRELUDES], mistake, land)
    })
}

fn passing_bodies() -> Check {
    let scene = "Before the first step, and again between two steps, a body is added, read and \
                 removed, and another takes its place. All bodies are read after every call.";
    let name = "calls::body_comes_and_goes_between_steps";
    Check::new("CALL-7", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        for lane in 0..2 {
            let place = lab.lane(lane);
            if let Some(passing) = lab.add_test_body_if_room(place + DVec3::X * 0.1)? {
                lab.peek(lab.handle(passing));
                lab.read_all()?;
                lab.remove(passing)?;
                lab.read_all()?;
            }
            if let Some(staying) = lab.add_test_body_if_room(place)? {
                lab.peek(lab.handle(staying));
            }
            lab.read_all()?;
            lab.fly(lab.steps_between_events() + 1)?;
        }
        let mut bodies = lab.live_bodies().into_iter();
        bodies
            .try_for_each(|body| lab.expect_ballistic(body))
            .because(
                "Work that is deferred until the next step may be done in the wrong order, or a \
                 removal may miss a body whose addition is deferred.",
            )
    })
}

fn thousand_bodies() -> Check {
    let scene = "1,000 bodies are offered on a grid. Each that is taken has to fly, and all are \
                 removed again.";
    let name = "calls::thousand_bodies_are_simulated_or_refused";
    Check::new("CALL-7", name, scene, |subject| {
        let mut lab = Lab::for_flight(subject)?;
        let spacing = if lab.probe.is_some() {
            lab.clearance()
        } else {
            0.4
        };
        for index in 0..1000 {
            let place = props::cell(index, 32) * spacing + DVec3::Z * SPOT.z;
            if lab.probe.is_some() {
                lab.add_test_body_if_room(place)?;
                continue;
            }
            let small = props::body(Shape::sphere(0.1))
                .at(place)
                .with_material(GRIPPY);
            if let Err(error) = lab.offer(small)? {
                let observed = format!("body {} was refused: {error}", index + 1);
                lab.require(index >= 64, "the first 64 plain bodies are taken", observed)?;
            }
        }
        lab.fly(lab.flight_steps().min(4))?;
        for (index, body) in lab.live_bodies().into_iter().enumerate() {
            lab.note(format!("This is body {} of those taken.", index + 1));
            // If the first flies rightly, the mistake is in the count.
            match index {
                0 => lab.expect_ballistic(body)?,
                _ => lab.expect_parabola(body, lab.slack_curve()).because(
                    "`add_body` takes more bodies than a table or a queue of the engine holds, \
                     and the rest are not simulated. Refuse them with an error.",
                )?,
            }
        }
        lab.note("");
        lab.live_bodies()
            .into_iter()
            .try_for_each(|body| lab.remove(body))?;
        lab.fly(1)
    })
}
