//! Loads a URDF robot, with its STL, OBJ and DAE collision meshes, as a legal
//! [`Model`](ubot_physics_api::ext::Model) in the contract's axes.
//!
//! ```no_run
//! let robot = ubot_physics_urdf::load("arm_description/urdf/arm.urdf")?;
//! println!("{} joints", robot.model.joints.len());
//! for note in &robot.notes {
//!     println!("{note}");
//! }
//! # Ok::<(), ubot_physics_urdf::UrdfError>(())
//! ```
//!
//! Links that are joined by fixed joints are merged, and every link of the file remains as a frame
//! of its name. URDF's right-handed axes are mirrored so that joint positions, ranges and efforts
//! keep the file's signs.
//!
//! Whatever is repaired, approximated or ignored is reported in a [`Note`]. A file that cannot be
//! loaded, or that exceeds the [`limits`], is a [`UrdfError`] with its line. No program is run and
//! no network is used, so xacro has to be expanded first.

#![forbid(unsafe_code)]

mod build;
mod description;
mod error;
mod file;
pub mod limits;
mod loader;
mod mesh;
mod note;
mod xml;

pub use error::UrdfError;
pub use loader::{Loader, Robot, load};
pub use note::{Note, NoteKind};
