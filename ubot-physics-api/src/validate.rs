//! Legal input: all that a host may send.

use std::fmt::Display;

use glam::{DQuat, DVec3};

use crate::{
    BodyDesc, Geometry, Inertia, KinematicPose, Material, Pose, SceneBody, SceneUpdate, Shape,
    StepInfo, Transform, WorldDesc, hull_width, limits::*,
};

/// The relative slack on a tensor's symmetry and triangle inequality. A flat plate meets the
/// inequality exactly, and model files round their tensors.
const TENSOR_TOLERANCE: f64 = 1e-6;

/// Input that is not legal. The message says which value, and what it must be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidInput(String);

impl InvalidInput {
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    #[cold]
    pub(crate) fn new(message: std::fmt::Arguments<'_>) -> Self {
        Self(message.to_string())
    }
}

/// Returns an [`InvalidInput`] with the message unless the condition holds. NaN holds none.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(InvalidInput::new(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;

/// Checks a backend's name against FACTORY-1.
pub fn validate_backend_name(name: &str) -> Result<(), InvalidInput> {
    let length = name.chars().count();
    require!(
        (1..=MAX_NAME_CHARS).contains(&length),
        "a backend's name must have 1 to {MAX_NAME_CHARS} characters, but has {length}"
    );
    require!(
        !name.contains(char::is_control),
        "the backend name {name:?} must have no control character"
    );
    require!(
        name.trim() == name,
        "the backend name {name:?} must have no space at either end"
    );
    Ok(())
}

/// Checks a step length against CALL-1.
pub fn validate_step_seconds(seconds: f64) -> Result<(), InvalidInput> {
    require!(
        (MIN_STEP_SECONDS..=MAX_STEP_SECONDS).contains(&seconds),
        "step_seconds must be {MIN_STEP_SECONDS} to {MAX_STEP_SECONDS}, but is {seconds:?}"
    );
    Ok(())
}

#[inline]
pub(crate) fn finite(what: &str, vector: DVec3) -> Result<(), InvalidInput> {
    require!(vector.is_finite(), "{what} must be finite, but is {vector}");
    Ok(())
}

#[inline]
fn is_in_reach(point: DVec3) -> bool {
    point.length_squared() <= MAX_DISTANCE * MAX_DISTANCE
}

#[inline]
fn is_unit(rotation: DQuat) -> bool {
    (rotation.length_squared() - 1.0).abs() <= 2.0 * UNIT_LENGTH_TOLERANCE
}

#[inline]
fn in_reach(what: &str, point: DVec3) -> Result<(), InvalidInput> {
    if is_in_reach(point) {
        return Ok(());
    }
    Err(out_of_reach(what, point))
}

#[cold]
fn out_of_reach(what: &str, point: DVec3) -> InvalidInput {
    finite(what, point).err().unwrap_or_else(|| {
        InvalidInput::new(format_args!(
            "{what} must lie within {MAX_DISTANCE:e} m of the origin, but is {:?} m",
            point.to_array()
        ))
    })
}

fn half_size(what: &str, size: f64) -> Result<(), InvalidInput> {
    require!(
        size.is_finite() && size >= MIN_HALF_SIZE,
        "{what} must be finite and at least {MIN_HALF_SIZE} m, but is {size:?}"
    );
    Ok(())
}

fn time(what: &str, seconds: f64) -> Result<(), InvalidInput> {
    require!(
        seconds.is_finite(),
        "{what} must be finite, but is {seconds}"
    );
    Ok(())
}

pub(crate) fn hull_points(points: &[DVec3]) -> Result<(), InvalidInput> {
    require!(
        (MIN_HULL_POINTS..=MAX_HULL_POINTS).contains(&points.len()),
        "a hull must have {MIN_HULL_POINTS} to {MAX_HULL_POINTS} points, but has {}",
        points.len()
    );
    points
        .iter()
        .try_for_each(|&point| in_reach("a hull's point", point))
}

fn hull(points: &[DVec3]) -> Result<(), InvalidInput> {
    hull_points(points)?;
    match hull_width::too_thin(points) {
        None => Ok(()),
        Some(slab) => Err(InvalidInput::new(format_args!(
            "a hull must be at least {} m thick, but is {:.7} m thick along {:.3}",
            2.0 * MIN_HALF_SIZE,
            slab.width,
            slab.normal
        ))),
    }
}

pub(crate) fn mesh_vertices(vertices: &[DVec3]) -> Result<(), InvalidInput> {
    vertices
        .iter()
        .try_for_each(|&vertex| in_reach("a mesh's vertex", vertex))
}

pub(crate) fn triangle_count(count: usize) -> Result<(), InvalidInput> {
    require!(
        (1..=MAX_MESH_TRIANGLES).contains(&count),
        "a mesh must have 1 to {MAX_MESH_TRIANGLES} triangles, but has {count}"
    );
    Ok(())
}

fn mesh(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Result<(), InvalidInput> {
    triangle_count(triangles.len())?;
    mesh_vertices(vertices)?;
    for (number, indices) in triangles.iter().enumerate() {
        require!(
            indices.iter().all(|&i| (i as usize) < vertices.len()),
            "triangle {number} has the indices {indices:?}, but the mesh has {} vertices",
            vertices.len()
        );
        let [a, b, c] = indices.map(|i| vertices[i as usize]);
        require!(
            (b - a).cross(c - a) != DVec3::ZERO,
            "triangle {number} has no area"
        );
    }
    Ok(())
}

fn shapes(shapes: &[Shape]) -> Result<(), InvalidInput> {
    shapes.iter().enumerate().try_for_each(|(number, shape)| {
        shape
            .validate()
            .map_err(|error| error.within(format_args!("shape {number}")))
    })
}

impl Pose {
    /// Checks that the position is within [`MAX_DISTANCE`] and the rotation has unit length.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        // This runs for every body in every frame, so the wording is kept out of line.
        if is_in_reach(self.position) && is_unit(self.rotation) {
            return Ok(());
        }
        Err(self.flaw())
    }

    #[cold]
    fn flaw(&self) -> InvalidInput {
        if !is_in_reach(self.position) {
            return out_of_reach("the position", self.position);
        }
        InvalidInput::new(format_args!(
            "the rotation must be a finite quaternion of unit length, but is {}",
            self.rotation
        ))
    }
}

impl Transform {
    /// Checks the pose, and that the scale is finite. A scale may be zero or negative.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.to_pose().validate()?;
        finite("the scale", self.scale)
    }
}

impl Geometry {
    /// Checks sizes, counts, indices and areas, in time linear in the points and triangles.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        match self {
            Self::Sphere { radius } => half_size("a sphere's radius", *radius),
            Self::Box { half_extents } => (half_extents.to_array().into_iter())
                .try_for_each(|size| half_size("a box's half extent", size)),
            Self::Capsule {
                radius,
                half_segment,
            } => {
                half_size("a capsule's radius", *radius)?;
                half_size("a capsule's half segment", *half_segment)
            }
            Self::Convex { points } => hull(points),
            Self::TriangleMesh {
                vertices,
                triangles,
            } => mesh(vertices, triangles),
        }
    }
}

impl Shape {
    /// Checks the geometry and the local pose, which is the identity for a hull or a mesh.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.local_pose.validate()?;
        if let Geometry::Convex { .. } | Geometry::TriangleMesh { .. } = self.geometry {
            let Pose { position, rotation } = self.local_pose;
            require!(
                position == DVec3::ZERO && rotation.xyz() == DVec3::ZERO,
                "a hull or mesh must have the identity as its local pose: move its points instead"
            );
        }
        self.geometry.validate()
    }
}

impl Material {
    /// Checks that friction is finite and at least 0, and restitution is 0 to 1.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        require!(
            self.friction.is_finite() && self.friction >= 0.0,
            "friction must be finite and at least 0, but is {:?}",
            self.friction
        );
        require!(
            (0.0..=1.0).contains(&self.restitution),
            "restitution must be 0 to 1, but is {:?}",
            self.restitution
        );
        Ok(())
    }
}

impl Inertia {
    /// Checks that the tensor is one that a real body can have: symmetric, positive definite, and
    /// with no principal moment above the sum of the other two.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        in_reach("the centre of mass", self.center_of_mass)?;
        let tensor = self.tensor;
        require!(
            tensor.is_finite(),
            "the inertia tensor must be finite, but is {tensor}"
        );
        let (moments, _) = self.principal_axes();
        let slack = TENSOR_TOLERANCE * moments.abs().max_element();
        require!(
            tensor.abs_diff_eq(tensor.transpose(), slack),
            "the inertia tensor must be symmetric, but is {tensor}"
        );
        require!(
            moments.min_element() > 0.0,
            "the inertia tensor must be positive definite, but its principal moments are {moments}"
        );
        require!(
            2.0 * moments.max_element() <= moments.element_sum() + slack,
            "the principal moments of inertia {moments} must obey the triangle inequality"
        );
        Ok(())
    }
}

impl WorldDesc {
    /// Checks that gravity is finite. Settings are for each backend to judge.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        finite("gravity", self.gravity)
    }
}

impl StepInfo {
    /// Checks that the end time is finite.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        time("the step's end time", self.end_time)
    }
}

impl BodyDesc {
    /// Checks the transform, material, mass, inertia, velocities and every shape.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.transform.validate()?;
        self.material.validate()?;
        require!(
            (MIN_MASS..=MAX_MASS).contains(&self.mass),
            "mass must be {MIN_MASS:e} to {MAX_MASS:e} kg, but is {:?}",
            self.mass
        );
        self.inertia.iter().try_for_each(Inertia::validate)?;
        finite("the linear velocity", self.linear_velocity)?;
        finite("the angular velocity", self.angular_velocity)?;
        shapes(&self.shapes)
    }
}

impl SceneBody {
    /// Checks the pose, the material and every shape.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.pose.validate()?;
        self.material.validate()?;
        shapes(&self.shapes)
    }
}

impl KinematicPose {
    /// Checks the pose.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.pose.validate()
    }
}

impl SceneUpdate {
    /// Checks the time, every added body and every pose. Whether an id is known, and whether the
    /// time fell, only the receiver can tell.
    ///
    /// A solver does better to validate each added body and to skip the bad ones (SCENE-10).
    pub fn validate(&self) -> Result<(), InvalidInput> {
        time("the update's time", self.sim_time)?;
        let added = self.added.iter().map(|body| (body.id, body.validate()));
        let poses = (self.kinematic_poses.iter()).map(|pose| (pose.id, pose.validate()));
        added.chain(poses).try_for_each(|(id, checked)| {
            checked.map_err(|error| error.within(format_args!("scene body {}", id.0)))
        })
    }
}
