//! A backend in a comparison, and how to start its process.

use std::path::{Path, PathBuf};
use std::process::Command;

use ubot_conformance::bench::{Job, Scene};

use crate::settings;

#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    /// Its name in the table and the JSON.
    pub(crate) label: String,
    backend: String,
    program: PathBuf,
    /// The library that the program loads, if the backend is not linked into it.
    library: Option<PathBuf>,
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
            library: None,
            threads: 1,
            scale: None,
        }
    }

    pub(crate) fn with_library(self, library: Option<PathBuf>) -> Self {
        Self { library, ..self }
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

    pub(crate) fn takes_part_in(&self, scene: Scene) -> bool {
        settings::fastest(&self.backend, scene).is_some()
    }

    /// `overrides` win over the backend's own settings for the scene.
    pub(crate) fn entry(
        &self,
        scene: Scene,
        job: &Job,
        overrides: &[(String, String)],
    ) -> (Command, Job) {
        let mut command = Command::new(&self.program);
        command.args(["--worker", &self.backend]);
        if let Some(library) = &self.library {
            command.arg("--mujoco").arg(library);
        }
        let mut job = job.clone().with_setting("threads", self.threads);
        let overrides = overrides
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()));
        let own = settings::fastest(&self.backend, scene).unwrap_or_default();
        let own = own.split_whitespace().filter_map(|it| it.split_once('='));
        for (key, value) in own.chain(overrides) {
            job = job.with_setting(key, value);
        }
        if let Some(scale) = self.scale {
            job = job.with_scale(scale);
        }
        (command, job)
    }
}
