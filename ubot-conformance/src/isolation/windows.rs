//! What differs on Windows: a child lives in a job object, which ends as a whole.

use std::fs::File;
use std::io;
use std::os::windows::fs::FileExt;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::process::{Child, Command, ExitStatus};

use win32job::{ExtendedLimitInfo, Job};

/// A child and all that it starts. Dropping this ends them, and so does the parent's own end.
pub(super) struct Family {
    _job: Job,
}

impl Family {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
            .map_err(io::Error::other)?;
        let child = command.spawn()?;
        // This fails for a child that has already ended. The parent kills the child itself in any
        // case, so only the child's own children depend on the job.
        let _ = job.assign_process(child.as_raw_handle() as isize);
        Ok((child, Self { _job: job }))
    }
}

/// The system ends the job when the parent's handle to it closes.
pub(super) fn end_if_orphaned(_parent: u32) {}

/// Windows writes no dump unless it is set up to.
pub(super) fn crash_quietly() {}

/// Says what a process did, if it did not exit of its own will.
pub(super) fn fault(status: ExitStatus) -> Option<String> {
    let code = status.code()?.cast_unsigned();
    let fault = match code {
        0xC000_0005 => "had an access violation",
        0xC000_001D => "ran an illegal instruction",
        0xC000_0094 => "divided an integer by zero",
        0xC000_00FD => "overflowed its stack",
        0xC000_0374 => "corrupted the heap",
        0xC000_0409 => "aborted",
        0x8000_0003 => "hit a breakpoint",
        _ => return None,
    };
    Some(format!("{fault} ({code:#X})"))
}

pub(super) fn clone_stdin() -> io::Result<File> {
    io::stdin().as_handle().try_clone_to_owned().map(File::from)
}

pub(super) fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    whole(file.seek_read(bytes, offset)?, bytes.len())
}

pub(super) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    whole(file.seek_write(bytes, offset)?, bytes.len())
}

/// A file on disk moves all the bytes that it has, or has room for, in one call.
fn whole(moved: usize, wanted: usize) -> io::Result<()> {
    if moved == wanted {
        Ok(())
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
