//! SCENE-7 and SCENE-8: friction and restitution. Both sides always have the same value. In must
//! checks it is 0 or 1, on which every rule for combining them agrees.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{BodyDesc, DQuat, DVec3, Material, Pose, SceneBody, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, CRATE, GRIPPY, Place, SLIPPERY, SPOT};
use crate::lab::{Band, Body, GRAVITY, Kind, Lab, Quantity, Sweep};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(slides());
    checks.extend(holds());
    checks.extend(no_bounce());
    checks.extend(full_bounce());
    checks.extend(any_bounce());
    checks.push(own_bounce());
}

/// Convex shapes and, where the kind has to collide as one, a mesh, each with its top at `top`.
fn surfaces(kind: Kind, top: Pose) -> Vec<(&'static str, SceneBody)> {
    let block = props::ramp(kind, top);
    let half_extents = DVec3::new(3.5, 4.0, 0.25);
    let hull = block
        .clone()
        .with_shapes(Shape::convex(props::corners(half_extents)));
    let parts = [
        Shape::sphere(0.2).at(DVec3::NEG_Z),
        Shape::cuboid(half_extents),
    ];
    let pair = block.clone().with_shapes(parts);
    let mut surfaces = vec![
        ("a box", block),
        ("a hull", hull),
        ("the second shape of a body", pair),
    ];
    if kind == Kind::Static {
        // The diagonal between its two triangles stays clear of what lies at `top`.
        let aside = Pose::from_position(DVec3::X * 3.0);
        surfaces.push((
            "a mesh",
            props::scenery(kind, props::grid(1, 9.0)).posed(top * aside),
        ));
    }
    surfaces
}

/// Two capsules along Y, 0.6 m apart, that reach `radius` above and below `height`.
fn rails(radius: f64, half_segment: f64, height: f64) -> [Shape; 2] {
    let lying = Shape::capsule(radius, half_segment).turned(DQuat::from_rotation_x(FRAC_PI_2));
    [-0.3, 0.3].map(|x| lying.clone().at(DVec3::new(x, 0.0, height)))
}

/// Bodies of each kind of shape that lie flat and cannot roll.
fn boxes() -> [(&'static str, BodyDesc); 5] {
    let feet = props::corners(CRATE.with_z(0.0)).into_iter().take(4);
    let feet = Vec::from_iter(feet.map(|place| Shape::sphere(CRATE.z).at(place)));
    let pair = [Shape::sphere(0.1), Shape::cuboid(CRATE)];
    [
        ("a box", props::body(Shape::cuboid(CRATE))),
        ("a hull", props::body(Shape::convex(props::corners(CRATE)))),
        ("the second shape of a body", props::body(pair)),
        (
            "a body of two capsules",
            props::body(rails(CRATE.z, 0.5, 0.0)),
        ),
        ("a body of four spheres", props::body(feet)),
    ]
}

fn with_box_on_slope(
    subject: &Subject,
    kind: Kind,
    material: Material,
    judge: fn(&mut Lab, Body) -> Outcome,
) -> Outcome {
    let slope = props::slope(30.0);
    let (mut surfaces, boxes) = (surfaces(kind, slope), boxes());
    let track = props::scenery(kind, rails(0.15, 3.0, -0.15));
    surfaces.push(("two capsules", track.posed(slope)));
    let on_each_surface = surfaces.iter().map(|surface| (surface, &boxes[0]));
    let other_boxes = boxes[1..].iter().map(|block| (&surfaces[0], block));
    for ((below, surface), (above, block)) in on_each_surface.chain(other_boxes) {
        let mut lab = Lab::for_contact(subject)?;
        lab.note(format!("The slope is {below}, and on it lies {above}."));
        // Neither another body's friction nor that of the component's last export may count.
        let other = Material::new(1.0 - material.friction, 0.0);
        let surface = surface.clone().with_component(props::COMPONENT);
        lab.add_scene(props::floor_at(kind, SPOT - DVec3::Z * 6.0).with_material(other));
        let earlier = lab.add_scene(surface.clone().with_material(other));
        lab.send_update()?;
        lab.remove_scene(earlier);
        lab.add_scene(surface.with_material(material));
        let block = block
            .clone()
            .posed(slope * Pose::from_position(DVec3::Z * CRATE.z));
        let block = lab.add(block.with_material(material))?;
        judge(&mut lab, block)?;
    }
    Ok(())
}

/// For a box that has just been laid on [`props::slope`] of 30°, with friction 0.
pub(super) fn expect_to_slide(lab: &mut Lab, block: Body) -> Outcome {
    lab.run_for(0.5)?;
    let downhill = props::slope(30.0).rotation * DVec3::NEG_Y;
    let speed = Quantity::new("speed downhill", "m/s", move |it| {
        it.linear_velocity.dot(downhill)
    });
    let free = GRAVITY.dot(downhill) * lab.time();
    lab.expect(block, &speed, Band::around(free, 0.2 * free))
        .because("A friction of 0 may be taken for unset, or either body's be left at a default.")
}

/// For a box that has just been laid on [`props::slope`] of 30°, with friction 1.
pub(super) fn expect_to_hold(lab: &mut Lab, block: Body) -> Outcome {
    lab.run_for(0.6)?;
    let (since, settled) = (lab.time(), lab.position(block)?);
    lab.run_for(1.0)?;
    let creep = Quantity::distance_from("creep", settled);
    lab.expect(block, &creep, Band::at_most(0.01 * (lab.time() - since)))
        .because("Friction may be ignored, left at a default, or written to restitution.")
}

fn slides() -> [Check; 2] {
    let scene = "A box is laid on a {kind} slope of 30°, with friction 0 on both.";
    Check::for_each_kind(
        "SCENE-7",
        "scene::box_slides_without_friction",
        scene,
        |subject, kind| with_box_on_slope(subject, kind, SLIPPERY, expect_to_slide),
    )
    .map(Check::with_plain_bodies)
}

fn holds() -> [Check; 2] {
    let scene = "A box is laid on a {kind} slope of 30°, with friction 1 on both, and watched for \
                 1 s after it has settled.";
    Check::for_each_kind(
        "SCENE-7",
        "scene::box_holds_with_friction",
        scene,
        |subject, kind| with_box_on_slope(subject, kind, GRIPPY, expect_to_hold),
    )
    .map(Check::with_plain_bodies)
}

/// Drops a ball, and returns the height of its origin at the top of its first bounce.
fn drop_ball(
    lab: &mut Lab,
    floor: SceneBody,
    height: f64,
    material: Material,
) -> Outcome<(Body, f64)> {
    lab.add_scene(floor.with_material(material));
    let ball = props::ball().at(SPOT + DVec3::Z * (BALL_RADIUS + height));
    let ball = lab.add(ball.with_material(material))?;
    lab.run_for(2.3 * (2.0 * height / GRAVITY.length()).sqrt())?;
    let heights: Vec<_> = lab
        .trace(ball)
        .iter()
        .map(|it| it.state.pose.position.z)
        .collect();
    let lowest = heights
        .windows(2)
        .take_while(|pair| pair[1] <= pair[0] + 1e-6)
        .count();
    Ok((
        ball,
        heights[lowest..].iter().copied().fold(f64::MIN, f64::max),
    ))
}

fn no_bounce() -> [Check; 2] {
    let scene =
        "A ball is dropped 1 m onto a {kind} floor, with restitution 0 and friction 1 on both.";
    let name = "scene::ball_does_not_bounce_without_restitution";
    Check::for_each_kind("SCENE-7", name, scene, |subject, kind| {
        surfaces(kind, Pose::from_position(SPOT))
            .into_iter()
            .try_for_each(|(what, floor)| {
                let mut lab = Lab::for_contact(subject)?;
                lab.note(format!("The floor is {what}."));
                let (ball, peak) = drop_ball(&mut lab, floor, 1.0, GRIPPY)?;
                // By height, because a velocity also holds the correction of the overlap.
                let rest = lab
                    .position(ball)?
                    .z
                    .clamp(SPOT.z + BALL_RADIUS, SPOT.z + BALL_RADIUS + 0.01);
                let share = (peak - rest).max(0.0).sqrt();
                lab.expect_value(
                    ball,
                    "rebound, as a share of the impact speed,",
                    "",
                    share,
                    Band::at_most(0.2),
                )
                .because("Restitution may be left at a default, or friction be written to it.")?;
                lab.expect_resting_on(ball, SPOT.z).blaming("SCENE-1")
            })
    })
    .map(Check::with_plain_bodies)
}

fn expect_bounce(
    subject: &Subject,
    what: &str,
    floor: SceneBody,
    height: f64,
    restitution: f64,
) -> Outcome {
    let mut lab = Lab::for_contact(subject)?;
    lab.note(format!("The floor is {what}."));
    let (ball, peak) = drop_ball(&mut lab, floor, height, Material::new(0.0, restitution))?;
    let (due, speed) = (
        restitution * restitution * height,
        (2.0 * GRAVITY.length() * height).sqrt(),
    );
    // The bounce may come a step early or late.
    let band = Band::around(due, 0.1 * due + speed * lab.step);
    let rise = peak - SPOT.z - BALL_RADIUS;
    let outcome = lab.expect_value(ball, "height of the bounce", "m", rise, band);
    match (rise.max(0.0) / height).sqrt() / restitution {
        ..0.3 => {
            outcome.because("The restitution of the scene body or of the own body may be ignored.")
        }
        0.3..1.0 => outcome.because(
            "The ball rebounds, but with less restitution than is given. It may be capped below \
             1, scaled, or averaged with a default.",
        ),
        _ => outcome.because("The ball gains energy: overlap may be corrected by velocity."),
    }
}

fn full_bounce() -> [Check; 2] {
    let scene = "A ball is dropped 2 m onto a {kind} floor, with restitution 1 on both.";
    let name = "scene::ball_bounces_back_with_restitution";
    Check::for_each_kind("SCENE-8", name, scene, |subject, kind| {
        let mut floors = surfaces(kind, Pose::from_position(SPOT)).into_iter();
        floors.try_for_each(|(what, floor)| expect_bounce(subject, what, floor, 2.0, 1.0))
    })
    .map(Check::with_plain_bodies)
}

fn any_bounce() -> [Check; 2] {
    let scene = "A ball is dropped 0.3 to 8 m onto a {kind} floor, with the same restitution e of \
                 0.45 to 1 on both. It has to come back to e² of its height.";
    let name = "scene::ball_bounces_by_any_restitution";
    Check::for_each_kind("SCENE-8", name, scene, |subject, kind| {
        let bounce = |height, restitution| {
            expect_bounce(subject, "a box", props::floor(kind), height, restitution)
        };
        Sweep::of("the restitution", "", 1.0)
            .down_to(
                &[0.7, 0.45],
                "The two restitutions may be multiplied, or be rounded to 0 or 1.",
            )
            .run(|restitution| bounce(2.0, restitution))?;
        Sweep::of("the height of the drop", "m", 2.0)
            .down_to(
                &[0.3],
                "The speed below which nothing bounces may be above 2 m/s.",
            )
            .up_to(&[8.0], "The speed of a rebound may be clamped.")
            .run(|height| bounce(height, 1.0))
    })
    .map(Check::across_forms_and_masses)
}

fn own_bounce() -> Check {
    let scene = "Two equal balls meet head on at 2 m/s each, with the same restitution of 0 or 1.";
    let name = "scene::own_bodies_bounce_by_their_restitution";
    Check::new("SCENE-8", name, scene, |subject| {
        [0.0, 1.0].into_iter().try_for_each(|restitution| {
            let mut lab = Lab::for_contact_under(subject, DVec3::ZERO)?;
            lab.note(format!("Both restitutions are {restitution}."));
            let ball = |side: DVec3| {
                let ball = props::ball().with_material(Material::new(0.0, restitution));
                ball.at(SPOT + side * 0.4).with_linear_velocity(side * -2.0)
            };
            lab.add(ball(DVec3::NEG_X))?;
            let judged = lab.add(ball(DVec3::X))?;
            lab.run_for(0.4)?;
            let rebound = Band::around(2.0 * restitution, 0.4);
            lab.expect(judged, &Quantity::velocity(0), rebound)
                .because("Between two own bodies, the restitution is not the given one.")
        })
    })
    .needing(&[Capability::RigidBodies, Capability::Contacts])
}
