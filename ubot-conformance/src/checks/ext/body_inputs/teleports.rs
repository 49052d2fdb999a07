//! INPUT-2 among other bodies: no sweep, no stale contacts, and waking.

use ubot_physics_api::{BodyState, DVec3, Pose, Shape};

use crate::checks::Check;
use crate::checks::ext::fixtures::{
    OWN_COLLIDES, OWN_SUPPORTS, Role, Support, advance, at_rest, contact_lab, land_on_the_spot,
};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Kind, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    let no_sweep = Role::checks(
        "INPUT-2",
        "inputs::set_state_touches_nothing_on_the_way",
        "A ball is set from one side of a wall to the other. The wall is {role}.",
        OWN_COLLIDES,
        touches_nothing,
    );
    checks.extend(no_sweep.map(Check::with_plain_bodies));
    checks.extend(Role::checks(
        "INPUT-2",
        "inputs::set_state_wakes_the_body",
        "A body sleeps on a slab, which is {role}, and is set to a place above it. It has to fall \
         and land again.",
        OWN_SUPPORTS,
        wakes_the_body,
    ));
    let load_falls = Check::for_each_kind(
        "INPUT-2",
        "inputs::what_rested_on_a_moved_body_falls",
        "Two stacked boxes rest on a {kind} floor, and the lower one is set to another place.",
        load_falls,
    );
    checks.extend(load_falls.map(|it| it.with_plain_bodies().needing(&[Capability::Contacts])));
}

fn touches_nothing(subject: &Subject, role: Role) -> Outcome {
    const CAUSE: &str = "The body sweeps to its new pose. It may be moved by a velocity or as a \
                         kinematic target, or CCD may still start from its old pose.";
    for reach in [0.5, 5.0] {
        let mut lab = contact_lab(subject)?;
        lab.note(format!("The ball moves by {} m.", 2.0 * reach));
        let wall = [Shape::cuboid(DVec3::new(0.1, 2.0, 3.0))];
        let wall = role.add(&mut lab, &wall, Pose::from_position(SPOT))?;
        let ball = lab.add(props::ball().at(SPOT - DVec3::X * reach))?;
        advance(&mut lab, 2)?;
        // It goes on quickly, so that an engine's CCD is active in the next step.
        let (place, speed) = (SPOT + DVec3::X * reach, 20.0);
        let state = BodyState::new(Pose::from_position(place), DVec3::X * speed, DVec3::ZERO);
        lab.set_body_state(ball, &state)?;
        let since = lab.time();
        advance(&mut lab, 3)?;
        let path = |time: f64| {
            Band::around(
                place.x + speed * (time - since),
                0.01 + 0.1 * speed * (time - since),
            )
        };
        lab.expect_curve(since + lab.step / 2.0, ball, &Quantity::position(0), path)
            .because(CAUSE)?;
        if let Some(wall) = wall.body {
            lab.expect(wall, &Quantity::velocity(0), Band::around(0.0, 0.01))
                .because(CAUSE)?;
        }
    }
    Ok(())
}

fn wakes_the_body(subject: &Subject, role: Role) -> Outcome {
    let mut lab = contact_lab(subject)?;
    let support = Support::level(&mut lab, role)?;
    // A second slab, which the body has never been near.
    let far = SPOT + DVec3::new(0.0, 12.0 * lab.clearance(), 0.0);
    let other = Support::add(
        &mut lab,
        role,
        Pose::from_position(far),
        props::SLIPPERY,
        8.0,
    )?;
    let body = land_on_the_spot(&mut lab)?;
    for (support, note) in [
        (support, "It is the slab that it slept on."),
        (other, "It is another slab, far away."),
    ] {
        lab.rest_long()?;
        lab.note(note);
        let top = support.top(&mut lab)?.position;
        let start = top + DVec3::Z * (lab.underside + 0.5);
        lab.set_body_state(body, &at_rest(Pose::from_position(start)))?;
        advance(&mut lab, 1)?;
        let fall = lab.drive_speed().unwrap_or(0.0) * lab.step;
        lab.expect(
            body,
            &Quantity::height(),
            Band::around(start.z, 0.05 + fall),
        )
        .because("The state of a sleeping body is not set, or a cached one is reported.")?;
        lab.run_for(lab.fall_time(0.5) + 0.7)?;
        lab.expect(body, &Quantity::height(), Band::at_most(start.z - 0.3))
            .because(
                "Setting the state does not wake the body, or its old contacts still hold it.",
            )?;
        lab.expect_resting_on(body, top.z)
            .because("The body's colliders or its broad-phase bounds stay at the old pose.")?;
    }
    if lab.probe.is_some() {
        return Ok(());
    }
    lab.rest_long()?;
    lab.note("At last only its velocity is set, to 1 m/s along X.");
    let mut state = lab.state(body)?;
    state.pose.rotation = state.pose.rotation.normalize();
    state.linear_velocity = DVec3::X;
    lab.set_body_state(body, &state)?;
    lab.run_for(0.25)?;
    let travel = Band::lopsided(state.pose.position.x + 0.25, 0.07, 0.04);
    lab.expect(body, &Quantity::position(0), travel)
        .because("Setting a velocity alone does not wake the body.")
}

fn load_falls(subject: &Subject, kind: Kind) -> Outcome {
    for is_asleep in [false, true] {
        let mut lab = contact_lab(subject)?;
        lab.note(if is_asleep {
            "They have rested long enough to sleep."
        } else {
            "They have rested for 0.2 s."
        });
        lab.add_scene(props::floor(kind));
        let [lower, upper] = props::stacked_boxes();
        let (lower, upper) = (lab.add(lower)?, lab.add(upper)?);
        match is_asleep {
            true => lab.rest_long()?,
            false => lab.run_for(0.2)?,
        }
        let aside = SPOT + DVec3::new(2.5, 0.0, 0.25);
        lab.set_body_state(lower, &at_rest(Pose::from_position(aside)))?;
        lab.run_for(lab.fall_time(0.5) + 0.3)?;
        let on_the_floor = lab.resting_on(SPOT.z).raised(props::CRATE.z - BALL_RADIUS);
        lab.expect(upper, &Quantity::height(), on_the_floor)
            .because(match is_asleep {
                true => {
                    "Bodies that touched the moved one are not woken. Wake them before it moves."
                }
                false => "The moved body's old contacts or colliders stay behind.",
            })?;
        lab.expect(upper, &Quantity::position(0), Band::around(SPOT.x, 0.05))
            .because(
                "The old contact drags the upper box along. Drop the moved body's contacts.",
            )?;
    }
    Ok(())
}
