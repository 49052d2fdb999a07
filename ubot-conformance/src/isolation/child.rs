//! The child's side: serve one request, and exit.

use std::ffi::OsString;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io, process, thread};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::mailbox::{Mailbox, Trace};
use super::{Callback, Callbacks, Watch, platform};

/// Set in a child's environment, to the [`caller`](super::caller) that started it.
pub(super) const CHILD_VARIABLE: &str = "UBOT_CONFORMANCE_CHILD";

/// How often a child says where it is, and looks whether its parent lives.
pub(super) const SAMPLE_PERIOD: Duration = Duration::from_millis(20);

/// The exit status of a child whose mailbox failed. It prints the reason last.
pub(super) const MAILBOX_FAILED: i32 = 113;

#[derive(Serialize, Deserialize)]
pub(super) struct Envelope<T> {
    pub(super) parent: u32,
    /// How many entries to and returns from callbacks the child traces.
    pub(super) traces: u64,
    pub(super) request: T,
}

/// The [`caller`](super::caller) whose request this process was started to serve, if it was.
pub(crate) fn served_caller() -> Option<OsString> {
    env::var_os(CHILD_VARIABLE)
}

/// Whether this process was started to serve a request.
pub(crate) fn is_child() -> bool {
    served_caller().is_some()
}

/// Answers the parent's request with `job`, and ends the process.
pub(crate) fn serve<Q: DeserializeOwned, A: Serialize>(job: impl FnOnce(Q, &Arc<Watch>) -> A) -> ! {
    let opened = Mailbox::inherit().and_then(|mailbox| Ok((mailbox.take()?, mailbox)));
    let (envelope, mailbox) = opened.unwrap_or_else(|error| {
        eprintln!("error: {CHILD_VARIABLE} is the kit's own, and came with no request: {error}");
        process::exit(2)
    });
    let Err(error) = answer(envelope, &Arc::new(mailbox), job);
    give_up(&error)
}

fn answer<Q, A: Serialize>(
    envelope: Envelope<Q>,
    mailbox: &Arc<Mailbox>,
    job: impl FnOnce(Q, &Arc<Watch>) -> A,
) -> io::Result<std::convert::Infallible> {
    let Envelope {
        parent,
        traces,
        request,
    } = envelope;
    mailbox.set_trace(Trace::Running(Callbacks::default()))?;
    platform::crash_quietly();

    let watch = Arc::new(Watch::tracing(Arc::clone(mailbox), traces));
    let (sampled, outbox) = (Arc::clone(&watch), Arc::clone(mailbox));
    thread::Builder::new().spawn(move || {
        loop {
            thread::sleep(SAMPLE_PERIOD);
            platform::end_if_orphaned(parent);
            // The parent would take samples that stop for a hang.
            if let Err(error) = outbox.set_sample(sampled.sample()) {
                give_up(&error);
            }
        }
    })?;

    mailbox.put(&watch.run(|| job(request, &watch)))?;
    platform::end_if_orphaned(parent);
    mailbox.set_trace(Trace::Running(Callback::Exit.into()))?;
    watch.call(Callback::Exit, || process::exit(0))
}

fn give_up(error: &io::Error) -> ! {
    // The status alone still tells the parent that the backend did not crash.
    let _ = writeln!(io::stderr(), "\n{error}");
    process::exit(MAILBOX_FAILED)
}
