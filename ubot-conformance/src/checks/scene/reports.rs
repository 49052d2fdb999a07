//! SCENE-10: nothing vanishes silently.

use ubot_physics_api::Shape;

use crate::checks::Check;
use crate::checks::shapes::{Landing, specimens};
use crate::lab::Lab;
use crate::lab::props::{self, Place, SPOT};
use crate::outcome::Because;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(exact_or_reported());
    checks.extend(rest_of_the_update());
}

fn exact_or_reported() -> [Check; 2] {
    let scene = "A body lands on a {kind} body of each kind of shape. That is either exact, or named \
                 in the solver's report.";
    Check::for_each_kind(
        "SCENE-10",
        "scene::body_is_exact_or_reported",
        scene,
        |subject, kind| {
            let hollow = (12.0 * Lab::for_contact(subject)?.underside).max(3.0);
            let mut all: Vec<_> = specimens::one_of_each_kind()
                .map(|(_, _, specimen)| specimen)
                .into();
            all.extend(specimens::mesh_hollows(hollow));
            all.extend(specimens::exact_large_hulls(hollow));
            for specimen in all {
                let mut landing = Landing::run(subject, kind, &specimen)?;
                if landing.lab.reported().is_empty() {
                    landing.judge(&specimen).because(
                    "The shape is left out or approximated, and the report does not say so: call \
                     `SceneReport::skip` or `SceneReport::approximate`.",
                )?;
                }
            }
            Ok(())
        },
    )
}

fn rest_of_the_update() -> [Check; 2] {
    let scene = "One update adds {kind} bodies that an engine may not support, and after them a floor. \
                 Later they are removed. The floor has to hold a body all along.";
    Check::for_each_kind(
        "SCENE-10",
        "scene::unsupported_body_does_not_fail_the_update",
        scene,
        |subject, kind| {
            let mut lab = Lab::for_contact(subject)?;
            let awkward = [
                Shape::convex(props::globe(400, 0.5)),
                props::grid(12, 0.05),
                Shape::capsule(0.001, 0.5),
            ];
            let ids = awkward
                .map(|shape| lab.add_scene(props::scenery(kind, shape).at(SPOT.with_z(-3.0))));
            let floor = lab.add_scene(props::floor(kind));
            let body = lab
                .land_test_body()
                .blaming_only_this_rule()
                .because("One unsupported body seems to end the update, or to fail it.")?;
            for note in lab.reported() {
                let observed = format!("the id {} with the reason {:?}", note.id.0, note.reason);
                let is_known = note.id == floor || ids.contains(&note.id);
                let expected = "each entry of the report has a scene body's id and a reason";
                lab.require(
                    is_known && !note.reason.trim().is_empty(),
                    expected,
                    observed,
                )?;
            }
            for id in ids {
                lab.remove_scene(id);
            }
            lab.run_for(lab.fall_time(0.2))?;
            lab.expect_resting_on(body, SPOT.z)
        },
    )
}
