//! Resolves `<mimic>` elements.

use ubot_physics_api::ext::{Joint, Mimic};

use crate::{
    description::{Description, JointElement, MimicElement},
    error::{LineError, Result},
    note::Notes,
};

/// How far a follower may leave its range before that counts as a conflict, in radians or metres.
const RANGE_ROUNDING: f64 = 1e-9;

/// Sets each joint's mimic, so that every leader is a joint that follows no other.
pub(super) fn couple(
    description: &Description,
    elements: &[&JointElement],
    joints: &mut [Joint],
    notes: &mut Notes,
) -> Result<()> {
    let mut direct = Vec::new();
    for element in elements {
        direct.push(match &element.mimic {
            Some(mimic) => find_leader(description, joints, &element.name, mimic, notes)?,
            None => None,
        });
    }
    for (index, element) in elements.iter().enumerate() {
        let (Some(mimic), Some(source)) = (direct[index], &element.mimic) else {
            continue;
        };
        let mimic = flatten(mimic, &direct).ok_or_else(|| {
            let name = &element.name;
            let message = format!("joint `{name}` mimics a cycle of joints: remove one <mimic>");
            LineError::new(source.line, message)
        })?;
        let needed = follower_range(mimic, joints[mimic.leader].range);
        let joint = &mut joints[index];
        joint.mimic = Some(mimic);
        if joint.range.is_some_and(|own| !contains(own, needed)) {
            let range = needed.map_or("no range".to_owned(), |[lower, upper]| {
                format!("the range {lower} to {upper}")
            });
            let message = format!(
                "joint `{}` cannot mimic `{}` within its own range: it gets {range}, as its leader \
                 requires",
                joint.name, source.leader
            );
            notes.repaired(source.line, message);
            joint.range = needed;
        }
    }
    Ok(())
}

/// Returns `None` if the leader is a joint that does not move.
fn find_leader(
    description: &Description,
    joints: &[Joint],
    follower: &str,
    mimic: &MimicElement,
    notes: &mut Notes,
) -> Result<Option<Mimic>> {
    let name = &mimic.leader;
    if let Some(leader) = joints.iter().position(|joint| joint.name == *name) {
        return Ok(Some(Mimic::new(leader, mimic.multiplier, mimic.offset)));
    }
    if !description.joints.iter().any(|joint| joint.name == *name) {
        let message = format!("joint `{follower}` mimics joint `{name}`, which is not defined");
        return Err(LineError::new(mimic.line, message));
    }
    let message =
        format!("joint `{follower}` mimics `{name}`, which is fixed: it moves on its own");
    notes.repaired(mimic.line, message);
    Ok(None)
}

/// Composes a chain of mimics into one. Returns `None` if the chain has no end.
fn flatten(mut mimic: Mimic, direct: &[Option<Mimic>]) -> Option<Mimic> {
    for _ in 0..direct.len() {
        let Some(next) = direct[mimic.leader] else {
            return Some(mimic);
        };
        mimic = Mimic::new(
            next.leader,
            mimic.multiplier * next.multiplier,
            mimic.multiplier * next.offset + mimic.offset,
        );
    }
    None
}

/// The positions that a follower takes while its leader goes through `leader_range`.
fn follower_range(mimic: Mimic, leader_range: Option<[f64; 2]>) -> Option<[f64; 2]> {
    if mimic.multiplier == 0.0 {
        return Some([mimic.offset; 2]);
    }
    let [a, b] = leader_range?.map(|end| mimic.multiplier * end + mimic.offset);
    Some([a.min(b), a.max(b)])
}

fn contains(range: [f64; 2], other: Option<[f64; 2]>) -> bool {
    other.is_some_and(|[lower, upper]| {
        range[0] - RANGE_ROUNDING <= lower && upper <= range[1] + RANGE_ROUNDING
    })
}
