//! Sums the masses of a body's parts, and makes the result legal.

use ubot_physics_api::{
    DMat3, DVec3, Inertia, InvalidInput, Shape,
    ext::{Link, Solid},
    limits::{MIN_HALF_SIZE, MIN_MASS},
};

use super::tree::Part;
use crate::{description::Inertial, note::Notes};

/// For a link with shapes and no mass, in kg/m³. It is water's, and MuJoCo's default.
const DENSITY: f64 = 1000.0;

/// A link with neither mass nor shapes becomes a ball of this mass, in kg, and this radius, in m.
const PLACEHOLDER_MASS: f64 = 1e-4;
const PLACEHOLDER_RADIUS: f64 = 0.01;

/// A repaired tensor's least moment over its greatest, which keeps it positive through rounding.
const MIN_MOMENT_RATIO: f64 = 1e-9;

pub(super) fn link_with_mass(
    parts: &[Part<'_>],
    shapes: Vec<Shape>,
    notes: &mut Notes,
) -> Result<Link, InvalidInput> {
    let name = &parts[0].link.name;
    let subject = match parts.len() {
        1 => format!("link `{name}`"),
        _ => format!("link `{name}`, with the links fixed to it,"),
    };
    let mut note =
        |what: &str| notes.repaired(parts[0].link.line, format_args!("{subject} {what}"));

    let Some(Inertial {
        mut mass,
        mut inertia,
    }) = sum(parts)
    else {
        if shapes.is_empty() {
            note(&format!(
                "has no mass and no shape: it gets {PLACEHOLDER_MASS} kg"
            ));
            let moment = ball_moment(PLACEHOLDER_MASS, PLACEHOLDER_RADIUS);
            let inertia = Inertia::new(DVec3::ZERO, DMat3::IDENTITY * moment);
            return Ok(Link::new(name, PLACEHOLDER_MASS, inertia));
        }
        let solids = shapes.iter().map(Solid::from_shape);
        let solids = solids.collect::<Result<Vec<_>, _>>()?;
        let mass = (DENSITY * solids.iter().map(Solid::volume).sum::<f64>()).max(MIN_MASS);
        note(&format!(
            "has no mass: it gets {mass:.3e} kg, from its shapes at {DENSITY} kg/m³"
        ));
        let inertia = Inertia::from_solids(&solids, mass)?;
        return Ok(Link::new(name, mass, inertia).with_shapes(shapes));
    };

    if mass < MIN_MASS {
        note(&format!(
            "has a mass of {mass:e} kg: it gets the least legal one, {MIN_MASS:e} kg"
        ));
        mass = MIN_MASS;
    }
    if inertia.tensor.is_finite()
        && Inertia::new(DVec3::ZERO, inertia.tensor)
            .validate()
            .is_err()
    {
        let (moments, rotation) = inertia.principal_axes();
        let legal = nearest_legal_moments(moments, ball_moment(mass, MIN_HALF_SIZE));
        let list = |it: DVec3| format!("{:.3e}, {:.3e}, {:.3e}", it.x, it.y, it.z);
        note(&format!(
            "has an inertia tensor that no body can have: its principal moments {} become {}",
            list(moments),
            list(legal)
        ));
        let axes = DMat3::from_quat(rotation);
        inertia.tensor = symmetric(axes * DMat3::from_diagonal(legal) * axes.transpose());
    }
    Ok(Link::new(name, mass, inertia).with_shapes(shapes))
}

/// Returns `None` if the parts have no mass.
fn sum(parts: &[Part<'_>]) -> Option<Inertial> {
    let inertials: Vec<Inertial> = parts
        .iter()
        .filter_map(|part| Some(part.link.inertial?.transformed(part.pose)))
        .collect();
    let mass: f64 = inertials.iter().map(|part| part.mass).sum();
    if mass == 0.0 {
        return None;
    }
    let weighted = |part: &Inertial| part.inertia.center_of_mass * (part.mass / mass);
    let center: DVec3 = inertials.iter().map(weighted).sum();
    // The parallel-axis theorem: I + m (d·d 1 - d dᵀ).
    let about_center = |part: &Inertial| {
        let d = part.inertia.center_of_mass - center;
        let outer = DMat3::from_cols(d * d.x, d * d.y, d * d.z);
        part.inertia.tensor + (DMat3::IDENTITY * d.length_squared() - outer) * part.mass
    };
    let tensor = symmetric(inertials.iter().map(about_center).sum());
    let inertia = Inertia::new(center, tensor);
    Some(Inertial { mass, inertia })
}

/// Projects principal moments onto the cone of the triangle inequality, which gives the nearest
/// physical tensor in the Frobenius norm, and then raises each to at least `floor`.
fn nearest_legal_moments(moments: DVec3, floor: f64) -> DVec3 {
    let mut order = [0, 1, 2];
    order.sort_by(|&i, &j| moments[i].total_cmp(&moments[j]));
    let [a, b, c] = order.map(|axis| moments[axis]);
    // Onto the face c = a + b, which is a plate, or else onto its edge a = 0, which is a rod.
    let excess = (c - a - b).max(0.0) / 3.0;
    let mut sorted = [a + excess, b + excess, c - excess];
    if sorted[0] < 0.0 {
        sorted = [0.0, 0.5 * (b + c), 0.5 * (b + c)];
    }
    let floor = floor.max(MIN_MOMENT_RATIO * sorted[2]);
    let mut legal = DVec3::ZERO;
    for (axis, moment) in order.into_iter().zip(sorted) {
        legal[axis] = moment.max(floor);
    }
    legal
}

fn ball_moment(mass: f64, radius: f64) -> f64 {
    0.4 * mass * radius * radius
}

/// Removes the asymmetry that rounding leaves.
fn symmetric(tensor: DMat3) -> DMat3 {
    (tensor + tensor.transpose()) * 0.5
}
