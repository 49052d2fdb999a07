//! Code and files as users wrote them for release 0.1. If one stops working, a promise is broken:
//! fix the product, and never the files in `v0.1/`. They are exempt from rustfmt and clippy, whose
//! tastes change.

#[rustfmt::skip]
#[allow(clippy::all, unreachable_pub)]
#[path = "v0.1/application.rs"]
mod application;
#[rustfmt::skip]
#[allow(clippy::all, unreachable_pub)]
#[path = "v0.1/backend.rs"]
mod backend;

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

fn assert_program_succeeds(args: &[&str], file: &Path) {
    let program = env!("CARGO_BIN_EXE_ubot-conformance");
    let output = Command::new(program).args(args).arg(file).output().unwrap();
    assert!(output.status.success(), "{output:?}");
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
fn the_replay_file_still_plays() {
    assert_program_succeeds(&["replay"], &sample("replay.toml"));
}

#[test]
fn the_benchmark_report_has_lost_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bench.json");
    assert_program_succeeds(
        &["bench", "--scene", "tiny", "--length", "0.001", "--json"],
        &path,
    );
    let mut then = read_json(&sample("bench.json"));
    if !cfg!(target_os = "linux") {
        // Memory is measured on Linux alone.
        then["results"][0]["peak_memory_bytes"] = Value::Null;
    }
    assert_still_has(&read_json(&path), &then, "bench");
}
