//! PHYS-3, PHYS-4 and PHYS-7: sliding, rolling and resting.

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Material, Pose, SceneBody, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, CRATE, GRIPPY, Place, SLIPPERY, SPOT};
use crate::lab::{Band, Body, GRAVITY, Kind, Lab, Quantity, Sweep};
use crate::subject::Subject;

/// How far one contact may sink, in metres.
const SINK: f64 = 0.005;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(sliding());
    checks.extend(rolling());
    checks.extend(resting());
    checks.extend(rises_out_of_the_floor());
    checks.extend(stack());
    checks.extend(any_stack());
    checks.extend(flush_boxes());
    checks.push(mesh_seams());
}

/// Lays a body on a slope, and compares its acceleration with `share` of gravity.
fn expect_descent(
    subject: &Subject,
    kind: Kind,
    degrees: f64,
    body: BodyDesc,
    height: f64,
    share: f64,
) -> Outcome {
    let mut lab = Lab::for_contact(subject)?;
    lab.note(format!(
        "The slope has {degrees}°, and both frictions are {}.",
        body.material.friction
    ));
    let slope = props::slope(degrees);
    lab.add_scene(props::ramp(kind, slope).with_material(body.material));
    let body = lab.add(body.posed(slope * Pose::from_position(DVec3::Z * height)))?;
    lab.run_for(0.25)?;
    let (since, before) = (lab.time(), lab.state(body)?.linear_velocity);
    lab.run_for(0.5)?;
    let gain = (lab.state(body)?.linear_velocity - before).dot(slope.rotation * DVec3::NEG_Y);
    let due = share * GRAVITY.length();
    lab.expect_value(
        body,
        "acceleration downhill",
        "m/s²",
        gain / (lab.time() - since),
        Band::around(due, 0.03 * due),
    )
}

fn sliding() -> [Check; 2] {
    let scene = "A flat box slides down a {kind} slope.";
    let name = "physics::box_slides_by_the_textbook";
    Check::for_each_kind("PHYS-3", name, scene, |subject, kind| {
        [(30.0_f64, SLIPPERY), (60.0, GRIPPY)]
            .into_iter()
            .try_for_each(|(degrees, material)| {
                let (sine, cosine) = degrees.to_radians().sin_cos();
                let block = props::body(Shape::cuboid(CRATE)).with_material(material);
                expect_descent(
                    subject,
                    kind,
                    degrees,
                    block,
                    CRATE.z,
                    sine - material.friction * cosine,
                )
                .because("The friction in sliding is not μ times the normal force.")
            })
    })
}

fn rolling() -> [Check; 2] {
    let scene = "A solid ball of 1 cm to 1 m radius rolls down a {kind} slope.";
    let name = "physics::ball_rolls_by_the_textbook";
    Check::for_each_kind("PHYS-3", name, scene, |subject, kind| {
        let roll = |radius: f64| {
            let ball = props::body(Shape::sphere(radius)).with_material(GRIPPY);
            // A small ball gets a gentle slope, so that it meets no limit on the spin.
            let degrees = (100.0 * radius).min(20.0);
            let share = 5.0 / 7.0 * degrees.to_radians().sin();
            expect_descent(subject, kind, degrees, ball, radius, share)
                .because("The ball's inertia may not be 2/5 m r², or rolling may meet resistance.")
        };
        let mistake = "Rolling meets a hidden resistance, or the ball's inertia is limited.";
        Sweep::of("the ball's radius", "m", BALL_RADIUS)
            .down_to(&[0.04, 0.01], mistake)
            .up_to(&[1.0], mistake)
            .run(roll)
    })
}

/// After 1 s of settling, each body keeps still for 3 s. The nth lies on `contacts(n)` contacts.
fn expect_still(lab: &mut Lab, bodies: &[Body], contacts: fn(usize) -> usize) -> Outcome {
    lab.run_for(1.0)?;
    let since = lab.time();
    let settled: Vec<_> = bodies
        .iter()
        .map(|body| lab.position(*body))
        .collect::<Outcome<_>>()?;
    lab.run_for(3.0)?;
    for (index, (body, place)) in bodies.iter().zip(settled).enumerate() {
        lab.note(format!("This is body {}.", index + 1));
        let height = lab.handed_over(*body).pose.position.z;
        let allowed = SINK * contacts(index) as f64;
        lab.expect_since(
            since,
            *body,
            &Quantity::height(),
            Band::around(height, allowed),
        )
        .because("A resting body sinks in, or is held above the surface.")?;
        lab.expect_since(
            since,
            *body,
            &Quantity::distance_from("drift", place),
            Band::at_most(SINK),
        )
        .because("A resting body creeps sideways.")?;
        lab.expect_since(since, *body, &Quantity::speed(), Band::at_most(0.01))
            .because("A resting body jitters, or gains energy.")?;
    }
    Ok(())
}

fn resting() -> [Check; 2] {
    let scene =
        "A ball, a box, a lying capsule and a hull are laid side by side on a {kind} floor.";
    let name = "physics::resting_bodies_keep_still";
    Check::for_each_kind("PHYS-4", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        let lying = Shape::capsule(0.2, 0.3).turned(DQuat::from_rotation_x(90_f64.to_radians()));
        let shapes = [
            (Shape::sphere(BALL_RADIUS), BALL_RADIUS),
            (Shape::cuboid(CRATE), CRATE.z),
            (lying, 0.2),
            (Shape::convex(props::corners(CRATE)), CRATE.z),
        ];
        let bodies = shapes
            .into_iter()
            .zip([-1.8, -0.6, 0.6, 1.8])
            .map(|((shape, height), x)| {
                lab.add(
                    props::body(shape)
                        .at(SPOT + DVec3::new(x, 0.0, height))
                        .with_material(GRIPPY),
                )
            });
        let bodies: Vec<_> = bodies.collect::<Outcome<_>>()?;
        expect_still(&mut lab, &bodies, |_| 1)
    })
}

/// An engine that stops a body at the surface shows its slop only in an overlap that it is given.
fn rises_out_of_the_floor() -> [Check; 2] {
    let scene = "A box starts 18 mm inside a {kind} floor, and another is dropped 1 m onto it.";
    let name = "physics::body_rests_near_the_surface_however_it_came";
    Check::for_each_kind("PHYS-4", name, scene, |subject, kind| {
        [-0.018, 1.0].into_iter().try_for_each(|gap| {
            let mut lab = Lab::for_contact(subject)?;
            lab.note(format!("This one starts {gap} m above the floor."));
            lab.add_scene(props::floor(kind));
            let block = props::body(Shape::cuboid(CRATE)).with_material(GRIPPY);
            let block = lab.add(block.at(SPOT + DVec3::Z * (CRATE.z + gap)))?;
            lab.run_for(2.0)?;
            // With 0.5 mm to spare, for an engine whose slop is exactly the limit.
            let resting = Band::around(SPOT.z + CRATE.z, SINK + 0.0005);
            lab.expect(block, &Quantity::height(), resting).because(
                "The engine's penetration slop, which it leaves uncorrected, is over 5 mm.",
            )
        })
    })
}

fn stack() -> [Check; 2] {
    let scene =
        "Five equal cubes of 0.5 m are stacked on a {kind} floor, each a little off the last.";
    let name = "physics::stack_keeps_still";
    Check::for_each_kind("PHYS-4", name, scene, |subject, kind| {
        expect_still_stack(subject, kind, 5, 0.5)
    })
    .map(|check| check.needing(&[Capability::Contacts]))
}

fn any_stack() -> [Check; 2] {
    let scene = "Up to 8 equal cubes of 0.1 to 2 m are stacked on a {kind} floor.";
    let name = "physics::any_stack_keeps_still";
    Check::for_each_kind("PHYS-4", name, scene, |subject, kind| {
        let mistake = "The stack sinks, creeps or sways.";
        Sweep::of("the cubes' side", "m", 0.5)
            .down_to(&[0.1], mistake)
            .up_to(&[2.0], mistake)
            .run(|side| expect_still_stack(subject, kind, 2, side))?;
        Sweep::of_count("the number of cubes", 2)
            .up_to(
                &[8],
                "The solver's iterations may not reach the top, or it may lose contacts or their \
                 warm start when it holds more bodies.",
            )
            .run_counts(|count| expect_still_stack(subject, kind, count, 0.5))
    })
    .map(|check| check.needing(&[Capability::Contacts]))
}

fn expect_still_stack(subject: &Subject, kind: Kind, count: u32, side: f64) -> Outcome {
    let mut lab = Lab::for_contact(subject)?;
    lab.add_scene(props::floor(kind));
    let cube = props::body(Shape::cuboid(DVec3::splat(side / 2.0))).with_material(GRIPPY);
    let cubes = (0..count).map(|level| {
        let place = DVec3::new(
            0.04 * f64::from(level % 2),
            0.02 * f64::from(level % 3),
            0.5 + f64::from(level),
        );
        lab.add(cube.clone().at(SPOT + place * side))
    });
    let cubes: Vec<_> = cubes.collect::<Outcome<_>>()?;
    expect_still(&mut lab, &cubes, |level| level + 1)
}

/// A box slides and a ball rolls over `ground` for 1 s, at 3 m/s and slantwise to the seams.
fn expect_smooth_ride(subject: &Subject, ground: &[SceneBody]) -> Outcome {
    let velocity = DVec3::new(2.88, 0.84, 0.0);
    let rolling = props::ball().with_angular_velocity(DVec3::Z.cross(velocity) / BALL_RADIUS);
    let riders: [(&str, BodyDesc, f64, Material); 2] = [
        (
            "A box slides without friction.",
            props::body(Shape::cuboid(CRATE)),
            CRATE.z,
            SLIPPERY,
        ),
        ("A ball rolls.", rolling, BALL_RADIUS, GRIPPY),
    ];
    riders
        .into_iter()
        .try_for_each(|(what, rider, height, material)| {
            let mut lab = Lab::for_contact(subject)?;
            lab.note(what);
            for piece in ground {
                lab.add_scene(piece.clone().with_material(material));
            }
            let rider = rider
                .at(SPOT + DVec3::new(-1.5, -0.45, height))
                .with_material(material);
            let rider = lab.add(rider.with_linear_velocity(velocity))?;
            lab.run_for(1.0)?;
            let change = Quantity::new("change of velocity", "m/s", move |it| {
                it.linear_velocity.distance(velocity)
            });
            lab.expect_since(0.15, rider, &change, Band::at_most(0.1))
                .because("The body hits internal edges (ghost collisions), or is damped.")
        })
}

fn flush_boxes() -> [Check; 2] {
    let scene = "Bodies cross a floor of five {kind} boxes that lie flush.";
    let name = "physics::seams_between_boxes_do_not_deflect";
    Check::for_each_kind("PHYS-7", name, scene, |subject, kind| {
        let top = |x: f64| Pose::from_position(SPOT + DVec3::X * x);
        let ground = [-2.0, -1.0, 0.0, 1.0, 2.0]
            .map(|x| props::slab(kind, DVec3::new(0.5, 2.0, 0.25), top(x)));
        expect_smooth_ride(subject, &ground)
    })
}

fn mesh_seams() -> Check {
    let scene = "Bodies cross a flat static mesh with cells of 0.5 m.";
    let name = "physics::seams_between_triangles_do_not_deflect";
    Check::new("PHYS-7", name, scene, |subject| {
        expect_smooth_ride(
            subject,
            &[props::scenery(Kind::Static, props::grid(10, 0.5)).at(SPOT)],
        )
    })
    .needing(&[Capability::StaticSceneGeometry])
}
