//! A process that runs a backend, for a check or a benchmark.

use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus};

use super::platform::{self, ProcessGroup};

/// A child process and all that it starts. Dropping this ends them.
pub(crate) struct Process {
    child: Child,
    /// `None` once they are ended.
    group: Option<ProcessGroup>,
}

impl Process {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        let (child, group) = ProcessGroup::spawn(command).map_err(|error| {
            let program = command.get_program().display();
            io::Error::new(error.kind(), format!("cannot start {program}: {error}"))
        })?;
        let group = Some(group);
        Ok(Self { child, group })
    }

    /// The pipes to its standard input and output, if the command asked for both.
    pub(crate) fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.child.stdin.take().zip(self.child.stdout.take())
    }

    pub(crate) fn has_exited(&mut self) -> io::Result<bool> {
        platform::has_exited(&mut self.child)
    }

    /// The memory that it uses, in bytes, where the system reports that. Address space that is only
    /// reserved does not count.
    pub(crate) fn memory_bytes(&self) -> Option<u64> {
        platform::memory_bytes(&self.child)
    }

    /// Kills whatever still runs, and returns the child's exit status.
    pub(crate) fn end(&mut self) -> io::Result<ExitStatus> {
        let killed = self.child.kill();
        // Before the wait: once the child is reaped, its id may name another process group.
        self.group = None;
        killed?;
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // This fails only if the process is gone.
        let _ = self.end();
    }
}

/// What a process did, as the predicate of a sentence, such as "aborted (SIGABRT)".
pub(crate) fn describe_exit(status: ExitStatus) -> String {
    platform::fault(status).unwrap_or_else(|| {
        let code = status.code().unwrap_or_default();
        format!("ended the process with exit status {code}")
    })
}

/// Kills this process and all that it has started, if it is a [`Process`].
pub(crate) fn end_this_process() {
    platform::end_own_group();
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_child_that_has_exited_keeps_its_id_until_its_group_is_ended() {
        let mut process = Process::spawn(Command::new("sh").args(["-c", "exit 7"])).unwrap();
        while !process.has_exited().unwrap() {
            std::thread::yield_now();
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", process.child.id()));
        assert!(status.unwrap().contains("zombie"));
        assert_eq!(process.end().unwrap().code(), Some(7));
    }
}
