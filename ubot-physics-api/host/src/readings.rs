//! What sensors read, in terms of components (HOST-17, HOST-19).

use ubot_physics_api::{ComponentId, DVec3};

/// Where a ray first meets a component.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComponentHit {
    /// The component that was hit.
    pub component: ComponentId,
    /// From the ray's origin, in metres.
    pub distance: f64,
    /// In metres, in the world's frame.
    pub point: DVec3,
    /// The surface's outward unit normal. For a ray that starts inside a shape, it is the backend's
    /// choice.
    pub normal: DVec3,
}

/// One point at which a bound component touches another component.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComponentContact {
    /// The bound component that `force` acts on.
    pub component: ComponentId,
    /// What it touches.
    pub other: ComponentId,
    /// In metres, in the world's frame.
    pub point: DVec3,
    /// The unit normal from `other` to `component`.
    pub normal: DVec3,
    /// The mean force on `component` over the step, friction included, in N. `None` unless the
    /// backend offers `contact_forces`.
    pub force: Option<DVec3>,
}

impl ComponentContact {
    /// The same contact, seen from `other`.
    pub(crate) fn reversed(self) -> Self {
        Self {
            component: self.other,
            other: self.component,
            point: self.point,
            normal: -self.normal,
            force: self.force.map(|force| -force),
        }
    }
}

/// One unbroken run of steps in which a watched component touched another (HOST-19).
///
/// A bump that is shorter than a frame has both `began` and `ended`. A touch that lasts is listed
/// in every frame, with neither in the frames between its first and its last.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The watched component.
    pub component: ComponentId,
    /// What it touched. If the touch has ended, that may have been destroyed.
    pub other: ComponentId,
    /// The end time of the first step with contact, if that step was in this frame.
    pub began: Option<f64>,
    /// The end time of the first step without contact, if that step was in this frame.
    pub ended: Option<f64>,
    /// The greatest total force between the two in any step since the touch began, in N. `None`
    /// unless the backend offers `contact_forces`.
    pub max_force: Option<f64>,
    /// The same, over the steps of this frame alone.
    pub max_force_in_frame: Option<f64>,
}
