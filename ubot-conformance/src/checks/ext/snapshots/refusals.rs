//! SNAPSHOT-2: which snapshots are refused, and which are not.

use ubot_physics_api::ext::Snapshot;
use ubot_physics_api::{DVec3, SceneId};

use super::recording::Recording;
use crate::checks::Check;
use crate::checks::ext::fixtures::{advance, flight_lab};
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, SPOT};
use crate::lab::{Body, Kind, Lab};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([other_solver(), own_body_changes()]);
    checks.extend(Check::for_each_kind(
        "SNAPSHOT-2",
        "snapshots::snapshot_from_before_a_scene_change_is_refused",
        "A {kind} body is added, removed or replaced after `save`.",
        scene_changes,
    ));
}

/// A solver with one body that has been stepped.
fn one_body(subject: &Subject) -> Outcome<(Lab, Body)> {
    let mut lab = flight_lab(subject)?;
    let body = lab.throw_test_body(SPOT)?;
    advance(&mut lab, 1)?;
    Ok((lab, body))
}

fn far_away(lab: &Lab) -> DVec3 {
    SPOT + DVec3::Y * 20.0 * lab.clearance()
}

/// Expects a refusal that leaves the bodies' states alone, and that a new snapshot works.
pub(crate) fn expect_refusal(lab: &mut Lab, snapshot: &Snapshot, cause: &str) -> Outcome {
    let offer = |lab: &mut Lab| {
        let answer = lab.call(|solver| solver.try_restore(snapshot))?;
        lab.require(answer.is_err(), "`restore` returns an error", "it succeeds")
            .because(cause)
    };
    // An engine that defers additions and removals has to refuse before the step too.
    offer(lab)?;
    advance(lab, 1)?;
    let (before, fresh) = (Recording::now(lab)?, lab.save()?);
    let motion = Recording::of(lab, 2)?;
    lab.restore(&fresh)?;
    offer(lab)?;
    let outcome = before
        .expect_restored(lab)
        .and_then(|()| motion.expect_similar(lab));
    outcome
        .because("`restore` changes the solver before it refuses the snapshot. Check first.")
        .blaming("EXT-2")
}

fn other_solver() -> Check {
    let scene = "A solver is given the snapshot of another, which got the same calls.";
    Check::new(
        "SNAPSHOT-2",
        "snapshots::snapshot_of_another_solver_is_refused",
        scene,
        |subject| {
            let (mut first, _) = one_body(subject)?;
            let snapshot = first.save()?;
            let (mut second, _) = one_body(subject)?;
            // A snapshot that is only an index then finds an entry here too.
            let _own = second.save()?;
            expect_refusal(
                &mut second,
                &snapshot,
                "Snapshots do not say which solver saved them. `SnapshotGuard` does that.",
            )?;
            second.note("The snapshot is one of another backend.");
            expect_refusal(
                &mut second,
                &Snapshot::new("not a state"),
                "A snapshot of another type is ignored. Return an error.",
            )?;
            drop((first, second));

            let mut orphans = vec![snapshot];
            for _ in 0..4 {
                let (mut lab, _) = one_body(subject)?;
                lab.note("The solver that saved it has been dropped.");
                let cause =
                    "A solver is known by its address or slot, which a later one can have too.";
                orphans
                    .iter()
                    .try_for_each(|orphan| expect_refusal(&mut lab, orphan, cause))?;
                orphans.push(lab.save()?);
            }
            Ok(())
        },
    )
    .also("EXT-2")
}

const COUNTED: &str = "Only the number of bodies, or their handles or ids, are compared. Count every addition and removal.";

fn own_body_changes() -> Check {
    type Change = fn(&mut Lab, Body) -> Outcome<bool>;
    // Each returns false if the solver has no room for it.
    const CHANGES: [(&str, Change, &str); 4] = [
        (
            "added",
            |lab, _| Ok(lab.add_test_body_if_room(far_away(lab))?.is_some()),
            "Adding a body does not outdate snapshots.",
        ),
        (
            "removed",
            |lab, body| lab.remove(body).map(|()| true),
            "Removing a body does not outdate snapshots.",
        ),
        (
            "removed, and an equal one added",
            |lab, body| {
                lab.remove(body)
                    .and_then(|()| lab.throw_test_body(SPOT))
                    .map(|_| true)
            },
            COUNTED,
        ),
        (
            "added and removed again",
            |lab, _| match lab.add_test_body_if_room(far_away(lab))? {
                Some(body) => lab.remove(body).map(|()| true),
                None => Ok(false),
            },
            COUNTED,
        ),
    ];
    let scene = "An own body is added, removed or replaced after `save`.";
    Check::new(
        "SNAPSHOT-2",
        "snapshots::snapshot_from_before_a_change_of_bodies_is_refused",
        scene,
        |subject| {
            for (what, change, cause) in CHANGES {
                let (mut lab, body) = one_body(subject)?;
                lab.note(format!("A body is {what}."));
                let snapshot = lab.save()?;
                advance(&mut lab, 1)?;
                if change(&mut lab, body)? {
                    expect_refusal(&mut lab, &snapshot, cause)?;
                }
            }
            Ok(())
        },
    )
    .also("EXT-2")
}

fn scene_changes(subject: &Subject, kind: Kind) -> Outcome {
    type Change = fn(&mut Lab, Kind, SceneId) -> Outcome;
    fn add(lab: &mut Lab, kind: Kind) -> SceneId {
        lab.add_scene(props::floor_at(kind, -far_away(lab)))
    }
    const CHANGES: [(&str, Change, &str); 4] = [
        (
            "added",
            |lab, kind, _| {
                add(lab, kind);
                Ok(())
            },
            "Adding a scene body does not outdate snapshots.",
        ),
        (
            "removed",
            |lab, _, id| {
                lab.remove_scene(id);
                Ok(())
            },
            "Removing a scene body does not outdate snapshots.",
        ),
        (
            "removed and added under its id, in one update",
            |lab, _, id| {
                let body = lab.remove_scene(id);
                lab.add_scene_as(id, body);
                Ok(())
            },
            COUNTED,
        ),
        (
            "added, and removed in the next update",
            |lab, kind, _| {
                let id = add(lab, kind);
                lab.send_update()?;
                lab.remove_scene(id);
                Ok(())
            },
            COUNTED,
        ),
    ];
    for (what, change, cause) in CHANGES {
        let (mut lab, _) = one_body(subject)?;
        let id = lab.add_scene(props::floor_at(kind, far_away(&lab)));
        advance(&mut lab, 1)?;
        let snapshot = lab.save()?;
        lab.note(
            "An update that adds and removes nothing has been sent, which leaves a snapshot valid.",
        );
        lab.send_update()?;
        advance(&mut lab, 1)?;
        lab.restore(&snapshot)?;
        lab.note(format!("A scene body is {what}."));
        change(&mut lab, kind, id)?;
        lab.send_update()?;
        expect_refusal(&mut lab, &snapshot, cause)?;
    }
    Ok(())
}
