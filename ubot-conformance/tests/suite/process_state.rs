//! What an engine in C may do to the process that it runs in.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs::{self, File};
use std::{env, hint, mem};

use rustix::process::{self, Resource, Rlimit, Signal};

unsafe extern "C" {
    fn close(descriptor: c_int) -> c_int;
    fn signal(number: c_int, handler: usize) -> usize;
    #[cfg(all(target_arch = "x86_64", target_env = "gnu"))]
    fn feenableexcept(exceptions: c_int) -> c_int;
}

/// The backend opens this file in the place of the descriptors that it has closed.
pub(crate) const OWN_FILE: &str = "engine.log";

pub(crate) fn act(action: &str) {
    match action {
        // Bounded, so that a limit that fails does not take the machine down.
        "allocate" => {
            for _ in 0..3000 {
                mem::forget(hint::black_box(vec![1_u8; 1 << 20]));
            }
        }
        "reserve" => {
            for _ in 0..8 {
                mem::forget(hint::black_box(Vec::<u8>::with_capacity(1 << 30)));
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        "close-others" => close_from(3),
        "close-all" => close_from(0),
        "chdir" => env::set_current_dir("/").unwrap(),
        "fill-disk" => limit_file_size(64),
        "killed-once" => {
            if File::create_new("killed").is_ok() {
                act("killed");
            }
        }
        "killed" => process::kill_process(process::getpid(), Signal::KILL).unwrap(),
        #[cfg(all(target_arch = "x86_64", target_env = "gnu"))]
        // SAFETY: none. Every exception is unmasked, and the fault is what is being tested.
        "traps" => _ = unsafe { feenableexcept(0x3d) },
        _ => unreachable!("no such action: {action}"),
    }
}

fn close_from(first: c_int) {
    for descriptor in first..16 {
        // SAFETY: none. Closing what others own is what is being tested.
        unsafe { close(descriptor) };
    }
    for _ in first..16 {
        let file = fs::OpenOptions::new()
            .create(true)
            .truncate(false)
            .write(true)
            .open(OWN_FILE);
        mem::forget(file.unwrap());
    }
}

/// Writes past this size fail, as on a full disk.
pub(crate) fn limit_file_size(bytes: u64) {
    const IGNORE: usize = 1;
    // SAFETY: `SIG_IGN` installs no handler.
    unsafe { signal(Signal::XFSZ.as_raw(), IGNORE) };
    let limit = Rlimit {
        current: Some(bytes),
        ..process::getrlimit(Resource::Fsize)
    };
    process::setrlimit(Resource::Fsize, limit).unwrap();
}
