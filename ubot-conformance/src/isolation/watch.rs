//! Keeps track of which callback is running, at two atomic additions a call.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::callback::PerCallback;
use super::mailbox::{Mailbox, Sample, Trace};
use super::{Callback, Callbacks, Death, DeathKind};

/// Counts the calls into one backend during one job, and remembers its first panic.
#[derive(Default)]
pub(crate) struct Watch {
    entered: PerCallback<AtomicU64>,
    left: PerCallback<AtomicU64>,
    panic: OnceLock<Death>,
    /// How many more entries and returns are written to the mailbox, at a system call each.
    traces_left: AtomicU64,
    mailbox: Option<Mutex<Arc<Mailbox>>>,
}

impl Watch {
    pub(super) fn tracing(mailbox: Arc<Mailbox>, traces: u64) -> Self {
        Self {
            traces_left: AtomicU64::new(traces),
            mailbox: Some(Mutex::new(mailbox)),
            ..Self::default()
        }
    }

    /// Runs backend code. A panic is noted on its way up, since a host above may swallow it.
    pub(crate) fn call<T>(&self, callback: Callback, code: impl FnOnce() -> T) -> T {
        self.count(&self.entered[callback]);
        let result = catch_unwind(AssertUnwindSafe(code));
        self.count(&self.left[callback]);
        result.unwrap_or_else(|payload| {
            let during = Callbacks::from(callback);
            let message = format!("The backend panicked {during}: {}", panic_text(&*payload));
            self.panic
                .get_or_init(|| Death::new(DeathKind::Crashed, during, message));
            resume_unwind(payload)
        })
    }

    /// Runs a whole job. Any panic that left a callback ends it as a crash.
    pub(super) fn run<T>(&self, job: impl FnOnce() -> T) -> Result<T, Death> {
        let result = catch_unwind(AssertUnwindSafe(job));
        if let Some(death) = self.panic.get() {
            return Err(death.clone());
        }
        result.map_err(|payload| {
            let text = panic_text(&*payload);
            let message = format!("the kit's own code panicked, which is a bug in the kit: {text}");
            Death::new(DeathKind::KitFailed, Callbacks::default(), message)
        })
    }

    pub(crate) fn saw_panic(&self) -> bool {
        self.panic.get().is_some()
    }

    pub(super) fn sample(&self) -> Sample {
        let mut sample = Sample::default();
        for &callback in Callback::ALL {
            let left = self.left[callback].load(Relaxed);
            let entered = self.entered[callback].load(Relaxed);
            sample.calls += entered;
            if entered != left {
                sample.running = sample.running.with(callback);
            }
        }
        sample
    }

    fn count(&self, counter: &AtomicU64) {
        counter.fetch_add(1, Relaxed);
        if self.traces_left.load(Relaxed) > 0 {
            self.trace();
        }
    }

    #[cold]
    fn trace(&self) {
        let Some(Ok(mailbox)) = self.mailbox.as_ref().map(Mutex::lock) else {
            return;
        };
        let traces_left = self.traces_left.load(Relaxed).saturating_sub(1);
        self.traces_left.store(traces_left, Relaxed);
        // A lost trace costs only the callback's name in a message.
        let _ = mailbox.set_trace(match traces_left {
            0 => Trace::Over,
            _ => Trace::Running(self.sample().running),
        });
    }
}

fn panic_text(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let literal = payload.downcast_ref::<&str>().copied();
    owned.or(literal).unwrap_or("(no message)")
}
