//! A steady leak is named, with what leaks and when. Pools that level off are not.

use crate::launch::Launch;

crate::tests![
    a_leak_with_each_solver_is_named,
    a_leak_with_each_body_or_step_is_named,
    the_smallest_part_that_leaks_is_the_cause,
    pools_that_level_off_pass,
    a_shared_process_is_not_measured,
];

const STEPS: &str = "resources::steps_leak_nothing";
const BODIES: &str = "resources::bodies_leak_nothing";
const SOLVERS: &str = "resources::solvers_leak_nothing";

fn a_leak_with_each_solver_is_named() {
    for (behaviour, words) in [
        ("leak-mebibyte:create_solver", "A leak of 1.0 MiB of memory"),
        ("leak-untouched:create_solver", "1.0 MiB of address space"),
        ("leak-thread:create_solver", "A leak of 1 thread with"),
        ("leak-file:create_solver", "A leak of 1 open file with"),
        (
            "leak-file-of-64:create_solver",
            "A leak of 1 open file with",
        ),
        ("never-destroyed", "of memory"),
    ] {
        let run = Launch::new(behaviour).only(SOLVERS).run();
        run.exits(1)
            .says("failed  FACTORY-4")
            .says(words)
            .says(" with each solver.");
    }
}

fn a_leak_with_each_body_or_step_is_named() {
    let scene_bodies = |kind| format!("resources::scene_bodies_leak_nothing::{kind}");
    for (behaviour, check, words) in [
        (
            "leak-kibibyte:step",
            STEPS,
            "1.0 KiB of memory with each step.",
        ),
        ("leak-slot:update_scene", STEPS, "with each kinematic pose."),
        (
            "leak-slot:add_body",
            BODIES,
            "bytes of memory with each body.",
        ),
        (
            "leak-map-entry:add_body",
            BODIES,
            "bytes of memory with each body.",
        ),
        (
            "leak-slot:update_scene",
            &scene_bodies("static"),
            "with each scene body.",
        ),
        (
            "leak-slot:update_scene",
            &scene_bodies("kinematic"),
            "with each scene body.",
        ),
    ] {
        let run = Launch::new(behaviour).only(check).run();
        run.exits(1).says("failed  CALL-9").says(words);
    }
}

fn the_smallest_part_that_leaks_is_the_cause() {
    let run = Launch::new("leak-file:step").only(SOLVERS).run();
    run.exits(1)
        .says("failed  CALL-9")
        .says("1 open file with each step.");
}

fn pools_that_level_off_pass() {
    for (behaviour, check) in [
        ("pool-of-mebibytes:create_solver", SOLVERS),
        ("pool-of-files:create_solver", SOLVERS),
        ("pool-of-idle-threads:create_solver", SOLVERS),
        ("pool-of-blocks:add_body", BODIES),
        ("pool-of-blocks:step", STEPS),
    ] {
        Launch::new(behaviour)
            .only(check)
            .run()
            .exits(0)
            .says("1 passed");
    }
}

fn a_shared_process_is_not_measured() {
    let launch = Launch::new("leak-mebibyte:step").option("IN_PROCESS", "1");
    launch.only(STEPS).run().exits(0).says("1 passed");
}
