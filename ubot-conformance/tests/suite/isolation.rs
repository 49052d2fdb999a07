//! Whatever a backend does is one check's outcome, and leaves no process behind.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use crate::backend::{HELPER_STARTED, LOCK_FILE};
use crate::launch::{Launch, ONE_CHECK};

crate::tests![
    each_way_to_die_is_told_apart,
    a_death_names_its_callback,
    a_late_crash_names_its_callback_too,
    a_hang_is_a_time_out_in_its_callback,
    a_slow_backend_is_not_said_to_hang,
    the_other_checks_still_run,
    a_factory_that_dies_when_asked_its_name_gets_a_verdict,
    printing_reading_and_handled_panics_are_harmless,
    a_helper_process_ends_with_its_check,
    nothing_outlives_a_killed_parent,
    in_process_a_panic_is_still_an_outcome,
    in_process_an_exit_is_no_pass,
    determinism_is_compared_with_another_process,
];

fn each_way_to_die_is_told_apart() {
    let segfault = if cfg!(windows) {
        "access violation"
    } else {
        "segmentation fault"
    };
    for (action, words) in [
        ("panic", "panicked in `create_solver`: the engine gave up"),
        ("abort", "aborted"),
        ("segfault", segfault),
        ("overflow", "overflowed its stack"),
        ("exit", "exit status 0"),
        ("flood", "flooded its output"),
    ] {
        let run = Launch::new(&format!("{action}:create_solver"))
            .only(ONE_CHECK)
            .run();
        run.exits(1)
            .says("crashed  CALL-9")
            .says(words)
            .says("in `create_solver`");
        assert!(run.stdout.len() < 10_000);
    }
}

fn a_death_names_its_callback() {
    for (callback, rule, words) in [
        ("new", "FACTORY-3", "in the construction of the factory"),
        ("name", "FACTORY-3", "in `name`"),
        ("contract_version", "FACTORY-3", "in `contract_version`"),
        ("capabilities", "FACTORY-3", "in `capabilities`"),
        ("drop_solver", "FACTORY-3", "in the drop of the solver"),
        ("drop_factory", "FACTORY-3", "in the drop of the factory"),
        ("step_seconds", "CALL-1", "in `step_seconds`"),
        ("add_body", "CALL-3", "in `add_body`"),
        ("remove_body", "CALL-3", "in `remove_body`"),
        ("step", "CALL-3", "in `step`"),
        ("body_state", "CALL-3", "in `body_state`"),
        ("update_scene", "SCENE-3", "in `update_scene`"),
    ] {
        for action in ["panic", "exit"] {
            let run = Launch::new(&format!("{action}:{callback}"))
                .rule(rule)
                .run();
            run.exits(1).says("crashed  CALL-9").says(words);
        }
    }
}

fn a_late_crash_names_its_callback_too() {
    let run = Launch::new("abort:body_state:500").rule("CALL-7").run();
    run.exits(1).says("aborted").says("in `body_state`");
    assert!(!run.stdout.contains("late in the check"));
}

fn a_hang_is_a_time_out_in_its_callback() {
    for (behaviour, words) in [
        ("spin:create_solver", "hung in `create_solver`"),
        ("hang:name", "hung in `name`"),
        ("hang:drop_factory", "hung in the drop of the factory"),
    ] {
        let run = Launch::new(behaviour)
            .option("TIME_LIMIT", "1")
            .only(ONE_CHECK)
            .run();
        run.exits(1).says("timed-out  CALL-9").says(words);
    }
}

fn a_slow_backend_is_not_said_to_hang() {
    let run = Launch::new("dawdle:step")
        .option("TIME_LIMIT", "1")
        .rule("UNIT-7")
        .run();
    run.exits(0)
        .says("warning  UNIT-7")
        .says("time limit of 1 s")
        .says("in `step`");
}

fn the_other_checks_still_run() {
    let run = Launch::new("segfault:remove_body").run();
    run.has_verdict("not-conformant");
    let crashed = run.checks("crashed");
    assert!(crashed.len() > 1 && run.checks("passed").len() > 1);
    assert!(
        crashed
            .iter()
            .all(|check| check["callback"] == "remove_body")
    );
    assert_eq!(run.summary().matches("crashed  CALL-9").count(), 1);
}

fn a_factory_that_dies_when_asked_its_name_gets_a_verdict() {
    let run = Launch::new("exit:name").run();
    run.has_verdict("not-conformant");
    assert!(run.checks("passed").is_empty());
    assert_eq!(
        Launch::new("exit:drop_factory")
            .only(ONE_CHECK)
            .run()
            .exits(1)
            .stdout
            .matches("backend test:")
            .count(),
        1
    );
    // Under nextest there must be tests to fail.
    let list = Launch::new("exit:name").args(&["--list"]).run();
    assert!(list.listed().contains(&ONE_CHECK));
}

fn printing_reading_and_handled_panics_are_harmless() {
    let run = Launch::new("banner+read+catch:create_solver")
        .only(ONE_CHECK)
        .run();
    run.exits(0).says("1 passed");
    assert!(!run.stdout.contains("Engine") && run.stderr.is_empty());
}

fn a_helper_process_ends_with_its_check() {
    for (actions, status) in [("spawn", 0), ("spawn+abort", 1), ("spawn+hang", 1)] {
        let launch = Launch::new(&format!("{actions}:create_solver")).option("TIME_LIMIT", "2");
        let run = launch.only(ONE_CHECK).run();
        assert!(run.exits(status).path(HELPER_STARTED).exists());
        assert_all_end(&run.path(LOCK_FILE));
    }
}

fn nothing_outlives_a_killed_parent() {
    let mut launch = Launch::new("spawn+hang:create_solver").only(ONE_CHECK);
    let mut parent = launch.command.stdout(Stdio::null()).spawn().unwrap();
    let folder = launch.folder.path();
    let started = eventually(|| folder.join(HELPER_STARTED).exists());
    parent.kill().unwrap();
    parent.wait().unwrap();
    assert!(started);
    assert_all_end(&folder.join(LOCK_FILE));
}

fn in_process_a_panic_is_still_an_outcome() {
    let run = Launch::new("panic:remove_body")
        .option("IN_PROCESS", "1")
        .run();
    run.has_verdict("not-conformant")
        .says("panicked in `remove_body`");
    assert!(run.stderr.contains("thread 'main'"), "{}", run.stderr);
}

fn in_process_an_exit_is_no_pass() {
    for callback in ["create_solver", "drop_factory"] {
        let launch = Launch::new(&format!("exit:{callback}")).option("IN_PROCESS", "1");
        let run = launch.only(ONE_CHECK).run();
        assert!(!run.stdout.contains("verdict"));
        assert_ne!(run.status, Some(0));
        assert!(
            run.stderr.contains("the backend ended the process in"),
            "{run:?}"
        );
    }
}

fn determinism_is_compared_with_another_process() {
    for in_process in ["0", "1"] {
        let run = |behaviour| {
            Launch::new(behaviour)
                .option("IN_PROCESS", in_process)
                .rule("DET-1")
                .run()
        };
        run("sound").exits(0);
        run("bits-per-process").exits(1).says("failed  DET-1");
    }
}

#[track_caller]
fn assert_all_end(lock_file: &Path) {
    let file = File::open(lock_file).unwrap();
    assert!(eventually(|| file.try_lock().is_ok()), "a process is left");
}

/// Gives up long before a leftover process would end by itself.
fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..2000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        condition()
    })
}
