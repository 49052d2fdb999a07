//! `fuzz` and `replay`, for the program and for a backend's own test.

use std::io::Write;
use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use super::minimise::{Finding, NOT_REPRODUCED, is_fault, minimise_failure, suite_folder};
use crate::Error;
use crate::checks::Check;
use crate::checks::sequences::sequence::Sequence;
use crate::checks::sequences::{SUITE_SEEDS, Task, Theme};
use crate::contract::Stop;
use crate::report::Ending;
use crate::report::verdict;
use crate::runner::Plan;
use crate::runner::job::Job;
use crate::runner::options::{self, FUZZ, REPLAY};
use crate::runner::rerun::Rerun;
use crate::runner::run::Run;
use crate::runner::session::Session;
use crate::text::{count, line, lines};

/// As many as a suite plays in one process, so that the same time limit suits.
const SEEDS_PER_PROCESS: u64 = SUITE_SEEDS.end - SUITE_SEEDS.start;

const MOST_JOBS: usize = 1_024;

/// The time limit for shrinking what `fuzz` finds.
const FUZZ_SHRINKING: Duration = Duration::from_secs(120);

/// What to print, with colours, and whether to exit with success.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Ends in a line break.
    pub text: String,
    /// Whether sequences were played, and none broke a rule.
    pub is_success: bool,
}

/// A search for a fault. It ends at the first, or at either limit.
#[derive(Clone, Debug)]
pub struct Fuzz {
    /// The first seed. Each seed gives one sequence for each sequence check that applies.
    pub seed: u64,
    /// How many seeds to play.
    pub seeds: Option<NonZero<u64>>,
    /// After this time no further process is started.
    pub time: Option<Duration>,
    /// Where to save a failing sequence.
    pub folder: PathBuf,
    /// How many processes run at a time. The default is one for each core.
    pub jobs: Option<NonZero<usize>>,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// This many seeds have passed.
    Passed(u64),
    /// A sequence has failed, and is being shrunk.
    Shrinking,
}

/// Seeds of one theme that did not pass together.
struct FailedBatch {
    theme: Theme,
    seeds: Range<u64>,
    ending: Ending,
}

impl Fuzz {
    /// A search of this length that starts at a new seed each time.
    pub fn lasting(time: Duration) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            // Twelve digits are easy to copy, and leave far more seeds between runs than one plays.
            seed: (now.as_micros() % 1_000_000_000_000) as u64,
            seeds: None,
            time: Some(time),
            folder: suite_folder(),
            jobs: None,
        }
    }

    /// Searches, and shrinks and saves what it finds.
    pub(crate) fn run_plan(
        &self,
        plan: Plan,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Summary, Error> {
        let session = open(plan)?;
        let applies = |theme: &Theme| {
            session.missing(&theme.check()).is_empty()
                && !session.options.waivers.contains_key(theme.check_name())
        };
        let themes: Vec<Theme> = Theme::ALL.into_iter().filter(applies).collect();
        let (passed, failed) = self.search(&session, &themes, progress);
        let played = format!(
            "{} passed, from seed {}, with {} each.",
            count(passed as usize, "seed"),
            self.seed,
            count(themes.len(), "sequence")
        );
        let Some(FailedBatch {
            theme,
            seeds,
            ending,
        }) = failed
        else {
            return Ok(Summary::success(&session, &played));
        };
        let finding = is_fault(&ending).then(|| {
            progress(Progress::Shrinking);
            Finding::search(&session, theme, seeds.clone(), FUZZ_SHRINKING)
        });
        let (ending, note) = match finding {
            Some(Some(finding)) => (
                finding.ending.clone(),
                finding.save_and_describe(&self.folder),
            ),
            Some(None) => (
                ending,
                format!(
                    "{NOT_REPRODUCED}\nIt showed in the seeds from {} on.",
                    seeds.start
                ),
            ),
            None => (ending, String::new()),
        };
        Ok(Summary::failure(&theme.check(), ending, &note))
    }

    /// Returns the number of seeds that passed.
    fn search(
        &self,
        session: &Session,
        themes: &[Theme],
        progress: &(dyn Fn(Progress) + Sync),
    ) -> (u64, Option<FailedBatch>) {
        let started = Instant::now();
        let end = self
            .seed
            .saturating_add(self.seeds.map_or(u64::MAX, NonZero::get));
        let (batches, passed, failed) = (AtomicU64::new(0), AtomicU64::new(0), OnceLock::new());
        let work = || {
            while failed.get().is_none() {
                let batch = batches.fetch_add(1, Relaxed);
                let first = self.seed.saturating_add(batch * SEEDS_PER_PROCESS);
                let seeds = first..first.saturating_add(SEEDS_PER_PROCESS).min(end);
                let is_late = self.time.is_some_and(|time| started.elapsed() >= time);
                if batch > 0 && (is_late || seeds.is_empty()) {
                    return;
                }
                match play_themes(session, themes, &seeds) {
                    Some(found) => drop(failed.set(found)),
                    None => {
                        let played = seeds.end - seeds.start;
                        progress(Progress::Passed(passed.fetch_add(played, Relaxed) + played));
                    }
                }
            }
        };
        session.in_parallel(self.jobs, MOST_JOBS, &work);
        (passed.into_inner(), failed.into_inner())
    }
}

fn play_themes(session: &Session, themes: &[Theme], seeds: &Range<u64>) -> Option<FailedBatch> {
    themes.iter().find_map(|&theme| {
        let play = |seeds| session.run(Job::Sequence(Task::Seeds(theme, seeds)));
        let is_not_run = |ending: &Ending| matches!(ending, Ending::Stopped(Stop::NotRun(_), _));
        match play(seeds.clone()) {
            Ending::Passed => None,
            // A few seeds may happen to read no body. If the suite's seeds do read one, that is why.
            ending if is_not_run(&ending) && !is_not_run(&play(SUITE_SEEDS)) => None,
            ending => Some(FailedBatch {
                theme,
                seeds: seeds.clone(),
                ending,
            }),
        }
    })
}

/// Plays the sequence in a replay file, in a process of its own unless the suite says otherwise.
pub(crate) fn replay(plan: Plan, file: &Path) -> Result<Summary, Error> {
    let session = open(plan)?;
    let sequence = Sequence::read(file)?;
    let calls = count(sequence.calls.len(), "call");
    let check = sequence.theme().check();
    Ok(match session.run(Job::Sequence(Task::Play(sequence))) {
        Ending::Passed => Summary::success(&session, &format!("{calls} broke no rule.")),
        ending => Summary::failure(&check, ending, ""),
    })
}

/// What a backend's own test can be told to do in place of the suite.
pub(crate) enum Mode {
    Fuzz(Duration),
    Replay(PathBuf),
}

impl Mode {
    pub(crate) fn from_environment() -> Result<Option<Self>, Error> {
        let fuzz = options::parsed_variable(FUZZ, options::parse_seconds)?;
        match (fuzz, options::path_variable(REPLAY)) {
            (Some(_), Some(_)) => Err(Error::new(format!(
                "{FUZZ} and {REPLAY} are both set: unset one"
            ))),
            (fuzz, replay) => Ok(fuzz.map(Self::Fuzz).or(replay.map(Self::Replay))),
        }
    }

    pub(crate) fn run(self, plan: Plan) -> Result<ExitCode, Error> {
        let (summary, variable) = match self {
            Self::Fuzz(time) => (Fuzz::lasting(time).run_plan(plan, &|_| {})?, FUZZ),
            Self::Replay(file) => (replay(plan, &file)?, REPLAY),
        };
        // Nobody reads a closed stream, and the exit status still tells.
        let _ = writeln!(
            anstream::stdout(),
            "{}No verdict: {variable} is set, so the suite did not run.",
            summary.text
        );
        Ok(summary.exit_code())
    }
}

fn open(plan: Plan) -> Result<Session, Error> {
    let Plan {
        backend, options, ..
    } = plan.serve_if_child()?;
    let session = Run::begin(
        backend,
        options,
        false,
        Rerun::of_caller(),
        minimise_failure,
    )?
    .session;
    session.require_description()?;
    Ok(session)
}

impl Summary {
    /// 0 for success, and otherwise 1.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(!self.is_success))
    }

    fn success(session: &Session, text: &str) -> Self {
        let name = session.description().map_or("", |backend| &backend.name);
        Self {
            text: format!("{}: {text}\n", line(name)),
            is_success: true,
        }
    }

    fn failure(check: &Check, ending: Ending, note: &str) -> Self {
        let mut text = verdict::judge(check, ending, &verdict::Terms::default()).in_full();
        text.extend(lines(note).lines().map(|line| format!("  {line}\n")));
        Self {
            text,
            is_success: false,
        }
    }
}
