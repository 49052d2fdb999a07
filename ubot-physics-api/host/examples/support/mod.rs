//! What the examples that run on any backend share.

use std::{error::Error, path::Path, process::ExitCode};

use ubot_backend_reference as _;
use ubot_physics_api::{BackendFactory, Registry};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Returns the name of a linked backend, or loads and registers the library at this path.
pub(crate) fn find_backend(argument: &str) -> Result<String> {
    if !Path::new(argument).is_file() {
        return Ok(argument.to_owned());
    }
    #[allow(unsafe_code)]
    // SAFETY: loading runs the library's code, and the user asked for that by naming it.
    let factory = unsafe { ubot_physics_ffi::load(argument) }?;
    let name = factory.name().to_owned();
    // A library may hold a backend that is linked too. Its version wins.
    if let Some(package) = Registry::global().package_of(&name) {
        Registry::global().unregister_package(package)?;
    }
    Registry::global().register("library", factory)?;
    Ok(name)
}

/// Prints a result, and fails if it is not as expected.
pub(crate) fn check(what: &str, found: f64, expected: f64, tolerance: f64) -> Result<()> {
    println!("{what:<44}{found:>10.4}");
    if (found - expected).abs() <= tolerance {
        return Ok(());
    }
    Err(format!("{what} should be {expected} ± {tolerance}, but is {found}").into())
}

pub(crate) fn exit_code(result: Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
