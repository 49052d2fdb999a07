//! What differs on Windows: a child lives in a job object, which ends as a whole.

use std::ffi::c_void;
use std::fs::File;
use std::os::windows::fs::FileExt;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::process::{Child, Command, ExitStatus};
use std::sync::LazyLock;
use std::{io, mem};

use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{FlsAlloc, FlsSetValue};

/// A child and all that it starts. Dropping this ends them, and so does the parent's own end.
pub(super) struct ProcessGroup {
    _job: Job,
}

impl ProcessGroup {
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

/// Only an orphan calls this, and the system has ended it by then.
pub(super) fn end_own_group() {}

/// The handle keeps the process's id from being reused.
pub(super) fn has_exited(child: &mut Child) -> io::Result<bool> {
    Ok(child.try_wait()?.is_some())
}

/// The working set, which leaves out pages that are reserved or committed but never used.
#[allow(unsafe_code)]
pub(super) fn memory_bytes(child: &Child) -> Option<u64> {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: `child` keeps the handle open, and `counters` has the size that is given.
    let done = unsafe { K32GetProcessMemoryInfo(child.as_raw_handle(), &raw mut counters, size) };
    (done != 0).then_some(counters.WorkingSetSize as u64)
}

/// A dialog would hold a crashed process until its time limit, once for each check.
#[allow(unsafe_code)]
pub(super) fn crash_quietly() {
    // SAFETY: the call takes no pointer, and only sets flags of this process.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
}

/// Has `hook` called when this thread ends, or ends the process. The destructors of a thread's locals
/// may not run in the second case, but the callbacks of fiber-local storage do.
#[allow(unsafe_code)]
pub(super) fn call_at_exit(hook: fn()) {
    unsafe extern "system" fn call(hook: *const c_void) {
        // SAFETY: the slot only ever holds a `fn()`, and the system skips a slot that is empty.
        unsafe { mem::transmute::<*const c_void, fn()>(hook)() }
    }
    // SAFETY: `call` lives as long as the program.
    static SLOT: LazyLock<u32> = LazyLock::new(|| unsafe { FlsAlloc(Some(call)) });
    // SAFETY: the call only stores the pointer, and refuses a slot that could not be allocated.
    unsafe { FlsSetValue(*SLOT, hook as *const c_void) };
}

/// Says what a process did, if it did not exit of its own will.
pub(super) fn fault(status: ExitStatus) -> Option<String> {
    let code = status.code()?.cast_unsigned();
    let fault = match code {
        // The C runtime's `abort` ends with this status.
        3 => return Some("aborted, or called `exit(3)`,".to_owned()),
        _ if is_arithmetic_fault(status) => "had an arithmetic fault",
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

/// The floating-point exceptions of the x87 and of SSE.
pub(super) fn is_arithmetic_fault(status: ExitStatus) -> bool {
    let code = status.code().map(i32::cast_unsigned);
    matches!(
        code,
        Some(0xC000_008D..=0xC000_0093 | 0xC000_02B4 | 0xC000_02B5)
    )
}

/// Whoever kills a process chooses its exit status, so that cannot be told.
pub(super) fn was_killed(_status: ExitStatus) -> bool {
    false
}

/// The C runtime's `close` does not reach the kit's handles, so none is taken for another.
pub(super) fn file_id(_file: &File) -> io::Result<[u64; 2]> {
    Ok([0; 2])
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
