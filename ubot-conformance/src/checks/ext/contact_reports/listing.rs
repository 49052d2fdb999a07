//! CONTACT-1: pairs that push are listed, with the right points and normals.

use ubot_physics_api::ext::{BodyRef, Contact};
use ubot_physics_api::{DQuat, DVec3, Pose, SceneId, Shape};

use super::pair::{self, expect_listed};
use super::resting::{Load, Rest, Step, for_every_load, loads};
use crate::checks::Check;
use crate::checks::ext::fixtures::{OWN_SUPPORTS, Role, advance, contact_lab, nothing_collides};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Body, Kind, Lab, diagnosis, number, tolerance, vector};
use crate::subject::Subject;

/// How far a point may be from where the bodies touch, in metres. It may lie on either surface.
const POINT: f64 = tolerance::RESTS_DEEP + 0.015;

/// How far a unit normal may be off: about 6°.
const NORMAL: f64 = 0.1;

const ASLEEP: &str =
    "A pair is dropped when it falls asleep. Keep its last contacts until it wakes.";

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(touch_is_listed());
    let resting = Role::checks(
        "CONTACT-1",
        "contacts::resting_pair_has_its_points_and_normals",
        "Bodies of every kind of shape and of 1 g to 1 t rest on a level or sloping support, which is {role}.",
        OWN_SUPPORTS,
        |subject, role| {
            for_every_load(subject, role, |mut rest, load| {
                rest.while_carried(0.3, |rest, step| expect_contact(rest, step, load))
            })
        },
    );
    let sleeping = Role::checks(
        "CONTACT-1",
        "contacts::sleeping_pair_is_listed",
        "A box rests on a support, which is {role}, until any engine has put it to sleep.",
        OWN_SUPPORTS,
        sleeping_pair,
    );
    let many = Check::for_each_kind(
        "CONTACT-1",
        "contacts::every_pair_is_listed",
        "60 bodies rest on {kind} tiles and in a groove, and then some are removed.",
        every_pair,
    );
    checks.extend(
        resting
            .into_iter()
            .chain(sleeping)
            .chain(many)
            .map(Check::with_plain_bodies),
    );
}

fn touch_is_listed() -> Check {
    let scene =
        "A body rests on a floor. Without a kind of scene body, a turning bar pushes a ball.";
    Check::new(
        "CONTACT-1",
        "contacts::touching_pair_is_listed",
        scene,
        |subject| {
            let Some(mut rest) = Rest::of_test_body(subject)? else {
                let (mut lab, ball, bar) = bar_and_ball(subject)?;
                let mut pairs = Vec::new();
                for _ in 0..lab.steps_in(0.6, 1) {
                    advance(&mut lab, 1)?;
                    pairs.extend(pair::read(&mut lab, ball, bar)?);
                }
                expect_listed(&lab, &pairs, ball, bar)?;
                return expect_normal(&lab, &pairs[0], DVec3::Y, 0.6);
            };
            rest.while_carried(0.1, |rest, step| {
                let contacts = rest.lab.contacts()?;
                let cause = step
                    .is_frozen()
                    .then_some(ASLEEP)
                    .filter(|_| contacts.is_empty());
                expect_listed(&rest.lab, &contacts, rest.body, rest.support).or_because(cause)?;
                let pair = pair::between(&rest.lab, &contacts, rest.body, rest.support);
                pair.iter()
                    .try_for_each(|contact| expect_normal(&rest.lab, contact, rest.normal, NORMAL))
            })
        },
    )
    .witness_of(Capability::ContactReports)
}

/// A heavy bar that turns about Z in free fall, and keeps pushing a ball along about +Y. Returns the
/// ball and the bar.
pub(super) fn bar_and_ball(subject: &Subject) -> Outcome<(Lab, Body, BodyRef)> {
    let mut lab = contact_lab(subject)?;
    if lab.probe.is_some() || !lab.declared.contacts {
        nothing_collides()?;
    }
    let bar = props::body(Shape::cuboid(DVec3::new(4.0, 0.3, 1.0)))
        .with_mass(200.0)
        .at(SPOT);
    let bar = lab.add(bar.with_angular_velocity(DVec3::Z))?;
    let ball = props::ball().at(SPOT + DVec3::new(1.5, 0.3 + BALL_RADIUS, 0.0));
    let ball = lab.add(ball.with_linear_velocity(DVec3::new(1.0, 1.4, 0.0)))?;
    let bar = lab.body_ref(bar);
    Ok((lab, ball, bar))
}

fn expect_normal(lab: &Lab, contact: &Contact, right: DVec3, tolerance: f64) -> Outcome {
    let normal = contact.normal;
    if normal.distance(right) <= tolerance {
        return Ok(());
    }
    let expected = format!(
        "a normal of {} ± {tolerance} towards the body",
        vector(right)
    );
    let outcome = lab.require(false, expected, vector(normal));
    if normal.distance(-right) <= tolerance {
        return outcome.measured(
            "The normal points from `body` to `other`. It has to point from `other` to `body`, \
             whichever of the two the engine has first.",
        );
    }
    let cause = diagnosis::of_vector("normal", right, normal);
    outcome.because(
        cause.unwrap_or_else(|| "The normal may be in a body's or a shape's axes.".to_owned()),
    )
}

fn expect_contact(rest: &mut Rest, step: &Step, load: &Load) -> Outcome {
    let contacts = rest.lab.contacts()?;
    let lab = &rest.lab;
    let cause = match (step.is_frozen(), load.mass < 0.01) {
        (true, _) => ASLEEP,
        (_, true) => {
            "Contacts below some force or impulse are dropped, though they carry a light body."
        }
        _ => "Pairs of this role or of these shapes are left out, or name another body.",
    };
    expect_listed(lab, &contacts, rest.body, rest.support).because(cause)?;
    let pose = step.after.pose;
    let gap = |point: DVec3| {
        let local = pose.inverse_transform_point(point);
        let gaps = load
            .feet
            .iter()
            .map(|(centre, half)| ((local - *centre).abs() - *half).max(DVec3::ZERO).length());
        gaps.fold(f64::INFINITY, f64::min)
    };
    for contact in pair::between(lab, &contacts, rest.body, rest.support) {
        expect_normal(lab, &contact, rest.normal, NORMAL)?;
        let point = contact.point;
        if gap(point) <= POINT {
            continue;
        }
        let expected = format!(
            "a point within {} m of where the bodies touch",
            number(POINT)
        );
        let outcome = lab.require(
            false,
            expected,
            format!(
                "{} m, which is {} m away",
                vector(point),
                number(gap(point))
            ),
        );
        let mistakes = [
            (
                pose.transform_point(point),
                "The point is in the body's frame, or relative to its position.",
            ),
            (
                point + pose.position,
                "The point is relative to the body's position or centre of mass.",
            ),
            (
                point * 0.01,
                "The point is in centimetres. It is in metres.",
            ),
            (
                point * DVec3::new(1.0, -1.0, 1.0),
                "The point has its Y flipped: it is still in a right-handed frame.",
            ),
        ];
        return match mistakes.iter().find(|(right, _)| gap(*right) <= POINT) {
            Some((_, cause)) => outcome.measured(*cause),
            None => outcome.because("The point may be a body's position, a mean of several points, or in a shape's frame."),
        };
    }
    Ok(())
}

fn sleeping_pair(subject: &Subject, role: Role) -> Outcome {
    let [_, block, ..] = loads();
    let mut rest = Rest::new(subject, role, &block, false)?;
    // No reading comes first, so a list that is kept only when it is read is empty.
    rest.lab.rest_long()?;
    let expect_twice = |rest: &mut Rest, step: &Step| {
        expect_contact(rest, step, &block)?;
        expect_contact(rest, step, &block).measured("Reading the contacts empties the list.")
    };
    rest.while_carried(0.05, expect_twice)?;
    rest.lab
        .note("It sleeps, and far away another body has been added and removed.");
    let other = rest.lab.add(props::ball().at(SPOT + DVec3::X * 20.0))?;
    advance(&mut rest.lab, 1)?;
    rest.lab.remove(other)?;
    rest.while_carried(0.05, expect_twice)
}

fn every_pair(subject: &Subject, kind: Kind) -> Outcome {
    let mut lab = contact_lab(subject)?;
    let mut pairs: Vec<(Body, BodyRef, DVec3)> = Vec::new();
    for index in 0..59 {
        let top = SPOT + props::cell(index, 8) * 1.5;
        let tile = props::slab(kind, DVec3::new(0.6, 0.6, 0.2), Pose::from_position(top));
        // The ids differ only in their high bits.
        let id = lab.add_scene_as(
            SceneId(u64::MAX - (u64::from(index) << 40)),
            tile.with_material(props::GRIPPY),
        );
        let block = props::body(Shape::cuboid(props::CRATE)).with_material(props::GRIPPY);
        pairs.push((
            lab.add(block.at(top + DVec3::Z * props::CRATE.z))?,
            id.into(),
            DVec3::Z,
        ));
    }
    let crease = SPOT + DVec3::X * 10.0;
    let ball = lab.add(props::ball().at(crease + DVec3::Z * BALL_RADIUS / 0.6_f64.cos()))?;
    for angle in [-0.6, 0.6] {
        let side = Pose::new(crease, DQuat::from_rotation_x(angle));
        let id = lab.add_scene(props::slab(kind, DVec3::new(1.0, 1.0, 0.2), side));
        pairs.push((ball, id.into(), side.rotation * DVec3::Z));
    }

    let expect_all = |lab: &mut Lab, pairs: &[(Body, BodyRef, DVec3)]| {
        let contacts = lab.contacts()?;
        for &(body, tile, normal) in pairs {
            expect_listed(lab, &contacts, body, tile)?;
            let pair = pair::between(lab, &contacts, body, tile);
            pair.iter()
                .try_for_each(|contact| expect_normal(lab, contact, normal, NORMAL))?;
        }
        let of_pairs: usize = pairs
            .iter()
            .map(|it| pair::between(lab, &contacts, it.0, it.1).len())
            .sum();
        let others = contacts.len() - of_pairs;
        lab.require(
            others == 0,
            "only the pairs that touch",
            format!("{others} contacts of other pairs"),
        )
    };
    lab.run_for(0.4)?;
    expect_all(&mut lab, &pairs).or_because(Some(
        "The list has a fixed size, keeps one pair for each body, or cuts scene ids to 32 bits.",
    ))?;
    lab.note("Some bodies and tiles have been removed.");
    for index in [40, 17, 1, 0] {
        let (body, tile, _) = pairs.remove(index);
        lab.remove(body)?;
        if let (BodyRef::Scene(id), 1 | 40) = (tile, index) {
            lab.remove_scene(id);
        }
    }
    lab.run_for(0.1)?;
    expect_all(&mut lab, &pairs).or_because(Some(
        "Bodies are named by an index that shifts when one is removed.",
    ))
}
