//! Finds the seed that failed, shrinks its sequence, and saves the result.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, mem};

use super::shrink::shrink;
use crate::checks::Check;
use crate::checks::sequences::sequence::Sequence;
use crate::checks::sequences::{SUITE_SEEDS, Task, Theme};
use crate::contract::Stop;
use crate::report::Ending;
use crate::runner::job::Job;
use crate::runner::session::Session;
use crate::text::{count, shell_word};

/// The time limit for shrinking within a suite. The shortest sequence so far is then kept.
const SUITE_SHRINKING: Duration = Duration::from_secs(15);
/// A longer sequence is only in its file.
const MOST_CALLS_SHOWN: usize = 20;

/// A sequence that fails in a process of its own.
pub(super) struct Finding {
    pub(super) ending: Ending,
    sequence: Sequence,
    seed: u64,
    original_calls: usize,
}

/// Shrinks and saves the fault of one of the suite's sequence checks, and returns a note on it.
///
/// `ending` becomes that of the shrunk sequence, whose rule and cause are the more exact.
pub(crate) fn minimise_failure(
    check: &Check,
    ending: &mut Ending,
    session: &Session,
) -> Option<String> {
    let theme = Theme::ALL
        .into_iter()
        .find(|theme| theme.check_name() == check.name)?;
    if !is_fault(ending) || session.description().is_none() {
        return None;
    }
    let Some(finding) = Finding::search(session, theme, SUITE_SEEDS, SUITE_SHRINKING) else {
        return Some(NOT_REPRODUCED.to_owned());
    };
    *ending = finding.ending.clone();
    Some(finding.save_and_describe(&suite_folder()))
}

pub(super) const NOT_REPRODUCED: &str = "No sequence fails in a process of its own, so none is saved. \
     The fault comes by chance, or from what earlier solvers leave behind in the process.";

pub(super) fn is_fault(ending: &Ending) -> bool {
    match ending {
        Ending::Stopped(stop, _) => matches!(stop, Stop::Failed(_)),
        Ending::Died(death) => death.kind.breaks_the_contract(),
        Ending::Passed | Ending::NotDeclared(_) => false,
    }
}

/// A crash must not shrink to a mere wrong number. The rule may change: it is only a suspicion
/// until the calls that do not matter are gone.
fn is_same_kind(one: &Ending, other: &Ending) -> bool {
    match (one, other) {
        (Ending::Died(one), Ending::Died(other)) => one.kind == other.kind,
        _ => is_fault(one) && mem::discriminant(one) == mem::discriminant(other),
    }
}

impl Finding {
    /// The first of `seeds` that fails on its own, shrunk for at most `time_limit`.
    pub(super) fn search(
        session: &Session,
        theme: Theme,
        mut seeds: Range<u64>,
        time_limit: Duration,
    ) -> Option<Self> {
        let description = session.description()?;
        let play = |sequence: &Sequence| session.run(Job::Sequence(Task::Play(sequence.clone())));
        let (seed, sequence, mut ending) = seeds.find_map(|seed| {
            let sequence = theme.sequence(|flag| description.declares(flag), seed);
            let ending = Some(play(&sequence)).filter(is_fault)?;
            Some((seed, sequence, ending))
        })?;
        let original_calls = sequence.calls.len();
        let started = Instant::now();
        let sequence = shrink(sequence, |candidate| {
            let now = (started.elapsed() < time_limit).then(|| play(candidate));
            let alike = now.filter(|now| is_same_kind(now, &ending));
            alike.map(|now| ending = now).is_some()
        });
        Some(Self {
            ending,
            sequence,
            seed,
            original_calls,
        })
    }

    /// Returns the calls, where they are saved, and how to play them again.
    pub(super) fn save_and_describe(&self, folder: &Path) -> String {
        let (seed, calls) = (self.seed, self.sequence.calls.len());
        let shrunk = format!(
            "Seed {seed}, shrunk from {} to {}",
            self.original_calls,
            count(calls, "call")
        );
        let saved = self.sequence.save(
            folder,
            &format!("{shrunk}. Play it with `ubot-conformance replay`."),
        );
        let mut text = if calls <= MOST_CALLS_SHOWN || saved.is_err() {
            let lines = self.sequence.to_toml();
            let lines: String = lines.lines().map(|line| format!("  {line}\n")).collect();
            format!("{shrunk}:\n{lines}")
        } else {
            format!("{shrunk}.\n")
        };
        text += &match saved {
            Ok(path) => {
                let path = shell_word(&path.to_string_lossy());
                format!(
                    "Saved as {path}\nPlay it again with `ubot-conformance replay FILE [BACKEND]`, \
                     or under cargo test with UBOT_CONFORMANCE_REPLAY=FILE."
                )
            }
            Err(error) => format!("It could not be saved in {}: {error}", folder.display()),
        };
        text
    }
}

/// In cargo's target folder if the program was built there, so that no source tree is littered.
pub(super) fn suite_folder() -> PathBuf {
    let program = env::current_exe().unwrap_or_default();
    let target = program
        .ancestors()
        .find(|folder| folder.join(".rustc_info.json").is_file());
    target.map_or_else(env::temp_dir, |target| target.join("ubot-sequences"))
}
