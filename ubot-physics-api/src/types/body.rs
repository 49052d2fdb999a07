//! A solver's own bodies: what it is handed, and what it reports.

use std::{any::Any, sync::Arc};

use glam::DVec3;

use super::{
    inertia::Inertia,
    limits::{MAX_MASS, MIN_MASS},
    pose::{Pose, Transform},
    settings::Settings,
    shape::{Material, Shape, validate_shapes},
    validate::{InvalidInput, finite, require},
};

/// A solver's name for one of its bodies. The solver chooses it, and any value will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyHandle(pub u32);

/// The host's name for a component. Opaque, and in no order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(pub u64);

/// The host's name for a binding: components of one actor that were handed over together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BindingId(pub u64);

/// A component, as it is handed over to a solver.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BodyDesc {
    /// The component that the body moves.
    pub component: ComponentId,
    /// The component's name, for messages.
    pub component_name: String,
    /// The same for all bodies that are bound together, such as the links of one robot.
    pub binding: BindingId,
    /// The body's name in the backend's own model, if it is to be looked up there.
    pub name: Option<String>,
    /// Where the body starts, in **centimetres**. [`Transform::to_pose`] returns metres.
    pub transform: Transform,
    /// The shapes, in metres, in the body's frame, with the scale already in them. There may be
    /// none.
    pub shapes: Arc<[Shape]>,
    /// The surface of all the shapes.
    pub material: Material,
    /// In kilograms.
    pub mass: f64,
    /// With `None`, all shapes have the same density, and an overlap counts once per shape.
    pub inertia: Option<Inertia>,
    /// The starting velocity of the body's origin, in m/s and world axes.
    pub linear_velocity: DVec3,
    /// The starting angular velocity, in rad/s and world axes.
    pub angular_velocity: DVec3,
    /// Options for this body.
    pub settings: Settings,
    /// Typed data for a backend that knows the type.
    pub extension: Option<Arc<dyn Any + Send + Sync>>,
}

impl BodyDesc {
    /// A plain body of 1 kg, at rest, with the default material.
    pub fn new(
        component: ComponentId,
        transform: Transform,
        shapes: impl Into<Arc<[Shape]>>,
    ) -> Self {
        Self {
            component,
            component_name: String::new(),
            binding: BindingId::default(),
            name: None,
            transform,
            shapes: shapes.into(),
            material: Material::default(),
            mass: 1.0,
            inertia: None,
            linear_velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            settings: Settings::new(),
            extension: None,
        }
    }

    setters! {
        with_component => component: ComponentId,
        with_component_name => component_name: impl Into<String>,
        with_binding => binding: BindingId,
        with_transform => transform: Transform,
        with_shapes => shapes: impl Into<Arc<[Shape]>>,
        with_material => material: Material,
        with_mass => mass: f64,
        with_inertia => inertia: impl Into<Option<Inertia>>,
        with_linear_velocity => linear_velocity: DVec3,
        with_angular_velocity => angular_velocity: DVec3,
        with_settings => settings: Settings,
        with_extension => extension: Arc<dyn Any + Send + Sync>,
    }

    /// Sets [`name`](Self::name).
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets one of the [`settings`](Self::settings).
    #[must_use]
    pub fn with_setting(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.settings.set(key, value);
        self
    }

    /// Whether the body has no name, settings or extension.
    ///
    /// Any other body may be looked up in the backend's own model, which then decides its shapes
    /// and mass.
    pub fn is_plain(&self) -> bool {
        self.name.is_none() && self.settings.is_empty() && self.extension.is_none()
    }

    /// The hand-over pose, in metres, and velocities.
    pub fn initial_state(&self) -> BodyState {
        let pose = self.transform.to_pose();
        BodyState::new(pose, self.linear_velocity, self.angular_velocity)
    }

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
        validate_shapes(&self.shapes)
    }

    /// The given [`inertia`](Self::inertia), or else that of [`Inertia::from_shapes`].
    ///
    /// # Errors
    ///
    /// None is given, and the shapes give none.
    pub fn effective_inertia(&self) -> Result<Inertia, InvalidInput> {
        self.inertia
            .map_or_else(|| Inertia::from_shapes(&self.shapes, self.mass), Ok)
    }
}

/// A body at the end of a step, in SI units and world axes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// The pose of the body's origin, not of its centre of mass or principal axes (UNIT-1).
    pub pose: Pose,
    /// The velocity of the body's origin, in m/s (UNIT-2).
    pub linear_velocity: DVec3,
    /// In rad/s.
    pub angular_velocity: DVec3,
    /// The last step's change of `linear_velocity`, divided by the step: gravity in free fall and
    /// zero at rest. It is not an accelerometer's reading (UNIT-6).
    pub linear_acceleration: Option<DVec3>,
    /// The last step's change of `angular_velocity`, divided by the step.
    pub angular_acceleration: Option<DVec3>,
    /// The step's end time, in seconds. The host overwrites it, so a solver need not set it.
    pub timestamp: f64,
    /// What made the state. The host sets the backend's name unless the solver set something.
    pub source: Option<Arc<str>>,
}

impl BodyState {
    /// A state with no accelerations, timestamp or source.
    #[inline]
    pub const fn new(pose: Pose, linear_velocity: DVec3, angular_velocity: DVec3) -> Self {
        Self {
            pose,
            linear_velocity,
            angular_velocity,
            linear_acceleration: None,
            angular_acceleration: None,
            timestamp: 0.0,
            source: None,
        }
    }

    setters! {
        with_pose => pose: Pose,
        with_linear_velocity => linear_velocity: DVec3,
        with_angular_velocity => angular_velocity: DVec3,
        with_linear_acceleration => linear_acceleration: impl Into<Option<DVec3>>,
        with_angular_acceleration => angular_acceleration: impl Into<Option<DVec3>>,
        with_timestamp => timestamp: f64,
    }

    /// Sets both accelerations.
    #[inline]
    #[must_use]
    pub fn with_accelerations(self, linear: DVec3, angular: DVec3) -> Self {
        self.with_linear_acceleration(linear)
            .with_angular_acceleration(angular)
    }

    /// Sets [`source`](Self::source).
    #[must_use]
    pub fn with_source(mut self, source: impl Into<Arc<str>>) -> Self {
        self.source = Some(source.into());
        self
    }

    /// Whether the pose, the velocities and any accelerations are all finite.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.pose.is_finite()
            && self.linear_velocity.is_finite()
            && self.angular_velocity.is_finite()
            && self.linear_acceleration.is_none_or(DVec3::is_finite)
            && self.angular_acceleration.is_none_or(DVec3::is_finite)
    }

    /// Checks the pose and both velocities: the fields that count when a state is input.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        self.pose.validate()?;
        finite("the linear velocity", self.linear_velocity)?;
        finite("the angular velocity", self.angular_velocity)
    }
}
