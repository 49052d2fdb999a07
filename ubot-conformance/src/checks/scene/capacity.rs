//! SCENE-1, SCENE-2, SCENE-5 and SCENE-10 for large numbers of contacts, scene bodies and steps.

use std::cell::Cell;

use ubot_physics_api::{BodyDesc, DVec3, Pose, SceneId, Shape};

use super::lifts::{LIFT_SPEED, Lift};
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, GRIPPY, Place, SPOT, gliding};
use crate::lab::{Band, Body, Kind, Lab, Quantity, Sweep, tolerance};
use crate::subject::Subject;

/// The half extent of a thrown cube, in metres.
const HALF: f64 = 0.2;

/// A cube is thrown down at this speed, in m/s, so that a few steps show whether it is stopped.
const SPEED: f64 = 1.5;

pub(super) fn list(checks: &mut Vec<Check>) {
    let for_each_kind = [
        Check::for_each_kind(
            "SCENE-1",
            "scene::floor_stops_any_number_of_bodies",
            "Cubes are thrown down at a {kind} floor that they touch: up to 11,000 if it is \
             static, or else 2,800. Each that is taken has to be stopped.",
            many_contacts,
        ),
        Check::for_each_kind(
            "SCENE-2",
            "scene::removal_wakes_any_number_of_bodies",
            "Up to 300 cubes lie all over a {kind} floor of 40 m for 3 s. One update removes up to \
             300 other bodies, and then the floor. Each cube has to fall.",
            many_sleepers,
        ),
        Check::for_each_kind(
            "SCENE-2",
            "scene::body_falls_after_any_rest",
            "A body lies on a {kind} floor for up to 20,000 steps. Then the floor is removed.",
            long_rests,
        ),
        Check::for_each_kind(
            "SCENE-10",
            "scene::any_number_of_scene_bodies_collides_or_is_reported",
            "One update adds {kind} boxes: up to 66,000 if static, or else 4,200. Unless the \
             report names the last, it has to stop a cube. Then one update removes them all.",
            many_scene_bodies,
        ),
    ];
    let moving = Check::new(
        "SCENE-5",
        "scene::any_number_of_kinematic_bodies_moves",
        "A body rests on the last of up to 1,100 kinematic bodies. All of them rise at 0.5 m/s.",
        many_moving_bodies,
    );
    let all = for_each_kind.into_iter().flatten().chain([moving]);
    checks.extend(all.map(Check::with_plain_bodies));
    checks.push(Check::new(
        "SCENE-5",
        "scene::lift_wakes_a_body_after_any_rest",
        "A body rests on a kinematic floor for up to 20,000 steps. Then the floor rises at 0.5 \
         m/s.",
        lift_after_long_rests,
    ));
}

/// A cube that touches a level surface at `point`, and moves into it at [`SPEED`].
pub(super) fn thrown_cube(point: DVec3) -> BodyDesc {
    props::body(Shape::cuboid(DVec3::splat(HALF)))
        .at(point + DVec3::Z * HALF)
        .with_linear_velocity(DVec3::NEG_Z * SPEED)
}

/// Runs for 0.1 s, in which a [`thrown_cube`] that nothing stops would sink 0.2 m.
pub(super) fn expect_stopped(lab: &mut Lab, cubes: &[Body]) -> Outcome {
    (0..lab.steps_in(0.1, 1)).try_for_each(|_| lab.step())?;
    let depth = tolerance::RESTS_DEEP + SPEED * lab.step;
    for (index, &cube) in cubes.iter().enumerate() {
        let held = Band::at_least(lab.handed_over(cube).pose.position.z - depth);
        if !held.holds(lab.position(cube)?.z) {
            lab.note(format!("This is cube {}.", index + 1));
            lab.expect(cube, &Quantity::height(), held)?;
        }
    }
    Ok(())
}

/// Adds small boxes on a lattice well below [`SPOT`].
fn add_spare_boxes(lab: &mut Lab, kind: Kind, count: u32) -> Vec<SceneId> {
    let spare = props::scenery(kind, Shape::cuboid(DVec3::splat(0.1)));
    let side = props::lattice_side(count);
    let middle = SPOT - DVec3::Z * (4.0 + 0.25 * f64::from(side));
    let add = |index| lab.add_scene(spare.clone().at(middle + props::lattice(index, side) * 0.5));
    (0..count).map(add).collect()
}

/// The `index`th of `count` places in a square around [`SPOT`].
fn place(index: u32, count: u32, spacing: f64) -> DVec3 {
    SPOT + props::cell(index, (count - 1).isqrt() + 1) * spacing
}

fn many_contacts(subject: &Subject, kind: Kind) -> Outcome {
    let mistake = "The engine has a fixed buffer of contacts or pairs, and drops the rest. Enlarge \
                   it, or refuse bodies that could overflow it.";
    let counts = [144, 600, 2_800, 11_000];
    let counts = &counts[..if kind == Kind::Static { 4 } else { 3 }];
    let is_full = Cell::new(false);
    let sweep = Sweep::of_count("the number of cubes", 4).up_to(counts, mistake);
    sweep.run_counts(|count| {
        if is_full.get() {
            return Ok(());
        }
        let mut lab = Lab::for_contact(subject)?;
        let half_width = 1.0 + 0.4 * f64::from(count).sqrt();
        let floor = DVec3::new(half_width, half_width, 0.5);
        lab.add_scene(props::slab(kind, floor, Pose::from_position(SPOT)));
        let cube = thrown_cube(DVec3::ZERO);
        let cubes = lab.add_until_refused(count, |index| {
            cube.clone().at(place(index, count, 0.7) + DVec3::Z * HALF)
        })?;
        lab.send_update()?;
        expect_stopped(&mut lab, &cubes)?;
        is_full.set(cubes.len() < count as usize);
        Ok(())
    })
}

fn many_scene_bodies(subject: &Subject, kind: Kind) -> Outcome {
    let mistake = "The engine has a fixed capacity for bodies, and those beyond it vanish. Enlarge \
                   it, or call the report's `skip` for each of them.";
    let counts = [1_100, 4_200, 17_000, 66_000];
    let counts = &counts[..if kind == Kind::Static { 4 } else { 2 }];
    let is_full = Cell::new(false);
    let sweep = Sweep::of_count("the number of scene bodies", 2).up_to(counts, mistake);
    sweep.run_counts(|count| {
        if is_full.get() {
            return Ok(());
        }
        let mut lab = Lab::for_contact(subject)?;
        let cube = lab.add(thrown_cube(SPOT))?;
        add_spare_boxes(&mut lab, kind, count - 1);
        let floor = lab.add_scene(props::floor(kind));
        lab.send_update()?;
        let outcome = expect_stopped(&mut lab, &[cube]);
        is_full.set(outcome.is_err() && lab.is_reported(floor));
        if is_full.get() {
            return Ok(());
        }
        outcome?;
        lab.note("One update has removed them all.");
        lab.clear_scene();
        lab.send_update()?;
        lab.expect_to_fall(cube).blaming("SCENE-2")
    })
}

fn many_sleepers(subject: &Subject, kind: Kind) -> Outcome {
    let mistake = "Only some bodies of an update may be removed, or only some of those that lay on \
                   one be woken: the first few, or those near its origin.";
    let sweep = Sweep::of_count("the number of cubes and of removed bodies", 1);
    sweep.up_to(&[300], mistake).run_counts(|count| {
        let mut lab = Lab::for_contact(subject)?;
        add_spare_boxes(&mut lab, kind, count - 1);
        let floor = props::slab(kind, DVec3::new(20.0, 20.0, 0.5), Pose::from_position(SPOT));
        lab.add_scene(floor.with_material(GRIPPY));
        let cube = props::body(Shape::cuboid(DVec3::splat(HALF))).with_material(GRIPPY);
        let cubes = lab.add_until_refused(count, |index| {
            cube.clone().at(place(index, count, 2.2) + DVec3::Z * HALF)
        })?;
        lab.send_update()?;
        (0..lab.steps_in(3.0, 1)).try_for_each(|_| lab.step())?;
        let held = Band::around(SPOT.z + HALF, 0.1);
        lab.expect(cubes[0], &Quantity::height(), held)
            .blaming("SCENE-1")?;
        lab.clear_scene();
        lab.send_update()?;
        // Free fall takes them 0.3 m.
        (0..lab.steps_in(0.25, 1)).try_for_each(|_| lab.step())?;
        cubes.into_iter().enumerate().try_for_each(|(index, cube)| {
            lab.note(format!("This is cube {}.", index + 1));
            lab.expect(
                cube,
                &Quantity::height(),
                Band::at_most(SPOT.z + HALF - 0.15),
            )
        })
    })
}

fn many_moving_bodies(subject: &Subject) -> Outcome {
    let mistake = "Only so many poses of an update may be applied, or an index of one overflow.";
    let sweep = Sweep::of_count("the number of kinematic bodies", 2).up_to(&[300, 1_100], mistake);
    sweep.run_counts(|count| {
        let mut lab = Lab::for_contact(subject)?;
        let mut ids = add_spare_boxes(&mut lab, Kind::Kinematic, count - 1);
        let floor = lab.add_scene(props::floor(Kind::Kinematic));
        let rider = lab.add(lab.stable_test_body(SPOT + DVec3::Z * lab.underside)?)?;
        lab.send_update()?;
        if lab.is_reported(floor) && count > 300 {
            return Ok(());
        }
        ids.push(floor);
        for id in ids {
            lab.move_scene(id, gliding(DVec3::Z * LIFT_SPEED));
        }
        // The floor's pose comes last in every update, and not in every other as is usual.
        while lab.time() < 0.4 {
            lab.frame_with(|lab| {
                let mut update = lab.take_update();
                update.kinematic_poses.sort_by_key(|pose| pose.id);
                lab.send(&update)
            })?;
        }
        let risen = Band::at_least(SPOT.z + lab.underside + 0.4 * LIFT_SPEED * lab.time());
        let outcome = lab.expect(rider, &Quantity::height(), risen);
        match lab.reported().is_empty() || lab.is_reported(floor) {
            true => outcome,
            false => (outcome
                .because("The report names only some of the bodies that are skipped."))
            .blaming("SCENE-10"),
        }
    })
}

fn long_rests(subject: &Subject, kind: Kind) -> Outcome {
    Sweep::of_rests().run_counts(|steps| {
        let mut lab = Lab::for_contact(subject)?;
        let floor = lab.add_scene(props::floor(kind));
        let body = lab.land_test_body().blaming("SCENE-1")?;
        (0..steps).try_for_each(|_| lab.step())?;
        lab.expect_resting_on(body, SPOT.z).blaming("SCENE-1")?;
        lab.remove_scene(floor);
        lab.expect_to_fall(body)
    })
}

fn lift_after_long_rests(subject: &Subject) -> Outcome {
    Sweep::of_rests().run_counts(|steps| {
        let Lift {
            mut lab,
            floor,
            rider,
        } = Lift::after_resting(subject, 0.0)?;
        (0..steps).try_for_each(|_| lab.step())?;
        lab.frame()?;
        let before = lab.position(rider)?.z;
        lab.move_scene(floor, gliding(DVec3::Z * LIFT_SPEED));
        lab.run_for(1.0)?;
        let risen = Band::around(before + LIFT_SPEED, 0.3 * LIFT_SPEED);
        lab.expect(rider, &Quantity::height(), risen)
    })
}
