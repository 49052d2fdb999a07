//! Tests as their authors wrote them with the kit that knows extensions.

use std::process::{Command, ExitCode};
use std::{env, fs, thread};

use ubot_conformance::bench::{self, BenchError, Job, Scene};
use ubot_conformance::{CheckOutcome, Error, Suite};
use ubot_physics_urdf::Loader;

use super::backend::AdapterFactory;
use super::wrapper::WrapperFactory;

#[test]
fn every_option_of_the_builder_is_taken() -> Result<(), Error> {
    let folder = tempfile::tempdir().unwrap();
    let robot = Loader::new().load_str(include_str!("arm.urdf"), "arm.urdf").unwrap();
    let report = Suite::new(AdapterFactory)
        .robot(robot.model)
        .require_extension("rays,snapshots")
        .memory_limit_mib(4096)
        .trace(false)
        .record(folder.path().join("run.glb"))
        .filter("robot::links_stand_where_the_model_says")
        .run()?;
    assert_eq!(report.checks()[0].outcome(), CheckOutcome::Passed, "{report}");
    assert!(fs::read(folder.path().join("run.glb")).unwrap().starts_with(b"glTF"));
    Ok(())
}

#[test]
fn a_required_extension_that_is_not_offered_fails() -> Result<(), Error> {
    let suite = Suite::new(WrapperFactory::default()).require_extension("rays");
    assert!(!suite.filter("ext::accessor_returns_the_trait::rays").run()?.is_success());
    Ok(())
}

/// The next test runs this one with variables.
#[test]
fn a_test_program_passes() {
    let suite = Suite::new(AdapterFactory).filter("units::body_moves_in_metres");
    assert_eq!(suite.main(), ExitCode::SUCCESS);
}

#[test]
fn a_test_program_reads_its_variables() {
    let folder = tempfile::tempdir().unwrap();
    let test = thread::current().name().unwrap().replace("reads_its_variables", "passes");
    let run = |variables: &[(&str, &str)]| {
        let mut program = Command::new(env::current_exe().unwrap());
        program.current_dir(folder.path()).envs(variables.to_vec());
        program.args(["--exact", &test, "--nocapture"]).output().unwrap()
    };
    let output = run(&[
        ("UBOT_CONFORMANCE_REQUIRE_EXTENSION", "rays,models"),
        ("UBOT_CONFORMANCE_MEMORY_LIMIT", "4096"),
        ("UBOT_CONFORMANCE_TRACE", "1"),
        ("UBOT_CONFORMANCE_RECORD", "run.glb"),
    ]);
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("add_body"), "{output:?}");
    assert!(fs::read(folder.path().join("run.glb")).unwrap().starts_with(b"glTF"));
    assert!(!run(&[("UBOT_CONFORMANCE_REQUIRE_EXTENSION", "nothing")]).status.success());
    assert!(!run(&[("UBOT_CONFORMANCE_MEMORY_LIMIT", "1")]).status.success());
}

#[test]
fn the_scenes_keep_their_names() -> Result<(), BenchError> {
    use Scene::*;
    let names = ["arm", "quadruped", "humanoid", "herd", "grasp", "lidar"];
    for (name, scene) in names.into_iter().zip([Arm, Quadruped, Humanoid, Herd, Grasp, Lidar]) {
        assert_eq!(name.parse::<Scene>()?, scene);
    }
    assert_eq!(bench::measure(&AdapterFactory, &Job::new(Arm).with_length(0.001))?.scene, Arm);
    Ok(())
}
