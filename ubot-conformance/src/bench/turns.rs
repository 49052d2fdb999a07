//! Jobs in processes of their own, which take turns so that a drifting machine slows all alike.

use std::process::Command;

use super::worker::{Reply, Worker};
use super::{BenchError, Job, Measurement};

/// Runs each job in its command, which must call [`serve`](super::serve), and returns their results
/// in order.
///
/// Only one runs at a time, for about 0.1 s, and the next turn goes to the one furthest behind.
/// `on_progress` is given that one's share of the work, from 0 to 1. A job that fails, crashes or
/// passes its limit on time or memory does not stop the others.
pub fn take_turns(
    jobs: impl IntoIterator<Item = (Command, Job)>,
    mut on_progress: impl FnMut(f64),
) -> Vec<Result<Measurement, BenchError>> {
    let mut entrants: Vec<Entrant> = jobs
        .into_iter()
        .map(|(command, job)| Entrant::start(command, &job))
        .collect();
    while let Some((progress, entrant)) = entrants
        .iter_mut()
        .filter_map(|entrant| Some((entrant.progress()?, entrant)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
    {
        on_progress(progress);
        entrant.ask("");
    }
    entrants.into_iter().filter_map(Entrant::result).collect()
}

enum Entrant {
    Running { worker: Worker, progress: f64 },
    Done(Result<Measurement, BenchError>),
}

impl Entrant {
    fn start(command: Command, job: &Job) -> Self {
        let started = job.validate().and_then(|()| {
            let request = serde_json::to_string(job)
                .map_err(|error| BenchError::BadJob(error.to_string()))?;
            let mut entrant = Self::Running {
                worker: Worker::spawn(command, job)?,
                progress: 0.0,
            };
            entrant.ask(&request);
            Ok(entrant)
        });
        started.unwrap_or_else(|error| Self::Done(Err(error)))
    }

    fn ask(&mut self, request: &str) {
        if let Self::Running { worker, progress } = self {
            match worker.ask(request) {
                Ok(Reply::Progress(share)) => *progress = share,
                Ok(Reply::Done(result)) => *self = Self::Done(result),
                Err(error) => *self = Self::Done(Err(error)),
            }
        }
    }

    fn progress(&self) -> Option<f64> {
        match self {
            Self::Running { progress, .. } => Some(*progress),
            Self::Done(_) => None,
        }
    }

    fn result(self) -> Option<Result<Measurement, BenchError>> {
        match self {
            Self::Running { .. } => None,
            Self::Done(result) => Some(result),
        }
    }
}
