//! The parent's side: start a child, hold it to the limits, and say how it ended.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, io, process, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::child::{CHILD_VARIABLE, Envelope, SAMPLE_PERIOD};
use super::mailbox::{Mailbox, Sample, Trace};
use super::output::Output;
use super::platform::{self, Family};
use super::{Callback, Callbacks, Death, DeathKind, Limits};

/// Tracing costs a system call on each side of a callback, so a job traces only its first calls,
/// where most crashes are. One that crashes later is run again with every call traced.
const FIRST_MARKS: u64 = 128;

/// The pipe closes a moment before the process can be reaped. The pause doubles from here.
const FIRST_PAUSE: Duration = Duration::from_micros(25);

/// How long the last output of a dead child may take to arrive.
const OUTPUT_GRACE: Duration = Duration::from_millis(100);

/// Starts this program again, once for each job.
#[derive(Debug)]
pub(crate) struct Launcher {
    program: PathBuf,
    arguments: Vec<OsString>,
    caller: String,
}

/// The name of the `#[test]` function that is running: the standard harness names its thread so.
pub(crate) fn harness_test_name() -> Option<String> {
    let thread = thread::current();
    thread
        .name()
        .filter(|name| *name != "main")
        .map(String::from)
}

/// Who runs the suite on this thread: a `#[test]` function, or else the program as a whole.
pub(crate) fn caller() -> String {
    harness_test_name().unwrap_or_else(|| "main".to_owned())
}

impl Launcher {
    /// Call this on the thread that made the suite: children take the same way there.
    pub(crate) fn new() -> io::Result<Self> {
        let arguments = match harness_test_name() {
            Some(test) => [&test, "--exact", "--include-ignored", "--nocapture"]
                .map(OsString::from)
                .into(),
            None => env::args_os().skip(1).collect(),
        };
        Ok(Self {
            program: env::current_exe()?,
            arguments,
            caller: caller(),
        })
    }

    /// Runs one job in a new process. The outer error is the machine's, not the backend's.
    pub(crate) fn run<A: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        limits: &Limits,
    ) -> io::Result<Result<Answer<A>, Death>> {
        Ok(match self.attempt(request, limits, FIRST_MARKS)? {
            Attempt::Answered(answer) => Ok(answer),
            Attempt::Died(death) => Err(death),
            Attempt::DiedUntraced(death) => match self.attempt::<A>(request, limits, u64::MAX) {
                Ok(Attempt::Died(traced)) if traced.kind == death.kind => Err(traced),
                _ => Err(death),
            },
        })
    }

    fn attempt<A: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        limits: &Limits,
        marks: u64,
    ) -> io::Result<Attempt<A>> {
        let mailbox = Mailbox::create()?;
        mailbox.put(&Envelope {
            parent: process::id(),
            marks,
            request,
        })?;
        let (reader, writer) = io::pipe()?;
        let output = Output::collect(reader)?;
        let (mut child, family) = Family::spawn(
            Command::new(&self.program)
                .args(&self.arguments)
                .env(CHILD_VARIABLE, &self.caller)
                .stdin(mailbox.as_stdin()?)
                .stdout(writer.try_clone()?)
                .stderr(writer),
        )?;

        let ending = supervise(&mut child, &mailbox, &output, limits);
        child.kill()?;
        drop(family);
        child.wait()?;
        output.wait_for_close(OUTPUT_GRACE);

        let mut attempt = match ending? {
            Ok(status) => read_ending(status, &mailbox)?,
            Err(death) => Attempt::Died(death),
        };
        match &mut attempt {
            Attempt::Answered(answer) => answer.output = output.tail(),
            Attempt::Died(death) | Attempt::DiedUntraced(death) => death.output = output.tail(),
        }
        Ok(attempt)
    }
}

/// Waits until the child ends or passes a limit.
fn supervise(
    child: &mut Child,
    mailbox: &Mailbox,
    output: &Output,
    limits: &Limits,
) -> io::Result<Result<ExitStatus, Death>> {
    let mut progress = Progress::new();
    let mut pause = FIRST_PAUSE;
    loop {
        if output.wait_for_close(SAMPLE_PERIOD) {
            thread::sleep(pause);
            pause = (pause * 2).min(SAMPLE_PERIOD);
        }
        if let Some(status) = child.try_wait()? {
            return Ok(Ok(status));
        }
        progress.update(mailbox.sample()?, output.total_bytes());
        if let Some(death) = progress.breach(limits) {
            if death.kind != DeathKind::TooSlow {
                limits.note_runaway(death.during);
            }
            return Ok(Err(death));
        }
    }
}

/// What a job gave, and the last that its process printed.
pub(crate) struct Answer<A> {
    pub(crate) value: A,
    pub(crate) output: String,
}

impl<A> Answer<A> {
    pub(crate) fn silent(value: A) -> Self {
        let output = String::new();
        Self { value, output }
    }
}

enum Attempt<A> {
    Answered(Answer<A>),
    Died(Death),
    DiedUntraced(Death),
}

/// A job has a result only if the child wrote one and then exited cleanly.
fn read_ending<A: DeserializeOwned>(
    status: ExitStatus,
    mailbox: &Mailbox,
) -> io::Result<Attempt<A>> {
    match mailbox.take::<Result<A, Death>>() {
        Ok(Ok(value)) if status.success() => return Ok(Attempt::Answered(Answer::silent(value))),
        Ok(Err(panic)) => return Ok(Attempt::Died(panic)),
        _ => {}
    }
    let what = platform::fault(status).unwrap_or_else(|| {
        let code = status.code().unwrap_or_default();
        format!("ended the process with exit status {code}")
    });
    let crash = |during, message| Death::new(DeathKind::Crashed, during, message);
    Ok(match mailbox.trace()? {
        Trace::Running(during) => {
            Attempt::Died(crash(during, format!("The backend {what} {during}.")))
        }
        Trace::NotBegun => Attempt::Died(crash(
            Callback::Construct.into(),
            format!(
                "The program {what} before it reached the suite. It is started once for each \
                 check, and must build the same suite each time."
            ),
        )),
        Trace::Over => Attempt::DiedUntraced(crash(
            Callbacks::default(),
            format!(
                "The backend {what} late in the check. A second run, to find the callback, did \
                 not crash: look for a race, or a use of freed or unset memory."
            ),
        )),
    })
}

/// What the parent has seen of a running child.
struct Progress {
    started: Instant,
    sample: Sample,
    /// When the sample last changed.
    moved: Instant,
    /// The last callbacks that any sample showed.
    last_running: Callbacks,
    printed_bytes: u64,
}

impl Progress {
    fn new() -> Self {
        let now = Instant::now();
        Self {
            started: now,
            sample: Sample::default(),
            moved: now,
            last_running: Callbacks::default(),
            printed_bytes: 0,
        }
    }

    fn update(&mut self, sample: Sample, printed_bytes: u64) {
        self.printed_bytes = printed_bytes;
        if sample != self.sample {
            (self.sample, self.moved) = (sample, Instant::now());
        }
        if !sample.running.is_empty() {
            self.last_running = sample.running;
        }
    }

    fn breach(&self, limits: &Limits) -> Option<Death> {
        let during = self.last_running;
        let (elapsed, stalled) = (self.started.elapsed(), self.moved.elapsed());
        let out_of_time = elapsed > limits.job_time();
        // A call that has had most of the job's time is the reason why that ran out.
        let stuck = stalled > limits.call_time(during) || (out_of_time && stalled > elapsed / 2);

        let (kind, message) = if self.printed_bytes > limits.output_bytes(during) {
            let mebibytes = limits.output_bytes(during) >> 20;
            let message = format!("The backend flooded its output {during}: over {mebibytes} MiB.");
            (DeathKind::Crashed, message)
        } else if stuck && !self.sample.running.is_empty() {
            let seconds = stalled.as_secs_f64();
            let message = format!("The backend hung {during}: no return after {seconds:.1} s.");
            (DeathKind::Hung, message)
        } else if out_of_time {
            let seconds = limits.job_time().as_secs_f64();
            let message = format!(
                "The check passed its time limit of {seconds} s, with the backend last seen \
                 {during}. If it is only slow, optimise the build or raise the limit."
            );
            (DeathKind::TooSlow, message)
        } else {
            return None;
        };
        let was_cut = kind != DeathKind::TooSlow && limits.is_cut(during);
        let why = if was_cut {
            " The limit was cut, as an earlier call had run away."
        } else {
            ""
        };
        Some(Death::new(kind, during, message + why))
    }
}
