//! Mistakes that only a C or C++ backend can make. These tests need compilers, so they are ignored
//! by default, and `.ci/c-abi` runs them.

use std::process::Command;

use serde_json::Value;

/// Builds `tests/c/mistakes.c` with the macro `mistake`, and returns the kit's JSON report
/// on the checks of one rule.
fn report(mistake: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let [library, json] = ["libmistaken.so", "report.json"].map(|name| folder.path().join(name));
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
        .arg("run")
        .arg(&library)
        .args(["--filter", "UNIT-1", "--json"])
        .arg(&json)
        .output()
        .unwrap();
    serde_json::from_slice(&std::fs::read(json).unwrap()).unwrap()
}

fn has_failed(check: &Value) -> bool {
    check["outcome"] == "failed" || check["outcome"] == "crashed"
}

#[track_caller]
fn assert_first_cause(mistake: &str, expected: &str) {
    let report = report(mistake);
    assert_eq!(report["verdict"], "not-conformant");
    let mut checks = report["checks"].as_array().unwrap().iter();
    let first = checks.find(|check| has_failed(check)).unwrap();
    let cause = first["cause"].as_str().unwrap_or_default();
    assert!(cause.contains(expected), "{first:#}");
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn backend_without_a_mistake_passes() {
    let report = report("NO_MISTAKE");
    let checks = report["checks"].as_array().unwrap();
    assert!(checks.iter().any(|check| check["outcome"] == "passed"));
    assert!(!checks.iter().any(has_failed));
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
    assert_first_cause("ASSIGNS_STATE", "struct_size");
}

#[test]
#[ignore = "needs C and C++ compilers"]
fn escaping_exception_is_named() {
    assert_first_cause("THROWS", "C++ exception");
}
