//! CONSTRAINT-2, EXT-2 and SNAPSHOT-2: adding and removing constraints and their bodies.

use ubot_physics_api::ext::ConstraintKind::{self, Ball, Weld};
use ubot_physics_api::{DVec3, Pose};

use super::joint::{Joint, cube, joint_lab};
use crate::checks::Check;
use crate::checks::ext::fixtures::advance;
use crate::checks::ext::snapshots::{Recording, expect_refusal};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, Place, SPOT, THROW};
use crate::lab::{Band, Body, Lab, Quantity};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    let check = |rule, name: &str, scene, body: fn(&Subject) -> Outcome| {
        let check = Check::new(rule, format!("constraints::{name}"), scene, body);
        check
            .with_plain_bodies()
            .needing(&[Capability::Constraints])
    };
    checks.extend([
        check(
            "CONSTRAINT-2",
            "adding_one_disturbs_nothing",
            "Two bodies that fly side by side are joined in flight, and compared with a run without the constraint.",
            adding_disturbs_nothing,
        ),
        check(
            "CONSTRAINT-2",
            "removal_frees_and_wakes",
            "A body hangs from one that is welded to the world. After a long rest, the constraint or the upper body is removed.",
            removal_frees,
        ),
        check(
            "CONSTRAINT-2",
            "removal_spares_the_others",
            "Each of 40 balls is held in the air. Some constraints and some balls are removed, and other balls are added.",
            removal_spares_others,
        ),
        check(
            "SNAPSHOT-2",
            "snapshot_covers_constraints",
            "A swinging body is saved and restored. Then a constraint is added or removed.",
            snapshots,
        ),
    ]);
}

fn adding_disturbs_nothing(subject: &Subject) -> Outcome {
    let fly = |kind: Option<ConstraintKind>| {
        let mut lab = joint_lab(subject)?;
        let mut add = |offset: DVec3, turn| {
            lab.add(cube(3.7, 0.3, SPOT + offset, turn).with_linear_velocity(THROW))
        };
        let bodies = [
            add(DVec3::X * 0.6, DVec3::X)?,
            add(DVec3::X * -0.6, DVec3::ONE)?,
            add(DVec3::Y * 9.0, DVec3::Z)?,
        ];
        lab.run_for(0.1)?;
        if let Some(kind) = kind {
            lab.note(format!("It is a {kind:?}."));
            let middle = SPOT + lab.position(bodies[0])? - lab.handed_over(bodies[0]).pose.position;
            Joint::join(
                &mut lab,
                kind,
                bodies[0],
                Some(bodies[1]),
                Pose::new(middle, props::askew()),
            )?;
        }
        lab.run_for(0.2)?;
        Outcome::Ok((lab, bodies))
    };
    let (mut twin, _) = fly(None)?;
    for kind in Joint::KINDS {
        let (mut lab, bodies) = fly(Some(kind))?;
        for body in bodies {
            let place = Quantity::distance_from(
                "distance from its place in the undisturbed run",
                twin.position(body)?,
            );
            lab.expect(body, &place, Band::at_most(0.005)).because(
                "Adding a constraint resets poses or velocities, or takes its frames from the \
                 bodies' poses at their hand-over.",
            )?;
        }
    }
    Ok(())
}

fn removal_frees(subject: &Subject) -> Outcome {
    for (what, is_upper_first) in [
        ("constraint", false),
        ("upper body", false),
        ("upper body", true),
    ] {
        let mut lab = joint_lab(subject)?;
        let named = if is_upper_first { "`body`" } else { "`other`" };
        lab.note(format!(
            "The {what} is removed. The upper body is the constraint's {named}."
        ));
        let [upper, lower] = [SPOT + DVec3::Z, SPOT].map(|place| props::ball().at(place));
        let (upper, lower) = (lab.add(upper)?, lab.add(lower)?);
        Joint::join(
            &mut lab,
            Weld,
            upper,
            None,
            Pose::from_position(SPOT + DVec3::Z),
        )?;
        let (body, other) = if is_upper_first {
            (upper, lower)
        } else {
            (lower, upper)
        };
        let joint = Joint::join(
            &mut lab,
            Ball,
            body,
            Some(other),
            Pose::from_position(SPOT + DVec3::Z * 0.5),
        )?;
        lab.run_for(8.0)?;
        joint.expect_closed(&lab).blaming("CONSTRAINT-1")?;
        match what {
            "constraint" => lab.remove_constraint(joint.handle)?,
            _ => lab.remove(upper)?,
        }
        lab.expect_to_fall(lower).because(format!(
            "Removing the {what} does not free the other body, or does not wake it."
        ))?;
    }
    Ok(())
}

fn removal_spares_others(subject: &Subject) -> Outcome {
    let place = |index: u32| SPOT + props::cell(index, 8) * 2.0;
    let mut lab = joint_lab(subject)?;
    let hold = |lab: &mut Lab, index: u32| {
        let body = lab.add(props::ball().at(place(index)))?;
        Outcome::Ok((
            body,
            Joint::join(lab, Ball, body, None, Pose::from_position(place(index)))?,
        ))
    };
    let mut held: Vec<(Body, Joint)> = (0..40)
        .map(|index| hold(&mut lab, index))
        .collect::<Outcome<_>>()?;
    advance(&mut lab, 2)?;
    let mut freed = Vec::new();
    for (round, index) in [30, 17, 1, 0, 5, 0].into_iter().enumerate() {
        let (body, joint) = held.remove(index);
        match round % 2 {
            0 => lab
                .remove_constraint(joint.handle)
                .map(|()| freed.push(body))?,
            _ => lab.remove(body)?,
        }
    }
    // They may get the handles of the removed bodies and constraints.
    let newcomers: Vec<Body> = (40..43)
        .map(|index| lab.add(props::ball().at(place(index))))
        .collect::<Outcome<_>>()?;
    for index in 43..47 {
        held.push(hold(&mut lab, index)?);
    }
    lab.run_for(0.3)?;
    let shifted =
        "Another constraint is removed than the one named. Handles may be indices that shift.";
    held.iter()
        .try_for_each(|(_, joint)| joint.expect_closed(&lab))
        .because(shifted)?;
    let falling = Band::at_most(-2.0);
    freed
        .into_iter()
        .try_for_each(|body| lab.expect(body, &Quantity::velocity(2), falling))
        .because(shifted)?;
    let outcome = newcomers
        .into_iter()
        .try_for_each(|body| lab.expect(body, &Quantity::velocity(2), falling));
    outcome
        .because("A removed body's constraint passes to the next body with its handle.")
        .blaming("EXT-2")
}

fn snapshots(subject: &Subject) -> Outcome {
    let mut lab = joint_lab(subject)?;
    let body = lab.add(cube(3.7, 0.3, SPOT + DVec3::X * 0.4, DVec3::ONE))?;
    let joint = Joint::join(&mut lab, Ball, body, None, Pose::from_position(SPOT))?;
    lab.run_for(0.2)?;
    let (snapshot, steps) = (lab.save()?, lab.steps_in(0.2, 1));
    let swing = Recording::of(&mut lab, steps)?;
    lab.restore(&snapshot)?;
    swing
        .expect_repeated(&mut lab)
        .because("The constraints, or their warm-starting impulses, are not restored.")
        .blaming("SNAPSHOT-1")?;

    lab.note("A constraint is added.");
    Joint::join(&mut lab, Ball, body, None, Pose::from_position(SPOT))?;
    expect_refusal(
        &mut lab,
        &snapshot,
        "Adding a constraint does not outdate snapshots.",
    )?;
    lab.note("A constraint is removed.");
    let snapshot = lab.save()?;
    lab.remove_constraint(joint.handle)?;
    expect_refusal(
        &mut lab,
        &snapshot,
        "Removing a constraint does not outdate snapshots.",
    )
}
