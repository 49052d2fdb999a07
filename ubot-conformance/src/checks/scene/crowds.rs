//! SCENE-1 with more than a few bodies: none is lost to a limit or taken for another.

use ubot_physics_api::{DVec3, Pose, Shape};

use crate::checks::Check;
use crate::contract::Because;
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Kind, Lab, Quantity};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(many_scene_bodies());
    checks.extend(many_own_bodies());
    checks.extend(shared_shapes());
}

fn many_scene_bodies() -> [Check; 2] {
    let scene = "One update adds many {kind} boxes: 2,100 if static, or else 300. A body lands on \
                 the first, the middle and the last.";
    let name = "scene::each_of_many_scene_bodies_collides";
    Check::for_each_kind("SCENE-1", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let count: u32 = if kind == Kind::Static { 2100 } else { 300 };
        let pads = [(0, -3.0), (count / 2, 0.0), (count - 1, 3.0)]
            .map(|(index, x)| (index, SPOT + DVec3::X * x));
        for index in 0..count {
            let spare = DVec3::new(
                f64::from(index % 20) * 0.4 - 4.0,
                f64::from(index / 20 % 15) * 0.4,
                -3.0 - f64::from(index / 300) * 0.4,
            );
            lab.add_scene(match pads.iter().find(|(pad, _)| *pad == index) {
                Some((_, top)) => {
                    props::slab(kind, DVec3::new(1.0, 0.9, 0.2), Pose::from_position(*top))
                }
                None => props::scenery(kind, Shape::cuboid(DVec3::splat(0.1))).at(spare),
            });
        }
        for (index, top) in pads {
            lab.note(format!("This is box {}.", index + 1));
            let body = lab.add_test_body(top + DVec3::Z * (lab.underside + 0.02))?;
            lab.frame()?;
            lab.run_without_updates(lab.fall_time(0.3))?;
            let is_silent = lab.reported().is_empty();
            let held = lab.expect(
                body,
                &Quantity::height(),
                lab.resting_on(top.z).widened(0.05, 0.05),
            );
            held.blaming(if is_silent { "SCENE-10" } else { "SCENE-1" })?;
            lab.remove(body)?;
        }
        Ok(())
    })
}

fn many_own_bodies() -> [Check; 2] {
    let scene = "196 balls are offered just above a {kind} floor. Each that is taken has to land.";
    let name = "scene::floor_stops_each_of_many_own_bodies";
    Check::for_each_kind("SCENE-1", name, scene, |subject, kind| {
        const RADIUS: f64 = 0.15;
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        for index in 0..196 {
            let place = SPOT + props::cell(index, 14) * 0.45 + DVec3::Z * (RADIUS + 0.01);
            lab.add_if_room(props::body(Shape::sphere(RADIUS)).at(place))?;
        }
        // Free fall would take them 20 cm.
        lab.run_for(0.2)?;
        let on_the_floor = lab.resting_on(SPOT.z).raised(RADIUS - lab.underside);
        for (index, ball) in lab.live_bodies().into_iter().enumerate() {
            lab.note(format!("This is ball {}.", index + 1));
            lab.expect(ball, &Quantity::height(), on_the_floor.widened(0.03, 0.03))
                .or_because(
                    (index > 0).then_some("The engine may have a fixed buffer of contacts."),
                )?;
        }
        Ok(())
    })
    .map(Check::with_plain_bodies)
}

fn shared_shapes() -> [Check; 2] {
    let scene = "Two {kind} bodies share one list of shapes. A body lands on the first, which is \
                 then removed, and another lands on the second.";
    let name = "scene::bodies_that_share_shapes_are_separate";
    Check::for_each_kind("SCENE-1", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let half_extents = DVec3::new(1.2, 1.1, 0.2);
        let pad = props::scenery(kind, Shape::cuboid(half_extents));
        let tops = [SPOT - DVec3::X * 2.0, SPOT + DVec3::new(2.0, 0.0, 0.3)];
        let ids = tops.map(|top| lab.add_scene(pad.clone().at(top - DVec3::Z * half_extents.z)));
        for (index, (id, top)) in ids.into_iter().zip(tops).enumerate() {
            let body = lab.land_test_body_on(top)?;
            lab.expect_resting_on(body, top.z)
                .or_because((index > 0).then_some(
                "A collider cached for shared shapes may keep the first body's pose, or be freed \
                 with it.",
            ))?;
            lab.remove(body)?;
            lab.remove_scene(id);
        }
        Ok(())
    })
}
