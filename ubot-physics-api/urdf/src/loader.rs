//! The entry points.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ubot_physics_api::ext::Model;

use crate::{
    build::build_model,
    description::Description,
    error::{Result, UrdfError},
    file,
    limits::MAX_URDF_BYTES,
    mesh::{Meshes, Packages},
    note::{Note, Notes},
    xml,
};

/// A loaded robot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Robot {
    /// The model, which has passed [`Model::validate`].
    pub model: Arc<Model>,
    /// Every difference between the model and the file, repairs first.
    pub notes: Vec<Note>,
}

/// Loads a URDF file with a default [`Loader`].
///
/// # Errors
///
/// As for [`Loader::load`].
pub fn load(path: impl AsRef<Path>) -> Result<Robot, UrdfError> {
    Loader::new().load(path)
}

/// Loads URDF files, with further places to look for their meshes.
///
/// The mesh `package://NAME/PATH` is the first file `PATH` that exists in:
///
/// 1. the folder given to [`with_package`](Self::with_package) for `NAME`;
/// 2. a folder `NAME` that is, or is at most two levels below, one given to
///    [`with_search_folder`](Self::with_search_folder);
/// 3. a folder `NAME` in any folder above the URDF file, nearest first;
/// 4. the entries of `ROS_PACKAGE_PATH`, searched as in 2;
/// 5. `share/NAME` in the entries of `AMENT_PREFIX_PATH`.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    packages: Packages,
}

impl Loader {
    /// A loader that looks above the URDF file, and where the ROS variables point.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says where one package is. The folder may have any name.
    #[must_use]
    pub fn with_package(mut self, name: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        self.packages.named.insert(name.into(), folder.into());
        self
    }

    /// Adds a folder that contains packages.
    #[must_use]
    pub fn with_search_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.packages.search_folders.push(folder.into());
        self
    }

    /// Loads a URDF file, in UTF-8 or, with a byte-order mark, UTF-16.
    ///
    /// # Errors
    ///
    /// The file or one of its collision meshes cannot be read, is malformed or exceeds the
    /// [`limits`](crate::limits), or the robot is not a tree of supported joints.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Robot, UrdfError> {
        let path = path.as_ref();
        let bytes = file::read(path, MAX_URDF_BYTES)
            .map_err(|message| UrdfError::new(path, None, &message))?;
        self.load_str(&file::decode(&bytes), path)
    }

    /// Loads URDF text, such as the output of xacro, as if it were the file at `path`.
    ///
    /// That file need not exist. It is named in errors, and meshes are found relative to it.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn load_str(&self, text: &str, path: impl AsRef<Path>) -> Result<Robot, UrdfError> {
        let path = path.as_ref();
        if text.len() > MAX_URDF_BYTES {
            return Err(UrdfError::new(path, None, &file::too_large(MAX_URDF_BYTES)));
        }
        self.read_robot(text, path)
            .map_err(|error| UrdfError::new(path, Some(error.line), &error.message))
    }

    fn read_robot(&self, text: &str, path: &Path) -> Result<Robot> {
        let mut notes = Notes::default();
        let description = xml::parse(text, "robot", |root| Description::read(root, &mut notes))?;
        let mut meshes = Meshes::new(&self.packages, path);
        let model = build_model(&description, &mut meshes, &mut notes)?;
        Ok(Robot {
            model: Arc::new(model),
            notes: notes.into_sorted(),
        })
    }
}
