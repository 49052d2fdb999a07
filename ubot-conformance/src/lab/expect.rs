//! Judging a measurement, and turning a miss into a failure with its drawing and plot.

use ubot_physics_api::{BodyState, DVec3};

use super::props::SPOT;
use super::{Body, Lab, Sample, diagnosis, tolerance};
use crate::contract::{Because, Failure, Outcome, Plot, THIS_RULE};

/// The most points in a plotted series or a drawn path.
const MOST_POINTS: usize = 150;

const AXES: [&str; 3] = ["x", "y", "z"];

/// A number that is read off a state.
pub(crate) struct Quantity {
    label: String,
    unit: &'static str,
    read: Box<dyn Fn(&BodyState) -> f64>,
}

impl Quantity {
    pub(crate) fn new(
        label: impl Into<String>,
        unit: &'static str,
        read: impl Fn(&BodyState) -> f64 + 'static,
    ) -> Self {
        Self {
            label: label.into(),
            unit,
            read: Box::new(read),
        }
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

    pub(crate) fn of(&self, state: &BodyState) -> f64 {
        (self.read)(state)
    }
}

/// The values that pass, around the right one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Band {
    pub(crate) value: f64,
    below: f64,
    above: f64,
}

impl Band {
    pub(crate) fn around(value: f64, tolerance: f64) -> Self {
        Self::lopsided(value, tolerance, tolerance)
    }

    pub(crate) fn lopsided(value: f64, below: f64, above: f64) -> Self {
        Self {
            value,
            below,
            above,
        }
    }

    pub(crate) fn at_most(value: f64) -> Self {
        Self::lopsided(value, f64::INFINITY, 0.0)
    }

    pub(crate) fn at_least(value: f64) -> Self {
        Self::lopsided(value, 0.0, f64::INFINITY)
    }

    pub(crate) fn widened(self, below: f64, above: f64) -> Self {
        Self::lopsided(self.value, self.below + below, self.above + above)
    }

    pub(crate) fn raised(self, by: f64) -> Self {
        Self::lopsided(self.value + by, self.below, self.above)
    }

    pub(crate) fn holds(self, observed: f64) -> bool {
        (self.value - self.below..=self.value + self.above).contains(&observed)
    }

    /// The half width to plot: zero for a mere limit.
    fn width(self) -> f64 {
        Some(self.below.max(self.above))
            .filter(|width| width.is_finite())
            .unwrap_or(0.0)
    }

    /// Prints `value` finely enough to show two digits of the tolerance.
    fn print(self, value: f64) -> String {
        let width = self.width();
        if width == 0.0 || value.abs() >= 1e12 {
            return number(value);
        }
        let decimals = (1.0 - width.log10().floor()).clamp(0.0, 9.0) as usize;
        format!("{value:.decimals$}")
    }

    pub(crate) fn describe(self, label: &str, unit: &str) -> String {
        let [value, below, above] = [self.value, self.below, self.above].map(|it| self.print(it));
        let text = if self.below.is_infinite() {
            format!(
                "{label} of at most {} {unit}",
                number(self.value + self.above)
            )
        } else if self.above.is_infinite() {
            format!(
                "{label} of at least {} {unit}",
                number(self.value - self.below)
            )
        } else if below == above {
            format!("{label} = {value} ± {above} {unit}")
        } else {
            format!("{label} = {value} -{below}/+{above} {unit}")
        };
        text.trim_end().to_owned()
    }
}

/// Four significant digits, but never fewer than whole millimetres.
pub(crate) fn number(value: f64) -> String {
    match value.abs() {
        0.0..1e-9 => "0".to_owned(),
        size @ 1e-9..1e12 => {
            let decimals = (3.0 - size.log10().floor()).clamp(3.0, 7.0) as usize;
            let text = format!("{value:.decimals$}");
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        _ => format!("{value:.3e}"),
    }
}

pub(crate) fn vector(value: DVec3) -> String {
    format!("({})", value.to_array().map(number).join(", "))
}

/// At most [`MOST_POINTS`] evenly spread items, the last among them.
pub(super) fn thinned<T>(items: &[T]) -> impl Iterator<Item = &T> {
    let stride = items.len().div_ceil(MOST_POINTS).max(1);
    let first = items.len().saturating_sub(1) % stride;
    items.iter().skip(first).step_by(stride)
}

impl Lab {
    /// A failure of a rule that need not be the running check's.
    pub(crate) fn breach(
        &self,
        rule: &str,
        expected: impl Into<String>,
        observed: impl Into<String>,
    ) -> Failure {
        let mut scene = self.note.clone();
        if self.is_turned() {
            scene += " Coordinates are turned so that the probe drives along -Z.";
        }
        Failure::new(rule, scene.trim_start(), expected, observed)
    }

    /// Fails the running check's rule unless `holds`.
    pub(crate) fn require(
        &self,
        holds: bool,
        expected: impl Into<String>,
        observed: impl Into<String>,
    ) -> Outcome {
        match holds {
            true => Ok(()),
            false => Err(self.breach(THIS_RULE, expected, observed).into()),
        }
    }

    /// Judges a number that the check has worked out from the motion of `body`.
    pub(crate) fn expect_value(
        &self,
        body: Body,
        (label, unit): (&str, &str),
        observed: f64,
        band: Band,
    ) -> Outcome {
        if band.holds(observed) {
            return Ok(());
        }
        let observed = format!("{} {unit}", band.print(observed));
        let mut failure = self.breach(THIS_RULE, band.describe(label, unit), observed.trim_end());
        failure.drawing = Some(self.drawing(body, None));
        Err(failure.into())
    }

    /// Judges a vector by its distance from the right one, and looks for the usual mix-ups.
    pub(crate) fn expect_vector(
        &self,
        body: Body,
        (label, unit): (&str, &str),
        observed: DVec3,
        (expected, tolerance): (DVec3, f64),
    ) -> Outcome {
        if observed.distance(expected) <= tolerance {
            return Ok(());
        }
        let (right, allowed) = (vector(expected), number(tolerance));
        let mut failure = self.breach(
            THIS_RULE,
            format!("{label} = {right} ± {allowed} {unit}"),
            format!("{} {unit}", vector(observed)),
        );
        failure.cause = diagnosis::of_vector(label, expected, observed);
        failure.drawing = Some(self.drawing(body, None));
        Err(failure.into())
    }

    /// Judges the body's present state.
    pub(crate) fn expect(&mut self, body: Body, quantity: &Quantity, band: Band) -> Outcome {
        self.expect_since(self.time(), body, quantity, band)
    }

    /// Judges every state that was read from the time `since` on, and the present one.
    pub(crate) fn expect_since(
        &mut self,
        since: f64,
        body: Body,
        quantity: &Quantity,
        band: Band,
    ) -> Outcome {
        self.expect_curve(since, body, quantity, |_| band)
    }

    /// Like [`Self::expect_since`], with a band that depends on the lab's time.
    pub(crate) fn expect_curve(
        &mut self,
        since: f64,
        body: Body,
        quantity: &Quantity,
        band_at: impl Fn(f64) -> Band,
    ) -> Outcome {
        self.state(body)?;
        let point = |it: &Sample| [it.steps as f64 * self.step, quantity.of(&it.state)];
        let series: Vec<_> = self.trace(body).iter().map(point).collect();
        let judged = &series[series.partition_point(|[time, _]| *time < since)..];
        let misses = judged
            .iter()
            .filter(|[time, value]| !band_at(*time).holds(*value));
        let error = |[time, value]: &[f64; 2]| (value - band_at(*time).value).abs();
        let Some(&[time, value]) = misses.max_by(|a, b| error(a).total_cmp(&error(b))) else {
            return Ok(());
        };

        let Quantity { label, unit, .. } = quantity;
        let band = band_at(time);
        let observed = format!("{} {unit} after {} s", band.print(value), number(time));
        let mut failure = self.breach(THIS_RULE, band.describe(label, unit), observed);
        // A single judged moment is drawn as a level line, to show where the curve should end.
        let span = if judged.len() > 1 { judged } else { &series };
        let level = |&[at, _]: &[f64; 2]| [at, band_at(at.max(since)).value];
        failure.plot = Some(Plot {
            quantity: format!("{label} ({unit})"),
            expected: thinned(span).map(level).collect(),
            tolerance: band.width(),
            observed: thinned(&series)
                .filter(|it| it[1].is_finite())
                .copied()
                .collect(),
        });
        let axis = AXES.iter().position(|name| name == label);
        let place = axis.filter(|_| band.width() > 0.0);
        let place = place.map(|axis| (axis, band_at(self.time()).value));
        failure.drawing = Some(self.drawing(body, place));
        Err(failure.into())
    }

    /// The test body lies on a level surface at this height.
    pub(crate) fn expect_resting_on(&mut self, body: Body, surface: f64) -> Outcome {
        self.expect(body, &Quantity::height(), self.resting_on(surface))
    }

    /// Lets a test body land on the top of [`super::props::floor`], which has to be in the scene.
    pub(crate) fn land_test_body(&mut self) -> Outcome<Body> {
        let body = self.land_test_body_on(SPOT)?;
        self.expect_resting_on(body, SPOT.z)?;
        Ok(body)
    }

    /// Hands over a test body just above `point`, and gives it time to come to rest there.
    pub(crate) fn land_test_body_on(&mut self, point: DVec3) -> Outcome<Body> {
        const GAP: f64 = 0.06;
        let body = self.add_test_body(point + DVec3::Z * (self.underside + GAP))?;
        self.run_for(self.fall_time(GAP + 0.1) + 0.45)?;
        Ok(body)
    }

    /// Runs on, and expects that nothing holds the test body up any more.
    pub(crate) fn expect_to_fall(&mut self, body: Body) -> Outcome {
        let start = self.position(body)?.z;
        self.run_for(self.fall_time(1.0))?;
        self.expect(body, &Quantity::height(), Band::at_most(start - 0.75))
    }

    /// The body is where its twin in a run without the disturbance is, and moves as that does.
    pub(crate) fn expect_like(&mut self, body: Body, twin: &BodyState) -> Outcome {
        let state = self.state(body)?;
        let (position, velocity) = (twin.pose.position, twin.linear_velocity);
        let travel = position.distance(self.handed_over(body).pose.position);
        let allowed = |change: f64, size: f64| 1e-3 * change + tolerance::rounding(size, 8);
        let twins = [
            ("position", "m", state.pose.position, position, travel),
            (
                "velocity",
                "m/s",
                state.linear_velocity,
                velocity,
                velocity.length(),
            ),
            (
                "spin",
                "rad/s",
                state.angular_velocity,
                twin.angular_velocity,
                1.0,
            ),
        ];
        for (label, unit, observed, expected, change) in twins {
            let right = (expected, allowed(change, expected.length()));
            self.expect_vector(body, (label, unit), observed, right)
                .without_cause()?;
        }
        let turn = ("turn away from the undisturbed rotation", "rad");
        let angle = super::flight::turn_between(twin.pose.rotation, state.pose.rotation).length();
        self.expect_value(body, turn, angle, Band::at_most(2e-3))
    }
}
