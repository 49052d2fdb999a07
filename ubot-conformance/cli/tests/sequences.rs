//! `fuzz` and `replay`, as a user calls them. The kit's own tests cover faults and shrinking.

use std::process::Command;

const DROP: &str = r#"format = 1
gravity = [0, 0, -9.8]
calls = [
    { call = "add_body", body = 1, shape = "ball", at = [0, 0, 1] },
    { call = "run", seconds = 0.5 },
    { call = "read" },
]
"#;

/// Runs the program beside a file `calls.toml` that holds `file`.
#[track_caller]
fn assert_ends(arguments: &str, file: &str, status: i32, words: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("calls.toml"), file).unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_ubot-conformance"));
    let output = program
        .current_dir(&folder)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    assert!(text.contains(words), "{text}");
}

#[test]
fn the_reference_passes_seeds_beyond_the_suites() {
    assert_ends(
        "fuzz --seed 32 --seeds 100",
        "",
        0,
        "100 seeds passed, from seed 32",
    );
}

#[test]
fn fuzzing_ends_when_its_time_is_up() {
    assert_ends("fuzz --seed 1 --seconds 0.01", "", 0, "passed");
}

#[test]
fn fuzzing_that_can_play_nothing_is_no_success() {
    assert_ends(
        "fuzz --set step_seconds=soon",
        "",
        1,
        "the factory gave no solver",
    );
}

#[test]
fn replay_tells_a_pass_from_a_sequence_that_is_unfit_or_wrong() {
    assert_ends("replay calls.toml", DROP, 0, "3 calls broke no rule");
    assert_ends(
        "replay calls.toml",
        &DROP.replace("ball", "probe"),
        1,
        "needs a probe",
    );
    assert_ends("replay calls.toml", &DROP.replace("0.5", "-1"), 2, "call 2");
    assert_ends("replay missing.toml", "", 2, "cannot read missing.toml");
}
