//! `run`, `list` and `explain`, as a user calls them.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const ONE_CHECK: &str = "factory::creates_a_solver";

fn program(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ubot-conformance"));
    command
        .current_dir(folder)
        .args(arguments)
        .env_remove("CLICOLOR_FORCE");
    command
}

/// What the program printed on both streams, once it has ended with `status`.
#[track_caller]
fn printed(output: Output, status: i32) -> String {
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[track_caller]
fn call(arguments: &[&str], status: i32) -> String {
    printed(
        program(&TempDir::new().unwrap(), arguments)
            .output()
            .unwrap(),
        status,
    )
}

#[test]
fn with_no_arguments_the_reference_is_conformant() {
    let text = call(&[], 0);
    assert!(
        text.contains("backend reference: ") && !text.contains('\x1b'),
        "{text}"
    );
    assert!(text.ends_with("\nverdict: conformant\n"), "{text}");
}

#[test]
fn a_run_that_fails_writes_its_reports_and_exits_with_1() {
    let folder = TempDir::new().unwrap();
    fs::write(
        folder.path().join("kit.toml"),
        "format = 1\nsettings.step_seconds = 0.01",
    )
    .unwrap();
    let reports = [
        "--json",
        "out/r.json",
        "--junit",
        "r.xml",
        "--html",
        "r.html",
    ];
    let mut command = program(
        &folder,
        &["run", "Reference", "--config", "kit.toml", "--strict"],
    );
    printed(
        command
            .args(["--set", "step_seconds=soon"])
            .args(reports)
            .output()
            .unwrap(),
        1,
    );

    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let json: Value = serde_json::from_str(&read("out/r.json")).unwrap();
    assert_eq!(
        (&json["backend"], &json["strict"]),
        (&"reference".into(), &true.into())
    );
    assert_eq!(json["settings"]["step_seconds"], "soon");
    assert!(read("r.xml").contains("<failure") && read("r.html").starts_with("<!DOCTYPE html>"));
}

#[cfg(unix)]
#[test]
fn the_rerun_command_works_in_a_shell() {
    let text = call(
        &[
            "run",
            "--set",
            "step_seconds=it's $HOME; *",
            "--filter",
            "call-1",
        ],
        1,
    );
    let (_, command) = text
        .lines()
        .find_map(|line| line.split_once("Rerun: "))
        .expect(&text);
    let again = printed(
        Command::new("sh").args(["-c", command]).output().unwrap(),
        1,
    );
    assert!(
        again.contains(command) && again.contains("0 passed, 1 "),
        "{again}"
    );
}

#[test]
fn a_filtered_run_has_no_verdict() {
    for mode in [
        &["--jobs", "1"][..],
        &["--in-process"],
        &["--time-limit", "1e9"],
    ] {
        let text = call(
            &[&["run", "--check", &ONE_CHECK.to_uppercase()], mode].concat(),
            0,
        );
        assert!(text.contains(": 1 passed") && text.ends_with("verdict: none (filtered run)\n"));
    }
}

#[test]
fn a_wrong_call_exits_with_2_and_names_the_cause() {
    for (arguments, words) in [
        (&["run", "refrence"][..], "Built in: reference"),
        (&["run", "absent.so"], "absent.so"),
        (&["run", env!("CARGO_MANIFEST_DIR")], "`cargo test`"),
        (&["list", "./absent"], "./absent"),
        (&["run", "\x1b[2J"], r"\u{1b}[2J"),
        (&["run", "--check", "creates_a_solver"], ONE_CHECK),
        (&["run", "--filter", "SHAPE-33"], "The nearest is `SHAPE-3`"),
        (&["run", "--skip", "::"], "leave no check"),
        (&["run", "--set", "fast"], "KEY=VALUE"),
        (&["run", "--time-limit", "nan"], "number of seconds"),
        (&["run", "--jobs", "0"], "--jobs"),
        (&["explain", "SHAPE3"], "The nearest is `SHAPE-3`"),
    ] {
        let text = call(arguments, 2);
        assert!(
            text.starts_with("error: ") && text.contains(words),
            "{text}"
        );
    }
}

#[test]
fn a_wrong_call_leaves_no_old_report() {
    let folder = TempDir::new().unwrap();
    let report = folder.path().join("r.json");
    fs::write(&report, r#"{"verdict": "conformant"}"#).unwrap();
    printed(
        program(&folder, &["run", "absent.so", "--json", "r.json"])
            .output()
            .unwrap(),
        2,
    );
    assert!(!report.exists());
}

#[test]
fn explain_gives_the_checks_that_list_gives() {
    let explained = call(&["explain", "shape-3"], 0);
    assert!(explained.starts_with("SHAPE-3 (must)\n") && explained.contains("half_segment"));
    let listed = call(&["list", "--filter", "SHAPE-3"], 0);
    assert!(listed.lines().count() > 1);
    for line in listed.lines() {
        let name = line.split_whitespace().nth(2).unwrap();
        assert!(explained.contains(&format!("\n  {name}\n")), "{name}");
    }
    assert!(call(&["explain", ONE_CHECK], 0).starts_with("FACTORY-3 (must, core)"));
    let contacts = call(&["explain", "Contacts"], 0);
    assert!(
        contacts.contains("SHAPE-8") && contacts.contains("shapes::own_bodies_stop_each_other")
    );
    assert!(call(&["explain", "cloth"], 0).contains("unchecked"));
    assert!(call(&["explain", "articulations"], 0).contains("models::accelerations_are_exact"));
}

#[test]
fn a_robot_adds_checks_and_a_broken_one_is_a_wrong_call() {
    let folder = TempDir::new().unwrap();
    let urdf = r#"<robot name="r"><link name="base"/>
        <link name="arm"><collision><geometry><box size="1 0.1 0.1"/></geometry></collision></link>
        <joint name="j" type="continuous"><parent link="base"/><child link="arm"/></joint></robot>"#;
    let run = |urdf: &str, status| {
        fs::write(folder.path().join("r.urdf"), urdf).unwrap();
        let arguments = ["run", "--robot", "r.urdf", "--filter", "robot::"];
        printed(program(&folder, &arguments).output().unwrap(), status)
    };
    let text = run(urdf, 0);
    assert!(text.contains("5 passed"), "{text}");
    assert_eq!(text.matches("line 2: link `arm` has no mass").count(), 1);
    assert!(run(&urdf.replace("continuous", "planar"), 2).contains("r.urdf:3: joint `j`"));

    fs::write(folder.path().join("r.urdf"), urdf).unwrap();
    let record = |file, status| {
        let check = "robot::accelerations_are_exact";
        let arguments = [
            "run", "--robot", "r.urdf", "--check", check, "--record", file,
        ];
        printed(program(&folder, &arguments).output().unwrap(), status)
    };
    assert!(record("r.urdf", 2).contains("must end in .glb"));
    assert!(record("r.glb", 0).contains("Recording: r.glb\n\n"));
    let glb = fs::read(folder.path().join("r.glb")).unwrap();
    let glb = String::from_utf8_lossy(&glb);
    assert!(glb.contains(r#""name":"arm""#) && glb.contains(r#""path":"rotation""#));
}

#[test]
fn every_command_has_examples_in_its_help() {
    for command in ["run", "list", "explain", "bench", "new", "fuzz", "replay"] {
        assert!(call(&[command, "--help"], 0).contains(&format!("\n  ubot-conformance {command}")));
    }
    assert!(call(&["--help"], 0).contains("Examples:"));
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let failing = ["run", "--check", ONE_CHECK, "--set", "step_seconds=soon"];
    for (arguments, status) in [(&["list"][..], 0), (&["explain"], 0), (&failing, 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = program(&TempDir::new().unwrap(), arguments)
            .stdout(writer)
            .output();
        assert_eq!(printed(output.unwrap(), status), "");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_is_quiet_and_leaves_no_report() {
    use std::os::unix::process::ExitStatusExt;

    let folder = TempDir::new().unwrap();
    let report = folder.path().join("r.json");
    fs::write(&report, "old").unwrap();
    let mut command = program(&folder, &["run", "--jobs", "1", "--json", "r.json"]);
    let mut child = command
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    while report.exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let interrupt = format!("kill -INT {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &interrupt])
            .status()
            .unwrap()
            .success()
    );

    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.signal(), &*output.stderr),
        (Some(2), &b""[..])
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_variable_that_the_program_does_not_read_is_warned_of() {
    let folder = TempDir::new().unwrap();
    let mut command = program(&folder, &["run", "--check", ONE_CHECK]);
    command
        .env("UBOT_CONFORMANCE_STRICT", "1")
        .env("UBOT_CONFORMANCE_JSNO", "a.json");
    let text = printed(command.output().unwrap(), 0);
    for words in [
        "UBOT_CONFORMANCE_STRICT is set",
        "use --strict",
        "`UBOT_CONFORMANCE_JSON`",
    ] {
        assert_eq!(text.matches(words).count(), 1, "{text}");
    }
}

#[test]
fn a_check_may_be_named_without_its_variant() {
    let name = "factory::scenes_are_separate";
    for arguments in [&["explain", name][..], &["list", "--check", name]] {
        let text = call(arguments, 0);
        for variant in ["static", "kinematic"] {
            assert!(text.contains(&format!("{name}::{variant}")), "{text}");
        }
    }
    call(&["explain", "factory::scenes"], 2);
}
