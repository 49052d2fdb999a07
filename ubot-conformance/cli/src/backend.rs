//! The arguments that name a backend and set it up.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ubot_backend_reference as _;
use ubot_conformance::{Suite, program};
use ubot_physics_api::{BackendFactory, Registry};
use ubot_physics_ffi::LoadedFactory;

const DEFAULT_BACKEND: &str = "reference";
const LIBRARY_EXTENSIONS: [&str; 3] = ["so", "dll", "dylib"];

type PrepareLibrary = fn(LoadedFactory) -> LoadedFactory;

#[derive(Clone, Default, clap::Args)]
pub(crate) struct BackendArgs {
    /// A built-in backend's name, or the path of a shared library [default: reference]
    #[arg(value_name = "NAME|LIBRARY")]
    backend: Option<OsString>,

    /// Put a setting in every world; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = program::parse_setting)]
    pub(crate) settings: Vec<(String, String)>,
}

impl BackendArgs {
    /// Runs the backend's code, if it is a library.
    pub(crate) fn load(&self) -> Result<Arc<dyn BackendFactory>, String> {
        self.load_with(std::convert::identity)
    }

    fn load_with(&self, prepare: PrepareLibrary) -> Result<Arc<dyn BackendFactory>, String> {
        load(
            self.backend
                .as_deref()
                .map_or(Path::new(DEFAULT_BACKEND), Path::new),
            prepare,
        )
    }
}

/// The built-in backend of this name, or else the library at this path.
fn load(backend: &Path, prepare: PrepareLibrary) -> Result<Arc<dyn BackendFactory>, String> {
    let registry = Registry::global();
    if let Some(factory) = backend.to_str().and_then(|name| registry.find(name)) {
        return Ok(factory);
    }
    if backend.join("Cargo.toml").is_file() {
        return Err(format!(
            "`{}` is a crate. Test a backend in Rust with `cargo test` in its folder.",
            backend.display()
        ));
    }
    let is_library = |found| {
        LIBRARY_EXTENSIONS
            .iter()
            .any(|known| std::ffi::OsStr::eq_ignore_ascii_case(found, known))
    };
    if backend.components().count() > 1
        || backend.extension().is_some_and(is_library)
        || backend.is_file()
    {
        return Ok(Arc::new(prepare(load_library(backend)?)));
    }
    Err(format!(
        "there is no backend `{}`. Built in: {}. For any other, give the path of its shared \
         library, or if it is in Rust, run `cargo test` in its folder.",
        backend.display(),
        registry.names().join(", ")
    ))
}

#[allow(unsafe_code)]
fn load_library(path: &Path) -> Result<LoadedFactory, String> {
    // SAFETY: the user named this library in order to have its code run as a backend.
    let factory = unsafe { ubot_physics_ffi::load(path) };
    factory.map_err(|error| error.to_string())
}

/// The arguments of every command that runs a backend in the kit's processes.
#[derive(Default, clap::Args)]
pub(crate) struct SuiteArgs {
    #[command(flatten)]
    backend: BackendArgs,

    /// Read waivers, a probe, settings and other options from a TOML file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Limit each check to this time [default: 120, and 20 for a single call]
    #[arg(long, value_name = "SECONDS", value_parser = program::parse_seconds)]
    time_limit: Option<Duration>,

    /// Limit each check's process to this much memory in use [default: 2048]
    #[arg(long, value_name = "MIB", value_parser = program::parse_mebibytes)]
    memory_limit: Option<u64>,

    /// Run the backend in this process, for a debugger; a crash then ends the run
    #[arg(long)]
    in_process: bool,
}

impl SuiteArgs {
    pub(crate) fn suite(&self) -> Suite {
        let backend = self.backend.clone();
        let mut suite =
            program::suite(move || backend.load_with(LoadedFactory::with_argument_checks));
        for (key, value) in &self.backend.settings {
            suite = suite.setting(key, value);
        }
        suite = self.config.iter().fold(suite, Suite::config_file);
        suite = self.time_limit.into_iter().fold(suite, Suite::time_limit);
        suite = self
            .memory_limit
            .into_iter()
            .fold(suite, Suite::memory_limit_mib);
        if self.in_process {
            suite.in_process(true)
        } else {
            suite
        }
    }

    /// The start of a command that runs this backend again, set up in the same way.
    pub(crate) fn run_command(&self) -> Vec<String> {
        let program = std::env::args_os()
            .next()
            .unwrap_or_else(|| "ubot-conformance".into());
        let mut words = vec![program.to_string_lossy().into_owned(), "run".to_owned()];
        if let Some(backend) = &self.backend.backend {
            words.push(backend.to_string_lossy().into_owned());
        }
        for (key, value) in &self.backend.settings {
            words.push(format!("--set={key}={value}"));
        }
        if let Some(path) = &self.config {
            words.push(format!("--config={}", path.display()));
        }
        if let Some(limit) = self.time_limit {
            words.push(format!("--time-limit={}", limit.as_secs_f64()));
        }
        if let Some(limit) = self.memory_limit {
            words.push(format!("--memory-limit={limit}"));
        }
        words
    }
}
