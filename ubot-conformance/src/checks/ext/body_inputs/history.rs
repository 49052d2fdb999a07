//! INPUT-3: setting every state resets an episode.

use ubot_physics_api::ext::Wrench;
use ubot_physics_api::{BodyState, DVec3, Material, Shape};

use crate::checks::Check;
use crate::checks::ext::fixtures::{advance, contact_lab};
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, BALL_RADIUS, CRATE, Place, SPOT};
use crate::lab::{Band, Body, Kind, Lab, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    let own = Check::for_each_kind(
        "INPUT-3",
        "inputs::setting_every_state_erases_the_past",
        "Bodies that rest, slide and fall on a {kind} floor are set to their first states, after \
         different histories. Each run is compared with one that has no history.",
        erases_the_past,
    );
    checks.extend(own.map(Check::with_plain_bodies));
}

type History = fn(&mut Lab, &[Body]) -> Outcome;

const HISTORIES: [(&str, History); 3] = [
    ("moved for 0.4 s", |lab, _| lab.run_for(0.4)),
    ("fallen asleep", |lab, _| lab.rest_long()),
    (
        "been pressed down and sideways with 30 times their weight",
        |lab, bodies| {
            // Short, so that the bodies still touch where they will start again.
            let force = DVec3::new(1.0, 0.0, -30.0) * 2.0 * lab.world.gravity.length();
            bodies
                .iter()
                .try_for_each(|body| lab.set_wrench(*body, Wrench::new(force, DVec3::ZERO)))?;
            lab.run_for(0.1)?;
            bodies
                .iter()
                .try_for_each(|body| lab.set_wrench(*body, Wrench::ZERO))
        },
    ),
];

/// Runs one episode of 1 s after `history`. Returns the lab, its bodies and the episode's start.
fn episode(subject: &Subject, kind: Kind, history: History) -> Outcome<(Lab, Vec<Body>, f64)> {
    let mut lab = contact_lab(subject)?;
    let rough = Material::new(0.4, 0.0);
    lab.add_scene(props::floor(kind).with_material(rough));
    let sliding = props::body(Shape::cuboid(CRATE)).at(SPOT + DVec3::new(-2.5, -1.0, CRATE.z));
    let mut descs = vec![
        sliding.with_linear_velocity(DVec3::Y * 2.0),
        props::ball().at(SPOT + DVec3::new(2.5, 0.0, BALL_RADIUS + 0.2)),
    ];
    descs.extend(
        props::stacked_boxes()
            .into_iter()
            .take(1 + usize::from(lab.declared.contacts)),
    );
    let bodies = descs
        .into_iter()
        .map(|desc| lab.add(desc.with_material(rough)));
    let bodies: Vec<Body> = bodies.collect::<Outcome<_>>()?;
    lab.send_update()?;
    history(&mut lab, &bodies)?;
    for &body in &bodies {
        lab.set_body_state(body, &lab.handed_over(body))?;
    }
    let (start, steps) = (lab.time(), lab.steps_in(1.0, 1));
    advance(&mut lab, steps)?;
    Ok((lab, bodies, start))
}

fn erases_the_past(subject: &Subject, kind: Kind) -> Outcome {
    let (fresh, ..) = episode(subject, kind, |_, _| Ok(()))?;
    for (what, history) in HISTORIES {
        let (mut lab, bodies, start) = episode(subject, kind, history)?;
        lab.note(format!("Before, the bodies had {what}."));
        for body in bodies {
            let (first, again) = (fresh.trace(body), lab.trace(body));
            let pairs: Vec<(f64, [BodyState; 2])> =
                (first.iter().zip(&again[again.len() - first.len()..]))
                    .map(|(a, b)| {
                        (
                            b.steps as f64 * lab.step,
                            [a.state.clone(), b.state.clone()],
                        )
                    })
                    .collect();
            let distance = Quantity::reading(
                "distance from the run without history",
                "m",
                |[a, b]: &[BodyState; 2]| a.pose.position.distance(b.pose.position),
            );
            let series = distance.over(pairs.iter().map(|(time, pair)| (*time, pair)));
            lab.expect_series(start, &series, |_| Band::at_most(0.001)).because(
                "Warm-starting impulses, cached contacts or sleep timers outlive `set_body_state`.",
            )?;
        }
    }
    Ok(())
}
