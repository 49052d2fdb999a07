//! A backend in a comparison, and how to start its process.

use std::path::{Path, PathBuf};
use std::process::Command;

use ubot_conformance::bench::Job;

#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    /// Its name in the table and the JSON.
    pub(crate) label: String,
    backend: String,
    program: PathBuf,
    threads: u32,
    /// Replaces the job's scale.
    scale: Option<f64>,
}

impl Entrant {
    pub(crate) fn new(backend: &str, program: &Path) -> Self {
        Self {
            label: backend.into(),
            backend: backend.into(),
            program: program.into(),
            threads: 1,
            scale: None,
        }
    }

    pub(crate) fn with_threads(self, threads: u32) -> Self {
        Self {
            label: format!("{} x{threads}", self.label),
            threads,
            ..self
        }
    }

    pub(crate) fn with_scale(self, scale: f64) -> Self {
        Self {
            label: format!("{} at {scale}", self.label),
            scale: Some(scale),
            ..self
        }
    }

    /// Reads `rapier=target/tuned` as the entrant `rapier@tuned`.
    pub(crate) fn parse_other_build(text: &str) -> Result<Self, String> {
        let (backend, program) = text.split_once('=').ok_or("expected NAME=PROGRAM")?;
        let program = Path::new(program);
        let file = program
            .file_name()
            .ok_or("expected a program after the `=`")?;
        Ok(Self {
            label: format!("{backend}@{}", file.display()),
            ..Self::new(backend, program)
        })
    }

    pub(crate) fn entry(&self, job: &Job) -> (Command, Job) {
        let mut command = Command::new(&self.program);
        command.args(["--worker", &self.backend]);
        // Rapier at its own default, which is faster than that of its adapter.
        let job = job.clone().with_setting("simplified_friction", true);
        let mut job = job.with_setting("threads", self.threads);
        if let Some(scale) = self.scale {
            job = job.with_scale(scale);
        }
        (command, job)
    }
}
