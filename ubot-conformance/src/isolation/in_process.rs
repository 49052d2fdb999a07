//! Runs a job on the calling thread, where a debugger can follow it.

use std::cell::RefCell;
use std::env;
use std::io::{self, Write};
use std::sync::Arc;

use super::{Death, Watch, platform};

thread_local! {
    static RUNNING: ExitAlarm = const { ExitAlarm(RefCell::new(None)) };
}

/// Sounds when its thread ends or calls `exit`. If a job is still running then, the backend is
/// ending the process, perhaps with a status that would read as a pass.
struct ExitAlarm(RefCell<Option<Arc<Watch>>>);

impl ExitAlarm {
    fn sound(&self) {
        if let Some(watch) = self.0.take() {
            let during = watch.sample().running;
            let _ = writeln!(
                io::stderr(),
                "CALL-9: the backend ended the process {during}."
            );
            std::process::abort();
        }
    }
}

impl Drop for ExitAlarm {
    fn drop(&mut self) {
        self.sound();
    }
}

/// Only a panic is survived here, and there are no limits.
pub(crate) fn run_here<A>(job: impl FnOnce(&Arc<Watch>) -> A) -> Result<A, Death> {
    let watch = Arc::new(Watch::default());
    RUNNING.with(|alarm| alarm.0.replace(Some(Arc::clone(&watch))));
    platform::call_at_exit(|| _ = RUNNING.try_with(ExitAlarm::sound));
    let folder = env::current_dir();
    let result = watch.run(|| job(&watch));
    // The paths of libraries and reports must keep their meaning if the backend changes directory.
    if let Ok(folder) = folder
        && env::current_dir().ok().as_ref() != Some(&folder)
    {
        let _ = env::set_current_dir(folder);
    }
    RUNNING.with(|alarm| alarm.0.take());
    result
}
