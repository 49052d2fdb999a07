//! The process that runs one job, and both ends of the protocol with it.
//!
//! The parent writes the job as a line of JSON, then an empty line for each turn. The worker
//! answers every line with one [`Reply`].

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use ubot_physics_api::BackendFactory;

use super::run::Run;
use super::{BenchError, Job, Measurement};
use crate::isolation::{self, Process};

/// Much longer than refilling the caches takes, and shorter than the drift of a shared machine.
const TURN: Duration = Duration::from_millis(100);

/// How often the parent checks a worker's limits.
const POLL_PERIOD: Duration = Duration::from_millis(50);

/// Tells replies from whatever an engine prints.
const MARK: &str = "ubot-bench-reply ";

/// Far longer than a reply. A longer line of the engine's is read in pieces.
const MAX_LINE_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Progress(f64),
    Done(Result<Measurement, BenchError>),
}

/// Runs the job that [`take_turns`](super::take_turns) sends on standard input, and answers on
/// standard output.
///
/// A job that fails is answered as such, and is no error here.
///
/// # Errors
/// If the other side has gone, or is not [`take_turns`](super::take_turns).
pub fn serve(factory: &dyn BackendFactory) -> io::Result<()> {
    let mut request = String::new();
    io::stdin().read_line(&mut request)?;
    let job: Job = serde_json::from_str(&request)?;
    let (sender, turns) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        for _ in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(());
        }
        // The parent is gone, and the backend may never return from its call.
        isolation::end_this_process();
    })?;

    let mut run = match Run::load(factory, &job) {
        Ok(run) => run,
        Err(error) => return send(&Reply::Done(Err(error))),
    };
    while run.progress() < 1.0 {
        send(&Reply::Progress(run.progress()))?;
        turns.recv().map_err(io::Error::other)?;
        if let Err(error) = run.advance(TURN) {
            return send(&Reply::Done(Err(error)));
        }
    }
    send(&Reply::Done(run.measurement()))
}

/// The leading line break ends whatever the engine has printed.
fn send(reply: &Reply) -> io::Result<()> {
    let line = format!("\n{MARK}{}\n", serde_json::to_string(reply)?);
    let mut stdout = io::stdout().lock();
    stdout.write_all(line.as_bytes())?;
    stdout.flush()
}

/// The parent's end. Dropping it kills the process, since tearing a large world down would take
/// processor time from the next turn.
pub(super) struct Worker {
    process: Process,
    requests: ChildStdin,
    replies: Receiver<String>,
    time_limit: Duration,
    memory_limit_mib: u64,
}

impl Worker {
    pub(super) fn spawn(mut command: Command, job: &Job) -> Result<Self, BenchError> {
        let mut spawn = || {
            let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
            let (requests, output) = process.take_pipes().ok_or(io::ErrorKind::BrokenPipe)?;
            Ok(Self {
                process,
                requests,
                replies: collect_replies(output)?,
                time_limit: job.time_limit(),
                memory_limit_mib: job.memory_limit_mib(),
            })
        };
        spawn().map_err(|error: io::Error| BenchError::Process(error.to_string()))
    }

    pub(super) fn ask(&mut self, request: &str) -> Result<Reply, BenchError> {
        // This fails only if the worker has ended, which the wait reports.
        let _ = self.requests.write_all(format!("{request}\n").as_bytes());
        let reply = self
            .wait_for_reply()
            .map_err(|error| BenchError::Process(error.to_string()))?;
        serde_json::from_str(&reply).map_err(|error| {
            BenchError::Process(format!(
                "cannot read the reply of the backend's process: {error}"
            ))
        })
    }

    fn wait_for_reply(&mut self) -> io::Result<String> {
        let started = Instant::now();
        let problem = loop {
            // Asked first, so that a last reply is not missed.
            let has_exited = self.process.has_exited()?;
            match self.replies.recv_timeout(POLL_PERIOD) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Disconnected) if !has_exited => thread::sleep(POLL_PERIOD),
                Err(_) => {}
            }
            if has_exited {
                let what = isolation::describe_exit(self.process.end()?);
                break format!(
                    "the backend's process ended early: it {}",
                    what.trim_end_matches(',')
                );
            }
            if self.process.memory_bytes().unwrap_or(0) >> 20 > self.memory_limit_mib {
                break format!(
                    "the backend passed the memory limit of {} MiB",
                    self.memory_limit_mib
                );
            }
            if started.elapsed() > self.time_limit {
                let seconds = self.time_limit.as_secs_f64();
                break format!("loading or one step passed the time limit of {seconds} s");
            }
        };
        Err(io::Error::other(problem))
    }
}

/// Reads all that the worker prints, so that it never blocks, and passes its replies on.
fn collect_replies(output: ChildStdout) -> io::Result<Receiver<String>> {
    let (sender, replies) = mpsc::sync_channel(1);
    thread::Builder::new().spawn(move || {
        let mut output = BufReader::new(output);
        let mut line = Vec::new();
        while let Ok(1..) = output
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)
        {
            if let Some((_, reply)) = String::from_utf8_lossy(&line).split_once(MARK)
                && sender.send(reply.to_owned()).is_err()
            {
                return;
            }
            line.clear();
        }
    })?;
    Ok(replies)
}
