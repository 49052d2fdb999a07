use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, ContractVersion, DVec3, SceneId, SceneReport, SceneUpdate,
    Solver, StepInfo,
};

use super::*;

/// Has no physics: bodies drift at their first velocity. Its settings make it misbehave.
struct Drifter(Capabilities);

struct DriftSolver {
    step_seconds: f64,
    sink_speed: f64,
    skips: bool,
    bodies: Vec<BodyState>,
}

impl BackendFactory for Drifter {
    fn name(&self) -> &str {
        "drifter"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        self.0
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        assert_eq!(world.settings.get("sleeping"), Some("false"));
        Ok(Box::new(DriftSolver {
            step_seconds: world.settings.parse("step_seconds")?.unwrap(),
            sink_speed: world.settings.parse("sink_speed")?.unwrap_or(0.0),
            skips: world.settings.get("skips").is_some(),
            bodies: Vec::new(),
        }))
    }
}

impl Solver for DriftSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        self.bodies.push(desc.initial_state());
        Ok(BodyHandle(self.bodies.len() as u32 - 1))
    }

    fn remove_body(&mut self, _: BodyHandle) -> Result<(), BackendError> {
        unreachable!("no scene removes a body")
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
        for body in &mut self.bodies {
            body.pose.position +=
                (body.linear_velocity - self.sink_speed * DVec3::Z) * self.step_seconds;
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.bodies.get(handle.0 as usize).cloned()
    }

    fn update_scene(&mut self, _: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let mut report = SceneReport::default();
        if self.skips {
            report.skip(SceneId(1), "too flat");
        }
        Ok(report)
    }
}

fn drift(job: Job) -> Result<Measurement, BenchError> {
    measure(
        &Drifter(
            Capabilities::NONE
                .with_rigid_bodies()
                .with_static_scene_geometry(),
        ),
        &job,
    )
}

fn tiny() -> Job {
    Job::new(Scene::Tiny).with_length(0.01)
}

#[test]
fn the_judge_sees_the_first_step_and_all_timed_ones() {
    let sunk = drift(tiny().with_setting("sink_speed", 1)).unwrap();
    assert_eq!(
        (sunk.bodies, sunk.steps, sunk.within_bounds),
        (1, 1000, false)
    );
    assert!((sunk.quality[1].value - 1001.0).abs() < 1e-6, "{sunk}");

    let drones = drift(Job::new(Scene::Drones).with_scale(0.01).with_length(0.1)).unwrap();
    assert!(drones.quality[0].within_bound(), "{drones}");
}

#[test]
fn another_step_simulates_the_same_time() {
    let coarse = drift(tiny().with_setting("step_seconds", 0.01)).unwrap();
    assert_eq!(
        (coarse.steps, coarse.step_seconds, coarse.within_bounds),
        (100, 0.01, true)
    );
}

#[test]
fn the_digest_follows_the_last_bit_of_a_state() {
    let digest_at = |speed: f64| {
        drift(tiny().with_setting("sink_speed", speed))
            .unwrap()
            .state_digest
    };
    assert_eq!(digest_at(0.0), digest_at(0.0));
    assert_ne!(digest_at(0.0), digest_at(1e-13));
}

#[test]
fn a_run_that_cannot_be_compared_is_an_error_that_says_why() {
    for (job, cause) in [
        (Job::new(Scene::Pile), "does not declare `contacts`"),
        (
            Job::new(Scene::Level).with_scale(0.01),
            "`kinematic_foreign_bodies`",
        ),
        (Job::new(Scene::Arm), "does not offer `models`"),
        (tiny().with_setting("skips", true), "skipped: too flat"),
        (tiny().with_setting("sink_speed", "NaN"), "no finite state"),
        (
            tiny().with_setting("sink_speed", "fast"),
            "`create_solver` failed",
        ),
        (
            tiny().with_setting("step_seconds", 0),
            "`step_seconds` failed",
        ),
        (tiny().with_scale(f64::NAN), "the scale must be"),
        (tiny().with_length(0.0), "the length must be"),
    ] {
        let message = drift(job).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn work_shorter_than_a_coarse_cpu_clock_is_timed_by_the_wall() {
    let ms = Duration::from_millis;
    assert_eq!(resolved_cpu_time(ms(0), ms(3), ms(16)), ms(3));
    assert_eq!(resolved_cpu_time(ms(320), ms(400), ms(16)), ms(320));
    assert_eq!(resolved_cpu_time(ms(2), ms(3), ms(0)), ms(2));
}
