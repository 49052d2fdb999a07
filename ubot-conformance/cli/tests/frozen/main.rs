//! Code and files as users wrote them for release 0.1. If one stops working, a promise is broken:
//! fix the product, and never the files in `v0.1/` or `v0.1-outcomes/`. They are exempt from
//! rustfmt and clippy, whose tastes change.

#[rustfmt::skip]
#[allow(clippy::all, unreachable_pub)]
#[path = "v0.1/application.rs"]
mod application;
#[rustfmt::skip]
#[allow(clippy::all, unreachable_pub)]
#[path = "v0.1/backend.rs"]
mod backend;
#[rustfmt::skip]
#[allow(clippy::all, unreachable_pub)]
#[path = "v0.1/kit.rs"]
mod kit;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use ubot_conformance::{Suite, Verdict};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/frozen/v0.1")
        .join(name)
}

fn read_json(path: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn assert_program_exits(folder: &Path, arguments: &str, status: i32) {
    let mut program = Command::new(env!("CARGO_BIN_EXE_ubot-conformance"));
    program.current_dir(folder).args(arguments.split(' '));
    let output = program.output().unwrap();
    assert_eq!(
        output.status.code(),
        Some(status),
        "{arguments}: {output:?}"
    );
}

/// Every key of `then` is in `now`, with a value of the same type. The objects of a list are
/// paired by their name, so no name can go either.
fn assert_still_has(now: &Value, then: &Value, place: &str) {
    assert_eq!(
        std::mem::discriminant(now),
        std::mem::discriminant(then),
        "{place}"
    );
    for (key, value) in then.as_object().into_iter().flatten() {
        assert_still_has(&now[key], value, &format!("{place}.{key}"));
    }
    for item in then
        .as_array()
        .into_iter()
        .flatten()
        .filter(|item| item.is_object())
    {
        let place = format!("{place}[{}]", item["name"]);
        let mut items = now.as_array().into_iter().flatten();
        let same = items.find(|other| other["name"] == item["name"]);
        assert_still_has(same.expect(&place), item, &place);
    }
}

#[test]
fn the_backend_conforms_under_its_configuration_and_the_report_has_lost_nothing() {
    // A copy, since the reports are written beside it.
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("conformance.toml");
    fs::copy(sample("conformance.toml"), &config).unwrap();
    let report = Suite::new(backend::FrozenFactory)
        .config_file(config)
        .run()
        .unwrap();
    assert_eq!(
        report.verdict(),
        Some(Verdict::Conformant),
        "{}",
        report.outcomes()
    );

    let (now, then) = (
        read_json(&folder.path().join("report.json")),
        read_json(&sample("report.json")),
    );
    assert_still_has(&now, &then, "report");
    for key in ["format", "backend", "verdict", "settings", "stale_waivers"] {
        assert_eq!(now[key], then[key], "{key}");
    }
}

#[test]
fn a_full_snapshot_of_the_reference_still_matches() {
    let suite = Suite::new(ubot_backend_reference::ReferenceFactory::default());
    let released = include_str!("v0.1-outcomes/reference.txt").replace("\r\n", "\n");
    let report = suite.run().unwrap();
    assert!(report.outcomes() == released, "{report}");
}

/// Each line is an exit status and the arguments that give it.
#[test]
fn the_commands_keep_their_flags_and_read_their_files() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["conformance.toml", "replay.toml"] {
        fs::copy(sample(name), folder.path().join(name)).unwrap();
    }
    for line in fs::read_to_string(sample("commands.txt")).unwrap().lines() {
        let (status, arguments) = line.split_once(' ').unwrap();
        assert_program_exits(folder.path(), arguments, status.parse().unwrap());
    }
}

#[test]
fn the_benchmark_report_has_lost_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bench.json");
    let arguments = "bench --scene tiny --length 0.001 --json bench.json";
    assert_program_exits(folder.path(), arguments, 0);
    let mut then = read_json(&sample("bench.json"));
    if !cfg!(target_os = "linux") {
        // Memory is measured on Linux alone.
        then["results"][0]["peak_memory_bytes"] = Value::Null;
    }
    assert_still_has(&read_json(&path), &then, "bench");
}
