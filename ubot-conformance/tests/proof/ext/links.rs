//! Faults in the other extensions that only links show.

use ubot_physics_api::ext::{BodyRef, Drive};

use super::contact_reports::reporting;
use super::fault::{assert_all_are_caught, fault};
use super::rig::{SEVEN, jointed};
use super::snapshots::never_refusing;

#[test]
fn every_fault_is_caught_and_every_check_catches_one() {
    let at_the_centre = jointed().on_wrench(|engine, body, wrench| {
        let lever = engine.now(body).pose.rotation * engine.centre(body);
        engine.wrench(
            body,
            wrench.with_torque(wrench.torque + lever.cross(wrench.force)),
        )
    });
    let naming_the_root = jointed().on_cast(|engine, rays, ignore, hits| {
        let root = BodyRef::Own(engine.handles()[0]);
        let hits = engine.cast(rays, ignore, hits)?;
        Ok(hits
            .into_iter()
            .map(|hit| hit.map(|hit| hit.with_body(root)))
            .collect())
    });
    let weight_only = reporting(|_, it| Some(it.with_force(it.force? * 0.57)));
    let whole_model = jointed().on_filter(|engine, _, other, collides| {
        engine
            .handles()
            .into_iter()
            .try_for_each(|link| engine.filter(link, other, collides))
    });
    let keeping_drives = jointed()
        .on_drives(|engine, model, drives| {
            engine.memo.drives = Some((model, drives.to_vec()));
            engine.drive(model, drives)
        })
        .on_restore(|engine, snapshot| {
            engine.restore(snapshot)?;
            let (model, drives): (_, Vec<Drive>) = engine.memo.drives.clone().unwrap();
            engine.drive(model, &drives)
        });
    let to_the_root = jointed().on_join(|engine, mut desc| {
        desc.other = desc.other.map(|_| engine.handles()[0]);
        engine.join(desc)
    });
    let faults = [
        fault(
            "INPUT-1",
            "dropped",
            "does not reach a link",
            jointed().on_wrench(|_, _, _| Ok(())),
        )
        .found_by("links::wrench"),
        fault(
            "INPUT-1",
            "at the centre of mass",
            "link's centre of mass",
            at_the_centre,
        )
        .found_by("links::wrench"),
        fault(
            "INPUT-2",
            "not refused",
            "Refuse it",
            jointed().on_place(|_, _, _| Ok(())),
        )
        .found_by("links::state"),
        fault(
            "CONSTRAINT-1",
            "joined to the root",
            "gap between",
            to_the_root,
        )
        .found_by("links::constraint"),
        fault(
            "RAY-1",
            "hits name the root",
            "names another body",
            naming_the_root,
        )
        .found_by("links::rays"),
        fault(
            "CONTACT-1",
            "no contacts",
            "Contacts of links",
            reporting(|_, _| None).on_offer(|| SEVEN),
        )
        .found_by("links::contacts"),
        fault(
            "CONTACT-2",
            "the weight alone",
            "and its drive",
            weight_only.on_offer(|| SEVEN),
        )
        .found_by("links::contact_forces"),
        fault(
            "FILTER-1",
            "for the whole model",
            "whole model",
            whole_model,
        )
        .found_by("links::filter"),
        fault("SNAPSHOT-1", "drives stay", "drives", keeping_drives)
            .found_by("links::snapshot_restores"),
        fault(
            "SNAPSHOT-2",
            "models are overlooked",
            "Adding a model",
            never_refusing(),
        )
        .found_by("links::snapshot_from"),
    ];
    assert_all_are_caught("links::", faults);
}
