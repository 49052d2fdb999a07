//! `ubot-conformance new`. That what it writes builds and conforms is proven by `.ci/outside`.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Gives the exit status and standard error.
fn new(folder: &Path, args: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_ubot-conformance"))
        .current_dir(folder)
        .arg("new")
        .args(args)
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn the_name_and_the_source_reach_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let read = |path| fs::read_to_string(folder.path().join(path)).unwrap();
    let url = "file:///a \"quoted\"\\folder";
    assert_eq!(
        new(folder.path(), &["deep/My-Engine", "--git", url]).0,
        Some(0)
    );
    let manifest = read("deep/My-Engine/Cargo.toml");
    assert!(manifest.contains(r#"ubot-physics-api = { git = "file:///a \"quoted\"\\folder" }"#));
    assert!(read("deep/My-Engine/src/lib.rs").contains(r#""My-Engine""#));
    assert!(read("deep/My-Engine/tests/conformance.rs").contains("use my_engine::"));

    assert_eq!(new(folder.path(), &["near"]).0, Some(0));
    assert!(read("near/Cargo.toml").contains("ubot-conformance = { path = "));

    assert_eq!(new(folder.path(), &["in_c", "--lang", "c"]).0, Some(0));
    assert_eq!(
        read("in_c/include/ubot_physics.h"),
        ubot_physics_ffi::HEADER
    );
    assert!(read("in_c/CMakeLists.txt").contains("project(in_c "));

    assert_eq!(new(folder.path(), &["plus", "--lang", "cpp"]).0, Some(0));
    assert_eq!(
        read("plus/include/ubot_physics.h"),
        ubot_physics_ffi::HEADER
    );
    assert_eq!(
        read("plus/include/ubot_physics.hpp"),
        ubot_physics_ffi::CPP_HEADER
    );
    assert!(read("plus/src/backend.cpp").contains(r#""plus""#));
}

#[test]
fn the_current_folder_gives_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let mine = folder.path().join("mine");
    fs::create_dir(&mine).unwrap();
    assert_eq!(new(&mine, &["."]).0, Some(0));
    let manifest = fs::read_to_string(mine.join("Cargo.toml")).unwrap();
    assert!(manifest.contains(r#"name = "mine""#), "{manifest}");
}

#[test]
fn the_readmes_filter_names_a_check() {
    let readme = include_str!("../templates/rust/README.md");
    let (_, rest) = readme.split_once("--test conformance -- ").unwrap();
    let filter = rest.split_whitespace().next().unwrap();
    let listed = Command::new(env!("CARGO_BIN_EXE_ubot-conformance"))
        .arg("list")
        .output()
        .unwrap();
    assert!(String::from_utf8(listed.stdout).unwrap().contains(filter));
}

#[test]
fn a_wrong_call_says_why_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (args, cause) in [
        (&["9lives"][..], "start with a letter"),
        (&["a\"b"], "cannot name a backend"),
        (&[".."], "cannot name a backend"),
        (&[&"a".repeat(65)], "at most 64"),
        (&["Box"], "reserved"),
        (&["ubot-conformance"], "reserved"),
        (&["mine", "--git", "somewhere"], "whole URL"),
        (&["mine", "--path", "."], "not a checkout of the SDK"),
    ] {
        let (status, message) = new(folder.path(), args);
        assert_eq!(status, Some(2), "{args:?}");
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn no_file_is_overwritten_and_none_is_left_half_way() {
    for obstacle in ["README.md", "tests"] {
        let folder = tempfile::tempdir().unwrap();
        let mine = folder.path().join("mine");
        fs::create_dir(&mine).unwrap();
        fs::write(mine.join(obstacle), "my own").unwrap();
        let (status, message) = new(folder.path(), &["mine"]);
        assert_eq!(status, Some(2));
        assert!(message.contains(obstacle), "{message}");
        assert_eq!(fs::read_to_string(mine.join(obstacle)).unwrap(), "my own");
        assert!(!mine.join("Cargo.toml").exists());
    }
}
