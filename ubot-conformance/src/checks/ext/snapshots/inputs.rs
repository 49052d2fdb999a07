//! SNAPSHOT-1 for what the other extensions set.

use ubot_physics_api::ext::Wrench;
use ubot_physics_api::{BodyState, DVec3, Pose, Shape};

use super::recording::Recording;
use crate::checks::Check;
use crate::checks::ext::fixtures::{OWN_COLLIDES, Role, advance, contact_lab, flight_lab};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(wrenches_and_states().with_plain_bodies());
    let filters = Role::checks(
        "SNAPSHOT-1",
        "snapshots::filters_are_restored",
        "A ball flies at a wall, which is {role}. The pair is switched the other way after `save`.",
        OWN_COLLIDES,
        filters,
    );
    checks
        .extend(filters.map(|check| check.with_plain_bodies().needing(&[Capability::PairFilter])));
}

fn wrenches_and_states() -> Check {
    let scene =
        "A falling ball gets a wrench or a new state just before `save`, or just before `restore`.";
    Check::new(
        "SNAPSHOT-1",
        "snapshots::wrenches_and_set_states_are_restored",
        scene,
        |subject| {
            let mut lab = flight_lab(subject)?;
            let ball = props::ball().at(SPOT);
            let force = DVec3::new(0.6, -0.8, 0.0) * ball.mass * lab.world.gravity.length();
            let push = Wrench::new(
                force,
                lab.gentle_spin(DVec3::Z) * 0.1 / (1.0 + 10.0 * lab.step),
            );
            let elsewhere = BodyState::new(Pose::from_position(-SPOT), props::THROW, DVec3::ZERO);
            let (body, steps) = (lab.add(ball)?, lab.flight_steps());
            advance(&mut lab, 1)?;
            let (unforced, fall) = (lab.save()?, Recording::of(&mut lab, steps)?);
            lab.restore(&unforced)?;
            lab.set_wrench(body, push)?;
            let (forced, pushed) = (lab.save()?, Recording::of(&mut lab, steps)?);
            let gain = 0.4 * force.x / props::ball().mass * steps as f64 * lab.step;
            lab.expect(body, &Quantity::velocity(0), Band::at_least(gain))
                .because("A wrench has no effect after `restore`.")?;

            lab.note("The snapshot has no wrench, and one was set later.");
            lab.restore(&unforced)?;
            fall.expect_similar(&mut lab).because(
                "`restore` leaves the present wrench in place. Wrenches are part of a snapshot.",
            )?;
            lab.note("The snapshot has a wrench, which was set to zero later.");
            lab.set_wrench(body, Wrench::ZERO)?;
            lab.restore(&forced)?;
            pushed
                .expect_similar(&mut lab)
                .because("Wrenches are not saved, or not one that was set since the last step.")?;

            lab.note("A state is set just before `restore`.");
            lab.set_body_state(body, &elsewhere)?;
            lab.restore(&unforced)?;
            fall.expect_similar(&mut lab)
                .because("A state that waits for the next step outlives `restore`.")?;
            lab.note("A state is set just before `save`.");
            lab.set_body_state(body, &elsewhere)?;
            let (moved, thrown) = (lab.save()?, Recording::of(&mut lab, steps)?);
            lab.restore(&moved)?;
            thrown
                .expect_similar(&mut lab)
                .because("A state that waits for the next step is not saved.")
        },
    )
    .needing(&[Capability::BodyInputs])
}

fn filters(subject: &Subject, role: Role) -> Outcome {
    const SPEED: f64 = 3.0;
    for collides in [true, false] {
        let mut lab = contact_lab(subject)?;
        lab.note(format!(
            "The snapshot has the pair switched {}.",
            if collides { "on" } else { "off" }
        ));
        let wall = role.add(
            &mut lab,
            &[Shape::cuboid(DVec3::new(0.2, 2.0, 3.0))],
            Pose::from_position(SPOT),
        )?;
        let ball = props::ball().with_mass(0.5).at(SPOT - DVec3::X * 0.9);
        let ball = lab.add(ball.with_linear_velocity(DVec3::X * SPEED))?;
        advance(&mut lab, 1)?;
        lab.set_pair_collides(ball, wall.id, collides)?;
        let snapshot = lab.save()?;
        lab.set_pair_collides(ball, wall.id, !collides)?;
        advance(&mut lab, 1)?;
        lab.restore(&snapshot)?;
        lab.run_for(0.3)?;
        let band = if collides {
            Band::at_most(0.6 * SPEED)
        } else {
            Band::at_least(0.75 * SPEED)
        };
        lab.expect(ball, &Quantity::velocity(0), band)
            .because("Pair filters are not saved or not restored.")?;
    }
    Ok(())
}
