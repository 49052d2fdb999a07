//! SCENE-7 and SCENE-8: friction and restitution. Both sides always have the same value, 0 or 1, on
//! which every rule for combining them agrees.

use ubot_physics_api::{BodyDesc, DVec3, Material, Pose, SceneBody, Shape};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, BALL_RADIUS, CRATE, GRIPPY, Place, SLIPPERY, SPOT};
use crate::lab::{Band, Body, GRAVITY, Kind, Lab, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(slides());
    checks.extend(holds());
    checks.extend(no_bounce());
    checks.extend(full_bounce());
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

/// A flat box in each form that an own body can give it.
fn boxes() -> [(&'static str, BodyDesc); 3] {
    let pair = [Shape::sphere(0.1), Shape::cuboid(CRATE)];
    [
        ("a box", props::body(Shape::cuboid(CRATE))),
        ("a hull", props::body(Shape::convex(props::corners(CRATE)))),
        ("the second shape of a body", props::body(pair)),
    ]
}

fn with_box_on_slope(
    subject: &Subject,
    kind: Kind,
    material: Material,
    judge: fn(&mut Lab, Body) -> Outcome,
) -> Outcome {
    let slope = props::slope(30.0);
    let (surfaces, boxes) = (surfaces(kind, slope), boxes());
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

fn slides() -> [Check; 2] {
    let scene = "A box is laid on a {kind} slope of 30°, with friction 0 on both.";
    Check::for_each_kind(
        "SCENE-7",
        "scene::box_slides_without_friction",
        scene,
        |subject, kind| {
            with_box_on_slope(subject, kind, SLIPPERY, |lab, block| {
                lab.run_for(0.5)?;
                let downhill = props::slope(30.0).rotation * DVec3::NEG_Y;
                let speed = Quantity::new("speed downhill", "m/s", move |it| {
                    it.linear_velocity.dot(downhill)
                });
                let free = GRAVITY.dot(downhill) * lab.time();
                lab.expect(block, &speed, Band::around(free, 0.2 * free))
                    .because("The friction of either body may be left at a default.")
            })
        },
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
        |subject, kind| {
            with_box_on_slope(subject, kind, GRIPPY, |lab, block| {
                lab.run_for(0.6)?;
                let (since, settled) = (lab.time(), lab.position(block)?);
                lab.run_for(1.0)?;
                let creep = Quantity::distance_from("creep", settled);
                lab.expect(block, &creep, Band::at_most(0.01 * (lab.time() - since)))
                    .because(
                        "Friction may be ignored, left at a default, or written to restitution.",
                    )
            })
        },
    )
    .map(Check::with_plain_bodies)
}

/// Drops a ball, and gives the height of its origin at the top of its first bounce.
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
    Check::for_each_kind(
        "SCENE-7",
        "scene::ball_does_not_bounce_without_restitution",
        scene,
        |subject, kind| {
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
                        ("rebound, as a share of the impact speed,", ""),
                        share,
                        Band::at_most(0.2),
                    )
                    .because(
                        "Restitution may be left at a default, or friction be written to it.",
                    )?;
                    lab.expect_resting_on(ball, SPOT.z).blaming("SCENE-1")
                })
        },
    )
    .map(Check::with_plain_bodies)
}

fn full_bounce() -> [Check; 2] {
    let scene = "A ball is dropped 2 m onto a {kind} floor, with restitution 1 on both.";
    Check::for_each_kind(
        "SCENE-8",
        "scene::ball_bounces_back_with_restitution",
        scene,
        |subject, kind| {
            let mut lab = Lab::for_contact(subject)?;
            let (ball, peak) =
                drop_ball(&mut lab, props::floor(kind), 2.0, Material::new(0.0, 1.0))?;
            // The bounce may come a step early or late, at 6.3 m/s.
            let band = Band::around(2.0, 0.2 + 6.3 * lab.step);
            lab.expect_value(
                ball,
                ("height of the bounce", "m"),
                peak - SPOT.z - BALL_RADIUS,
                band,
            )
            .because("The restitution of the scene body or of the own body may be ignored.")
        },
    )
    .map(Check::with_plain_bodies)
}
