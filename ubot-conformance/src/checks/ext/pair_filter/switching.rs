//! FILTER-1: a pair is switched off and on, and no other pair with it.

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{DVec3, Pose, SceneId, Shape};

use super::trapdoor::Trapdoor;
use crate::checks::Check;
use crate::checks::ext::fixtures::{
    OWN_COLLIDES, OWN_SUPPORTS, Placed, Role, advance, contact_lab, nothing_collides,
};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Body, Kind, Lab, Quantity};
use crate::subject::Subject;

const NO_EFFECT: &str = "The filter has no effect on this pair.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(pair_is_switched_off());
    let roles = |name: &str, scene, own, body| {
        Role::checks("FILTER-1", &format!("filter::{name}"), scene, own, body)
    };
    checks.extend(roles(
        "resting_pair_parts_in_the_next_step",
        "A body rests on a slab, which is {role}, and the pair is switched off.",
        OWN_SUPPORTS,
        resting_pair,
    ));
    checks.extend(roles(
        "last_call_wins",
        "A pair of a body and a slab, which is {role}, is switched off and on in several orders.",
        OWN_SUPPORTS,
        last_call_wins,
    ));
    let shapes = roles(
        "every_shape_passes_at_any_speed",
        "Bodies of every kind of shape are thrown at a wall of several shapes, which is {role}, with the pair off or on.",
        OWN_COLLIDES,
        every_shape,
    );
    let many = roles(
        "other_pairs_still_collide",
        "Balls are thrown at 30 or more {role} plates, and each has other pairs switched off.",
        OWN_COLLIDES,
        other_pairs,
    );
    checks.extend(shapes.into_iter().chain(many).map(Check::with_plain_bodies));
}

fn pair_is_switched_off() -> Check {
    let scene =
        "A body is sent at another, once with the pair left alone and once with it switched off.";
    Check::new(
        "FILTER-1",
        "filter::pair_is_switched_off",
        scene,
        |subject| {
            let lab = contact_lab(subject)?;
            let Some(kind) = lab.scene_kind() else {
                if lab.probe.is_some() || !lab.declared.contacts {
                    return nothing_collides();
                }
                let (ball, wall) = ([Shape::sphere(BALL_RADIUS)], [Shape::cuboid(WALL)]);
                return [true, false].into_iter().try_for_each(|collides| {
                    throw_at_wall(
                        contact_lab(subject)?,
                        Role::Own,
                        &ball,
                        &wall,
                        3.0,
                        collides,
                    )
                });
            };
            drop(lab);
            let mut control = Trapdoor::new(subject, Role::Scene(kind))?;
            let body = control.drop_body(0.0)?;
            control.settle()?;
            control
                .expect_held(body)
                .because("The pair does not collide even without a filter.")?;
            drop(control);

            let mut it = Trapdoor::new(subject, Role::Scene(kind))?;
            it.lab
                .note("It is dropped on a slab above a floor, with the slab switched off.");
            let body = it.drop_body(0.0)?;
            advance(&mut it.lab, 1)?;
            it.switch(body, false)?;
            it.settle()?;
            it.expect_through(body, NO_EFFECT)
        },
    )
    .witness_of(Capability::PairFilter)
}

fn resting_pair(subject: &Subject, role: Role) -> Outcome {
    for (is_asleep, is_reversed) in [(false, false), (true, false), (true, true)] {
        let mut it = Trapdoor::new(subject, role)?;
        let body = it.drop_body(0.0)?;
        let neighbour = it.lab.add_test_body_if_room(it.place(-0.9))?;
        let cause = if is_asleep {
            it.lab.note("It has rested long enough to sleep.");
            it.lab.rest_long()?;
            "Switching a pair off does not wake both of its bodies."
        } else {
            it.lab.note("It has just landed.");
            it.lab.run_for(it.lab.fall_time(0.06) + 0.15)?;
            "The filter is asked only when a contact begins. Drop the pair's present contact too."
        };
        it.expect_held(body)
            .because("The pair does not collide even without a filter.")?;
        match (is_reversed, it.door.body) {
            (true, Some(door)) => it
                .lab
                .set_pair_collides(door, it.lab.body_ref(body), false)?,
            (true, None) => continue,
            (false, _) => it.switch(body, false)?,
        }
        let before = it.lab.state(body)?.linear_velocity.z;
        advance(&mut it.lab, 1)?;
        // Judged now, and told later: a body that never falls has another cause.
        let gain = it.lab.world.gravity.z * it.lab.step;
        let at_once = it.lab.expect(
            body,
            &Quantity::velocity(2),
            Band::at_most(before + 0.7 * gain),
        );
        it.settle()?;
        it.expect_through(body, cause)?;
        if it.lab.probe.is_none() {
            at_once.because("The filter takes effect a step late. The engine may keep the old contact for one step.")?;
        }
        if let Some(neighbour) = neighbour {
            it.expect_held(neighbour)
                .because("The slab stops colliding with other bodies too.")?;
        }
    }
    Ok(())
}

fn last_call_wins(subject: &Subject, role: Role) -> Outcome {
    const COUNTED: &str = "The calls are counted or toggled. Each sets the pair's state.";
    const STAYS_OFF: &str = "A pair that is switched on again does not collide. If the bodies' bounds \
                             already overlap, the broad phase has to report the pair anew.";
    // The calls, whether a step comes after each, and the cause if the last one does not hold.
    let cases: [(&[bool], bool, &str); 7] = [
        (
            &[false],
            false,
            "A filter that is set before the body's first step is lost.",
        ),
        (&[false, true], false, STAYS_OFF),
        (&[false, true], true, STAYS_OFF),
        (
            &[true],
            false,
            "Switching on a pair that was never off switches it off.",
        ),
        (&[false, false], false, COUNTED),
        (&[false, false, true], false, COUNTED),
        (&[true, true, false], true, COUNTED),
    ];
    for (calls, steps_between, cause) in cases {
        let mut it = Trapdoor::new(subject, role)?;
        it.lab
            .note(format!("`collides` is set to {calls:?} in turn."));
        // It is near enough for the bounds to overlap while the pair is off.
        let body = it.lab.add_test_body(it.place(0.0) - DVec3::Z * 0.05)?;
        for &collides in calls {
            it.switch(body, collides)?;
            (0..u64::from(steps_between)).try_for_each(|_| advance(&mut it.lab, 1))?;
        }
        it.settle()?;
        match calls.last() {
            Some(true) => it.expect_held(body).because(cause),
            _ => it.expect_through(body, cause),
        }?;
    }

    let mut it = Trapdoor::new(subject, role)?;
    let Some(door) = it.door.body else {
        return Ok(());
    };
    it.lab
        .note("Each of two pairs is switched off in one order of its bodies, and on in the other.");
    let bodies = [it.drop_body(-1.0)?, it.drop_body(1.0)?];
    it.switch(bodies[0], false)?;
    it.lab
        .set_pair_collides(door, it.lab.body_ref(bodies[0]), true)?;
    it.lab
        .set_pair_collides(door, it.lab.body_ref(bodies[1]), false)?;
    it.switch(bodies[1], true)?;
    it.settle()?;
    let outcome = bodies.into_iter().try_for_each(|body| it.expect_held(body));
    outcome.because("(a, b) and (b, a) are stored as two pairs. They are one.")
}

const WALL: DVec3 = DVec3::new(0.2, 2.0, 3.0);

/// Expects a body that flew along +X at `speed` to have been slowed by a wall, or not at all.
fn expect_flight(lab: &mut Lab, body: Body, speed: f64, collides: bool) -> Outcome {
    let slack = lab.slack_curve()(lab.age(body));
    if collides {
        return lab.expect(body, &Quantity::velocity(0), Band::at_most(0.6 * speed));
    }
    lab.expect(
        body,
        &Quantity::velocity(0),
        Band::around(speed, slack * speed),
    )?;
    // Continuous collision detection may stop a body for a step and leave its velocity alone.
    let (start, travel) = (lab.handed_over(body).pose.position.x, speed * lab.age(body));
    lab.expect(
        body,
        &Quantity::position(0),
        Band::around(start + travel, slack * travel),
    )
}

fn throw_at_wall(
    mut lab: Lab,
    role: Role,
    shapes: &[Shape],
    wall: &[Shape],
    speed: f64,
    collides: bool,
) -> Outcome {
    let wall = role.add(&mut lab, wall, Pose::from_position(SPOT))?;
    role.send(&mut lab)?;
    let body = props::body(shapes).with_mass(0.5).at(SPOT - DVec3::X * 0.7);
    let body = lab.add(body.with_linear_velocity(DVec3::X * speed))?;
    if !collides {
        lab.set_pair_collides(body, wall.id, false)?;
    }
    let steps = lab.steps_in(1.1 / speed, 2);
    advance(&mut lab, steps)?;
    expect_flight(&mut lab, body, speed, collides)
}

fn every_shape(subject: &Subject, role: Role) -> Outcome {
    let ball = || Shape::sphere(BALL_RADIUS);
    let bodies = [
        ("a ball", vec![ball()]),
        ("a box", vec![Shape::cuboid(DVec3::splat(0.25))]),
        ("a capsule", vec![Shape::capsule(0.25, 0.3)]),
        (
            "a hull",
            vec![Shape::convex(props::corners(DVec3::splat(0.25)))],
        ),
        (
            "a compound",
            [-0.6, 0.0, 0.6].map(|y| ball().at(DVec3::Y * y)).into(),
        ),
    ];
    let layers = [0.1, -0.1, 0.0].map(|x| Shape::cuboid(WALL.with_x(0.1)).at(DVec3::X * x));
    let mut walls = vec![
        ("one box", vec![Shape::cuboid(WALL)]),
        ("three boxes", layers.into()),
    ];
    if role == Role::Scene(Kind::Static) {
        walls.push((
            "a mesh",
            vec![props::extrusion(&[(-0.2, -3.0), (-0.2, 3.0)], 2.0)],
        ));
    }
    let throw = |what: &str,
                 shapes: &[Shape],
                 wall_is: &str,
                 wall: &[Shape],
                 speed: f64,
                 collides: bool| {
        let mut lab = contact_lab(subject)?;
        let state = if collides { "left alone" } else { "off" };
        lab.note(format!(
            "The body is {what} at {speed} m/s, the wall is {wall_is}, and the pair is {state}."
        ));
        throw_at_wall(lab, role, shapes, wall, speed, collides)
    };
    for (wall_is, wall) in &walls {
        throw(bodies[0].0, &bodies[0].1, wall_is, wall, 3.0, true)
            .because("The pair does not collide even without a filter.")?;
        for (what, shapes) in &bodies {
            throw(what, shapes, wall_is, wall, 3.0, false).because(
                "The filter covers only some of the two bodies' shapes, or of their kinds.",
            )?;
        }
        for speed in [20.0, 45.0] {
            throw(
                "a small ball",
                &[Shape::sphere(0.05)],
                wall_is,
                wall,
                speed,
                false,
            )
            .because("Continuous collision detection does not ask the filter.")?;
        }
    }
    Ok(())
}

fn other_pairs(subject: &Subject, role: Role) -> Outcome {
    const SPEED: f64 = 3.0;
    let mut lab = contact_lab(subject)?;
    // More plates than a mask of 64 bits has groups, unless they count against the 64 own bodies.
    let count = if role == Role::Own { 30 } else { 70 };
    let place = |index: usize| SPOT + DVec3::Y * 1.5 * (index as f64 - 15.0);
    let plate = [Shape::cuboid(DVec3::new(0.2, 0.5, 2.0))];
    let mut plates = Vec::new();
    for index in 0..count {
        plates.push(match role {
            Role::Own => role.add(&mut lab, &plate, Pose::from_position(place(index)))?,
            // Half of the ids are numbers that handles have too, and half differ only in high bits.
            Role::Scene(kind) => {
                let id = SceneId((index as u64) << if index % 2 == 0 { 0 } else { 40 });
                let id =
                    lab.add_scene_as(id, props::scenery(kind, plate.as_slice()).at(place(index)));
                Placed {
                    id: id.into(),
                    body: None,
                }
            }
        });
    }
    role.send(&mut lab)?;
    let mut balls = Vec::new();
    for index in 0..30 {
        let ball = props::ball()
            .with_mass(0.5)
            .at(place(index) - DVec3::X * 0.7);
        let ball = lab.add(ball.with_linear_velocity(DVec3::X * SPEED))?;
        // A third each: only its own plate is off, all are, and all but its own are.
        let is_off = |other: usize| [other == index, true, other != index][index % 3];
        let off: Vec<BodyRef> = (0..count)
            .filter(|other| is_off(*other))
            .map(|other| plates[other].id)
            .collect();
        off.into_iter()
            .try_for_each(|plate| lab.set_pair_collides(ball, plate, false))?;
        balls.push((ball, !is_off(index)));
    }
    lab.run_for(0.3)?;
    for (index, (ball, collides)) in balls.into_iter().enumerate() {
        let (case, cause) = [
            (
                "only its own plate",
                "Only a limited number of pairs can be off, or a later call undoes an earlier one.",
            ),
            ("every plate", "A body keeps only its last few pairs."),
            (
                "every plate but its own",
                "Switching off some pairs switches off another. Collision groups or cut ids may be shared.",
            ),
        ][index % 3];
        lab.note(format!("Ball {index} has {case} switched off."));
        expect_flight(&mut lab, ball, SPEED, collides).because(cause)?;
    }
    Ok(())
}
