//! The memory limit, and faults of the machine or the kit, which are never the backend's.

use crate::launch::{Launch, ONE_CHECK};
use crate::process_state::OWN_FILE;

crate::tests![
    endless_allocation_ends_at_the_stated_limit,
    reserved_address_space_does_not_count,
    a_temporary_folder_that_cannot_be_used_is_named,
    a_disk_that_fills_during_a_check_is_no_crash,
    a_full_disk_leaves_no_cut_off_report,
    closed_descriptors_are_no_crash,
    a_kill_counts_only_if_it_happens_again,
    a_change_of_directory_moves_no_report,
    traps_that_are_left_on_are_named,
];

fn endless_allocation_ends_at_the_stated_limit() {
    let launch = || Launch::new("allocate:create_solver").only(ONE_CHECK);
    for launch in [
        launch().option("MEMORY_LIMIT", "100"),
        launch().config("memory_limit_mib = 100"),
    ] {
        let run = launch.run();
        run.exits(1)
            .says("crashed  CALL-9")
            .says("memory limit of 100 MiB in `create_solver`");
    }
    for wrong in ["63", "1.5", "2G", "99999999999"] {
        launch()
            .option("MEMORY_LIMIT", wrong)
            .run()
            .is_refused("a whole number of MiB, from 64");
    }
}

fn reserved_address_space_does_not_count() {
    let launch = Launch::new("reserve:create_solver").option("MEMORY_LIMIT", "64");
    launch.only(ONE_CHECK).run().exits(0).says("1 passed");
}

fn a_temporary_folder_that_cannot_be_used_is_named() {
    for folder in ["absent", "a-file"] {
        let mut launch = Launch::new("sound").file("a-file", "");
        launch.command.env("TMPDIR", folder);
        launch
            .run()
            .is_refused(&format!("temporary folder {folder} (set TMPDIR"));
    }
}

fn a_disk_that_fills_during_a_check_is_no_crash() {
    let run = Launch::new("fill-disk:create_solver").run();
    run.has_verdict("unproven")
        .says("cannot write to the temporary folder");
    assert!(run.checks("crashed").is_empty());
}

fn a_full_disk_leaves_no_cut_off_report() {
    let run = Launch::new("small-disk").run();
    run.is_refused("cannot write a report to report.json");
    run.is_refused("The run's verdict was conformant.");
}

fn closed_descriptors_are_no_crash() {
    let run = Launch::new("close-others:create_solver")
        .only(ONE_CHECK)
        .run();
    run.exits(0).says("1 passed");
    assert_eq!(run.read(OWN_FILE), "");

    let run = Launch::new("close-all:create_solver").only(ONE_CHECK).run();
    run.exits(1)
        .says("not-run  FACTORY-3")
        .says("standard streams were closed");
}

fn a_kill_counts_only_if_it_happens_again() {
    let run = Launch::new("killed-once:create_solver")
        .only(ONE_CHECK)
        .run();
    assert!(run.exits(0).path("killed").exists());
    let run = Launch::new("killed:create_solver").only(ONE_CHECK).run();
    run.exits(1).says("SIGKILL").says("in `create_solver`");
}

fn a_change_of_directory_moves_no_report() {
    let run = Launch::new("chdir:create_solver")
        .option("IN_PROCESS", "1")
        .run();
    run.has_verdict("conformant");
}

fn traps_that_are_left_on_are_named() {
    if cfg!(all(target_arch = "x86_64", target_env = "gnu")) {
        let run = Launch::new("traps:step_seconds").rule("CALL-3").run();
        run.exits(1)
            .says("SIGFPE")
            .says("left floating-point traps on");
    }
}
