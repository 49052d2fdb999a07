//! Code and files as users wrote them for release 0.1, and for its extensions. If one stops working,
//! a promise is broken: fix the product, and never the files in the folders beside this one. They
//! are exempt from rustfmt and clippy, whose tastes change.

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
#[rustfmt::skip]
#[allow(clippy::all, unreachable_pub)]
#[path = "v0.1-extensions"]
mod extensions {
    mod application;
    pub mod backend;
    mod kit;
    pub mod wrapper;
}

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use ubot_backend_reference::ReferenceFactory;
use ubot_conformance::{Report, Suite, Verdict};

const CORE: &str = "v0.1";
const EXTENSIONS: &str = "v0.1-extensions";

fn sample(release: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/frozen")
        .join(release)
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
    fs::copy(sample(CORE, "conformance.toml"), &config).unwrap();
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
        read_json(&sample(CORE, "report.json")),
    );
    assert_still_has(&now, &then, "report");
    for key in ["format", "backend", "verdict", "settings", "stale_waivers"] {
        assert_eq!(now[key], then[key], "{key}");
    }
}

fn assert_has_the_released_outcomes(report: &Report) {
    let released = include_str!("v0.1-outcomes/reference.txt").replace("\r\n", "\n");
    assert!(report.outcomes() == released, "{report}");
}

#[test]
fn the_reference_keeps_its_snapshot_and_its_report_has_lost_no_key_or_check() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    let report = Suite::new(ReferenceFactory::default())
        .config_file(sample(EXTENSIONS, "conformance.toml"))
        .json_report(&path)
        .run()
        .unwrap();
    assert_has_the_released_outcomes(&report);

    let now = read_json(&path);
    let then = read_json(&sample(EXTENSIONS, "report.json"));
    assert_still_has(&now, &then, "report");
    assert_eq!(now["required_extensions"], then["required_extensions"]);
}

#[test]
fn a_wrapper_that_knows_no_extension_keeps_the_references_snapshot() {
    let suite = Suite::new(extensions::wrapper::WrapperFactory::default());
    assert_has_the_released_outcomes(&suite.run().unwrap());
}

/// A whole run would only repeat the reference's, which is this backend's engine.
#[test]
fn the_backend_with_every_extension_keeps_their_common_rules() {
    let report = Suite::new(extensions::backend::AdapterFactory)
        .config_file(sample(EXTENSIONS, "conformance.toml"))
        .filter("EXT-1")
        .filter("EXT-3")
        .filter("sequences::snapshots")
        .strict(true)
        .run()
        .unwrap();
    assert!(report.is_success(), "{report}");
}

/// Each line is an exit status and the arguments that give it.
#[test]
fn the_commands_keep_their_flags_and_read_their_files() {
    for release in [CORE, EXTENSIONS] {
        let folder = tempfile::tempdir().unwrap();
        for file in fs::read_dir(sample(release, "")).unwrap() {
            let file = file.unwrap();
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        let commands = fs::read_to_string(sample(release, "commands.txt")).unwrap();
        for line in commands.lines() {
            let (status, arguments) = line.split_once(' ').unwrap();
            assert_program_exits(folder.path(), arguments, status.parse().unwrap());
        }
    }
}

#[test]
fn the_benchmark_report_has_lost_nothing() {
    for (release, scene) in [(CORE, "tiny"), (EXTENSIONS, "arm")] {
        let folder = tempfile::tempdir().unwrap();
        let arguments = format!("bench --scene {scene} --length 0.001 --json bench.json");
        assert_program_exits(folder.path(), &arguments, 0);
        let now = read_json(&folder.path().join("bench.json"));
        let mut then = read_json(&sample(release, "bench.json"));
        if !cfg!(target_os = "linux") {
            // Memory is measured on Linux alone.
            then["results"][0]["peak_memory_bytes"] = Value::Null;
        }
        assert_still_has(&now, &then, "bench");
    }
}
