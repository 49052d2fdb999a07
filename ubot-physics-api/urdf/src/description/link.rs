//! The `<link>` element.

use ubot_physics_api::{DMat3, DVec3, Inertia, Pose, right_handed};

use super::attributes::{magnitudes, name, origin};
use crate::{error::Result, xml::Element};

pub(crate) struct LinkElement {
    pub(crate) name: String,
    pub(crate) line: usize,
    pub(crate) inertial: Option<Inertial>,
    pub(crate) collisions: Vec<CollisionElement>,
}

/// A mass and its distribution as written, which need not be physical.
#[derive(Clone, Copy)]
pub(crate) struct Inertial {
    pub(crate) mass: f64,
    pub(crate) inertia: Inertia,
}

pub(crate) struct CollisionElement {
    /// The line of its shape.
    pub(crate) line: usize,
    pub(crate) origin: Pose,
    pub(crate) collider: Collider,
}

/// Sizes are full ones, as in the file.
pub(crate) enum Collider {
    Sphere { radius: f64 },
    Box { size: DVec3 },
    Cylinder { radius: f64, length: f64 },
    Capsule { radius: f64, length: f64 },
    Mesh { filename: String, scale: DVec3 },
}

impl LinkElement {
    pub(super) fn read(link: Element<'_>) -> Result<Self> {
        let collisions = link.children_named("collision").map(read_collision);
        Ok(Self {
            name: name(link)?,
            line: link.line(),
            inertial: link.child("inertial").map(read_inertial).transpose()?,
            collisions: collisions.collect::<Result<_>>()?,
        })
    }
}

impl Inertial {
    /// The same mass in the parent of the frame that is at `pose`.
    pub(crate) fn transformed(self, pose: Pose) -> Self {
        let axes = DMat3::from_quat(pose.rotation);
        let inertia = Inertia::new(
            pose.transform_point(self.inertia.center_of_mass),
            axes * self.inertia.tensor * axes.transpose(),
        );
        Self { inertia, ..self }
    }
}

fn read_inertial(inertial: Element<'_>) -> Result<Inertial> {
    let [mass] = magnitudes(inertial.required_child("mass")?, "value")?;
    let mut tensor = DMat3::ZERO;
    if let Some(inertia) = inertial.child("inertia") {
        let entry = |name| inertia.number(name).map(Option::unwrap_or_default);
        let (xy, xz, yz) = (entry("ixy")?, entry("ixz")?, entry("iyz")?);
        tensor = DMat3::from_cols_array_2d(&[
            [entry("ixx")?, xy, xz],
            [xy, entry("iyy")?, yz],
            [xz, yz, entry("izz")?],
        ]);
    }
    let inertia = right_handed::inertia(Inertia::new(DVec3::ZERO, tensor));
    Ok(Inertial { mass, inertia }.transformed(origin(inertial)?))
}

fn read_collision(collision: Element<'_>) -> Result<CollisionElement> {
    let geometry = collision.required_child("geometry")?;
    let mut shapes = geometry.children();
    let (Some(shape), None) = (shapes.next(), shapes.next()) else {
        return Err(geometry.error("<geometry> needs exactly one shape"));
    };
    let size = |name| magnitudes(shape, name).map(|[size]| size);
    let collider = match shape.name() {
        "sphere" => Collider::Sphere {
            radius: size("radius")?,
        },
        "box" => Collider::Box {
            size: magnitudes(shape, "size")?.into(),
        },
        "cylinder" => Collider::Cylinder {
            radius: size("radius")?,
            length: size("length")?,
        },
        "capsule" => Collider::Capsule {
            radius: size("radius")?,
            length: size("length")?,
        },
        "mesh" => Collider::Mesh {
            filename: shape.required_attribute("filename")?.to_owned(),
            scale: shape.numbers("scale")?.map_or(DVec3::ONE, DVec3::from),
        },
        other => {
            return Err(shape.error(format_args!(
                "the shape <{other}> is not supported: use box, sphere, cylinder, capsule or mesh"
            )));
        }
    };
    Ok(CollisionElement {
        line: shape.line(),
        origin: origin(collision)?,
        collider,
    })
}
