//! SCENE-2: a removed body is gone, and what lay on it falls.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{DQuat, DVec3, Pose, SceneId, Shape};

use super::presence::bystander;
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Kind, Lab, Quantity, only_when};
use crate::subject::Subject;

const STILL_THERE: &str =
    "The removed body is still in the engine, or what lay on it is asleep and is not woken.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(removed_support());
    checks.extend(removed_under_a_stack());
    checks.extend(removed_whole());
    checks.extend(replaced_support());
    checks.push(moved_support());
}

fn removed_support() -> [Check; 2] {
    let scene = "A body lies on a {kind} floor for up to 30 s. Then the floor is removed.";
    let name = "scene::removed_floor_stops_supporting";
    Check::for_each_kind("SCENE-2", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let floor = lab.add_scene(props::floor(kind));
        lab.add_scene(bystander(kind));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        lab.rest_long()?;
        lab.expect_resting_on(body, SPOT.z).blaming("SCENE-1")?;
        lab.remove_scene(floor);
        lab.expect_to_fall(body).because(STILL_THERE)
    })
}

fn removed_under_a_stack() -> [Check; 2] {
    let scene = "One box lies on another, on a {kind} floor, for up to 30 s. Then the floor is \
                 removed, and the upper box has to fall too.";
    let name = "scene::stack_falls_when_its_floor_is_removed";
    Check::for_each_kind("SCENE-2", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let floor = lab.add_scene(props::floor(kind));
        let [lower, upper] = props::stacked_boxes();
        lab.add(lower)?;
        let upper = lab.add(upper)?;
        lab.rest_long()?;
        let held = Band::around(lab.handed_over(upper).pose.position.z, 0.1);
        lab.expect(upper, &Quantity::height(), held)
            .blaming("SHAPE-8")?;
        lab.remove_scene(floor);
        lab.expect_to_fall(upper).because(STILL_THERE)
    })
    .map(|check| check.with_plain_bodies().needing(&[Capability::Contacts]))
}

fn removed_whole() -> [Check; 2] {
    let scene = "A body lands on a {kind} body of several shapes, one below the other. That is \
                 removed, and a new body has to fall past them all.";
    let name = "scene::removed_body_leaves_no_shape_behind";
    Check::for_each_kind("SCENE-2", name, scene, |subject, kind| {
        fall_past(subject, kind, |_| {})?;
        only_when(
            fall_past(subject, kind, <[_]>::reverse),
            "the removed ids are in falling order",
            "`removed` is searched as if it were sorted, or indices shift as it is worked off.",
        )
    })
}

fn fall_past(subject: &Subject, kind: Kind, order: fn(&mut [SceneId])) -> Outcome {
    let mut lab = Lab::for_contact(subject)?;
    let plate = DVec3::new(1.5, 1.2, 0.1);
    let lowered = |depth: f64| {
        props::corners(plate)
            .into_iter()
            .map(|it| it - DVec3::Z * depth)
            .collect::<Vec<_>>()
    };
    let mut shapes = vec![
        Shape::cuboid(plate).at(DVec3::NEG_Z * 0.1),
        Shape::convex(lowered(0.3)),
    ];
    shapes.push(Shape::cuboid(plate).at(DVec3::NEG_Z * 0.5));
    let mut ids = vec![lab.add_scene(props::scenery(kind, shapes).at(SPOT))];
    let lying = Shape::capsule(0.5, 1.0).turned(DQuat::from_rotation_x(FRAC_PI_2));
    for round in [Shape::sphere(0.5), lying] {
        ids.push(lab.add_scene(props::scenery(kind, round).at(SPOT - DVec3::Z * 0.9)));
    }
    if kind == Kind::Static {
        let mesh = props::scenery(kind, props::grid(1, 3.0));
        // A body that shares the mesh stays, and must not keep the removed one alive.
        lab.add_scene(mesh.clone().at(SPOT + DVec3::Y * 20.0));
        ids.push(lab.add_scene(mesh.at(SPOT - DVec3::Z * 0.6)));
    }
    let first = lab.land_test_body().blaming("SHAPE-6")?;
    lab.remove(first)?;
    order(&mut ids);
    for id in ids {
        lab.remove_scene(id);
    }
    let second = lab.add_test_body(SPOT + DVec3::Z * (lab.underside + 0.05))?;
    lab.run_for(0.02)?;
    lab.expect_to_fall(second)
        .because("A shape of the removed body is still in the engine.")
}

fn replaced_support() -> [Check; 2] {
    let scene = "A body lies on a {kind} floor for 5 s. One update removes the floor and adds \
                 another 0.4 m lower.";
    let name = "scene::body_follows_a_replaced_floor_down";
    Check::for_each_kind("SCENE-2", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let floor = lab.add_scene(props::floor(kind));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        lab.run_for(5.0)?;
        lab.remove_scene(floor);
        lab.add_scene(props::floor_at(kind, SPOT - DVec3::Z * 0.4));
        lab.run_for(lab.fall_time(0.5) + 0.5)?;
        lab.expect_resting_on(body, SPOT.z - 0.4)
            .because(STILL_THERE)
    })
}

fn moved_support() -> Check {
    let scene = "A kinematic floor moves 12 m, or is teleported as far. A body lands on it, and \
                 lies there for 5 s. Then the floor is removed.";
    let name = "scene::body_falls_off_a_floor_that_has_moved";
    Check::new("SCENE-2", name, scene, |subject| {
        [false, true].into_iter().try_for_each(|is_teleported| {
            let mut lab = Lab::for_contact(subject)?;
            let (goal, way) = (props::floor(Kind::Kinematic), DVec3::NEG_Y * 12.0);
            let place = goal.pose.position;
            let floor = lab.add_scene(goal.at(place - way));
            // A solver is told of the scene only while it has a body.
            let earlier = lab.add_test_body(SPOT + DVec3::X * (4.0 + 2.0 * lab.clearance()))?;
            lab.frame()?;
            lab.move_scene(floor, move |start, seconds| {
                Pose::from_position(start.position + way * (seconds / 1.5).min(1.0))
            });
            if is_teleported {
                lab.teleport_scene(floor, Pose::from_position(place));
            }
            lab.run_for(1.7)?;
            lab.remove(earlier)?;
            let body = lab.land_test_body().blaming("SCENE-5")?;
            lab.run_for(5.0)?;
            lab.remove_scene(floor);
            lab.expect_to_fall(body).because(
                "A removal may wake only what is near the pose at which the body was added, or \
                 what lay on a kinematic body is not woken at all.",
            )
        })
    })
    .needing(&[Kind::Kinematic.capability()])
}
