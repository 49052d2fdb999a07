//! Runs the program on scenes that are a hundredth of their size. No test looks at a speed.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use ubot_conformance::bench::Scene;

const PROGRAM: &str = env!("CARGO_BIN_EXE_ubot-compare");

/// The program's output, and the results in its JSON.
fn compare(json_name: &str, args: &[&str]) -> (Output, Vec<Value>) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(json_name);
    let mut command = Command::new(PROGRAM);
    command.args(["--scale", "0.01", "--length", "0.1", "--repeat-for", "0"]);
    let output = command
        .args(args)
        .arg("--json")
        .arg(&path)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    std::fs::remove_file(path).unwrap();
    (output, report["results"].as_array().unwrap().clone())
}

fn column<'a>(results: &'a [Value], key: &str) -> Vec<&'a str> {
    results
        .iter()
        .map(|result| result[key].as_str().unwrap())
        .collect()
}

#[test]
fn every_linked_backend_runs_each_scene() {
    let backends = ["reference", "rapier", "box3d"];
    // Judging the arm and the lidar takes minutes in this profile. The kit's own tests run them.
    let scenes = Scene::ALL
        .iter()
        .filter(|scene| !matches!(scene, Scene::Arm | Scene::Lidar));
    let scenes: Vec<_> = scenes.map(|scene| scene.name()).collect();
    let args = [
        "--backend",
        &backends.join(","),
        "--scene",
        &scenes.join(","),
    ];
    let (output, results) = compare("all.json", &args);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(column(&results, "backend"), backends.repeat(scenes.len()));
    let each_thrice: Vec<_> = scenes.iter().flat_map(|&scene| [scene; 3]).collect();
    assert_eq!(column(&results, "scene"), each_thrice);
    for result in &results {
        assert!(
            result["seconds_per_step"].is_f64() && result["within_bounds"].is_boolean(),
            "{result}"
        );
    }
}

#[test]
fn threads_leave_the_states_as_they_are() {
    let (output, results) = compare("threads.json", &["--scene", "pyramids", "--threads", "2"]);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(column(&results, "backend"), ["reference", "reference x2"]);
    assert_eq!(results[0]["state_digest"], results[1]["state_digest"]);
}

#[test]
fn a_process_that_fails_does_not_stop_the_others() {
    let unknown = format!("nobody={PROGRAM}");
    let args = [
        "--scene",
        "tiny",
        "--backend",
        "rapier",
        "--also",
        &unknown,
        "--also",
        "box3d=./missing",
    ];
    let (output, results) = compare("failed.json", &args);
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(column(&results, "backend"), ["rapier"]);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        errors.contains("ended early") && errors.contains("cannot start ./missing"),
        "{errors}"
    );
}
