//! Tolerance bands, and numbers as failure messages print them.

use ubot_physics_api::DVec3;

/// The values that pass, around the expected one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Band {
    pub(crate) value: f64,
    below: f64,
    above: f64,
}

/// The vectors that pass: those within a distance of the right one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Near {
    pub(super) value: DVec3,
    pub(super) tolerance: f64,
}

impl Near {
    pub(crate) fn new(value: DVec3, tolerance: f64) -> Self {
        Self { value, tolerance }
    }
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
        (self.lowest()..=self.highest()).contains(&observed)
    }

    pub(super) fn lowest(self) -> f64 {
        self.value - self.below
    }

    pub(super) fn highest(self) -> f64 {
        self.value + self.above
    }

    pub(super) fn is_two_sided(self) -> bool {
        self.below.is_finite() && self.above.is_finite()
    }

    /// How far `observed` lies outside the band.
    pub(super) fn miss(self, observed: f64) -> f64 {
        (self.lowest() - observed).max(observed - self.highest())
    }

    /// The band and a value outside it, with enough digits to show the tolerances and the miss.
    pub(crate) fn describe(self, label: &str, unit: &str, observed: f64) -> [String; 2] {
        let sizes = match self.is_two_sided() {
            true => [self.below, self.above],
            false => [self.value.abs(), observed.abs()].map(|size| size / 100.0),
        };
        let sizes = sizes.into_iter().chain([self.miss(observed)]);
        let finest = sizes.filter(|size| *size > 0.0).fold(1.0, f64::min);
        let decimals = (1.0 - finest.log10().floor()).min(12.0) as usize;
        let print = |value: f64| match value.abs() < 1e12 {
            true if self.is_two_sided() => format!("{value:.decimals$}"),
            true => without_trailing_zeros(&format!("{value:.decimals$}")),
            false => number(value),
        };
        let [value, below, above] = [self.value, self.below, self.above].map(print);
        let expected = if self.below.is_infinite() {
            format!("{label} of at most {}", print(self.highest()))
        } else if self.above.is_infinite() {
            format!("{label} of at least {}", print(self.lowest()))
        } else if below == above {
            format!("{label} = {value} ± {above}")
        } else {
            format!("{label} = {value} -{below}/+{above}")
        };
        [expected, print(observed)].map(|text| format!("{text} {unit}").trim_end().to_owned())
    }
}

/// Four significant digits, but never fewer than three decimals. Rounding noise prints as 0.
pub(crate) fn number(value: f64) -> String {
    match value.abs() {
        0.0..1e-12 => "0".to_owned(),
        size @ 1e-5..1e12 => {
            let decimals = (3.0 - size.log10().floor()).clamp(3.0, 7.0) as usize;
            without_trailing_zeros(&format!("{value:.decimals$}"))
        }
        _ => format!("{value:.3e}"),
    }
}

pub(crate) fn vector(value: DVec3) -> String {
    let noise = 1e-6 * value.abs().max_element();
    let part = |part: f64| number(if part.abs() < noise { 0.0 } else { part });
    format!("({})", value.to_array().map(part).join(", "))
}

/// `text` has a decimal point.
fn without_trailing_zeros(text: &str) -> String {
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_miss_is_printed_outside_its_band() {
        assert_eq!(
            Band::lopsided(0.0, 1.035, 0.025).describe("gap", "m", 0.031),
            ["gap = 0.0000 -1.0350/+0.0250 m", "0.0310 m"]
        );
        assert_eq!(
            Band::at_most(2.0).describe("speed", "m/s", 2.00003),
            ["speed of at most 2 m/s", "2.00003 m/s"]
        );
        assert_eq!(
            Band::around(100.0, 5.0).describe("ratio", "", f64::NAN),
            ["ratio = 100.0 ± 5.0", "NaN"]
        );
    }

    #[test]
    fn small_numbers_keep_their_digits() {
        assert_eq!(number(4e-8), "4.000e-8");
        assert_eq!(vector(DVec3::new(1.5, 1e-9, -200.0)), "(1.5, 0, -200)");
    }
}
