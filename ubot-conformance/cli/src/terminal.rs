//! Standard output, and the progress bar.

use std::io::{ErrorKind, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Prints with colour only on a terminal. A reader that has gone away, such as `head`, is no error.
pub(crate) fn print(text: &str) -> crate::Result<()> {
    let mut stdout = anstream::stdout();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// A bar on standard error, if that is a terminal. It leaves no trace when it is dropped.
pub(crate) fn progress_bar(unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {elapsed}");
    let bar = ProgressBar::no_length()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(unit)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        // The clock runs on while a check hangs or a fault is shrunk.
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
