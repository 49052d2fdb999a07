//! How the kit gets a body from a backend that has a model of its own.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use ubot_physics_api::glam::DVec3;
use ubot_physics_api::{BodyDesc, BodyHandle, Settings, Shape, Solver};

pub(crate) type Start = dyn Fn(&mut dyn Solver, BodyHandle) + Send + Sync;

/// Describes one kind of body of a backend that does not declare `rigid_bodies`.
///
/// Such a backend need not take plain bodies, so the kit asks for this one wherever a check needs
/// a body. The kit chooses the poses and judges the motion. It hands the body over upright, turned
/// about Z alone, with a sphere that reaches its underside as its only shape. A falling body is
/// handed over at rest, and a driven one at its velocity.
///
/// The suite refuses a probe whose underside is not 0 to 100 m, whose speed is not 0.01 to 1000 m/s,
/// or which allows no body. It ignores the probe of a backend that declares `rigid_bodies`.
///
/// ```
/// use ubot_conformance::Probe;
///
/// // With its motors off the quadrotor falls, and its skids are 12 cm below its origin.
/// let probe = Probe::falling(0.12).with_name("x500").with_max_bodies(4);
/// ```
#[derive(Clone)]
pub struct Probe {
    pub(crate) underside: f64,
    /// In world axes. `None` for a body that falls.
    pub(crate) velocity: Option<DVec3>,
    pub(crate) names: Vec<String>,
    pub(crate) settings: Settings,
    pub(crate) extension: Option<Arc<dyn Any + Send + Sync>>,
    pub(crate) max_bodies: usize,
    pub(crate) start: Option<Arc<Start>>,
}

impl Probe {
    /// A body that falls under the world's gravity, and whose lowest point is `underside` metres
    /// below its origin. Air drag may take up to 60% of its velocity in a second.
    pub fn falling(underside: f64) -> Self {
        Self {
            underside,
            velocity: None,
            names: Vec::new(),
            settings: Settings::default(),
            extension: None,
            max_bodies: usize::MAX,
            start: None,
        }
    }

    /// A body that moves at `velocity` (m/s, world axes) from its first step until something is in
    /// its way, and whose lowest point is `underside` metres below its origin.
    ///
    /// The kit puts obstacles across the body's way. If that is not straight down, it first measures
    /// how far from a flat wall the body stops, and allows 0.1 m more on every such distance.
    pub fn driven(underside: f64, velocity: DVec3) -> Self {
        Self {
            velocity: Some(velocity),
            ..Self::falling(underside)
        }
    }

    /// Asks for the body by this name. Call it once for each name if the model's bodies have one
    /// each: bodies that live together then get different names, as far as the names go.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.names.push(name.into());
        self
    }

    /// Hands the body over with this setting.
    #[must_use]
    pub fn with_setting(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.settings.set(key.into(), value.to_string());
        self
    }

    /// Hands the body over with this extension.
    #[must_use]
    pub fn with_extension(mut self, extension: Arc<dyn Any + Send + Sync>) -> Self {
        self.extension = Some(extension);
        self
    }

    /// Promises that one solver takes this many of these bodies at once. The default promises one.
    ///
    /// The kit may ask for more, and the solver may refuse those. A check that needs more than the
    /// solver takes is not run.
    #[must_use]
    pub fn with_max_bodies(mut self, max_bodies: usize) -> Self {
        self.max_bodies = max_bodies;
        self
    }

    /// Runs `start` on each body that the solver has just taken, to set it going through the
    /// backend's own controls. Downcast the solver to reach them.
    #[must_use]
    pub fn with_start(
        mut self,
        start: impl Fn(&mut dyn Solver, BodyHandle) + Send + Sync + 'static,
    ) -> Self {
        self.start = Some(Arc::new(start));
        self
    }

    /// The radius of the sphere that the body is handed over with.
    pub(crate) fn radius(&self) -> f64 {
        self.underside.max(0.01)
    }

    /// Makes `desc` ask for this body, under one of its names.
    pub(crate) fn apply_to(&self, mut desc: BodyDesc, name: Option<String>) -> BodyDesc {
        desc.shapes = Shape::sphere(self.radius()).into();
        desc.name = name;
        desc.settings = self.settings.clone();
        desc.extension = self.extension.clone();
        desc
    }

    /// Whether the body moves straight down, so that `underside` tells where it stops.
    pub(crate) fn leads_with_underside(&self) -> bool {
        self.velocity
            .is_none_or(|it| it.x == 0.0 && it.y == 0.0 && it.z < 0.0)
    }

    /// Says what is wrong with the probe, if the kit cannot work with it.
    pub(crate) fn validate(&self) -> Result<(), String> {
        if !(0.0..=100.0).contains(&self.underside) {
            return Err(format!(
                "the probe's underside is {} m, and must be 0 to 100 m below its origin",
                self.underside
            ));
        }
        if self.max_bodies == 0 {
            return Err("the probe's max_bodies is 0, and must be at least 1".to_owned());
        }
        match self.velocity {
            Some(velocity) if !(0.01..=1000.0).contains(&velocity.length()) => Err(format!(
                "the probe's velocity is {velocity} m/s: its speed must be 0.01 to 1000 m/s, \
                 because only a body that is seen to move proves anything"
            )),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Probe")
            .field("underside", &self.underside)
            .field("velocity", &self.velocity)
            .field("names", &self.names)
            .field("settings", &self.settings)
            .field("max_bodies", &self.max_bodies)
            .finish_non_exhaustive()
    }
}
