//! The summary and the three report files.

use crate::backend::{MARKUP_MESSAGE, MARKUP_NAME};
use crate::launch::{Launch, ONE_CHECK};

crate::tests![
    one_cause_is_told_once_with_a_command_that_shows_it_again,
    a_backends_text_stays_text,
    no_old_report_survives_a_run_that_writes_none,
    a_report_that_cannot_be_written_is_refused_before_the_run,
    a_files_paths_start_at_its_folder,
    only_a_report_is_overwritten,
    junit_keeps_to_jenkins_schema_and_to_one_class_for_each_check,
];

fn with_all_reports(behaviour: &str) -> Launch {
    Launch::new(behaviour)
        .option("JUNIT", "report.xml")
        .option("HTML", "report.html")
}

fn one_cause_is_told_once_with_a_command_that_shows_it_again() {
    let run = with_all_reports("centimetres").run();
    run.has_verdict("not-conformant")
        .says("Probably also the cause in")
        .says("\n  Also broken there: ");
    let mut failed = run.checks("failed");
    failed.retain(|check| check["level"] == "must");
    assert!(failed.len() > 3);
    assert_eq!(
        run.summary().matches("\nfailed  ").count(),
        1,
        "{}",
        run.summary()
    );
    assert!(run.summary().contains("\nfailed  UNIT-1"));

    let root = failed
        .iter()
        .find(|check| check["follows"].is_null())
        .unwrap();
    let name = root["name"].as_str().unwrap();
    run.says(&format!("Rerun: {}\n", root["rerun"].as_str().unwrap()));
    run.says(&format!(
        "-p ubot-conformance --test suite -- --exact {name}\n"
    ));
    Launch::new("centimetres")
        .only(name)
        .run()
        .exits(1)
        .says("1 failed");

    assert_eq!(
        run.read("report.xml").matches("<failure ").count(),
        failed.len()
    );
    let page = run.read("report.html");
    assert!(
        page.contains("aria-label=\"The scene\"") && page.contains("Expected against observed")
    );
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("href=\"http"));
}

fn a_backends_text_stays_text() {
    let run = with_all_reports("markup:create_solver").run();
    run.has_verdict("not-conformant").says(MARKUP_NAME);
    assert_eq!(
        run.stdout
            .lines()
            .filter(|line| line.starts_with("verdict:"))
            .count(),
        1
    );
    assert_eq!(run.json()["backend"], MARKUP_NAME);
    // The panic's message is whole, and the kit's own lines follow it.
    let crash = &run.checks("crashed")[0];
    let cause = "\nLikely cause: The backend panics in `create_solver(";
    let message = crash["message"].as_str().unwrap();
    assert!(
        message.contains(&format!("{MARKUP_MESSAGE}{cause}")),
        "{message}"
    );

    let (xml, page) = (run.read("report.xml"), run.read("report.html"));
    for text in [&xml, &page] {
        assert!(text.contains("&lt;script&gt;") && text.contains("&lt;img src=x&gt;"));
        assert!(!text.contains("<script") && !text.contains("<img") && !text.contains("]]>"));
    }
    for text in [&xml, &page, &run.stdout] {
        assert!(!text.contains(['\x1b', '\0', '\u{ffff}']));
    }
}

fn no_old_report_survives_a_run_that_writes_none() {
    let old = |behaviour| {
        with_all_reports(behaviour)
            .file("report.json", "{}")
            .file("report.xml", "")
            .file("report.html", "")
    };
    for launch in [
        old("sound").config("not toml"),
        old("sound")
            .option("JSON", "report.json")
            .config("[waivers]\nunknown = 'x'"),
        old("abort:step").option("IN_PROCESS", "1"),
    ] {
        let run = launch.run();
        assert_ne!(run.status, Some(0));
        assert!(
            ["report.json", "report.xml", "report.html"]
                .iter()
                .all(|name| !run.path(name).exists())
        );
    }
    // To rerun one check must not cost the page that gave the command.
    assert_eq!(old("sound").only(ONE_CHECK).run().read("report.json"), "{}");
}

fn a_report_that_cannot_be_written_is_refused_before_the_run() {
    for (path, words) in [
        (
            "file/report.html",
            "cannot write a report to file/report.html",
        ),
        (".", "directory"),
        ("./report.json", "two reports"),
        ("libmine.so", "a library"),
        ("libmine.so.1.2", "a library"),
        ("MINE.DLL", "a library"),
    ] {
        let launch = Launch::new("sound")
            .file("file", "kept")
            .file("libmine.so", "kept");
        let run = launch.option("HTML", path).run();
        run.is_refused(words);
        assert_eq!(
            [&*run.stdout, &run.read("file"), &run.read("libmine.so")],
            ["", "kept", "kept"]
        );
    }
}

fn a_files_paths_start_at_its_folder() {
    let launch = Launch::new("own-model").file(
        "ci/kit.toml",
        "format = 1\n[reports]\njunit = 'out/kit.xml'",
    );
    let run = launch.option("CONFIG", "ci/kit.toml").run();
    assert!(run.read("ci/out/kit.xml").contains("type=\"not-run\""));
}

fn only_a_report_is_overwritten() {
    for name in ["backend.c", "Makefile", "CMakeLists.txt", "robot.xml"] {
        let run = Launch::new("sound")
            .file(name, "kept")
            .option("JSON", name)
            .run();
        run.is_refused("is not a report");
        assert_eq!(run.read(name), "kept");
    }
    let oddly_named = |behaviour| {
        Launch::new(behaviour)
            .option("JSON", "a")
            .option("JUNIT", "b.txt")
            .option("HTML", "c.out")
    };
    let first = oddly_named("exit:name").run();
    let names = ["a", "b.txt", "c.out"];
    let again = names.iter().fold(oddly_named("exit:name"), |launch, name| {
        launch.file(name, first.read(name))
    });
    again.run().exits(1);
}

fn junit_keeps_to_jenkins_schema_and_to_one_class_for_each_check() {
    let xml = with_all_reports("exit:name").run().read("report.xml");
    let element = |start: &str| xml.lines().find(|line| line.contains(start)).unwrap();
    assert!(!element("<testsuites ").contains("skipped"));
    assert!(element("<testsuite ").contains(" skipped="));
    // The crash breaks CALL-9.
    assert!(element(&format!("name=\"{ONE_CHECK}\"")).contains("classname=\"FACTORY-3\""));
}
