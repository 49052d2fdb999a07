//! Jobs in processes of their own, which take turns so that a drifting machine slows all alike.
//!
//! The parent writes the job as a line of JSON, then an empty line for each turn. The worker
//! answers every line with one [`Reply`].

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ubot_physics_api::BackendFactory;

use super::run::Run;
use super::{BenchError, Job, Measurement};

/// Long against refilling the caches, short against the drift of a shared machine.
const TURN: Duration = Duration::from_millis(100);

/// Tells replies from whatever an engine prints.
const MARK: &str = "ubot-bench-reply ";

#[derive(Serialize, Deserialize)]
enum Reply {
    Progress(f64),
    Done(Result<Measurement, BenchError>),
}

/// Runs the job that [`take_turns`] sends on standard input, and answers on standard output.
///
/// A job that fails is answered as such, and is no error here.
///
/// # Errors
/// If the other side has gone, or is not [`take_turns`].
pub fn serve(factory: &dyn BackendFactory) -> io::Result<()> {
    let job: Job = serde_json::from_str(&next_line()?)?;
    let mut run = match Run::load(factory, &job) {
        Ok(run) => run,
        Err(error) => return send(&Reply::Done(Err(error))),
    };
    while run.progress() < 1.0 {
        send(&Reply::Progress(run.progress()))?;
        next_line()?;
        if let Err(error) = run.advance(TURN) {
            return send(&Reply::Done(Err(error)));
        }
    }
    send(&Reply::Done(run.measurement()))
}

fn next_line() -> io::Result<String> {
    io::stdin()
        .lines()
        .next()
        .unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
}

fn send(reply: &Reply) -> io::Result<()> {
    let line = format!("{MARK}{}\n", serde_json::to_string(reply)?);
    let mut stdout = io::stdout().lock();
    stdout.write_all(line.as_bytes())?;
    stdout.flush()
}

/// Runs each job in its command, which must call [`serve`], and gives their results in order.
///
/// Only one runs at a time, for about 0.1 s, and the next turn goes to the one furthest behind.
/// `on_progress` hears that one's share of the work, from 0 to 1. A job that fails or crashes
/// does not stop the others. There is no time limit.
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
                worker: Worker::spawn(command)?,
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
                Err(error) => *self = Self::Done(Err(worker.explain(&error))),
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

struct Worker {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    fn spawn(mut command: Command) -> Result<Self, BenchError> {
        let spawned = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .and_then(|mut child| {
                let replies = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
                Ok(Self { child, replies })
            });
        spawned.map_err(|error| {
            BenchError::Process(format!(
                "cannot start {}: {error}",
                command.get_program().display()
            ))
        })
    }

    fn ask(&mut self, request: &str) -> io::Result<Reply> {
        let requests = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{request}\n").as_bytes())?;
        for line in (&mut self.replies).split(b'\n') {
            if let Some((_, reply)) = String::from_utf8_lossy(&line?).split_once(MARK) {
                return serde_json::from_str(reply)
                    .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error));
            }
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }

    fn explain(&mut self, error: &io::Error) -> BenchError {
        let ended = matches!(
            error.kind(),
            io::ErrorKind::UnexpectedEof | io::ErrorKind::BrokenPipe
        );
        BenchError::Process(match ended.then(|| self.child.wait()) {
            Some(Ok(status)) => format!("the backend's process ended early ({status})"),
            _ => format!("cannot read the reply of the backend's process: {error}"),
        })
    }
}

impl Drop for Worker {
    /// Tearing a large world down would take processor time from the next turn.
    fn drop(&mut self) {
        // Both fail only if the process has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
