//! The tolerances and limits of the character controller.

/// How deep a sweep may graze an obstacle without hitting it, in metres. At zero, a character that
/// slides along one piece would hit the edge of the next.
pub(super) const SWEEP_TOLERANCE: f64 = 1e-7;

/// Penetration that is not corrected, in metres. It is above the rounding error of a position
/// 100 km out, which would otherwise push a character down a slope tick by tick.
pub(super) const PENETRATION_SLOP: f64 = 1e-9;

/// The widest gap that counts as a touch, in metres.
pub(super) const CONTACT_DISTANCE: f64 = 1e-6;

/// The least radius plus skin, in metres. It keeps the cores apart, where GJK gives a normal.
pub(super) const MIN_RADIUS: f64 = 1e-5;

/// Penetration that must remain for a squeeze to be reported, in metres. A box in a slot of its own
/// width is not squeezed.
pub(super) const SQUEEZE_DEPTH: f64 = 1e-4;

/// Added to the step and snap heights, in metres, so that a step of just that height is taken.
pub(super) const HEIGHT_TOLERANCE: f64 = 1e-4;

/// Taken from the cosine of the slope limit, so that a slope of just that angle is walkable.
pub(super) const SLOPE_TOLERANCE: f64 = 1e-7;

/// The longest depenetration, as a multiple of the depth. A wedge that needs more (one of under 4°)
/// counts as a squeeze, or it would shoot the character out.
pub(super) const MAX_WEDGE_RATIO: f64 = 30.0;

/// Iterations of collide-and-slide. What is then left of the motion is dropped.
pub(super) const MAX_SLIDES: usize = 12;

/// Substeps of one tick's walk. Beyond that they grow longer, and may catch on stairs.
pub(super) const MAX_WALK_SUBSTEPS: f64 = 32.0;

/// Substeps of being carried and pushed. Beyond that a thin moving wall may tunnel through.
pub(super) const MAX_CARRY_SUBSTEPS: f64 = 1024.0;

/// Iterations of depenetration. The next tick goes on from where they end.
pub(super) const MAX_DEPENETRATION_ITERATIONS: usize = 48;

/// Sides that are this near count as flush when a body is pushed, in metres. A crate that leans a
/// little is still pushed at its middle, not at the edge that happens to touch.
pub(super) const FLUSH_DISTANCE: f64 = 0.005;

/// The highest speed of a walk, throw or fall, in m/s, and of a turn, in rad/s.
pub(super) const MAX_SPEED: f64 = 1000.0;
