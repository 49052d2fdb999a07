//! Each verdict, reached by a whole run.

use crate::launch::{Launch, ONE_CHECK};

crate::tests![
    a_sound_backend_is_conformant,
    a_waiver_excuses_a_failure_and_is_stale_without_one,
    a_waiver_does_not_excuse_a_crash,
    a_wrong_waiver_is_refused,
    a_waiver_without_a_variant_covers_every_variant,
    a_missed_should_rule_fails_only_when_strict,
    an_own_model_is_unproven_until_it_gives_a_probe,
    a_flag_without_a_witness_is_unproven,
    a_factory_must_be_the_same_in_every_process,
    an_unknown_contract_version_is_refused,
];

/// A configuration that waives every check of a rule, in upper case.
fn waive_all(rule: &str) -> String {
    let list = Launch::new("sound").rule(rule).args(&["--list"]).run();
    let waive = |name: &str| format!("'{}' = 'not yet'\n", name.to_uppercase());
    format!(
        "[waivers]\n{}",
        list.listed().into_iter().map(waive).collect::<String>()
    )
}

fn a_sound_backend_is_conformant() {
    let run = Launch::new("sound").run();
    run.has_verdict("conformant")
        .says("Declared, and not checked: cloth");
    let json = run.json();
    assert_eq!(
        (&json["format"], &json["backend"]),
        (&1.into(), &"test".into())
    );
    for (flag, status) in [
        ("rigid_bodies", "passed"),
        ("cloth", "unchecked"),
        ("contacts", "not-declared"),
    ] {
        assert_eq!(json["capabilities"][flag], status);
    }
    let list = Launch::new("sound").args(&["--list"]).run();
    assert_eq!(
        run.checks("passed").len() + run.checks("not-declared").len(),
        list.listed().len()
    );
    assert!(!run.stdout.contains('\x1b') && run.summary().lines().count() < 10);
}

fn a_waiver_excuses_a_failure_and_is_stale_without_one() {
    let waivers = waive_all("UNIT-5");
    Launch::new("ignores-inertia")
        .run()
        .has_verdict("not-conformant");

    let run = Launch::new("ignores-inertia").config(&waivers).run();
    run.has_verdict("conformant-with-waivers")
        .says("Reason: not yet");
    assert_eq!(run.checks("waived")[0]["waiver"], "not yet");

    let run = Launch::new("sound").config(&waivers).run();
    run.has_verdict("conformant").says("stale waiver");
    assert_eq!(
        run.json()["stale_waivers"].as_array().unwrap().len(),
        waivers.lines().count() - 1
    );
}

fn a_waiver_does_not_excuse_a_crash() {
    let run = Launch::new("abort:step")
        .config(&waive_all("UNIT-5"))
        .rule("UNIT-5")
        .run();
    run.exits(1).says("Its waiver does not apply");
}

fn a_waiver_without_a_variant_covers_every_variant() {
    let name = "shapes::capsule_stands_on_its_z_axis";
    let waive = |behaviour| Launch::new(behaviour).config(&format!("[waivers]\n'{name}' = 'x'"));
    let run = waive("ignores-kinematic").rule(name).run();
    run.exits(0).says("waived").says("passed");
    assert!(!run.stdout.contains("stale"), "{}", run.stdout);
    waive("sound")
        .rule(name)
        .run()
        .exits(0)
        .says("stale waiver");
    let family = Launch::new("sound").config("[waivers]\nshapes = 'x'");
    family.run().is_refused("no such check");
}

fn a_wrong_waiver_is_refused() {
    let refusal =
        |config: &str, words: &str| Launch::new("sound").config(config).run().is_refused(words);
    refusal(&waive_all("CALL-1"), "core check");
    refusal(&waive_all("UNIT-3"), "witness of `rigid_bodies`");
    refusal(
        &waive_all("UNIT-5").replace("not yet", " "),
        "gives no reason",
    );
    refusal("[waivers]\nunit-5 = 'x'", "this is a rule");
    refusal(
        "[waivers]\n'factory::craetes_a_solver' = 'x'",
        &format!("The nearest is `{ONE_CHECK}`"),
    );
    refusal("[waivers]\n'a::b' = 'x'\n'A::B' = 'y'", "waived twice");
}

fn a_missed_should_rule_fails_only_when_strict() {
    let run = Launch::new("coarse-far-away").run();
    run.has_verdict("conformant").says("warning  UNIT-7");
    assert_eq!(run.checks("failed")[0]["level"], "should");
    let cause = run.checks("failed")[0]["cause"].clone();
    run.says(&format!("Likely cause: {}", cause.as_str().unwrap()));
    Launch::new("coarse-far-away")
        .option("STRICT", "1")
        .run()
        .has_verdict("not-conformant");
}

fn an_own_model_is_unproven_until_it_gives_a_probe() {
    Launch::new("own-model").run().has_verdict("unproven");
    let probe = "[probe]\nunderside = 0.25\nnames = ['rover']\nmax_bodies = 4";
    Launch::new("own-model")
        .config(probe)
        .run()
        .has_verdict("conformant");
}

fn a_flag_without_a_witness_is_unproven() {
    let run = Launch::new("contacts-alone").run();
    assert_eq!(
        run.has_verdict("unproven").json()["capabilities"]["contacts"],
        "unproven"
    );
}

fn a_factory_must_be_the_same_in_every_process() {
    Launch::new("name-per-process")
        .only(ONE_CHECK)
        .run()
        .exits(1)
        .says("failed  FACTORY-2");
}

fn an_unknown_contract_version_is_refused() {
    Launch::new("contract-0.0")
        .run()
        .is_refused("contract version 0.0");
}
