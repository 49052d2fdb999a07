//! Faults against UNIT-4 and UNIT-5.

use ubot_physics_api::{BodyDesc, DMat3, DVec3, Geometry, Inertia};

use super::units::MIRROR;
use super::{Fault, fault};
use crate::rig::{Rig, rig};

fn given(change: fn(&mut Inertia, &BodyDesc)) -> Rig {
    rig().map_body(move |desc| {
        if let Some(mut inertia) = desc.inertia {
            change(&mut inertia, desc);
            desc.inertia = Some(inertia);
        }
    })
}

/// Changes the inertia that follows from the shapes. `change` also gets that of each shape alone,
/// with an equal share of the mass.
fn computed(change: fn(&mut Inertia, &[Inertia])) -> Rig {
    rig().map_body(move |desc| {
        if let (None, Ok(mut inertia)) = (desc.inertia, desc.effective_inertia()) {
            let share = desc.mass / desc.shapes.len() as f64;
            let alone = desc
                .shapes
                .chunks(1)
                .map(|shape| Inertia::from_shapes(shape, share).unwrap());
            change(&mut inertia, &alone.collect::<Vec<_>>());
            desc.inertia = Some(inertia);
        }
    })
}

fn diagonal(tensor: DMat3) -> DMat3 {
    DMat3::from_diagonal(tensor.diagonal())
}

pub(super) fn faults() -> Vec<Fault> {
    let volume = |desc: &BodyDesc| match desc.shapes[0].geometry {
        Geometry::Sphere { radius } => 4.19 * radius.powi(3),
        _ => 1.0,
    };
    vec![
        fault(
            "UNIT-4",
            "mass is ignored",
            rig().map_body(|desc| desc.mass = 1.0),
        ),
        fault(
            "UNIT-4",
            "mass is taken as density",
            rig().map_body(move |desc| desc.mass *= volume(desc)),
        ),
        fault(
            "UNIT-4",
            "each shape gets the whole mass",
            rig().map_body(|desc| desc.mass *= desc.shapes.len() as f64),
        ),
        fault(
            "UNIT-4",
            "mass is limited to 1,000 kg",
            rig().map_body(|desc| desc.mass = desc.mass.min(1000.0)),
        ),
        fault(
            "UNIT-5",
            "a given inertia is ignored",
            rig().map_body(|desc| desc.inertia = None),
        ),
        fault(
            "UNIT-3",
            "a given inertia converts the velocity and never reaches the engine",
            rig().map_body(|desc| {
                if let Some(inertia) = desc.inertia.take() {
                    let arm = desc.transform.rotation * inertia.center_of_mass;
                    desc.linear_velocity += desc.angular_velocity.cross(arm);
                }
            }),
        )
        .diagnosed("given inertia may be ignored"),
        fault(
            "UNIT-5",
            "a given centre is ignored",
            given(|inertia, _| inertia.center_of_mass = DVec3::ZERO),
        ),
        fault(
            "UNIT-5",
            "a given tensor is cut to its diagonal",
            given(|inertia, _| inertia.tensor = diagonal(inertia.tensor)),
        ),
        fault(
            "UNIT-5",
            "a given tensor is not mirrored",
            given(|inertia, _| {
                inertia.tensor =
                    DMat3::from_diagonal(MIRROR) * inertia.tensor * DMat3::from_diagonal(MIRROR);
            }),
        ),
        fault(
            "UNIT-5",
            "a given tensor is scaled",
            given(|inertia, desc| inertia.tensor *= desc.transform.scale.x.powi(2)),
        ),
        fault(
            "UNIT-5",
            "a given tensor is taken per kilogram",
            given(|inertia, desc| inertia.tensor *= desc.mass),
        ),
        fault(
            "UNIT-5",
            "the centre stays at the origin",
            computed(|inertia, _| inertia.center_of_mass = DVec3::ZERO),
        ),
        fault(
            "UNIT-5",
            "shapes count alike, whatever their size",
            computed(|inertia, shapes| {
                inertia.center_of_mass =
                    shapes.iter().map(|it| it.center_of_mass).sum::<DVec3>() / shapes.len() as f64;
            }),
        ),
        fault(
            "UNIT-5",
            "a given centre of zero stands for none",
            given(|inertia, desc| {
                if inertia.center_of_mass == DVec3::ZERO {
                    let of_the_shapes = Inertia::from_shapes(&desc.shapes, desc.mass);
                    inertia.center_of_mass =
                        of_the_shapes.map_or(DVec3::ZERO, |it| it.center_of_mass);
                }
            }),
        ),
        fault(
            "UNIT-5",
            "the shapes' tensor is that of 1 kg",
            rig().map_body(|desc| {
                desc.inertia = desc
                    .inertia
                    .or(Inertia::from_shapes(&desc.shapes, 1.0).ok());
            }),
        ),
        fault(
            "UNIT-5",
            "the shapes' tensor is cut to its diagonal",
            computed(|inertia, _| inertia.tensor = diagonal(inertia.tensor)),
        ),
        fault(
            "UNIT-5",
            "no parallel-axis term",
            computed(|inertia, shapes| inertia.tensor = shapes.iter().map(|it| it.tensor).sum()),
        ),
    ]
}
