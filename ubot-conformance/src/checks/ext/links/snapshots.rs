//! Snapshots of models.

use ubot_physics_api::ext::Drive;

use super::{check, link_lab};
use crate::checks::Check;
use crate::checks::ext::fixtures::advance;
use crate::checks::ext::models::specimens;
use crate::checks::ext::snapshots::{Recording, expect_refusal};
use crate::contract::{Because, Outcome};
use crate::lab::Band;
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        check(
            "SNAPSHOT-1",
            "snapshot_restores_joints_and_drives",
            "A driven disc and a tumbling tree are saved. The disc makes two more turns and gets another drive, and both are restored.",
            joints_and_drives,
        ),
        check("SNAPSHOT-2", "snapshot_from_before_a_change_of_models_is_refused", "A model is added or removed after `save`.", changes_of_models),
    ]);
}

fn joints_and_drives(subject: &Subject) -> Outcome {
    let mut lab = link_lab(subject)?;
    let disc = lab.add_model(&specimens::moving(
        specimens::fixed(specimens::disc()),
        &[20.0],
    ))?;
    lab.add_model(&specimens::floating(specimens::tree()).with_state(specimens::tree_in_motion()))?;
    lab.set_drives(&disc, &[Drive::from_effort(8.0)])?;
    lab.run_for(0.2)?;
    let (saved, angle) = (
        Recording::now(&mut lab)?,
        lab.joint_states(&disc)?[0].position,
    );
    let (snapshot, steps) = (lab.save()?, lab.steps_in(0.2, 1));
    let motion = Recording::of(&mut lab, steps)?;
    let end = lab.joint_states(&disc)?[0].position;
    lab.set_drives(&disc, &[Drive::from_effort(-8.0)])?;
    lab.run_for(0.45)?;

    lab.restore(&snapshot)?;
    saved
        .expect_restored(&mut lab)
        .because("Links are not restored.")?;
    let turns = "The joints' states, or an adapter's count of their turns, are not restored.";
    let restored = lab.joint_states(&disc)?[0].position;
    lab.expect_value(
        disc.links[1],
        "disc's angle",
        "rad",
        restored,
        Band::around(angle, 1e-3),
    )
    .because(turns)?;
    motion
        .expect_repeated(&mut lab)
        .because("The drives, or the joints' warm-starting impulses, are not restored.")?;
    let repeated = lab.joint_states(&disc)?[0].position;
    lab.expect_value(
        disc.links[1],
        "disc's angle 0.2 s later",
        "rad",
        repeated,
        Band::around(end, 0.03),
    )
    .because(turns)
}

fn changes_of_models(subject: &Subject) -> Outcome {
    let mut lab = link_lab(subject)?;
    let desc = specimens::floating(specimens::disc());
    let first = lab.add_model(&desc)?;
    advance(&mut lab, 1)?;
    let snapshot = lab.save()?;
    lab.note("A model is added.");
    lab.add_model(&desc)?;
    expect_refusal(
        &mut lab,
        &snapshot,
        "Adding a model does not outdate snapshots.",
    )?;
    let snapshot = lab.save()?;
    lab.note("A model is removed.");
    lab.remove_model(&first)?;
    expect_refusal(
        &mut lab,
        &snapshot,
        "Removing a model does not outdate snapshots.",
    )
}
