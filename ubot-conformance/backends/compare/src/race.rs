//! Runs one scene on all entrants, over and over if it is short.

use std::process::Command;
use std::time::Instant;

use indicatif::ProgressBar;
use serde::Serialize;
use ubot_conformance::bench::{self, BenchError, Job, Measurement};

use crate::entrant::Entrant;

/// One entrant's result in one scene. Its times are the medians of its rounds.
#[derive(Debug, Serialize)]
pub(crate) struct Row {
    #[serde(flatten)]
    pub(crate) measurement: Measurement,
    rounds: usize,
}

/// Returns a result for each entrant, in their order. `entry` returns its process and its job.
pub(crate) fn run(
    entrants: &[Entrant],
    entry: impl Fn(&Entrant) -> (Command, Job),
    seconds: u64,
) -> Vec<Result<Row, BenchError>> {
    let started = Instant::now();
    let mut rounds = vec![Vec::new(); entrants.len()];
    let bar = ProgressBar::new(100);
    loop {
        let entries = entrants.iter().map(&entry);
        let results = bench::take_turns(entries, |share| bar.set_position((100.0 * share) as u64));
        let failed = results.iter().any(Result::is_err);
        for (own, result) in rounds.iter_mut().zip(results) {
            own.push(result);
        }
        if failed || started.elapsed().as_secs() >= seconds {
            break;
        }
    }
    bar.finish_and_clear();
    let row = |(entrant, own): (&Entrant, Vec<_>)| {
        Ok(summarise(
            entrant,
            &own.into_iter().collect::<Result<Vec<_>, _>>()?,
        ))
    };
    entrants.iter().zip(rounds).map(row).collect()
}

fn summarise(entrant: &Entrant, rounds: &[Measurement]) -> Row {
    let median = |time: fn(&Measurement) -> f64| {
        let mut times: Vec<f64> = rounds.iter().map(time).collect();
        times.sort_by(f64::total_cmp);
        (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0
    };
    // One round out of bounds is a miss, and it is the one whose figures are shown.
    let mut measurement = rounds
        .iter()
        .find(|round| !round.within_bounds)
        .unwrap_or(&rounds[0])
        .clone();
    measurement.backend.clone_from(&entrant.label);
    measurement.seconds_per_step = median(|round| round.seconds_per_step);
    measurement.wall_seconds_per_step = median(|round| round.wall_seconds_per_step);
    measurement.load_seconds = median(|round| round.load_seconds);
    Row {
        rounds: rounds.len(),
        measurement,
    }
}
