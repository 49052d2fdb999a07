//! Starts the test backend's suite in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use crate::backend;

/// One quick check that makes a solver.
pub(crate) const ONE_CHECK: &str = "factory::creates_a_solver";

pub(crate) struct Launch {
    pub(crate) command: Command,
    pub(crate) folder: TempDir,
}

impl Launch {
    /// It asks for `report.json`.
    pub(crate) fn new(behaviour: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(env::current_exe().unwrap());
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("UBOT_CONFORMANCE_") {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&folder)
            .stdin(Stdio::null())
            .env(backend::BEHAVIOUR, behaviour)
            .env("RUST_BACKTRACE", "0")
            .env_remove("CLICOLOR_FORCE");
        Self { command, folder }.option("JSON", "report.json")
    }

    /// Sets `UBOT_CONFORMANCE_<name>`.
    pub(crate) fn option(mut self, name: &str, value: &str) -> Self {
        self.command.env(format!("UBOT_CONFORMANCE_{name}"), value);
        self
    }

    pub(crate) fn args(mut self, arguments: &[&str]) -> Self {
        self.command.args(arguments);
        self
    }

    pub(crate) fn only(self, check: &str) -> Self {
        self.args(&["--exact", check])
    }

    pub(crate) fn rule(mut self, rule: &str) -> Self {
        self.command.env(backend::FILTER, rule);
        self
    }

    pub(crate) fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// A configuration file with this text after its format version.
    pub(crate) fn config(self, text: &str) -> Self {
        self.raw_config(format!("format = 1\n{text}"))
    }

    pub(crate) fn raw_config(self, content: impl AsRef<[u8]>) -> Self {
        self.file("kit.toml", content).option("CONFIG", "kit.toml")
    }

    pub(crate) fn run(mut self) -> Finished {
        let output = self.command.output().unwrap();
        Finished {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            folder: self.folder,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    folder: TempDir,
}

impl Finished {
    #[track_caller]
    pub(crate) fn exits(&self, status: i32) -> &Self {
        assert_eq!(
            self.status,
            Some(status),
            "\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text),
            "no {text:?} in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// The call is wrong: nothing ran, and the error holds this text.
    #[track_caller]
    pub(crate) fn is_refused(&self, text: &str) {
        self.exits(2);
        assert!(
            self.stderr.contains(text),
            "no {text:?} in:\n{}",
            self.stderr
        );
        assert!(!self.path("report.json").exists());
    }

    /// The status, the last line and the JSON report all give this verdict.
    #[track_caller]
    pub(crate) fn has_verdict(&self, verdict: &str) -> &Self {
        self.exits(i32::from(!verdict.starts_with("conformant")));
        assert_eq!(
            self.stdout.lines().last(),
            Some(&*format!("verdict: {verdict}")),
            "{}",
            self.stdout
        );
        assert_eq!(self.json()["verdict"], verdict);
        self
    }

    /// What the kit prints after the harness's own lines.
    pub(crate) fn summary(&self) -> &str {
        self.stdout.split_once("filtered out;").unwrap().1
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.read("report.json")).unwrap()
    }

    /// The entries of the JSON report that have this outcome.
    pub(crate) fn checks(&self, outcome: &str) -> Vec<Value> {
        let mut checks = self.json()["checks"].as_array().unwrap().clone();
        checks.retain(|check| check["outcome"] == outcome);
        checks
    }

    /// The names of the tests that `--list` printed.
    pub(crate) fn listed(&self) -> Vec<&str> {
        self.exits(0);
        let names = self
            .stdout
            .lines()
            .map(|line| line.strip_suffix(": test").expect(line));
        names.collect()
    }
}
