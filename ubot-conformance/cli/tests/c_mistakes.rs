//! Mistakes that only a C or C++ backend can make. These tests need compilers, so they are ignored
//! by default, and `.ci/c-abi` runs them.

use std::process::{Command, Output};

/// Builds `tests/c/mistakes.c` with the macro `mistake`, and runs the checks of two rules on it.
fn run(mistake: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libmistaken.so");
    let built = Command::new("cc")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["-O1", "-shared", "-fPIC", &format!("-D{mistake}")])
        .args(["-Itemplates/c/src", "-I../../ubot-physics-api/ffi/include"])
        .args(["tests/c/mistakes.c", "tests/c/throws.cpp"])
        .args(["-lstdc++", "-lm", "-o"])
        .arg(&library)
        .status();
    assert!(built.unwrap().success());
    Command::new(env!("CARGO_BIN_EXE_ubot-conformance"))
        .args(["run", "--filter", "UNIT-1", "--filter", "SHAPE-1"])
        .arg(&library)
        .output()
        .unwrap()
}

#[track_caller]
fn assert_first_cause(mistake: &str, expected: &str) {
    let output = run(mistake);
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{report}");
    let cause = report.lines().find(|line| line.contains("Likely cause:"));
    assert!(cause.is_some_and(|it| it.contains(expected)), "{report}");
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn backend_without_a_mistake_passes() {
    let output = run("NO_MISTAKE");
    assert!(output.status.success(), "{output:?}");
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn ignoring_the_stride_is_named() {
    assert_first_cause("IGNORES_STRIDE", "stride");
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn keeping_an_argument_is_named() {
    assert_first_cause("KEEPS_ARGUMENTS", "keeps a pointer");
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn assigning_the_whole_state_is_named() {
    let output = run("ASSIGNS_STATE");
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{report}");
    // The loader has seen the mistake itself, so it is in the failure's message.
    let first = report.split("\n\n").next().unwrap();
    assert!(
        first.contains("overwrote UbotBodyState.struct_size"),
        "{report}"
    );
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn escaping_exception_is_named() {
    assert_first_cause("THROWS", "C++ exception");
}
