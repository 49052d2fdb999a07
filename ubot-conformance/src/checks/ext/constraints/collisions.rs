//! CONSTRAINT-1: which bodies a constraint stops from colliding.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::ext::ConstraintKind;
use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::joint::{Joint, joint_lab};
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Body, Kind, Lab, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    let scene = "A ball on a hinged arm swings down onto the slab that it is joined to.";
    let flag = Check::new(
        "CONSTRAINT-1",
        "constraints::joined_bodies_collide_only_on_request",
        scene,
        collide_flag,
    );
    checks.push(flag.with_plain_bodies().needing(&[Capability::Contacts]));
    let scenery = Check::for_each_kind(
        "CONSTRAINT-1",
        "constraints::joined_body_collides_with_the_scene",
        "A ball on an arm that is hinged to the world swings down onto a {kind} floor.",
        meets_the_scene,
    );
    checks.extend(scenery.map(Check::with_plain_bodies));
}

/// A ball just above the plane z = [`SPOT`].z, which its hinge lets it swing down through.
struct Swing {
    lab: Lab,
    ball: Body,
}

impl Swing {
    const START: DVec3 = DVec3::new(SPOT.x, SPOT.y, SPOT.z + BALL_RADIUS + 0.05);

    fn new(subject: &Subject) -> Outcome<Self> {
        let mut lab = joint_lab(subject)?;
        let ball = lab.add(props::ball().at(Self::START))?;
        Ok(Self { lab, ball })
    }

    /// An own slab with its top in that plane, welded to the world.
    fn add_slab(&mut self) -> Outcome<Body> {
        let centre = SPOT - DVec3::Z * 0.3;
        let slab = self.lab.add(
            props::body(Shape::cuboid(DVec3::new(1.0, 1.0, 0.3)))
                .with_mass(8.0)
                .at(centre),
        )?;
        Joint::join(
            &mut self.lab,
            ConstraintKind::Weld,
            slab,
            None,
            Pose::from_position(centre),
        )?;
        Ok(slab)
    }

    fn hinge(&mut self, other: Option<Body>, collide: bool) -> Outcome<Joint> {
        let place = Pose::new(
            Self::START - DVec3::X * 0.6,
            DQuat::from_rotation_x(FRAC_PI_2),
        );
        let desc = Joint::at(&self.lab, ConstraintKind::Hinge, self.ball, other, place);
        Joint::add(&mut self.lab, desc.with_collide(collide))
    }

    fn expect(mut self, is_stopped: bool, cause: &str) -> Outcome {
        self.lab.run_for(0.35)?;
        let band = match is_stopped {
            true => self.lab.resting_on(SPOT.z).widened(0.03, 0.03),
            false => Band::at_most(Self::START.z - 0.25),
        };
        self.lab
            .expect(self.ball, &Quantity::height(), band)
            .because(cause)
    }
}

fn collide_flag(subject: &Subject) -> Outcome {
    type Setup = fn(&mut Swing, Body) -> Outcome;
    let cases: [(&str, Setup, bool, &str); 5] = [
        (
            "`collide` is true",
            |it, slab| it.hinge(Some(slab), true).map(drop),
            true,
            "Joined bodies never collide: `collide` is ignored or inverted.",
        ),
        (
            "`collide` is false",
            |it, slab| it.hinge(Some(slab), false).map(drop),
            false,
            "Joined bodies always collide: `collide` is ignored.",
        ),
        (
            "the ball is hinged to a third body instead, with `collide` false",
            |it, _| {
                let far = SPOT + DVec3::Y * 2.0;
                let third = it
                    .lab
                    .add(props::body(Shape::sphere(0.8)).with_mass(50.0).at(far))?;
                Joint::join(
                    &mut it.lab,
                    ConstraintKind::Weld,
                    third,
                    None,
                    Pose::from_position(far),
                )?;
                it.hinge(Some(third), false).map(drop)
            },
            true,
            "A constraint switches off collision with bodies that it does not name.",
        ),
        (
            "a hinge with `collide` false has been removed again",
            |it, slab| {
                let hinge = it.hinge(Some(slab), false)?;
                it.lab.run_for(0.02)?;
                it.lab.remove_constraint(hinge.handle)
            },
            true,
            "The pair stays switched off after its constraint is removed.",
        ),
        (
            "two hinges have `collide` false, and one is removed",
            |it, slab| {
                let (first, _) = (it.hinge(Some(slab), false)?, it.hinge(Some(slab), false)?);
                it.lab.remove_constraint(first.handle)
            },
            false,
            "Removing one constraint lets the pair collide, though another still forbids it.",
        ),
    ];
    let filtered: [(&str, Setup, bool, &str); 1] = [(
        "the pair filter is off, a hinge has `collide` true, and one with false has been removed",
        |it, slab| {
            it.lab
                .set_pair_collides(it.ball, it.lab.body_ref(slab), false)?;
            let (_, second) = (it.hinge(Some(slab), true)?, it.hinge(Some(slab), false)?);
            it.lab.remove_constraint(second.handle)
        },
        false,
        "A constraint overwrites the pair filter. Each can switch the pair off on its own.",
    )];
    let has_filter = subject.factory().ext_offered().pair_filter;
    for (what, setup, is_stopped, cause) in cases
        .into_iter()
        .chain(filtered.into_iter().filter(|_| has_filter))
    {
        let mut swing = Swing::new(subject)?;
        swing.lab.note(format!("In this case {what}."));
        let slab = swing.add_slab()?;
        setup(&mut swing, slab)?;
        swing.expect(is_stopped, cause)?;
    }
    Ok(())
}

fn meets_the_scene(subject: &Subject, kind: Kind) -> Outcome {
    let mut swing = Swing::new(subject)?;
    swing.lab.add_scene(props::floor(kind));
    swing.hinge(None, false)?;
    swing.expect(true, "A constraint to the world switches off collision with the scene, which the engine may keep on its world body.")
}
