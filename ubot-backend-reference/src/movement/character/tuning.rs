//! The tolerances and limits of the character mover.

/// How deep a sweep may graze an obstacle without hitting it, in metres. At zero, a character that
/// slides along one piece would hit the edge of the next.
pub(super) const GRAZE: f64 = 1e-7;

/// Overlap that is left alone, in metres. It is above the rounding error of a position 100 km out,
/// which would otherwise be pushed down a slope tick by tick.
pub(super) const IGNORED_OVERLAP: f64 = 1e-9;

/// The widest gap across which two things touch, in metres.
pub(super) const TOUCH: f64 = 1e-6;

/// The least skin of a box or hull, in metres. Shapes that really touch have no direction between
/// them, and so no normal.
pub(super) const MIN_ROUNDING: f64 = 1e-5;

/// Overlap that must remain for a squeeze to be reported, in metres. A box in a slot of its own
/// width is not squeezed.
pub(super) const SQUEEZE: f64 = 1e-4;

/// Added to the step and snap heights, in metres, so that a step of just that height is taken.
pub(super) const HEIGHT_TOLERANCE: f64 = 1e-4;

/// Taken from the cosine of the slope limit, so that a slope of just that angle is walked.
pub(super) const SLOPE_TOLERANCE: f64 = 1e-7;

/// The longest way out of an overlap, in depths. A wedge that needs more (one of under 4°) counts
/// as a squeeze, or it would shoot the character out.
pub(super) const MAX_WEDGE_RATIO: f64 = 30.0;

/// Surfaces that one sweep may slide along. What is then left of the motion is dropped.
pub(super) const MAX_SLIDES: usize = 12;

/// Strides in one tick's walk. Beyond that they grow longer, and may stumble on stairs.
pub(super) const MAX_STRIDES: f64 = 32.0;

/// Slices in one tick's ride. Beyond that a thin moving wall may pass through the character.
pub(super) const MAX_SLICES: f64 = 1024.0;

/// Rounds of looking for a way out of overlaps. The next tick goes on from where they end.
pub(super) const MAX_ESCAPE_ROUNDS: usize = 48;

/// Newton steps of a sweep against one piece. A face takes one, and a graze about twenty.
pub(super) const MAX_NEWTON_STEPS: usize = 40;

/// Sides that are this near count as flush when a body is pushed, in metres. A crate that leans a
/// little is still pushed at its middle, not at the edge that happens to touch.
pub(super) const FLUSH: f64 = 0.005;

/// The highest speed of a walk, throw or fall, in m/s, and of a turn, in rad/s.
pub(super) const MAX_SPEED: f64 = 1000.0;
