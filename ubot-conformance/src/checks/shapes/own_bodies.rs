//! SHAPE-8: own bodies stop each other, until they are removed.

use ubot_physics_api::{BindingId, DVec3, Pose, Shape};

use super::{Meeting, Role, Specimen, specimens};
use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome, Stop};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{
    Band, Body, Departure, Kind, Lab, Quantity, Sweep, for_each_departure, only_when,
};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        bodies_stop_each_other(),
        one_binding_collides(),
        overlapping_bodies_collide(),
        many_pairs(),
        distant_numbers(),
        removed_body_is_gone(),
        no_shape_stays(),
    ]);
    checks.extend(sleeper_is_hit());
    checks.extend(support_is_removed());
    checks.extend(moved_support_is_removed());
    checks.extend(support_is_removed_after_any_rest());
}

/// One test body that comes up behind another.
struct Chase {
    lab: Lab,
    ahead: Body,
    behind: Body,
}

impl Chase {
    /// The one behind is `aside` metres to the side of the other. Falling bodies need no scene: the
    /// one behind has had a head start. Driven ones are equally fast, so a floor stops the one
    /// ahead.
    fn start(subject: &Subject, aside: f64) -> Outcome<Self> {
        let mut lab = Lab::for_contact(subject)?;
        let lead = 0.6 + 3.0 * lab.underside;
        let ahead_at = SPOT + DVec3::Z * (lab.underside + 0.05);
        let from_aside = DVec3::X * aside * lab.clearance();
        let behind = if lab.drive_speed().is_some() {
            let Some(kind) = lab.scene_kind() else {
                return Err(cannot_collide(
                    "all move at one velocity, and no scene is there to stop one",
                ));
            };
            let half_extents = DVec3::new(2.0 * lab.clearance(), lab.clearance(), 0.25);
            lab.add_scene(props::slab(kind, half_extents, Pose::from_position(SPOT)));
            lab.add_test_body(ahead_at + from_aside + DVec3::Z * lead)?
        } else {
            let behind = lab.add_test_body(ahead_at + from_aside + DVec3::Z * (lead + 0.44))?;
            lab.run_for(0.3)?;
            behind
        };
        match lab.add_test_body_if_room(ahead_at)? {
            Some(ahead) => Ok(Self { lab, ahead, behind }),
            None => Err(cannot_collide("cannot be in one solver together")),
        }
    }

    /// How far the origin of the one behind is above the other's.
    fn lead(&mut self) -> Outcome<f64> {
        Ok(self.lab.position(self.behind)?.z - self.lab.position(self.ahead)?.z)
    }

    /// The lead below which two bodies on one line have gone into each other.
    fn least_lead(&self) -> f64 {
        (0.5 * self.lab.underside).max(0.02)
    }

    /// The seconds in which a body that is not on the other's line comes level with it.
    fn time_to_pass(subject: &Subject) -> Outcome<f64> {
        let mut chase = Self::start(subject, 1.0)?;
        let (start, longest) = (
            chase.lab.time(),
            3.0 + chase.lab.fall_time(2.0 + 4.0 * chase.lab.underside),
        );
        loop {
            chase.lab.run_for(0.05)?;
            let (lead, seconds) = (chase.lead()?, chase.lab.time() - start);
            if lead < chase.least_lead() / 2.0 {
                return Ok(seconds + 0.1);
            }
            if seconds > longest {
                let passes = Band::at_most(0.0);
                chase
                    .lab
                    .note("As a control, the one behind is well to the side of the other.");
                chase.lab.expect_value(
                    chase.behind,
                    "height above the other",
                    "m",
                    lead,
                    passes,
                )?;
            }
        }
    }
}

fn cannot_collide(reason: &str) -> Stop {
    Stop::NotRun(format!(
        "`contacts` cannot be shown, because two bodies of the probe {reason}"
    ))
}

fn bodies_stop_each_other() -> Check {
    let scene = "One own body comes up behind another. Off its line it passes it, and on its line \
                 it must not.";
    let name = "shapes::own_bodies_stop_each_other";
    Check::new("SHAPE-8", name, scene, |subject| {
        let seconds = Chase::time_to_pass(subject)?;
        let mut chase = Chase::start(subject, 0.0)?;
        chase.lab.run_for(seconds)?;
        let (lead, apart) = (chase.lead()?, Band::at_least(chase.least_lead()));
        chase
            .lab
            .expect_value(chase.behind, "distance behind the other", "m", lead, apart)
            .because("`contacts` is declared, but own bodies pass through each other.")
    })
    .witness_of(Capability::Contacts)
}

fn one_binding_collides() -> Check {
    let scene = "A ball sinks onto another that was handed over in the same binding.";
    let name = "shapes::bodies_of_one_binding_stop_each_other";
    Check::new("SHAPE-8", name, scene, |subject| {
        let mut ball = Specimen::ball();
        ball.body.binding = BindingId(7);
        let meeting = Meeting::run(subject, Role::Own, &ball, &ball)?;
        meeting.map_or(Ok(()), |meeting| meeting.expect_touch(0.0))
    })
    .with_plain_bodies()
}

fn overlapping_bodies_collide() -> Check {
    let scene = "Two balls are handed over 1 cm inside each other, and go on to meet at 0.75 m/s \
                 each: both before the first step, and one of them later.";
    let name = "shapes::bodies_that_start_in_overlap_stop_each_other";
    Check::new("SHAPE-8", name, scene, |subject| {
        [0, 2].into_iter().try_for_each(|steps| {
            let mut lab = Lab::for_contact(subject)?;
            let ball = props::ball().at(SPOT);
            let first = lab.add(ball.with_linear_velocity(DVec3::X * 0.75))?;
            lab.fly(steps)?;
            let ahead = match steps {
                0 => lab.handed_over(first),
                _ => lab.state(first)?,
            };
            let ball = props::ball().at(ahead.pose.position + DVec3::X * 0.49);
            let second = lab.add(ball.with_linear_velocity(ahead.linear_velocity.with_x(-0.75)))?;
            // With no collision, their centres would meet by then.
            lab.run_for(0.3)?;
            let apart = lab.position(second)?.distance(lab.position(first)?);
            lab.expect_value(second, "distance", "m", apart, Band::at_least(0.3))
                .because("Bodies that overlap when one is added seem to ignore each other.")
        })
    })
    .with_plain_bodies()
}

fn many_pairs() -> Check {
    let scene = "Up to 2,800 pairs of balls are offered, which meet head on at 1.5 m/s each. No \
                 ball that is taken may pass through the other of its pair.";
    let name = "shapes::each_of_many_own_bodies_collides";
    Check::new("SHAPE-8", name, scene, |subject| {
        let mistake = "The engine has a fixed buffer of contacts or pairs, and drops the rest. \
                       Enlarge it, or refuse bodies that could overflow it.";
        let sweep = Sweep::of_count("the number of pairs", 2).up_to(&[100, 600, 2_800], mistake);
        sweep.run_counts(|count| expect_pairs_to_collide(subject, count))
    })
    .with_plain_bodies()
}

fn distant_numbers() -> Check {
    let scene = "Two balls meet head on at 1.5 m/s each. Up to 255 others are added between them.";
    let name = "shapes::bodies_collide_however_many_came_between";
    Check::new("SHAPE-8", name, scene, |subject| {
        [0, 7, 15, 31, 63, 255].into_iter().try_for_each(|count| {
            let mut lab = Lab::for_contact(subject)?;
            let ball = |side: DVec3| {
                let ball = props::ball().at(SPOT + side * 0.26);
                ball.with_linear_velocity(side * -1.5)
            };
            let first = lab.add(ball(DVec3::NEG_X))?;
            let other = |index| props::ball().at(props::cell(index, 16) + DVec3::Z * 5.0);
            lab.add_until_refused(count, other)?;
            let Some(second) = lab.add_if_room(ball(DVec3::X))? else {
                return Ok(());
            };
            // With no collision, their centres would meet by then.
            (0..lab.steps_in(0.17, 1)).try_for_each(|_| lab.step())?;
            let apart = lab.position(second)?.x - lab.position(first)?.x;
            let outcome =
                lab.expect_value(second, "distance along X", "m", apart, Band::at_least(0.25));
            match count {
                0 => outcome,
                _ => only_when(
                    outcome,
                    &format!("{count} bodies are added between the two"),
                    "Bodies may be given collision bits or groups, which repeat.",
                ),
            }
        })
    })
    .with_plain_bodies()
}

fn expect_pairs_to_collide(subject: &Subject, count: u32) -> Outcome {
    const RADIUS: f64 = 0.15;
    let mut lab = Lab::for_contact(subject)?;
    let (ball, side) = (
        props::body(Shape::sphere(RADIUS)),
        props::lattice_side(count),
    );
    let balls = lab.add_until_refused(2 * count, |index| {
        let middle = props::lattice(index / 2, side) * DVec3::new(1.2, 0.6, 0.6);
        let outward = if index % 2 == 0 {
            DVec3::NEG_X
        } else {
            DVec3::X
        };
        let ball = ball.clone().at(middle + outward * (RADIUS + 0.01));
        ball.with_linear_velocity(outward * -1.5)
    })?;
    // With no collision, their centres would meet by then.
    (0..lab.steps_in(0.1, 1)).try_for_each(|_| lab.step())?;
    for (index, pair) in balls.chunks_exact(2).enumerate() {
        lab.note(format!("This is pair {}.", index + 1));
        let apart = lab.position(pair[1])?.x - lab.position(pair[0])?.x;
        lab.expect_value(
            pair[1],
            "distance along X",
            "m",
            apart,
            Band::at_least(RADIUS),
        )?;
    }
    Ok(())
}

fn support_is_removed_after_any_rest() -> [Check; 2] {
    let scene = "One box lies on another, on a {kind} floor, for up to 20,000 steps. Then the \
                 lower is removed.";
    let name = "shapes::body_falls_off_its_support_after_any_rest";
    Check::for_each_kind("SHAPE-8", name, scene, |subject, kind| {
        Sweep::of_rests().run_counts(|steps| {
            expect_upper_box_to_fall(subject, kind, DVec3::ZERO, |lab| {
                lab.run_for(0.3)?;
                (0..steps).try_for_each(|_| lab.step())
            })
        })
    })
    .map(Check::with_plain_bodies)
}

fn expect_upper_box_to_fall(
    subject: &Subject,
    kind: Kind,
    velocity: DVec3,
    rest: impl Fn(&mut Lab) -> Outcome,
) -> Outcome {
    let mut lab = Lab::for_contact(subject)?;
    lab.add_scene(props::floor(kind));
    let [lower, upper] = props::stacked_boxes().map(|it| it.with_linear_velocity(velocity));
    let (lower, upper) = (lab.add(lower)?, lab.add(upper)?);
    rest(&mut lab)?;
    let on = |top: f64| Band::around(SPOT.z + top + props::CRATE.z, 0.1);
    lab.expect(upper, &Quantity::height(), on(0.5))?;
    lab.remove(lower)?;
    lab.run_for(0.8)?;
    lab.expect(upper, &Quantity::height(), on(0.0)).because(
        "The upper box is asleep and is not woken, or the removed one is still in the engine.",
    )
}

fn removed_body_is_gone() -> Check {
    let scene = "One own body comes up behind another, which is removed before they meet. The \
                 first has to move as it does when the other was never in its way.";
    let name = "shapes::removed_body_collides_no_more";
    Check::new("SHAPE-8", name, scene, |subject| {
        let seconds = Chase::time_to_pass(subject)?;
        let run = |aside: f64| -> Outcome<(Chase, f64)> {
            let mut chase = Chase::start(subject, aside)?;
            chase.lab.run_for(0.03)?;
            chase.lab.remove(chase.ahead)?;
            chase.lab.run_for(seconds)?;
            let height = chase.lab.position(chase.behind)?.z;
            Ok((chase, height))
        };
        let (_, unobstructed) = run(1.0)?;
        let (mut chase, _) = run(0.0)?;
        chase
            .lab
            .expect(
                chase.behind,
                &Quantity::height(),
                Band::around(unobstructed, 0.03),
            )
            .because("The removed body is still in the engine.")
    })
}

fn support_is_removed() -> [Check; 2] {
    let scene =
        "One box lies on another, on a {kind} floor, for up to 30 s. Then the lower is removed.";
    Check::for_each_kind(
        "SHAPE-8",
        "shapes::body_falls_when_its_support_is_removed",
        scene,
        |subject, kind| expect_upper_box_to_fall(subject, kind, DVec3::ZERO, Lab::rest_long),
    )
    .map(Check::with_plain_bodies)
}

fn moved_support_is_removed() -> [Check; 2] {
    let scene = "One box lies on another, on a {kind} floor. They slide there for up to 1 m, and \
                 rest for 5 s. Then the lower is removed.";
    let name = "shapes::body_falls_off_a_support_that_has_moved";
    Check::for_each_kind("SHAPE-8", name, scene, |subject, kind| {
        let sliding: Departure<DVec3> = ("the support has moved since its hand-over", |it| {
            *it = DVec3::Y * 4.5
        });
        let mistake = "A removal may wake only what is near the body's hand-over position.";
        for_each_departure(
            subject,
            DVec3::ZERO,
            &[&[sliding]],
            mistake,
            |subject, velocity| {
                expect_upper_box_to_fall(subject, kind, velocity, |lab| lab.run_for(5.5))
            },
        )
    })
    .map(Check::with_plain_bodies)
}

fn no_shape_stays() -> Check {
    let scene = "A falling body is removed, and a ball is handed over half inside its place and as \
                 fast. The ball has to fly freely.";
    let name = "shapes::removed_body_leaves_no_shape_behind";
    Check::new("SHAPE-8", name, scene, |subject| {
        let kinds = specimens::one_of_each_kind().map(|(kind, _, specimen)| (kind, specimen.body));
        let row = [-1.0, 0.0, 1.0].map(|x| Shape::sphere(0.3).at(DVec3::X * x));
        let cases = kinds.map(|(kind, body)| (kind, body, 0.3)).into_iter();
        let mut cases =
            cases.chain([-0.9, 1.1].map(|x| ("row of spheres", props::body(row.clone()), x)));
        cases.try_for_each(|(what, body, aside)| {
            let mut lab = Lab::for_contact(subject)?;
            lab.note(format!("The removed body was a {what}."));
            let body = lab.add(body.at(SPOT))?;
            lab.fly(2)?;
            let last = lab.state(body)?;
            lab.remove(body)?;
            let ball = props::ball().at(last.pose.position + DVec3::X * aside);
            let ball = lab.add(ball.with_linear_velocity(last.linear_velocity))?;
            lab.fly(lab.steps_between_events())?;
            let shift = Quantity::position(0);
            lab.expect(ball, &shift, Band::around(SPOT.x + aside, 0.002))
                .because("A shape of the removed body is still in the engine.")
        })
    })
    .with_plain_bodies()
}

fn sleeper_is_hit() -> [Check; 2] {
    let scene = "A box lies on a {kind} floor for up to 30 s. Then a ball of twice its mass meets \
                 it at 3 m/s, and has to push it on.";
    let name = "shapes::resting_body_yields_to_a_blow";
    Check::for_each_kind("SHAPE-8", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        let sleeper = lab.land_test_body().blaming("SCENE-1")?;
        lab.rest_long()?;
        let rest = lab.position(sleeper)?;
        let striker = props::ball().at(rest - DVec3::X * 0.6).with_mass(4.0);
        lab.add(striker.with_linear_velocity(DVec3::X * 3.0))?;
        // Friction lets it slide 0.2 m or more.
        lab.run_for(0.4)?;
        lab.expect(
            sleeper,
            &Quantity::position(0),
            Band::at_least(rest.x + 0.08),
        )
        .because("The resting body seems to be asleep, and not to be woken by the impact.")
    })
    .map(|check| check.with_plain_bodies().also("UNIT-4"))
}
