//! What differs on Unix: a child leads a process group, which ends as a whole.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::process::{Child, Command, ExitStatus};

use rustix::process::{self, Pid, Resource, Rlimit, Signal};

/// A child and all that it starts. Dropping this ends them.
pub(super) struct Family(Pid);

impl Family {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let family = Self(Pid::from_child(&child));
        Ok((child, family))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // This fails when nobody is left, which is the usual case.
        let _ = process::kill_process_group(self.0, Signal::KILL);
    }
}

/// Ends this child and all that it started, if its parent is gone.
pub(super) fn end_if_orphaned(parent: u32) {
    if parent_id() != parent {
        drop(Family(process::getpid()));
    }
}

/// A backend that crashes in every check would otherwise write hundreds of core dumps.
pub(super) fn crash_quietly() {
    let none = Rlimit {
        current: Some(0),
        ..process::getrlimit(Resource::Core)
    };
    let _ = process::setrlimit(Resource::Core, none);
}

/// Says what a process did, if it did not exit of its own will.
pub(super) fn fault(status: ExitStatus) -> Option<String> {
    let number = status.signal()?;
    let fault = match Signal::from_named_raw(number) {
        Some(Signal::SEGV) => "had a segmentation fault (SIGSEGV)",
        Some(Signal::ABORT) => "aborted (SIGABRT)",
        Some(Signal::BUS) => "had a bus error (SIGBUS)",
        Some(Signal::ILL) => "ran an illegal instruction (SIGILL)",
        Some(Signal::FPE) => "had an arithmetic fault (SIGFPE)",
        Some(Signal::TRAP) => "hit a trap (SIGTRAP)",
        Some(Signal::KILL) => "was killed (SIGKILL), perhaps for lack of memory,",
        _ => return Some(format!("was ended by signal {number}")),
    };
    Some(fault.to_owned())
}

pub(super) fn clone_stdin() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

pub(super) fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}

pub(super) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}
