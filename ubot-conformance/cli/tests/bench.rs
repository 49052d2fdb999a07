//! `bench`, on scenes too small and short to say anything about speed.

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// What the program printed on both streams, once it has ended with `status`.
#[track_caller]
fn bench(folder: &TempDir, arguments: &str, status: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ubot-conformance"));
    let output = command
        .current_dir(folder)
        .arg("bench")
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[test]
fn every_scene_is_measured_and_written() {
    let folder = TempDir::new().unwrap();
    let text = bench(&folder, "--scale 0.01 --length 0.05 --json speed.json", 0);
    let report: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("speed.json")).unwrap()).unwrap();
    let expected = [
        ("pyramids", 210, 15),
        ("pile", 40, 20),
        ("rain", 40, 20),
        ("drones", 10, 100),
        ("tiny", 1, 5000),
        ("level", 1, 15),
        ("arm", 10, 1000),
        ("quadruped", 13, 250),
        ("humanoid", 31, 125),
        ("herd", 39, 20),
        ("grasp", 6, 250),
        ("lidar", 40, 1),
    ];
    assert_eq!(report["results"].as_array().unwrap().len(), expected.len());
    for (index, (scene, bodies, steps)) in expected.into_iter().enumerate() {
        let result = &report["results"][index];
        assert!(text.contains(&format!("\n{scene} ")), "{text}");
        assert!(
            result["scene"] == scene && result["bodies"] == bodies && result["steps"] == steps,
            "{result}"
        );
        assert!(
            result["backend"] == "reference" && result["seconds_per_step"].is_f64(),
            "{result}"
        );
        assert_eq!(
            result["peak_memory_bytes"].is_u64(),
            cfg!(target_os = "linux")
        );
    }
}

#[test]
fn a_scene_that_fails_says_why_and_the_next_is_tried() {
    let text = bench(
        &TempDir::new().unwrap(),
        "--scene tiny,drones --set sleeping=perhaps",
        1,
    );
    assert_eq!(
        text.matches("failed: `create_solver` failed").count(),
        2,
        "{text}"
    );
    assert!(text.contains("perhaps"), "{text}");
}

#[test]
fn the_report_gets_its_folder_and_never_replaces_a_library() {
    let folder = TempDir::new().unwrap();
    let library = folder.path().join("libmine.so");
    std::fs::write(&library, "kept").unwrap();
    bench(&folder, "--scene tiny --length 0.001 --json libmine.so", 2);
    assert_eq!(std::fs::read(library).unwrap(), b"kept");

    bench(&folder, "--scene tiny --length 0.001 --json out/a.json", 0);
    assert!(folder.path().join("out/a.json").is_file());
}

#[test]
fn a_wrong_call_names_its_cause() {
    for (arguments, cause) in [
        ("--scene pyramid", "there are pyramids, pile"),
        ("--scale 1000", "from 0.001 to 100, not 1000"),
        ("--length nan", "the length must be"),
        ("nobody", "no backend `nobody`"),
    ] {
        let text = bench(&TempDir::new().unwrap(), arguments, 2);
        assert!(text.contains(cause), "{text}");
    }
}

#[test]
fn a_scene_ends_at_its_limits() {
    let folder = TempDir::new().unwrap();
    let text = bench(&folder, "--scene level --scale 10 --time-limit 0.001", 1);
    assert!(text.contains("passed the time limit of 0.001 s"), "{text}");
    if cfg!(target_os = "linux") {
        let text = bench(&folder, "--scene level --scale 10 --memory-limit 64", 1);
        assert!(text.contains("passed the memory limit of 64 MiB"), "{text}");
    }
}
