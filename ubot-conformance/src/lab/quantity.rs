//! Scalar readings, and their course over time.

use ubot_physics_api::{BodyState, DVec3};

pub(super) const AXES: [&str; 3] = ["x", "y", "z"];

/// A number that is read off a `T`, such as a body's or a joint's state.
pub(crate) struct Quantity<T = BodyState> {
    pub(super) label: String,
    unit: &'static str,
    read: Box<dyn Fn(&T) -> f64>,
}

/// A quantity against the lab's time, which [`Lab::expect_series`](super::Lab::expect_series)
/// judges and plots.
pub(crate) struct Series {
    pub(super) label: String,
    pub(super) unit: &'static str,
    /// `[seconds, value]`, in the order of time.
    pub(super) points: Vec<[f64; 2]>,
}

impl<T> Quantity<T> {
    /// A quantity of any kind of reading.
    pub(crate) fn reading(
        label: impl Into<String>,
        unit: &'static str,
        read: impl Fn(&T) -> f64 + 'static,
    ) -> Self {
        Self {
            label: label.into(),
            unit,
            read: Box::new(read),
        }
    }

    pub(crate) fn of(&self, reading: &T) -> f64 {
        (self.read)(reading)
    }

    /// The quantity's course over some readings, each with the lab's time.
    pub(crate) fn over<'a>(&self, readings: impl IntoIterator<Item = (f64, &'a T)>) -> Series
    where
        T: 'a,
    {
        let readings = readings.into_iter();
        Series {
            label: self.label.clone(),
            unit: self.unit,
            points: readings.map(|(time, it)| [time, self.of(it)]).collect(),
        }
    }
}

impl Quantity {
    /// A quantity of a body's state.
    pub(crate) fn new(
        label: impl Into<String>,
        unit: &'static str,
        read: impl Fn(&BodyState) -> f64 + 'static,
    ) -> Self {
        Self::reading(label, unit, read)
    }

    pub(crate) fn position(axis: usize) -> Self {
        Self::new(AXES[axis], "m", move |state| state.pose.position[axis])
    }

    pub(crate) fn height() -> Self {
        Self::position(2)
    }

    pub(crate) fn velocity(axis: usize) -> Self {
        let label = format!("v{}", AXES[axis]);
        Self::new(label, "m/s", move |state| state.linear_velocity[axis])
    }

    pub(crate) fn speed() -> Self {
        Self::new("speed", "m/s", |state| state.linear_velocity.length())
    }

    pub(crate) fn distance_from(label: &str, point: DVec3) -> Self {
        Self::new(label, "m", move |state| state.pose.position.distance(point))
    }
}
