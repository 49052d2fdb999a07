//! UNIT-4: masses are as given.

use ubot_physics_api::{BodyDesc, DMat3, DVec3, Inertia, Shape};

use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT, Scale};
use crate::lab::{Band, Lab, Quantity, Sweep, number};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(momentum_is_shared());
    checks.push(Check::new(
        "UNIT-4",
        "units::momentum_is_shared_at_any_mass",
        "Balls and cubes of 1e-6 to 1e9 kg, with mass ratios of up to 10,000, meet head on along \
         X at speeds for which their momenta cancel.",
        any_mass,
    ).across_forms());
}

fn ball(radius: f64, mass: f64) -> BodyDesc {
    props::body(Shape::sphere(radius)).with_mass(mass)
}

/// Each body reaches 0.5 m towards the other. The total momentum is zero, so damping keeps it so.
fn expect_no_momentum(subject: &Subject, what: &str, light: BodyDesc, heavy: BodyDesc) -> Outcome {
    const SPEED: f64 = 1.5;
    let mut lab = Lab::for_contact(subject)?;
    let [small, large] = [light.mass, heavy.mass].map(number);
    lab.note(format!("{what}: {small} and {large} kg."));
    let ratio = heavy.mass / light.mass;
    let place = SPOT + DVec3::X * 1.07 + heavy.transform.to_pose().position;
    let light = lab.add(light.at(SPOT).with_linear_velocity(DVec3::X * SPEED))?;
    let may_refuse = heavy.inertia.is_some();
    let heavy = heavy
        .at(place)
        .with_linear_velocity(DVec3::NEG_X * SPEED / ratio);
    let Some(heavy) = lab.add_unless_refused(heavy, may_refuse)? else {
        return Ok(());
    };
    lab.run_for(0.25)?;
    lab.expect(light, &Quantity::velocity(0), Band::at_most(0.8 * SPEED))
        .because("The two bodies do not collide.")
        .blaming("SHAPE-8")?;
    let momentum =
        lab.state(light)?.linear_velocity.x + ratio * lab.state(heavy)?.linear_velocity.x;
    let label = "total momentum over the light body's mass";
    lab.expect_value(
        light,
        label,
        "m/s",
        momentum,
        Band::around(0.0, 0.03 * SPEED),
    )
    .because("The mass may be ignored, limited, taken as a density, or given to each shape.")
}

fn any_mass(subject: &Subject) -> Outcome {
    let collide = |light, heavy| {
        expect_no_momentum(
            subject,
            "Both are balls",
            ball(0.5, light),
            ball(0.5, heavy),
        )
    };
    Sweep::of("the lighter mass", "kg", 1.37)
        .down_to(
            &[0.137, 0.0137, 0.00137, 1.37e-4, 1e-6],
            "Masses may be raised to a minimum, or rounded.",
        )
        .up_to(
            &[137.0, 1.37e4, 1.37e6, 3e8],
            "Masses may be clamped, or heavy bodies be made immovable.",
        )
        .run(|mass| collide(mass, 3.3 * mass))?;
    let cube = props::body(Shape::cuboid(DVec3::splat(0.5)));
    let mistake = "The mass may be set through a density, which the engine limits.";
    Sweep::of("the mass of a cube of 1 m", "kg", 4.5)
        .down_to(&[0.0045], mistake)
        .up_to(&[4.5e3, 4.5e4, 4.5e5, 4.5e6], mistake)
        .run(|mass| {
            let (light, heavy) = (ball(0.5, 0.3 * mass), cube.clone().with_mass(mass));
            expect_no_momentum(subject, "A ball and a cube", light, heavy)
        })?;
    Sweep::of("the ratio of the masses", "", 2.0)
        .up_to(
            &[15.0, 150.0, 1e4],
            "The solver may limit mass ratios in a contact, for stability.",
        )
        .run(|ratio| collide(0.1, 0.1 * ratio))
}

fn momentum_is_shared() -> Check {
    let scene = "Two bodies meet head on along X, at speeds for which their momenta cancel.";
    let name = "units::collision_shares_momentum_by_mass";
    Check::new("UNIT-4", name, scene, |subject| {
        let chain = [-0.3, 0.0, 0.3].map(|x| Shape::sphere(0.2).at(DVec3::X * x));
        let tensor = Inertia::new(DVec3::ZERO, DMat3::IDENTITY * 0.3);
        let block = DVec3::new(0.5, 0.8, 0.7);
        for (what, light, heavy) in [
            ("Both are of one size", ball(0.5, 1.0), ball(0.5, 9.0)),
            (
                "The light one is the larger",
                ball(0.5, 2.0),
                ball(0.25, 4.0).at(DVec3::NEG_X * 0.25),
            ),
            (
                "The light one has three shapes",
                props::body(chain),
                ball(0.5, 7.0),
            ),
            (
                "The heavy one has a given inertia",
                ball(0.5, 1.0),
                ball(0.5, 5.0).with_inertia(tensor),
            ),
            (
                "The light one is a box",
                props::body(Shape::cuboid(block)),
                ball(0.5, 6.0),
            ),
            (
                "The light one is a hull",
                props::body(Shape::convex(props::corners(block))),
                ball(0.5, 6.0),
            ),
            (
                "The light one is a capsule",
                props::body(Shape::capsule(0.5, 0.8)),
                ball(0.5, 6.0),
            ),
            (
                "The light one has a hand-over scale",
                ball(0.5, 1.0).scaled(DVec3::splat(2.0)),
                ball(0.5, 3.0),
            ),
            ("Both are light", ball(0.5, 0.02), ball(0.5, 0.1)),
            ("Both are heavy", ball(0.5, 400.0), ball(0.5, 2000.0)),
        ] {
            expect_no_momentum(subject, what, light, heavy)?;
        }
        Ok(())
    })
}
