//! Why a library could not be loaded as a backend.

use std::path::{Path, PathBuf};

use crate::abi::{ENTRY_POINT, UBOT_ABI_VERSION};
use crate::convert::memory::Malformed;

/// Why a library could not be loaded as a backend. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("cannot load {}: {cause}", match path {
    Some(path) => path.display().to_string(),
    None => "the backend".to_owned(),
})]
pub struct LoadError {
    path: Option<PathBuf>,
    cause: Cause,
}

impl LoadError {
    pub(super) fn new(path: Option<&Path>, cause: Cause) -> Self {
        let path = path.map(Path::to_owned);
        Self { path, cause }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("there is no such file")]
    MissingFile,
    #[error("it is a folder; name the shared library in it")]
    Folder,
    #[error("{0}")]
    Unreadable(std::io::Error),
    #[error("the system cannot open it as a shared library: {0}")]
    NotOpened(String),
    #[error(
        "it does not export the entry point `{ENTRY_POINT}`. In C or C++, include ubot_physics.h \
         where you define that function; in Rust, call `ubot_physics_ffi::export_backend!`"
    )]
    MissingEntryPoint,
    #[error("`{ENTRY_POINT}` returned NULL when asked for ABI version {UBOT_ABI_VERSION}")]
    NoTable,
    #[error(
        "it was built for ABI version {0}, and this host speaks version {UBOT_ABI_VERSION} \
         (UbotBackend.abi_version)"
    )]
    AbiVersion(u32),
    #[error("it declares a scene capability, but the callback UbotBackend.update_scene is NULL")]
    NoUpdateScene,
    #[error(transparent)]
    Malformed(#[from] Malformed),
}
