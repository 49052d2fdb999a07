//! The command that runs one check again.

use std::env;
use std::path::Path;

use crate::isolation::harness_test_name;
use crate::runner::options::{OUTCOME_VARIABLES, RECORD};
use crate::text::shell_word;

#[derive(Clone, Debug)]
pub(crate) enum Rerun {
    /// The kit's program, with all but the check's name at its end.
    Program(String),
    /// Likewise, a test whose `main` is the suite's.
    Harness(String),
    /// The nearest that there is, when the caller takes no name.
    Whole(String),
}

impl Rerun {
    pub(crate) fn from_words<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> Self {
        Self::Program(invocation(quoted(words)))
    }

    /// For a program whose `main` is the suite's.
    pub(crate) fn of_harness() -> Self {
        let variables = OUTCOME_VARIABLES.iter().filter_map(|name| {
            let value = env::var(name).ok()?;
            Some(if cfg!(windows) {
                format!("$env:{name}='{}'; ", value.replace('\'', "''"))
            } else {
                format!("{name}={} ", shell_word(&value))
            })
        });
        let variables: String = variables.collect();
        match harness_test_name() {
            Some(_) => Self::of_caller(),
            None => Self::Harness(format!("{variables}{} --exact", this_program())),
        }
    }

    /// For a suite that other code runs, such as a `#[test]` function.
    pub(crate) fn of_caller() -> Self {
        let arguments = match harness_test_name() {
            Some(test) => quoted(["--exact", &test]),
            None => quoted(
                env::args_os()
                    .skip(1)
                    .map(|word| word.to_string_lossy().into_owned()),
            ),
        };
        Self::Whole(
            format!("{} {arguments}", this_program())
                .trim_end()
                .to_owned(),
        )
    }

    pub(crate) fn command(&self, check: &str) -> String {
        match self {
            Self::Program(start) | Self::Harness(start) => format!("{start} {}", shell_word(check)),
            Self::Whole(command) => command.clone(),
        }
    }

    /// What to change in such a command to get a recording.
    pub(crate) fn recording_advice(&self) -> String {
        let change = match self {
            Self::Program(_) => "add `--record run.glb` to its rerun".to_owned(),
            Self::Harness(_) => format!("rerun it with {RECORD}=run.glb set"),
            Self::Whole(_) => "select it with `Suite::filter` and add `Suite::record`".to_owned(),
        };
        format!("To watch a check in a glTF viewer, {change}.")
    }
}

fn quoted<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let words: Vec<String> = words
        .into_iter()
        .map(|word| shell_word(word.as_ref()))
        .collect();
    words.join(" ")
}

/// PowerShell takes a quoted program for a mere string, unless `&` stands before it.
fn invocation(command: String) -> String {
    if cfg!(windows) && command.starts_with('\'') {
        format!("& {command}")
    } else {
        command
    }
}

/// Through cargo where possible, so that the command builds the author's fix before it runs.
fn this_program() -> String {
    let program = env::current_exe().unwrap_or_default();
    cargo_test(&program).unwrap_or_else(|| invocation(shell_word(&program.to_string_lossy())))
}

fn cargo_test(program: &Path) -> Option<String> {
    let package = env::var("CARGO_PKG_NAME").ok()?;
    let tests = Path::new(&env::var_os("CARGO_MANIFEST_DIR")?).join("tests");
    // Cargo builds the test `a-b` as `PROFILE/deps/a_b-HASH`.
    let (stem, _hash) = program.file_stem()?.to_str()?.rsplit_once('-')?;
    let exists = |name: &String| {
        tests.join(format!("{name}.rs")).is_file() || tests.join(name).join("main.rs").is_file()
    };
    let test = [stem.to_owned(), stem.replace('_', "-")]
        .into_iter()
        .find(exists)?;
    let is_release = program.parent()?.parent()?.ends_with("release");
    let profile = if is_release { " --release" } else { "" };
    Some(format!(
        "cargo test{profile} {} --",
        quoted(["-p", &package, "--test", &test])
    ))
}
