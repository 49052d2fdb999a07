//! A recording shows what the backend reported, also in a check that fails or crashes.

use std::fs;

use gltf::Gltf;
use gltf::animation::util::ReadOutputs;

use crate::launch::{Finished, Launch, ONE_CHECK};

crate::tests![
    a_failed_check_is_recorded_as_the_backend_reported_it,
    a_recording_ends_at_the_step_that_crashed,
    states_that_are_not_finite_are_left_out,
    recording_changes_no_outcome,
    a_failure_says_how_to_record_it,
    a_recording_is_of_one_check_that_applies,
    a_recording_replaces_only_a_recording,
];

/// Its ball starts with the velocity (2, -1.2, 0) m/s.
const CHECK: &str = "units::velocity_matches_the_change_of_position";

fn record(behaviour: &str, check: &str) -> Launch {
    let launch = Launch::new(behaviour).option("RECORD", "run.glb");
    launch.only(check)
}

/// The times and the positions of the first body that moves, in glTF's axes.
fn path(run: &Finished) -> Vec<(f32, [f32; 3])> {
    let gltf = Gltf::open(run.path("run.glb")).unwrap();
    let channel = gltf.animations().flat_map(|it| it.channels()).next();
    let Some(channel) = channel else {
        return Vec::new();
    };
    let reader = channel.reader(|_| gltf.blob.as_deref());
    let Some(ReadOutputs::Translations(positions)) = reader.read_outputs() else {
        panic!("a body's first channel is its translation");
    };
    reader.read_inputs().unwrap().zip(positions).collect()
}

fn a_failed_check_is_recorded_as_the_backend_reported_it() {
    let cases = [("good", "1", 0, 1.0), ("centimetres", "0", 1, 100.0)];
    for (behaviour, in_process, status, scale) in cases {
        let launch = record(behaviour, CHECK).option("IN_PROCESS", in_process);
        let run = launch.run();
        run.exits(status).says("Recording: run.glb\n\n");
        let path = path(&run);
        let ((start, from), (end, to)) = (path[1], path[5]);
        let speed = |axis: usize| (to[axis] - from[axis]) / (end - start) / scale;
        assert!((speed(0) - 2.0).abs() < 1e-3 && (speed(2) + 1.2).abs() < 1e-3);
        assert!(speed(1) < 0.0, "it falls along glTF's -Y");
    }
}

fn a_recording_ends_at_the_step_that_crashed() {
    for deed in ["segfault", "panic"] {
        let run = record(&format!("{deed}:step:3"), CHECK).run();
        run.exits(1).says("crashed  CALL-9").says("ends early");
        // The hand-over pose and three steps, and then the last pose is held.
        let mut positions: Vec<_> = path(&run).into_iter().map(|it| it.1).collect();
        positions.dedup();
        assert_eq!(positions.len(), 4);
    }
}

fn states_that_are_not_finite_are_left_out() {
    let run = record("not-finite", CHECK).run();
    run.exits(1)
        .says("The first is of \"own body 0\": position [NaN, NaN, NaN]");
    assert_eq!(path(&run), []);
}

/// The recorded run reads each body after each step, and so meets a crash that the check does not.
fn recording_changes_no_outcome() {
    let run = record("abort:body_state:100", "calls::step_never_changes").run();
    run.exits(0).says("the recorded run did not pass");
}

fn a_failure_says_how_to_record_it() {
    let advice = "rerun it with UBOT_CONFORMANCE_RECORD=run.glb set";
    Launch::new("centimetres").only(CHECK).run().says(advice);
    let passed = Launch::new("good").only(CHECK).run();
    assert!(!passed.exits(0).stdout.contains(advice));
}

fn a_recording_is_of_one_check_that_applies() {
    let launch = || Launch::new("good").option("RECORD", "run.glb");
    launch().run().is_refused("a recording is of one check");
    let run = launch().args(&["calls::no_state_"]).run();
    run.is_refused("Choose from calls::no_state_");
    let run = launch().args(&["scene::scene_body_stops"]).run();
    run.is_refused("no selected check applies");
    let run = launch().option("FUZZ", "1").run();
    run.is_refused("while fuzzing or replaying");
    assert!(launch().args(&["--list"]).run().listed().contains(&CHECK));
    let run = record("good", ONE_CHECK).run();
    run.exits(0).says("the recording is empty");
    assert_eq!(path(&run), []);
}

fn a_recording_replaces_only_a_recording() {
    let cases = [
        ("arm.urdf", "must end in .glb"),
        ("libmine.so", "must end in .glb"),
        ("run.glb", "is not glTF"),
    ];
    for (name, error) in cases {
        let launch = record("good", CHECK).option("RECORD", name);
        let run = launch.file(name, "precious").run();
        run.is_refused(error);
        assert_eq!(run.read(name), "precious");
    }
    let launch = record("good", CHECK).option("RECORD", "file/run.glb");
    let run = launch.file("file", "").run();
    run.is_refused("cannot record to file/run.glb: ");

    let run = record("good", CHECK).file("run.glb", "glTF, old").run();
    assert!(fs::metadata(run.exits(0).path("run.glb")).unwrap().len() > 1000);
}
