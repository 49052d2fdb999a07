//! Faults in the extensions that show only after calls in a certain order.

use ubot_conformance::{CheckOutcome, Suite};
use ubot_physics_api::ext::BodyRef;

use super::contact_reports::reporting;
use super::rig::{Rig, jointed, rig};

fn assert_found(check: &str, rule: &str, backend: Rig) {
    let report = Suite::new(backend)
        .filter(check)
        .in_process(true)
        .run()
        .unwrap();
    let [result] = report.checks() else {
        panic!("{report}")
    };
    assert_eq!(result.outcome(), CheckOutcome::Failed, "{check}");
    assert_eq!(result.rules()[0], rule, "{report}");
}

/// Counts in the memo, so that a hook can tell whether a body was removed since the last step.
fn noting_removals() -> Rig {
    let noting = rig().on_remove(|engine, body| {
        engine.memo.count = 1;
        engine.remove(body)
    });
    noting.after_step(|engine| engine.memo.count = 0)
}

#[test]
fn a_state_that_is_set_right_after_a_removal_is_lost() {
    let backend = noting_removals().on_place(|engine, body, state| match engine.memo.count {
        0 => engine.place(body, state),
        _ => Ok(()),
    });
    assert_found("sequences::body_inputs", "INPUT-2", backend);
}

#[test]
fn a_wrench_cannot_be_replaced_before_the_next_step() {
    let backend = rig()
        .on_wrench(
            |engine, body, wrench| match engine.memo.wrenches.insert(body, wrench) {
                None => engine.wrench(body, wrench),
                Some(_) => Ok(()),
            },
        )
        .after_step(|engine| engine.memo.wrenches.clear());
    assert_found("sequences::body_inputs", "INPUT-1", backend);
}

#[test]
fn rays_miss_everything_after_a_jump_of_the_clock() {
    let backend = rig().on_cast(|engine, rays, ignore, hits| match engine.end_time > 1e5 {
        true => Ok(vec![None; rays.len()]),
        false => engine.cast(rays, ignore, hits),
    });
    assert_found("sequences::rays", "RAY-2", backend);
}

#[test]
fn contacts_with_a_floor_of_a_large_id_are_lost() {
    let backend = reporting(|_, it| {
        (!matches!(it.other, BodyRef::Scene(id) if id.0 >> 32 > 0)).then_some(it)
    });
    assert_found("sequences::contact_reports", "CONTACT-1", backend);
}

#[test]
fn a_filter_is_lost_before_the_first_step_of_its_body() {
    let backend = rig().on_filter(|engine, body, other, collides| match engine.state(body) {
        Some(_) => engine.filter(body, other, collides),
        None => Ok(()),
    });
    assert_found("sequences::pair_filter", "FILTER-1", backend);
}

#[test]
fn an_outdated_snapshot_is_accepted_right_after_a_removal() {
    let backend = noting_removals().on_restore(|engine, snapshot| match engine.memo.count {
        0 => engine.restore(snapshot),
        _ => engine.restore(snapshot).or(Ok(())),
    });
    assert_found("sequences::snapshots", "SNAPSHOT-2", backend);
}

#[test]
fn a_restore_does_nothing_after_a_jump_of_the_clock() {
    let backend = rig().on_restore(|engine, snapshot| {
        let present = engine.save()?;
        engine.restore(snapshot)?;
        if engine.end_time > 1e5 {
            engine.restore(&present)
        } else {
            Ok(())
        }
    });
    assert_found("sequences::snapshots", "SNAPSHOT-1", backend);
}

#[test]
fn drives_are_lost_right_after_a_jump_of_the_clock() {
    let backend = jointed().on_drives(|engine, model, drives| match engine.end_time > 1e5 {
        true => Ok(()),
        false => engine.drive(model, drives),
    });
    assert_found("sequences::models", "DRIVE-1", backend);
}

#[test]
fn a_constraint_is_misplaced_before_the_first_step_of_its_body() {
    let backend = jointed().on_join(|engine, mut desc| {
        if engine.state(desc.body).is_none() && desc.other.is_none() {
            desc.other_frame.position.z -= 0.5;
        }
        engine.join(desc)
    });
    assert_found("sequences::constraints", "CONSTRAINT-1", backend);
}

#[test]
fn a_removed_constraint_goes_on_holding() {
    let backend = jointed().on_unjoin(|_, _| Ok(()));
    let report = Suite::new(backend).filter("sequences::constraints");
    let report = report.in_process(true).run().unwrap();
    assert_eq!(report.checks()[0].outcome(), CheckOutcome::Failed);
}
