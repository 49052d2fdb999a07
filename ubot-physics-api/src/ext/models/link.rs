//! One rigid body of a model.

use std::sync::Arc;

use crate::types::{
    inertia::Inertia,
    limits::{MAX_MASS, MIN_MASS},
    shape::{Geometry, Material, Shape},
    validate::{InvalidInput, require},
};

/// One rigid body of a [`Model`](super::Model).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// For messages.
    pub name: String,
    /// The shapes, in metres, in the link's frame. There may be none. Unlike a body's, they may be
    /// cylinders, and may not be triangle meshes.
    pub shapes: Arc<[Shape]>,
    /// The surface of all the shapes.
    pub material: Material,
    /// In kilograms.
    pub mass: f64,
    /// The centre of mass and the tensor, in the link's frame.
    pub inertia: Inertia,
}

impl Link {
    /// A link with no shape and the default material.
    pub fn new(name: impl Into<String>, mass: f64, inertia: Inertia) -> Self {
        Self {
            name: name.into(),
            shapes: Arc::default(),
            material: Material::default(),
            mass,
            inertia,
        }
    }

    setters! {
        with_name => name: impl Into<String>,
        with_shapes => shapes: impl Into<Arc<[Shape]>>,
        with_material => material: Material,
        with_mass => mass: f64,
        with_inertia => inertia: Inertia,
    }

    /// Checks the material, the mass, the inertia and every shape.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.material.validate()?;
        require!(
            (MIN_MASS..=MAX_MASS).contains(&self.mass),
            "mass must be {MIN_MASS:e} to {MAX_MASS:e} kg, but is {:?}",
            self.mass
        );
        self.inertia.validate()?;
        for (number, shape) in self.shapes.iter().enumerate() {
            require!(
                !matches!(shape.geometry, Geometry::TriangleMesh { .. }),
                "shape {number}: a link must have no triangle mesh: use hulls"
            );
            shape
                .validate_allowing_cylinder()
                .map_err(|error| error.within(format_args!("shape {number}")))?;
        }
        Ok(())
    }
}
