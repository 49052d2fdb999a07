//! Tests the suite from outside, as cargo, nextest and CI see it.
//!
//! This program has two parts. With `TEST_BACKEND` set it is a backend's `tests/conformance.rs`.
//! Without, it is the tests, which start it in that part and look at what it does.

mod backend;
mod files;
mod harness;
mod isolation;
mod launch;
#[cfg(target_os = "linux")]
mod leaks;
#[cfg(target_os = "linux")]
mod leaky;
#[cfg(target_os = "linux")]
mod machine;
#[cfg(target_os = "linux")]
mod process_state;
mod recording;
mod reports;
mod trace;
mod verdicts;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// Makes a test of each function, named after it and its module.
macro_rules! tests {
    ($($function:ident),* $(,)?) => {
        pub(crate) const TESTS: &[(&str, fn())] =
            &[$((concat!(module_path!(), "::", stringify!($function)), $function)),*];
    };
}
pub(crate) use tests;

fn main() -> ExitCode {
    if let Ok(behaviour) = std::env::var(backend::BEHAVIOUR) {
        return backend::main(&behaviour);
    }
    let tests = [
        files::TESTS,
        harness::TESTS,
        isolation::TESTS,
        #[cfg(target_os = "linux")]
        leaks::TESTS,
        #[cfg(target_os = "linux")]
        machine::TESTS,
        recording::TESTS,
        reports::TESTS,
        trace::TESTS,
        verdicts::TESTS,
    ];
    let trials = tests.concat().into_iter().map(|(name, test)| {
        Trial::test(name.trim_start_matches("suite::"), move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
