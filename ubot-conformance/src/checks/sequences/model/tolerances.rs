//! All that the model allows a backend. Each allowance is wider than any must rule's own check
//! would need: a sequence looks for faults in the order of calls, which are gross.

/// Hidden damping breaks only PHYS-1, a should rule. Per second.
pub(super) const DAMPING: f64 = 0.5;
/// Engines damp spin harder than motion. Per second.
pub(super) const SPIN_DAMPING: f64 = 2.0;

/// Past this speed an engine may apply a speed limit (PHYS-1). In m/s.
pub(super) const UNLIMITED_SPEED: f64 = 30.0;
/// The same for spin, in rad/s.
pub(super) const UNLIMITED_SPIN: f64 = 5.0;
/// In longer steps an engine may limit the distance per step, or put a body to sleep at the top of
/// its flight (PHYS-1). In seconds.
pub(super) const FINE_STEP: f64 = 0.05;
/// Under weaker gravity a body may sleep in mid-air (UNIT-3). In m/s².
pub(super) const WEAKEST_GRAVITY: f64 = 1.0;

/// What one step may lose of a number, relative to it: the rounding of eight `f32` sub-steps.
pub(super) const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// How far a reported position may be outside its range, in metres.
pub(super) const POSITION: f64 = 0.002;
/// The same for velocities, in m/s and rad/s.
pub(super) const VELOCITY: f64 = 0.02;
/// The same for a rotation, in radians.
pub(super) const ANGLE: f64 = 0.01;
/// The same for an acceleration, in m/s².
pub(super) const ACCELERATION: f64 = 0.5;
/// A velocity that is taken from the change of pose is half a step old (UNIT-2). In steps.
pub(super) const VELOCITY_AGE: f64 = 0.55;

/// A range that has grown wider than this is narrowed by the next state read. In metres and m/s.
pub(super) const WIDE_RANGE: f64 = 0.25;

/// Shapes may act on each other from this far apart, in metres.
pub(super) const CONTACT_MARGIN: f64 = 0.15;
/// Contact is judged only at steps up to this, in seconds: 1/30 and its rounding.
pub(super) const CONTACT_STEP: f64 = 0.0334;
/// Landings are judged only under about the Earth's gravity, in m/s².
pub(super) const LANDING_GRAVITY: std::ops::RangeInclusive<f64> = 8.0..=12.0;
/// The speed after a drop of a little over 1 m, in m/s.
pub(super) const HARDEST_LANDING: f64 = 5.0;
/// How deep a landing may go: a step's travel at that speed, and a soft contact. In metres.
pub(super) const LANDING_DEPTH: f64 = 0.25;
/// How high a landing may rebound, and how far it may throw a body aside, in metres.
pub(super) const LANDING_HOP: f64 = 0.15;
/// How long after touching down a body is at rest, in seconds.
pub(super) const SETTLING: f64 = 0.6;

/// How far from its true height a body may rest, in metres.
pub(super) const RESTING_HEIGHT: f64 = 0.06;
/// How fast a resting body may jitter or roll, in m/s.
pub(super) const RESTING_SPEED: f64 = 0.1;
/// How many steps a sleeping body may take to wake.
pub(super) const WAKING_STEPS: u32 = 2;
/// SCENE-5 lets a kinematic body lag by a frame, but a teleport not by an idle period. In seconds.
pub(super) const LONGEST_TELEPORT_LAG: f64 = 0.25;

/// How far a probe may go in a step or two besides its own motion, as when an overlap is undone,
/// in metres. Probes are handed over further apart than this.
pub(super) const PROBE_JUMP: f64 = 3.0;
