//! The pieces of work that touch the backend. Each gets a process of its own.

use std::any::Any;
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ubot_physics_api::ext::Model;
use ubot_physics_api::{BackendFactory, WorldDesc};

use crate::checks;
use crate::contract::{Description, Failure, Outcome, Stop};
use crate::isolation::{self, Callback, Launcher, Limits, Watch};
use crate::runner::journal::{self, Journal};
use crate::runner::options::ProbeTable;
use crate::subject::{Experiment, Probe, Subject, Trial};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Job {
    /// Ask the factory what it is.
    Describe,
    /// The same, but never drop the factory.
    DescribeAndKeep,
    /// Run the check of this name.
    Check(String),
    /// The same, with every call written to this file, or else to standard error.
    Trace(String, Option<PathBuf>),
    /// The same, with a journal of its bodies written to this file.
    Record(String, PathBuf),
    /// The same, with its scene restated.
    Experiment(String, Experiment),
    /// Hash the states of a fixed scene.
    Digest,
    /// Play random call sequences.
    Sequence(crate::checks::sequences::Task),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Product {
    Nothing,
    Description(Description),
    Digest(Vec<u64>),
    Trial(Box<Trial>),
}

/// A job, and all that its process needs and cannot get from the suite's builder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) job: Job,
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) probe: Option<ProbeTable>,
    /// For the process that DET-1 starts in turn.
    pub(crate) memory_limit_mib: Option<u64>,
    /// What the backend said of itself when the checks were chosen.
    pub(crate) expected: Option<Description>,
}

type MakeFactory = dyn Fn() -> Result<Arc<dyn BackendFactory>, String> + Send + Sync;

/// Called only by the processes that need the robot, since it may read large files.
pub(crate) type MakeRobot = dyn Fn() -> Result<Arc<Model>, String> + Send + Sync;

/// The part of a suite that cannot be sent to another process, so that each builds its own.
#[derive(Clone)]
pub(crate) struct Backend {
    /// May own the factory.
    pub(crate) make: Arc<MakeFactory>,
    pub(crate) probe: Option<Probe>,
    pub(crate) robot: Option<Arc<MakeRobot>>,
    pub(crate) world_extension: Option<Arc<dyn Any + Send + Sync>>,
}

impl Backend {
    /// The user's robot, if there is one, or why it cannot be used.
    pub(crate) fn robot(&self) -> Result<Option<Arc<Model>>, String> {
        let model = self.robot.as_ref().map(|make| make()).transpose()?;
        let validated = model.iter().try_for_each(|model| model.validate());
        validated.map_err(|error| format!("the robot is not legal: {error}"))?;
        Ok(model)
    }

    /// `launcher` starts the other process that DET-1 compares with.
    pub(crate) fn perform(
        self,
        request: Request,
        watch: &Arc<Watch>,
        launcher: Option<Arc<Launcher>>,
    ) -> Outcome<Product> {
        let probe = match (self.probe.clone(), &request.probe) {
            (None, Some(table)) => Some(table.to_probe().map_err(Stop::NotRun)?),
            (built, _) => built,
        };
        let robot = match &request.job {
            Job::Check(name)
            | Job::Trace(name, _)
            | Job::Record(name, _)
            | Job::Experiment(name, _)
                if name.starts_with(checks::ROBOT_FAMILY) =>
            {
                self.robot().map_err(Stop::NotRun)?
            }
            _ => None,
        };
        let mut world = WorldDesc::default();
        world.extension.clone_from(&self.world_extension);
        for (key, value) in &request.settings {
            world.settings.set(key.clone(), value.clone());
        }
        let factory = watch
            .call(Callback::Construct, &*self.make)
            .map_err(Stop::NotRun)?;
        // From here on the subject alone owns the factory, and its drop is a part of the job.
        drop(self);
        let mut subject = Subject::new(factory, world, probe, Arc::clone(watch));
        if let Some(launcher) = launcher {
            let request = request.clone();
            subject = subject.with_other_process(move || digest_elsewhere(&launcher, &request));
        }

        let product = do_job(&request, &subject, robot.as_ref())
            .map_err(|stop| without_unsendable_numbers(subject.with_statements(stop)));
        if matches!(request.job, Job::DescribeAndKeep) {
            isolation::keep_for_ever(subject);
        }
        product
    }
}

fn do_job(request: &Request, subject: &Subject, robot: Option<&Arc<Model>>) -> Outcome<Product> {
    let description = Description::of(&*subject.factory());
    if let Some(expected) = request.expected.as_ref().filter(|e| **e != description) {
        let scene = "The factory was asked what it is, in each of two processes.";
        let failure = Failure::new(
            expected.rule_broken_by(&description),
            scene,
            expected.to_string(),
            description.to_string(),
        );
        return Err(failure
            .because("the factory's answers depend on the process")
            .into());
    }
    match &request.job {
        Job::Describe | Job::DescribeAndKeep => Ok(Product::Description(description)),
        Job::Digest => checks::state_digest(subject).map(Product::Digest),
        Job::Sequence(task) => task.run(subject).map(|()| Product::Nothing),
        Job::Check(name) => run_check(name, subject, robot),
        Job::Experiment(name, experiment) => {
            let check = || {
                run_check(name, subject, robot)
                    .map(drop)
                    .map_err(without_unsendable_numbers)
            };
            Ok(Product::Trial(Box::new(
                subject.experiment(*experiment, check),
            )))
        }
        Job::Trace(name, None) => {
            subject.trace_to(io::stderr());
            run_check(name, subject, robot)
        }
        Job::Trace(name, Some(path)) => {
            subject.trace_to(create_file(path)?);
            run_check(name, subject, robot)
        }
        Job::Record(name, path) => {
            let journal = Arc::new(Journal::new(create_file(path)?));
            let product = run_check(name, &journal::recorded(subject, &journal), robot);
            journal.end();
            product
        }
    }
}

fn create_file(path: &Path) -> Outcome<File> {
    File::create(path)
        .map_err(|error| Stop::NotRun(format!("cannot write {}: {error}", path.display())))
}

fn run_check(name: &str, subject: &Subject, robot: Option<&Arc<Model>>) -> Outcome<Product> {
    let check = checks::find(name, robot);
    let rebuilt = || Stop::NotRun("the program was replaced during the run".to_owned());
    check.ok_or_else(rebuilt)?.run(subject)?;
    Ok(Product::Nothing)
}

fn digest_elsewhere(launcher: &Launcher, request: &Request) -> Result<Vec<u64>, String> {
    let request = Request {
        job: Job::Digest,
        ..request.clone()
    };
    // The check's own time limit covers this wait.
    let limits = Limits::new(Some(Duration::MAX), request.memory_limit_mib);
    let ending = launcher.run::<Outcome<Product>>(&request, &limits);
    match ending.map_err(|death| death.message)?.value {
        Ok(Product::Digest(digest)) => Ok(digest),
        Ok(_) => Err("the other process gave no digest".to_owned()),
        Err(Stop::NotRun(reason)) => Err(reason),
        Err(Stop::Failed(failure)) => Err(format!("{} {}", failure.scene, failure.observed)),
    }
}

/// JSON has no NaN, so a picture with one is dropped, and the failure still reaches the parent.
fn without_unsendable_numbers(mut stop: Stop) -> Stop {
    if let Stop::Failed(failure) = &mut stop {
        let finite = |points: &[[f64; 2]]| points.as_flattened().iter().all(|x| x.is_finite());
        failure.drawing.take_if(|drawing| {
            !(finite(&drawing.path) && drawing.outlines.iter().all(|o| finite(&o.points)))
        });
    }
    stop
}
