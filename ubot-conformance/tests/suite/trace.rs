//! A trace lists a check's calls with their input and answers, also when the check crashes.

use crate::launch::Launch;

crate::tests![
    a_trace_has_each_call_with_its_input_and_the_states,
    a_trace_ends_at_the_call_that_crashed,
    a_trace_of_the_whole_suite_is_refused,
];

const CHECK: &str = "units::velocity_matches_the_change_of_position";

fn a_trace_has_each_call_with_its_input_and_the_states() {
    for in_process in ["0", "1"] {
        let launch = Launch::new("good").option("IN_PROCESS", in_process);
        let run = launch.option("TRACE", "1").only(CHECK).run();
        run.exits(0);
        let lines_with = |text: &str| run.stderr.lines().filter(|it| it.contains(text)).count();
        assert_eq!(lines_with("create_solver(gravity [0, 0, -9.8]"), 1);
        assert_eq!(lines_with("velocity [2, -1.2, 0], spin [0, 0, 0], mass"), 1);
        assert_eq!(lines_with("step_seconds() -> "), 1);
        assert!(lines_with("solver 1: step(end_time") > 2, "{}", run.stderr);
        // The check reads after each step, and once more at its end.
        assert_eq!(
            lines_with(") -> position ["),
            lines_with("step(end_time") + 1
        );
    }
}

fn a_trace_ends_at_the_call_that_crashed() {
    for deed in ["segfault", "panic"] {
        let launch = Launch::new(&format!("{deed}:step")).option("TRACE", "1");
        let run = launch.only(CHECK).run();
        run.exits(1).says("crashed  CALL-9");
        let last = run.stderr.lines().last().unwrap();
        assert!(last.contains("solver 1: step(end_time 0.0"), "{last}");
        assert!(last.ends_with("-> did not return"), "{last}");
    }
}

fn a_trace_of_the_whole_suite_is_refused() {
    let run = Launch::new("good").option("TRACE", "1").run();
    run.is_refused("a trace is of one check");
}
