//! The builder from which every run starts.

use std::any::Any;
use std::fmt;
use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use ubot_physics_api::BackendFactory;
use ubot_physics_api::ext::Model;

use crate::fuzz;
use crate::runner::Plan;
use crate::runner::job::{Backend, MakeRobot};
use crate::runner::options::Options;
use crate::runner::rerun::Rerun;
use crate::runner::run::Run;
use crate::runner::selection::Selection;
use crate::subject::Probe;
use crate::{Error, Report, harness};

/// The exit status of a wrong call.
const WRONG_CALL: u8 = 2;

/// The conformance tests of one backend.
///
/// ```no_run
/// # use ubot_backend_reference::ReferenceFactory as MyFactory;
/// use ubot_conformance::Suite;
///
/// fn main() -> std::process::ExitCode {
///     Suite::new(MyFactory::default())
///         .setting("step_seconds", 0.005)
///         .html_report("target/conformance.html")
///         .main()
/// }
/// ```
///
/// # Processes
///
/// Each check runs in a process of its own. The suite gets one by starting the running program
/// again, and takes it over in [`main`](Self::main) or [`run`](Self::run). So the code before that
/// call runs once for each check and must build the same suite each time, and a program or a
/// `#[test]` function can run only one suite in this way. Run it on the thread of `main`, or of that
/// function.
///
/// # Options
///
/// The builder's options win over the [configuration file](Self::config_file)'s, and the
/// environment's, which only `main` reads, win over both. Waivers and settings add up.
#[must_use = "a suite does nothing until `main` or `run` is called"]
pub struct Suite {
    pub(crate) plan: Plan,
}

impl Suite {
    /// The suite for the backend that `factory` makes solvers of.
    pub fn new(factory: impl BackendFactory) -> Self {
        let factory: Arc<dyn BackendFactory> = Arc::new(factory);
        Self::loading(move || Ok(Arc::clone(&factory)))
    }

    /// As [`new`](Self::new), with the factory made only inside each check's process.
    ///
    /// Use this if making it prints, may crash, or takes something that one process at a time can
    /// hold. A banner from a constructor would otherwise land in the list that nextest reads.
    pub fn deferred<F: BackendFactory>(make: impl Fn() -> F + Send + Sync + 'static) -> Self {
        Self::loading(move || Ok(Arc::new(make())))
    }

    pub(crate) fn loading(
        make: impl Fn() -> Result<Arc<dyn BackendFactory>, String> + Send + Sync + 'static,
    ) -> Self {
        let plan = Plan {
            backend: Backend {
                make: Arc::new(make),
                probe: None,
                robot: None,
                world_extension: None,
            },
            options: Options::default(),
            selection: Selection::default(),
        };
        Self { plan }
    }

    /// Reads options from a TOML file. Under cargo, a relative path starts at the package's folder.
    ///
    /// ```toml
    /// format = 1  # The only key that is required.
    /// strict = false
    /// require_extensions = ["body_inputs", "rays"]
    /// in_process = false
    /// time_limit_seconds = 300
    /// memory_limit_mib = 4096
    ///
    /// [settings]
    /// step_seconds = 0.005
    ///
    /// [waivers]
    /// "units::given_centre_of_mass_is_used" = "The engine keeps it at the origin."
    ///
    /// [probe]  # Also `velocity` and `settings`. A probe from the builder replaces this one.
    /// underside = 0.12
    /// names = ["x500"]
    /// max_bodies = 4
    ///
    /// [reports]  # Also `junit` and `html`. Paths start at this file's folder.
    /// json = "target/conformance.json"
    /// ```
    pub fn config_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.options.config_file = Some(path.into());
        self
    }

    /// Puts a setting in every world that the checks make.
    pub fn setting(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.plan
            .options
            .settings
            .insert(key.into(), value.to_string());
        self
    }

    /// Puts an extension in every world that the checks make, such as the backend's own model.
    pub fn world_extension(mut self, extension: Arc<dyn Any + Send + Sync>) -> Self {
        self.plan.backend.world_extension = Some(extension);
        self
    }

    /// Tells the kit how to get a body from a backend that does not declare `rigid_bodies`.
    pub fn probe(mut self, probe: Probe) -> Self {
        self.plan.backend.probe = Some(probe);
        self
    }

    /// Adds the checks `robot::…` on a model of your own, and requires the extension `models`.
    ///
    /// They ask whether its links stand where the model says, whether the efforts that balance
    /// gravity hold it still, whether it accelerates by its equations of motion, and whether it
    /// comes to rest on a floor. A model that is not legal is an error. A suite has one robot: a
    /// second call replaces the first.
    pub fn robot(self, model: impl Into<Arc<Model>>) -> Self {
        let model = model.into();
        self.deferred_robot(Arc::new(move || Ok(Arc::clone(&model))))
    }

    pub(crate) fn deferred_robot(mut self, make: Arc<MakeRobot>) -> Self {
        self.plan.backend.robot = Some(make);
        self.require_extension("models")
    }

    /// Excuses the failure of one check, for a reason that the reports give. A name without its
    /// variant covers every variant that can be waived.
    ///
    /// The check still runs, and a waiver that it does not need is reported as stale. To name a
    /// core check, a witness or an unknown check is an error. No waiver covers a crash or a time-out.
    pub fn waive(mut self, check: impl AsRef<str>, reason: impl Into<String>) -> Self {
        self.plan.options.waive(check.as_ref(), reason.into());
        self
    }

    /// Makes should rules count as must rules do. The default is that a miss only warns.
    pub fn strict(mut self, strict: bool) -> Self {
        self.plan.options.strict = Some(strict);
        self
    }

    /// Makes the run fail unless the backend offers this extension, such as `"rays"`. Several may be
    /// named, with commas between them, and each call adds to the list.
    ///
    /// Without it, a wrapper that stops forwarding an extension stays `conformant`. With it, the
    /// extension's checks are not run, and the verdict is `unproven`. An unknown name is an error.
    pub fn require_extension(mut self, name: impl AsRef<str>) -> Self {
        if let Err(why) = self.plan.options.require_extensions(name.as_ref()) {
            self.plan.options.problem = Some(Error::new(why));
        }
        self
    }

    /// Sets how long one check, and any call in it, may take. The defaults are 120 s and 20 s.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.plan.options.time_limit = Some(limit);
        self
    }

    /// Sets how much memory one check's process may use, in MiB: at least 64, and 2,048 by default.
    ///
    /// Only pages in use count, so an engine or a sanitizer may reserve any amount of address space.
    /// A check that passes the limit has crashed. The limit holds on Linux and Windows.
    pub fn memory_limit_mib(mut self, mebibytes: u64) -> Self {
        self.plan.options.memory_limit_mib = Some(mebibytes);
        self
    }

    /// Runs the checks one by one on the calling thread, for a debugger. A panic is still that
    /// check's outcome, but any other crash ends the run, there is no limit on time or
    /// memory, and leaks are not measured.
    pub fn in_process(mut self, in_process: bool) -> Self {
        self.plan.options.in_process = Some(in_process);
        self
    }

    /// Prints on standard error every call that a check makes, with its input and its answer, up to
    /// a crash too. It needs a [filter](Self::filter), and is meant for one check.
    pub fn trace(mut self, trace: bool) -> Self {
        self.plan.options.trace = Some(trace);
        self
    }

    /// Records one check as an animated glTF file, whose name must end in `.glb`. It needs a
    /// [filter](Self::filter) that leaves one check.
    ///
    /// The check runs a second time for it, so recording never changes an outcome. A check that
    /// crashes is recorded up to its last step.
    pub fn record(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.options.record = Some(path.into());
        self
    }

    /// Runs only the checks of a rule, such as `"SHAPE-3"`, or those with this text in their name.
    /// Each call adds checks. A filtered run has no verdict and writes no report file.
    pub fn filter(mut self, filter: impl Into<String>) -> Self {
        self.plan.selection.filters.push(filter.into());
        self
    }

    /// Writes the JSON report to this file.
    pub fn json_report(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.options.reports.json = Some(path.into());
        self
    }

    /// Writes the JUnit XML report to this file.
    pub fn junit_report(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.options.reports.junit = Some(path.into());
        self
    }

    /// Writes the report as one HTML page to this file.
    pub fn html_report(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.options.reports.html = Some(path.into());
        self
    }

    /// Runs the suite as the `main` of a test with `harness = false`, with each check as a test.
    ///
    /// It takes the arguments of `cargo test` and nextest, and prints a summary that ends in the
    /// verdict. The status is 0 for the two conformant verdicts, 1 for the others, and 2 for a wrong
    /// call.
    ///
    /// | Variable `UBOT_CONFORMANCE_…` | Does |
    /// |---|---|
    /// | `CONFIG=FILE` | as [`config_file`](Self::config_file) |
    /// | `SET="KEY=VALUE;KEY=VALUE"` | as [`setting`](Self::setting) |
    /// | `STRICT=1`, `IN_PROCESS=1` | as [`strict`](Self::strict) and [`in_process`](Self::in_process) |
    /// | `TRACE=1`, `RECORD=FILE.glb` | as [`trace`](Self::trace) and [`record`](Self::record) |
    /// | `REQUIRE_EXTENSION=NAME,NAME` | as [`require_extension`](Self::require_extension) |
    /// | `TIME_LIMIT=SECONDS` | as [`time_limit`](Self::time_limit) |
    /// | `MEMORY_LIMIT=MIB` | as [`memory_limit_mib`](Self::memory_limit_mib) |
    /// | `JSON=FILE`, `JUNIT=FILE`, `HTML=FILE` | writes that report |
    /// | `FUZZ=SECONDS` | plays random call sequences in place of the suite |
    /// | `REPLAY=FILE` | plays a saved sequence in place of the suite |
    ///
    /// A misspelling of one of these is a wrong call. Any other variable with the prefix is warned of.
    #[must_use = "return this from `main`, or a backend that fails will pass"]
    pub fn main(self) -> ExitCode {
        let status = self.plan.serve_if_child().and_then(harness::main);
        status.unwrap_or_else(|error| {
            let _ = writeln!(std::io::stderr(), "error: {error}");
            ExitCode::from(WRONG_CALL)
        })
    }

    /// Runs the suite and returns its report. It reads no arguments or variables and prints nothing,
    /// so it can stand in an ordinary `#[test]` function.
    ///
    /// # Errors
    /// If an option or the configuration file is wrong, the backend states a contract version that
    /// the kit does not know, a report or a recording cannot be written, or this is a
    /// [second suite](Self#processes) that needs processes.
    pub fn run(self) -> Result<Report, Error> {
        self.run_with(Rerun::of_caller(), None, &|_| {})
    }

    /// `progress` is told the number of checks in the run after each of them.
    pub(crate) fn run_with(
        self,
        rerun: Rerun,
        jobs: Option<NonZero<usize>>,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Report, Error> {
        let Plan {
            backend,
            options,
            selection,
        } = self.plan.serve_if_child()?;
        let run = Run::begin(
            backend,
            options,
            !selection.is_filtered(),
            rerun,
            fuzz::minimise_failure,
        )?;
        selection.validate(&run.catalogue)?;
        run.prepare_recording(|check| selection.holds(check))?;
        let indices = (0..run.catalogue.len()).filter(|&i| selection.holds(&run.catalogue[i]));
        let indices: Vec<usize> = indices.collect();
        run.checks(&indices, jobs, &|| progress(indices.len()));
        let report = run.finish()?;
        drop(run);
        report.write_files()?;
        Ok(report)
    }
}

impl fmt::Debug for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Suite")
            .field("options", &self.plan.options)
            .field("probe", &self.plan.backend.probe)
            .finish_non_exhaustive()
    }
}
