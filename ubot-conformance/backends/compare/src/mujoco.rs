//! MuJoCo, whose adapter is a C++ library.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ubot_physics_ffi::LoadedFactory;

const BUILD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../mujoco/build");

/// Builds the adapter unless it is up to date, and returns the library's path.
pub(crate) fn build() -> Result<PathBuf, Box<dyn Error>> {
    let output = Command::new(BUILD)
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run {BUILD}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{BUILD} failed. `--backend` can leave MuJoCo out").into());
    }
    Ok(String::from_utf8(output.stdout)?.trim_end().into())
}

#[allow(unsafe_code)]
pub(crate) fn load(library: &Path) -> Result<LoadedFactory, Box<dyn Error>> {
    // SAFETY: the library is this project's adapter, or one that the user has named as such.
    Ok(unsafe { ubot_physics_ffi::load(library) }?)
}
