//! PHYS-3 over the range of friction coefficients.
//!
//! Both sides always have the same coefficient. The mean, the geometric mean, the minimum and the
//! maximum all keep it, and only a product does not.

use ubot_physics_api::{DVec3, Material, Shape};

use crate::checks::Check;
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Band, GRAVITY, Kind, Lab, Sweep};
use crate::subject::Subject;

/// The half extents of a box that does not tip with a friction of 2.
const PLATE: DVec3 = DVec3::new(0.5, 0.5, 0.1);

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(Check::for_each_kind(
        "PHYS-3",
        "physics::box_slides_by_any_friction",
        "A flat box slides over a level {kind} floor, with the same friction of 0.02 to 2 on both. \
         It has to slow down by μ g.",
        on_the_scene,
    ).map(Check::across_forms_and_masses));
    let between_own_bodies = Check::for_each_kind(
        "PHYS-3",
        "physics::own_bodies_have_friction",
        "A flat box slides over a wide own body, which lies on a {kind} floor. With the same \
         friction on both, it has to slow down by μ g.",
        on_an_own_body,
    );
    checks.extend(between_own_bodies.map(|check| check.needing(&[Capability::Contacts])));
}

/// Sends a box sliding from [`SPOT`], and judges the coefficient that its deceleration shows.
fn expect_friction(lab: &mut Lab, friction: f64) -> Outcome {
    let plate = props::body(Shape::cuboid(PLATE)).at(SPOT + DVec3::Z * PLATE.z);
    // It still has 0.5 m/s at the end.
    let speed = 0.5 + 0.45 * friction * GRAVITY.length();
    let plate = plate.with_material(Material::new(friction, 0.0));
    let plate = lab.add(plate.with_linear_velocity(DVec3::X * speed))?;
    lab.run_for(0.15)?;
    let (since, before) = (lab.time(), lab.state(plate)?.linear_velocity.x);
    lab.run_for(0.25)?;
    let loss = before - lab.state(plate)?.linear_velocity.x;
    let measured = loss / (lab.time() - since) / GRAVITY.length();
    let due = Band::around(friction, 0.005 + 0.08 * friction);
    let outcome = lab.expect_value(plate, "deceleration over g", "", measured, due);
    match (measured / (friction * friction) - 1.0).abs() < 0.1 {
        true => outcome.measured(
            "The two frictions are multiplied, so equal ones do not keep their value. Give the \
             engine their square roots, or have it take their mean.",
        ),
        false => outcome,
    }
}

fn on_the_scene(subject: &Subject, kind: Kind) -> Outcome {
    let slide = |friction: f64| {
        let mut lab = Lab::for_contact(subject)?;
        let floor = props::floor_at(kind, SPOT + DVec3::X * 2.0);
        lab.add_scene(floor.with_material(Material::new(friction, 0.0)));
        expect_friction(&mut lab, friction)
    };
    Sweep::of("the friction", "", 0.5)
        .down_to(&[0.17, 0.02], "It may be raised to a minimum, or rounded.")
        .up_to(&[0.8, 1.3, 2.0], "It may be clamped to 1, or rounded.")
        .run(slide)
}

fn on_an_own_body(subject: &Subject, kind: Kind) -> Outcome {
    const FRICTION: f64 = 0.5;
    let mut lab = Lab::for_contact(subject)?;
    let half = DVec3::new(2.0, 1.0, 0.2);
    lab.add_scene(props::floor_at(kind, SPOT - DVec3::Z * 2.0 * half.z));
    let table = props::body(Shape::cuboid(half)).with_mass(20.0);
    let table = table.with_material(Material::new(FRICTION, 0.0));
    lab.add(table.at(SPOT - DVec3::Z * half.z))?;
    expect_friction(&mut lab, FRICTION)
}
