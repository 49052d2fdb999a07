//! SCENE-5, where a kinematic body appears: it sweeps neither to a teleport nor to its first pose.

use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::lifts::Lift;
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Body, Frames, Kind, Lab, Quantity};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([teleport(), teleport_away(), arrival()]);
}

/// The rider stays where it is for a few long frames.
fn expect_unmoved(lab: &mut Lab, rider: Body) -> Outcome {
    let (since, place) = (lab.time(), lab.position(rider)?);
    lab.run_for(0.2 + 3.0 * lab.frame_seconds())?;
    let shift = Quantity::distance_from("distance from its resting place", place);
    lab.expect_since(since, rider, &shift, Band::at_most(0.04))
}

fn teleport() -> Check {
    let scene = "A body rests on a floor. A kinematic slab is teleported from below it to above it \
                 and back, and then flush with the floor, which is removed.";
    let name = "scene::teleported_body_does_not_sweep";
    Check::new("SCENE-5", name, scene, |subject| {
        let Lift {
            mut lab,
            floor,
            rider,
        } = Lift::after_resting(subject, 0.0)?;
        let slab_at = |rise: f64| props::floor_at(Kind::Kinematic, SPOT + DVec3::Z * rise);
        let slab = lab.add_scene(slab_at(-1.0));
        lab.set_frames(Frames::ManySteps);
        lab.frame()?;
        for rise in [1.0 + 4.0 * lab.underside, -1.0, -0.2, 0.002] {
            lab.note(format!(
                "The slab's top was teleported to {rise} m above the floor's."
            ));
            lab.teleport_scene(slab, slab_at(rise).pose);
            expect_unmoved(&mut lab, rider)
                .because("A teleport seems to be taken as motion: `teleported` may be ignored.")?;
        }
        lab.note("A bar was teleported from one side of the body to the other, by a turn.");
        let arm = 2.0 * lab.clearance();
        let bar = Shape::cuboid(DVec3::new(arm, 0.2, 0.4)).at(DVec3::X * arm);
        let pivot = SPOT + DVec3::new(-arm, 0.0, 0.42);
        let [from, to] = [-1.2, 1.2].map(|yaw| Pose::new(pivot, DQuat::from_rotation_z(yaw)));
        let bar = lab.add_scene(props::scenery(Kind::Kinematic, bar).posed(from));
        lab.frame()?;
        lab.teleport_scene(bar, to);
        expect_unmoved(&mut lab, rider).because("`teleported` holds for the rotation too.")?;

        lab.note("The floor has been removed.");
        lab.remove_scene(floor);
        lab.run_for(lab.fall_time(0.3))?;
        lab.expect_resting_on(rider, SPOT.z)
            .because("The teleported body has not arrived.")
    })
}

fn teleport_away() -> Check {
    let scene = "A body rests for 5 s on the end of a kinematic plank. A teleport takes the plank \
                 from under it.";
    let name = "scene::body_falls_when_its_floor_is_teleported";
    Check::new("SCENE-5", name, scene, |subject| {
        let place = SPOT - DVec3::new(3.0, 0.0, 0.25);
        let turned = Pose::new(place, DQuat::from_rotation_z(1.6));
        let moved = Pose::from_position(place + DVec3::Y * 5.0);
        for (how, pose) in [("moves it", moved), ("only turns it", turned)] {
            let mut lab = Lab::for_contact(subject)?;
            lab.note(format!("The teleport {how}."));
            let plank = props::scenery(Kind::Kinematic, Shape::cuboid(DVec3::new(4.5, 0.9, 0.25)));
            let plank = lab.add_scene(plank.at(place).with_material(props::GRIPPY));
            let body = lab.land_test_body().blaming("SCENE-1")?;
            lab.run_for(5.0)?;
            lab.teleport_scene(plank, pose);
            lab.run_for(2.0 * lab.frame_seconds())?;
            lab.expect_to_fall(body)
                .because("The plank has not left, or what lay on it is asleep and is not woken.")?;
        }
        Ok(())
    })
}

fn arrival() -> Check {
    let scene = "A body rests on a floor. Kinematic slabs are added above it and flush with the \
                 floor: new ones, and one whose id was last seen below it.";
    let name = "scene::added_body_does_not_sweep";
    Check::new("SCENE-5", name, scene, |subject| {
        const CAUSE: &str =
            "An added body seems to come from the origin or from its id's last pose.";
        let Lift { mut lab, rider, .. } = Lift::after_resting(subject, 0.0)?;
        let slab_at = |rise: f64| props::floor_at(Kind::Kinematic, SPOT + DVec3::Z * rise);
        let above = 1.0 + 4.0 * lab.underside;
        let known = lab.add_scene(slab_at(-1.0));
        lab.set_frames(Frames::ManySteps);
        lab.frame()?;
        lab.add_scene(slab_at(above));
        lab.add_scene(slab_at(0.002));
        expect_unmoved(&mut lab, rider).because(CAUSE)?;
        let slab = lab.remove_scene(known);
        lab.frame()?;
        lab.add_scene_as(known, slab.posed(slab_at(above).pose));
        expect_unmoved(&mut lab, rider).because(CAUSE)?;
        lab.note("A slab was removed and added again in one update, on the body's other side.");
        for rise in [-1.0, above] {
            let slab = lab.remove_scene(known);
            lab.add_scene_as(known, slab.posed(slab_at(rise).pose));
            expect_unmoved(&mut lab, rider).because(CAUSE)?;
        }
        if lab.probe.is_some() {
            return Ok(());
        }
        lab.note("A slab below the body was bound, and has returned to the scene above it.");
        let id = lab.add_scene(slab_at(-1.0));
        lab.frame()?;
        let slab = lab.remove_scene(id);
        let bound = lab.add(
            props::ball()
                .posed(slab.pose)
                .with_component(slab.component),
        )?;
        lab.frame()?;
        lab.remove(bound)?;
        lab.add_scene_as(id, slab.posed(slab_at(above + 1.0).pose));
        expect_unmoved(&mut lab, rider).because(CAUSE)
    })
}
