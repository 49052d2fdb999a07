//! Bindings: components of one actor that are handed to one backend together (HOST-5).

use std::{any::Any, collections::BTreeMap, sync::Arc};

use ubot_physics_api::{BindingId, BodyDesc, ComponentId, Inertia, Settings};

use crate::{Component, HostError};

/// A binding's status. [`World::binding_error`](crate::World::binding_error) says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingStatus {
    /// No solver has its components.
    Unbound,
    /// A solver moves its components.
    Bound,
    /// Its backend is not registered, or was unregistered.
    BackendMissing,
    /// Its backend made no solver or refused a body, or a component could not be handed over.
    Rejected,
    /// Its backend failed or panicked in this world.
    Faulted,
}

/// A component to bind, with what a solver needs and the component does not hold.
///
/// A bare [`ComponentId`] converts into a plain body of 1 kg.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BodySpec {
    /// The component.
    pub component: ComponentId,
    /// In kilograms.
    pub mass: f64,
    /// With `None`, it follows from the shapes.
    pub inertia: Option<Inertia>,
    /// The body's name in the backend's own model.
    pub name: Option<String>,
    /// Options for this body.
    pub settings: Settings,
    /// Typed data for a backend that knows the type.
    pub extension: Option<Arc<dyn Any + Send + Sync>>,
}

impl BodySpec {
    /// A plain body of 1 kg.
    pub fn new(component: ComponentId) -> Self {
        Self {
            component,
            mass: 1.0,
            inertia: None,
            name: None,
            settings: Settings::new(),
            extension: None,
        }
    }

    /// Sets [`mass`](Self::mass).
    #[must_use]
    pub fn with_mass(mut self, mass: f64) -> Self {
        self.mass = mass;
        self
    }

    /// Sets [`inertia`](Self::inertia).
    #[must_use]
    pub fn with_inertia(mut self, inertia: Inertia) -> Self {
        self.inertia = Some(inertia);
        self
    }

    /// Sets [`name`](Self::name).
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets [`settings`](Self::settings).
    #[must_use]
    pub fn with_settings(mut self, settings: Settings) -> Self {
        self.settings = settings;
        self
    }

    /// Sets one of the [`settings`](Self::settings).
    #[must_use]
    pub fn with_setting(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.settings.set(key, value);
        self
    }

    /// Sets [`extension`](Self::extension).
    #[must_use]
    pub fn with_extension(mut self, extension: Arc<dyn Any + Send + Sync>) -> Self {
        self.extension = Some(extension);
        self
    }

    /// Describes `component`, in its current state, for `add_body`.
    pub(crate) fn describe(
        &self,
        component: &Component,
        binding: BindingId,
    ) -> Result<BodyDesc, HostError> {
        let shapes = component
            .exported_shapes()
            .map(|exported| Arc::clone(&exported.shapes));
        let mut desc = BodyDesc::new(self.component, component.world, [])
            .with_component_name(&component.name)
            .with_binding(binding)
            .with_material(component.material)
            .with_mass(self.mass)
            .with_inertia(self.inertia)
            .with_linear_velocity(component.velocity.linear)
            .with_angular_velocity(component.velocity.angular)
            .with_settings(self.settings.clone());
        desc.name.clone_from(&self.name);
        desc.extension.clone_from(&self.extension);
        // Exported shapes are legal already, and a mesh is slow to check again.
        desc.validate()
            .map_err(HostError::in_component(&component.name))?;
        Ok(desc.with_shapes(shapes.unwrap_or_default()))
    }
}

impl From<ComponentId> for BodySpec {
    fn from(component: ComponentId) -> Self {
        Self::new(component)
    }
}

#[derive(Debug)]
pub(crate) struct Binding {
    pub(crate) backend: String,
    /// Keyed by index in the list that was given, so that removing one is cheap. Never empty.
    pub(crate) bodies: BTreeMap<usize, BodySpec>,
    /// Why it is not bound, if something went wrong.
    pub(crate) error: Option<HostError>,
}

impl Binding {
    pub(crate) fn components(&self) -> Vec<ComponentId> {
        self.bodies.values().map(|body| body.component).collect()
    }
}
