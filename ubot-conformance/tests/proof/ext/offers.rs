//! What a run makes of the extensions that a backend offers, or lacks.

use std::fs;

use ubot_backend_reference::ReferenceFactory;
use ubot_conformance::{CheckOutcome, Suite, Verdict};
use ubot_physics_api::Capabilities;
use ubot_physics_api::ext::Extensions;

use super::rig::rig;
use crate::rig::RIGID;

/// A backend that a whole run is quick on.
fn small(offer: Extensions) -> Suite {
    Suite::new(rig().on_capabilities(|| RIGID).on_offer(move || offer)).in_process(true)
}

#[test]
fn reports_show_each_extension_by_its_witnesses() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let offer = Extensions::NONE
        .with_body_inputs()
        .with_rays()
        .with_pair_filter();
    let backend = rig()
        .on_capabilities(|| RIGID)
        .on_offer(move || offer)
        .on_wrench(|_, _, _| Ok(()));
    let suite = Suite::new(backend)
        .in_process(true)
        .require_extension("rays");
    let report = suite
        .json_report(path("a.json"))
        .junit_report(path("a.xml"))
        .html_report(path("a.html"))
        .run()
        .unwrap();
    assert_eq!(report.verdict(), Some(Verdict::NotConformant));
    let line = "Extensions: body_inputs (failed), rays, pair_filter (unproven)\n";
    assert!(report.to_string().contains(line), "{report}");

    let read = |name| fs::read_to_string(path(name)).unwrap();
    let json: serde_json::Value = serde_json::from_str(&read("a.json")).unwrap();
    assert_eq!(json["format"], 1);
    assert_eq!(json["required_extensions"], serde_json::json!(["rays"]));
    assert_eq!(
        json["capabilities"].as_object().unwrap().len(),
        Capabilities::NAMES.len()
    );
    for (flag, status) in [
        ("body_inputs", "failed"),
        ("rays", "passed"),
        ("pair_filter", "unproven"),
        ("snapshots", "not-declared"),
    ] {
        assert_eq!(json["extensions"][flag], status);
        assert!(read("a.xml").contains(&format!("name=\"extension.{flag}\" value=\"{status}\"")));
        assert!(read("a.html").contains(&format!("{flag}<small>{status}</small>")));
    }
}

#[test]
fn a_required_extension_that_is_not_offered_leaves_the_backend_unproven() {
    let rays = Extensions::NONE.with_rays();
    let report = small(rays).require_extension("Rays").run().unwrap();
    assert_eq!(report.verdict(), Some(Verdict::Conformant), "{report}");

    let report = small(rays)
        .require_extension("rays, snapshots")
        .run()
        .unwrap();
    assert_eq!(report.verdict(), Some(Verdict::Unproven));
    let reason = "the run requires the extension `snapshots`, which the backend does not offer";
    assert!(report.to_string().contains(reason), "{report}");

    // As under nextest, which runs one check at a time.
    let witness = small(rays)
        .require_extension("contact_forces")
        .filter("touching_pair")
        .run()
        .unwrap();
    assert_eq!(witness.checks()[0].outcome(), CheckOutcome::NotRun);
    assert!(!witness.is_success());
}

#[test]
fn the_configuration_file_requires_extensions_too() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kit.toml");
    let run = |text: &str| {
        fs::write(
            &path,
            format!("format = 1\nrequire_extensions = [{text}]\n"),
        )
        .unwrap();
        small(Extensions::NONE)
            .config_file(&path)
            .filter("rays::ray_hits")
            .run()
    };
    assert!(run("").unwrap().is_success());
    assert!(!run("'rays'").unwrap().is_success());
    let error = run("'ray'").unwrap_err().to_string();
    assert!(
        error.contains("kit.toml") && error.contains("The nearest is `rays`"),
        "{error}"
    );
}

#[test]
fn a_capability_cannot_be_required_as_an_extension() {
    let error = small(Extensions::NONE)
        .require_extension("contacts")
        .run()
        .unwrap_err();
    assert!(
        error.to_string().contains("no extension `contacts`"),
        "{error}"
    );
}

#[test]
fn a_witness_of_an_extension_cannot_be_waived() {
    let error = small(Extensions::NONE)
        .waive("rays::ray_hits_a_body", "No.")
        .run()
        .unwrap_err();
    assert!(error.to_string().contains("witness of `rays`"), "{error}");
}

/// The core's rig forwards the reference's capabilities and contract version, and no accessor.
#[test]
fn a_wrapper_that_forwards_no_extension_has_the_outcomes_of_the_reference() {
    let run = |suite: Suite| {
        let some = [
            "factory::creates",
            "ext::offer",
            "ext::accessor",
            "rays::ray_hits",
        ];
        some.into_iter()
            .fold(suite, Suite::filter)
            .in_process(true)
            .run()
            .unwrap()
    };
    let (wrapper, reference) = (
        run(Suite::new(crate::rig::rig())),
        run(Suite::new(ReferenceFactory::default())),
    );
    assert!(wrapper.is_success(), "{wrapper}");
    assert_eq!(wrapper.outcomes(), reference.outcomes());
    assert!(!wrapper.outcomes().contains("rays::"));
    let ray = wrapper
        .checks()
        .iter()
        .find(|check| check.name() == "rays::ray_hits_a_body");
    assert_eq!(ray.unwrap().outcome(), CheckOutcome::NotDeclared);
}
