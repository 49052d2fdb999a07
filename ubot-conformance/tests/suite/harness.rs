//! The suite as `cargo test` and nextest drive it.

use serde_json::Value;

use crate::launch::{Launch, ONE_CHECK};

crate::tests![
    capabilities_decide_what_is_ignored_when_listing,
    no_banner_gets_into_the_list,
    a_filtered_run_claims_no_verdict_and_writes_nothing,
    a_must_check_that_cannot_run_fails_alone,
    json_events_stay_alone_on_standard_output,
    the_environment_is_over_the_builder_and_that_over_the_file,
    a_bad_variable_is_named,
    a_variable_that_is_not_read_is_never_passed_over,
    the_standard_harness_arguments_are_taken,
    a_second_suite_is_refused,
    a_suite_is_never_answered_for_by_another_threads,
];

fn capabilities_decide_what_is_ignored_when_listing() {
    let list = |behaviour, more: &[&str]| {
        Launch::new(behaviour)
            .args(&["--list", "--format", "terse"])
            .args(more)
            .run()
    };
    let (all, ignored) = (list("sound", &[]), list("sound", &["--ignored"]));
    assert!(all.listed().contains(&ONE_CHECK) && !ignored.listed().contains(&ONE_CHECK));
    assert!(
        ignored
            .listed()
            .iter()
            .any(|name| name.starts_with("scene::"))
    );

    let with_scene = list("banner:update_scene", &["--ignored"]);
    assert!(with_scene.listed().len() < ignored.listed().len());
}

fn no_banner_gets_into_the_list() {
    for callback in ["new", "name", "capabilities", "drop_factory"] {
        let run = Launch::new(&format!("banner:{callback}"))
            .args(&["--list"])
            .run();
        assert!(run.listed().contains(&ONE_CHECK));
    }
}

fn a_filtered_run_claims_no_verdict_and_writes_nothing() {
    for arguments in [
        &["--exact", ONE_CHECK, "--nocapture"][..],
        &["FACTORY::CREATES"],
        &["matches_no_check"],
        &["--skip", "::"],
        &["--ignored"],
        &["--bench"],
    ] {
        let run = Launch::new("sound").args(arguments).run();
        run.exits(0)
            .says("Not written, as the run is filtered: report.json");
        assert!(run.stdout.ends_with("verdict: none (filtered run)\n"));
        assert!(!run.path("report.json").exists());
    }
    let run = Launch::new("sound").args(&["matches_no_check"]).run();
    run.says("No check matches the filter");
}

fn a_must_check_that_cannot_run_fails_alone() {
    Launch::new("own-model")
        .rule("UNIT-1")
        .run()
        .exits(1)
        .says("not-run  UNIT-1");
    let run = Launch::new("contacts-alone").rule("SHAPE-8").run();
    run.exits(1).says("not-run");
}

fn json_events_stay_alone_on_standard_output() {
    let launch = Launch::new("panic:create_solver").args(&["--format", "json"]);
    let run = launch.only(ONE_CHECK).run();
    run.exits(1).says("the engine gave up");
    assert!(
        run.stdout
            .lines()
            .all(|line| serde_json::from_str::<Value>(line).is_ok())
    );
}

fn the_environment_is_over_the_builder_and_that_over_the_file() {
    let launch = Launch::new("built")
        .config("strict = false\n[settings]\na = 'file'\nb = 'file'\nc.d = 1.0\nrefuse = true")
        .option("SET", "a=x=y; e=");
    let run = launch.run();
    let expected =
        serde_json::json!({"a": "x=y", "b": "builder", "c.d": "1.0", "e": "", "refuse": "true"});
    assert_eq!(run.json()["settings"], expected);
    assert_eq!(run.json()["strict"], true);
    run.exits(1).says("told to refuse: true");
}

fn a_bad_variable_is_named() {
    for (name, value) in [
        ("STRICT", "maybe"),
        ("TIME_LIMIT", "0"),
        ("TIME_LIMIT", "inf"),
        ("SET", "a"),
    ] {
        let run = Launch::new("sound")
            .option(name, value)
            .file("report.json", "old")
            .run();
        run.is_refused(&format!("UBOT_CONFORMANCE_{name} is `{value}`"));
    }
}

fn a_variable_that_is_not_read_is_never_passed_over() {
    for name in ["STRCIT", "strict", "STRICT_"]
        .into_iter()
        .filter(|it| !cfg!(windows) || *it != "strict")
    {
        let run = Launch::new("sound").option(name, "1").run();
        run.is_refused("Did you mean UBOT_CONFORMANCE_STRICT?");
    }
    let run = Launch::new("sound")
        .option("REV", "1")
        .only(ONE_CHECK)
        .run();
    let warning = "warning: UBOT_CONFORMANCE_REV is set, but the kit does not read it";
    assert!(run.exits(0).stderr.contains(warning), "{run:?}");
}

fn the_standard_harness_arguments_are_taken() {
    let other = "factory::name_is_legal";
    for arguments in [
        &["creates_a_solver", "--no-capture", "NAME_IS_LEGAL"][..],
        &[
            "--exact",
            ONE_CHECK,
            "--test-threads",
            "1",
            "factory",
            "--",
            other,
        ],
        &[
            "--skip",
            "calls::",
            "creates_a_solver",
            "calls::",
            other,
            "--nocapture",
        ],
    ] {
        let run = Launch::new("sound").args(arguments).run();
        run.exits(0)
            .says("test: 2 passed (")
            .says("verdict: none (filtered run)");
    }
}

fn a_second_suite_is_refused() {
    for behaviour in ["twice", "twice-on-threads"] {
        Launch::new(behaviour)
            .rule(ONE_CHECK)
            .run()
            .is_refused("only the first suite");
    }
}

fn a_suite_is_never_answered_for_by_another_threads() {
    let run = Launch::new("twice-on-named-threads").rule(ONE_CHECK).run();
    run.exits(1).says("the second backend");
}
