//! Records a [`World`](ubot_physics_host::World), on any backends, as one animated glTF file.
//!
//! ```no_run
//! use ubot_physics_recording::Recording;
//! # let mut world = ubot_physics_host::World::new(Default::default())?;
//!
//! let mut recording = Recording::new();
//! for frame in 0..=600 {
//!     world.advance_to(f64::from(frame) / 60.0)?;
//!     recording.capture(&world);
//! }
//! recording.save("run.glb")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The file holds each component's collision shapes, as they come, move and go. It is in metres and
//! glTF's right-handed axes: the world's (x, y, z) is (x, z, y) in the file.

#![forbid(unsafe_code)]

mod axes;
mod glb;
mod mesh;
mod palette;
mod recording;
mod timeline;
mod track;

pub use recording::Recording;

/// What the conformance kit records a check with. Not part of the API: it may change in any
/// release, and the kit depends on this exact version.
#[doc(hidden)]
pub mod __private {
    pub use crate::glb::write_glb;
    pub use crate::palette::{STATIC_COLOR, movable_color};
    pub use crate::timeline::{Body, Group, Timeline};
}
