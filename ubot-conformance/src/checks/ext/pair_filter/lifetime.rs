//! How long a filter lasts: through other calls (FILTER-1), and not past a removal (EXT-2).

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{DVec3, Pose};

use super::trapdoor::Trapdoor;
use crate::checks::Check;
use crate::checks::ext::fixtures::{OWN_SUPPORTS, Role, Support, advance, at_rest};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, SPOT};
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend(Role::checks(
        "FILTER-1",
        "filter::filter_outlasts_other_calls",
        "A pair of a body and a slab, which is {role}, is switched off. Other calls come before they meet.",
        OWN_SUPPORTS,
        outlasts_other_calls,
    ));
    let forgotten = Role::checks(
        "EXT-2",
        "filter::removed_body_leaves_no_filter",
        "A pair of a body and a slab, which is {role}, is switched off. One of them is removed, and \
         a new one takes its place, perhaps under the same handle or id.",
        OWN_SUPPORTS,
        is_forgotten,
    );
    checks.extend(forgotten.map(|check| check.needing(&[Capability::PairFilter])));
}

fn outlasts_other_calls(subject: &Subject, role: Role) -> Outcome {
    let can_set_state = subject.factory().ext_offered().body_inputs;
    for event in [
        "an earlier body is removed",
        "a body is added",
        "the scene changes",
        "the body's state is set",
    ] {
        let mut it = Trapdoor::new(subject, role)?;
        it.lab
            .note(format!("After the pair is switched off, {event}."));
        let far = SPOT + DVec3::Y * 20.0 * it.lab.clearance();
        let earlier = it
            .lab
            .probe
            .is_none()
            .then(|| it.lab.add_test_body(far))
            .transpose()?;
        let start = it.place(0.0) + DVec3::Z * 0.2;
        let body = it.lab.add_test_body(start)?;
        it.switch(body, false)?;
        advance(&mut it.lab, 1)?;
        match (event, it.lab.scene_kind()) {
            ("an earlier body is removed", _) => {
                earlier.map_or(Ok(()), |body| it.lab.remove(body))?
            }
            ("a body is added", _) => drop(it.lab.add_test_body_if_room(-far)?),
            ("the scene changes", Some(kind)) => {
                let id = it.lab.add_scene(props::floor_at(kind, -far));
                advance(&mut it.lab, 1)?;
                it.lab.remove_scene(id);
            }
            _ if can_set_state => it
                .lab
                .set_body_state(body, &at_rest(Pose::from_position(start)))?,
            _ => continue,
        }
        it.settle()?;
        it.expect_through(body, &format!("The filter is lost when {event}."))?;
    }
    Ok(())
}

fn is_forgotten(subject: &Subject, role: Role) -> Outcome {
    const CAUSE: &str = "A removed body's filters pass to the next body with its handle or id. Drop them when it is removed.";
    for steps_between in [false, true] {
        let mut it = Trapdoor::new(subject, role)?;
        it.lab.note("The body is replaced, several times.");
        for _ in 0..4 {
            let body = it.drop_body(0.0)?;
            it.switch(body, false)?;
            (0..u64::from(steps_between)).try_for_each(|_| advance(&mut it.lab, 1))?;
            it.lab.remove(body)?;
        }
        let body = it.drop_body(0.0)?;
        it.settle()?;
        it.expect_held(body).because(CAUSE)?;

        it.lab.note("The slab is replaced.");
        it.switch(body, false)?;
        match it.door.id {
            BodyRef::Scene(id) => {
                let slab = it.lab.remove_scene(id);
                if steps_between {
                    it.lab.send_update()?;
                }
                it.lab.add_scene_as(id, slab);
            }
            _ => {
                it.door.remove(&mut it.lab)?;
                Support::level(&mut it.lab, role)?;
            }
        }
        it.settle()?;
        it.expect_held(body).because(CAUSE)?;
    }
    Ok(())
}
