//! One backend under test, seen from the parent, which calls none of its code.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::Error;
use crate::checks::Check;
use crate::contract::{Capability, Description, Outcome, Stop};
use crate::isolation::{self, Answer, Callback, Death, DeathKind, Launcher, Limits};
use crate::report::Ending;
use crate::runner::job::{Backend, Job, Product, Request};
use crate::runner::options::Options;
use crate::subject::{Experiment, Trial};

pub(crate) struct Session {
    pub(crate) options: Options,
    /// Or how the factory died when it was asked.
    description: Result<Description, Death>,
    jobs: Jobs,
    limits: Limits,
    /// For checks in which a hang is only a warning. Such a hang leaves the verdict open, so it
    /// must not cut the limits of the others.
    side_limits: Limits,
}

impl Session {
    pub(crate) fn open(backend: Backend, options: Options) -> Result<Self, Error> {
        if let Some(probe) = &backend.probe {
            probe.validate().map_err(Error::new)?;
        }
        let jobs = Jobs::new(backend, &options)?;
        let limits = Limits::new(options.time_limit, options.memory_limit_mib);
        let describe = |job| jobs.run(job, &options, &limits, None);
        let answer = match describe(Job::Describe) {
            // A factory that only fails to drop still has a name for the report.
            Err(death) if death.during == Callback::DropFactory.into() => {
                describe(Job::DescribeAndKeep)
            }
            answer => answer,
        };
        let description = match answer {
            Err(death) if death.kind == DeathKind::KitFailed => {
                return Err(Error::new(death.message));
            }
            Err(death) => Err(death),
            Ok(answer) => match answer.value {
                Ok(Product::Description(description)) => Ok(known_version(description)?),
                Err(Stop::NotRun(reason)) => return Err(Error::new(reason)),
                _ => return Err(Error::new("the backend's process gave no description")),
            },
        };
        Ok(Self {
            side_limits: Limits::new(options.time_limit, options.memory_limit_mib),
            limits,
            options,
            description,
            jobs,
        })
    }

    pub(crate) fn description(&self) -> Option<&Description> {
        self.description.as_ref().ok()
    }

    /// For a caller that has no check to report the factory's crash under.
    pub(crate) fn require_description(&self) -> Result<&Description, Error> {
        self.description
            .as_ref()
            .map_err(|death| Error::new(&death.message))
    }

    pub(crate) fn is_in_process(&self) -> bool {
        self.jobs.in_process
    }

    /// The flags that the check needs and the backend does not declare.
    pub(crate) fn missing(&self, check: &Check) -> Vec<Capability> {
        self.description()
            .map_or_else(Vec::new, |backend| check.missing(backend.declared()))
    }

    /// How a check ends without running, because it needs flags that the backend does not set. If
    /// the run requires all of them, that leaves the backend unproven.
    pub(crate) fn ending_without_flags(&self, check: &Check) -> Option<Ending> {
        let missing = self.missing(check);
        let first = missing.first()?.name();
        let is_required = |flag: &Capability| self.options.required_extensions.contains(flag);
        if !missing.iter().all(is_required) {
            return Some(Ending::NotDeclared(missing));
        }
        let reason =
            format!("the run requires the extension `{first}`, which the backend does not offer");
        Some(Ending::Stopped(Stop::NotRun(reason), Default::default()))
    }

    /// Calls `work` on `jobs` threads, by default one for each core, but on no more than `most`.
    pub(crate) fn in_parallel(
        &self,
        jobs: Option<NonZero<usize>>,
        most: usize,
        work: &(dyn Fn() + Sync),
    ) {
        let jobs = jobs.or_else(|| thread::available_parallelism().ok());
        let jobs = jobs
            .filter(|_| !self.is_in_process())
            .map_or(1, NonZero::get);
        thread::scope(|scope| {
            for _ in 1..jobs.min(most) {
                // With fewer threads than asked for, the run is only slower.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }

    pub(crate) fn run(&self, job: Job) -> Ending {
        self.run_within(job, &self.limits)
    }

    /// `death_is_breach` says whether a crash or a hang in this check settles the verdict.
    pub(crate) fn run_check(&self, check: &Check, death_is_breach: bool) -> Ending {
        if let Some(ending) = self.ending_without_flags(check) {
            return ending;
        }
        let limits = if death_is_breach {
            &self.limits
        } else {
            &self.side_limits
        };
        self.run_within(Job::Check(check.name.clone()), limits)
    }

    /// Returns `None` if the process dies, or takes longer than `time`.
    pub(super) fn run_experiment(
        &self,
        check: &str,
        experiment: Experiment,
        time: Duration,
    ) -> Option<Trial> {
        let job = Job::Experiment(check.to_owned(), experiment);
        let time = time.min(self.options.time_limit.unwrap_or(time));
        let limits = Limits::new(Some(time), self.options.memory_limit_mib);
        let answer = self
            .jobs
            .run(job, &self.options, &limits, Some(self.description()?));
        match answer.ok()?.value {
            Ok(Product::Trial(trial)) => Some(*trial),
            _ => None,
        }
    }

    fn run_within(&self, job: Job, limits: &Limits) -> Ending {
        let description = match &self.description {
            Ok(description) => description,
            // Every job starts by asking the factory the same.
            Err(death) => return Ending::Died(death.clone()),
        };
        match self.jobs.run(job, &self.options, limits, Some(description)) {
            Ok(Answer { value, output }) => {
                value.map_or_else(|stop| Ending::Stopped(stop, output), |_| Ending::Passed)
            }
            Err(death) => Ending::Died(death),
        }
    }
}

fn known_version(description: Description) -> Result<Description, Error> {
    // To accept an unknown early version would turn every check into a warning.
    let version = description.contract_version();
    if !version.is_known() {
        return Err(Error::new(format!(
            "the backend states contract version {version}, which this kit does not know"
        )));
    }
    Ok(description)
}

/// A child serves the first suite of its caller, so a second would be judged by the first.
fn is_first_suite_of_its_caller() -> bool {
    static CALLERS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut callers = CALLERS.lock().unwrap_or_else(PoisonError::into_inner);
    callers.insert(isolation::caller())
}

/// Where jobs run.
struct Jobs {
    /// `None` only while it is being dropped.
    backend: Option<Backend>,
    in_process: bool,
    /// Absent only in process.
    launcher: Option<Arc<Launcher>>,
    factory_was_dropped: AtomicBool,
    saw_death: AtomicBool,
}

impl Jobs {
    fn new(backend: Backend, options: &Options) -> Result<Self, Error> {
        let mut jobs = Self {
            backend: Some(backend),
            in_process: options.in_process.unwrap_or(false),
            launcher: None,
            factory_was_dropped: AtomicBool::new(false),
            saw_death: AtomicBool::new(false),
        };
        if is_first_suite_of_its_caller() {
            let launcher = Launcher::new()
                .map_err(|error| Error::new(format!("cannot find this program's file: {error}")))?;
            jobs.launcher = Some(Arc::new(launcher));
        } else if !jobs.in_process {
            return Err(Error::new(
                "only the first suite of a program or a #[test] function can start processes. \
                 Give each suite a test of its own and run it on that test's thread, or run the \
                 later ones in process.",
            ));
        }
        Ok(jobs)
    }

    fn run(
        &self,
        job: Job,
        options: &Options,
        limits: &Limits,
        expected: Option<&Description>,
    ) -> Result<Answer<Outcome<Product>>, Death> {
        let request = Request {
            job,
            settings: options.settings.clone(),
            probe: options.probe.clone(),
            memory_limit_mib: options.memory_limit_mib,
            expected: expected.cloned(),
        };
        let ending = match (&self.launcher, self.in_process) {
            (Some(launcher), false) => launcher.run(&request, limits),
            (launcher, _) => isolation::run_here(|watch| {
                let backend = self.backend.clone().expect("it is there until the drop");
                Answer::silent(backend.perform(request, watch, launcher.clone()))
            }),
        };
        self.factory_was_dropped
            .fetch_or(expected.is_some(), Relaxed);
        self.saw_death.fetch_or(ending.is_err(), Relaxed);
        ending
    }
}

impl Drop for Jobs {
    /// The parent's own factory may hold a folder or a server, so it is dropped. But that runs
    /// the backend's code, so it happens only once jobs have shown it to be safe.
    fn drop(&mut self) {
        let backend = self.backend.take();
        if *self.factory_was_dropped.get_mut() && !*self.saw_death.get_mut() {
            let dropped = isolation::run_here(|watch| {
                watch.call(Callback::DropFactory, || drop(backend));
            });
            // No check is left to carry a panic, which only an in-process run meets here first.
            if let Err(death) = dropped {
                std::panic::resume_unwind(Box::new(death.message));
            }
        } else {
            isolation::keep_for_ever(backend);
        }
    }
}
