//! SCENE-3 and SCENE-4: what an id stands for, and what a component does not.

use ubot_physics_api::{DVec3, Pose, SceneId, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, COMPONENT, Place, SPOT};
use crate::lab::{Band, Body, Kind, Lab, Quantity};

const BY_COMPONENT: &str =
    "Scene bodies seem to be keyed by their component. Only the id identifies one.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(id_in_both_lists());
    checks.extend(id_comes_back());
    checks.extend(opaque_ids());
    checks.extend(new_id());
    checks.extend(bound_twin());
    checks.push(kind_changes());
}

fn id_in_both_lists() -> [Check; 2] {
    let scene = "A body lies on a {kind} floor. One update has the floor's id in `removed` and in \
                 `added`. A later one removes it.";
    let name = "scene::removed_comes_before_added";
    Check::for_each_kind("SCENE-3", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let id = lab.add_scene(props::floor(kind));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        let floor = lab.remove_scene(id);
        lab.add_scene_as(id, floor);
        lab.run_for(lab.fall_time(0.3) + 0.3)?;
        lab.expect_resting_on(body, SPOT.z)
            .because("`added` seems to be handled before `removed`.")?;
        lab.remove_scene(id);
        lab.expect_to_fall(body)
            .because("A copy of the floor seems to be left in the engine.")
    })
}

fn id_comes_back() -> [Check; 2] {
    let scene = "A {kind} floor is removed, so that a body falls. Later it comes back under its \
                 old id, and a new body lands on it.";
    let name = "scene::id_comes_back_later";
    Check::for_each_kind("SCENE-3", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let id = lab.add_scene(props::floor(kind));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        let floor = lab.remove_scene(id);
        lab.expect_to_fall(body).blaming("SCENE-2")?;
        lab.remove(body)?;
        lab.add_scene_as(id, floor);
        lab.land_test_body()
            .map(drop)
            .because("A removed id seems to be ignored when it is added again.")
    })
}

fn opaque_ids() -> [Check; 2] {
    let scene = "Eight {kind} plates lie one below the other, with ids in no order that differ \
                 only in high or only in low bits. Each is removed in turn, and the body lands on \
                 the next.";
    let name = "scene::ids_are_opaque_64_bit_values";
    Check::for_each_kind("SCENE-3", name, scene, |subject, kind| {
        const SPACING: f64 = 0.16;
        let ids = [
            (1 << 32) + 5,
            5,
            u64::MAX,
            1 << 63,
            0,
            (1 << 53) + 1,
            1 << 53,
            u64::MAX - 1,
        ]
        .map(SceneId);
        let top = |level: usize| SPOT - DVec3::Z * SPACING * level as f64;
        let mut lab = Lab::for_contact(subject)?;
        let body = lab.add(lab.stable_test_body(SPOT + DVec3::Z * (lab.underside + 0.05))?)?;
        for levels in [[2, 0, 5, 7], [3, 6, 1, 4]] {
            for level in levels {
                let plate = props::slab(
                    kind,
                    DVec3::new(1.5, 1.2, 0.07),
                    Pose::from_position(top(level)),
                );
                lab.add_scene_as(ids[level], plate.with_material(props::GRIPPY));
            }
            lab.send_update()?;
        }
        for (level, id) in ids.into_iter().enumerate() {
            lab.note(format!(
                "The body should lie on the plate with the id {:#x}.",
                id.0
            ));
            lab.run_for(lab.fall_time(2.0 * SPACING) + 0.2)?;
            lab.expect(
                body,
                &Quantity::height(),
                lab.resting_on(top(level).z).widened(0.03, 0.03),
            )
            .because(
                "Ids may be cut to fewer bits, taken as ordered, or one of them be reserved.",
            )?;
            lab.remove_scene(id);
        }
        lab.expect_to_fall(body)
    })
}

fn new_id() -> [Check; 2] {
    let scene = "A body lies on a {kind} cube. One update removes it, and adds a smaller cube of \
                 the same component and pose under a new id.";
    let name = "scene::new_id_brings_its_own_shapes";
    Check::for_each_kind("SCENE-4", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let cube = |half: f64| {
            let cube = props::scenery(kind, Shape::cuboid(DVec3::splat(half)));
            cube.at(SPOT - DVec3::Z * 1.2).with_component(COMPONENT)
        };
        let old = lab.add_scene(cube(1.2));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        lab.remove_scene(old);
        lab.add_scene(cube(0.9));
        lab.run_for(lab.fall_time(0.4) + 0.5)?;
        lab.expect_resting_on(body, SPOT.z - 0.3)
            .because(BY_COMPONENT)
    })
}

fn kind_changes() -> Check {
    let scene = "A body lies on a static floor. The floor's component comes back as a kinematic \
                 body and rises 0.3 m, and then as a static body 0.2 m lower.";
    let name = "scene::new_id_brings_its_own_kind";
    Check::new("SCENE-4", name, scene, |subject| {
        let mut lab = Lab::for_contact(subject)?;
        let floor = |kind, rise: f64| {
            props::floor_at(kind, SPOT + DVec3::Z * rise).with_component(COMPONENT)
        };
        let fixed = lab.add_scene(floor(Kind::Static, 0.0));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        lab.remove_scene(fixed);
        let moving = lab.add_scene(floor(Kind::Kinematic, 0.0));
        lab.frame()?;
        lab.move_scene(moving, |pose, seconds| {
            Pose::from_position(pose.position + DVec3::Z * (0.4 * seconds).min(0.3))
        });
        lab.run_for(1.3)?;
        lab.expect_resting_on(body, SPOT.z + 0.3)
            .because(BY_COMPONENT)?;
        lab.remove_scene(moving);
        lab.add_scene(floor(Kind::Static, 0.1));
        lab.run_for(lab.fall_time(0.3) + 0.5)?;
        lab.expect_resting_on(body, SPOT.z + 0.1)
            .because(BY_COMPONENT)
    })
    .needing(&[
        Capability::StaticSceneGeometry,
        Capability::KinematicForeignBodies,
    ])
}

fn bound_twin() -> [Check; 2] {
    let scene = "A component is a {kind} body. It is bound in the same place, and the next update \
                 removes it from the scene. It lands on a floor, is unbound, and returns to the \
                 scene.";
    let name = "scene::binding_and_unbinding_disturb_nothing";
    Check::for_each_kind("SCENE-4", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        let place = SPOT + DVec3::Z * (lab.underside + 0.3);
        let mut desc = lab.stable_test_body(place)?.with_component(COMPONENT);
        if lab.probe.is_none() {
            desc.linear_velocity = DVec3::Z;
        }
        let plate = Shape::cuboid(DVec3::new(0.5, 0.4, 0.1));
        let twin = props::scenery(kind, plate)
            .at(place)
            .with_component(COMPONENT);
        let id = lab.add_scene(twin);
        // A solver is told of the scene only while it has a body.
        let earlier = lab.land_test_body_on(SPOT + DVec3::X * 2.5)?;
        lab.remove(earlier)?;

        let bound = match lab.offer(desc)? {
            Ok(bound) => bound,
            Err(error) => {
                return lab
                    .require(false, "the body is taken", format!("the error \"{error}\""))
                    .because(BY_COMPONENT);
            }
        };
        let twin = lab.remove_scene(id);
        lab.run_for(lab.fall_time(0.2))?;
        expect_undisturbed(&mut lab, bound)?;
        lab.run_for(lab.fall_time(0.2) + 0.5)?;
        lab.expect_resting_on(bound, SPOT.z).because(BY_COMPONENT)?;

        lab.remove(bound)?;
        lab.add_scene_as(id, twin);
        lab.note("The component has returned to the scene, and another body lands on it.");
        let top = place + DVec3::Z * 0.1;
        let next = lab.land_test_body_on(top)?;
        lab.expect_resting_on(next, top.z)
            .because("A component that was once an own body seems to be kept out of the scene.")
    })
}

/// The body has flown freely, and has neither been thrown nor held.
fn expect_undisturbed(lab: &mut Lab, body: Body) -> Outcome {
    const CAUSE: &str = "The own body seems to collide with the scene body of its own component, \
                         or to be stopped by its removal.";
    let start = lab.handed_over(body).pose.position;
    let aside = Quantity::new("horizontal distance from its start", "m", move |state| {
        (state.pose.position - start).truncate().length()
    });
    lab.expect(body, &aside, Band::at_most(0.01))
        .because(CAUSE)?;
    let due = lab.ballistic_position(body).z.max(SPOT.z + lab.underside);
    lab.expect(body, &Quantity::height(), Band::around(due, 0.1))
        .because(CAUSE)
}
