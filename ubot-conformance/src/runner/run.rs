//! One run of the suite, from its options to its report.

use std::collections::BTreeSet;
use std::iter::zip;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Instant, SystemTime};

use crate::checks::{self, Check};
use crate::report::verdict;
use crate::report::{self, CheckReport, Ending, Experimenter, Report};
use crate::runner::experiments::Experiments;
use crate::runner::job::Backend;
use crate::runner::options::Options;
use crate::runner::recording::Recording;
use crate::runner::rerun::Rerun;
use crate::runner::session::Session;
use crate::runner::trace;
use crate::{Error, isolation};

/// Reduces a failure to its smallest form. It may replace the ending, and returns a note for the
/// report.
pub(crate) type Minimiser = fn(&Check, &mut Ending, &Session) -> Option<String>;

pub(crate) struct Run {
    pub(crate) catalogue: Vec<Check>,
    pub(crate) session: Session,
    /// Whether every check is to run, so that there is a verdict.
    is_full: bool,
    rerun: Rerun,
    minimise: Minimiser,
    recording: OnceLock<Recording>,
    started: (SystemTime, Instant),
    /// By their place in the catalogue.
    results: Mutex<Vec<Option<CheckReport>>>,
}

impl Run {
    pub(crate) fn begin(
        backend: Backend,
        options: Options,
        is_full: bool,
        rerun: Rerun,
        minimise: Minimiser,
    ) -> Result<Self, Error> {
        let started = (SystemTime::now(), Instant::now());
        let options = options.over_file();
        let robot = backend.robot().map_err(Error::new);
        let catalogue = checks::catalogue_with(robot.as_ref().ok().and_then(Option::as_ref));
        // This comes first, so that no later error leaves an old report in place.
        let cleared = if is_full {
            options.reports.clear()
        } else {
            Ok(())
        };
        let valid = cleared
            .and(robot)
            .and_then(|_| options.validate(&catalogue));
        if let Err(error) = valid.and_then(|()| trace::validate(&options, is_full)) {
            // Dropping the factory would run the backend's code, which could change the exit status.
            isolation::keep_for_ever(backend);
            return Err(error);
        }
        Ok(Self {
            session: Session::open(backend, options)?,
            results: Mutex::new(vec![None; catalogue.len()]),
            catalogue,
            is_full,
            rerun,
            minimise,
            recording: OnceLock::new(),
            started,
        })
    }

    /// If a recording is asked for, finds out now whether one can be made of these checks.
    pub(crate) fn prepare_recording(
        &self,
        is_selected: impl Fn(&Check) -> bool,
    ) -> Result<(), Error> {
        if let Some(path) = &self.session.options.record {
            let selected: Vec<&Check> = self.catalogue.iter().filter(|c| is_selected(c)).collect();
            let recording = Recording::prepare(&self.session, &selected, path)?;
            self.recording.get_or_init(|| recording);
        }
        Ok(())
    }

    /// Whether the check needs a flag that the backend does not declare, and the run does not
    /// require.
    pub(crate) fn is_not_declared(&self, check: &Check) -> bool {
        let ending = self.session.ending_without_flags(check);
        matches!(ending, Some(Ending::NotDeclared(_)))
    }

    /// Runs the check at this place in the catalogue, and keeps its result for the report.
    pub(crate) fn check(&self, index: usize) -> CheckReport {
        let started = Instant::now();
        let check = &self.catalogue[index];

        let options = &self.session.options;
        let strict = options.strict.unwrap_or(false);
        let waiver = options.waiver_for(check).map(|it| it.reason.to_owned());
        let terms = verdict::Terms::new(check, self.session.description(), strict, waiver);
        let mut ending = match options.trace == Some(true) && self.session.missing(check).is_empty()
        {
            true => trace::run_traced(&self.session, check),
            false => self
                .session
                .run_check(check, verdict::death_is_breach(check, &terms)),
        };
        let shrunk = (self.minimise)(check, &mut ending, &self.session);
        let mut result = verdict::judge(check, ending, &terms);
        if let Some(shrunk) = shrunk {
            result.add_note(shrunk);
        }
        result.seconds = started.elapsed().as_secs_f64();
        result.rerun = result.is_miss().then(|| self.rerun.command(&check.name));
        self.results.lock().unwrap_or_else(PoisonError::into_inner)[index] = Some(result.clone());
        result
    }

    /// Runs these checks, `jobs` at a time, and calls `done` after each.
    pub(crate) fn checks(
        &self,
        indices: &[usize],
        jobs: Option<NonZero<usize>>,
        done: &(dyn Fn() + Sync),
    ) {
        let mut indices = indices.to_vec();
        indices.sort_by_cached_key(|index| !self.catalogue[*index].is_long());
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(&index) = indices.get(next.fetch_add(1, Relaxed)) {
                self.check(index);
                done();
            }
        };
        self.session.in_parallel(jobs, indices.len(), &work);
    }

    /// A waiver that covers several variants is stale only if all have run and none needs it.
    fn keep_shared_waivers_fresh(&self, results: &mut [Option<CheckReport>]) {
        let name_of = |check| Some(self.session.options.waiver_for(check)?.name);
        let names: Vec<Option<&str>> = self.catalogue.iter().map(name_of).collect();
        let needed: BTreeSet<&str> = zip(&names, &*results)
            .filter(|(_, result)| result.as_ref().is_none_or(CheckReport::is_miss))
            .filter_map(|(name, _)| *name)
            .collect();
        for (name, result) in zip(names, results) {
            if let Some(result) = result.as_mut().filter(|result| !result.is_miss())
                && name.is_some_and(|name| needed.contains(name))
            {
                result.waiver = None;
            }
        }
    }

    /// Returns the report on the checks that have run, and makes the recording if there is to be one.
    pub(crate) fn finish(&self) -> Result<Report, Error> {
        let mut report = self.report();
        if let Some(recording) = self.recording.get() {
            report.recording = Some(recording.make(&self.session, &report)?);
        }
        Ok(report)
    }

    fn report(&self) -> Report {
        let mut results = self
            .results
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let is_complete = self.is_full && results.iter().all(Option::is_some);
        self.keep_shared_waivers_fresh(&mut results);
        let mut checks: Vec<CheckReport> = results.into_iter().flatten().collect();
        let experiments = Experiments::begin(&self.session, self.started.1.elapsed());
        let experimenter = experiments.as_ref().map(|it| it as &dyn Experimenter);
        report::explain(&self.catalogue, &mut checks, experimenter);
        let description = self.session.description();
        let gaps = if is_complete {
            verdict::gaps(&checks, description)
        } else {
            Vec::new()
        };
        let options = &self.session.options;
        Report {
            verdict: is_complete.then(|| verdict::decide(&checks, &gaps)),
            description: description.cloned(),
            strict: options.strict.unwrap_or(false),
            required_extensions: options.required_extensions.clone(),
            settings: options.settings.clone(),
            files: options.reports.clone(),
            started: self.started.0,
            seconds: self.started.1.elapsed().as_secs_f64(),
            recording: None,
            recording_advice: self.rerun.recording_advice(),
            gaps,
            checks,
        }
    }
}
