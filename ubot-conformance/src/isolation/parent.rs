//! The parent's side: start a child, hold it to the limits, and say how it ended.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{env, io, process, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::child::{CHILD_VARIABLE, Envelope, MAILBOX_FAILED};
use super::mailbox::{Mailbox, Trace};
use super::output::Output;
use super::supervisor::supervise;
use super::{Callback, Callbacks, Death, DeathKind, Limits, Process, describe_exit, platform};

/// Tracing costs a system call on each side of a callback, so a job traces only its first calls,
/// where most crashes are. One that crashes later is run again with every call traced.
const FIRST_TRACES: u64 = 64;

/// How long the last output of a dead child may take to arrive.
const OUTPUT_GRACE: Duration = Duration::from_millis(100);

/// Only the kit's arithmetic runs outside the callbacks, and it relies on infinities and NaNs.
const TRAPS_LEFT_ON: &str = "It has left floating-point traps on, as `feenableexcept` does, so \
     the caller's own arithmetic trapped. Restore the floating-point environment before each \
     callback returns.";

/// Starts this program again, once for each job.
#[derive(Debug)]
pub(crate) struct Launcher {
    program: PathBuf,
    arguments: Vec<OsString>,
    /// The working directory at the start, which the backend may change later.
    folder: Option<PathBuf>,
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
    /// Call this on the thread that made the suite: a child runs the same test function.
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
            folder: env::current_dir().ok(),
            caller: caller(),
        })
    }

    /// Runs one job in a new process.
    pub(crate) fn run<A: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        limits: &Limits,
    ) -> Result<Answer<A>, Death> {
        let attempt = |traces| {
            self.attempt(request, limits, traces)
                .unwrap_or_else(|error| Attempt::Died(kit_failure(&error.to_string())))
        };
        match attempt(FIRST_TRACES) {
            Attempt::Answered(answer) => Ok(answer),
            Attempt::Died(death) => Err(death),
            Attempt::DiedUntraced(death) => match attempt(u64::MAX) {
                Attempt::Died(traced) | Attempt::Killed(traced) if traced.kind == death.kind => {
                    Err(traced)
                }
                _ => Err(death),
            },
            // A kill from outside is the machine's doing, unless this job brings it about again.
            Attempt::Killed(_) => match attempt(u64::MAX) {
                Attempt::Answered(answer) => Ok(answer),
                Attempt::Died(death) | Attempt::DiedUntraced(death) | Attempt::Killed(death) => {
                    Err(death)
                }
            },
        }
    }

    fn attempt<A: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        limits: &Limits,
        traces: u64,
    ) -> io::Result<Attempt<A>> {
        let mailbox = Mailbox::create(&Envelope {
            parent: process::id(),
            traces,
            request,
        })?;
        let (reader, writer) = io::pipe()?;
        let output = Output::collect(reader)?;
        let mut process = Process::spawn(
            self.command()
                .stdin(mailbox.as_stdin()?)
                .stdout(writer.try_clone()?)
                .stderr(writer),
        )?;

        let breach = supervise(&mut process, &mailbox, &output, limits)?;
        let status = process.end()?;
        output.wait_for_close(OUTPUT_GRACE);
        let output = output.tail();

        let mut attempt = match breach {
            Some(death) => Attempt::Died(death),
            None if status.code() == Some(MAILBOX_FAILED) => {
                let reason = output
                    .lines()
                    .last()
                    .unwrap_or("its standard streams were closed");
                Attempt::Died(kit_failure(reason))
            }
            None => read_ending(status, &mailbox)?,
        };
        match &mut attempt {
            Attempt::Answered(answer) => answer.output = output,
            Attempt::Died(death) | Attempt::DiedUntraced(death) | Attempt::Killed(death) => {
                death.output = output
            }
        }
        Ok(attempt)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .env(CHILD_VARIABLE, &self.caller);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}

fn kit_failure(reason: &str) -> Death {
    let message = format!("the kit got no result from the backend's process: {reason}");
    Death::new(DeathKind::KitFailed, Callbacks::default(), message)
}

/// A job's result, and the end of what its process printed.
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
    /// After its last trace, so the callback is not known.
    DiedUntraced(Death),
    /// By a signal that no fault raises.
    Killed(Death),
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
    let what = describe_exit(status);
    let trace = mailbox.trace()?;
    let (during, message) = match trace {
        Trace::Running(during) if during.is_empty() && platform::is_arithmetic_fault(status) => (
            during,
            format!("The backend {what} {during}. {TRAPS_LEFT_ON}"),
        ),
        Trace::Running(during) => (during, format!("The backend {what} {during}.")),
        Trace::NotBegun => (
            Callback::Construct.into(),
            format!(
                "The program {what} before it reached the suite. It is started once for each \
                 check, and must build the same suite each time."
            ),
        ),
        Trace::Over => (
            Callbacks::default(),
            format!(
                "The backend {what} late in the check. A second run, to find the callback, did \
                 not crash: look for a race, or a use of freed or uninitialised memory."
            ),
        ),
    };
    let death = Death::new(DeathKind::Crashed, during, message);
    Ok(if platform::was_killed(status) {
        Attempt::Killed(death)
    } else if trace == Trace::Over {
        Attempt::DiedUntraced(death)
    } else {
        Attempt::Died(death)
    })
}
