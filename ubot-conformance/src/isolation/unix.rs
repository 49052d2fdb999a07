//! What differs on Unix: a child leads a process group, which ends as a whole.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::process::{Child, Command, ExitStatus};

use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

use super::ProcessStatus;

/// A child and all that it starts. Dropping this ends them.
pub(super) struct ProcessGroup(Pid);

impl ProcessGroup {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let group = Self(Pid::from_child(&child));
        Ok((child, group))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // This fails when nobody is left, which is the usual case.
        let _ = process::kill_process_group(self.0, Signal::KILL);
    }
}

/// Ends this child and all that it started, if its parent is gone.
pub(super) fn end_if_orphaned(parent: u32) {
    if parent_id() != parent {
        end_own_group();
    }
}

pub(super) fn end_own_group() {
    drop(ProcessGroup(process::getpid()));
}

/// Leaves the child unreaped, so that its id stays its own.
pub(super) fn has_exited(child: &mut Child) -> io::Result<bool> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(process::waitid(WaitId::Pid(Pid::from_child(child)), options)?.is_some())
}

pub(super) fn memory_bytes(child: &Child) -> Option<u64> {
    ProcessStatus::of(child.id())?.memory_bytes()
}

/// A backend that crashes in every check would otherwise write hundreds of core dumps.
pub(super) fn crash_quietly() {
    let none = Rlimit {
        current: Some(0),
        ..process::getrlimit(Resource::Core)
    };
    let _ = process::setrlimit(Resource::Core, none);
}

/// Not needed: `exit` runs the destructors of the calling thread's locals.
pub(super) fn call_at_exit(_hook: fn()) {}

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

pub(super) fn is_arithmetic_fault(status: ExitStatus) -> bool {
    status.signal() == Some(Signal::FPE.as_raw())
}

/// Whether the signal is one that users and the system send, and no fault raises.
pub(super) fn was_killed(status: ExitStatus) -> bool {
    let signal = status.signal().and_then(Signal::from_named_raw);
    matches!(signal, Some(Signal::KILL | Signal::TERM))
}

/// Tells a file from one that took its descriptor after a `close`.
pub(super) fn file_id(file: &File) -> io::Result<[u64; 2]> {
    file.metadata().map(|found| [found.dev(), found.ino()])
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
