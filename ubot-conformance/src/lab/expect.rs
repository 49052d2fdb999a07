//! Judging a measurement, and turning a miss into a failure with its drawing and plot.

use ubot_physics_api::{BodyState, DVec3};

use super::quantity::{AXES, Series};
use super::{Band, Body, Lab, Near, Quantity, diagnosis, number, tolerance, vector};
use crate::contract::{Because, Failure, Outcome, Plot, THIS_RULE};

/// The most points in a plotted series or a drawn path.
const MOST_POINTS: usize = 150;

/// At most [`MOST_POINTS`] evenly spread items, the last among them.
pub(super) fn thinned<T>(items: &[T]) -> impl Iterator<Item = &T> {
    let stride = items.len().div_ceil(MOST_POINTS).max(1);
    let first = items.len().saturating_sub(1) % stride;
    items.iter().skip(first).step_by(stride)
}

fn finite(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    points.retain(|[time, value]| time.is_finite() && value.is_finite());
    points
}

impl Lab {
    /// A failure of a rule that need not be the running check's.
    pub(crate) fn breach(
        &self,
        rule: &str,
        expected: impl Into<String>,
        observed: impl Into<String>,
    ) -> Failure {
        self.in_context(Failure::new(rule, "", expected, observed))
    }

    /// Adds the running case to a failure's scene.
    pub(super) fn in_context(&self, mut failure: Failure) -> Failure {
        let turned = match self.is_turned() {
            true => "Coordinates are turned so that the probe drives along -Z.",
            false => "",
        };
        let mut sentences = vec![self.note.0.as_str(), turned, &failure.scene];
        sentences.retain(|sentence| !sentence.is_empty());
        failure.scene = sentences.join(" ");
        failure.case.clone_from(&self.note.0);
        failure.solver = Some(self.solver.number());
        failure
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
        label: &str,
        unit: &str,
        observed: f64,
        band: Band,
    ) -> Outcome {
        if band.holds(observed) {
            return Ok(());
        }
        let [expected, observed] = band.describe(label, unit, observed);
        let mut failure = self.breach(THIS_RULE, expected, observed);
        failure.drawing = Some(self.drawing(body, None));
        Err(failure.into())
    }

    /// Judges a vector by its distance from the expected one, and looks for a wrong unit or axis.
    pub(crate) fn expect_vector(
        &self,
        body: Body,
        label: &str,
        unit: &str,
        observed: DVec3,
        near: Near,
    ) -> Outcome {
        let (expected, tolerance) = (near.value, near.tolerance);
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
        failure.is_measured = failure.cause.is_some();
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
        let samples = self.trace(body).iter();
        let series = quantity.over(samples.map(|it| (it.steps as f64 * self.step, &it.state)));
        self.expect_series(since, &series, &band_at)
            .amend(|failure| {
                let band = band_at(self.time());
                let axis = AXES.iter().position(|name| *name == quantity.label);
                let axis = axis.filter(|_| band.is_two_sided());
                failure.drawing = Some(self.drawing(body, axis.map(|axis| (axis, band.value))));
            })
    }

    /// Judges each point of any series from the time `since` on. A failure names the worst miss,
    /// and plots the whole series.
    pub(crate) fn expect_series(
        &self,
        since: f64,
        series: &Series,
        band_at: impl Fn(f64) -> Band,
    ) -> Outcome {
        let Series {
            label,
            unit,
            points,
        } = series;
        let judged = &points[points.partition_point(|[time, _]| *time < since)..];
        let misses = judged
            .iter()
            .filter(|[time, value]| !band_at(*time).holds(*value));
        let miss = |[time, value]: &[f64; 2]| band_at(*time).miss(*value);
        let Some(&[time, value]) = misses.max_by(|a, b| miss(a).total_cmp(&miss(b))) else {
            return Ok(());
        };
        let [expected, observed] = band_at(time).describe(label, unit, value);
        let observed = format!("{observed} after {} s", number(time));
        let mut failure = self.breach(THIS_RULE, expected, observed);

        // A single judged moment is drawn as a level band, to show where the curve should end.
        let span = if judged.len() > 1 { judged } else { points };
        let sampled = |points: &[[f64; 2]]| {
            let mut sampled: Vec<_> = thinned(points).copied().collect();
            sampled.insert(sampled.partition_point(|it| it[0] < time), [time, value]);
            sampled
        };
        let curve = |edge: fn(Band) -> f64| {
            let times = sampled(span).into_iter().map(|[at, _]| at);
            finite(times.map(|at| [at, edge(band_at(at.max(since)))]).collect())
        };
        failure.plot = Some(Plot {
            quantity: format!("{label} ({unit})"),
            expected: curve(|band| band.value),
            lowest: curve(Band::lowest),
            highest: curve(Band::highest),
            observed: finite(sampled(points)),
        });
        Err(failure.into())
    }

    /// Expects the pose and velocities of `twin`, the same body in an undisturbed run.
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
            let right = Near::new(expected, allowed(change, expected.length()));
            self.expect_vector(body, label, unit, observed, right)
                .without_cause()?;
        }
        let label = "angle from the undisturbed rotation";
        let angle = super::flight::turn_between(twin.pose.rotation, state.pose.rotation).length();
        self.expect_value(body, label, "rad", angle, Band::at_most(2e-3))
    }
}
