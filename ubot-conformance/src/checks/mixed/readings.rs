//! Rules that the states of the busy scene show, with no run to compare with.

use std::sync::Arc;

use ubot_physics_api::{DVec3, Shape};

use super::busy::Busy;
use crate::checks::Check;
use crate::checks::units::expect_difference;
use crate::contract::{Because, Outcome};
use crate::lab::assortment::every_shape;
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Frames, Kind, Lab, Near, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    let scene = |judged: &str| format!("Bodies of every kind rest, sleep, ride and fly. {judged}");
    checks.extend([
        Check::new(
            "CALL-7",
            "calls::first_64_bodies_of_any_kind_are_taken",
            "A solver that holds 300 scene bodies gets 64 compounds of 24 shapes each, in two \
             halves. Each has to fall. All are removed in an odd order, and 64 of other kinds follow.",
            promised_bodies,
        ),
        Check::new("CALL-3",
            "calls::no_state_for_a_body_that_left_a_busy_scene",
            scene("Each is removed, and read at once and after a step."),
            removed_bodies,
        ),
        Check::new(
            "UNIT-2",
            "units::velocity_of_a_rider_is_in_the_world_frame",
            scene("The velocity of one on a moving pad is compared with its change of position."),
            riders,
        )
        .needing(&[Kind::Kinematic.capability()]),
        Check::new(
            "UNIT-6",
            "units::accelerations_in_a_busy_scene",
            scene("Others come and go, and each is read after every step."),
            accelerations,
        ),
    ]);
    checks.extend(Check::for_each_kind(
        "SCENE-2",
        "scene::any_body_falls_off_any_removed_shape",
        &scene("The {kind} bodies under them are removed one by one, and the others have to stay."),
        removed_pads,
    ));
}

fn promised_bodies(subject: &Subject) -> Outcome {
    let mut lab = Lab::for_flight(subject)?;
    if let Some(kind) = lab.scene_kind() {
        let ball = props::scenery(kind, Shape::sphere(0.1));
        for index in 0..300 {
            lab.add_scene(
                ball.clone()
                    .at(props::lattice(index, 7) * 0.5 + DVec3::Z * 8.0),
            );
        }
        lab.send_update()?;
    }
    let bead = |index| Shape::sphere(0.1).at(props::lattice(index, 3) * 0.1);
    let beads: Arc<[Shape]> = (0..24).map(bead).collect();
    let kinds = every_shape().map(|(_, shapes)| shapes);
    let rounds = [
        (
            &[beads][..],
            "A later addition disturbs the earlier bodies, or a compound is lost.",
        ),
        (
            &kinds,
            "A removed body leaves a shape behind, or an addition disturbs the others.",
        ),
    ];
    for (shapes, mistake) in rounds {
        let mut bodies = Vec::new();
        for (index, shapes) in (0..64).zip(shapes.iter().cycle()) {
            let body = props::body(shapes.clone()).at(props::cell(index, 8) * 1.2);
            lab.note(format!("This is body {}.", index + 1));
            bodies.extend(lab.add_if_room(body)?);
            if index % 32 == 31 {
                lab.fly(1)?;
            }
        }
        lab.note("");
        lab.fly(1)?;
        for body in &bodies {
            lab.expect_parabola(*body, lab.slack_curve())
                .because(mistake)?;
        }
        let odd_order = (0..64).filter_map(|index| bodies.get(index * 37 % 64));
        odd_order.copied().try_for_each(|body| lab.remove(body))?;
    }
    Ok(())
}

fn removed_bodies(subject: &Subject) -> Outcome {
    let Busy {
        mut lab, members, ..
    } = Busy::new(subject, false)?.run()?;
    for member in members.iter().rev() {
        lab.note(format!("It was {}.", member.what));
        lab.remove(member.body)?;
        let handle = lab.handle(member.body);
        for _ in 0..2 {
            let observed = "a state";
            lab.require(
                lab.peek(handle).is_none(),
                "no state for a removed body",
                observed,
            )
            .because("The state of a removed body is kept, as in a cache of sleeping bodies.")?;
            lab.fly(1)?;
        }
    }
    Ok(())
}

fn riders(subject: &Subject) -> Outcome {
    let Busy {
        mut lab, members, ..
    } = Busy::new(subject, false)?.run()?;
    let Some(rider) = members.iter().find(|it| it.carried_at.y != 0.0) else {
        return Ok(());
    };
    lab.note(format!("This is {}.", rider.what));
    lab.set_frames(Frames::OneStep);
    let (start, steps) = (lab.position(rider.body)?, lab.steps_in(0.2, 1));
    let mut reported = DVec3::ZERO;
    for _ in 0..steps {
        lab.frame()?;
        reported += lab.state(rider.body)?.linear_velocity / steps as f64;
    }
    let changed = (lab.position(rider.body)? - start) / (steps as f64 * lab.step);
    let near = Near::new(changed.with_z(0.0), 0.25 * rider.carried_at.length());
    lab.expect_vector(
        rider.body,
        "horizontal velocity",
        "m/s",
        reported.with_z(0.0),
        near,
    )
    .because("The velocity may be relative to the platform, or the rider be moved without one.")
}

fn accelerations(subject: &Subject) -> Outcome {
    let mut busy = Busy::new(subject, false)?;
    let mut visitor = None;
    for phase in 0..Busy::PHASES {
        let lab = &mut busy.lab;
        lab.set_frames(Frames::Steps(lab.steps_in(1.0 / 60.0, 2) as u32));
        lab.set_reading(phase != 1 || lab.step > 1e-3);
        visitor = match visitor {
            Some(body) => lab.remove(body).map(|()| None)?,
            None if phase == 0 => None,
            None => Some(lab.add(props::ball().at(SPOT + DVec3::Y * 9.0))?),
        };
        busy.run_phase(phase)?;
    }
    let Busy {
        mut lab, members, ..
    } = busy;
    for member in members {
        lab.note(format!("This is {}.", member.what));
        let pairs = lab.trace(member.body).windows(2);
        for pair in pairs.filter(|pair| pair[0].steps + 1 == pair[1].steps) {
            expect_difference(&lab, member.body, &pair[0].state, &pair[1].state).or_because(
                Some(
                    "The velocity before the step may be lost when a body sleeps or wakes, when \
                 another comes or goes, or at an update.",
                ),
            )?;
        }
    }
    Ok(())
}

fn removed_pads(subject: &Subject, kind: Kind) -> Outcome {
    let mut busy = Busy::new(subject, false)?;
    (0..2).try_for_each(|phase| busy.run_phase(phase))?;
    busy.expect_at_rest().blaming("SCENE-1")?;
    let mut pads = Vec::from_iter(busy.members.iter().filter_map(|it| it.pad));
    pads.dedup();
    pads.retain(|pad| busy.lab.kind_of(*pad) == kind.into());
    // Neither the order of addition nor its reverse.
    let first = pads.len().min(1);
    pads.rotate_left(first);
    for pad in pads {
        busy.lab.remove_scene(pad);
        // Free fall takes them 0.3 m.
        busy.lab.run_for(0.25)?;
        for member in busy.members.extract_if(.., |it| it.pad == Some(pad)) {
            let lab = &mut busy.lab;
            lab.note(format!("This is {}.", member.what));
            let fallen = Band::at_most(lab.handed_over(member.body).pose.position.z - 0.15);
            lab.expect(member.body, &Quantity::height(), fallen).because(
                "The removed body is still in the engine, or what lay on it is asleep and is not \
                 woken.",
            )?;
            lab.remove(member.body)?;
        }
        busy.expect_at_rest()
            .because("The removal of one scene body takes another with it.")?;
    }
    Ok(())
}
