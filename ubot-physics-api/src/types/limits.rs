//! The limits of legal input, which each type's `validate()` enforces.

/// The shortest step, in seconds (CALL-1).
pub const MIN_STEP_SECONDS: f64 = 1e-4;
/// The longest step, in seconds (CALL-1).
pub const MAX_STEP_SECONDS: f64 = 100.0;
/// The most characters in a backend's name (FACTORY-1).
pub const MAX_NAME_CHARS: usize = 64;
/// The farthest that a position lies from the origin, in metres.
pub const MAX_DISTANCE: f64 = 1e9;
/// The least radius, half extent, half segment and half thickness of a hull, in metres.
pub const MIN_HALF_SIZE: f64 = 0.0005;
/// The fewest points in a hull.
pub const MIN_HULL_POINTS: usize = 4;
/// The most points in a hull.
pub const MAX_HULL_POINTS: usize = 100_000;
/// The most triangles in a mesh.
pub const MAX_MESH_TRIANGLES: usize = 20_000_000;
/// The least mass, in kilograms.
pub const MIN_MASS: f64 = 1e-6;
/// The greatest mass, in kilograms.
pub const MAX_MASS: f64 = 1e9;
/// How far a unit quaternion's length may be from one. It admits one normalised in `f32`.
pub const UNIT_LENGTH_TOLERANCE: f64 = 1e-6;
