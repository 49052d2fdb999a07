//! The host's limits.

/// How many steps a frame may run for one solver, unless the world is told otherwise.
pub const DEFAULT_MAX_STEPS_PER_FRAME: u32 = 1000;

/// The largest magnitude of a frame's time, in seconds. Past it, `f64` can hardly tell the end
/// times of the shortest steps apart.
pub const MAX_FRAME_TIME: f64 = 1e11;

/// The most attachments between a component and the root above it.
pub const MAX_ATTACHMENT_DEPTH: usize = 1000;
