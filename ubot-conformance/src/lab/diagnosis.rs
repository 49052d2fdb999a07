//! Recognises a wrong unit, sign or order of axes from the ratio of observed to expected.
//!
//! A cause holds no measured value, so that reports can group failures by it.

use ubot_physics_api::DVec3;

use super::{GRAVITY, vector};

/// How closely a mistake has to reproduce the observed value, as a share of it.
const MATCH: f64 = 0.08;

/// Observed over expected, and what that points to.
const FACTORS: [(f64, &str); 9] = [
    (
        100.0,
        "is 100 times too large: it may be in centimetres instead of metres",
    ),
    (
        0.01,
        "is 100 times too small: metres may have been converted as if they were centimetres",
    ),
    (
        1e4,
        "is 10,000 times too large: a conversion from centimetres may go the wrong way",
    ),
    (
        1e-4,
        "is 10,000 times too small: a conversion to centimetres may go the wrong way",
    ),
    (
        180.0 / std::f64::consts::PI,
        "is 57.3 times too large: it may be in degrees instead of radians",
    ),
    (
        std::f64::consts::PI / 180.0,
        "is 57.3 times too small: radians may be taken for degrees",
    ),
    (2.0, "is twice what it should be"),
    (0.5, "is half of what it should be"),
    (-1.0, "has the wrong sign"),
];

type Mistake = (fn(DVec3) -> DVec3, &'static str);

const MIX_UPS: [Mistake; 9] = [
    (
        |v| DVec3::new(v.x, -v.y, v.z),
        "has its Y flipped: a conversion to or from a right-handed frame is missing or misplaced",
    ),
    (
        |v| DVec3::new(-v.x, v.y, -v.z),
        "has X and Z flipped: between the two handednesses positions map as (x, -y, z), but spins \
         as (-x, y, -z)",
    ),
    (|v| DVec3::new(-v.x, v.y, v.z), "has its X flipped"),
    (|v| DVec3::new(v.x, v.y, -v.z), "has its Z flipped"),
    (
        |v| DVec3::new(v.x, v.z, v.y),
        "has Y and Z swapped: the engine may take Y as up",
    ),
    (
        |v| DVec3::new(v.x, v.z, -v.y),
        "is turned about X: the engine may take Y as up",
    ),
    (
        |v| DVec3::new(v.x, -v.z, v.y),
        "is turned about X: the engine may take Y as up",
    ),
    (|v| DVec3::new(v.y, v.x, v.z), "has X and Y swapped"),
    (|v| DVec3::new(v.z, v.y, v.x), "has X and Z swapped"),
];

fn matches(observed: DVec3, guess: DVec3) -> bool {
    observed.distance(guess) <= MATCH * guess.length()
}

/// A wrong unit, sign or order of axes that turns `expected` into `observed`.
pub(crate) fn of_vector(label: &str, expected: DVec3, observed: DVec3) -> Option<String> {
    if expected == DVec3::ZERO || matches(observed, expected) {
        return None;
    }
    if observed.length() < 1e-6 * expected.length() {
        return Some(format!(
            "The {label} is zero: it may be dropped, or never filled in."
        ));
    }
    let scaled = FACTORS.map(|(factor, text)| (expected * factor, text));
    let mixed = MIX_UPS.map(|(mix_up, text)| (mix_up(expected), text));
    let mut guesses = scaled.into_iter().chain(mixed);
    let (_, text) = guesses.find(|(guess, _)| matches(observed, *guess))?;
    Some(format!("The {label} {text}."))
}

pub(crate) fn of_number(label: &str, expected: f64, observed: f64) -> Option<String> {
    of_vector(label, DVec3::X * expected, DVec3::X * observed)
}

pub(super) fn of_gravity(expected: DVec3, observed: DVec3) -> String {
    if matches(observed, GRAVITY) && !matches(expected, GRAVITY) {
        return "Gravity seems fixed in the code: take it from the world's `gravity`.".to_owned();
    }
    of_vector("gravity", expected, observed).unwrap_or_else(|| {
        let rounded = (observed * 10.0).round() / 10.0;
        format!(
            "The body moves as if gravity were {} m/s².",
            vector(rounded)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const RIGHT: DVec3 = DVec3::new(1.0, -2.0, 3.5);

    #[test]
    fn names_units_signs_and_axes() {
        for (observed, word) in [
            (RIGHT * 100.0, "centimetres"),
            (RIGHT * 57.3, "degrees"),
            (RIGHT * 2.0, "twice"),
            (-RIGHT, "sign"),
            (DVec3::new(1.0, 2.0, 3.5), "Y flipped"),
            (DVec3::new(1.0, 3.5, -2.0), "Y as up"),
            (DVec3::ZERO, "never filled in"),
        ] {
            let cause = of_vector("spin", RIGHT, observed).unwrap_or_default();
            assert!(cause.contains(word), "{observed}: {cause:?}");
        }
    }

    #[test]
    fn makes_no_guess_at_other_errors() {
        assert_eq!(of_vector("spin", RIGHT, RIGHT * 1.3), None);
        assert_eq!(of_vector("spin", RIGHT, RIGHT), None);
        assert_eq!(of_vector("spin", DVec3::ZERO, RIGHT), None);
    }
}
