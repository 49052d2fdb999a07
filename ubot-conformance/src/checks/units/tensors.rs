//! UNIT-5: the inertia tensor, measured by the spin that a contact impulse gives.

use std::f64::consts::FRAC_PI_2;

use ubot_physics_api::{DMat3, DQuat, DVec3, Inertia, Pose, Shape};

use super::impact::Impact;
use super::inertia::{TENSOR_CAUSE, inertia_about, slanted_axes};
use crate::checks::Check;
use crate::checks::shapes::Role;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, GRIPPY, Place, SLIPPERY, SPOT};
use crate::lab::solids::{Solid, body_of};
use crate::lab::{Band, Kind, Lab, Sweep, WEAK_GRAVITY};
use crate::subject::Subject;

const BLOCK: DVec3 = DVec3::new(0.8, 0.55, 0.3);

const MASS_CLAMP: &str = "The tensor may be clamped or replaced outside some range, while the \
                          mass is not.";

pub(super) fn list(checks: &mut Vec<Check>) {
    for role in Role::OWN {
        checks.extend([
            role.named(
                "UNIT-5",
                "units::given_tensor_sets_the_spin_after_a_blow",
                "A level plate or a ball with a given inertia falls on a ball, off centre and \
                 without friction. Its spin is compared with its change of momentum.",
                move |subject| given_tensors(subject, role),
            ),
            role.named(
                "UNIT-5",
                "units::tensor_follows_from_the_shapes",
                "Bodies with no given inertia fall on a ball, off centre and without friction. \
                 Each one's spin is compared with its change of momentum.",
                move |subject| tensors_from_shapes(subject, role),
            ),
            role.named(
                "UNIT-5",
                "units::tensor_is_right_at_any_scale",
                "Bodies of 1e-6 to 1e9 kg, of many sizes, offsets and given tensors, fall on a \
                 ball off centre. Each one's spin is compared with its change of momentum.",
                move |subject| tensors_at_any_scale(subject, role),
            )
            .across_forms(),
        ]);
    }
    let rolling = Check::for_each_kind(
        "UNIT-5",
        "units::ball_of_any_size_has_its_inertia",
        "A ball of 2 mm to 1 m radius skids on a {kind} floor until it rolls. It keeps 5/7 of the \
         speed that it has without friction.",
        balls_of_any_size,
    );
    checks.extend(rolling.map(Check::with_plain_bodies));
}

fn given_tensors(subject: &Subject, role: Role) -> Outcome {
    let inertia_on = |axes| inertia_about(axes, DVec3::new(-0.15, 0.25, 0.0));
    for axes in slanted_axes() {
        let outcome = Impact::on_plate(inertia_on(axes), 2.0).expect_due_spin(subject, role);
        outcome.because(TENSOR_CAUSE)?;
    }
    let inertia = inertia_on(DQuat::IDENTITY);
    let ball = props::body(Shape::sphere(0.5)).with_mass(2.0);
    let (ball, point) = (ball.with_inertia(inertia), DVec3::NEG_Z * 0.5);
    let what = "a ball with a given inertia";
    Impact::new(what, ball, inertia, point, DVec3::NEG_Z)
        .expect_due_spin(subject, role)
        .because(
            "A body of one sphere seems to get a solid ball's tensor instead of the given one.",
        )
}

/// Each case adds one feature to those before it, so the first that fails names the mistake.
fn tensors_from_shapes(subject: &Subject, role: Role) -> Outcome {
    let block = || [Solid::cuboid(BLOCK)];
    let corner = DVec3::new(0.6, 0.4, BLOCK.z);
    let on_block = |mass| Impact::on_top("a box", &block(), mass, corner);
    let on_side = {
        let (body, inertia) = body_of(&block(), 1.0);
        let point = DVec3::new(0.6, BLOCK.y, 0.15);
        Impact::new("the side of a box", body, inertia, point, DVec3::Y)
    };
    let on_octahedron = {
        let (body, inertia) = body_of(&[Solid::octahedron(1.0)], 1.0);
        let point = DVec3::new(0.7, 0.15, 0.15);
        Impact::new("an octahedron", body, inertia, point, DVec3::ONE)
    };
    let on_capsule = {
        let (body, inertia) = body_of(&[Solid::capsule(0.6, 0.6)], 1.0);
        let point = DVec3::new(0.6, 0.0, 0.55);
        Impact::new("a short capsule", body, inertia, point, DVec3::X)
    };
    let on_pyramid = {
        let (body, inertia) = body_of(&[Solid::pyramid(DVec3::new(2.0, 0.7, 0.5))], 1.0);
        let point = DVec3::new(0.0, 0.5, 0.3);
        Impact::new("a pyramid", body, inertia, point, DVec3::NEG_X)
    };
    let rotated = |solid: Solid, rotation| [solid.transformed(Pose::new(DVec3::ZERO, rotation))];
    let yaw = DQuat::from_rotation_z(0.7);
    let bar = DVec3::new(0.9, 0.3, 0.2);
    let lying = rotated(Solid::capsule(0.2, 0.9), DQuat::from_rotation_y(FRAC_PI_2));
    let end = DVec3::new(0.7, 0.0, 0.2);
    let cube = |half: f64, x: f64| Solid::cuboid(DVec3::splat(half)).moved(DVec3::X * x);
    let pair = [cube(0.2, 0.7), cube(0.2, -0.7)];
    let unequal = [cube(0.2, 0.7), cube(0.15, -0.7), Solid::sphere(0.4)];
    let overlapping = [
        cube(0.2, 0.7),
        cube(0.2, -0.7),
        cube(0.2, 0.0),
        cube(0.2, 0.0),
    ];
    let cases = [
        (
            on_block(1.0),
            "The inertia of a plain box is wrong. Every tensor may be off by one factor or \
             replaced by a default, or a formula may take half extents for full ones.",
        ),
        (on_side, "Two axes of a box's inertia may be swapped."),
        (
            on_block(7.0),
            "The inertia is right for 1 kg only: it is not scaled to the body's mass.",
        ),
        (
            Impact::on_top(
                "a cube 1 m off its origin",
                &[cube(0.5, 1.0)],
                1.0,
                DVec3::new(1.35, 0.0, 0.5),
            ),
            "The tensor from the shapes may be taken about the origin, not about the centre of \
             mass.",
        ),
        (
            Impact::on_top("a box as a hull", &[Solid::cuboid_hull(BLOCK)], 1.0, corner),
            "A hull's inertia is not that of its solid volume. It may be that of its points, its \
             surface or its bounding sphere.",
        ),
        (
            on_octahedron,
            "A hull's inertia seems to be that of its bounding box.",
        ),
        (
            on_pyramid,
            "A hull's inertia may be taken about its origin or the mean of its points, not about \
             its centre of mass.",
        ),
        (
            on_capsule,
            "A capsule's inertia may be that of its bounding box, or of a cylinder.",
        ),
        (
            Impact::on_top("a capsule that is turned in its body", &lying, 1.0, end),
            "A shape's local rotation may not be applied to its inertia.",
        ),
        (
            Impact::on_top(
                "a box turned by 40°",
                &rotated(Solid::cuboid(bar), yaw),
                1.0,
                yaw * end,
            ),
            "The tensor from the shapes may be cut to its diagonal, or its principal axes be \
             inverted.",
        ),
        (
            Impact::on_top("one of two cubes", &pair, 1.0, end),
            "The inertia of several shapes may lack the parallel-axis term, or some of the shapes.",
        ),
        (
            Impact::on_top("a cube beside two unequal shapes", &unequal, 1.0, end),
            "Shapes may not count by their volume in the inertia.",
        ),
        (
            Impact::on_top(
                "one of four cubes, two in one place",
                &overlapping,
                1.0,
                end,
            ),
            "An overlap of shapes may count only once in the inertia. It counts for each shape.",
        ),
    ];
    for (impact, cause) in cases {
        impact.expect_due_spin(subject, role).because(cause)?;
    }
    Ok(())
}

fn tensors_at_any_scale(subject: &Subject, role: Role) -> Outcome {
    let expect = |impact: Impact| impact.expect_due_spin(subject, role);
    let block = |scale: f64, mass: f64, offset: f64| {
        let offset = DVec3::new(0.6, -0.8, 0.0) * offset;
        let parts = [Solid::cuboid(BLOCK * scale).moved(offset)];
        let corner = DVec3::new(0.6, 0.4, BLOCK.z) * scale + offset;
        expect(Impact::on_top("a box", &parts, mass, corner))
    };
    let given = |moments: DVec3, mass: f64| {
        // The slight rotation puts small terms off the diagonal.
        let axes = DQuat::from_rotation_z(0.03);
        let tensor = props::rotated_tensor(DMat3::from_diagonal(moments * mass), axes);
        let centre = DVec3::new(0.2, 0.0, 0.0);
        expect(Impact::on_plate(Inertia::new(centre, tensor), mass))
    };
    Sweep::of("the mass", "kg", 2.0)
        .down_to(&[0.01, 1e-4, 1e-6], MASS_CLAMP)
        .up_to(&[1e3, 1e6, 1e9], MASS_CLAMP)
        .run(|mass| {
            block(0.5, mass, 0.0)?;
            given(DVec3::new(0.02, 0.03, 0.04), mass)
        })?;
    Sweep::of("the size of the box", "m", 1.6)
        .up_to(&[5.0, 16.0], "The inertia of large shapes may be clamped.")
        .run(|size| block(size / 1.6, 2.0, 0.0))?;
    Sweep::of("the box's distance from its origin", "m", 0.05)
        .up_to(
            &[0.4, 8.0],
            "The tensor may be taken about the origin, or the centre of mass be clamped.",
        )
        .run(|offset| block(1.0, 2.0, offset))?;
    let unlike_the_shapes = "A given tensor may be limited to what the shapes could have.";
    Sweep::of("the given radius of gyration", "m", 0.4)
        .down_to(&[0.12], unlike_the_shapes)
        .up_to(&[2.0, 20.0], unlike_the_shapes)
        .run(|radius| given(DVec3::new(0.8, 1.0, 1.2) * radius * radius, 2.0))?;
    Sweep::of("the ratio of the given principal moments", "", 2.0)
        .up_to(
            &[30.0, 500.0],
            "The least moment may be raised to a share of the greatest, or small terms off the \
             diagonal be dropped.",
        )
        .run(|ratio| given(DVec3::new(1.0, ratio, ratio) * 0.03, 2.0))
}

/// Angular momentum about the contact point is conserved, so v / v₀ = a² / (a² + 2r²/5) for a lever
/// arm a. That is r less the engine's slop, and shows as v / ω once the ball rolls.
fn balls_of_any_size(subject: &Subject, kind: Kind) -> Outcome {
    /// In kg/m³: a ball of 1 cm has 10 g.
    const DENSITY: f64 = 2400.0;
    let skid = |radius: f64| {
        let start = |material| {
            let mut lab = Lab::for_contact_under(subject, WEAK_GRAVITY)?;
            lab.add_scene(props::floor(kind).with_material(material));
            let ball = props::body(Shape::sphere(radius))
                .at(SPOT + DVec3::Z * radius)
                .with_mass(DENSITY * 4.19 * radius.powi(3))
                .with_material(material)
                .with_linear_velocity(DVec3::X * (15.0 * radius).min(0.3));
            let ball = lab.add(ball)?;
            // It sinks through a slop of 20 mm in 0.2 s, and rolls 0.1 s later.
            lab.run_for(0.35)?;
            Outcome::Ok((lab, ball))
        };
        let (mut control, ball) = start(SLIPPERY)?;
        let sliding = control.state(ball)?;
        // A tilted normal may have turned it.
        let (free, free_rim) = (
            sliding.linear_velocity.x,
            sliding.angular_velocity.y * radius,
        );
        drop(control);
        let (mut lab, ball) = start(GRIPPY)?;
        let state = lab.state(ball)?;
        let (speed, spin) = (state.linear_velocity.x, state.angular_velocity.y);
        let rim_speed = Band::at_least(0.5 * speed);
        lab.expect_value(ball, "speed of the rim", "m/s", spin * radius, rim_speed)
            .because("The ball does not roll, although both frictions are 1.")
            .blaming("SCENE-7")?;
        let arm = (speed / (spin * radius)).abs().clamp(0.3, 1.05);
        let share = arm * (arm + 0.4 * free_rim / free) / (arm * arm + 0.4);
        // What a rolling resistance takes, it takes again in as long a time. That is left to PHYS-3.
        let mut due = Band::around(share, 0.04);
        if !due.holds(speed / free) {
            lab.run_for(0.35)?;
            let kept = lab.state(ball)?.linear_velocity.x / speed;
            due = due.widened(share * (1.0 - kept).clamp(0.0, 1.0), 0.0);
        }
        lab.expect_value(ball, "share of the speed", "", speed / free, due)
            .because("A ball's inertia is not 2/5 m r².")
    };
    Sweep::of("the ball's radius", "m", 0.25)
        .down_to(
            &[0.05, 0.01, 0.002],
            "A small tensor may be raised to a minimum, or be taken for none and replaced.",
        )
        .up_to(&[1.0], "The inertia of large shapes may be clamped.")
        .run(skid)
}
