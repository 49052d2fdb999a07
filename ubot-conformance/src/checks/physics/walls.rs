//! PHYS-5, PHYS-6 and PHYS-8: starting inside walls, sliding along them and hitting them fast.

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Pose, Shape};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Body, Kind, Lab, Near, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(comes_out());
    checks.extend(free_to_leave());
    checks.extend(slides_along());
    checks.extend(no_tunnelling());
}

/// A body at [`SPOT`] with no gravity, among walls that face it along `normals` from `distance`.
fn among_walls(
    subject: &Subject,
    kind: Kind,
    normals: &[DVec3],
    distance: f64,
    body: BodyDesc,
) -> Outcome<(Lab, Body)> {
    let mut lab = Lab::for_contact_under(subject, DVec3::ZERO)?;
    for normal in normals {
        let face = Pose::new(
            SPOT - *normal * distance,
            DQuat::from_rotation_arc(DVec3::Z, *normal),
        );
        lab.add_scene(props::slab(kind, DVec3::new(4.0, 4.0, 0.5), face));
    }
    let body = lab.add(body.at(SPOT))?;
    Ok((lab, body))
}

/// How deep a body starts in each wall, in metres.
const DEPTH: f64 = 0.1;

/// Walls at right angles, and bodies that reach [`BALL_RADIUS`] towards each of them.
fn embeddings() -> impl Iterator<Item = (String, &'static [DVec3], BodyDesc)> {
    let places: [(&str, &[DVec3]); 2] = [
        ("a wall", &[DVec3::X]),
        ("three walls", &[DVec3::X, DVec3::NEG_Y, DVec3::Z]),
    ];
    places.into_iter().flat_map(|(place, normals)| {
        let cube = props::body(Shape::cuboid(DVec3::splat(BALL_RADIUS)));
        [("ball", props::ball()), ("cube", cube)]
            .map(|(what, body)| (format!("A {what} starts in {place}."), normals, body))
    })
}

fn comes_out() -> [Check; 2] {
    let scene = "With no gravity, a body starts at rest 0.1 m inside {kind} walls, and gets 1.5 s.";
    let name = "physics::body_comes_out_of_walls_calmly";
    Check::for_each_kind("PHYS-5", name, scene, |subject, kind| {
        embeddings().try_for_each(|(what, normals, body)| {
            let (mut lab, body) = among_walls(subject, kind, normals, BALL_RADIUS - DEPTH, body)?;
            lab.note(what);
            lab.run_for(1.5)?;
            lab.expect_since(1.0, body, &Quantity::speed(), Band::at_most(0.1))
                .because(
                    "Penetration recovery stays in the body as velocity, as with Baumgarte \
                     stabilisation.",
                )?;
            let way_out = normals.iter().sum::<DVec3>();
            let (direction, shortest) = (way_out.normalize(), DEPTH * way_out.length());
            let out = Quantity::new("distance out", "m", move |it| {
                (it.pose.position - SPOT).dot(direction)
            });
            // It may drift on at the speed that it is allowed to keep.
            lab.expect(
                body,
                &out,
                Band::lopsided(shortest, 0.025 * way_out.length(), 0.03 + 0.1 * lab.time()),
            )
            .because("The body is left inside, or is pushed too far or another way.")?;
            let aside = Quantity::new("distance off the shortest way", "m", move |state| {
                (state.pose.position - SPOT)
                    .reject_from_normalized(direction)
                    .length()
            });
            lab.expect(body, &aside, Band::at_most(0.03))
                .because("The body is pushed out another way than the shortest.")?;
            let late = lab
                .trace(body)
                .iter()
                .filter(|it| it.steps as f64 * lab.step >= 1.0);
            let late: Vec<_> = late.map(|it| it.state.pose.position).collect();
            let path: f64 = late.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            let jitter = path - late[0].distance(late[late.len() - 1]);
            lab.expect_value(
                body,
                "jitter path length in the last 0.5 s",
                "m",
                jitter,
                Band::at_most(0.002),
            )
            .because("The body jitters between the walls after its recovery.")
        })
    })
}

fn free_to_leave() -> [Check; 2] {
    let scene =
        "With no gravity, a body starts 0.1 m inside {kind} walls, moving out of them at 1 m/s.";
    let name = "physics::body_is_free_to_leave_walls";
    Check::for_each_kind("PHYS-5", name, scene, |subject, kind| {
        embeddings().try_for_each(|(what, normals, body)| {
            let direction = normals.iter().sum::<DVec3>().normalize();
            let (mut lab, body) = among_walls(
                subject,
                kind,
                normals,
                BALL_RADIUS - DEPTH,
                body.with_linear_velocity(direction),
            )?;
            lab.note(what);
            lab.run_for(0.5)?;
            let outward = Quantity::new("speed outwards", "m/s", move |it| {
                it.linear_velocity.dot(direction)
            });
            lab.expect(body, &outward, Band::at_least(0.9))
                .because("Contacts pull on a body that is separating, or it is damped.")
        })
    })
}

fn slides_along() -> [Check; 2] {
    let scene = "With no gravity and no friction, a ball runs slantwise into {kind} walls.";
    let name = "physics::body_keeps_its_motion_along_a_wall";
    Check::for_each_kind("PHYS-6", name, scene, |subject, kind| {
        let velocity = DVec3::new(-1.5, 1.0, -0.6);
        let slope = DVec3::new(0.6, 0.0, 0.8);
        // Narrower than a right angle, so that sliding down one wall cannot lead up the other.
        let crease = [DVec3::new(0.8, 0.0, 0.6), DVec3::new(-0.96, 0.0, 0.28)];
        for (what, normals, velocity, kept) in [
            ("a wall", &[DVec3::X][..], velocity, velocity.with_x(0.0)),
            (
                "a slope",
                &[slope],
                velocity,
                velocity.reject_from_normalized(slope),
            ),
            ("a crease", &crease, DVec3::new(-0.3, 1.0, -1.5), DVec3::Y),
        ] {
            let ball = props::ball().with_linear_velocity(velocity);
            let (mut lab, ball) = among_walls(subject, kind, normals, BALL_RADIUS + 0.1, ball)?;
            lab.note(format!("They form {what}."));
            lab.run_for(0.6)?;
            let left = lab.state(ball)?.linear_velocity;
            lab.expect_vector(
                ball,
                "velocity",
                "m/s",
                left,
                Near::new(kept, 0.05 * velocity.length()),
            )
            .because(
                "The impact takes some of the motion along the surface, or leaves some across it.",
            )?;
        }
        Ok(())
    })
}

/// The ball gains its 100 m/s only after its hand-over, by falling 5 m.
fn expect_to_stop_a_fall(subject: &Subject, kind: Kind) -> Outcome {
    let Ok(mut lab) = Lab::for_contact_under(subject, DVec3::NEG_Z * 1000.0) else {
        return Ok(());
    };
    lab.note("It starts at rest, and a gravity of 1,000 m/s² speeds it up.");
    lab.add_scene(props::slab(
        kind,
        DVec3::new(2.0, 2.0, 0.01),
        Pose::from_position(SPOT),
    ));
    let ball = lab.add(props::body(Shape::sphere(0.05)).at(SPOT + DVec3::Z * 5.0))?;
    lab.run_for(0.1 + 2.0 * lab.step)?;
    lab.expect(ball, &Quantity::height(), Band::at_least(SPOT.z - 0.02))
        .because("Continuous collision detection may depend on the speed at the hand-over.")
}

fn no_tunnelling() -> [Check; 2] {
    let scene = "A ball of radius 5 cm flies at 100 m/s at a {kind} wall that is 2 cm thick.";
    let name = "physics::fast_ball_does_not_pass_a_thin_wall";
    Check::for_each_kind("PHYS-8", name, scene, |subject, kind| {
        // One distance might happen to end a step inside the wall.
        let half = DVec3::new(0.01, 2.0, 2.0);
        let mut walls = vec![
            ("box", Shape::cuboid(half)),
            ("hull", Shape::convex(props::corners(half))),
        ];
        if kind == Kind::Static {
            walls.push((
                "mesh",
                props::extrusion(&[(-0.01, -1.0), (-0.01, 3.0)], 2.0),
            ));
        }
        let mut cases = walls
            .iter()
            .flat_map(|wall| [2.13, 2.54, 3.07].map(|it| (wall, it)));
        cases.try_for_each(|((what, wall), distance)| {
            let mut lab = Lab::for_contact(subject)?;
            lab.note(format!(
                "It starts {distance} m from the wall, which is a {what}."
            ));
            lab.add_scene(props::scenery(kind, wall.clone()).at(SPOT));
            let ball = props::body(Shape::sphere(0.05)).at(SPOT - DVec3::X * distance);
            let ball = lab.add(ball.with_linear_velocity(DVec3::X * 100.0))?;
            lab.run_for(0.15)?;
            let before_the_wall = Band::lopsided(SPOT.x - 0.06, f64::INFINITY, 0.06);
            lab.expect(ball, &Quantity::position(0), before_the_wall)
                .because(
                    "There is no continuous collision detection against this kind of scene body.",
                )
        })?;
        expect_to_stop_a_fall(subject, kind)
    })
}
