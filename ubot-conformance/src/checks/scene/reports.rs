//! SCENE-10: nothing vanishes silently.

use ubot_physics_api::{DVec3, Pose, SceneId, Shape};

use crate::checks::Check;
use crate::checks::shapes::{Landing, Specimen, hollow_for, specimens};
use crate::contract::Because;
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Kind, Lab};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(exact_or_reported());
    checks.extend(rest_of_the_update());
    checks.push(mesh_moves_or_is_reported());
}

fn exact_or_reported() -> [Check; 2] {
    let scene = "A body lands on a {kind} body of each kind of shape. That is either exact, or \
                 named in the solver's report.";
    let name = "scene::body_is_exact_or_reported";
    Check::for_each_kind("SCENE-10", name, scene, |subject, kind| {
        let hollow = hollow_for(&Lab::for_contact(subject)?);
        let mut all: Vec<_> = specimens::one_of_each_kind()
            .map(|(_, _, specimen)| specimen)
            .into();
        all.extend(specimens::mesh_hollows(hollow));
        all.extend(specimens::mesh_compounds(hollow));
        all.extend(specimens::exact_large_hulls(hollow));
        all.push(specimens::large_hull_beside_a_sphere());
        let ground = Shape::cuboid(DVec3::new(100.0, 100.0, 0.5));
        all.push(Specimen::new(
            "a box 200 m wide",
            ground,
            DVec3::Z * 0.5,
            DVec3::Z,
        ));
        if kind == Kind::Static {
            let place = DVec3::new(0.3, 0.1, 0.0);
            all.push(Specimen::new(
                "a mesh of 10,368 triangles",
                props::grid(72, 0.5),
                place,
                DVec3::Z,
            ));
        }
        for specimen in all {
            let mut landing = Landing::run(subject, kind, &specimen)?;
            if !landing.is_reported() {
                landing.judge(subject, &specimen).because(
                    "The shape is left out or approximated, and the report does not say so: call \
                     the report's `skip` or `approximate`.",
                )?;
            }
        }
        Ok(())
    })
}

/// Puts bodies that an engine may not support into the next update, far below the floor.
fn add_awkward_bodies(lab: &mut Lab, kind: Kind, height: f64) -> [SceneId; 3] {
    let shapes = [
        Shape::convex(props::globe(400, 0.5)),
        props::grid(12, 0.05),
        Shape::capsule(0.001, 0.5),
    ];
    shapes.map(|shape| lab.add_scene(props::scenery(kind, shape).at(SPOT.with_z(height))))
}

fn rest_of_the_update() -> [Check; 2] {
    let scene = "One update adds {kind} bodies that an engine may not support, and after them a \
                 floor. Later more of them are added, and all are removed. The floor has to hold a \
                 body all along.";
    let name = "scene::unsupported_body_does_not_fail_the_update";
    Check::for_each_kind("SCENE-10", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let [first, copies] = [-3.0, -5.0].map(|z| add_awkward_bodies(&mut lab, kind, z));
        let floor = lab.add_scene(props::floor(kind));
        let body = lab
            .land_test_body()
            .blaming_only_this_rule()
            .because("One unsupported body seems to end the update, or to fail it.")?;
        let later = add_awkward_bodies(&mut lab, kind, -7.0);
        lab.frame().blaming_only_this_rule()?;
        let awkward = [first, copies, later].concat();
        for note in lab.reported() {
            let observed = format!("the id {} with the reason {:?}", note.id.0, note.reason);
            let is_known = note.id == floor || awkward.contains(&note.id);
            let expected = "each entry of the report has a scene body's id and a reason";
            lab.require(
                is_known && !note.reason.trim().is_empty(),
                expected,
                observed,
            )?;
        }
        for (id, copy) in first.iter().cycle().zip(&awkward) {
            let observed = format!(
                "id {} is named, but not id {} of the same shape",
                id.0, copy.0
            );
            let is_alike = lab.is_reported(*copy) || !lab.is_reported(*id);
            lab.require(is_alike, "every such body is named", observed)
                .because(
                    "The report names only the first body of a kind that the solver leaves out.",
                )?;
        }
        for id in awkward {
            lab.remove_scene(id);
        }
        lab.run_for(lab.fall_time(0.2))?;
        lab.expect_resting_on(body, SPOT.z)
    })
}

fn mesh_moves_or_is_reported() -> Check {
    let scene = "A body lands on a kinematic mesh, which then sinks 0.3 m. Unless the solver's \
                 report names the mesh, the body has to follow it.";
    let name = "scene::mesh_follows_its_poses_or_is_reported";
    Check::new("SCENE-10", name, scene, |subject| {
        let mut lab = Lab::for_contact(subject)?;
        let floor = props::scenery(Kind::Kinematic, props::grid(1, 8.0));
        let floor = lab.add_scene(floor.at(SPOT + DVec3::X * 2.0));
        let body = lab.land_test_body_on(SPOT)?;
        lab.move_scene(floor, |pose, seconds| {
            Pose::from_position(pose.position - DVec3::Z * (0.6 * seconds).min(0.3))
        });
        lab.run_for(lab.fall_time(0.3) + 1.0)?;
        if lab.is_reported(floor) {
            return Ok(());
        }
        lab.expect_resting_on(body, SPOT.z - 0.3)
            .because("The mesh is left out or taken as static, and the report does not say so.")
    })
    .needing(&[Kind::Kinematic.capability()])
}
