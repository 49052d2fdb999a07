//! UNIT-4: masses are as given.

use ubot_physics_api::{DMat3, DVec3, Inertia, Shape};

use crate::checks::Check;
use crate::contract::Because;
use crate::lab::props::{self, Place, SPOT, Scale};
use crate::lab::{Band, Lab, Quantity};

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.push(momentum_is_shared());
}

fn momentum_is_shared() -> Check {
    let scene = "Two bodies meet head on along X, at speeds for which their momenta cancel.";
    Check::new(
        "UNIT-4",
        "units::collision_shares_momentum_by_mass",
        scene,
        |subject| {
            let ball = |radius, mass| props::body(Shape::sphere(radius)).with_mass(mass);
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
                const SPEED: f64 = 1.5;
                let mut lab = Lab::for_contact(subject)?;
                lab.note(format!("{what}: {} and {} kg.", light.mass, heavy.mass));
                let ratio = heavy.mass / light.mass;
                let place = SPOT + DVec3::X * 1.07 + heavy.transform.to_pose().position;
                let light = lab.add(light.at(SPOT).with_linear_velocity(DVec3::X * SPEED))?;
                let may_refuse = heavy.inertia.is_some();
                let heavy = heavy
                    .at(place)
                    .with_linear_velocity(DVec3::NEG_X * SPEED / ratio);
                let Some(heavy) = lab.add_unless_refused(heavy, may_refuse)? else {
                    continue;
                };
                lab.run_for(0.25)?;
                lab.expect(light, &Quantity::velocity(0), Band::at_most(0.8 * SPEED))
                    .because("The two bodies do not collide.")
                    .blaming("SHAPE-8")?;
                let [light_speed, heavy_speed] =
                    [lab.state(light)?, lab.state(heavy)?].map(|it| it.linear_velocity.x);
                let label = ("momentum of both, over the light one's mass", "m/s");
                lab.expect_value(
                    light,
                    label,
                    light_speed + ratio * heavy_speed,
                    Band::around(0.0, 0.05 * SPEED),
                )
                .because(
                    "The mass may be ignored, limited, taken as a density, or given to each shape.",
                )?;
            }
            Ok(())
        },
    )
}
